//! A log, sent through a policy.

use std::ops::Range;
use std::rc::Rc;

use super::spread::SpreadTimes;
use super::{Log, ReplayReport, ReplayTotals};
use crate::limiter::{Invalid, Outcome, SlotRequest, Span, Time, Verdict};
use crate::policy::{Enforcer, Policy, PolicyDecision, Request, Route};
use crate::report::Tally;

/// Requests in a step: a few milliseconds' worth.
const STEP: usize = 1 << 16;
/// So many requests stay in the processor's nearest cache.
const BATCH: usize = 512;

/// One replay, on both readings if the log is in whole seconds.
///
/// ```
/// use ratelab::config::read_policy;
/// use ratelab::replay::{FieldMapping, Log, Replay};
///
/// let log = Log::read(b"time\n1700000000\n1700000000\n", FieldMapping::default())?;
/// let policy = read_policy("rate_limiter: { default: { rate: 2, burst: 1 } }")?;
/// let totals = Replay::new(log, policy)?.report().totals;
/// assert_eq!((totals.rejected, totals.rejected_if_spread), (1, Some(0)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Replay {
    pub(super) log: Rc<Log>,
    pub(super) policy: Rc<Policy>,
    pub(super) requests: Requests,
    pub(super) stamped: Pass,
    pub(super) spread: Option<(Pass, SpreadTimes)>,
}

/// The log's requests as the policy sees them.
pub(super) struct Requests {
    log: Rc<Log>,
    /// By path; empty if the policy has no routes.
    routes: Vec<Route>,
    default_route: Route,
}

/// One reading of the log.
pub(super) struct Pass {
    enforcer: Enforcer,
    /// Whether it has every bucket of the log, which is faster than keeping only those in use.
    dense: bool,
    pub results: PassResults,
}

pub(super) struct PassResults {
    /// By request, for those decided so far.
    pub outcomes: Vec<Outcome>,
    /// The numbers of those that passed only because a limit is a dry run, in order.
    pub would_reject: Vec<u32>,
    /// By limit: what it delayed or refused. The count of the accepted means nothing.
    pub by_limit: Vec<Tally>,
    pub longest_delay: Span,
}

impl Replay {
    /// Fails if the policy needs a field that the log lacks.
    pub fn new(log: impl Into<Rc<Log>>, policy: Policy) -> Result<Self, Invalid> {
        let (log, policy) = (log.into(), Rc::new(policy));
        log.check_policy(&policy)?;
        let paths = log.paths.iter().filter(|_| policy.has_routes());
        let routes = paths.map(|path| policy.route(path)).collect();
        let requests = Requests { log: log.clone(), routes, default_route: policy.default_route() };
        let dense = log.fits_all_buckets(&policy);
        let pass = || Pass {
            enforcer: Enforcer::with_buckets(policy.clone(), |key| {
                dense.then(|| log.bucket_count(key))
            }),
            dense,
            results: PassResults {
                outcomes: Vec::with_capacity(log.entries.len()),
                would_reject: Vec::new(),
                by_limit: vec![Tally::default(); policy.limits().len()],
                longest_delay: Span::ZERO,
            },
        };
        let spread = log.summary.whole_seconds.then(|| (pass(), SpreadTimes::default()));
        Ok(Self { stamped: pass(), spread, requests, log, policy })
    }

    /// Decides some more requests, and returns the share of all that is done: 1 at the end.
    pub fn step(&mut self) -> f64 {
        let Self { log, policy, requests, stamped, spread } = self;
        let start = stamped.results.outcomes.len();
        let step = STEP.div_ceil(policy.layers().len() + 1);
        let end = log.entries.len().min(start + step);
        stamped.decide(requests, start..end, |index| log.entries[index].time);
        if let Some((pass, spread)) = spread {
            pass.decide(requests, start..end, |index| spread.time(log, index));
        }
        end as f64 / log.entries.len() as f64
    }

    pub(super) fn finish(&mut self) {
        while self.step() < 1.0 {}
    }

    /// Runs to the end, and counts.
    pub fn totals(&mut self) -> ReplayTotals {
        self.finish();
        self.count(&self.stamped.results.by_client(&self.log))
    }

    /// Runs to the end, and says who was refused, when and where.
    pub fn report(&mut self) -> ReplayReport {
        self.finish();
        self.break_down()
    }
}

impl Requests {
    #[inline]
    pub fn route(&self, path: u32) -> Route {
        self.routes.get(path as usize).copied().unwrap_or(self.default_route)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Request {
        let (log, route) = (&self.log, self.route(self.log.entries[index].path));
        Request { route, who: log.identity(index), cost: log.cost(index) }
    }
}

impl Pass {
    fn decide(
        &mut self,
        requests: &Requests,
        range: Range<usize>,
        time: impl FnMut(usize) -> Time,
    ) {
        if self.dense && self.enforcer.policy().is_simple() {
            return self.decide_in_batches(requests, range, time);
        }
        let (log, Self { enforcer, dense, results }) = (&*requests.log, self);
        let route = |index: usize| requests.route(log.entries[index].path);
        let buckets = |index: usize| move |key| u64::from(log.bucket(key, index));
        if !*dense {
            results.add(log, range, time, |index, now| enforcer.admit(now, &requests.get(index)));
        } else {
            results.add(log, range, time, |index, now| {
                let (policy, mut states) = enforcer.states(now, log.cost(index), buckets(index));
                policy.decide(route(index), &mut states)
            });
        }
    }

    /// With one limit to a request, no limit depends on another, so each decides its own in a batch.
    #[inline(never)]
    fn decide_in_batches(
        &mut self,
        requests: &Requests,
        range: Range<usize>,
        mut time: impl FnMut(usize) -> Time,
    ) {
        let (log, Self { enforcer, results, .. }) = (&*requests.log, self);
        let mut batches =
            Vec::from_iter(enforcer.policy().limits().iter().map(|limit| (limit.key, Vec::new())));
        results.outcomes.resize(range.end, Outcome::Accepted);
        let batch = BATCH.max(batches.len());
        for start in range.clone().step_by(batch) {
            for index in start..range.end.min(start + batch) {
                let (now, cost) = (time(index), log.cost(index) as u32);
                if let Some(limit) = requests.route(log.entries[index].path).limit()
                    && cost > 0
                {
                    let (key, batch) = &mut batches[limit];
                    batch.push(SlotRequest {
                        now,
                        slot: log.bucket(*key, index),
                        cost,
                        number: index as u32,
                        outcome: Outcome::Accepted,
                    });
                }
            }
            for (limit, (_, batch)) in
                batches.iter_mut().enumerate().filter(|(_, (_, batch))| !batch.is_empty())
            {
                results.longest_delay =
                    results.longest_delay.max(enforcer.table(limit).admit_all(batch));
                let (mut delayed, mut rejected) = (0, 0);
                for &SlotRequest { number, outcome, .. } in batch.iter() {
                    results.outcomes[number as usize] = outcome;
                    delayed += u64::from(outcome == Outcome::Delayed);
                    rejected += u64::from(outcome == Outcome::Rejected);
                }
                results.by_limit[limit].counts[Outcome::Delayed] += delayed;
                results.by_limit[limit].counts[Outcome::Rejected] += rejected;
                batch.clear();
            }
        }
    }
}

impl PassResults {
    #[inline(always)]
    fn add(
        &mut self,
        log: &Log,
        range: Range<usize>,
        mut time: impl FnMut(usize) -> Time,
        mut admit: impl FnMut(usize, Time) -> PolicyDecision,
    ) {
        self.outcomes.extend(range.map(|index| {
            let now = time(index);
            // A cost of 0, as for a response of no bytes, takes nothing and so needs nothing.
            let decision =
                if log.cost(index) == 0 { PolicyDecision::ACCEPTED } else { admit(index, now) };
            Tally::count_by_limit(&mut self.by_limit, &decision);
            if decision.would_reject.is_some() {
                self.would_reject.push(index as u32);
            }
            if let Verdict::Delayed(delay) = decision.verdict {
                self.longest_delay = self.longest_delay.max(delay);
            }
            decision.verdict.outcome()
        }));
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::config::read_policy;
    use crate::limiter::ALGORITHMS;
    use crate::policy::Key;
    use crate::replay::FieldMapping;
    use crate::sim::random::Random;

    #[test]
    fn keeping_only_the_buckets_in_use_changes_no_result() {
        let mut random = Random::new(1, 0);
        let mut text = String::from("time,ip,path,user,tenant,api_key\n");
        for line in 0..500 {
            let mut name = || ["-", "a", "b", "c"][random.below(4) as usize];
            let [ip, path, user, tenant, key] = std::array::from_fn(|_| name());
            writeln!(text, "{},c{ip},/{path},{user},{tenant},{key}", line / 40).unwrap();
        }
        let log = Rc::new(Log::read(text.as_bytes(), FieldMapping::default()).unwrap());
        for (key, algorithm) in Key::ALL.iter().zip(ALGORITHMS.iter().cycle()) {
            for layers in ["", "{ name: all, key: global, rate: 20, burst: 30 }"] {
                let limit =
                    format!("{{ key: {}, algorithm: {}, rate: 1 }}", key.id(), algorithm.id);
                let text = format!("rate_limiter: {{ default: {limit}, layers: [{layers}] }}");
                let start = || Replay::new(log.clone(), read_policy(&text).unwrap()).unwrap();
                let (mut numbered, mut keyed) = (start(), start());
                assert!(numbered.stamped.dense);
                keyed.stamped.dense = false;
                keyed.stamped.enforcer = Enforcer::new(keyed.policy.clone());
                assert!(numbered.totals().rejected > 0, "{text}");
                assert_eq!(numbered.report(), keyed.report(), "{text}");
            }
        }
    }
}
