//! A request's costs, each the sum of some of its fields.

use super::cells::Row;
use super::format::Format;
use super::roles::no_such_field;
use super::{FieldMapping, FieldRole, values};
use crate::limiter::Invalid;
use crate::limiter::number::{MAX_COUNT, grouped, parse_whole};
use crate::policy::PLAIN_UNIT;

/// Why a line has no cost.
pub enum CostError {
    /// The line is skipped, for this reason.
    Line(String),
    /// The whole log is refused.
    Log(Invalid),
}

#[derive(Default)]
pub struct CostFields {
    /// Empty where each request costs 1.
    plain: Vec<usize>,
    /// Each unit, in the log's order, with its fields.
    units: Vec<(String, Vec<usize>)>,
    /// The last row's costs in those.
    pub unit_costs: Vec<u32>,
}

impl CostFields {
    /// `plain` is the field that has the role of the cost.
    pub fn new(
        format: &Format,
        plain: Option<usize>,
        choice: &FieldMapping,
    ) -> Result<Self, Invalid> {
        let mut costs = Self { plain: Vec::from_iter(plain), ..Self::default() };
        for (unit, names) in choice.costs.iter().filter(|(_, names)| !names.is_empty()) {
            let field = |name: &String| {
                format
                    .find(name)
                    .ok_or_else(|| no_such_field(FieldRole::Cost, name, &format.fields))
            };
            let fields = names.iter().map(field).collect::<Result<_, _>>()?;
            if unit == PLAIN_UNIT {
                costs.plain = fields
            } else {
                costs.units.push((unit.clone(), fields))
            }
        }
        Ok(costs)
    }

    pub fn fields(&self) -> impl Iterator<Item = usize> {
        self.units.iter().flat_map(|(_, fields)| fields).chain(&self.plain).copied()
    }

    /// Names them in what a file was read with.
    pub fn describe(&self, names: &[String], used: &mut FieldMapping) {
        let named =
            |fields: &[usize]| Vec::from_iter(fields.iter().map(|&field| names[field].clone()));
        used.cost = Some(named(&self.plain).join(" + ")).filter(|sum| !sum.is_empty());
        used.costs =
            self.units.iter().map(|(unit, fields)| (unit.clone(), named(fields))).collect();
    }

    /// Gives the plain cost, and keeps the others.
    #[inline(always)]
    pub fn read(&mut self, row: Row) -> Result<u32, CostError> {
        self.unit_costs.clear();
        for (_, fields) in &self.units {
            self.unit_costs.push(sum(row, fields)?);
        }
        if self.plain.is_empty() { Ok(1) } else { sum(row, &self.plain) }
    }
}

/// A field that is empty adds nothing, but one must not be.
#[inline(never)]
fn sum(row: Row, fields: &[usize]) -> Result<u32, CostError> {
    let mut filled =
        fields.iter().map(|&field| row.get(field)).filter(|value| !value.is_empty()).peekable();
    filled.peek().ok_or_else(|| CostError::Line("It has no cost".into()))?;
    let sum =
        filled.try_fold(0u64, |sum, value| Ok(sum.saturating_add(whole(&values::text(value))?)))?;
    if sum > MAX_COUNT {
        return Err(refusal(
            &sum.to_string(),
            &format!("is above the limit of {}", grouped(MAX_COUNT)),
        ));
    }
    Ok(sum as u32)
}

fn refusal(text: &str, problem: &str) -> CostError {
    CostError::Log(Invalid::value(text, problem).of("cost"))
}

/// The dash that Apache writes for no bytes is 0.
fn whole(text: &str) -> Result<u64, CostError> {
    match text.parse() {
        Ok(cost) => Ok(cost),
        Err(_) if text == "-" => Ok(0),
        // Skipping such lines would leave out just the dearest requests.
        Err(_) if values::may_be_thousands(text) => {
            Err(refusal(text, "may be thousands or a fraction; write it with digits only"))
        }
        Err(_) => parse_whole(text, 0, u64::MAX)
            .map_err(|error| CostError::Line(format!("The cost {error}"))),
    }
}
