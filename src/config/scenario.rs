//! A whole scenario, and its `clients` section.

use super::fields::{YamlField, YamlMapping};
use super::{Error, cluster, costs, policy, service};
use crate::limiter::number::grouped;
use crate::limiter::{Span, concurrency};
use crate::policy::{Policy, canonical_address, check_path, read_method};
use crate::sim::traffic::Pattern;
use crate::sim::{ClientGroup, MAX_CLIENTS, MAX_REQUESTS, MAX_WORKERS, Scenario, default_clients};

const GROUP_FIELDS: [&str; 19] = [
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
    "in_flight",
    "timeout",
];

pub fn read(fields: &YamlMapping<'_>) -> Result<Scenario, Error> {
    let policy = policy::read(fields)?;
    let is_done =
        |field: YamlField<'_>| field.text().is_ok_and(|text| text.eq_ignore_ascii_case("done"));
    let until_done = fields.get("duration").is_some_and(is_done);
    let duration = if until_done {
        Span::LONGEST
    } else {
        fields.parse("duration")?.unwrap_or(Span::from_seconds(60))
    };
    if duration == Span::ZERO {
        return Err(fields.error("duration", "must be above 0"));
    }
    let seed = fields.whole("seed", 0, u64::MAX)?.unwrap_or(1);
    let cluster = fields.get("cluster").filter(|field| !field.is_null());
    let cluster = cluster.map(|field| cluster::read(field, &policy)).transpose()?;
    let service =
        fields.get("service").filter(|field| !field.is_null()).map(service::read).transpose()?;
    if let (Some(limit), None) = (policy.concurrency_limit(), service) {
        let problem = format!(
            "“{}” limits concurrency, so requests must take time; add a line like service: {{ time: 50ms }}",
            limit.name
        );
        return Err(fields.error("rate_limiter", &problem));
    }
    // The traffic that tests a concurrency limit follows from the time that a request takes.
    let as_rates = policy.concurrency_limit().and(service).map(|service| {
        policy.map(|limit| {
            limit.quota = limit
                .concurrency()
                .map_or(limit.quota, |places| concurrency::quota(places, service.time.mean()));
        })
    });
    let as_rates = as_rates.as_ref().unwrap_or(&policy);
    let mut groups = Vec::new();
    let (mut clients, mut requests, mut in_flight) = (0, 0u64, 0);
    for item in fields.optional("clients", YamlField::items)?.into_iter().flatten() {
        let item = item.fields(&GROUP_FIELDS)?;
        let group = group(&item, groups.len() + 1, as_rates)?;
        if until_done && group.requests.is_none() && group.sends() {
            return Err(item
                .owner
                .error("needs requests, like requests: 1000, or it is never done"));
        }
        in_flight += u64::from(group.count) * u64::from(group.in_flight.unwrap_or(0));
        if in_flight > MAX_WORKERS.into() {
            let problem = format!(
                "brings the requests in flight above the limit of {}",
                grouped(MAX_WORKERS.into())
            );
            return Err(item.error("in_flight", &problem));
        }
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
    if clients_are_default && until_done {
        return Err(fields.error("duration", "done needs clients, each with a number of requests"));
    } else if clients_are_default {
        groups = default_clients(as_rates, duration);
    }
    Ok(Scenario {
        policy: policy.into(),
        groups,
        clients_are_default,
        cluster,
        service,
        duration,
        until_done,
        seed,
    })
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
    let in_flight = small("in_flight", MAX_WORKERS.into())?;
    if let Some(name) = ["traffic", "traffic_rate"]
        .into_iter()
        .find(|name| in_flight.is_some() && fields.get(name).is_some())
    {
        return Err(fields
            .error(name, "can't stand beside in_flight, which sends as answers come; remove one"));
    }
    let timeout = fields.parse("timeout")?;
    if timeout == Some(Span::ZERO) {
        return Err(fields.error("timeout", "must be above 0"));
    }
    Ok(ClientGroup {
        in_flight,
        timeout,
        count: small("count", MAX_CLIENTS.into())?.unwrap_or(usual.count),
        traffic: fields.parse("traffic")?.unwrap_or(if in_flight.is_some() {
            Pattern::None
        } else {
            usual.traffic
        }),
        rate: fields.parse("traffic_rate")?.unwrap_or_else(|| usual.usual_rate(policy)),
        retry: fields.parse("retry")?.unwrap_or(usual.retry),
        max_attempts: small("max_attempts", MAX_REQUESTS)?.unwrap_or(usual.max_attempts),
        start: fields.parse("start")?.unwrap_or(usual.start),
        requests: small("requests", MAX_REQUESTS)?,
        ..usual
    })
}
