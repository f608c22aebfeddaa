//! The places that requests hold under concurrency limits, from when they pass until they end.

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::{Enforcer, UnitRequest};
use crate::limiter::Time;
use crate::policy::{Key, PolicyDecision, Route};

/// A limit's buckets by their place in the enforcer, and the key of one of them.
type Place = (usize, u64);

#[derive(Clone, Default)]
pub(super) struct InFlight {
    /// Those that the request which is being decided takes if it passes.
    free: Vec<Place>,
    /// By a request's id, and a count from 0.
    held: HashMap<(u64, usize), Place, FixedState>,
}

impl InFlight {
    pub fn bytes(&self) -> u64 {
        (self.held.capacity() * size_of::<((u64, usize), Place)>()) as u64
    }
}

impl Enforcer {
    /// [`admit`](Self::admit), for a request that holds a place under each concurrency limit until
    /// [`end`](Self::end) is called with its `id`. No two requests in flight may have one id.
    #[inline]
    pub fn begin<'a>(
        &mut self,
        id: u64,
        now: Time,
        request: impl Into<UnitRequest<'a>>,
    ) -> PolicyDecision {
        let request = request.into();
        let bucket = |key: Key| key.bucket(&request.request.who);
        self.holding(id, &request.request.route, bucket, |enforcer| enforcer.admit(now, request))
    }

    /// Whether its policy has a concurrency limit.
    pub(crate) fn counts_in_flight(&self) -> bool {
        self.in_flight.is_some()
    }

    /// Notes the places that `decide` takes for a request.
    #[inline(always)]
    pub(crate) fn holding(
        &mut self,
        id: u64,
        route: &Route,
        bucket: impl Fn(Key) -> u64,
        decide: impl FnOnce(&mut Self) -> PolicyDecision,
    ) -> PolicyDecision {
        if self.counts_in_flight() {
            self.find_free(*route, &bucket);
        }
        let decision = decide(self);
        if let Some(in_flight) = self.in_flight.as_mut().filter(|_| decision.verdict.passes()) {
            for (count, &place) in in_flight.free.iter().enumerate() {
                in_flight.held.insert((id, count), place);
            }
        }
        decision
    }

    /// A dry run that is full gives a request no place, though it passes.
    #[inline(never)]
    fn find_free(&mut self, route: Route, bucket: &dyn Fn(Key) -> u64) {
        let Some(in_flight) = &mut self.in_flight else { return };
        in_flight.free.clear();
        for limit in self.policy.chain(route) {
            if self.policy.limits()[limit].concurrency().is_some() {
                let buckets = &mut self.buckets[self.places[limit]];
                let key = bucket(buckets.key);
                if buckets.check(key, Time::ZERO, 1).passes() {
                    let zone = buckets.mirrors.iter().chain([&self.places[limit]]);
                    in_flight.free.extend(zone.map(|&place| (place, key)));
                }
            }
        }
    }

    /// Frees the places that a request holds, if it holds any.
    #[inline]
    pub fn end(&mut self, id: u64) {
        let Some(in_flight) = &mut self.in_flight else { return };
        for (place, key) in (0..).map_while(|count| in_flight.held.remove(&(id, count))) {
            let slot = self.buckets[place].find(key);
            self.buckets[place].table.release(slot);
        }
    }
}
