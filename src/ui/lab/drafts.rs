//! What the user has written, in `localStorage`.
//!
//! Editing something that was opened starts a new draft, so no draft is ever written over by
//! another. Each has a key of its own, which keeps two tabs out of each other's way.

use leptos::prelude::window;
use web_sys::Storage;

use crate::config::Conversion;

/// A draft's key is this and its number, and its value is its text.
const DRAFT: &str = "ratelab.lab.draft.";
/// The number of the draft that was last worked on.
const LATEST: &str = "ratelab.lab.latest";
/// In the tab's own storage: the text that the Lab last showed there, whatever other tabs do.
const TAB_TEXT: &str = "ratelab.lab.visiting";

/// The last configuration that was converted, and what it gave, as JSON.
const ORIGINAL: &str = "ratelab.lab.original";

pub(super) fn original() -> Option<(String, Conversion)> {
    serde_json::from_str(&storage()?.get_item(ORIGINAL).ok()??).ok()
}

pub(super) fn keep_original(converted: &(String, Conversion)) {
    if let Some((storage, json)) = storage().zip(serde_json::to_string(converted).ok()) {
        _ = storage.set_item(ORIGINAL, &json);
    }
}

fn tab_storage() -> Option<Storage> {
    window().session_storage().ok()?
}

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

/// Newest first.
pub(super) fn numbers() -> Vec<u32> {
    let Some(storage) = storage() else { return Vec::new() };
    let keys = (0..storage.length().unwrap_or(0)).filter_map(|index| storage.key(index).ok()?);
    let mut numbers: Vec<_> =
        keys.filter_map(|key| key.strip_prefix(DRAFT)?.parse().ok()).collect();
    numbers.sort_unstable_by(|a: &u32, b| b.cmp(a));
    numbers
}

pub(super) fn read(number: u32) -> Option<String> {
    storage()?.get_item(&format!("{DRAFT}{number}")).ok()?
}

/// What the Lab last showed in this tab, or else the latest draft. It may hold an error.
pub fn current() -> Option<String> {
    tab_storage().and_then(|storage| storage.get_item(TAB_TEXT).ok()?).or_else(latest)
}

/// Notes the text that this tab shows, or that there is none.
pub(super) fn set_tab_text(text: Option<&str>) {
    if let Some(storage) = tab_storage() {
        _ = storage.remove_item(TAB_TEXT);
        _ = text.map(|text| storage.set_item(TAB_TEXT, text));
    }
}

fn latest() -> Option<String> {
    let last = storage()?.get_item(LATEST).ok()?;
    last.and_then(|number| read(number.parse().ok()?)).or_else(|| read(*numbers().first()?))
}

/// The draft that has just this text.
pub(super) fn holding(text: &str) -> Option<u32> {
    numbers().into_iter().find(|&number| read(number).is_some_and(|draft| draft == text))
}

pub(super) fn unused_number() -> u32 {
    numbers().first().map_or(1, |newest| newest.saturating_add(1))
}

/// Says whether the browser kept it.
pub(super) fn write(number: u32, text: &str) -> bool {
    set_latest(number);
    storage().is_some_and(|storage| storage.set_item(&format!("{DRAFT}{number}"), text).is_ok())
}

/// Keeps a text that was edited outside the Lab, which then opens with it. `own` is the draft that
/// this editing last wrote, with its text. Says whether the browser kept it.
pub fn write_from_elsewhere(own: &mut Option<(u32, String)>, before: &str, text: &str) -> bool {
    // Another tab, or the Lab, may have gone on with that draft.
    let is_untouched =
        |(number, last): &(u32, String)| last == before && read(*number).as_ref() == Some(last);
    let number = own.take().filter(is_untouched).map_or_else(unused_number, |(number, _)| number);
    *own = Some((number, text.into()));
    set_tab_text(Some(text));
    write(number, text)
}

pub(super) fn set_latest(number: u32) {
    if let Some(storage) = storage() {
        _ = storage.set_item(LATEST, &number.to_string());
    }
}

pub(super) fn remove(number: u32) {
    if let Some(storage) = storage() {
        _ = storage.remove_item(&format!("{DRAFT}{number}"));
    }
}
