//! Limiters whose algorithm is chosen at run time.

use super::{Amount, Gauge, Outcome, Quota, QuotaRule, Rule, Span, Time, Verdict};

/// Any number of limiters under one rule, each in a numbered slot.
///
/// The methods are those of [`Rule`]. A slot must be below the length given to
/// [`resize`](Self::resize).
pub trait StateTable: Send + Sync {
    /// Adds fresh slots at the end, or drops the last ones.
    fn resize(&mut self, slots: usize);
    /// Drops one slot and moves the last into its place.
    fn swap_remove(&mut self, slot: usize);
    /// Makes one slot fresh.
    fn reset(&mut self, slot: usize);
    /// Enforces another quota from `now` on, keeping what each slot has used. Its switches must be
    /// the same. A real limiter's own rule stays as it is.
    fn retune(&mut self, quota: &Quota, now: Time);
    fn boxed_clone(&self) -> Box<dyn StateTable>;

    fn capacity(&self) -> u64;
    fn delays(&self) -> bool;
    fn records_refusals(&self) -> bool;

    fn check(&self, slot: usize, now: Time, cost: u64) -> Verdict;
    fn charge(&mut self, slot: usize, now: Time, cost: u64);
    fn refuse(&mut self, slot: usize, now: Time, cost: u64);
    fn release(&mut self, _slot: usize) {}
    fn admit(&mut self, slot: usize, now: Time, cost: u64) -> Verdict;
    /// Admits each in turn, and gives the longest delay. In one tight loop, the processor waits
    /// for several states at once.
    fn admit_all(&mut self, requests: &mut [SlotRequest]) -> Span {
        self.prefetch(requests);
        admit_each(requests, |slot, now, cost| self.admit(slot, now, cost))
    }
    /// Reads the states that requests are about to need, which brings them into the processor's
    /// cache together. WebAssembly has no instruction for that.
    fn prefetch(&self, _requests: &[SlotRequest]) {}
    fn available(&self, slot: usize, now: Time) -> Amount;
    fn retry_after(&self, slot: usize, now: Time, cost: u64) -> Option<Span>;
    fn full_after(&self, slot: usize, now: Time) -> Span;
    fn is_fresh(&self, slot: usize, now: Time) -> bool;
    fn gauge(&self, slot: usize, now: Time) -> Gauge;
    fn bytes(&self, slot: usize) -> usize;
}

/// A request to one slot of a [`StateTable`], with room for what becomes of it.
#[derive(Clone, Copy, Debug)]
pub struct SlotRequest {
    pub now: Time,
    pub slot: u32,
    pub cost: u32,
    /// The caller's own number for it.
    pub number: u32,
    pub outcome: Outcome,
}

#[inline(always)]
fn admit_each(
    requests: &mut [SlotRequest],
    mut admit: impl FnMut(usize, Time, u64) -> Verdict,
) -> Span {
    let mut longest = Span::ZERO;
    for request in requests {
        let verdict = admit(request.slot as usize, request.now, request.cost.into());
        request.outcome = verdict.outcome();
        if let Verdict::Delayed(delay) = verdict {
            longest = longest.max(delay);
        }
    }
    longest
}

impl Clone for Box<dyn StateTable> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

#[derive(Clone)]
struct RuleTable<R: Rule> {
    rule: R,
    states: Vec<R::State>,
    retune: fn(&mut Self, &Quota, Time),
}

/// An empty table for the rule `R`, as an [`Algorithm`](super::Algorithm) makes one.
pub fn state_table<R: QuotaRule>(quota: &Quota) -> Box<dyn StateTable> {
    let retune = |table: &mut RuleTable<R>, quota: &Quota, now| {
        let old = std::mem::replace(&mut table.rule, R::new(quota));
        table.states.iter_mut().for_each(|state| table.rule.adopt(state, &old, now));
    };
    Box::new(RuleTable { rule: R::new(quota), states: Vec::new(), retune })
}

/// An empty table for a rule that no quota sets.
pub(crate) fn table_of(rule: impl Rule) -> Box<dyn StateTable> {
    Box::new(RuleTable { rule, states: Vec::new(), retune: |_, _, _| {} })
}

impl<R: Rule> StateTable for RuleTable<R> {
    fn resize(&mut self, slots: usize) {
        self.states.resize_with(slots, || self.rule.fresh());
    }

    fn swap_remove(&mut self, slot: usize) {
        self.states.swap_remove(slot);
    }

    fn reset(&mut self, slot: usize) {
        self.states[slot] = self.rule.fresh();
    }

    fn retune(&mut self, quota: &Quota, now: Time) {
        (self.retune)(self, quota, now);
    }

    fn boxed_clone(&self) -> Box<dyn StateTable> {
        Box::new(self.clone())
    }

    fn capacity(&self) -> u64 {
        self.rule.capacity()
    }

    fn delays(&self) -> bool {
        self.rule.delays()
    }

    fn records_refusals(&self) -> bool {
        self.rule.records_refusals()
    }

    fn check(&self, slot: usize, now: Time, cost: u64) -> Verdict {
        self.rule.check(&self.states[slot], now, cost)
    }

    fn charge(&mut self, slot: usize, now: Time, cost: u64) {
        self.rule.start(now);
        self.rule.charge(&mut self.states[slot], now, cost);
    }

    fn refuse(&mut self, slot: usize, now: Time, cost: u64) {
        self.rule.start(now);
        self.rule.refuse(&mut self.states[slot], now, cost);
    }

    fn release(&mut self, slot: usize) {
        self.rule.release(&mut self.states[slot]);
    }

    fn admit(&mut self, slot: usize, now: Time, cost: u64) -> Verdict {
        self.rule.start(now);
        self.rule.admit(&mut self.states[slot], now, cost)
    }

    fn admit_all(&mut self, requests: &mut [SlotRequest]) -> Span {
        requests.first().inspect(|first| self.rule.start(first.now));
        self.prefetch(requests);
        let (rule, states) = (self.rule.clone(), &mut self.states[..]);
        admit_each(
            requests,
            #[inline(always)]
            |slot, now, cost| rule.admit(&mut states[slot], now, cost),
        )
    }
    fn prefetch(&self, requests: &[SlotRequest]) {
        for state in requests.iter().map(|request| &self.states[request.slot as usize]) {
            // A state that owns memory would be costly to copy.
            match std::mem::needs_drop::<R::State>() {
                true => _ = std::hint::black_box(R::bytes(state)),
                false => _ = std::hint::black_box(state.clone()),
            }
        }
    }

    fn available(&self, slot: usize, now: Time) -> Amount {
        self.rule.available(&self.states[slot], now)
    }

    fn retry_after(&self, slot: usize, now: Time, cost: u64) -> Option<Span> {
        self.rule.retry_after(&self.states[slot], now, cost)
    }

    fn full_after(&self, slot: usize, now: Time) -> Span {
        self.rule.full_after(&self.states[slot], now)
    }

    fn is_fresh(&self, slot: usize, now: Time) -> bool {
        self.rule.is_fresh(&self.states[slot], now)
    }

    fn gauge(&self, slot: usize, now: Time) -> Gauge {
        self.rule.gauge(&self.states[slot], now)
    }

    fn bytes(&self, slot: usize) -> usize {
        R::bytes(&self.states[slot])
    }
}
