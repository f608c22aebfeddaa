//! Lists of requests that make the algorithms differ, sized to any limit.

use super::{GateSetup, PlacedRequests};
use crate::limiter::Time;
use crate::limiter::number::MAX_COUNT;

/// The most instants that one stretch is spread over.
const MOST_INSTANTS: u64 = 60;

pub struct Exercise {
    pub title: &'static str,
    /// Even stretches: the start and the length in percent of the window, and the number of
    /// requests in percent of the limit.
    stretches: &'static [[u64; 3]],
}

pub static EXERCISES: [Exercise; 3] = [
    Exercise { title: "Window edge", stretches: &[[75, 25, 100], [100, 25, 100], [175, 100, 40]] },
    Exercise { title: "All at once", stretches: &[[50, 0, 150], [110, 0, 80], [260, 0, 100]] },
    Exercise { title: "Steady overload", stretches: &[[0, 400, 600]] },
];

impl Exercise {
    pub fn requests(&self, setup: &GateSetup) -> PlacedRequests {
        let (limit, window) = setup.limit.quota.as_window();
        // Times have three or four digits, so that they can be read and typed.
        let step = 10u128.pow(window.0.ilog10().saturating_sub(3));
        let mut placed = PlacedRequests::default();
        for &[start, length, share] in self.stretches {
            let count = ((limit / setup.cost).max(1) * share).div_ceil(100).min(MAX_COUNT);
            let instants = count.min(MOST_INSTANTS);
            for instant in 0..instants {
                let percent = u128::from(start * instants + length * instant);
                let at = (window.0 * percent).div_ceil(100 * u128::from(instants));
                let each = count * (instant + 1) / instants - count * instant / instants;
                placed.add(
                    Time(at.next_multiple_of(step).min(u128::from(u64::MAX / 6)) as u64),
                    each,
                );
            }
        }
        placed
    }
}
