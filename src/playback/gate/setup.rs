//! The gate's settings, checked and with their defaults.

use std::sync::Arc;

use super::plan::read_cost;
use super::speed::auto_speed;
use super::{GateSpec, MeteredLimit, PANELS, PlacedRequests, Recording};
use crate::limiter::number::{decimal, parse_thousandths, parse_whole};
use crate::limiter::{Invalid, Rate, Span, Time};
use crate::policy::{Limit, LimitField};
use crate::sim::CostRange;
use crate::sim::traffic::{Pattern, Traffic};

#[derive(Clone, Debug, PartialEq)]
pub struct GateSetup {
    /// Those that a request must pass. There is at least one.
    pub plan: Arc<[MeteredLimit]>,
    /// The first of them, and its mean cost.
    pub limit: Limit,
    pub cost: u64,
    /// The place of the one that runs out first, which the traffic and the speed are made to suit.
    pub tightest: usize,
    pub pattern: Pattern,
    pub traffic_rate: Rate,
    /// Requests that come beside those of the pattern.
    pub placed: Arc<PlacedRequests>,
    pub seed: u64,
    /// Thousandths of real time. It changes how a run is shown, never what happens in it.
    pub speed: u64,
    /// The seconds of the run that are drawn as one: its speed, as far as the limit is slow.
    pub pace: u64,
    /// Requests to play in place of the pattern.
    pub recording: Option<Recording>,
    /// What it was read from.
    pub spec: Arc<GateSpec>,
    pub(super) traffic: Traffic,
}

/// A limit that takes longer than this to recover is drained gradually.
const SLOW: Span = Span::from_seconds(12);

fn is_auto(speed: &str) -> bool {
    speed.trim().eq_ignore_ascii_case("auto")
}

/// The limit in a spec's own fields.
fn own_limit(spec: &GateSpec) -> Result<Limit, Invalid> {
    let mut written = spec.limit.clone();
    let has_options = written.real.as_ref().is_some_and(|real| real.options.is_some());
    if written["rate"].is_none() && written["limit"].is_none() && !has_options {
        written["rate"] = Some("5".into());
        written["burst"].get_or_insert_with(|| "10".into());
    }
    let limit = written.limit()?;
    // Every panel must be able to enforce it too, with a burst of 0 read as 1.
    if limit.quota.burst == 0 {
        written["burst"] = Some("1".into());
    }
    for panel in PANELS.iter().filter(|_| limit.real.is_none()) {
        written["algorithm"] = Some(panel.algorithm.id.into());
        written.limit()?;
    }
    Ok(limit)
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
        let mut plan = MeteredLimit::of_plan(spec)?;
        if plan.is_empty() {
            let cost = field(spec, "cost", read_cost)?.unwrap_or(CostRange::fixed(1));
            plan.push(MeteredLimit { limit: own_limit(spec)?, cost, label: String::new() });
        }
        let tightest = (0..plan.len()).min_by_key(|&place| plan[place].requests()).unwrap_or(0);
        let (quota, cost, recovery) =
            (plan[tightest].limit.quota, plan[tightest].mean_cost(), plan[tightest].recovery());
        let placed = field(spec, "at", PlacedRequests::read)?;
        let usual = if placed.is_some() { Pattern::None } else { Pattern::Mixed };
        let pattern = field(spec, "traffic", str::parse)?.unwrap_or(usual);
        let given_rate = field(spec, "traffic-rate", str::parse)?;
        // Bursts overload a limit by their shape; the other patterns must do it by their rate.
        let tenths = match pattern {
            Pattern::Bursts | Pattern::WindowEdge => 10,
            Pattern::Mixed => 12,
            _ => 15,
        };
        let traffic_rate = given_rate.unwrap_or_else(|| quota.rate.scaled(tenths, 10 * cost));
        let size = (2 * quota.capacity() / cost).max(2);
        let traffic = match (pattern, given_rate) {
            (Pattern::Bursts, None) => Traffic::bursts(traffic_rate, size),
            (Pattern::Mixed, None) if recovery > SLOW => {
                Traffic::drain_and_rest(traffic_rate, size.max(3))
            }
            (Pattern::Mixed, None) => Traffic::mixed(traffic_rate, size.max(6)),
            _ => Traffic::new(pattern, traffic_rate, quota.window, None),
        };
        let seed = field(spec, "seed", |text| parse_whole(text, 0, u64::MAX))?.unwrap_or(1);
        let auto = auto_speed(recovery, plan[tightest].requests());
        let speed = field(spec, "speed", |text| {
            (!is_auto(text)).then(|| parse_thousandths(text, 10, 1_000_000)).transpose()
        })?;
        let speed = speed.flatten().unwrap_or(1000 * auto);
        let (placed, spec) = (placed.unwrap_or_default().into(), spec.clone().into());
        Ok(Self {
            limit: plan[0].limit.clone(),
            cost: plan[0].mean_cost(),
            plan: plan.into(),
            tightest,
            pace: (speed / 1000).clamp(1, auto),
            pattern,
            traffic_rate,
            placed,
            seed,
            speed,
            recording: None,
            spec,
            traffic,
        })
    }

    /// The value that is in force, as its control shows it.
    pub fn shown(&self, id: &str) -> String {
        match id {
            "cost" => self.spec["cost"].clone().unwrap_or_else(|| "1".into()),
            "traffic" => self.pattern.id().into(),
            "traffic-rate" => self.traffic_rate.to_string(),
            "window" => self.limit.quota.window.to_string(),
            "seed" => self.seed.to_string(),
            "speed" if self.has_auto_speed() => "auto".into(),
            "speed" => decimal(self.speed.into(), 1000, 3),
            _ => LimitField::named(id).map_or_default(|field| (field.show)(&self.limit)),
        }
    }

    pub(super) fn has_auto_speed(&self) -> bool {
        self.spec["speed"].as_deref().is_none_or(is_auto)
    }

    /// A span of what is drawn, as a span of the run.
    pub fn paced(&self, span: Span) -> Span {
        Span(span.clamped().saturating_mul(self.pace).into())
    }

    /// Where the clock starts, given the time of the first request.
    pub(super) fn opening(&self, first: Time) -> Time {
        // Nobody should wait through an empty window to see its edge.
        let patience = match self.pattern {
            Pattern::WindowEdge => Time::from_millis(4000),
            Pattern::None if first != Time::NEVER => Time::from_millis(20_000),
            _ => Time::NEVER,
        };
        match &self.recording {
            Some(recording) => recording.start,
            None if first.elapsed() > self.paced(patience.elapsed()) => {
                Time::ZERO
                    + Span::from_seconds(first.elapsed().whole_seconds() as u64 - 2 * self.pace)
            }
            None => Time::ZERO,
        }
    }

    /// Whether both send the very same requests.
    pub(super) fn same_traffic(&self, other: &Self) -> bool {
        self.traffic == other.traffic
            && self.seed == other.seed
            && (Arc::ptr_eq(&self.placed, &other.placed) || self.placed == other.placed)
            && self.recording == other.recording
    }
}
