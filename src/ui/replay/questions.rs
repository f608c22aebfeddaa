//! What the user can say about files that could not be read: a field, an order of dates, or a template.

use std::rc::Rc;

use leptos::prelude::*;

use super::{ReplayState, when};
use crate::replay::{DateOrder, FieldCandidate, FieldMapping, FieldRole};
use crate::ui::controls::{Alert, Button, NumberField, fixed, live};

const EXAMPLE: &str = "log_format timed '$remote_addr [$time_local] \"$request\" $status $msec';";

#[component]
pub fn Questions(state: ReplayState) -> impl IntoView {
    let failure = state.reading.failure;
    let setting = move || failure.read().as_ref().and_then(|failure| failure.setting.clone());
    let role = move || setting()?.parse::<FieldRole>().ok();
    let candidates = move || failure.get().map_or_default(|failure| failure.candidates);
    // The buttons below show the candidates, which the message lists for programs.
    let message = live(move || {
        let message = state.reading.fault().get();
        let question = message.trim_prefix(&format!("{}: ", setting().unwrap_or_default()));
        match question.rsplit_once(" Choose from: ").filter(|_| !candidates().is_empty()) {
            Some((doubt, _)) => format!("{doubt} Choose the {}:", setting().unwrap_or_default()),
            None => question.into(),
        }
    });
    // Files can be dropped anywhere on a long page.
    let node = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        if let Some(node) = node.get().filter(|_| failure.read().is_some()) {
            let options = web_sys::ScrollIntoViewOptions::new();
            options.set_block(web_sys::ScrollLogicalPosition::Nearest);
            _ = request_animation_frame(move || {
                node.scroll_into_view_with_scroll_into_view_options(&options)
            });
        }
    });
    Effect::new(move || {
        if setting().as_deref() == Some("format") {
            state.edits_template.set(true);
        }
    });

    let orders = move || {
        let button = |(label, order)| {
            let on_press = Box::new(move || state.retry(&|choice| choice.dates = Some(order)));
            view! { <Button label=fixed(label) on_press /> }
        };
        let orders = [("Day first", DateOrder::DayFirst), ("Month first", DateOrder::MonthFirst)];
        view! { <div class="buttons">{Vec::from(orders.map(button))}</div> }.into_any()
    };
    let choose = move |field: Option<String>| {
        untrack(role).inspect(|&role| state.retry(&|choice| choice.set(role, field.clone())));
    };
    let candidate = move |FieldCandidate { field, values }| {
        let name = field.clone();
        view! {
            <button type="button" on:click=move |_| choose(Some(field.clone()))>
                <b>{name}</b> " " <span>{values.join("\n")}</span>
            </button>
        }
    };
    let typed = RwSignal::new(String::new());
    let naming = move || {
        let on_change = Rc::new(move |name: String| typed.set(name));
        let retry = move |event: web_sys::SubmitEvent| {
            event.prevent_default();
            choose(Some(typed.get()).filter(|name| !name.is_empty()));
        };
        view! {
            <form class="buttons remedy" on:submit=retry>
                <NumberField label="The field that holds the time" value=typed.into() on_change />
                <button>"Read again"</button>
            </form>
        }
        .into_any()
    };
    view! {
        <div class="questions" node_ref=node hidden=move || failure.read().is_none() && !state.edits_template.get()>
            <Alert message />
            {when(move || setting().as_deref() == Some("dates"), orders)}
            <div class="candidates">{move || candidates().into_iter().map(candidate).collect_view()}</div>
            {when(move || role() == Some(FieldRole::Time) && candidates().is_empty(), naming)}
            {when(move || state.edits_template.get(), move || view! { <TemplateForm state /> }.into_any())}
        </div>
    }
}

#[component]
fn TemplateForm(state: ReplayState) -> impl IntoView {
    let read = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        // Another template has other fields.
        let format = Some(state.template.get());
        state.retry(&|choice| {
            *choice = FieldMapping {
                format: format.clone(),
                dates: choice.dates,
                ..FieldMapping::default()
            }
        });
    };
    view! {
        <form class="template" on:submit=read>
            <label class="field">
                "Your log_format or LogFormat"
                <textarea
                    rows="3"
                    spellcheck="false"
                    placeholder=EXAMPLE
                    prop:value=state.template
                    on:input=move |event| state.template.set(event_target_value(&event))
                ></textarea>
            </label>
            <button class="primary">"Read with this template"</button>
        </form>
    }
}
