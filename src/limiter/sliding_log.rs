//! A timestamp for every request that passed. One that is exactly a window old is gone.

use super::{
    Algorithm, Amount, Family, Gauge, Quota, Rule, Span, Time, TimestampLog, Verdict, state_table,
};

/// The sliding window log.
pub static ALGORITHM: Algorithm = Algorithm {
    id: "sliding-log",
    title: "Sliding Window Log",
    family: Family::Window,
    least_burst: 1,
    waits: false,
    allowance: "in any",
    table: state_table::<SlidingLog>,
};

/// The most timestamps that a gauge shows.
const DRAWN: usize = 32;

/// The rule of [`ALGORITHM`].
#[derive(Clone, Debug)]
pub struct SlidingLog {
    limit: u64,
    window: Span,
}

impl SlidingLog {
    /// The least wait after which the window holds at most `allowed`.
    fn wait_until(&self, log: &TimestampLog, now: Time, allowed: u64) -> Span {
        let rest = |at: Time| Span(self.window.0.saturating_sub(now.since(at).0));
        log.must_expire(allowed).map_or(Span::ZERO, rest)
    }
}

impl Rule for SlidingLog {
    type State = TimestampLog;

    fn new(quota: &Quota) -> Self {
        Self { limit: quota.limit, window: quota.window }
    }

    fn fresh(&self) -> TimestampLog {
        TimestampLog::default()
    }

    fn capacity(&self) -> u64 {
        self.limit
    }

    #[inline]
    fn check(&self, log: &TimestampLog, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(log.within(now, self.window) + cost <= self.limit)
    }

    #[inline]
    fn charge(&self, log: &mut TimestampLog, now: Time, cost: u64) {
        log.forget(now, self.window);
        log.push(now, cost);
    }

    fn available(&self, log: &TimestampLog, now: Time) -> Amount {
        Amount::left(self.limit, log.within(now, self.window))
    }

    fn retry_after(&self, log: &TimestampLog, now: Time, cost: u64) -> Option<Span> {
        Some(self.wait_until(log, now, self.limit.checked_sub(cost)?))
    }

    fn full_after(&self, log: &TimestampLog, now: Time) -> Span {
        self.wait_until(log, now, 0)
    }

    fn adopt(&self, log: &mut TimestampLog, old: &Self, now: Time) {
        log.forget(now, old.window);
    }

    fn gauge(&self, log: &TimestampLog, now: Time) -> Gauge {
        let stride = log.stamps().div_ceil(DRAWN);
        let mut ages = Vec::new();
        while let Some(at) = log.time(ages.len() * stride) {
            ages.push(now.since(at).seconds() / self.window.seconds());
        }
        Gauge::Timestamps { ages, used: log.within(now, self.window), limit: self.limit }
    }

    fn bytes(log: &TimestampLog) -> usize {
        size_of::<TimestampLog>() + log.stamps() * TimestampLog::ENTRY_BYTES
    }
}
