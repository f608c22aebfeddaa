//! One scenario as it plays: what all the Lab's components share.

use std::ops::Deref;
use std::rc::Rc;

use leptos::prelude::*;

use crate::config::{self, read_scenario};
use crate::limiter::Span;
use crate::playback::Player;
use crate::playback::scenario::{ScenarioPlayback, ScenarioPlayer};
use crate::scene::lab::Topology;
use crate::sim::cluster::{Fault, FaultKind};
use crate::sim::{Scenario, SimulationReport};
use crate::ui::FrameStatus;
use crate::ui::browser::prefers_reduced_motion;
use crate::ui::player::LivePlayer;

/// The milliseconds of a frame that the simulation may take. A heavier one slows down instead.
const FRAME_BUDGET: f64 = 9.0;
/// While the run plays, a report is made no sooner than so many times what the last one took.
const REPORT_REST: f64 = 30.0;

#[derive(Clone, Copy)]
pub struct LabSession {
    player: LivePlayer<ScenarioPlayback>,
    /// The text and the scenario that are running.
    source: RwSignal<String>,
    scenario: RwSignal<(Rc<Scenario>, Rc<Topology>), LocalStorage>,
    /// Changes whenever the run starts again, or a fault is fired.
    pub revision: Memo<u32>,
    /// The report of the whole run once that has been worked out, and the revision that it is of.
    whole: RwSignal<Option<(u32, Rc<SimulationReport>)>, LocalStorage>,
    so_far: StoredValue<Option<CachedReport>, LocalStorage>,
    /// The last fault that was fired, or that it came after the run's end.
    pub fired: RwSignal<Option<Result<Fault, ()>>>,
}

struct CachedReport {
    report: Rc<SimulationReport>,
    revision: u32,
    /// When it is time for another.
    expires: f64,
}

impl Deref for LabSession {
    type Target = LivePlayer<ScenarioPlayback>;

    fn deref(&self) -> &Self::Target {
        &self.player
    }
}

fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

fn step(player: &mut ScenarioPlayer, elapsed: Span) -> FrameStatus {
    let deadline = now() + FRAME_BUDGET;
    if player.frame(elapsed, &mut || now() < deadline) {
        FrameStatus::Moving
    } else {
        FrameStatus::Resting
    }
}

impl LabSession {
    pub fn new(text: &str) -> Result<Self, config::Error> {
        let scenario = Rc::new(read_scenario(text)?);
        let playback = ScenarioPlayback::new(scenario.clone());
        let topology = Rc::new(Topology::of(playback.run()));
        let player = LivePlayer::new(Player::new(playback, !prefers_reduced_motion()), step);
        Ok(Self {
            player,
            source: RwSignal::new(text.into()),
            scenario: RwSignal::new_local((scenario, topology)),
            revision: Memo::new(move |_| player.follow(|player| player.revision())),
            whole: RwSignal::default(),
            so_far: StoredValue::default(),
            fired: RwSignal::default(),
        })
    }

    /// Plays another scenario from zero. After an error, or a change of comments alone, the run
    /// goes on.
    pub fn load(self, text: &str) -> Result<(), config::Error> {
        if *self.source.read_untracked() == text {
            return Ok(());
        }
        let scenario = Rc::new(read_scenario(text)?);
        self.source.set(text.into());
        if scenario != self.scenario.get_untracked().0 {
            self.act(&|player| player.load(scenario.clone()));
            self.scenario.set((scenario, Rc::new(self.peek(|player| Topology::of(player.run())))));
        }
        Ok(())
    }

    pub fn fire(self, kind: FaultKind) {
        self.act(&|player| {
            let fired = player.fire(kind).then(|| Fault { at: player.run().now(), kind });
            self.fired.set(Some(fired.ok_or(())));
        });
    }

    /// Takes the text that has a fired fault written in it. The run goes on.
    pub(super) fn adopt(self, text: &str) -> Result<(), config::Error> {
        let scenario = Rc::new(read_scenario(text)?);
        self.source.set(text.into());
        self.act(&|player| player.adopt(scenario.clone()));
        self.scenario.write().0 = scenario;
        Ok(())
    }

    pub fn source(self) -> String {
        self.source.get()
    }

    pub fn scenario(self) -> Rc<Scenario> {
        self.scenario.get().0
    }

    pub fn topology(self) -> Rc<Topology> {
        self.scenario.get().1
    }

    /// The results so far.
    pub fn report(self) -> Rc<SimulationReport> {
        self.follow(|player| {
            let (start, revision, run) = (now(), player.revision(), player.run());
            let cached = &mut *self.so_far.write_value();
            cached.take_if(|cached| {
                let current = cached.report.totals.sent == run.counts().total()
                    && cached.report.elapsed_s == run.now().seconds();
                cached.revision != revision
                    || !(current || player.is_playing() && start < cached.expires)
            });
            let make = || {
                let report = Rc::new(run.report());
                CachedReport { report, revision, expires: start + (now() - start) * REPORT_REST }
            };
            cached.get_or_insert_with(make).report.clone()
        })
    }

    pub(super) fn whole(self) -> Option<Rc<SimulationReport>> {
        let whole = self.whole.get().filter(|(revision, _)| *revision == self.revision.get());
        whole.map(|(_, report)| report)
    }

    /// The results of the whole run where they are known, and else those so far.
    pub(super) fn results(self) -> Rc<SimulationReport> {
        self.whole().unwrap_or_else(|| self.report())
    }

    /// The whole run's results, while the picture stands still before its end.
    pub(super) fn ahead_of_picture(self) -> Option<Rc<SimulationReport>> {
        let waits = self.follow(|player| !player.is_playing() && !player.run().is_finished());
        self.whole().filter(|_| waits)
    }

    /// What the figures under the picture count.
    pub(super) fn shown(self) -> Rc<SimulationReport> {
        self.ahead_of_picture().unwrap_or_else(|| self.report())
    }

    pub(super) fn set_whole(self, report: SimulationReport) {
        self.whole.set(Some((self.revision.get_untracked(), Rc::new(report))));
        self.frames.wake();
    }
}
