//! The same policy under each of the six algorithms.

use leptos::prelude::*;

use super::{ReplayResults, bar_length, chapter};
use crate::jobs::Compare;
use crate::limiter::ALGORITHMS;
use crate::replay::{AlgorithmTotals, ReplayTotals};
use crate::scene::replay::words::{COLUMNS, CountRange, ResultColumn};
use crate::ui::controls::{Alert, live};
use crate::ui::worker::Task;

/// One count of the row at `place`, with a bar that compares it with the other rows'.
pub fn count_cell(
    rows: Signal<Vec<ReplayTotals>>,
    place: usize,
    (title, count): ResultColumn,
) -> impl IntoView {
    let own = move || rows.read().get(place).map(count);
    let length = move |end: fn(CountRange) -> u64| {
        live(move || {
            let longest = rows.read().iter().map(|row| count(row).most).max();
            bar_length(own().map_or(0, end), longest.unwrap_or(0))
        })
    };
    view! {
        <td data-label=title>
            <span>{live(move || own().map_or("…".into(), CountRange::text))}</span>
            <div class="range">
                <i style:width=length(|count| count.most)></i>
                <i style:width=length(|count| count.least)></i>
            </div>
        </td>
    }
}

#[component]
pub fn Algorithms(results: ReplayResults) -> impl IntoView {
    let (comparing, rows) = (Task::default(), RwSignal::new(Vec::<AlgorithmTotals>::new()));
    Effect::new(move || {
        results.state.collect(comparing, Compare { scenario: results.scenario() }, rows);
    });
    let dry_run = Memo::new(move |_| results.with(|answer| answer.plan.policy.has_dry_run()));
    let columns = move || COLUMNS.into_iter().take(3 + usize::from(dry_run.get()));
    let totals = Signal::derive(move || Vec::from_iter(rows.read().iter().map(|row| row.totals)));
    let row = move |place: usize| {
        let algorithm = ALGORITHMS[place];
        let in_use = move || {
            results.with(|answer| {
                answer
                    .plan
                    .policy
                    .limits()
                    .iter()
                    .all(|limit| limit.algorithm == algorithm && limit.real.is_none())
            })
        };
        view! {
            <tr class:in-use=in_use>
                <th scope="row">{algorithm.title}</th>
                {move || columns().map(|column| count_cell(totals, place, column)).collect_view()}
            </tr>
        }
    };
    let lede = results.text(|answer| {
        let pale = " The pale part of a bar lies between the log’s two readings.";
        let pale = if answer.report.log.whole_seconds { pale } else { "" };
        format!("Each enforces the same limit on the same log.{pale}")
    });
    let body = view! {
        <div class="card six" aria-busy=comparing.busy_text()>
            <Alert message=comparing.fault() />
            <table class="stacking tiled">
                <thead>
                    <tr>
                        <th scope="col">"Algorithm"</th>
                        {move || columns().map(|(title, _)| view! { <th scope="col">{title}</th> }).collect_view()}
                    </tr>
                </thead>
                <tbody>{(0..ALGORITHMS.len()).map(row).collect_view()}</tbody>
            </table>
        </div>
    };
    chapter("Six algorithms", lede, body.into_any())
}
