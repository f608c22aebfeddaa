//! The algorithms that are compared side by side, and what is said about each.

use crate::limiter::number::grouped;
use crate::limiter::{Algorithm, Quota, fixed_window, gcra, leaky_bucket};
use crate::limiter::{sliding_counter, sliding_log, token_bucket};

pub struct Panel {
    pub algorithm: &'static Algorithm,
    /// What it stores for each client.
    pub state: &'static str,
    /// What it promises about any one window.
    pub bound: fn(&Quota) -> String,
}

fn bucket_bound(quota: &Quota) -> String {
    let bound = quota.capacity() + quota.rate.tokens_in(quota.window).whole();
    format!("its bound is burst + rate × window = {}", grouped(bound))
}

pub static PANELS: [Panel; 6] = [
    Panel { algorithm: &token_bucket::ALGORITHM, state: "a level and a time", bound: bucket_bound },
    Panel {
        algorithm: &leaky_bucket::ALGORITHM,
        state: "a backlog",
        bound: |quota| format!("it drains rate × window = {}", quota.rate.tokens_in(quota.window)),
    },
    Panel {
        algorithm: &fixed_window::ALGORITHM,
        state: "a count and a time",
        bound: |quota| format!("its bound is 2 × limit = {}", grouped(2 * quota.limit)),
    },
    Panel {
        algorithm: &sliding_log::ALGORITHM,
        state: "a time for each request",
        bound: |quota| format!("its bound is the limit, {}", grouped(quota.limit)),
    },
    Panel {
        algorithm: &sliding_counter::ALGORITHM,
        state: "two counts and a time",
        bound: |quota| format!("it aims at the limit, {}", grouped(quota.limit)),
    },
    Panel { algorithm: &gcra::ALGORITHM, state: "one time", bound: bucket_bound },
];
