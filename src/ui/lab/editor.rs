//! The scenario's editor, with its error and its undo history.

use leptos::html::Textarea;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlTextAreaElement, InputEvent, KeyboardEvent};

use super::document::ScenarioDocument;
use super::yaml_area::{LINE_HEIGHT, YamlArea};
use crate::ui::browser::{keep, listen};
use crate::ui::controls::{Alert, Button, fixed, live};

#[component]
pub(super) fn Editor(document: ScenarioDocument) -> impl IntoView {
    let area = NodeRef::<Textarea>::new();

    let wrong = Memo::new(move |_| document.error.read().as_ref().map(|error| error.place.line));
    let message = live(move || match &*document.error.read() {
        Some(error) => format!("Line {}: {}", error.place.line, error.message),
        None => String::new(),
    });
    let go_to_error = move || {
        if let (Some(area), Some(line)) = (area.get_untracked(), wrong.get_untracked()) {
            // A text area counts in UTF-16.
            let text = area.value();
            let before = text.split_inclusive('\n').take(line - 1).flat_map(str::encode_utf16);
            let start = before.count() as u32;
            _ = area.focus();
            _ = area.set_selection_range(start, start);
            area.set_scroll_top((line as i32 - 4) * LINE_HEIGHT);
        }
    };
    let step = move |back: bool| {
        let before = document.text.get_untracked();
        document.step(back);
        let after = document.text.get_untracked();
        if let Some(area) = area.get_untracked().filter(|_| after != before) {
            let shown = area.value();
            area.set_value(&after);
            show_change(&area, &shown);
        }
    };
    // The browser's own history knows nothing of what controls have written.
    keep(listen(&window(), "keydown", move |event| {
        if let Some(back) = history_key(event.unchecked_ref()) {
            event.prevent_default();
            step(back);
        }
    }));
    let history_menu = move |event: InputEvent| {
        if let Some(command) = event.input_type().strip_prefix("history") {
            event.prevent_default();
            step(command == "Undo");
        }
    };
    let history_button = move |label, back| {
        let disabled = move || !document.history.read().can_step(back);
        view! { <button type="button" class="quiet" disabled=disabled on:click=move |_| step(back)>{label}</button> }
    };
    let write = move |event: web_sys::Event| {
        let kind = event.dyn_ref().map_or_default(InputEvent::input_type);
        let alone = ["Paste", "Drop", "Cut"].iter().any(|ending| kind.ends_with(ending));
        document.write(event_target_value(&event), alone);
    };
    Effect::new(move || {
        document.opened.track();
        if let Some(area) = area.get_untracked() {
            _ = area.set_selection_range(0, 0);
            area.scroll_to_with_x_and_y(0.0, 0.0);
        }
    });
    view! {
        <YamlArea label="Scenario, in YAML" text=document.text.into() wrong=wrong.into() area on:input=write on:beforeinput=history_menu />
        <Alert message />
        <div class="hint lab-mend">
            <span hidden=move || wrong.get().is_none() || !document.runs.get()>"The last good scenario keeps running."</span>
            <span hidden=move || wrong.get().is_none()>
                <Button class="quiet" label=fixed("Go to the line") on_press=Box::new(go_to_error) />
            </span>
            <span class="history">{history_button("Undo", true)}{history_button("Redo", false)}</span>
        </div>
    }
}

/// For the keys that undo, true; for those that redo, false.
fn history_key(event: &KeyboardEvent) -> Option<bool> {
    // With Alt too, it is AltGr, which types a letter.
    let commanded = (event.ctrl_key() || event.meta_key()) && !event.alt_key();
    match commanded.then(|| event.key().to_lowercase())?.as_str() {
        "z" => Some(!event.shift_key()),
        "y" if event.ctrl_key() => Some(false),
        _ => None,
    }
}

/// Puts the caret at the end of what differs from `before`, and scrolls to it.
fn show_change(area: &HtmlTextAreaElement, before: &str) {
    let [old, new] = [before, &area.value()].map(|text| Vec::from_iter(text.encode_utf16()));
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let ends = old[start..].iter().rev().zip(new[start..].iter().rev());
    let caret = new.len() - ends.take_while(|(old, new)| old == new).count();
    _ = area.set_selection_range(caret as u32, caret as u32);
    let top =
        new[..caret].iter().filter(|&&unit| unit == u16::from(b'\n')).count() as i32 * LINE_HEIGHT;
    if !(0..area.client_height() - 2 * LINE_HEIGHT).contains(&(top - area.scroll_top())) {
        area.set_scroll_top(top - 4 * LINE_HEIGHT);
    }
}
