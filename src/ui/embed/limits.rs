//! The controls of each limit that is being published.

use std::rc::Rc;

use leptos::prelude::*;

use crate::forms::EmbedForm;
use crate::policy::{InputKind, LimitField, LimitSpec};
use crate::ui::controls::{Alert, Button, FieldInput, fixed, live};

/// The attributes that are in sight. The others are under More.
const FIRST: [&str; 8] = ["plan", "algorithm", "rate", "burst", "limit", "window", "unit", "cost"];

#[component]
pub fn Limits(form: RwSignal<EmbedForm>) -> impl IntoView {
    let count = Memo::new(move |_| form.read().limits.len());
    view! {
        <For each=move || 0..count.get() key=|place| *place children=move |place| limit(form, place) />
        <div class="buttons" hidden=move || !form.read().has_room()>
            <Button label=fixed("Add a limit") on_press=Box::new(move || form.write().add_limit()) />
            <Button label=fixed("Add a plan") on_press=Box::new(move || form.write().add_plan()) />
        </div>
    }
}

fn limit(form: RwSignal<EmbedForm>, place: usize) -> impl IntoView {
    let fault = Memo::new(move |_| {
        form.read().in_words().err().filter(|(own, _)| *own == Some(place)).map(|(_, fault)| fault)
    });
    let field = move |id: &'static str| {
        let (label, kind, placeholder, default) = match (id, LimitField::named(id)) {
            (_, Some(field)) if let kind @ InputKind::Choice(_) = (field.input)() => {
                (field.label, kind, "", (field.show)(&LimitSpec::unset()))
            }
            ("window", _) => ("Window", InputKind::Text, "like 1h", String::new()),
            ("burst", _) => ("Burst", InputKind::Text, "= rate", String::new()),
            (_, Some(field)) => (field.label, InputKind::Text, field.placeholder, String::new()),
            ("plan", _) => ("Plan", InputKind::Text, "all", String::new()),
            ("cost", _) => ("Cost", InputKind::Text, "1, or 5-40", String::new()),
            _ => ("Label", InputKind::Text, "", String::new()),
        };
        let value = live(move || {
            Some(form.read().text(place, id))
                .filter(|text| !text.is_empty())
                .unwrap_or_else(|| default.clone())
        });
        let invalid =
            Signal::derive(move || fault.get().is_some_and(|fault| fault.setting == Some(id)));
        let on_change = Rc::new(move |text: String| form.write().edit(place, id, &text));
        view! { <FieldInput label kind value invalid placeholder on_change /> }
    };
    let controls = move |first: bool| {
        Vec::from_iter(
            form.read().controls(place).into_iter().filter(|id| FIRST.contains(id) == first),
        )
    };
    let remove = move || {
        let address = || super::address(&form.read_untracked());
        address().show();
        form.write().limits.remove(place);
        address().push();
    };
    view! {
        <div class="published" role="group" aria-label=format!("Limit {}", place + 1)>
            <div class="fields"><For each=move || controls(true) key=|id| *id children=field /></div>
            <details>
                <summary>"More"</summary>
                <div class="fields"><For each=move || controls(false) key=|id| *id children=field /></div>
            </details>
            <span hidden=move || form.read().limits.len() == 1>
                <Button class="quiet" label=fixed("Remove") on_press=Box::new(remove) />
            </span>
            <Alert message=live(move || fault.get().map_or_default(|fault| fault.to_string())) />
        </div>
    }
}
