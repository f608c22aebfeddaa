//! A lesson's figure: one trial playing, above a plot of each that chooses it.
//!
//! Its text and controls are there from the start, so the page has its height and its tab order.
//! Its pictures are made when it nears the viewport.

use std::rc::Rc;

use leptos::prelude::*;

use super::approach;
use super::players::{FigureControls, player};
use crate::guide::prose::unbroken;
use crate::guide::{Figure, Plot, TimeSeries, View};
use crate::scene::chart::rounded;
use crate::scene::lab::{PictureSize, Topology};
use crate::scene::words::title;
use crate::scene::{Area, Picture};
use crate::sim::SimulationReport;
use crate::ui::browser::prefers_reduced_motion;
use crate::ui::controls::live;
use crate::ui::player::transport_bar;
use crate::ui::{Frames, Stage, gate, lab};

/// A picture that never moves.
pub fn still(draw: Box<dyn Fn(Area) -> Picture>) -> AnyView {
    view! { <Stage class="stage" calm=true frames=Frames::resting() draw /> }.into_any()
}

#[component]
pub fn Trials(figure: Figure, name: &'static str, chosen: RwSignal<usize>) -> impl IntoView {
    let figure = Rc::new(figure);
    let controls = FigureControls {
        figure: StoredValue::new_local(figure.clone()),
        chosen,
        playing: RwSignal::new(!prefers_reduced_motion()),
        progress: RwSignal::new(0.0),
    };
    let (sentinel, near) = approach();
    let rows = (0..figure.trials.len()).map(|index| row(controls, index, near)).collect_view();
    // All are laid on each other, so that choosing one moves nothing.
    let settings = figure.trials.iter().enumerate().map(|(index, trial)| {
        let line = |(heading, text): (&'static str, String)| view! { <dt>{heading}</dt><dd>{unbroken(&text)}</dd> };
        view! { <dl class:chosen=move || controls.place() == index>{trial.settings().into_iter().map(line).collect_view()}</dl> }
    });
    let settings = settings.collect_view();
    let timed = matches!(figure.plot, Plot::Time(_));
    let axis = move || {
        let figure = controls.figure.get_value();
        near.get().then(|| still(Box::new(move |size| figure.axis(size))))
    };
    let bars = if timed { 0 } else { figure.trials[0].report.groups.len() };
    let [width, height, downward_height] = room(&figure);
    let class = match figure.view {
        View::Gate => "guide-player",
        View::Responses => "guide-player guide-responses",
        View::Lab => "guide-player guide-flow",
    };
    view! {
        <figure class="card" aria-label=name style=("--bars", bars.to_string())>
            {sentinel}
            <div class=class style=("--least-width", width) style=("--height", height) style=("--downward-height", downward_height)>
                {move || near.get().then(|| untrack(|| player(controls)))}
            </div>
            <div class="guide-key">
                <p>"Choose one to run"</p>
                {legend(&figure)}
            </div>
            <ul class="guide-trials">{rows}</ul>
            {timed.then(|| view! { <div class="guide-axis">{axis}</div> })}
            {toolbar(controls)}
            <figcaption class="guide-settings">{settings}</figcaption>
        </figure>
    }
}

/// The most that the Lab's picture asks for in any trial, so that choosing one moves nothing.
fn room(figure: &Figure) -> [String; 3] {
    let rooms: Vec<_> =
        figure.trials.iter().map(|trial| PictureSize::of(&Topology::of(&trial.run))).collect();
    let lengths: [fn(&PictureSize) -> f64; 3] =
        [|room| room.width, |room| room.height, |room| room.downward_height];
    lengths.map(|length| format!("{}px", rooms.iter().map(length).fold(0.0, f64::max) as u32))
}

fn legend(figure: &Figure) -> AnyView {
    let mut keys: Vec<_> =
        figure.outcomes().map(|outcome| (outcome.id(), title(outcome))).collect();
    if let Plot::Time(TimeSeries { bound: Some(bound), .. }) = &figure.plot {
        keys.push(("bound", bound.name));
    }
    let has =
        |test: fn(&SimulationReport) -> bool| figure.trials.iter().any(|trial| test(&trial.report));
    keys.extend(
        has(|report| report.service.is_some()).then_some(("unanswered", "No answer in time")),
    );
    keys.extend(
        has(|report| report.totals.would_reject > 0).then_some(("dry-run", "Would be rejected")),
    );
    let keys = keys.into_iter().map(|(class, name)| view! { <li class=class>{name}</li> });
    view! { <ul class="legend"><li>{figure.caption.clone()}</li>{keys.collect_view()}</ul> }
        .into_any()
}

fn row(controls: FigureControls, index: usize, near: Memo<bool>) -> AnyView {
    let figure = controls.figure.get_value();
    let trial = &figure.trials[index];
    let is_chosen = move || controls.place() == index;
    let choose = move |_| {
        controls.chosen.set(index);
        controls.playing.set(true);
    };
    let plot = move || {
        let figure = controls.figure.get_value();
        near.get().then(|| still(Box::new(move |size| figure.draw(size, index))))
    };
    let playhead = move || {
        let place = move || rounded(controls.progress.get() * 100.0, 1) + "%";
        is_chosen()
            .then(|| view! { <div class="guide-playhead"><div style:translate=place></div></div> })
    };
    let timed = matches!(figure.plot, Plot::Time(_));
    view! {
        <li>
            <div class="guide-choice">
                <button type="button" aria-pressed=live(move || is_chosen().to_string()) on:click=choose>
                    {trial.label}
                </button>
                <p>{trial.verdict.clone()}</p>
            </div>
            <div class="guide-plot">{plot}{timed.then_some(playhead)}</div>
        </li>
    }
    .into_any()
}

fn toolbar(controls: FigureControls) -> AnyView {
    let FigureControls { playing, .. } = controls;
    let (view, speed) = controls.figure.with_value(|figure| (figure.view, figure.speed));
    let toggle = live(move || if playing.get() { "Pause" } else { "Play" }.into());
    let in_lab = live(move || controls.trial(|trial| lab::link::address(&trial.text).hash()));
    let in_gate = (view != View::Lab).then(|| {
        let href = live(move || controls.trial(|it| gate::link::address(&it.gate_fields()).hash()));
        view! { <a class="button quiet" href=href>"Try the limit in the gate"</a> }
    });
    let rest = view! {
        <span class="hint">{(speed > 1).then(|| format!("{speed}× speed"))}</span>
        {in_gate}
        <a class="button" href=in_lab>"Open in the Lab"</a>
    };
    let on_toggle = Box::new(move || playing.set(!playing.get_untracked()));
    transport_bar("buttons guide-toolbar", toggle, on_toggle, Vec::new(), rest.into_any())
        .into_any()
}
