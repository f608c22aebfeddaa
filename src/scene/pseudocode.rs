//! Each algorithm in a few lines, with the values that one request met.

use super::chart::rounded;
use super::words::{brief, rounded_up};
use crate::limiter::number::grouped;
use crate::limiter::{Family, Gauge, Outcome, Span, Switches, WindowStart};
use crate::playback::gate::{Explanation, PANELS, Panel};

/// A line's text, and the outcome that it gives, if it gives one.
type Statement = (&'static str, Option<Outcome>);

/// Of any one program.
pub const MOST_LINES: usize = 5;

const ACCEPT: Option<Outcome> = Some(Outcome::Accepted);
const DELAY: Option<Outcome> = Some(Outcome::Delayed);
const REJECT: Statement = ("else: reject", Some(Outcome::Rejected));

/// By panel. The first line brings the state up to date, and the second tests it.
const PROGRAMS: [&[Statement]; PANELS.len()] = [
    &[
        ("tokens = min(capacity, tokens + rate × elapsed)", None),
        ("if cost ≤ tokens: take them, accept", ACCEPT),
        ("else if they come in time: owe them, wait", DELAY),
        REJECT,
    ],
    &[
        ("backlog = max(0, backlog − rate × elapsed)", None),
        ("if backlog + cost ≤ places + 1: add it, and", None),
        ("    with none ahead: accept", ACCEPT),
        ("    else: wait for those ahead", DELAY),
        REJECT,
    ],
    &[
        ("count = 0 if a new window has begun", None),
        ("if count + cost ≤ limit: add it, accept", ACCEPT),
        REJECT,
    ],
    &[
        ("count = the times less than a window old", None),
        ("if count + cost ≤ limit: log now, accept", ACCEPT),
        REJECT,
    ],
    &[
        ("count = before × its share in view + now", None),
        ("if count + cost ≤ limit: add it, accept", ACCEPT),
        REJECT,
    ],
    &[
        ("next = max(deadline, now) + cost ÷ rate", None),
        ("if next − now ≤ burst ÷ rate: deadline = next, accept", ACCEPT),
        REJECT,
    ],
];

const BLOCKED: &[Statement] =
    &[("if the key is blocked:", None), ("    count nothing, and", None), ("    reject", REJECT.1)];

/// For a real limiter that no algorithm describes.
const OWN_RULE: &[Statement] = &[
    ("room = what its own rule has left", None),
    ("if cost ≤ room: take it, accept", ACCEPT),
    ("else if it may wait: wait", DELAY),
    REJECT,
];

/// A statement as the limit's switches change it.
fn switched(
    text: &'static str,
    Explanation { algorithm, quota, .. }: &Explanation,
) -> &'static str {
    let Switches { window_start, count_rejected, refill_every, block } = quota.switches;
    match text {
        _ if text == REJECT.0 && block > Span::ZERO => "else: block the key, reject",
        _ if text == REJECT.0 && count_rejected && algorithm.family == Family::Window => {
            "else: count it all the same, reject"
        }
        _ if text == PROGRAMS[0][0].0 && refill_every > Span::ZERO => {
            "tokens = min(capacity, tokens + each whole step’s)"
        }
        _ if text == PROGRAMS[2][0].0 && window_start == WindowStart::FirstRequest => {
            "count = 0 if no window is open; one opens now"
        }
        _ => text,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeLine {
    pub text: &'static str,
    /// Empty for a line that was not reached.
    pub values: String,
    /// The outcome, on the line that decided it.
    pub decided: Option<Outcome>,
}

pub fn lines(explanation: &Explanation) -> Vec<CodeLine> {
    let Explanation { algorithm, quota, decision, .. } = explanation;
    let [state, test] = values(explanation);
    let result = match (decision.outcome, decision.retry_after) {
        (Outcome::Accepted, _) => "at once".into(),
        (Outcome::Delayed, _) => format!("for {}", rounded_up(decision.delay, 3)),
        (Outcome::Rejected, Some(wait)) => format!("retry in {}", rounded_up(wait, 3)),
        (Outcome::Rejected, None) => "it can never fit".into(),
    };
    let queues = !algorithm.waits || quota.max_wait > Span::ZERO;
    let program = match explanation.before {
        Gauge::Blocked { .. } => BLOCKED,
        _ if has_own_rule(explanation) => OWN_RULE,
        _ => PROGRAMS[Panel::place(algorithm)],
    };
    let queues = queues && (!has_own_rule(explanation) || algorithm.family == Family::Bucket);
    let program = program.iter().filter(|line| queues || line.1 != DELAY);
    let mut worked = [state, test].into_iter();
    let line = |&(text, outcome): &Statement| {
        let decided = outcome.filter(|&outcome| outcome == decision.outcome);
        let values = worked.next().or(decided.map(|_| result.clone())).unwrap_or_default();
        CodeLine { text: switched(text, explanation), values, decided }
    };
    program.map(line).collect()
}

/// A queue is a queue whatever drains it.
fn has_own_rule(Explanation { real, before, .. }: &Explanation) -> bool {
    real.as_ref().is_some_and(|real| real.rule.is_some()) && !matches!(before, Gauge::Queue { .. })
}

/// The values in a program's first two lines.
fn values(explanation: &Explanation) -> [String; 2] {
    let Explanation { arrival, quota, capacity, before, decision, .. } = explanation;
    // Rounded up, so that what was just too much never reads as just enough.
    let up = |value: f64| rounded((value * 100.0 - 1e-9).ceil() / 100.0, 2);
    let (cost, limit, had) = (grouped(arrival.cost), grouped(*capacity), decision.had);
    let sign = |holds: bool| if holds { '≤' } else { '>' };
    let fits = sign(decision.outcome != Outcome::Rejected);
    let counted = |sum: String, count: String| {
        [format!("{sum}{count}"), format!("{count} + {cost} {fits} {limit}")]
    };
    let level = || {
        [had.to_string(), format!("{cost} {} {had}", sign(decision.outcome == Outcome::Accepted))]
    };
    match *before {
        Gauge::Blocked { rest, .. } => [format!("for {} more", brief(rest)), String::new()],
        Gauge::Level { .. } => level(),
        _ if has_own_rule(explanation) => level(),
        Gauge::Queue { backlog, .. } => {
            [up(backlog), format!("{} + {cost} {fits} {limit} + 1", up(backlog))]
        }
        Gauge::Windows { previous: Some(previous), current, elapsed, .. } => {
            let share = rounded(100.0 * (1.0 - elapsed), 1);
            let sum = format!("{} × {share}% + {} = ", grouped(previous), grouped(current));
            counted(sum, up(previous as f64 * (1.0 - elapsed) + current as f64))
        }
        Gauge::Windows { current: count, .. } | Gauge::Timestamps { used: count, .. } => {
            counted(String::new(), grouped(count))
        }
        Gauge::Deadline { ahead, .. } => {
            let next = Span(
                (((ahead + arrival.cost as f64) / quota.rate.hertz() * 1e9 + 0.5) as u64).into(),
            );
            [format!("now + {next}"), format!("{next} {fits} {}", quota.rate.time_for(*capacity))]
        }
    }
}
