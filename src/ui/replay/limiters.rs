//! The same policy in each real limiter.

use leptos::prelude::*;

use super::algorithms::count_cell;
use super::{ReplayResults, chapter};
use crate::jobs::CompareLimiters;
use crate::policy::real::LIMITERS;
use crate::replay::LimiterTotals;
use crate::scene::replay::words::{COLUMNS, limiter_note};
use crate::ui::controls::{Alert, fixed, live};
use crate::ui::worker::Task;

#[component]
pub fn Limiters(results: ReplayResults) -> impl IntoView {
    let (comparing, rows) = (Task::default(), RwSignal::new(Vec::<LimiterTotals>::new()));
    Effect::new(move || {
        results.state.collect(comparing, CompareLimiters { scenario: results.scenario() }, rows)
    });
    let totals = Signal::derive(move || Vec::from_iter(rows.read().iter().map(|row| row.totals)));
    let dry_run = Memo::new(move |_| results.with(|answer| answer.plan.policy.has_dry_run()));
    let columns = move || {
        COLUMNS
            .into_iter()
            .take(3 + usize::from(dry_run.get()))
            .filter(|(title, _)| *title != "Delayed")
    };
    let row = move |place: usize| {
        let limiter = LIMITERS[place];
        let in_use =
            move || {
                results.with(|answer| {
                    answer.plan.policy.limits().iter().any(|limit| {
                        limit.real.as_ref().is_some_and(|real| real.limiter == limiter)
                    })
                })
            };
        let text = move |text: fn(&LimiterTotals) -> String| {
            live(move || rows.read().get(place).map_or_default(text))
        };
        view! {
            <tr class:in-use=in_use>
                <th scope="row">{limiter.title}<code>{text(|row| row.options.clone())}</code></th>
                {move || columns().map(|column| count_cell(totals, place, column)).collect_view()}
                <td class="why">{text(limiter_note)}</td>
            </tr>
        }
    };
    let body = view! {
        <div class="card six limiters" aria-busy=comparing.busy_text()>
            <Alert message=comparing.fault() />
            <table class="stacking tiled">
                <thead>
                    <tr>
                        <th scope="col">"Limiter"</th>
                        {move || columns().map(|(title, _)| view! { <th scope="col">{title}</th> }).collect_view()}
                        <th scope="col">"Why it differs"</th>
                    </tr>
                </thead>
                <tbody>{(0..LIMITERS.len()).map(row).collect_view()}</tbody>
            </table>
        </div>
    };
    chapter(
        "This limit in each limiter",
        fixed(
            "Nobody runs a textbook limiter. Each of these is set as near to the limit as its options allow.",
        ),
        body.into_any(),
    )
}
