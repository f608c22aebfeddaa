//! One limiter for one client.

use std::fmt;

use super::{Algorithm, Amount, Decision, Gauge, Quota, Span, StateTable, Time, Verdict};

/// One limiter for one client, with any algorithm. `now` must not go backwards.
#[derive(Clone)]
pub struct Limiter(Box<dyn StateTable>);

impl Limiter {
    /// A limiter that has seen no request.
    pub fn new(algorithm: &Algorithm, quota: &Quota) -> Self {
        Self::of(algorithm.states(quota))
    }

    /// One limiter of an empty table.
    pub(crate) fn of(mut table: Box<dyn StateTable>) -> Self {
        table.resize(1);
        Self(table)
    }

    /// Charges the request if it passes, and gives the reasons.
    pub fn decide(&mut self, now: Time, cost: u64) -> Decision {
        let had = self.available(now);
        let verdict = self.admit(now, cost);
        Decision {
            outcome: verdict.outcome(),
            delay: verdict.delay(),
            had,
            remaining: self.available(now).whole(),
            retry_after: if verdict.passes() { None } else { self.retry_after(now, cost) },
            full_after: self.full_after(now),
        }
    }

    /// [`decide`](Self::decide) without the reasons, which is faster.
    #[inline]
    pub fn admit(&mut self, now: Time, cost: u64) -> Verdict {
        self.0.admit(0, now, cost)
    }

    /// What [`admit`](Self::admit) would say.
    pub(crate) fn check(&self, now: Time, cost: u64) -> Verdict {
        self.0.check(0, now, cost)
    }

    /// Enforces another quota from `now` on, keeping what was used. Its switches must be the same.
    pub fn retune(&mut self, quota: &Quota, now: Time) {
        self.0.retune(quota, now);
    }

    /// The `burst` or `limit` that it enforces.
    pub fn capacity(&self) -> u64 {
        self.0.capacity()
    }

    /// The tokens or places that are there at `now`.
    pub fn available(&self, now: Time) -> Amount {
        self.0.available(0, now)
    }

    /// The least wait after which this cost passes: zero if it does now, `None` if it never can.
    pub fn retry_after(&self, now: Time, cost: u64) -> Option<Span> {
        self.0.retry_after(0, now, cost)
    }

    /// The least wait after which its whole allowance is back.
    pub fn full_after(&self, now: Time) -> Span {
        self.0.full_after(0, now)
    }

    /// Whether it can ever delay a request.
    pub fn delays(&self) -> bool {
        self.0.delays()
    }

    pub(crate) fn records_refusals(&self) -> bool {
        self.0.records_refusals()
    }

    pub(crate) fn is_fresh(&self, now: Time) -> bool {
        self.0.is_fresh(0, now)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.bytes(0)
    }

    /// Its state, for drawing.
    pub fn gauge(&self, now: Time) -> Gauge {
        self.0.gauge(0, now)
    }
}

impl fmt::Debug for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Limiter").field("capacity", &self.capacity()).finish_non_exhaustive()
    }
}
