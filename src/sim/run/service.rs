//! An attempt that has passed the gate, until the service has done with it.

use std::collections::VecDeque;

use slab::Slab;

use super::events::{Ending, EventKind};
use super::{Deployment, Run};
use crate::limiter::{Span, Time};
use crate::sim::Scenario;
use crate::sim::clients::Attempt;
use crate::sim::observer::{DecisionDetail, Unserved};
use crate::sim::random::Random;
use crate::sim::service::Workers;

/// An attempt that has passed.
#[derive(Clone, Copy)]
pub(super) struct PassedAttempt {
    pub id: u64,
    pub attempt: Attempt,
    pub sent: Time,
    /// The node that decided it.
    pub node: u32,
    /// A paced client sends nothing before then.
    pub rest_until: Time,
    /// Whether the observer has kept it.
    pub sampled: bool,
}

#[derive(Clone, Copy)]
struct Call {
    passed: PassedAttempt,
    /// When its client gives up.
    deadline: Time,
    abandoned: bool,
    queued: bool,
}

#[derive(Clone)]
pub(super) struct Backend {
    pub workers: Workers,
    calls: Slab<Call>,
    /// The numbers of the calls that wait for a worker, in order.
    queue: VecDeque<u32>,
    /// Of the calls whose client has left: those that are being worked on, and those that wait.
    pub abandoned: [u64; 2],
    /// The ids of refused requests that a cluster's ideal limiter passed, while they would be at work.
    ideal_only: Slab<u64>,
}

impl Backend {
    /// A timeout needs one too, as a limit can delay a request. It then takes no time.
    pub fn of(scenario: &Scenario, random: Random) -> Option<Self> {
        let times_out = scenario.groups.iter().any(|group| group.timeout.is_some());
        (scenario.service.is_some() || times_out).then(|| Self {
            workers: Workers::new(scenario.service.unwrap_or_default(), random),
            calls: Slab::new(),
            queue: VecDeque::new(),
            abandoned: [0; 2],
            ideal_only: Slab::new(),
        })
    }

    /// A call, with its place in the queue and its two events.
    pub const CALL_BYTES: u64 = size_of::<Call>() as u64 + 40;

    pub fn bytes(&self) -> u64 {
        self.calls.len() as u64 * Self::CALL_BYTES
    }
}

impl Run {
    /// Sends an attempt on to the service, which it reaches after any `delay` of a limit's.
    #[inline]
    pub(super) fn call_service(&mut self, now: Time, delay: Span, passed: PassedAttempt) {
        let Some(backend) = &mut self.backend else { return };
        let timeout = self.pool.group_of(passed.attempt.client).timeout;
        let deadline = timeout.map_or(Time::NEVER, |timeout| passed.sent + timeout);
        let call = backend.calls.insert(Call { passed, deadline, abandoned: false, queued: false });
        if deadline < now {
            self.time_out(now, call);
        } else if deadline < now + delay {
            self.schedule(deadline, EventKind::Timeout, call);
        }
        if delay == Span::ZERO && now < self.end {
            self.arrive(now, call);
        } else {
            self.schedule(now + delay, EventKind::Arrival, call);
        }
    }

    #[inline]
    pub(super) fn arrive(&mut self, now: Time, number: usize) {
        let Some(backend) = &mut self.backend else { return };
        let Some(end) = backend.workers.arrive(now) else {
            let Call { passed, abandoned, .. } = backend.calls.remove(number);
            self.free_places(passed.id, passed.node);
            if !abandoned {
                self.metrics.open.service.dropped += 1;
                self.fail(now, passed, Unserved::Dropped);
            }
            return;
        };
        let call = &mut backend.calls[number];
        call.queued = backend.workers.waiting() > 0;
        backend.queue.extend(call.queued.then_some(number as u32));
        backend.abandoned[usize::from(call.queued)] += u64::from(call.abandoned);
        if !call.abandoned && call.deadline < end {
            let deadline = call.deadline;
            self.schedule(deadline, EventKind::TimeoutInService, number);
        }
        self.schedule(end, EventKind::WorkDone, number);
    }

    /// The client gives up on a call that the service has taken in.
    pub(super) fn time_out_in_service(&mut self, now: Time, number: usize) {
        if let Some(backend) = &mut self.backend {
            backend.abandoned[usize::from(backend.calls[number].queued)] += 1;
        }
        self.time_out(now, number);
    }

    pub(super) fn time_out(&mut self, now: Time, number: usize) {
        let Some(backend) = &mut self.backend else { return };
        backend.calls[number].abandoned = true;
        let passed = backend.calls[number].passed;
        self.metrics.open.service.timed_out += 1;
        self.fail(now, passed, Unserved::TimedOut);
    }

    #[inline]
    pub(super) fn finish_work(&mut self, now: Time, number: usize) {
        let Some(backend) = &mut self.backend else { return };
        backend.workers.leave(now);
        if let Some(next) = backend.queue.pop_front() {
            let next = &mut backend.calls[next as usize];
            next.queued = false;
            backend.abandoned[0] += u64::from(next.abandoned);
            backend.abandoned[1] -= u64::from(next.abandoned);
        }
        let Call { passed, abandoned, .. } = backend.calls.remove(number);
        backend.abandoned[0] -= u64::from(abandoned);
        self.free_places(passed.id, passed.node);
        if abandoned {
            self.metrics.open.service.wasted += 1;
        } else {
            self.metrics.serve(now.since(passed.sent));
            self.end_request(now, passed.attempt, Ending::Succeeded, passed.rest_until);
        }
    }

    /// A drop or a timeout is to a client what a refusal with `Retry-After: 1` is.
    fn fail(&mut self, now: Time, passed: PassedAttempt, cause: Unserved) {
        let PassedAttempt { id, attempt, rest_until, sampled, .. } = passed;
        let retry_at = self.retry(now, attempt, &DecisionDetail::NONE);
        if let Some(observer) = self.observer.as_mut().filter(|_| sampled) {
            observer.mark_unserved(id, cause, retry_at);
        }
        if retry_at.is_none() {
            self.end_request(now, attempt, Ending::GaveUp, rest_until);
        }
    }

    #[inline]
    fn free_places(&mut self, id: u64, node: u32) {
        match &mut self.deployment {
            Deployment::Alone(enforcer) => enforcer.end(id),
            Deployment::Cluster(cluster) => cluster.end(id, node as usize),
        }
    }

    /// Has the ideal limiter hold a place for as long as the service might have taken.
    pub(super) fn serve_ideally(&mut self, now: Time, id: u64) {
        if let Some(backend) = &mut self.backend {
            let (end, number) = (now + backend.workers.draw_time(), backend.ideal_only.insert(id));
            self.schedule(end, EventKind::IdealWorkDone, number);
        }
    }

    pub(super) fn finish_ideal_work(&mut self, number: usize) {
        if let Some(id) = self.backend.as_mut().map(|backend| backend.ideal_only.remove(number)) {
            self.free_places(id, 0);
        }
    }
}
