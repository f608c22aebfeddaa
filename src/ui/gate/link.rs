//! The gate's settings as a link and as a tag.

use crate::limiter::Invalid;
use crate::playback::gate::GateSpec;
use crate::ui::address::{Address, PRESENTATION, resolve};
use crate::ui::sharing::iframe_tag;

/// The settings in an address, and a fault for each name that is not one.
pub fn fields(address: &Address) -> (GateSpec, Vec<Invalid>) {
    let (mut fields, mut unknown) = (GateSpec::default(), Vec::new());
    for (name, value) in &address.query {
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
    let query = fields.given().map(|(id, text)| (id.into(), text.into())).collect();
    Address { path: String::new(), query }
}

/// `sound` are fields that were read without fault, so they hold nothing that needs escaping.
pub fn element_tag(sound: &GateSpec) -> String {
    let attributes: String = sound.given().map(|(id, text)| format!(r#" {id}="{text}""#)).collect();
    format!(
        "<script type=\"module\" src=\"{}\"></script>\n<rate-lab{attributes}></rate-lab>",
        resolve("ratelab.js")
    )
}

pub fn iframe(sound: &GateSpec) -> String {
    let mut address = address(sound);
    address.query.push(("embed".into(), "1".into()));
    iframe_tag(&address.url(), "A rate limiter at work", 420)
}
