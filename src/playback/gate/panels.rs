//! The algorithms that are compared side by side, and how each says its limit.

use crate::limiter::number::grouped;
use crate::limiter::{Algorithm, Quota, Span, fixed_window, gcra, leaky_bucket};
use crate::limiter::{sliding_counter, sliding_log, token_bucket};
use crate::policy::Limit;

pub struct Panel {
    pub algorithm: &'static Algorithm,
    /// What it has left to give, as a readout's label.
    pub remaining: &'static str,
    /// The limit as its owner would say it, given its unit.
    pub headline: fn(&Quota, Option<&str>) -> String,
}

fn at_once(quota: &Quota, unit: Option<&str>) -> String {
    format!("{}, up to {} at once", quota.rate.in_words(unit), grouped(quota.capacity()))
}

fn counted_in(quota: &Quota, unit: Option<&str>, which: &str) -> String {
    format!(
        "{}{}{} in {which} {}",
        grouped(quota.limit),
        unit.map_or("", |_| " "),
        unit.unwrap_or(""),
        quota.window
    )
}

pub static PANELS: [Panel; 6] = [
    Panel {
        algorithm: &token_bucket::ALGORITHM,
        remaining: "Tokens",
        headline: |quota, unit| match quota.max_wait {
            Span::ZERO => at_once(quota, unit),
            wait => format!("{}, waiting up to {wait}", at_once(quota, unit)),
        },
    },
    Panel {
        algorithm: &leaky_bucket::ALGORITHM,
        remaining: "Places",
        headline: |quota, unit| {
            format!("{}, {} may wait", quota.rate.in_words(unit), grouped(quota.burst))
        },
    },
    Panel {
        algorithm: &fixed_window::ALGORITHM,
        remaining: "Remaining",
        headline: |quota, unit| counted_in(quota, unit, "each"),
    },
    Panel {
        algorithm: &sliding_log::ALGORITHM,
        remaining: "Remaining",
        headline: |quota, unit| counted_in(quota, unit, "any"),
    },
    Panel {
        algorithm: &sliding_counter::ALGORITHM,
        remaining: "Remaining",
        headline: |quota, unit| format!("about {}", counted_in(quota, unit, "any")),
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
