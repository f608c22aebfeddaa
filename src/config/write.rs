//! Policies and values as scenario text.

use std::ops::Range;

use crate::policy::real::{OptionTexts, RealLimiter};
use crate::policy::{
    Conditions, FieldTest, LimitSpec, Policy, RequestField, ResponseSettings, Scope,
};
use crate::sim::cluster::{Fault, FaultKind};
use crate::sim::{CostRange, Costs};

/// What a route takes from the default.
type Inherited = (LimitSpec, ResponseSettings, Scope);

/// A scenario file that holds `policy`, and that [`read_policy`](super::read_policy) reads back.
pub fn write_policy(policy: &Policy) -> String {
    if policy.limits().is_empty() {
        return "rate_limiter: {}\n".into();
    }
    let (mut text, mut parent) = (String::from("rate_limiter:\n"), Inherited::default());
    if !policy.exempt().is_empty() {
        text += &format!("  exempt: {}\n", conditions_text(policy.exempt()));
    }
    let default = policy.default_route().limits();
    if !default.is_empty() {
        text += &format!(
            "  default:{}",
            own_limits(policy, "default", default.clone(), &parent, "    ")
        );
    }
    if let (1, Some(limit)) = (default.len(), policy.limits().get(default.start)) {
        parent = (
            LimitSpec::of(limit, &parent.0),
            limit.reply.clone(),
            policy.scope(default.start).clone(),
        );
    }
    for (index, route) in policy.routes().iter().enumerate() {
        text += if index == 0 { "  routes:\n" } else { "" };
        text += &format!(
            "    {}:{}",
            quoted(&route.name),
            own_limits(policy, &route.name, route.limits.clone(), &parent, "      ")
        );
    }
    for (index, limit) in policy.layers().iter().enumerate() {
        text += if index == 0 { "  layers:\n" } else { "" };
        text += &format!(
            "    - name: {}\n{}",
            quoted(&limit.name),
            fields(policy, index, &Inherited::default(), "      ")
        );
    }
    text
}

/// What follows the colon of the default or of a route.
fn own_limits(
    policy: &Policy,
    owner: &str,
    limits: Range<usize>,
    parent: &Inherited,
    indent: &str,
) -> String {
    let member = |(limit, number): (usize, usize)| {
        let label = policy.limits()[limit].name.trim_prefix(owner).strip_circumfix(" (", ')');
        let name = label.map_or(format!("limit {number}"), String::from);
        format!(
            "{indent}- name: {}\n{}",
            quoted(&name),
            fields(policy, limit, &Inherited::default(), &format!("{indent}  "))
        )
    };
    match limits.len() {
        0 => " off\n".into(),
        // What a route takes from a real limiter isn't field by field, but a list takes nothing.
        1 if parent.0.real.is_none() => {
            format!("\n{}", fields(policy, limits.start, parent, indent))
        }
        _ => format!("\n{}", limits.zip(1..).map(member).collect::<String>()),
    }
}

/// A line for each field of a limit that it doesn't inherit.
fn fields(
    policy: &Policy,
    number: usize,
    (spec, inherited, scope): &Inherited,
    indent: &str,
) -> String {
    let (limit, own) = (&policy.limits()[number], policy.scope(number));
    let ResponseSettings { header, status, body, .. } = &limit.reply;
    let mut lines = String::new();
    let mut line = |name: &str, value: &str| lines += &format!("{indent}{name}: {value}\n");
    if let Some(real) = &limit.real {
        line("limiter", real.limiter.id);
        line("options", &options_text(real.limiter, &real.values.given));
    }
    LimitSpec::of(limit, spec).given().for_each(|(field, text)| line(&field.yaml_name(), text));
    for (name, own, inherited) in
        [("when", &own.when, &scope.when), ("unless", &own.unless, &scope.unless)]
    {
        if own != inherited {
            line(name, &conditions_text(own));
        }
    }
    if let Some(header) = header.as_ref().filter(|_| *header != inherited.header) {
        line("header", &quoted(header));
    }
    let usual = if inherited.status == ResponseSettings::default().status {
        limit.usual_status()
    } else {
        inherited.status
    };
    if (status, body) != (&usual, &inherited.body) {
        let body = body.as_deref().unwrap_or("null").replace('\n', "");
        line("response", &format!("{{ status: {status}, body: {body} }}"));
    }
    lines
}

/// A value for a limit's `options`.
pub fn options_text(limiter: &RealLimiter, options: &OptionTexts) -> String {
    let entry = |(name, text): &(&str, String)| match limiter.option(name) {
        Ok(option) if option.kinds.len() > 1 => {
            let items =
                text.trim_matches(['[', ']', ' ']).split(',').map(|item| quoted(item.trim()));
            format!("{name}: [{}]", Vec::from_iter(items).join(", "))
        }
        _ => format!("{name}: {}", quoted(text)),
    };
    format!("{{ {} }}", Vec::from_iter(options.0.iter().map(entry)).join(", "))
}

/// One item by itself, or else a list.
fn one_or_more(items: impl Iterator<Item = String>) -> String {
    let items = Vec::from_iter(items);
    if let [only] = &items[..] { only.clone() } else { format!("[{}]", items.join(", ")) }
}

/// A value for `exempt`, `when` or `unless`.
pub fn conditions_text(conditions: &Conditions) -> String {
    let tests = |tests: &'_ [FieldTest]| {
        Vec::from_iter(tests.iter().map(|test| (test.field, test.written.to_vec())))
    };
    tests_text(&Vec::from_iter(conditions.0.iter().map(|it| tests(it))), quoted)
}

/// The same, from each condition's fields and their values, which `quote` writes.
pub(super) fn tests_text(
    conditions: &[Vec<(RequestField, Vec<String>)>],
    quote: fn(&str) -> String,
) -> String {
    let test = |(field, values): &(RequestField, Vec<String>)| {
        format!("{}: {}", field.id(), one_or_more(values.iter().map(|value| quote(value))))
    };
    one_or_more(
        conditions
            .iter()
            .map(|tests| format!("{{ {} }}", Vec::from_iter(tests.iter().map(test)).join(", "))),
    )
}

/// A value for a group's `cost`.
pub fn costs_text(costs: &Costs) -> String {
    let range = |CostRange { least, most }| {
        if least == most { least.to_string() } else { format!("[{least}, {most}]") }
    };
    let plain =
        (costs.plain != CostRange::fixed(1)).then(|| format!("requests: {}", range(costs.plain)));
    let units =
        costs.units.iter().map(|(unit, cost)| format!("{}: {}", quoted(unit), range(*cost)));
    if costs.units.is_empty() {
        range(costs.plain)
    } else {
        format!("{{ {} }}", Vec::from_iter(plain.into_iter().chain(units)).join(", "))
    }
}

/// `text` as a YAML value that reads back the same, in quotes only if it needs them.
pub fn quoted(text: &str) -> String {
    let simple = |letter: char| letter.is_ascii_alphanumeric() || "/_.+-".contains(letter);
    let plain = text.chars().all(simple) && text.starts_with(|first| first != '-');
    if plain && !text.eq_ignore_ascii_case("null") {
        text.into()
    } else {
        serde_json::Value::from(text).to_string()
    }
}

/// An item for a cluster's `faults`.
pub fn fault_text(fault: &Fault) -> String {
    let what = match fault.kind {
        FaultKind::Outage(length) => format!("outage: {}", length.text()),
        FaultKind::Restart(node) => format!("restart: {}", node + 1),
        FaultKind::Expire => "expire: all".into(),
    };
    format!("{{ at: {}, {what} }}", fault.at.elapsed().text())
}
