//! A policy at work in one process.

use std::rc::Rc;

use super::buckets::Buckets;
use super::{Identity, Key, LimitResponse, LimitStates, Policy, PolicyDecision, Route, Usage};
use crate::limiter::{Amount, Gauge, Span, StateTable, Time, Verdict};

/// A request with its text resolved to numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// From [`Policy::route`].
    pub route: Route,
    pub who: Identity,
    /// From 1 to 10⁹.
    pub cost: u64,
}

/// Keeps the buckets of every limit of a policy. `now` must not go backwards.
#[derive(Clone)]
pub struct Enforcer {
    policy: Rc<Policy>,
    /// By limit.
    buckets: Vec<Buckets>,
}

impl Enforcer {
    /// An enforcer that has seen no request. It keeps only the buckets that are in use.
    pub fn new(policy: impl Into<Rc<Policy>>) -> Self {
        Self::with_buckets(policy.into(), |_| None)
    }

    /// Where `count` knows how many buckets a key has, they are all kept, and need no look-up.
    pub(crate) fn with_buckets(policy: Rc<Policy>, count: impl Fn(Key) -> Option<usize>) -> Self {
        let buckets = policy.limits().iter().map(|limit| Buckets::new(limit, count(limit.key)));
        Self { buckets: buckets.collect(), policy }
    }

    /// The policy that it enforces.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The policy, and the buckets of a request for which `bucket` gives each key's number.
    #[inline(always)]
    pub(crate) fn states(
        &mut self,
        now: Time,
        cost: u64,
        bucket: impl Fn(Key) -> u64,
    ) -> (&Policy, impl LimitStates) {
        (&self.policy, LocalStates { buckets: &mut self.buckets, now, cost, bucket })
    }

    /// The states of a limit whose buckets are all kept, each in the slot of its number.
    pub(crate) fn table(&mut self, limit: usize) -> &mut dyn StateTable {
        &mut *self.buckets[limit].table
    }

    /// Decides a request, and charges it if it passes.
    #[inline]
    pub fn admit(&mut self, now: Time, request: &Request) -> PolicyDecision {
        let (policy, mut states) = self.states(now, request.cost, |key| key.bucket(&request.who));
        policy.decide(request.route, &mut states)
    }

    /// The figures for the response to the request that was last admitted.
    pub fn explain(
        &mut self,
        now: Time,
        request: &Request,
        decision: &PolicyDecision,
    ) -> Option<LimitResponse> {
        let (policy, states) = self.states(now, request.cost, |key| key.bucket(&request.who));
        policy.explain(request.route, request.cost, decision, &states)
    }

    /// The least wait after which the request passes, unless it never can.
    pub fn wait(&mut self, now: Time, request: &Request) -> Option<Span> {
        let (policy, states) = self.states(now, request.cost, |key| key.bucket(&request.who));
        policy.longest_wait(request.route, request.cost, &states)
    }

    /// The state of the bucket that `who` has under a limit.
    pub fn gauge(&self, limit: usize, who: &Identity, now: Time) -> Gauge {
        let buckets = &self.buckets[limit];
        buckets.table.gauge(buckets.find(buckets.key.bucket(who)), now)
    }

    /// What the last charge left in that bucket, and when, if the bucket is kept.
    pub fn stored(&self, limit: usize, who: &Identity) -> Option<(Amount, Time)> {
        let buckets = &self.buckets[limit];
        let slot = buckets.find(buckets.key.bucket(who));
        let charged = buckets.last_charged(slot)?;
        Some((buckets.table.available(slot, charged), charged))
    }

    /// Drops every full bucket now, as otherwise happens whenever a limit's buckets have doubled.
    pub fn sweep(&mut self, now: Time) {
        self.buckets.iter_mut().for_each(|buckets| buckets.sweep(now));
    }

    /// All the memory that it holds.
    pub(crate) fn bytes(&self) -> u64 {
        self.buckets.iter().map(Buckets::bytes).sum()
    }

    /// What each limit keeps.
    pub fn usage(&self) -> impl Iterator<Item = Usage> {
        self.buckets.iter().map(Buckets::usage)
    }
}

struct LocalStates<'a, F> {
    buckets: &'a mut [Buckets],
    now: Time,
    cost: u64,
    bucket: F,
}

impl<F: Fn(Key) -> u64> LocalStates<'_, F> {
    #[inline(always)]
    fn find(&mut self, limit: usize) -> (u64, &mut Buckets) {
        let buckets = &mut self.buckets[limit];
        ((self.bucket)(buckets.key), buckets)
    }

    fn slot(&self, limit: usize) -> usize {
        self.buckets[limit].find((self.bucket)(self.buckets[limit].key))
    }
}

impl<F: Fn(Key) -> u64> LimitStates for LocalStates<'_, F> {
    #[inline(always)]
    fn check(&mut self, limit: usize) -> Verdict {
        let (now, cost, (key, buckets)) = (self.now, self.cost, self.find(limit));
        buckets.check(key, now, cost)
    }

    #[inline(always)]
    fn charge(&mut self, limit: usize) {
        let (now, cost, (key, buckets)) = (self.now, self.cost, self.find(limit));
        buckets.charge(key, now, cost);
    }

    #[inline(always)]
    fn admit(&mut self, limit: usize) -> Verdict {
        let (now, cost, (key, buckets)) = (self.now, self.cost, self.find(limit));
        buckets.admit(key, now, cost)
    }

    fn capacity(&self, limit: usize) -> u64 {
        self.buckets[limit].table.capacity()
    }

    fn available(&self, limit: usize) -> Amount {
        self.buckets[limit].table.available(self.slot(limit), self.now)
    }

    fn retry_after(&self, limit: usize, cost: u64) -> Option<Span> {
        self.buckets[limit].table.retry_after(self.slot(limit), self.now, cost)
    }

    fn full_after(&self, limit: usize) -> Span {
        self.buckets[limit].table.full_after(self.slot(limit), self.now)
    }
}
