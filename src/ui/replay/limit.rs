//! Choosing what to replay: one quick limit, which lives in the address, or the Lab's policy.

use std::rc::Rc;

use leptos::prelude::*;

use super::{Desk, Results, when};
use crate::forms::QuickLimit;
use crate::policy::LimitField;
use crate::ui::address::{Address, sync_address};
use crate::ui::controls::{FieldInput, live};
use crate::ui::lab::{limits_in_words, link};

const PAGE: &str = "replay";

/// Takes the settings from each address that is navigated to, and keeps the address at them.
pub fn follow_address(desk: Desk) {
    let follow = move |address: &Address, _| {
        if let Some(quick) = QuickLimit::from_query(|name| address.get(name)) {
            desk.edit(&|own| *own = quick.clone());
        }
        if address.get("policy") == Some("lab") {
            desk.uses_lab_policy.set(true);
        }
        if address.get("sample").is_some()
            && untrack(|| desk.log.read().is_none() && !desk.reading.is_busy())
        {
            desk.open_sample();
        }
    };
    let written = move || {
        let is_sample = desk.log.read().as_ref()?.input.is_sample;
        let mut query = match desk.uses_lab_policy.get() {
            true => vec![("policy".into(), "lab".into())],
            false => desk.quick.read().query(),
        };
        query.extend(is_sample.then(|| ("sample".into(), "1".into())));
        Some(Address { path: PAGE.into(), query })
    };
    sync_address(PAGE, follow, written);
    untrack(written).into_iter().for_each(Address::show);
}

#[component]
pub fn LimitChooser(results: Results) -> impl IntoView {
    let desk = results.desk;
    let tab = move |label: &'static str, lab: bool| {
        let pressed = live(move || (desk.uses_lab_policy.get() == lab).to_string());
        view! { <button type="button" aria-pressed=pressed on:click=move |_| desk.uses_lab_policy.set(lab)>{label}</button> }
    };
    let lab_policy = move || {
        view! {
            <div class="policy">
                {move || results.plan.get().map(|plan| limits_in_words(&plan.policy))}
                <a class="button quiet" href=link::plain().hash()>"Edit it in the Lab"</a>
            </div>
        }
        .into_any()
    };
    view! {
        <div class="chooser">
            <div class="tabs" role="group" aria-label="What to replay">
                {tab("Quick limit", false)}
                {tab("The Lab’s policy", true)}
            </div>
            {when(move || !desk.uses_lab_policy.get(), move || view! { <QuickFields results /> }.into_any())}
            {when(move || desk.uses_lab_policy.get(), lab_policy)}
        </div>
    }
}

#[component]
fn QuickFields(results: Results) -> impl IntoView {
    let desk = results.desk;
    let control = move |field: &'static LimitField| {
        let value = live(move || desk.quick.read().shown(field));
        let invalid = Signal::derive(move || {
            results.fault.get().is_some_and(|fault| fault.setting == Some(field.id))
        });
        let on_change =
            Rc::new(move |text: String| desk.edit(&|quick| quick.edit(field, text.clone())));
        view! { <FieldInput label=field.label kind=(field.input)() value invalid on_change /> }
    };
    view! {
        <div class="fields">
            <For each=move || desk.quick.read().controls() key=|field| field.id children=control />
        </div>
    }
}
