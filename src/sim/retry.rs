//! What a client does about a limit.

use super::random::Random;
use crate::limiter::{Rate, Span, keywords};
use crate::policy::{LimitResponse, LimitStatus};

keywords! {
    /// What a client does when it is refused, or to avoid that.
    Retry {
        None = "none",
        Immediate = "immediate",
        /// Waits as long as `Retry-After` says.
        RetryAfter = "retry-after",
        /// Doubles that wait with each attempt.
        Backoff = "backoff",
        /// Waits between `Retry-After` and twice the backoff.
        BackoffJitter = "backoff-jitter",
        /// Sends one request at a time, and slows down as `Remaining` falls.
        Paced = "paced",
        /// Keeps a copy of its buckets, and holds each attempt until the copy lets it pass.
        ClientBucket = "client-bucket",
    }
}

impl Retry {
    /// Whether it may send a request later than it wants to.
    pub(super) fn holds_back(self) -> bool {
        matches!(self, Self::Paced | Self::ClientBucket)
    }

    /// Whether it looks at the headers of a response that `passed`, or that didn't.
    #[inline]
    pub(super) fn reads_headers(self, passed: bool) -> bool {
        self == Self::Paced || !(passed || matches!(self, Self::None | Self::Immediate))
    }

    /// The wait after the refusal of the attempt numbered `attempt` from 1, unless it gives up.
    /// A response without `Retry-After` says that no wait will do.
    pub(super) fn wait(
        self,
        retry_after: Option<u64>,
        attempt: u32,
        random: &mut Random,
    ) -> Option<Span> {
        let told = retry_after.map(Span::from_seconds);
        let backoff = |told: Span| Span(u128::from(told.clamped()) << (attempt - 1).min(62));
        match self {
            Self::None => None,
            Self::Immediate => Some(Span::ZERO),
            Self::RetryAfter | Self::Paced | Self::ClientBucket => told,
            Self::Backoff => told.map(backoff),
            Self::BackoffJitter => told.map(|told| {
                let range = Span((2 * backoff(told).0).saturating_sub(told.0));
                Span(told.0 + u128::from(random.below(range.clamped())))
            }),
        }
    }
}

/// How long a paced client leaves before its next request, where tokens come at `rate`.
pub(super) fn pace(answer: &LimitResponse, rate: Rate, cost: u64) -> Span {
    let LimitStatus { capacity, remaining, .. } = answer.status;
    let spacing = match remaining {
        0 => answer.more_after,
        _ if 2 * remaining < capacity => {
            rate.time_for_drops(rate.drops(capacity) / i128::from(remaining))
        }
        _ => Span::ZERO,
    };
    spacing.max(rate.time_for(cost.saturating_sub(remaining)))
}
