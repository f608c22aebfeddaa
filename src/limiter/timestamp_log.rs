//! Amounts stamped with times, summed over a sliding window.

use std::collections::VecDeque;

use super::{Span, Time};

/// Each entry holds the running total up to its time, so any sum is one subtraction.
#[derive(Clone, Debug, Default)]
pub struct TimestampLog {
    entries: VecDeque<(Time, u64)>,
    /// The running total before the first entry.
    forgotten: u64,
    total: u64,
    /// The time of the last entry. Here it can be read without fetching the entries.
    newest: Time,
}

impl TimestampLog {
    /// The memory that one stored timestamp takes.
    pub(crate) const ENTRY_BYTES: usize = size_of::<(Time, u64)>();

    /// Adds `amount` at `at`, or at the newest time held if that is later.
    #[inline]
    pub(crate) fn push(&mut self, at: Time, amount: u64) {
        self.total = self.total.wrapping_add(amount);
        match self.entries.back_mut() {
            Some(last) if self.newest >= at => last.1 = self.total,
            _ => {
                self.newest = at;
                self.entries.push_back((at, self.total));
            }
        }
    }

    /// Drops what is `window` old or older at `now`.
    #[inline]
    pub(crate) fn forget(&mut self, now: Time, window: Span) {
        while let Some(&(at, total)) = self.entries.front()
            && now.since(at) >= window
        {
            self.forgotten = total;
            self.entries.pop_front();
        }
    }

    /// Forgets as [`forget`](Self::forget) does, but leaves the entries unread while it holds at most
    /// `most` and has room for one more.
    #[inline]
    pub(crate) fn forget_beyond(&mut self, most: u64, now: Time, window: Span) {
        if now.since(self.newest) >= window {
            self.forgotten = self.total;
            self.entries.clear();
        } else if self.held() > most || self.entries.len() == self.entries.capacity() {
            self.forget(now, window);
        }
    }

    /// Drops the oldest of what it holds, down to `most`.
    pub(crate) fn keep_latest(&mut self, most: u64) {
        if self.held() > most {
            self.forgotten = self.total.wrapping_sub(most);
            let total = self.total;
            while self.entries.pop_front_if(|entry| total.wrapping_sub(entry.1) >= most).is_some() {
            }
        }
    }

    /// The sum of all that is held.
    #[inline]
    pub(crate) fn held(&self) -> u64 {
        self.total.wrapping_sub(self.forgotten)
    }

    /// The sum of what is younger than `window` at `now`, and of any entries after `now`.
    #[inline]
    pub(crate) fn within(&self, now: Time, window: Span) -> u64 {
        // Seldom is more than the oldest entry out of date, so search outwards from it.
        let mut expired = 0;
        let mut step = 1;
        let mut before = self.forgotten;
        while step > 0 {
            match self.entries.get(expired + step - 1) {
                Some(&(at, total)) if now.since(at) >= window => {
                    (expired, before) = (expired + step, total);
                    step *= 2;
                }
                _ => step /= 2,
            }
        }
        self.total.wrapping_sub(before)
    }

    /// The time of the entry that must expire before at most `allowed` is held, if one must.
    pub(crate) fn must_expire(&self, allowed: u64) -> Option<Time> {
        if self.held() <= allowed {
            return None;
        }
        let index =
            self.entries.partition_point(|&(_, total)| self.total.wrapping_sub(total) > allowed);
        self.time(index)
    }

    /// The number of stored timestamps. Amounts at one instant share one.
    pub(crate) fn stamps(&self) -> usize {
        self.entries.len()
    }

    /// What `age` makes of a few of its times, evenly spread, for drawing.
    pub(crate) fn sample(&self, age: &dyn Fn(Time) -> f64) -> Vec<f64> {
        const DRAWN: usize = 32;
        let (stride, mut ages) = (self.stamps().div_ceil(DRAWN), Vec::new());
        while let Some(at) = self.time(ages.len() * stride) {
            ages.push(age(at));
        }
        ages
    }

    /// The time of a stored timestamp, counted from the oldest.
    fn time(&self, index: usize) -> Option<Time> {
        self.entries.get(index).map(|&(at, _)| at)
    }
}
