//! The chosen policy, and what it does to the open log: what all the page's parts share.

use std::ops::Range;
use std::rc::Rc;

use leptos::prelude::*;

use super::ReplayState;
use crate::config::read_policy;
use crate::forms::{QuickLimit, with_setting};
use crate::jobs::{FindExcerpt, Job, ReplayLog};
use crate::limiter::Invalid;
use crate::policy::{Key, Limit, Policy};
use crate::replay::{FieldRole, FrontierPoint, LogExcerpt, ReplayReport};
use crate::scene::replay::words;
use crate::scene::{Area, Picture};
use crate::ui::Frames;
use crate::ui::controls::live;
use crate::ui::download::save;

use crate::ui::worker::{JobUpdate, Task};

/// A policy, and the scenario text that it was read from.
pub struct ChosenPolicy {
    pub scenario: String,
    pub policy: Policy,
}

pub struct ReplayAnswer {
    /// The serial number of the log.
    pub log: u32,
    pub chosen: Rc<ChosenPolicy>,
    pub report: ReplayReport,
}

pub type AnswerSlot = RwSignal<Option<Rc<ReplayAnswer>>, LocalStorage>;

#[derive(Clone, Copy)]
pub struct ReplayResults {
    pub state: ReplayState,
    /// What is wrong with the chosen policy.
    pub fault: Memo<Option<Invalid>>,
    /// While the chosen policy has a fault, this is the last sound one.
    pub chosen: Signal<Option<Rc<ChosenPolicy>>, LocalStorage>,
    /// What came of the last recommended setting that was taken.
    pub applied: RwSignal<Option<Result<(), Invalid>>>,
    pub replaying: Task,
    pub answer: AnswerSlot,
    pub pinning: Task,
    pub pinned: AnswerSlot,
    pub seeking: Task,
    /// What the gate is playing, and the limit that it plays it under.
    pub playing: RwSignal<Option<(LogExcerpt, Limit)>, LocalStorage>,
    /// Repaints the charts.
    pub frames: Frames,
}

/// The text of the chosen policy's scenario, if it is sound.
fn chosen_scenario(state: ReplayState) -> Result<String, Invalid> {
    if !state.uses_lab_policy.get() {
        return state.quick.read().scenario();
    }
    match state.policy_fault() {
        Some(error) => Err(Invalid::new(format!("Line {}: {}", error.place.line, error.message))),
        None => Ok(state.policy_text.get()),
    }
}

impl ChosenPolicy {
    fn read(scenario: String) -> Option<Rc<Self>> {
        Some(Rc::new(Self { policy: read_policy(&scenario).ok()?, scenario }))
    }

    pub fn only_limit(&self) -> Option<&Limit> {
        if let [only] = self.policy.limits() { Some(only) } else { None }
    }

    /// Whether a limit is at a point's setting.
    pub fn is_at(&self, limit: usize, point: &FrontierPoint) -> bool {
        self.policy.limits().get(limit).is_some_and(|limit| limit.setting() == point.setting)
    }
}

impl ReplayAnswer {
    /// The requests that a lone limit's rate grants in a step of the timeline, if they are those
    /// of the whole log or of one client, as `for_all` says.
    pub fn allowance(&self, for_all: bool) -> Option<f64> {
        let (log, limit) = (&self.report.log, self.chosen.policy.plain_limit()?);
        let applies = match limit.key {
            Key::Global => for_all,
            Key::Client | Key::Ip => !for_all || log.clients == 1,
            _ => false,
        };
        let seconds = self.report.timeline.step_ms as f64 / 1000.0;
        (applies && !log.has(FieldRole::Cost)).then(|| limit.rate().hertz() * seconds)
    }
}

impl ReplayResults {
    pub fn new(state: ReplayState) -> Self {
        let typed = Memo::new(move |_| chosen_scenario(state));
        let scenario = Memo::new(move |before: Option<&Option<String>>| {
            typed.get().ok().or_else(|| before.cloned().flatten())
        });
        // Reading a large policy takes a while, and many parts ask for it.
        let last = StoredValue::new_local(None::<Rc<ChosenPolicy>>);
        let chosen = Signal::derive_local(move || {
            let (scenario, mut last) = (scenario.get()?, last.write_value());
            *last = last
                .take()
                .filter(|chosen| chosen.scenario == scenario)
                .or_else(|| ChosenPolicy::read(scenario));
            last.clone()
        });
        let results = Self {
            state,
            fault: Memo::new(move |_| typed.get().err()),
            chosen,
            applied: RwSignal::new(None),
            replaying: Task::default(),
            answer: state.answer,
            pinning: Task::default(),
            pinned: state.pinned_answer,
            seeking: Task::default(),
            playing: RwSignal::new_local(None),
            frames: Frames::resting(),
        };
        Effect::new(move || results.replay(chosen.get(), results.replaying, results.answer));
        Effect::new(move || results.replay(state.pinned.get(), results.pinning, results.pinned));
        results
    }

    fn replay(self, chosen: Option<Rc<ChosenPolicy>>, by: Task, into: AnswerSlot) {
        let log = self.state.log.read().as_ref().map(|log| log.serial);
        let show = move |answer| {
            into.set(answer);
            self.frames.wake();
        };
        let Some((log, chosen)) = log.zip(chosen) else {
            by.cancel();
            return show(None);
        };
        self.state.run(by, ReplayLog { scenario: chosen.scenario.clone() }, move |update| {
            match update {
                JobUpdate::Done(report) => {
                    show(Some(Rc::new(ReplayAnswer { log, chosen: chosen.clone(), report })))
                }
                _ => show(None),
            }
        });
    }

    /// Whether the answer is for the policy as it is now written.
    pub fn is_current(self) -> bool {
        self.fault.read().is_none() && !self.replaying.is_busy()
    }

    /// Puts one limit of the chosen policy at a recommended setting, and leaves the rest as it is.
    pub fn apply(self, limit: usize, point: &FrontierPoint) {
        let Some(chosen) = self.chosen.get_untracked() else { return };
        let Some(present) = chosen.policy.limits().get(limit) else { return };
        self.applied.set(Some(match self.state.uses_lab_policy.get_untracked() {
            // The last sound text would take the place of the one that is being mended.
            true if self.fault.read_untracked().is_some() => {
                Err(Invalid::new("Mend the policy above first."))
            }
            true => with_setting(&chosen.scenario, &chosen.policy, limit, point)
                .map(|text| self.state.replace_policy(text)),
            false => {
                point.applied_to(present).map(|limit| self.state.quick.set(QuickLimit::of(&limit)))
            }
        }));
    }

    /// Opens the gate on the first request in these milliseconds that is delayed or rejected.
    pub fn play(self, during: Range<u64>, client: Option<&str>) {
        let Some(answer) = self.answer.get_untracked() else { return };
        let [from_ms, to_ms] = [during.start, during.end].map(|millis| Some(millis as f64));
        let (scenario, client) = (answer.chosen.scenario.clone(), client.map(String::from));
        self.state.run(
            self.seeking,
            FindExcerpt { scenario, from_ms, to_ms, client },
            move |update| {
                if let JobUpdate::Done(stretch) = update {
                    let limit = answer.chosen.policy.limits()[stretch.limit].clone();
                    self.playing.set(Some((stretch, limit)));
                }
            },
        );
    }

    /// Saves the CSV that a job gives for the chosen policy, whose answer may still be on its way.
    pub fn download<J: Job>(
        self,
        task: Task,
        kind: &str,
        job: fn(String) -> J,
        csv: fn(J::Output) -> String,
    ) {
        let Some(chosen) = self.chosen.get_untracked() else { return };
        let name = words::csv_name(kind, &words::policy_in_brief(&chosen.policy));
        self.state.run(task, job(chosen.scenario.clone()), move |update| {
            if let JobUpdate::Done(result) = update {
                save(&name, &csv(result));
            }
        });
    }

    /// Something about the answer, or its default while there is none.
    pub fn with<T: Default>(self, read: impl FnOnce(&ReplayAnswer) -> T) -> T {
        self.answer.get().as_deref().map_or_default(read)
    }

    /// The text of the scenario that the answer is for.
    pub fn scenario(self) -> String {
        self.with(|answer| answer.chosen.scenario.clone())
    }

    /// Text that follows the answer.
    pub fn text(
        self,
        text: impl Fn(&ReplayAnswer) -> String + Send + Sync + 'static,
    ) -> Signal<String> {
        live(move || self.with(&text))
    }

    /// A stage's `draw` for the answer.
    pub fn picture(
        self,
        draw: impl Fn(Area, &ReplayAnswer) -> Picture + 'static,
    ) -> Box<dyn Fn(Area) -> Picture> {
        Box::new(move |size| untrack(|| self.with(|answer| draw(size, answer))))
    }
}
