//! A limit as it is written: the text of each of its fields.

use std::ops::{Index, IndexMut};

use super::{LIMIT_FIELDS, Limit, LimitField, RealSpec, read_unit};
use crate::limiter::{Algorithm, Family, Invalid, Quota, Rate, Settings};

/// The text of each field of a limit that was given, indexed by the field's id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LimitSpec {
    texts: [Option<String>; LIMIT_FIELDS.len()],
    pub real: Option<RealSpec>,
}

impl LimitSpec {
    /// The fields that were given, in order.
    pub fn given(&self) -> impl Iterator<Item = (&'static LimitField, &str)> {
        LIMIT_FIELDS
            .iter()
            .zip(&self.texts)
            .filter_map(|(field, text)| Some((field, text.as_deref()?)))
    }

    /// The limit, or the first fault, which names its field or its real limiter's option.
    pub fn limit(&self) -> Result<Limit, Invalid> {
        self.real.as_ref().map_or_else(|| self.textbook(), |real| (real.read)(real, self))
    }

    /// The limit without its real limiter.
    pub(super) fn textbook(&self) -> Result<Limit, Invalid> {
        let (mut limit, settings) = self.fields()?;
        if limit.concurrency().is_some() {
            return Ok(limit);
        }
        limit.quota = settings
            .quota_within(limit.algorithm, limit.unit.is_some())?
            .with(limit.quota.switches);
        Ok(limit)
    }

    /// Each field's value: those that make a quota in the settings, and the others in the limit.
    pub(super) fn fields(&self) -> Result<(Limit, Settings), Invalid> {
        let (mut limit, mut settings) = (Self::unset(), Settings::default());
        // The bound on the rate follows from it.
        limit.unit = self["unit"].as_deref().and_then(|unit| read_unit(unit).ok()?);
        for (field, text) in self.given() {
            (field.read)(text, &mut limit, &mut settings).map_err(|fault| fault.of(field.id))?;
        }
        Ok((limit, settings))
    }

    /// The first field that is given a value, but has no effect on the algorithm of `limit`, which this was read as.
    pub(crate) fn ineffective_field(&self, limit: &Limit) -> Option<&'static LimitField> {
        let is_idle = |field: &&LimitField| {
            !(field.applies)(limit.algorithm) && (field.show)(limit) != (field.show)(&Self::unset())
        };
        self.given().map(|(field, _)| field).find(is_idle).filter(|_| limit.real.is_none())
    }

    /// A limit in which every field that has a default is at it.
    pub(crate) fn unset() -> Limit {
        Limit::new(Algorithm::DEFAULT, Quota::bucket(Rate::FASTEST, 1))
    }

    /// The fewest fields that give `limit`, where those left out are inherited from `parent`.
    pub fn of(limit: &Limit, parent: &Self) -> Self {
        let inherited = parent.limit().unwrap_or_else(|_| Self::unset());
        let mut spec = Self::default();
        for field in LIMIT_FIELDS.iter().filter(|field| limit.uses_field(field)) {
            let text = (field.show)(limit);
            spec[field.id] = (text != (field.show)(&inherited)).then_some(text);
        }
        if let Some(places) = limit.concurrency() {
            spec["concurrency"] = Some(places.to_string());
            spec["zone"] = limit.zone().map(String::from);
            return spec;
        }
        if let Some(real) = &limit.real {
            LIMIT_FIELDS
                .iter()
                .filter(|field| !field.policy_only)
                .for_each(|field| spec[field.id] = None);
            spec.real = Some(RealSpec::new(real.limiter, Some(real.values.given.clone())));
            return spec;
        }
        let forms = |limit: &Limit| (limit.quota.as_bucket(), limit.quota.as_window());
        for family in [limit.algorithm.family, Family::Window, Family::Bucket] {
            spec.use_pair(family, limit);
            if spec.inherit(parent).limit().is_ok_and(|read| forms(&read) == forms(limit)) {
                return spec;
            }
        }
        spec["window"] = Some(limit.quota.window.text());
        spec
    }

    /// The family whose pair of settings it is written with.
    pub(crate) fn written_as(&self) -> Family {
        if self["limit"].is_some() { Family::Window } else { Family::Bucket }
    }

    /// Writes `limit` with the pair of settings of `family`, and removes the other pair.
    pub(crate) fn use_pair(&mut self, family: Family, limit: &Limit) {
        for field in LIMIT_FIELDS.iter().filter(|field| field.pair.is_some()) {
            self[field.id] = (field.pair == Some(family)).then(|| (field.show)(limit));
        }
    }

    /// Takes the fields that it lacks from `parent`. Its own `limit` sets aside an inherited `rate`
    /// and `burst`, and they an inherited `limit`. Any of them and `concurrency` set each other aside.
    #[must_use]
    pub(crate) fn inherit(&self, parent: &Self) -> Self {
        let by_rate = self["rate"].is_some() || self["burst"].is_some();
        let mut spec = self.clone();
        let has_options = self.real.as_ref().is_some_and(|real| real.options.is_some());
        for (field, text) in parent.given() {
            let set_aside = (has_options && !field.policy_only)
                || field.id == "zone"
                || (field.id == "concurrency"
                    && (by_rate || self["limit"].is_some() || self.real.is_some()))
                || (self["concurrency"].is_some() && (!field.policy_only || field.id == "unit"))
                || (field.id == "limit" && by_rate)
                || (field.pair == Some(Family::Bucket) && self["limit"].is_some());
            if !set_aside {
                spec[field.id].get_or_insert_with(|| text.into());
            }
        }
        spec
    }
}

fn position(id: &str) -> usize {
    LIMIT_FIELDS.iter().position(|field| field.id == id).unwrap_or(usize::MAX)
}

/// Panics if no field has this id.
impl Index<&str> for LimitSpec {
    type Output = Option<String>;

    fn index(&self, id: &str) -> &Option<String> {
        &self.texts[position(id)]
    }
}

impl IndexMut<&str> for LimitSpec {
    fn index_mut(&mut self, id: &str) -> &mut Option<String> {
        &mut self.texts[position(id)]
    }
}
