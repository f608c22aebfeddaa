//! What a docs author takes away: the tag, the element's files, or an iframe.

use std::io::{Cursor, Write};

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Response};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{choice, live_address};
use crate::forms::EmbedForm;
use crate::ui::address::resolve;
use crate::ui::controls::{Alert, Button, fixed, live};
use crate::ui::download::save_blob;
use crate::ui::sharing::{Snippet, growing_iframe_tag, iframe_tag};

const FILES: [&str; 3] = ["ratelab.js", "element.js", "element_bg.wasm"];
const TITLE: &str = "A rate limit at work";

/// What is to be pasted, where the element is served from `source`.
pub fn to_paste(source: &str, form: &EmbedForm, tag: &str) -> String {
    let script = |src: &str| format!("<script type=\"module\" src=\"{src}\"></script>\n{tag}");
    match (source, live_address(form).url()) {
        ("here", _) => script(&resolve(FILES[0])),
        ("own", _) => script("/ratelab/ratelab.js"),
        // Three panels fit side by side from this width. In a narrower frame they scroll.
        (_, url) if form.view() == "compare" => growing_iframe_tag(&url, TITLE, [690, 1020], 946),
        (_, url) => iframe_tag(&url, TITLE, 420),
    }
}

#[component]
pub fn Code(source: RwSignal<String>, code: Signal<String>) -> impl IntoView {
    let failure = RwSignal::new(String::new());
    let advice = live(move || {
        match source.read().as_str() {
            "here" => "On another site, this works only if this one sends a CORS header, as GitHub Pages does. If the tag shows only its text, use your own.",
            "own" => "Unpack the files at the root of your site, so that it serves /ratelab/ratelab.js.",
            _ => "For a site that allows no scripts.",
        }
        .into()
    });
    let download = move || {
        leptos::task::spawn_local(async move {
            let saved = archive().await.map(|archive| save_blob("ratelab-element.zip", &archive));
            failure.try_set(
                saved
                    .map_or(
                        "The files could not be fetched. Check the connection, and try again.",
                        |()| "",
                    )
                    .into(),
            );
        });
    };
    view! {
        <section class="card code" aria-label="The code">
            <div class="buttons">
                {choice("Served from", &[("here", "From this site"), ("own", "From your own"), ("iframe", "As an iframe")], source.into(), move |id| source.set(id.into()))}
                <Button class="quiet" label=fixed("Download the element’s files") on_press=Box::new(move || { source.set("own".into()); download(); }) />
            </div>
            <Alert message=failure.into() />
            <Snippet caption="Paste this into any page." code />
            <p class="hint">{advice}</p>
        </section>
    }
}

async fn archive() -> Result<Blob, JsValue> {
    let failed = |error: std::io::Error| JsValue::from(error.to_string());
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for name in FILES {
        let response: Response = window().fetch_with_str(name).await?.unchecked_into();
        if !response.ok() {
            return Err(response.into());
        }
        let bytes = js_sys::Uint8Array::new(&response.array_buffer()?.await?).to_vec();
        archive
            .start_file(format!("ratelab/{name}"), SimpleFileOptions::default())
            .map_err(|error| failed(error.into()))?;
        archive.write_all(&bytes).map_err(failed)?;
    }
    let bytes = archive.finish().map_err(|error| failed(error.into()))?.into_inner();
    Blob::new_with_u8_array_sequence(&js_sys::Array::of1(&js_sys::Uint8Array::from(&bytes[..])))
}
