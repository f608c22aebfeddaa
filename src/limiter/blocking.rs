//! Any limiter, with keys that are shut for a time after a refusal.

use super::{Amount, Gauge, Quota, SlotRequest, Span, StateTable, Time, Verdict};

/// What a refusal does to its key.
#[derive(Clone, Copy)]
pub(crate) struct BlockRule {
    pub length: Span,
    /// When a block ends, given its `length`, and the slot and the time of the refusal.
    pub end: fn(Span, &dyn StateTable, usize, Time) -> Time,
    /// Whether a refusal during a block starts it again.
    pub renews: bool,
    /// Whether the key is fresh after it.
    pub clears: bool,
}

impl BlockRule {
    /// That of the switch `block`.
    pub fn lasting(length: Span) -> Self {
        Self { length, end: |length, _, _, now| now + length, renews: false, clears: true }
    }

    /// `inner`, which must be empty, under this rule.
    pub fn over(self, inner: Box<dyn StateTable>) -> Box<dyn StateTable> {
        Box::new(BlockingTable { rule: self, inner, until: Vec::new() })
    }
}

#[derive(Clone)]
struct BlockingTable {
    rule: BlockRule,
    inner: Box<dyn StateTable>,
    /// By slot.
    until: Vec<Time>,
}

impl BlockingTable {
    fn block(&mut self, slot: usize, now: Time) {
        self.until[slot] = (self.rule.end)(self.rule.length, &*self.inner, slot, now);
        if self.rule.clears {
            self.inner.reset(slot);
        }
    }

    /// The rest of any block, and then `wait` from its end.
    fn after_block(&self, slot: usize, now: Time, wait: Span) -> Span {
        Span(self.until[slot].since(now).0 + wait.0)
    }
}

impl StateTable for BlockingTable {
    fn resize(&mut self, slots: usize) {
        self.inner.resize(slots);
        self.until.resize(slots, Time::ZERO);
    }

    fn swap_remove(&mut self, slot: usize) {
        self.inner.swap_remove(slot);
        self.until.swap_remove(slot);
    }

    fn prefetch(&self, requests: &[SlotRequest]) {
        requests
            .iter()
            .for_each(|request| _ = std::hint::black_box(self.until[request.slot as usize]));
        self.inner.prefetch(requests);
    }

    fn reset(&mut self, slot: usize) {
        self.inner.reset(slot);
        self.until[slot] = Time::ZERO;
    }

    fn retune(&mut self, quota: &Quota, now: Time) {
        self.inner.retune(quota, now);
    }

    fn boxed_clone(&self) -> Box<dyn StateTable> {
        Box::new(self.clone())
    }

    fn capacity(&self) -> u64 {
        self.inner.capacity()
    }

    fn delays(&self) -> bool {
        self.inner.delays()
    }

    fn records_refusals(&self) -> bool {
        true
    }

    fn check(&self, slot: usize, now: Time, cost: u64) -> Verdict {
        if now < self.until[slot] { Verdict::Rejected } else { self.inner.check(slot, now, cost) }
    }

    fn charge(&mut self, slot: usize, now: Time, cost: u64) {
        self.inner.charge(slot, now, cost);
    }

    fn refuse(&mut self, slot: usize, now: Time, cost: u64) {
        if now >= self.until[slot] {
            self.inner.refuse(slot, now, cost);
        } else if !self.rule.renews {
            return;
        }
        self.block(slot, now);
    }

    fn admit(&mut self, slot: usize, now: Time, cost: u64) -> Verdict {
        if now < self.until[slot] {
            self.refuse(slot, now, cost);
            return Verdict::Rejected;
        }
        let verdict = self.inner.admit(slot, now, cost);
        if !verdict.passes() {
            self.block(slot, now);
        }
        verdict
    }

    fn available(&self, slot: usize, now: Time) -> Amount {
        if now < self.until[slot] { Amount::left(0, 0) } else { self.inner.available(slot, now) }
    }

    fn retry_after(&self, slot: usize, now: Time, cost: u64) -> Option<Span> {
        let wait = self.inner.retry_after(slot, now.max(self.until[slot]), cost)?;
        Some(self.after_block(slot, now, wait))
    }

    fn full_after(&self, slot: usize, now: Time) -> Span {
        self.after_block(slot, now, self.inner.full_after(slot, now.max(self.until[slot])))
    }

    fn is_fresh(&self, slot: usize, now: Time) -> bool {
        now >= self.until[slot] && self.inner.is_fresh(slot, now)
    }

    fn gauge(&self, slot: usize, now: Time) -> Gauge {
        match self.until[slot].since(now) {
            Span::ZERO => self.inner.gauge(slot, now),
            rest => Gauge::Blocked { rest, share: rest.seconds() / self.rule.length.seconds() },
        }
    }

    fn bytes(&self, slot: usize) -> usize {
        self.inner.bytes(slot) + size_of::<Time>()
    }
}
