//! Simulations of whole scenarios: traffic, retries and clusters.
//!
//! ```
//! use ratelab::{config, sim};
//!
//! let scenario = config::read_scenario(
//!     "rate_limiter: { default: { rate: 10, burst: 50 } }
//! clients: [{ traffic: steady, traffic_rate: 1000000, requests: 100 }]",
//! )?;
//! let report = sim::simulate(scenario)?;
//! assert_eq!((report.totals.accepted, report.totals.rejected), (50, 50));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod cluster;
pub mod observer;
pub mod race;
#[doc(hidden)]
pub mod random;
pub mod report;
pub mod traffic;

mod clients;
mod costs;
mod defaults;
mod estimate;
mod event_queue;
mod metrics;
mod quantiles;
mod retry;
mod run;
mod scenario;
mod service;
mod summary;

pub use costs::{CostRange, Costs};
pub(crate) use defaults::default_clients;
pub use report::SimulationReport;
pub use retry::Retry;
pub use run::{Run, ServiceState, simulate};
pub use scenario::{ClientGroup, MAX_CLIENTS, MAX_REQUESTS, Scenario};
pub use service::{MAX_WORKERS, Service, ServiceTime};
#[doc(hidden)]
pub use summary::roughly;
