//! One limit as it is typed into Replay's form, for those who have no scenario file.

use crate::config::write_policy;
use crate::limiter::{Algorithm, Family, Invalid};
use crate::policy::{LIMIT_FIELDS, Limit, LimitField, LimitSpec, Policy, RealSpec};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuickLimit(LimitSpec);

impl Default for QuickLimit {
    fn default() -> Self {
        let mut spec = LimitSpec::default();
        (spec["rate"], spec["burst"]) = (Some("2/s".into()), Some("12".into()));
        Self(spec)
    }
}

/// The fields of the form and of its address.
fn fields() -> impl Iterator<Item = &'static LimitField> {
    LIMIT_FIELDS.iter().filter(|field| !field.policy_only || field.id == "key")
}

fn is_main(field: &LimitField) -> bool {
    field.pair.is_some() || ["algorithm", "key"].contains(&field.id)
}

impl QuickLimit {
    /// The fields that give `limit`.
    pub fn of(limit: &Limit) -> Self {
        Self(LimitSpec::of(limit, &LimitSpec::default()))
    }

    /// The limit that an address gives, with its real limiter, or `None` if it names no part of one.
    pub fn from_query<'a>(
        get: impl Fn(&str) -> Option<&'a str>,
        real: Option<RealSpec>,
    ) -> Option<Self> {
        let mut spec = LimitSpec::default();
        fields().for_each(|field| spec[field.id] = get(field.id).map(String::from));
        spec.real = real;
        if spec.given().next().is_none() {
            spec.real.as_ref()?;
        }
        if spec.written_as() == Family::Window {
            spec["window"].get_or_insert_default();
        }
        let sized = spec.given().any(|(field, _)| field.pair.is_some());
        Some(Self(if sized { spec } else { spec.inherit(&Self::default().0) }))
    }

    pub fn query(&self) -> Vec<(String, String)> {
        let fields = self.0.given().map(|(field, text)| (field.id.into(), text.into()));
        self.0.real.iter().flat_map(RealSpec::query).chain(fields).collect()
    }

    pub fn spec(&self) -> &LimitSpec {
        &self.0
    }

    /// Makes a change that starts from a sound limit: this one, or else `last`.
    pub fn revise(&mut self, last: &Limit, change: &dyn Fn(&mut LimitSpec, &Limit)) {
        let running = self.limit().unwrap_or_else(|_| last.clone());
        change(&mut self.0, &running);
    }

    fn algorithm(&self) -> &'static Algorithm {
        let named = self.0["algorithm"].as_deref().and_then(|name| Algorithm::named(name).ok());
        named.unwrap_or(Algorithm::DEFAULT)
    }

    /// The fields that have a control: of the two pairs, the one that its algorithm reads. A real
    /// limiter has its options instead.
    pub fn controls(&self) -> Vec<&'static LimitField> {
        self.own_fields().filter(|field| is_main(field)).collect()
    }

    /// Those that are one step away.
    pub fn more_controls(&self) -> Vec<&'static LimitField> {
        self.own_fields().filter(|field| !is_main(field)).collect()
    }

    fn own_fields(&self) -> impl Iterator<Item = &'static LimitField> {
        let algorithm = self.algorithm();
        let suits = move |field: &LimitField| {
            field.pair.is_none_or(|of| of == algorithm.family) && (field.applies)(algorithm)
        };
        fields().filter(move |field| field.policy_only || (self.0.real.is_none() && suits(field)))
    }

    /// What was typed into a field, or else what follows from the others.
    pub fn shown(&self, field: &LimitField) -> String {
        match (&self.0[field.id], self.limit()) {
            (Some(typed), _) if field.pair.is_some() => typed.clone(),
            // A window that follows from a rate is seldom round.
            (_, Ok(limit)) if field.id == "window" => limit.quota.window.to_string(),
            (_, Ok(limit)) => (field.show)(&limit),
            (typed, Err(_)) => typed.clone().unwrap_or_default(),
        }
    }

    /// Changes one field, and keeps the others as they are shown.
    pub fn edit(&mut self, edited: &LimitField, text: String) {
        let before = self.clone();
        for field in fields().filter(|field| field.pair.and(edited.pair).is_some()) {
            self.0[field.id] = (field.pair == edited.pair).then(|| before.shown(field));
        }
        let is_default = edited.pair.is_none()
            && (text.trim().is_empty() || text == (edited.show)(&LimitSpec::unset()));
        self.0[edited.id] = (!is_default).then_some(text);
    }

    fn limit(&self) -> Result<Limit, Invalid> {
        let mut spec = self.0.clone();
        spec["burst"].take_if(|burst| burst.trim().is_empty());
        spec.limit()
    }

    /// The text of a scenario whose policy is this limit.
    pub fn scenario(&self) -> Result<String, Invalid> {
        Ok(write_policy(&Policy::new(vec![self.limit()?])))
    }

    /// What had to change, if a real limiter only comes near it.
    pub fn changes(&self) -> String {
        self.limit().ok().and_then(|limit| limit.real).map_or_default(|real| real.changes.clone())
    }
}
