//! A panel for each algorithm, all on the same requests.

use leptos::prelude::*;

use super::GateSession;
use crate::limiter::Outcome;
use crate::limiter::number::grouped;
use crate::playback::gate::{Lane, PANELS};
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
    let title = PANELS[lane - 1].algorithm.title;
    let text =
        |text: fn(&Lane) -> String| session.text(move |player| text(&player.state().lanes[lane]));
    let figures = [
        ("accepted", fixed("Passed"), text(|lane| grouped(lane.counts.passed()))),
        ("rejected", fixed("Rejected"), text(|lane| grouped(lane.counts[Outcome::Rejected]))),
        (
            "",
            session.text(|player| words::peak_label(player.state())),
            text(|lane| grouped(lane.peak)),
        ),
    ];
    let figures =
        Vec::from(figures.map(|(class, label, value)| view! { <Readout class label value /> }));
    view! {
        <div class="panel" part="panel" role="group" aria-label=title>
            <h3>{title}</h3>
            <p>{text(words::headline)}</p>
            <Stage class="stage" natural=scene::gate::SMALL frames=session.frames draw=session.picture(move |size, player| scene::gate::draw(size, player, lane)) />
            <dl class="counts">{figures}</dl>
        </div>
    }
}
