//! Taking the policy that was replayed to the Lab, or to a real server.

use leptos::prelude::*;

use super::ReplayResults;
use crate::ui::lab::{Exports, link};

/// `children` are more buttons, which come first.
#[component]
pub fn PolicyActions(results: ReplayResults, children: Children) -> impl IntoView {
    let scenario = results.text(|answer| answer.plan.scenario.clone());
    let in_lab = results.text(|answer| link::address(&answer.plan.scenario).hash());
    view! {
        <div class="buttons handover">
            {children()}
            <a class="button" href=in_lab>"Open in the Lab"</a>
            <Exports scenario />
        </div>
    }
}
