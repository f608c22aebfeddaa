//! Scenario files and other products' configuration in, and configuration for real servers out.

pub mod export;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod presets;

mod cluster;
mod conditions;
mod convert;
mod costs;
mod edit;
mod error;
mod fields;
mod limit;
mod numbers;
mod policy;
mod real;
mod scenario;
mod service;
mod write;
mod yaml;

pub use convert::{Conversion, convert, recognise};
pub use edit::{field_text, remove_field, set_field};
pub(crate) use edit::{is_list, is_mapping};
pub use error::{Error, Position};
pub use numbers::{WrittenNumber, written_numbers};
pub use write::{conditions_text, costs_text, fault_text, options_text, quoted, write_policy};
pub use yaml::MAX_SCENARIO_BYTES;

use crate::policy::{Limit, Policy};
use crate::sim::Scenario;
use fields::{YamlField, YamlMapping};

const SECTIONS: [&str; 6] = ["rate_limiter", "service", "clients", "cluster", "duration", "seed"];

/// Reads a scenario file. One without clients gets some that exercise each of its limits.
pub fn read_scenario(text: &str) -> Result<Scenario, Error> {
    read_sections(text, scenario::read)
}

/// Reads the policy of a scenario file, and leaves its clients and cluster unread.
pub fn read_policy(text: &str) -> Result<Policy, Error> {
    read_sections(text, policy::read)
}

/// Reads one limit, such as `{"rate": "5/s", "burst": 10}`, from JSON or YAML.
pub fn read_limit(text: &str) -> Result<Limit, Error> {
    policy::read_alone(YamlField::root("a limit", &yaml::parse(text)?))
}

fn read_sections<T>(
    text: &str,
    read: fn(&YamlMapping<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    yaml::parse(text).and_then(|root| read(&sections(&root)?)).map_err(|error| {
        match recognise(text) {
            // What is wrong with it as YAML would only mislead.
            Some(product) => Position::START.error(format!(
                "this is {product} configuration, not a scenario; convert it first"
            )),
            None => error,
        }
    })
}

fn sections(root: &yaml::Node) -> Result<YamlMapping<'_>, Error> {
    let root = YamlField::root("the scenario", root);
    root.without(&policy::PARTS, "rate_limiter")?;
    root.without(&policy::field_names(), "rate_limiter, in its default")?;
    root.fields(&SECTIONS)
}
