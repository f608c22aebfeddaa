//! The few ways in which an algorithm's state can be drawn.

use super::Span;

/// A limiter's state at one moment. Its floats are for drawing and decide nothing.
#[derive(Clone, Debug, PartialEq)]
pub enum Gauge {
    /// Tokens in a bucket, below zero while it lends on credit.
    Level { tokens: f64, capacity: u64 },
    /// Work that waits, in tokens, of which the first is being served.
    Queue { backlog: f64, places: u64 },
    /// Counts in adjoining windows, and the share of the current one that has gone by.
    Windows { previous: Option<u64>, current: u64, limit: u64, elapsed: f64 },
    /// The ages of (a sample of) the stored timestamps, as shares of the window.
    Timestamps { ages: Vec<f64>, used: u64, limit: u64 },
    /// How far a stored deadline is ahead of now, in tokens, and how far it may be.
    Deadline { ahead: f64, tolerance: u64 },
    /// The key is shut after a refusal: for how much longer, and what share of a block that is.
    Blocked { rest: Span, share: f64 },
}
