//! Taking the policy that was replayed to the Lab, or to a real server.

use leptos::prelude::*;

use super::ReplayResults;
use crate::ui::controls::live;
use crate::ui::lab::{Exports, link};

/// `children` are more buttons, which come first.
#[component]
pub fn PolicyActions(
    results: ReplayResults,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let scenario =
        live(move || results.chosen.get().map_or_default(|chosen| chosen.scenario.clone()));
    let in_lab = live(move || link::address(&scenario.read()).hash());
    view! {
        <div class="buttons handover">
            {children.map(|children| children())}
            <a class="button" href=in_lab>"Open in the Lab"</a>
            <Exports scenario />
        </div>
    }
}
