//! A chart of the run, with its legend.

use leptos::prelude::*;

use super::LabSession;
use super::figure::has_retries;
use crate::scene::lab::charts::{self, ChartKind};
use crate::ui::Stage;

/// Goodput and latency, where the scenario has a service.
#[component]
pub(super) fn ServiceCharts(session: LabSession) -> impl IntoView {
    let has_service = Memo::new(move |_| session.scenario().service.is_some());
    move || {
        has_service.get().then(|| view! {
            <div class="lab-service">
                <div><h2>"Goodput: answers that came in time"</h2><Chart session kind=ChartKind::Goodput /></div>
                <div><h2>"Their p99 latency"</h2><Chart session kind=ChartKind::Latency /></div>
            </div>
        })
    }
}

#[component]
pub(super) fn Chart(session: LabSession, #[prop(optional)] kind: ChartKind) -> impl IntoView {
    let draw = session.picture(move |size, player| {
        untrack(|| charts::draw(size, kind, &session.results(), player.run(), &session.topology()))
    });
    let legend = move || {
        let scenario = session.scenario();
        let delays = scenario.policy.limits().iter().any(|limit| limit.limiter().delays());
        let retries = has_retries(&scenario);
        let entries = [
            (true, "accepted", "Accepted"),
            (delays, "delayed", "Delayed"),
            (true, "rejected", "Rejected"),
            (scenario.policy.has_dry_run(), "dry-run", "Would be rejected"),
            (retries, "retried", "Retries"),
            (scenario.cluster.is_some(), "ideal", "One ideal limiter"),
        ];
        let shown = entries.into_iter().filter(|(shown, ..)| *shown);
        shown.map(|(_, class, name)| view! { <li class=class>{name}</li> }).collect_view()
    };
    view! {
        <div class="lab-chart">
            <Stage class="stage" frames=session.frames draw calm=true />
            {(kind == ChartKind::Traffic).then(|| view! { <ul class="legend">{legend}</ul> })}
        </div>
    }
}
