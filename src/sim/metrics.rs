//! What a run counts as it goes.

use std::ops::Add;

use super::Scenario;
use super::quantiles::DurationHistogram;
use super::report::ServiceCounts;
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
    pub service: ServiceCounts,
    /// Of the requests that were served, in milliseconds. It is set as the bin closes.
    pub p99_latency: f64,
    /// As it was when the bin closed.
    pub usage: Usage,
}

impl Add for Bin {
    type Output = Self;

    /// The two as one, where `later` follows it.
    fn add(self, later: Self) -> Self {
        Self {
            tally: self.tally + later.tally,
            ideal_passed: self.ideal_passed + later.ideal_passed,
            service: self.service + later.service,
            ..later
        }
    }
}

#[derive(Clone)]
pub struct GroupMetrics {
    pub tally: Tally,
    pub succeeded: u64,
    pub gave_up: u64,
    /// When a request last succeeded or was given up.
    pub last_ended: Time,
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
    /// Of requests that were served: from sending to the response. Then the same summed.
    pub response_time: DurationHistogram,
    pub response_nanos: u128,
    /// The same more coarsely, for the open bin and for each that is closed.
    open_response_time: DurationHistogram,
    closed_response_times: Vec<DurationHistogram>,
}

impl Metrics {
    pub fn new(scenario: &Scenario) -> Self {
        let digits = if scenario.groups.len() <= FEW_GROUPS { 3 } else { 1 };
        let group = GroupMetrics {
            tally: Tally::default(),
            succeeded: 0,
            gave_up: 0,
            last_ended: Time::ZERO,
            never_sent: 0,
            time_to_success: DurationHistogram::new(digits),
        };
        Self {
            bin_width: bin_width(if scenario.until_done {
                Span::SECOND
            } else {
                scenario.duration
            }),
            closed: Vec::new(),
            open: Bin::default(),
            groups: vec![group; scenario.groups.len()],
            limits: vec![Tally::default(); scenario.policy.limits().len()],
            usage: vec![Usage::default(); scenario.policy.limits().len()],
            over_limit: 0,
            delay: DurationHistogram::new(3),
            latency: DurationHistogram::new(3),
            response_time: DurationHistogram::new(3),
            response_nanos: 0,
            open_response_time: DurationHistogram::new(2),
            closed_response_times: Vec::new(),
        }
    }

    #[inline]
    pub fn count(&mut self, group: usize, decision: &PolicyDecision, retried: bool) {
        self.open.tally.count(decision, retried);
        self.groups[group].tally.count(decision, retried);
        Tally::count_by_limit(&mut self.limits, decision);
    }

    /// Counts a response that came in time.
    #[inline]
    pub fn serve(&mut self, took: Span) {
        self.open.service.served += 1;
        self.response_nanos += took.0;
        self.response_time.record(took);
        self.open_response_time.record(took);
    }

    /// All bins as one.
    pub fn total(&self) -> Bin {
        self.closed.iter().fold(Bin::default(), |sum, &bin| sum + bin) + self.open
    }

    /// The time that the timeline has room for, with bins as wide as they now are.
    pub fn room(&self) -> Span {
        Span(self.bin_width.0 * MOST_BINS)
    }

    /// Makes room in the timeline of a run whose length isn't known, if it is full. Widths go 1, 2, 10, 20…
    pub fn widen_if_full(&mut self) {
        if self.closed.len() as u128 == MOST_BINS {
            let times =
                if self.bin_width.0 == 10u128.pow(self.bin_width.0.ilog10()) { 2 } else { 5 };
            self.bin_width.0 *= times as u128;
            self.merge_bins(0, times);
        }
    }

    /// Joins a last bin of no length to the one before it.
    pub fn join_last_bins(&mut self) {
        self.merge_bins(self.closed.len().saturating_sub(2), 2);
    }

    /// Makes one bin of each `size` of those from `first` on.
    fn merge_bins(&mut self, first: usize, size: usize) {
        let (bins, times) =
            (self.closed.split_off(first), self.closed_response_times.split_off(first));
        let mut times = times.into_iter();
        for bins in bins.chunks(size) {
            let mut joined = DurationHistogram::new(2);
            times.by_ref().take(size).for_each(|more| joined.add(more));
            self.push_bin(bins.iter().fold(Bin::default(), |sum, &bin| sum + bin), joined);
        }
    }

    fn push_bin(&mut self, bin: Bin, times: DurationHistogram) {
        self.closed.push(Bin { p99_latency: times.percentiles(bin.service.served).p99, ..bin });
        self.closed_response_times.push(times);
    }

    pub fn bin_end(&self) -> Time {
        Time::ZERO + Span(self.bin_width.0 * (self.closed.len() as u128 + 1))
    }

    /// `usage` is by limit.
    pub fn close_bin(&mut self, usage: Vec<Usage>) {
        self.open.usage = usage.iter().fold(Usage::default(), |sum, &more| sum + more);
        self.usage = usage;
        let times = std::mem::replace(&mut self.open_response_time, DurationHistogram::new(2));
        let bin = std::mem::take(&mut self.open);
        self.push_bin(bin, times);
    }
}

/// The least of 1, 2, 5, 10, 20… ms that covers the run in few enough bins.
fn bin_width(duration: Span) -> Span {
    let mut widths = (6..20).flat_map(|power| [1, 2, 5].map(|step| step * 10u128.pow(power)));
    widths.find(|width| width * MOST_BINS >= duration.0).map_or(duration, Span)
}
