//! Getting a scenario in and out: ready ones, drafts, files, links and the iframe.

use std::rc::Rc;

use leptos::prelude::*;

use super::document::ScenarioDocument;
use super::{drafts, link};
use crate::config::presets::{self, PRESETS, Preset};
use crate::scene::lab::PictureSize;
use crate::scene::lab::words::cut;
use crate::ui::controls::{Button, DrawerButton, fixed, live};
use crate::ui::download::DownloadButton;
use crate::ui::sharing::{CopyButton, Snippet, growing_iframe_tag};
use crate::ui::upload::{FileInput, Upload};

/// The height that an iframe needs besides the picture, in pixels.
const AROUND_PICTURE: u32 = 170;
/// The same in a narrow one, where the counts and the buttons take more rows.
const AROUND_NARROW_PICTURE: u32 = 280;
/// The least width at which a cluster's counts and buttons take one row each.
const ONE_ROW: u32 = 660;
/// The card's padding and border, on both sides.
const BESIDE_PICTURE: u32 = 34;

/// A menu of the drafts and the ready scenarios. A draft's value is its number.
#[component]
pub(super) fn Chooser(document: ScenarioDocument) -> impl IntoView {
    let chosen = Memo::new(move |_| match document.draft.get() {
        Some(number) => number.to_string(),
        None => link::preset_with(&document.text.read()).map_or("", |ready| ready.id).into(),
    });
    let option = move |value: String, title: String| {
        let own = value.clone();
        view! { <option value=value prop:selected=move || chosen.get() == own>{title}</option> }
    };
    let topic = move |topic: &[Preset]| {
        let options = topic.iter().map(|ready| option(ready.id.into(), ready.title().into()));
        view! { <optgroup label=topic[0].topic>{options.collect_view()}</optgroup> }
    };
    let title = Memo::new(move |_| presets::title(&document.text.read()).map(String::from));
    let own = move || {
        // The open draft's title changes as it is edited.
        title.track();
        let draft = |number: u32| {
            let text = drafts::read(number).unwrap_or_default();
            let title =
                presets::title(&text).map_or_default(|title| format!(": {}", cut(title, 48)));
            option(number.to_string(), format!("Draft {number}{title}"))
        };
        let mut options: Vec<_> = drafts::numbers().into_iter().map(draft).collect();
        options.extend(
            chosen
                .get()
                .is_empty()
                .then(|| option(String::new(), "From a link; edit it to keep it".into())),
        );
        (!options.is_empty()).then(|| view! { <optgroup label="Yours">{options}</optgroup> })
    };
    let choose = move |event| {
        let value = event_target_value(&event);
        let ready = presets::find(&value).map(|ready| ready.text.into());
        if let Some(text) = ready.or_else(|| drafts::read(value.parse().ok()?))
            && document.may_leave()
        {
            document.open(text);
        } else {
            event_target::<web_sys::HtmlSelectElement>(&event).set_value(&chosen.get_untracked());
        }
    };
    view! {
        <label class="field lab-chooser">
            "Scenario"
            <select aria-label="Scenario" on:change=choose>
                {own}
                {PRESETS.chunk_by(|a, b| a.topic == b.topic).map(topic).collect_view()}
            </select>
        </label>
    }
}

#[component]
pub(super) fn Files(document: ScenarioDocument, upload: Upload) -> impl IntoView {
    let on_files = Rc::new(move |files: &web_sys::FileList| {
        if let Some(file) = files.get(0) {
            document.open_file(file);
        }
    });
    let delete = move || {
        if window().confirm_with_message("Delete this draft for good?").unwrap_or(false) {
            document.delete_draft();
        }
    };
    let embedding = RwSignal::new(None);
    let iframe = live(move || {
        let (session, source) = (document.session, document.session.source());
        let mut address = link::address(&source);
        address.query.push(("embed".into(), "1".into()));
        let room = PictureSize::of(&session.topology());
        let heights = [
            room.height as u32 + AROUND_PICTURE,
            room.downward_height as u32 + AROUND_NARROW_PICTURE,
        ];
        let width = room.width as u32 + BESIDE_PICTURE;
        let width = if session.scenario().cluster.is_some() { width.max(ONE_ROW) } else { width };
        growing_iframe_tag(&address.url(), "A rate limiter and its clients", heights, width)
    });
    view! {
        <div class="buttons lab-files">
            <FileInput upload label="Scenario file" on_files />
            <Button class="quiet" label=fixed("Open") on_press=Box::new(move || upload.choose()) />
            <DownloadButton label="Download" file_name="scenario.yaml" text=Box::new(move || document.text.get_untracked()) />
            <CopyButton label="Copy link" text=Box::new(move || link::address(&document.text.read_untracked()).url()) />
            <DrawerButton label=fixed("Embed") open=embedding />
            <span hidden=move || document.draft.get().is_none()>
                <Button class="quiet" label=fixed("Delete") on_press=Box::new(delete) />
            </span>
        </div>
        {move || embedding.get().map(|_| match document.error.read().is_some() {
            true => view! { <p class="hint">"Mend the text to embed it."</p> }.into_any(),
            false => view! { <Snippet caption="Paste this into any page to show the picture." code=iframe /> }.into_any(),
        })}
    }
}
