//! Looking back: the timeline that rewinds, and why one request was decided as it was.

use leptos::prelude::*;

use super::GateSession;
use crate::limiter::number::grouped;
use crate::playback::gate::{Explanation, GatePlayer, PANELS};
use crate::policy::Response;
use crate::scene::chart::rounded;
use crate::scene::{timeline, words};
use crate::ui::Stage;
use crate::ui::controls::{Button, fixed};

/// Picks the last request that the gate has decided.
pub fn pick_latest(player: &mut GatePlayer) {
    let latest = player.state().sent.saturating_sub(1);
    player.pick(latest, 0);
}

#[component]
pub fn Timeline(session: GateSession) -> impl IntoView {
    // The slider counts tenths of a second.
    let tenths = move |seconds: fn(&GatePlayer) -> f64| {
        session.text(move |player| ((seconds(player) * 10.0 + 0.5) as u64).to_string())
    };
    let now = |player: &GatePlayer| timeline::clock(player.run(), player.state().now);
    let rewind = move |event: web_sys::Event| {
        let seconds = event_target::<web_sys::HtmlInputElement>(&event).value_as_number() / 10.0;
        session.act(&|player| player.rewind(timeline::time_at(player.run(), seconds)));
    };
    view! {
        <ul class="legend">
            <li class="token">"Left in the limiter"</li>
            <li class="offered">"Offered"</li>
            <li class="accepted">"Passed"</li>
            <li class="bound">"Limit"</li>
            <li class="hint">"Drag to rewind"</li>
        </ul>
        <div class="timeline">
            <Stage class="stage" calm=true frames=session.frames draw=session.picture(|size, player| timeline::draw(size, player.run())) />
            <input
                type="range"
                aria-label="Timeline"
                aria-valuetext=session.text(move |player| rounded(now(player), 1) + " s")
                min=tenths(|player| timeline::extent(player.run())[0])
                max=tenths(|player| timeline::extent(player.run())[1])
                prop:value=tenths(now)
                on:input=rewind
                on:change=move |_| session.act(&pick_latest)
            />
        </div>
    }
}

/// The picked request's reasons and response, with buttons that pick its neighbours.
#[component]
pub fn Inspector(
    session: GateSession,
    /// Show what was picked among the panels, not at the gate.
    #[prop(optional)]
    panels: bool,
) -> impl IntoView {
    let picked = move |player: &GatePlayer| {
        player.picked().filter(|picked| (picked.lane > 0) == panels).cloned()
    };
    let shift = move |requests: i64, lanes: usize| {
        Box::new(move || {
            session.act(&|player| {
                let latest = player.state().sent.saturating_sub(1);
                let (index, lane) = match picked(player) {
                    Some(Explanation { index, lane, .. }) if panels => (
                        index.saturating_add_signed(requests),
                        (lane - 1 + lanes) % PANELS.len() + 1,
                    ),
                    Some(Explanation { index, .. }) => (index.saturating_add_signed(requests), 0),
                    None => (latest, panels.into()),
                };
                if index > latest {
                    player.step();
                }
                let index = index.max(player.run().oldest_request());
                let index = index.min(player.state().sent.saturating_sub(1));
                player.pick(index, lane);
            });
        })
    };
    let sentence = session.text(move |player| match picked(player) {
        None if panels => "Click a verdict to see the reason for it.".into(),
        None => "Click a request, or step through them, to see why it was decided so.".into(),
        Some(picked) => format!(
            "{} {} request {} at {} s: {}.",
            picked.algorithm.title,
            picked.decision.outcome.id(),
            grouped(picked.index + 1),
            rounded(timeline::clock(player.run(), picked.arrival.at), 3),
            words::reason(&picked),
        ),
    });
    let class = session.text(move |player| {
        picked(player).map_or("hint", |picked| picked.decision.outcome.id()).into()
    });
    let response = session.text(move |player| {
        picked(player).map_or_else(String::new, |picked| {
            Response::plain(&picked.decision, picked.capacity).to_string()
        })
    });
    view! {
        <div class="inspector">
            <div class="buttons">
                <Button class="quiet" label=fixed(if panels { "‹ Earlier" } else { "‹ Previous request" }) on_press=shift(-1, 0) />
                <Button class="quiet" label=fixed(if panels { "Later ›" } else { "Next request ›" }) on_press=shift(1, 0) />
                {panels.then(|| view! { <Button class="quiet" label=fixed("Next row ↓") on_press=shift(0, 1) /> })}
            </div>
            <p class=class role="status">{sentence}</p>
            <pre>{response}</pre>
        </div>
    }
}
