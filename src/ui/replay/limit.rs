//! Choosing what to replay: one quick limit, which lives in the address, or a whole policy.

use std::rc::Rc;

use leptos::prelude::*;

use super::policy_editor::PolicyEditor;
use super::{ReplayResults, ReplayState, when};
use crate::forms::QuickLimit;
use crate::policy::{Limit, LimitField, LimitSpec, RealSpec};
use crate::ui::address::{Address, sync_address};
use crate::ui::controls::{FieldInput, live, toggle_button};
use crate::ui::limiter_fields::{LimiterForm, limiter_id, limiter_select, option_fields};

const PAGE: &str = "replay";

/// Takes the settings from each address that is navigated to, and keeps the address at them.
pub fn follow_address(state: ReplayState) {
    let follow = move |address: &Address| {
        let real = RealSpec::from_query(&address.query);
        state
            .notice
            .set(real.as_ref().err().map_or_default(|fault| format!("In the address, {fault}")));
        if let Some(quick) = QuickLimit::from_query(|name| address.get(name), real.ok().flatten()) {
            state.edit(&|own| *own = quick.clone());
        }
        if address.get("policy") == Some("lab") {
            state.uses_lab_policy.set(true);
        }
        if address.get("sample").is_some()
            && untrack(|| state.log.read().is_none() && !state.reading.is_busy())
        {
            state.open_sample();
        }
    };
    sync_address(PAGE, follow, move || address(state));
    untrack(|| address(state)).into_iter().for_each(Address::show);
}

/// The address of the settings, once a log is open.
pub fn address(state: ReplayState) -> Option<Address> {
    let is_sample = state.log.read().as_ref()?.input.is_sample;
    let mut query = match state.uses_lab_policy.get() {
        true => vec![("policy".into(), "lab".into())],
        false => state.quick.read().query(),
    };
    query.extend(is_sample.then(|| ("sample".into(), "1".into())));
    Some(Address { path: PAGE.into(), query })
}

#[component]
pub fn LimitChooser(results: ReplayResults) -> impl IntoView {
    let state = results.state;
    let choose = move |lab: bool| {
        if lab && !state.uses_lab_policy.get_untracked() {
            state.load_policy();
        }
        state.uses_lab_policy.set(lab);
    };
    let tab = move |label: &'static str, lab: bool| {
        toggle_button(
            label,
            Box::new(move || state.uses_lab_policy.get() == lab),
            Box::new(move || choose(lab)),
        )
    };
    let lab_policy = move || view! { <PolicyEditor results /> }.into_any();
    view! {
        <div class="chooser">
            <div class="tabs" role="group" aria-label="What to replay">
                {tab("Quick limit", false)}
                {tab("Whole policy", true)}
            </div>
            {when(move || !state.uses_lab_policy.get(), move || view! { <QuickFields results /> }.into_any())}
            {when(move || state.uses_lab_policy.get(), lab_policy)}
        </div>
    }
}

#[component]
fn QuickFields(results: ReplayResults) -> impl IntoView {
    let state = results.state;
    let control = move |field: &'static LimitField| {
        let value = live(move || state.quick.read().shown(field));
        let invalid = Signal::derive(move || {
            results.fault.get().is_some_and(|fault| fault.setting == Some(field.id))
        });
        let on_change =
            Rc::new(move |text: String| state.edit(&|quick| quick.edit(field, text.clone())));
        view! { <FieldInput label=field.label kind=(field.input)() value invalid on_change /> }
    };
    let revise = move |change: &dyn Fn(&mut LimitSpec, &Limit)| {
        let last = results.chosen.get_untracked().and_then(|chosen| chosen.only_limit().cloned());
        state.edit(&|quick| quick.revise(last.as_ref().unwrap_or(&LimitSpec::unset()), change));
    };
    let form = LimiterForm {
        typed: Box::new(move || state.quick.read().spec().clone()),
        running: Box::new(move || results.chosen.get()?.only_limit()?.real.clone()),
        faulty: Box::new(move || results.fault.get()?.setting),
        edit: Box::new(move |option, text| {
            revise(&|spec, running| spec.edit_option(running, option, text.clone()))
        }),
    };
    let choose =
        Box::new(move |limiter| revise(&|spec, running| spec.choose_limiter(running, limiter)));
    let changes = live(move || {
        Some(state.quick.read().changes())
            .filter(|it| !it.is_empty())
            .map_or_default(|it| format!("These are its nearest options: {it}."))
    });
    view! {
        <div class="fields">
            {limiter_select(live(move || limiter_id(state.quick.read().spec())), choose)}
            <div class="options">{option_fields(form)}</div>
            <For each=move || state.quick.read().controls() key=|field| field.id children=control />
        </div>
        <p class="hint">{changes}</p>
        <details hidden=move || state.quick.read().more_controls().is_empty()>
            <summary>"More"</summary>
            <div class="fields"><For each=move || state.quick.read().more_controls() key=|field| field.id children=control /></div>
        </details>
    }
}
