//! One request's HTTP response, and the record that it left in the store.

use leptos::prelude::*;

use super::LabSession;
use crate::limiter::Outcome;
use crate::playback::scenario::ScenarioPlayer;
use crate::policy::HeaderForm;
use crate::scene::lab::words::describe_request;
use crate::sim::Run;
use crate::sim::observer::RequestSample;
use crate::ui::controls::{Button, fixed, live};

const NO_RECORD: &str = "None: no bucket was charged for this client.";

#[component]
pub(super) fn Inspector(session: LabSession) -> impl IntoView {
    let form = RwSignal::new(HeaderForm::XRateLimit);
    let text = move |write: fn(&Run, &RequestSample, HeaderForm) -> String, none: &'static str| {
        let text = Memo::new(move |_| {
            session.follow(|playback| match playback.inspected() {
                Some(sample) => write(playback.run(), sample, form.get()),
                None => none.into(),
            })
        });
        live(move || text.get())
    };
    let class = session.text(|player| {
        player.inspected().map_or("hint", |it| it.decision.verdict.outcome().id()).into()
    });
    // What the user picked is read out. What is shown meanwhile changes by itself, so it is not.
    let manner =
        session.text(|player| if player.picked().is_some() { "polite" } else { "off" }.into());
    // Why the last press found nothing. It goes with the next rejection.
    let missing = RwSignal::new("");
    let progress =
        Memo::new(move |_| session.follow(|player| player.run().counts()[Outcome::Rejected]));
    Effect::watch(
        move || (progress.get(), session.revision.get()),
        move |_, _, _| missing.set(""),
        false,
    );
    let button = move |label, none, pick: fn(&mut ScenarioPlayer) -> bool| {
        let press =
            move || session.act(&|player| missing.set(if pick(player) { "" } else { none }));
        view! { <Button class="quiet" label=fixed(label) on_press=Box::new(press) /> }
    };
    let forms = [HeaderForm::XRateLimit, HeaderForm::Ietf];
    let choose_form = move |event| form.set(forms[usize::from(event_target_checked(&event))]);
    view! {
        <div class="lab-inspector">
            <p class=class aria-live=manner>{text(|run, sample, _| describe_request(run, sample), "No request has come yet.")}</p>
            <div class="buttons">
                {button("‹ Previous request", "No earlier request is kept.", |playback| playback.pick_neighbour(false))}
                {button("Next request ›", "No later request has come.", |playback| playback.pick_neighbour(true))}
                {button("Last accepted", "No request has been accepted.", |playback| playback.pick_latest(Outcome::Accepted))}
                {button("Last rejected", "No request has been rejected.", |playback| playback.pick_latest(Outcome::Rejected))}
                <span class="hint" role="status">{live(move || missing.get().into())}</span>
                <label class="hint"><input type="checkbox" on:change=choose_form />"IETF headers"</label>
            </div>
            <figure class="snippet response">
                <figcaption>"Response"</figcaption>
                <pre>{text(|run, sample, form| run.response(sample, form).to_string(), "")}</pre>
                <p class="hint">{text(|run, sample, form| run.response(sample, form).true_wait.unwrap_or_default(), "")}</p>
            </figure>
            <figure class="snippet record">
                <figcaption>"Stored record"</figcaption>
                <pre>{text(|run, sample, _| run.record(sample).map_or(NO_RECORD.into(), |record| record.json()), "")}</pre>
            </figure>
        </div>
    }
}
