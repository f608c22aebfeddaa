//! The fields of a scenario that are most often changed, as data for a form.

use super::limit_text::{limit_path, write_rule};
use super::{limiter_menu, menu, option_input, traffic_menu};
use crate::config::{
    Error, conditions_text, costs_text, field_text, is_mapping, quoted, remove_field, set_field,
};
use crate::limiter::number::parse_whole;
use crate::limiter::{Family, Span};
use crate::policy::real::RealLimiter;
use crate::policy::{Conditions, InputKind, LIMIT_FIELDS, Limit, LimitField, LimitSpec, Scope};
use crate::sim::cluster::{Balancer, ClockSource, Cluster, MAX_NODES, OnOutage, Skew, StoreKind};
use crate::sim::{ClientGroup, Retry, Scenario, Service, ServiceTime};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Limits,
    Clients,
    Service,
    Cluster,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    pub label: &'static str,
    /// Of its field, as [`set_field`] takes it.
    pub path: Vec<String>,
    /// What is in force, whether it is written or not.
    pub value: String,
    pub input: InputKind,
    /// The number of the limit whose real limiter, or one of its options, this is.
    limiter_of: Option<usize>,
}

/// A control's label, field, value and input.
type Row = (&'static str, &'static str, String, InputKind);

impl Part {
    pub const ALL: [Self; 4] = [Self::Limits, Self::Clients, Self::Service, Self::Cluster];

    pub fn title(self) -> &'static str {
        ["Limits", "Clients", "Service", "Cluster"][self as usize]
    }

    /// The limits or groups that there are to choose between.
    pub fn names(self, scenario: &Scenario) -> Vec<String> {
        match self {
            Self::Limits => {
                scenario.policy.limits().iter().map(|limit| limit.name.clone()).collect()
            }
            Self::Clients if !scenario.clients_are_default => {
                scenario.groups.iter().map(|group| group.name.clone()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The controls of the limit or group numbered `item`. `scenario` was read from `text`.
    pub fn controls(self, text: &str, scenario: &Scenario, item: usize) -> Vec<Control> {
        let (number, place);
        let (path, rows) = match (self, &scenario.cluster) {
            (Self::Service, _) if let Some(service) = scenario.service => {
                (vec!["service"], service_rows(service))
            }
            (Self::Limits, _) if item < scenario.policy.limits().len() => {
                let (policy, limit) = (&scenario.policy, &scenario.policy.limits()[item]);
                place = limit_path(text, policy, item);
                let path = Vec::from_iter(place.iter().map(String::as_str));
                let may_inherit = matches!(path[..], [_, "routes", _]);
                let mut rows = limit_rows(limit, is_by_limit(text, &path, may_inherit));
                let Scope { when, unless } = policy.scope(item);
                let shown = |conditions: &Conditions| {
                    if conditions.is_empty() { String::new() } else { conditions_text(conditions) }
                };
                rows.extend([
                    ("Only when", "when", shown(when), InputKind::Text),
                    ("Unless", "unless", shown(unless), InputKind::Text),
                ]);
                (path, rows)
            }
            (Self::Clients, _) if !scenario.clients_are_default => {
                number = item.to_string();
                (vec!["clients", &number], group_rows(&scenario.groups[item]))
            }
            (Self::Cluster, Some(cluster)) => (vec!["cluster"], cluster_rows(cluster)),
            _ => return Vec::new(),
        };
        let control = |(label, field, value, input): Row| {
            let path =
                path.iter().map(|&step| step.into()).chain([field.replace('-', "_")]).collect();
            let limiter_of = matches!(field, "limiter" | "options").then_some(item);
            Control { label, path, value, input, limiter_of }
        };
        rows.into_iter().map(control).collect()
    }
}

impl Control {
    /// `text` with this field at `value`, or without the field if that is empty.
    pub fn set(&self, text: &str, scenario: &Scenario, value: &str) -> Result<String, Error> {
        let path: Vec<_> = self.path.iter().map(String::as_str).collect();
        if let (Some(limit), [parent @ .., _]) = (self.limiter_of, &path[..]) {
            return set_limiter(text, parent, scenario, limit, self.label, value.trim());
        }
        let written = match (value.trim(), &self.input) {
            ("", _) => return remove_field(text, &path),
            (list, InputKind::List) => {
                let item = |item: &str| quoted(item.trim());
                format!("[{}]", list.split_terminator(',').map(item).collect::<Vec<_>>().join(", "))
            }
            // These are typed as YAML, where the braces round a mapping may be left out.
            (value, _)
                if matches!(path[..], [.., "when" | "unless" | "cost" | "time"])
                    && value.contains([':', '[']) =>
            {
                if value.starts_with(['{', '[']) {
                    value.into()
                } else {
                    format!("{{ {value} }}")
                }
            }
            (value, _) => quoted(value),
        };
        let text = set_field(text, &path, &written)?;
        // There must be a skew for each node.
        match (&path[..], &scenario.cluster, parse_whole(value, 1, MAX_NODES as u64)) {
            (["cluster", "nodes"], Some(cluster), Ok(nodes)) if !cluster.skew.is_empty() => {
                set_field(
                    &text,
                    &["cluster", "skew"],
                    &format!("[{}]", skew_text(cluster, nodes as usize)),
                )
            }
            _ => Ok(text),
        }
    }
}

/// Sets the option `name` of a limit's real limiter, or else picks the limiter, and writes its rule anew.
fn set_limiter(
    text: &str,
    path: &[&str],
    scenario: &Scenario,
    limit: usize,
    name: &str,
    value: &str,
) -> Result<String, Error> {
    let (limit, at) =
        (&scenario.policy.limits()[limit], |field: &'static str| [path, &[field]].concat());
    let mut spec = LimitSpec::of(limit, &LimitSpec::default());
    match limit.real.as_ref().and_then(|real| real.limiter.option(name).ok()) {
        Some(option) => spec.edit_option(limit, option, (!value.is_empty()).then(|| value.into())),
        None if field_text(text, &at("limiter")).is_some() && !is_mapping(text, &at("options"))
            || limit.real.is_none() =>
        {
            // Its fields already say what is wanted.
            return set_field(text, &at("limiter"), value);
        }
        None => spec.choose_limiter(limit, RealLimiter::named(value).ok()),
    }
    let limiter = spec.real.as_ref().map_or("none", |real| real.limiter.id);
    write_rule(&set_field(text, &at("limiter"), limiter)?, path, &spec, |_| true)
}

const DEFAULT: [&str; 2] = ["rate_limiter", "default"];

/// Whether a limit is set by `limit` and `window`, which can't stand beside `rate` and `burst`.
fn is_by_limit(text: &str, path: &[&str], may_inherit: bool) -> bool {
    let has = |path: &[&str], field| field_text(text, &[path, &[field]].concat()).is_some();
    let inherits = || may_inherit && !has(path, "rate") && !has(path, "burst");
    has(path, "limit") || (has(&DEFAULT, "limit") && inherits())
}

fn limit_rows(limit: &Limit, by_limit: bool) -> Vec<Row> {
    let pair = if by_limit { Family::Window } else { Family::Bucket };
    let fields = LIMIT_FIELDS.iter().filter(|field| field.pair.is_none_or(|of| of == pair));
    let row = |field: &LimitField| (field.label, field.id, (field.show)(limit), (field.input)());
    let id = limit.real.as_ref().map_or("none", |real| real.limiter.id);
    let mut rows = vec![("Limiter", "limiter", id.into(), InputKind::Choice(limiter_menu()))];
    rows.retain(|_| limit.concurrency().is_none());
    if let Some(real) = &limit.real {
        let options = real.limiter.options.iter().filter(|option| real.has_control(option));
        rows.extend(options.map(|option| {
            (option.name, "options", real.values.shown(option.name), option_input(option))
        }));
    }
    let has_control = |field: &&LimitField| {
        limit.uses_field(field) && (field.policy_only || limit.real.is_none())
    };
    rows.extend(fields.filter(has_control).map(row));
    rows
}

const RETRY_LABELS: [&str; Retry::ALL.len()] = [
    "Give up",
    "Retry at once",
    "Obey Retry-After",
    "Back off",
    "Back off with jitter",
    "Pace on the headers",
    "Keep its own bucket",
];

fn group_rows(group: &ClientGroup) -> Vec<Row> {
    let retries = menu(Retry::ALL, Retry::id, RETRY_LABELS);
    let mut rows = vec![
        (
            "In flight for each",
            "in_flight",
            group.in_flight.unwrap_or(0).to_string(),
            InputKind::Number(3),
        ),
        ("Traffic", "traffic", group.traffic.id().into(), traffic_menu()),
        ("How many", "count", group.count.to_string(), InputKind::Number(4)),
        ("Rate of each", "traffic_rate", group.rate.text(), InputKind::Number(3)),
        ("When rejected", "retry", group.retry.id().into(), retries),
        ("Cost", "cost", costs_text(&group.cost), InputKind::Text),
        ("Method", "method", group.method.clone().unwrap_or_else(|| "GET".into()), InputKind::Text),
        ("Path", "path", group.path.clone(), InputKind::Text),
        ("Plan", "plan", group.plan.clone().unwrap_or_default(), InputKind::Text),
        ("Timeout", "timeout", group.timeout.map_or_default(Span::text), InputKind::Text),
    ];
    let idle: &[&str] =
        if group.in_flight.is_some() { &["traffic", "traffic_rate"] } else { &["in_flight"] };
    rows.retain(|row| !idle.contains(&row.1));
    rows
}

fn service_rows(Service { workers, time, queue }: Service) -> Vec<Row> {
    let time = match time {
        ServiceTime::Mean(mean) => format!("mean: {}", mean.text()),
        ServiceTime::Between(least, most) if least == most => least.text(),
        ServiceTime::Between(least, most) => format!("[{}, {}]", least.text(), most.text()),
    };
    vec![
        (
            "Workers",
            "workers",
            workers.map_or_default(|workers| workers.to_string()),
            InputKind::Text,
        ),
        ("Time for a request", "time", time, InputKind::Text),
        ("Queue", "queue", queue.map_or_default(|queue| queue.to_string()), InputKind::Text),
    ]
}

const BALANCERS: [&str; 3] = ["Each node in turn", "A node at random", "Each client to one node"];
const STORES: [&str; 4] = [
    "On each node",
    "Shared: read, then write",
    "Shared: WATCH, MULTI, EXEC",
    "Shared: one atomic script",
];
const CLOCKS: [&str; 2] = ["The store's clock", "Each node's clock"];
const OUTAGES: [&str; 3] =
    ["Let everything pass", "Refuse everything", "Enforce a share of the limit"];

fn cluster_rows(cluster: &Cluster) -> Vec<Row> {
    let Cluster { nodes, balancer, store, latency, clock, on_outage, ttl, .. } = *cluster;
    let outages = menu(OnOutage::ALL, OnOutage::id, OUTAGES);
    vec![
        ("Nodes", "nodes", nodes.to_string(), InputKind::Text),
        (
            "Balancer",
            "balancer",
            balancer.id().into(),
            menu(Balancer::ALL, Balancer::id, BALANCERS),
        ),
        ("Store", "store", store.id().into(), menu(StoreKind::ALL, StoreKind::id, STORES)),
        ("Round trip", "latency", latency.map(Span::text).join(", "), InputKind::List),
        ("Clock", "clock", clock.id().into(), menu(ClockSource::ALL, ClockSource::id, CLOCKS)),
        ("Skew of each node", "skew", skew_text(cluster, nodes), InputKind::List),
        ("In an outage", "on_outage", on_outage.id().into(), outages),
        ("Keys expire after", "ttl", ttl.map_or_default(Span::text), InputKind::Text),
    ]
}

/// The skews of so many nodes.
fn skew_text(cluster: &Cluster, nodes: usize) -> String {
    let text = |node| {
        let Skew(nanos) = cluster.skew.get(node).copied().unwrap_or_default();
        format!("{}{}", if nanos < 0 { "-" } else { "" }, Span(nanos.unsigned_abs().into()).text())
    };
    (0..nodes).map(text).collect::<Vec<_>>().join(", ")
}
