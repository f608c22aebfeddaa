//! Scenario files in, and configuration for real servers out.

pub mod export;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod presets;

mod cluster;
mod conditions;
mod costs;
mod edit;
mod error;
mod fields;
mod policy;
mod scenario;
mod write;
mod yaml;

pub(crate) use edit::is_list;
pub use edit::{field_text, remove_field, set_field};
pub use error::{Error, Position};
pub use write::{conditions_text, costs_text, fault_text, quoted, write_policy};
pub use yaml::MAX_SCENARIO_BYTES;

use crate::policy::{Limit, Policy};
use crate::sim::Scenario;
use fields::{YamlField, YamlMapping};

const SECTIONS: [&str; 5] = ["rate_limiter", "clients", "cluster", "duration", "seed"];

/// Reads a scenario file. One without clients gets some that exercise each of its limits.
pub fn read_scenario(text: &str) -> Result<Scenario, Error> {
    scenario::read(&sections(&yaml::parse(text)?)?)
}

/// Reads the policy of a scenario file, and leaves its clients and cluster unread.
pub fn read_policy(text: &str) -> Result<Policy, Error> {
    policy::read(&sections(&yaml::parse(text)?)?)
}

/// Reads one limit, such as `{"rate": "5/s", "burst": 10}`, from JSON or YAML.
pub fn read_limit(text: &str) -> Result<Limit, Error> {
    policy::read_alone(YamlField::root("a limit", &yaml::parse(text)?))
}

fn sections(root: &yaml::Node) -> Result<YamlMapping<'_>, Error> {
    let root = YamlField::root("the scenario", root);
    root.without(&policy::PARTS, "rate_limiter")?;
    root.without(&policy::field_names(), "rate_limiter, in its default")?;
    root.fields(&SECTIONS)
}
