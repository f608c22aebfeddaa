//! Instants and lengths of time, in whole nanoseconds.

use std::fmt;
use std::ops::{Add, Sub};
use std::str::FromStr;

use super::Invalid;
use super::number::{Decimal, decimal, squeeze};

/// An instant, in nanoseconds since clock zero: the start of a run, or the Unix epoch for a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub u64);

/// A length of time in nanoseconds. It is wider than [`Time`] because a billion tokens at one a
/// day take longer to refill than 64 bits can say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub u128);

impl Time {
    /// Clock zero.
    pub const ZERO: Self = Self(0);
    /// After every other instant.
    pub const NEVER: Self = Self(u64::MAX);

    /// So many milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis * 1_000_000)
    }

    /// The time since `earlier`, or zero if that is in the future.
    #[inline(always)]
    pub fn since(self, earlier: Self) -> Span {
        Span(self.0.saturating_sub(earlier.0).into())
    }

    /// The time since clock zero.
    #[inline(always)]
    pub fn elapsed(self) -> Span {
        Span(self.0.into())
    }

    /// For drawing only.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e9
    }
}

/// Saturates at [`Time::NEVER`].
impl Add<Span> for Time {
    type Output = Self;

    #[inline(always)]
    fn add(self, span: Span) -> Self {
        Self(self.0.saturating_add(span.clamped()))
    }
}

/// Saturates at [`Time::ZERO`].
impl Sub<Span> for Time {
    type Output = Self;

    #[inline(always)]
    fn sub(self, span: Span) -> Self {
        Self(self.0.saturating_sub(span.clamped()))
    }
}

/// Each unit's length and spellings, longest unit first. The first spelling is the one written.
const UNITS: [(Span, &str); 9] = [
    (Span::from_seconds(30 * 86_400), "month months mo"),
    (Span::from_seconds(604_800), "week weeks w wk wks"),
    (Span::from_seconds(86_400), "day days d"),
    (Span::from_seconds(3600), "h hr hrs hour hours"),
    (Span::from_seconds(60), "min m mins minute minutes"),
    (Span::SECOND, "s sec secs second seconds"),
    (Span::from_millis(1), "ms msec msecs milli millis millisecond milliseconds"),
    (Span(1000), "µs μs us usec microsecond microseconds"),
    (Span(1), "ns nsec nanosecond nanoseconds"),
];

fn spellings(names: &str) -> impl Iterator<Item = &str> {
    names.split_ascii_whitespace()
}

impl Span {
    /// Clock zero.
    pub const ZERO: Self = Self(0);
    /// One second.
    pub const SECOND: Self = Self(1_000_000_000);
    /// The longest that a user may write: 100 years.
    pub(crate) const LONGEST: Self = Self::from_seconds(36_525 * 86_400);

    /// So many milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis as u128 * 1_000_000)
    }

    /// So many seconds.
    pub const fn from_seconds(seconds: u64) -> Self {
        Self(seconds as u128 * Self::SECOND.0)
    }

    /// Nanoseconds, cut to the 584 years that a clock can hold.
    #[inline(always)]
    pub fn clamped(self) -> u64 {
        u64::try_from(self.0).unwrap_or(u64::MAX)
    }

    /// The least whole number of steps that is no shorter.
    #[inline]
    pub(crate) fn in_steps_of(self, step: u64) -> Self {
        // A narrow division is several times faster, and nearly always enough.
        let narrow =
            u64::try_from(self.0).ok().and_then(|nanos| nanos.checked_next_multiple_of(step));
        Self(narrow.map_or_else(|| self.0.next_multiple_of(step.into()), u128::from))
    }

    /// Whole seconds, rounded up, as HTTP headers want them.
    pub fn whole_seconds(self) -> u128 {
        self.0.div_ceil(Self::SECOND.0)
    }

    /// For drawing and reporting only.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e9
    }

    /// As a scenario file writes it. Unlike its display, this is exact.
    pub fn text(self) -> String {
        let (count, unit) = if self == Self::ZERO { (0, "s") } else { self.in_whole_units() };
        format!("{}{unit}", u64::try_from(count).unwrap_or(u64::MAX))
    }

    /// As it follows the slash of a rate: `min`, `15min`.
    pub(crate) fn as_period(self) -> String {
        match self.in_whole_units() {
            (1, unit) => unit.into(),
            (length, unit) => decimal(length, 1, 0) + unit,
        }
    }

    /// The count and name of the longest unit that divides this span: `(15, "min")`.
    pub(super) fn in_whole_units(self) -> (u128, &'static str) {
        self.in_unit(|unit| self.0.is_multiple_of(unit.0), |unit| self.0 / unit.0)
    }

    /// Applies `count` to the longest unit, a day at most, that `suits`.
    fn in_unit<T>(
        self,
        suits: impl Fn(Span) -> bool,
        count: impl Fn(Span) -> T,
    ) -> (T, &'static str) {
        let (unit, names) = *UNITS[2..].iter().find(|(unit, _)| suits(*unit)).unwrap_or(&UNITS[8]);
        (count(unit), spellings(names).next().unwrap_or_default())
    }

    /// Reads squeezed text such as `90`, `1.5min` or `min`; `text` is quoted in errors.
    pub(super) fn read(mut rest: &[u8], text: &str, hint: &str) -> Result<Self, Invalid> {
        let number = Decimal::take(&mut rest);
        let unit =
            match UNITS.iter().find(|(_, names)| spellings(names).any(|n| n.as_bytes() == rest)) {
                Some(&(unit, _)) => unit,
                None if rest.is_empty() && number.is_some() => Self::SECOND,
                None => return Err(Invalid::value(text, hint)),
            };
        let number = number.unwrap_or(Decimal::ONE);
        let nanos = number.top.saturating_mul(unit.0);
        if number.negative && nanos > 0 {
            Err(Invalid::value(text, "must not be negative"))
        } else if nanos / number.bottom > Self::LONGEST.0 {
            Err(Invalid::value(text, "is above the limit of 100 years"))
        } else if nanos % number.bottom != 0 {
            Err(Invalid::value(text, "is finer than a nanosecond"))
        } else {
            Ok(Self(nanos / number.bottom))
        }
    }

    /// To so many significant digits, at least one.
    pub(crate) fn to_digits(self, digits: u32) -> Self {
        let step = 10u128.pow(self.0.max(1).ilog10().saturating_sub(digits - 1));
        Self((self.0 + step / 2) / step * step)
    }
}

impl FromStr for Span {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        const HINT: &str = "is not a duration; write it like 60, 250ms, 30s, 15min or 1h";
        let one =
            ["a ", "an "].into_iter().find_map(|article| text.trim_start().strip_prefix(article));
        let squeezed = squeeze(one.unwrap_or(text));
        if squeezed.iter().any(u8::is_ascii_digit) == one.is_some() || squeezed.is_empty() {
            return Err(Invalid::value(text, HINT));
        }
        Self::read(&squeezed, text, HINT)
    }
}

/// For reading, not for parsing back: "200 ms", "60 s", "2.5 min", cut to two decimals.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // "90 s" reads better than "1.5 min", so long units start at two.
        let least = |unit: Span| if unit > Self::SECOND { 2 * unit.0 } else { unit.0 };
        let suits = |unit: Span| self.0 >= least(unit) || (self.0 == 0 && unit == Self::SECOND);
        let (count, name) = self.in_unit(suits, |unit| decimal(self.0, unit.0, 2));
        write!(f, "{count} {name}{}", if name == "day" { "s" } else { "" })
    }
}
