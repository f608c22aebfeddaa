//! The scenario's editor, with its error and its undo history.

use leptos::html::Textarea;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::InputEvent;

use super::document::ScenarioDocument;
use super::undo::UndoButtons;
use super::yaml_area::{LINE_HEIGHT, YamlArea};
use crate::ui::controls::{Alert, Button, fixed, live};

#[component]
pub(super) fn Editor(document: ScenarioDocument) -> impl IntoView {
    let area = NodeRef::<Textarea>::new();

    let error = move || {
        let error = document.import.fault.get().or_else(|| document.error.get());
        error.filter(|_| !document.import.is_converting())
    };
    let wrong = Memo::new(move |_| error().map(|error| error.place.line));
    let message = live(move || match error() {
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
        <YamlArea label="Scenario, in YAML" text=document.text.into() wrong=wrong.into() area on:input=write />
        <Alert message />
        <div class="hint lab-mend">
            <span hidden=move || wrong.get().is_none() || !document.runs.get()>"The last good scenario keeps running."</span>
            <span hidden=move || wrong.get().is_none()>
                <Button class="quiet" label=fixed("Go to the line") on_press=Box::new(go_to_error) />
            </span>
            <UndoButtons history=document.history text=document.text.into() area step=Box::new(move |back| document.step(back)) />
        </div>
    }
}
