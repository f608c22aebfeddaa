//! When each request arrived. A log in whole seconds does not say, so it is read in two ways.

use super::Log;
use super::log::SECOND;
use crate::limiter::Time;

/// Gives times with each second's requests spread evenly: the k-th of n arrives at k/n of it.
#[derive(Default)]
pub(super) struct SpreadTimes {
    /// The requests of the current second.
    second: std::ops::Range<usize>,
}

impl SpreadTimes {
    /// Must be asked about every request, in order.
    #[inline(always)]
    pub fn time(&mut self, log: &Log, index: usize) -> Time {
        let stamp = log.entries[index].time;
        if index == self.second.end {
            let count = log.entries[index..].iter().take_while(|entry| entry.time == stamp).count();
            self.second = index..index + count;
        }
        Time(stamp.0 + (index - self.second.start) as u64 * SECOND / self.second.len() as u64)
    }
}
