//! A token bucket whose key can expire before it has filled, and then starts afresh.

use crate::limiter::token_bucket::{BucketRecord, TokenBucket};
use crate::limiter::{Amount, Quota, QuotaRule, Rule, StateTable, Time, Verdict, table_of};

/// When a key expires, given what a request at `now` has left in it and whether it passed. `None`
/// leaves the time as it was.
type Expiry = fn(&Quota, Amount, Time, bool) -> Option<Time>;

#[derive(Clone)]
pub(super) struct ExpiringBucket {
    bucket: TokenBucket,
    quota: Quota,
    expiry: Expiry,
}

impl ExpiringBucket {
    pub fn table(quota: &Quota, expiry: Expiry) -> Box<dyn StateTable> {
        table_of(Self { bucket: TokenBucket::new(quota), quota: *quota, expiry })
    }

    #[inline]
    fn live(&self, &(record, expires): &(BucketRecord, Time), now: Time) -> BucketRecord {
        if now < expires { record } else { self.bucket.fresh() }
    }

    #[inline]
    fn keep(
        &self,
        state: &mut (BucketRecord, Time),
        record: BucketRecord,
        now: Time,
        passed: bool,
    ) {
        if let Some(expires) =
            (self.expiry)(&self.quota, self.bucket.available(&record, now), now, passed)
        {
            *state = (record, expires);
        }
    }
}

impl Rule for ExpiringBucket {
    type State = (BucketRecord, Time);

    fn fresh(&self) -> Self::State {
        (self.bucket.fresh(), Time::ZERO)
    }

    fn capacity(&self) -> u64 {
        self.bucket.capacity()
    }

    fn delays(&self) -> bool {
        self.bucket.delays()
    }

    fn records_refusals(&self) -> bool {
        true
    }

    #[inline]
    fn check(&self, state: &Self::State, now: Time, cost: u64) -> Verdict {
        self.bucket.check(&self.live(state, now), now, cost)
    }

    #[inline]
    fn charge(&self, state: &mut Self::State, now: Time, cost: u64) {
        let mut record = self.live(state, now);
        self.bucket.charge(&mut record, now, cost);
        self.keep(state, record, now, true);
    }

    fn refuse(&self, state: &mut Self::State, now: Time, _: u64) {
        self.keep(state, self.live(state, now), now, false);
    }

    fn available(&self, state: &Self::State, now: Time) -> Amount {
        self.bucket.available(&self.live(state, now), now)
    }

    fn is_fresh(&self, state: &Self::State, now: Time) -> bool {
        self.bucket.is_fresh(&self.live(state, now), now)
    }
}
