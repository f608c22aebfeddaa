//! A plain text area over a coloured, numbered copy of the lines in view.

use leptos::html::Textarea;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, HtmlTextAreaElement, KeyboardEvent};

use crate::ui::controls::live;

/// In pixels, as in the style sheet.
pub const LINE_HEIGHT: i32 = 20;
/// More than the editor is ever high.
const LINES_IN_VIEW: usize = 64;

/// Its `input` events bubble to where it is used.
#[component]
pub fn YamlArea(
    label: &'static str,
    text: Signal<String>,
    /// The number of the line that has an error.
    wrong: Signal<Option<usize>>,
    #[prop(optional)] area: NodeRef<Textarea>,
) -> impl IntoView {
    let scroll = RwSignal::new((0, 0));
    let first = Memo::new(move |_| (scroll.get().1 / LINE_HEIGHT).max(0) as usize);
    let lines = Memo::new(move |_| {
        let text = text.read();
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
                aria-label=label
                aria-invalid=live(move || wrong.get().is_some().to_string())
                autocapitalize="off"
                autocomplete="off"
                spellcheck="false"
                wrap="off"
                prop:value=text
                on:keydown=keep_indent
                on:scroll=move |event| {
                    let area = event_target::<web_sys::Element>(&event);
                    scroll.set((area.scroll_left(), area.scroll_top()));
                }
            ></textarea>
        </div>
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
            b',' => word = index + 1,
            // A route's name may hold spaces and braces.
            b' ' | b'{' | b'[' if index == word => word = index + 1,
            b'-' if index == word && bytes.get(index + 1) == Some(&b' ') => word = index + 1,
            _ => {}
        }
    }
    parts.push(("", &line[plain..]));
    parts
}
