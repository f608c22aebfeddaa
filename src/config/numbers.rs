//! The numbers that are written in a scenario, each of which can be tried at other values.

use super::yaml::{self, Node, Value};

/// Fields whose values may start with a digit, but are no amounts.
const NOT_AMOUNTS: [&str; 17] = [
    "name", "ip", "api_key", "user", "tenant", "plan", "agent", "path", "zone", "seed", "header",
    "response", "when", "unless", "exempt", "restart", "skew",
];

/// A number as it stands in the text: `500/min` is 500, with the suffix `/min`.
#[derive(Clone, Debug, PartialEq)]
pub struct WrittenNumber {
    /// As [`set_field`](super::set_field) takes it.
    pub path: Vec<String>,
    /// Its path for a menu, with names for the items of lists.
    pub label: String,
    pub value: f64,
    pub suffix: String,
}

/// Every number in a scenario, in order. There are none in text that isn't YAML.
pub fn written_numbers(text: &str) -> Vec<WrittenNumber> {
    let mut found = Vec::new();
    if let Ok(root) = yaml::parse(text) {
        collect(&root, &mut Vec::new(), &mut found);
    }
    found
}

/// `steps` has each step of the path to `node`, with its name.
fn collect(node: &Node, steps: &mut Vec<[String; 2]>, found: &mut Vec<WrittenNumber>) {
    let children: Vec<([String; 2], &Node)> = match &node.value {
        Value::Null => return,
        Value::Scalar { text, .. } => return found.extend(number(text, steps)),
        Value::List(items) => {
            let named = |(index, item)| {
                (
                    [format!("{index}"), name_of(item).unwrap_or_else(|| format!("{}", index + 1))],
                    item,
                )
            };
            items.iter().enumerate().map(named).collect()
        }
        Value::Map(entries) => {
            let amounts = entries.iter().filter(|entry| !NOT_AMOUNTS.contains(&&*entry.name));
            amounts.map(|entry| ([(); 2].map(|()| entry.name.to_string()), &entry.value)).collect()
        }
    };
    for (step, child) in children {
        steps.push(step);
        collect(child, steps, found);
        steps.pop();
    }
}

fn name_of(item: &Node) -> Option<String> {
    let Value::Map(entries) = &item.value else { return None };
    match &entries.iter().find(|entry| &*entry.name == "name")?.value.value {
        Value::Scalar { text, .. } => Some(text.to_string()),
        _ => None,
    }
}

fn number(text: &str, steps: &[[String; 2]]) -> Option<WrittenNumber> {
    let suffix =
        text.trim_start_matches(|letter: char| letter.is_ascii_digit() || "._,".contains(letter));
    let value = text.trim_suffix(suffix).replace(['_', ','], "").parse().ok()?;
    let names = steps.iter().map(|step| step[1].as_str());
    let names =
        names.filter(|name| !["rate_limiter", "routes", "layers", "options"].contains(name));
    Some(WrittenNumber {
        path: steps.iter().map(|step| step[0].clone()).collect(),
        label: Vec::from_iter(names).join(" › "),
        value,
        suffix: suffix.into(),
    })
}
