//! A group's `cost`.

use super::Error;
use super::fields::YamlField;

use crate::limiter::number::MAX_COUNT;
use crate::policy::{MAX_UNITS, read_unit};
use crate::sim::{CostRange, Costs};

/// A number, a `[least, most]`, or a map from units to either.
pub fn read(field: YamlField<'_>) -> Result<Costs, Error> {
    if !field.is_mapping() {
        return Ok(Costs { plain: range(field, 1)?, units: Vec::new() });
    }
    let mut costs = Costs::default();
    for entry in field.entries()? {
        match read_unit(entry.name).map_err(|invalid| entry.key.error(invalid.message))? {
            None => costs.plain = range(entry, 1)?,
            Some(_) if costs.units.len() == MAX_UNITS => {
                return Err(entry.error(&format!("is above the limit of {MAX_UNITS} units")));
            }
            Some(unit) => costs.units.push((unit, range(entry, 0)?)),
        }
    }
    Ok(costs)
}

fn range(field: YamlField<'_>, lowest: u64) -> Result<CostRange, Error> {
    if field.text().is_ok_and(|text| {
        text.split_once(['-', '–']).is_some_and(|(least, _)| least.trim().parse::<u64>().is_ok())
    }) {
        return Err(field.error("write a range as [least, most], like [200, 4000]"));
    }
    let ends = field.one_or_more().into_iter().map(|end| end.whole(lowest, MAX_COUNT));
    match ends.collect::<Result<Vec<_>, _>>()?[..] {
        [only] => Ok(CostRange::fixed(only)),
        [least, most] if least <= most => Ok(CostRange { least, most }),
        [most, least] => {
            Err(field.error(&format!("has its larger number first; write [{least}, {most}]")))
        }
        _ => {
            Err(field.error("needs a number, or two as [least, most], without commas inside them"))
        }
    }
}
