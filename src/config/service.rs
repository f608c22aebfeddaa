//! The `service` section.

use super::Error;
use super::fields::YamlField;
use crate::limiter::Span;
use crate::limiter::number::MAX_COUNT;
use crate::sim::{MAX_WORKERS, Service, ServiceTime};

const TIMES: &str = "like 50ms, [20ms, 80ms] or { mean: 50ms }";

pub fn read(section: YamlField<'_>) -> Result<Service, Error> {
    let fields = section.fields(&["workers", "time", "queue"])?;
    let missing = || section.error(&format!("needs the time that a request takes, {TIMES}"));
    let service = Service {
        workers: fields.whole("workers", 1, MAX_WORKERS.into())?.map(|workers| workers as u32),
        time: fields.optional("time", time)?.ok_or_else(missing)?,
        queue: fields.whole("queue", 0, MAX_COUNT)?,
    };
    Ok(service)
}

fn time(field: YamlField<'_>) -> Result<ServiceTime, Error> {
    let unreadable = || field.error(&format!("needs a duration, a range or a mean, {TIMES}"));
    if field.is_mapping() {
        return field
            .fields(&["mean"])?
            .parse("mean")?
            .map(ServiceTime::Mean)
            .ok_or_else(unreadable);
    }
    let ends = field.one_or_more().into_iter().map(YamlField::parse);
    match ends.collect::<Result<Vec<Span>, _>>()?[..] {
        [only] => Ok(ServiceTime::Between(only, only)),
        [least, most] if least <= most => Ok(ServiceTime::Between(least, most)),
        [most, least] => Err(field.error(&format!(
            "has its longer time first; write [{}, {}]",
            least.text(),
            most.text()
        ))),
        _ => Err(unreadable()),
    }
}
