//! The gate's settings as a link.

use crate::limiter::Invalid;
use crate::playback::gate::GateSpec;
use crate::policy::{Limit, LimitSpec, RealSpec};
use crate::ui::address::{Address, PRESENTATION};

/// The settings in an address, and a fault for each name that is not one.
pub fn fields(address: &Address) -> (GateSpec, Vec<Invalid>) {
    let (mut fields, mut unknown) = (GateSpec::default(), Vec::new());
    match RealSpec::from_query(&address.query) {
        Ok(real) => fields.limit.real = real,
        Err(fault) => unknown.push(fault.of("In the address")),
    }
    for (name, value) in address.query.iter().filter(|(name, _)| !RealSpec::is_in_query(name)) {
        match GateSpec::id(name) {
            Ok(id) => fields[id] = Some(value.clone()),
            Err(_) if name == "paused" || PRESENTATION.contains(&name.as_str()) => {}
            Err(fault) => unknown.push(fault.of("In the address")),
        }
    }
    unknown.truncate(3);
    (fields, unknown)
}

pub fn address(fields: &GateSpec) -> Address {
    let given = fields.given().map(|(id, text)| (id.into(), text.into()));
    let query = fields.limit.real.iter().flat_map(RealSpec::query).chain(given).collect();
    Address { path: String::new(), query }
}

/// The address at which the Lab opens a scenario with this limit.
pub fn in_lab(limit: &Limit) -> String {
    let mut fields = GateSpec::default();
    fields.limit = LimitSpec::of(limit, &LimitSpec::default());
    Address { path: "lab".into(), ..address(&fields) }.hash()
}
