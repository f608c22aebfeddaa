//! The races between nodes, one at a time.

use std::collections::VecDeque;

use leptos::prelude::*;

use super::LabSession;
use crate::limiter::number::grouped;
use crate::playback::scenario::ScenarioPlayer;
use crate::scene::Picture;
use crate::scene::lab::race;
use crate::sim::Scenario;
use crate::sim::cluster::StoreKind;
use crate::sim::race::Race;
use crate::ui::Stage;
use crate::ui::controls::{Button, fixed, live};

const NONE_YET: &str = "No two requests have raced yet. They do when they reach one bucket within \
                        a round trip to the store, so more traffic or a longer round trip helps.";

fn can_race(scenario: &Scenario) -> bool {
    let store = scenario.cluster.as_ref().map(|cluster| cluster.store);
    matches!(store, Some(StoreKind::Naive | StoreKind::Cas))
}

fn kept(playback: &ScenarioPlayer) -> Option<&VecDeque<Race>> {
    Some(playback.run().observer()?.races())
}

#[component]
pub(super) fn Races(session: LabSession) -> impl IntoView {
    let races = Memo::new(move |_| can_race(&session.scenario()));
    let card = move || {
        view! {
            <section class="card lab-wide" aria-labelledby="lab-race">
                <h2 id="lab-race">"A race, step by step"</h2>
                <Diagram session />
            </section>
        }
    };
    move || races.get().then(card)
}

/// It shows the run's first race until another is chosen.
#[component]
fn Diagram(session: LabSession) -> impl IntoView {
    let shown = RwSignal::new(None::<Race>);
    let count =
        Memo::new(move |_| session.follow(|playback| kept(playback).map_or(0, VecDeque::len)));
    let place = Memo::new(move |_| {
        let shown = shown.read();
        session
            .follow(|playback| kept(playback)?.iter().position(|race| Some(race) == shown.as_ref()))
    });
    let show = move |place: usize| {
        if let Some(race) = session.peek(|playback| kept(playback)?.get(place).cloned()) {
            shown.set(Some(race));
            session.frames.wake();
        }
    };
    Effect::new(move || match count.get() {
        0 => shown.set(None),
        _ if shown.read_untracked().is_none() => show(0),
        _ => {}
    });
    let step = move |label, by: isize| {
        let press =
            move || show(place.get_untracked().map_or(0, |place| place.saturating_add_signed(by)));
        view! { <Button class="quiet" label=fixed(label) on_press=Box::new(press) /> }
    };
    let draw = Box::new(move |size| match shown.try_get_untracked().flatten() {
        Some(race) => race::draw(size, &race),
        None => Picture { summary: "No race yet".into(), ..Picture::default() },
    });
    let conclusion = live(move || shown.read().as_ref().map_or(NONE_YET.into(), race::conclusion));
    let position = live(move || {
        let of =
            |place| format!("{} of {}", grouped(place as u64 + 1), grouped(count.get() as u64));
        place.get().map_or_default(of)
    });
    let sample = session.text(|player| race::sample_note(player.run()));
    view! {
        <div class="lab-race" style=("--height", move || format!("{}px", shown.read().as_ref().map_or(0.0, race::height) as u32))>
            <div class="buttons">
                {step("‹ Previous race", -1)}
                {step("Next race ›", 1)}
                <span class="hint">{position}</span>
                <span class="field">
                    <input
                        type="range"
                        aria-label="Race"
                        aria-valuetext=position
                        max=live(move || count.get().saturating_sub(1).to_string())
                        prop:value=live(move || place.get().unwrap_or(0).to_string())
                        on:input=move |event| show(event_target_value(&event).parse().unwrap_or(0))
                    />
                </span>
            </div>
            <div><p>{conclusion}</p><p class="hint">{sample}</p></div>
            <Stage class="stage" frames=session.frames draw calm=true />
        </div>
    }
}
