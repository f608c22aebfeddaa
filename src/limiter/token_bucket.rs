//! Tokens drip into a bucket, and each request takes its cost out.

use std::hint::select_unpredictable;

use super::{
    Algorithm, Amount, Family, Quota, QuotaRule, Rate, Rule, Span, Time, Verdict, state_table,
};

/// The token bucket.
pub static ALGORITHM: Algorithm = Algorithm {
    id: "token-bucket",
    title: "Token Bucket",
    family: Family::Bucket,
    least_burst: 1,
    waits: true,
    allowance: "a burst of",
    table: state_table::<TokenBucket>,
};

/// The rule of [`ALGORITHM`].
#[derive(Clone, Debug)]
pub struct TokenBucket {
    rate: Rate,
    burst: u64,
    /// The drops in a full bucket.
    full: i128,
    max_wait: Span,
    /// The nanoseconds between refills, or zero if it refills continuously.
    step: u64,
    /// Whether it neither lends nor refills in steps.
    is_plain: bool,
}

/// The stored record. Read at a time before `updated`, it gains nothing, and a charge stamps it
/// with that earlier time: this is how skewed clocks go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// Without padding it is a quarter smaller, and so faster among many keys.
#[repr(Rust, packed(8))]
pub struct BucketRecord {
    /// The level in the rate's drops.
    pub drops: i128,
    pub updated: Time,
}

impl TokenBucket {
    /// The last moment up to `now` at which tokens came. Steps count from a key's first request,
    /// and only before that is its stored level a full bucket's.
    #[inline]
    fn refilled(&self, record: &BucketRecord, now: Time) -> Time {
        if self.step == 0 || { record.drops } == self.full {
            return now;
        }
        Time(now.0 - now.since(record.updated).clamped() % self.step)
    }

    #[inline]
    fn level_at(&self, record: &BucketRecord, refilled: Time) -> i128 {
        self.full.min(record.drops + self.rate.drops_in(refilled.since(record.updated)))
    }

    /// The drops that it holds.
    #[inline]
    pub(crate) fn level(&self, record: &BucketRecord, now: Time) -> i128 {
        self.level_at(record, self.refilled(record, now))
    }

    /// The time until so many more drops have come.
    #[inline]
    fn time_for(&self, record: &BucketRecord, now: Time, drops: i128) -> Span {
        let wait = self.rate.time_for_drops(drops);
        if self.step == 0 || wait == Span::ZERO {
            return wait;
        }
        Span(wait.in_steps_of(self.step).0 - now.since(self.refilled(record, now)).0)
    }
}

impl QuotaRule for TokenBucket {
    fn new(quota: &Quota) -> Self {
        let (rate, burst) = (quota.rate, quota.capacity());
        let (max_wait, step) = (quota.max_wait, quota.switches.refill_every.clamped());
        let is_plain = max_wait == Span::ZERO && step == 0;
        Self { rate, burst, full: rate.drops(burst), max_wait, step, is_plain }
    }

    fn adopt(&self, record: &mut BucketRecord, old: &Self, now: Time) {
        let drops = self.rate.convert(old.level(record, now), old.rate);
        *record = BucketRecord { drops: drops.min(self.full), updated: old.refilled(record, now) };
    }
}

impl Rule for TokenBucket {
    type State = BucketRecord;

    fn fresh(&self) -> BucketRecord {
        BucketRecord { drops: self.full, updated: Time::ZERO }
    }

    fn capacity(&self) -> u64 {
        self.burst
    }

    fn delays(&self) -> bool {
        self.max_wait > Span::ZERO
    }

    #[inline]
    fn check(&self, record: &BucketRecord, now: Time, cost: u64) -> Verdict {
        let short = self.rate.drops(cost) - self.level(record, now);
        if short <= 0 {
            Verdict::Accepted
        } else if self.delays()
            && cost <= self.burst
            && let wait = self.time_for(record, now, short)
            && wait <= self.max_wait
        {
            Verdict::Delayed(wait)
        } else {
            Verdict::Rejected
        }
    }

    #[inline]
    fn charge(&self, record: &mut BucketRecord, now: Time, cost: u64) {
        let updated = self.refilled(record, now);
        *record =
            BucketRecord { drops: self.level_at(record, updated) - self.rate.drops(cost), updated };
    }

    fn records_refusals(&self) -> bool {
        self.step > 0
    }

    /// A first request starts the steps even if it is refused. The extra drop marks that, and spills.
    #[inline]
    fn refuse(&self, record: &mut BucketRecord, now: Time, _: u64) {
        if self.step > 0 && { record.drops } == self.full {
            *record = BucketRecord { drops: self.full + 1, updated: now };
        }
    }

    /// Under overload a processor can't foresee the verdict, so this doesn't branch on it.
    #[inline(always)]
    fn admit(&self, record: &mut BucketRecord, now: Time, cost: u64) -> Verdict {
        if !self.is_plain {
            return self.check_and_record(record, now, cost);
        }
        let left = self.level_at(record, now) - self.rate.drops(cost);
        record.drops = select_unpredictable(left >= 0, left, record.drops);
        record.updated.0 = select_unpredictable(left >= 0, now.0, record.updated.0);
        Verdict::pass_if(left >= 0)
    }

    fn available(&self, record: &BucketRecord, now: Time) -> Amount {
        self.rate.amount(self.level(record, now))
    }

    fn retry_after(&self, record: &BucketRecord, now: Time, cost: u64) -> Option<Span> {
        let wait = self.time_for(record, now, self.rate.drops(cost) - self.level(record, now));
        (cost <= self.burst).then_some(Span(wait.0.saturating_sub(self.max_wait.0)))
    }

    fn full_after(&self, record: &BucketRecord, now: Time) -> Span {
        self.time_for(record, now, self.full - self.level(record, now))
    }

    /// A full bucket still has the times of its steps.
    fn is_fresh(&self, record: &BucketRecord, now: Time) -> bool {
        self.full == if self.step == 0 { self.level_at(record, now) } else { record.drops }
    }
}
