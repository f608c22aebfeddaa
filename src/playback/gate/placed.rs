//! Requests that are placed by hand, as `at` lists them: `1,2.5,9x5`.

use crate::limiter::number::{MAX_COUNT, decimal, parse_whole};
use crate::limiter::{Invalid, Span, Time};

/// The most times in one list.
pub(super) const MOST_TIMES: usize = 10_000;

/// So many requests at each time, in order of time.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlacedRequests(pub Vec<(Time, u64)>);

impl PlacedRequests {
    pub fn read(text: &str) -> Result<Self, Invalid> {
        let mut placed = Self::default();
        // An exercise often starts its list with "t =".
        let list =
            text.split_once('=').filter(|(name, _)| name.trim() == "t").map_or(text, |it| it.1);
        for item in list.split([',', ';']).filter(|item| !item.trim().is_empty()) {
            let (time, count) = item.split_once(['x', 'X', '×']).unwrap_or((item, "1"));
            let hinted =
                |fault: Invalid| Invalid::new(fault.message + ". Put commas between times");
            let time: Span = time.parse().map_err(hinted)?;
            placed.add(Time::ZERO + time, parse_whole(count, 1, MAX_COUNT)?);
            if placed.0.len() > MOST_TIMES {
                return Err(Invalid::new("is above the limit of 10,000 times"));
            }
        }
        Ok(placed)
    }

    pub fn add(&mut self, at: Time, count: u64) {
        let place = self.0.partition_point(|(other, _)| *other <= at);
        match self.0[..place].last_mut() {
            Some((last, sum)) if *last == at && *sum + count <= MAX_COUNT => *sum += count,
            _ => self.0.insert(place, (at, count)),
        }
    }

    /// Takes away one request at this time, if there is one.
    pub fn remove(&mut self, at: Time) {
        if let Some(place) = self.0.iter().position(|(other, _)| *other == at) {
            self.0[place].1 -= 1;
            self.0.retain(|&(_, count)| count > 0);
        }
    }

    /// The list as `at` takes it, in seconds.
    pub fn text(&self) -> String {
        let item = |&(at, count): &(Time, u64)| {
            let seconds = decimal(at.0.into(), Span::SECOND.0, 9).replace(',', "");
            if count == 1 { seconds } else { format!("{seconds}x{count}") }
        };
        self.0.iter().map(item).collect::<Vec<_>>().join(",")
    }
}
