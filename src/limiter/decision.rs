//! What a limiter says about a request.

use std::fmt;
use std::ops::{Index, IndexMut};

use super::number::decimal;
use super::{Span, keywords};

keywords! {
    /// What became of a request. One that is delayed passes after a wait.
    Outcome { Accepted = "accepted", Delayed = "delayed", Rejected = "rejected", }
}

/// The part of a decision that is cheap to find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    Delayed(Span),
    Rejected,
}

impl Verdict {
    /// Accepted if it passes, and else rejected.
    #[inline(always)]
    pub fn pass_if(passes: bool) -> Self {
        if passes { Self::Accepted } else { Self::Rejected }
    }

    /// Without its delay.
    #[inline(always)]
    pub fn outcome(self) -> Outcome {
        match self {
            Self::Accepted => Outcome::Accepted,
            Self::Delayed(_) => Outcome::Delayed,
            Self::Rejected => Outcome::Rejected,
        }
    }

    /// Whether it is accepted or delayed.
    #[inline(always)]
    pub fn passes(self) -> bool {
        !matches!(self, Self::Rejected)
    }

    /// Zero unless it is delayed.
    #[inline(always)]
    pub fn delay(self) -> Span {
        if let Self::Delayed(delay) = self { delay } else { Span::ZERO }
    }
}

/// A verdict with its reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub outcome: Outcome,
    /// The wait before it passes, rounded up to a nanosecond.
    pub delay: Span,
    /// What was there when the request came.
    pub had: Amount,
    /// Whole units left after it.
    pub remaining: u64,
    /// For a rejection, the first moment at which the same request passes, unless it never can.
    pub retry_after: Option<Span>,
    /// The time until the whole allowance is back.
    pub full_after: Span,
}

/// An exact number of tokens or places. It is below zero while a bucket lends on credit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Amount {
    top: i128,
    bottom: u128,
}

impl Amount {
    #[inline(always)]
    pub(crate) fn fraction(top: i128, bottom: u128) -> Self {
        Self { top, bottom }
    }

    /// What `used` leaves of `limit`.
    #[inline(always)]
    pub fn left(limit: u64, used: u64) -> Self {
        Self::fraction(limit.saturating_sub(used).into(), 1)
    }

    /// Whole units, rounded down, and never below zero.
    #[inline(always)]
    pub fn whole(self) -> u64 {
        // A narrow division is several times faster, and nearly always enough.
        match (u64::try_from(self.top), u64::try_from(self.bottom)) {
            (Ok(top), Ok(bottom)) => top / bottom,
            _ => (self.top.max(0) as u128 / self.bottom) as u64,
        }
    }

    pub(crate) fn less(self, whole: u64) -> Self {
        Self { top: self.top - i128::from(whole) * self.bottom as i128, ..self }
    }

    pub(crate) fn times(self, factor: u64) -> Self {
        Self { top: self.top.saturating_mul(factor.into()), ..self }
    }

    /// How long it takes to reach one, where `tokens` come in each `period`.
    pub(crate) fn time_to_one(self, tokens: u64, period: Span) -> Span {
        let short = (self.bottom as i128 - self.top).max(0) as u128;
        Span(short.saturating_mul(period.0).div_ceil(self.bottom * u128::from(tokens)))
    }

    /// For drawing and reporting only.
    pub fn approximate(self) -> f64 {
        self.top as f64 / self.bottom as f64
    }
}

/// Cut to two decimals, so that 0.999 never reads as the 1 that a request needed.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = decimal(self.top.unsigned_abs(), self.bottom, 2);
        write!(f, "{}{size}", if self.top < 0 && size != "0" { "−" } else { "" })
    }
}

/// How many requests met each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts(pub [u64; 3]);

impl Counts {
    /// Accepted or delayed.
    pub fn passed(&self) -> u64 {
        self[Outcome::Accepted] + self[Outcome::Delayed]
    }

    /// All the requests.
    pub fn total(&self) -> u64 {
        self.passed() + self[Outcome::Rejected]
    }
}

impl Index<Outcome> for Counts {
    type Output = u64;

    #[inline(always)]
    fn index(&self, outcome: Outcome) -> &u64 {
        &self.0[outcome as usize]
    }
}

impl IndexMut<Outcome> for Counts {
    #[inline(always)]
    fn index_mut(&mut self, outcome: Outcome) -> &mut u64 {
        &mut self.0[outcome as usize]
    }
}
