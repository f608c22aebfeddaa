//! A real limiter as it is written: by its own options, or by a limit to come near.

use std::sync::Arc;

use super::real::{LimiterOption, OptionTexts, RealLimiter, WantedLimit};
use super::{LIMIT_FIELDS, Limit, LimitSpec};
use crate::limiter::{ALGORITHMS, Family, Invalid, fixed_window};

const OPTION: &str = "options.";

/// The `limiter` and the `options` of a limit.
#[derive(Clone, Debug)]
pub struct RealSpec {
    pub limiter: &'static RealLimiter,
    /// Without them, the limit's other fields say what is wanted.
    pub options: Option<OptionTexts>,
    /// A pointer, so that only a download that makes one of these holds what reads it.
    pub(super) read: fn(&Self, &LimitSpec) -> Result<Limit, Invalid>,
}

impl PartialEq for RealSpec {
    fn eq(&self, other: &Self) -> bool {
        self.limiter == other.limiter && self.options == other.options
    }
}

impl Eq for RealSpec {}

impl RealSpec {
    /// A limiter with these options, or with the nearest.
    pub fn new(limiter: &'static RealLimiter, options: Option<OptionTexts>) -> Self {
        Self { limiter, options, read: Self::limit }
    }

    /// The limiter that an address names, with the options that it gives as `options.NAME`.
    pub fn from_query(query: &[(String, String)]) -> Result<Option<Self>, Invalid> {
        let named =
            query.iter().rfind(|(name, _)| name == "limiter").map(|(_, id)| RealLimiter::named(id));
        let mut spec = named
            .transpose()
            .map_err(|fault| fault.of("limiter"))?
            .map(|limiter| Self::new(limiter, None));
        for (name, text) in query {
            if let Some(name) = name.strip_prefix(OPTION) {
                let spec =
                    spec.as_mut().ok_or_else(|| Invalid::new("need a limiter").of("options"))?;
                spec.options
                    .get_or_insert_default()
                    .set(spec.limiter.option(name)?.name, Some(text.clone()));
            }
        }
        Ok(spec)
    }

    /// Whether [`from_query`](Self::from_query) reads this name.
    pub fn is_in_query(name: &str) -> bool {
        name == "limiter" || name.starts_with(OPTION)
    }

    /// Its part of an address.
    pub fn query(&self) -> Vec<(String, String)> {
        let options = self.options.iter().flat_map(|options| &options.0);
        let options = options.map(|(name, text)| (format!("{OPTION}{name}"), text.clone()));
        [("limiter".into(), self.limiter.id.into())].into_iter().chain(options).collect()
    }

    fn limit(&self, spec: &LimitSpec) -> Result<Limit, Invalid> {
        let own = spec.given().find(|(field, _)| !field.policy_only);
        match (&self.options, own) {
            (Some(_), Some((field, _))) => {
                Err(Invalid::new("can't stand beside options; give one or the other").of(field.id))
            }
            (None, Some(_)) => {
                let (mut wanted, by_algorithm) = (spec.textbook()?, spec["algorithm"].is_some());
                if !by_algorithm && spec.written_as() == Family::Window {
                    wanted.algorithm = &fixed_window::ALGORITHM;
                }
                wanted.nearest(self.limiter, by_algorithm)
            }
            (options, None) => {
                spec.fields()?.0.set_to(self.limiter, &options.clone().unwrap_or_default())
            }
        }
    }
}

impl Limit {
    pub(super) fn set_to(
        mut self,
        limiter: &'static RealLimiter,
        options: &OptionTexts,
    ) -> Result<Self, Invalid> {
        let real;
        (real, self.algorithm, self.quota) = limiter.set(options)?;
        (self.real, self.reply.status) = (Some(Arc::new(real)), limiter.status);
        Ok(self)
    }

    fn nearest(&self, limiter: &'static RealLimiter, by_algorithm: bool) -> Result<Self, Invalid> {
        let wanted = self.wanted();
        let mut limit =
            self.clone().set_to(limiter, &(limiter.nearest)(&wanted)).map_err(|fault| {
                Invalid::new(format!("{} has no options near this limit ({fault})", limiter.title))
                    .of("limiter")
            })?;
        let changes = wanted.changes(&limit.wanted(), by_algorithm);
        limit.real.iter_mut().for_each(|real| Arc::make_mut(real).changes.clone_from(&changes));
        Ok(limit)
    }

    pub(crate) fn wanted(&self) -> WantedLimit {
        WantedLimit { algorithm: self.algorithm, quota: self.quota }
    }

    /// This limit as near as a real limiter comes to it. One that is that limiter's, or is on
    /// concurrency, stays as it is.
    pub fn in_limiter(&self, limiter: &'static RealLimiter) -> Result<Self, Invalid> {
        match &self.real {
            Some(real) if real.limiter == limiter => Ok(self.clone()),
            None if self.concurrency().is_some() => Ok(self.clone()),
            _ => self.textbook().nearest(limiter, true),
        }
    }
}

impl LimitSpec {
    /// Has another real limiter, or none, come near the `running` limit, which this was read as.
    pub fn choose_limiter(&mut self, running: &Limit, limiter: Option<&'static RealLimiter>) {
        if self.real.as_ref().is_some_and(|real| real.options.is_some()) {
            self.rewrite(&running.textbook());
        }
        self.real = limiter.map(|limiter| RealSpec::new(limiter, None));
    }

    /// Sets one option of the `running` limit's real limiter as a control does. Where that
    /// picks another of its modes, the options of the old one give way to those of the new.
    pub fn edit_option(
        &mut self,
        running: &Limit,
        option: &'static LimiterOption,
        text: Option<String>,
    ) {
        if self.real.as_ref().is_none_or(|real| real.options.is_none()) {
            self.rewrite(running);
        }
        let Some(RealSpec { limiter, options: Some(options), .. }) = &mut self.real else { return };
        // Lists stand in place of each other.
        let is_list = |option: &&LimiterOption| option.kinds.len() > 1;
        limiter
            .options
            .iter()
            .filter(|other| is_list(other) && is_list(&option) && text.is_some())
            .for_each(|other| options.set(other.name, None));
        options.set(option.name, text);
        let near = ALGORITHMS
            .map(|algorithm| (limiter.nearest)(&WantedLimit { algorithm, ..running.wanted() }));
        for _ in limiter.options.iter().filter(|_| option.is_choice()) {
            match limiter
                .set(options)
                .err()
                .and_then(|fault| fault.setting)
                .filter(|&name| name != option.name)
            {
                Some(name) if options.get(name).is_some() => options.set(name, None),
                Some(name) => {
                    options.set(name, near.iter().find_map(|near| near.get(name)).map(String::from))
                }
                None => break,
            }
        }
    }

    /// Writes `limit` by its real limiter's options, or by its textbook fields if it has none.
    /// What only a policy reads stays as it is.
    fn rewrite(&mut self, limit: &Limit) {
        let written = Self::of(limit, &Self::default());
        for field in LIMIT_FIELDS.iter().filter(|field| !field.policy_only) {
            self[field.id].clone_from(&written[field.id]);
        }
        self.real = written.real;
    }
}
