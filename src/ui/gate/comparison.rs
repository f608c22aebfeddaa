//! The comparison as the gate page shows it, and the table of algorithms.

use leptos::prelude::*;

use super::{GateSession, Inspector, Panels};
use crate::playback::Player;
use crate::playback::gate::PANELS;
use crate::scene::strip;
use crate::sim::traffic::Pattern;
use crate::ui::Stage;
use crate::ui::controls::Button;
use crate::ui::table::table;

/// Traffic that makes the differences plain, and what to look for in it.
const TRIALS: [(&str, Pattern, &str); 3] = [
    (
        "A burst",
        Pattern::Bursts,
        "Buckets spend what they saved and then keep pace, the leaky bucket makes requests wait, and windows shut until they have room.",
    ),
    (
        "Steady overload",
        Pattern::Steady,
        "In the end all let about as many through, but buckets refuse evenly, while windows pass a run and then refuse a run.",
    ),
    (
        "Window edge",
        Pattern::WindowEdge,
        "The fixed window lets twice its limit through in a moment, because its count resets in between. The sliding log never does.",
    ),
];

#[component]
pub fn Comparison(session: GateSession) -> impl IntoView {
    let trial = move |(label, pattern, _): (&'static str, Pattern, &str)| {
        let start = move || {
            let mut fields = session.settings.read_untracked().fields.clone();
            (fields["traffic"], fields["traffic-rate"]) = (Some(pattern.id().into()), None);
            session.start(fields, None);
            session.act(&|player| player.set_playing(true));
        };
        let pressed =
            move || (session.settings.read().reading.setup.pattern == pattern).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=move |_| start()>{label}</button> }
    };
    let lesson = session.text(|player| {
        let running =
            TRIALS.iter().find(|(_, pattern, _)| *pattern == player.state().setup.pattern);
        running.map_or("", |(_, _, lesson)| lesson).into()
    });
    let hold = session.text(|player| if player.is_playing() { "Hold" } else { "Go on" }.into());
    let pick = move |id: u64| {
        let rows = PANELS.len() as u64;
        session.act(&|player| player.pick(id / rows, (id % rows) as usize + 1));
    };
    view! {
        <div class="toolbar trials">
            <div class="buttons" role="group" aria-label="Traffic to try">
                {TRIALS.map(trial)}
                <Button class="quiet" shortcut=Some("Space") label=hold on_press=session.on_press(Player::toggle) />
            </div>
            <p>{lesson}</p>
        </div>
        <Panels session />
        <div class="card">
            <Stage class="stage strip" calm=true frames=session.frames draw=session.picture(strip::draw) on_pick=Some(Box::new(pick)) />
            <Inspector session panels=true />
        </div>
    }
}

/// Each panel's mechanism, pros and cons.
const AT_A_GLANCE: [[&str; 3]; PANELS.len()] = [
    [
        "Tokens drip into a bucket, and each request takes one.",
        "Allows bursts, holds the average, and keeps little state.",
        "A whole burst reaches the service at once.",
    ],
    [
        "Requests join a queue that drains at a steady rate.",
        "The service sees a perfectly even flow.",
        "A burst becomes a wait, even while the service is idle.",
    ],
    [
        "A counter starts again from zero at each window boundary.",
        "The simplest to build and to explain.",
        "Twice the limit can pass around a boundary.",
    ],
    [
        "Every request's time is kept until it is one window old.",
        "Exact: no window ever holds more than the limit.",
        "Memory grows with the limit, for every client.",
    ],
    [
        "This window's count, plus a fading share of the last one's.",
        "Smooths the boundary with only two counters.",
        "An estimate: it assumes that the last window was evenly filled.",
    ],
    [
        "Each request pushes a deadline ahead, and it may only run so far.",
        "Decides as the token bucket does, from one stored value.",
        "Harder to explain, and it bursts just the same.",
    ],
];

#[component]
pub fn AlgorithmTable() -> impl IntoView {
    let rows = PANELS.iter().zip(AT_A_GLANCE).map(|(panel, [mechanism, pros, cons])| {
        [panel.algorithm.title, mechanism, pros, cons].map(String::from).into()
    });
    table("stacking", &["Algorithm", "Mechanism", "Pros", "Cons"], String::new(), rows.collect())
}
