//! One limit of a policy.

use std::sync::Arc;

use super::real::RealLimit;
use super::{HeaderForm, Key, LIMIT_FIELDS, LimitField, LimitStatus, Response, ResponseSettings};
use crate::limiter::number::{counted, greatest_common_divisor};
use crate::limiter::{
    Algorithm, Limiter, Quota, Rate, Span, StateTable, Switches, Time, concurrency, keywords,
};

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
    /// The real limiter that enforces it. The algorithm and the quota are then the nearest to its rule.
    pub real: Option<Arc<RealLimit>>,
    /// Concurrency limits with one zone count their requests together.
    pub concurrency_zone: Option<Arc<str>>,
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
            real: None,
            concurrency_zone: None,
        }
    }

    /// The most requests in flight, if that is what it limits.
    pub fn concurrency(&self) -> Option<u64> {
        (*self.algorithm == concurrency::ALGORITHM).then_some(self.quota.limit)
    }

    /// The name under which it shares its state with other limits of its kind.
    pub(crate) fn zone(&self) -> Option<&str> {
        self.real.as_ref().map_or(self.concurrency_zone.as_deref(), |real| real.zone.as_deref())
    }

    /// Whether a field has an effect on it.
    pub(crate) fn uses_field(&self, field: &LimitField) -> bool {
        let is_about_rate = !field.policy_only || field.id == "unit";
        (field.applies)(self.algorithm) && !(is_about_rate && self.concurrency().is_some())
    }

    /// One fresh bucket of it.
    pub fn limiter(&self) -> Limiter {
        Limiter::of(self.states())
    }

    /// An empty table of its buckets.
    pub(crate) fn states(&self) -> Box<dyn StateTable> {
        self.real
            .as_ref()
            .and_then(|real| real.rule.clone())
            .unwrap_or_else(|| self.algorithm.states(&self.quota))
    }

    /// Whether both are sure to decide alike.
    pub(crate) fn has_rule_of(&self, other: &Self) -> bool {
        let own_rule = |limit: &Self| limit.real.clone().filter(|real| real.rule.is_some());
        (self.algorithm, self.quota, own_rule(self))
            == (other.algorithm, other.quota, own_rule(other))
    }

    /// The status of its refusals, unless its `response` gives one.
    pub(crate) fn usual_status(&self) -> u16 {
        self.real.as_ref().map_or(ResponseSettings::default().status, |real| real.limiter.status)
    }

    /// The same numbers without what a real limiter adds to them. Another limit stays as it is.
    #[must_use]
    pub fn textbook(&self) -> Self {
        if self.real.is_none() {
            return self.clone();
        }
        let status = if self.reply.status == self.usual_status() {
            ResponseSettings::default().status
        } else {
            self.reply.status
        };
        let quota = Quota { max_wait: Span::ZERO, ..self.quota.with(Switches::OFF) };
        Self {
            quota,
            real: None,
            reply: ResponseSettings { status, ..self.reply.clone() },
            ..self.clone()
        }
    }

    /// Its real limiter's name, or else its algorithm's.
    pub fn title(&self) -> &'static str {
        self.real.as_ref().map_or(self.algorithm.title, |real| real.limiter.title)
    }

    /// The response to a request at `now`, since the Unix epoch. The IETF's form needs `more_after`.
    pub fn response(
        &self,
        status: &LimitStatus,
        now: Time,
        form: HeaderForm,
        more_after: Span,
    ) -> Response {
        match (form, &self.real) {
            (HeaderForm::Ietf, _) => {
                let quota = match (self.concurrency(), self.whole_quota()) {
                    (Some(places), _) => format!("q={places};qu=\"concurrent-requests\""),
                    (None, (quota, window)) => format!("q={quota};w={window}"),
                };
                self.reply.response(status, status.ietf_headers(&self.name, &quota, more_after))
            }
            (HeaderForm::XRateLimit, None) => {
                self.reply.response(status, status.headers(self.reply.header.as_deref()))
            }
            (HeaderForm::XRateLimit, Some(real)) => {
                self.reply.as_sent(status, real.headers(status, now))
            }
        }
    }

    /// Whether its responses say how much of a rate remains.
    pub(crate) fn tells_remaining(&self) -> bool {
        self.concurrency().is_none()
            && self.real.as_ref().is_none_or(|real| {
                real.limiter.headers.iter().any(|header| header.0.ends_with("Remaining"))
            })
    }

    /// The seconds that a refusal's `Retry-After` gives, or `None` if it says that no wait will do.
    /// Where a real limiter sends none, a client waits for `otherwise`.
    pub(crate) fn told_to_wait(&self, status: &LimitStatus, otherwise: u64) -> Option<u64> {
        match (&self.real, self.reply.retry_after) {
            (Some(real), None) => {
                real.header("Retry-After", status).map_or(Some(otherwise), |told| told.parse().ok())
            }
            _ => self.reply.retry_after_seconds(status.retry_after),
        }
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
        self.quota.long_run(self.algorithm)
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
        let mut words = match self.concurrency() {
            Some(places) => format!("At most {} in flight", counted(places, "request")),
            None => self.quota.in_words(self.algorithm, self.unit.as_deref()),
        };
        for field in &LIMIT_FIELDS {
            if (in_policy || !field.policy_only) && self.uses_field(field) {
                words += &(field.clause)(self);
            }
        }
        words
    }
}
