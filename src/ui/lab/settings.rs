//! Controls for the common changes. Each rewrites one field of the text.

use std::rc::Rc;

use leptos::prelude::*;

use super::document::ScenarioDocument;
use crate::forms::offers::{OFFERS, Offer};
use crate::forms::scenario::{Control, Part};
use crate::ui::controls::{Button, DrawerButton, FieldInput, Select, fixed, live};

/// A menu of more would be of no use, and slow.
const MOST_CHOICES: usize = 200;

#[component]
pub(super) fn Settings(document: ScenarioDocument) -> impl IntoView {
    let open = RwSignal::new(None);
    let locked = Memo::new(move |_| document.locks_controls());
    let handle = move |part: Part| view! { <DrawerButton class="lab-handle" label=fixed(part.title()) open drawer=part as usize /> };
    view! {
        <div class="buttons lab-parts"><span class="hint">"Adjust"</span>{Part::ALL.map(handle)}</div>
        {move || open.get().map(|drawer| match locked.get() {
            true => view! { <p class="drawer hint">"Mend the text to use these controls."</p> }.into_any(),
            false => view! { <Drawer document part=Part::ALL[drawer] /> }.into_any(),
        })}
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
        controls
            .read()
            .iter()
            .map(|control| (control.path.clone(), control.label))
            .collect::<Vec<_>>()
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
    let offer = move |offer: &'static Offer| {
        let accept = move || {
            document.edit(offer.label, &offer.accept);
            document.end_step();
            document.run();
        };
        view! {
            <span hidden=move || !(offer.applies)(&session.scenario())>
                <Button label=fixed(offer.label) on_press=Box::new(accept) />
            </span>
        }
    };
    let offers = OFFERS.iter().filter(|offer| offer.part == part).map(offer).collect_view();
    view! {
        <div class="drawer fields" on:change=move |_| document.end_step() on:focusout=move |_| document.end_step()>
            {menu}
            {fields}
            <div class="buttons lab-offers">{offers}</div>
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
    let write = Rc::new(move |value: String| {
        document.edit(label, &|text, scenario| control.set(text, scenario, &value));
        typed.set(Some((value, document.text.get_untracked())));
    });
    let on_type = Some(write.clone() as Rc<dyn Fn(String)>);
    let on_change = Rc::new(move |value: String| {
        write(value);
        document.run();
    });
    view! { <FieldInput label kind value on_change on_type /> }.into_any()
}
