//! The event queue: a calendar queue, whose cost for each event doesn't grow with the clients.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::limiter::{Span, Time};

/// The events that a page of the calendar should hold: few enough to sort quickly.
const EVENTS_PER_PAGE: u128 = 16;
/// A page that a burst has grown past this gives its memory back.
const LARGE_PAGE: usize = 256;

/// Events are numbers. They come out by time and then by number, whatever the calendar's size.
#[derive(Clone)]
pub struct EventQueue {
    /// A page covers 2^`shift` nanoseconds.
    shift: u32,
    /// The number of the open page, counted from time zero.
    page: u64,
    /// The open page, latest first. An entry is its offset in the page, then its event.
    open: Vec<u64>,
    /// Entries that came for the open page after it was sorted.
    added: BinaryHeap<Reverse<u64>>,
    /// A ring of the pages that follow, unsorted. Its length is a power of two.
    ring: Vec<Vec<u64>>,
    in_ring: usize,
    beyond: BinaryHeap<Reverse<(Time, u32)>>,
}

impl EventQueue {
    /// Sized for about `events` in `duration`, of which about `pending` are in it at once.
    pub fn new(pending: usize, events: u64, duration: Span) -> Self {
        let width = duration.0 * EVENTS_PER_PAGE / u128::from(events.max(1));
        Self {
            shift: width.max(1).ilog2().min(32),
            page: 0,
            open: Vec::new(),
            added: BinaryHeap::new(),
            ring: vec![Vec::new(); (pending / 2).clamp(256, 1 << 16).next_power_of_two()],
            in_ring: 0,
            beyond: BinaryHeap::new(),
        }
    }

    #[inline]
    fn entry(&self, at: Time, event: u32) -> u64 {
        (at.0 & ((1 << self.shift) - 1)) << 32 | u64::from(event)
    }

    #[inline]
    fn place(&self, page: u64) -> usize {
        page as usize & (self.ring.len() - 1)
    }

    /// `at` must not be before the last event taken, nor before a `limit` that found none.
    #[inline]
    pub fn push(&mut self, at: Time, event: u32) {
        let (page, entry) = (at.0 >> self.shift, self.entry(at, event));
        if page == self.page {
            self.added.push(Reverse(entry));
        } else if page - self.page < self.ring.len() as u64 {
            let place = self.place(page);
            self.ring[place].push(entry);
            self.in_ring += 1;
        } else {
            self.beyond.push(Reverse((at, event)));
        }
    }

    /// Drops every event.
    pub fn clear(&mut self) {
        self.ring.iter_mut().chain([&mut self.open]).for_each(Vec::clear);
        (self.added, self.beyond, self.in_ring) = Default::default();
    }

    /// Takes the next event, if it is before `limit`.
    #[inline]
    pub fn pop_before(&mut self, limit: Time) -> Option<(Time, u32)> {
        loop {
            let (entry, was_added) = match (self.open.last(), self.added.peek()) {
                (Some(&sorted), Some(&Reverse(added))) => (sorted.min(added), added < sorted),
                (Some(&sorted), None) => (sorted, false),
                (None, Some(&Reverse(added))) => (added, true),
                (None, None) => {
                    self.turn_page(limit.0 >> self.shift)?;
                    continue;
                }
            };
            let at = Time(self.page << self.shift | entry >> 32);
            if at >= limit {
                return None;
            }
            if was_added {
                self.added.pop();
            } else {
                self.open.pop();
            }
            return Some((at, entry as u32));
        }
    }

    /// Opens the next page that may hold anything, unless `last` is open already.
    fn turn_page(&mut self, last: u64) -> Option<()> {
        if self.page >= last {
            return None;
        }
        let next_beyond = self.beyond.peek().map_or(last, |Reverse((at, _))| at.0 >> self.shift);
        self.page = if self.in_ring > 0 { self.page + 1 } else { next_beyond.min(last) };
        if self.open.capacity() > LARGE_PAGE {
            self.open = Vec::new();
        }
        let place = self.place(self.page);
        std::mem::swap(&mut self.open, &mut self.ring[place]);
        self.in_ring -= self.open.len();
        while let Some(&Reverse((at, event))) = self.beyond.peek()
            && at.0 >> self.shift == self.page
        {
            self.beyond.pop();
            self.open.push(self.entry(at, event));
        }
        self.open.sort_unstable_by(|a, b| b.cmp(a));
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sim::random::Random;

    #[test]
    fn events_come_out_as_from_a_heap() {
        for (seed, events) in [(1, 1), (2, 1000), (3, 1_000_000), (4, u64::MAX)] {
            let mut random = Random::new(seed, 0);
            let mut queue = EventQueue::new(10, events, Span::SECOND);
            let (mut heap, mut now) = (BinaryHeap::new(), Time::ZERO);
            let later = |now: Time, random: &mut Random| {
                let scale = 1 << random.below(34);
                Time(now.0 + random.below(scale))
            };
            for _ in 0..20_000 {
                let (at, event) = (later(now, &mut random), random.below(50) as u32);
                if random.below(2) == 0 {
                    queue.push(at, event);
                    heap.push(Reverse((at, event)));
                } else {
                    let due = heap.peek().is_some_and(|Reverse((next, _))| *next < at);
                    let expected = if due { heap.pop().map(|Reverse(next)| next) } else { None };
                    assert_eq!(queue.pop_before(at), expected);
                    now = expected.map_or(at, |(time, _)| time);
                }
            }
        }
    }
}
