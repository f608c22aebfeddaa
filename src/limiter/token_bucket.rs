//! Tokens drip into a bucket, and each request takes its cost out.

use std::hint::select_unpredictable;

use super::{
    Algorithm, Amount, Family, Gauge, Quota, Rate, Rule, Span, Time, Verdict, state_table,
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
    /// The drops that it lends to requests that may wait.
    credit: i128,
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
    #[inline]
    fn level(&self, record: &BucketRecord, now: Time) -> i128 {
        self.full.min(record.drops + self.rate.drops_in(now.since(record.updated)))
    }
}

impl Rule for TokenBucket {
    type State = BucketRecord;

    fn new(quota: &Quota) -> Self {
        let (rate, burst) = (quota.rate, quota.capacity());
        Self { rate, burst, full: rate.drops(burst), credit: rate.drops_in(quota.max_wait) }
    }

    fn fresh(&self) -> BucketRecord {
        BucketRecord { drops: self.full, updated: Time::ZERO }
    }

    fn capacity(&self) -> u64 {
        self.burst
    }

    fn delays(&self) -> bool {
        self.credit > 0
    }

    #[inline]
    fn check(&self, record: &BucketRecord, now: Time, cost: u64) -> Verdict {
        let short = self.rate.drops(cost) - self.level(record, now);
        if short <= 0 {
            Verdict::Accepted
        } else if short <= self.credit && cost <= self.burst {
            Verdict::Delayed(self.rate.time_for_drops(short))
        } else {
            Verdict::Rejected
        }
    }

    #[inline]
    fn charge(&self, record: &mut BucketRecord, now: Time, cost: u64) {
        *record =
            BucketRecord { drops: self.level(record, now) - self.rate.drops(cost), updated: now };
    }

    /// Under overload a processor can't foresee the verdict, so this doesn't branch on it.
    #[inline(always)]
    fn admit(&self, record: &mut BucketRecord, now: Time, cost: u64) -> Verdict {
        if self.delays() {
            return self.check_and_charge(record, now, cost);
        }
        let left = self.level(record, now) - self.rate.drops(cost);
        record.drops = select_unpredictable(left >= 0, left, record.drops);
        record.updated.0 = select_unpredictable(left >= 0, now.0, record.updated.0);
        Verdict::pass_if(left >= 0)
    }

    fn available(&self, record: &BucketRecord, now: Time) -> Amount {
        self.rate.amount(self.level(record, now))
    }

    fn retry_after(&self, record: &BucketRecord, now: Time, cost: u64) -> Option<Span> {
        let short = self.rate.drops(cost) - self.level(record, now) - self.credit;
        (cost <= self.burst).then(|| self.rate.time_for_drops(short))
    }

    fn full_after(&self, record: &BucketRecord, now: Time) -> Span {
        self.rate.time_for_drops(self.full - self.level(record, now))
    }

    fn adopt(&self, record: &mut BucketRecord, old: &Self, now: Time) {
        let drops = self.rate.convert(old.level(record, now), old.rate);
        *record = BucketRecord { drops: drops.min(self.full), updated: now };
    }

    fn gauge(&self, record: &BucketRecord, now: Time) -> Gauge {
        Gauge::Level { tokens: self.available(record, now).approximate(), capacity: self.burst }
    }
}
