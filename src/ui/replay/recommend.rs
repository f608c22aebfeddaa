//! A goal, the settings that meet it, and what the one that was taken does.

use std::rc::Rc;

use leptos::prelude::*;

use super::actions::PolicyActions;
use super::answer::sentence;
use super::frontier::FrontierPicker;
use super::leave_out::LeaveOut;
use super::route_advice::RouteAdviceTable;
use super::{ReplayResults, chapter, when};
use crate::forms::read_goal;
use crate::replay::Goal;
use crate::scene::replay::words;
use crate::ui::controls::{Alert, NumberField, Select, live};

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
    let (state, goals) = (results.state, results.state.goals);
    let typed =
        Memo::new(move |_| goals.with(|goals| read_goal(GOALS[goals.kind].0, goals.share())));
    let goal = Signal::derive(move || typed.get().ok());
    let goal_in_words = live(move || {
        goals.with(|goals| GOALS[goals.kind].1.replace("this share of", goals.share()))
    });
    let is_plain = move || results.with(|answer| answer.chosen.policy.plain_limit().is_some());
    let outcome = move || {
        view! {
            <div class="verdict">
                <p class="hint">{results.text(|answer| words::policy(&answer.chosen.policy))}</p>
                <p class="sentence">{sentence(results)}</p>
                <p class="hint" hidden=move || state.left_out.read().is_empty()>
                    "This replay has every client, so it counts those that the goal leaves out."
                </p>
            </div>
            <PolicyActions results />
        }
        .into_any()
    };
    let kinds = GOALS.iter().enumerate().map(|(place, goal)| (place.to_string(), goal.1.into()));
    let body = view! {
        <div class="card recommend">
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
                    invalid=Signal::derive(move || typed.read().is_err())
                    on_change=Rc::new(move |text| goals.update(|goals| goals.shares[goals.kind] = text))
                />
                <LeaveOut results />
            </div>
            <Alert message=live(move || typed.get().err().map_or_default(|fault| fault.to_string())) />
            {when(is_plain, move || view! { <FrontierPicker results goal goal_in_words /> }.into_any())}
            {when(move || !is_plain(), move || view! { <RouteAdviceTable results goal /> }.into_any())}
            <Alert message=live(move || results.applied.get().and_then(Result::err).map_or_default(|fault| fault.message)) />
            {when(move || results.applied.read().is_some(), outcome)}
        </div>
    };
    chapter(
        "Find a limit",
        results.text(|answer| words::search(&answer.chosen.policy, &answer.report.log)),
        body.into_any(),
    )
}
