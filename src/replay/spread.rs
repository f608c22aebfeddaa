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
    /// A second, and the time that the next request is past its start, each divided by the number of
    /// requests, as a quotient and a remainder. Adding them up spares a division for each.
    step: (u64, u64),
    past: (u64, u64),
}

impl SpreadTimes {
    /// Must be asked about every request, in order.
    #[inline(always)]
    pub fn time(&mut self, log: &Log, index: usize) -> Time {
        let stamp = log.entries[index].time;
        if index == self.requests.end {
            *self = Self::of_second(log, index);
        }
        let time = self.start.map_or(stamp, |start| Time(start + self.past.0));
        let (count, rest) = (self.requests.len() as u64, self.past.1 + self.step.1);
        let carry = u64::from(rest >= count);
        self.past = (self.past.0 + self.step.0 + carry, rest - carry * count);
        time
    }

    /// For the second whose first request has this number.
    fn of_second(log: &Log, index: usize) -> Self {
        let (start, rest) = (log.entries[index].time.0 / SECOND * SECOND, &log.entries[index..]);
        let whole = rest.iter().take_while(|entry| entry.time.0 == start).count();
        let finer = rest[whole..].iter().take_while(|entry| entry.time.0 < start + SECOND).count();
        let count = (whole + finer) as u64;
        Self {
            requests: index..index + whole + finer,
            start: (whole > finer).then_some(start),
            step: (SECOND / count, SECOND % count),
            past: (0, 0),
        }
    }
}
