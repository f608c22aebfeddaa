//! The Lab page, and the picture alone for an iframe.

use leptos::prelude::*;

use super::chart::{Chart, ServiceCharts};
use super::document::ScenarioDocument;
use super::editor::Editor;
use super::figure::Figure;
use super::files::{Chooser, Files};
use super::inspector::Inspector;
use super::races::Races;
use super::range::Range;
use super::results::Results;
use super::settings::Settings;
use super::tables::limits_in_words;
use super::{Exports, ImportNotes, LabSession, link};
use crate::config::presets::PRESETS;
use crate::scene::lab::words::describe_request;
use crate::ui::address::{Address, navigated, sync_address};
use crate::ui::browser::{find, keep};
use crate::ui::controls::{Alert, live};
use crate::ui::upload::Upload;
use std::rc::Rc;

#[component]
pub fn LabPage() -> impl IntoView {
    let address = navigated();
    let embedded =
        Memo::new(move |_| Some(address.get()).filter(|address| address.get("embed").is_some()));
    move || match embedded.get() {
        Some(address) => embed(&address),
        None => view! { <ScenarioWorkspace /> }.into_any(),
    }
}

fn pause_if_asked(session: LabSession, address: &Address) {
    if address.get("paused").is_some() {
        session.act(&|playback| playback.set_playing(false));
    }
}

/// It neither reads nor writes the drafts of whoever sees it.
fn embed(address: &Address) -> AnyView {
    let text = link::scenario(address).unwrap_or_else(|| Ok(PRESETS[0].text.into()));
    let text = text.map_err(|fault| fault.to_string());
    match text.and_then(|text| LabSession::new(&text).map_err(|error| error.to_string())) {
        Ok(session) => {
            pause_if_asked(session, address);
            let href = link::address(&untrack(|| session.source())).hash();
            view! {
                <div class="card lab-embed">
                    <h1>"A rate limiter and its clients"</h1>
                    <div class="lab-run"><Figure session /></div>
                    <a class="hint" href=href target="_blank">"Open in the Lab"</a>
                </div>
            }
            .into_any()
        }
        Err(fault) => view! { <Alert message=live(move || fault.clone()) /> }.into_any(),
    }
}

#[component]
fn ScenarioWorkspace() -> impl IntoView {
    let document = ScenarioDocument::new();
    let session = document.session;
    let follow = move |address: &Address| {
        if address.get("embed").is_none() {
            document.follow(address);
            pause_if_asked(session, address);
        }
    };
    // The document writes the address itself, since a reload must find each keystroke.
    sync_address("lab", follow, || None);
    // The run goes on while its tables are in view, as well as its pictures.
    keep(find("#other-pages").map(|page| session.frames.watch(&page, Box::new(|_| {}))));
    let stopped = move || !document.runs.get();
    let upload = Upload::default();
    let caption = live(move || {
        let picked = session.follow(|playback| {
            Some(describe_request(
                playback.run(),
                playback.picked().filter(|_| !playback.is_playing())?,
            ))
        });
        picked.unwrap_or_else(|| match (session.ahead_of_picture(), &*session.report()) {
            (Some(whole), _) => format!("These figures are of the whole run. {}", whole.summary),
            (None, report) if report.totals.sent == 0 && report.elapsed_s < report.duration_s => {
                "No request has come yet.".into()
            }
            (None, report)
                if let Some(whole) = session.whole().filter(|_| {
                    session.scenario().until_done && report.elapsed_s < report.duration_s
                }) =>
            {
                format!("In the whole run: {}", whole.summary)
            }
            (None, report) => report.summary.clone(),
        })
    });
    // An export of the last good scenario would pass for one of the text that is shown.
    let has_error = move || document.error.read().is_some();
    let exported = live(move || if has_error() { document.text.get() } else { session.source() });
    view! {
        <div class="lab-heading lab-opening">
            <div>
                <h1>"What will this policy do to its clients?"</h1>
                <p class="lede">"Start from a scenario, or paste your policy or your nginx configuration. Then "<a href="#/replay?policy=lab">"replay your log against it"</a>"."</p>
            </div>
            <Chooser document />
        </div>
        <Alert message=live(move || document.notice.get()) />
        <ImportNotes import=document.import text=document.text.into() open=Rc::new(move |text| _ = document.may_leave().then(|| document.open_draft(text))) replace=document.replacer() />
        <div class="lab" class:stopped=stopped>
            <p class="card lab-stopped hint">"Nothing runs until the text is mended."</p>
            <section class="card lab-run" aria-label="The run">
                <Figure session />
                <Chart session />
                <ServiceCharts session />
                <p class="lab-caption">{caption}</p>
            </section>
            <section class="card lab-source" class:dropping=upload.hovering aria-label="The scenario">
                <Settings document />
                <Editor document />
                {move || { let policy = &session.scenario().policy; limits_in_words(policy, policy.warnings()) }}
                <p class="hint" hidden=move || stopped() || !session.scenario().clients_are_default>
                    "With no clients in the file, stand-ins test each limit."
                </p>
                <Files document upload />
            </section>
            <Races session />
            <section class="card lab-wide" aria-labelledby="lab-request">
                <h2 id="lab-request">"What one client saw"<span class="hint">"Click any request in the picture, or step through them."</span></h2>
                <Inspector session />
            </section>
        </div>
        <section class="chapter lab-results" aria-labelledby="lab-results" hidden=stopped><Results session /></section>
        <section class="chapter" aria-labelledby="lab-range" hidden=stopped><Range document /></section>
        <section class="chapter" aria-labelledby="lab-exports">
            <h2 id="lab-exports">"Take it to production"</h2>
            <p class="lede">"The same policy as nginx configuration, as an atomic script for Redis, or in your own limiter’s syntax."</p>
            <Exports scenario=exported />
        </section>
    }
}
