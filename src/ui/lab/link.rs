//! A scenario in the address: `#/lab?s=…` holds its text, and `#/lab?ready=…` names a ready one.
//! A limit's fields, as the gate's address has them, stand for a scenario with that one limit.

use crate::config::link;
use crate::config::presets::{self, PRESETS, Preset};
use crate::forms::QuickLimit;
use crate::limiter::Invalid;
use crate::policy::RealSpec;
use crate::ui::address::Address;

/// The address that opens the Lab with this scenario.
pub fn address(text: &str) -> Address {
    let setting = match preset_with(text) {
        Some(ready) => ("ready".into(), ready.id.into()),
        None => ("s".into(), link::encode(text)),
    };
    Address { query: vec![setting], ..plain() }
}

pub(super) fn preset_with(text: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|ready| ready.text == text)
}

/// The address that opens the Lab as it was left.
pub fn plain() -> Address {
    Address { path: "lab".into(), query: Vec::new() }
}

/// The scenario text in an address, if it has one.
pub fn scenario(address: &Address) -> Option<Result<String, Invalid>> {
    let named = |id| match presets::find(id) {
        Some(ready) => Ok(ready.text.into()),
        None => Err(Invalid::value(id, "is not the name of a ready scenario.")),
    };
    let one_limit = || match RealSpec::from_query(&address.query) {
        Ok(real) => {
            QuickLimit::from_query(|name| address.get(name), real).map(|quick| quick.scenario())
        }
        Err(fault) => Some(Err(fault)),
    };
    address
        .get("s")
        .map(link::decode)
        .or_else(|| address.get("ready").map(named))
        .or_else(one_limit)
}
