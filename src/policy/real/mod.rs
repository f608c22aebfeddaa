//! Real limiters: their options, what those come to, their responses and their snippets.
//!
//! The element must not link them, so it never looks one up by name.

mod expiring;
mod headers;
mod limiters;
mod model;
mod nearest;
mod options;
mod recent_keys;
mod snippet;

use std::fmt;

pub(crate) use self::headers::HeaderRule;
pub use self::limiters::LIMITERS;
pub(crate) use self::limiters::nginx::{self, whole_rate};
pub(crate) use self::model::LimiterModel;
pub(crate) use self::nearest::WantedLimit;
pub use self::options::{LimiterOption, OptionKind, OptionTexts, OptionValues};
pub use self::snippet::LimiterSnippet;
use crate::limiter::{Invalid, StateTable, choose};

/// One of the [`LIMITERS`].
pub struct RealLimiter {
    /// Its name in addresses and scenario files.
    pub id: &'static str,
    pub title: &'static str,
    /// The version that it was checked against.
    pub version: &'static str,
    pub options: &'static [LimiterOption],
    /// Of a refusal.
    pub status: u16,
    /// Whether its state is in a store that all processes share.
    pub is_shared: bool,
    pub(crate) headers: &'static [HeaderRule],
    pub(crate) model: fn(&OptionValues) -> Result<LimiterModel, Invalid>,
    /// The options that come nearest to a limit.
    pub(crate) nearest: fn(&WantedLimit) -> OptionTexts,
}

/// What a limiter has unless it says otherwise.
const USUAL: RealLimiter = RealLimiter {
    id: "",
    title: "",
    version: "",
    options: &[],
    status: 429,
    is_shared: false,
    headers: &[],
    model: |_| Err(Invalid::new("has no rule")),
    nearest: |_| OptionTexts::default(),
};

impl RealLimiter {
    /// The limiter with this id or title.
    pub fn named(name: &str) -> Result<&'static Self, Invalid> {
        choose(name, &LIMITERS, |limiter| limiter.title)
            .or_else(|_| choose(name, &LIMITERS, |limiter| limiter.id))
    }

    /// Its option with this name.
    pub fn option(&self, name: &str) -> Result<&'static LimiterOption, Invalid> {
        let options = Vec::from_iter(self.options);
        choose(name, &options, |option| option.name).map_err(|_| {
            let names = Vec::from_iter(options.iter().map(|option| option.name)).join(", ");
            let problem =
                format!("is not an option that Ratelab has for {}; use {names}", self.title);
            Invalid::value(name, &problem)
        })
    }
}

impl PartialEq for RealLimiter {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for RealLimiter {}

impl fmt::Debug for RealLimiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.id)
    }
}

/// A real limiter with its options set.
#[derive(Clone)]
pub struct RealLimit {
    pub limiter: &'static RealLimiter,
    pub values: OptionValues,
    /// One sentence on how it departs from the textbook.
    pub departure: &'static str,
    /// What had to change, if the options are only the nearest to some limit. It may be empty.
    pub changes: String,
    /// Limits with the same one share their state.
    pub zone: Option<String>,
    /// An empty table of its own rule, where no algorithm and switches come to it.
    pub(crate) rule: Option<Box<dyn StateTable>>,
}

impl RealLimit {
    /// Whether a form shows an option: it bears on the rule, or is a list that would pick another mode.
    pub fn has_control(&self, option: &LimiterOption) -> bool {
        !matches!(option.kinds, [OptionKind::Name])
            && (self.values.is_used(option.name) || option.kinds.len() > 1)
    }
}

impl PartialEq for RealLimit {
    fn eq(&self, other: &Self) -> bool {
        self.limiter == other.limiter && self.values.given == other.values.given
    }
}

impl fmt::Debug for RealLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.limiter, self.values.given)
    }
}
