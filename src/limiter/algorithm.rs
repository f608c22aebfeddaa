//! An algorithm as a value, so that it can be chosen at run time.

use std::fmt;

use super::{ALGORITHMS, BlockRule, Invalid, Quota, Span, StateTable, choose};

/// Which pair of settings an algorithm reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `rate` and `burst`.
    Bucket,
    /// `limit` and `window`.
    Window,
}

/// One of the [`ALGORITHMS`].
pub struct Algorithm {
    /// Its name in addresses, attributes and scenario files.
    pub id: &'static str,
    pub title: &'static str,
    pub family: Family,
    pub least_burst: u64,
    /// Whether it reads `max_wait`.
    pub waits: bool,
    /// The words before its burst or its window, when a limit is said back.
    pub allowance: &'static str,
    /// Makes an empty table of limiters that enforce the quota, apart from its `block`.
    pub table: fn(&Quota) -> Box<dyn StateTable>,
}

impl Algorithm {
    /// The token bucket.
    pub const DEFAULT: &'static Self = ALGORITHMS[0];

    /// An empty table of limiters that enforce the whole of a quota.
    pub fn states(&self, quota: &Quota) -> Box<dyn StateTable> {
        match ((self.table)(quota), quota.switches.block) {
            (table, Span::ZERO) => table,
            (table, length) => BlockRule::lasting(length).over(table),
        }
    }

    /// The algorithm with this id or title.
    pub fn named(name: &str) -> Result<&'static Self, Invalid> {
        choose(name, &ALGORITHMS, |algorithm| algorithm.title)
            .or_else(|_| choose(name, &ALGORITHMS, |algorithm| algorithm.id))
    }
}

impl PartialEq for Algorithm {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Algorithm {}

impl fmt::Debug for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}
