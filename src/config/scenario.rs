//! A whole scenario, and its `clients` section.

use super::fields::{YamlField, YamlMapping};
use super::{Error, cluster, costs, policy};
use crate::limiter::Span;
use crate::limiter::number::grouped;
use crate::policy::{Policy, canonical_address, check_path, read_method};
use crate::sim::{ClientGroup, MAX_CLIENTS, MAX_REQUESTS, Scenario, default_clients};

const GROUP_FIELDS: [&str; 17] = [
    "name",
    "count",
    "ip",
    "api_key",
    "user",
    "tenant",
    "plan",
    "agent",
    "method",
    "path",
    "traffic",
    "traffic_rate",
    "cost",
    "retry",
    "max_attempts",
    "start",
    "requests",
];

pub fn read(fields: &YamlMapping<'_>) -> Result<Scenario, Error> {
    let policy = policy::read(fields)?;
    let duration = fields.parse("duration")?.unwrap_or(Span::from_seconds(60));
    if duration == Span::ZERO {
        return Err(fields.error("duration", "must be above 0"));
    }
    let seed = fields.whole("seed", 0, u64::MAX)?.unwrap_or(1);
    let cluster = fields.get("cluster").filter(|field| !field.is_null());
    let cluster = cluster.map(|field| cluster::read(field, &policy)).transpose()?;
    let mut groups = Vec::new();
    let (mut clients, mut requests) = (0, 0u64);
    for item in fields.optional("clients", YamlField::items)?.into_iter().flatten() {
        let item = item.fields(&GROUP_FIELDS)?;
        let group = group(&item, groups.len() + 1, &policy)?;
        clients += group.count;
        if clients > MAX_CLIENTS {
            let problem =
                format!("brings the clients above the limit of {}", grouped(MAX_CLIENTS.into()));
            return Err(item.error("count", &problem));
        }
        requests = requests.saturating_add(group.expected_requests(duration));
        if requests > MAX_REQUESTS {
            return Err(item.owner.error(&format!(
                "this group brings the run above the limit of {} requests; lower its count or \
                 traffic_rate, or the duration",
                grouped(MAX_REQUESTS)
            )));
        }
        groups.push(group);
    }
    let clients_are_default = groups.is_empty();
    if clients_are_default {
        groups = default_clients(&policy, duration);
    }
    Ok(Scenario { policy: policy.into(), groups, clients_are_default, cluster, duration, seed })
}

fn group(fields: &YamlMapping<'_>, number: usize, policy: &Policy) -> Result<ClientGroup, Error> {
    let text = |name| Ok(fields.optional(name, YamlField::text)?.map(String::from));
    fields.optional("path", |field| field.read(check_path))?;
    let name = text("name")?.unwrap_or_else(|| format!("group {number}"));
    let usual = ClientGroup {
        method: fields.optional("method", |field| field.read(read_method))?,
        ip: text("ip")?
            .map(|ip: String| canonical_address(&ip).map_or(ip, |address| address.to_string())),
        api_key: text("api_key")?,
        user: text("user")?,
        tenant: text("tenant")?,
        plan: text("plan")?,
        agent: text("agent")?,
        cost: fields.optional("cost", costs::read)?.unwrap_or_default(),
        ..ClientGroup::unhurried(name, text("path")?.unwrap_or_else(|| "/".into()))
    };
    let mut met = policy.chain(usual.route(policy)).map(|limit| &policy.limits()[limit]);
    if let Some((limit, unit)) = met.find_map(|limit| {
        Some((limit, limit.unit.as_ref().filter(|_| usual.cost.of(limit).is_none())?))
    }) {
        let problem = format!(
            "has nothing in {unit}, which “{}” counts; write cost: {{ {unit}: 100 }}",
            limit.name
        );
        return Err(fields.error("cost", &problem));
    }
    let small = |name, most| Ok(fields.whole(name, 1, most)?.map(|value| value as u32));
    Ok(ClientGroup {
        count: small("count", MAX_CLIENTS.into())?.unwrap_or(usual.count),
        traffic: fields.parse("traffic")?.unwrap_or(usual.traffic),
        rate: fields.parse("traffic_rate")?.unwrap_or_else(|| usual.usual_rate(policy)),
        retry: fields.parse("retry")?.unwrap_or(usual.retry),
        max_attempts: small("max_attempts", MAX_REQUESTS)?.unwrap_or(usual.max_attempts),
        start: fields.parse("start")?.unwrap_or(usual.start),
        requests: small("requests", MAX_REQUESTS)?,
        ..usual
    })
}
