//! Where the reader is: the table of contents, and each section's address.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, MouseEvent};

use super::sentinel;
use crate::guide::LESSONS;
use crate::limiter::Invalid;
use crate::ui::address::{Address, navigated};
use crate::ui::browser::find;
use crate::ui::controls::live;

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
    fault: RwSignal<String>,
}

impl ReadingPosition {
    /// Goes where the address says, and keeps the address at the section that is being read.
    pub fn new() -> Self {
        let in_view = RwSignal::new(Vec::new());
        let current = Memo::new(move |before: Option<&Option<usize>>| {
            in_view.read().iter().min().or(before).copied().flatten()
        });
        let reader = Self { in_view, current, fault: RwSignal::default() };
        let address = navigated();
        Effect::new(move || reader.go(&address.read()));
        Effect::watch(move || current.get(), |&index, _, _| show_address(index), false);
        reader
    }

    fn go(self, address: &Address) {
        let Some(slug) = slug(address) else { return };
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
            self.go(&address);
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

fn show_address(index: Option<usize>) {
    let section = index.and_then(|index| sections().nth(index));
    let path = section.map_or(PAGE.into(), |(slug, _)| format!("{PAGE}/{slug}"));
    Address { path, query: Vec::new() }.show();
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
        <section aria-labelledby=id.clone()>
            {reader.marker(Some(index))}
            <h2 id=id.clone() tabindex="-1"><a href=href(slug)>{title}</a></h2>
            {children()}
        </section>
    }
}
