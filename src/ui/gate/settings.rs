//! The control for each of the gate's settings.

use std::rc::Rc;

use leptos::prelude::*;

use super::GateSession;
use super::about::NOTES;
use crate::forms::traffic_menu;
use crate::limiter::{Algorithm, Invalid};
use crate::playback::Player;
use crate::playback::gate::{GateSpec, Panel};
use crate::policy::{InputKind, LimitField};
use crate::ui::controls::{FieldInput, Select, live};

const SPEEDS: [&str; 8] = ["0.1", "0.25", "0.5", "1", "2", "4", "10", "60"];

/// A setting's label, its input, and what leaving it empty means. Each algorithm has its own names
/// for the two that it reads.
fn control(id: &str, algorithm: &Algorithm) -> (&'static str, InputKind, &'static str) {
    let own = NOTES[Panel::place(algorithm)].settings.iter().find(|(own, _)| *own == id);
    match (id, own, LimitField::named(id)) {
        ("window", Some((_, label)), _) => (label, InputKind::Number(2), ""),
        (_, Some((_, label)), _) => (label, InputKind::Number(3), ""),
        ("window", ..) => ("Panels’ window", InputKind::Text, "burst ÷ rate"),
        // One of the other pair, which only a link can have given.
        ("rate" | "burst" | "limit", ..) => ("", InputKind::Text, ""),
        (_, _, Some(field)) => (field.label, (field.input)(), field.placeholder),
        ("cost", ..) => ("Cost", InputKind::Text, ""),
        ("traffic", ..) => ("Traffic pattern", traffic_menu(), ""),
        ("traffic-rate", ..) => ("Traffic rate", InputKind::Number(6), ""),
        ("at", ..) => ("Request times", InputKind::List, "like 1, 2.5, 9x5"),
        ("speed", ..) => ("Playback speed", InputKind::Text, ""),
        _ => ("Seed", InputKind::Text, ""),
    }
}

/// A fault under its control's label, and under its name in the address where that differs.
pub(super) fn by_label(fault: &Invalid, algorithm: &Algorithm) -> String {
    let id = fault.setting.and_then(|name| GateSpec::id(name).ok());
    match id.map(|id| (id, control(id, algorithm).0)).filter(|(_, label)| !label.is_empty()) {
        Some((_, label)) if GateSpec::id(label).is_ok() => format!("{label}: {}", fault.message),
        Some((id, label)) => format!("{label} ({id}): {}", fault.message),
        None => fault.to_string(),
    }
}

/// The menu of playback speeds.
#[component]
pub fn Speed(session: GateSession) -> impl IntoView {
    let mut options = Vec::from(SPEEDS.map(|speed| (speed.into(), format!("{speed}×"))));
    options.insert(0, ("auto".into(), "Auto".into()));
    let value = live(move || session.settings.read().reading.setup.shown("speed"));
    let on_change =
        Rc::new(move |speed| session.edit("speed", Some(speed).filter(|speed| speed != "auto")));
    view! { <Select label="Playback speed" options value on_change unit="×" /> }
}

/// The control for a setting, as `algorithm` names it. It shows while the chosen algorithm has it.
pub(super) fn setting(
    session: GateSession,
    id: &'static str,
    algorithm: &'static Algorithm,
) -> impl IntoView {
    let (label, kind, placeholder) = control(id, algorithm);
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
        settings => settings.reading.setup.shown(id),
    });
    let invalid = Signal::derive(move || {
        session.settings.read().reading.faults.iter().any(|fault| fault.setting == Some(id))
    });
    // Half of a number would change the run for good, so what is typed waits for Enter.
    let typing = RwSignal::new(false);
    let typed = move |text: String| typing.set(text != value.get_untracked());
    let on_type = Some(Rc::new(typed) as Rc<dyn Fn(String)>);
    let on_change = Rc::new(move |text: String| {
        typing.set(false);
        session.edit(id, Some(text).filter(|text| !(optional && text.trim().is_empty())));
        if id == "at" {
            session.act(&Player::restart);
        }
    });
    let class = live(move || {
        let limit = &session.settings.read().reading.setup.limit;
        let chosen = limit.algorithm;
        let applies = LimitField::named(id)
            .is_none_or(|field| (field.applies)(chosen) && limit.real.is_none());
        let state = match typing.get() {
            _ if !applies || control(id, chosen).0 != label => "unused",
            true => "typing",
            false => "",
        };
        format!("setting for-{id} {state}")
    });
    view! { <div class=class><FieldInput label kind value invalid placeholder on_change on_type /></div> }
}
