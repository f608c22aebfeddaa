//! A `map` or a `geo` block, as tests of a request's field or as a table of text.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::{IpNet, Ipv4Subnets};

use super::syntax::Directive;
use crate::config::convert::output::ValueTest;
use crate::policy::{Expression, RequestField};

#[derive(Default)]
pub struct Lookup {
    /// For a field: the value of the first test that holds.
    pub by_test: Vec<(ValueTest, String)>,
    /// For text: by its lower case, and then by the first expression that matches.
    exact: BTreeMap<String, String>,
    expressions: Vec<(Expression, String)>,
    pub default: String,
}

impl Lookup {
    /// Holds for any value that is there.
    pub const PRESENT: &str = "~ .";

    /// A block whose source is `field`, or else some text. The error says what can't be modelled.
    pub fn of(block: &Directive, field: Option<RequestField>) -> Result<Self, String> {
        let unread =
            |entry: &Directive| format!("line {} of its {} can’t be read", entry.line, block.name);
        let (mut lookup, mut ranges) = (Self::default(), Vec::new());
        for entry in &block.block {
            let (key, value) = (entry.name.as_str(), entry.argument(0).to_owned());
            match key {
                "default" => lookup.default = value,
                "volatile" | "ranges" if entry.arguments.is_empty() => {}
                "include" | "hostnames" | "delete" => return Err(unread(entry)),
                _ if entry.arguments.len() != 1 => return Err(unread(entry)),
                _ if block.name == "geo" && field == Some(RequestField::Ip) => {
                    ranges.extend(
                        networks(key)
                            .ok_or_else(|| unread(entry))?
                            .into_iter()
                            .map(|range| (range, value.clone())),
                    );
                }
                _ if block.name != "map" => return Err(unread(entry)),
                _ if let Some(source) = key.strip_prefix('~') => {
                    let marked = source
                        .strip_prefix('*')
                        .map_or_else(|| format!("~ {source}"), |source| format!("~* {source}"));
                    lookup.expressions.push((
                        Expression::read(&marked)
                            .and_then(Result::ok)
                            .ok_or_else(|| unread(entry))?,
                        value,
                    ));
                }
                _ => drop(lookup.exact.insert(key.trim_prefix('\\').to_ascii_lowercase(), value)),
            }
        }
        if let Some(field) = field {
            lookup.by_test =
                if block.name == "geo" { nested_tests(ranges) } else { lookup.tests(field) };
            if let Some(missing) = lookup
                .exact
                .remove("")
                .filter(|value| *value != lookup.default && may_be_missing(field))
            {
                let present = std::mem::replace(&mut lookup.default, missing);
                lookup.by_test.push(((field, vec![Self::PRESENT.into()]), present));
            }
        }
        Ok(lookup)
    }

    fn tests(&self, field: RequestField) -> Vec<(ValueTest, String)> {
        let mut exact = Vec::from_iter(self.exact.iter().filter(|(key, _)| !key.is_empty()));
        exact.sort_by_key(|(_, value)| *value);
        let exact = exact.into_iter().map(|(key, value)| match field {
            RequestField::Method => (key.to_ascii_uppercase(), value),
            RequestField::Ip if key.parse::<IpAddr>().is_ok() => (key.clone(), value),
            RequestField::Path => (format!("~* ^{}$", regex_syntax::escape(key)), value),
            _ if key.bytes().all(|byte| byte.is_ascii_digit()) && field != RequestField::Ip => {
                (key.clone(), value)
            }
            _ => (format!("~* ^{}$", regex_syntax::escape(key)), value),
        });
        let expressions = self.expressions.iter().map(|(expression, value)| {
            let is_word = |word: &&str| {
                !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
            };
            let word =
                expression.source().strip_circumfix('^', '$').filter(is_word).filter(|word| {
                    match field {
                        RequestField::Method => word.bytes().all(|byte| byte.is_ascii_uppercase()),
                        _ => may_be_missing(field) && !expression.ignores_case,
                    }
                });
            (word.map_or_else(|| expression.marked(), String::from), value)
        });
        let all = Vec::from_iter(exact.chain(expressions));
        let test = |same: &[(String, &String)]| {
            ((field, same.iter().map(|entry| entry.0.clone()).collect()), same[0].1.clone())
        };
        all.chunk_by(|a, b| a.1 == b.1).map(test).collect()
    }

    pub fn of_text(&self, text: &str) -> &str {
        let matching = || {
            self.expressions
                .iter()
                .find(|(expression, _)| !text.is_empty() && expression.matches(text))
                .map(|entry| &entry.1)
        };
        self.exact.get(&text.to_ascii_lowercase()).or_else(matching).unwrap_or(&self.default)
    }

    /// Whether all text that starts so has the same value.
    pub fn is_settled_by(&self, start: &str) -> bool {
        let start = start.to_ascii_lowercase();
        let may_be_exact = self
            .exact
            .range(start.clone()..)
            .next()
            .is_some_and(|(key, _)| key.starts_with(&start));
        let is_found = |(expression, _): &(Expression, String)| {
            expression.source().bytes().all(|byte| byte.is_ascii_digit())
                && expression.matches(&start)
        };
        !may_be_exact && self.expressions.first().is_none_or(is_found)
    }
}

fn may_be_missing(field: RequestField) -> bool {
    !matches!(field, RequestField::Method | RequestField::Path | RequestField::Ip)
}

/// An address, a network, or a range with a dash.
fn networks(text: &str) -> Option<Vec<IpNet>> {
    match text.split_once('-') {
        Some((first, last)) => Some(
            Ipv4Subnets::new(first.parse().ok()?, last.parse().ok()?, 0).map(IpNet::from).collect(),
        ),
        None => Some(vec![
            text.parse().ok().or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))?.trunc(),
        ]),
    }
}

/// The narrowest network wins, so those that lie inside the most others are tested first.
fn nested_tests(mut ranges: Vec<(IpNet, String)>) -> Vec<(ValueTest, String)> {
    ranges.sort_by_key(|(range, _)| *range);
    let (mut around, mut groups) = (Vec::<IpNet>::new(), BTreeMap::<_, Vec<_>>::new());
    for (range, value) in ranges {
        while around.pop_if(|outer| !outer.contains(&range)).is_some() {}
        groups.entry((around.len(), value)).or_default().push(range.to_string());
        around.push(range);
    }
    groups
        .into_iter()
        .rev()
        .map(|((_, value), ranges)| ((RequestField::Ip, ranges), value))
        .collect()
}
