//! One limit's fields, with its response.

use std::sync::Arc;

use serde_json::Value as Json;

use super::fields::{YamlField, YamlMapping};
use super::yaml::{Node, Value};
use super::{Error, real};
use crate::limiter::number::MAX_COUNT;
use crate::limiter::{ALGORITHMS, Invalid};
use crate::policy::{LIMIT_FIELDS, Limit, LimitSpec, RESERVED_HEADERS, ResponseSettings};

/// A limit, and the fields that were written for it, which routes inherit from the default.
pub type Written = (Limit, LimitSpec);

pub fn read(fields: &YamlMapping<'_>, default: Option<&Written>) -> Result<Written, Error> {
    let mut own = LimitSpec::default();
    for field in &LIMIT_FIELDS {
        own[field.id] = fields.optional(&field.yaml_name(), YamlField::text)?.map(String::from);
    }
    own.real = real::read(fields, &own, default.and_then(|(_, default)| default.real.as_ref()))?;
    let spec = default.map_or_else(|| own.clone(), |(_, default)| own.inherit(default));
    let mut limit = spec.limit().map_err(|fault| real::placed(fields, &spec, &fault))?;
    if limit.concurrency().is_some() || spec["concurrency"].is_some() {
        let idle = own
            .given()
            .find(|(field, _)| !limit.uses_field(field))
            .map(|(field, _)| field.yaml_name());
        if let Some(name) = own.real.as_ref().map(|_| "limiter".into()).or(idle) {
            return Err(
                fields.error(&name, "can't stand beside concurrency; for both, list two limits")
            );
        }
    } else if own["zone"].is_some() {
        return Err(
            fields.error("zone", "needs concurrency beside it; nginx's own goes in its options")
        );
    }
    // Every route reads what it inherits again, so that must be short.
    let mut tidy = spec.clone();
    tidy.choose_limiter(&limit, None);
    let textbook = tidy.limit().unwrap_or_else(|_| limit.textbook());
    own.given().for_each(|(field, _)| tidy[field.id] = Some((field.show)(&textbook)));
    if let Some(field) = own.ineffective_field(&limit) {
        let suits = ALGORITHMS.into_iter().filter(|other| (field.applies)(other));
        let suits = suits.map(|other| other.id).collect::<Vec<_>>().join(" or ");
        let problem = format!("has no effect on {}; remove it, or use {suits}", limit.algorithm.id);
        return Err(fields.error(&field.yaml_name(), &problem));
    }
    tidy.real = spec.real;
    if let Some((default, _)) = default {
        let status = Some(default.reply.status).filter(|&status| status != default.usual_status());
        limit.reply = ResponseSettings {
            status: status.unwrap_or(limit.reply.status),
            ..default.reply.clone()
        };
    }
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
