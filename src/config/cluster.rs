//! The `cluster` section.

use super::Error;
use super::fields::{YamlField, YamlMapping};
use super::yaml::Value;
use crate::limiter::number::counted;
use crate::limiter::{Invalid, Span, Time, choose};
use crate::policy::Policy;
use crate::sim::cluster::{
    Cluster, Fault, FaultKind, MAX_LATENCY, MAX_NODES, MAX_SKEW, Skew, StoreKind,
};

const FIELDS: [&str; 9] =
    ["nodes", "balancer", "store", "latency", "clock", "skew", "on_outage", "ttl", "faults"];

pub fn read(section: YamlField<'_>, policy: &Policy) -> Result<Cluster, Error> {
    let fields = section.fields(&FIELDS)?;
    let usual = Cluster::default();
    let nodes =
        fields.whole("nodes", 1, MAX_NODES as u64)?.map_or(usual.nodes, |nodes| nodes as usize);
    let faults = fields.optional("faults", YamlField::items)?.into_iter().flatten();
    let cluster = Cluster {
        nodes,
        balancer: fields.parse("balancer")?.unwrap_or(usual.balancer),
        store: match fields.optional("store", |field| field.read(store))? {
            Some(store) => store,
            None => StoreKind::usual(policy)
                .map_err(|invalid| fields.error("store", &invalid.message))?,
        },
        latency: fields.optional("latency", latency)?.unwrap_or(usual.latency),
        clock: fields.parse("clock")?.unwrap_or(usual.clock),
        skew: fields.optional("skew", |field| skews(field, nodes))?.unwrap_or_default(),
        on_outage: fields.parse("on_outage")?.unwrap_or(usual.on_outage),
        ttl: fields.optional("ttl", above_zero)?,
        faults: faults
            .map(|item| fault(&item.fields(&["at", "outage", "restart", "expire"])?, nodes))
            .collect::<Result<_, _>>()?,
    };
    cluster.store.check(policy).map_err(|invalid| fields.error("store", &invalid.message))?;
    let unmodelled = [("clock", cluster.clock != usual.clock), ("ttl", cluster.ttl.is_some())];
    match unmodelled.into_iter().find(|&(_, given)| given && cluster.has_script_of_own(policy)) {
        Some((name, _)) => {
            Err(fields
                .error(name, "applies only where the store holds plain token buckets; remove it"))
        }
        None => Ok(cluster),
    }
}

fn store(text: &str) -> Result<StoreKind, Invalid> {
    if text.eq_ignore_ascii_case("redis") {
        let ways =
            "can be used in three ways: lua (a script), cas (WATCH) or naive (GET, then SET)";
        return Err(Invalid::value(text, ways));
    }
    text.parse()
}

fn above_zero(field: YamlField<'_>) -> Result<Span, Error> {
    Some(field.parse()?)
        .filter(|span| *span > Span::ZERO)
        .ok_or_else(|| field.error("must be above 0"))
}

fn at_most(text: &str, most: Span) -> Result<Span, Invalid> {
    let too_long = || Invalid::value(text, &format!("is above the limit of {most}"));
    Some(text.parse()?).filter(|span| *span <= most).ok_or_else(too_long)
}

fn latency(field: YamlField<'_>) -> Result<[Span; 2], Error> {
    let round_trip = |field: YamlField<'_>| field.read(|text| at_most(text, MAX_LATENCY));
    if !matches!(field.node.value, Value::List(_)) {
        return Ok([round_trip(field)?; 2]);
    }
    match field.items()?.map(round_trip).collect::<Result<Vec<Span>, _>>()?[..] {
        [only] => Ok([only; 2]),
        [least, most] if least <= most => Ok([least, most]),
        _ => {
            Err(field.error("needs the shortest round trip and then the longest, like [1ms, 5ms]"))
        }
    }
}

fn skews(field: YamlField<'_>, nodes: usize) -> Result<Vec<Skew>, Error> {
    let skews: Vec<_> = field.items()?.map(|item| item.read(skew)).collect::<Result<_, _>>()?;
    if !skews.is_empty() && skews.len() != nodes {
        let (given, nodes) = (counted(skews.len() as u64, "value"), counted(nodes as u64, "node"));
        return Err(field.error(&format!("has {given} for {nodes}; give one for each, 0s if true")));
    }
    Ok(skews)
}

fn skew(text: &str) -> Result<Skew, Invalid> {
    let behind = text.trim().strip_prefix(['-', '−']);
    let size = at_most(behind.unwrap_or(text), MAX_SKEW)?;
    Ok(Skew(size.0 as i64 * if behind.is_some() { -1 } else { 1 }))
}

fn fault(fields: &YamlMapping<'_>, nodes: usize) -> Result<Fault, Error> {
    let restart = |field: YamlField<'_>| match field.whole(1, nodes as u64) {
        Ok(node) => Ok(FaultKind::Restart(node as usize - 1)),
        Err(_) => Err(field.error(&format!("needs a node's number, from 1 to {nodes}"))),
    };
    let expire = |text: &str| choose(text, &[FaultKind::Expire], |_| "all");
    let kinds = [
        fields.optional("outage", above_zero)?.map(FaultKind::Outage),
        fields.optional("restart", restart)?,
        fields.optional("expire", |field| field.read(expire))?,
    ];
    let mut kinds = kinds.into_iter().flatten();
    match (fields.parse::<Span>("at")?, kinds.next(), kinds.next()) {
        (Some(at), Some(kind), None) => Ok(Fault { at: Time::ZERO + at, kind }),
        _ => Err(fields.owner.error(
            "each needs at and one of outage, restart or expire, like { at: 10s, outage: 5s }",
        )),
    }
}
