//! A counter that starts again at each boundary. Windows are aligned to clock zero.

use super::{Algorithm, Amount, Family, Gauge, Quota, Rule, Span, Time, Verdict, state_table};

/// The fixed window.
pub static ALGORITHM: Algorithm = Algorithm {
    id: "fixed-window",
    title: "Fixed Window",
    family: Family::Window,
    least_burst: 1,
    waits: false,
    allowance: "in each fixed",
    table: state_table::<FixedWindow>,
};

/// The rule of [`ALGORITHM`].
#[derive(Clone, Debug)]
pub struct FixedWindow {
    pub(super) limit: u64,
    pub(super) window: Span,
}

/// The count of one window.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub(super) start: Time,
    pub(super) count: u64,
}

impl FixedWindow {
    pub(super) fn start_of(&self, now: Time) -> Time {
        Time(now.0 - now.0 % self.window.clamped())
    }

    /// The counter of the window that holds `now`.
    #[inline]
    pub(super) fn current(&self, counter: &Counter, now: Time) -> Counter {
        if now.since(counter.start) < self.window {
            *counter
        } else {
            Counter { start: self.start_of(now), count: 0 }
        }
    }

    /// The time until the window of a current counter ends.
    #[inline]
    pub(super) fn rest(&self, current: &Counter, now: Time) -> Span {
        Span(self.window.0 - now.since(current.start).0)
    }
}

impl Rule for FixedWindow {
    type State = Counter;

    fn new(quota: &Quota) -> Self {
        Self { limit: quota.limit, window: quota.window }
    }

    fn fresh(&self) -> Counter {
        Counter { start: Time::ZERO, count: 0 }
    }

    fn capacity(&self) -> u64 {
        self.limit
    }

    #[inline]
    fn check(&self, counter: &Counter, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(self.current(counter, now).count + cost <= self.limit)
    }

    #[inline]
    fn charge(&self, counter: &mut Counter, now: Time, cost: u64) {
        *counter = self.current(counter, now);
        counter.count += cost;
    }

    fn available(&self, counter: &Counter, now: Time) -> Amount {
        Amount::left(self.limit, self.current(counter, now).count)
    }

    fn retry_after(&self, counter: &Counter, now: Time, cost: u64) -> Option<Span> {
        let passes = self.check(counter, now, cost).passes();
        (cost <= self.limit)
            .then(|| if passes { Span::ZERO } else { self.full_after(counter, now) })
    }

    fn full_after(&self, counter: &Counter, now: Time) -> Span {
        let current = self.current(counter, now);
        if current.count == 0 { Span::ZERO } else { self.rest(&current, now) }
    }

    fn adopt(&self, counter: &mut Counter, old: &Self, now: Time) {
        *counter = Counter { start: self.start_of(now), count: old.current(counter, now).count };
    }

    fn gauge(&self, counter: &Counter, now: Time) -> Gauge {
        let Counter { start, count } = self.current(counter, now);
        let elapsed = now.since(start).seconds() / self.window.seconds();
        Gauge::Windows { previous: None, current: count, limit: self.limit, elapsed }
    }
}
