//! Access logs: reading them, replaying them against a policy, and recommending a limit.
//!
//! A [`LogReader`] makes a [`Log`] once. Any number of [`Replay`]s and [`Frontier`]s then work on it,
//! each in steps, so that a caller can show progress and stop.

mod advice;
mod bytes;
mod check;
mod csv;
mod excerpt;
mod frontier;
mod interner;
mod keys;
mod log;
mod order;
mod read;
mod report;
mod requests;
mod run;
#[doc(hidden)]
pub mod sample;
mod spread;
mod summary;
mod tally;

pub use advice::{RouteAdvice, RouteAdvisor};
pub use csv::frontier_csv;
pub use excerpt::LogExcerpt;
pub use frontier::{Frontier, FrontierPoint, Goal};
pub use log::{Log, MAX_REQUESTS};
pub use read::{
    DateOrder, FieldCandidate, FieldMapping, FieldRole, LogError, LogReader, MAX_LINE, StampedAt,
};
pub use report::{
    AlgorithmTotals, GroupCounts, LimiterTotals, OutcomeSeries, ReplayReport, ReplayTotals,
    Timeline, TopClient,
};
pub use run::Replay;
pub(crate) use summary::utc;
pub use summary::{
    DominantClient, FileSummary, LogSummary, LoggedRefusals, ParsedRow, SkippedLine,
};
pub(crate) use tally::round_step;
