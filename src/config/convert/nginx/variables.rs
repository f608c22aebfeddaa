//! The value of a zone's key for every kind of request, through any `map` and `geo` blocks.

use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;

use super::lookups::Lookup;
use super::syntax::Directive;
use crate::config::convert::output::{Notes, ValueTest};
use crate::policy::{Expression, RequestField, RequestField::*};

/// The variables that stand for a field, and whether they are only near to it. `None` is constant in one server.
const FIELDS: [(&str, Option<RequestField>, bool); 11] = [
    ("binary_remote_addr remote_addr", Some(Ip), false),
    (
        "http_x_forwarded_for http_x_real_ip http_cf_connecting_ip proxy_protocol_addr realip_remote_addr",
        Some(Ip),
        true,
    ),
    ("uri document_uri", Some(Path), false),
    ("request_uri", Some(Path), true),
    ("request_method", Some(Method), false),
    ("http_user_agent", Some(Agent), false),
    ("http_x_api_key http_api_key http_apikey arg_api_key arg_apikey", Some(ApiKey), false),
    ("remote_user http_x_user_id", Some(User), false),
    ("http_x_tenant_id", Some(Tenant), false),
    ("http_x_plan", Some(Plan), false),
    ("server_name host http_host", None, false),
];

/// Work is bounded by so many look-ups for one key.
const MOST_STEPS: usize = 200_000;
const MOST_CASES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeyPiece {
    Text(String),
    Field(RequestField),
    Host,
}

/// The requests for which some tests hold and others don't, and their key.
pub struct KeyCase {
    /// Each test's number, and whether it holds.
    pub answers: Vec<(usize, bool)>,
    pub key: Vec<KeyPiece>,
}

pub struct KeyEvaluator<'a> {
    definitions: &'a BTreeMap<String, &'a Directive>,
    notes: &'a mut Notes,
    line: usize,
    lookups: BTreeMap<(String, Option<RequestField>), Rc<Lookup>>,
    pub tests: Vec<ValueTest>,
    /// The answers so far, and for each whether the other answer is still to be tried.
    answers: Vec<(usize, bool, bool)>,
    steps: usize,
}

impl<'a> KeyEvaluator<'a> {
    pub fn new(
        definitions: &'a BTreeMap<String, &'a Directive>,
        line: usize,
        notes: &'a mut Notes,
    ) -> Self {
        Self {
            definitions,
            notes,
            line,
            lookups: BTreeMap::new(),
            tests: Vec::new(),
            answers: Vec::new(),
            steps: 0,
        }
    }

    /// Works the key out again and again, each time with another answer to the last open test.
    /// The error says what can't be modelled.
    pub fn cases(&mut self, key: &str) -> Result<Vec<KeyCase>, String> {
        let mut cases = Vec::new();
        while cases.len() < MOST_CASES {
            let mut key = self.value(key, 0)?;
            // A header may be missing, and nginx doesn't limit an empty key.
            if let [KeyPiece::Field(field @ (Agent | ApiKey | User | Tenant | Plan))] = key[..]
                && !self.holds(&(field, vec![Lookup::PRESENT.into()]))
            {
                key.clear();
            }
            cases.push(KeyCase {
                answers: self.answers.iter().map(|&(test, holds, _)| (test, holds)).collect(),
                key,
            });
            while self.answers.pop_if(|(.., is_open)| !*is_open).is_some() {}
            let Some(last) = self.answers.last_mut() else { return Ok(cases) };
            *last = (last.0, true, false);
        }
        Err("it has too many cases".into())
    }

    fn holds(&mut self, test: &ValueTest) -> bool {
        self.steps += self.tests.len() / 8;
        let number = self.tests.iter().position(|known| known == test).unwrap_or_else(|| {
            self.tests.push(test.clone());
            self.tests.len() - 1
        });
        if let Some(&(_, holds, _)) = self.answers.iter().find(|answer| answer.0 == number) {
            return holds;
        }
        // A method that is known to be among some can settle whether it is among others.
        let known =
            self.answers.iter().filter(|answer| answer.1).map(|answer| &self.tests[answer.0]);
        let settled = known
            .filter(|known| known.0 == test.0 && is_plain(known) && is_plain(test))
            .find_map(|(_, values)| {
                let shared = values.iter().filter(|value| test.1.contains(value)).count();
                (shared == 0 || shared == values.len()).then_some(shared > 0)
            });
        self.answers.push_mut((number, settled.unwrap_or(false), settled.is_none())).1
    }

    fn value(&mut self, text: &str, depth: usize) -> Result<Vec<KeyPiece>, String> {
        self.value_until(text, depth, &|_| false)
    }

    /// It stops early once what it has is `enough`, so that later tests aren't asked for nothing.
    fn value_until(
        &mut self,
        mut rest: &str,
        depth: usize,
        enough: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<KeyPiece>, String> {
        let mut pieces = Vec::new();
        while !rest.is_empty() && !matches!(&pieces[..], [KeyPiece::Text(text)] if enough(text)) {
            let more = if let Some(after) = rest.strip_prefix('$') {
                let end = after
                    .find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
                    .unwrap_or(after.len());
                let name;
                (name, rest) = after
                    .strip_prefix('{')
                    .and_then(|inner| inner.split_once('}'))
                    .unwrap_or(after.split_at(end));
                self.variable(&name.to_ascii_lowercase(), depth)?
            } else {
                let text;
                (text, rest) = rest.split_at(rest.find('$').unwrap_or(rest.len()));
                vec![KeyPiece::Text(text.into())]
            };
            for piece in more {
                self.steps += if let KeyPiece::Text(text) = &piece { text.len() / 16 } else { 1 };
                match (pieces.last_mut(), piece) {
                    (Some(KeyPiece::Text(text)), KeyPiece::Text(more)) => *text += &more,
                    (_, piece) => pieces.push(piece),
                }
            }
        }
        Ok(pieces)
    }

    fn lookup(
        &mut self,
        name: &str,
        block: &Directive,
        field: Option<RequestField>,
    ) -> Result<Rc<Lookup>, String> {
        Ok(match self.lookups.entry((name.into(), field)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(Lookup::of(block, field)?.into()).clone(),
        })
    }

    fn variable(&mut self, name: &str, depth: usize) -> Result<Vec<KeyPiece>, String> {
        self.steps += 1;
        if depth > 20 || self.steps > MOST_STEPS {
            return Err("its variables are too involved".into());
        }
        let Some(&block) = self.definitions.get(name) else {
            let known =
                FIELDS.iter().find(|(names, ..)| names.split(' ').any(|known| known == name));
            let &(_, field, is_near) = known.ok_or_else(|| {
                format!(
                    "Ratelab has nothing that stands for ${}",
                    &name[..name.floor_char_boundary(40)]
                )
            })?;
            if let Some(field) = field.filter(|_| is_near) {
                self.notes.add(
                    self.line,
                    format!("${name} is read as the request’s {}, which may differ", field.id()),
                );
            }
            return Ok(vec![field.map_or(KeyPiece::Host, KeyPiece::Field)]);
        };
        let source = if block.arguments.len() > 1 { block.argument(0) } else { "$remote_addr" };
        let by_text = self.lookup(name, block, None);
        let source = self.value_until(source, depth + 1, &|text| {
            by_text.as_ref().is_ok_and(|lookup| lookup.is_settled_by(text))
        })?;
        let value = match &source[..] {
            [] => by_text?.of_text("").to_owned(),
            [KeyPiece::Text(text)] => by_text?.of_text(text).to_owned(),
            &[KeyPiece::Field(field)] => {
                let lookup = self.lookup(name, block, Some(field))?;
                if let Some(key) = self.header_or_address(&lookup, field, depth) {
                    return Ok(key);
                }
                lookup
                    .by_test
                    .iter()
                    .find(|(test, _)| self.holds(test))
                    .map_or(&lookup.default, |(_, value)| value)
                    .clone()
            }
            _ => {
                return Err(format!(
                    "the {} on line {} looks at the host, or at several things at once",
                    block.name, block.line
                ));
            }
        };
        self.value(&value, depth + 1)
    }

    /// A header, or the address where that is missing, is just what Ratelab's keys are.
    fn header_or_address(
        &mut self,
        lookup: &Lookup,
        field: RequestField,
        depth: usize,
    ) -> Option<Vec<KeyPiece>> {
        let [((_, values), present)] = &lookup.by_test[..] else { return None };
        let is_simple = |value: &str| {
            value.matches('$').count() == 1
                && !self.definitions.keys().any(|name| value.contains(&format!("${name}")))
        };
        if *values != [Lookup::PRESENT] || !is_simple(present) || !is_simple(&lookup.default) {
            return None;
        }
        let mut reads = |value: &str, field| {
            self.value(value, depth + 1)
                .is_ok_and(|pieces| pieces.contains(&KeyPiece::Field(field)))
        };
        (reads(present, field) && reads(&lookup.default, Ip))
            .then(|| vec![KeyPiece::Text("any".into()), KeyPiece::Field(field)])
    }
}

/// Whether a test's values are words, which can be compared with another's.
pub fn is_plain((field, values): &ValueTest) -> bool {
    !matches!(field, Ip | Path) && values.iter().all(|value| !Expression::is_marked(value))
}
