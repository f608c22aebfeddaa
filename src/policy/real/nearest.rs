//! A limit in the terms in which real limiters are set, and what is lost on the way.

use super::options::MILLI;
use crate::limiter::number::{MAX_COUNT, greatest_common_divisor, grouped};
use crate::limiter::{Algorithm, Family, Quota, Rate, Span, Switches, fixed_window, token_bucket};

/// The limit that a limiter is to come near.
#[derive(Clone, Copy)]
pub(crate) struct WantedLimit {
    pub algorithm: &'static Algorithm,
    pub quota: Quota,
}

/// `span` in whole units, and at least one.
pub(super) fn rounded(span: Span, unit: Span) -> Span {
    Span(((span.min(Span::LONGEST).0 + unit.0 / 2) / unit.0).max(1) * unit.0)
}

impl WantedLimit {
    pub(super) fn is_window(&self) -> bool {
        self.algorithm.family == Family::Window
    }

    pub(super) fn rate(&self) -> Rate {
        self.quota.long_run(self.algorithm)
    }

    /// How many may come at once, apart from those that a token bucket lets wait.
    pub(super) fn size(&self) -> u64 {
        match self.algorithm.least_burst {
            _ if self.is_window() => self.quota.limit,
            0 => (self.quota.burst + 1).min(MAX_COUNT),
            _ => self.quota.capacity(),
        }
    }

    /// How long a request may wait.
    pub(super) fn wait(&self) -> Span {
        match self.algorithm.least_burst {
            0 => self.rate().time_for(self.quota.burst).min(Span::LONGEST),
            _ if self.algorithm.waits => self.quota.max_wait,
            _ => Span::ZERO,
        }
    }

    /// The nearest whole count that its rate gives in `span`, and at least one.
    pub(crate) fn count_in(&self, span: Span) -> u64 {
        let (rate, token) = (self.rate(), self.rate().drops(1));
        ((rate.drops_in(span) + token / 2) / token).clamp(1, MAX_COUNT.into()) as u64
    }

    /// As a limit and a window of whole units.
    pub(super) fn window(&self, unit: Span) -> (u64, Span) {
        let window = rounded(self.quota.window, unit);
        (self.count_in(window), window)
    }

    /// Its rate as the fewest whole tokens in whole units, or else nearly so.
    pub(super) fn smallest_step(&self, unit: Span) -> (u64, Span) {
        let (token, each) = (self.rate().drops(1) as u128, self.rate().drops_in(unit) as u128);
        let period = Span(token / greatest_common_divisor(token, each) * unit.0);
        let one = self.rate().time_for(1);
        let is_exact = period <= Span::LONGEST
            && each / greatest_common_divisor(token, each) <= MAX_COUNT.into();
        let period = if is_exact { period } else { rounded(one.max(Span::SECOND), unit) };
        (self.count_in(period), period)
    }

    /// Its rate as whole tokens in whole milliseconds: as it was written, if that is so.
    pub(super) fn refill(&self) -> (u64, Span) {
        let (period, step) = (self.rate().period(), self.smallest_step(MILLI));
        if period.0 % step.1.0 == 0 && self.count_in(period) < MAX_COUNT {
            (self.count_in(period), period)
        } else {
            step
        }
    }

    /// The tokens in each step and the time between them, for a bucket that has to have steps.
    pub(super) fn step(&self) -> (u64, Span) {
        match self.quota.switches.refill_every {
            Span::ZERO => self.smallest_step(MILLI),
            step => (self.count_in(rounded(step, MILLI)), rounded(step, MILLI)),
        }
    }

    /// What `got` lacks of it, as clauses. Unless `by_algorithm`, any of its family will do.
    pub(crate) fn changes(&self, got: &Self, by_algorithm: bool) -> String {
        let kind = |limit: &Self| match limit.quota {
            _ if limit.is_window() || limit.algorithm.least_burst == 0 => limit.algorithm,
            // A bucket that fills in one step is a window.
            Quota { rate, burst, switches, .. }
                if rate.time_for(burst) == switches.refill_every && self.is_window() =>
            {
                &fixed_window::ALGORITHM
            }
            _ => &token_bucket::ALGORITHM,
        };
        let (mut clauses, name) =
            (Vec::new(), |limit: &Self| kind(limit).title.to_ascii_lowercase());
        if kind(self).family != kind(got).family || (by_algorithm && kind(self) != kind(got)) {
            let wanted =
                if by_algorithm || !self.is_window() { name(self) } else { "window".into() };
            clauses.push(format!("a {} stands in for the {wanted}", name(got)));
        }
        let [own, other] =
            [self, got].map(|limit| (limit.rate().drops(1), limit.rate().drops_per_nano()));
        if own != other {
            clauses.push(format!("the rate is {}, not {}", got.rate(), self.rate()));
        }
        if self.size() != got.size() {
            clauses.push(format!(
                "{} can come at once, not {}",
                grouped(got.size()),
                grouped(self.size())
            ));
        }
        let (Switches { window_start, count_rejected, refill_every, block }, has) =
            (self.quota.switches, got.quota.switches);
        let lost = [
            (self.wait() > Span::ZERO && got.wait() == Span::ZERO, "no request waits"),
            (
                window_start != Switches::OFF.window_start && window_start != has.window_start,
                "window_start is left out",
            ),
            (count_rejected && !has.count_rejected, "count_rejected is left out"),
            (
                refill_every > Span::ZERO && refill_every != has.refill_every,
                "refill_every is left out",
            ),
            (block > Span::ZERO && has.block == Span::ZERO, "block is left out"),
        ];
        clauses.extend(lost.into_iter().filter(|lost| lost.0).map(|lost| lost.1.into()));
        clauses.join("; ")
    }
}
