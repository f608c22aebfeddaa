//! Taking another product's configuration in, with its notes and its original beside the result.

use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};

use super::drafts;
use crate::config::{Conversion, convert, recognise};
use crate::ui::browser::{keep, listen};
use crate::ui::controls::{Button, Select, fixed, live};
use crate::ui::sharing::Snippet;

/// The last text that was converted, and what it gave.
#[derive(Clone, Copy)]
pub struct ConfigImport(RwSignal<Option<(String, Conversion)>>);

impl Default for ConfigImport {
    fn default() -> Self {
        let kept = drafts::original()
            .and_then(|(text, part)| Some((convert(&text, Some(part)).ok()?, text)));
        Self(RwSignal::new(kept.map(|(conversion, text)| (text, conversion))))
    }
}

impl ConfigImport {
    /// The scenario that a text converts to. Any other text comes back as it is, and an editor then says what is wrong.
    pub fn converted(self, text: String, part: Option<usize>) -> String {
        let Ok(conversion) = convert(&text, part) else { return text };
        drafts::keep_original(&text, conversion.part);
        let scenario = conversion.scenario.clone();
        self.0.set(Some((text, conversion)));
        scenario
    }

    /// Whether an edit has put a whole configuration in place of a scenario. One that is being typed or mended is left alone.
    pub fn replaces(before: &str, after: &str) -> bool {
        recognise(before).is_none() && recognise(after).is_some() && convert(after, None).is_ok()
    }
}

/// Takes what is pasted on the page. `text` is the editor's, and `open` puts another in its place.
#[component]
pub fn ImportNotes(
    import: ConfigImport,
    text: Signal<String>,
    open: Rc<dyn Fn(String)>,
) -> impl IntoView {
    let open = StoredValue::new_local(open);
    let take = move |original: String, part| open.get_value()(import.converted(original, part));
    keep(listen(&window(), "paste", move |event| {
        let within =
            |selector| event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?;
        let is_for_a_field = within("input, textarea").is_some()
            && (within(".lab-editor").is_none() || recognise(&text.read_untracked()).is_some());
        let pasted = event
            .dyn_ref()
            .and_then(ClipboardEvent::clipboard_data)
            .and_then(|data| data.get_data("text").ok());
        if let Some(pasted) = pasted.filter(|pasted| !is_for_a_field && recognise(pasted).is_some())
        {
            event.prevent_default();
            take(pasted, None);
        }
    }));
    // The notes stay for as long as the text starts as the conversion did.
    let shown = Memo::new(move |_| {
        import.0.get().filter(|(_, it)| it.scenario.lines().next() == text.read().lines().next())
    });
    let notes = move |(original, Conversion { notes, product, parts, part, .. }): (
        String,
        Conversion,
    )| {
        let code = StoredValue::new(original);
        let options = Vec::from_iter(
            parts.into_iter().enumerate().map(|(place, name)| (place.to_string(), name)),
        );
        let on_change = Rc::new(move |place: String| take(code.get_value(), place.parse().ok()));
        let menu = (options.len() > 1).then(|| view! { <Select label="Which one" options value=live(move || part.to_string()) on_change /> });
        view! {
            <section class="card imported" aria-label="The conversion">
                <div>
                    <p role="status">
                        <b>"Converted from " {product} "."</b>
                        {if notes.is_empty() { " Every limit in it is carried over." } else { " These need a look:" }}
                    </p>
                    {menu}
                </div>
                <ul>{notes.into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul>
                <details>
                    <summary>"The original"</summary>
                    <Snippet caption="It is kept in this browser." code=live(move || code.get_value()) />
                    <Button label=fixed("Edit the original") on_press=Box::new(move || open.get_value()(code.get_value())) />
                </details>
            </section>
        }
    };
    let product = Memo::new(move |_| recognise(&text.read()));
    view! {
        {move || shown.get().map(notes)}
        <div class="card imported" hidden=move || product.get().is_none()>
            <div>
                <p>"The editor holds " {move || product.get()} " configuration."</p>
                <Button class="primary" label=fixed("Convert it") on_press=Box::new(move || take(text.get_untracked(), None)) />
            </div>
        </div>
    }
}
