//! The text in the editor: where it came from, where it is kept, and the run that follows it.

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::File;

use super::{LabSession, drafts, link};
use crate::config::presets::PRESETS;
use crate::config::{self, MAX_SCENARIO_BYTES};
use crate::limiter::Invalid;
use crate::ui::address::Address;
use crate::ui::controls::Debounce;

/// A longer text stays out of the address bar, which would otherwise be rewritten with each edit.
const LONGEST_IN_ADDRESS: usize = 20_000;
/// A log is kept out of the drafts and the address.
const LOG_ENDINGS: [&str; 6] = [".log", ".gz", ".csv", ".tsv", ".jsonl", ".ndjson"];
const NOT_KEPT: &str = "This browser won’t keep the draft: its storage is full or turned off. \
                        Download the scenario to keep it.";

#[derive(Clone, Copy)]
pub(super) struct ScenarioDocument {
    pub session: LabSession,
    pub text: RwSignal<String>,
    /// Changes when another text takes the place of the last, and not when one is edited.
    pub opened: RwSignal<()>,
    /// The number of the draft that holds the text, if it is one.
    pub draft: RwSignal<Option<u32>>,
    /// What is wrong with the text. Meanwhile the last good one runs.
    pub error: RwSignal<Option<config::Error>>,
    /// What went wrong with a link, a file or a control.
    pub notice: RwSignal<String>,
    /// Whether the text has edits that the browser would not store.
    unkept: StoredValue<bool>,
    typing: StoredValue<Debounce, LocalStorage>,
}

impl ScenarioDocument {
    pub fn new() -> Self {
        let text = PRESETS[0].text;
        Self {
            session: LabSession::new(text).unwrap_throw(),
            text: RwSignal::new(text.into()),
            opened: RwSignal::new(()),
            draft: RwSignal::new(None),
            error: RwSignal::new(None),
            notice: RwSignal::default(),
            unkept: StoredValue::new(false),
            typing: StoredValue::new_local(Debounce::default()),
        }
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
        drafts::set_visiting(draft.is_none().then_some(&text));
        self.draft.set(draft);
        self.unkept.set_value(false);
        self.text.set(text);
        self.opened.set(());
        self.notice.set(String::new());
        self.apply();
    }

    /// Opens a file as a draft of its own.
    pub fn open_file(self, file: File) {
        let refuse = move |name: String, problem| {
            self.notice.try_set(Invalid::value(&name, problem).to_string());
        };
        if LOG_ENDINGS.iter().any(|ending| file.name().to_ascii_lowercase().ends_with(ending)) {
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
                    self.open(text.clone());
                    self.write(text);
                }
            }
        });
    }

    /// Takes a keystroke. It is kept at once, and run after a pause.
    pub fn write(self, text: String) {
        self.keep(text);
        // Until the address has caught up, a reload must find the draft.
        link::plain().show();
        self.typing.get_value().later(Box::new(move || self.apply()));
    }

    /// Makes a control's change to the text, and runs it.
    pub fn edit(self, change: &dyn Fn(&str) -> Result<String, config::Error>) {
        match change(&self.text.get_untracked()) {
            Ok(text) => {
                self.write(text);
                self.run();
            }
            Err(error) => self.notice.set(format!("That change was not made. At {error}")),
        }
    }

    /// Whether another text may take this one's place. It asks where edits could not be kept.
    pub fn may_leave(self) -> bool {
        const QUESTION: &str = "This browser could not keep your changes. Leave them behind?";
        !self.unkept.get_value() || window().confirm_with_message(QUESTION).unwrap_or(false)
    }

    pub fn delete_draft(self) {
        self.draft.get_untracked().inspect(|&number| drafts::remove(number));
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
        drafts::set_visiting((!kept).then_some(&text));
        self.draft.set(kept.then_some(number));
        self.unkept.set_value(!kept);
        self.notice.set(if kept { "" } else { NOT_KEPT }.into());
        self.text.set(text);
    }

    fn apply(self) {
        self.run();
        self.write_address();
    }

    fn run(self) {
        self.error.set(self.session.load(&self.text.read_untracked()).err());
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
