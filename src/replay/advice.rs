//! A recommended limit for each route of a policy.

use serde::{Deserialize, Serialize};

use super::{Frontier, FrontierPoint, Goal, GroupCounts, Replay};
use crate::limiter::Invalid;
use crate::policy::{Key, Route};
use crate::report::top;

/// Only the busiest get one.
const MOST_ROUTES: usize = 50;
/// A burst that takes longer than this to refill, in seconds, is more of a quota.
const LONGEST_REFILL: f64 = 60.0;

/// A route's requests, what the policy did to them, and a setting that would meet a goal on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct RouteAdvice {
    #[serde(flatten)]
    pub counts: GroupCounts,
    /// The limit's number in the policy: of an nginx zone, the first. A route may have none.
    pub limit: Option<usize>,
    /// Those of that limit, or else `client` and no unit.
    pub key: Key,
    pub unit: Option<String>,
    /// For a window, the limit at its present length. For a bucket, the slowest round rate whose
    /// burst refills within a minute, or else the fastest.
    pub recommended: Option<FrontierPoint>,
}

/// The requests that a piece of advice is about.
#[derive(Clone, Copy, PartialEq)]
enum Subject {
    /// Those that meet this limit, or another of its zone.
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
        let (policy, mut subjects) = (&replay.policy, Vec::<(Subject, GroupCounts)>::new());
        let mut add = |subject: Subject, counts: GroupCounts| match subjects
            .iter_mut()
            .find(|known| policy.shares_state() && known.0 == subject)
        {
            Some((_, zone)) => {
                zone.name += &format!(", {}", counts.name);
                zone.requests += counts.requests;
                zone.delayed += counts.delayed;
                zone.rejected += counts.rejected;
                zone.would_reject += counts.would_reject;
            }
            None => subjects.push((subject, counts)),
        };
        let routes = replay.routes().into_iter().filter(|(route, _)| !route.is_exempt());
        let layers = (0..policy.layers().len()).map(|layer| (layer..layer + 1, None));
        for (own, route) in layers.chain(routes.map(|route| (route.0.limits(), Some(route)))) {
            if let Some((route, counts)) = route.filter(|_| own.is_empty() && policy.has_routes()) {
                add(Subject::Unlimited(route), counts);
            }
            // A rate is no advice for a limit on concurrency.
            for limit in own.filter(|&limit| policy.limits()[limit].concurrency().is_none()) {
                add(Subject::Limit(policy.zone_of(limit)), limits[limit].clone());
            }
        }
        let mut busiest = top(subjects.iter().map(|(_, counts)| counts.requests), MOST_ROUTES);
        busiest.sort_unstable();
        let subjects =
            Vec::from_iter(busiest.iter().rev().map(|&place| subjects[place as usize].clone()));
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
            Subject::Limit(limit) => policy.chain(route).any(|met| policy.zone_of(met) == limit),
            Subject::Unlimited(own) => !route.is_exempt() && route.entry() == own.entry(),
        };
        let included = Vec::from_iter(requests.routes.iter().map(is_about));
        let (number, limit) = match subject {
            Subject::Limit(number) => (Some(number), policy.limits()[number].clone()),
            Subject::Unlimited(_) => (None, Frontier::token_bucket(Key::Client)),
        };
        let costs = requests.costs(number.and_then(|number| policy.unit_of(number)));
        let includes = |index| included[requests.place(index)];
        let mut frontier =
            Frontier::of_part(log, self.goal, &limit, &self.left_out, costs, includes)?;
        frontier.keep_window();
        let (key, unit) = (limit.key, limit.unit.map(|unit| unit.to_string()));
        Ok((RouteAdvice { counts, limit: number, key, unit, recommended: None }, frontier))
    }
}
