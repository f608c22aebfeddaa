//! A part of the log, played through the animated gate in a dialog.

use leptos::html::Dialog;
use leptos::prelude::*;

use super::ReplayResults;
use crate::playback::Player;
use crate::playback::gate::Recording;
use crate::policy::{Key, Limit};
use crate::replay::{FieldRole, LogExcerpt};
use crate::scene::replay::words;
use crate::ui::browser::prefers_reduced_motion;
use crate::ui::controls::{Alert, Button, fixed};
use crate::ui::gate::{Gate, GateSession, Inspector, Speed, Timeline};

#[component]
pub fn ExcerptDialog(results: ReplayResults) -> impl IntoView {
    move || {
        results.playing.get().map(|(excerpt, limit)| untrack(|| dialog(results, &excerpt, &limit)))
    }
}

fn dialog(results: ReplayResults, excerpt: &LogExcerpt, limit: &Limit) -> AnyView {
    let session = GateSession::new(!prefers_reduced_motion());
    let (fields, recording) = Recording::of_excerpt(excerpt, limit);
    session.start(fields, Some(recording));

    let named = results.with(|answer| answer.report.log.has(FieldRole::Client));
    let title = match limit.key {
        Key::Client | Key::Ip if named => format!("{} at the gate", excerpt.client),
        Key::Client | Key::Ip | Key::Global => "Everyone at the gate".into(),
        _ => format!("{}, and all who share its bucket, at the gate", excerpt.client),
    };
    let about = format!(
        "Around {}, as stamped. The limit “{}”: {}.{}",
        words::moment(excerpt.moment().0 / 1_000_000),
        limit.name,
        limit.in_words(),
        if limit.enforce { "" } else { " Here it is played as if it were enforced." }
    );

    let node = NodeRef::<Dialog>::new();
    node.on_load(|dialog| _ = dialog.show_modal());
    let close = move || node.get().iter().for_each(|dialog| dialog.close());
    let restart = ("Restart", None, session.on_press(Player::restart));
    view! {
        <dialog node_ref=node aria-labelledby="stretch-title" on:close=move |_: web_sys::Event| results.playing.set(None)>
            <div class="heading">
                <h2 id="stretch-title">{title}</h2>
                <Button label=fixed("Close") on_press=Box::new(close) />
            </div>
            <p class="hint">{about}</p>
            <Alert message=session.faults() />
            <Gate session pickable=true />
            {session.transport("buttons transport", vec![restart], view! { <Speed session /> }.into_any())}
            <Timeline session />
            <Inspector session />
        </dialog>
    }
    .into_any()
}
