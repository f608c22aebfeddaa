//! Controls for the common changes. Each rewrites one field of the text.

use std::rc::Rc;

use leptos::prelude::*;

use super::document::ScenarioDocument;
use crate::forms::scenario::{Control, Part, accept_offer};
use crate::ui::controls::{Button, DrawerButton, FieldInput, Select, fixed, live};

/// A menu of more would be of no use, and slow.
const MOST_CHOICES: usize = 200;

#[component]
pub(super) fn Settings(document: ScenarioDocument) -> impl IntoView {
    let open = RwSignal::new(None);
    let handle = move |part: Part| view! { <DrawerButton class="lab-handle" label=fixed(part.title()) open drawer=part as usize /> };
    view! {
        <div class="buttons lab-parts"><span class="hint">"Adjust"</span>{Part::ALL.map(handle)}</div>
        {move || open.get().map(|drawer| view! { <Drawer document part=Part::ALL[drawer] /> })}
    }
}

#[component]
fn Drawer(document: ScenarioDocument, part: Part) -> impl IntoView {
    let session = document.session;
    let names = Memo::new(move |_| part.names(&session.scenario()));
    let wanted = RwSignal::new(0);
    let item = Memo::new(move |_| wanted.get().min(names.read().len().saturating_sub(1)));
    let controls =
        Memo::new(move |_| part.controls(&session.source(), &session.scenario(), item.get()));
    // The fields are made anew only when there are other ones, so that each keeps the focus.
    let paths = Memo::new(move |_| {
        controls.read().iter().map(|control| control.path.clone()).collect::<Vec<_>>()
    });
    let menu = move || {
        let names = names.get();
        let options =
            (0..MOST_CHOICES).map(|index| index.to_string()).zip(names).collect::<Vec<_>>();
        let choose = Rc::new(move |index: String| wanted.set(index.parse().unwrap_or(0)));
        let label = if part == Part::Limits { "Limit to adjust" } else { "Group to adjust" };
        (options.len() > 1).then(|| view! { <Select label options value=live(move || item.get().to_string()) on_change=choose /> })
    };
    let fields = move || {
        paths.with(|_| ());
        let field = |(index, control): (usize, Control)| {
            field(document, control, move || {
                controls.read().get(index).map_or_default(|control| control.value.clone())
            })
        };
        controls.get_untracked().into_iter().enumerate().map(field).collect_view()
    };
    let offer = Memo::new(move |_| part.offer(&session.scenario()));
    let accept =
        move || document.edit(&|text| accept_offer(part, text, &untrack(|| session.scenario())));
    view! {
        <div class="drawer fields">
            {menu}
            {fields}
            <p class="hint" hidden=move || offer.get().is_none()>
                <Button label=live(move || offer.get().unwrap_or_default().into()) on_press=Box::new(accept) />
            </p>
        </div>
    }
}

fn field(
    document: ScenarioDocument,
    control: Control,
    running: impl Fn() -> String + Send + Sync + 'static,
) -> AnyView {
    let (label, kind) = (control.label, control.input.clone());
    // What was typed here, and the text that it led to. While that stands, it isn't respelt.
    let typed = RwSignal::new(None::<(String, String)>);
    let value = live(move || match &*typed.read() {
        Some((value, text)) if *text == *document.text.read() => value.clone(),
        _ => running(),
    });
    let on_change = Rc::new(move |value: String| {
        let scenario = untrack(|| document.session.scenario());
        document.edit(&|text| control.set(text, &scenario, &value));
        typed.set(Some((value, document.text.get_untracked())));
    });
    view! { <FieldInput label kind value on_change /> }.into_any()
}
