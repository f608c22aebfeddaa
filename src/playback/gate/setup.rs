//! The gate's settings, checked and with their defaults.

use super::{GateSpec, PANELS, Recording};
use crate::limiter::number::{MAX_COUNT, decimal, parse_thousandths, parse_whole};
use crate::limiter::{Invalid, Rate, Span, Time};
use crate::policy::{Limit, LimitField};
use crate::sim::traffic::{Pattern, Traffic};

#[derive(Clone, Debug, PartialEq)]
pub struct GateSetup {
    pub limit: Limit,
    pub cost: u64,
    pub pattern: Pattern,
    pub traffic_rate: Rate,
    pub seed: u64,
    /// Thousandths of real time. It changes how a run is shown, never what happens in it.
    pub speed: u64,
    /// Requests to play in place of the pattern.
    pub recording: Option<Recording>,
    pub(super) traffic: Traffic,
}

impl GateSetup {
    pub fn read(spec: &GateSpec) -> Result<Self, Invalid> {
        fn field<T>(
            spec: &GateSpec,
            id: &'static str,
            parse: fn(&str) -> Result<T, Invalid>,
        ) -> Result<Option<T>, Invalid> {
            spec[id].as_deref().map(parse).transpose().map_err(|fault| fault.of(id))
        }
        let mut written = spec.limit.clone();
        if written["rate"].is_none() && written["limit"].is_none() {
            written["rate"] = Some("5".into());
            written["burst"].get_or_insert_with(|| "10".into());
        }
        let limit = written.limit()?;
        let quota = limit.quota;
        // Every panel must be able to enforce it too, with a burst of 0 read as 1.
        if quota.burst == 0 {
            written["burst"] = Some("1".into());
        }
        for panel in &PANELS {
            written["algorithm"] = Some(panel.algorithm.id.into());
            written.limit()?;
        }

        let cost = field(spec, "cost", |text| parse_whole(text, 1, MAX_COUNT))?.unwrap_or(1);
        let pattern = field(spec, "traffic", str::parse)?.unwrap_or(Pattern::Bursts);
        let given_rate = field(spec, "traffic-rate", str::parse)?;
        // Bursts overload a limit by their shape; the other patterns must do it by their rate.
        let halves = if matches!(pattern, Pattern::Bursts | Pattern::WindowEdge) { 2 } else { 3 };
        let traffic_rate = given_rate.unwrap_or_else(|| quota.rate.scaled(halves, 2 * cost));
        let traffic = if pattern == Pattern::Bursts && given_rate.is_none() {
            Traffic::bursts(traffic_rate, (2 * quota.capacity() / cost).max(2))
        } else {
            Traffic::new(pattern, traffic_rate, quota.window, None)
        };
        let seed = field(spec, "seed", |text| parse_whole(text, 0, u64::MAX))?.unwrap_or(1);
        let speed = field(spec, "speed", |text| parse_thousandths(text, 10, 1_000_000))?;
        let speed = speed.unwrap_or(1000);
        Ok(Self { limit, cost, pattern, traffic_rate, seed, speed, recording: None, traffic })
    }

    /// The text of the value that is in force.
    pub fn text(&self, id: &str) -> String {
        match id {
            "cost" => self.cost.to_string(),
            "traffic" => self.pattern.id().into(),
            "traffic-rate" => self.traffic_rate.to_string(),
            "seed" => self.seed.to_string(),
            "speed" => decimal(self.speed.into(), 1000, 3),
            _ => LimitField::named(id).map_or_default(|field| (field.show)(&self.limit)),
        }
    }

    /// Where the clock starts, given the time of the first request.
    pub(super) fn opening(&self, first: Time) -> Time {
        match &self.recording {
            Some(recording) => recording.start,
            // Nobody should wait through an empty window to see its edge.
            None if self.pattern == Pattern::WindowEdge && first > Time::from_millis(4000) => {
                Time::ZERO + Span::from_seconds((first.elapsed().whole_seconds() - 2) as u64)
            }
            None => Time::ZERO,
        }
    }

    /// Whether both send the very same requests.
    pub(super) fn same_traffic(&self, other: &Self) -> bool {
        self.traffic == other.traffic
            && self.seed == other.seed
            && self.recording == other.recording
    }
}
