//! The Embed page: limits and plans in, and a tag for someone's docs out.

mod code;
mod limits;

use leptos::prelude::*;

use self::code::{Code, to_paste};
use self::limits::Limits;
use super::address::{Address, navigated, sync_address};
use super::controls::{Alert, live, toggle_button};
use super::sharing::CopyButton;
use crate::forms::{EmbedForm, STARTS};

fn address(form: &EmbedForm) -> Address {
    Address { path: "embed".into(), query: form.query() }
}

/// Where the element alone is shown.
fn live_address(form: &EmbedForm) -> Address {
    form.gate_query()
        .map_or_else(|| address(form), |query| Address { path: String::new(), query })
        .with("embed", Some("1"))
}

#[component]
pub fn EmbedPage() -> impl IntoView {
    let (form, at) = (RwSignal::new(EmbedForm::from_query(&[])), navigated());
    sync_address(
        "embed",
        move |address| form.set(EmbedForm::from_query(&address.query)),
        move || Some(address(&form.read())),
    );
    // While there is a fault, the preview and the code stay at the last form without one.
    let sound = Memo::new(move |last: Option<&EmbedForm>| match (form.get(), last) {
        (form, Some(last)) if form.in_words().is_err() => last.clone(),
        (form, _) => form,
    });
    let tag = live(move || sound.with(|form| form.tag(&live_address(form).url())));
    let is_alone = Memo::new(move |_| at.read().get("embed").is_some());
    let page = move || match is_alone.get() {
        true => view! { <div class="embed-alone" inner_html=tag></div> }.into_any(),
        false => view! { <Builder form sound tag /> }.into_any(),
    };
    view! { <script type="module" src="ratelab.js"></script> {page} }
}

/// Buttons of which one is pressed.
fn choice(
    label: &'static str,
    options: &'static [(&'static str, &'static str)],
    chosen: Signal<String>,
    choose: impl Fn(&'static str) + Copy + 'static,
) -> AnyView {
    let button = move |&(id, title): &(&'static str, &'static str)| {
        toggle_button(title, Box::new(move || chosen.get() == id), Box::new(move || choose(id)))
    };
    view! { <div class="choice" role="group" aria-label=label>{options.iter().map(button).collect_view()}</div> }.into_any()
}

#[component]
fn Builder(
    form: RwSignal<EmbedForm>,
    sound: Memo<EmbedForm>,
    tag: Signal<String>,
) -> impl IntoView {
    let (width, scheme) =
        (RwSignal::new(String::from("720px")), RwSignal::new(String::from("light")));
    let start = |(title, query): (&'static str, &'static str)| {
        let mut start = EmbedForm::starting(query);
        start.set_view("meter");
        // As a link, so that Back returns to what it replaces.
        view! { <a class="button" href=address(&start).hash()>{title}</a> }
    };
    let fault = live(move || {
        form.read()
            .in_words()
            .err()
            .filter(|(place, _)| place.is_none())
            .map_or_default(|(_, fault)| fault.to_string())
    });
    let stand_in = live(move || {
        form.read().stands_for.map_or_default(|title| {
            format!("The element has no real limiters, so this is the nearest to {title}.")
        })
    });
    let source = RwSignal::new(String::from("here"));
    let code = live(move || to_paste(&source.read(), &sound.read(), &tag.read()));
    view! {
        <div class="embed">
            <div class="buttons opening">
                <h1>"Show your limits in your docs"</h1>
                <CopyButton class="primary" label="Copy the tag" text=Box::new(move || code.get_untracked()) />
            </div>
            <p class="lede">"Describe them as you publish them, and copy one tag."</p>
            <div class="buttons starts"><span class="hint">"Start from"</span>{STARTS.map(start)}</div>
            <div class="halves">
                <section class="card" aria-label="Limits">
                    <Limits form />
                    <Alert message=fault />
                    <p class="hint">{stand_in}</p>
                </section>
                <section class="preview" aria-label="Preview">
                    <div class="buttons">
                        {choice("View", &[("meter", "Meters"), ("gate", "Gate"), ("compare", "All six")], live(move || form.read().view().into()), move |view| form.write().set_view(view))}
                        <details>
                            <summary>"On a phone, or in the dark"</summary>
                            <div class="buttons">
                                {choice("Width", &[("720px", "Column"), ("360px", "Phone")], width.into(), move |id| width.set(id.into()))}
                                {choice("Theme", &[("light", "Light"), ("dark", "Dark")], scheme.into(), move |id| scheme.set(id.into()))}
                            </div>
                        </details>
                    </div>
                    <div class="host" data-bs-theme=scheme style:color-scheme=scheme>
                        <div style:max-width=width inner_html=tag></div>
                    </div>
                </section>
            </div>
            <Code source code />
        </div>
    }
}
