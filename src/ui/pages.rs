//! The pages of the lab download: the Guide, the Lab, Replay and Embed.

use leptos::prelude::*;
use web_sys::HtmlElement;

use super::address::navigated;
use super::browser::adopt_styles;
use super::embed::EmbedPage;
use super::guide::GuidePage;
use super::lab::LabPage;
use super::replay::{ReplayPage, ReplayState};

const STYLES: [&str; 4] = [
    include_str!("../../styles/embed.css"),
    include_str!("../../styles/lab.css"),
    include_str!("../../styles/guide.css"),
    include_str!("../../styles/replay.css"),
];

/// Shows the page that the address names, until what it returns is dropped.
pub fn mount(parent: HtmlElement) -> impl std::any::Any {
    for css in STYLES {
        adopt_styles(&document().adopted_style_sheets(), css);
    }
    parent.set_text_content(None);
    mount_to(parent, Pages)
}

#[component]
fn Pages() -> impl IntoView {
    let address = navigated();
    let page = Memo::new(move |_| address.read().page().to_owned());
    let state = ReplayState::default();
    move || match page.get().as_str() {
        "guide" => GuidePage().into_any(),
        "embed" => EmbedPage().into_any(),
        "lab" => LabPage().into_any(),
        "replay" => view! { <ReplayPage state /> }.into_any(),
        _ => ().into_any(),
    }
}
