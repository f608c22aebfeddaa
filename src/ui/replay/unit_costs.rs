//! Choosing the fields whose sum is a request's cost in each of the policy's units.

use leptos::prelude::*;

use super::{ReplayResults, ReplayState};

#[component]
pub fn UnitCosts(results: ReplayResults, names: Memo<Vec<String>>) -> impl IntoView {
    let state = results.state;
    let units = Memo::new(move |_| {
        results.chosen.get().map_or_default(|chosen| {
            chosen.policy.units().iter().map(|unit| unit.to_string()).collect::<Vec<_>>()
        })
    });
    move || {
        units.get().into_iter().map(|unit| view! { <UnitCost state unit names /> }).collect_view()
    }
}

#[component]
fn UnitCost(state: ReplayState, unit: String, names: Memo<Vec<String>>) -> impl IntoView {
    let (label, unit) = (format!("Cost in {unit}"), StoredValue::new(unit));
    let chosen = Memo::new(move |_| {
        state
            .open_input()
            .and_then(|input| input.choice.costs.get(&*unit.read_value()).cloned())
            .unwrap_or_default()
    });
    let change = move |change: &dyn Fn(&mut Vec<String>)| {
        state.reread(&|choice| change(choice.costs.entry(unit.get_value()).or_default()))
    };
    let add = move |event: web_sys::Event| {
        let select: web_sys::HtmlSelectElement = event_target(&event);
        let name = select.value();
        select.set_selected_index(0);
        change(&|fields| fields.push(name.clone()));
    };
    let option = |name: String| view! { <option value=name.clone()>{name.clone()}</option> };
    let options = move || {
        names
            .get()
            .into_iter()
            .filter(|name| !chosen.read().contains(name))
            .map(option)
            .collect_view()
    };
    let chip = move |name: String| {
        let (label, shown) = (format!("Remove {name}"), name.clone());
        view! { <button type="button" class="chip" aria-label=label on:click=move |_| change(&|fields| fields.retain(|field| *field != name))>{shown}</button> }
    };
    view! {
        <div class="buttons unit">
            <label class="field">
                {label.clone()}
                <select aria-label=label on:change=add>
                    <option hidden value="">{move || if chosen.read().is_empty() { "Choose a field" } else { "Add another" }}</option>
                    {options}
                </select>
            </label>
            {move || chosen.get().into_iter().map(chip).collect_view()}
        </div>
    }
}
