//! The keys that drive a run: Space, R and B.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, EventTarget, KeyboardEvent};

use super::GateSession;
use crate::playback::Player;
use crate::playback::gate::GatePlayer;
use crate::ui::browser::{keep, listen};

/// The nearest element round an event's target that matches `selector`.
fn around(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_ref::<Element>()?.closest(selector).ok()?
}

/// Acts on the keys that are pressed in `scope`, while `is_active`.
pub fn listen_for_keys(session: GateSession, scope: &EventTarget, is_active: fn() -> bool) {
    // A click leaves the focus on its control, but the next key is not meant for that.
    let clicked = Rc::new(RefCell::new(None));
    let noted = clicked.clone();
    let note = move |event: Event| drop(noted.replace(around(&event, "button,label")));
    let press = move |event: Event| {
        let key: &KeyboardEvent = event.unchecked_ref();
        let mut clicked = clicked.borrow_mut();
        clicked.take_if(|_| key.key() == "Tab");
        let was_clicked = clicked.is_some() && *clicked == around(&event, "button,label");
        let owners = match key.key().as_str() {
            _ if was_clicked => "input:not([type])",
            " " => "input:not([type]),select,button",
            _ => "input:not([type]),select",
        };
        // A host's own shortcuts can't see that a key was meant for this.
        if is_active() && (around(&event, owners).is_some() || act(session, key)) {
            event.stop_propagation();
        }
    };
    keep([listen(scope, "pointerdown", note), listen(scope, "keydown", press)]);
}

/// Says whether it is one of the keys.
fn act(session: GateSession, event: &KeyboardEvent) -> bool {
    match event.key().as_str() {
        _ if event.ctrl_key() || event.alt_key() || event.meta_key() => return false,
        " " | "r" | "R" | "b" | "B" if event.repeat() => {}
        " " => session.act(&Player::toggle),
        "r" | "R" => session.act(&Player::restart),
        "b" | "B" => session.attempt(&GatePlayer::burst),
        _ => return false,
    }
    event.prevent_default();
    true
}
