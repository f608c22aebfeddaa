//! For each route: its requests, its rejections, and a limit that would meet the goal.

use leptos::prelude::*;

use super::ReplayResults;
use crate::jobs::RecommendRoutes;
use crate::limiter::number::grouped;
use crate::replay::{Goal, RouteAdvice};
use crate::scene::replay::words;
use crate::ui::controls::Alert;
use crate::ui::table::table;
use crate::ui::worker::Task;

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
    let row = |advice: &RouteAdvice| {
        let RouteAdvice { counts, recommended, .. } = advice;
        let then = recommended.as_ref().map_or("–".into(), |point| grouped(point.rejected));
        vec![
            counts.name.clone(),
            grouped(counts.requests),
            grouped(counts.rejected),
            words::advice(advice),
            then,
        ]
    };
    let columns = ["Route", "Requests", "Rejected now", "Meets the goal", "Rejected then"];
    view! {
        <div class="card by-route" aria-busy=searching.busy_text()>
            <h3>"For each route"</h3>
            <p class="hint">"The slowest round rate whose burst refills within a minute, found on that route’s requests alone."</p>
            <Alert message=searching.fault() />
            {move || table("stacking", &columns, String::new(), rows.read().iter().map(row).collect())}
        </div>
    }
}
