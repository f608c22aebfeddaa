//! Percentiles of many lengths of time, in little memory.

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

use crate::limiter::Span;

/// In milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
    pub max: f64,
}

/// Most lengths are zero, so those aren't recorded: they are what the total leaves over.
#[derive(Clone)]
pub struct DurationHistogram {
    /// The significant digits that are kept.
    digits: u8,
    micros: Option<Box<Histogram<u32>>>,
    longest: Span,
}

impl DurationHistogram {
    pub fn new(digits: u8) -> Self {
        Self { digits, micros: None, longest: Span::ZERO }
    }

    #[inline]
    pub fn record(&mut self, length: Span) {
        if length > Span::ZERO {
            self.record_above_zero(length);
        }
    }

    fn record_above_zero(&mut self, length: Span) {
        self.longest = self.longest.max(length);
        let new = || Box::new(Histogram::new(self.digits).expect("at most five digits are kept"));
        let micros = self.micros.get_or_insert_with(new);
        micros.record(length.clamped() / 1000).expect("it grows to hold 64 bits of nanoseconds");
    }

    /// Takes in the lengths of another with as many digits.
    pub fn add(&mut self, other: Self) {
        self.longest = self.longest.max(other.longest);
        match (&mut self.micros, other.micros) {
            (Some(own), Some(more)) => own.add(&*more).expect("it grows to hold the other"),
            (own, more) => *own = own.take().or(more),
        }
    }

    /// The percentiles by nearest rank, among `total` lengths.
    pub fn percentiles(&self, total: u64) -> Percentiles {
        let Some(micros) = &self.micros else { return Percentiles::default() };
        let max = self.longest.0 as f64 / 1e6;
        let at = |percent: u64| match (total * percent)
            .div_ceil(100)
            .saturating_sub(total - micros.len())
        {
            0 => 0.0,
            rank => {
                let value = micros.value_at_quantile((rank as f64 - 0.5) / micros.len() as f64);
                (self.rounded(micros.median_equivalent(value)) as f64 / 1e3).min(max)
            }
        };
        Percentiles { p50: at(50), p99: at(99), max }
    }

    fn rounded(&self, value: u64) -> u64 {
        let unit = 10u64.pow((value.max(1).ilog10() + 1).saturating_sub(self.digits.into()));
        (value + unit / 2) / unit * unit
    }
}
