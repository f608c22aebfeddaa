//! A cluster as a scenario describes it.

use crate::limiter::{Invalid, Span, Switches, Time, keywords, token_bucket};
use crate::policy::{Limit, Policy};

pub(crate) const MAX_NODES: usize = 64;
pub(crate) const MAX_LATENCY: Span = Span::from_seconds(86_400);
pub(crate) const MAX_SKEW: Span = Span::from_seconds(365 * 86_400);

/// The nodes that enforce a policy, and where they keep its buckets.
#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    pub nodes: usize,
    pub balancer: Balancer,
    pub store: StoreKind,
    /// The shortest and the longest round trip to the store.
    pub latency: [Span; 2],
    pub clock: ClockSource,
    /// By node; empty if every clock is true.
    pub skew: Vec<Skew>,
    pub on_outage: OnOutage,
    /// How long the store keeps a key after writing it. Without one, it keeps it until it is full.
    pub ttl: Option<Span>,
    pub faults: Vec<Fault>,
}

impl Default for Cluster {
    fn default() -> Self {
        Self {
            nodes: 1,
            balancer: Balancer::RoundRobin,
            store: StoreKind::Lua,
            latency: [Span::from_millis(1), Span::from_millis(5)],
            clock: ClockSource::Store,
            skew: Vec::new(),
            on_outage: OnOutage::Open,
            ttl: None,
            faults: Vec::new(),
        }
    }
}

/// How many nanoseconds a clock is ahead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skew(pub i64);

impl Skew {
    /// What this clock shows when a true one shows `time`.
    pub(crate) fn reading(self, time: Time) -> Time {
        Time(time.0.saturating_add_signed(self.0))
    }
}

/// Something that goes wrong at a set time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub at: Time,
    pub kind: FaultKind,
}

/// What goes wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// The store can't be reached for so long. It keeps its keys.
    Outage(Span),
    /// The node with this number, from 0, loses all that it holds.
    Restart(usize),
    /// Every bucket is lost, wherever it is kept.
    Expire,
}

keywords! {
    /// Which node gets a request.
    Balancer { RoundRobin = "round-robin", Random = "random", Sticky = "sticky", }
}

keywords! {
    /// Where buckets are kept, and how they are changed.
    StoreKind { Local = "local", Naive = "naive", Cas = "cas", Lua = "lua", }
}

keywords! {
    /// Whose time a shared store's records are read and stamped with.
    ClockSource { Store = "store", Node = "node", }
}

keywords! {
    /// What a node does when it can't reach the store.
    OnOutage { Open = "open", Closed = "closed", Local = "local", }
}

impl Cluster {
    /// Whether its store runs rules other than the plain token bucket's, and so keeps no such records.
    pub(crate) fn has_script_of_own(&self, policy: &Policy) -> bool {
        self.store == StoreKind::Lua && !policy.limits().iter().all(is_plain_bucket)
    }
}

fn is_plain_bucket(limit: &Limit) -> bool {
    let Switches { refill_every, block, .. } = limit.quota.switches;
    *limit.algorithm == token_bucket::ALGORITHM
        && limit.real.is_none()
        && refill_every.max(block) == Span::ZERO
}

impl StoreKind {
    /// Where a policy's real limiters keep their state by default. Without any, it is a script's store.
    pub(crate) fn usual(policy: &Policy) -> Result<Self, Invalid> {
        let limiters =
            policy.limits().iter().filter_map(|limit| Some(limit.real.as_ref()?.limiter));
        match [false, true]
            .map(|shared| limiters.clone().find(|limiter| limiter.is_shared == shared))
        {
            [Some(own), Some(shared)] => Err(Invalid::new(format!(
                "is needed, as {} keeps its state in each process and {} shares it; set store: local or store: lua",
                own.title, shared.title
            ))),
            [Some(_), None] => Ok(Self::Local),
            [None, _] => Ok(Self::Lua),
        }
    }

    /// Checks that it can hold the buckets of `policy`.
    pub(crate) fn check(self, policy: &Policy) -> Result<(), Invalid> {
        let is_other = |limit: &&Limit| {
            *limit.algorithm != token_bucket::ALGORITHM
                && limit.real.is_none()
                && limit.concurrency().is_none()
        };
        let (mut limits, id) = (policy.limits().iter(), self.id());
        match (limits.clone().find(is_other), limits.find(|limit| !is_plain_bucket(limit))) {
            _ if self == Self::Local => Ok(()),
            (Some(limit), _) => Err(Invalid::new(format!(
                "is {id}, which holds only token buckets, but {}; set store: local, or use token-bucket",
                Invalid::value(&limit.name, &format!("is a {}", limit.algorithm.id)),
            ))),
            (_, Some(limit)) if self != Self::Lua => Err(Invalid::new(format!(
                "is {id}, which holds only plain token buckets, but {}; set store: local or store: lua",
                Invalid::value(
                    &limit.name,
                    "has a real limiter, concurrency, block or refill_every"
                ),
            ))),
            _ => Ok(()),
        }
    }
}
