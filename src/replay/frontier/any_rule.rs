//! A size with which any other rule meets the goal, found by replaying that rule.

use std::cmp::Reverse;

use super::{Frontier, FrontierPoint, Refused, Scale};
use crate::limiter::number::MAX_COUNT;

impl Frontier {
    /// Each bucket's place with all that it is asked for, the busiest first.
    pub(super) fn demands(&self) -> Vec<(u64, u32)> {
        let demand = |bucket| self.requests(bucket, false).map(|(_, cost, _)| cost).sum();
        let mut demands = Vec::from_iter(self.buckets.iter().map(demand).zip(0..));
        demands.sort_unstable_by_key(|&(demand, _)| Reverse(demand));
        demands
    }

    /// It meets the goal and one less doesn't. A still smaller size may.
    pub(super) fn point_by_replay(&mut self, scale: Scale) -> Option<FrontierPoint> {
        let demands = self.demands();
        let trial = |frontier: &mut Self, size| {
            let fresh = frontier.limit.resized(scale.rate(size)?, size).ok()?.limiter();
            // A bucket that is never asked for all that it starts with refuses nothing.
            let at_risk = &demands[..demands.partition_point(|it| it.0 >= fresh.capacity())];
            let limiter = || {
                let mut limiter = fresh.clone();
                move |time, cost| limiter.admit(time, cost).passes()
            };
            frontier.readings.iter().try_fold(Refused::default(), |worst, &spread| {
                Some(worst.or_worse(frontier.refusals(
                    at_risk.iter().map(|it| it.1),
                    spread,
                    limiter,
                )?))
            })
        };
        // A size that is much too small fails within a few requests, so doubling costs little.
        let sizes = (0..=MAX_COUNT.ilog2() + 1).map(|power| (1 << power).min(MAX_COUNT));
        let (size, refused) =
            sizes.into_iter().find_map(|size| Some((size, trial(self, size)?)))?;
        let (size, refused) = self.bisect((size / 2, size), refused, trial);
        self.point(scale.rate(size)?, size, refused, size == 1)
    }
}
