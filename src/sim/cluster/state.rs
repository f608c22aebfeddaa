//! The nodes of a cluster, their clocks, and what faults do to them.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::store::SharedStore;
use super::{
    Balancer, ClockSource, Cluster, Fault, FaultKind, OnOutage, PendingRequest, Skew, StoreKind,
};
use crate::limiter::{Counts, Family, Gauge, Span, Time};
use crate::policy::{Enforcer, Identity, Limit, Policy, Usage};
use crate::sim::clients::{Attempt, CostedRequest};
use crate::sim::observer::START_DATE;
use crate::sim::random::Random;

/// One node at the run's present time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeState {
    pub counts: Counts,
    pub skew: Skew,
    pub restarted: Option<Time>,
}

/// The shared store at the run's present time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoreState {
    pub keys: u64,
    /// When the outage ends, while there is one.
    pub down_until: Option<Time>,
    pub incidents: Incidents,
}

/// What has happened between the nodes and the store.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Incidents {
    pub round_trips: u64,
    /// Writes that wiped out another request's charge.
    pub lost_updates: u64,
    /// Writes that were turned down because the record had changed.
    pub conflicts: u64,
    /// Requests that were refused after five of those.
    pub rejected_by_conflicts: u64,
    /// Requests that found the store down.
    pub met_outage: u64,
}

#[derive(Clone)]
pub(super) struct ClusterNode {
    pub state: NodeState,
    /// What it enforces by itself, from its first such request until it restarts.
    own: Option<Enforcer>,
}

#[derive(Clone)]
pub struct ClusterState {
    pub(super) settings: Cluster,
    pub(super) policy: Rc<Policy>,
    pub(super) nodes: Vec<ClusterNode>,
    pub(super) store: SharedStore,
    /// What the store keeps in place of records, where its script is not the plain token bucket.
    pub(super) scripted: Option<Enforcer>,
    pub(super) incidents: Incidents,
    pub(super) random: Random,
    /// What a node enforces by itself: the policy, or its share of it during an outage.
    own_policy: Rc<Policy>,
    /// Added to the nodes' own clocks, so that a slow one doesn't start before zero.
    head_start: Span,
    /// One limiter with no latency, skew or faults, which meets every request.
    ideal: Enforcer,
    /// Another, which meets only those that the cluster passes, and so finds those over the limit.
    auditor: Enforcer,
    next_node: usize,
}

impl ClusterState {
    pub fn new(settings: &Cluster, policy: &Rc<Policy>, random: Random) -> Self {
        let skew = |node| settings.skew.get(node).copied().unwrap_or_default();
        let node = |node| ClusterNode {
            state: NodeState { skew: skew(node), ..NodeState::default() },
            own: None,
        };
        let own_policy = match settings.store {
            StoreKind::Local => policy.clone(),
            _ => Rc::new(policy.map(|limit| share(limit, settings.nodes.max(2) as u64))),
        };
        Self {
            nodes: (0..settings.nodes).map(node).collect(),
            store: SharedStore::new(policy, settings.ttl),
            scripted: settings.has_script_of_own(policy).then(|| Enforcer::new(policy.clone())),
            incidents: Incidents::default(),
            random,
            own_policy,
            head_start: head_start(settings, policy),
            ideal: Enforcer::new(policy.clone()),
            auditor: Enforcer::new(policy.clone()),
            next_node: 0,
            settings: settings.clone(),
            policy: policy.clone(),
        }
    }

    /// Hands a request to a node. `wants_detail` asks for the detail of its answer.
    pub fn receive(
        &mut self,
        id: u64,
        now: Time,
        attempt: Attempt,
        request: CostedRequest,
        wants_detail: bool,
    ) -> PendingRequest {
        let nodes = self.nodes.len();
        let node = match self.settings.balancer {
            Balancer::RoundRobin => self.next_node,
            Balancer::Random => self.random.below(nodes as u64) as usize,
            Balancer::Sticky => attempt.client as usize % nodes,
        };
        self.next_node = (node + 1) % nodes;
        let mut pending = PendingRequest::new(id, now, attempt, request, node, wants_detail);
        pending.ideal_passes = self.ideal.begin(id, now, &pending.costed).verdict.passes();
        pending
    }

    /// Notes whether a request that has passed was within the limits `at` its decision.
    pub(super) fn audit(&mut self, at: Time, pending: &mut PendingRequest) {
        if pending.conforms.is_none() && pending.decision.verdict.passes() {
            pending.conforms =
                Some(self.auditor.begin(pending.id, at, &pending.costed).verdict.passes());
        }
    }

    pub fn counts_in_flight(&self) -> bool {
        self.ideal.counts_in_flight()
    }

    /// Frees the places that a request holds under concurrency limits, wherever they are kept.
    pub fn end(&mut self, id: u64, node: usize) {
        let keepers = self.nodes[node].own.iter_mut().chain(&mut self.scripted);
        keepers.chain([&mut self.ideal, &mut self.auditor]).for_each(|keeper| keeper.end(id));
    }

    fn own_clock(&self, node: usize, now: Time) -> Time {
        self.nodes[node].state.skew.reading(now + self.head_start)
    }

    /// The time with which `node` has shared records read and stamped, since the Unix epoch.
    pub(super) fn shared_clock(&self, node: usize, now: Time) -> Time {
        match self.settings.clock {
            ClockSource::Store => now + START_DATE,
            ClockSource::Node => self.nodes[node].state.skew.reading(now + START_DATE),
        }
    }

    /// Whether a request's cost fits its limits, but not a node's share of them.
    pub(super) fn outgrows_share(&self, costed: &CostedRequest) -> bool {
        let fits = |policy: &Policy| {
            let mut met = policy
                .chain(costed.request.route)
                .map(|limit| (&policy.limits()[limit], costed.cost(policy, limit)));
            met.all(|(limit, cost)| !limit.enforce || cost <= limit.quota.capacity())
        };
        fits(&self.policy) && !fits(&self.own_policy)
    }

    /// Decides a request from its node's own buckets.
    pub(super) fn decide_alone(&mut self, now: Time, pending: &mut PendingRequest) {
        let node = pending.detail.node;
        let clock = self.own_clock(node, now);
        let own =
            self.nodes[node].own.get_or_insert_with(|| Enforcer::new(self.own_policy.clone()));
        pending.decide_by(own, clock, self.head_start);
    }

    pub fn apply_fault(&mut self, Fault { at, kind }: Fault) {
        match kind {
            FaultKind::Outage(length) => {
                self.store.down_until = self.store.down_until.max(at + length)
            }
            FaultKind::Restart(node) => {
                if let Some(node) = self.nodes.get_mut(node) {
                    (node.own, node.state.restarted) = (None, Some(at));
                }
            }
            FaultKind::Expire => {
                self.store.clear();
                self.scripted.iter_mut().for_each(|it| *it = Enforcer::new(self.policy.clone()));
                self.nodes.iter_mut().for_each(|node| node.own = None);
            }
        }
    }

    /// Drops full buckets everywhere, and gives what is left, by limit.
    pub fn sweep(&mut self, now: Time) -> Vec<Usage> {
        let mut usage = vec![Usage::default(); self.policy.limits().len()];
        let clocks = (0..self.nodes.len()).map(|node| self.shared_clock(node, now));
        // A message that is still on its way carries an earlier time, or a read from before.
        let slowest = clocks.min().unwrap_or_default() - Span(2 * self.settings.latency[1].0);
        self.store.sweep(now, slowest, &mut usage);
        self.ideal.sweep(now);
        self.auditor.sweep(now);
        if let Some(scripted) = &mut self.scripted {
            scripted.sweep(now);
            usage = scripted.usage().collect();
        }
        for node in 0..self.nodes.len() {
            let clock = self.own_clock(node, now);
            if let Some(own) = &mut self.nodes[node].own {
                own.sweep(clock);
                usage.iter_mut().zip(own.usage()).for_each(|(sum, more)| *sum = *sum + more);
            }
        }
        usage
    }

    /// The memory that all its buckets hold.
    pub fn bytes(&self) -> u64 {
        let own = self.nodes.iter().filter_map(|node| node.own.as_ref());
        let enforcers = own.chain([&self.ideal, &self.auditor]).chain(&self.scripted);
        enforcers.map(Enforcer::bytes).sum::<u64>() + self.store.bytes()
    }

    pub fn gauge(&self, limit: usize, who: &Identity, node: usize, now: Time) -> Gauge {
        let fallen_back = now < self.store.down_until && self.settings.on_outage == OnOutage::Local;
        if self.settings.store != StoreKind::Local && !fallen_back {
            if let Some(scripted) = &self.scripted {
                return scripted.gauge(limit, who, now);
            }
            let key = (limit, self.policy.limits()[limit].key.bucket(who));
            return self.store.hold(key, now).gauge(self.shared_clock(node, now));
        }
        let clock = self.own_clock(node, now);
        match &self.nodes[node].own {
            Some(own) => own.gauge(limit, who, clock),
            None => self.own_policy.limits()[limit].limiter().gauge(clock),
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeState> {
        self.nodes.iter().map(|node| node.state)
    }

    pub fn store(&self, now: Time) -> Option<StoreState> {
        (self.settings.store != StoreKind::Local).then(|| StoreState {
            keys: self.scripted.as_ref().map_or(self.store.keys() as u64, Enforcer::buckets),
            down_until: Some(self.store.down_until).filter(|&until| now < until),
            incidents: self.incidents,
        })
    }

    pub fn incidents(&self) -> Incidents {
        self.incidents
    }
}

fn share(limit: &mut Limit, nodes: u64) {
    // A real limiter's options can't be divided, so its nearest algorithm stands in.
    limit.real = None;
    limit.quota.limit = (limit.quota.limit / nodes).max(1);
    limit.quota.rate = limit.quota.rate.scaled(1, nodes);
    limit.quota.burst = (limit.quota.burst / nodes).max(1);
}

/// At least what the slowest clock is behind, in whole windows so that a true clock keeps its
/// boundaries.
fn head_start(settings: &Cluster, policy: &Policy) -> Span {
    let behind = settings.skew.iter().map(|skew| skew.0.min(0).unsigned_abs()).max().unwrap_or(0);
    let windows = policy.limits().iter().filter(|limit| limit.algorithm.family == Family::Window);
    let whole = windows.map(|limit| limit.quota.window.0).fold(1, |whole: u128, window| {
        let mut multiples =
            (1..=1000).map(|times| whole * times).take_while(|&span| span <= START_DATE.0);
        let common = multiples.find(|span| span.is_multiple_of(window));
        common.unwrap_or(whole.max(window).min(START_DATE.0))
    });
    Span(u128::from(behind).next_multiple_of(whole))
}
