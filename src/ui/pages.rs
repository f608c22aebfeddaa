//! The Guide, the Lab, Replay and Embed. Each is a download of its own.

use leptos::prelude::*;

use super::address::navigated;
use super::browser::{adopt_styles, find};
use super::embed::EmbedPage;
use super::guide::GuidePage;
use super::lab::LabPage;
use super::replay::{ReplayPage, ReplayState};

/// The pages share classes, so the first to open brings the styles of all.
const STYLES: [&str; 4] = [
    include_str!("../../styles/embed.css"),
    include_str!("../../styles/lab.css"),
    include_str!("../../styles/guide.css"),
    include_str!("../../styles/replay.css"),
];

pub fn guide() {
    mount("guide", || (), |()| GuidePage().into_any());
}

pub fn lab() {
    mount("lab", || (), |()| LabPage().into_any());
}

pub fn replay() {
    mount("replay", ReplayState::default, |state| view! { <ReplayPage state /> }.into_any());
}

pub fn embed() {
    mount("embed", || (), |()| EmbedPage().into_any());
}

/// Builds `page` whenever the address comes to `name`. Its `state` lasts while others are shown.
fn mount<S: Copy + Send + 'static>(name: &'static str, state: fn() -> S, page: fn(S) -> AnyView) {
    let Some(parent) = find(&format!("#{name}-page")) else { return };
    let sheets = document().adopted_style_sheets();
    if sheets.length() == 0 {
        STYLES.iter().for_each(|css| adopt_styles(&sheets, css));
    }
    parent.set_text_content(None);
    let handle = mount_to(parent, move || {
        let (address, state) = (navigated(), state());
        let is_shown = Memo::new(move |_| address.read().page() == name);
        move || is_shown.get().then(|| page(state))
    });
    // A page ends with the document.
    handle.forget();
}
