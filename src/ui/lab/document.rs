//! The text in the editor: where it came from, where it is kept, and the run that follows it.

use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::File;

use super::{ConfigImport, LabSession, drafts, link};
use crate::config::presets::PRESETS;
use crate::config::{self, MAX_SCENARIO_BYTES};
use crate::forms::UndoHistory;
use crate::forms::offers::add_fault;
use crate::limiter::Invalid;
use crate::playback::Player;
use crate::sim::Scenario;
use crate::sim::cluster::Fault;
use crate::ui::address::Address;
use crate::ui::controls::Debounce;
use crate::ui::upload::is_named_like_a_log;

/// A longer text stays out of the address bar, which would otherwise be rewritten with each edit.
const LONGEST_IN_ADDRESS: usize = 20_000;
const NOT_KEPT: &str = "This browser won’t keep the draft: its storage is full or turned off. \
                        Download the scenario to keep it.";

/// The author of the changes that are typed in the editor.
const KEYBOARD: &str = "keyboard";

/// A control's change to a text, given the scenario that the text holds.
pub(super) type Change<'a> = &'a dyn Fn(&str, &Scenario) -> Result<String, config::Error>;

#[derive(Clone, Copy)]
pub(super) struct ScenarioDocument {
    pub session: LabSession,
    pub text: RwSignal<String>,
    /// Changes when another text takes the place of the last, and not when one is edited.
    pub opened: RwSignal<()>,
    /// The number of the draft that holds the text, if it is one.
    pub draft: RwSignal<Option<u32>>,
    /// What is wrong with the text.
    pub error: RwSignal<Option<config::Error>>,
    /// Whether the session runs this text or an earlier state of it, and not some other scenario.
    pub runs: RwSignal<bool>,
    pub history: RwSignal<UndoHistory>,
    pub import: ConfigImport,
    /// Whether the text differs from the running one only by what controls have written.
    by_controls: RwSignal<bool>,
    /// The text and the scenario as a control's step of the history began.
    base: StoredValue<Option<(String, Rc<Scenario>)>, LocalStorage>,
    /// What went wrong with a link, a file or a control.
    pub notice: RwSignal<String>,
    /// Whether the text has edits that the browser would not store.
    unkept: StoredValue<bool>,
    typing: StoredValue<Debounce, LocalStorage>,
}

impl ScenarioDocument {
    pub fn new() -> Self {
        let text = PRESETS[0].text;
        let document = Self {
            session: LabSession::new(text).unwrap_throw(),
            text: RwSignal::new(text.into()),
            opened: RwSignal::new(()),
            draft: RwSignal::new(None),
            error: RwSignal::new(None),
            runs: RwSignal::new(true),
            history: RwSignal::default(),
            import: ConfigImport::default(),
            by_controls: RwSignal::new(true),
            base: StoredValue::default(),
            notice: RwSignal::default(),
            unkept: StoredValue::new(false),
            typing: StoredValue::new_local(Debounce::default()),
        };
        let fired = move || document.session.fired.get().and_then(Result::ok);
        Effect::watch(fired, move |fault, _, _| _ = fault.map(|it| document.add_fault(it)), false);
        document
    }

    /// Opens the scenario in an address, or else the one that was last shown.
    pub fn follow(self, address: &Address) {
        if !self.may_leave() {
            return self.write_address();
        }
        let linked = link::scenario(address).transpose();
        let text = linked.clone().ok().flatten().or_else(drafts::current);
        self.open(text.unwrap_or_else(|| PRESETS[0].text.into()));
        if let Err(fault) = linked {
            self.notice.set(fault.to_string());
        }
    }

    /// Shows another text. No draft is changed until it is edited.
    pub fn open(self, text: String) {
        let draft = drafts::holding(&text);
        draft.inspect(|&number| drafts::set_latest(number));
        drafts::set_tab_text(Some(&text));
        self.history.set(UndoHistory::default());
        self.by_controls.set(false);
        self.draft.set(draft);
        self.unkept.set_value(false);
        self.text.set(text);
        self.opened.set(());
        self.notice.set(String::new());
        self.apply();
        self.runs.set(self.error.read_untracked().is_none());
    }

    /// Opens a text as a draft of its own.
    pub fn open_draft(self, text: String) {
        self.open(text.clone());
        self.keep(text);
    }

    /// Opens a file as a draft of its own, converted if it is another product's.
    pub fn open_file(self, file: File) {
        let refuse = move |name: String, problem| {
            self.notice.try_set(Invalid::value(&name, problem).to_string());
        };
        // A log is kept out of the drafts and the address.
        if is_named_like_a_log(&file.name()) {
            return refuse(
                file.name(),
                "is named like a log, not a scenario. A log goes in Replay.",
            );
        }
        if file.size() > MAX_SCENARIO_BYTES as f64 {
            return refuse(
                file.name(),
                "is above a scenario’s limit of 1 MB. A log goes in Replay.",
            );
        }
        leptos::task::spawn_local(async move {
            match file.text().await.ok().and_then(|text| text.as_string()) {
                _ if self.text.is_disposed() || !self.may_leave() => {}
                None => refuse(file.name(), "could not be read."),
                Some(text) if text.contains('\0') => {
                    refuse(file.name(), "is not UTF-8 text. Save the scenario as UTF-8.");
                }
                Some(text) => {
                    self.open_draft(text.clone());
                    self.import.convert(text, self.replacer());
                }
            }
        });
    }

    /// Takes a keystroke. With `alone`, it is a step of the history by itself.
    pub fn write(self, text: String, alone: bool) {
        self.import.follow_edit(&self.text.read_untracked(), text.clone(), self.replacer());
        self.write_as_typed(text, alone);
    }

    /// Gives a function that changes the whole text in one step, and runs it at once.
    pub fn replacer(self) -> Rc<dyn Fn(String)> {
        Rc::new(move |text| {
            self.write_as_typed(text, true);
            self.opened.set(());
            self.apply();
        })
    }

    fn write_as_typed(self, text: String, alone: bool) {
        let end_step = || _ = alone.then(|| self.end_step());
        end_step();
        self.by_controls.set(false);
        self.change(KEYBOARD, text);
        end_step();
    }

    /// Whether controls would write into a text that they were not made for.
    pub fn locks_controls(self) -> bool {
        self.error.read().is_some() && !self.by_controls.get()
    }

    /// Makes a control's change to the text. Until [`end_step`](Self::end_step), each further
    /// change by that `author` replaces it, so what a half-typed value would cut off isn't lost.
    pub fn edit(self, author: &'static str, change: Change) {
        if !self.history.read_untracked().continues(author) {
            self.run();
            if untrack(|| self.locks_controls()) {
                return;
            }
            self.base.set_value(Some(untrack(|| (self.text.get(), self.session.scenario()))));
        }
        let Some((text, scenario)) = self.base.get_value() else { return };
        match change(&text, &scenario) {
            Ok(text) if text == *self.text.read_untracked() => {}
            Ok(text) => {
                self.by_controls.set(true);
                self.change(author, text);
            }
            Err(error) => self.notice.set(format!("That change was not made. At {error}")),
        }
    }

    pub fn end_step(self) {
        // A control that is removed with its page loses the focus too.
        self.history.try_update(UndoHistory::end_step);
    }

    /// Undoes a step, or else redoes one.
    pub fn step(self, back: bool) {
        let text = self.history.write().step(back, &self.text.read_untracked());
        if let Some(text) = text {
            self.by_controls.set(false);
            self.keep(text);
            self.apply();
        }
    }

    /// Writes a fired fault into the scenario, so that a restart and a link have it too.
    fn add_fault(self, fault: Fault) {
        let source = untrack(|| self.session.source());
        let written = add_fault(&source, &fault);
        match written.and_then(|text| self.session.adopt(&text).map(|()| text)) {
            Ok(text) if source == *self.text.read_untracked() => {
                self.change("fault", text);
                self.end_step();
            }
            Ok(_) => {
                self.notice.set("The fault is not written in the text, which has changed.".into())
            }
            Err(error) => {
                self.notice.set(format!("The fault is not written in the text. At {error}"))
            }
        }
    }

    /// Keeps a changed text at once, and runs it after a pause.
    fn change(self, author: &'static str, text: String) {
        self.history.write().record(author, &self.text.read_untracked());
        self.keep(text);
        // Until the address has caught up, a reload must find the draft.
        link::plain().show();
        self.typing.get_value().later(Box::new(move || {
            if author == KEYBOARD {
                self.end_step();
            }
            self.apply();
        }));
    }

    /// Whether another text may take this one's place. It asks where edits could not be kept.
    pub fn may_leave(self) -> bool {
        const QUESTION: &str = "This browser could not keep your changes. Leave them behind?";
        !self.unkept.get_value() || window().confirm_with_message(QUESTION).unwrap_or(false)
    }

    pub fn delete_draft(self) {
        self.draft.get_untracked().inspect(|&number| drafts::remove(number));
        drafts::set_tab_text(None);
        self.follow(&link::plain());
    }

    fn keep(self, text: String) {
        // If another tab has changed this draft, its version is left as it is.
        let unchanged = |number: &u32| {
            drafts::read(*number).is_some_and(|kept| kept == *self.text.read_untracked())
        };
        let number =
            self.draft.get_untracked().filter(unchanged).unwrap_or_else(drafts::unused_number);
        let kept = drafts::write(number, &text);
        drafts::set_tab_text(Some(&text));
        self.draft.set(kept.then_some(number));
        self.unkept.set_value(!kept);
        self.notice.set(if kept { "" } else { NOT_KEPT }.into());
        self.text.set(text);
    }

    fn apply(self) {
        self.run();
        self.write_address();
    }

    /// Runs the text as it now stands.
    pub fn run(self) {
        let error = self.session.load(&self.text.read_untracked()).err();
        if error.is_none() && !self.runs.get_untracked() {
            self.runs.set(true);
            self.session.act(&Player::restart);
        }
        self.error.set(error);
    }

    fn write_address(self) {
        let text = self.text.read_untracked();
        if text.len() <= LONGEST_IN_ADDRESS {
            link::address(&text).show();
        } else if self.draft.get_untracked().is_some() {
            link::plain().show();
        }
    }
}
