//! A scenario played against real time.
//!
//! A picture shows requests on their way before they are decided. So a second copy of the run keeps
//! a little ahead of the one that is counted.

use std::rc::Rc;

use super::{Playable, Player};
use crate::limiter::{Invalid, Outcome, Span, Time};
use crate::sim::cluster::FaultKind;
use crate::sim::observer::{RequestSample, Sampling};
use crate::sim::{Run, Scenario};

/// The real time in which a request crosses the picture.
pub const TRANSIT: Span = Span::from_millis(1800);
/// What is kept covers two transits at the highest speed.
const WATCH: Sampling = Sampling { per_second: 60, keep: 2400 };
/// In percent of real time.
pub const SPEEDS: [u32; 4] = [25, 100, 300, 1000];
/// How many limits are consulted between two looks at the time.
const STRIDE: u64 = 2048;

pub type ScenarioPlayer = Player<ScenarioPlayback>;

pub struct ScenarioPlayback {
    /// Counts the times that the run has started again or met a fired fault.
    revision: u32,
    scenario: Rc<Scenario>,
    present: Run,
    ahead: Run,
    /// Nanoseconds. It starts below zero and runs past the end, while requests come and go.
    clock: i128,
    speed: u32,
    lagging: bool,
    failure: Option<Invalid>,
    picked: Option<RequestSample>,
    example: Option<RequestSample>,
}

impl Playable for ScenarioPlayback {
    fn advance(&mut self, elapsed: Span, has_time: &mut dyn FnMut() -> bool) -> bool {
        let target = (self.clock + self.scaled(elapsed)).min(self.last_tick()).max(self.clock);
        let mut done = self.approach(target);
        while !done && has_time() {
            done = self.approach(target);
        }
        self.lagging = self.clock < target;
        if self.example.is_none_or(|sample| sample.decision.verdict.passes()) {
            let first = |outcome| self.decided(outcome).next().copied();
            self.example = first(Outcome::Rejected).or(self.example).or(first(Outcome::Accepted));
        }
        !done
    }

    /// Its last request must have left the picture too.
    fn is_over(&self) -> bool {
        self.failure.is_some() || self.clock >= self.last_tick()
    }

    fn reset(&mut self) {
        let (speed, revision) = (self.speed, self.revision + 1);
        *self = Self { revision, ..Self::new(self.scenario.clone()) };
        self.set_speed(speed);
    }
}

impl ScenarioPlayback {
    pub fn new(scenario: Rc<Scenario>) -> Self {
        let present = Run::new(scenario.clone()).watched(WATCH);
        Self {
            scenario,
            ahead: present.clone(),
            present,
            clock: -(TRANSIT.0 as i128) / 2,
            speed: 100,
            revision: 0,
            lagging: false,
            failure: None,
            picked: None,
            example: None,
        }
    }

    pub fn revision(&self) -> u32 {
        self.revision
    }

    /// The run at the moment that is shown.
    pub fn run(&self) -> &Run {
        &self.present
    }

    /// The same run, one transit later.
    pub fn ahead(&self) -> &Run {
        &self.ahead
    }

    /// The real seconds since `time` was shown, which are below zero until it is.
    pub fn age(&self, time: Time) -> f64 {
        (self.clock - i128::from(time.0)) as f64 / 1e7 / f64::from(self.speed)
    }

    /// Whether the last frame had no time for all that it stood for.
    pub fn is_lagging(&self) -> bool {
        self.lagging
    }

    /// Why the run stopped before its end.
    pub fn failure(&self) -> Option<&Invalid> {
        self.failure.as_ref()
    }

    pub fn speed(&self) -> u32 {
        self.speed
    }

    pub fn set_speed(&mut self, percent: u32) {
        self.speed = percent.max(1);
        self.clock = self.clock.max(-self.scaled(TRANSIT) / 2);
    }

    /// Makes a fault happen on the next whole millisecond, which a file can say plainly. It says
    /// whether it did, which it can't once the run is over.
    pub fn fire(&mut self, fault: FaultKind) -> bool {
        // A run that lags may be part of the way through its present instant.
        let at = (self.present.now().0 + u64::from(self.lagging)).next_multiple_of(1_000_000);
        self.failure = self.present.advance_to(Time(at)).err();
        if self.present.is_finished() || self.failure.is_some() {
            return false;
        }
        self.revision += 1;
        self.present.fire(fault);
        self.ahead = self.present.clone();
        true
    }

    /// Takes the scenario that has the fired faults written in it, for when it starts again.
    pub fn adopt(&mut self, scenario: Rc<Scenario>) {
        self.scenario = scenario;
    }

    /// Does a little of the work up to `target`, and says whether it was the last.
    fn approach(&mut self, target: i128) -> bool {
        let instant = |nanos: i128| Time(nanos.clamp(0, u64::MAX.into()) as u64);
        let events = STRIDE / self.present.limits_met();
        let lead = self.scaled(TRANSIT);
        // The present meets a failure in its own time.
        let led = self.ahead.advance(instant(target + lead), events).unwrap_or(true);
        // Until the lead is made up, requests come into view later, but the run goes on.
        let known = i128::from(self.ahead.now().0);
        let goal = if led { target } else { known.clamp(self.clock, target) };
        let reached =
            self.present.advance(instant(goal), events.div_ceil(2)).unwrap_or_else(|failure| {
                self.failure = Some(failure);
                false
            });
        self.clock = if reached { goal } else { goal.min(self.present.now().0.into()) };
        (led && reached) || self.failure.is_some()
    }

    fn scaled(&self, real: Span) -> i128 {
        real.0 as i128 * i128::from(self.speed) / 100
    }

    fn last_tick(&self) -> i128 {
        i128::from(self.present.end().0) + self.scaled(TRANSIT)
    }

    pub fn picked(&self) -> Option<&RequestSample> {
        self.picked.as_ref()
    }

    /// The request that was picked. Until one is: the first refusal, or else the first request.
    pub fn inspected(&self) -> Option<&RequestSample> {
        let sample = self.picked.as_ref().or(self.example.as_ref())?;
        // The service may have dropped it, or its client left, since it was picked.
        let later = self.scenario.service.and_then(|_| self.ahead.observer()?.request(sample.id));
        later.filter(|later| later.sent == sample.sent).or(Some(sample))
    }

    fn decided(&self, outcome: Outcome) -> impl Iterator<Item = &RequestSample> {
        self.present.observer().into_iter().flat_map(move |observer| observer.requests(outcome))
    }
}

impl ScenarioPlayer {
    /// Plays another scenario from zero, at the same speed.
    pub fn load(&mut self, scenario: Rc<Scenario>) {
        self.playing |= self.is_over();
        self.scenario = scenario;
        self.reset();
    }

    /// Picks a request that is in the picture, and pauses.
    pub fn pick(&mut self, id: u64) {
        self.choose(self.ahead.observer().and_then(|observer| observer.request(id)).copied());
    }

    /// Picks the nearest request that was sent after the inspected one, or else before it, and says
    /// whether there is one.
    pub fn pick_neighbour(&mut self, later: bool) -> bool {
        let Some(from) = self.inspected().map(|sample| sample.id) else { return false };
        let samples = Outcome::ALL.into_iter().flat_map(|outcome| self.decided(outcome));
        let beyond = samples.filter(|sample| sample.id != from && (sample.id > from) == later);
        self.choose(beyond.min_by_key(|sample| sample.id.abs_diff(from)).copied())
    }

    /// Picks the last request with this outcome, and says whether there is one.
    pub fn pick_latest(&mut self, outcome: Outcome) -> bool {
        self.choose(self.decided(outcome).last().copied())
    }

    fn choose(&mut self, sample: Option<RequestSample>) -> bool {
        if sample.is_some() {
            (self.picked, self.playing) = (sample, false);
        }
        sample.is_some()
    }
}
