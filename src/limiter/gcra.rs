//! The generic cell rate algorithm: the token bucket's decisions from one stored timestamp.

use std::hint::select_unpredictable;

use super::{
    Algorithm, Amount, Family, Gauge, Quota, QuotaRule, Rate, Rule, Span, Time, Verdict,
    state_table,
};

/// GCRA.
pub static ALGORITHM: Algorithm = Algorithm {
    id: "gcra",
    title: "GCRA",
    family: Family::Bucket,
    least_burst: 1,
    waits: false,
    allowance: "a burst of",
    table: state_table::<Gcra>,
};

/// The rule of [`ALGORITHM`].
#[derive(Clone, Debug)]
pub struct Gcra {
    pub(super) rate: Rate,
    pub(super) burst: u64,
    /// How far, in drops, the deadline may run ahead of now.
    tolerance: i128,
}

/// When all that was admitted is paid for, in the rate's drops since clock zero. Drops are finer
/// than nanoseconds, so an interval such as a third of a second is exact.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed(8))]
pub struct Deadline(i128);

impl Gcra {
    pub(super) fn with_burst(rate: Rate, burst: u64) -> Self {
        Self { rate, burst, tolerance: rate.drops(burst) }
    }

    /// How far the deadline is ahead of `now`, in drops.
    #[inline]
    pub(super) fn ahead(&self, deadline: &Deadline, now: Time) -> i128 {
        (deadline.0 - self.rate.drops_in(now.elapsed())).max(0)
    }

    #[inline]
    pub(super) fn deadline(&self, ahead: i128, now: Time) -> Deadline {
        Deadline(self.rate.drops_in(now.elapsed()) + ahead)
    }
}

impl QuotaRule for Gcra {
    fn new(quota: &Quota) -> Self {
        Self::with_burst(quota.rate, quota.capacity())
    }

    fn adopt(&self, deadline: &mut Deadline, old: &Self, now: Time) {
        let tokens = self.rate.convert(old.tolerance - old.ahead(deadline, now), old.rate);
        *deadline = self.deadline((self.tolerance - tokens).max(0), now);
    }
}

impl Rule for Gcra {
    type State = Deadline;

    fn fresh(&self) -> Deadline {
        Deadline(0)
    }

    fn capacity(&self) -> u64 {
        self.burst
    }

    #[inline]
    fn check(&self, deadline: &Deadline, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(self.ahead(deadline, now) + self.rate.drops(cost) <= self.tolerance)
    }

    #[inline]
    fn charge(&self, deadline: &mut Deadline, now: Time, cost: u64) {
        *deadline = self.deadline(self.ahead(deadline, now) + self.rate.drops(cost), now);
    }

    /// Under overload a processor can't foresee the verdict, so this doesn't branch on it.
    #[inline]
    fn admit(&self, deadline: &mut Deadline, now: Time, cost: u64) -> Verdict {
        let (present, price) = (self.rate.drops_in(now.elapsed()), self.rate.drops(cost));
        if price > self.tolerance {
            return Verdict::Rejected;
        }
        let passes = deadline.0 <= present + (self.tolerance - price);
        // A deadline that refuses is ahead of the present, so it stays as it is.
        deadline.0 = present.max(deadline.0) + select_unpredictable(passes, price, 0);
        Verdict::pass_if(passes)
    }

    fn available(&self, deadline: &Deadline, now: Time) -> Amount {
        self.rate.amount(self.tolerance - self.ahead(deadline, now))
    }

    fn retry_after(&self, deadline: &Deadline, now: Time, cost: u64) -> Option<Span> {
        let over = self.ahead(deadline, now) + self.rate.drops(cost) - self.tolerance;
        (cost <= self.burst).then(|| self.rate.time_for_drops(over))
    }

    fn full_after(&self, deadline: &Deadline, now: Time) -> Span {
        self.rate.time_for_drops(self.ahead(deadline, now))
    }

    fn gauge(&self, deadline: &Deadline, now: Time) -> Gauge {
        let ahead = self.rate.amount(self.ahead(deadline, now)).approximate();
        Gauge::Deadline { ahead, tolerance: self.burst }
    }
}
