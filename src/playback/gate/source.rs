//! Where the gate's requests come from: a pattern or a recording.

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
        (spec, Self { arrivals, start: excerpt.moment() - Self::LEAD })
    }
}

/// A place in a setup's stream of requests.
#[derive(Clone, Debug)]
pub(super) struct ArrivalSource {
    sender: Sender,
    recorded: usize,
}

impl ArrivalSource {
    pub fn new(setup: &GateSetup, start: Time) -> Self {
        // A clump waits a moment, so that it is seen coming.
        let clumps = matches!(setup.pattern, Pattern::Bursts | Pattern::PageLoad);
        let lead = Span::from_millis(if clumps { 700 } else { 0 });
        Self { sender: setup.traffic.sender(start, lead, Random::new(setup.seed, 0)), recorded: 0 }
    }

    /// The next request, which is at [`Time::NEVER`] if there is none.
    #[inline(always)]
    pub fn peek(&self, setup: &GateSetup) -> Arrival {
        match &setup.recording {
            None => Arrival { at: self.sender.next, cost: setup.cost },
            Some(recording) => *recording
                .arrivals
                .get(self.recorded)
                .unwrap_or(&Arrival { at: Time::NEVER, cost: 1 }),
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, setup: &GateSetup) {
        match setup.recording {
            None => setup.traffic.advance(&mut self.sender),
            Some(_) => self.recorded += 1,
        }
    }
}
