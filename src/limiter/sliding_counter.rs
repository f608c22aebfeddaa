//! Two fixed windows, the older one weighted by how much of it is still in view.

use super::fixed_window::{Counter, FixedWindow};
use super::number::product;
use super::{
    Algorithm, Amount, Family, Gauge, Quota, QuotaRule, Rule, Span, Time, Verdict, WindowStart,
    state_table,
};

/// The sliding window counter.
pub static ALGORITHM: Algorithm = Algorithm {
    id: "sliding-counter",
    title: "Sliding Window Counter",
    family: Family::Window,
    least_burst: 1,
    waits: false,
    allowance: "as estimated over any",
    table: state_table::<SlidingCounter>,
};

/// The rule of [`ALGORITHM`].
#[derive(Clone, Debug)]
pub struct SlidingCounter {
    windows: FixedWindow,
    /// What rounding the previous window's share down can gain, in the units of `room`.
    slack: u128,
}

/// The counts of a window and of the one before it.
#[derive(Clone, Copy, Debug)]
pub struct Counters {
    previous: u64,
    current: Counter,
}

impl SlidingCounter {
    /// One that rounds the previous window's share down.
    pub(crate) fn rounding_down(quota: &Quota) -> Self {
        Self { slack: quota.window.0 - 1, ..Self::new(quota) }
    }
    /// The counters of the window that holds `now`, and of the one just before it.
    #[inline]
    fn current(&self, counters: &Counters, now: Time) -> Counters {
        let current = self.windows.current(&counters.current, now);
        let previous = match current.start.since(counters.current.start) {
            Span::ZERO => counters.previous,
            moved if moved == self.windows.window => counters.current.count,
            _ => 0,
        };
        Counters { previous, current }
    }

    /// What is left of the limit, multiplied by the window so that nothing is rounded.
    #[inline]
    fn room(&self, counters: &Counters, now: Time) -> i128 {
        let Counters { previous, current } = self.current(counters, now);
        product(self.windows.limit.saturating_sub(current.count), self.windows.window.0)
            - product(previous, self.windows.rest(&current, now).0)
            + self.slack as i128
    }
}

impl QuotaRule for SlidingCounter {
    fn new(quota: &Quota) -> Self {
        Self {
            windows: FixedWindow { start: WindowStart::Clock, ..FixedWindow::new(quota) },
            slack: 0,
        }
    }

    fn adopt(&self, counters: &mut Counters, old: &Self, now: Time) {
        *counters = old.current(counters, now);
        counters.current.start = self.windows.start_of(now);
    }
}

impl Rule for SlidingCounter {
    type State = Counters;

    fn fresh(&self) -> Counters {
        Counters { previous: 0, current: self.windows.fresh() }
    }

    fn capacity(&self) -> u64 {
        self.windows.limit
    }

    #[inline]
    fn check(&self, counters: &Counters, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(product(cost, self.windows.window.0) <= self.room(counters, now))
    }

    #[inline]
    fn charge(&self, counters: &mut Counters, now: Time, cost: u64) {
        *counters = self.current(counters, now);
        counters.current.count += cost;
    }

    fn records_refusals(&self) -> bool {
        self.windows.counts_rejected
    }

    #[inline]
    fn refuse(&self, counters: &mut Counters, now: Time, cost: u64) {
        if self.windows.counts_rejected {
            self.charge(counters, now, cost);
        }
    }

    fn available(&self, counters: &Counters, now: Time) -> Amount {
        let room = Amount::fraction(self.room(counters, now).max(0), self.windows.window.0);
        if self.slack == 0 { room } else { Amount::left(room.whole(), 0) }
    }

    fn retry_after(&self, counters: &Counters, now: Time, cost: u64) -> Option<Span> {
        let allowed = self.windows.limit.checked_sub(cost)?;
        if self.check(counters, now, cost).passes() {
            return Some(Span::ZERO);
        }
        let Counters { previous, current } = self.current(counters, now);
        let (window, rest) = (self.windows.window.0, self.windows.rest(&current, now).0);
        // A count must fade to what is allowed: the previous one if the current one leaves room,
        // else the current one, during the next window.
        let (fading, allowed, gone_after) = match allowed.checked_sub(current.count) {
            Some(allowed) => (previous, allowed, rest),
            None => (current.count, allowed, rest + window),
        };
        Some(Span(gone_after - (u128::from(allowed) * window + self.slack) / u128::from(fading)))
    }

    fn full_after(&self, counters: &Counters, now: Time) -> Span {
        self.retry_after(counters, now, self.windows.limit).unwrap_or_default()
    }

    fn gauge(&self, counters: &Counters, now: Time) -> Gauge {
        let Counters { previous, current } = self.current(counters, now);
        let elapsed = now.since(current.start).seconds() / self.windows.window.seconds();
        Gauge::Windows {
            previous: Some(previous),
            current: current.count,
            limit: self.windows.limit,
            elapsed,
        }
    }
}
