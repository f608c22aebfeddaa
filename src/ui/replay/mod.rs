//! The Replay page: a log, a policy, and whom it would reject.

mod actions;
mod answer;
mod breakdown;
mod comparison;
mod frontier;
mod leave_out;
mod limit;
mod log_input;
mod playback;
mod policy_editor;
mod questions;
mod reading;
mod recommend;
mod results;
mod route_advice;
mod state;
mod unit_costs;

use leptos::prelude::*;

use self::answer::AnswerCard;
use self::breakdown::Breakdown;
use self::comparison::{Algorithms, Limiters};
use self::log_input::LogInput;
use self::playback::ExcerptDialog;
use self::recommend::Recommend;
use self::results::ReplayResults;
pub use self::state::ReplayState;
use crate::ui::controls::{Alert, live};
use crate::ui::lab::ImportNotes;

#[component]
pub fn ReplayPage(state: ReplayState) -> impl IntoView {
    state.load_policy();
    limit::follow_address(state);
    state.start_worker();
    let results = ReplayResults::new(state);
    let policy =
        live(
            move || {
                if state.uses_lab_policy.get() { state.typed_policy.get() } else { String::new() }
            },
        );
    // Until there is a log, there is no editor to say it beside.
    let early_fault = live(move || {
        let is_waiting = state.uses_lab_policy.get() && state.log.read().is_none();
        let fault =
            (is_waiting && !state.import.is_converting()).then(|| state.policy_fault()).flatten();
        fault.map_or_default(|fault| format!("The policy has a fault at {fault}"))
    });
    let chapters = move || {
        view! {
            <Breakdown results />
            <Recommend results />
            <Algorithms results />
            <Limiters results />
        }
        .into_any()
    };
    view! {
        <div class="replay">
            <h1>"Whom would a limit reject?"</h1>
            <p class="lede">"Replay your own access log against it and see. The log never leaves this browser."</p>
            <LogInput results />
            <Alert message=live(move || state.notice.get()) />
            <Alert message=early_fault />
            <ImportNotes import=state.import text=policy open=std::rc::Rc::new(move |text| state.open_policy(text)) replace=state.replacer() />
            {when(move || state.log.read().is_some(), move || view! { <AnswerCard results /> }.into_any())}
            {when(move || results.answer.read().is_some(), chapters)}
            <ExcerptDialog results />
        </div>
    }
}

/// A part that is built when `holds` becomes true, and kept for as long as it stays so.
fn when(
    holds: impl Fn() -> bool + Send + Sync + 'static,
    part: impl Fn() -> AnyView + Send + 'static,
) -> AnyView {
    fn build(holds: Signal<bool>, part: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
        let shown = Memo::new(move |_| holds.get());
        (move || shown.get().then(|| untrack(&part))).into_any()
    }
    build(Signal::derive(holds), Box::new(part))
}

/// A titled part of the page.
fn chapter(title: &'static str, lede: Signal<String>, body: AnyView) -> AnyView {
    view! {
        <section class="chapter" aria-label=title>
            <h2>{title}</h2>
            <p class="lede">{lede}</p>
            {body}
        </section>
    }
    .into_any()
}

/// A CSS length for a share of the whole. Any share above none can be seen.
fn bar_length(part: u64, whole: u64) -> String {
    match part {
        0 => "0".into(),
        _ => format!("max(2px, {})", crate::limiter::number::percent(part, whole, 1)),
    }
}
