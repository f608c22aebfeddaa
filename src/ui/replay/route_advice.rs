//! For each route: its requests, its rejections, and a setting that would meet the goal.

use leptos::prelude::*;

use super::ReplayResults;
use crate::jobs::RecommendRoutes;
use crate::limiter::number::grouped;
use crate::replay::{Goal, RouteAdvice};
use crate::scene::replay::words;
use crate::ui::controls::Alert;
use crate::ui::worker::Task;

const COLUMNS: [&str; 5] = ["Route", "Requests", "Rejected now", "Meets the goal", "Rejected then"];

#[component]
pub fn RouteAdviceTable(results: ReplayResults, goal: Signal<Option<Goal>>) -> impl IntoView {
    let state = results.state;
    let (searching, rows) = (Task::default(), RwSignal::new(Vec::<RouteAdvice>::new()));
    Effect::new(move || match goal.get() {
        Some(goal) => state.collect(
            searching,
            RecommendRoutes {
                scenario: results.scenario(),
                goal,
                without: Some(state.left_out.get()),
            },
            rows,
        ),
        None => {
            searching.cancel();
            rows.set(Vec::new());
        }
    });
    let row = move |advice: &RouteAdvice| {
        let RouteAdvice { counts, limit, recommended, .. } = advice;
        let cells = [
            grouped(counts.requests),
            grouped(counts.rejected),
            words::advice(advice),
            recommended.as_ref().map_or("–".into(), |point| grouped(point.rejected)),
        ];
        let cell =
            |(text, column): (String, &&'static str)| view! { <td data-label=*column>{text}</td> };
        let action = limit.zip(recommended.clone()).map(|(limit, point)| {
            let in_use = results.with(|answer| answer.chosen.is_at(limit, &point));
            // Until the search has caught up, a row may be about another policy's limit.
            let disabled = move || in_use || searching.is_busy() || !results.is_current();
            let label = format!("Use this for {}", counts.name);
            view! {
                <button type="button" aria-label=(!in_use).then_some(label) disabled=disabled on:click=move |_| results.apply(limit, &point)>
                    {if in_use { "In use" } else { "Use this" }}
                </button>
            }
        });
        view! {
            <tr>
                <th scope="row">{counts.name.clone()}</th>
                {cells.into_iter().zip(&COLUMNS[1..]).map(cell).collect_view()}
                <td class="action">{action}</td>
            </tr>
        }
    };
    view! {
        <div class="by-route" aria-busy=searching.busy_text()>
            <Alert message=searching.fault() />
            <table class="stacking" aria-label="For each route">
                <thead><tr>{COLUMNS.map(|column| view! { <th scope="col">{column}</th> })}<td></td></tr></thead>
                <tbody>{move || rows.read().iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
}
