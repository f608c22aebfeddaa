//! A whole policy, edited beside its answer. It is the text that the Lab has, and is kept as its drafts are.

use leptos::prelude::*;

use super::ReplayResults;
use crate::config::read_policy;
use crate::ui::controls::{Debounce, live};
use crate::ui::lab::{ConfigImport, YamlArea, drafts, limits_in_words, link};

#[component]
pub fn PolicyEditor(results: ReplayResults) -> impl IntoView {
    let state = results.state;
    let typed = RwSignal::new(state.policy_text.get_untracked());
    let warnings = Memo::new(move |_| results.with(|answer| answer.report.warnings.clone()));
    let wrong = Memo::new(move |_| {
        read_policy(&state.policy_text.read()).err().map(|error| error.place.line)
    });
    let apply = move || {
        if let Some(text) = typed.try_get_untracked() {
            state.policy_text.set(text);
        }
    };
    Effect::watch(
        move || state.policy_text.get(),
        move |text, _, _| typed.set(text.clone()),
        false,
    );
    let typing = Debounce::default();
    let write = move |event: web_sys::Event| {
        let text = event_target_value(&event);
        if ConfigImport::replaces(&typed.read_untracked(), &text) {
            return state.open_policy(state.import.converted(text, None));
        }
        state.unsaved.set(!drafts::write_from_elsewhere(
            &mut state.draft.write_value(),
            &typed.read_untracked(),
            &text,
        ));
        typed.set(text);
        typing.later(Box::new(apply));
    };
    view! {
        <div class="policy">
            <YamlArea label="Policy, in YAML" text=typed.into() wrong=wrong.into() on:input=write on:focusout=move |_| apply() />
            <div class="beside">
                {move || results.plan.get().map(|plan| limits_in_words(&plan.policy, warnings.get()))}
                <p class="hint">
                    {live(move || if !state.unsaved.get() { "The Lab has the same text. " } else { "This browser keeps no drafts, so copy the text before you leave. " }.into())}
                    <a href=link::plain().hash()>"Edit it in the Lab"</a>
                </p>
            </div>
        </div>
    }
}
