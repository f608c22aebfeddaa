//! Taking another product's configuration in, with its notes and its original beside the result.

use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};

use super::drafts;
use crate::config::{self, Conversion, recognise};
use crate::jobs::{Convert, Job, TryConvert};
use crate::ui::browser::{keep, listen};
use crate::ui::controls::{Alert, Button, Select, fixed, live};
use crate::ui::sharing::Snippet;
use crate::ui::worker::{JobUpdate, Task, Worker};

type ConversionResult = <TryConvert as Job>::Output;

/// The converters run in the engine, so that only those who bring a configuration fetch them.
#[derive(Clone, Copy)]
pub struct ConfigImport {
    /// The last text that was converted, and what it gave.
    last: RwSignal<Option<(String, Conversion)>>,
    /// What is wrong with the configuration that the editor holds.
    pub fault: RwSignal<Option<config::Error>>,
    worker: StoredValue<Rc<Worker>, LocalStorage>,
    converting: Task,
    /// The editor's text as that began. Any change to it calls the conversion off.
    held: StoredValue<String>,
    checking: Task,
}

impl Default for ConfigImport {
    fn default() -> Self {
        let (fault, worker, converting, held, checking) = Default::default();
        Self { last: RwSignal::new(drafts::original()), fault, worker, converting, held, checking }
    }
}

impl ConfigImport {
    pub fn is_converting(self) -> bool {
        self.converting.is_busy()
    }

    fn run(self, task: Task, job: Convert, done: Box<dyn Fn(ConversionResult)>) {
        let update = move |update| {
            if let JobUpdate::Done(result) = update {
                done(result);
            }
        };
        task.start(&self.worker.get_value(), TryConvert(job), &js_sys::Array::new(), update);
    }

    /// If the `text` that the editor has just been given is a configuration, gives `replace` its scenario.
    pub fn convert(self, text: String, replace: Rc<dyn Fn(String)>) {
        if recognise(&text).is_some() {
            self.convert_part(text.clone(), Convert { text, part: None }, replace);
        }
    }

    /// The same after an edit, unless the configuration is being typed or mended.
    pub fn follow_edit(self, before: &str, after: String, replace: Rc<dyn Fn(String)>) {
        if recognise(before).is_none() {
            self.convert(after, replace);
        }
    }

    fn convert_part(self, held: String, job: Convert, replace: Rc<dyn Fn(String)>) {
        let original = job.text.clone();
        self.held.set_value(held);
        self.run(
            self.converting,
            job,
            Box::new(move |result| {
                if let Ok(conversion) = result {
                    let (scenario, converted) =
                        (conversion.scenario.clone(), (original.clone(), conversion));
                    drafts::keep_original(&converted);
                    self.last.set(Some(converted));
                    replace(scenario);
                }
            }),
        );
    }

    /// Follows each change of the editor's text.
    fn check(self, text: &str) {
        if *self.held.read_value() != text {
            self.converting.cancel();
        }
        if recognise(text).is_some() {
            let job = Convert { text: text.into(), part: None };
            self.run(self.checking, job, Box::new(move |result| self.fault.set(result.err())));
        } else if self.checking.is_busy() || self.fault.read_untracked().is_some() {
            self.checking.cancel();
            self.fault.set(None);
        }
    }
}

/// Takes what is pasted on the page. `text` is the editor's. `open` starts a draft with another,
/// and `replace` changes it in a way that can be undone.
#[component]
pub fn ImportNotes(
    import: ConfigImport,
    text: Signal<String>,
    open: Rc<dyn Fn(String)>,
    replace: Rc<dyn Fn(String)>,
) -> impl IntoView {
    let [open, replace] = [open, replace].map(StoredValue::new_local);
    let convert = move || import.convert(text.get_untracked(), replace.get_value());
    Effect::watch(move || text.get(), move |text, _, _| import.check(text), true);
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
            open.get_value()(pasted);
            convert();
        }
    }));
    // The notes stay for as long as the text starts as the conversion did.
    let shown = Memo::new(move |_| {
        import.last.get().filter(|(_, it)| it.scenario.lines().next() == text.read().lines().next())
    });
    let notes = move |(original, Conversion { notes, product, parts, part, .. }): (
        String,
        Conversion,
    )| {
        let code = StoredValue::new(original);
        let options = Vec::from_iter(
            parts.into_iter().enumerate().map(|(place, name)| (place.to_string(), name)),
        );
        let on_change = Rc::new(move |place: String| {
            let job = Convert { text: code.get_value(), part: place.parse().ok() };
            import.convert_part(text.get_untracked(), job, replace.get_value());
        });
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
        <p class="card imported" role="status" hidden=move || !import.is_converting()>"Converting…"</p>
        <Alert message=import.converting.fault() />
        {move || shown.get().map(notes)}
        <div class="card imported" hidden=move || product.get().is_none() || import.is_converting()>
            <div>
                <p>"The editor holds " {move || product.get()} " configuration."</p>
                <Button class="primary" label=fixed("Convert it") on_press=Box::new(convert) />
            </div>
        </div>
    }
}
