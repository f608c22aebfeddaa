//! Saving text as a file.

use gloo_timers::callback::Timeout;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

use super::controls::{Button, fixed};

/// For how many milliseconds the browser may still be reading what it was given.
const GRACE: u32 = 30_000;

pub fn save(file_name: &str, text: &str) {
    // With a type for text, some browsers add ".txt" to the name.
    let options = BlobPropertyBag::new();
    options.set_type("application/octet-stream");
    let parts = js_sys::Array::of1(&text.into());
    let blob = Blob::new_with_str_sequence_and_options(&parts, &options).unwrap_throw();
    save_blob(file_name, &blob);
}

pub fn save_blob(file_name: &str, blob: &Blob) {
    let url = Url::create_object_url_with_blob(blob).unwrap_throw();
    let link: HtmlAnchorElement = document().create_element("a").unwrap_throw().unchecked_into();
    link.set_href(&url);
    link.set_download(file_name);
    link.click();
    Timeout::new(GRACE, move || _ = Url::revoke_object_url(&url)).forget();
}

#[component]
pub fn DownloadButton(
    label: &'static str,
    file_name: &'static str,
    text: Box<dyn Fn() -> String>,
) -> impl IntoView {
    view! { <Button class="quiet" label=fixed(label) on_press=Box::new(move || save(file_name, &text())) /> }
}
