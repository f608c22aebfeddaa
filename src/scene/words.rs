//! What the gate's pictures show, as sentences.

use crate::limiter::number::{decimal, grouped};
use crate::limiter::{Family, Gauge, Outcome, Span, Time, sliding_log};
use crate::playback::gate::{Explanation, GatePlayer, GateState, Lane, PANELS, Panel};

pub fn title(outcome: Outcome) -> &'static str {
    ["Accepted", "Delayed", "Rejected"][outcome as usize]
}

pub fn panel(lane: &Lane) -> &'static Panel {
    &PANELS[Panel::place(lane.algorithm)]
}

/// A lane's limit as its owner would say it: "5 a second, up to 10 at once".
pub fn headline(lane: &Lane) -> String {
    (panel(lane).headline)(&lane.quota, lane.unit.as_deref())
}

/// "1 s here is 4 min", or nothing where the run is drawn at its own pace.
pub fn pace(player: &GatePlayer) -> String {
    match player.setup() {
        setup if setup.pace > 1 => format!("1 s here is {}", Span::from_millis(setup.speed)),
        _ => String::new(),
    }
}

/// What went on in the last period of the limit's rate: "4/sec", "4,980/h".
pub fn throughput(state: &GateState) -> String {
    match state.gate().in_period(state.now) {
        Some((count, period)) => format!("{}/{}", grouped(count), period.as_period()),
        None => grouped(state.throughput()) + "/sec",
    }
}

pub fn lane_summary(lane: &Lane, sentence: &str) -> String {
    let [accepted, delayed, rejected] = lane.counts.0.map(grouped);
    let title = lane.real.as_ref().map_or(lane.algorithm.title, |real| real.limiter.title);
    format!("{title}: {accepted} accepted, {delayed} delayed, {rejected} rejected. Now {sentence}.")
}

/// What is left of the capacity: "7/10".
pub fn remaining(lane: &Lane, now: Time) -> String {
    format!("{}/{}", grouped(lane.remaining(now)), grouped(lane.limiter.capacity()))
}

/// Why a request was decided so: "needed 1, had 0.4; a retry passes in 120 ms".
pub fn reason(explanation: &Explanation) -> String {
    let Explanation { arrival, algorithm, decision, capacity, before, .. } = explanation;
    let then = match (decision.outcome, decision.retry_after) {
        // With its fraction, so that the sum can be checked by hand.
        (Outcome::Accepted, _)
            if let left = decision.had.less(arrival.cost)
                && left.whole() == decision.remaining
                && decision.had.whole() >= arrival.cost =>
        {
            format!("{left} left")
        }
        (Outcome::Accepted, _) => format!("{} left", grouped(decision.remaining)),
        (Outcome::Delayed, _) => format!("it waits {} for its turn", rounded_up(decision.delay, 3)),
        (Outcome::Rejected, Some(wait)) => format!("a retry passes in {}", rounded_up(wait, 3)),
        (Outcome::Rejected, None) => format!("it can never fit in {}", grouped(*capacity)),
    };
    let had = match (before, decision.outcome) {
        (Gauge::Blocked { .. }, _) => {
            return format!("an earlier refusal had blocked the key; {then}");
        }
        (Gauge::Queue { .. }, Outcome::Accepted) => {
            return "the queue was empty, so it went at once".into();
        }
        // The place of the request that is being served is not one of the queue's.
        (Gauge::Queue { .. }, _) => {
            format!("found room for {}", grouped(decision.had.whole().min(*capacity)))
        }
        _ if algorithm.family == Family::Window => format!("had room for {}", decision.had),
        _ => format!("had {}", decision.had),
    };
    let blocks =
        decision.outcome == Outcome::Rejected && explanation.quota.switches.block > Span::ZERO;
    format!(
        "needed {}, {had}{}; {then}",
        grouped(arrival.cost),
        if blocks { ", so the key is blocked" } else { "" }
    )
}

/// The heading of a lane's peak, which sums cost.
pub fn peak_label(state: &GateState) -> String {
    format!(
        "{} in {}",
        if state.setup.cost > 1 { "Cost" } else { "Most" },
        state.gate().quota.window
    )
}

/// How the panels' algorithms have differed, from what they have done.
pub fn difference(state: &GateState) -> String {
    let (lanes, (limit, window)) = (&state.lanes[1..], state.setup.limit.quota.as_window());
    let name = |lane: &Lane| match lane.algorithm.title {
        title if title.contains(' ') => format!("the {}", title.to_ascii_lowercase()),
        title => title.into(),
    };
    // The first of those with the most, and of those with the least the exact one, if it is among them.
    let ends = |figure: fn(&Lane) -> u64| {
        let most = lanes.iter().rev().max_by_key(|lane| figure(lane)).unwrap_or(&lanes[0]);
        let rank =
            |lane: &&Lane| 2 * figure(lane) + u64::from(*lane.algorithm != sliding_log::ALGORITHM);
        let least = lanes.iter().min_by_key(rank).unwrap_or(&lanes[0]);
        (most, least, figure(most) > figure(least))
    };
    let waits = lanes.iter().any(|lane| lane.counts[Outcome::Delayed] > 0);
    match (ends(|lane| lane.peak), ends(|lane| lane.counts.passed())) {
        _ if state.sent == 0 => "No request has come yet.".into(),
        ((most, least, true), _) if most.peak > limit => {
            let times = match decimal(most.peak.into(), limit.into(), 2) {
                _ if most.peak == 2 * limit => "twice".into(),
                times => times + " times",
            };
            let [most_name, least_name] = [most, least].map(name);
            let most = format!(
                "{}{}",
                if state.setup.cost > 1 { "a cost of " } else { "" },
                grouped(most.peak)
            );
            let least = grouped(least.peak);
            format!(
                "Within {window}, {most_name} passed {most}: {times} the limit. In any {window}, {least_name} passed at most {least}."
            )
        }
        (_, (most, least, true)) => {
            let [most_name, least_name] = [most, least].map(name);
            let [sent, most, least] =
                [state.sent, most.counts.passed(), least.counts.passed()].map(grouped);
            format!("Of {sent}, {most_name} passed {most}, and {least_name} only {least}.")
        }
        _ if waits => "All six passed as many, but some requests had to wait.".into(),
        _ => "All six passed as many.".into(),
    }
}

/// A countdown, in few enough digits to be read as it runs.
pub fn brief(wait: Span) -> String {
    const MINUTE: u128 = 60 * Span::SECOND.0;
    let minutes = wait.0.div_ceil(MINUTE);
    match minutes {
        ..=2 => rounded_up(wait, 2).to_string(),
        3..120 => Span(minutes * MINUTE).to_string(),
        _ => Span(minutes.next_multiple_of(6) * MINUTE).to_string(),
    }
}

/// A wait cut to so many digits, never to less than it is: a retry at the stated time must pass.
pub(super) fn rounded_up(wait: Span, digits: u32) -> Span {
    let step = 10u128.pow(wait.0.max(100).ilog10() + 1 - digits);
    Span(wait.0.next_multiple_of(step))
}
