//! The Lab's figures and sentences.

use super::Topology;
use super::topology::MOST_CARDS;
use crate::limiter::number::{counted, grouped};
use crate::limiter::shortened;
use crate::limiter::{Outcome, Span};
use crate::policy::{Limit, LimitRole, PLAIN_UNIT};
use crate::scene::chart::{compact, rounded};
use crate::sim::Run;
use crate::sim::cluster::Skew;
use crate::sim::observer::{RequestSample, StoreFailure, Unserved};

/// The most letters of a user's name for something that a sentence or a table shows.
pub const LONGEST_NAME: usize = 80;

/// `text` in at most so many letters. A path keeps its end, which is where paths differ.
pub fn cut(text: &str, letters: usize) -> String {
    match text.chars().nth(letters) {
        Some(_) if text.starts_with('/') => {
            let dropped = text.chars().count() + 1 - letters;
            ['…'].into_iter().chain(text.chars().skip(dropped)).collect()
        }
        Some(_) => shortened(text, letters - 1),
        None => text.into(),
    }
}

/// A count that fits on a card: "987", "12.3k".
pub fn short(count: u64) -> String {
    if count < 1000 { grouped(count) } else { compact(count as f64) }
}

/// Milliseconds to about three digits, in a unit that suits them.
pub fn millis(millis: f64) -> String {
    match millis {
        ..10.0 => rounded(millis, 2) + " ms",
        ..100.0 => rounded(millis, 1) + " ms",
        ..1000.0 => rounded(millis, 0) + " ms",
        _ => Span::from_millis(millis.round() as u64).to_string(),
    }
}

pub fn bytes(bytes: u64) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => rounded(bytes as f64 / 1e3, 1) + " kB",
        _ => rounded(bytes as f64 / 1e6, 1) + " MB",
    }
}

pub(super) fn skew(skew: Skew) -> String {
    format!("{} {}", Span(skew.0.unsigned_abs().into()), if skew.0 < 0 { "slow" } else { "fast" })
}

fn limit_name(limit: &Limit) -> String {
    match limit.role {
        LimitRole::Default => format!("the default limit{}", limit.name.trim_prefix("default")),
        role => format!("the {} {}", cut(&limit.name, LONGEST_NAME), role.id()),
    }
}

/// The picture of a run, in words.
pub(super) fn flow(run: &Run, topology: &Topology) -> String {
    let scenario = run.scenario();
    let clients = scenario.groups.iter().map(|group| u64::from(group.count)).sum();
    let [accepted, delayed, rejected] = run.counts().0.map(grouped);
    let mut words = counted(clients, "client");
    if let Some(cluster) = &scenario.cluster {
        words +=
            &format!(", {}, {} store", counted(cluster.nodes as u64, "node"), cluster.store.id());
    }
    words += &format!(": {accepted} accepted, {delayed} delayed, {rejected} rejected.");
    for limit in
        topology.limit_cards().filter_map(|limit_card| limit_card.limit).take(2 * MOST_CARDS)
    {
        let rejected = grouped(run.limit_counts(limit)[Outcome::Rejected]);
        words +=
            &format!(" Rejected by {}: {rejected}.", limit_name(&scenario.policy.limits()[limit]));
    }
    if run.store().is_some_and(|store| store.down_until.is_some()) {
        words += " The store is down.";
    }
    words
}

/// Who sent a request, and what became of it.
pub fn describe_request(run: &Run, sample: &RequestSample) -> String {
    let scenario = run.scenario();
    let (group, policy) = (&scenario.groups[sample.group], &scenario.policy);
    let name = |limit: usize| limit_name(&policy.limits()[limit]);
    let mut words = format!(
        "Request {} at {}, from {} to {}",
        grouped(sample.id),
        sample.sent.elapsed(),
        cut(&run.client_name(sample.client), LONGEST_NAME),
        cut(
            &group.method.iter().chain([&group.path]).cloned().collect::<Vec<_>>().join(" "),
            LONGEST_NAME
        ),
    );
    if scenario.cluster.is_some() {
        words += &format!(" on node {}", sample.detail.node + 1);
    }
    if sample.attempt > 1 {
        words += &format!(", attempt {}", sample.attempt);
    }
    words += &match (sample.decision.verdict.outcome(), sample.decision.by) {
        (Outcome::Rejected, Some(by)) => format!(": rejected by {}", name(by)),
        (Outcome::Rejected, None) => ": rejected".into(),
        (Outcome::Delayed, Some(by)) => {
            format!(": held for {} by {}", sample.decision.verdict.delay(), name(by))
        }
        _ => ": accepted".into(),
    };
    words += match sample.detail.failure {
        Some(StoreFailure::Outage) => " while the store was down.",
        Some(StoreFailure::Conflicts) => " after five of its writes were turned down.",
        None => ".",
    };
    words += match sample.unserved {
        Some(Unserved::Dropped) => " The service dropped it, as its queue was full.",
        Some(Unserved::TimedOut) => " Its client timed out before the response came.",
        None => "",
    };
    let refusal = sample.detail.answer.filter(|answer| answer.status.refused);
    let mut units = Vec::new();
    for (limit, unit) in policy
        .chain(run.route(sample.group))
        .filter_map(|limit| Some((limit, policy.limits()[limit].unit.as_ref()?)))
    {
        let cost = format!("{} {unit}", grouped(run.cost(sample, limit)));
        if !units.contains(&cost) {
            units.push(cost);
        }
    }
    if !units.is_empty() {
        words += &format!(" It costs {}.", units.join(" and "));
    }
    if let Some(answer) = refusal.filter(|_| !policy.units().is_empty()) {
        let unit = policy.limits()[answer.limit].unit.as_deref().unwrap_or(PLAIN_UNIT);
        words += &format!(
            " That limit ran out of {unit}, with {} left.",
            grouped(answer.status.remaining)
        );
    }
    for sentence in policy.explain_route(group.facts()) {
        words += &format!(" {}", cut(&sentence, 3 * LONGEST_NAME));
    }
    if let Some(limit) = sample.decision.would_reject {
        words += &format!(" If it were enforced, {} would have rejected it.", name(limit));
    }
    match sample.retry_at.map(|at| at.since(sample.at)) {
        Some(Span::ZERO) => words + " Its client tries again at once.",
        Some(wait) => words + &format!(" Its client tries again in {wait}."),
        None => words,
    }
}
