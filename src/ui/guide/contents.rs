//! Where the reader is: the table of contents, and each section's address.

use leptos::prelude::*;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, MouseEvent};

use super::sentinel;
use crate::guide::LESSONS;
use crate::limiter::Invalid;
use crate::ui::address::{Address, navigated};
use crate::ui::browser::{find, keep, listen};
use crate::ui::controls::{Debounce, live};
use crate::ui::sharing::CopyButton;

pub const QUESTIONS_SLUG: &str = "questions";
const PAGE: &str = "guide";

/// Each section's slug and its name in the contents.
fn sections() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lessons = LESSONS.into_iter().map(|lesson| (lesson.slug, lesson.topic));
    lessons.chain([(QUESTIONS_SLUG, "Common surprises")])
}

pub fn href(slug: &str) -> String {
    format!("#/{PAGE}/{slug}")
}

/// The slug in an address of the Guide, which is empty for its opening.
fn slug(address: &Address) -> Option<&str> {
    let (page, slug) = address.path.split_once('/').unwrap_or((&address.path, ""));
    (page == PAGE).then_some(slug)
}

#[derive(Clone, Copy)]
pub struct ReadingPosition {
    /// The sections in the viewport by their index, with `None` for the opening.
    in_view: RwSignal<Vec<Option<usize>>>,
    current: Memo<Option<usize>>,
    /// By lesson, the place of the chosen trial.
    variants: [RwSignal<usize>; LESSONS.len()],
    fault: RwSignal<String>,
}

impl ReadingPosition {
    /// Goes where the address says, and keeps the address at the section that is being read.
    pub fn new() -> Self {
        let in_view = RwSignal::new(Vec::new());
        let current = Memo::new(move |before: Option<&Option<usize>>| {
            in_view.read().iter().min().or(before).copied().flatten()
        });
        let variants = std::array::from_fn(|_| RwSignal::new(0));
        let reader = Self { in_view, current, variants, fault: RwSignal::default() };
        let address = navigated();
        Effect::new(move || {
            let address = address.get();
            untrack(|| reader.go(&address, true));
        });
        Effect::watch(move || current.get(), move |&index, _, _| reader.show(index), false);
        let pause = Debounce::default();
        keep(listen(&window(), "scroll", move |_| {
            pause.later(Box::new(move || reader.remember()))
        }));
        reader
    }

    pub fn variant(self, lesson: usize) -> RwSignal<usize> {
        self.variants[lesson]
    }

    /// The address of a section, with its chosen trial counted from 1.
    fn address(self, index: Option<usize>) -> Address {
        let section = index.and_then(|index| sections().nth(index));
        let path = section.map_or(PAGE.into(), |(slug, _)| format!("{PAGE}/{slug}"));
        let variant = index
            .and_then(|index| self.variants.get(index)?.try_get_untracked())
            .filter(|&place| place > 0);
        Address { path, query: Vec::new() }
            .with("variant", variant.map(|place| (place + 1).to_string()).as_deref())
    }

    fn show(self, index: Option<usize>) {
        if Address::current().page() == PAGE {
            self.address(index).show();
            show_title(index);
            self.remember();
        }
    }

    /// Keeps the place and every chosen trial with the history entry, for Back and for a reload.
    fn remember(self) {
        let variants =
            self.variants.iter().map(|variant| variant.try_get_untracked().unwrap_or(0) as f64);
        let state: js_sys::Array =
            window().scroll_y().into_iter().chain(variants).map(JsValue::from).collect();
        if Address::current().page() == PAGE {
            _ = window().history().and_then(|history| history.replace_state(&state, ""));
        }
    }

    fn choose(self, lesson: usize, place: usize) {
        if let Some(variant) =
            self.variants.get(lesson).filter(|variant| variant.get_untracked() != place)
        {
            variant.set(place);
        }
    }

    /// With `resumes`, it goes to where the reader was in this history entry, if they have been here.
    fn go(self, address: &Address, resumes: bool) {
        let Some(slug) = slug(address) else { return };
        let index = sections().position(|section| section.0 == slug);
        show_title(index);
        let state = window()
            .history()
            .and_then(|history| history.state())
            .and_then(JsCast::dyn_into::<js_sys::Array>);
        let kept = Vec::from_iter(
            state.iter().flat_map(js_sys::Array::iter).filter_map(|number| number.as_f64()),
        );
        if let (true, [top, variants @ ..]) = (resumes, &kept[..]) {
            variants
                .iter()
                .enumerate()
                .for_each(|(lesson, &place)| self.choose(lesson, place as usize));
            return window().scroll_to_with_x_and_y(0.0, *top);
        }
        if let Some((lesson, number)) =
            index.zip(address.get("variant").and_then(|text| text.parse::<usize>().ok()))
        {
            self.choose(lesson, number.saturating_sub(1));
        }
        let heading = sections()
            .find(|section| section.0 == slug)
            .and_then(|_| find(&format!("#{PAGE}-{slug}")));
        self.fault.set(match heading {
            None if !slug.is_empty() => {
                Invalid::value(slug, "is not a lesson. They are listed in the contents.").message
            }
            _ => String::new(),
        });
        match heading {
            Some(heading) => {
                heading.scroll_into_view();
                _ = heading.focus();
            }
            None => window().scroll_to_with_x_and_y(0.0, 0.0),
        }
    }

    /// A link to the address that is already showing raises no event, but should still go there.
    pub fn follow_again(self, click: &MouseEvent) {
        let link =
            click.target().and_then(|it| it.unchecked_into::<Element>().closest("a").ok()?);
        let address = Address::current();
        if link.and_then(|link| link.get_attribute("href")) == Some(address.hash()) {
            self.go(&address, false);
        }
    }

    pub fn fault(self) -> Signal<String> {
        live(move || self.fault.get())
    }

    pub fn marker(self, index: Option<usize>) -> AnyView {
        let changed = move |visible: bool| {
            let mut in_view = self.in_view.write();
            in_view.retain(|other| *other != index);
            in_view.extend(visible.then_some(index));
        };
        sentinel("guide-marker", Box::new(changed))
    }
}

fn show_title(index: Option<usize>) {
    let topic = index
        .and_then(|index| sections().nth(index))
        .map_or_default(|(_, topic)| format!("{topic} · "));
    document().set_title(&format!("{topic}Guide · Ratelab"));
}

#[component]
pub fn Contents(reader: ReadingPosition) -> impl IntoView {
    let entry = move |(index, (slug, topic))| {
        let current = move || (reader.current.get() == Some(index)).then_some("location");
        view! { <li><a href=href(slug) aria-current=current>{topic}</a></li> }
    };
    view! {
        <nav class="guide-contents" aria-label="Contents">
            <ol>{sections().enumerate().map(entry).collect_view()}</ol>
        </nav>
    }
}

#[component]
pub fn Section(
    reader: ReadingPosition,
    index: usize,
    slug: &'static str,
    title: &'static str,
    children: Children,
) -> impl IntoView {
    let id = format!("{PAGE}-{slug}");
    view! {
        // What is pressed is what is being read, whichever section is at the top.
        <section aria-labelledby=id.clone() on:click=move |_| reader.show(Some(index))>
            {reader.marker(Some(index))}
            <div class="guide-heading">
                <h2 id=id.clone() tabindex="-1"><a href=href(slug)>{title}</a></h2>
                <CopyButton label="Copy link" text=Box::new(move || reader.address(Some(index)).url()) />
            </div>
            {children()}
        </section>
    }
}
