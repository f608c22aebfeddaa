//! Rates, decisions and the six algorithms, in whole nanoseconds and exact fractions.

mod algorithm;
mod blocking;
mod decision;
mod gauge;
mod invalid;
mod keyword;
#[doc(hidden)]
pub mod number;
mod quota;
mod rate;
mod rule;
mod single;
mod state_table;
mod switches;
mod time;
mod timestamp_log;

pub mod concurrency;
pub mod fixed_window;
pub mod gcra;
pub mod leaky_bucket;
pub mod sliding_counter;
pub mod sliding_log;
pub mod token_bucket;

pub use algorithm::{Algorithm, Family};
pub(crate) use blocking::BlockRule;
pub use decision::{Amount, Counts, Decision, Outcome, Verdict};
pub use gauge::Gauge;
pub use invalid::Invalid;
pub(crate) use invalid::shortened;
pub(crate) use keyword::{choose, keywords};
pub use quota::{Quota, Settings};
pub use rate::Rate;
pub use rule::{QuotaRule, Rule};
pub use single::Limiter;
pub(crate) use state_table::table_of;
pub use state_table::{SlotRequest, StateTable, state_table};
pub use switches::{Switches, WindowStart};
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
