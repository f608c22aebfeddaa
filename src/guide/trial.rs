//! One scenario of a lesson, played to its end.

use super::prose::percent;
use crate::config::{field_text, read_scenario};
use crate::limiter::{Outcome, Quota, Span, Time};
use crate::playback::gate::{Arrival, DotSampler, GateSpec, Recording};
use crate::policy::{HeaderForm, Response};
use crate::sim::observer::{RequestSample, Sampling};
use crate::sim::report::{ClusterReport, GroupReport};
use crate::sim::{ClientGroup, Run, SimulationReport};

const EVERYTHING: Sampling = Sampling { per_second: 1_000_000, keep: usize::MAX };
/// A scenario's requests are always a little apart. Those within this are shown as one clump.
const INSTANT: Span = Span::from_millis(1);

pub struct Trial {
    pub label: &'static str,
    /// What came of it, in a few words.
    pub verdict: String,
    /// The scenario file.
    pub text: String,
    pub report: SimulationReport,
    pub run: Run,
}

impl Trial {
    /// Panics on a faulty scenario: the Guide's are all its own, and the tests run each.
    pub fn new(label: &'static str, text: String) -> Self {
        let scenario = read_scenario(&text).expect("a lesson's scenario is sound");
        let mut run = Run::new(scenario).watched(EVERYTHING);
        run.advance_to(Time::NEVER).expect("a lesson's scenario is small");
        Self { label, verdict: String::new(), text, report: run.report(), run }
    }

    /// A run that gives the prose a number, and is not shown.
    pub fn aside(text: String) -> Self {
        Self::new("", text)
    }

    #[must_use]
    pub fn judged(self, verdict: fn(&Self) -> String) -> Self {
        Self { verdict: verdict(&self), ..self }
    }

    /// Limits are numbered as the policy's: layers first.
    pub fn quota(&self, limit: usize) -> Quota {
        self.run.scenario().policy.limits()[limit].quota
    }

    pub fn clients(&self, group: usize) -> &ClientGroup {
        &self.run.scenario().groups[group]
    }

    pub fn group(&self, group: usize) -> &GroupReport {
        &self.report.groups[group]
    }

    pub fn cluster(&self) -> &ClusterReport {
        self.report.cluster.as_ref().expect("it is asked only of a scenario with a cluster")
    }

    /// Its settings in words, each with a heading.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        super::settings::settings(self.run.scenario())
    }

    pub fn workers(&self) -> u32 {
        self.run.scenario().service.and_then(|service| service.workers).unwrap_or(0)
    }

    pub fn service_time(&self) -> Span {
        self.run.scenario().service.unwrap_or_default().time.mean()
    }

    /// The requests a second that its service can do.
    pub fn capacity(&self) -> u128 {
        u128::from(self.workers()) * Span::SECOND.0 / self.service_time().0.max(1)
    }

    pub fn duration(&self) -> Span {
        self.run.scenario().duration
    }

    /// The time from when the first group starts to the end.
    pub fn active(&self) -> Span {
        Span(self.duration().0 - self.clients(0).start.0)
    }

    pub fn sent(&self) -> u64 {
        self.report.totals.sent
    }

    pub fn passed(&self) -> u64 {
        self.report.totals.passed()
    }

    pub fn rejected(&self) -> u64 {
        self.report.totals.rejected
    }

    /// The percentage of a group's attempts that passed, and were answered in time by any service.
    pub fn served(&self, group: usize) -> String {
        percent(self.group(group).succeeded, self.group(group).totals.sent)
    }

    /// The percentage of a group's attempts that were rejected.
    pub fn lost(&self, group: usize) -> String {
        percent(self.group(group).totals.rejected, self.group(group).totals.sent)
    }

    /// Every attempt with this outcome, in the order that they were decided.
    pub fn samples(&self, outcome: Outcome) -> impl Iterator<Item = &RequestSample> {
        self.run.observer().into_iter().flat_map(move |observer| observer.requests(outcome))
    }

    /// When attempts with these outcomes went on or were turned away, in order.
    pub fn times(&self, outcomes: &[Outcome]) -> Vec<Time> {
        let samples = outcomes.iter().flat_map(|&outcome| self.samples(outcome));
        let mut times: Vec<_> =
            samples.map(|sample| sample.at + sample.decision.verdict.delay()).collect();
        times.sort_unstable();
        times
    }

    fn passes(&self) -> Vec<Time> {
        self.times(&[Outcome::Accepted, Outcome::Delayed])
    }

    /// The most requests that reached the service in any one `span`.
    pub fn peak(&self, span: Span) -> u64 {
        let passes = self.passes();
        let from = |(index, &at): (usize, &Time)| {
            passes[index..].partition_point(|later| later.since(at) < span) as u64
        };
        passes.iter().enumerate().map(from).max().unwrap_or(0)
    }

    /// The time from the first request to reach the service to the last.
    pub fn serving_time(&self) -> Span {
        match self.passes()[..] {
            [first, .., last] => last.since(first),
            _ => Span::ZERO,
        }
    }

    /// When its last request was served or turned away.
    pub fn last_event(&self) -> Time {
        self.times(&Outcome::ALL).pop().unwrap_or_default()
    }

    /// The response to the last attempt before `now` that had this outcome.
    pub fn latest_response(&self, outcome: Outcome, now: Time) -> Option<Response> {
        let latest = self.samples(outcome).take_while(|sample| sample.at < now).last()?;
        Some(self.run.response(latest, HeaderForm::XRateLimit))
    }

    /// Its default limit as the gate's settings, with its traffic too if that never stops.
    pub fn gate_fields(&self) -> GateSpec {
        let mut fields = GateSpec::default();
        for field in GateSpec::ids() {
            let name = field.replace('-', "_");
            let endless = self.clients(0).requests.is_none();
            fields[field] = field_text(&self.text, &["rate_limiter", "default", &name])
                .or_else(|| field_text(&self.text, &["clients", "0", &name]).filter(|_| endless));
        }
        fields
    }

    /// Its attempts, for the gate to play. That starts as the first comes into sight.
    pub fn recording(&self) -> Recording {
        let arrival = |sample: &RequestSample| Arrival {
            at: sample.sent,
            cost: self.clients(sample.group).cost.plain.least,
        };
        let attempts = Outcome::ALL.into_iter().flat_map(|outcome| self.samples(outcome));
        let mut arrivals: Vec<_> = attempts.map(arrival).collect();
        arrivals.sort_unstable_by_key(|arrival| arrival.at);
        let first = arrivals.first().map_or(Time::ZERO, |first| first.at);
        let mut clump = first;
        for arrival in &mut arrivals {
            if arrival.at.since(clump) >= INSTANT {
                clump = arrival.at;
            }
            arrival.at = clump;
        }
        Recording { arrivals: arrivals.into(), start: first - DotSampler::FLIGHT }
    }
}
