//! One bucket's requests around a moment, for the gate to play.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Replay;
use super::log::SECOND;
use crate::limiter::{Invalid, Time};
use crate::policy::{Enforcer, PolicyDecision, Request};

/// The most requests kept on each side of the moment.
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

impl Replay {
    /// The excerpt about the first request within `during` that is delayed or rejected, or else
    /// that a dry run would reject, or else the first from then on. With `client`, only that
    /// client's requests are looked at.
    pub fn stretch(
        &self,
        during: std::ops::Range<Time>,
        client: Option<&str>,
    ) -> Result<LogExcerpt, Invalid> {
        let log = &*self.log;
        let client = client.map(|name| log.clients.find(name));
        let (mut found, mut would_reject) = (None, None);
        for (index, request, decision) in self.decisions() {
            let time = log.entries[index].time;
            if time >= during.end && found.is_some() {
                break;
            }
            if time >= during.start && client.is_none_or(|id| id == Some(request.who.client)) {
                let about = |limit| (index, request, limit);
                if decision.by.is_some() {
                    (found, would_reject) = (decision.by.map(about), None);
                    break;
                }
                would_reject = would_reject.or(decision.would_reject.map(about));
                found = found.or(self.policy.chain(request.route).last().map(about));
            }
        }
        let (focus, about, limit) = would_reject
            .or(found)
            .ok_or_else(|| Invalid::new("No request meets a limit from that moment on"))?;

        let key = self.policy.limits()[limit].key;
        let (mut arrivals, mut before) = (VecDeque::new(), 0);
        for (index, request, decision) in self.decisions() {
            let shares_bucket = key.bucket(&request.who) == key.bucket(&about.who)
                && self.policy.chain(request.route).any(|met| met == limit);
            // What another limit refused took nothing from this one.
            if !shares_bucket || (!decision.verdict.passes() && decision.by != Some(limit)) {
                continue;
            }
            let nanos = log.entries[index].time.0;
            arrivals.push_back((nanos / SECOND, (nanos % SECOND) as u32, request.cost as u32));
            if index < focus && before == EACH_SIDE {
                arrivals.pop_front();
            } else if index < focus {
                before += 1;
            } else if arrivals.len() == before + EACH_SIDE {
                break;
            }
        }
        let client = log.clients.name(about.who.client).into();
        Ok(LogExcerpt { limit, client, focus: before, arrivals: arrivals.into() })
    }

    /// Each request that costs anything, with its decision as stamped.
    fn decisions(&self) -> impl Iterator<Item = (usize, Request, PolicyDecision)> {
        let mut enforcer = Enforcer::new(self.policy.clone());
        self.log.entries.iter().enumerate().filter_map(move |(index, entry)| {
            let request = self.requests.get(index);
            (request.cost > 0).then(|| (index, request, enforcer.admit(entry.time, &request)))
        })
    }
}
