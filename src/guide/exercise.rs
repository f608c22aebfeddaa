//! The few requests on which each algorithm is taught, so that all can be checked by hand.

use std::sync::LazyLock;

use crate::limiter::{Algorithm, Time};
use crate::playback::gate::{Explanation, GateSetup, GateSpec, Overview, PANELS};

const SETTINGS: [(&str, &str); 3] =
    [("limit", "5"), ("window", "10s"), ("at", "7,7.5,8,8.5,9,10,10.5,11,11.5,12,18,19,33")];

/// The settings, as the reader is told them.
pub const EXERCISE_IN_WORDS: &str = "5 in 10 s: one every 2 s, with a burst of 5. Requests come each half second from 7 to 9 s \
    and from 10 to 12 s, then at 18, 19 and 33 s.";

pub fn exercise_fields() -> GateSpec {
    let mut fields = GateSpec::default();
    SETTINGS.into_iter().for_each(|(id, text)| fields[id] = Some(text.into()));
    fields
}

pub static EXERCISE: LazyLock<Overview> = LazyLock::new(|| {
    Overview::new(&GateSetup::read(&exercise_fields()).expect("its settings are sound"), Time::ZERO)
});

/// An algorithm's place among the lanes of the view over time.
pub fn lane_of(algorithm: &Algorithm) -> usize {
    PANELS
        .iter()
        .position(|panel| panel.algorithm == algorithm)
        .expect("each algorithm has a panel")
}

/// What an algorithm made of each request.
pub fn decisions(algorithm: &Algorithm) -> Vec<Explanation> {
    EXERCISE.requests.iter().map(|reasons| reasons[lane_of(algorithm)].clone()).collect()
}
