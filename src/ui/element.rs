//! What is inside a `<rate-lab>`. The loader defines the element, and passes on its lifecycle.

use std::any::Any;
use std::cell::Cell;
use std::rc::Rc;

use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, ShadowRoot};

use super::browser::{adopt_styles, find, keep, prefers_reduced_motion, watch_tree};
use super::gate::{GateSession, Widget, WidgetLook, listen_for_keys};
use crate::limiter::number::{MAX_COUNT, parse_whole};
use crate::limiter::{Invalid, choose};
use crate::playback::Player;
use crate::playback::gate::{GateSpec, PublishedSpec, choose_plan, plan_names};

use std::sync::Arc;

/// How documentation sites mark the reader's choice of a dark theme, and of a light one.
const DARK_HOST: &str = "body[data-md-color-scheme=slate],:is(html,body)[data-theme=dark],html:is(.dark,.coal,.navy,.ayu),meta[name=color-scheme]:is([content=dark],[content='only dark'])";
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
    look: RwSignal<WidgetLook>,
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
            let (look, chooser) = (RwSignal::new(WidgetLook::default()), host.clone());
            let inside = ElementState { host, frame, session, look };
            inside.start();
            slot.set(Some(inside));
            let on_plan = Rc::new(move |place: usize| {
                _ = chooser.set_attribute("plan", &look.get_untracked().plans[place])
            });
            view! { <Widget session look=Arc::new(move || look.get()) on_plan /> }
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

    /// Accepted, delayed, rejected, tokens and throughput, and then what remains of each limit and its capacity.
    pub fn stats(&self) -> Vec<u64> {
        self.inside.session.peek(|player| {
            let state = player.state();
            let [accepted, delayed, rejected] = state.gate().counts.0;
            let mut stats = vec![
                accepted,
                delayed,
                rejected,
                state.gate().remaining(state.now),
                state.throughput(),
            ];
            for place in 0..state.setup.plan.len() {
                stats.extend(<[u64; 2]>::from(state.gate().level(place, state.now)));
            }
            stats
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
            watch_tree(&self.host, Box::new(move |_| themed.present())),
            session.frames.watch(&self.frame, Box::new(|_| {})),
        ]);
        listen_for_keys(session, &self.frame, || true);
    }

    /// Each `<rate-limit>` inside it.
    fn children(&self) -> Vec<PublishedSpec> {
        let (found, mut children) = (self.host.get_elements_by_tag_name("rate-limit"), Vec::new());
        while let Some(child) = found.item(children.len() as u32) {
            children.push(PublishedSpec::from_fn(&|name| child.get_attribute(name)));
        }
        children
    }

    /// The `color-scheme` that follows the host page.
    fn host_scheme(&self) -> &'static str {
        let bootstrap = self
            .host
            .closest("[data-bs-theme]")
            .ok()
            .flatten()
            .and_then(|outer| outer.get_attribute("data-bs-theme"));
        let inherited = window()
            .get_computed_style(&self.host)
            .ok()
            .flatten()
            .and_then(|style| style.get_property_value("color-scheme").ok());
        match bootstrap.as_deref() {
            Some("dark") => "dark",
            Some("light") => "light",
            _ if find(DARK_HOST).is_some() => "dark",
            _ if find(LIGHT_HOST).is_some() => "light",
            _ if inherited.is_some_and(|scheme| scheme != "normal") => "inherit",
            _ => "light dark",
        }
    }

    /// Applies the children, `plan`, `view` and `theme`.
    fn present(&self) {
        let (children, session, mut faults) = (self.children(), self.session, Vec::new());
        let (plan, limits) =
            choose_plan(&children, self.host.get_attribute("plan").as_deref(), &mut faults);
        let mut read = |name: &'static str, options: &[&'static str]| {
            let text = self.host.get_attribute(name)?;
            choose(&text, options, |option| option)
                .map_err(|fault| faults.push(fault.of(name)))
                .ok()
        };
        let view = read("view", &WidgetLook::VIEWS).unwrap_or(if children.is_empty() {
            "gate"
        } else {
            "meter"
        });
        let scheme = read("theme", &["auto", "light", "dark"]).filter(|&theme| theme != "auto");
        _ = self
            .frame
            .style()
            .set_property("color-scheme", scheme.unwrap_or_else(|| self.host_scheme()));

        let look = WidgetLook {
            view,
            plans: plan_names(&children).into_iter().map(String::from).collect(),
            plan,
        };
        let (before, mut fields) =
            (self.look.get_untracked(), session.settings.read_untracked().fields.clone());
        if look.plans.get(plan) != before.plans.get(before.plan)
            || limits.len() != fields.published.len()
        {
            fields.published = limits;
            session.start(fields, None);
        } else if limits != fields.published {
            session.publish(&limits);
        }
        if look != before {
            self.look.set(look);
        }
        session.show_faults(faults);
    }
}
