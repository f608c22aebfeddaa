//! What the gate's pictures show, as sentences.

use crate::limiter::number::grouped;
use crate::limiter::{Family, Gauge, Outcome, Span, Time};
use crate::playback::gate::{Explanation, Lane};

pub fn title(outcome: Outcome) -> &'static str {
    ["Accepted", "Delayed", "Rejected"][outcome as usize]
}

/// What a lane has left to give, as a readout's label.
pub fn remaining_label(lane: &Lane) -> &'static str {
    match lane.limiter.gauge(Time::NEVER) {
        Gauge::Level { .. } | Gauge::Deadline { .. } => "Tokens",
        Gauge::Queue { .. } => "Places",
        Gauge::Windows { .. } | Gauge::Timestamps { .. } => "Remaining",
    }
}

pub fn lane_summary(lane: &Lane, now: Time) -> String {
    let [accepted, delayed, rejected] = lane.counts.0.map(grouped);
    let (title, label, remaining) =
        (lane.algorithm.title, remaining_label(lane), remaining(lane, now));
    format!(
        "{title}: {accepted} accepted, {delayed} delayed, {rejected} rejected. {label}: {remaining}."
    )
}

/// What is left of the capacity: "7/10".
pub fn remaining(lane: &Lane, now: Time) -> String {
    format!("{}/{}", grouped(lane.remaining(now)), grouped(lane.limiter.capacity()))
}

/// The delay that a lane added to the requests that it held.
pub fn added_delay(lane: &Lane) -> String {
    match lane.counts[Outcome::Delayed] {
        0 => "none".into(),
        held => format!(
            "{} mean, {} max",
            Span(lane.total_delay.0 / u128::from(held)),
            lane.longest_delay
        ),
    }
}

/// Why a request was decided so: "needed 1, had 0.4; a retry passes in 120 ms".
pub fn reason(explanation: &Explanation) -> String {
    let Explanation { arrival, algorithm, decision, capacity, .. } = explanation;
    let had = if algorithm.family == Family::Window { "had room for" } else { "had" };
    let then = match (decision.outcome, decision.retry_after) {
        (Outcome::Accepted, _) => format!("{} left", grouped(decision.remaining)),
        (Outcome::Delayed, _) => format!("it waits {} for its turn", rounded_up(decision.delay)),
        (Outcome::Rejected, Some(wait)) => format!("a retry passes in {}", rounded_up(wait)),
        (Outcome::Rejected, None) => format!("it can never fit in {}", grouped(*capacity)),
    };
    format!("needed {}, {had} {}; {then}", grouped(arrival.cost), decision.had)
}

/// A wait cut to three digits, never to less than it is: a retry at the stated time must pass.
fn rounded_up(wait: Span) -> Span {
    let step = 10u128.pow(wait.0.max(100).ilog10() - 2);
    Span(wait.0.next_multiple_of(step))
}
