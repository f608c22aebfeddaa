//! Changes to a whole part of a scenario, each made by one button.

use super::scenario::Part;
use crate::config::{Error, costs_text, fault_text, quoted, remove_field, set_field};
use crate::limiter::{Span, Time};
use crate::policy::Key;
use crate::sim::cluster::{Fault, FaultKind, StoreKind};
use crate::sim::{ClientGroup, Costs, Scenario};

pub struct Offer {
    pub part: Part,
    pub label: &'static str,
    pub applies: fn(&Scenario) -> bool,
    /// Changes the text that the scenario was read from.
    pub accept: fn(&str, &Scenario) -> Result<String, Error>,
}

pub static OFFERS: [Offer; 7] = [
    Offer {
        part: Part::Service,
        label: "Add a service",
        applies: |scenario| scenario.service.is_none(),
        accept: |text, _| {
            set_field(text, &["service"], "{ workers: 8, time: { mean: 50ms }, queue: 100 }")
        },
    },
    Offer {
        part: Part::Service,
        label: "Remove the service",
        applies: |scenario| {
            scenario.service.is_some() && scenario.policy.concurrency_limit().is_none()
        },
        accept: |text, _| remove_field(text, &["service"]),
    },
    Offer {
        part: Part::Clients,
        label: "Write out the stand-in clients",
        applies: |scenario| scenario.clients_are_default,
        accept: |text, scenario| {
            let groups: Vec<_> = scenario.groups.iter().map(group_text).collect();
            set_field(text, &["clients"], &format!("[\n  {}]", groups.join(",\n  ")))
        },
    },
    Offer {
        part: Part::Cluster,
        label: "Add a cluster",
        applies: |scenario| scenario.cluster.is_none(),
        accept: |text, scenario| {
            let usual = StoreKind::usual(&scenario.policy).ok();
            let store = usual
                .filter(|store| store.check(&scenario.policy).is_ok())
                .unwrap_or(StoreKind::Local);
            set_field(text, &["cluster"], &format!("{{ nodes: 3, store: {} }}", store.id()))
        },
    },
    Offer {
        part: Part::Cluster,
        label: "Add an outage",
        applies: |scenario| {
            let is_outage = |fault: &Fault| matches!(fault.kind, FaultKind::Outage(_));
            let cluster = scenario.cluster.as_ref();
            cluster
                .is_some_and(|it| it.store != StoreKind::Local && !it.faults.iter().any(is_outage))
        },
        accept: |text, scenario| {
            let quarter = Span(scenario.likely_duration().0.div_ceil(4));
            add_fault(text, &Fault { at: Time::ZERO + quarter, kind: FaultKind::Outage(quarter) })
        },
    },
    Offer {
        part: Part::Cluster,
        label: "Let the nodes race",
        applies: |scenario| {
            scenario.cluster.as_ref().is_some_and(|it| {
                it.store == StoreKind::Lua && !it.has_script_of_own(&scenario.policy)
            })
        },
        accept: |text, scenario| {
            // Two requests race when they come within one round trip.
            let gaps = scenario.groups.iter().map(|group| group.rate.time_for(1));
            let millis = gaps.min().unwrap_or_default().0.div_ceil(1_000_000).clamp(1, 10_000);
            let text = set_field(text, &["cluster", "store"], StoreKind::Naive.id())?;
            set_field(&text, &["cluster", "latency"], &format!("[{millis}ms, {}ms]", 2 * millis))
        },
    },
    Offer {
        part: Part::Cluster,
        label: "Remove the cluster",
        applies: |scenario| scenario.cluster.is_some(),
        accept: |text, _| remove_field(text, &["cluster"]),
    },
];

/// `text` with one more fault in its cluster.
pub fn add_fault(text: &str, fault: &Fault) -> Result<String, Error> {
    set_field(text, &["cluster", "faults", &u32::MAX.to_string()], &fault_text(fault))
}

/// One of the groups that stand in where a file has no clients.
fn group_text(group: &ClientGroup) -> String {
    let shared = [Key::Ip, Key::ApiKey, Key::User, Key::Tenant];
    let mut fields = vec![
        ("path", Some(quoted(&group.path))),
        ("count", Some(group.count.to_string())),
        ("traffic_rate", Some(group.rate.text())),
        ("method", group.method.as_deref().map(quoted)),
        ("plan", group.plan.as_deref().map(quoted)),
        ("agent", group.agent.as_deref().map(quoted)),
        ("cost", (group.cost != Costs::default()).then(|| costs_text(&group.cost))),
        ("start", (group.start > Span::ZERO).then(|| group.start.text())),
        ("requests", group.requests.map(|requests| requests.to_string())),
    ];
    fields.extend(shared.map(|key| (key.id(), group.shared(key).as_deref().map(quoted))));
    let fields = fields
        .iter()
        .filter_map(|(name, value)| Some(format!(",\n    {name}: {}", value.as_ref()?)));
    format!("{{ name: {}{} }}", quoted(&group.name), fields.collect::<String>())
}
