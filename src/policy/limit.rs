//! One limit of a policy.

use std::sync::Arc;

use super::{Key, LIMIT_FIELDS, ResponseSettings};
use crate::limiter::number::greatest_common_divisor;
use crate::limiter::{Algorithm, Family, Limiter, Quota, Rate, Span, Time, keywords};

keywords! {
    /// Which requests a limit applies to: all, those that take its route, or those that match no
    /// route.
    LimitRole { Layer = "layer", Route = "route", Default = "default", }
}

/// One limit of a policy.
#[derive(Clone, Debug, PartialEq)]
pub struct Limit {
    /// A layer's name, a route as it is written, or `default`. In a list, a word in brackets follows.
    pub name: String,
    pub role: LimitRole,
    pub algorithm: &'static Algorithm,
    pub quota: Quota,
    pub key: Key,
    /// What it counts, in lower case. Without one, it charges a request's plain cost.
    pub unit: Option<Arc<str>>,
    /// False for a dry run.
    pub enforce: bool,
    pub reply: ResponseSettings,
}

impl Limit {
    /// An enforced default limit for each client, with the usual response.
    pub fn new(algorithm: &'static Algorithm, quota: Quota) -> Self {
        Self {
            name: LimitRole::Default.id().into(),
            role: LimitRole::Default,
            algorithm,
            quota,
            key: Key::Client,
            unit: None,
            enforce: true,
            reply: ResponseSettings::default(),
        }
    }

    /// One fresh bucket of it.
    pub fn limiter(&self) -> Limiter {
        Limiter::new(self.algorithm, &self.quota)
    }

    /// Its `burst` or `limit`.
    pub fn capacity(&self) -> u64 {
        self.limiter().capacity()
    }

    /// Whether it refuses a request of this cost however long that waits.
    pub(crate) fn never_passes(&self, cost: u64) -> bool {
        self.enforce && self.limiter().retry_after(Time::ZERO, cost).is_none()
    }

    /// The rate that it allows in the long run.
    pub fn rate(&self) -> Rate {
        let Quota { rate, limit, window, .. } = self.quota;
        match self.algorithm.family {
            Family::Bucket => rate,
            Family::Window => Rate::new(limit, window).unwrap_or(rate),
        }
    }

    /// Its rate as whole requests in whole seconds: the fewest that hold its capacity.
    pub(crate) fn whole_quota(&self) -> (u64, u64) {
        /// The largest integer of RFC 9651.
        const LARGEST: u128 = 999_999_999_999_999;
        let rate = self.rate();
        let (token, second) = (rate.drops(1) as u128, rate.drops_in(Span::SECOND) as u128);
        let common = greatest_common_divisor(token, second);
        let (quota, window) = (second / common, token / common);
        let times = u128::from(self.capacity()).div_ceil(quota).max(1);
        ((quota * times).min(LARGEST) as u64, (window * times).min(LARGEST) as u64)
    }

    /// "5/s: one every 200 ms, 300 in 60 s, plus a burst of 25, for each client".
    pub fn in_words(&self) -> String {
        self.describe(true)
    }

    /// The limit in words. Without `in_policy`, it is said as one limiter enforces it.
    pub fn describe(&self, in_policy: bool) -> String {
        let mut words = self.quota.in_words(self.algorithm, self.unit.as_deref());
        for field in &LIMIT_FIELDS {
            if (in_policy || !field.policy_only) && (field.applies)(self.algorithm) {
                words += &(field.clause)(self);
            }
        }
        words
    }
}
