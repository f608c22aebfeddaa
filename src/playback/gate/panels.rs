//! The algorithms that are compared side by side, and how each says its limit.

use crate::limiter::number::grouped;
use crate::limiter::{Algorithm, Quota, Span, fixed_window, gcra, leaky_bucket};
use crate::limiter::{sliding_counter, sliding_log, token_bucket};
use crate::policy::Limit;

pub struct Panel {
    pub algorithm: &'static Algorithm,
    /// What it has left to give, as a readout's label.
    pub remaining: &'static str,
    /// The limit as its owner would say it.
    pub headline: fn(&Quota) -> String,
}

fn at_once(quota: &Quota) -> String {
    format!("{}, up to {} at once", quota.rate.in_words(), grouped(quota.capacity()))
}

fn counted_in(quota: &Quota, which: &str) -> String {
    format!("{} in {which} {}", grouped(quota.limit), quota.window)
}

pub static PANELS: [Panel; 6] = [
    Panel {
        algorithm: &token_bucket::ALGORITHM,
        remaining: "Tokens",
        headline: |quota| match quota.max_wait {
            Span::ZERO => at_once(quota),
            wait => format!("{}, waiting up to {wait}", at_once(quota)),
        },
    },
    Panel {
        algorithm: &leaky_bucket::ALGORITHM,
        remaining: "Places",
        headline: |quota| format!("{}, {} may wait", quota.rate.in_words(), grouped(quota.burst)),
    },
    Panel {
        algorithm: &fixed_window::ALGORITHM,
        remaining: "Remaining",
        headline: |quota| counted_in(quota, "each"),
    },
    Panel {
        algorithm: &sliding_log::ALGORITHM,
        remaining: "Remaining",
        headline: |quota| counted_in(quota, "any"),
    },
    Panel {
        algorithm: &sliding_counter::ALGORITHM,
        remaining: "Remaining",
        headline: |quota| format!("about {}", counted_in(quota, "any")),
    },
    Panel { algorithm: &gcra::ALGORITHM, remaining: "Remaining", headline: at_once },
];

impl Panel {
    /// What its lane enforces: the same numbers, by the textbook if a real limiter has the gate.
    pub(super) fn limit(&self, limit: &Limit) -> Limit {
        Limit { algorithm: self.algorithm, ..limit.textbook() }
    }
    /// The place of an algorithm's panel in [`PANELS`].
    pub fn place(algorithm: &Algorithm) -> usize {
        PANELS.iter().position(|panel| panel.algorithm == algorithm).unwrap_or(0)
    }
}
