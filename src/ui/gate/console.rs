//! The gate page's first screen: the gate, its controls, the timeline and the inspector.

use leptos::prelude::*;

use super::inspector::pick_latest;
use super::settings::by_label;
use super::{Gate, GateSession, Inspector, Setting, Timeline, Toolbar, link};
use crate::playback::gate::GateSpec;
use crate::ui::controls::{Alert, DrawerButton, fixed, live};
use crate::ui::sharing::{CopyButton, Snippet};

/// The other settings are under More, but for `limit`, which these two stand for.
const AT_FIRST_SIGHT: [&str; 7] =
    ["algorithm", "burst", "rate", "traffic", "traffic-rate", "cost", "speed"];

const MORE: usize = 0;
const EMBED: usize = 1;

#[component]
pub fn Console(session: GateSession) -> impl IntoView {
    let step = session.on_press(|player| {
        player.step();
        pick_latest(player);
    });
    let controls = move |ids: &[&'static str]| {
        ids.iter().map(|&id| view! { <Setting session id /> }).collect_view()
    };
    let mut more = GateSpec::ids();
    more.retain(|id| *id != "limit" && !AT_FIRST_SIGHT.contains(id));
    let open = RwSignal::new(None);
    let sound =
        move |write: fn(&_) -> String| live(move || write(&session.settings.read().reading.sound));
    let drawer = move || {
        match open.get() {
        Some(MORE) => view! {
            <div class="drawer fields">
                {controls(&more)}
                <p class="hint">
                    "With a longest wait, the token bucket queues what it can serve in that time. Keys: "
                    <kbd>"Space"</kbd>" plays and pauses, "<kbd>"B"</kbd>" bursts, "<kbd>"R"</kbd>" resets."
                </p>
            </div>
        }
        .into_any(),
        Some(EMBED) => view! {
            <div class="drawer">
                <Snippet caption="Paste this into any page. Add view=\"compare\" for the six panels." code=sound(link::element_tag) />
                <Snippet caption="Or this, where a site allows no scripts." code=sound(link::iframe) />
            </div>
        }
        .into_any(),
        _ => ().into_any(),
    }
    };
    let copy_link = move || {
        let address = link::address(&session.settings.read_untracked().fields);
        address.clone().show();
        address.url()
    };
    view! {
        <Gate session pickable=true />
        <div class="driving">
            <Toolbar session on_step=step />
            <div class="buttons">
                <DrawerButton label=fixed("More") open drawer=MORE />
                <CopyButton label="Copy link" text=Box::new(copy_link) />
                <DrawerButton label=fixed("Embed") open drawer=EMBED />
            </div>
        </div>
        {drawer}
        <div class="fields main">{controls(&AT_FIRST_SIGHT)}</div>
        <Alert message=session.faults_worded(by_label) />
        <Timeline session />
        <Inspector session />
    }
}
