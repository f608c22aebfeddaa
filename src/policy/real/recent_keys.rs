//! Any limiter, with room for only so many keys: the one that was used longest ago is forgotten.

use crate::limiter::{Amount, Gauge, Quota, Span, StateTable, Time, Verdict};

/// The neighbours of a node in a ring. Node 0 is the ring's head, and a slot's node is one above it.
#[derive(Clone, Copy, PartialEq)]
struct Links {
    older: u32,
    newer: u32,
}

const UNLISTED: Links = Links { older: u32::MAX, newer: u32::MAX };

#[derive(Clone)]
pub(super) struct RecentKeys {
    inner: Box<dyn StateTable>,
    room: usize,
    links: Vec<Links>,
}

impl RecentKeys {
    /// `inner` must be empty.
    pub fn over(inner: Box<dyn StateTable>, room: usize) -> Box<dyn StateTable> {
        Box::new(Self { inner, room, links: vec![Links { older: 0, newer: 0 }] })
    }

    fn join(&mut self, older: u32, newer: u32) {
        self.links[older as usize].newer = newer;
        self.links[newer as usize].older = older;
    }

    fn unlist(&mut self, slot: usize) {
        let links = std::mem::replace(&mut self.links[slot + 1], UNLISTED);
        if links != UNLISTED {
            self.join(links.older, links.newer);
            self.room += 1;
        }
    }

    fn touch(&mut self, slot: usize) {
        self.unlist(slot);
        if self.room == 0 {
            self.reset(self.links[0].newer as usize - 1);
        }
        self.room -= 1;
        self.join(self.links[0].older, slot as u32 + 1);
        self.join(slot as u32 + 1, 0);
    }
}

impl StateTable for RecentKeys {
    fn resize(&mut self, slots: usize) {
        (slots..self.links.len() - 1).for_each(|slot| self.unlist(slot));
        self.inner.resize(slots);
        self.links.resize(slots + 1, UNLISTED);
    }

    fn swap_remove(&mut self, slot: usize) {
        self.unlist(slot);
        self.inner.swap_remove(slot);
        self.links.swap_remove(slot + 1);
        if let Some(&moved) = self.links.get(slot + 1).filter(|links| **links != UNLISTED) {
            self.join(moved.older, slot as u32 + 1);
            self.join(slot as u32 + 1, moved.newer);
        }
    }

    fn reset(&mut self, slot: usize) {
        self.unlist(slot);
        self.inner.reset(slot);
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
        self.inner.check(slot, now, cost)
    }

    fn charge(&mut self, slot: usize, now: Time, cost: u64) {
        self.touch(slot);
        self.inner.charge(slot, now, cost);
    }

    fn refuse(&mut self, slot: usize, now: Time, cost: u64) {
        self.touch(slot);
        self.inner.refuse(slot, now, cost);
    }

    fn admit(&mut self, slot: usize, now: Time, cost: u64) -> Verdict {
        self.touch(slot);
        self.inner.admit(slot, now, cost)
    }

    fn available(&self, slot: usize, now: Time) -> Amount {
        self.inner.available(slot, now)
    }

    fn retry_after(&self, slot: usize, now: Time, cost: u64) -> Option<Span> {
        self.inner.retry_after(slot, now, cost)
    }

    fn full_after(&self, slot: usize, now: Time) -> Span {
        self.inner.full_after(slot, now)
    }

    /// A key that has run out still takes up a place.
    fn is_fresh(&self, slot: usize, _: Time) -> bool {
        self.links[slot + 1] == UNLISTED
    }

    fn gauge(&self, slot: usize, now: Time) -> Gauge {
        self.inner.gauge(slot, now)
    }

    fn bytes(&self, slot: usize) -> usize {
        self.inner.bytes(slot) + size_of::<Links>()
    }
}
