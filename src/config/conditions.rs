//! `exempt`, `when` and `unless`.

use std::cell::Cell;

use super::Error;
use super::fields::YamlField;
use crate::limiter::number::grouped;
use crate::policy::{Conditions, FieldTest, RequestField};

const MAX_EXPRESSIONS: usize = 1000;

/// Counts a policy's regular expressions as they are read.
#[derive(Default)]
pub struct ExpressionCount(Cell<usize>);

impl ExpressionCount {
    pub fn add(&self, is_expression: bool, at: YamlField<'_>) -> Result<(), Error> {
        self.0.update(|sum| sum + usize::from(is_expression));
        match self.0.get() {
            ..=MAX_EXPRESSIONS => Ok(()),
            _ => Err(at.error(&format!(
                "this one is above the limit of {} regular expressions",
                grouped(MAX_EXPRESSIONS as u64)
            ))),
        }
    }
}

/// One condition, or a list of them.
pub fn read(field: YamlField<'_>, expressions: &ExpressionCount) -> Result<Conditions, Error> {
    let condition = |item: YamlField<'_>| {
        if item.text().is_ok_and(|text| !text.contains(':')) {
            return Err(item.error(
                "needs a field and its value, like { path: /health } or { ip: 10.0.0.0/8 }",
            ));
        }
        let fields = item.fields(&RequestField::ALL.map(RequestField::id))?;
        let given = RequestField::ALL
            .into_iter()
            .filter_map(|field| Some((field, fields.get(field.id())?)));
        let tests = given
            .map(|(field, values)| test(field, values, expressions))
            .collect::<Result<Vec<_>, _>>()?;
        // It would hold for every request.
        if tests.is_empty() {
            Err(item.error("is empty; give it a condition, like { method: POST }, or remove it"))
        } else {
            Ok(tests)
        }
    };
    field.one_or_more().into_iter().map(condition).collect::<Result<_, _>>().map(Conditions::new)
}

fn test(
    field: RequestField,
    values: YamlField<'_>,
    expressions: &ExpressionCount,
) -> Result<FieldTest, Error> {
    let mut test = FieldTest::new(field);
    for value in values.one_or_more() {
        let is_expression = value.read(|text| test.add(text))?;
        expressions.add(is_expression, value)?;
    }
    if test.written.is_empty() {
        Err(values.error("is an empty list; give it a value, or remove it"))
    } else {
        Ok(test)
    }
}
