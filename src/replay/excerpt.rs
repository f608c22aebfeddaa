//! One bucket's requests around a moment, for the gate to play.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Replay;
use super::log::{LogEntry, SECOND};
use super::run::{Ends, decide};
use crate::limiter::{Family, Invalid, Limiter, Span, Switches, Time};
use crate::policy::{Enforcer, Limit, PolicyDecision, Route};

/// The most requests that can be played on each side of the moment.
const EACH_SIDE: usize = 50_000;

/// The requests that share one bucket, around one of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Stretch"))]
pub struct LogExcerpt {
    /// The number of the limit that the bucket belongs to.
    pub limit: usize,
    /// Who sent the request that the excerpt is about.
    pub client: String,
    /// That request's place among the arrivals. Those before it bring the bucket to its level.
    pub focus: usize,
    /// How many of the first arrivals are there only for that. Of so early ones, just those that passed are kept.
    pub history: usize,
    /// Seconds, nanoseconds and cost, as stamped: JSON numbers can't hold nanoseconds since 1970.
    pub arrivals: Vec<(u64, u32, u32)>,
}

impl LogExcerpt {
    /// The time and the cost of each arrival.
    pub fn requests(&self) -> impl Iterator<Item = (Time, u64)> {
        let time = |seconds: u64, nanos: u32| Time(seconds * SECOND + u64::from(nanos));
        self.arrivals.iter().map(move |&(seconds, nanos, cost)| (time(seconds, nanos), cost.into()))
    }

    /// When the request that it is about arrived.
    pub fn moment(&self) -> Time {
        self.requests().nth(self.focus).map_or_default(|(time, _)| time)
    }
}

/// The fewest of a bucket's requests that leave it as all of them do.
struct BucketHistory {
    limiter: Limiter,
    /// How long a request can matter for, where that is bounded.
    memory: Option<Span>,
    needed: VecDeque<(Time, u64)>,
}

impl BucketHistory {
    fn new(limit: &Limit) -> Self {
        let two_windows = Span(2 * limit.quota.window.0);
        let is_plain = limit.real.is_none() && limit.quota.switches == Switches::OFF;
        let memory = (limit.algorithm.family == Family::Window && is_plain).then_some(two_windows);
        Self { limiter: limit.limiter(), memory, needed: VecDeque::new() }
    }

    fn add(&mut self, time: Time, cost: u64) {
        if self.limiter.is_fresh(time) {
            self.needed.clear();
        }
        let is_forgotten =
            |(old, _): &mut (Time, u64)| self.memory.is_some_and(|span| time.since(*old) > span);
        while self.needed.pop_front_if(is_forgotten).is_some() {}
        if self.limiter.admit(time, cost).passes() || self.limiter.records_refusals() {
            self.needed.push_back((time, cost));
        }
    }
}

impl Replay {
    /// The excerpt about the first request within `during` that is delayed or rejected, or else
    /// that a dry run would reject, or else the first from then on. With `client`, only that
    /// client's requests are looked at.
    pub fn excerpt(
        &self,
        during: std::ops::Range<Time>,
        client: Option<&str>,
    ) -> Result<LogExcerpt, Invalid> {
        let log = &*self.log;
        let client = client.map(|name| log.clients.position(name));
        let (mut found, mut would_reject) = (None, None);
        for (index, route, decision) in self.decisions() {
            let LogEntry { time, client: sender, .. } = log.entries[index];
            if time >= during.end && found.is_some() {
                break;
            }
            if time >= during.start && client.is_none_or(|id| id == Some(sender)) {
                let about = |limit| (index, limit);
                if decision.by.is_some() {
                    (found, would_reject) = (decision.by.map(about), None);
                    break;
                }
                would_reject = would_reject.or(decision.would_reject.map(about));
                found = found.or(self.policy.chain(route).last().map(about));
            }
        }
        let (focus, limit) = would_reject
            .or(found)
            .ok_or_else(|| Invalid::new("No request meets a limit from that moment on"))?;

        if self.policy.limits()[limit].concurrency().is_some() {
            return Err(Invalid::value(
                &self.policy.limits()[limit].name,
                "limits concurrency, and the gate shows only rates",
            ));
        }
        let key = self.policy.limits()[limit].key;
        let mut history = BucketHistory::new(&self.policy.limits()[limit]);
        let (mut arrivals, mut before) = (VecDeque::new(), 0);
        let (bucket, unit) = (log.sparse_bucket(key, focus), self.policy.unit_of(limit));
        for (index, route, decision) in self.decisions() {
            let shares_bucket = log.sparse_bucket(key, index) == bucket
                && self
                    .policy
                    .chain(route)
                    .any(|met| self.policy.zone_of(met) == self.policy.zone_of(limit));
            // What another limit refused took nothing from this one.
            if !shares_bucket || (!decision.verdict.passes() && decision.by != Some(limit)) {
                continue;
            }
            arrivals.push_back((log.entries[index].time, self.requests.cost(unit, index)));
            if index < focus && before == EACH_SIDE {
                arrivals.pop_front().into_iter().for_each(|(time, cost)| history.add(time, cost));
            } else if index < focus {
                before += 1;
            } else if arrivals.len() == before + EACH_SIDE {
                break;
            }
        }
        let client = log.clients.name(log.entries[focus].client).into();
        let earlier = history.needed.len();
        let arrivals = history.needed.into_iter().chain(arrivals);
        let arrivals =
            arrivals.map(|(time, cost)| (time.0 / SECOND, (time.0 % SECOND) as u32, cost as u32));
        Ok(LogExcerpt {
            limit,
            client,
            focus: earlier + before,
            history: earlier,
            arrivals: arrivals.collect(),
        })
    }

    /// Each request's number and route, with its decision as stamped.
    fn decisions(&self) -> impl Iterator<Item = (usize, Route, PolicyDecision)> {
        let (mut enforcer, mut ends) = (Enforcer::new(self.policy.clone()), Ends::default());
        self.log.entries.iter().enumerate().map(move |(index, entry)| {
            (
                index,
                self.requests.route(index),
                decide(
                    &mut enforcer,
                    &mut ends,
                    &self.log,
                    &self.requests,
                    index,
                    entry.time,
                    false,
                ),
            )
        })
    }
}
