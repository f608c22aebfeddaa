//! A limiter on several nodes: the balancer, the store, their clocks and their faults.

mod round_trip;
mod settings;
mod state;
mod store;

pub(super) use round_trip::{PendingRequest, RequestProgress};
pub use settings::{Balancer, ClockSource, Cluster, Fault, FaultKind, OnOutage, Skew, StoreKind};
pub(crate) use settings::{MAX_LATENCY, MAX_NODES, MAX_SKEW};
pub(super) use state::ClusterState;
pub use state::{Incidents, NodeState, StoreState};
