//! The gate's settings as a link and as a tag.

use crate::limiter::Invalid;
use crate::playback::gate::{GateSetup, GateSpec};
use crate::policy::{Limit, LimitSpec, RealSpec};
use crate::ui::address::{Address, PRESENTATION, resolve};
use crate::ui::sharing::iframe_tag;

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

/// `sound` are fields that were read without fault, so they hold nothing that needs escaping.
pub fn element_tag(sound: &GateSpec) -> String {
    let mut sound = sound.clone();
    if let Some(limit) =
        GateSetup::read(&sound).ok().map(|setup| setup.limit).filter(|limit| limit.real.is_some())
    {
        // The element has no real limiters, but it has the switches that come nearest.
        sound.limit = LimitSpec::of(&Limit { real: None, ..limit }, &LimitSpec::default());
    }
    let attributes: String = sound.given().map(|(id, text)| format!(r#" {id}="{text}""#)).collect();
    format!(
        "<script type=\"module\" src=\"{}\"></script>\n<rate-lab{attributes}></rate-lab>",
        resolve("ratelab.js")
    )
}

/// The address at which the Lab opens a scenario with this limit.
pub fn in_lab(limit: &Limit) -> String {
    let mut fields = GateSpec::default();
    fields.limit = LimitSpec::of(limit, &LimitSpec::default());
    Address { path: "lab".into(), ..address(&fields) }.hash()
}

pub fn iframe(sound: &GateSpec) -> String {
    let mut address = address(sound);
    address.query.push(("embed".into(), "1".into()));
    iframe_tag(&address.url(), "A rate limiter at work", 420)
}
