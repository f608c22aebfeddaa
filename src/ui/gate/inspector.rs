//! Looking back: the timeline that rewinds, and why one request was decided as it was.

use std::sync::Arc;

use leptos::prelude::*;

use super::GateSession;
use crate::limiter::Span;
use crate::limiter::number::grouped;
use crate::playback::gate::{Explanation, GatePlayer};

use crate::scene::chart::rounded;
use crate::scene::pseudocode::{self, CodeLine};
use crate::scene::{timeline, words};
use crate::ui::Stage;
use crate::ui::controls::{Button, fixed, live};

/// Picks the last request that the gate has decided.
fn pick_latest(player: &mut GatePlayer) {
    let latest = player.state().sent.saturating_sub(1);
    player.pick(latest);
}

#[component]
pub fn Timeline(session: GateSession) -> impl IntoView {
    session.follow_rewinds();
    // The slider counts tenths of a second.
    let tenths = move |seconds: fn(&GatePlayer) -> f64| {
        session.text(move |player| ((seconds(player) * 10.0 + 0.5) as u64).to_string())
    };
    let now = |player: &GatePlayer| timeline::clock(player.run(), player.state().now);
    let rewind = move |event: web_sys::Event| {
        let seconds = event_target::<web_sys::HtmlInputElement>(&event).value_as_number() / 10.0;
        session.act(&|player| player.rewind(timeline::time_at(player.run(), seconds)));
    };
    let clock = session.text(move |player| match player.is_playing() {
        _ if player.setup().pace > 1 => words::brief(Span::from_seconds(now(player) as u64)),
        true => rounded(now(player).floor(), 0) + " s",
        false => rounded(now(player), 1) + " s",
    });
    view! {
        <div class="timeline" title="Drag to rewind">
            <Stage class="stage" calm=true frames=session.frames draw=session.picture(|size, player| timeline::draw(size, player.run())) />
            <input
                type="range"
                aria-label="Timeline"
                aria-valuetext=clock
                min=tenths(|player| timeline::extent(player.run())[0])
                step=session.text(|player| player.setup().pace.to_string())
                max=tenths(|player| timeline::extent(player.run())[1])
                prop:value=tenths(now)
                on:input=rewind
                on:change=move |_| session.act(&pick_latest)
            />
            <p class="hint">{clock}</p>
        </div>
    }
}

/// An algorithm's pseudocode, with the line that decided a request lit.
pub(super) fn code(
    explanation: Arc<dyn Fn() -> Option<Explanation> + Send + Sync>,
) -> impl IntoView {
    let line = |number: usize| {
        let part = |part: fn(CodeLine) -> String| {
            let explanation = explanation.clone();
            live(move || {
                explanation()
                    .and_then(|it| pseudocode::lines(&it).into_iter().nth(number))
                    .map_or_default(part)
            })
        };
        let class = part(|line| line.decided.map_or("line", |outcome| outcome.id()).into());
        view! { <div class=class><code>{part(|line| line.text.into())}</code><span>{part(|line| line.values)}</span></div> }
    };
    let lines = (0..pseudocode::MOST_LINES).map(line).collect_view();
    view! { <div class="pseudocode" role="group" aria-label="Pseudocode">{lines}</div> }
}

/// The picked request's reasons, response and pseudocode, with buttons that pick its neighbours.
#[component]
pub fn Inspector(session: GateSession) -> impl IntoView {
    let shift = move |requests: i64| {
        Box::new(move || {
            session.act(&|player| {
                let from =
                    player.picked().map(|picked| picked.index.saturating_add_signed(requests));
                let index = from.unwrap_or(player.state().sent.saturating_sub(1));
                if index >= player.state().sent && requests > 0 {
                    player.step();
                }
                let index = index.max(player.run().oldest_request());
                let index = index.min(player.state().sent.saturating_sub(1));
                player.pick(index);
            });
        })
    };
    let step = session.on_press(|player| {
        player.step();
        pick_latest(player);
    });
    let picked = Arc::new(move || session.follow(|player| player.picked().cloned()));
    let sentence = session.text(move |player| match player.picked() {
        None => "Click a request to see why it was decided so, or the bars to rewind.".into(),
        Some(picked) => format!(
            "{} {} request {} at {} s: {}.",
            picked.title(),
            picked.decision.outcome.id(),
            grouped(picked.index + 1),
            rounded(timeline::clock(player.run(), picked.arrival.at), 3),
            words::reason(picked),
        ),
    });
    let class =
        session.text(|player| player.picked().map_or("hint", |it| it.decision.outcome.id()).into());
    let response =
        session.text(|player| player.picked().map_or_default(|it| it.response().to_string()));
    view! {
        <div class="inspector">
            <div class="buttons">
                <Button class="quiet" label=fixed("‹ Previous request") on_press=shift(-1) />
                <Button class="quiet" label=fixed("Next request ›") on_press=shift(1) />
                <Button class="quiet" label=fixed("Step") on_press=step />
            </div>
            <p class=class role="status">{sentence}</p>
            {code(picked)}
            <pre>{response}</pre>
        </div>
    }
}
