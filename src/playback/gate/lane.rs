//! One limiter, and the record of what it did.

use std::collections::VecDeque;
use std::sync::Arc;

use super::DotSampler;
use super::history::PassHistory;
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
    pub limiter: Limiter,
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
    /// What has passed lately, which a picture shows after the limiter has forgotten it.
    pub history: PassHistory,
    meter: Meter,
    /// The first request that the meter counts.
    metered_from: u64,
    recent: TimestampLog,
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
            limiter: limit.limiter(),
            counts: Counts::default(),
            served: 0,
            peak: 0,
            peak_at: Time::ZERO,
            told: None,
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
        self.cached = RejectionCache::default();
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
        let cached = at.0 < self.cached.until.0 && cost == self.cached.cost;
        let outcome = if cached { Outcome::Rejected } else { self.decide(index, at, cost) };
        self.counts[outcome] += 1;
        if matches!(outcome, Outcome::Rejected)
            && self.flows[Outcome::Rejected as usize].note(index, at)
        {
            self.told = self.limiter.retry_after(at, cost);
        }
    }

    fn decide(&mut self, index: u64, at: Time, cost: u64) -> Outcome {
        let verdict = self.limiter.admit(at, cost);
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
        // A leaky bucket's place for the request being served is not one of its queue's.
        self.limiter.available(now).whole().min(self.limiter.capacity())
    }

    pub(super) fn bytes(&self) -> usize {
        self.limiter.bytes()
            + self.recent.stamps() * TimestampLog::ENTRY_BYTES
            + self.waiting.len() * size_of::<DelayedRequest>()
    }
}
