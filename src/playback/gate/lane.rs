//! One limiter, and the record of what it did.

use std::collections::VecDeque;
use std::sync::Arc;

use super::history::PassHistory;
use super::{DotSampler, GateSetup, MeteredLimit};
use crate::limiter::{
    Algorithm, Counts, Limiter, Outcome, Quota, Span, Time, TimestampLog, Verdict,
};
use crate::policy::Limit;
use crate::policy::real::RealLimit;

#[derive(Clone)]
pub struct Lane {
    pub algorithm: &'static Algorithm,
    pub quota: Quota,
    pub real: Option<Arc<RealLimit>>,
    pub unit: Option<Arc<str>>,
    pub limiter: Limiter,
    /// The rest of its plan's limits, each with its cost for the request that is being decided.
    others: Vec<(MeteredLimit, Limiter, u64)>,
    pub counts: Counts,
    /// Requests that have gone on to the service; a delayed one counts when its wait is over.
    pub served: u64,
    /// The most that went on in any one period of the meter, under this quota.
    pub peak: u64,
    /// When that period ended.
    pub peak_at: Time,
    /// The dots of each outcome, stamped when they leave the gate.
    pub flows: [DotSampler; 3],
    /// The retry time that the last rejected dot was given.
    pub told: Option<Span>,
    /// The place of the limit that it has to wait longest for, and its cost there.
    pub told_by: (usize, u64),
    /// What has passed lately, which a picture shows after the limiter has forgotten it.
    pub history: PassHistory,
    meter: Meter,
    /// The first request that the meter counts.
    metered_from: u64,
    recent: TimestampLog,
    /// The requests that went on lately, the period of the limit's rate, and the grain of their times.
    in_period: Option<(TimestampLog, Span, u64)>,
    waiting: VecDeque<DelayedRequest>,
    cached: RejectionCache,
}

/// Where a rejection changes nothing, its retry time answers for a whole flood of requests like it.
#[derive(Clone, Copy, Default)]
struct RejectionCache {
    until: Time,
    cost: u64,
    /// Rejections in a row.
    streak: u8,
}

/// What a lane sums as requests go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meter {
    /// Requests in a second.
    Throughput,
    /// Cost in a window.
    Window,
}

#[derive(Clone, Copy)]
struct DelayedRequest {
    index: u64,
    until: Time,
    cost: u64,
}

impl Lane {
    pub(super) fn new(limit: &Limit, meter: Meter) -> Self {
        let Limit { algorithm, quota, real, .. } = limit;
        Self {
            algorithm,
            quota: *quota,
            real: real.clone(),
            unit: limit.unit.clone(),
            limiter: limit.limiter(),
            counts: Counts::default(),
            served: 0,
            peak: 0,
            peak_at: Time::ZERO,
            told: None,
            told_by: (0, 0),
            others: Vec::new(),
            in_period: None,
            history: PassHistory::new(algorithm, quota),
            metered_from: 0,
            flows: Default::default(),
            meter,
            recent: TimestampLog::default(),
            waiting: VecDeque::new(),
            cached: RejectionCache::default(),
        }
    }

    /// The counts go on. Another algorithm starts fresh, as do other switches or options.
    pub(super) fn change(&mut self, limit: &Limit, now: Time) {
        let Limit { algorithm, quota, real, .. } = limit;
        self.release(now);
        (self.cached, self.unit) = (RejectionCache::default(), limit.unit.clone());
        if *algorithm == self.algorithm
            && quota.switches == self.quota.switches
            && *real == self.real
        {
            if real.is_none() {
                self.limiter.retune(quota, now);
            }
            self.history.retune(quota, now);
        } else {
            (self.algorithm, self.real, self.limiter) = (algorithm, real.clone(), limit.limiter());
            self.history = PassHistory::new(algorithm, quota);
        }
        // What passed under another limit says nothing about this one.
        if std::mem::replace(&mut self.quota, *quota) != *quota && self.meter == Meter::Window {
            (self.peak, self.recent, self.metered_from) =
                (0, TimestampLog::default(), self.counts.total());
        }
    }

    /// Takes what the gate's own lane has beside its first limit.
    pub(super) fn follow_plan(&mut self, setup: &GateSetup, now: Time) {
        let mut before = std::mem::take(&mut self.others).into_iter();
        for metered in &setup.plan[1..] {
            let is_alike = |(old, ..): &(MeteredLimit, Limiter, u64)| {
                old.limit.algorithm == metered.limit.algorithm
                    && old.limit.quota.switches == metered.limit.quota.switches
            };
            let mut limiter =
                before.next().filter(is_alike).map_or_else(|| metered.limit.limiter(), |old| old.1);
            limiter.retune(&metered.limit.quota, now);
            self.others.push((metered.clone(), limiter, 0));
        }
        let (period, requests) = (
            setup.plan[setup.tightest].rate().period(),
            setup.plan[setup.tightest].rate().own_count(),
        );
        if self.in_period.as_ref().is_none_or(|(_, old, _)| *old != period) {
            // A large quota would keep a time for each of its requests.
            let grain = if requests > 10_000 { period.clamped().div_ceil(2000) } else { 1 };
            self.in_period =
                (period > Span::SECOND).then(|| (TimestampLog::default(), period, grain));
        }
    }

    /// Draws what the request with this index costs the rest of the plan.
    #[inline(always)]
    pub(super) fn price(&mut self, index: u64, seed: u64) {
        for (metered, _, cost) in &mut self.others {
            *cost = metered.cost_of(index, seed);
        }
    }

    /// The limiter at a place in its plan.
    pub fn limiter_at(&self, place: usize) -> &Limiter {
        place.checked_sub(1).map_or(&self.limiter, |other| &self.others[other].1)
    }

    /// The requests that went on in the last period of its rate, if that is over a second, and that period.
    pub fn in_period(&self, now: Time) -> Option<(u64, Span)> {
        self.in_period.as_ref().map(|(log, period, _)| (log.within(now, *period), *period))
    }

    /// Charges a request that came before the run is shown.
    pub(super) fn precharge(&mut self, at: Time, cost: u64) {
        if self.limiter.admit(at, cost).passes() {
            self.history.note(at, cost, &self.limiter);
        } else {
            self.history.note_refusal(at, cost, &self.limiter);
        }
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, index: u64, at: Time, cost: u64) {
        let outcome = if self.has_cached_refusal(at, cost) {
            Outcome::Rejected
        } else {
            self.decide(index, at, cost)
        };
        self.counts[outcome] += 1;
        if matches!(outcome, Outcome::Rejected)
            && self.flows[Outcome::Rejected as usize].note(index, at)
        {
            self.tell(at, cost);
        }
    }

    fn tell(&mut self, at: Time, cost: u64) {
        (self.told, self.told_by) = (self.limiter.retry_after(at, cost), (0, cost));
        for (place, (_, limiter, cost)) in self.others.iter().enumerate() {
            let wait = limiter.retry_after(at, *cost);
            if self.told.is_some() && (wait.is_none() || wait > self.told) {
                (self.told, self.told_by) = (wait, (place + 1, *cost));
            }
        }
    }

    /// Whether it is sure to refuse any number of such requests, and be none the different.
    #[inline(always)]
    pub(super) fn has_cached_refusal(&self, at: Time, cost: u64) -> bool {
        at.0 < self.cached.until.0 && cost == self.cached.cost
    }

    pub(super) fn reject_many(&mut self, count: u64) {
        self.counts[Outcome::Rejected] += count;
        self.flows[Outcome::Rejected as usize].swell(count);
    }

    /// Charges all of the plan's limits, or tells the first that refuses.
    fn admit_to_all(&mut self, at: Time, cost: u64) -> Verdict {
        if self.limiter.check(at, cost).passes()
            && let Some((_, limiter, cost)) =
                self.others.iter_mut().find(|(_, limiter, cost)| !limiter.check(at, *cost).passes())
        {
            return limiter.admit(at, *cost);
        }
        let mut verdict = self.limiter.admit(at, cost);
        if verdict.passes() {
            for (_, limiter, cost) in &mut self.others {
                let own = limiter.admit(at, *cost);
                verdict = if own.delay() > verdict.delay() { own } else { verdict };
            }
        }
        verdict
    }

    fn decide(&mut self, index: u64, at: Time, cost: u64) -> Outcome {
        let verdict = if self.others.is_empty() {
            self.limiter.admit(at, cost)
        } else {
            self.admit_to_all(at, cost)
        };
        self.cached.streak = if verdict.passes() { 0 } else { self.cached.streak.wrapping_add(1) };
        match verdict {
            Verdict::Accepted => {
                self.release(at);
                self.history.note(at, cost, &self.limiter);
                self.serve(Outcome::Accepted, index, at, cost);
            }
            Verdict::Delayed(delay) => {
                self.release(at);
                self.hold(DelayedRequest { index, until: at + delay, cost });
            }
            Verdict::Rejected if self.limiter.records_refusals() => {
                self.history.note_refusal(at, cost, &self.limiter)
            }
            // A retry time costs several verdicts to find.
            Verdict::Rejected if self.cached.streak == 4 => {
                let until =
                    self.limiter.retry_after(at, cost).map_or(Time::NEVER, |wait| at + wait);
                self.cached = RejectionCache { until, cost, streak: 0 };
            }
            Verdict::Rejected => {}
        }
        verdict.outcome()
    }

    fn hold(&mut self, request: DelayedRequest) {
        match self.waiting.back() {
            // After a change of settings, a newcomer can be due before those who already wait.
            Some(last) if last.until > request.until => {
                let place = self.waiting.partition_point(|other| other.until <= request.until);
                self.waiting.insert(place, request);
            }
            _ => self.waiting.push_back(request),
        }
    }

    /// Lets go of the requests whose wait is over.
    #[inline(always)]
    pub(super) fn release(&mut self, now: Time) {
        while let Some(&DelayedRequest { index, until, cost }) = self.waiting.front()
            && until <= now
        {
            self.waiting.pop_front();
            self.serve(Outcome::Delayed, index, until, cost);
        }
    }

    fn serve(&mut self, outcome: Outcome, index: u64, at: Time, cost: u64) {
        let (period, amount) = match self.meter {
            Meter::Throughput => (Span::SECOND, 1),
            Meter::Window => (self.quota.window, if index < self.metered_from { 0 } else { cost }),
        };
        self.served += 1;
        if let Some((log, period, grain)) = &mut self.in_period {
            log.forget(at, *period);
            log.push(Time(at.0 - at.0 % *grain), 1);
        }
        self.recent.forget(at, period);
        self.recent.push(at, amount);
        if self.recent.held() > self.peak {
            (self.peak, self.peak_at) = (self.recent.held(), at);
        }
        self.flows[outcome as usize].note(index, at);
    }

    /// What the meter has summed in the `period` up to `now`.
    pub(super) fn metered(&self, now: Time, period: Span) -> u64 {
        self.recent.within(now, period)
    }

    /// The indexes of the requests that wait, next to go first.
    pub fn waiting(&self) -> impl ExactSizeIterator<Item = u64> {
        self.waiting.iter().map(|request| request.index)
    }

    /// The status of a refusal.
    pub fn status(&self) -> u16 {
        self.real.as_ref().map_or(429, |real| real.limiter.status)
    }

    /// Whole units left, of the limiter's capacity.
    pub fn remaining(&self, now: Time) -> u64 {
        self.level(0, now).0
    }

    /// Those of the limit at a place in its plan, and its capacity.
    pub fn level(&self, place: usize, now: Time) -> (u64, u64) {
        let limiter = self.limiter_at(place);
        // A leaky bucket's place for the request being served is not one of its queue's.
        (limiter.available(now).whole().min(limiter.capacity()), limiter.capacity())
    }

    pub(super) fn bytes(&self) -> usize {
        self.limiter.bytes()
            + self.others.iter().map(|other| other.1.bytes()).sum::<usize>()
            + self.in_period.as_ref().map_or(0, |it| it.0.stamps() * TimestampLog::ENTRY_BYTES)
            + self.recent.stamps() * TimestampLog::ENTRY_BYTES
            + self.waiting.len() * size_of::<DelayedRequest>()
    }
}
