//! The `rate_limiter` section.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Error;
use super::conditions::{self, ExpressionCount};
use super::fields::{EXAMPLE, YamlField, YamlMapping};
use super::limit::{self, Written};
use super::real;
use crate::limiter::Invalid;
use crate::limiter::number::grouped;
use crate::policy::{
    LIMIT_FIELDS, Limit, LimitField, LimitRole, MAX_UNITS, PLAIN_UNIT, Policy, PolicyParts, Route,
    RoutePattern, Scope, ScopedLimit,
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
    Ok(limit::read(&field.fields(&names)?, None)?.0)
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
        let written = limit::read(fields, default.map(|default| &default.0))?;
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
