//! A recommended limit for each route of a policy.

use serde::{Deserialize, Serialize};

use super::{Frontier, FrontierPoint, Goal, GroupCounts, Replay};
use crate::limiter::Invalid;
use crate::policy::{Key, Route};

/// Only the busiest get one.
const MOST_ROUTES: usize = 50;
/// A burst that takes longer than this to refill, in seconds, is more of a quota.
const LONGEST_REFILL: f64 = 60.0;

/// A route's requests, what the policy did to them, and a token bucket that would meet a goal on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RouteAdvice {
    #[serde(flatten)]
    pub counts: GroupCounts,
    /// Those of the route's present limit, or else `client` and no unit.
    pub key: Key,
    pub unit: Option<String>,
    /// The slowest round rate whose smallest burst refills within a minute, or else the fastest.
    pub recommended: Option<FrontierPoint>,
}

/// The requests that a piece of advice is about.
#[derive(Clone, Copy)]
enum Subject {
    /// Those that meet this limit.
    Limit(usize),
    /// Those on the same route as this, which has no limit of its own.
    Unlimited(Route),
}

/// Finds the advice for each layer and route that had requests, in short steps. A route with a list
/// of limits gets advice for each.
pub struct RouteAdvisor {
    replay: Replay,
    goal: Goal,
    left_out: Vec<String>,
    /// The last is next.
    subjects: Vec<(Subject, GroupCounts)>,
    count: usize,
    current: Option<(RouteAdvice, Frontier)>,
}

impl RouteAdvisor {
    /// Finishes the replay. `left_out` names clients that the goal is not about.
    pub fn new(mut replay: Replay, goal: Goal, left_out: Vec<String>) -> Self {
        replay.finish();
        let limits = replay.limits();
        let of_limit = |limit: usize| (Subject::Limit(limit), limits[limit].clone());
        let mut subjects = Vec::from_iter((0..replay.policy.layers().len()).map(of_limit));
        for (route, counts) in replay.routes().into_iter().filter(|(route, _)| !route.is_exempt()) {
            match route.limits().len() {
                0 => subjects.push((Subject::Unlimited(route), counts)),
                1 => subjects.push((Subject::Limit(route.limits().start), counts)),
                _ => subjects.extend(route.limits().map(of_limit)),
            }
        }
        // A rate is no advice for a limit on concurrency.
        subjects.retain(|(subject, _)| !matches!(*subject, Subject::Limit(limit) if replay.policy.limits()[limit].concurrency().is_some()));
        let mut busiest = Vec::from_iter(subjects.iter().map(|(_, counts)| counts.requests));
        busiest.sort_unstable_by(|a, b| b.cmp(a));
        let least = busiest.get(MOST_ROUTES - 1).copied().unwrap_or(0).max(1);
        subjects.retain(|(_, counts)| counts.requests >= least);
        subjects.truncate(MOST_ROUTES);
        subjects.reverse();
        Self { replay, goal, left_out, count: subjects.len(), subjects, current: None }
    }

    /// The share that is done: 1 at the end.
    pub fn progress(&self) -> f64 {
        1.0 - (self.subjects.len() + usize::from(self.current.is_some())) as f64
            / self.count.max(1) as f64
    }

    /// Tries one more rate, and gives a route's advice if that completes it.
    pub fn step(&mut self) -> Result<Option<RouteAdvice>, Invalid> {
        let Some((advice, frontier)) = &mut self.current else {
            self.current = self
                .subjects
                .pop()
                .map(|(subject, counts)| self.start(subject, counts))
                .transpose()?;
            return Ok(None);
        };
        let suits = |point: &FrontierPoint| {
            advice.recommended.is_none() || point.burst as f64 <= point.per_second * LONGEST_REFILL
        };
        Ok(match frontier.next().filter(suits) {
            Some(point) => {
                advice.recommended = Some(point);
                None
            }
            None => self.current.take().map(|(advice, _)| advice),
        })
    }

    fn start(
        &self,
        subject: Subject,
        counts: GroupCounts,
    ) -> Result<(RouteAdvice, Frontier), Invalid> {
        let Replay { log, policy, requests, .. } = &self.replay;
        let is_about = |&(route, _): &(Route, u64)| match subject {
            Subject::Limit(limit) => policy.chain(route).any(|met| met == limit),
            Subject::Unlimited(own) => !route.is_exempt() && route.entry() == own.entry(),
        };
        let included = Vec::from_iter(requests.routes.iter().map(is_about));
        let (key, unit) = match subject {
            Subject::Limit(limit) => (policy.limits()[limit].key, policy.unit_of(limit)),
            Subject::Unlimited(_) => (Key::Client, None),
        };
        let includes = |index| included[requests.place(index)];
        let frontier =
            Frontier::of_part(log, self.goal, key, &self.left_out, requests.costs(unit), includes)?;
        let unit = unit.map(|unit| policy.units()[unit].to_string());
        Ok((RouteAdvice { counts, key, unit, recommended: None }, frontier))
    }
}
