//! The gate with its readouts, its buttons, and the compact whole that is embedded in other sites.

use leptos::prelude::*;

use super::{GateSession, Panels};
use crate::limiter::Outcome;
use crate::limiter::number::grouped;
use crate::playback::Player;
use crate::playback::gate::GatePlayer;
use crate::scene::{self, words};
use crate::ui::Stage;
use crate::ui::controls::{Alert, Readout, fixed};
use crate::ui::player::Action;

/// The animated gate beside its readouts.
#[component]
pub fn Gate(
    session: GateSession,
    /// Whether a click picks a request.
    #[prop(optional)]
    pickable: bool,
) -> impl IntoView {
    let pick = move |id| match id {
        scene::gate::CLIENT => session.attempt(&|player| player.launch(1)),
        index => session.act(&|player| player.pick(index)),
    };
    let on_pick = pickable.then(|| Box::new(pick) as Box<dyn Fn(u64)>);
    let count = move |outcome: Outcome| {
        let value = session.text(move |player| match player.state().gate() {
            gate if outcome == Outcome::Delayed
                && !gate.limiter.delays()
                && gate.counts[outcome] == 0 =>
            {
                String::new()
            }
            gate => grouped(gate.counts[outcome]),
        });
        view! { <Readout class=outcome.id() label=fixed(words::title(outcome)) value /> }
    };
    let mut readouts = Vec::from(Outcome::ALL.map(count));
    readouts.extend([
        view! {
            <Readout
                class="token"
                label=session.text(|player| words::panel(player.state().gate()).remaining.into())
                value=session.text(|player| words::remaining(player.state().gate(), player.state().now))
            />
        },
        view! {
            <Readout label=fixed("Throughput") value=session.text(|player| grouped(player.state().throughput()) + "/sec") />
        },
    ]);
    let class = session.text(|player| {
        let (state, quota) = (player.state(), player.state().gate().quota);
        let is_long = state.sent >= 10_000_000
            || quota.limit.max(quota.burst) >= 1000
            || quota.rate.hertz() >= 1e3;
        if is_long { "readouts long" } else { "readouts" }.into()
    });
    view! { <div class="gate">
            <Stage class="stage" natural=scene::gate::LARGE frames=session.frames draw=session.picture(|size, player| scene::gate::draw(size, player, 0)) on_pick />
            <dl class=class part="readouts">{readouts}</dl>
        </div>
    }
}

/// The buttons that drive a run.
pub(super) fn buttons(session: GateSession) -> impl IntoView {
    let actions: Vec<Action> = vec![
        ("Send", None, Box::new(move || session.attempt(&|player| player.launch(1)))),
        ("Burst", Some("B"), Box::new(move || session.attempt(&GatePlayer::burst))),
        ("Reset", Some("R"), session.on_press(Player::restart)),
    ];
    session.transport("buttons", actions, ().into_any())
}

/// The gate or the comparison with compact controls, filling the height that it is given.
#[component]
pub fn Widget(session: GateSession, compare: Signal<bool>) -> impl IntoView {
    let body = move || match compare.get() {
        true => view! { <Panels session /> }.into_any(),
        false => view! { <Gate session /> }.into_any(),
    };
    view! {
        <div class="widget" part="widget" tabindex="-1">
            <Alert message=session.faults() />
            {body}
            <div class="toolbar" part="controls">
                {buttons(session)}
                <p class="limit" part="limit">{session.text(|player| words::headline(player.state().gate()))}</p>
            </div>
        </div>
    }
}
