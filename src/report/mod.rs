//! What the results of a simulation and of a replay have in common: counts, rankings and CSV.

mod csv;

use std::cmp::Reverse;
use std::ops::Add;

pub(crate) use self::csv::CsvWriter;
use crate::limiter::Counts;
use crate::policy::PolicyDecision;

/// What became of some requests.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub counts: Counts,
    /// Those that passed only because a limit is a dry run.
    pub would_reject: u64,
    pub retries: u64,
}

impl Tally {
    #[inline]
    pub fn count(&mut self, decision: &PolicyDecision, retried: bool) {
        self.counts[decision.verdict.outcome()] += 1;
        self.would_reject += u64::from(decision.would_reject.is_some());
        self.retries += u64::from(retried);
    }

    /// Counts a request under the limit that delayed or refused it, and the one that would have.
    #[inline(always)]
    pub fn count_by_limit(limits: &mut [Self], decision: &PolicyDecision) {
        if let Some(limit) = decision.by {
            limits[limit].counts[decision.verdict.outcome()] += 1;
        }
        if let Some(limit) = decision.would_reject {
            limits[limit].would_reject += 1;
        }
    }
}

impl Add for Tally {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            counts: Counts([0, 1, 2].map(|index| self.counts.0[index] + other.counts.0[index])),
            would_reject: self.would_reject + other.would_reject,
            retries: self.retries + other.retries,
        }
    }
}

/// The indexes of the `most` greatest scores above zero: greatest first, earliest among equals.
pub(crate) fn top<T: Ord + Default>(scores: impl Iterator<Item = T>, most: usize) -> Vec<u32> {
    let above_zero = scores.zip(0..).filter(|(score, _)| *score > T::default());
    let mut ranks: Vec<_> = above_zero.map(|(score, index)| (Reverse(score), index)).collect();
    if ranks.len() > most {
        ranks.select_nth_unstable(most);
        ranks.truncate(most);
    }
    ranks.sort_unstable();
    ranks.into_iter().map(|(_, index)| index).collect()
}
