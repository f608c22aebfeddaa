//! The `rate_limiter` section.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value as Json;

use super::Error;
use super::fields::{EXAMPLE, YamlField, YamlMapping};
use super::yaml::{Node, Value};
use crate::limiter::number::{MAX_COUNT, grouped};
use crate::limiter::{ALGORITHMS, Invalid};
use crate::policy::RESERVED_HEADERS;
use crate::policy::{
    LIMIT_FIELDS, Limit, LimitField, LimitRole, LimitSpec, Policy, ResponseSettings,
};

pub const PARTS: [&str; 3] = ["default", "routes", "layers"];

/// Every request meets every layer, so their number multiplies a run's time and memory.
const MAX_LAYERS: u32 = 100;
/// Every node of a cluster keeps buckets for every route, used or not.
const MAX_ROUTES: u64 = 10_000;

/// The names of a limit's fields. A layer also takes `name`.
pub fn field_names() -> Vec<String> {
    let reply = ["header", "response"].map(String::from);
    LIMIT_FIELDS.iter().map(LimitField::yaml_name).chain(reply).collect()
}

pub fn read(scenario: &YamlMapping<'_>) -> Result<Policy, Error> {
    let section = scenario.get("rate_limiter").ok_or_else(|| {
        scenario.owner.key.error(format!("rate_limiter is missing; add it, like {EXAMPLE}"))
    })?;
    let names = field_names();
    section.without(&names, "default, a route or a layer")?;
    let fields = section.fields(&PARTS)?;
    let default = fields.optional("default", |field| limit(&field.fields(&names)?, None))?;
    let mut limits = fields.optional("layers", layers)?.unwrap_or_default();
    let routes = fields.optional("routes", YamlField::entries)?.into_iter().flatten();
    for (route, number) in routes.zip(1..) {
        if number > MAX_ROUTES {
            let problem = format!("this one is above the limit of {} routes", grouped(MAX_ROUTES));
            return Err(route.error(&problem));
        }
        check_route(route.name).map_err(|invalid| route.key.error(invalid.message))?;
        let (limit, _) = limit(&route.fields(&names)?, default.as_ref())?;
        limits.push(Limit { name: route.name.into(), role: LimitRole::Route, ..limit });
    }
    limits.extend(default.map(|(limit, _)| limit));
    if limits.is_empty() {
        return Err(section.error(&format!("needs a default, a route or a layer, like {EXAMPLE}")));
    }
    Ok(Policy::new(limits))
}

pub fn read_alone(field: YamlField<'_>) -> Result<Limit, Error> {
    Ok(limit(&field.fields(&field_names())?, None)?.0)
}

fn layers(list: YamlField<'_>) -> Result<Vec<Limit>, Error> {
    let (mut names, known) = (BTreeSet::new(), [vec!["name".into()], field_names()].concat());
    let layer = |(item, number): (YamlField<'_>, u32)| {
        if number > MAX_LAYERS {
            return Err(item.error(&format!("this one is above the limit of {MAX_LAYERS} layers")));
        }
        let fields = item.fields(&known)?;
        let name = fields.optional("name", YamlField::text)?;
        let name = name.map_or_else(|| format!("layer {number}"), String::from);
        if !names.insert(name.clone()) {
            return Err(fields.error("name", "is that of an earlier layer; give each its own"));
        }
        Ok(Limit { name, role: LimitRole::Layer, ..limit(&fields, None)?.0 })
    };
    list.items()?.zip(1..).map(layer).collect()
}

/// Checks a path that a client asks for, or that a route is named by.
pub fn check_path(path: &str) -> Result<(), Invalid> {
    if !path.starts_with('/') {
        Err(Invalid::value(path, "is not a path; start it with /"))
    } else if path.contains(char::is_control) {
        Err(Invalid::value(path, "holds a line break or a control character; remove it"))
    } else {
        Ok(())
    }
}

fn check_route(path: &str) -> Result<(), Invalid> {
    check_path(path)?;
    if path.contains('?') {
        Err(Invalid::value(path, "would never match, as routes ignore the query; end it before ?"))
    } else if path.ends_with('*') {
        Err(Invalid::value(path, "needs no *, as a route covers every path below it; remove it"))
    } else if let Some(pattern) = path.split('/').find(|segment| is_pattern(segment)) {
        let advice = "is a pattern, but routes are matched as plain text; end the route before it, \
                      and it covers every path below";
        Err(Invalid::value(pattern, advice))
    } else {
        Ok(())
    }
}

/// A segment that a web framework would take to stand for any other. No real path would match it.
fn is_pattern(segment: &str) -> bool {
    segment.contains('*')
        || matches!(
            segment.as_bytes(),
            [b':', _, ..] | [b'{', .., b'}'] | [b'<', .., b'>'] | [b'[', .., b']']
        )
}

/// A limit, and the fields that were written for it, which routes inherit from the default.
type Written = (Limit, LimitSpec);

fn limit(fields: &YamlMapping<'_>, default: Option<&Written>) -> Result<Written, Error> {
    let mut own = LimitSpec::default();
    for field in &LIMIT_FIELDS {
        own[field.id] = fields.optional(&field.yaml_name(), YamlField::text)?.map(String::from);
    }
    let spec = default.map_or_else(|| own.clone(), |(_, default)| own.inherit(default));
    let mut limit = spec.limit().map_err(|fault| {
        fields.error(&fault.setting.unwrap_or("rate").replace('-', "_"), &fault.message)
    })?;
    let mut tidy = LimitSpec::default();
    for (field, _) in own.given() {
        let text = (field.show)(&limit);
        if !(field.applies)(limit.algorithm) && text != (field.show)(&LimitSpec::unset()) {
            let suits = ALGORITHMS.into_iter().filter(|other| (field.applies)(other));
            let suits = suits.map(|other| other.id).collect::<Vec<_>>().join(" or ");
            let problem =
                format!("has no effect on {}; remove it, or use {suits}", limit.algorithm.id);
            return Err(fields.error(&field.yaml_name(), &problem));
        }
        // Every route reads what it inherits again, so that must be short.
        tidy[field.id] = Some(text);
    }
    limit.reply = default.map_or_default(|(default, _)| default.reply.clone());
    read_reply(fields, &mut limit.reply)?;
    Ok((limit, tidy))
}

fn read_reply(fields: &YamlMapping<'_>, reply: &mut ResponseSettings) -> Result<(), Error> {
    if let Some(header) = fields.get("header") {
        reply.header = Some(header.read(header_name)?);
    }
    let Some(response) = fields.get("response") else { return Ok(()) };
    let response = response.fields(&["status", "body"])?;
    if let Some(status) = response.get("status") {
        let refusal = |_| status.error("must be an HTTP error status, from 400 to 599");
        reply.status = status.whole(400, 599).map_err(refusal)? as u16;
    }
    if let Some(body) = response.get("body").filter(|body| !body.is_null()) {
        reply.body = Some(format!("{:#}", json(body.node)).into());
        let mut entries = body.entries().into_iter().flatten();
        let wait = entries.find(|field| field.name == "retry_after" && !field.is_null());
        reply.retry_after = wait.map(retry_after).transpose()?;
    }
    Ok(())
}

fn retry_after(field: YamlField<'_>) -> Result<u64, Error> {
    let advice = "is also sent as Retry-After, so give it in whole seconds, like 60";
    field.whole(0, MAX_COUNT).map_err(|_| field.error(advice))
}

/// A name must be a token of RFC 9110, so nothing in it can start another header.
fn header_name(name: &str) -> Result<Arc<str>, Invalid> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    if name.is_empty() || !name.bytes().all(allowed) {
        Err(Invalid::value(name, "is not a header name; use letters, digits and dashes"))
    } else if RESERVED_HEADERS.iter().any(|taken| taken.eq_ignore_ascii_case(name)) {
        Err(Invalid::value(name, "is already in the response; this names the Remaining header"))
    } else {
        Ok(name.into())
    }
}

fn json(node: &Node) -> Json {
    match &node.value {
        Value::Null => Json::Null,
        Value::Scalar { text, plain: true } if text.eq_ignore_ascii_case("true") => true.into(),
        Value::Scalar { text, plain: true } if text.eq_ignore_ascii_case("false") => false.into(),
        Value::Scalar { text, plain } => match text.parse() {
            Ok(number) if *plain => Json::Number(number),
            _ => text.as_ref().into(),
        },
        Value::List(items) => items.iter().map(json).collect(),
        Value::Map(entries) => {
            entries.iter().map(|entry| (entry.name.as_ref(), json(&entry.value))).collect()
        }
    }
}
