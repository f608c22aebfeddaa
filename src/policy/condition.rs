//! Conditions on a request: `exempt`, `when` and `unless`.

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use super::RoutePattern;
use super::expression::Expression;
use super::expression_set::ExpressionSet;
use super::pattern::read_method;
use crate::limiter::shortened;
use crate::limiter::{Invalid, keywords};

keywords! {
    /// What a condition can ask of a request.
    RequestField {
        Method = "method", Path = "path", Ip = "ip", User = "user", Tenant = "tenant",
        ApiKey = "api_key", Plan = "plan", Agent = "agent",
    }
}

/// What is known of a request. A field that is not given has none of a condition's values, but the
/// method is then `GET`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RequestFacts<'a>([Option<&'a str>; RequestField::ALL.len()]);

impl<'a> RequestFacts<'a> {
    /// Asks for each field's value.
    pub fn from_fn(value: impl FnMut(RequestField) -> Option<&'a str>) -> Self {
        Self(RequestField::ALL.map(value))
    }

    /// The same, with one field set or left out.
    #[must_use]
    pub fn with(mut self, field: RequestField, value: impl Into<Option<&'a str>>) -> Self {
        self.0[field as usize] = value.into();
        self
    }

    /// A field's value.
    pub fn get(&self, field: RequestField) -> Option<&'a str> {
        self.0[field as usize].or((field == RequestField::Method).then_some("GET"))
    }
}

/// An address without its spelling: `::ffff:192.0.2.1` is `192.0.2.1`.
pub(crate) fn canonical_address(text: &str) -> Option<IpAddr> {
    text.parse().ok().map(|address: IpAddr| address.to_canonical())
}

/// The values that one field of a condition may have.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldTest {
    pub field: RequestField,
    /// As they were written.
    pub written: Vec<String>,
    pub exact: BTreeSet<String>,
    /// In order, and none inside another, once it is in a [`Conditions`].
    pub ranges: Vec<IpNet>,
    pub patterns: Vec<RoutePattern>,
    pub expressions: ExpressionSet,
}

impl FieldTest {
    pub fn new(field: RequestField) -> Self {
        let (written, exact, ranges, patterns, expressions) = Default::default();
        Self { field, written, exact, ranges, patterns, expressions }
    }

    /// Says whether the value is a regular expression.
    pub fn add(&mut self, value: &str) -> Result<bool, Invalid> {
        let expressions = self.expressions.members().len();
        match self.field {
            RequestField::Path => self.patterns.push(value.parse()?),
            _ if let Some(expression) = Expression::read(value) => {
                self.expressions.push(expression?)
            }
            _ if value.starts_with("~*") || value.starts_with("~^") => {
                return Err(Invalid::value(
                    value,
                    "needs a space after ~ or ~* to be a regular expression, like ~* bot",
                ));
            }
            RequestField::Ip => self.ranges.push(range(value)?),
            RequestField::Method => drop(self.exact.insert(read_method(value)?)),
            _ => drop(self.exact.insert(value.into())),
        }
        self.written.push(value.into());
        Ok(self.expressions.members().len() > expressions
            || self.patterns.last().is_some_and(RoutePattern::is_expression))
    }

    /// Whether a value of a field other than the path is one of its own.
    pub fn has(&self, value: &str) -> bool {
        let in_range = |address: IpAddr| {
            let after = self.ranges.partition_point(|range| range.network() <= address);
            self.ranges[..after].last().is_some_and(|range| range.contains(&address))
        };
        self.exact.contains(value)
            || (!self.ranges.is_empty() && canonical_address(value).is_some_and(in_range))
            || self.expressions.matching(value).next().is_some()
    }

    fn holds(&self, facts: &RequestFacts) -> bool {
        let method = facts.get(RequestField::Method).unwrap_or_default();
        facts.get(self.field).is_some_and(|value| {
            self.has(value)
                || self
                    .patterns
                    .iter()
                    .any(|pattern| pattern.allows(method) && pattern.covers(value))
        })
    }
}

fn range(text: &str) -> Result<IpNet, Invalid> {
    let parsed = text.parse().ok().or_else(|| canonical_address(text).map(IpNet::from));
    let advice =
        "is not an address or a range; write it like 192.0.2.1, 10.0.0.0/8 or 2001:db8::/32";
    let range: IpNet = parsed.ok_or_else(|| Invalid::value(text, advice))?;
    let mapped =
        range.prefix_len().checked_sub(96).filter(|_| range.addr().to_canonical().is_ipv4());
    Ok(mapped
        .and_then(|length| IpNet::new(range.addr().to_canonical(), length).ok())
        .unwrap_or(range)
        .trunc())
}

/// Conditions of which any may hold. One holds when each of its fields has one of its values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conditions(pub(crate) Arc<[Vec<FieldTest>]>);

impl Conditions {
    pub(crate) fn new(mut conditions: Vec<Vec<FieldTest>>) -> Self {
        conditions
            .iter_mut()
            .flatten()
            .for_each(|test| test.ranges = IpNet::aggregate(&test.ranges));
        Self(conditions.into())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first that holds for a request whose path is normal and whose method is in upper case.
    pub(super) fn holding(&self, facts: &RequestFacts) -> Option<&[FieldTest]> {
        self.0.iter().find(|tests| tests.iter().all(|test| test.holds(facts))).map(Vec::as_slice)
    }

    /// "the method is POST or PUT and the plan is free".
    pub fn in_words(&self) -> String {
        listed(self.0.iter().map(|tests| in_words(tests)), ", or ", ", or ")
    }
}

pub(super) fn in_words(tests: &[FieldTest]) -> String {
    let test = |test: &FieldTest| {
        let name = ["method", "path", "address", "user", "tenant", "API key", "plan", "agent"]
            [test.field as usize];
        let value = |value: &String| shortened(value, 60);
        format!("the {name} is {}", listed(test.written.iter().map(value), ", ", " or "))
    };
    listed(tests.iter().map(test), " and ", " and ")
}

/// The first few items, and how many more there are.
fn listed(
    items: impl ExactSizeIterator<Item = String>,
    between: &str,
    before_last: &str,
) -> String {
    const SHOWN: usize = 5;
    let more = items.len().saturating_sub(SHOWN);
    let mut items =
        Vec::from_iter(items.take(SHOWN).chain((more > 0).then(|| format!("{more} more"))));
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{}{before_last}{last}", items.join(between)),
        last => last.unwrap_or_default(),
    }
}

/// The requests that a limit applies to, among those that come its way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope {
    /// If there are any, one must hold.
    pub when: Conditions,
    pub unless: Conditions,
}

impl Scope {
    pub(super) fn includes(&self, facts: &RequestFacts) -> bool {
        (self.when.is_empty() || self.when.holding(facts).is_some())
            && self.unless.holding(facts).is_none()
    }

    /// What it adds to a limit in words.
    pub(super) fn clause(&self) -> String {
        let parts = [("; only when", &self.when), ("; unless", &self.unless)].into_iter();
        parts
            .filter(|part| !part.1.is_empty())
            .map(|(word, conditions)| format!("{word} {}", conditions.in_words()))
            .collect()
    }
}
