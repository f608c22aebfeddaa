//! What nginx sends to a request that it refuses.

use super::label;
use super::nginx_variables::{LONGEST_PARAMETER, quoted};
use crate::limiter::{Amount, Span};
use crate::policy::real::whole_rate;
use crate::policy::{Limit, LimitStatus, ResponseSettings};

#[derive(PartialEq)]
pub struct RefusalPage {
    pub status: u16,
    retry_after: u64,
    /// Quoted for nginx.
    body: String,
}

impl RefusalPage {
    pub fn new(limit: &Limit, wait: Span, caveats: &mut Vec<String>) -> Self {
        let status = LimitStatus {
            refused: true,
            capacity: 0,
            remaining: 0,
            left: Amount::left(0, 0),
            full_after: wait,
            retry_after: Some(wait),
        };
        let reply = &limit.reply;
        let mut body = reply.body.as_deref().map(inline);
        if body.take_if(|body| body.len() > LONGEST_PARAMETER).is_some() {
            let problem =
                "has a body that is too long for nginx's return, and sends the usual one.";
            caveats.push(format!("{} {problem}", label(limit)));
        }
        let usual =
            || ResponseSettings { body: None, ..reply.clone() }.response(&status, Vec::new());
        Self {
            status: reply.status,
            retry_after: reply.retry_after_seconds(Some(wait)).unwrap_or_default(),
            body: body.unwrap_or_else(|| inline(&usual().body)),
        }
    }

    pub fn location(&self, number: usize) -> String {
        let Self { status, retry_after, body } = self;
        format!(
            "
    location @ratelab_refused_{number} {{
        types {{ }}
        default_type application/json;
        add_header Retry-After {retry_after} always;
        return {status} {body};
    }}
"
        )
    }
}

/// How long a token takes in nginx, which cuts its rate to thousandths of a request a second.
pub fn token_time(limit: &Limit) -> Span {
    if limit.concurrency().is_some() {
        return Span::SECOND;
    }
    let (count, period) = whole_rate(&limit.wanted());
    Span::from_millis(1_000_000u64.div_ceil(count * 1000 / period.whole_seconds() as u64))
}

/// JSON as one parameter. Of a body that is too long, only enough is read to show that.
fn inline(json: &str) -> String {
    let letters = json.lines().flat_map(|line| line.trim_start().chars());
    // A dollar sign would start a variable. In JSON it is always inside a string.
    quoted(&letters.take(LONGEST_PARAMETER).collect::<String>().replace('$', "\\u0024"))
}
