//! The arithmetic of an algorithm, apart from the clock and from where its state is kept.

use super::{Amount, Gauge, Quota, Span, Time, Verdict};

/// Time is an argument, and only [`charge`](Self::charge) and [`adopt`](Self::adopt) change a
/// state. Costs are from 1 to 10⁹, and `now` must not go backwards for one state unless the
/// algorithm says what that does.
pub trait Rule: Clone + Send + Sync + 'static {
    /// What is stored for each client.
    type State: Clone + Send + Sync;

    /// Whether [`admit`](Self::admit) changes a state when it rejects. If not, a caller may answer
    /// for the rule until the retry time.
    const CHARGES_REJECTED: bool = false;

    fn new(quota: &Quota) -> Self;

    /// The state of a client that has sent nothing.
    fn fresh(&self) -> Self::State;

    /// The `burst` or `limit` that it enforces.
    fn capacity(&self) -> u64;

    /// Whether it can ever delay a request.
    fn delays(&self) -> bool {
        false
    }

    fn check(&self, state: &Self::State, now: Time, cost: u64) -> Verdict;

    /// Records a request that [`check`](Self::check) let pass.
    fn charge(&self, state: &mut Self::State, now: Time, cost: u64);

    fn available(&self, state: &Self::State, now: Time) -> Amount;

    /// The least wait after which this cost passes: zero if it does now, `None` if it never can.
    fn retry_after(&self, state: &Self::State, now: Time, cost: u64) -> Option<Span>;

    /// The least wait after which the state is as good as fresh.
    fn full_after(&self, state: &Self::State, now: Time) -> Span;

    /// Carries a state over from the rule `old`, which held until `now`.
    fn adopt(&self, state: &mut Self::State, old: &Self, now: Time);

    fn gauge(&self, state: &Self::State, now: Time) -> Gauge;

    /// The memory that this state holds.
    fn bytes(_state: &Self::State) -> usize {
        size_of::<Self::State>()
    }

    /// Checks a request, and charges it if it passes.
    #[inline]
    fn admit(&self, state: &mut Self::State, now: Time, cost: u64) -> Verdict {
        self.check_and_charge(state, now, cost)
    }

    /// What [`admit`](Self::admit) must come to, where an algorithm has a faster way.
    #[inline]
    fn check_and_charge(&self, state: &mut Self::State, now: Time, cost: u64) -> Verdict {
        let verdict = self.check(state, now, cost);
        if verdict.passes() {
            self.charge(state, now, cost);
        }
        verdict
    }
}
