//! The frame loop. It asks for frames only while something plays and is in view.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::browser::{Subscription, callback, listen, watch_visibility};
use crate::limiter::Span;

/// Milliseconds between updates of text and of calm pictures. Nobody reads faster.
const TEXT_INTERVAL: f64 = 195.0;
/// Milliseconds between updates of a dense picture: every third frame of sixty.
const STREAM_INTERVAL: f64 = 45.0;
/// Milliseconds between updates of the words for pictures that are out of view.
const SUMMARY_INTERVAL: f64 = 1000.0;
/// The most time that one frame stands for, in milliseconds.
const LONGEST_FRAME: f64 = 250.0;

/// What one step of a simulation came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameStatus {
    /// No more frames are needed until [`Frames::wake`].
    Resting,
    Moving,
    /// Something happened that text should show in this very frame.
    Eventful,
}

/// What a frame brings up to date. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum RedrawLevel {
    Shapes,
    Streams,
    Text,
    Charts,
    Everything,
}

/// Something that frames keep up to date.
pub(super) trait Drawable {
    fn show(&self, due: RedrawLevel);
}

/// Drives one simulation and the [`Stage`](super::Stage)s that show it.
#[derive(Clone, Copy)]
pub struct Frames {
    inner: StoredValue<Rc<Loop>, LocalStorage>,
}

struct Loop {
    step: RefCell<Box<dyn FnMut(Span) -> FrameStatus>>,
    text_update: ArcTrigger,
    surfaces: RefCell<Vec<Weak<dyn Drawable>>>,
    /// A token for each watched element that is in the viewport.
    in_view: Rc<()>,
    request: Cell<Option<i32>>,
    last_frame: Cell<Option<f64>>,
    last_stream: Cell<f64>,
    last_text: Cell<f64>,
    last_summary: Cell<f64>,
    on_frame: Closure<dyn Fn(JsValue)>,
    _on_visibility: Subscription,
}

impl Frames {
    /// `step` moves the simulation on by the real time since the last frame.
    pub fn new(step: Box<dyn FnMut(Span) -> FrameStatus>) -> Self {
        let inner = Rc::new_cyclic(|this: &Weak<Loop>| {
            let (framed, shown) = (this.clone(), this.clone());
            Loop {
                step: RefCell::new(step),
                text_update: ArcTrigger::new(),
                surfaces: RefCell::default(),
                in_view: Rc::new(()),
                request: Cell::new(None),
                last_frame: Cell::new(None),
                last_stream: Cell::new(f64::MIN),
                last_text: Cell::new(f64::MIN),
                last_summary: Cell::new(f64::MIN),
                on_frame: callback(Box::new(move |now| {
                    if let Some(this) = framed.upgrade() {
                        this.frame(now.unchecked_into_f64());
                    }
                })),
                _on_visibility: listen(&document(), "visibilitychange", move |_| {
                    if let Some(this) = shown.upgrade() {
                        this.last_frame.set(None);
                        this.wake();
                    }
                }),
            }
        });
        Self { inner: StoredValue::new_local(inner) }
    }

    /// Frames for pictures that change only when they are woken.
    pub fn resting() -> Self {
        Self::new(Box::new(|_| FrameStatus::Resting))
    }

    /// Shows a change that was made to the simulation, and goes on for as long as it moves.
    pub fn wake(self) {
        if let Some(inner) = self.inner.try_get_value() {
            inner.wake();
            inner.text_update.notify();
        }
    }

    /// Makes the calling view or effect follow the simulation, a few times a second.
    pub fn track(self) {
        if let Some(inner) = self.inner.try_get_value() {
            inner.text_update.track();
        }
    }

    /// Keeps the simulation going while `element` is in view, and tells `changed` when it is.
    pub fn watch(self, element: &web_sys::Element, changed: Box<dyn Fn(bool)>) -> Subscription {
        let token = Cell::new(None);
        let handle = move |visible: bool| {
            token.set(
                self.inner.try_get_value().filter(|_| visible).map(|inner| inner.in_view.clone()),
            );
            changed(visible);
            self.wake();
        };
        watch_visibility(element, Box::new(handle))
    }

    pub(super) fn show_on(self, surface: Rc<dyn Drawable>) {
        if let Some(inner) = self.inner.try_get_value() {
            let mut surfaces = inner.surfaces.borrow_mut();
            surfaces.retain(|surface| surface.strong_count() > 0);
            surfaces.push(Rc::downgrade(&surface));
        }
    }
}

impl Loop {
    fn wake(&self) {
        self.last_text.set(f64::MIN);
        self.request_frame();
    }

    fn request_frame(&self) {
        if self.request.get().is_none() {
            self.request
                .set(window().request_animation_frame(self.on_frame.as_ref().unchecked_ref()).ok());
        }
    }

    fn frame(&self, now: f64) {
        self.request.set(None);
        let seen = Rc::strong_count(&self.in_view) > 1 && !document().hidden();
        let millis = self.last_frame.take().map_or(0.0, |last| (now - last).min(LONGEST_FRAME));
        let progress = self.step.borrow_mut()(Span(((millis * 1e6) as u64).into()));
        let goes_on = seen && progress != FrameStatus::Resting;
        let is_due = |last: &Cell<f64>, every: f64| {
            let due = !goes_on || now - last.get() >= every;
            if due {
                last.set(now);
            }
            due
        };
        let due = match is_due(&self.last_text, TEXT_INTERVAL) {
            true if is_due(&self.last_summary, SUMMARY_INTERVAL) => RedrawLevel::Everything,
            true => RedrawLevel::Charts,
            false if progress == FrameStatus::Eventful => RedrawLevel::Text,
            false if now - self.last_stream.get() >= STREAM_INTERVAL => RedrawLevel::Streams,
            false => RedrawLevel::Shapes,
        };
        if due >= RedrawLevel::Streams {
            self.last_stream.set(now);
        }
        for surface in self.surfaces.borrow().iter().filter_map(Weak::upgrade) {
            surface.show(due);
        }
        if due >= RedrawLevel::Text {
            self.text_update.notify();
        }
        if goes_on {
            self.last_frame.set(Some(now));
            self.request_frame();
        }
    }
}

impl Drop for Loop {
    fn drop(&mut self) {
        if let Some(request) = self.request.get() {
            _ = window().cancel_animation_frame(request);
        }
    }
}
