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
    checking: Task,
}

impl Default for ConfigImport {
    fn default() -> Self {
        let (fault, worker, converting, checking) = Default::default();
        Self { last: RwSignal::new(drafts::original()), fault, worker, converting, checking }
    }
}

impl ConfigImport {
    fn run(self, task: Task, job: Convert, done: Box<dyn Fn(Option<ConversionResult>)>) {
        task.start(
            &self.worker.get_value(),
            TryConvert(job),
            &js_sys::Array::new(),
            move |update| match update {
                JobUpdate::Done(result) => done(Some(result)),
                _ => done(None),
            },
        );
    }

    /// Gives `open` the scenario that a text converts to, or else the text, of which an editor then says what is wrong.
    pub fn open(self, text: String, part: Option<usize>, open: Rc<dyn Fn(String)>) {
        self.convert(text, part, open.clone(), open);
    }

    /// Takes an edit. One that puts a whole configuration in place of a scenario is converted and
    /// opened. Any other is written, as a configuration is while it is being typed or mended.
    pub fn edit(
        self,
        before: &str,
        after: String,
        open: Rc<dyn Fn(String)>,
        write: Rc<dyn Fn(String)>,
    ) {
        if recognise(before).is_some() {
            write(after)
        } else {
            self.convert(after, None, open, write)
        }
    }

    fn convert(
        self,
        text: String,
        part: Option<usize>,
        open: Rc<dyn Fn(String)>,
        otherwise: Rc<dyn Fn(String)>,
    ) {
        if recognise(&text).is_none() {
            self.converting.cancel();
            return otherwise(text);
        }
        let job = Convert { text: text.clone(), part };
        self.run(
            self.converting,
            job,
            Box::new(move |result| {
                let Some(Ok(conversion)) = result else { return otherwise(text.clone()) };
                let (scenario, converted) =
                    (conversion.scenario.clone(), (text.clone(), conversion));
                drafts::keep_original(&converted);
                self.last.set(Some(converted));
                open(scenario);
            }),
        );
    }

    fn check(self, text: String) {
        if recognise(&text).is_some() {
            let done =
                move |result: Option<Result<_, _>>| self.fault.set(result.and_then(Result::err));
            self.run(self.checking, Convert { text, part: None }, Box::new(done));
        } else if self.checking.is_busy() || self.fault.read_untracked().is_some() {
            self.checking.cancel();
            self.fault.set(None);
        }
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
    let take = move |original: String, part| import.open(original, part, open.get_value());
    Effect::watch(move || text.get(), move |text, _, _| import.check(text.clone()), true);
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
        <p class="card imported" role="status" hidden=move || !import.converting.is_busy()>"Converting…"</p>
        <Alert message=import.converting.fault() />
        {move || shown.get().map(notes)}
        <div class="card imported" hidden=move || product.get().is_none()>
            <div>
                <p>"The editor holds " {move || product.get()} " configuration."</p>
                <Button class="primary" label=fixed("Convert it") on_press=Box::new(move || take(text.get_untracked(), None)) />
            </div>
        </div>
    }
}
