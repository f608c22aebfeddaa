//! Who is refused and where: clients with their timelines, routes, and paths.

use leptos::prelude::*;

use super::results::ReplayAnswer;
use super::{ReplayResults, bar_length, chapter, when};
use crate::jobs::ListClients;
use crate::replay::{FieldRole, GroupCounts, ReplayReport, TopClient};
use crate::scene::replay::traffic::{self, Overlay};
use crate::scene::replay::words;
use crate::ui::Stage;
use crate::ui::controls::{Alert, Button, fixed};
use crate::ui::worker::Task;

#[component]
pub fn Breakdown(results: ReplayResults) -> impl IntoView {
    let holds =
        move |test: fn(&ReplayReport) -> bool| move || results.with(|answer| test(&answer.report));
    let list = move |title, groups: fn(&ReplayReport) -> &[GroupCounts], shown| {
        when(holds(shown), move || view! { <Groups results title groups /> }.into_any())
    };
    let body = move || {
        let body = view! {
            <div class="breakdown">
                {when(holds(|report| report.log.has(FieldRole::Client)), move || view! { <Clients results /> }.into_any())}
                {list("Routes", |report| &report.routes, |report| report.routes.len() > 1)}
                {list("Rejected by", |report| &report.limits, |report| report.limits.len() > report.routes.len().max(1))}
                {list("Paths", |report| &report.top_paths, |report| report.log.has(FieldRole::Path))}
            </div>
        };
        let lede = results.text(|answer| match answer.report.log.has(FieldRole::Client) {
            true => "The hardest hit first, each to its own scale. Click a timeline to watch that moment at the gate.".into(),
            false => "The hardest hit first.".into(),
        });
        chapter("Who and where", lede, body.into_any())
    };
    let says_more = |report: &ReplayReport| {
        report.log.has(FieldRole::Client)
            || report.log.has(FieldRole::Path)
            || report.limits.len() > 1
    };
    when(move || holds(says_more)() && holds(|report| !report.top_clients.is_empty())(), body)
}

#[component]
fn Clients(results: ReplayResults) -> impl IntoView {
    // Rows are kept from one answer to the next, as each has canvases.
    let count = Memo::new(move |_| results.with(|answer| answer.report.top_clients.len()));
    let row = move |place| {
        when(move || place < count.get(), move || view! { <Client results place /> }.into_any())
    };
    let ruler = results.picture(|size, answer| traffic::ruler(size, &answer.report.timeline));
    let listing = Task::default();
    let download = move || {
        results.download(listing, "clients", |scenario| ListClients { scenario }, |csv| csv)
    };
    view! {
        <div class="card clients" aria-busy=listing.busy_text()>
            <div class="heading">
                <h3>"Clients"</h3>
                <Button class="quiet" label=fixed("Every client as CSV") on_press=Box::new(download) />
            </div>
            <Alert message=listing.fault() />
            <ol aria-label="Clients">{(0..ReplayReport::TOP).map(row).collect_view()}</ol>
            <Stage class="stage ruler" calm=true frames=results.frames draw=ruler />
            <ul class="legend">
                <li class="accepted">"Accepted"</li>
                <li class="delayed" hidden=move || results.with(|answer| answer.report.totals.delayed == 0)>"Delayed"</li>
                <li class="rejected">"Rejected"</li>
                <li class="dry-run" hidden=move || results.with(|answer| answer.report.totals.would_reject == 0)>"Would be rejected"</li>
                <li class="bound" hidden=move || results.with(|answer| answer.allowance(false)).is_none()>"Limit, where a client nears it"</li>
            </ul>
        </div>
    }
}

#[component]
fn Client(results: ReplayResults, place: usize) -> impl IntoView {
    fn at(answer: &ReplayAnswer, place: usize) -> Option<&TopClient> {
        answer.report.top_clients.get(place)
    }
    let text = move |text: fn(&GroupCounts) -> String| {
        results.text(move |answer| at(answer, place).map_or_default(|top| text(&top.group)))
    };
    let play = move |step: Option<usize>| {
        results.with(|answer| {
            let top = at(answer, place)?;
            let step = step.unwrap_or_else(|| top.timeline.worst_step());
            results.play(answer.report.timeline.during(step), Some(&top.group.name));
            Some(())
        });
    };
    let draw = results.picture(move |size, answer| {
        let overlay = Overlay { allowance: answer.allowance(false), ..Overlay::default() };
        let spark =
            |top: &TopClient| traffic::spark(size, &answer.report.timeline, &top.timeline, overlay);
        at(answer, place).map_or_default(spark)
    });
    let name = text(|group| group.name.clone());
    view! {
        <li>
            <p><b title=name>{name}</b> " " <span>{text(words::limited)}</span></p>
            <Stage class="stage" calm=true frames=results.frames draw on_pick=Some(Box::new(move |step| play(Some(step as usize)))) />
            <button type="button" class="quiet" aria-label=text(|group| format!("Play {}", group.name)) on:click=move |_| play(None)>
                "Play"
            </button>
        </li>
    }
}

#[component]
fn Groups(
    results: ReplayResults,
    title: &'static str,
    groups: fn(&ReplayReport) -> &[GroupCounts],
) -> impl IntoView {
    let rows = move || {
        let groups = results.with(|answer| groups(&answer.report).to_vec());
        let most = groups
            .iter()
            .map(|group| group.rejected + group.would_reject + group.delayed)
            .max()
            .unwrap_or(0);
        let row = |group: GroupCounts| {
            let bar =
                |class, count| view! { <i class=class style:width=bar_length(count, most)></i> };
            let bars = vec![
                bar("rejected", group.rejected),
                bar("dry-run", group.would_reject),
                bar("delayed", group.delayed),
            ];

            view! {
                <li>
                    <p><b title=group.name.clone()>{group.name.clone()}</b> " " <span>{words::limited(&group)}</span></p>
                    <div class="bar">{bars}</div>
                </li>
            }
        };
        groups.into_iter().map(row).collect_view()
    };
    view! {
        <div class="card places">
            <div class="heading"><h3>{title}</h3></div>
            <ol aria-label=title>{rows}</ol>
        </div>
    }
}
