//! Where the gate's requests come from: a pattern and those placed by hand, or a recording.

use std::sync::Arc;

use super::{GateSetup, GateSpec};
use crate::limiter::{Span, Time};
use crate::policy::{Limit, LimitSpec};
use crate::replay::LogExcerpt;
use crate::sim::random::Random;
use crate::sim::traffic::{Pattern, Sender};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arrival {
    pub at: Time,
    pub cost: u64,
}

/// Real requests, in order of time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recording {
    pub arrivals: Arc<[Arrival]>,
    /// Where playing starts. Earlier requests are charged, but not shown or counted.
    pub start: Time,
}

impl Recording {
    /// Playing starts this long before an excerpt's moment, so that its cause is seen.
    const LEAD: Span = Span::from_millis(3500);

    /// The settings and the requests with which the gate plays part of a log, given its limit.
    pub fn of_excerpt(excerpt: &LogExcerpt, limit: &Limit) -> (GateSpec, Self) {
        let mut spec = GateSpec::default();
        spec.limit = LimitSpec::of(limit, &LimitSpec::default());
        let arrivals = excerpt.requests().map(|(at, cost)| Arrival { at, cost }).collect();
        let past_history =
            excerpt.requests().take(excerpt.history).last().map(|(at, _)| Time(at.0 + 1));
        let start = (excerpt.moment() - Self::LEAD)
            .max(past_history.unwrap_or_default())
            .min(excerpt.moment());
        (spec, Self { arrivals, start })
    }
}

/// A place in a setup's stream of requests.
#[derive(Clone, Debug)]
pub(super) struct ArrivalSource {
    sender: Sender,
    recorded: usize,
    /// The next of the placed times: its place in the list, the time, and the requests left at it.
    place: usize,
    placed: (Time, u64),
}

impl ArrivalSource {
    pub fn new(setup: &GateSetup, start: Time) -> Self {
        // A clump waits a moment, so that it is seen coming.
        let clumps = matches!(setup.pattern, Pattern::Bursts | Pattern::PageLoad);
        let lead = Span::from_millis(if clumps { 700 } else { 0 });
        let sender = setup.traffic.sender(start, lead, Random::new(setup.seed, 0));
        let place = setup.placed.0.iter().take_while(|(at, _)| *at < start).count();
        Self { sender, recorded: 0, place, placed: Self::placed(setup, place) }
    }

    fn placed(setup: &GateSetup, place: usize) -> (Time, u64) {
        setup.placed.0.get(place).copied().unwrap_or((Time::NEVER, 1))
    }

    /// The next request, which is at [`Time::NEVER`] if there is none.
    #[inline(always)]
    pub fn peek(&self, setup: &GateSetup) -> Arrival {
        match &setup.recording {
            None => Arrival { at: Time(self.sender.next.0.min(self.placed.0.0)), cost: setup.cost },
            Some(recording) => *recording
                .arrivals
                .get(self.recorded)
                .unwrap_or(&Arrival { at: Time::NEVER, cost: 1 }),
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, setup: &GateSetup) {
        match setup.recording {
            None if self.sender.next.0 < self.placed.0.0 => setup.traffic.advance(&mut self.sender),
            None if self.placed.1 > 1 => self.placed.1 -= 1,
            None => {
                self.place += 1;
                self.placed = Self::placed(setup, self.place);
            }
            Some(_) => self.recorded += 1,
        }
    }
}
