//! What a group's requests cost.

use std::sync::Arc;

use super::random::Random;
use crate::policy::Limit;

/// Each request's cost is drawn evenly from it, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CostRange {
    pub least: u64,
    pub most: u64,
}

impl CostRange {
    /// The same for every request.
    pub const fn fixed(cost: u64) -> Self {
        Self { least: cost, most: cost }
    }

    pub(crate) fn draw(self, random: &mut Random) -> u64 {
        self.least + random.below(self.most - self.least + 1)
    }
}

/// A request's plain cost, and its cost in each unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Costs {
    pub plain: CostRange,
    pub units: Vec<(Arc<str>, CostRange)>,
}

impl Default for Costs {
    fn default() -> Self {
        Self { plain: CostRange::fixed(1), units: Vec::new() }
    }
}

impl Costs {
    pub(super) fn in_unit(&self, unit: &str) -> Option<CostRange> {
        self.units.iter().find(|(own, _)| **own == *unit).map(|found| found.1)
    }

    /// What a limit charges, unless it counts a unit that has no cost here.
    pub fn of(&self, limit: &Limit) -> Option<CostRange> {
        limit.unit.as_ref().map_or(Some(self.plain), |unit| self.in_unit(unit))
    }

    /// The same, where a missing cost is nothing.
    pub(crate) fn charged_by(&self, limit: &Limit) -> CostRange {
        self.of(limit).unwrap_or(CostRange::fixed(0))
    }
}
