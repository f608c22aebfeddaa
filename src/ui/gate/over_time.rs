//! The view over time, with its pointer and its keys.

use std::sync::Arc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent, PointerEvent};

use super::inspector::code;
use super::placing::RequestEditor;
use super::settings::{by_label, setting};
use crate::limiter::number::{counted, grouped};
use crate::limiter::{Algorithm, Span, Time};
use crate::playback::gate::{Explanation, Overview, PANELS};
use crate::scene::overview::{self, OverviewLayout};
use crate::scene::{Area, at, words};
use crate::ui::Stage;
use crate::ui::browser::{find, keep, listen};
use crate::ui::controls::{Alert, Button, effect, fixed, live};

/// How near, in pixels, a press must be to a request to take hold of it.
const REACH: f64 = 9.0;
const KEYS: &str = "Arrow keys choose a request and a lane. Shift with an arrow moves it, Enter adds one, and Delete removes it.";

/// Builds the view in its place on the page.
pub(super) fn mount(editor: RequestEditor) -> Option<()> {
    keep(mount_to(find("#over-time")?, move || view! { <OverTime editor /> }));
    let lanes = find(".lanes")?;
    for name in ["pointerdown", "pointermove", "pointerup", "pointercancel", "dblclick"] {
        keep(listen(&lanes, name, move |event| point(editor, &event)));
    }
    keep(listen(&lanes, "keydown", move |event| {
        let event: KeyboardEvent = event.unchecked_into();
        if !event.alt_key() && !event.meta_key() && press(editor, &event.key(), event.shift_key()) {
            event.prevent_default();
        }
    }));
    Some(())
}

#[component]
fn OverTime(editor: RequestEditor) -> impl IntoView {
    let session = editor.session;
    // The overview follows the settings and what is sent by hand, and wakes its own frames.
    effect(Box::new(move || {
        session.frames.track();
        editor.overview();
    }));
    let text = move |text: Box<dyn Fn(&Overview) -> String + Send + Sync>| {
        live(move || {
            editor.frames.track();
            text(&editor.overview())
        })
    };
    let explanation = move |lane: Option<usize>| {
        editor.frames.track();
        editor.chosen().map(|(request, chosen)| {
            editor.overview().requests[request][lane.unwrap_or(chosen)].clone()
        })
    };
    let reason = move |lane: usize| {
        let about = move |text: fn(Explanation) -> String| {
            live(move || explanation(Some(lane)).map_or_default(text))
        };
        let class = live(move || {
            let outcome = explanation(Some(lane)).map_or("", |it| it.decision.outcome.id());
            let is_shown = editor.chosen().is_some_and(|(_, shown)| shown == lane);
            format!("{outcome}{}", if is_shown { " shown" } else { "" })
        });
        view! {
            <li class=class on:click=move |_| _ = editor.chosen().map(|(request, _)| editor.choose(request, Some(lane)))>
                <b>{about(|it| format!("{} {} it", it.algorithm.title, it.decision.outcome.id()))}</b>
                {about(|it| format!(": {}", words::reason(&it)))}
            </li>
        }
    };
    let title = text(Box::new(|overview| {
        let which = if overview.is_whole() { "same" } else { "first" };
        format!("The {which} {}, six answers", counted(overview.state.sent, "request"))
    }));
    let subject = text(Box::new(move |overview| match explanation(None) {
        Some(it) => format!("Request {}, at {}", grouped(it.index + 1), it.arrival.at.elapsed()),
        None if overview.state.sent == 0 => {
            "Type the times of your requests above, or click the top row.".into()
        }
        None => "These requests are too many to point at one.".into(),
    }));
    let draw = Box::new(move |size| {
        overview::draw(size, &editor.overview(), editor.chosen().map(|(request, _)| request))
    });
    let button = move |label, key: &'static str| {
        view! { <Button class="quiet" label=fixed(label) on_press=Box::new(move || _ = press(editor, key, false)) /> }
    };
    let buttons = vec![
        button("‹ Earlier", "ArrowLeft"),
        button("Later ›", "ArrowRight"),
        button("Add", "Enter"),
        button("Remove", "Delete"),
    ];
    view! {
        <div class="card over-time">
            <div class="title">
                <h3>{title}</h3>
                <p class="headline">{text(Box::new(|overview| words::headline(overview.state.gate())))}</p>
            </div>
            <div class="placing">
                {setting(session, "at", Algorithm::DEFAULT)}
                <div class="buttons">{buttons}</div>
            </div>
            <Alert message=session.faults_worded(by_label) />
            <div class="lanes" tabindex="0" role="application" aria-label=KEYS>
                <Stage class="stage" calm=true natural=overview::NATURAL frames=editor.frames draw />
            </div>
            <p class="difference">{text(Box::new(|overview| words::difference(&overview.state)))}</p>
            <div class="reasons">
                <div aria-live="polite">
                    <p>{subject}</p>
                    <ul>{(0..PANELS.len()).map(reason).collect_view()}</ul>
                </div>
                <div>
                    <p>{text(Box::new(move |_| explanation(None).map_or_default(|it| it.algorithm.title.into())))}</p>
                    {code(Arc::new(move || explanation(None)))}
                </div>
            </div>
            <p class="hint keys">{KEYS}</p>
        </div>
    }
}

/// Where things are in the picture, and how much it is magnified.
fn layout(overview: &Overview) -> Option<(OverviewLayout, f64)> {
    let lanes = find(".lanes")?;
    let size = Area::new(0.0, 0.0, lanes.client_width().into(), lanes.client_height().into());
    let zoom = overview::NATURAL.zoom_to(size);
    Some((
        OverviewLayout::new(Area::new(0.0, 0.0, size.right / zoom, size.bottom / zoom), overview),
        zoom,
    ))
}

/// Does what a key asks, and says whether it is one of the view's.
fn press(editor: RequestEditor, key: &str, shift: bool) -> bool {
    let (request, lane) = editor.chosen().unwrap_or_default();
    let (time, step) =
        (editor.chosen_time(), layout(&editor.overview()).map_or_default(|it| it.0.step()));
    match (key, time) {
        ("ArrowLeft", Some(time)) if shift => editor.edit(Some(time), Some(time - step)),
        ("ArrowRight", Some(time)) if shift => editor.edit(Some(time), Some(time + step)),
        ("ArrowLeft", _) => editor.choose(request.saturating_sub(1), None),
        ("ArrowRight", _) => editor.choose(request + 1, None),
        ("ArrowUp", _) => editor.choose(request, Some(lane.saturating_sub(1))),
        ("ArrowDown", _) => editor.choose(request, Some((lane + 1).min(PANELS.len() - 1))),
        ("Enter", _) => {
            editor.edit(None, Some(time.map_or(Time::ZERO, |time| time + Span(5 * step.0))))
        }
        ("Delete" | "Backspace", Some(time)) => editor.edit(Some(time), None),
        _ => return false,
    }
    true
}

/// Pointing chooses the nearest request. In the top row, a click adds one, a drag moves one, and a
/// double click removes one.
fn point(editor: RequestEditor, event: &Event) {
    let (pointer, overview) = (event.unchecked_ref::<PointerEvent>(), editor.overview());
    let Some((layout, zoom)) = layout(&overview) else { return };
    let [x, y] = [pointer.offset_x(), pointer.offset_y()].map(|pixels| f64::from(pixels) / zoom);
    let lane = layout.lane_at(y);
    let nearest = layout.nearest(&overview, at(x, y));
    let in_row = lane.is_none() && layout.spans(x) && pointer.button() == 0;
    let on_request = in_row && nearest.is_some_and(|(_, distance)| distance <= REACH);
    let (kind, time) = (event.type_(), layout.time(x));
    if let Some((request, _)) = nearest.filter(|_| !editor.is_dragging()) {
        editor.choose(request, lane);
    }
    match kind.as_str() {
        "pointerdown" if on_request => {
            _ = event_target::<Element>(event).set_pointer_capture(pointer.pointer_id());
            editor.set_dragging(true);
        }
        "pointermove" if editor.is_dragging() && editor.chosen_time() != Some(time) => {
            editor.edit(editor.chosen_time(), Some(time));
        }
        "pointerup" | "pointercancel" if editor.is_dragging() => editor.set_dragging(false),
        "pointerup" if in_row => editor.edit(None, Some(time)),
        "dblclick" if on_request => editor.edit(editor.chosen_time(), None),
        _ => {}
    }
}
