//! The YAML editor: a plain text area over a coloured, numbered copy of the lines in view.

use leptos::html::Textarea;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, HtmlTextAreaElement, InputEvent, KeyboardEvent};

use super::document::ScenarioDocument;
use crate::ui::browser::{keep, listen};
use crate::ui::controls::{Alert, Button, fixed, live};

/// In pixels, as in the style sheet.
const LINE_HEIGHT: i32 = 20;
/// More than the editor is ever high.
const LINES_IN_VIEW: usize = 64;

#[component]
pub(super) fn Editor(document: ScenarioDocument) -> impl IntoView {
    let area = NodeRef::<Textarea>::new();
    let scroll = RwSignal::new((0, 0));
    let first = Memo::new(move |_| (scroll.get().1 / LINE_HEIGHT).max(0) as usize);
    let wrong = Memo::new(move |_| document.error.read().as_ref().map(|error| error.place.line));
    let lines = Memo::new(move |_| {
        let text = document.text.read();
        let lines = text.split('\n').skip(first.get()).take(LINES_IN_VIEW);
        lines.map(|line| line.trim_end_matches('\r').to_owned()).collect::<Vec<_>>()
    });
    let line = move |(text, number): (&String, usize)| {
        let part = |(class, text): (&'static str, &str)| view! { <span class=class>{text.to_owned()}</span> };
        view! {
            <div class=if wrong.get() == Some(number) { "wrong" } else { "" } data-line=number.to_string()>
                <code>{colour(text).into_iter().map(part).collect_view()}</code>
            </div>
        }
    };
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
        <div class="lab-editor">
            <div
                class="lines"
                aria-hidden="true"
                style=("--across", move || format!("{}px", -scroll.get().0))
                style=("--down", move || format!("{}px", -(scroll.get().1 % LINE_HEIGHT)))
            >
                {move || lines.read().iter().zip(first.get() + 1..).map(line).collect_view()}
            </div>
            <textarea
                node_ref=area
                aria-label="Scenario, in YAML"
                aria-invalid=live(move || wrong.get().is_some().to_string())
                autocapitalize="off"
                autocomplete="off"
                spellcheck="false"
                wrap="off"
                prop:value=live(move || document.text.get())
                on:input=write
                on:beforeinput=history_menu
                on:keydown=keep_indent
                on:scroll=move |event| {
                    let area = event_target::<web_sys::Element>(&event);
                    scroll.set((area.scroll_left(), area.scroll_top()));
                }
            ></textarea>
        </div>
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

/// Makes Enter start the new line under the text of the last, as YAML mostly wants.
fn keep_indent(event: KeyboardEvent) {
    if event.key() != "Enter" || event.is_composing() {
        return;
    }
    let area = event_target::<HtmlTextAreaElement>(&event);
    let caret = area.selection_start().ok().flatten().unwrap_or(0);
    let before = String::from(js_sys::JsString::from(area.value()).slice(0, caret));
    let line = before.rsplit('\n').next().unwrap_or_default();
    let indent = " ".repeat(line.len() - line.trim_start_matches([' ', '-']).len());
    // This way of inserting text moves the caret and raises an input event, as a key does.
    let page: HtmlDocument = document().unchecked_into();
    if page.exec_command_with_show_ui_and_value("insertText", false, &format!("\n{indent}"))
        == Ok(true)
    {
        event.prevent_default();
    }
}

/// A line in parts, each with its class: a field's `name`, a `comment`, or none.
fn colour(line: &str) -> Vec<(&'static str, &str)> {
    /// The rest of a longer line is left plain.
    const MOST_PARTS: usize = 40;
    let bytes = line.as_bytes();
    let (mut parts, mut plain, mut word, mut quote) = (Vec::new(), 0, 0, None);
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            _ if parts.len() >= MOST_PARTS => break,
            _ if quote.is_some() => quote = quote.filter(|&quote| quote != byte),
            b'"' | b'\'' if index == word => quote = Some(byte),
            b'#' if index == 0 || bytes[index - 1] == b' ' => {
                parts.extend([("", &line[plain..index]), ("comment", &line[index..])]);
                return parts;
            }
            b':' if bytes.get(index + 1).is_none_or(|next| *next == b' ') => {
                parts.extend([("", &line[plain..word]), ("name", &line[word..=index])]);
                (plain, word) = (index + 1, index + 1);
            }
            b' ' | b',' | b'{' | b'[' => word = index + 1,
            _ => {}
        }
    }
    parts.push(("", &line[plain..]));
    parts
}
