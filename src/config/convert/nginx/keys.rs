//! A zone's key as Ratelab's keys, each with its `when` and `unless`.

use std::collections::{BTreeMap, BTreeSet};

use super::syntax::Directive;
use super::variables::{KeyCase, KeyEvaluator, KeyPiece, is_plain};
use crate::config::convert::output::{Notes, ValueTest};
use crate::policy::{Key, RequestField};

/// The most limits that one value of a key may turn into.
const MOST_SCOPES: usize = 8;

/// The numbers of tests that all hold.
type AllOf = BTreeSet<usize>;

/// No request is in two of one zone's.
#[derive(Clone)]
pub struct ScopedKey {
    pub key: Key,
    /// Those with the same number have the same buckets.
    pub number: usize,
    pub when: Vec<Vec<ValueTest>>,
    pub unless: Vec<Vec<ValueTest>>,
}

/// Where a key can't be modelled, there is a note, and each client stands in.
pub fn of_zone(
    zone: &Directive,
    definitions: &BTreeMap<String, &Directive>,
    notes: &mut Notes,
) -> Vec<ScopedKey> {
    let written = zone
        .arguments
        .iter()
        .find(|it| !it.starts_with("zone=") && !it.starts_with("rate="))
        .map_or("", String::as_str);
    let mut evaluator = KeyEvaluator::new(definitions, zone.line, notes);
    let keys = evaluator.cases(written).and_then(|cases| scoped_keys(&cases, &evaluator.tests));
    keys.unwrap_or_else(|cause| {
        notes.quote(zone.line, written, &format!("is a key that can’t be modelled, as {cause}. Here each client has a bucket, for all its requests"));
        vec![ScopedKey { key: Key::Client, number: 0, when: Vec::new(), unless: Vec::new() }]
    })
}

fn scoped_keys(cases: &[KeyCase], tests: &[ValueTest]) -> Result<Vec<ScopedKey>, String> {
    let (values, mut keys) = (
        BTreeSet::from_iter(cases.iter().map(|case| &case.key).filter(|key| !key.is_empty())),
        Vec::new(),
    );
    let conditions = |all: &[AllOf]| {
        all.iter()
            .filter(|all| !all.is_empty())
            .map(|all| condition(all.iter().map(|&test| &tests[test])))
            .collect::<Option<Vec<_>>>()
    };
    let too_many = || String::from("its conditions are too involved");
    for (number, value) in values.iter().enumerate() {
        let (inside, outside): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| case.key == **value);
        let key = key_of(value)
            .filter(|_| values.len() <= MOST_SCOPES)
            .ok_or("Ratelab has no key made of just those things")?;
        let scoped = |(when, unless): (Vec<AllOf>, Vec<AllOf>)| {
            Some(ScopedKey { key, number, when: conditions(&when)?, unless: conditions(&unless)? })
        };
        let each = |case: &&KeyCase| {
            scoped((
                vec![answered(case, true)],
                answered(case, false).into_iter().map(|test| [test].into()).collect(),
            ))
        };
        match one_scope(&inside, &outside).and_then(scoped) {
            Some(scope) => keys.push(scope),
            None if inside.len() <= MOST_SCOPES => keys
                .extend(inside.iter().map(each).collect::<Option<Vec<_>>>().ok_or_else(too_many)?),
            None => return Err(too_many()),
        }
    }
    Ok(keys)
}

fn key_of(value: &[KeyPiece]) -> Option<Key> {
    let fields =
        BTreeSet::from_iter(value.iter().filter_map(|piece| {
            if let KeyPiece::Field(field) = piece { Some(*field) } else { None }
        }));
    match Vec::from_iter(fields)[..] {
        [] => Some(Key::Global),
        [RequestField::Path] => Some(Key::Endpoint),
        [RequestField::Path, RequestField::User] => Some(Key::UserEndpoint),
        [field] => field.id().parse().ok(),
        _ => None,
    }
}

fn answered(case: &KeyCase, holds: bool) -> AllOf {
    case.answers.iter().filter(|answer| answer.1 == holds).map(|answer| answer.0).collect()
}

/// One `when` and one `unless` that take in just the cases `inside`, if there are such.
fn one_scope(inside: &[&KeyCase], outside: &[&KeyCase]) -> Option<(Vec<AllOf>, Vec<AllOf>)> {
    let mut needs = Vec::from_iter(inside.iter().map(|case| answered(case, true)));
    needs.sort_by_key(AllOf::len);
    let (mut when, mut unless) = (Vec::<AllOf>::new(), Vec::<AllOf>::new());
    for need in needs {
        if !when.iter().any(|fewer| fewer.is_subset(&need)) {
            when.push(need);
        }
    }
    let may_hold = |all: &AllOf, case: &KeyCase| {
        case.answers.iter().all(|(test, holds)| *holds || !all.contains(test))
    };
    let is_outside = |all: &AllOf| !inside.iter().any(|case| may_hold(all, case));
    for (case, need) in outside.iter().flat_map(|case| when.iter().map(move |need| (case, need))) {
        let mut all = &answered(case, true) | need;
        if !may_hold(need, case) || unless.iter().any(|fewer| fewer.is_subset(&all)) {
            continue;
        } else if !is_outside(&all) || unless.len() > 100 {
            return None;
        }
        for test in all.clone() {
            all.remove(&test);
            all.extend((!is_outside(&all)).then_some(test));
        }
        unless.push(all);
    }
    Some((when, unless))
}

/// Tests as one condition, which has each field only once.
pub fn condition<'a>(tests: impl Iterator<Item = &'a ValueTest>) -> Option<Vec<ValueTest>> {
    let mut all = Vec::<ValueTest>::new();
    for test in tests {
        let is_only_present = |test: &ValueTest| test.1 == [super::lookups::Lookup::PRESENT];
        match all.iter_mut().find(|known| known.0 == test.0) {
            None => all.push(test.clone()),
            Some(known) if is_only_present(known) => *known = test.clone(),
            Some(_) if is_only_present(test) => {}
            Some(known) if is_plain(known) && is_plain(test) => {
                known.1.retain(|value| test.1.contains(value))
            }
            Some(_) => return None,
        }
    }
    all.iter().all(|test| !test.1.is_empty()).then_some(all)
}
