//! "Try a range": one number of the scenario at a dozen values, worked out in the worker.

use std::rc::Rc;

use leptos::prelude::*;

use super::document::ScenarioDocument;
use crate::config::{WrittenNumber, field_text, quoted, set_field, written_numbers};
use crate::forms::range::{RANGE_GOALS, range_values, read_amount, usual_range};
use crate::jobs::{RangePoint, TryRange};
use crate::limiter::Span;
use crate::scene::chart::{compact, rounded};
use crate::scene::lab::words::millis;
use crate::sim::roughly;
use crate::ui::controls::{Alert, Button, NumberField, Select, live};
use crate::ui::worker::{JobUpdate, Task, Worker};

/// A menu of more would be of no use, and slow.
const MOST_NUMBERS: usize = 200;
/// The numbers that are most often asked about, of which the first that is there is offered.
const USUAL: [&str; 4] = ["in_flight", "concurrency", "rate", "limit"];

/// A column's title, class, figure, and that figure as text.
type Column = (&'static str, &'static str, fn(&RangePoint) -> Option<f64>, fn(f64) -> String);

const COLUMNS: [Column; 4] = [
    ("Goodput", "accepted", |point| Some(point.goodput), |rate| compact(rate) + "/s"),
    ("p99 latency", "delayed", |point| Some(point.p99_ms), millis),
    ("Rejected", "rejected", |point| Some(point.rejected), |share| rounded(share * 100.0, 1) + "%"),
    (
        "Time to finish",
        "",
        |point| point.finished_s,
        |seconds| roughly(Span((seconds * 1e9) as u128)),
    ),
];

fn path_of(number: &WrittenNumber) -> Vec<&str> {
    number.path.iter().map(String::as_str).collect()
}

/// The text apart from one number, which is what a range's results depend on.
fn apart_from(number: &WrittenNumber, text: &str) -> Option<String> {
    set_field(text, &path_of(number), "0").ok()
}

#[component]
pub(super) fn Range(document: ScenarioDocument) -> impl IntoView {
    let session = document.session;
    let numbers = Memo::new(move |_| {
        Vec::from_iter(written_numbers(&session.source()).into_iter().take(MOST_NUMBERS))
    });
    let labels = Memo::new(move |_| {
        Vec::from_iter(
            numbers.read().iter().map(|number| (number.path.join("\n"), number.label.clone())),
        )
    });
    let wanted = RwSignal::new(String::new());
    let number = Memo::new(move |_| {
        let numbers = numbers.read();
        let usual = || {
            USUAL
                .iter()
                .find_map(|name| numbers.iter().find(|number| path_of(number).last() == Some(name)))
        };
        numbers
            .iter()
            .find(|number| number.path.join("\n") == *wanted.read())
            .or_else(usual)
            .or(numbers.first())
            .cloned()
    });
    let subject = Memo::new(move |_| {
        number.get().map(|number| (apart_from(&number, &session.source()), number.path))
    });
    let [from, to, fault] = [(); 3].map(|()| RwSignal::new(String::new()));
    let (worker, task, points) =
        (Rc::new(Worker::default()), Task::default(), RwSignal::new(Vec::new()));
    // A change to anything but the number makes the results those of another scenario.
    Effect::new(move |before: Option<Option<Vec<String>>>| {
        let path = subject.get().map(|(_, path)| path);
        task.cancel();
        points.set(Vec::new());
        if let Some(number) = number.get_untracked().filter(|_| before.as_ref() != Some(&path)) {
            let [low, high] = usual_range(&number);
            from.set(low);
            to.set(high);
        }
        path
    });
    let run = move || {
        let Some(number) = number.get_untracked().filter(|_| !untrack(|| task.is_busy())) else {
            return task.cancel();
        };
        let values = range_values(&number, [&from.get_untracked(), &to.get_untracked()]);
        fault.set(values.as_ref().err().map_or_default(ToString::to_string));
        let Ok(values) = values else { return };
        points.set(Vec::new());
        let job = TryRange { scenario: untrack(|| session.source()), path: number.path, values };
        task.start(&worker, job, &js_sys::Array::new(), move |update| match update {
            JobUpdate::Found(more) => points.write().extend(more),
            JobUpdate::Done(all) => points.set(all),
            JobUpdate::Failed => {}
        });
    };
    let menu = move || {
        let value = live(move || number.get().map_or_default(|number| number.path.join("\n")));
        view! { <Select label="Number to try" options=labels.get() value on_change=Rc::new(move |path| wanted.set(path)) /> }
    };
    let end = |label, text: RwSignal<String>| {
        let set: Rc<dyn Fn(String)> = Rc::new(move |typed| text.set(typed));
        view! { <NumberField label value=text.into() on_type=Some(set.clone()) on_change=set /> }
    };
    let has_points = Memo::new(move |_| !points.read().is_empty());
    view! {
        <h2 id="lab-range">"Try a range"</h2>
        <p class="lede">"What should this number be? Run the scenario at a dozen values of it."</p>
        <div class="card lab-range" aria-busy=task.busy_text()>
            <div class="fields">
                {menu}{end("From", from)}{end("To", to)}
                <Button class="primary" label=live(move || if task.is_busy() { "Cancel" } else { "Try them" }.into()) on_press=Box::new(run) />
            </div>
            <Alert message=live(move || fault.get() + &task.fault().get()) />
            {move || has_points.get().then(|| untrack(|| results(document, number, points)))}
        </div>
    }
}

fn results(
    document: ScenarioDocument,
    number: Memo<Option<WrittenNumber>>,
    points: RwSignal<Vec<RangePoint>>,
) -> AnyView {
    let goal = RwSignal::new(if document.session.scenario().until_done {
        RANGE_GOALS.len() - 1
    } else {
        0
    });
    let bound = RwSignal::new(String::from(RANGE_GOALS[goal.get()].bound.1));
    let best = Memo::new(move |_| {
        let typed = bound.read();
        let bound = if typed.trim().is_empty() { Ok(f64::INFINITY) } else { read_amount(&typed) };
        let bound = bound.map_err(|fault| fault.to_string())?;
        let best =
            RANGE_GOALS[goal.get()].best(&points.read(), bound).map(|point| point.value.clone());
        best.ok_or_else(|| String::from("No value meets this goal"))
    });
    let written =
        Memo::new(move |_| field_text(&document.session.source(), &path_of(&number.get()?)));
    let choose = Rc::new(move |place: String| {
        goal.set(place.parse().unwrap_or(0));
        bound.set(RANGE_GOALS[goal.get_untracked()].bound.1.into());
    });
    let options = RANGE_GOALS
        .iter()
        .enumerate()
        .map(|(place, goal)| (place.to_string(), goal.title.into()))
        .collect();
    let bound_field = move || {
        let set: Rc<dyn Fn(String)> = Rc::new(move |typed| bound.set(typed));
        view! { <NumberField label=RANGE_GOALS[goal.get()].bound.0 placeholder="any" value=bound.into() on_type=Some(set.clone()) on_change=set /> }
    };
    let finishes = Memo::new(move |_| points.read().iter().any(|point| point.finished_s.is_some()));
    let columns = move || COLUMNS.into_iter().take(3 + usize::from(finishes.get()));
    let row = move |point: RangePoint| {
        let value = StoredValue::new(point.value.clone());
        let pick = move |_| {
            let Some(number) = number.get_untracked() else { return };
            document.edit("Try a range", &|text, _| {
                set_field(text, &path_of(&number), &quoted(&value.get_value()))
            });
            document.end_step();
            document.run();
        };
        let cells = match &point.fault {
            Some(fault) => {
                view! { <td class="hint" colspan=columns().count()>{fault.clone()}</td> }.into_any()
            }
            None => columns()
                .map(|column| cell(&point, &points.read(), column))
                .collect_view()
                .into_any(),
        };
        view! {
            <tr class:best=move || best.get() == Ok(value.get_value())>
                <th scope="row">
                    <button type="button" disabled=point.fault.is_some() aria-pressed=live(move || (written.get() == Some(value.get_value())).to_string()) on:click=pick>
                        {point.value.clone()}
                    </button>
                </th>
                {cells}
            </tr>
        }
    };
    let verdict = live(move || match best.get() {
        Ok(value) => format!("{value} is best. Press a value to write it into the scenario."),
        Err(fault) => fault + ".",
    });
    view! {
        <div class="fields">
            <Select label="Goal" options value=live(move || goal.get().to_string()) on_change=choose />
            {bound_field}
            <p role="status">{verdict}</p>
        </div>
        <table>
            <thead><tr><th scope="col">"Value"</th>{move || columns().map(|column| view! { <th scope="col">{column.0}</th> }).collect_view()}</tr></thead>
            <tbody>{move || points.get().into_iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

/// A figure, with a bar that compares it with the other rows'.
fn cell(point: &RangePoint, all: &[RangePoint], (_, class, figure, text): Column) -> AnyView {
    let most = all.iter().filter_map(figure).fold(1e-9, f64::max);
    let width = rounded(figure(point).unwrap_or(0.0) / most * 100.0, 1) + "%";
    view! { <td>{figure(point).map_or("not done".into(), text)}<i data-mark=class style:width=width></i></td> }.into_any()
}
