//! The open log and the user's choices. It outlives the page, so that a visit to the Lab loses nothing.

use std::rc::Rc;

use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::recommend::Goals;
use super::results::{AnswerSlot, ChosenPolicy};
use crate::config::{self, MAX_SCENARIO_BYTES, read_policy, recognise};
use crate::forms::{QuickLimit, UndoHistory};
use crate::jobs::{self, Job};
use crate::replay::{FieldMapping, LogSummary, sample};
use crate::ui::lab::{ConfigImport, drafts};
use crate::ui::upload::is_named_like_a_log;
use crate::ui::worker::{JobUpdate, Task, Worker};

/// Files, and how to read them.
#[derive(Clone)]
pub struct LogFiles {
    files: Array,
    pub choice: FieldMapping,
    pub is_sample: bool,
}

/// A log that has been read. Each has a worker of its own, whose end frees its memory at once.
pub struct LoadedLog {
    /// Tells it from the logs before it.
    pub serial: u32,
    worker: Rc<Worker>,
    pub summary: LogSummary,
    pub input: LogFiles,
}

#[derive(Clone, Copy, Default)]
pub struct ReplayState {
    /// It stays while another is read, and if that fails or is cancelled.
    pub log: RwSignal<Option<Rc<LoadedLog>>, LocalStorage>,
    /// What is being read, or could not be.
    attempt: RwSignal<Option<LogFiles>, LocalStorage>,
    pub reading: Task,
    /// A worker that loads the engine while the first files are being chosen.
    spare: StoredValue<Option<Rc<Worker>>, LocalStorage>,
    /// The template as it is typed, and whether its form is open.
    pub template: RwSignal<String>,
    pub edits_template: RwSignal<bool>,
    /// The clients that a recommendation is not to consider.
    pub left_out: RwSignal<Vec<String>>,
    pub quick: RwSignal<QuickLimit>,
    pub uses_lab_policy: RwSignal<bool>,
    /// The text of that policy, and the draft that editing it here last wrote.
    pub policy_text: RwSignal<String>,
    /// That text as it is in the editor, which is ahead while it is being typed.
    pub typed_policy: RwSignal<String>,
    pub history: RwSignal<UndoHistory>,
    pub draft: StoredValue<Option<(u32, String)>>,
    /// Whether the browser refused that draft, so that this is the only copy.
    pub unsaved: RwSignal<bool>,
    pub import: ConfigImport,
    /// What went wrong with a link or a configuration.
    pub notice: RwSignal<String>,
    pub pinned: RwSignal<Option<Rc<ChosenPolicy>>, LocalStorage>,
    pub goals: RwSignal<Goals>,
    /// The last answers. With them the page has its whole length at once, so Back finds its place.
    pub answer: AnswerSlot,
    pub pinned_answer: AnswerSlot,
}

/// The text of a file that holds a scenario or another product's configuration, and so is no log.
async fn policy_in(file: &web_sys::File) -> Option<String> {
    if file.size() > MAX_SCENARIO_BYTES as f64 || is_named_like_a_log(&file.name()) {
        return None;
    }
    let text = file.text().await.ok()?.as_string()?;
    let is_scenario = text.lines().any(|line| line.starts_with("rate_limiter:"));
    (is_scenario || recognise(&text).is_some() || read_policy(&text).is_ok()).then_some(text)
}

impl ReplayState {
    /// Takes the Lab's text, or else starts a policy from the quick limit.
    pub(super) fn load_policy(self) {
        let quick = || {
            untrack(|| self.quick.read().scenario().or_else(|_| QuickLimit::default().scenario()))
        };
        if !self.unsaved.get_untracked() {
            let text = drafts::current().or_else(|| quick().ok()).unwrap_or_default();
            if text != *self.typed_policy.read_untracked() {
                self.history.set(UndoHistory::default());
            }
            self.typed_policy.set(text);
        }
        self.replay_typed_policy();
    }

    pub(super) fn replay_typed_policy(self) {
        self.history.write().end_step();
        self.policy_text.set(self.typed_policy.get_untracked());
    }

    fn keep_policy(self, text: String) {
        let before = self.typed_policy.get_untracked();
        self.unsaved.set(!drafts::write_from_elsewhere(
            &mut self.draft.write_value(),
            &before,
            &text,
        ));
        self.typed_policy.set(text);
    }

    /// Takes a keystroke, which joins the last step of the history until that is replayed.
    pub(super) fn type_policy(self, text: String) {
        self.history.write().record("keyboard", &self.typed_policy.read_untracked());
        self.keep_policy(text);
    }

    /// Makes a change that is a step of the history by itself, and replays it.
    pub(super) fn replace_policy(self, text: String) {
        self.history.write().end_step();
        self.type_policy(text);
        self.replay_typed_policy();
    }

    pub(super) fn replacer(self) -> Rc<dyn Fn(String)> {
        Rc::new(move |text| self.replace_policy(text))
    }

    /// Undoes a step, or else redoes one.
    pub(super) fn step_policy(self, back: bool) {
        let text = self.history.write().step(back, &self.typed_policy.read_untracked());
        text.into_iter().for_each(|text| self.keep_policy(text));
        self.replay_typed_policy();
    }

    pub(super) fn start_worker(self) {
        if self.log.read_untracked().is_none() && self.spare.read_value().is_none() {
            self.spare.set_value(Some(Worker::started()));
        }
    }

    pub(super) fn open(self, files: &web_sys::FileList) {
        let files = Array::from(files);
        leptos::task::spawn_local(async move {
            let logs = Array::new();
            for file in files {
                match policy_in(file.unchecked_ref()).await {
                    Some(text) => {
                        self.open_policy(text.clone());
                        self.import.convert(text, self.replacer());
                    }
                    None => _ = logs.push(&file),
                }
            }
            if logs.length() > 0 {
                self.edits_template.set(false);
                self.read(LogFiles {
                    files: logs,
                    choice: FieldMapping::default(),
                    is_sample: false,
                });
            }
        });
    }

    /// Replays this text, as a draft of its own.
    pub(super) fn open_policy(self, text: String) {
        self.draft.set_value(None);

        self.notice.set(String::new());
        self.replace_policy(text);
        self.uses_lab_policy.set(true);
    }

    /// What is wrong with the policy's text, which may be another product's configuration.
    pub(super) fn policy_fault(self) -> Option<config::Error> {
        self.import.fault.get().or_else(|| read_policy(&self.policy_text.read()).err())
    }

    pub(super) fn open_sample(self) {
        let text = Array::of1(&sample::generate().into());
        let file = web_sys::File::new_with_str_sequence(&text, sample::NAME).unwrap_throw();
        self.read(LogFiles {
            files: Array::of1(&file),
            choice: FieldMapping::default(),
            is_sample: true,
        });
    }

    /// The open log's files, with the fields that were last chosen for them.
    pub(super) fn open_input(self) -> Option<LogFiles> {
        let open = self.log.read().as_ref()?.input.clone();
        Some(self.attempt.get().filter(|attempt| attempt.files == open.files).unwrap_or(open))
    }

    /// Reads the open log's files again, in another way.
    pub(super) fn reread(self, change: &dyn Fn(&mut FieldMapping)) {
        self.read_changed(untrack(|| self.open_input()), change);
    }

    /// Tries the files that could not be read, or else the open log's, in another way.
    pub(super) fn retry(self, change: &dyn Fn(&mut FieldMapping)) {
        self.read_changed(untrack(|| self.attempt.get().or_else(|| self.open_input())), change);
    }

    fn read_changed(self, input: Option<LogFiles>, change: &dyn Fn(&mut FieldMapping)) {
        if let Some(mut input) = input {
            change(&mut input.choice);
            self.read(input);
        }
    }

    pub(super) fn cancel(self) {
        self.reading.cancel();
        self.attempt.set(None);
    }

    fn read(self, input: LogFiles) {
        self.attempt.set(Some(input.clone()));
        let worker = self.spare.write_value().take().unwrap_or_default();
        let job = jobs::OpenLog { options: input.choice.clone() };
        self.reading.start(&worker.clone(), job, &input.files.clone(), move |update| {
            if let JobUpdate::Done(summary) = update {
                let serial = self.log.read_untracked().as_ref().map_or(0, |log| log.serial + 1);
                let (worker, input) = (worker.clone(), input.clone());
                self.log.set(Some(Rc::new(LoadedLog { serial, worker, summary, input })));
                self.attempt.set(None);
                self.left_out.set(Vec::new());
            }
        });
    }

    /// Starts a job on the open log.
    pub(super) fn run<J: Job>(
        self,
        task: Task,
        job: J,
        update: impl Fn(JobUpdate<J::Output>) + 'static,
    ) {
        self.log.get_untracked().inspect(|log| task.start(&log.worker, job, &Array::new(), update));
    }

    /// Starts a job whose result is a list, and keeps `list` at the items found so far. The old
    /// list stays until the first is in, so that nothing blinks.
    pub(super) fn collect<T: Send + Sync + 'static>(
        self,
        task: Task,
        job: impl Job<Output = Vec<T>>,
        list: RwSignal<Vec<T>>,
    ) {
        let started = std::cell::Cell::new(false);
        self.run(task, job, move |update| match update {
            JobUpdate::Found(items) if started.replace(true) => list.write().extend(items),
            JobUpdate::Found(items) | JobUpdate::Done(items) => list.set(items),
            JobUpdate::Failed => list.set(Vec::new()),
        });
    }

    /// Changes the quick limit, and replays it.
    pub(super) fn edit(self, change: &dyn Fn(&mut QuickLimit)) {
        change(&mut self.quick.write());
        self.uses_lab_policy.set(false);
    }

    /// Text that follows the open log.
    pub(super) fn text(self, text: fn(&LoadedLog) -> String) -> Signal<String> {
        crate::ui::controls::live(move || self.log.read().as_deref().map_or_default(text))
    }
}
