//! A scenario as it plays, from event to event.

mod attempts;
mod events;
mod guard;
mod results;
mod service;
mod view;

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use slab::Slab;

use self::events::EventKind;
use self::service::Backend;
pub use self::view::ServiceState;
use super::clients::{Attempt, ClientPool};
use super::cluster::{ClusterState, Fault, FaultKind, PendingRequest, StoreKind};
use super::event_queue::EventQueue;
use super::metrics::Metrics;
use super::observer::{Observer, Sampling};
use super::random::Random;
use super::{Retry, Scenario, SimulationReport};
use crate::limiter::{Invalid, Time};
use crate::policy::{Enforcer, LimitResponse, Usage};

/// Clients draw from the streams below this one.
const RETRY_STREAM: u64 = 1 << 32;
const CLUSTER_STREAM: u64 = RETRY_STREAM + 1;
const SERVICE_STREAM: u64 = RETRY_STREAM + 2;

/// Runs a scenario to its end.
pub fn simulate(scenario: Scenario) -> Result<SimulationReport, Invalid> {
    let mut run = Run::new(scenario);
    run.advance_to(Time::NEVER)?;
    Ok(run.report())
}

/// How a run is cut into calls changes nothing in it, and a clone is a checkpoint.
#[derive(Clone)]
pub struct Run {
    scenario: Rc<Scenario>,
    now: Time,
    end: Time,
    finished: bool,
    /// Set once the run has gone past a limit, after which it goes no further.
    failure: Option<Invalid>,
    sent: u64,
    /// What `sent` will be when the run's limits are next checked.
    next_check: u64,
    /// The time of the last check, and what `sent` was at the first check at that time.
    checked: (Time, u64),
    /// In a run until done, the requests that have not ended. Otherwise more than can ever end.
    unended: u64,
    queue: EventQueue,
    pool: ClientPool,
    deployment: Deployment,
    backend: Option<Backend>,
    retries: Slab<Attempt>,
    /// By client: the numbers of the retries that are due, but wait for its own copy of the bucket.
    held: BTreeMap<u32, VecDeque<usize>>,
    pending_requests: Slab<PendingRequest>,
    /// Where the policy has units: each limit's figures in the response that a paced client is reading.
    all_answers: Vec<LimitResponse>,
    jitter: Random,
    /// In order of time.
    faults: Vec<Fault>,
    faults_done: usize,
    metrics: Metrics,
    observer: Option<Box<Observer>>,
    /// Checkpoints share them.
    warnings: Rc<OnceCell<Vec<String>>>,
}

/// Where requests are decided.
#[derive(Clone)]
enum Deployment {
    Alone(Enforcer),
    Cluster(Box<ClusterState>),
}

impl Run {
    /// A run at time zero. One that is plainly too large fails as soon as it is played.
    pub fn new(scenario: impl Into<Rc<Scenario>>) -> Self {
        let scenario: Rc<Scenario> = scenario.into();
        let Scenario { policy, duration, seed, .. } = &*scenario;
        let pool = ClientPool::new(&scenario);
        let (deployment, mut faults) = match &scenario.cluster {
            None => (Deployment::Alone(Enforcer::new(policy.clone())), Vec::new()),
            Some(cluster) => {
                let state = ClusterState::new(cluster, policy, Random::new(*seed, CLUSTER_STREAM));
                (Deployment::Cluster(Box::new(state)), cluster.faults.clone())
            }
        };
        faults.sort_by_key(|fault| fault.at);
        let mut run = Self {
            now: Time::ZERO,
            end: Time::ZERO + *duration,
            finished: false,
            failure: None,
            sent: 0,
            next_check: 0,
            checked: (Time::ZERO, 0),
            unended: if scenario.until_done { scenario.total_requests() } else { u64::MAX },
            backend: Backend::of(&scenario, Random::new(*seed, SERVICE_STREAM)),
            queue: queue_for(&scenario),
            pool,
            deployment,
            retries: Slab::new(),
            held: BTreeMap::new(),
            pending_requests: Slab::new(),
            all_answers: Vec::new(),
            jitter: Random::new(*seed, RETRY_STREAM),
            faults,
            faults_done: 0,
            metrics: Metrics::new(&scenario),
            observer: None,
            warnings: Rc::default(),
            scenario,
        };
        for client in 0..run.pool.clients.len() as u32 {
            run.schedule_send(client, Time::ZERO);
            let group = &run.scenario.groups[run.pool.group(client)];
            let (start, in_flight) = (Time::ZERO + group.start, group.in_flight.unwrap_or(0));
            if group.holds_back() {
                run.count_wanted(Time::ZERO, client);
            }
            (0..in_flight).for_each(|_| run.schedule(start, EventKind::Start, client as usize));
        }
        if run.unended == 0 {
            run.end_when_done();
        }
        run.check_scenario();
        run
    }

    /// Keeps what a picture needs from here on. Watching changes nothing that happens.
    #[must_use]
    pub fn watched(mut self, watch: Sampling) -> Self {
        self.observer = Some(Box::new(Observer::new(watch)));
        self
    }

    /// Plays all that happens before `until`.
    pub fn advance_to(&mut self, until: Time) -> Result<(), Invalid> {
        self.advance(until, u64::MAX).map(drop)
    }

    /// Plays until about `steps` limits have been consulted, and says whether the run is finished.
    pub fn work(&mut self, steps: u64) -> Result<bool, Invalid> {
        self.advance(Time::NEVER, steps.div_ceil(self.limits_met()))
    }

    /// About how many limits a request meets.
    pub(crate) fn limits_met(&self) -> u64 {
        self.scenario.policy.layers().len() as u64 + 1
    }

    /// Plays up to `until` but for at most `events` events, and says whether it got there (or to
    /// the run's end). It fails if the run goes past a limit; the report so far stands.
    pub fn advance(&mut self, until: Time, mut events: u64) -> Result<bool, Invalid> {
        while !self.finished {
            let fault = self.faults.get(self.faults_done).map_or(Time::NEVER, |fault| fault.at);
            let bin_end = self.metrics.bin_end();
            let stop = until.max(self.now).min(fault).min(bin_end).min(self.end);
            // Requests that are still with the store at the end are seen through.
            let horizon = if stop == self.end { Time::NEVER } else { stop };
            loop {
                if let Some(failure) = &self.failure {
                    return Err(failure.clone());
                }
                if events == 0 {
                    return Ok(false);
                }
                let Some((at, event)) = self.queue.pop_before(horizon) else { break };
                events -= 1;
                self.now = at.min(stop);
                self.handle(at, event);
            }
            // The last request to end has moved the end.
            let stop = stop.min(self.end);
            self.now = stop;
            self.finished = stop == self.end;
            if self.finished && self.scenario.until_done && self.unended > 0 {
                self.finished = false;
                return Err(self.failure.insert(guard::too_long()).clone());
            }
            if self.finished || stop == bin_end {
                // Sweeping many buckets takes as long as many events.
                events = events.saturating_sub(self.close_bin() / 8 / self.limits_met());
            } else if stop == fault {
                self.apply_next_fault();
            } else {
                break;
            }
        }
        Ok(true)
    }

    /// Makes a fault happen now, as if the scenario had scheduled it. It needs a cluster.
    pub fn fire(&mut self, kind: FaultKind) {
        if !self.finished && matches!(self.deployment, Deployment::Cluster(_)) {
            self.faults.insert(self.faults_done, Fault { at: self.now, kind });
            self.apply_next_fault();
        }
    }

    fn apply_next_fault(&mut self) {
        if let Deployment::Cluster(cluster) = &mut self.deployment {
            cluster.apply_fault(self.faults[self.faults_done]);
        }
        self.faults_done += 1;
    }

    /// Gives the number of buckets that are kept.
    fn close_bin(&mut self) -> u64 {
        let usage = self.sweep();
        let buckets = usage.iter().map(|usage| usage.buckets).sum();
        let is_empty = self.now + self.metrics.bin_width == self.metrics.bin_end();
        self.metrics.close_bin(usage);
        if is_empty {
            self.metrics.join_last_bins();
        } else if self.scenario.until_done && !self.finished {
            self.metrics.widen_if_full();
        }
        buckets
    }

    /// Has a run until done stop with its last request. Work for clients that have left is cut short.
    #[cold]
    fn end_when_done(&mut self) {
        let ends = self.metrics.groups.iter().map(|group| group.last_ended);
        self.end = ends.fold(self.now, Time::max).min(self.end);
        self.queue.clear();
    }

    /// Drops full buckets, and gives what is left, by limit.
    fn sweep(&mut self) -> Vec<Usage> {
        match &mut self.deployment {
            Deployment::Alone(enforcer) => {
                enforcer.sweep(self.now);
                enforcer.usage().collect()
            }
            Deployment::Cluster(cluster) => cluster.sweep(self.now),
        }
    }
}

/// The estimates change only how fast it is.
fn queue_for(scenario: &Scenario) -> EventQueue {
    let (mut pending, mut attempts) = (0.0, 0.0);
    let duration = scenario.likely_duration();
    let takes = scenario.service.map_or(0.0, |service| service.time.mean().seconds());
    for group in &scenario.groups {
        let in_flight = f64::from(group.count) * f64::from(group.in_flight.unwrap_or(0));
        let requests = match group.expected_requests(duration) {
            0 if takes > 0.0 => in_flight * duration.seconds() / takes,
            expected => expected as f64,
        };
        // The work on each request is an event too.
        if takes > 0.0 {
            (pending, attempts) =
                (pending + in_flight + requests * takes / duration.seconds(), attempts + requests);
        }
        let waits =
            matches!(group.retry, Retry::RetryAfter | Retry::Backoff | Retry::BackoffJitter);
        // Where clients retry, about as many attempts again each wait for a second or so.
        let retries = if waits { requests } else { 0.0 };
        pending += f64::from(group.count) + retries / duration.seconds().max(1.0);
        attempts += requests + retries;
    }
    let events_each = match scenario.cluster.as_ref().map(|cluster| cluster.store) {
        None | Some(StoreKind::Local) => 1.0,
        Some(StoreKind::Lua) => 3.0,
        Some(StoreKind::Naive | StoreKind::Cas) => 5.0,
    };
    let [pending, events] = [pending, attempts].map(|count| count * events_each);
    EventQueue::new(pending as usize, events as u64, duration)
}
