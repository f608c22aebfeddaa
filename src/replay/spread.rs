//! When each request arrived. A log in whole seconds does not say, so it is read in two ways.

use super::Log;
use super::log::SECOND;
use crate::limiter::Time;

/// Gives times with each second's requests spread evenly: the k-th of n arrives at k/n of it. A
/// second in which at least half have finer stamps is left as it is.
#[derive(Default)]
pub(super) struct SpreadTimes {
    /// The requests of the current second.
    requests: std::ops::Range<usize>,
    /// When that second starts, if it is spread.
    start: Option<u64>,
}

impl SpreadTimes {
    /// Must be asked about every request, in order.
    #[inline(always)]
    pub fn time(&mut self, log: &Log, index: usize) -> Time {
        let stamp = log.entries[index].time;
        if index == self.requests.end {
            let (start, rest) = (stamp.0 / SECOND * SECOND, &log.entries[index..]);
            let whole = rest.iter().take_while(|entry| entry.time.0 == start).count();
            let finer =
                rest[whole..].iter().take_while(|entry| entry.time.0 < start + SECOND).count();
            *self = Self {
                requests: index..index + whole + finer,
                start: (whole > finer).then_some(start),
            };
        }
        let (place, count) = ((index - self.requests.start) as u64, self.requests.len() as u64);
        self.start.map_or(stamp, |start| Time(start + place * SECOND / count))
    }
}
