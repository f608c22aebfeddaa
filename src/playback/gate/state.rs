//! The whole state of the gate's run at one instant, and how it advances.

use std::sync::Arc;

use super::lane::Meter;
use super::source::ArrivalSource;
use super::{Arrival, DotSampler, GateSetup, Lane, PANELS};
use crate::limiter::{Algorithm, Decision, Gauge, Quota, Span, Time};
use crate::policy::real::RealLimit;
use crate::policy::{LimitStatus, Response, ResponseSettings};
use crate::sim::observer::START_DATE;

/// What the user did, to take effect at a stated time.
#[derive(Clone, Debug, PartialEq)]
pub enum GateInput {
    /// Requests that arrive at one instant, and when they were set off.
    Send {
        count: u64,
        launched: Time,
    },
    Change(Box<GateSetup>),
}

/// Why one request was decided as it was.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub index: u64,
    pub arrival: Arrival,
    pub algorithm: &'static Algorithm,
    pub quota: Quota,
    pub real: Option<Arc<RealLimit>>,
    pub capacity: u64,
    /// The limiter as the request found it.
    pub before: Gauge,
    pub decision: Decision,
}

impl Explanation {
    /// The name of what decided it.
    pub fn title(&self) -> &'static str {
        self.real.as_ref().map_or(self.algorithm.title, |real| real.limiter.title)
    }

    pub fn response(&self) -> Response {
        let Some(real) = &self.real else { return Response::plain(&self.decision, self.capacity) };
        let status = LimitStatus::of(&self.decision, self.arrival.cost, self.capacity);
        let reply = ResponseSettings { status: real.limiter.status, ..ResponseSettings::default() };
        reply.as_sent(&status, real.headers(&status, self.arrival.at + START_DATE))
    }
}

#[derive(Clone)]
pub struct GateState {
    pub now: Time,
    pub setup: GateSetup,
    pub sent: u64,
    /// The gate's own lane, then one for each panel.
    pub lanes: Vec<Lane>,
    pub(super) source: ArrivalSource,
    /// How many of the run's inputs have taken effect.
    pub(super) applied: usize,
    /// Requests of an [`GateInput::Send`] that are still to be decided.
    batch: u64,
    /// Whether there is one limit, which charges every request the same.
    pub(super) has_plain_costs: bool,
}

impl GateState {
    pub(super) fn new(setup: GateSetup) -> Self {
        let opening = setup.opening(ArrivalSource::new(&setup, Time::ZERO).peek(&setup).at);
        Self::starting(setup, opening)
    }

    pub(super) fn starting(setup: GateSetup, now: Time) -> Self {
        let mut lanes = vec![Lane::new(&setup.limit, Meter::Throughput)];
        for panel in &PANELS {
            lanes.push(Lane::new(&panel.limit(&setup.limit), Meter::Window));
        }
        let mut source = ArrivalSource::new(&setup, Time::ZERO);
        while let Arrival { at, cost } = source.peek(&setup)
            && at < now
        {
            for lane in &mut lanes {
                lane.precharge(at, cost);
            }
            source.advance(&setup);
        }
        let mut state = Self {
            now,
            setup,
            sent: 0,
            lanes,
            source,
            applied: 0,
            batch: 0,
            has_plain_costs: true,
        };
        state.follow_setup();
        state
    }

    /// Gives the lanes what they take from the setup, beside their limits.
    fn follow_setup(&mut self) {
        self.lanes[0].follow_plan(&self.setup, self.now);
        self.has_plain_costs =
            matches!(&*self.setup.plan, [only] if only.cost.least == only.cost.most);
        for flow in self
            .lanes
            .iter_mut()
            .flat_map(|lane| &mut lane.flows)
            .filter(|flow| flow.pace != self.setup.pace)
        {
            *flow = DotSampler::new(self.setup.pace);
        }
    }

    pub fn gate(&self) -> &Lane {
        &self.lanes[0]
    }

    /// The requests that passed the gate in the last second.
    pub fn throughput(&self) -> u64 {
        self.gate().metered(self.now, Span::SECOND)
    }

    /// Applies the inputs due by `to` and decides the traffic before it, at most `budget` requests.
    /// Returns whether it got there; if not, it stands just before the next request.
    ///
    /// `inputs` are those that have not taken effect yet, in order of time.
    pub(super) fn advance(
        &mut self,
        to: Time,
        inputs: &[(Time, GateInput)],
        budget: &mut u64,
    ) -> bool {
        let mut inputs = inputs.iter().take_while(|(at, _)| *at <= to);
        let arrived = loop {
            let input = inputs.next();
            let stop = input.map_or(to, |(at, _)| *at);
            if !self.decide_until(stop, budget) {
                break false;
            }
            let Some((_, input)) = input else { break true };
            self.apply(input);
        };
        for lane in &mut self.lanes {
            lane.release(self.now);
        }
        arrived
    }

    fn decide_until(&mut self, stop: Time, budget: &mut u64) -> bool {
        loop {
            let Arrival { at, cost } = self.next_request();
            if self.batch == 0 && at >= stop {
                self.now = stop;
                return true;
            }
            self.now = at;
            if *budget == 0 {
                return false;
            }
            *budget -= 1;
            match self.batch {
                0 => self.source.advance(&self.setup),
                // The rest of a flood would be refused one by one, for as long as that takes.
                batch
                    if batch.is_multiple_of(1024)
                        && self.has_plain_costs
                        && self.lanes.iter().all(|lane| lane.has_cached_refusal(at, cost)) =>
                {
                    self.lanes.iter_mut().for_each(|lane| lane.reject_many(batch));
                    (self.sent, self.batch) = (self.sent + batch, 0);
                    continue;
                }
                _ => self.batch -= 1,
            }
            self.offer(at, cost);
        }
    }

    #[inline(always)]
    pub(super) fn next_request(&self) -> Arrival {
        let arrival = if self.batch > 0 {
            Arrival { at: self.now, cost: self.setup.cost }
        } else {
            self.source.peek(&self.setup)
        };
        if self.has_plain_costs {
            arrival
        } else {
            Arrival { cost: self.setup.plan[0].cost_of(self.sent, self.setup.seed), ..arrival }
        }
    }

    #[inline(always)]
    fn offer(&mut self, at: Time, cost: u64) {
        if !self.has_plain_costs {
            self.lanes[0].price(self.sent, self.setup.seed);
        }
        // An iterator here is not inlined when the build is for size.
        let mut number = 0;
        while number < self.lanes.len() {
            self.lanes[number].offer(self.sent, at, cost);
            number += 1;
        }
        self.sent += 1;
    }

    fn apply(&mut self, input: &GateInput) {
        self.applied += 1;
        match input {
            GateInput::Send { count, .. } => self.batch = *count,
            GateInput::Change(setup) => {
                if !setup.same_traffic(&self.setup) {
                    self.source = ArrivalSource::new(setup, self.now);
                }
                self.lanes[0].change(&setup.limit, self.now);
                for (lane, panel) in self.lanes[1..].iter_mut().zip(&PANELS) {
                    lane.change(&panel.limit(&setup.limit), self.now);
                }
                self.setup = GateSetup::clone(setup);
                self.follow_setup();
            }
        }
    }

    /// How one lane will decide the next request, with the reasons.
    pub(super) fn explain_next(&self, lane: usize) -> Explanation {
        let (arrival, Lane { algorithm, quota, real, limiter, .. }) =
            (self.next_request(), &self.lanes[lane]);
        Explanation {
            index: self.sent,
            arrival,
            algorithm,
            quota: *quota,
            real: real.clone(),
            capacity: limiter.capacity(),
            before: limiter.gauge(arrival.at),
            decision: limiter.clone().decide(arrival.at, arrival.cost),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.lanes.iter().map(Lane::bytes).sum()
    }
}
