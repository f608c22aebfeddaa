//! A policy at work in one process.

mod in_flight;

use std::rc::Rc;

use self::in_flight::InFlight;

use super::buckets::Buckets;
use super::{Identity, Key, LimitResponse, LimitStates, Policy, PolicyDecision, Route, Usage};
use crate::limiter::{Amount, Gauge, Span, StateTable, Time, Verdict};

/// A request with its text resolved to numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// From [`Policy::resolve`] or [`Policy::route`].
    pub route: Route,
    pub who: Identity,
    /// From 1 to 10⁹.
    pub cost: u64,
}

/// A request with its cost in each of the policy's [`units`](Policy::units), from 1 to 10⁹. A
/// plain [`Request`] converts to one that costs the same in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnitRequest<'a> {
    pub request: &'a Request,
    pub units: &'a [u32],
}

impl<'a> From<&'a Request> for UnitRequest<'a> {
    #[inline(always)]
    fn from(request: &'a Request) -> Self {
        Self { request, units: &[] }
    }
}

impl UnitRequest<'_> {
    /// What it costs a limit whose unit has this place.
    #[inline(always)]
    pub fn cost(self, unit: Option<usize>) -> u64 {
        unit.and_then(|unit| self.units.get(unit)).map_or(self.request.cost, |&cost| cost.into())
    }
}

/// Keeps the buckets of every limit of a policy. `now` must not go backwards.
#[derive(Clone)]
pub struct Enforcer {
    policy: Rc<Policy>,
    buckets: Vec<Buckets>,
    /// By limit, the place of its buckets. Limits of one zone with the same options have one place.
    places: Vec<usize>,
    /// Where the policy has a concurrency limit.
    in_flight: Option<InFlight>,
}

impl Enforcer {
    /// An enforcer that has seen no request. It keeps only the buckets that are in use.
    pub fn new(policy: impl Into<Rc<Policy>>) -> Self {
        Self::with_buckets(policy.into(), |_| None)
    }

    /// An enforcer for a caller that numbers each key's values from 0, and knows their `count`. It
    /// keeps every bucket, and so needs no look-up. A higher number panics.
    pub fn dense(policy: impl Into<Rc<Policy>>, count: impl Fn(Key) -> usize) -> Self {
        Self::with_buckets(policy.into(), |key| Some(count(key)))
    }

    /// Where `count` knows how many buckets a key has, they are all kept.
    fn with_buckets(policy: Rc<Policy>, count: impl Fn(Key) -> Option<usize>) -> Self {
        let (mut buckets, mut places) = (Vec::<Buckets>::new(), Vec::new());
        // By the first limit of a zone, its limits that have buckets of their own.
        let mut zones = vec![Vec::<usize>::new(); policy.limits().len()];
        for (number, limit) in policy.limits().iter().enumerate() {
            let zone = &mut zones[policy.zone_of(number)];
            if let Some(&same) =
                zone.iter().find(|&&other| policy.limits()[other].has_rule_of(limit))
            {
                places.push(places[same]);
                continue;
            }
            let mut own = Buckets::new(limit, policy.unit_of(number), count(limit.key));
            let place = *places.push_mut(buckets.len());
            // Only a zone's limits mirror each other. They may have lost it to another algorithm.
            if limit.zone().is_some() {
                own.mirrors = zone.iter().map(|&other| places[other]).collect();
            }
            own.mirrors.iter().for_each(|&other| buckets[other].mirrors.push(place));
            zone.push(number);
            buckets.push(own);
        }
        Self {
            buckets,
            places,
            in_flight: policy.concurrency_limit().map(|_| InFlight::default()),
            policy,
        }
    }

    /// The policy that it enforces.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The policy, and the buckets of a request for which `cost` gives each unit's cost, and `bucket`
    /// each key's number.
    #[inline(always)]
    pub(crate) fn states(
        &mut self,
        now: Time,
        cost: impl Fn(Option<usize>) -> u64,
        bucket: impl Fn(Key) -> u64,
    ) -> (&Policy, impl LimitStates) {
        (
            &self.policy,
            LocalStates { buckets: &mut self.buckets, places: &self.places, now, cost, bucket },
        )
    }

    /// The states of a limit whose buckets are all kept, each in the slot of its number.
    pub(crate) fn table(&mut self, limit: usize) -> &mut dyn StateTable {
        &mut *self.buckets[self.places[limit]].table
    }

    #[inline(always)]
    fn states_of(&mut self, now: Time, request: UnitRequest) -> (&Policy, impl LimitStates) {
        self.states(
            now,
            move |unit| request.cost(unit),
            move |key| key.bucket(&request.request.who),
        )
    }

    /// Decides a request, and charges it if it passes. Under a concurrency limit, use [`begin`](Self::begin).
    #[inline]
    pub fn admit<'a>(&mut self, now: Time, request: impl Into<UnitRequest<'a>>) -> PolicyDecision {
        let request = request.into();
        let (policy, mut states) = self.states_of(now, request);
        policy.decide(&request.request.route, &mut states)
    }

    /// The figures for the response to the request that was last admitted.
    pub fn explain<'a>(
        &mut self,
        now: Time,
        request: impl Into<UnitRequest<'a>>,
        decision: &PolicyDecision,
    ) -> Option<LimitResponse> {
        let request = request.into();
        let (policy, states) = self.states_of(now, request);
        policy.explain(request.request.route, decision, &states)
    }

    /// Those of each enforced limit that it met, as an API with units sends them.
    pub(crate) fn explain_all(&mut self, now: Time, request: UnitRequest) -> Vec<LimitResponse> {
        let (policy, states) = self.states_of(now, request);
        policy.explain_all(request.request.route, &states)
    }

    /// The least wait after which the request passes, unless it never can.
    pub fn wait<'a>(&mut self, now: Time, request: impl Into<UnitRequest<'a>>) -> Option<Span> {
        let request = request.into();
        let (policy, states) = self.states_of(now, request);
        policy.longest_wait(request.request.route, &states)
    }

    /// The state of the bucket that `who` has under a limit.
    pub fn gauge(&self, limit: usize, who: &Identity, now: Time) -> Gauge {
        let buckets = &self.buckets[self.places[limit]];
        buckets.table.gauge(buckets.find(buckets.key.bucket(who)), now)
    }

    /// What the last charge left in that bucket, and when, if the bucket is kept.
    pub fn stored(&self, limit: usize, who: &Identity) -> Option<(Amount, Time)> {
        let buckets = &self.buckets[self.places[limit]];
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
        self.buckets
            .iter()
            .map(Buckets::bytes)
            .chain(self.in_flight.iter().map(InFlight::bytes))
            .sum()
    }

    /// How many buckets it keeps.
    pub(crate) fn buckets(&self) -> u64 {
        self.buckets.iter().map(Buckets::count).sum()
    }

    /// What each limit keeps. A zone's buckets count under its first limit.
    pub fn usage(&self) -> impl Iterator<Item = Usage> {
        let has_own = |limit: &usize| self.policy.zone_of(*limit) == *limit;
        (0..self.places.len()).map(move |limit| {
            Some(limit)
                .filter(has_own)
                .map_or_default(|limit| self.buckets[self.places[limit]].usage())
        })
    }
}

struct LocalStates<'a, C, F> {
    buckets: &'a mut [Buckets],
    places: &'a [usize],
    now: Time,
    cost: C,
    bucket: F,
}

impl<C: Fn(Option<usize>) -> u64, F: Fn(Key) -> u64> LocalStates<'_, C, F> {
    /// The request's key, time and cost under a limit, and that limit's buckets.
    #[inline(always)]
    fn find(&mut self, limit: usize) -> (u64, Time, u64, &mut Buckets) {
        let buckets = &mut self.buckets[self.places[limit]];
        ((self.bucket)(buckets.key), self.now, (self.cost)(buckets.unit), buckets)
    }

    fn of(&self, limit: usize) -> &Buckets {
        &self.buckets[self.places[limit]]
    }

    fn slot(&self, limit: usize) -> usize {
        self.of(limit).find((self.bucket)(self.of(limit).key))
    }

    /// Charges the rest of a limit's zone, whatever their own bursts would say.
    #[cold]
    fn mirror(&mut self, limit: usize) {
        let (key, now, cost, buckets) = self.find(limit);
        for other in 0..buckets.mirrors.len() {
            let place = self.of(limit).mirrors[other];
            self.buckets[place].check(key, now, cost);
            self.buckets[place].charge(key, now, cost);
        }
    }
}

impl<C: Fn(Option<usize>) -> u64, F: Fn(Key) -> u64> LimitStates for LocalStates<'_, C, F> {
    fn cost(&self, limit: usize) -> u64 {
        (self.cost)(self.of(limit).unit)
    }
    #[inline(always)]
    fn check(&mut self, limit: usize) -> Verdict {
        let (key, now, cost, buckets) = self.find(limit);
        buckets.check(key, now, cost)
    }

    #[inline(always)]
    fn charge(&mut self, limit: usize) {
        let (key, now, cost, buckets) = self.find(limit);
        buckets.charge(key, now, cost);
        if !buckets.mirrors.is_empty() {
            self.mirror(limit);
        }
    }

    #[inline(always)]
    fn refuse(&mut self, limit: usize) {
        let (key, now, cost, buckets) = self.find(limit);
        buckets.refuse(key, now, cost);
    }

    fn now(&self) -> Time {
        self.now
    }

    #[inline(always)]
    fn admit(&mut self, limit: usize) -> Verdict {
        let (key, now, cost, buckets) = self.find(limit);
        let verdict = buckets.admit(key, now, cost);
        if !buckets.mirrors.is_empty() && verdict.passes() {
            self.mirror(limit);
        }
        verdict
    }

    fn capacity(&self, limit: usize) -> u64 {
        self.of(limit).table.capacity()
    }

    fn available(&self, limit: usize) -> Amount {
        self.of(limit).table.available(self.slot(limit), self.now)
    }

    fn retry_after(&self, limit: usize, cost: u64) -> Option<Span> {
        self.of(limit).table.retry_after(self.slot(limit), self.now, cost)
    }

    fn full_after(&self, limit: usize) -> Span {
        self.of(limit).table.full_after(self.slot(limit), self.now)
    }
}
