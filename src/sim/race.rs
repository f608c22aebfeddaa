//! Two requests that changed one record at once, as the store saw them.

use std::collections::VecDeque;

use crate::limiter::{Amount, Time};

/// A race shows at most this many of the writes that came between a read and its write.
const RIVALS: usize = 3;

/// What the store did with a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreAction {
    Read,
    Write,
    /// A write that the store turned down, because the record had changed.
    Conflict,
}

/// One thing that the store did with one record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoreOperation {
    pub at: Time,
    pub node: usize,
    /// The id of the request that it was for.
    pub request: u64,
    pub limit: usize,
    pub bucket: u64,
    pub action: StoreAction,
    /// What the reader made of the record, or what was to be written.
    pub tokens: Amount,
}

/// How a race ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceOutcome {
    /// The last write wiped out the charges before it.
    LostUpdate,
    /// The last write was turned down, so its request starts again or is refused.
    Conflict,
}

/// Operations on one record, of which the last came from a stale read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Race {
    pub outcome: RaceOutcome,
    /// In the store's order, all on one record. The last is the write that came from a stale read.
    pub operations: Vec<StoreOperation>,
    /// How many writes came between that read and that write; the latest few are shown.
    pub rivals: usize,
}

impl Race {
    /// The race that the last of `history` ends, if the history goes back to its start.
    pub(super) fn ending(history: &VecDeque<StoreOperation>, outcome: RaceOutcome) -> Option<Self> {
        let last = history.back()?;
        let same_record =
            |other: &&StoreOperation| (other.limit, other.bucket) == (last.limit, last.bucket);
        let (mut operations, mut unread, mut rivals) = (vec![*last], vec![last.request], 0);
        for operation in history.iter().rev().skip(1).filter(same_record) {
            if operation.action == StoreAction::Read && unread.contains(&operation.request) {
                unread.retain(|&request| request != operation.request);
                operations.push(*operation);
            } else if operation.action == StoreAction::Write && unread.contains(&last.request) {
                rivals += 1;
                if rivals <= RIVALS {
                    unread.push(operation.request);
                    operations.push(*operation);
                }
            }
            if unread.is_empty() {
                operations.reverse();
                return Some(Self { outcome, operations, rivals });
            }
        }
        None
    }

    /// The write that came from a stale read. Its request and time tell races apart.
    pub fn last(&self) -> &StoreOperation {
        &self.operations[self.operations.len() - 1]
    }
}
