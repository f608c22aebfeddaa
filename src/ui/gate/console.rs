//! The gate page's first screen: its heading, the gate, its controls, the timeline and the inspector.

use leptos::prelude::*;

use super::about::NOTES;
use super::settings::by_label;
use super::share::{PresentButton, SaveButtons, copy_link};
use super::widget::buttons;
use super::{Gate, GateSession, Inspector, Setting, Timeline, link};
use crate::limiter::Family;
use crate::playback::gate::{GateSpec, PANELS, Panel};
use crate::scene::slides::Slide;
use crate::scene::words;
use crate::ui::controls::{Alert, DrawerButton, fixed, live};
use crate::ui::sharing::Snippet;

/// The settings that have a place of their own. The others are under More.
const PLACED: [&str; 7] =
    ["algorithm", "burst", "rate", "limit", "traffic", "traffic-rate", "speed"];

#[component]
pub fn Console(session: GateSession) -> impl IntoView {
    let chosen =
        Memo::new(move |_| Panel::place(session.settings.read().reading.setup.limit.algorithm));
    let controls = move |ids: Vec<&'static str>| {
        ids.into_iter().map(|id| view! { <Setting session id /> }).collect_view()
    };
    let own = move || controls(NOTES[chosen.get()].settings.map(|(id, _)| id).into());
    let more = move || {
        let algorithm = PANELS[chosen.get()].algorithm;
        let mut ids = GateSpec::ids();
        ids.retain(|&id| match id {
            "window" => algorithm.family == Family::Bucket,
            "max-wait" => algorithm.waits,
            _ => !PLACED.contains(&id),
        });
        controls(ids)
    };
    let open = RwSignal::new(None);
    let limit = session.text(|player| player.state().setup.limit.describe(false));
    view! {
        <Heading session chosen />
        <section class="card console" aria-label="The gate">
            <div class="tabs">
                <div role="radiogroup" aria-label="Algorithm">{tabs(session, chosen)}</div>
                <p class="hint"><kbd>"Space"</kbd>" play/pause "<kbd>"B"</kbd>" burst "<kbd>"R"</kbd>" reset"</p>
            </div>
            <Gate session pickable=true />
            <div class="driving">{buttons(session)}<Timeline session /><Setting session id="speed" /></div>
            <div class="fields main">
                {own}
                <div class="traffic-fields">{controls(vec!["traffic-rate", "traffic"])}</div>
                <DrawerButton class="" label=fixed("More") open />
            </div>
            <Alert message=session.faults_worded(by_label) />
            <div class="drawer fields" hidden=move || open.get().is_none()>{more}<p class="hint limit">{limit}</p></div>
            <Inspector session />
        </section>
    }
}

fn tabs(session: GateSession, chosen: Memo<usize>) -> impl IntoView {
    let tab = |place: usize| {
        let choose = move |_| session.edit("algorithm", Some(PANELS[place].algorithm.id.into()));
        view! {
            <label>
                <input type="radio" name="algorithm" prop:checked=move || chosen.get() == place on:change=choose />
                {NOTES[place].tab}
            </label>
        }
    };
    (0..PANELS.len()).map(tab).collect_view()
}

#[component]
fn Heading(session: GateSession, chosen: Memo<usize>) -> impl IntoView {
    let piece = |piece: &'static str| match piece.split_once(':') {
        Some((class, word)) => view! { <b class=class>{word}</b> }.into_any(),
        None => piece.into_any(),
    };
    let (sharing, embedding) = (RwSignal::new(None), RwSignal::new(None));
    let tag =
        move |write: fn(&_) -> String| live(move || write(&session.settings.read().reading.sound));
    view! {
        <div class="title">
            <h1>{live(move || format!("{} Rate Limiter", PANELS[chosen.get()].algorithm.title))}</h1>
            <p class="headline">{session.text(|player| words::headline(player.state().gate()))}</p>
            <div class="buttons">
                <PresentButton session view=fixed("") />
                <DrawerButton class="" label=fixed("Share") open=sharing />
            </div>
        </div>
        <p class="lede">{move || NOTES[chosen.get()].lede.split('|').map(piece).collect_view()}</p>
        <div class="drawer sharing" hidden=move || sharing.get().is_none()>
            <div class="buttons">
                {copy_link(session, fixed(""))}
                <SaveButtons slide=Box::new(move || session.peek(Slide::of_gate)) />
                <DrawerButton label=fixed("Embed") open=embedding />
            </div>
            <div class="snippets" hidden=move || embedding.get().is_none()>
                <Snippet caption="Paste this into any page. Add view=\"compare\" for the six panels." code=tag(link::element_tag) />
                <Snippet caption="Or this, where a site allows no scripts." code=tag(link::iframe) />
            </div>
        </div>
    }
}
