//! The first few windows of a run, worked out at once for every algorithm.

use super::{Explanation, GateSetup, GateState, PANELS};
use crate::limiter::{Counts, Outcome, Span, Time};
use crate::sim::traffic::Pattern;

/// How many times each lane's level is looked at.
const SAMPLES: u128 = 480;
/// Up to this many requests are kept one by one.
const MOST_MARKS: usize = 400;
/// Traffic is followed for about this many requests, so that a change is shown at once.
const MOST_REQUESTS: u64 = 100_000;

pub struct Overview {
    pub end: Time,
    /// As it is once every request before `end` has been decided and has left.
    pub state: GateState,
    /// For each request, why each panel's algorithm decided it so. Empty where they are many.
    pub requests: Vec<Vec<Explanation>>,
    /// By panel.
    pub lanes: Vec<OverviewLane>,
}

#[derive(Clone, Default)]
pub struct OverviewLane {
    /// What is left, as a share of the capacity.
    pub levels: Vec<(Time, f64)>,
    /// The counts so far, at even steps.
    pub counts: Vec<Counts>,
}

impl Overview {
    /// It covers four windows and all placed requests, and goes on to `least_end` at least.
    pub fn new(setup: &GateSetup, least_end: Time) -> Self {
        Self::covering(setup, 4, least_end)
    }

    /// The same, without the room that it leaves for placing more requests.
    #[must_use]
    pub fn fitted(&self) -> Self {
        let setup = &self.state.setup;
        Self::covering(setup, if setup.pattern == Pattern::None { 1 } else { 4 }, Time::ZERO)
    }

    fn covering(setup: &GateSetup, windows: u128, least_end: Time) -> Self {
        let window = setup.limit.quota.window;
        let last = setup.placed.0.last().map_or(0, |(at, _)| at.elapsed().0 / window.0 + 1);
        let mut length = Span(last.max(windows) * window.0);
        if setup.pattern != Pattern::None {
            length = length.min(setup.traffic_rate.time_for(MOST_REQUESTS));
        }
        let mut overview = Self {
            end: least_end.max(Time::ZERO + length),
            state: GateState::starting(setup.clone(), Time::ZERO),
            requests: Vec::new(),
            lanes: vec![OverviewLane::default(); PANELS.len()],
        };
        let (end, mut budget) = (overview.end.elapsed(), 4 * MOST_REQUESTS);
        overview.sample();
        for step in 1..=SAMPLES {
            let to = Time::ZERO + Span(end.0 * step / SAMPLES);
            while overview.requests.len() <= MOST_MARKS && !overview.state.advance(to, &[], &mut 0)
            {
                overview.mark();
                overview.state.advance(to, &[], &mut 1);
            }
            overview.state.advance(to, &[], &mut budget);
            overview.sample();
        }
        overview.requests.retain(|_| overview.state.sent <= MOST_MARKS as u64);
        overview.state.lanes.iter_mut().for_each(|lane| lane.release(Time::NEVER));
        overview
    }

    /// Whether every request before its end was decided, as they are unless they are very many.
    pub fn is_whole(&self) -> bool {
        self.state.now == self.end
    }

    fn sample(&mut self) {
        let now = self.state.now;
        for (own, lane) in self.lanes.iter_mut().zip(&self.state.lanes[1..]) {
            own.levels.push((
                now,
                share(lane.limiter.available(now).approximate(), lane.limiter.capacity()),
            ));
            own.counts.push(lane.counts);
        }
    }

    /// Keeps the next request's reasons, and the step that it makes in each level.
    fn mark(&mut self) {
        let reasons = Vec::from_iter((1..=PANELS.len()).map(|lane| self.state.explain_next(lane)));
        for (own, Explanation { arrival, decision, capacity, .. }) in
            self.lanes.iter_mut().zip(&reasons)
        {
            let had = decision.had.approximate();
            // A refusal takes nothing, unless it is counted or blocks the key.
            let lost = decision.had.whole().saturating_sub(decision.remaining);
            let taken = if decision.outcome == Outcome::Rejected { lost } else { arrival.cost };
            own.levels
                .extend([had, had - taken as f64].map(|left| (arrival.at, share(left, *capacity))));
        }
        self.requests.push(reasons);
    }
}

fn share(left: f64, capacity: u64) -> f64 {
    (left / capacity.max(1) as f64).clamp(0.0, 1.0)
}
