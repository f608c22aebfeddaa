//! A queue that drains at a steady rate, as nginx's `limit_req` without `nodelay`.

use super::gcra::{Deadline, Gcra};
use super::{
    Algorithm, Amount, Family, Gauge, Quota, QuotaRule, Rule, Span, Time, Verdict, state_table,
};

/// The leaky bucket.
pub static ALGORITHM: Algorithm = Algorithm {
    id: "leaky-bucket",
    title: "Leaky Bucket",
    family: Family::Bucket,
    least_burst: 0,
    waits: false,
    allowance: "a queue of",
    table: state_table::<LeakyBucket>,
};

/// The backlog is a GCRA's lead over the clock, with one more place for the request being served.
/// What differs is that a request waits for the backlog ahead of it.
#[derive(Clone, Debug)]
pub struct LeakyBucket(Gcra);

impl QuotaRule for LeakyBucket {
    fn new(quota: &Quota) -> Self {
        Self(Gcra::with_burst(quota.rate, quota.burst + 1))
    }

    fn adopt(&self, drained: &mut Deadline, old: &Self, now: Time) {
        let backlog = self.0.rate.convert(old.0.ahead(drained, now), old.0.rate);
        *drained = self.0.deadline(backlog, now);
    }
}

impl Rule for LeakyBucket {
    type State = Deadline;

    fn fresh(&self) -> Deadline {
        self.0.fresh()
    }

    fn capacity(&self) -> u64 {
        self.0.burst - 1
    }

    fn delays(&self) -> bool {
        self.capacity() > 0
    }

    #[inline]
    fn check(&self, drained: &Deadline, now: Time, cost: u64) -> Verdict {
        if !self.0.check(drained, now, cost).passes() {
            return Verdict::Rejected;
        }
        match self.0.full_after(drained, now) {
            Span::ZERO => Verdict::Accepted,
            wait => Verdict::Delayed(wait),
        }
    }

    #[inline]
    fn charge(&self, drained: &mut Deadline, now: Time, cost: u64) {
        self.0.charge(drained, now, cost);
    }

    fn available(&self, drained: &Deadline, now: Time) -> Amount {
        self.0.available(drained, now)
    }

    fn retry_after(&self, drained: &Deadline, now: Time, cost: u64) -> Option<Span> {
        self.0.retry_after(drained, now, cost)
    }

    fn full_after(&self, drained: &Deadline, now: Time) -> Span {
        self.0.full_after(drained, now)
    }

    fn gauge(&self, drained: &Deadline, now: Time) -> Gauge {
        let backlog = self.0.rate.amount(self.0.ahead(drained, now)).approximate();
        Gauge::Queue { backlog, places: self.capacity() }
    }
}
