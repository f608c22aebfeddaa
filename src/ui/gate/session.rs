//! One run with its settings: what all the gate's components share.

use std::ops::Deref;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{Element, KeyboardEvent};

use crate::limiter::{Invalid, Span};
use crate::playback::Player;
use crate::playback::gate::{
    GatePlayback, GatePlayer, GateSetup, GateSpec, GateState, ParsedSpec, Recording,
};
use crate::ui::FrameStatus;
use crate::ui::player::LivePlayer;

const EXHAUSTED: &str = "The run has stopped: its logs and queues are above the limit of 320 MB. Lower the capacity or the traffic, and reset.";

/// The settings as they were typed, and what they come to.
pub struct GateSettings {
    pub fields: GateSpec,
    pub reading: ParsedSpec,
    /// Faults in what is not a field: another attribute, or a burst that is too large.
    other_faults: Vec<Invalid>,
}

#[derive(Clone, Copy)]
pub struct GateSession {
    pub settings: RwSignal<GateSettings>,
    player: LivePlayer<GatePlayback>,
}

impl Deref for GateSession {
    type Target = LivePlayer<GatePlayback>;

    fn deref(&self) -> &Self::Target {
        &self.player
    }
}

fn step(player: &mut GatePlayer, elapsed: Span) -> FrameStatus {
    let figures = |state: &GateState| (state.sent, state.gate().remaining(state.now));
    let (sent, remaining) = figures(player.state());
    if !player.frame(elapsed, &mut || true) {
        return FrameStatus::Resting;
    }
    // What is drawn one by one is counted as it is seen to happen, and a stream with the other text.
    let countable = player.approaching().dots().all(|dot| dot.weight == 1);
    let after = figures(player.state());
    let changed = after.0 != sent || after.1 == remaining + 1;
    if countable && changed { FrameStatus::Eventful } else { FrameStatus::Moving }
}

impl GateSession {
    /// A run at the default settings.
    pub fn new(playing: bool) -> Self {
        let fields = GateSpec::default();
        let reading = fields.read(&fields);
        let player = Player::new(GatePlayback::new(reading.setup.clone()), playing);
        let settings = RwSignal::new(GateSettings { fields, reading, other_faults: Vec::new() });
        Self { settings, player: LivePlayer::new(player, step) }
    }

    /// Does something to the player that can be refused, and shows the result.
    pub fn attempt(self, action: &dyn Fn(&mut GatePlayer) -> Result<(), Invalid>) {
        self.act(&|player| _ = action(player).map_err(|fault| self.show_faults(vec![fault])));
    }

    /// Shows these faults, in place of earlier ones that were not about a field.
    pub fn show_faults(self, faults: Vec<Invalid>) {
        if self.settings.read_untracked().other_faults != faults {
            self.settings.write().other_faults = faults;
        }
    }

    /// Starts from zero with other settings, and with recorded requests if there are any.
    pub fn start(self, fields: GateSpec, recording: Option<Recording>) {
        let mut reading = fields.read(&GateSpec::default());
        reading.setup.recording = recording;
        self.act(&|player| **player = GatePlayback::new(reading.setup.clone()));
        *self.settings.write() = GateSettings { fields, reading, other_faults: Vec::new() };
    }

    /// Changes one field from this instant on, as an attribute does.
    pub fn set(self, field: &str, text: Option<String>) {
        self.revise(&mut |fields, _| fields[field].clone_from(&text));
    }

    /// Changes one field from this instant on, as a control does: see [`GateSpec::edit`].
    pub fn edit(self, field: &str, text: Option<String>) {
        self.revise(&mut |fields, running| fields.edit(field, text.clone(), running));
    }

    fn revise(self, revise: &mut dyn FnMut(&mut GateSpec, &GateSetup)) {
        let GateSettings { fields, reading, other_faults } = &mut *self.settings.write();
        revise(fields, &reading.setup);
        let recording = reading.setup.recording.take();
        *reading = fields.read(&reading.sound);
        reading.setup.recording = recording;
        other_faults.clear();
        self.act(&|player| player.change(reading.setup.clone()));
    }

    /// Every fault, one to a line.
    pub fn faults(self) -> Signal<String> {
        self.faults_worded(Invalid::to_string)
    }

    pub(super) fn faults_worded(self, word: fn(&Invalid) -> String) -> Signal<String> {
        self.text(move |player| {
            let settings = self.settings.read();
            let mut lines = String::from(if player.run().is_exhausted() { EXHAUSTED } else { "" });
            for fault in settings.reading.faults.iter().chain(&settings.other_faults) {
                lines += &format!("{}{}", if lines.is_empty() { "" } else { "\n" }, word(fault));
            }
            lines
        })
    }

    /// Acts on Space, R and B. Returns whether the key was for this run or for one of its controls.
    pub fn press(self, event: &KeyboardEvent) -> bool {
        let target: Element = event.target().unwrap_throw().unchecked_into();
        let is = |selector: &str| {
            target.has_type::<Element>() && target.matches(selector).unwrap_or(false)
        };
        let key = event.key();
        if is("input:not([type=range]),select,textarea") || (key == " " && is("button,summary")) {
            return true;
        }
        if event.ctrl_key() || event.alt_key() || event.meta_key() {
            return false;
        }
        match key.as_str() {
            " " | "r" | "R" | "b" | "B" if event.repeat() => {}
            " " => self.act(&Player::toggle),
            "r" | "R" => self.act(&Player::restart),
            "b" | "B" => self.attempt(&GatePlayer::burst),
            _ => return is("input"),
        }
        event.prevent_default();
        true
    }
}
