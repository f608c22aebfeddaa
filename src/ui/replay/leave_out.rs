//! Leaving clients, such as an attacker, out of a goal.

use leptos::prelude::*;

use super::ReplayResults;
use crate::replay::FieldRole;

#[component]
pub fn LeaveOut(results: ReplayResults) -> impl IntoView {
    let left_out = results.state.left_out;
    // The hardest hit, and then any that send most of the requests.
    let offered = Memo::new(move |_| {
        results.with(|answer| {
            let hit = answer.report.top_clients.iter().map(|top| &top.group.name);
            let busy = answer.report.log.dominant_clients.iter().map(|busy| &busy.client);
            let mut names: Vec<String> = Vec::new();
            for name in hit.chain(busy).filter(|_| answer.report.log.has(FieldRole::Client)) {
                if !names.contains(name) && !left_out.read().contains(name) {
                    names.push(name.clone());
                }
            }
            names
        })
    });
    let leave_out = move |event: web_sys::Event| {
        let select: web_sys::HtmlSelectElement = event_target(&event);
        let name = select.value();
        select.set_selected_index(0);
        left_out.write().push(name);
    };
    let option = |name: String| view! { <option value=name.clone()>{name.clone()}</option> };
    let put_back = move |name: String| {
        let (label, shown) = (format!("Put back {name}"), name.clone());
        view! {
            <button type="button" class="chip" aria-label=label on:click=move |_| left_out.write().retain(|other| *other != name)>
                {shown}
            </button>
        }
    };
    view! {
        <label class="field" hidden=move || offered.read().is_empty() && left_out.read().is_empty()>
            "Leave out"
            <select aria-label="Leave out" on:change=leave_out>
                <option hidden value="">"Choose a client"</option>
                {move || offered.get().into_iter().map(option).collect_view()}
            </select>
        </label>
        <div class="buttons left-out">{move || left_out.get().into_iter().map(put_back).collect_view()}</div>
    }
}
