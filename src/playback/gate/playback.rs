//! The gate's run in real time: speed, stepping, rewinding, and the requests that are coming.

use std::sync::Arc;

use super::placed::MOST_TIMES;
use super::source::ArrivalSource;
use super::{DotSampler, Explanation, GateInput, GateRun, GateSetup, GateSpec, GateState};
use crate::limiter::number::{MAX_COUNT, grouped};
use crate::limiter::{Invalid, Span, Time};
use crate::playback::{Playable, Player};

/// The most requests decided in one frame, so that the page answers input however dense they are.
const FRAME_BUDGET: u64 = 150_000;
/// How long, in real time, a burst is seen flying to the gate.
const LAUNCH: Span = Span::from_millis(180);

pub type GatePlayer = Player<GatePlayback>;

pub struct GatePlayback {
    /// The settings at the moment that is shown, at the latest speed.
    setup: GateSetup,
    /// How often a rewind, or playing on after one, has brought other settings back.
    restorations: u32,
    /// When requests that were sent by hand arrive, and how many.
    by_hand: Vec<(Time, u64)>,
    run: GateRun,
    /// Where the run should be. It can be ahead while a heavy stretch is worked off.
    target: Time,
    caught_up: bool,
    /// A second reader of the traffic, running ahead to find the requests on their way.
    lookahead: ArrivalSource,
    approaching: DotSampler,
    /// The index of the request that the second reader is at.
    ahead: u64,
    picked: Option<Explanation>,
}

impl Playable for GatePlayback {
    /// A frame's work is bounded by a number of requests, so it needs no look at the time.
    fn advance(&mut self, elapsed: Span, _: &mut dyn FnMut() -> bool) -> bool {
        // A machine that can't keep up plays slower, and does not owe the time for ever.
        let most = self.state().now + self.simulated(Span::SECOND);
        self.target = self.target.max((self.target + self.simulated(elapsed)).min(most));
        self.catch_up();
        !self.look_ahead() || !self.caught_up
    }

    fn is_over(&self) -> bool {
        self.run.is_exhausted()
    }

    fn reset(&mut self) {
        *self = Self { restorations: self.restorations, ..Self::new(self.setup.clone()) };
    }
}

impl GatePlayback {
    pub fn new(setup: GateSetup) -> Self {
        let run = GateRun::new(setup.clone());
        let (target, lookahead) = (run.state().now, run.state().source.clone());
        Self {
            approaching: DotSampler::new(setup.pace),
            ahead: 0,
            setup,
            restorations: 0,
            by_hand: Vec::new(),
            run,
            target,
            caught_up: true,
            lookahead,

            picked: None,
        }
    }

    pub fn run(&self) -> &GateRun {
        &self.run
    }

    pub fn state(&self) -> &GateState {
        self.run.state()
    }

    /// The requests on their way, stamped with when they arrive. Requests that are sent by hand can yet change their indexes.
    pub fn approaching(&self) -> &DotSampler {
        &self.approaching
    }

    pub fn picked(&self) -> Option<&Explanation> {
        self.picked.as_ref()
    }

    pub fn setup(&self) -> &GateSetup {
        &self.setup
    }

    pub fn restorations(&self) -> u32 {
        self.restorations
    }

    /// `spec`, with the requests that were sent by hand among those that it places.
    pub fn with_sent(&self, mut spec: GateSpec) -> GateSpec {
        if !self.by_hand.is_empty() {
            let mut placed = (*self.setup.placed).clone();
            self.by_hand.iter().for_each(|&(at, count)| placed.add(at, count));
            spec["at"] = Some(placed.text());
            spec["traffic"] = Some(self.setup.pattern.id().into());
        }
        spec
    }

    /// Applies other settings from this instant on.
    pub fn change(&mut self, setup: GateSetup) {
        let same = setup.plan == self.setup.plan
            && setup.pace == self.setup.pace
            && setup.same_traffic(&self.setup);
        self.setup = setup;
        if self.run.head() == self.run.opening() && self.state().sent == 0 {
            self.reset();
        } else if !same {
            self.schedule(self.state().now, GateInput::Change(Box::new(self.setup.clone())));
        }
    }

    fn schedule(&mut self, at: Time, input: GateInput) {
        let now = self.state().now;
        if now < self.run.head() {
            self.by_hand.retain(|&(at, _)| at <= now);
        }
        match input {
            GateInput::Change(_) => self.target = now,
            GateInput::Send { count, .. } => {
                let has_room = self.by_hand.len() + self.setup.placed.0.len() < MOST_TIMES;
                self.by_hand.extend((count > 0 && has_room).then_some((at, count)));
            }
        }
        self.run.schedule(at, input);
        self.catch_up();
    }

    /// Sends requests that arrive at this very instant, and decides them all.
    pub fn send_now(&mut self, count: u64) -> Result<(), Invalid> {
        self.send_after(count, Span::ZERO)?;
        while !self.caught_up {
            self.catch_up();
        }
        Ok(())
    }

    fn send_after(&mut self, count: u64, lead: Span) -> Result<(), Invalid> {
        if count > MAX_COUNT {
            return Err(Invalid::new(format!(
                "{} requests are above the limit of {}",
                grouped(count),
                grouped(MAX_COUNT)
            )));
        }
        let now = self.state().now;
        // One that is launched arrives on a millisecond, which a link can say plainly.
        let at = Time((now + lead).0 - (now + lead).0 % 1_000_000).max(now);
        self.schedule(at, GateInput::Send { count, launched: now });
        Ok(())
    }

    fn simulated(&self, real: Span) -> Span {
        Span(real.0 * u128::from(self.setup.speed) / 1000)
    }

    fn catch_up(&mut self) {
        let (before, applied) = (self.state().setup.clone(), self.state().applied);
        self.caught_up = self.run.seek(self.target, FRAME_BUDGET);
        if self.run.is_exhausted() {
            (self.caught_up, self.target) = (true, self.state().now);
        }
        let state = self.run.state();
        self.picked.take_if(|picked| picked.index >= state.sent);
        let is = |setup: &GateSetup| Arc::ptr_eq(&setup.spec, &state.setup.spec);
        if !is(&before) && !is(&self.setup) {
            let is_auto = self.setup.has_auto_speed() && state.setup.has_auto_speed();
            let speed = if is_auto { state.setup.speed } else { self.setup.speed };
            self.setup = GateSetup { speed, ..state.setup.clone() };
            self.restorations += 1;
        }
        let is_redrawn =
            state.setup.pace != before.pace || (state.applied != applied && !state.has_plain_costs);
        if is_redrawn
            || !state.setup.same_traffic(&before)
            || self.lookahead.peek(&state.setup).at < state.now
        {
            self.reset_lookahead();
        }
    }

    fn reset_lookahead(&mut self) {
        let state = self.run.state();
        (self.lookahead, self.approaching, self.ahead) =
            (state.source.clone(), DotSampler::new(state.setup.pace), state.sent);
    }

    /// Returns whether it has seen all that is on its way.
    fn look_ahead(&mut self) -> bool {
        let state = self.run.state();
        let horizon = state.now + state.setup.paced(DotSampler::FLIGHT);
        for _ in 0..2 * FRAME_BUDGET {
            let at = self.lookahead.peek(&state.setup).at;
            if at >= horizon {
                return true;
            }
            self.approaching.note(self.ahead, at);
            self.ahead += 1;
            self.lookahead.advance(&state.setup);
        }
        false
    }
}

impl GatePlayer {
    /// Pauses, and finds out why the gate decided a request as it did, if that has come.
    pub fn pick(&mut self, index: u64) {
        self.playing = false;
        self.picked = self.run.explain(index, 0).filter(|_| index < self.state().sent);
    }

    /// Sends requests that are seen flying to the gate, unless the run is paused.
    pub fn launch(&mut self, count: u64) -> Result<(), Invalid> {
        let lead = if self.playing { self.simulated(LAUNCH) } else { Span::ZERO };
        self.send_after(count, lead)
    }

    /// Launches one and a half times the capacity.
    pub fn burst(&mut self) -> Result<(), Invalid> {
        let setup = &self.state().setup;
        let (tightest, has_unit) =
            (&setup.plan[setup.tightest], setup.plan[setup.tightest].limit.unit.is_some());
        let capacity = if has_unit { tightest.requests() } else { tightest.limit.capacity() };
        self.launch((3 * capacity.max(1)).div_ceil(2))
    }

    /// Pauses, and moves just past the next request; or, if none is coming, on by one token.
    pub fn step(&mut self) {
        let state = self.state();
        let launched =
            self.run.pending().iter().find(|(_, input)| matches!(input, GateInput::Send { .. }));
        let to = match state.next_request().at.min(launched.map_or(Time::NEVER, |(at, _)| *at)) {
            Time::NEVER => state.now + state.setup.limit.quota.rate.time_for(1),
            next => next + Span(1),
        };
        self.pause_at(to.min(state.now + self.run.past()));
    }

    /// Pauses at a time within the last minute.
    pub fn rewind(&mut self, to: Time) {
        self.pause_at(to.min(self.run.head()).max(self.run.tail()));
    }

    fn pause_at(&mut self, to: Time) {
        (self.playing, self.target) = (false, to);
        self.catch_up();
        self.reset_lookahead();
    }
}
