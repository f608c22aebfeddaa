//! The running picture, its readouts, and the buttons that drive it.

use std::rc::Rc;

use leptos::prelude::*;

use super::LabSession;
use crate::limiter::number::{decimal, grouped};
use crate::limiter::{Outcome, Span};
use crate::playback::Player;
use crate::playback::scenario::SPEEDS;
use crate::scene::lab::words::millis;
use crate::scene::lab::{self, PictureSize, PressTarget};
use crate::scene::words::title;
use crate::sim::cluster::FaultKind;
use crate::sim::report::ClusterReport;
use crate::sim::{Retry, Scenario, SimulationReport};
use crate::ui::Stage;
use crate::ui::controls::{Alert, Button, Readout, Select, fixed, live};

const OUTAGE: FaultKind = FaultKind::Outage(Span::from_seconds(5));

#[component]
pub(super) fn Figure(session: LabSession) -> impl IntoView {
    view! {
        <Flow session />
        <Counts session />
        <div class="lab-controls"><Transport session /><Faults session /></div>
    }
}

/// A press picks a request, restarts a node or takes the store down.
#[component]
pub fn Flow(session: LabSession) -> impl IntoView {
    let room = move |length: fn(PictureSize) -> f64| {
        move || format!("{}px", length(PictureSize::of(&session.topology())) as u32)
    };
    let press = move |id| match PressTarget::of(id) {
        PressTarget::Request(request) => session.act(&|player| player.pick(request)),
        PressTarget::Node(node) => session.fire(FaultKind::Restart(node)),
        PressTarget::Store => session.fire(OUTAGE),
    };
    let draw = session.picture(move |size, player| {
        untrack(|| lab::draw(size, player, &session.report(), &session.topology()))
    });
    view! {
        <div
            class="lab-flow"
            style=("--least-width", room(|room| room.width))
            style=("--height", room(|room| room.height))
            style=("--downward-height", room(|room| room.downward_height))
        >
            <Stage class="stage" frames=session.frames draw on_pick=Some(Box::new(press)) />
        </div>
    }
}

pub(super) fn has_retries(scenario: &Scenario) -> bool {
    scenario.groups.iter().any(|group| group.retry != Retry::None)
}

/// The outcomes so far and, for a cluster, how they compare with one ideal limiter's.
#[component]
fn Counts(session: LabSession) -> impl IntoView {
    let hides_delays = Memo::new(move |_| {
        let scenario = session.scenario();
        scenario.service.is_some()
            && !scenario.policy.limits().iter().any(|limit| limit.limiter().delays())
    });
    let outcome = move |outcome: Outcome| {
        let value = live(move || {
            // A service's figures need the room.
            if outcome == Outcome::Delayed && hides_delays.get() {
                return String::new();
            }
            let totals = session.shown().totals;
            grouped([totals.accepted, totals.delayed, totals.rejected][outcome as usize])
        });
        view! { <Readout class=outcome.id() label=fixed(title(outcome)) value /> }
    };
    let of_cluster = move |text: fn(&ClusterReport) -> String| {
        live(move || session.shown().cluster.as_ref().map_or_default(text))
    };
    // The scenario says which there are, so that none appears in mid-run and moves the others.
    let total = move |applies: fn(&Scenario) -> bool, count: fn(&SimulationReport) -> u64| {
        let applies = Memo::new(move |_| applies(&session.scenario()));
        live(move || if applies.get() { grouped(count(&session.shown())) } else { String::new() })
    };
    let has_dry_run = |scenario: &Scenario| scenario.policy.has_dry_run();

    let times_out = |it: &Scenario| {
        it.service.is_some() && it.groups.iter().any(|group| group.timeout.is_some())
    };
    let drops =
        |scenario: &Scenario| scenario.service.is_some_and(|service| service.queue.is_some());
    let mut readouts = Vec::from(Outcome::ALL.map(outcome));
    let others = [
        ("Retries", total(has_retries, |report| report.totals.retries)),
        ("Gave up", total(has_retries, |report| report.of_all_groups(|group| group.gave_up))),
        ("Still waiting", total(has_retries, |report| report.of_all_groups(|group| group.waiting))),
        ("Would reject", total(has_dry_run, |report| report.totals.would_reject)),
        ("Ideal limiter", of_cluster(|cluster| grouped(cluster.ideal_passed))),
        ("Excess", of_cluster(|cluster| grouped(cluster.excess))),
        ("Shortfall", of_cluster(|cluster| grouped(cluster.shortfall))),
        (
            "p99 latency",
            live(move || match &*session.shown() {
                report if let Some(service) = &report.service => millis(service.latency_ms.p99),
                report => {
                    report.cluster.as_ref().map_or_default(|cluster| millis(cluster.latency_ms.p99))
                }
            }),
        ),
        (
            "Timed out",
            total(times_out, |report| {
                report.service.as_ref().map_or(0, |service| service.counts.timed_out)
            }),
        ),
        (
            "Dropped",
            total(drops, |report| {
                report.service.as_ref().map_or(0, |service| service.counts.dropped)
            }),
        ),
    ];
    readouts.extend(others.map(|(label, value)| view! { <Readout label=fixed(label) value /> }));
    view! { <dl class="lab-figures">{readouts}</dl> }
}

#[component]
fn Transport(session: LabSession) -> impl IntoView {
    let clock = session.text(|player| {
        let (now, end) = (player.run().now().elapsed(), player.run().scenario().duration);
        let step = if end < Span::from_seconds(10) { Span::SECOND.0 / 10 } else { Span::SECOND.0 };
        let shown = if now == end { end } else { Span(now.0 / step * step) };
        let slow = player.is_lagging() && player.is_playing();
        let end = if player.run().scenario().until_done {
            ", until done".into()
        } else {
            format!(" of {end}")
        };
        format!("{shown}{end}{}", if slow { ", slowed to keep up" } else { "" })
    });
    Effect::watch(
        move || session.follow(|player| player.run().is_finished()),
        move |&finished, before, _| {
            if !finished && before == Some(&true) {
                session.fired.set(None);
            }
        },
        false,
    );
    let failure = session.text(move |player| match player.failure() {
        Some(why) => format!("The run has stopped: {why}."),
        None if session.fired.get() == Some(Err(())) => {
            "The run is over. Restart it to try a fault.".into()
        }
        None => String::new(),
    });
    let options =
        SPEEDS.map(|speed| (speed.to_string(), decimal(speed.into(), 100, 2) + "×")).into();
    let value = session.text(|player| player.speed().to_string());
    let on_change = Rc::new(move |speed: String| {
        session.act(&|player| player.set_speed(speed.parse().unwrap_or(100)))
    });
    let rest =
        view! { <Select label="Speed" options value on_change /><p class="hint">{clock}</p> };
    let restart = ("Restart", None, session.on_press(Player::restart));
    view! { {session.transport("lab-transport buttons", vec![restart], rest.into_any())} <Alert message=failure /> }
}

/// Buttons that make things go wrong in a cluster.
#[component]
fn Faults(session: LabSession) -> impl IntoView {
    let next_node = RwSignal::new(0);
    move || {
        let nodes = session.scenario().cluster.as_ref()?.nodes;
        let has_store = session.peek(|player| player.run().store().is_some());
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
