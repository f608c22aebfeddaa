//! The running picture, its readouts, and the buttons that drive it.

use std::rc::Rc;

use leptos::prelude::*;

use super::Session;
use crate::limiter::number::{decimal, grouped};
use crate::limiter::{Outcome, Span};
use crate::scene::lab::words::{difference, millis};
use crate::scene::lab::{self, Room, Target};
use crate::sim::cluster::FaultKind;
use crate::sim::playback::SPEEDS;
use crate::sim::report::{ClusterReport, Totals};
use crate::sim::{Retry, Scenario};
use crate::ui::Stage;
use crate::ui::controls::{Alert, Button, Readout, Select, fixed, live};

const OUTAGE: FaultKind = FaultKind::Outage(Span::from_seconds(5));

#[component]
pub(super) fn Figure(session: Session) -> impl IntoView {
    view! {
        <Flow session />
        <Counts session />
        <div class="lab-controls"><Transport session /><Faults session /></div>
    }
}

/// A press picks a request, restarts a node or takes the store down.
#[component]
pub fn Flow(session: Session) -> impl IntoView {
    let room = move |length: fn(Room) -> f64| {
        move || {
            session.scenario();
            format!("{}px", session.peek(|_, cast| length(Room::of(cast)) as u32))
        }
    };
    let press = move |id| match Target::of(id) {
        Target::Request(request) => session.act(&|playback| playback.pick(request)),
        Target::Node(node) => session.fire(FaultKind::Restart(node)),
        Target::Store => session.fire(OUTAGE),
    };
    view! {
        <div
            class="lab-flow"
            style=("--least-width", room(|room| room.width))
            style=("--height", room(|room| room.height))
            style=("--downward-height", room(|room| room.downward_height))
        >
            <Stage class="stage" frames=session.frames draw=session.picture(lab::draw) on_pick=Some(Box::new(press)) />
        </div>
    }
}

pub(super) fn has_retries(scenario: &Scenario) -> bool {
    scenario.groups.iter().any(|group| group.retry != Retry::None)
}

/// The outcomes so far and, for a cluster, how they compare with one ideal limiter's.
#[component]
fn Counts(session: Session) -> impl IntoView {
    let outcome = move |outcome: Outcome| {
        let value =
            live(move || session.follow(|playback| grouped(playback.run().counts()[outcome])));
        view! { <Readout class=outcome.id() label=fixed(outcome.title()) value /> }
    };
    let of_cluster = move |text: fn(&ClusterReport) -> String| {
        session.text(move |report| report.cluster.as_ref().map(text).unwrap_or_default())
    };
    // The scenario says which there are, so that none appears in mid-run and moves the others.
    let total = move |applies: fn(&Scenario) -> bool, count: fn(&Totals) -> u64| {
        let applies = Memo::new(move |_| applies(&session.scenario()));
        session.text(
            move |report| {
                if applies.get() { grouped(count(&report.totals)) } else { String::new() }
            },
        )
    };
    let has_dry_run =
        |scenario: &Scenario| scenario.policy.limits().iter().any(|limit| !limit.enforce);
    let mut readouts = Vec::from(Outcome::ALL.map(outcome));
    let others = [
        (fixed("Retries"), total(has_retries, |totals| totals.retries)),
        (fixed("Would reject"), total(has_dry_run, |totals| totals.would_reject)),
        (fixed("Ideal limiter"), of_cluster(|cluster| grouped(cluster.ideal_passed))),
        (
            of_cluster(|cluster| difference(cluster).0.into()),
            of_cluster(|cluster| difference(cluster).1),
        ),
        (fixed("p99 latency"), of_cluster(|cluster| millis(cluster.latency_ms.p99))),
    ];
    readouts.extend(others.map(|(label, value)| view! { <Readout label value /> }));
    view! { <dl class="lab-figures">{readouts}</dl> }
}

#[component]
fn Transport(session: Session) -> impl IntoView {
    let toggle = live(move || {
        session.follow(|playback| match playback.is_playing() {
            true => "Pause".into(),
            false if playback.is_over() => "Again".into(),
            false => "Play".into(),
        })
    });
    let clock = live(move || {
        session.follow(|playback| {
            let (now, end) = (playback.run().now().elapsed(), playback.run().scenario().duration);
            let step =
                if end < Span::from_seconds(10) { Span::SECOND.0 / 10 } else { Span::SECOND.0 };
            let shown = if now == end { end } else { Span(now.0 / step * step) };
            let slow = if playback.is_lagging() { ", slowed to keep up" } else { "" };
            format!("{shown} of {end}{slow}")
        })
    });
    let failure = live(move || {
        let stopped = |failure| format!("The run has stopped: {failure}.");
        session.follow(|playback| playback.failure().cloned().map(stopped).unwrap_or_default())
    });
    let speeds = SPEEDS.map(|speed| (speed.to_string(), decimal(speed.into(), 100, 2) + "×"));
    let set_speed = move |speed: String| {
        session.act(&|playback| playback.set_speed(speed.parse().unwrap_or(100)))
    };
    view! {
        <div class="lab-transport buttons">
            <Button class="primary" label=toggle on_press=Box::new(move || session.toggle()) />
            <Button label=fixed("Restart") on_press=Box::new(move || session.restart()) />
            <Select
                label="Speed"
                options=speeds.into()
                value=live(move || session.follow(|playback| playback.speed().to_string()))
                on_change=Rc::new(set_speed)
            />
            <p class="hint">{clock}</p>
        </div>
        <Alert message=failure />
    }
}

/// Buttons that make things go wrong in a cluster.
#[component]
fn Faults(session: Session) -> impl IntoView {
    let next_node = RwSignal::new(0);
    move || {
        let nodes = session.scenario().cluster.as_ref()?.nodes;
        let has_store = session.peek(|playback, _| playback.run().store().is_some());
        let restart = move || {
            let node = next_node.get_untracked() % nodes;
            session.fire(FaultKind::Restart(node));
            next_node.set(node + 1);
        };
        let fault = move |label, fault| view! { <Button class="quiet" label=fixed(label) on_press=Box::new(move || session.fire(fault)) /> };
        Some(view! {
            <div class="lab-faults buttons" role="group" aria-label="Faults">
                {has_store.then(|| fault("Store outage", OUTAGE))}
                <Button class="quiet" label=live(move || format!("Restart node {}", next_node.get() % nodes + 1)) on_press=Box::new(restart) />
                {fault("Expire keys", FaultKind::Expire)}
            </div>
        })
    }
}
