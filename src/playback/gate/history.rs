//! What a window algorithm has passed lately, for its picture.

use std::collections::VecDeque;

use crate::limiter::{Algorithm, Family, Limiter, Quota, Span, Switches, Time, WindowStart};

/// Tokens, places and slots up to this many are drawn one by one.
pub const COUNTABLE: u64 = 42;

#[derive(Clone)]
pub struct PassHistory {
    /// A time for each of the latest units, while the limit is countable. Oldest first.
    pub times: VecDeque<Time>,
    keeps_times: bool,
    window: Span,
    switches: Switches,
    /// When the window of the last pass ends, and the units in it and in the one before.
    end: Time,
    counts: [u64; 2],
}

impl PassHistory {
    pub(super) fn new(algorithm: &Algorithm, quota: &Quota) -> Self {
        // A bucket's window never ends, so it costs next to nothing.
        let end = if algorithm.family == Family::Window { Time::ZERO } else { Time::NEVER };
        let mut history = Self {
            times: VecDeque::new(),
            keeps_times: false,
            window: quota.window,
            switches: quota.switches,
            end,
            counts: [0; 2],
        };
        history.retune(quota, Time::ZERO);
        history
    }

    pub(super) fn retune(&mut self, quota: &Quota, now: Time) {
        if self.end != Time::NEVER {
            self.keeps_times = quota.limit <= COUNTABLE;
            if std::mem::replace(&mut self.window, quota.window) != quota.window {
                (self.end, self.counts) = (self.end_after(now), [0; 2]);
            }
        }
    }

    fn end_after(&self, at: Time) -> Time {
        Time(at.0 - at.0 % self.window.clamped()) + self.window
    }

    #[inline(always)]
    pub(super) fn note(&mut self, at: Time, cost: u64, charged: &Limiter) {
        if at.0 >= self.end.0 {
            let end = match self.switches.window_start {
                WindowStart::Clock => self.end_after(at),
                WindowStart::FirstRequest => at + charged.full_after(at),
            };
            (self.counts, self.end) = ([0, self.previous(at)], end);
        }
        self.counts[0] += cost;
        for _ in 0..if self.keeps_times { cost } else { 0 } {
            if self.times.len() as u64 == 2 * COUNTABLE {
                self.times.pop_front();
            }
            self.times.push_back(at);
        }
    }

    pub(super) fn note_refusal(&mut self, at: Time, cost: u64, limiter: &Limiter) {
        if self.switches.block > Span::ZERO {
            (self.counts, self.end) = ([0; 2], if self.end == Time::NEVER { self.end } else { at });
            self.times.clear();
        } else if self.switches.count_rejected && cost <= COUNTABLE {
            self.note(at, cost, limiter);
        }
    }

    /// The units that were counted in the window before the one that holds `now`.
    pub fn previous(&self, now: Time) -> u64 {
        match now < self.end {
            true => self.counts[1],
            false if now.since(self.end) < self.window => self.counts[0],
            false => 0,
        }
    }
}
