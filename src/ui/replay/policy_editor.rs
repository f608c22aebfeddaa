//! A whole policy, edited beside its answer. It is the text that the Lab has, and is kept as its drafts are.

use leptos::prelude::*;

use super::ReplayResults;

use crate::ui::controls::{Debounce, live};
use crate::ui::lab::{UndoButtons, YamlArea, limits_in_words, link};

#[component]
pub fn PolicyEditor(results: ReplayResults) -> impl IntoView {
    let state = results.state;
    let (typed, area) = (state.typed_policy, NodeRef::new());
    let warnings = Memo::new(move |_| results.with(|answer| answer.report.warnings.clone()));
    let wrong = Memo::new(move |_| state.policy_fault().map(|error| error.place.line));
    let apply = move || state.replay_typed_policy();
    let typing = Debounce::default();
    let write = move |event: web_sys::Event| {
        let text = event_target_value(&event);
        state.import.follow_edit(&typed.read_untracked(), text.clone(), state.replacer());
        state.type_policy(text);
        typing.later(Box::new(apply));
    };
    view! {
        <div class="policy">
            <YamlArea label="Policy, in YAML" text=typed.into() wrong=wrong.into() area on:input=write on:focusout=move |_| apply() />
            <div class="beside">
                {move || results.chosen.get().map(|chosen| limits_in_words(&chosen.policy, warnings.get()))}
                <p class="hint">
                    {live(move || if !state.unsaved.get() { "The Lab has the same text. " } else { "This browser keeps no drafts, so copy the text before you leave. " }.into())}
                    <a href=link::plain().hash()>"Edit it in the Lab"</a>
                </p>
                <UndoButtons history=state.history text=typed.into() area step=Box::new(move |back| state.step_policy(back)) />
            </div>
        </div>
    }
}
