//! The service behind the gate: its workers and its queue, first come first served.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::random::Random;
use crate::limiter::{Span, Time};

/// The most workers of a service, and the most requests that pools of clients keep in flight.
pub const MAX_WORKERS: u32 = 100_000;

/// A scenario's `service`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Service {
    /// Without a bound, nothing waits.
    pub workers: Option<u32>,
    pub time: ServiceTime,
    /// The most requests that may wait for a worker.
    pub queue: Option<u64>,
}

/// How long a worker takes over a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ServiceTime {
    /// Evenly from the least to the most, which may be the same.
    Between(Span, Span),
    /// Exponentially, with this mean.
    Mean(Span),
}

impl Default for ServiceTime {
    fn default() -> Self {
        Self::Between(Span::ZERO, Span::ZERO)
    }
}

impl ServiceTime {
    /// What it comes to on average.
    pub fn mean(self) -> Span {
        match self {
            Self::Between(least, most) => Span(least.0.midpoint(most.0)),
            Self::Mean(mean) => mean,
        }
    }

    #[inline]
    fn draw(self, random: &mut Random) -> Span {
        let nanos = match self {
            Self::Between(least, most) if least == most => least.clamped(),
            Self::Between(least, most) => {
                least.clamped() + random.below(most.clamped() - least.clamped() + 1)
            }
            Self::Mean(mean) => (random.exponential() * mean.clamped() as f64 + 0.5) as u64,
        };
        Span(nanos.into())
    }
}

/// A service at work. Nothing overtakes a request, so its start and end are known as it arrives.
#[derive(Clone)]
pub struct Workers {
    settings: Service,
    random: Random,
    /// When each busy worker has done all that has arrived, among times that have gone by.
    free_at: BinaryHeap<Reverse<Time>>,
    /// More of those. They are put in order only when a request has to wait.
    unordered: Vec<Time>,
    /// The requests that are being worked on or wait.
    present: u64,
    /// When that last changed.
    changed: Time,
    /// The nanoseconds until then, summed over the busy workers and over the requests present.
    integrals: [u128; 2],
}

impl Workers {
    pub fn new(settings: Service, random: Random) -> Self {
        let (free_at, unordered) = Default::default();
        Self {
            settings,
            random,
            free_at,
            unordered,
            present: 0,
            changed: Time::ZERO,
            integrals: [0; 2],
        }
    }

    #[inline]
    pub fn busy(&self) -> u64 {
        self.settings.workers.map_or(self.present, |workers| self.present.min(workers.into()))
    }

    #[inline]
    pub fn waiting(&self) -> u64 {
        self.present - self.busy()
    }

    /// A length of work, such as a request takes.
    #[inline]
    pub fn draw_time(&mut self) -> Span {
        self.settings.time.draw(&mut self.random)
    }

    /// Takes a request in and says when its work ends, unless it is dropped.
    #[inline]
    pub fn arrive(&mut self, now: Time) -> Option<Time> {
        let Service { workers, queue, .. } = self.settings;
        if workers
            .zip(queue)
            .is_some_and(|(workers, queue)| self.present >= u64::from(workers) + queue)
        {
            return None;
        }
        self.count_until(now);
        self.present += 1;
        let work = self.draw_time();
        let Some(workers) = workers.map(|workers| workers as usize) else {
            return Some(now + work);
        };
        if self.waiting() == 0 {
            if self.unordered.len() >= 4 * workers {
                self.unordered.retain(|&end| end > now);
            }
            return Some(*self.unordered.push_mut(now + work));
        }
        self.free_at.extend(self.unordered.drain(..).filter(|&end| end > now).map(Reverse));
        // A worker that ends just now may not have been seen to leave.
        self.free_at.extend((self.free_at.len()..workers).map(|_| Reverse(now)));
        while self.free_at.len() > workers {
            self.free_at.pop();
        }
        let mut worker = self.free_at.peek_mut().expect("every worker is busy");
        worker.0 = worker.0.max(now) + work;
        Some(worker.0)
    }

    #[inline]
    pub fn leave(&mut self, now: Time) {
        self.count_until(now);
        self.present -= 1;
    }

    #[inline]
    fn integrals_at(&self, now: Time) -> [u128; 2] {
        let ([busy, present], span) =
            (self.integrals, u128::from(now.since(self.changed).clamped()));
        [busy + span * u128::from(self.busy()), present + span * u128::from(self.present)]
    }

    #[inline]
    fn count_until(&mut self, now: Time) {
        (self.integrals, self.changed) = (self.integrals_at(now), now);
    }

    /// The mean number of busy workers, and of requests present, from the start until `now`.
    pub fn means(&self, now: Time) -> [f64; 2] {
        self.integrals_at(now).map(|integral| integral as f64 / now.0.max(1) as f64)
    }
}
