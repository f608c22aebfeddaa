//! A log, sent through a policy.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::rc::Rc;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::interner::number;
use super::requests::Requests;
use super::spread::SpreadTimes;
use super::{Log, ReplayReport, ReplayTotals};
use crate::limiter::{Invalid, Outcome, SlotRequest, Span, Time, Verdict};
use crate::policy::{Enforcer, Key, Policy, PolicyDecision};
use crate::report::Tally;

/// Requests in a step: a few milliseconds' worth.
const STEP: usize = 1 << 16;
/// So many requests stay in the processor's nearest cache.
const BATCH: usize = 512;
/// So many limits may each have a slot for every bucket.
const FEW_LIMITS: usize = 4;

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
    method: Method,
}

/// How requests are decided, fastest first.
enum Method {
    /// With at most one limit to a request, no limit depends on another, so each decides its own
    /// requests in batches.
    Batches(Batches),
    /// Each limit has every bucket of the log.
    Dense,
    /// Only the buckets in use are kept.
    Sparse,
}

struct Batches {
    /// By the requests' routes, the one limit.
    limits: Vec<Option<usize>>,
    /// By limit.
    waiting: Vec<Vec<SlotRequest>>,
    /// By limit, the slot of each bucket that it has met, unless it has a slot for every bucket.
    slots: Option<Vec<HashMap<u32, u32, FixedState>>>,
}

/// One reading of the log.
pub(super) struct Pass {
    enforcer: Enforcer,
    ends: Ends,
    pub results: PassResults,
}

/// Under a concurrency limit: when each request in flight ends, and its number.
pub(super) type Ends = BinaryHeap<Reverse<(Time, usize)>>;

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
        let fits = log.fits_all_buckets(&policy);
        Self::by_method(log, policy, fits)
    }

    /// `fits` says whether there is room for every limit to have every bucket.
    fn by_method(log: Rc<Log>, policy: Rc<Policy>, fits: bool) -> Result<Self, Invalid> {
        let requests = Requests::new(log.clone(), policy.clone())?;
        let (count, chains) =
            (policy.limits().len(), requests.routes.iter().map(|(route, _)| policy.chain(*route)));
        // Many routes seldom meet every client each, and no request can add more than one bucket.
        let numbers_slots = count > FEW_LIMITS && log.fits_a_bucket_each();
        let method = if (fits || numbers_slots)
            && !policy.has_dry_run()
            && !policy.shares_state()
            && !requests.limits_concurrency
            && chains.clone().all(|chain| chain.count() <= 1)
        {
            let slots = numbers_slots.then(|| vec![HashMap::default(); count]);
            Method::Batches(Batches {
                limits: chains.map(|mut chain| chain.next()).collect(),
                waiting: vec![Vec::new(); count],
                slots,
            })
        } else if fits {
            Method::Dense
        } else {
            Method::Sparse
        };
        let pass = || Pass {
            enforcer: match &method {
                Method::Sparse => Enforcer::new(policy.clone()),
                Method::Batches(Batches { slots: Some(_), .. }) => {
                    Enforcer::dense(policy.clone(), |_| 0)
                }
                _ => Enforcer::dense(policy.clone(), |key| log.bucket_count(key)),
            },
            ends: Ends::new(),
            results: PassResults {
                outcomes: Vec::with_capacity(log.entries.len()),
                would_reject: Vec::new(),
                by_limit: vec![Tally::default(); policy.limits().len()],
                longest_delay: Span::ZERO,
            },
        };
        let spread = log.summary.whole_seconds.then(|| (pass(), SpreadTimes::default()));
        Ok(Self { stamped: pass(), spread, requests, log, policy, method })
    }

    /// Decides some more requests, and returns the share of all that is done: 1 at the end.
    pub fn step(&mut self) -> f64 {
        let start = self.stamped.results.outcomes.len();
        let end = self.log.entries.len().min(start + STEP.div_ceil(self.policy.layers().len() + 1));
        let Self { log, requests, stamped, spread, method, .. } = self;
        if let Method::Batches(batches) = method {
            let size = (BATCH * batches.waiting.len()).min(STEP / 4);
            for start in (start..end).step_by(size) {
                batches.decide(
                    log,
                    requests,
                    start..end.min(start + size),
                    stamped,
                    spread.as_mut(),
                );
            }
        } else {
            let dense = matches!(method, Method::Dense);
            stamped.decide(log, requests, start..end, dense, |index| log.entries[index].time);
            if let Some((pass, spread)) = spread {
                pass.decide(log, requests, start..end, dense, |index| spread.time(log, index));
            }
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

impl Batches {
    #[inline(never)]
    fn decide(
        &mut self,
        log: &Log,
        requests: &Requests,
        range: Range<usize>,
        stamped: &mut Pass,
        spread: Option<&mut (Pass, SpreadTimes)>,
    ) {
        let policy = stamped.enforcer.policy();
        let by_limit = |(limit, of): (usize, &crate::policy::Limit)| {
            (of.key, requests.costs(policy.unit_of(limit)))
        };
        let by_limit = Vec::from_iter(policy.limits().iter().enumerate().map(by_limit));
        for index in range.clone() {
            let Some(limit) = self.limits[requests.place(index)] else { continue };
            let (key, costs) = by_limit[limit];
            let (now, slot, cost) = (
                log.entries[index].time,
                log.bucket(key, index),
                costs.get(index).copied().unwrap_or(1),
            );
            if cost > 0 {
                self.waiting[limit].push(SlotRequest {
                    now,
                    slot,
                    cost,
                    number: index as u32,
                    outcome: Outcome::Accepted,
                });
            }
        }
        for (batch, slots) in self.waiting.iter_mut().zip(self.slots.iter_mut().flatten()) {
            batch.iter_mut().for_each(|request| request.slot = number(slots, request.slot));
        }
        self.admit(stamped, range.end);
        if let Some((pass, spread)) = spread {
            let times = Vec::from_iter(range.clone().map(|index| spread.time(log, index)));
            self.waiting
                .iter_mut()
                .flatten()
                .for_each(|request| request.now = times[request.number as usize - range.start]);
            self.admit(pass, range.end);
        }
        self.waiting.iter_mut().for_each(Vec::clear);
    }

    /// Decides the waiting requests on one reading. All before `end` are then decided.
    #[inline(never)]
    fn admit(&mut self, Pass { enforcer, results, .. }: &mut Pass, end: usize) {
        results.outcomes.resize(end, Outcome::Accepted);
        for (limit, batch) in
            self.waiting.iter_mut().enumerate().filter(|(_, batch)| !batch.is_empty())
        {
            self.slots.iter().for_each(|slots| enforcer.table(limit).resize(slots[limit].len()));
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
        }
    }
}

impl Pass {
    /// Of many limits, each request meets too few for this to pay.
    #[inline(never)]
    fn prefetch(&mut self, log: &Log, range: Range<usize>) {
        let count = self.enforcer.policy().limits().len();
        for limit in (0..count).filter(|_| count <= FEW_LIMITS) {
            let key = self.enforcer.policy().limits()[limit].key;
            if key != Key::Global {
                let request = |index| SlotRequest {
                    slot: log.bucket(key, index),
                    now: Time::ZERO,
                    cost: 0,
                    number: 0,
                    outcome: Outcome::Accepted,
                };
                self.enforcer.table(limit).prefetch(&Vec::from_iter(range.clone().map(request)));
            }
        }
    }
    #[inline(never)]
    fn decide(
        &mut self,
        log: &Log,
        requests: &Requests,
        range: Range<usize>,
        dense: bool,
        mut time: impl FnMut(usize) -> Time,
    ) {
        for index in range.clone() {
            if dense && (index - range.start).is_multiple_of(BATCH) {
                self.prefetch(log, index..range.end.min(index + BATCH));
            }
            let decision = decide(
                &mut self.enforcer,
                &mut self.ends,
                log,
                requests,
                index,
                time(index),
                dense,
            );
            let results = &mut self.results;
            Tally::count_by_limit(&mut results.by_limit, &decision);
            if decision.would_reject.is_some() {
                results.would_reject.push(index as u32);
            }
            if let Verdict::Delayed(delay) = decision.verdict {
                results.longest_delay = results.longest_delay.max(delay);
            }
            results.outcomes.push(decision.verdict.outcome());
        }
    }
}

/// Decides one request. Unless the enforcer is `dense`, pairs of users and endpoints go unnumbered.
#[inline(always)]
pub(super) fn decide(
    enforcer: &mut Enforcer,
    ends: &mut Ends,
    log: &Log,
    requests: &Requests,
    index: usize,
    now: Time,
    dense: bool,
) -> PolicyDecision {
    let bucket = |key: Key| {
        if dense { log.bucket(key, index).into() } else { log.sparse_bucket(key, index) }
    };
    while let Some(&Reverse((_, ended))) = ends.peek().filter(|Reverse((end, _))| *end <= now) {
        enforcer.end(ended as u64);
        ends.pop();
    }
    let route = requests.route(index);
    let decision = enforcer.holding(
        index as u64,
        &route,
        bucket,
        #[inline(always)]
        |enforcer| {
            let (policy, mut states) =
                enforcer.states(now, |unit| requests.cost(unit, index), bucket);
            policy.decide(&route, &mut states)
        },
    );
    if requests.limits_concurrency && decision.verdict.passes() {
        ends.push(Reverse((now + decision.verdict.delay() + log.duration(index), index)));
    }
    decision
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::config::read_policy;
    use crate::limiter::ALGORITHMS;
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
            let routes = "routes: { /a: {}, /b: {}, /x: {}, /y: {} }";
            for more in ["", "layers: [{ name: all, key: global, rate: 20, burst: 30 }]", routes] {
                let limit =
                    format!("{{ key: {}, algorithm: {}, rate: 1 }}", key.id(), algorithm.id);
                let text = format!("rate_limiter: {{ default: {limit}, {more} }}");
                let start = |policy: Policy, fits| {
                    Replay::by_method(log.clone(), policy.into(), fits).unwrap()
                };
                let (mut numbered, mut keyed) = (
                    start(read_policy(&text).unwrap(), true),
                    start(read_policy(&text).unwrap(), false),
                );
                keyed.method = Method::Sparse;
                for pass in [&mut keyed.stamped]
                    .into_iter()
                    .chain(keyed.spread.as_mut().map(|spread| &mut spread.0))
                {
                    pass.enforcer = Enforcer::new(keyed.policy.clone());
                }
                assert!(numbered.totals().rejected > 0, "{text}");
                assert_eq!(numbered.report(), keyed.report(), "{text}");
            }
        }
    }
}
