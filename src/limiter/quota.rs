//! A limit as it was written, and as every algorithm reads it.

use super::number::{MAX_COUNT, counted, grouped};
use super::{Algorithm, Family, Invalid, Rate, Span, Switches};

/// A limit as a user wrote it: by `rate` and `burst`, or by `limit` and `window`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub rate: Option<Rate>,
    pub burst: Option<u64>,
    pub limit: Option<u64>,
    pub window: Option<Span>,
    pub max_wait: Option<Span>,
}

/// One limit in both forms, so that buckets and windows can enforce it side by side. It comes from
/// [`Settings::quota`], so its window and its limit are above zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quota {
    pub(crate) rate: Rate,
    /// Zero only where the algorithm that it was made for allows; the others then use 1.
    pub(crate) burst: u64,
    pub(crate) limit: u64,
    pub(crate) window: Span,
    /// How long a token bucket may hold a request. Zero means that it never queues.
    pub(crate) max_wait: Span,
    pub(crate) switches: Switches,
}

impl Settings {
    /// Works out the pair that was left out, and checks that `algorithm` can enforce the result.
    pub fn quota(&self, algorithm: &Algorithm) -> Result<Quota, Invalid> {
        self.quota_within(algorithm, false)
    }

    /// The same, with the higher bound on its rate if it `has_unit`.
    pub(crate) fn quota_within(
        &self,
        algorithm: &Algorithm,
        has_unit: bool,
    ) -> Result<Quota, Invalid> {
        let fault = |setting: &'static str, message: &str| Err(Invalid::new(message).of(setting));
        if self.window == Some(Span::ZERO) {
            return fault("window", "must be above 0");
        }
        let (rate, burst, counted_by) = match *self {
            Self { limit: Some(limit), rate: None, burst: None, window: Some(window), .. } => (
                Rate::within(limit, window, has_unit).map_err(|error| error.of("limit"))?,
                limit,
                "limit",
            ),
            Self { limit: Some(_), rate: None, burst: None, .. } => {
                return fault("limit", "needs a window, like limit 100 with window 60s");
            }
            Self { limit: Some(_), .. } => {
                return fault(
                    "limit",
                    "can't stand beside rate or burst; give rate and burst, or limit and window",
                );
            }
            Self { rate: Some(rate), burst, .. } => {
                (rate, burst.unwrap_or(rate.own_count()), "burst")
            }
            Self { rate: None, .. } => {
                return fault("rate", "is missing; give rate and burst, or limit and window");
            }
        };
        if burst > MAX_COUNT {
            return fault(
                counted_by,
                &format!("{} is above the limit of {}", grouped(burst), grouped(MAX_COUNT)),
            );
        }
        if burst < algorithm.least_burst {
            return fault("burst", "must be at least 1; only the leaky bucket allows 0");
        }
        let (limit, window) = match self.window {
            Some(window) => (rate.tokens_in(window).whole(), window),
            None => (burst.max(1), rate.time_for(burst.max(1))),
        };
        if limit == 0 && algorithm.family == Family::Window {
            return fault(
                "window",
                &format!(
                    "{window} at {rate} holds less than one request; lengthen it or raise the rate"
                ),
            );
        }
        Ok(Quota {
            rate,
            burst,
            limit: limit.max(1),
            window,
            max_wait: self.max_wait.unwrap_or_default(),
            switches: Switches::OFF,
        })
    }
}

impl Quota {
    pub(crate) fn bucket(rate: Rate, burst: u64) -> Self {
        Self {
            rate,
            burst,
            limit: burst,
            window: rate.time_for(burst),
            max_wait: Span::ZERO,
            switches: Switches::OFF,
        }
    }

    /// The same limit, with these departures from the textbook.
    #[must_use]
    pub fn with(self, switches: Switches) -> Self {
        Self { switches, ..self }
    }

    /// The `rate` and `burst` that buckets enforce.
    pub fn as_bucket(&self) -> (Rate, u64) {
        (self.rate, self.burst)
    }

    /// The `limit` and `window` that windows enforce.
    pub fn as_window(&self) -> (u64, Span) {
        (self.limit, self.window)
    }

    /// The rate that `algorithm` allows in the long run.
    pub(crate) fn long_run(&self, algorithm: &Algorithm) -> Rate {
        match algorithm.family {
            Family::Window if self.window <= Span::LONGEST => {
                Rate::within(self.limit, self.window, true).unwrap_or(self.rate)
            }
            _ => self.rate,
        }
    }

    /// The size of a bucket that must hold at least one token.
    pub(crate) fn capacity(&self) -> u64 {
        self.burst.max(1)
    }

    /// The limit said back in words, as `algorithm` enforces it.
    pub(crate) fn in_words(&self, algorithm: &Algorithm, unit: Option<&str>) -> String {
        let Self { rate, window, .. } = *self;
        let (space, unit) = unit.map_or(("", ""), |unit| (" ", unit));
        if algorithm.family == Family::Window {
            return format!(
                "At most {} {} {window}",
                if unit.is_empty() {
                    counted(self.limit, "request")
                } else {
                    grouped(self.limit) + space + unit
                },
                algorithm.allowance
            );
        }
        let (step, gap) = match self.switches.refill_every {
            gap if gap > Span::ZERO && algorithm.waits => (rate.tokens_in(gap).to_string(), gap),
            _ => ("one".into(), rate.time_for(1)),
        };
        format!(
            "{rate}: {step} every {gap}, {}{space}{unit} in {window}, plus {} {}",
            rate.tokens_in(window),
            algorithm.allowance,
            grouped(self.burst.max(algorithm.least_burst)),
        )
    }
}
