//! A panel for each algorithm, all on the same requests.

use leptos::prelude::*;

use super::GateSession;
use crate::limiter::Outcome;
use crate::limiter::number::grouped;
use crate::playback::gate::PANELS;
use crate::scene::{self, words};
use crate::ui::Stage;
use crate::ui::controls::{Readout, fixed};

#[component]
pub fn Panels(session: GateSession) -> impl IntoView {
    let panels = (1..=PANELS.len()).map(|lane| view! { <AlgorithmPanel session lane /> });
    view! { <div class="panels">{panels.collect_view()}</div> }
}

#[component]
fn AlgorithmPanel(session: GateSession, lane: usize) -> impl IntoView {
    let (panel, title) = (&PANELS[lane - 1], PANELS[lane - 1].algorithm.title);
    let count = |outcome: Outcome| {
        let value = session.text(move |player| grouped(player.state().lanes[lane].counts[outcome]));
        view! { <Readout class=outcome.id() label=fixed(words::title(outcome)) value /> }
    };
    let peak = session.text(move |player| {
        let state = player.state();
        format!(
            "{}\n({})",
            grouped(state.lanes[lane].peak),
            (panel.bound)(&state.setup.limit.quota)
        )
    });
    let delay = session.text(move |player| words::added_delay(&player.state().lanes[lane]));
    let state = session.text(move |player| {
        format!("{}, {} B", panel.state, grouped(player.state().lanes[lane].limiter.bytes() as u64))
    });
    let facts = vec![
        view! { <Readout label=session.text(|player| format!("Most in {}", player.state().setup.limit.quota.window)) value=peak /> },
        view! { <Readout label=fixed("Added delay") value=delay /> },
        view! { <Readout label=fixed("State") value=state /> },
    ];
    view! {
        <div class="panel" part="panel" role="group" aria-label=title>
            <h3>{title}</h3>
            <Stage class="stage" frames=session.frames draw=session.picture(move |size, player| scene::gate::draw(size, player, lane)) />
            <dl class="counts">{Vec::from(Outcome::ALL.map(count))}</dl>
            <dl class="facts">{facts}</dl>
        </div>
    }
}
