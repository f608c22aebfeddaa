//! Limiters whose algorithm is chosen at run time.

use std::fmt;

use super::{Algorithm, Amount, Decision, Gauge, Outcome, Quota, Rule, Span, Time, Verdict};

/// Any number of limiters under one rule, each in a numbered slot.
///
/// The methods are those of [`Rule`]. A slot must be below the length given to
/// [`resize`](Self::resize).
pub trait StateTable: Send + Sync {
    /// Adds fresh slots at the end, or drops the last ones.
    fn resize(&mut self, slots: usize);
    /// Drops one slot and moves the last into its place.
    fn swap_remove(&mut self, slot: usize);
    /// Enforces another quota from `now` on, keeping what each slot has used.
    fn retune(&mut self, quota: &Quota, now: Time);
    fn boxed_clone(&self) -> Box<dyn StateTable>;

    fn capacity(&self) -> u64;
    fn delays(&self) -> bool;
    fn charges_rejected(&self) -> bool;
    fn check(&self, slot: usize, now: Time, cost: u64) -> Verdict;
    fn charge(&mut self, slot: usize, now: Time, cost: u64);
    fn admit(&mut self, slot: usize, now: Time, cost: u64) -> Verdict;
    /// Admits each in turn, and gives the longest delay. In one tight loop, the processor waits
    /// for several states at once.
    fn admit_all(&mut self, requests: &mut [SlotRequest]) -> Span;
    fn available(&self, slot: usize, now: Time) -> Amount;
    fn retry_after(&self, slot: usize, now: Time, cost: u64) -> Option<Span>;
    fn full_after(&self, slot: usize, now: Time) -> Span;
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

impl Clone for Box<dyn StateTable> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

#[derive(Clone)]
struct RuleTable<R: Rule> {
    rule: R,
    states: Vec<R::State>,
}

/// An empty table for the rule `R`, as an [`Algorithm`] makes one.
pub fn state_table<R: Rule>(quota: &Quota) -> Box<dyn StateTable> {
    Box::new(RuleTable { rule: R::new(quota), states: Vec::new() })
}

impl<R: Rule> StateTable for RuleTable<R> {
    fn resize(&mut self, slots: usize) {
        self.states.resize_with(slots, || self.rule.fresh());
    }

    fn swap_remove(&mut self, slot: usize) {
        self.states.swap_remove(slot);
    }

    fn retune(&mut self, quota: &Quota, now: Time) {
        let old = std::mem::replace(&mut self.rule, R::new(quota));
        for state in &mut self.states {
            self.rule.adopt(state, &old, now);
        }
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

    fn charges_rejected(&self) -> bool {
        R::CHARGES_REJECTED
    }

    fn check(&self, slot: usize, now: Time, cost: u64) -> Verdict {
        self.rule.check(&self.states[slot], now, cost)
    }

    fn charge(&mut self, slot: usize, now: Time, cost: u64) {
        self.rule.charge(&mut self.states[slot], now, cost);
    }

    fn admit(&mut self, slot: usize, now: Time, cost: u64) -> Verdict {
        self.rule.admit(&mut self.states[slot], now, cost)
    }

    fn admit_all(&mut self, requests: &mut [SlotRequest]) -> Span {
        let (rule, states, mut longest) = (self.rule.clone(), &mut self.states[..], Span::ZERO);
        if !std::mem::needs_drop::<R::State>() {
            // Reading them first brings them into the cache together, and WebAssembly has no prefetch.
            requests.iter().for_each(|request| {
                _ = std::hint::black_box(states[request.slot as usize].clone())
            });
        }
        for request in requests {
            let verdict =
                rule.admit(&mut states[request.slot as usize], request.now, request.cost.into());
            request.outcome = verdict.outcome();
            if let Verdict::Delayed(delay) = verdict {
                longest = longest.max(delay);
            }
        }
        longest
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

    fn gauge(&self, slot: usize, now: Time) -> Gauge {
        self.rule.gauge(&self.states[slot], now)
    }

    fn bytes(&self, slot: usize) -> usize {
        R::bytes(&self.states[slot])
    }
}

/// One limiter for one client, with any algorithm. `now` must not go backwards.
#[derive(Clone)]
pub struct Limiter(Box<dyn StateTable>);

impl Limiter {
    /// A limiter that has seen no request.
    pub fn new(algorithm: &Algorithm, quota: &Quota) -> Self {
        let mut table = (algorithm.table)(quota);
        table.resize(1);
        Self(table)
    }

    /// Charges the request if it passes, and gives the reasons.
    pub fn decide(&mut self, now: Time, cost: u64) -> Decision {
        let had = self.available(now);
        let verdict = self.admit(now, cost);
        Decision {
            outcome: verdict.outcome(),
            delay: verdict.delay(),
            had,
            remaining: self.available(now).whole(),
            retry_after: if verdict.passes() { None } else { self.retry_after(now, cost) },
            full_after: self.full_after(now),
        }
    }

    /// [`decide`](Self::decide) without the reasons, which is faster.
    #[inline]
    pub fn admit(&mut self, now: Time, cost: u64) -> Verdict {
        self.0.admit(0, now, cost)
    }

    /// Enforces another quota from `now` on, keeping what was used.
    pub fn retune(&mut self, quota: &Quota, now: Time) {
        self.0.retune(quota, now);
    }

    /// The `burst` or `limit` that it enforces.
    pub fn capacity(&self) -> u64 {
        self.0.capacity()
    }

    /// The tokens or places that are there at `now`.
    pub fn available(&self, now: Time) -> Amount {
        self.0.available(0, now)
    }

    /// The least wait after which this cost passes: zero if it does now, `None` if it never can.
    pub fn retry_after(&self, now: Time, cost: u64) -> Option<Span> {
        self.0.retry_after(0, now, cost)
    }

    /// The least wait after which its whole allowance is back.
    pub fn full_after(&self, now: Time) -> Span {
        self.0.full_after(0, now)
    }

    /// Whether it can ever delay a request.
    pub fn delays(&self) -> bool {
        self.0.delays()
    }

    pub(crate) fn charges_rejected(&self) -> bool {
        self.0.charges_rejected()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.bytes(0)
    }

    /// Its state, for drawing.
    pub fn gauge(&self, now: Time) -> Gauge {
        self.0.gauge(0, now)
    }
}

impl fmt::Debug for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Limiter").field("capacity", &self.capacity()).finish_non_exhaustive()
    }
}
