//! The HTTP response that a client sees.
//!
//! The gate links this, so this file keeps to integers and strings.

use std::fmt;
use std::sync::Arc;

use crate::limiter::{Amount, Decision, Outcome, Span};

const LIMIT: &str = "X-RateLimit-Limit";
const REMAINING: &str = "X-RateLimit-Remaining";
const RESET: &str = "X-RateLimit-Reset";
const RETRY_AFTER: &str = "Retry-After";
const CONTENT_TYPE: &str = "Content-Type";

/// The headers whose names a limit's own `header` may not take.
pub(crate) const RESERVED_HEADERS: [&str; 4] = [LIMIT, RESET, RETRY_AFTER, CONTENT_TYPE];

/// The `error` in the usual body.
pub(crate) const EXCEEDED: &str = "RateLimitExceeded";

type Headers = Vec<(String, String)>;

/// Which headers tell a client about its limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HeaderForm {
    #[default]
    XRateLimit,
    /// `RateLimit-Policy` and `RateLimit`, from the IETF's draft.
    Ietf,
}

/// Where a client stands with one limit after a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LimitStatus {
    pub refused: bool,
    pub capacity: u64,
    pub remaining: u64,
    /// The same, unrounded.
    pub left: Amount,
    pub full_after: Span,
    /// The true wait of a refused request, unless it can never pass.
    pub retry_after: Option<Span>,
}

/// What a limit's `header` and `response` settings change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResponseSettings {
    /// Stands in for `X-RateLimit-Remaining`. It must be a valid header name.
    pub header: Option<Arc<str>>,
    pub status: u16,
    /// JSON text.
    pub body: Option<Arc<str>>,
    /// The body's own `retry_after` in seconds, which is sent whatever the true wait is.
    pub retry_after: Option<u64>,
}

/// A status, headers and a body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    /// JSON for a rejection; empty for a request that passed, which the service answers.
    pub body: String,
    /// To show beside a `Retry-After` that was set in the policy: "The true wait is 100 ms."
    pub true_wait: Option<String>,
}

impl LimitStatus {
    /// After a decision on this cost, by a limiter of this capacity.
    pub fn of(decision: &Decision, cost: u64, capacity: u64) -> Self {
        let Decision { outcome, had, remaining, full_after, retry_after, .. } = *decision;
        let refused = outcome == Outcome::Rejected;
        Self {
            refused,
            capacity,
            remaining,
            left: had.less(if refused { 0 } else { cost }),
            full_after,
            retry_after,
        }
    }
    pub(super) fn headers(&self, remaining_name: Option<&str>) -> Headers {
        vec![
            header(LIMIT, self.capacity),
            header(remaining_name.unwrap_or(REMAINING), self.remaining),
            header(RESET, seconds(self.full_after)),
        ]
    }

    pub(super) fn ietf_headers(&self, name: &str, quota: &str, more_after: Span) -> Headers {
        let name = structured_string(name);
        let policy = format!("{name};{quota}");
        let state = format!("{name};r={};t={}", self.remaining, seconds(more_after));
        vec![("RateLimit-Policy".into(), policy), ("RateLimit".into(), state)]
    }
}

impl Default for ResponseSettings {
    fn default() -> Self {
        Self { header: None, status: 429, body: None, retry_after: None }
    }
}

impl ResponseSettings {
    /// The seconds in `Retry-After`, for a refused request with this true wait.
    pub(crate) fn retry_after_seconds(&self, wait: Option<Span>) -> Option<u64> {
        self.retry_after.or(wait.map(|wait| seconds(wait).max(1)))
    }

    pub(crate) fn response(&self, status: &LimitStatus, headers: Headers) -> Response {
        let wait = self.retry_after_seconds(status.retry_after);
        self.applied(status, Response::usual(status.refused, wait, headers))
    }

    /// With a real limiter's headers, and no others but those that these settings ask for.
    pub(crate) fn as_sent(&self, status: &LimitStatus, mut headers: Headers) -> Response {
        for (name, _) in headers.iter_mut().filter(|(name, _)| name == REMAINING) {
            *name = self.header.as_deref().unwrap_or(REMAINING).into();
        }
        if let Some(wait) = self.retry_after.filter(|_| status.refused) {
            headers.retain(|(name, _)| name != RETRY_AFTER);
            headers.push(header(RETRY_AFTER, wait));
        }
        self.applied(status, Response { headers, ..Response::bare(200) })
    }

    fn applied(&self, status: &LimitStatus, mut response: Response) -> Response {
        if status.refused {
            response.status = self.status;
            if let Some(body) = &self.body {
                response.body = body.as_ref().into();
            }
            response.true_wait = self.retry_after.map(|_| match status.retry_after {
                Some(wait) => format!("The true wait is {wait}."),
                None => "No wait is long enough for this request.".into(),
            });
        }
        response
    }
}

impl Response {
    /// The response of one limit with the usual headers and body.
    pub fn plain(decision: &Decision, capacity: u64) -> Self {
        let status = LimitStatus::of(decision, 0, capacity);
        ResponseSettings::default().response(&status, status.headers(None))
    }

    /// A response that no limit had a say in.
    pub fn bare(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: String::new(), true_wait: None }
    }

    fn usual(refused: bool, wait: Option<u64>, headers: Headers) -> Self {
        if !refused {
            return Self { headers, ..Self::bare(200) };
        }
        let message = match wait {
            Some(wait) => format!("Too many requests. Try again in {wait} s."),
            None => "This request costs more than the limit ever allows.".into(),
        };
        Self { headers, ..Self::bare(429) }.with_error(EXCEEDED, &message, wait)
    }

    /// Adds `Retry-After` and a body. `error` and `message` must need no escaping in JSON.
    pub(crate) fn with_error(mut self, error: &str, message: &str, wait: Option<u64>) -> Self {
        self.headers.extend(wait.map(|wait| header(RETRY_AFTER, wait)));
        self.headers.push((CONTENT_TYPE.into(), "application/json".into()));
        let wait = wait.map_or("null".into(), |wait| wait.to_string());
        self.body = format!(
            "{{\n  \"error\": \"{error}\",\n  \"message\": \"{message}\",\n  \"retry_after\": {wait}\n}}"
        );
        self
    }

    /// "HTTP/1.1 429 Too Many Requests".
    fn status_line(&self) -> String {
        let reason = match self.status {
            200 => " OK",
            400 => " Bad Request",
            402 => " Payment Required",
            403 => " Forbidden",
            429 => " Too Many Requests",
            500 => " Internal Server Error",
            503 => " Service Unavailable",
            _ => "",
        };
        format!("HTTP/1.1 {}{reason}", self.status)
    }

    /// The value of a header, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }
}

/// The status line, the headers and any body, as they are shown.
impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.status_line())?;
        for (name, value) in &self.headers {
            write!(f, "\n{name}: {value}")?;
        }
        if self.body.is_empty() { Ok(()) } else { write!(f, "\n\n{}", self.body) }
    }
}

fn header(name: &str, value: u64) -> (String, String) {
    (name.into(), value.to_string())
}

pub(super) fn seconds(span: Span) -> u64 {
    u64::try_from(span.whole_seconds()).unwrap_or(u64::MAX)
}

/// A string of RFC 9651, which holds only printable ASCII; other bytes are percent-encoded.
fn structured_string(text: &str) -> String {
    let mut quoted = String::from('"');
    for byte in text.bytes() {
        match byte {
            b'"' | b'\\' => quoted.extend(['\\', byte.into()]),
            b' '..=b'~' => quoted.push(byte.into()),
            _ => quoted += &format!("%{byte:02X}"),
        }
    }
    quoted + "\""
}
