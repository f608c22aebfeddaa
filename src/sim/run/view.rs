//! What can be seen of a run at its present moment. Looking changes nothing.

use std::ops::Range;

use super::{Deployment, Run};
use crate::limiter::{Counts, Gauge, Time};
use crate::policy::{HeaderForm, Key, Response, Route, StoredRecord};
use crate::sim::Scenario;
use crate::sim::cluster::{Fault, NodeState, StoreState};
use crate::sim::observer::{Observer, RequestSample};

/// The service at the run's present time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ServiceState {
    pub busy: u64,
    pub waiting: u64,
    /// Of those two, the ones whose client has left.
    pub busy_in_vain: u64,
    pub waiting_in_vain: u64,
}

impl Run {
    /// There is one if the scenario has a service.
    pub fn service(&self) -> Option<ServiceState> {
        let backend = self.scenario.service.and(self.backend.as_ref())?;
        let [busy_in_vain, waiting_in_vain] = backend.abandoned;
        Some(ServiceState {
            busy: backend.workers.busy(),
            waiting: backend.workers.waiting(),
            busy_in_vain,
            waiting_in_vain,
        })
    }

    /// When it stops. A run until done knows that only as its last request ends.
    pub fn end(&self) -> Time {
        self.end
    }
    /// What is being run.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// How far it has got.
    pub fn now(&self) -> Time {
        self.now
    }

    /// Whether it has reached its end.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        if self.scenario.until_done {
            return 1.0 - self.unended as f64 / self.scenario.total_requests().max(1) as f64;
        }
        self.now.seconds() / self.end.seconds()
    }

    /// The requests that have been answered so far.
    pub fn counts(&self) -> Counts {
        self.metrics.total().tally.counts
    }

    pub(crate) fn group_counts(&self, group: usize) -> Counts {
        self.metrics.groups[group].tally.counts
    }

    /// The requests that a limit was the one to delay or refuse.
    pub(crate) fn limit_counts(&self, limit: usize) -> Counts {
        self.metrics.limits[limit].counts
    }

    /// There is one if the run is [`watched`](Self::watched).
    pub fn observer(&self) -> Option<&Observer> {
        self.observer.as_deref()
    }

    /// The numbers of a group's clients.
    pub(crate) fn members(&self, group: usize) -> Range<u32> {
        let first = self.pool.groups[group].first_client;
        first..first + self.scenario.groups[group].count
    }

    /// The route that a group's requests take.
    pub(crate) fn route(&self, group: usize) -> Route {
        self.pool.groups[group].route
    }

    /// A client's name in the report.
    pub fn client_name(&self, client: u32) -> String {
        self.pool.name(&self.scenario, client)
    }

    /// The value that `key` has for a client, which names the bucket that it uses.
    pub(crate) fn key_value(&self, client: u32, key: Key) -> String {
        self.pool.key_value(&self.scenario, client, key)
    }

    /// The bucket that a client has under a limit, as `node` would find it. Without a cluster, the
    /// node is 0.
    pub fn gauge(&self, limit: usize, client: u32, node: usize) -> Gauge {
        let who = self.pool.identity(client);
        match &self.deployment {
            Deployment::Alone(enforcer) => enforcer.gauge(limit, &who, self.now),
            Deployment::Cluster(cluster) => cluster.gauge(limit, &who, node, self.now),
        }
    }

    /// What a sampled request cost under a limit.
    pub fn cost(&self, sample: &RequestSample, limit: usize) -> u64 {
        self.pool.request(sample.client, sample.serial).cost(&self.scenario.policy, limit)
    }

    /// The HTTP response that a sampled request got.
    pub fn response(&self, sample: &RequestSample, form: HeaderForm) -> Response {
        sample.response(&self.scenario.policy, form)
    }

    /// What the bucket behind that response held afterwards, if it had ever been charged.
    pub fn record(&self, sample: &RequestSample) -> Option<StoredRecord> {
        let key = self.scenario.policy.limits()[sample.detail.answer?.limit].key;
        let (tokens, updated) = sample.detail.stored?;
        Some(StoredRecord::new(self.key_value(sample.client, key), tokens, updated))
    }

    /// Those of the scenario and those that were fired, in order of time.
    pub fn faults(&self) -> &[Fault] {
        &self.faults
    }

    /// Empty without a cluster.
    pub fn nodes(&self) -> Vec<NodeState> {
        match &self.deployment {
            Deployment::Alone(_) => Vec::new(),
            Deployment::Cluster(cluster) => cluster.nodes().collect(),
        }
    }

    /// There is one where a cluster shares a store.
    pub fn store(&self) -> Option<StoreState> {
        match &self.deployment {
            Deployment::Alone(_) => None,
            Deployment::Cluster(cluster) => cluster.store(self.now),
        }
    }
}
