//! A timestamp for every request that passed. One that is exactly a window old is gone.

use super::{
    Algorithm, Amount, Family, Gauge, Quota, QuotaRule, Rule, Span, Time, TimestampLog, Verdict,
    state_table,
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

/// The rule of [`ALGORITHM`].
#[derive(Clone, Debug)]
pub struct SlidingLog {
    limit: u64,
    window: Span,
    counts_rejected: bool,
}

impl SlidingLog {
    /// The least wait after which the window holds at most `allowed`.
    fn wait_until(&self, log: &TimestampLog, now: Time, allowed: u64) -> Span {
        let rest = |at: Time| Span(self.window.0.saturating_sub(now.since(at).0));
        log.must_expire(allowed).map_or(Span::ZERO, rest)
    }
}

impl QuotaRule for SlidingLog {
    fn new(quota: &Quota) -> Self {
        Self {
            limit: quota.limit,
            window: quota.window,
            counts_rejected: quota.switches.count_rejected,
        }
    }

    fn adopt(&self, log: &mut TimestampLog, old: &Self, now: Time) {
        log.forget(now, old.window);
    }
}

impl Rule for SlidingLog {
    type State = TimestampLog;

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

    #[inline]
    fn admit(&self, log: &mut TimestampLog, now: Time, cost: u64) -> Verdict {
        log.forget_beyond(self.limit.saturating_sub(cost), now, self.window);
        let passes = log.held() + cost <= self.limit;
        if passes {
            log.push(now, cost)
        } else {
            self.refuse(log, now, cost)
        }
        Verdict::pass_if(passes)
    }

    fn records_refusals(&self) -> bool {
        self.counts_rejected
    }

    #[inline]
    fn refuse(&self, log: &mut TimestampLog, now: Time, cost: u64) {
        if self.counts_rejected {
            self.charge(log, now, cost);
            // Older entries can decide nothing, and a flood would keep one for each request.
            log.keep_latest(self.limit);
        }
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

    fn gauge(&self, log: &TimestampLog, now: Time) -> Gauge {
        let ages = log.sample(&|at| now.since(at).seconds() / self.window.seconds());
        Gauge::Timestamps { ages, used: log.within(now, self.window), limit: self.limit }
    }

    fn bytes(log: &TimestampLog) -> usize {
        size_of::<TimestampLog>() + log.stamps() * TimestampLog::ENTRY_BYTES
    }
}
