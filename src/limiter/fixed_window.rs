//! A counter that starts again at each boundary. Windows are aligned to clock zero, unless requests
//! start them.

use super::{
    Algorithm, Amount, Family, Gauge, Quota, QuotaRule, Rule, Span, Time, Verdict, WindowStart,
    state_table,
};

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
    pub(super) start: WindowStart,
    pub(super) counts_rejected: bool,
}

/// The count of one window.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub(super) start: Time,
    pub(super) count: u64,
}

impl FixedWindow {
    /// When the window starts that a request at `now` would open.
    pub(super) fn start_of(&self, now: Time) -> Time {
        match self.start {
            WindowStart::Clock => Time(now.0 - now.0 % self.window.clamped()),
            WindowStart::FirstRequest => now,
        }
    }

    /// The counter of the window that holds `now`.
    #[inline]
    pub(super) fn current(&self, counter: &Counter, now: Time) -> Counter {
        if now.since(counter.start) < self.window && counter.count > 0 {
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

impl QuotaRule for FixedWindow {
    fn new(quota: &Quota) -> Self {
        let Quota { limit, window, switches, .. } = *quota;
        Self {
            limit,
            window,
            start: switches.window_start,
            counts_rejected: switches.count_rejected,
        }
    }

    fn adopt(&self, counter: &mut Counter, old: &Self, now: Time) {
        *counter = old.current(counter, now);
        if self.start == WindowStart::Clock {
            counter.start = self.start_of(now);
        }
    }
}

impl Rule for FixedWindow {
    type State = Counter;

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

    fn records_refusals(&self) -> bool {
        self.counts_rejected
    }

    #[inline]
    fn refuse(&self, counter: &mut Counter, now: Time, cost: u64) {
        if self.counts_rejected {
            self.charge(counter, now, cost);
        }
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

    fn gauge(&self, counter: &Counter, now: Time) -> Gauge {
        let Counter { start, count } = self.current(counter, now);
        let elapsed = now.since(start).seconds() / self.window.seconds();
        Gauge::Windows { previous: None, current: count, limit: self.limit, elapsed }
    }
}
