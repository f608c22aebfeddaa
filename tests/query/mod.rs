//! The gate's settings, written as in its address.

use ratelab::playback::gate::GateSpec;

pub fn fields(query: &str) -> GateSpec {
    let mut fields = GateSpec::default();
    for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
        fields[GateSpec::id(name).unwrap()] = Some(value.into());
    }
    fields
}
