//! The Guide, the Lab, Replay and Embed. Each is a download of its own.

use leptos::prelude::*;

use super::address::navigated;
use super::browser::{adopt_styles, find};
use super::embed::EmbedPage;
use super::guide::GuidePage;
use super::lab::LabPage;
use super::replay::{ReplayPage, ReplayState};

pub fn guide() {
    mount("guide", include_str!("../../styles/guide.css"), || (), |()| GuidePage().into_any());
}

pub fn lab() {
    mount("lab", "", || (), |()| LabPage().into_any());
}

pub fn replay() {
    let css = include_str!("../../styles/replay.css");
    mount("replay", css, ReplayState::default, |state| view! { <ReplayPage state /> }.into_any());
}

pub fn embed() {
    mount("embed", include_str!("../../styles/embed.css"), || (), |()| EmbedPage().into_any());
}

/// Builds `page` whenever the address comes to `name`. Its `state` lasts while others are shown.
fn mount<S: Copy + Send + 'static>(
    name: &'static str,
    css: &str,
    state: fn() -> S,
    page: fn(S) -> AnyView,
) {
    let Some(parent) = find(&format!("#{name}-page")) else { return };
    let sheets = document().adopted_style_sheets();
    // Every page shows parts of the Lab, so the first to open brings its styles, ahead of any others.
    if sheets.length() == 0 {
        adopt_styles(&sheets, include_str!("../../styles/lab.css"));
    }
    adopt_styles(&sheets, css);
    parent.set_text_content(None);
    let handle = mount_to(parent, move || {
        let (address, state) = (navigated(), state());
        let is_shown = Memo::new(move |_| address.read().page() == name);
        move || is_shown.get().then(|| page(state))
    });
    // A page ends with the document.
    handle.forget();
}
