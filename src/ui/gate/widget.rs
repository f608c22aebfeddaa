//! The gate with its readouts, its buttons, and the compact whole that is embedded in other sites.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;

use super::{GateSession, Panels};
use crate::limiter::Outcome;
use crate::limiter::number::grouped;
use crate::playback::Player;
use crate::playback::gate::{GatePlayer, Lane, MOST_IN_PLAN};
use crate::scene::{self, words};
use crate::ui::Stage;
use crate::ui::controls::{Alert, Readout, fixed, live};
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
                label=session.text(|player| match player.state().gate() {
                    Lane { unit: Some(unit), .. } => format!("{unit} left"),
                    gate => words::panel(gate).remaining.into(),
                })
                value=session.text(|player| words::remaining(player.state().gate(), player.state().now))
            />
        },
        view! {
            <Readout label=fixed("Throughput") value=session.text(|player| words::throughput(player.state())) />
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

/// How a widget shows its run.
#[derive(Clone, Default, PartialEq)]
pub struct WidgetLook {
    /// One of [`VIEWS`](Self::VIEWS).
    pub view: &'static str,
    pub plans: Vec<String>,
    /// The place of the one that runs.
    pub plan: usize,
}

impl WidgetLook {
    pub const VIEWS: [&str; 3] = ["gate", "compare", "meter"];
}

/// The gate, the comparison or the meters with compact controls, filling the height that it is given.
#[component]
pub fn Widget(
    session: GateSession,
    look: Arc<dyn Fn() -> WidgetLook + Send + Sync>,
    on_plan: Rc<dyn Fn(usize)>,
) -> impl IntoView {
    let about = |text: fn(WidgetLook, usize) -> String, place: usize| {
        let look = look.clone();
        live(move || text(look(), place))
    };
    let tab = |place: usize| {
        let on_plan = on_plan.clone();
        view! {
            <button type="button" role="tab" part="tab" aria-selected=about(|look, place| (look.plan == place).to_string(), place) on:click=move |_| on_plan(place)>
                {about(|look, place| look.plans.get(place).cloned().unwrap_or_default(), place)}
            </button>
        }
    };
    let (tabs, name) =
        ((0..MOST_IN_PLAN).map(tab).collect_view(), about(|look, _| look.view.into(), 0));
    let class = about(
        |look, _| {
            format!(
                "widget {}-view{}",
                look.view,
                if look.plans.is_empty() { "" } else { " with-plans" }
            )
        },
        0,
    );
    let body = move || {
        match &*name.get() {
        "compare" => view! { <Panels session /> }.into_any(),
        "meter" => view! { <Stage class="stage meters" frames=session.frames draw=session.picture(scene::meter::draw) /> }.into_any(),
        _ => view! { <Gate session /> }.into_any(),
    }
    };
    let count = |outcome: Outcome, count: fn(&Lane) -> u64| {
        view! { <Readout class=outcome.id() label=fixed(words::title(outcome)) value=session.text(move |player| grouped(count(player.state().gate()))) /> }
    };
    let counts = vec![
        count(Outcome::Accepted, |lane| lane.counts.passed()),
        count(Outcome::Rejected, |lane| lane.counts[Outcome::Rejected]),
    ];
    view! {
        <div class=class part="widget" tabindex="-1">
            <Alert message=session.faults() />
            <div class="heading">
                <div role="tablist" aria-label="Plans">{tabs}</div>
                <p>{session.text(words::pace)}</p>
            </div>
            {body}
            <div class="toolbar" part="controls">
                {buttons(session)}
                <p class="limit" part="limit">{session.text(|player| words::headline(player.state().gate()))}</p>
                <dl part="readouts">{counts}</dl>
            </div>
        </div>
    }
}
