//! One run with its settings: what all the gate's components share.

use std::cell::Cell;
use std::ops::Deref;

use leptos::prelude::*;

use crate::limiter::{Algorithm, Invalid, Span};
use crate::playback::Player;
use crate::playback::gate::{
    GatePlayback, GatePlayer, GateSetup, GateSpec, GateState, ParsedSpec, PublishedSpec, Recording,
};
use crate::policy::{Limit, LimitSpec};
use crate::sim::traffic::Pattern;
use crate::ui::FrameStatus;
use crate::ui::controls::effect;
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
    pub fn start(self, mut fields: GateSpec, recording: Option<Recording>) {
        // Real requests are played as they came.
        if recording.is_some() {
            fields["speed"].get_or_insert_with(|| "1".into());
        }
        let mut reading = fields.read(&GateSpec::default());
        reading.setup.recording = recording;
        self.act(&|player| **player = GatePlayback::new(reading.setup.clone()));
        *self.settings.write() = GateSettings { fields, reading, other_faults: Vec::new() };
    }

    /// Changes one field from this instant on, as an attribute does.
    pub fn set(self, field: &str, text: Option<String>) {
        self.revise(&|fields, _| fields[field].clone_from(&text));
    }

    /// Changes one field from this instant on, as a control does: see [`GateSpec::edit`].
    pub fn edit(self, field: &str, text: Option<String>) {
        self.revise(&|fields, running| fields.edit(field, text.clone(), running));
        if field != "speed" {
            self.restart_exercise();
        }
    }

    /// Changes the limits of the plan from this instant on.
    pub fn publish(self, limits: &[PublishedSpec]) {
        self.revise(&|fields, _| fields.published = limits.into());
    }

    /// Changes the limit's real limiter or its options from this instant on.
    pub fn edit_limit(self, change: &dyn Fn(&mut LimitSpec, &Limit)) {
        self.revise(&|fields, running| {
            // The traffic stays as it is, so that the change is seen on the same requests.
            fields["traffic-rate"].get_or_insert_with(|| running.shown("traffic-rate"));
            change(&mut fields.limit, &running.limit);
        });
        self.restart_exercise();
    }

    /// A list of requests has one answer under a limit, so it is not played partly under another.
    fn restart_exercise(self) {
        let is_list =
            |setup: &GateSetup| setup.pattern == Pattern::None && !setup.placed.0.is_empty();
        if self.peek(|player| is_list(player.setup())) {
            self.act(&Player::restart);
        }
    }

    /// Keeps the settings at those of the moment that is shown, through a rewind.
    pub fn follow_rewinds(self) {
        let seen = Cell::new(0);
        effect(Box::new(move || {
            let count = self.follow(|player| player.restorations());
            if count > seen.replace(count) {
                let setup = self.peek(|player| player.setup().clone());
                let GateSettings { fields, reading, .. } = &mut *self.settings.write();
                let speed = reading.sound["speed"].take();
                *fields = GateSpec::clone(&setup.spec);
                fields["speed"] = speed;
                *reading = ParsedSpec { setup, sound: fields.clone(), faults: Vec::new() };
            }
        }));
    }

    fn revise(self, change: &dyn Fn(&mut GateSpec, &GateSetup)) {
        let GateSettings { fields, reading, other_faults } = &mut *self.settings.write();
        let recording = reading.setup.recording.take();
        *reading = fields.revise(reading, &|fields| change(fields, &reading.setup));
        reading.setup.recording = recording;
        other_faults.clear();
        self.act(&|player| player.change(reading.setup.clone()));
    }

    /// Every fault, one to a line.
    pub fn faults(self) -> Signal<String> {
        self.faults_worded(|fault, _| fault.to_string())
    }

    pub(super) fn faults_worded(self, word: fn(&Invalid, &Algorithm) -> String) -> Signal<String> {
        self.text(move |player| {
            let settings = self.settings.read();
            let mut lines = String::from(if player.run().is_exhausted() { EXHAUSTED } else { "" });
            for fault in settings.reading.faults.iter().chain(&settings.other_faults) {
                lines += &format!(
                    "{}{}",
                    if lines.is_empty() { "" } else { "\n" },
                    match settings.fields.limit.real {
                        // An option may have the name of a control.
                        Some(_) => fault.to_string(),
                        None => word(fault, settings.reading.setup.limit.algorithm),
                    }
                );
            }
            lines
        })
    }
}
