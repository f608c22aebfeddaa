//! The limit, the answer in one sentence, when it happens, and a pinned result beside it.

use leptos::prelude::*;

use super::actions::PolicyActions;
use super::limit::LimitChooser;
use super::results::ReplayAnswer;
use super::{ReplayResults, when};
use crate::jobs::ReplayLog;
use crate::limiter::number::grouped;
use crate::limiter::{Outcome, Span};
use crate::scene::replay::traffic::{self, Overlay};
use crate::scene::replay::words;
use crate::ui::Stage;
use crate::ui::browser::find;
use crate::ui::controls::{Alert, Button, fixed, live};
use crate::ui::table::table;
use crate::ui::worker::Task;

#[component]
pub fn AnswerCard(results: ReplayResults) -> impl IntoView {
    let (state, saving) = (results.state, Task::default());
    let faults = live(move || {
        let typed = results.fault.get().filter(|_| !state.import.is_converting());
        let typed = typed.map_or_default(|fault| fault.to_string());
        let pinned = results.pinning.fault().get();
        let pinned =
            if pinned.is_empty() { pinned } else { format!("The pinned policy: {pinned}") };
        let all = [typed, results.replaying.fault().get(), saving.fault().get(), pinned];
        all.into_iter().filter(|fault| !fault.is_empty()).collect::<Vec<_>>().join("\n")
    });
    let pin = move || match state.pinned.get() {
        Some(_) => state.pinned.set(None),
        None => state.pinned.set(results.chosen.get()),
    };
    let pin_label =
        live(move || if state.pinned.read().is_some() { "Unpin" } else { "Pin to compare" }.into());
    let csv = move || {
        results.download(saving, "replay", |scenario| ReplayLog { scenario }, |report| report.csv())
    };
    let found = move || {
        view! {
            <div class="verdict" class:stale=move || results.fault.read().is_some()>
                <p class="hint">{results.text(|answer| words::policy(&answer.chosen.policy))}</p>
                <p class="sentence" role="status">{sentence(results)}</p>
                <p class="logged">{results.text(|answer| words::beside_the_server(&answer.report))}</p>
                <p class="hint">{results.text(|answer| words::footnote(&answer.report))}</p>
                <p class="hint">{results.text(|answer| words::fields_used(&answer.report.log))}</p>
            </div>
            <WhenChart results />
            {move || results.pinned.get().zip(results.answer.get()).map(|(pinned, now)| versus(&pinned, &now))}
            <PolicyActions results>
                <Button class="primary" label=fixed("Find a better limit") on_press=Box::new(show_finder) />
                <Button label=pin_label on_press=Box::new(pin) />
                <Button class="quiet" label=fixed("Results as CSV") on_press=Box::new(csv) />
            </PolicyActions>
        }
        .into_any()
    };
    view! {
        <section class="card answer" aria-label="The answer" aria-busy=results.replaying.busy_text()>
            <LimitChooser results />
            <Alert message=faults />
            {when(move || results.answer.read().is_some(), found)}
        </section>
    }
}

fn show_finder() {
    find(".chapter:has(.recommend)").inspect(|finder| finder.scroll_into_view());
    _ = find(".recommend select").map(|goal| goal.focus());
}

/// The answer's sentence, with each count in its outcome's colour.
pub fn sentence(results: ReplayResults) -> AnyView {
    let piece = |(outcome, text): (Option<Outcome>, String)| match outcome {
        Some(outcome) => view! { <b class=outcome.id()>{text}</b> }.into_any(),
        None => text.into_any(),
    };
    let pieces = move || results.with(|answer| words::answer(&answer.report));
    (move || pieces().into_iter().map(piece).collect_view()).into_any()
}

#[component]
fn WhenChart(results: ReplayResults) -> impl IntoView {
    // The log that a step was picked in, and the step. Until then, it is the worst one.
    let picked = RwSignal::new(None::<(u32, usize)>);
    let step = move |answer: &ReplayAnswer| match picked.get() {
        Some((log, step)) if log == answer.log => step,
        _ => answer.report.timeline.series.worst_step(),
    };
    let pick = move |event: web_sys::Event| {
        let step = event_target_value(&event).parse().unwrap_or(0);
        picked.set(Some((results.with(|answer| answer.log), step)));
        results.frames.wake();
    };
    let draw = results.picture(move |size, answer| {
        let pinned = results.pinned.get().filter(|pinned| pinned.log == answer.log);
        let overlay = Overlay {
            selected: Some(step(answer)),
            allowance: answer.allowance(true),
            pinned: pinned.as_ref().map(|pinned| &pinned.report.timeline.series),
        };
        traffic::whole(size, &answer.report.timeline, overlay)
    });
    let count = move |outcome: Outcome| {
        let text = results.text(move |answer| {
            let totals = &answer.report.totals;
            let count = [totals.accepted, totals.delayed, totals.rejected][outcome as usize];
            format!("{} {}", grouped(count), outcome.id())
        });
        view! { <li class=outcome.id()>{text}</li> }
    };
    let would_reject = move || results.with(|answer| answer.report.totals.would_reject);
    let steps = move || results.with(|answer| answer.report.timeline.series.steps().len());
    let told = results.text(move |answer| words::step(&answer.report.timeline, step(answer)));
    let play = move || {
        results.play(results.with(|answer| answer.report.timeline.during(step(answer))), None)
    };
    let unit = results.text(|answer| {
        format!("Requests in each {}, by UTC", Span::from_millis(answer.report.timeline.step_ms))
    });
    view! {
        <ul class="legend">
            {Vec::from(Outcome::ALL.map(count))}
            <li class="dry-run" hidden=move || would_reject() == 0>{live(move || format!("{} more if the dry run were enforced", grouped(would_reject())))}</li>
            <li class="bound" hidden=move || results.with(|answer| answer.allowance(true)).is_none()>"The limit’s average rate"</li>
            <li class="pinned" hidden=move || results.pinned.read().is_none()>"Where the pinned policy cuts off"</li>
            <li class="hint">{unit}</li>
        </ul>
        <div class="when" style=("--steps", live(move || steps().to_string()))>
            <Stage class="stage" calm=true frames=results.frames draw />
            <input
                type="range"
                aria-label="Stretch of the log"
                aria-valuetext=told
                max=live(move || steps().saturating_sub(1).to_string())
                prop:value=results.text(move |answer| step(answer).to_string())
                on:input=pick
            />
        </div>
        <div class="toolbar stretch">
            <Button label=fixed("Play this stretch") on_press=Box::new(play) />
            <p>{told}</p>
        </div>
        <Alert message=results.seeking.fault() />
    }
}

fn versus(pinned: &ReplayAnswer, now: &ReplayAnswer) -> AnyView {
    let would_reject = pinned.report.totals.would_reject + now.report.totals.would_reject > 0;
    let shown = || words::columns(would_reject).iter();
    let row = |name: &str, answer: &ReplayAnswer| {
        let counts = shown().map(|(_, count)| count(&answer.report.totals).text());
        [name.into(), words::limits(&answer.report)].into_iter().chain(counts).collect()
    };
    let columns = ["Result", "Policy"].into_iter().chain(shown().map(|(title, _)| *title));
    let columns = Vec::from_iter(columns);
    let change = words::change(&pinned.report.totals, &now.report.totals);
    table("stacking versus", &columns, change, vec![row("Pinned", pinned), row("Now", now)])
}
