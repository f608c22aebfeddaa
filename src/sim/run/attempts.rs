//! One attempt, from its client to its answer and what the client does next.

use super::events::{Ending, EventKind};
use super::service::PassedAttempt;
use super::{Deployment, Run};
use crate::limiter::{Span, Time};
use crate::policy::{LimitResponse, PolicyDecision};
use crate::sim::Retry;
use crate::sim::clients::Attempt;
use crate::sim::cluster::{PendingRequest, RequestProgress};
use crate::sim::observer::{DecisionDetail, RequestSample};
use crate::sim::retry::pace;

/// A client's held requests are counted about so many at a time, which leaves a report few to count.
const COUNTED_AT_ONCE: u64 = 16;

impl Run {
    /// Schedules an event, unless the run is over by then.
    #[inline]
    pub(super) fn schedule(&mut self, at: Time, kind: EventKind, number: usize) {
        if at < self.end {
            self.queue.push(at, kind.of(number));
        }
    }
    /// Counts what a client that holds requests back has wanted so far, and schedules the next count.
    pub(super) fn count_wanted(&mut self, now: Time, client: u32) {
        let pause = self.scenario.groups[self.pool.group(client)].rate.time_for(COUNTED_AT_ONCE);
        let at = self.pool.count_wanted(client, now) + pause;
        self.schedule(at, EventKind::Count, client as usize);
    }

    /// Schedules a client's next request, for `earliest` or later.
    #[inline]
    pub(super) fn schedule_send(&mut self, client: u32, earliest: Time) {
        let at = self.pool.next_wanted(client).max(earliest);
        self.schedule(at, EventKind::Send, client as usize);
    }

    #[inline]
    pub(super) fn handle(&mut self, now: Time, event: u32) {
        let number = event & ((1 << EventKind::NUMBER_BITS) - 1);
        let attempt = match EventKind::ALL[(event >> EventKind::NUMBER_BITS) as usize] {
            EventKind::WorkDone => return self.finish_work(now, number as usize),
            EventKind::IdealWorkDone => return self.finish_ideal_work(number as usize),
            EventKind::Arrival => return self.arrive(now, number as usize),
            EventKind::Timeout => return self.time_out(now, number as usize),
            EventKind::TimeoutInService => return self.time_out_in_service(now, number as usize),
            EventKind::Start => {
                let Some(attempt) = self.pool.start(number, now) else { return };
                if self.pool.group_of(number).retry == Retry::ClientBucket {
                    let waiting = self.retries.insert(attempt);
                    return self.hold(now, number, waiting);
                }
                attempt
            }
            EventKind::Message => return self.deliver(now, number as usize),
            EventKind::Retry => {
                let client = self.retries[number as usize].client;
                if self.pool.group_of(client).retry == Retry::ClientBucket {
                    return self.hold(now, client, number as usize);
                }
                self.retries.remove(number as usize)
            }
            EventKind::Release => return self.release(now, number),
            EventKind::Count => return self.count_wanted(now, number),
            EventKind::Send => {
                let retry = self.pool.group_of(number).retry;
                if retry == Retry::ClientBucket {
                    let cleared = self.pool.cleared_at(number, self.pool.next_serial(number), now);
                    if cleared == Time::NEVER
                        && (self.scenario.until_done
                            || self.too_small_for(self.pool.group(number)).is_none())
                    {
                        return self.drop_oversized(now, number);
                    } else if cleared > now {
                        return self.schedule_send(number, cleared);
                    }
                }
                let attempt = self.pool.take(number);
                // A paced client waits to see the response.
                if retry != Retry::Paced {
                    self.schedule_send(number, now);
                }
                attempt
            }
        };
        self.send(now, attempt);
    }

    /// Gives up a request that its client's own copy can never pass, though it can pass others.
    fn drop_oversized(&mut self, now: Time, client: u32) {
        let attempt = self.pool.take(client);
        self.schedule_send(client, now);
        self.end_request(now, attempt, Ending::NeverSent, now);
    }

    /// Lines a retry up for its client's own copy of the bucket. One event serves the whole line,
    /// or each token would wake all of it.
    fn hold(&mut self, now: Time, client: u32, retry: usize) {
        let line = self.held.entry(client).or_default();
        if line.is_empty() {
            self.queue.push(now, EventKind::Release.of(client as usize));
        }
        line.push_back(retry);
    }

    /// Sends the first retry in a client's line, or waits until its copy lets that pass.
    fn release(&mut self, now: Time, client: u32) {
        let line = self.held.entry(client).or_default();
        let serial = line.front().map_or(0, |&retry| self.retries[retry].serial);
        let cleared = self.pool.cleared_at(client, serial, now);
        let (hopeless, next) = if cleared == Time::NEVER { (true, now) } else { (false, cleared) };
        let retry = line.pop_front_if(|_| next == now);
        if !line.is_empty() {
            self.schedule(next, EventKind::Release, client as usize);
        }
        match retry.map(|retry| self.retries.remove(retry)) {
            Some(attempt) if hopeless && self.may_go_on(now, attempt) => {
                self.end_request(now, attempt, Ending::NeverSent, now)
            }
            Some(attempt) if !hopeless => self.send(now, attempt),
            _ => {}
        }
    }

    /// Numbers an attempt, unless the run has gone past a limit.
    #[inline]
    fn may_go_on(&mut self, now: Time, attempt: Attempt) -> bool {
        let within = self.sent != self.next_check || self.within_limits(now, attempt);
        self.sent += u64::from(within);
        within
    }

    #[inline]
    fn send(&mut self, now: Time, attempt: Attempt) {
        if !self.may_go_on(now, attempt) {
            return;
        }
        let request = self.pool.request(attempt.client, attempt.serial);
        let retry = self.pool.group_of(attempt.client).retry;
        let reads_all = retry == Retry::Paced && !request.units.is_empty();
        match &mut self.deployment {
            Deployment::Alone(enforcer) => {
                let decision = enforcer.begin(self.sent, now, &request);
                let outcome = decision.verdict.outcome();
                let watched =
                    self.observer.as_ref().is_some_and(|observer| observer.wants(outcome, now));
                if watched || retry.reads_headers(decision.verdict.passes()) {
                    let detail = DecisionDetail::of(enforcer, now, &request, &decision);
                    if reads_all {
                        self.all_answers = enforcer.explain_all(now, (&request).into());
                    }
                    self.conclude(now, now, attempt, &decision, &detail, self.sent);
                } else {
                    self.conclude(now, now, attempt, &decision, &DecisionDetail::NONE, self.sent);
                }
            }
            Deployment::Cluster(cluster) => {
                let wants_detail = self.observer.is_some() || retry.reads_headers(false);
                let mut pending = cluster.receive(self.sent, now, attempt, request, wants_detail);
                pending.all_answers = reads_all.then(Vec::new);
                let number = self.pending_requests.insert(pending);
                self.deliver(now, number);
            }
        }
    }

    fn deliver(&mut self, now: Time, number: usize) {
        let Deployment::Cluster(cluster) = &mut self.deployment else { return };
        match cluster.step(now, &mut self.pending_requests[number], self.observer.as_deref_mut()) {
            RequestProgress::Done => {
                let PendingRequest {
                    id,
                    sent,
                    attempt,
                    decision,
                    detail,
                    ideal_passes,
                    conforms,
                    all_answers,
                    ..
                } = self.pending_requests.remove(number);
                self.all_answers = all_answers.unwrap_or_default();
                self.metrics.open.ideal_passed += u64::from(ideal_passes);
                self.metrics.over_limit += u64::from(conforms == Some(false));
                self.metrics.latency.record(now.since(sent));
                if ideal_passes && !decision.verdict.passes() && cluster.counts_in_flight() {
                    self.serve_ideally(now, id);
                }
                self.conclude(sent, now, attempt, &decision, &detail, id);
            }
            RequestProgress::Until(next) => self.queue.push(next, EventKind::Message.of(number)),
        }
    }

    /// Counts an attempt whose answer is known `now`, and lets its client act on it.
    #[inline]
    fn conclude(
        &mut self,
        sent: Time,
        now: Time,
        attempt: Attempt,
        decision: &PolicyDecision,
        detail: &DecisionDetail,
        id: u64,
    ) {
        let (client, passed) = (attempt.client, decision.verdict.passes());
        let group = self.pool.group(client);
        self.metrics.count(group, decision, attempt.number > 1);
        self.pool.clients[client as usize].sent += 1;
        let answered = now + decision.verdict.delay();
        let mut retry_at = None;
        if passed {
            self.pool.clients[client as usize].would_reject +=
                u32::from(decision.would_reject.is_some());
            self.metrics.delay.record(answered.since(sent));
        } else {
            self.pool.clients[client as usize].rejected += 1;
            if self.pool.groups[group].retry != Retry::None {
                retry_at = self.retry(now, attempt, detail);
            }
        }
        let sampled = self
            .observer
            .as_ref()
            .is_some_and(|observer| observer.wants(decision.verdict.outcome(), now));
        if let Some(observer) = self.observer.as_mut().filter(|_| sampled) {
            let (serial, attempt, decision, detail) =
                (attempt.serial, attempt.number, *decision, *detail);
            observer.keep(RequestSample {
                id,
                sent,
                at: now,
                group,
                client,
                serial,
                attempt,
                decision,
                detail,
                retry_at,
                unserved: None,
            });
        }
        if retry_at.is_none() {
            let paces = self.pool.groups[group].retry == Retry::Paced;
            let rest_until = if paces { now + self.pause(client, detail) } else { now };
            if passed && self.backend.is_some() {
                let passed = PassedAttempt {
                    id,
                    attempt,
                    sent,
                    node: detail.node as u32,
                    rest_until,
                    sampled,
                };
                self.call_service(now, decision.verdict.delay(), passed);
            } else {
                let ending = if passed { Ending::Succeeded } else { Ending::GaveUp };
                self.end_request(answered, attempt, ending, rest_until);
            }
        }
    }

    /// Counts a request that ends `at` some time. A client that waited for that goes on, once it has rested.
    #[inline]
    pub(super) fn end_request(
        &mut self,
        at: Time,
        attempt: Attempt,
        ending: Ending,
        rest_until: Time,
    ) {
        let group = self.pool.group(attempt.client);
        let metrics = &mut self.metrics.groups[group];
        metrics.succeeded += u64::from(ending == Ending::Succeeded);
        metrics.gave_up += u64::from(ending == Ending::GaveUp);
        metrics.never_sent += u64::from(ending == Ending::NeverSent);
        metrics.last_ended = metrics.last_ended.max(at);
        if at > attempt.wanted && ending == Ending::Succeeded {
            metrics.time_to_success.record(at.since(attempt.wanted));
        }
        if self.pool.groups[group].is_pool {
            self.schedule(at.max(rest_until), EventKind::Start, attempt.client as usize);
        } else if self.pool.groups[group].retry == Retry::Paced {
            self.schedule_send(attempt.client, at.max(rest_until));
        }
        self.unended -= 1;
        if self.unended == 0 {
            self.end_when_done();
        }
    }

    /// Schedules the next try at a refused request, and says when, unless its client gives up.
    pub(super) fn retry(
        &mut self,
        now: Time,
        attempt: Attempt,
        detail: &DecisionDetail,
    ) -> Option<Time> {
        let group = self.pool.group_of(attempt.client);
        if attempt.number >= group.max_attempts {
            return None;
        }
        let told = detail.retry_after(&self.scenario.policy);
        let at = now + group.retry.wait(told, attempt.number, &mut self.jitter)?;
        if at < self.end {
            let next = Attempt { number: attempt.number + 1, ..attempt };
            self.queue.push(at, EventKind::Retry.of(self.retries.insert(next)));
        }
        Some(at)
    }

    /// How long a paced client rests after this response. A dry run slows nobody, nor does a limiter
    /// that doesn't say what remains.
    fn pause(&mut self, client: u32, detail: &DecisionDetail) -> Span {
        let (policy, next) =
            (&self.scenario.policy, self.pool.request(client, self.pool.next_serial(client)));
        let pause = |answer: LimitResponse| match &policy.limits()[answer.limit] {
            limit if limit.enforce && limit.tells_remaining() => {
                pace(&answer, limit.rate(), next.cost(policy, answer.limit))
            }
            _ => Span::ZERO,
        };
        self.all_answers.drain(..).chain(detail.answer).map(pause).max().unwrap_or_default()
    }
}
