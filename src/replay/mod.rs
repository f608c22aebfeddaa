//! Access logs: reading them, replaying them against a policy, and recommending a limit.
//!
//! A [`Reader`] makes a [`Log`] once. Any number of [`Replay`]s and [`Frontier`]s then work on it,
//! each in steps, so that a caller can show progress and stop.

mod bytes;
mod frontier;
mod keys;
mod log;
mod names;
mod order;
mod read;
mod reading;
mod report;
mod run;
pub mod sample;
mod sheets;
mod stretch;
mod summary;
mod tally;

pub use frontier::{Frontier, Goal, Point};
pub use log::{Log, MAX_REQUESTS};
pub use read::{Choice, DateOrder, MAX_LINE, Reader, Role};
pub use report::{Compared, Group, Report, Series, Timeline, TopClient, Totals};
pub use run::Replay;
pub use sheets::frontier_csv;
pub use stretch::Stretch;
pub(crate) use summary::utc;
pub use summary::{Busy, Row, SkippedLine, Source, Summary};
pub(crate) use tally::round_step;
