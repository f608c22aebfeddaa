//! The whole state of the gate's run at one instant, and how it advances.

use super::lane::Meter;
use super::source::ArrivalSource;
use super::{Arrival, GateSetup, Lane, PANELS};
use crate::limiter::{Algorithm, Decision, Outcome, Span, Time};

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
    pub lane: usize,
    pub arrival: Arrival,
    pub algorithm: &'static Algorithm,
    pub capacity: u64,
    pub decision: Decision,
}

/// How many of the latest requests keep their verdicts.
const REMEMBERED: usize = 128;

#[derive(Clone)]
pub struct GateState {
    pub now: Time,
    pub setup: GateSetup,
    pub sent: u64,
    /// Requests that some algorithms let pass and others did not.
    pub disputed: u64,
    /// The gate's own lane, then one for each panel.
    pub lanes: Vec<Lane>,
    pub(super) source: ArrivalSource,
    /// How many of the run's inputs have taken effect.
    pub(super) applied: usize,
    /// Requests of an [`GateInput::Send`] that are still to be decided.
    batch: u64,
    verdicts: [[Outcome; PANELS.len()]; REMEMBERED],
}

impl GateState {
    pub(super) fn new(setup: GateSetup) -> Self {
        let quota = &setup.limit.quota;
        let mut lanes = vec![Lane::new(setup.limit.algorithm, quota, Meter::Throughput)];
        for panel in &PANELS {
            lanes.push(Lane::new(panel.algorithm, quota, Meter::Window(quota.window)));
        }
        let mut source = ArrivalSource::new(&setup, Time::ZERO);
        let now = setup.opening(source.peek(&setup).at);
        while let Arrival { at, cost } = source.peek(&setup)
            && at < now
        {
            for lane in &mut lanes {
                lane.limiter.admit(at, cost);
            }
            source.advance(&setup);
        }
        let verdicts = [[Outcome::Accepted; PANELS.len()]; REMEMBERED];
        Self { now, setup, sent: 0, disputed: 0, lanes, source, applied: 0, batch: 0, verdicts }
    }

    pub fn gate(&self) -> &Lane {
        &self.lanes[0]
    }

    /// The requests that passed the gate in the last second.
    pub fn throughput(&self) -> u64 {
        self.gate().metered(self.now, Span::SECOND)
    }

    /// What each algorithm said to a request, if it is one of the latest.
    pub fn verdicts(&self, index: u64) -> Option<&[Outcome]> {
        let remembered = index < self.sent && self.sent - index <= REMEMBERED as u64;
        remembered.then(|| self.verdicts[index as usize % REMEMBERED].as_slice())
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
                _ => self.batch -= 1,
            }
            self.offer(at, cost);
        }
    }

    #[inline(always)]
    pub(super) fn next_request(&self) -> Arrival {
        if self.batch > 0 {
            Arrival { at: self.now, cost: self.setup.cost }
        } else {
            self.source.peek(&self.setup)
        }
    }

    #[inline(always)]
    fn offer(&mut self, at: Time, cost: u64) {
        let verdicts = &mut self.verdicts[self.sent as usize % REMEMBERED];
        let mut refusals = 0;
        let mut number = 0;
        while number < self.lanes.len() {
            let outcome = self.lanes[number].offer(self.sent, at, cost);
            if number > 0 {
                verdicts[number - 1] = outcome;
                refusals += usize::from(outcome == Outcome::Rejected);
            }
            number += 1;
        }
        self.disputed += u64::from(refusals % PANELS.len() != 0);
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
                for (number, lane) in self.lanes.iter_mut().enumerate() {
                    let (algorithm, meter) = match number {
                        0 => (setup.limit.algorithm, Meter::Throughput),
                        _ => (lane.algorithm, Meter::Window(setup.limit.quota.window)),
                    };
                    lane.change(algorithm, &setup.limit.quota, meter, self.now);
                }
                self.setup = GateSetup::clone(setup);
            }
        }
    }

    /// Decides the next request in one lane, with the reasons.
    pub(super) fn explain_next(mut self, lane: usize) -> Explanation {
        let arrival = self.next_request();
        let Lane { algorithm, limiter, .. } = &mut self.lanes[lane];
        let decision = limiter.decide(arrival.at, arrival.cost);
        Explanation {
            index: self.sent,
            lane,
            arrival,
            algorithm,
            capacity: limiter.capacity(),
            decision,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.lanes.iter().map(Lane::bytes).sum()
    }
}
