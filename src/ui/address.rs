//! The part of the address after `#`: a page and its settings, as in `#/lab?name=value`.

use std::cell::Cell;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::browser::{keep, listen};
use super::controls::{Debounce, effect};

/// Names that say how a page is shown, and not what it shows. They stay when the rest is rewritten.
pub const PRESENTATION: [&str; 4] = ["embed", "view", "present", "theme"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Address {
    /// What follows `#/`, without a slash at its end: empty for the gate.
    pub path: String,
    pub query: Vec<(String, String)>,
}

impl Address {
    pub fn current() -> Self {
        let hash = location().hash().unwrap_or_default();
        let (path, query) = hash.split_once('?').unwrap_or((&hash, ""));
        let mut pairs = Vec::new();
        for entry in web_sys::UrlSearchParams::new_with_str(query).unwrap_throw().entries() {
            let entry: js_sys::Array = entry.unwrap_throw().unchecked_into();
            pairs.push((
                entry.get(0).as_string().unwrap_or_default(),
                entry.get(1).as_string().unwrap_or_default(),
            ));
        }
        let address = Self { path: path.trim_matches(['#', '/']).into(), query: pairs };
        // Every other path shows the gate.
        let named = ["guide", "lab", "replay", "embed"].contains(&address.page());
        if named { address } else { Self { path: String::new(), ..address } }
    }

    /// The first part of its path.
    pub fn page(&self) -> &str {
        self.path.split('/').next().unwrap_or_default()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The same with one name at another value, or without it.
    #[must_use]
    pub fn with(mut self, name: &str, value: Option<&str>) -> Self {
        self.query.retain(|(key, _)| key != name);
        self.query.extend(value.map(|value| (name.into(), value.into())));
        self
    }

    /// The form for a link within the site.
    pub fn hash(&self) -> String {
        let mut hash = format!("#/{}", self.path);
        for (index, (name, value)) in self.query.iter().enumerate() {
            // These are allowed here, and `rate=5/min&at=1,2` is easier to read with them.
            let value =
                js_sys::encode_uri_component(value).replace_all("%2F", "/").replace_all("%2C", ",");
            hash +=
                &format!("{}{name}={}", if index == 0 { '?' } else { '&' }, String::from(value));
        }
        hash
    }

    /// The form for a link to share.
    pub fn url(&self) -> String {
        resolve(&self.hash())
    }

    /// Writes it to the address bar, with no new history entry and no `hashchange`, unless the
    /// reader has gone on to another page.
    pub fn show(self) {
        self.with_presentation().replace();
    }

    /// Shows it as a new history entry, so that Back returns to the address as it was.
    pub fn push(self) {
        let hash = self.with_presentation().hash();
        _ = window()
            .history()
            .and_then(|history| history.push_state_with_url(&JsValue::NULL, "", Some(&hash)));
    }

    /// The same, with the current address's way of showing it.
    #[must_use]
    pub fn with_presentation(mut self) -> Self {
        let kept = Self::current().query.into_iter();
        self.query.extend(kept.filter(|(name, _)| PRESENTATION.contains(&name.as_str())));
        self
    }

    /// [`show`](Self::show), for an address that says how it is to be shown.
    pub fn replace(self) {
        let current = Self::current();
        if current.page() == self.page() && current != self {
            let replace = |history: web_sys::History| {
                history.replace_state_with_url(&JsValue::NULL, "", Some(&self.hash()))
            };
            _ = window().history().and_then(replace);
        }
    }
}

/// The address as it was last navigated to. [`Address::show`] does not change it.
pub fn navigated() -> RwSignal<Address> {
    let address = RwSignal::new(Address::current());
    keep(listen(&window(), "hashchange", move |_| address.set(Address::current())));
    address
}

/// Keeps a page and its address in step. `follow` is given the address now and after each
/// navigation to the page. What `write` gives is shown
/// once it has stopped changing.
pub fn sync_address(
    page: &'static str,
    follow: impl Fn(&Address) + 'static,
    write: impl Fn() -> Option<Address> + 'static,
) {
    let (address, pause) = (navigated(), Debounce::default());
    let arrive = move |address: Address| {
        if address.page() == page {
            untrack(|| follow(&address));
        }
    };
    arrive(address.get_untracked());
    // An effect's first run is for nothing new.
    let [arrived, written] = [(); 2].map(|()| Cell::new(false));
    effect(Box::new(move || {
        let address = address.get();
        if arrived.replace(true) {
            arrive(address);
        }
    }));
    effect(Box::new(move || {
        let address = write().filter(|_| written.get());
        written.set(true);
        pause.later(Box::new(|| _ = address.map(Address::show)));
    }));
}

/// The whole URL of something that is relative to this page.
pub fn resolve(relative: &str) -> String {
    let page = location().href().unwrap_or_default();
    web_sys::Url::new_with_base(relative, &page).map_or(page, |url| url.href())
}
