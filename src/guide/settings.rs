//! All that a trial's numbers follow from, in a few lines.

use crate::limiter::Span;
use crate::limiter::number::{counted, grouped};
use crate::policy::{Limit, LimitRole};
use crate::sim::cluster::{Cluster, FaultKind, StoreKind};
use crate::sim::traffic::Pattern;
use crate::sim::{ClientGroup, Retry, Scenario, Service, ServiceTime};

/// Each line with its heading.
pub fn settings(scenario: &Scenario) -> Vec<(&'static str, String)> {
    let list = |items: Vec<String>| Some(items.join("; ")).filter(|text| !text.is_empty());
    let limits = list(scenario.policy.limits().iter().map(limit).collect());
    let lines = [
        ("Limit", limits.or(Some("none".into()))),
        ("Traffic", list(scenario.groups.iter().map(group).collect())),
        ("Service", scenario.service.map(service)),
        ("Servers", scenario.cluster.as_ref().map(cluster)),
        ("Run", Some(scenario.duration.to_string())),
    ];
    lines.into_iter().filter_map(|(heading, text)| Some((heading, text?))).collect()
}

fn phrases<const N: usize>(phrases: [Option<String>; N]) -> String {
    Vec::from_iter(phrases.into_iter().flatten()).join(", ")
}

fn limit(limit: &Limit) -> String {
    let quota = limit.quota;
    let name = if limit.role == LimitRole::Layer { &limit.name } else { limit.title() };
    phrases([
        Some(format!("{name}: {}", limit.textbook().setting())),
        (quota.max_wait > Span::ZERO).then(|| format!("waits up to {}", quota.max_wait)),
        Some(limit.key.in_words().into()),
        (!limit.enforce).then(|| "as a dry run".into()),
    ])
}

fn group(group: &ClientGroup) -> String {
    let (who, each) = match group.count {
        1 => (group.name.clone(), ""),
        count => (format!("{} ({count})", group.name), " each"),
    };
    let pace = match group.traffic {
        _ if group.rate.hertz() >= 1e6 => "all at once".into(),
        Pattern::Steady => format!("{}{each}, evenly", group.rate),
        Pattern::PageLoad => format!("{}{each} on average, in clumps of 20 to 30", group.rate),
        _ => format!("{}{each} on average, at random", group.rate),
    };
    let costs = group
        .cost
        .units
        .iter()
        .map(|(unit, cost)| format!("{} {unit} a request", grouped(cost.least)));
    phrases([
        Some(format!("{who}: {pace}")),
        group.requests.map(|requests| counted(requests.into(), "request") + each),
        (group.start > Span::ZERO).then(|| format!("from {}", group.start)),
        (group.cost.plain.least > 1).then(|| format!("cost {}", group.cost.plain.least)),
        costs.reduce(|all, more| all + ", " + &more),
        group.timeout.map(|timeout| format!("giving up after {timeout}")),
        (group.retry != Retry::None).then(|| format!("up to {} attempts", group.max_attempts)),
    ])
}

fn service(Service { workers, time, .. }: Service) -> String {
    let on_average =
        if time == ServiceTime::Between(time.mean(), time.mean()) { "" } else { " on average" };
    phrases([
        workers.map(|workers| counted(workers.into(), "worker")),
        Some(format!("{} a request{on_average}", time.mean())),
    ])
}

fn cluster(cluster: &Cluster) -> String {
    let faults = cluster.faults.iter().map(|fault| match fault.kind {
        FaultKind::Outage(length) => {
            format!("the store down for {length} from {}", fault.at.elapsed())
        }
        FaultKind::Restart(node) => {
            format!("node {} restarted at {}", node + 1, fault.at.elapsed())
        }
        FaultKind::Expire => format!("keys lost at {}", fault.at.elapsed()),
    });
    let [least, most] = cluster.latency;
    phrases([
        Some(counted(cluster.nodes as u64, "node")),
        (cluster.store != StoreKind::Local)
            .then(|| format!("{least} to {most} to the store and back")),
        faults.reduce(|all, more| all + ", " + &more),
    ])
}
