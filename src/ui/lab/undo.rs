//! An editor's Undo and Redo, by button, key or menu.

use std::rc::Rc;

use leptos::html::Textarea;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlTextAreaElement, InputEvent, KeyboardEvent};

use super::yaml_area::LINE_HEIGHT;
use crate::forms::UndoHistory;
use crate::ui::browser::{keep, listen};

/// `step` undoes, or else redoes, a change to the `text` of `area`.
#[component]
pub fn UndoButtons(
    history: RwSignal<UndoHistory>,
    text: Signal<String>,
    area: NodeRef<Textarea>,
    step: Box<dyn Fn(bool)>,
) -> impl IntoView {
    let step = Rc::new(move |back: bool| {
        let before = text.get_untracked();
        step(back);
        let after = text.get_untracked();
        if let Some(area) = area.get_untracked().filter(|_| after != before) {
            let shown = area.value();
            area.set_value(&after);
            show_change(&area, &shown);
        }
    });
    // The browser's own history knows nothing of what controls have written.
    for name in ["keydown", "beforeinput"] {
        let step = step.clone();
        keep(listen(&window(), name, move |event| {
            if let Some(back) = history_command(&event).filter(|_| !is_for_another_field(&event)) {
                event.prevent_default();
                step(back);
            }
        }));
    }
    let button = move |label, back| {
        let (disabled, step) = (move || !history.read().can_step(back), step.clone());
        view! { <button type="button" class="quiet" disabled=disabled on:click=move |_| step(back)>{label}</button> }
    };
    view! { <span class="history">{button("Undo", true)}{button("Redo", false)}</span> }
}

/// Whether it is in a text field that doesn't write into the editor, and so has its own history.
fn is_for_another_field(event: &web_sys::Event) -> bool {
    let selector = ":is(input:not([type]), textarea):not(.lab-source *, .lab-editor *)";
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| target.matches(selector) == Ok(true))
}

/// For a key or a menu item that undoes, true; for one that redoes, false.
fn history_command(event: &web_sys::Event) -> Option<bool> {
    if let Some(input) = event.dyn_ref::<InputEvent>() {
        return Some(input.input_type().strip_prefix("history")? == "Undo");
    }
    let event: &KeyboardEvent = event.dyn_ref()?;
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
