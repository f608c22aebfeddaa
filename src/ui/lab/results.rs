//! Monitoring: the results so far, or those of the whole run from the worker.

use std::rc::Rc;

use leptos::prelude::*;

use super::LabSession;
use super::chart::Chart;
use super::tables::{Groups, MostRejected, RejectionsByLimit};
use crate::jobs::Simulate;
use crate::limiter::number::{grouped, percent};
use crate::scene::lab::charts::ChartKind;
use crate::scene::lab::words::{bytes, millis};
use crate::sim::SimulationReport;
use crate::ui::controls::{Alert, Button, Readout, fixed, live};
use crate::ui::download::DownloadButton;
use crate::ui::worker::{JobUpdate, Task, Worker};

#[component]
pub(super) fn Results(session: LabSession) -> impl IntoView {
    let figure = move |label, text: fn(&SimulationReport) -> String| {
        view! { <Readout label=fixed(label) value=live(move || text(&session.results())) /> }
    };
    let download = move |label, file_name, write: fn(&SimulationReport) -> String| {
        view! { <DownloadButton label file_name text=Box::new(move || write(&untrack(|| session.results()))) /> }
    };
    let is_whole = Memo::new(move |_| {
        let results = session.results();
        results.elapsed_s >= results.duration_s
    });
    // The picture's own sentence stands under the picture.
    let summary = live(move || match session.results() {
        whole if whole.elapsed_s > session.report().elapsed_s => whole.summary.clone(),
        _ => "Who got through, which limit rejected the rest, and what it cost.".into(),
    });
    view! {
        <div class="lab-heading">
            <h2 id="lab-results">{move || if is_whole.get() { "The whole run" } else { "Results so far" }}</h2>
            <div class="buttons">
                <LongRun session />
                {download("CSV", "results.csv", SimulationReport::csv)}
                {download("JSON", "results.json", SimulationReport::json)}
            </div>
        </div>
        <p class="lab-summary">{summary}</p>
        <div class="card">
            <h3>"Clients"</h3>
            <Groups session />
        </div>
        <div class="lab-pair">
            <div class="card">
                <h3>"Rejections and delay"</h3>
                <dl class="lab-figures">
                    {figure("Rejection rate", |report| percent(report.totals.rejected, report.totals.sent, 1))}
                    {figure("If enforced", |report| match report.totals.would_reject {
                        0 => String::new(),
                        more => percent(report.totals.rejected + more, report.totals.sent, 1),
                    })}
                    {figure("p50 delay", |report| millis(report.delay_ms.p50))}
                    {figure("p99 delay", |report| millis(report.delay_ms.p99))}
                </dl>
                <Chart session kind=ChartKind::Rejections />
            </div>
            <div class="card">
                <h3>"Buckets in use"</h3>
                <dl class="lab-figures">
                    {figure("Live buckets", |report| grouped(report.live_buckets))}
                    {figure("Their memory", |report| bytes(report.bucket_bytes))}
                    {figure("Peak memory", |report| bytes(report.peak_bucket_bytes))}
                </dl>
                <Chart session kind=ChartKind::Buckets />
            </div>
            <div class="card"><h3>"By layer and route"</h3><RejectionsByLimit session /></div>
            <div class="card"><h3>"Most rejected clients"</h3><MostRejected session /></div>
        </div>
    }
}

/// Runs the scenario to its end in the worker, while the picture plays on.
#[component]
fn LongRun(session: LabSession) -> impl IntoView {
    let (worker, task) = (Rc::new(Worker::default()), Task::default());
    let start = move || {
        let job = Simulate { scenario: untrack(|| session.source()) };
        task.start(&worker, job, &js_sys::Array::new(), move |update| {
            if let JobUpdate::Done(report) = update {
                session.set_whole(report);
            }
        });
    };
    // With `duration: done` it starts by itself, since the result that is wanted is the finish time.
    let again = start.clone();
    let restart = move |_: &_, _: Option<&_>, _| {
        if untrack(|| session.scenario()).until_done { again() } else { task.cancel() }
    };
    Effect::watch(move || session.revision.get(), restart, true);
    let press = move || if task.is_busy() { task.cancel() } else { start() };
    let label = live(move || if task.is_busy() { "Cancel" } else { "Run to the end" }.into());
    let thousandths = live(move || ((task.progress.get().unwrap_or(0.0) * 1e3) as u32).to_string());
    view! {
        <Alert message=task.fault() />
        <progress aria-label="The whole run" hidden=move || !task.is_busy() max="1000" value=thousandths></progress>
        <Button label on_press=Box::new(press) />
    }
}
