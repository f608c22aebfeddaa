//! A limit's `limiter` and `options`.

use std::collections::BTreeMap;

use super::Error;
use super::fields::{YamlField, YamlMapping};
use crate::limiter::Invalid;
use crate::policy::real::{OptionTexts, RealLimiter};
use crate::policy::{Limit, LimitSpec, RealSpec};

/// `own` has the limit's other fields. A route takes the default's limiter, and takes its options
/// too unless it says anything of its own on how much may pass.
pub fn read(
    fields: &YamlMapping<'_>,
    own: &LimitSpec,
    default: Option<&RealSpec>,
) -> Result<Option<RealSpec>, Error> {
    let named = |name: &str| {
        (!name.eq_ignore_ascii_case("none")).then(|| RealLimiter::named(name)).transpose()
    };
    let limiter = fields.optional("limiter", |field| field.read(named))?;
    let default = default.filter(|_| own["concurrency"].is_none());
    let Some(limiter) = limiter.unwrap_or(default.map(|default| default.limiter)) else {
        return match fields.get("options") {
            Some(options) => {
                Err(options.error("need a limiter beside them, like limiter: express-rate-limit"))
            }
            None => Ok(None),
        };
    };
    let inherited = default.filter(|default| {
        default.limiter == limiter && own.given().all(|(field, _)| field.policy_only)
    });
    let mut inherited = inherited.and_then(|default| default.options.clone());
    // A route has buckets of its own.
    inherited.iter_mut().for_each(|options| options.set("zone", None));
    let options = fields.optional("options", |field| options(field, limiter))?;
    Ok(Some(RealSpec::new(limiter, options.or(inherited))))
}

fn options(field: YamlField<'_>, limiter: &RealLimiter) -> Result<OptionTexts, Error> {
    let mut texts = OptionTexts::default();
    for entry in field.entries()? {
        let option = limiter.option(entry.name).map_err(|fault| entry.key.error(fault.message))?;
        if texts.get(option.name).is_some() {
            return Err(entry.error("is given twice"));
        }
        let items = if option.kinds.len() > 1 { entry.one_or_more() } else { vec![entry] };
        let items = items.into_iter().map(YamlField::text).collect::<Result<Vec<_>, _>>()?;
        texts.set(option.name, Some(items.join(", ")));
    }
    Ok(texts)
}

/// A fault of a limit, at the field or the option that it names.
pub fn placed(fields: &YamlMapping<'_>, spec: &LimitSpec, fault: &Invalid) -> Error {
    let name = fault.setting.unwrap_or("rate");
    let field = name.replace('-', "_");
    let options =
        fields.get("options").filter(|_| spec.real.is_some() && fields.get(&field).is_none());
    match options.map(|options| {
        (
            options,
            options
                .entries()
                .into_iter()
                .flatten()
                .find(|entry| entry.name.eq_ignore_ascii_case(name)),
        )
    }) {
        Some((_, Some(option))) => option.error(&fault.message),
        Some((options, None)) => options.error(&format!("{name} {}", fault.message)),
        None => fields.error(&field, &fault.message),
    }
}

/// The first limit of each zone.
#[derive(Default)]
pub struct Zones(BTreeMap<(String, bool), Limit>);

impl Zones {
    /// Checks that a limit agrees with its zone on all that a zone has only one of.
    pub fn add(&mut self, limit: &Limit, fields: &YamlMapping<'_>) -> Result<(), Error> {
        let Some(zone) = limit.zone() else { return Ok(()) };
        let counts_places = limit.concurrency().is_some();
        let first = self.0.entry((zone.into(), counts_places)).or_insert_with(|| limit.clone());
        let shared = |limit: &Limit| (limit.quota.rate, limit.key, limit.unit.clone());
        if shared(first) == shared(limit) || (counts_places && first.key == limit.key) {
            return Ok(());
        } else if counts_places {
            return Err(
                fields.error("zone", "has another key elsewhere; give all its limits the same one")
            );
        }
        let problem = format!(
            "has {}, {}; give all its limits the same rate, key and unit",
            first.quota.rate,
            first.key.in_words()
        );
        Err(fields.error("options", &format!("the zone {}", Invalid::value(zone, &problem))))
    }
}
