//! A request's round trips between its node and the store.

use super::state::ClusterState;
use super::store::{RecordCopy, Snapshot};
use super::{ClockSource, OnOutage, StoreKind};
use crate::limiter::{Amount, Span, Time, Verdict};
use crate::policy::{Enforcer, LimitResponse, PolicyDecision};
use crate::sim::clients::{Attempt, CostedRequest};
use crate::sim::observer::{DecisionDetail, Message, MessageKind, Observer, StoreFailure};
use crate::sim::race::{RaceOutcome, StoreAction, StoreOperation};

/// A request is refused once this many of its writes have been turned down.
const MOST_CONFLICTS: u8 = 5;
const REFUSED: PolicyDecision =
    PolicyDecision { verdict: Verdict::Rejected, ..PolicyDecision::ACCEPTED };

#[derive(Clone, Copy)]
enum Phase {
    Received,
    /// This message is on its way to the store.
    Asking(MessageKind),
    /// The reply to the first is on its way back.
    Answering(MessageKind, MessageKind),
}

pub enum RequestProgress {
    Until(Time),
    /// The request's decision and detail are final.
    Done,
}

/// A request from when a node receives it until the node has its answer.
#[derive(Clone)]
pub struct PendingRequest {
    pub id: u64,
    pub sent: Time,
    pub attempt: Attempt,
    pub decision: PolicyDecision,
    pub detail: DecisionDetail,
    /// The verdict of one limiter with no latency, skew or faults. It is counted with the real one.
    pub ideal_passes: bool,
    /// Once it has passed: whether the limits had room for it beside all else that passed.
    pub conforms: Option<bool>,
    /// Each limit's figures, if its client reads them all.
    pub all_answers: Option<Vec<LimitResponse>>,
    pub(super) costed: CostedRequest,
    pub(super) wants_detail: bool,
    traced: bool,
    stage: Phase,
    conflicts: u8,
    /// When the present round trip began, and when it ends.
    left: Time,
    back: Time,
    /// When the store gave it the snapshot.
    read_at: Time,
    snapshot: Snapshot,
}

impl PendingRequest {
    pub(super) fn new(
        id: u64,
        sent: Time,
        attempt: Attempt,
        costed: CostedRequest,
        node: usize,
        wants_detail: bool,
    ) -> Self {
        Self {
            id,
            sent,
            attempt,
            decision: PolicyDecision::ACCEPTED,
            detail: DecisionDetail { node, ..DecisionDetail::NONE },
            ideal_passes: false,
            conforms: None,
            all_answers: None,
            costed,
            wants_detail,
            traced: false,
            stage: Phase::Received,
            conflicts: 0,
            left: sent,
            back: sent,
            read_at: sent,
            snapshot: Snapshot::default(),
        }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> u64 {
        Self::bytes_with(self.snapshot.held.len()) + size_of_val(&self.costed.units[..]) as u64
    }

    /// The memory of one that has read so many records.
    pub fn bytes_with(records: usize) -> u64 {
        (size_of::<Self>() + records * size_of::<RecordCopy>()) as u64
    }

    fn operation(
        &self,
        at: Time,
        held: &RecordCopy,
        action: StoreAction,
        tokens: Amount,
    ) -> StoreOperation {
        StoreOperation {
            at,
            node: self.detail.node,
            request: self.id,
            limit: held.key.0,
            bucket: held.key.1,
            action,
            tokens,
        }
    }

    /// Has an enforcer decide it, by a `clock` that is so far `ahead` of the run's.
    pub(super) fn decide_by(&mut self, enforcer: &mut Enforcer, clock: Time, ahead: Span) {
        self.decision = enforcer.begin(self.id, clock, &self.costed);
        self.all_answers
            .iter_mut()
            .for_each(|all| *all = enforcer.explain_all(clock, (&self.costed).into()));
        if self.wants_detail {
            let DecisionDetail { answer, stored, .. } =
                DecisionDetail::of(enforcer, clock, &self.costed, &self.decision);
            self.detail.answer =
                answer.map(|answer| LimitResponse { at: answer.at - ahead, ..answer });
            self.detail.stored = stored.map(|(tokens, at)| (tokens, at - ahead));
        }
    }

    /// Replaces the decision, for one that no record had a part in.
    fn overrule(&mut self, decision: PolicyDecision, failure: StoreFailure) {
        self.decision = decision;
        self.detail = DecisionDetail {
            node: self.detail.node,
            failure: Some(failure),
            ..DecisionDetail::NONE
        };
    }
}

impl ClusterState {
    /// Moves a request on by the message that arrives `now`.
    pub fn step(
        &mut self,
        now: Time,
        pending: &mut PendingRequest,
        mut observer: Option<&mut Observer>,
    ) -> RequestProgress {
        let (kind, arrives) = if let Phase::Asking(asked) = pending.stage {
            let reply = self.serve(now, asked, pending, observer.as_deref_mut());
            pending.stage = Phase::Answering(asked, reply);
            (reply, pending.back)
        } else if let Some(question) = self.next_question(now, pending) {
            if let (Phase::Received, Some(observer)) = (pending.stage, &mut observer) {
                pending.traced = observer.traces(now);
            }
            let [least, most] = self.settings.latency.map(Span::clamped);
            let trip = u128::from(least + self.random.below(most - least + 1));
            self.incidents.round_trips += 1;
            (pending.stage, pending.left, pending.back) =
                (Phase::Asking(question), now, now + Span(trip));
            (question, now + Span(trip / 2))
        } else {
            self.audit(now, pending);
            self.nodes[pending.detail.node].state.counts[pending.decision.verdict.outcome()] += 1;
            return RequestProgress::Done;
        };
        if let Some(observer) = observer.filter(|_| pending.traced) {
            let (node, request) = (pending.detail.node, pending.id);
            observer.keep_message(Message { kind, node, request, sent: now, arrives });
        }
        RequestProgress::Until(arrives)
    }

    /// The node's part: what it asks the store next, or nothing once the request is decided.
    fn next_question(&mut self, now: Time, pending: &mut PendingRequest) -> Option<MessageKind> {
        match pending.stage {
            Phase::Received if self.policy.chain(pending.costed.request.route).next().is_none() => {
            }
            Phase::Received => match self.settings.store {
                StoreKind::Local => self.decide_alone(now, pending),
                StoreKind::Lua => return Some(MessageKind::Script),
                StoreKind::Naive | StoreKind::Cas => return Some(MessageKind::Read),
            },
            Phase::Answering(_, MessageKind::Failure) => self.meet_outage(now, pending),
            Phase::Answering(_, MessageKind::Conflict) => {
                pending.conflicts += 1;
                if pending.conflicts < MOST_CONFLICTS {
                    return Some(MessageKind::Read);
                }
                self.incidents.rejected_by_conflicts += 1;
                pending.overrule(REFUSED, StoreFailure::Conflicts);
            }
            Phase::Answering(MessageKind::Read, _) => {
                self.decide(pending);
                let charged = pending.snapshot.held.iter().any(|held| held.charged);
                return charged.then_some(MessageKind::Write);
            }
            Phase::Answering(..) | Phase::Asking(_) => {}
        }
        None
    }

    fn meet_outage(&mut self, now: Time, pending: &mut PendingRequest) {
        self.incidents.met_outage += 1;
        pending.overrule(PolicyDecision::ACCEPTED, StoreFailure::Outage);
        match self.settings.on_outage {
            OnOutage::Open => {}
            OnOutage::Closed => {
                // A dry run refuses nothing, even now.
                let mut chain = self.policy.chain(pending.costed.request.route);
                if chain.clone().any(|limit| self.policy.limits()[limit].enforce) {
                    pending.decision = REFUSED;
                } else {
                    pending.decision.would_reject = chain.next();
                }
            }
            // It will pass once the store is back, so it mustn't be told that it never can.
            OnOutage::Local if self.outgrows_share(&pending.costed) => pending.decision = REFUSED,
            OnOutage::Local => self.decide_alone(now, pending),
        }
    }

    /// Decides a request from the records that it has read.
    fn decide(&self, pending: &mut PendingRequest) {
        let PendingRequest {
            costed: CostedRequest { request, .. },
            decision,
            detail,
            snapshot,
            all_answers,
            ..
        } = pending;
        *decision = self.policy.decide(&request.route, snapshot);
        all_answers
            .iter_mut()
            .for_each(|all| *all = self.policy.explain_all(request.route, snapshot));
        if pending.wants_detail {
            detail.answer = self.policy.explain(request.route, decision, snapshot);
            detail.stored = detail.answer.and_then(|answer| snapshot.of(answer.limit).stored());
        }
    }

    /// The store's part: does what a message asks, and gives the reply.
    fn serve(
        &mut self,
        now: Time,
        asked: MessageKind,
        pending: &mut PendingRequest,
        observer: Option<&mut Observer>,
    ) -> MessageKind {
        if now < self.store.down_until {
            return MessageKind::Failure;
        }
        if asked == MessageKind::Write {
            return self.serve_write(now, pending, observer);
        }
        if let Some(scripted) = &mut self.scripted {
            pending.decide_by(scripted, now, Span::ZERO);
            self.audit(now, pending);
            return MessageKind::Reply;
        }
        // A node reads its clock to call a script, or else when the records reach it.
        let moment = match (self.settings.clock, asked) {
            (ClockSource::Store, _) => now,
            (ClockSource::Node, MessageKind::Script) => pending.left,
            (ClockSource::Node, _) => pending.back,
        };
        let clock = self.shared_clock(pending.detail.node, moment);
        pending.snapshot = self.store.read(&self.policy, &pending.costed, now, clock);
        pending.read_at = now;
        if asked == MessageKind::Script {
            self.decide(pending);
            self.audit(now, pending);
            let charged = pending.snapshot.held.iter().filter(|held| held.charged);
            charged.for_each(|held| self.store.write(held, now));
        } else if let Some(observer) = observer {
            for held in &pending.snapshot.held {
                observer.keep_operation(pending.operation(
                    now,
                    held,
                    StoreAction::Read,
                    held.available(clock),
                ));
            }
        }
        MessageKind::Reply
    }

    /// A dry run must refuse nothing, so its record isn't watched: it is charged as it now stands.
    fn refresh_dry_runs(&self, now: Time, pending: &mut PendingRequest) {
        let clock = self.shared_clock(pending.detail.node, now);
        for held in &mut pending.snapshot.held {
            let limit = held.key.0;
            if held.charged && !self.policy.limits()[limit].enforce && self.store.changed(held, now)
            {
                let cost = held.cost;
                *held = self.store.hold(held.key, now);
                held.cost = cost;
                if !held.admit(clock) {
                    pending.decision.would_reject.get_or_insert(limit);
                }
            }
        }
    }

    fn serve_write(
        &mut self,
        now: Time,
        pending: &mut PendingRequest,
        mut observer: Option<&mut Observer>,
    ) -> MessageKind {
        let watches = self.settings.store == StoreKind::Cas;
        if watches {
            self.refresh_dry_runs(now, pending);
        }
        let mut note = |held: &RecordCopy, action, outcome| {
            if let Some(observer) = &mut observer {
                let tokens = held.available(pending.snapshot.clock());
                observer.keep_operation(pending.operation(now, held, action, tokens));
                if let Some(outcome) = outcome {
                    observer.keep_race(now, outcome);
                }
            }
        };
        let charged = pending.snapshot.held.iter().filter(|held| held.charged);
        if watches && let Some(stale) = charged.clone().find(|held| self.store.changed(held, now)) {
            self.incidents.conflicts += 1;
            note(stale, StoreAction::Conflict, Some(RaceOutcome::Conflict));
            return MessageKind::Conflict;
        }
        let mut raced = false;
        for held in charged {
            let lost = self.store.changed(held, now);
            raced |= lost;
            self.incidents.lost_updates += u64::from(lost);
            self.store.write(held, now);
            note(held, StoreAction::Write, lost.then_some(RaceOutcome::LostUpdate));
        }
        // Unless it lost a race, it was decided on the record as that stood when it was read.
        self.audit(if raced { now } else { pending.read_at }, pending);
        MessageKind::Reply
    }
}
