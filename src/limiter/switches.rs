//! The four ways in which a limit can depart from its textbook algorithm.

use super::{Span, keywords};

keywords! {
    /// Where a fixed window begins.
    WindowStart {
        /// At a multiple of its length since clock zero.
        Clock = "clock",
        /// At a request that finds no window open.
        FirstRequest = "first-request",
    }
}

/// Each algorithm reads those that are for it, and ignores the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switches {
    /// For the fixed window.
    pub window_start: WindowStart,
    /// For windows: a rejected request is charged too.
    pub count_rejected: bool,
    /// For the token bucket: tokens come in steps this far apart, from the key's first request.
    /// Zero means continuously.
    pub refill_every: Span,
    /// A refusal shuts the key for this long, after which it starts fresh. Zero means not at all.
    pub block: Span,
}

impl Switches {
    /// The textbook's.
    pub const OFF: Self = Self {
        window_start: WindowStart::Clock,
        count_rejected: false,
        refill_every: Span::ZERO,
        block: Span::ZERO,
    };
}
