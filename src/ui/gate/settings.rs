//! The control for each of the gate's settings.

use std::rc::Rc;

use leptos::prelude::*;

use super::GateSession;
use crate::forms::traffic_menu;
use crate::limiter::Invalid;
use crate::playback::gate::GateSpec;
use crate::policy::{InputKind, LimitField};
use crate::ui::controls::{FieldInput, live};

const SPEEDS: [&str; 8] = ["0.1", "0.25", "0.5", "1", "2", "4", "10", "60"];

/// A setting's label and input. The gate has its own names for a bucket's two numbers.
fn control(id: &str) -> (&'static str, InputKind) {
    match (id, LimitField::named(id)) {
        ("burst", _) => ("Capacity", InputKind::Number(3)),
        ("rate", _) => ("Refill rate", InputKind::Number(3)),
        (_, Some(field)) => (field.label, (field.input)()),
        ("cost", _) => ("Cost", InputKind::Number(2)),
        ("traffic", _) => ("Traffic pattern", traffic_menu()),
        ("traffic-rate", _) => ("Traffic rate", InputKind::Number(6)),
        ("speed", _) => ("Playback speed", InputKind::Choice(Vec::new())),
        _ => ("Seed", InputKind::Text),
    }
}

/// A fault under its control's label, and under its name in the address where that differs.
pub(super) fn by_label(fault: &Invalid) -> String {
    match fault.setting.and_then(|name| GateSpec::id(name).ok()).map(|id| (id, control(id).0)) {
        Some((_, label)) if GateSpec::id(label).is_ok() => format!("{label}: {}", fault.message),
        Some((id, label)) => format!("{label} ({id}): {}", fault.message),
        None => fault.to_string(),
    }
}

#[component]
pub fn Setting(session: GateSession, id: &'static str) -> impl IntoView {
    let (label, mut kind) = control(id);
    let placeholder = LimitField::named(id).map_or("", |field| field.placeholder);
    let optional = !placeholder.is_empty();
    let is_choice = matches!(kind, InputKind::Choice(_));
    let value = live(move || match &*session.settings.read() {
        settings
            if let Some(typed) = &settings.fields[id]
                && !is_choice =>
        {
            typed.clone()
        }
        _ if optional => String::new(),
        settings => settings.reading.setup.text(id),
    });
    if id == "speed" {
        let own = value.get_untracked();
        let speeds = SPEEDS.into_iter().chain((!SPEEDS.contains(&&*own)).then_some(&*own));
        kind = InputKind::Choice(speeds.map(|speed| (speed.into(), format!("{speed}×"))).collect());
    }
    let invalid = Signal::derive(move || {
        session.settings.read().reading.faults.iter().any(|fault| fault.setting == Some(id))
    });
    let on_change = Rc::new(move |text: String| {
        session.edit(id, Some(text).filter(|text| !(optional && text.trim().is_empty())))
    });
    view! { <FieldInput label kind value invalid placeholder on_change /> }
}
