//! The settings with which a lone limit meets the goal, as a chart and a list to pick from.

use leptos::prelude::*;

use super::limit::address;
use super::results::ChosenPolicy;
use super::{ReplayResults, when};
use crate::jobs::Recommend;
use crate::limiter::number::grouped;
use crate::limiter::{Family, Rate};
use crate::policy::{Key, Limit};
use crate::replay::{FieldRole, Frontier, FrontierPoint, Goal, frontier_csv};
use crate::scene::replay::{frontier, words};
use crate::ui::Stage;
use crate::ui::address::Address;
use crate::ui::controls::{Alert, Button, fixed, live};
use crate::ui::download::save;
use crate::ui::worker::Task;

/// Whether the `points` that were found for one limit are another's too, as it differs only in its numbers.
fn has_same_frontier(found_for: &Limit, other: &Limit, points: &[FrontierPoint]) -> bool {
    let kind = |limit: &Limit| limit.resized(Rate::per_second(1), 1).ok();
    let has_window = |point: &FrontierPoint| {
        point.applied_to(other).is_ok_and(|at| at.quota.as_window().1 == other.quota.as_window().1)
    };
    kind(found_for).is_some_and(|own| Some(own) == kind(other))
        && (other.algorithm.family == Family::Bucket || points.iter().any(has_window))
}

/// `goal_in_words` names the download.
#[component]
pub fn FrontierPicker(
    results: ReplayResults,
    goal: Signal<Option<Goal>>,
    goal_in_words: Signal<String>,
) -> impl IntoView {
    let state = results.state;
    let (searching, points) = (Task::default(), RwSignal::new(Vec::<FrontierPoint>::new()));
    // These wait for the answer, so that the frontier does not hold it up.
    let log = Memo::new(move |_| results.with(|answer| answer.log));
    let searched = Memo::new(move |before: Option<&Option<(String, Limit)>>| {
        let of = |it: &ChosenPolicy| Some((it.scenario.clone(), it.policy.plain_limit()?.clone()));
        let now = results.with(|answer| of(&answer.chosen))?;
        let still_holds = |(_, limit): &(String, Limit)| {
            has_same_frontier(limit, &now.1, &points.read_untracked())
        };
        Some(before.cloned().flatten().filter(still_holds).unwrap_or(now))
    });
    Effect::new(move || {
        log.track();
        let without = Some(state.left_out.get());
        match goal.get().zip(searched.get()) {
            Some((goal, (scenario, _))) => state.collect(
                searching,
                Recommend { goal, key: None, scenario: Some(scenario), without },
                points,
            ),
            None => {
                searching.cancel();
                points.set(Vec::new());
            }
        }
    });

    let picked = Memo::new(move |_| {
        let chosen = results.chosen.get()?;
        points.read().iter().position(|point| chosen.is_at(0, point))
    });
    let pick = move |place: usize| {
        let was_own = picked.get_untracked().is_none() && !state.uses_lab_policy.get_untracked();
        points.get_untracked().get(place).inspect(|point| results.apply(0, point));
        // A quick limit lives in the address, so Back returns to the user's own.
        if was_own {
            untrack(|| address(state)).into_iter().for_each(Address::push);
        }
    };
    Effect::new(move || {
        points.track();
        picked.track();
        results.frames.wake();
    });
    let draw = Box::new(move |size| {
        let family = searched.get_untracked().map_or(Family::Bucket, |it| it.1.algorithm.family);
        frontier::draw(size, &points.read_untracked(), picked.get_untracked(), family)
    });
    let has_costs = move || results.with(|answer| answer.report.log.has(FieldRole::Cost));
    let advice = live(move || match (picked.get(), points.read().is_empty()) {
        (Some(place), _)
            if has_costs() && points.read().get(place).is_some_and(|point| !point.smallest) =>
        {
            "Costs differ, so a somewhat smaller setting may happen to meet the goal too.".into()
        }
        (Some(_), _) => String::new(),
        (None, false) => "Pick a setting to replay it.".into(),
        (None, true) if searching.is_busy() => "Searching…".into(),
        (None, true) if goal.read().is_none() || searching.failure.read().is_some() => {
            String::new()
        }
        (None, true) => "No setting meets this goal.".into(),
    });
    // A download waits for the whole frontier of the goal that is shown.
    let wants_csv = RwSignal::new(false);
    Effect::new(move || {
        if wants_csv.get() && !searching.is_busy() {
            wants_csv.set(false);
            let key = searched.get().map_or(Key::Client, |it| it.1.key).id();
            let without = String::from_iter(
                state.left_out.read().iter().map(|name| format!(" without {name}")),
            );
            let about = format!("{} by {key}{without}", goal_in_words.read());
            save(&words::csv_name("frontier", &about), &frontier_csv(&points.read()));
        }
    });
    view! {
        <Alert message=searching.fault() />
        <div class="frontier" aria-busy=searching.busy_text()>
            <Stage class="stage" calm=true frames=results.frames draw on_pick=Some(Box::new(move |place| pick(place as usize))) />
            <Points points picked pick=Callback::new(pick) />
        </div>
        <div class="buttons advice">
            <p class="hint">{advice}</p>
            <Button class="quiet" label=fixed("Frontier as CSV") on_press=Box::new(move || wants_csv.set(true)) />
        </div>
    }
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
        let name = text(|point| format!("{}: {} rejected", point.setting, grouped(point.rejected)));
        let columns: [fn(&FrontierPoint) -> String; 3] = [
            |point| point.setting.clone(),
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
        <div class="points" role="radiogroup" aria-label="Settings that meet the goal">
            <div aria-hidden="true"><i></i>{["Setting", "Rejected", "Clients"].map(|name| view! { <span>{name}</span> })}</div>
            {(0..Frontier::MOST_POINTS).map(row).collect_view()}
        </div>
    }
}
