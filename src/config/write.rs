//! Policies and values as scenario text.

use crate::policy::{Limit, LimitRole, LimitSpec, Policy, ResponseSettings};
use crate::sim::cluster::{Fault, FaultKind};

/// A scenario file that holds `policy`, and that [`read_policy`](super::read_policy) reads back.
/// A file has one limit for each route.
pub fn write_policy(policy: &Policy) -> String {
    let having = |role| policy.limits().iter().filter(move |limit| limit.role == role);
    let (mut text, mut parent) = (String::from("rate_limiter:\n"), Default::default());
    for limit in having(LimitRole::Default) {
        text += &format!("  default:\n{}", fields(limit, &parent, "    "));
        parent = (LimitSpec::of(limit, &parent.0), limit.reply.clone());
    }
    for (index, limit) in having(LimitRole::Route).enumerate() {
        text += if index == 0 { "  routes:\n" } else { "" };
        text += &format!("    {}:\n{}", quoted(&limit.name), fields(limit, &parent, "      "));
    }
    for (index, limit) in having(LimitRole::Layer).enumerate() {
        text += if index == 0 { "  layers:\n" } else { "" };
        let fields = fields(limit, &Default::default(), "      ");
        text += &format!("    - name: {}\n{fields}", quoted(&limit.name));
    }
    text
}

/// A line for each field of `limit` that it doesn't inherit.
fn fields(
    limit: &Limit,
    (spec, inherited): &(LimitSpec, ResponseSettings),
    indent: &str,
) -> String {
    let ResponseSettings { header, status, body, .. } = &limit.reply;
    let mut lines = String::new();
    let mut line = |name: &str, value: &str| lines += &format!("{indent}{name}: {value}\n");
    LimitSpec::of(limit, spec).given().for_each(|(field, text)| line(&field.yaml_name(), text));
    if let Some(header) = header.as_ref().filter(|_| *header != inherited.header) {
        line("header", &quoted(header));
    }
    if (status, body) != (&inherited.status, &inherited.body) {
        let body = body.as_deref().unwrap_or("null").replace('\n', "");
        line("response", &format!("{{ status: {status}, body: {body} }}"));
    }
    lines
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
