//! Plays a figure's chosen trial over and over, on the gate's session or on the Lab's.

use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::UnwrapThrowExt;

use crate::guide::{Figure, Trial, View};
use crate::limiter::{Outcome, Span, Time};
use crate::playback::{Playable, Player};
use crate::policy::Response;
use crate::ui::gate::{self, Gate};
use crate::ui::lab::{self, Flow};
use crate::ui::player::LivePlayer;

/// The real time for which the gate goes on after a trial's last request, before it starts again.
const REST: Span = Span::from_seconds(3);

/// What a figure's controls and its player share.
#[derive(Clone, Copy)]
pub struct FigureControls {
    pub figure: StoredValue<Rc<Figure>, LocalStorage>,
    /// Setting it starts that trial from zero, even if it is the one that is playing.
    pub chosen: RwSignal<usize>,
    pub playing: RwSignal<bool>,
    /// From 0 to 1.
    pub progress: RwSignal<f64>,
}

impl FigureControls {
    /// Looks at the chosen trial, again whenever one is chosen.
    pub fn trial<T>(self, look: impl FnOnce(&Trial) -> T) -> T {
        look(&self.figure.get_value().trials[self.place()])
    }

    /// An address may choose a trial that there isn't, which stands for the first.
    pub fn place(self) -> usize {
        Some(self.chosen.get())
            .filter(|&place| place < self.figure.get_value().trials.len())
            .unwrap_or(0)
    }
}

pub fn player(controls: FigureControls) -> AnyView {
    let (view, speed) = controls.figure.with_value(|figure| (figure.view, figure.speed));
    if view == View::Lab {
        let session = lab_session(controls, speed);
        return view! { <Flow session /> }.into_any();
    }
    let session = gate_session(controls, speed);
    let responses = (view == View::Responses).then(|| {
        let latest = [Outcome::Accepted, Outcome::Rejected].map(|outcome| {
            let text = session.text(move |player| {
                let now = player.state().now;
                let response = controls.trial(|trial| trial.latest_response(outcome, now));
                response.map_or("None yet".into(), head)
            });
            view! {
                <div>
                    <p class=outcome.id()>{format!("The last to be {}", outcome.id())}</p>
                    <pre>{text}</pre>
                </div>
            }
        });
        view! { <div class="guide-latest">{latest}</div> }
    });
    view! { <div class="guide-gate"><Gate session /></div> {responses} }.into_any()
}

/// The status line, and the headers that are about the limit.
fn head(mut response: Response) -> String {
    response.body.clear();
    response.headers.retain(|(name, _)| name != "Content-Type");
    response.to_string()
}

fn gate_session(controls: FigureControls, speed: u32) -> gate::GateSession {
    let session = gate::GateSession::new(false);
    Effect::new(move || {
        let (mut fields, recording) = controls.trial(|it| (it.gate_fields(), it.recording()));
        fields["speed"] = Some(speed.to_string());
        session.start(fields, Some(recording));
    });
    let rest = Span(REST.0 * u128::from(speed));
    let end = Memo::new(move |_| controls.trial(Trial::last_event) + rest);
    repeat(*session, controls, move |player| (player.state().now, player.state().now >= end.get()));
    session
}

fn lab_session(controls: FigureControls, speed: u32) -> lab::LabSession {
    // A trial has been run, so its text is sound.
    let session = controls.trial(|trial| lab::LabSession::new(&trial.text)).unwrap_throw();
    session.act(&|player| player.set_speed(speed * 100));
    let load = move |text: &String, _: Option<&String>, _| {
        session.load(text).unwrap_throw();
        session.act(&Player::restart);
    };
    Effect::watch(move || controls.trial(|trial| trial.text.clone()), load, false);
    repeat(*session, controls, |player| (player.run().now(), player.is_over()));
    session
}

/// Plays and pauses as the controls say. `position` gives the time, and whether to start again.
fn repeat<P: Playable>(
    player: LivePlayer<P>,
    controls: FigureControls,
    position: impl Fn(&Player<P>) -> (Time, bool) + 'static,
) {
    Effect::new(move || {
        let playing = controls.playing.get();
        player.act(&|player| player.set_playing(playing));
    });
    Effect::new(move || {
        let (now, is_over) = player.follow(&position);
        controls.progress.set((now.seconds() / controls.trial(Trial::duration).seconds()).min(1.0));
        if is_over && controls.playing.get_untracked() {
            player.act(&Player::restart);
        }
    });
}
