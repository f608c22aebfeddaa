//! The sample of requests that is drawn. What is drawn follows pixels, not the traffic's rate.

use std::collections::VecDeque;

use crate::limiter::{Span, Time};

/// A request that is drawn, and stands for those after it that are not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dot {
    /// The request's place in the run, from 0.
    pub index: u64,
    pub at: Time,
    /// How many requests it stands for.
    pub weight: u32,
    /// How many dots came close before it without a break, so that it can step aside.
    pub crowd: u32,
    /// How many dots came at this very instant before it.
    pub pile: u32,
}

/// Every request while they are few, and an even sample of them when they are many.
#[derive(Clone, Debug)]
pub struct DotSampler {
    /// The run's seconds that are drawn as one. The lengths of time below are as they are drawn.
    pub pace: u64,
    older: VecDeque<Dot>,
    /// Apart from the others, because dense traffic adds to it for every request.
    newest: Option<Dot>,
    /// Requests before this time get no dot of their own.
    busy_until: Time,
    /// Runs ahead by [`Self::GAP`] for each dot, as a GCRA's deadline does.
    paid_until: Time,
}

impl Default for DotSampler {
    fn default() -> Self {
        Self::new(1)
    }
}

impl DotSampler {
    pub fn new(pace: u64) -> Self {
        Self {
            pace,
            older: VecDeque::new(),
            newest: None,
            busy_until: Time::ZERO,
            paid_until: Time::ZERO,
        }
    }

    fn paced(&self, span: Span) -> Span {
        Span((span.clamped() * self.pace).into())
    }

    /// Adds so many requests to the newest dot.
    pub(super) fn swell(&mut self, count: u64) {
        self.newest
            .iter_mut()
            .for_each(|last| last.weight = last.weight.saturating_add(count as u32));
    }
    /// The longest that a dot is on screen before or after the gate.
    pub const FLIGHT: Span = Span::from_millis(1400);
    /// The time between the dots of dense traffic.
    pub const GAP: Span = Span::from_millis(35);
    /// A burst of 30 is drawn whole.
    const SLACK: Span = Span(29 * Self::GAP.0);

    /// Nanoseconds within which two dots can't be told apart.
    const BLUR: u64 = 300_000;

    /// Says whether the request got a dot of its own.
    #[inline(always)]
    pub fn note(&mut self, index: u64, at: Time) -> bool {
        match &mut self.newest {
            Some(last) if at.0 < self.busy_until.0 => last.weight = last.weight.saturating_add(1),
            Some(last) if (1..Self::BLUR * self.pace).contains(&at.0.wrapping_sub(last.at.0)) => {
                // A flood has begun. Its first 30 would be drawn on one spot.
                self.busy_until = last.at + Span((Self::GAP.clamped() * self.pace).into());
                last.weight = last.weight.saturating_add(1);
            }
            _ => {
                self.add(index, at);
                return true;
            }
        }
        false
    }

    fn add(&mut self, index: u64, at: Time) {
        self.paid_until = self.paid_until.max(at) + self.paced(Self::GAP);
        self.busy_until = self.paid_until - self.paced(Self::SLACK);
        let close =
            self.newest.filter(|last| at.since(last.at) <= self.paced(Span::from_millis(90)));
        let crowd = close.map_or(0, |last| last.crowd.wrapping_add(1));
        let pile = close.filter(|last| last.at == at).map_or(0, |last| last.pile + 1);
        if let Some(last) = self.newest.replace(Dot { index, at, weight: 1, crowd, pile }) {
            self.older.push_back(last);
        }
        while self
            .older
            .front()
            .is_some_and(|first| at.since(first.at).0 > 2 * self.paced(Self::FLIGHT).0)
        {
            self.older.pop_front();
        }
    }

    /// Oldest first.
    pub fn dots(&self) -> impl DoubleEndedIterator<Item = &Dot> {
        self.older.iter().chain(&self.newest)
    }
}
