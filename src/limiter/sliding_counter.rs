//! Two fixed windows, the older one weighted by how much of it is still in view.

use super::fixed_window::{Counter, FixedWindow};
use super::number::product;
use super::{Algorithm, Amount, Family, Gauge, Quota, Rule, Span, Time, Verdict, state_table};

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
pub struct SlidingCounter(FixedWindow);

/// The counts of a window and of the one before it.
#[derive(Clone, Copy, Debug)]
pub struct Counters {
    previous: u64,
    current: Counter,
}

impl SlidingCounter {
    /// The counters of the window that holds `now`, and of the one just before it.
    #[inline]
    fn current(&self, counters: &Counters, now: Time) -> Counters {
        let current = self.0.current(&counters.current, now);
        let previous = match current.start.since(counters.current.start) {
            Span::ZERO => counters.previous,
            moved if moved == self.0.window => counters.current.count,
            _ => 0,
        };
        Counters { previous, current }
    }

    /// What is left of the limit, multiplied by the window so that nothing is rounded.
    #[inline]
    fn room(&self, counters: &Counters, now: Time) -> i128 {
        let Counters { previous, current } = self.current(counters, now);
        product(self.0.limit.saturating_sub(current.count), self.0.window.0)
            - product(previous, self.0.rest(&current, now).0)
    }
}

impl Rule for SlidingCounter {
    type State = Counters;

    fn new(quota: &Quota) -> Self {
        Self(FixedWindow::new(quota))
    }

    fn fresh(&self) -> Counters {
        Counters { previous: 0, current: self.0.fresh() }
    }

    fn capacity(&self) -> u64 {
        self.0.limit
    }

    #[inline]
    fn check(&self, counters: &Counters, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(product(cost, self.0.window.0) <= self.room(counters, now))
    }

    #[inline]
    fn charge(&self, counters: &mut Counters, now: Time, cost: u64) {
        *counters = self.current(counters, now);
        counters.current.count += cost;
    }

    fn available(&self, counters: &Counters, now: Time) -> Amount {
        Amount::fraction(self.room(counters, now).max(0), self.0.window.0)
    }

    fn retry_after(&self, counters: &Counters, now: Time, cost: u64) -> Option<Span> {
        let allowed = self.0.limit.checked_sub(cost)?;
        if self.check(counters, now, cost).passes() {
            return Some(Span::ZERO);
        }
        let Counters { previous, current } = self.current(counters, now);
        let (window, rest) = (self.0.window.0, self.0.rest(&current, now).0);
        // A count must fade to what is allowed: the previous one if the current one leaves room,
        // else the current one, during the next window.
        let (fading, allowed, gone_after) = match allowed.checked_sub(current.count) {
            Some(allowed) => (previous, allowed, rest),
            None => (current.count, allowed, rest + window),
        };
        Some(Span(gone_after - u128::from(allowed) * window / u128::from(fading)))
    }

    fn full_after(&self, counters: &Counters, now: Time) -> Span {
        self.retry_after(counters, now, self.0.limit).unwrap_or_default()
    }

    fn adopt(&self, counters: &mut Counters, old: &Self, now: Time) {
        *counters = old.current(counters, now);
        counters.current.start = self.0.start_of(now);
    }

    fn gauge(&self, counters: &Counters, now: Time) -> Gauge {
        let Counters { previous, current } = self.current(counters, now);
        let elapsed = now.since(current.start).seconds() / self.0.window.seconds();
        Gauge::Windows {
            previous: Some(previous),
            current: current.count,
            limit: self.0.limit,
            elapsed,
        }
    }
}
