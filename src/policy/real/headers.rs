//! The headers that real limiters send.

use super::RealLimit;
use crate::limiter::{Span, Time};
use crate::policy::LimitStatus;

/// A header's name, and its value for a request at some time since the Unix epoch, if it is sent.
pub(crate) type HeaderRule = (&'static str, fn(&LimitStatus, Time, &RealLimit) -> Option<String>);

pub(super) fn seconds(span: Span) -> String {
    crate::policy::response::seconds(span).to_string()
}

pub(super) const LIMIT: HeaderRule =
    ("X-RateLimit-Limit", |status, _, _| Some(status.capacity.to_string()));
pub(super) const REMAINING: HeaderRule =
    ("X-RateLimit-Remaining", |status, _, _| Some(status.remaining.to_string()));
/// In seconds from now.
pub(super) const RESET: HeaderRule =
    ("X-RateLimit-Reset", |status, _, _| Some(seconds(status.full_after)));
pub(super) const RETRY_AFTER: HeaderRule = ("Retry-After", |status, _, _| {
    status.refused.then(|| seconds(status.retry_after.unwrap_or(status.full_after)))
});

impl RealLimit {
    /// The headers of a response at `now`, since the Unix epoch.
    pub(crate) fn headers(&self, status: &LimitStatus, now: Time) -> Vec<(String, String)> {
        let sent =
            |(name, value): &HeaderRule| Some((String::from(*name), value(status, now, self)?));
        self.limiter.headers.iter().filter_map(sent).collect()
    }

    /// The value of one header, if it is sent.
    pub(crate) fn header(&self, name: &str, status: &LimitStatus) -> Option<String> {
        self.limiter.headers.iter().find(|header| header.0 == name)?.1(status, Time::ZERO, self)
    }
}
