//! Rates, decisions and the six algorithms, in whole nanoseconds and exact fractions.

mod algorithm;
mod decision;
mod gauge;
mod invalid;
mod keyword;
#[doc(hidden)]
pub mod number;
mod quota;
mod rate;
mod rule;
mod state_table;
mod time;
mod timestamp_log;

pub mod fixed_window;
pub mod gcra;
pub mod leaky_bucket;
pub mod sliding_counter;
pub mod sliding_log;
pub mod token_bucket;

pub use algorithm::{Algorithm, Family};
pub use decision::{Amount, Counts, Decision, Outcome, Verdict};
pub use gauge::Gauge;
pub use invalid::Invalid;
pub(crate) use keyword::{choose, keywords};
pub use quota::{Quota, Settings};
pub use rate::Rate;
pub use rule::Rule;
pub use state_table::{Limiter, SlotRequest, StateTable, state_table};
pub use time::{Span, Time};
pub use timestamp_log::TimestampLog;

/// Every algorithm, in the order of menus.
pub const ALGORITHMS: [&Algorithm; 6] = [
    &token_bucket::ALGORITHM,
    &leaky_bucket::ALGORITHM,
    &fixed_window::ALGORITHM,
    &sliding_log::ALGORITHM,
    &sliding_counter::ALGORITHM,
    &gcra::ALGORITHM,
];
