//! Bringing a log: dropping or choosing files, the sample, progress, and what went wrong.

use std::rc::Rc;

use leptos::prelude::*;

use super::questions::Questions;
use super::reading::{FirstRows, SkippedLines};
use super::state::LoadedLog;
use super::{ReplayResults, ReplayState, when};
use crate::limiter::number::counted;
use crate::replay::{FieldRole, FileSummary, LogSummary};
use crate::scene::replay::words;
use crate::ui::controls::{Button, DrawerButton, fixed, live};
use crate::ui::upload::{FileInput, Upload};

#[component]
pub fn LogInput(results: ReplayResults) -> impl IntoView {
    let state = results.state;
    let upload = Upload::default();
    let choose = move || upload.choose();
    let on_files = Rc::new(move |files: &web_sys::FileList| state.open(files));
    let invitation = move || {
        view! {
            <div class="invitation">
                <div class="sheet" aria-hidden="true">{(0..7).map(|line| view! { <i class:rejected=matches!(line, 3 | 4)></i> }).collect_view()}</div>
                <h2>"Drop access logs here"</h2>
                <div class="buttons">
                    <Button class="primary" label=fixed("Choose files") on_press=Box::new(choose) />
                    <Button label=fixed("Try a generated sample") on_press=Box::new(move || state.open_sample()) />
                </div>
                <p class="hint">
                    "From nginx, Apache, HAProxy, Envoy, Caddy, Traefik or a cloud’s load balancer, or any JSON, CSV or HAR. Plain or gzipped, one file or several, up to 50 million requests."
                </p>
                <p class="hint">"Add your nginx, Traefik or Envoy configuration to replay its limits."</p>
            </div>
        }
        .into_any()
    };
    view! {
        <section class="card intake" class:hovering=upload.hovering aria-label="The log">
            <FileInput upload label="Log files" multiple=true on_files />
            {when(move || state.log.read().is_none(), invitation)}
            {when(move || state.log.read().is_some(), move || view! { <Contents results on_choose=Box::new(choose) /> }.into_any())}
            {when(move || state.reading.is_busy(), move || view! { <Meter state /> }.into_any())}
            <Questions state />
        </section>
    }
}

fn title(log: &LoadedLog) -> String {
    match log.summary.files.as_slice() {
        _ if log.input.is_sample => "Generated sample: a made-up hour at a small shop".into(),
        [only] => only.name.clone(),
        files => counted(files.len() as u64, "file"),
    }
}

fn is_in_doubt(log: &LogSummary) -> bool {
    let has_choices =
        |file: &FileSummary| file.header_line.is_some() || file.used.forwarded.is_some();
    log.files.iter().any(has_choices)
        || !log.has(FieldRole::Path)
        || !words::proxy_note(log).is_empty()
}

/// What the open log holds, with the details one step away.
#[component]
fn Contents(results: ReplayResults, on_choose: Box<dyn Fn()>) -> impl IntoView {
    let state = results.state;
    let (rows_open, skipped_open) = (RwSignal::new(None), RwSignal::new(None));
    // The answer names the fields that it used. Where one may want changing, they are all shown.
    Effect::new(move || {
        if state.log.read().as_ref().is_some_and(|log| is_in_doubt(&log.summary)) {
            rows_open.set(Some(0));
        }
    });
    // A policy that needs another field is mended there.
    Effect::new(move || {
        if results.replaying.failure.read().is_some() {
            rows_open.set(Some(0));
        }
    });
    let any_skipped = move || state.log.read().as_ref().is_some_and(|log| log.summary.skipped > 0);
    let skipped = state.text(|log| words::skipped(&log.summary));
    let unreadable = move || {
        state.log.read().as_ref().is_some_and(|log| log.summary.skipped > log.summary.not_requests)
    };
    let proxy = state.text(|log| words::proxy_note(&log.summary));
    view! {
        <div class="contents">
            <p>
                <b>{state.text(title)}</b>
                <span>{state.text(|log| words::contents(&log.summary))}</span>
            </p>
            <div class="buttons">
                {when(any_skipped, move || view! { <span class:warning=unreadable><DrawerButton label=skipped open=skipped_open /></span> }.into_any())}
                <DrawerButton label=fixed("How it was read") open=rows_open />
                <Button label=fixed("Choose files") on_press=on_choose />
            </div>
        </div>
        {when(move || skipped_open.get().is_some() && any_skipped(), move || view! { <SkippedLines state /> }.into_any())}
        {when(move || rows_open.get().is_some(), move || view! { <FirstRows results /> }.into_any())}
        <p class="note" role="note">{proxy}</p>
    }
}

#[component]
fn Meter(state: ReplayState) -> impl IntoView {
    let percent =
        live(move || ((state.reading.progress.get().unwrap_or(1.0) * 100.0) as u32).to_string());
    view! {
        <div class="meter">
            <span>"Reading… " {percent} "%"</span>
            <progress aria-label="Reading the log" max="100" value=percent></progress>
            <Button label=fixed("Cancel") on_press=Box::new(move || state.cancel()) />
        </div>
    }
}
