//! The arithmetic of an algorithm, apart from the clock and from where its state is kept.

use super::{Amount, Gauge, Quota, Span, Time, Verdict};

/// Time is an argument, and only the methods that record something change a
/// state. Costs are from 1 to 10⁹, and `now` must not go backwards for one state unless the
/// algorithm says what that does. A state that is left alone never gets stricter.
pub trait Rule: Clone + Send + Sync + 'static {
    /// What is stored for each client.
    type State: Clone + Send + Sync;

    /// The state of a client that has sent nothing.
    fn fresh(&self) -> Self::State;

    /// The `burst` or `limit` that it enforces.
    fn capacity(&self) -> u64;

    /// Whether it can ever delay a request.
    fn delays(&self) -> bool {
        false
    }

    /// Whether [`refuse`](Self::refuse) can change a state. If not, a caller may answer for the
    /// rule until the retry time.
    fn records_refusals(&self) -> bool {
        false
    }

    /// Tells it of a request for any key, for a timer that they all share.
    #[inline(always)]
    fn start(&mut self, _now: Time) {}

    fn check(&self, state: &Self::State, now: Time, cost: u64) -> Verdict;

    /// Records a request that [`check`](Self::check) let pass.
    fn charge(&self, state: &mut Self::State, now: Time, cost: u64);

    /// Records a request that [`check`](Self::check) refused.
    #[inline(always)]
    fn refuse(&self, _state: &mut Self::State, _now: Time, _cost: u64) {}

    /// Records that a request which was charged has ended, for a rule that counts those in flight.
    fn release(&self, _state: &mut Self::State) {}

    fn available(&self, state: &Self::State, now: Time) -> Amount;

    /// The least wait after which this cost passes: zero if it does now, `None` if it never can.
    fn retry_after(&self, state: &Self::State, now: Time, cost: u64) -> Option<Span> {
        let ever = self.check(&self.fresh(), now, cost).passes();
        ever.then(|| least_wait(now, &|then| self.check(state, then, cost).passes()))
    }

    /// The least wait after which its whole allowance is back.
    fn full_after(&self, state: &Self::State, now: Time) -> Span {
        let full = self.available(&self.fresh(), now);
        least_wait(now, &|then| self.available(state, then) == full)
    }

    /// Whether a fresh state would decide all later requests as this one does.
    fn is_fresh(&self, state: &Self::State, now: Time) -> bool {
        self.available(state, now) == self.available(&self.fresh(), now)
    }

    fn gauge(&self, state: &Self::State, now: Time) -> Gauge {
        Gauge::Level { tokens: self.available(state, now).approximate(), capacity: self.capacity() }
    }

    /// The memory that this state holds.
    fn bytes(_state: &Self::State) -> usize {
        size_of::<Self::State>()
    }

    /// Checks a request, and records it.
    #[inline]
    fn admit(&self, state: &mut Self::State, now: Time, cost: u64) -> Verdict {
        self.check_and_record(state, now, cost)
    }

    /// What [`admit`](Self::admit) must come to, where an algorithm has a faster way.
    #[inline]
    fn check_and_record(&self, state: &mut Self::State, now: Time, cost: u64) -> Verdict {
        let verdict = self.check(state, now, cost);
        if verdict.passes() {
            self.charge(state, now, cost);
        } else {
            self.refuse(state, now, cost);
        }
        verdict
    }
}

/// A rule that a quota sets wholly, as those of the six algorithms are.
pub trait QuotaRule: Rule {
    fn new(quota: &Quota) -> Self;

    /// Carries a state over from the rule `old`, which held until `now`.
    fn adopt(&self, state: &mut Self::State, old: &Self, now: Time);
}

/// The least wait after which something `holds`, which it then does for good.
fn least_wait(now: Time, holds: &dyn Fn(Time) -> bool) -> Span {
    if holds(now) {
        return Span::ZERO;
    }
    // Half the clock's range is left, so that a rule can add a window to any time that it is asked about.
    let (mut early, mut late, most) = (0, 1 << 24, (u64::MAX - now.0) / 2);
    while late < most && !holds(Time(now.0 + late)) {
        (early, late) = (late, late.saturating_mul(8));
    }
    late = late.min(most);
    while late - early > 1 {
        let middle = early.midpoint(late);
        *if holds(Time(now.0 + middle)) { &mut late } else { &mut early } = middle;
    }
    Span(late.into())
}
