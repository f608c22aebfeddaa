//! Listeners and observers that let go of the browser when they are dropped.

use std::any::Any;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{CssStyleSheet, Element, Event, EventTarget, HtmlElement, IntersectionObserver};
use web_sys::{IntersectionObserverEntry, MutationObserver, MutationObserverInit, ResizeObserver};

/// A closure that the browser can call, and what to do before it is freed.
pub struct Subscription {
    callback: Closure<dyn Fn(JsValue)>,
    cancel: Box<dyn Fn(&js_sys::Function)>,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        (self.cancel)(self.callback.as_ref().unchecked_ref());
    }
}

/// Every callback has this one type, so that the download holds one adapter for them.
pub(super) fn callback(handle: Box<dyn Fn(JsValue)>) -> Closure<dyn Fn(JsValue)> {
    Closure::wrap(handle)
}

pub fn listen(
    target: &EventTarget,
    name: &'static str,
    handle: impl Fn(Event) + 'static,
) -> Subscription {
    fn attach(
        target: EventTarget,
        name: &'static str,
        handle: Box<dyn Fn(JsValue)>,
    ) -> Subscription {
        let callback = callback(handle);
        _ = target.add_event_listener_with_callback(name, callback.as_ref().unchecked_ref());
        let cancel = Box::new(move |callback: &_| {
            _ = target.remove_event_listener_with_callback(name, callback)
        });
        Subscription { callback, cancel }
    }
    attach(target.clone(), name, Box::new(move |event| handle(event.unchecked_into())))
}

/// Says whether `element` is in the viewport, at once and whenever that changes.
pub fn watch_visibility(element: &Element, handle: Box<dyn Fn(bool)>) -> Subscription {
    let callback = callback(Box::new(move |entries| {
        let latest: IntersectionObserverEntry =
            entries.unchecked_into::<js_sys::Array>().at(-1).unchecked_into();
        handle(latest.is_intersecting());
    }));
    let observer = IntersectionObserver::new(callback.as_ref().unchecked_ref()).unwrap_throw();
    observer.observe(element);
    Subscription { callback, cancel: Box::new(move |_| observer.disconnect()) }
}

pub fn watch_size(element: &Element, handle: Box<dyn Fn(JsValue)>) -> Subscription {
    let callback = callback(handle);
    let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).unwrap_throw();
    observer.observe(element);
    Subscription { callback, cancel: Box::new(move |_| observer.disconnect()) }
}

/// Reports changes to the attributes of the elements round `element`, and any change inside it.
pub fn watch_tree(element: &Element, handle: Box<dyn Fn(JsValue)>) -> Subscription {
    let callback = callback(handle);
    let observer = MutationObserver::new(callback.as_ref().unchecked_ref()).unwrap_throw();
    let options = MutationObserverInit::new();
    options.set_attributes(true);
    for outer in std::iter::successors(element.parent_element(), |inner| inner.parent_element())
        .chain(["html", "body"].into_iter().filter_map(find).map(Into::into))
    {
        _ = observer.observe_with_options(&outer, &options);
    }
    options.set_child_list(true);
    options.set_subtree(true);
    _ = observer.observe_with_options(element, &options);
    Subscription { callback, cancel: Box::new(move |_| observer.disconnect()) }
}

/// Keeps `value` until the current component is removed.
pub fn keep(value: impl Any) {
    fn store(value: Box<dyn Any>) {
        StoredValue::new_local(value);
    }
    store(Box::new(value));
}

pub fn find(selector: &str) -> Option<HtmlElement> {
    Some(document().query_selector(selector).ok()??.unchecked_into())
}

pub fn prefers_reduced_motion() -> bool {
    matches!(window().match_media("(prefers-reduced-motion: reduce)"), Ok(Some(query)) if query.matches())
}

/// Adds CSS to a document or a shadow root, in the one way that a strict CSP allows.
pub fn adopt_styles(sheets: &js_sys::Array, css: &str) {
    let sheet = CssStyleSheet::new().unwrap_throw();
    _ = sheet.replace_sync(css);
    sheets.push(&sheet);
}
