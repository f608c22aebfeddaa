//! What is inside a `<rate-lab>`. The loader defines the element, and passes on its lifecycle.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, ShadowRoot};

use super::browser::{adopt_styles, find, keep, prefers_reduced_motion, watch_page_attributes};
use super::gate::{GateSession, Widget, listen_for_keys};
use crate::limiter::number::{MAX_COUNT, parse_whole};
use crate::limiter::{Invalid, choose};
use crate::playback::Player;
use crate::playback::gate::GateSpec;

/// How documentation sites mark the reader's choice of a dark theme, and of a light one.
const DARK_HOST: &str = "body[data-md-color-scheme=slate],:is(html,body)[data-theme=dark],html:is(.dark,.coal,.navy,.ayu)";
const LIGHT_HOST: &str =
    "body[data-md-color-scheme],:is(html,body)[data-theme=light],html:is(.light,.rust),.VPContent";

/// One element's run and view. Dropping it releases all that it holds.
pub struct ElementView {
    inside: ElementState,
    _view: Box<dyn Any>,
}

#[derive(Clone)]
struct ElementState {
    host: HtmlElement,
    frame: HtmlElement,
    session: GateSession,
    compare: RwSignal<bool>,
}

impl ElementView {
    /// Shows the element `host` in `frame`, which is in its shadow root.
    pub fn new(host: HtmlElement, frame: HtmlElement) -> Self {
        let sheets = frame.get_root_node().unchecked_into::<ShadowRoot>().adopted_style_sheets();
        // The first sheet is the loader's. Ours is there already if the element was moved.
        if sheets.length() < 2 {
            adopt_styles(&sheets, include_str!("../../styles/widget.css"));
        }
        let made = Rc::new(Cell::new(None));
        let slot = made.clone();
        let view = mount_to(frame.clone(), move || {
            let session =
                GateSession::new(!host.has_attribute("paused") && !prefers_reduced_motion());
            let compare = RwSignal::new(false);
            let inside = ElementState { host, frame, session, compare };
            inside.start();
            slot.set(Some(inside));
            view! { <Widget session compare=compare.into() /> }
        });
        Self { inside: made.take().unwrap_throw(), _view: Box::new(view) }
    }

    pub fn attribute_changed(&self, name: &str) {
        let ElementState { host, session, .. } = &self.inside;
        if name == "paused" {
            self.set_playing(!host.has_attribute(name));
        } else if let Ok(field) = GateSpec::id(name) {
            session.set(field, host.get_attribute(name));
        }
        self.inside.present();
    }

    pub fn set_playing(&self, playing: bool) {
        self.inside.session.act(&|player| player.set_playing(playing));
    }

    pub fn reset(&self) {
        self.inside.session.act(&Player::restart);
    }

    /// Sends `count` requests, which have met the gate when this returns.
    pub fn send(&self, count: &str) -> Result<(), Invalid> {
        let count = parse_whole(count, 0, MAX_COUNT).map_err(|fault| fault.of("send"))?;
        self.inside.session.attempt(&|player| player.send_now(count));
        Ok(())
    }

    /// Accepted, delayed, rejected, tokens and throughput.
    pub fn stats(&self) -> [u64; 5] {
        self.inside.session.peek(|player| {
            let state = player.state();
            let [accepted, delayed, rejected] = state.gate().counts.0;
            [accepted, delayed, rejected, state.gate().remaining(state.now), state.throughput()]
        })
    }
}

impl ElementState {
    fn start(&self) {
        let mut fields = GateSpec::default();
        for id in GateSpec::ids() {
            fields[id] = self.host.get_attribute(id);
        }
        let (session, themed) = (self.session, self.clone());
        session.start(fields, None);
        self.present();
        keep([
            watch_page_attributes(Box::new(move |_| themed.present())),
            session.frames.watch(&self.frame, Box::new(|_| {})),
        ]);
        listen_for_keys(session, &self.frame, || true);
    }

    /// Applies `view` and `theme`.
    fn present(&self) {
        let mut faults = Vec::new();
        let mut read = |name: &'static str, options: &[&'static str]| {
            let chosen =
                self.host.get_attribute(name).map(|text| choose(&text, options, |option| option));
            chosen
                .and_then(|chosen| chosen.map_err(|fault| faults.push(fault.of(name))).ok())
                .unwrap_or(options[0])
        };
        let compare = read("view", &["gate", "compare"]) == "compare";
        let scheme = match read("theme", &["auto", "light", "dark"]) {
            "auto" if find(DARK_HOST).is_some() => "dark",
            "auto" if find(LIGHT_HOST).is_some() => "light",
            "auto" => "light dark",
            chosen => chosen,
        };
        _ = self.frame.style().set_property("color-scheme", scheme);
        if compare != self.compare.get_untracked() {
            self.compare.set(compare);
        }
        self.session.show_faults(faults);
    }
}
