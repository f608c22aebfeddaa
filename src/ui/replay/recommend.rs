//! A goal, and the limits that meet it.

use std::rc::Rc;

use leptos::prelude::*;

use super::actions::PolicyActions;
use super::answer::sentence;
use super::leave_out::LeaveOut;
use super::route_advice::RouteAdviceTable;
use super::{ReplayResults, chapter, when};
use crate::forms::{QuickLimit, read_goal};
use crate::jobs;
use crate::limiter::number::grouped;
use crate::policy::Key;
use crate::replay::{FrontierPoint, Goal, frontier_csv};
use crate::scene::replay::{frontier, words};
use crate::ui::Stage;
use crate::ui::controls::{Alert, Button, NumberField, Select, fixed, live};
use crate::ui::download::save;
use crate::ui::worker::Task;

type GoalKind = fn(f64) -> Goal;

/// Each kind of goal: its title, and the percentage that it starts at.
const GOALS: [(GoalKind, &str, &str); 2] = [
    (Goal::RejectAtMost, "Reject at most this share of requests", "0.1%"),
    (Goal::LeaveUntouched, "Leave this share of clients untouched", "99%"),
];

/// The kind of goal that is chosen, and the share that was typed for each.
pub struct Goals {
    kind: usize,
    shares: [String; 2],
}

impl Default for Goals {
    fn default() -> Self {
        Self { kind: 0, shares: GOALS.map(|goal| goal.2.into()) }
    }
}

impl Goals {
    fn share(&self) -> &str {
        &self.shares[self.kind]
    }
}

#[component]
pub fn Recommend(results: ReplayResults) -> impl IntoView {
    let state = results.state;
    let goals = state.goals;
    let goal =
        Memo::new(move |_| goals.with(|goals| read_goal(GOALS[goals.kind].0, goals.share())));
    // These wait for the answer, so that the frontier does not hold it up.
    let log = Memo::new(move |_| results.with(|answer| answer.log));
    let key = Memo::new(move |_| {
        results.with(|answer| Some(answer.plan.only_limit()?.key)).unwrap_or(Key::Client)
    });
    let (searching, points) = (Task::default(), RwSignal::new(Vec::<FrontierPoint>::new()));
    Effect::new(move || {
        log.track();
        let (key, without) = (Some(key.get()), Some(state.left_out.get()));
        match goal.get() {
            Ok(goal) => state.collect(searching, jobs::Recommend { goal, key, without }, points),
            Err(_) => {
                searching.cancel();
                points.set(Vec::new());
            }
        }
    });

    let picked = Memo::new(move |_| {
        let is_chosen =
            |point: &FrontierPoint| QuickLimit::at(point, key.get()) == *state.quick.read();
        points.read().iter().position(is_chosen).filter(|_| !state.uses_lab_policy.get())
    });
    let pick = move |place: usize| {
        if let Some(point) = points.get_untracked().get(place) {
            state.edit(&|quick| *quick = QuickLimit::at(point, key.get_untracked()));
        }
    };
    Effect::new(move || {
        points.track();
        picked.track();
        results.frames.wake();
    });
    let draw = Box::new(move |size| {
        frontier::draw(size, &points.read_untracked(), picked.get_untracked())
    });

    let fault = live(move || match goal.get() {
        Err(fault) => fault.to_string(),
        Ok(_) => searching.fault().get(),
    });
    let advice = live(move || match (points.read().is_empty(), searching.is_busy()) {
        (true, true) => "Searching…".into(),
        (true, false) if fault.read().is_empty() => "No token bucket meets this goal.".into(),
        (true, false) => String::new(),
        (false, _) => "Pick a point to replay it.".into(),
    });
    // A download waits for the whole frontier of the goal that is shown.
    let wants_csv = RwSignal::new(false);
    Effect::new(move || {
        if wants_csv.get() && !searching.is_busy() {
            wants_csv.set(false);
            let goal =
                goals.with(|goals| GOALS[goals.kind].1.replace("this share of", goals.share()));
            let without = state
                .left_out
                .read()
                .iter()
                .map(|name| format!(" without {name}"))
                .collect::<String>();
            let name =
                words::csv_name("frontier", &format!("{goal} by {}{without}", key.get().id()));
            save(&name, &frontier_csv(&points.read()));
        }
    });
    let caveats = live(move || {
        let unproven = picked
            .get()
            .is_some_and(|place| points.read().get(place).is_some_and(|point| !point.smallest));
        let notes = [
            (
                !state.left_out.read().is_empty(),
                "This replay has every client, so it counts those that the goal leaves out.",
            ),
            (
                unproven,
                "Costs differ, so a somewhat smaller burst may happen to meet the goal too.",
            ),
        ];
        Vec::from_iter(notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)))
            .join(" ")
    });
    let outcome = move || {
        view! {
            <div class="verdict">
                <p class="hint">{results.text(|answer| words::policy(&answer.plan.policy))}</p>
                <p class="sentence">{sentence(results)}</p>
                <p class="hint">{caveats}</p>
            </div>
            <PolicyActions results>
                <Button class="quiet" label=fixed("Frontier as CSV") on_press=Box::new(move || wants_csv.set(true)) />
            </PolicyActions>
        }
        .into_any()
    };
    let kinds = GOALS.iter().enumerate().map(|(place, goal)| (place.to_string(), goal.1.into()));
    let body = view! {
        <div class="card recommend" aria-busy=searching.busy_text()>
            <div class="fields">
                <Select
                    label="Goal"
                    options=kinds.collect()
                    value=live(move || goals.read().kind.to_string())
                    on_change=Rc::new(move |place: String| goals.write().kind = place.parse().unwrap_or(0))
                />
                <NumberField
                    label="Share"
                    value=live(move || goals.read().share().into())
                    invalid=Signal::derive(move || goal.read().is_err())
                    on_change=Rc::new(move |text| goals.update(|goals| goals.shares[goals.kind] = text))
                />
                <LeaveOut results />
            </div>
            <Alert message=fault />
            <div class="frontier">
                <Stage class="stage" calm=true frames=results.frames draw on_pick=Some(Box::new(move |place| pick(place as usize))) />
                <Points points picked pick=Callback::new(pick) />
            </div>
            {when(move || picked.read().is_none(), move || view! { <p class="hint advice">{advice}</p> }.into_any())}
            {when(move || picked.read().is_some(), outcome)}
        </div>
        {when(move || results.with(|answer| !answer.plan.is_plain()), move || view! { <RouteAdviceTable results goal=Signal::derive(move || goal.get().ok()) /> }.into_any())}
    };
    let lede = results.text(move |answer| {
        let reading = if answer.report.log.whole_seconds { " on both readings" } else { "" };
        let whose = key.get().in_words();
        format!("For each rate, the smallest burst with which a token bucket {whose} meets your goal{reading}.")
    });
    chapter("Find a limit", lede, body.into_any())
}

/// The frontier as a group of radio buttons, which the arrow keys move through.
#[component]
fn Points(
    points: RwSignal<Vec<FrontierPoint>>,
    picked: Memo<Option<usize>>,
    pick: Callback<usize>,
) -> impl IntoView {
    let row = move |place: usize| {
        let text = move |text: fn(&FrontierPoint) -> String| {
            live(move || points.read().get(place).map_or_default(text))
        };
        let name = text(|point| {
            format!(
                "{} with a burst of {}: {} rejected",
                point.rate,
                grouped(point.burst),
                grouped(point.rejected)
            )
        });
        let columns: [fn(&FrontierPoint) -> String; 4] = [
            |point| point.rate.clone(),
            |point| grouped(point.burst),
            |point| grouped(point.rejected),
            |point| grouped(point.clients_rejected),
        ];
        let option = move || {
            view! {
                <label>
                    <input type="radio" name="frontier" aria-label=name prop:checked=move || picked.get() == Some(place) on:change=move |_| pick.run(place) />
                    {columns.map(|column| view! { <span>{text(column)}</span> })}
                </label>
            }
            .into_any()
        };
        when(move || place < points.read().len(), option)
    };
    view! {
        <div class="points" role="radiogroup" aria-label="Limits that meet the goal">
            <div aria-hidden="true"><i></i>{["Rate", "Burst", "Rejected", "Clients"].map(|name| view! { <span>{name}</span> })}</div>
            {(0..crate::replay::Frontier::MOST_POINTS).map(row).collect_view()}
        </div>
    }
}
