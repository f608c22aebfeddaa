//! The `rate_limiter` section.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value as Json;

use super::Error;
use super::conditions::{self, ExpressionCount};
use super::fields::{EXAMPLE, YamlField, YamlMapping};
use super::real;
use super::yaml::{Node, Value};
use crate::limiter::number::{MAX_COUNT, grouped};
use crate::limiter::{ALGORITHMS, Invalid};
use crate::policy::{
    LIMIT_FIELDS, Limit, LimitField, LimitRole, LimitSpec, MAX_UNITS, PLAIN_UNIT, Policy,
    PolicyParts, RESERVED_HEADERS, ResponseSettings, Route, RoutePattern, Scope, ScopedLimit,
};

pub const PARTS: [&str; 4] = ["default", "routes", "layers", "exempt"];

/// Every request meets every layer, so their number multiplies a run's time and memory.
const MAX_LAYERS: usize = 100;
const MAX_IN_A_LIST: usize = 20;
const _: () = assert!(MAX_LAYERS + MAX_IN_A_LIST <= Route::MOST_LIMITS);

/// Every node of a cluster keeps buckets for every route, used or not.
const MAX_ROUTES: u64 = 10_000;

/// The names of a limit's fields. A layer and a member of a list also take `name`.
pub fn field_names() -> Vec<String> {
    let others = ["limiter", "options", "header", "response", "when", "unless"].map(String::from);
    LIMIT_FIELDS.iter().map(LimitField::yaml_name).chain(others).collect()
}

pub fn read(scenario: &YamlMapping<'_>) -> Result<Policy, Error> {
    let section = scenario.get("rate_limiter").ok_or_else(|| {
        scenario.owner.key.error(format!("rate_limiter is missing; add it, like {EXAMPLE}"))
    })?;
    let mut reader = Reader { names: field_names(), ..Reader::default() };
    section.without(&reader.names, "default, a route or a layer")?;
    let fields = section.fields(&PARTS)?;
    let exempt = fields.get("exempt").filter(|field| !field.is_null());
    let mut parts = PolicyParts {
        exempt: exempt
            .map(|field| conditions::read(field, &reader.expressions))
            .transpose()?
            .unwrap_or_default(),
        default: fields
            .optional("default", |field| reader.own_limits(field, LimitRole::Default))?
            .unwrap_or_default(),
        layers: fields.optional("layers", |list| reader.layers(list))?.unwrap_or_default(),
        routes: Vec::new(),
    };
    let routes = fields.optional("routes", YamlField::entries)?.into_iter().flatten();
    for (route, number) in routes.zip(1..) {
        if number > MAX_ROUTES {
            let problem = format!("this one is above the limit of {} routes", grouped(MAX_ROUTES));
            return Err(route.error(&problem));
        }
        let pattern: RoutePattern =
            route.name.parse().map_err(|invalid: Invalid| route.key.error(invalid.message))?;
        reader.expressions.add(pattern.is_expression(), route)?;
        parts.routes.push((
            route.name.into(),
            pattern,
            reader.own_limits(route, LimitRole::Route)?,
        ));
    }
    let policy = Policy::of_parts(parts);
    // An empty section is more likely unfinished than meant, unless it is written as {}.
    if policy.limits().is_empty() && !(section.is_mapping() && section.entries()?.next().is_none())
    {
        return Err(section.error(&format!("needs a default, a route or a layer, like {EXAMPLE}")));
    }
    Ok(policy)
}

pub fn read_alone(field: YamlField<'_>) -> Result<Limit, Error> {
    let names = Vec::from_iter(
        field_names()
            .into_iter()
            .filter(|name| !["when", "unless", "concurrency", "zone"].contains(&name.as_str())),
    );
    Ok(limit(&field.fields(&names)?, None)?.0)
}

/// Reads limits, and keeps what later ones inherit or count towards.
#[derive(Default)]
struct Reader {
    names: Vec<String>,
    default: Option<(Written, Scope)>,
    expressions: ExpressionCount,
    units: BTreeSet<Arc<str>>,
    zones: real::Zones,
}

impl Reader {
    /// The limits of the default or of a route: one, a list, or none if it is `off`.
    fn own_limits(
        &mut self,
        field: YamlField<'_>,
        role: LimitRole,
    ) -> Result<Vec<ScopedLimit>, Error> {
        if let Ok(text) = field.text()
            && !text.contains(':')
        {
            return match text.eq_ignore_ascii_case("off") {
                true => Ok(Vec::new()),
                false => Err(field.error(
                    &Invalid::value(
                        text,
                        "is not a limit; write one like { rate: 10 }, a list of them, or off",
                    )
                    .message,
                )),
            };
        }
        if !field.is_list() {
            let ((limit, spec), scope) = self.limit(&field.fields(&self.names)?, true)?;
            if role == LimitRole::Default {
                self.default = Some(((limit.clone(), spec), scope.clone()));
            }
            return Ok(vec![(Limit { name: field.name.into(), role, ..limit }, scope)]);
        }
        let members = self.list(field, MAX_IN_A_LIST, "limits in a list")?;
        let unit = |limit: &Limit| limit.unit.as_deref().unwrap_or(PLAIN_UNIT).to_owned();
        let label = |((own, (limit, _)), number): (&(Option<String>, ScopedLimit), usize)| match own
        {
            Some(own) => own.clone(),
            None if members
                .iter()
                .filter(|(own, (other, _))| *own.as_ref().unwrap_or(&unit(other)) == unit(limit))
                .count()
                == 1 =>
            {
                unit(limit)
            }
            None => format!("limit {number}"),
        };
        let named = |(member, number): (&(_, ScopedLimit), usize)| {
            let name = if members.len() == 1 {
                field.name.into()
            } else {
                format!("{} ({})", field.name, label((member, number)))
            };
            (Limit { name, role, ..member.1.0.clone() }, member.1.1.clone())
        };
        match members.is_empty() {
            true => Err(field.error("is an empty list; give it a limit, or write off")),
            false => Ok(members.iter().zip(1..).map(named).collect()),
        }
    }

    fn layers(&mut self, list: YamlField<'_>) -> Result<Vec<ScopedLimit>, Error> {
        let named = |((name, (limit, scope)), number): ((Option<String>, ScopedLimit), usize)| {
            (
                Limit {
                    name: name.unwrap_or_else(|| format!("layer {number}")),
                    role: LimitRole::Layer,
                    ..limit
                },
                scope,
            )
        };
        Ok(self.list(list, MAX_LAYERS, "layers")?.into_iter().zip(1..).map(named).collect())
    }

    /// Limits that inherit nothing, each with its name if it has one.
    fn list(
        &mut self,
        list: YamlField<'_>,
        most: usize,
        noun: &str,
    ) -> Result<Vec<(Option<String>, ScopedLimit)>, Error> {
        let (mut names, known) = (BTreeSet::new(), [vec!["name".into()], field_names()].concat());
        let member = |(item, number): (YamlField<'_>, usize)| {
            if number > most {
                return Err(item.error(&format!("this one is above the limit of {most} {noun}")));
            }
            let fields = item.fields(&known)?;
            let name = fields.optional("name", YamlField::text)?.map(String::from);
            let usual = if noun == "layers" { "layer" } else { "limit" };
            if !names.insert(name.clone().unwrap_or_else(|| format!("{usual} {number}"))) {
                return Err(fields
                    .error("name", &format!("is that of an earlier {usual}; give each its own")));
            }
            let ((limit, _), scope) = self.limit(&fields, false)?;
            Ok((name, (limit, scope)))
        };
        list.items()?.zip(1..).map(member).collect()
    }

    fn limit(
        &mut self,
        fields: &YamlMapping<'_>,
        inherits: bool,
    ) -> Result<(Written, Scope), Error> {
        let default = self.default.as_ref().filter(|_| inherits);
        let written = limit(fields, default.map(|default| &default.0))?;
        let mut scope = default.map_or_default(|default| default.1.clone());
        for (name, conditions) in [("when", &mut scope.when), ("unless", &mut scope.unless)] {
            if let Some(field) = fields.get(name) {
                let own = conditions::read(field, &self.expressions)?;
                // An empty list only sets aside what a route would inherit.
                if name == "when" && own.is_empty() && conditions.is_empty() {
                    return Err(field.error("is an empty list; give it a condition, or remove it"));
                }
                *conditions = own;
            }
        }
        self.zones.add(&written.0, fields)?;
        self.units.extend(written.0.unit.clone());
        if self.units.len() > MAX_UNITS {
            return Err(fields.error("unit", &format!("is above the limit of {MAX_UNITS} units")));
        }
        Ok((written, scope))
    }
}

/// A limit, and the fields that were written for it, which routes inherit from the default.
type Written = (Limit, LimitSpec);

fn limit(fields: &YamlMapping<'_>, default: Option<&Written>) -> Result<Written, Error> {
    let mut own = LimitSpec::default();
    for field in &LIMIT_FIELDS {
        own[field.id] = fields.optional(&field.yaml_name(), YamlField::text)?.map(String::from);
    }
    own.real = real::read(fields, &own, default.and_then(|(_, default)| default.real.as_ref()))?;
    let spec = default.map_or_else(|| own.clone(), |(_, default)| own.inherit(default));
    let mut limit = spec.limit().map_err(|fault| real::placed(fields, &spec, &fault))?;
    if limit.concurrency().is_some() || spec["concurrency"].is_some() {
        let idle =
            own.given().find(|(field, _)| !limit.heeds(field)).map(|(field, _)| field.yaml_name());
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
    if let Some(field) = own.idle_field(&limit) {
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
