//! Taking files from the user: chosen in a dialog, or dropped anywhere on the page.

use std::rc::Rc;

use leptos::html::Input;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, FileList, HtmlInputElement};

use super::browser::{keep, listen};

pub fn is_named_like_a_log(name: &str) -> bool {
    [".log", ".gz", ".csv", ".tsv", ".jsonl", ".ndjson", ".har"]
        .iter()
        .any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

#[derive(Clone, Copy, Default)]
pub struct Upload {
    input: NodeRef<Input>,
    /// Whether files are being dragged over the page.
    pub hovering: RwSignal<bool>,
}

impl Upload {
    /// Opens the dialog.
    pub fn choose(self) {
        self.input.get_untracked().inspect(|input| input.click());
    }
}

/// Takes files for as long as it is on the page. Nothing of it is seen.
#[component]
pub fn FileInput(
    upload: Upload,
    label: &'static str,
    #[prop(optional)] multiple: bool,
    on_files: Rc<dyn Fn(&FileList)>,
) -> impl IntoView {
    keep(["dragover", "dragleave", "drop"].map(|name| {
        let on_files = on_files.clone();
        listen(&window(), name, move |event| {
            let carried = event.unchecked_ref::<DragEvent>().data_transfer();
            let Some(carried) = carried.filter(|it| it.types().includes(&"Files".into(), 0)) else {
                return;
            };
            event.prevent_default();
            upload.hovering.set(name == "dragover");
            if let Some(files) = carried.files().filter(|_| name == "drop") {
                on_files(&files);
            }
        })
    }));
    let chosen = move |event: web_sys::Event| {
        let input: HtmlInputElement = event_target(&event);
        input.files().inspect(|files| on_files(files));
        // Choosing the same file again must count as a change.
        input.set_value("");
    };
    view! { <input node_ref=upload.input type="file" multiple=multiple hidden aria-label=label on:change=chosen /> }
}
