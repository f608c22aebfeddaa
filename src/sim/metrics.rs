//! What a run counts as it goes.

use super::Scenario;
use super::quantiles::DurationHistogram;
use crate::limiter::{Span, Time};
use crate::policy::{PolicyDecision, Usage};
use crate::report::Tally;

const MOST_BINS: u128 = 150;
/// With more groups than this, each keeps coarser times, as three digits take up to 100 KB.
const FEW_GROUPS: usize = 200;

/// A part of the timeline.
#[derive(Clone, Copy, Default)]
pub struct Bin {
    pub tally: Tally,
    /// What one ideal limiter let pass, where there is a cluster.
    pub ideal_passed: u64,
    /// As it was when the bin closed.
    pub usage: Usage,
}

#[derive(Clone)]
pub struct GroupMetrics {
    pub tally: Tally,
    pub gave_up: u64,
    /// Requests that a client gave up without sending them.
    pub never_sent: u64,
    pub time_to_success: DurationHistogram,
}

#[derive(Clone)]
pub struct Metrics {
    pub bin_width: Span,
    pub closed: Vec<Bin>,
    pub open: Bin,
    pub groups: Vec<GroupMetrics>,
    /// By limit: what it was the one to delay or refuse.
    pub limits: Vec<Tally>,
    /// By limit, as the last bin closed.
    pub usage: Vec<Usage>,
    /// Requests that a cluster passed beyond the limits.
    pub over_limit: u64,
    /// Of requests that passed: their wait in a queue and for the store.
    pub delay: DurationHistogram,
    /// Of all requests: their wait for the store.
    pub latency: DurationHistogram,
}

impl Metrics {
    pub fn new(scenario: &Scenario) -> Self {
        let digits = if scenario.groups.len() <= FEW_GROUPS { 3 } else { 1 };
        let group = GroupMetrics {
            tally: Tally::default(),
            gave_up: 0,
            never_sent: 0,
            time_to_success: DurationHistogram::new(digits),
        };
        Self {
            bin_width: bin_width(scenario.duration),
            closed: Vec::new(),
            open: Bin::default(),
            groups: vec![group; scenario.groups.len()],
            limits: vec![Tally::default(); scenario.policy.limits().len()],
            usage: vec![Usage::default(); scenario.policy.limits().len()],
            over_limit: 0,
            delay: DurationHistogram::new(3),
            latency: DurationHistogram::new(3),
        }
    }

    #[inline]
    pub fn count(&mut self, group: usize, decision: &PolicyDecision, retried: bool) {
        self.open.tally.count(decision, retried);
        self.groups[group].tally.count(decision, retried);
        Tally::count_by_limit(&mut self.limits, decision);
    }

    pub fn total(&self) -> Tally {
        self.closed.iter().fold(self.open.tally, |sum, bin| sum + bin.tally)
    }

    pub fn bin_end(&self) -> Time {
        Time::ZERO + Span(self.bin_width.0 * (self.closed.len() as u128 + 1))
    }

    /// `usage` is by limit.
    pub fn close_bin(&mut self, usage: Vec<Usage>) {
        self.open.usage = usage.iter().fold(Usage::default(), |sum, &more| sum + more);
        self.usage = usage;
        self.closed.push(std::mem::take(&mut self.open));
    }
}

/// The least of 1, 2, 5, 10, 20… ms that covers the run in few enough bins.
fn bin_width(duration: Span) -> Span {
    let mut widths = (6..20).flat_map(|power| [1, 2, 5].map(|step| step * 10u128.pow(power)));
    widths.find(|width| width * MOST_BINS >= duration.0).map_or(duration, Span)
}
