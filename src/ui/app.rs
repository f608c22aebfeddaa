//! The gate page: its parts in the places that `index.html` keeps for them, and its address.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

use super::address::{Address, sync_address};
use super::browser::{find, keep, listen, prefers_reduced_motion};
use super::controls::effect;
use super::gate::{
    AlgorithmTable, Comparison, Console, GateSession, Widget, WidgetLook, link, listen_for_keys,
};

/// Milliseconds that the gate has to start moving, before what is below it is built.
const HEAD_START: u32 = 150;

/// Runs the gate page until what it returns is dropped.
pub fn mount() -> impl Any {
    let embedded = Address::current().get("embed").is_some();
    mount_to(document().body().unwrap_throw(), move || {
        let session = GateSession::new(!prefers_reduced_motion());
        follow_address(session);
        let page = find(if embedded { "#embedded" } else { "#gate-page" }).unwrap_throw();
        keep(session.frames.watch(&page, Box::new(|_| {})));
        listen_for_keys(session, &document(), || Address::current().path.is_empty());
        if embedded {
            let view = WidgetLook::VIEWS
                .into_iter()
                .find(|&view| Address::current().get("view") == Some(view))
                .unwrap_or("gate");
            let look = Arc::new(move || WidgetLook { view, ..WidgetLook::default() });
            let widget = move || view! { <Widget session look on_plan=Rc::new(|_| {}) /> };
            return keep(mount_to(clear_placeholder("#embedded"), widget));
        }
        keep(mount_to(clear_placeholder("#console"), move || view! { <Console session /> }));
        let owner = Owner::current().unwrap_throw();
        let [comparison, table] = ["#comparison", "#algorithms"].map(clear_placeholder);
        keep(Timeout::new(HEAD_START, move || {
            owner.with(|| {
                keep(mount_to(comparison, move || view! { <Comparison session /> }));
                keep(mount_to(table, AlgorithmTable));
            })
        }));
    })
}

/// Removes what stood in for a part while it loaded.
fn clear_placeholder(selector: &str) -> HtmlElement {
    let place = find(selector).unwrap_throw();
    place.set_text_content(None);
    place
}

/// Starts the run that the address describes, and keeps the address at its settings.
fn follow_address(session: GateSession) {
    let written = move || link::address(&session.settings.read().fields);
    let follow = move |address: &Address| {
        let (fields, unknown) = link::fields(address);
        // The run goes on where only the way of showing it has changed, or the reader comes back.
        if fields != session.settings.read_untracked().fields {
            session.start(fields, None);
        }
        session.show_faults(unknown);
        if address.get("paused").is_some() {
            session.act(&|player| player.set_playing(false));
        }
    };
    sync_address("", follow, move || Some(written()));
    // A click that leaves the page can end a change too, and Back must find that in the address.
    keep(listen(&document(), "change", move |_| untrack(written).show()));
    effect(Box::new(move || {
        let hash = written().hash();
        for link in [".brand", "header nav a"].into_iter().filter_map(find) {
            _ = link.set_attribute("href", &hash);
        }
    }));
}
