//! A run with a past: its inputs, checkpoints to rewind from, and samples for the timeline.

use std::collections::VecDeque;

use super::{Explanation, GateInput, GateSetup, GateState};
use crate::limiter::{Counts, Span, Time};

/// The gate's totals at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimelineSample {
    pub at: Time,
    pub counts: Counts,
}

/// Checkpoints are spaced so that a minute of them takes about this much memory.
const CHECKPOINT_BYTES: usize = 96 << 20;
/// A run whose logs and queues outgrow this stops.
const MOST_BYTES: usize = 320 << 20;

pub struct GateRun {
    state: GateState,
    /// Where the clock started.
    opening: Time,
    /// The furthest that the run has been.
    head: Time,
    inputs: Vec<(Time, GateInput)>,
    /// How many inputs were dropped from the front, being older than every checkpoint.
    forgotten: usize,
    checkpoints: VecDeque<GateState>,
    samples: VecDeque<TimelineSample>,
}

impl GateRun {
    /// The time between samples, as it is drawn.
    pub const TICK: Span = Span::from_millis(100);
    /// How far back a run can be rewound.
    pub const PAST: Span = Span::from_seconds(60);

    pub fn new(setup: GateSetup) -> Self {
        let state = GateState::new(setup);
        let now = state.now;
        let (inputs, checkpoints, samples) = Default::default();
        let mut run =
            Self { state, opening: now, head: now, inputs, forgotten: 0, checkpoints, samples };
        run.record();
        run
    }

    pub fn state(&self) -> &GateState {
        &self.state
    }

    pub fn opening(&self) -> Time {
        self.opening
    }

    pub fn head(&self) -> Time {
        self.head
    }

    /// The earliest time that it can be rewound to.
    pub fn tail(&self) -> Time {
        (self.head - self.past()).max(self.checkpoints[0].now)
    }

    /// [`PAST`](Self::PAST) at the run's pace.
    pub fn past(&self) -> Span {
        self.state.setup.paced(Self::PAST)
    }

    /// A sample for each tick of the last minute and of the second before it, at least.
    pub fn samples(&self) -> &VecDeque<TimelineSample> {
        &self.samples
    }

    /// The inputs that are still to take effect.
    pub fn pending(&self) -> &[(Time, GateInput)] {
        self.inputs_after(&self.state)
    }

    fn inputs_after(&self, state: &GateState) -> &[(Time, GateInput)] {
        &self.inputs[state.applied - self.forgotten..]
    }

    /// Whether the run holds so many timestamps that it goes no further.
    pub fn is_exhausted(&self) -> bool {
        self.state.bytes() > MOST_BYTES
    }

    /// The memory that grows with what the run keeps.
    pub fn bytes(&self) -> usize {
        let moments = self.checkpoints.iter().chain([&self.state]);
        moments.map(|state| size_of::<GateState>() + state.bytes()).sum::<usize>()
            + self.samples.len() * size_of::<TimelineSample>()
            + self.inputs.len() * size_of::<(Time, GateInput)>()
    }

    /// Schedules an input at `at`, or now if that is later. After a rewind, this starts another
    /// future: the one that had been played is forgotten.
    pub fn schedule(&mut self, at: Time, input: GateInput) {
        let now = self.state.now;
        if now < self.head {
            self.head = now;
            self.inputs.truncate(self.state.applied - self.forgotten);
            while self.checkpoints.back().is_some_and(|checkpoint| checkpoint.now > now) {
                self.checkpoints.pop_back();
            }
            while self.samples.back().is_some_and(|sample| sample.at > now) {
                self.samples.pop_back();
            }
        }
        let at = at.max(now);
        let later = self.inputs.iter().rev().take_while(|(other, _)| *other > at).count();
        self.inputs.insert(self.inputs.len() - later, (at, input));
    }

    /// Moves towards `to`, forwards or back, deciding at most `budget` requests. Returns whether
    /// it got there; a time before [`tail`](Self::tail) means the tail.
    pub fn seek(&mut self, to: Time, mut budget: u64) -> bool {
        let to = to.max(self.tail());
        if let Some(nearest) = self.checkpoints.iter().rfind(|checkpoint| checkpoint.now <= to)
            && (to < self.state.now || nearest.now > self.state.now)
        {
            self.state = nearest.clone();
        }
        loop {
            let (last, step) = (
                self.samples.back().map_or(self.opening, |sample| sample.at),
                self.state.setup.paced(Self::TICK),
            );
            // After a change of pace, the next tick may be long past.
            let tick = self.opening
                + Span(last.max(self.head - Span(1)).since(self.opening).0 + 1)
                    .in_steps_of(step.clamped());
            let pending = &self.inputs[self.state.applied - self.forgotten..];
            let arrived =
                !self.is_exhausted() && self.state.advance(to.min(tick), pending, &mut budget);
            self.head = self.head.max(self.state.now);
            if !arrived || to < tick || tick == Time::NEVER {
                return arrived;
            }
            self.record();
        }
    }

    fn record(&mut self) {
        let (state, now) = (&self.state, self.state.now);
        self.samples.push_back(TimelineSample { at: now, counts: state.gate().counts });
        let (past, second) = (self.past(), state.setup.paced(Span::SECOND));
        // A rewind can reach the oldest checkpoint, and a sample must be left when it does.
        let oldest = self.checkpoints.front().map_or(now, |checkpoint| checkpoint.now);
        let shown_from = (now - past - second).min(oldest);
        while self.samples.front().is_some_and(|first| first.at < shown_from) {
            self.samples.pop_front();
        }

        let spacing = state.setup.paced(Span::from_seconds(
            (state.bytes() / (CHECKPOINT_BYTES / 60)).clamp(1, 20) as u64,
        ));
        if self.checkpoints.back().is_some_and(|last| now.since(last.now) < spacing) {
            return;
        }
        self.checkpoints.push_back(state.clone());
        while self
            .checkpoints
            .get(1)
            .is_some_and(|second| now.since(second.now) >= past || self.bytes() > MOST_BYTES)
        {
            self.checkpoints.pop_front();
        }
        let applied = self.checkpoints[0].applied;
        self.inputs.drain(..applied - self.forgotten);
        self.forgotten = applied;
    }

    /// The first request that can still be explained.
    pub fn oldest_request(&self) -> u64 {
        self.checkpoints[0].sent
    }

    /// Plays a request again from a checkpoint to find why a lane decided it so.
    pub fn explain(&self, index: u64, lane: usize) -> Option<Explanation> {
        let mut state =
            self.checkpoints.iter().rfind(|checkpoint| checkpoint.sent <= index)?.clone();
        let (pending, mut budget) = (self.inputs_after(&state), index - state.sent);
        let passed_head = state.advance(self.head, pending, &mut budget);
        (!passed_head).then(|| state.explain_next(lane))
    }
}
