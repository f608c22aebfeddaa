//! What a policy did to a log. Everything is as stamped, unless its name says `if_spread`.

use serde::{Deserialize, Serialize};

use super::LogSummary;
use crate::policy::Policy;
use crate::policy::real::RealLimiter;

/// The result of a [`Replay`](super::Replay).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Replay"))]
pub struct ReplayReport {
    #[serde(flatten)]
    pub log: LogSummary,
    #[serde(flatten)]
    pub totals: ReplayTotals,
    /// Each limit that it is for, in words.
    pub policy: Vec<String>,
    /// A sentence on each route that no request can reach.
    pub warnings: Vec<String>,
    pub timeline: Timeline,
    /// The most rejected clients, then those that a dry run would reject most, then the most delayed.
    pub top_clients: Vec<TopClient>,
    /// The paths, in the same order.
    pub top_paths: Vec<GroupCounts>,
    /// The policy's routes that had requests, then `default` or `other paths`, then `exempt`.
    pub routes: Vec<GroupCounts>,
    /// Each limit: the requests that met it, and those that it was the one to delay or refuse.
    pub limits: Vec<GroupCounts>,
}

impl ReplayReport {
    /// The most clients, and the most paths, that it lists.
    pub const TOP: usize = 10;
}

/// The fields for the spread reading are `None` unless the log is in whole seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ReplayTotals"))]
pub struct ReplayTotals {
    pub accepted: u64,
    pub delayed: u64,
    pub rejected: u64,
    /// Requests that passed only because a limit is a dry run.
    pub would_reject: u64,
    pub clients_delayed: u64,
    pub clients_rejected: u64,
    pub longest_delay_ms: f64,
    pub delayed_if_spread: Option<u64>,
    pub rejected_if_spread: Option<u64>,
    pub clients_rejected_if_spread: Option<u64>,
}

/// The same policy, enforced by one of the algorithms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Compared"))]
pub struct AlgorithmTotals {
    #[cfg_attr(test, ts(type = "Algorithm"))]
    pub algorithm: String,
    #[serde(flatten)]
    pub totals: ReplayTotals,
}

/// The same policy, as near as one of the real limiters comes to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ComparedLimiter"))]
pub struct LimiterTotals {
    pub limiter: String,
    /// Those of a lone limit, in words. It is empty where there are several.
    pub options: String,
    /// What had to change in the first limit that it could not say. It may be empty.
    pub changes: String,
    /// How it departs from the textbook.
    pub departure: String,
    #[serde(flatten)]
    pub totals: ReplayTotals,
}

impl LimiterTotals {
    /// `policy` has been set to `limiter`.
    pub fn new(limiter: &RealLimiter, policy: &Policy, totals: ReplayTotals) -> Self {
        let all = Vec::from_iter(policy.limits().iter().filter_map(|limit| limit.real.as_ref()));
        Self {
            limiter: limiter.id.into(),
            options: if let [only] = all[..] {
                only.values.given.in_words()
            } else {
                String::new()
            },
            changes: all
                .iter()
                .map(|real| real.changes.clone())
                .find(|changes| !changes.is_empty())
                .unwrap_or_default(),
            departure: all.first().map_or("", |real| real.departure).into(),
            totals,
        }
    }
}

/// Some of the requests, and what became of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Group"))]
pub struct GroupCounts {
    pub name: String,
    pub requests: u64,
    pub delayed: u64,
    pub rejected: u64,
    /// Those that passed only because a limit is a dry run.
    pub would_reject: u64,
}

/// One of the most rejected clients.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TopClient {
    #[serde(flatten)]
    pub group: GroupCounts,
    /// In the steps of the whole log's timeline.
    pub timeline: OutcomeSeries,
}

/// The whole log's outcomes, in steps of equal length.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Timeline {
    /// When the first step starts, in milliseconds since the Unix epoch.
    pub start_ms: u64,
    pub step_ms: u64,
    #[serde(flatten)]
    pub series: OutcomeSeries,
}

/// Requests in each step of a timeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Series"))]
pub struct OutcomeSeries {
    pub accepted: Vec<u32>,
    pub delayed: Vec<u32>,
    pub rejected: Vec<u32>,
    /// Those of the accepted and the delayed that a dry run would reject.
    pub would_reject: Vec<u32>,
}

impl Timeline {
    /// The milliseconds that a step covers.
    pub(crate) fn during(&self, step: usize) -> std::ops::Range<u64> {
        let start = self.start_ms + step as u64 * self.step_ms;
        start..start + self.step_ms
    }
}

impl OutcomeSeries {
    /// The first step with the most rejections, or else would-be ones, delays, or requests.
    pub fn worst_step(&self) -> usize {
        let rank = |&(step, [accepted, delayed, rejected]): &(usize, [u32; 3])| {
            std::cmp::Reverse((rejected, self.would_reject[step], delayed, accepted))
        };
        self.steps().enumerate().min_by_key(rank).map_or(0, |(step, _)| step)
    }

    /// Adds a step.
    pub(super) fn push(&mut self, [accepted, delayed, rejected, would_reject]: [u32; 4]) {
        self.accepted.push(accepted);
        self.delayed.push(delayed);
        self.rejected.push(rejected);
        self.would_reject.push(would_reject);
    }

    /// Each step's count for each outcome.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = [u32; 3]> {
        let passed = self.accepted.iter().zip(&self.delayed);
        passed
            .zip(&self.rejected)
            .map(|((&accepted, &delayed), &rejected)| [accepted, delayed, rejected])
    }
}
