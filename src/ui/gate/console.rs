//! The gate page's first screen: its heading, the gate, its controls, the timeline and the inspector.

use std::sync::Arc;

use leptos::prelude::*;

use super::about::NOTES;
use super::settings::{by_label, setting};
use super::share::{PresentButton, SaveButtons, copy_link};
use super::widget::buttons;
use super::{Gate, GateSession, Inspector, Speed, Timeline, link};
use crate::limiter::Algorithm;
use crate::playback::gate::{GateSpec, PANELS, Panel};
use crate::policy::real::RealLimit;
use crate::scene::slides::Slide;
use crate::scene::words;
use crate::ui::address::Address;
use crate::ui::controls::{Alert, Button, DrawerButton, fixed, live};
use crate::ui::limiter_fields::{LimiterForm, limiter_id, limiter_select, option_fields};

/// The settings that have a place of their own. The others are under More.
const PLACED: [&str; 8] =
    ["algorithm", "burst", "rate", "limit", "traffic", "traffic-rate", "at", "speed"];
/// The most pieces in a lede.
const LEDE_PIECES: usize = 7;

/// The place of the chosen algorithm among the panels.
fn chosen(session: GateSession) -> usize {
    Panel::place(session.settings.read().reading.setup.limit.algorithm)
}

fn real(session: GateSession) -> Option<Arc<RealLimit>> {
    session.settings.read().reading.setup.limit.real.clone()
}

/// A bad value would be left in a control that is no longer shown.
fn forget_faults(session: GateSession) {
    session.settings.update(|settings| settings.fields = settings.reading.sound.clone());
}

/// A real limiter's name and departure, or else the algorithm's title and lede.
fn introduction(session: GateSession) -> [String; 2] {
    let place = chosen(session);
    match real(session) {
        Some(real) if real.changes.is_empty() => {
            [real.limiter.title, real.departure].map(String::from)
        }
        Some(real) => {
            [real.limiter.title.into(), format!("{} Here {}.", real.departure, real.changes)]
        }
        None => {
            [format!("{} Rate Limiter", PANELS[place].algorithm.title), NOTES[place].lede.into()]
        }
    }
}

#[component]
pub fn Console(session: GateSession) -> impl IntoView {
    let controls = move |ids: &[&'static str]| {
        ids.iter().map(|&id| setting(session, id, Algorithm::DEFAULT)).collect_view()
    };
    let mut own = Vec::new();
    for (place, notes) in NOTES.iter().enumerate() {
        if NOTES[..place].iter().all(|earlier| earlier.settings != notes.settings) {
            own.extend(notes.settings.map(|(id, _)| setting(session, id, PANELS[place].algorithm)));
        }
    }
    let mut more = GateSpec::ids();
    more.retain(|id| !PLACED.contains(id));
    let open = RwSignal::new(None);
    let choose = move |limiter| {
        forget_faults(session);
        session.edit_limit(&|spec, running| spec.choose_limiter(running, limiter));
    };
    let form = LimiterForm {
        typed: Box::new(move || session.settings.read().fields.limit.clone()),
        running: Box::new(move || real(session)),
        faulty: Box::new(move || session.settings.read().reading.faults.first()?.setting),
        edit: Box::new(move |option, text| {
            session.edit_limit(&|spec, running| spec.edit_option(running, option, text.clone()))
        }),
    };
    let when_real =
        move |class: &'static str| live(move || real(session).map_or("unused", |_| class).into());
    let limit = session.text(|player| player.state().setup.limit.describe(false));
    view! {
        <Heading session />
        <section class="card console" aria-label="The gate">
            <div class="tabs">
                <div role="radiogroup" aria-label="Algorithm">{tabs(session)}</div>
                {limiter_select(live(move || limiter_id(&session.settings.read().reading.sound.limit)), Box::new(choose))}

            </div>
            <Gate session pickable=true />
            <div class="driving">{buttons(session)}<Timeline session /><Speed session /></div>
            <div class="fields main">
                {own}
                <div class=when_real("options")>{option_fields(form)}</div>
                <div class="traffic-fields">{controls(&["traffic-rate", "traffic"])}</div>
                <DrawerButton class="" label=fixed("More") open />
            </div>
            <Alert message=session.faults_worded(by_label) />
            <div class=drawer("drawer fields", open)>{controls(&more)}<p class="hint limit">{limit}</p><p class="hint keys"><kbd>"Space"</kbd>" play/pause "<kbd>"B"</kbd>" burst "<kbd>"R"</kbd>" reset"</p></div>
            <Inspector session />
        </section>
    }
}

/// The classes of something that shows only while it is `open`.
fn drawer(class: &'static str, open: RwSignal<Option<usize>>) -> Signal<String> {
    live(move || if open.get().is_some() { class } else { "unused" }.into())
}

fn tabs(session: GateSession) -> impl IntoView {
    let tab = |place: usize| {
        let choose = move |_| {
            forget_faults(session);
            if untrack(|| real(session)).is_some() {
                session.edit_limit(&|spec, running| spec.choose_limiter(running, None));
            }
            session.edit("algorithm", Some(PANELS[place].algorithm.id.into()));
        };
        view! {
            <label>
                <input type="radio" name="algorithm" prop:checked=move || chosen(session) == place && real(session).is_none() on:change=choose />
                {NOTES[place].tab}
            </label>
        }
    };
    (0..PANELS.len()).map(tab).collect_view()
}

#[component]
fn Heading(session: GateSession) -> impl IntoView {
    let piece = move |number: usize| {
        let [class, words] = [0, 1].map(|part| {
            live(move || {
                let [_, lede] = introduction(session);
                let piece = lede.split('|').nth(number).unwrap_or_default();
                <[&str; 2]>::from(
                    piece.split_once(':').filter(|_| number % 2 == 1).unwrap_or(("plain", piece)),
                )[part]
                    .into()
            })
        });
        view! { <b class=class>{words}</b> }
    };
    let sharing = RwSignal::new(None);
    let embed = move || {
        let address = link::address(&session.settings.read_untracked().reading.sound);
        _ = location().set_hash(
            &Address { path: "embed".into(), ..address }
                .with_presentation()
                .with("view", None)
                .hash(),
        );
    };
    view! {
        <div class="title">
            <h1>{live(move || introduction(session)[0].clone())}</h1>
            <p class="headline">{session.text(|player| words::headline(player.state().gate()))}</p>
            <div class="buttons">
                <PresentButton session view=fixed("") />
                <DrawerButton class="" label=fixed("Share") open=sharing />
            </div>
        </div>
        <p class="lede">{(0..LEDE_PIECES).map(piece).collect_view()}</p>
        <div class=drawer("drawer sharing", sharing)>
            <div class="buttons">
                {copy_link(session, fixed(""))}
                <SaveButtons slide=Box::new(move || session.peek(Slide::of_gate)) />
                <Button class="quiet" label=fixed("Embed") on_press=Box::new(embed) />
                <a class="button quiet" href=live(move || link::in_lab(&session.settings.read().reading.setup.limit))>"Open in the Lab, to export it"</a>
            </div>

        </div>
    }
}
