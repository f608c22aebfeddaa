//! What a picture draws: a bounded, even sample of what has just happened.

use std::collections::VecDeque;

use super::clients::CostedRequest;
use super::race::{Race, RaceOutcome, StoreOperation};
use crate::limiter::{Amount, Outcome, Span, Time};
use crate::policy::EXCEEDED;
use crate::policy::{Enforcer, HeaderForm, LimitResponse, Policy, PolicyDecision, Response};

/// The date that a run's clock zero stands for in stored records: the start of 2026, UTC.
pub(crate) const START_DATE: Span = Span::from_seconds(1_767_225_600);

/// Enough of the store's history to explain a race at 10,000 requests a second.
const OPERATIONS: usize = 4096;
/// What a client is told where the fault isn't its own, and no true wait is known.
const FAILURE_WAIT: u64 = 1;

/// How much is kept of each outcome, of messages and of races. Sparser traffic is kept whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// For each second of the run. As many may also come at once.
    pub per_second: u32,
    pub keep: usize,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { per_second: 100, keep: 400 }
    }
}

/// One attempt and its answer. [`Run::response`](super::Run::response) and
/// [`Run::record`](super::Run::record) give its HTTP response and stored record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RequestSample {
    /// Attempts are numbered from 1 as they are sent.
    pub id: u64,
    pub sent: Time,
    /// When it was decided and counted, which is later than `sent` by any wait for the store.
    pub at: Time,
    pub group: usize,
    pub client: u32,
    /// Tells the request from its client's others.
    pub(crate) serial: u32,
    /// From 1.
    pub attempt: u32,
    /// Its outcome and delay, and the limit that refused or delayed it.
    pub decision: PolicyDecision,
    pub detail: DecisionDetail,
    /// When its client tries again.
    pub retry_at: Option<Time>,
    /// Set once it is known that the service did not answer it.
    pub unserved: Option<Unserved>,
}

/// Why an attempt that passed got no answer from the service.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unserved {
    Dropped,
    TimedOut,
}

impl RequestSample {
    pub(super) fn response(&self, policy: &Policy, form: HeaderForm) -> Response {
        if self.unserved == Some(Unserved::Dropped) {
            return Response::bare(503).with_error(
                "ServiceUnavailable",
                "The service's queue is full.",
                Some(FAILURE_WAIT),
            );
        }
        self.detail.response(policy, &self.decision, form)
    }
}

/// Why a request wasn't decided by the store's records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreFailure {
    Outage,
    Conflicts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MessageKind {
    Script,
    Read,
    Write,
    Reply,
    /// The reply to a write that was turned down.
    Conflict,
    /// The reply from a store that is down.
    Failure,
}

impl MessageKind {
    pub(crate) fn to_store(self) -> bool {
        matches!(self, Self::Script | Self::Read | Self::Write)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Message {
    pub kind: MessageKind,
    pub node: usize,
    pub request: u64,
    pub sent: Time,
    pub arrives: Time,
}

/// What is known of a decision beyond its verdict.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecisionDetail {
    /// From 0.
    pub node: usize,
    pub answer: Option<LimitResponse>,
    /// The tokens in the answering limit's record, and its stamp since the Unix epoch.
    pub stored: Option<(Amount, Time)>,
    pub failure: Option<StoreFailure>,
}

impl DecisionDetail {
    pub(super) const NONE: Self = Self { node: 0, answer: None, stored: None, failure: None };

    /// Of the request that `enforcer` has just decided.
    pub(super) fn of(
        enforcer: &mut Enforcer,
        now: Time,
        request: &CostedRequest,
        decision: &PolicyDecision,
    ) -> Self {
        let answer = enforcer.explain(now, request, decision);
        let stored = answer.and_then(|answer| enforcer.stored(answer.limit, &request.request.who));
        let answer = answer.map(|answer| LimitResponse { at: now + START_DATE, ..answer });
        Self { answer, stored: stored.map(|(tokens, at)| (tokens, at + START_DATE)), ..Self::NONE }
    }

    /// The seconds in a refusal's `Retry-After`.
    pub(super) fn retry_after(&self, policy: &Policy) -> Option<u64> {
        match &self.answer {
            Some(LimitResponse { limit, status, .. }) => {
                policy.limits()[*limit].told_to_wait(status, FAILURE_WAIT)
            }
            None => Some(FAILURE_WAIT),
        }
    }

    pub(super) fn response(
        &self,
        policy: &Policy,
        decision: &PolicyDecision,
        form: HeaderForm,
    ) -> Response {
        if self.answer.is_some() || decision.verdict.passes() {
            return policy.response(self.answer.as_ref(), form);
        }
        let (status, error, message) = match self.failure {
            Some(StoreFailure::Conflicts) => (429, EXCEEDED, "Too many requests at once."),
            _ => (503, "RateLimiterUnavailable", "The rate limiter's store can't be reached."),
        };
        Response::bare(status).with_error(error, message, Some(FAILURE_WAIT))
    }
}

/// Lets through at most so many a second: a GCRA on plain nanoseconds, as it decides nothing.
#[derive(Clone)]
struct SampleBuffer<T> {
    items: VecDeque<T>,
    keep: usize,
    interval: Span,
    deadline: Time,
}

impl<T> SampleBuffer<T> {
    fn new(watch: Sampling) -> Self {
        let interval = Span(Span::SECOND.0 / u128::from(watch.per_second.max(1)));
        Self { items: VecDeque::new(), keep: watch.keep, interval, deadline: Time::ZERO }
    }

    #[inline]
    fn wants(&self, now: Time) -> bool {
        self.deadline.since(now) < Span::SECOND
    }

    fn spend(&mut self, now: Time) {
        self.deadline = self.deadline.max(now) + self.interval;
    }

    fn push(&mut self, item: T) {
        self.items.push_back(item);
        if self.items.len() > self.keep {
            self.items.pop_front();
        }
    }
}

/// Each list is oldest first.
#[derive(Clone)]
pub struct Observer {
    requests: [SampleBuffer<RequestSample>; Outcome::ALL.len()],
    messages: SampleBuffer<Message>,
    races: SampleBuffer<Race>,
    operations: VecDeque<StoreOperation>,
}

impl Observer {
    pub(super) fn new(watch: Sampling) -> Self {
        Self {
            requests: Outcome::ALL.map(|_| SampleBuffer::new(watch)),
            messages: SampleBuffer::new(Sampling { keep: watch.keep.saturating_mul(4), ..watch }),
            races: SampleBuffer::new(watch),
            operations: VecDeque::new(),
        }
    }

    /// The sampled requests with an outcome.
    pub fn requests(&self, outcome: Outcome) -> &VecDeque<RequestSample> {
        &self.requests[outcome as usize].items
    }

    /// The sampled request with this id, while it is kept.
    pub fn request(&self, id: u64) -> Option<&RequestSample> {
        self.requests.iter().flat_map(|recent| &recent.items).find(|sample| sample.id == id)
    }

    /// All the messages of a sample of the requests. One may still be on its way.
    pub(crate) fn messages(&self) -> &VecDeque<Message> {
        &self.messages.items
    }

    /// The races that were kept.
    pub fn races(&self) -> &VecDeque<Race> {
        &self.races.items
    }

    #[inline]
    pub(super) fn wants(&self, outcome: Outcome, now: Time) -> bool {
        self.requests[outcome as usize].wants(now)
    }

    pub(super) fn keep(&mut self, sample: RequestSample) {
        let recent = &mut self.requests[sample.decision.verdict.outcome() as usize];
        recent.spend(sample.at);
        recent.push(sample);
    }

    pub(super) fn mark_unserved(&mut self, id: u64, cause: Unserved, retry_at: Option<Time>) {
        let mut kept = self.requests.iter_mut().flat_map(|recent| recent.items.iter_mut().rev());
        if let Some(sample) = kept.find(|sample| sample.id == id) {
            (sample.unserved, sample.retry_at) = (Some(cause), retry_at);
        }
    }

    /// Whether to keep the messages of a request that has just come.
    pub(super) fn traces(&mut self, now: Time) -> bool {
        let wanted = self.messages.wants(now);
        if wanted {
            self.messages.spend(now);
        }
        wanted
    }

    pub(super) fn keep_message(&mut self, message: Message) {
        self.messages.push(message);
    }

    pub(super) fn keep_operation(&mut self, operation: StoreOperation) {
        if self.operations.len() == OPERATIONS {
            self.operations.pop_front();
        }
        self.operations.push_back(operation);
    }

    /// Keeps the race that the last operation ended.
    pub(super) fn keep_race(&mut self, now: Time, outcome: RaceOutcome) {
        if self.races.wants(now) {
            self.races.spend(now);
            if let Some(race) = Race::ending(&self.operations, outcome) {
                self.races.push(race);
            }
        }
    }
}
