//! A rate, held as an exact fraction.

use std::fmt;
use std::str::FromStr;

use super::number::{Decimal, MAX_COUNT, decimal, greatest_common_divisor, product, squeeze};
use super::{Amount, Invalid, Span};

/// So many tokens in so many nanoseconds, above zero and at most 1,000,000 a second, or 10⁹ for a
/// limit with a unit.
///
/// Limiters count in *drops*, so that refilling never divides: a token is
/// [`drops_per_token`](Self::drops_per_token) drops, and each nanosecond brings
/// [`drops_per_nano`](Self::drops_per_nano).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rate {
    tokens: u64,
    nanos: u64,
    /// The period it was written with, so that `100/min` is said back as `100/min`.
    period: u64,
}

impl Rate {
    pub(crate) const FASTEST: Self = Self::per_second(1_000_000);

    /// `count` tokens a second, for a `count` from 1 to 1,000,000.
    pub const fn per_second(count: u64) -> Self {
        assert!(count >= 1 && count <= 1_000_000);
        let second = Span::SECOND.0;
        let common = greatest_common_divisor(count as u128, second) as u64;
        Self { tokens: count / common, nanos: second as u64 / common, period: second as u64 }
    }

    /// `count` tokens in each `period`.
    pub fn new(count: u64, period: Span) -> Result<Self, Invalid> {
        Self::within(count, period, false)
    }

    /// The same, with the higher bound if it `has_unit`.
    pub(crate) fn within(count: u64, period: Span, has_unit: bool) -> Result<Self, Invalid> {
        Self::fraction(count.into(), 1, period, has_unit)
            .map_err(|problem| Invalid::new(format!("the rate {problem}")))
    }

    fn fraction(
        top: u128,
        bottom: u128,
        period: Span,
        has_unit: bool,
    ) -> Result<Self, &'static str> {
        const TOO_FINE: &str = "has too many digits; write it as a fraction, like 5/min";
        if top == 0 {
            return Err("must be above 0");
        }
        let nanos = bottom.checked_mul(period.0).ok_or(TOO_FINE)?;
        if has_unit && top > nanos {
            return Err("is above the limit of 1,000,000,000/s");
        } else if !has_unit && top > nanos / 1000 {
            return Err("is above the limit of 1,000,000/s");
        }
        let common = greatest_common_divisor(top, nanos);
        // The drops of the longest span must fit in 127 bits.
        let nanos = u64::try_from(nanos / common)
            .ok()
            .filter(|_| top / common < 1 << 55)
            .ok_or(TOO_FINE)?;
        Ok(Self { tokens: (top / common) as u64, nanos, period: period.clamped() })
    }

    /// This rate times `top / bottom`, or the nearest that a rate can be.
    #[must_use]
    pub(crate) fn scaled(self, top: u64, bottom: u64) -> Self {
        let tokens = u128::from(self.tokens) * u128::from(top.max(1));
        let nanos = u128::from(self.nanos) * u128::from(bottom.max(1));
        // Only a rate that has a unit can be so fast already.
        let has_unit = self.tokens > self.nanos / 1000;
        let near = || Self::fraction(1, 1, Span((nanos / tokens).min(u64::MAX.into())), has_unit);
        let rate = Self::fraction(tokens, 1, Span(nanos), has_unit).or_else(|_| near());
        rate.map_or(Self::FASTEST, |rate| Self { period: self.period, ..rate })
    }

    #[inline]
    pub(crate) fn drops_per_token(self) -> u64 {
        self.nanos
    }

    #[inline]
    pub(crate) fn drops_per_nano(self) -> u64 {
        self.tokens
    }

    /// The drops that make `tokens`.
    #[inline(always)]
    pub(crate) fn drops(self, tokens: u64) -> i128 {
        product(tokens, self.nanos.into())
    }

    /// The drops that arrive in `span`.
    #[inline(always)]
    pub(crate) fn drops_in(self, span: Span) -> i128 {
        product(span.clamped(), self.tokens.into())
    }

    /// The least whole time in which `drops` arrive; zero for none or fewer.
    #[inline]
    pub(crate) fn time_for_drops(self, drops: i128) -> Span {
        // A narrow division is several times faster, and nearly always enough.
        Span(match u64::try_from(drops) {
            Ok(drops) => drops.div_ceil(self.tokens).into(),
            Err(_) => (drops.max(0) as u128).div_ceil(self.tokens.into()),
        })
    }

    /// The least whole time in which `tokens` arrive.
    pub fn time_for(self, tokens: u64) -> Span {
        self.time_for_drops(self.drops(tokens))
    }

    /// `drops` as an amount of tokens.
    #[inline]
    pub(crate) fn amount(self, drops: i128) -> Amount {
        Amount::fraction(drops, self.nanos.into())
    }

    /// The tokens that arrive in `span`.
    pub fn tokens_in(self, span: Span) -> Amount {
        self.amount(self.drops_in(span))
    }

    /// `drops` of the rate `old`, in this rate's drops, rounded down.
    pub(crate) fn convert(self, drops: i128, old: Self) -> i128 {
        let whole = drops.div_euclid(old.nanos.into());
        let part = drops.rem_euclid(old.nanos.into()) as u128;
        let part = part * u128::from(self.nanos) / u128::from(old.nanos);
        whole * i128::from(self.nanos) + part as i128
    }

    /// The count it was written with, rounded up: 100 for `100/min`.
    pub fn own_count(self) -> u64 {
        (self.drops_in(self.period()) as u128).div_ceil(self.nanos.into()) as u64
    }

    /// The count and the period that it was written with, if that count is whole and no more than a limit may be.
    pub(crate) fn whole_count(self) -> Option<(u64, Span)> {
        let count = self.own_count();
        (count <= MAX_COUNT && self.drops(count) == self.drops_in(self.period()))
            .then(|| (count, self.period()))
    }

    /// The period it was written with: a minute for `100/min`.
    pub(crate) fn period(self) -> Span {
        Span(self.period.into())
    }

    /// As a scenario file writes it: without commas, which would end a value inside `{ }`.
    pub fn text(self) -> String {
        let mut text = self.to_string();
        text.retain(|letter| letter != ',');
        text
    }

    /// As its owner would say it: "5 a second", "100 tokens every 15 min".
    pub(crate) fn in_words(self, unit: Option<&str>) -> String {
        let text = self.to_string();
        let (count, period) = text.split_once('/').unwrap_or_default();
        format!(
            "{count} {}{}",
            unit.map_or_default(|unit| format!("{unit} ")),
            Self::period_in_words(period)
        )
    }

    /// "a minute" for `min`, and "every 15 min" for `15min`.
    fn period_in_words(period: &str) -> String {
        let named = [
            ("s", "a second"),
            ("min", "a minute"),
            ("h", "an hour"),
            ("day", "a day"),
            ("7day", "a week"),
        ];
        let unit = period.trim_start_matches(|letter| letter < 'a');
        match named.iter().find(|(short, _)| *short == period) {
            Some((_, words)) => String::from(*words),
            None => format!(
                "every {} {unit}{}",
                period.trim_suffix(unit),
                if unit == "day" { "s" } else { "" }
            ),
        }
    }

    /// For drawing and reporting only.
    pub fn hertz(self) -> f64 {
        self.tokens as f64 * 1e9 / self.nanos as f64
    }
}

impl FromStr for Rate {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Self::read(text, false)
    }
}

impl Rate {
    /// Parses it, with the higher bound if it `has_unit`.
    pub(crate) fn read(text: &str, has_unit: bool) -> Result<Self, Invalid> {
        const HINT: &str = "is not a rate; write it like 10, 0.5, 10/s, 5/min or 100/15min";
        let squeezed = squeeze(text);
        let mut rest = squeezed.as_slice();
        let count = Decimal::take(&mut rest).ok_or_else(|| Invalid::value(text, HINT))?;
        let skip = |rest: &mut &[u8], words: &str| {
            let after =
                words.split_ascii_whitespace().find_map(|word| rest.strip_prefix(word.as_bytes()));
            after.map(|after| *rest = after).is_some()
        };
        skip(&mut rest, "requests request reqs req tokens token r q");
        let period = if rest.is_empty() {
            Span::SECOND
        } else if skip(&mut rest, "/ per p every each ineach inany in an a") {
            Span::read(rest, text, HINT)?
        } else {
            return Err(Invalid::value(text, HINT));
        };
        if period == Span::ZERO {
            return Err(Invalid::value(text, "needs a period above 0"));
        }
        let top = if count.negative { 0 } else { count.top };
        Self::fraction(top, count.bottom, period, has_unit)
            .map_err(|problem| Invalid::value(text, problem))
    }
}

/// As it was written, in the usual spelling: `5/s`, `100/15min`. It parses back to the same rate.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const PLACES: u32 = 12;
        let (top, bottom) = (self.drops_in(self.period()) as u128, u128::from(self.nanos));
        let (count, period) = if (top % bottom * 10u128.pow(PLACES)).is_multiple_of(bottom) {
            (decimal(top, bottom, PLACES), self.period())
        } else {
            // No decimal says it exactly, so stretch the period until the count is whole.
            let common = greatest_common_divisor(top, bottom);
            (decimal(top, common, 0), Span(bottom / common * self.period().0))
        };
        write!(f, "{count}/{}", period.as_period())
    }
}
