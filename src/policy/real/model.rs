//! What a real limiter's options come to.

use super::{OptionTexts, OptionValues, RealLimit, RealLimiter};
use crate::limiter::{
    Algorithm, Invalid, Quota, Rate, Span, StateTable, Switches, WindowStart, fixed_window,
    token_bucket,
};

/// An algorithm with switches. Where the limiter has a rule of its own, they are the nearest, and
/// serve for words and pictures.
pub(crate) struct LimiterModel {
    pub algorithm: &'static Algorithm,
    pub quota: Quota,
    pub rule: Option<Box<dyn StateTable>>,
    pub departure: &'static str,
    pub zone: Option<String>,
}

impl LimiterModel {
    pub(super) fn new(algorithm: &'static Algorithm, quota: Quota) -> Self {
        Self { algorithm, quota, rule: None, departure: "", zone: None }
    }

    pub(super) fn window(
        algorithm: &'static Algorithm,
        limit: u64,
        window: Span,
    ) -> Result<Self, Invalid> {
        let quota = Quota::bucket(Rate::within(limit, window, true)?, limit);
        Ok(Self::new(algorithm, Quota { window, ..quota }))
    }

    /// The commonest kind: a fixed window that a first request starts, and that counts refusals.
    pub(super) fn counter(limit: u64, window: Span) -> Result<Self, Invalid> {
        let switches = Switches {
            window_start: WindowStart::FirstRequest,
            count_rejected: true,
            ..Switches::OFF
        };
        let model = Self::window(&fixed_window::ALGORITHM, limit, window)?.with(switches);
        Ok(model.departing("A key’s first request starts its window, not the clock, and refused requests are counted too."))
    }

    /// A token bucket of `size` that gains `tokens` in each `period`.
    pub(super) fn bucket(tokens: u64, period: Span, size: u64) -> Result<Self, Invalid> {
        Ok(Self::new(
            &token_bucket::ALGORITHM,
            Quota::bucket(Rate::within(tokens, period, true)?, size),
        ))
    }

    /// The same, where they come all at once.
    pub(super) fn stepped(tokens: u64, period: Span, size: u64) -> Result<Self, Invalid> {
        Ok(Self::bucket(tokens, period, size)?
            .with(Switches { refill_every: period, ..Switches::OFF }))
    }

    pub(super) fn with(self, switches: Switches) -> Self {
        Self { quota: self.quota.with(switches), ..self }
    }

    pub(super) fn blocking(self, block: Span) -> Self {
        let switches = Switches { block, ..self.quota.switches };
        self.with(switches)
    }

    pub(super) fn waiting(self, max_wait: Span) -> Self {
        Self { quota: Quota { max_wait, ..self.quota }, ..self }
    }

    pub(super) fn ruled_by(self, rule: impl FnOnce(&Quota) -> Box<dyn StateTable>) -> Self {
        Self { rule: Some(rule(&self.quota)), ..self }
    }

    pub(super) fn departing(self, departure: &'static str) -> Self {
        Self { departure, ..self }
    }
}

impl RealLimiter {
    /// The limiter with these options, and the algorithm and quota that they come to. A fault names its option.
    pub(crate) fn set(
        &'static self,
        texts: &OptionTexts,
    ) -> Result<(RealLimit, &'static Algorithm, Quota), Invalid> {
        let values = OptionValues::read(self.options, texts)?;
        let first = texts.0.first().map_or(self.options[0].name, |(name, _)| name);
        let LimiterModel { algorithm, quota, rule, departure, zone } = (self.model)(&values)
            .map_err(|fault| Invalid { setting: fault.setting.or(Some(first)), ..fault })?;
        if let Some((name, _)) = texts.0.iter().find(|(name, _)| !values.is_used(name)) {
            return Err(values.fault(name, "has no effect beside the other options; remove it"));
        }
        Ok((
            RealLimit { limiter: self, values, departure, changes: String::new(), zone, rule },
            algorithm,
            quota,
        ))
    }
}
