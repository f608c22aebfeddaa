//! How one field of a file writes its times.

use super::columns::SampleColumn;
use super::names;
use super::stamp::{self, DateOrder, ParsedTime, TimestampError};
use crate::limiter::{Invalid, Time};
use crate::replay::bytes::same;
use crate::replay::log::SECOND;

/// Seconds that a spreadsheet's day numbers for the years 2000 to 2050 would be taken for.
const DAY_NUMBERS: std::ops::Range<u64> = 36_526 * SECOND..54_789 * SECOND;
const MINUTE: u64 = 60 * SECOND;

/// Reads the times of one file.
#[derive(Clone, Default)]
pub struct TimeParser {
    /// Set only where the dates need one.
    pub order: Option<DateOrder>,
    /// The unit of bare numbers, as a power of ten nanoseconds, unless their size is to tell it.
    unit: Option<u32>,
    /// Neighbouring lines mostly differ only in their seconds.
    last: Option<Minute>,
}

/// The text on each side of a time's seconds, and the minute that it gives.
#[derive(Clone, Default)]
struct Minute {
    before: Vec<u8>,
    after: Vec<u8>,
    start: u64,
}

impl TimeParser {
    /// The way of reading that suits the most of a column, and what it makes of its values.
    pub fn best(
        column: &SampleColumn,
        order: Option<DateOrder>,
    ) -> Option<(Self, Vec<ParsedTime>)> {
        let reading = |order, unit| {
            let stamps = column.values().filter_map(|text| stamp::read(text, order, unit).ok());
            (Self { order, unit, last: None }, Vec::from_iter(stamps))
        };
        let named_unit = names::unit(&column.name);
        let mut best = reading(order, named_unit);
        let orders = DateOrder::ALL.map(|order| (Some(order), named_unit));
        let orders = orders.into_iter().filter(|_| order.is_none());
        // Small numbers count seconds from the start of a trace.
        for (order, unit) in orders.chain([(order, named_unit.or(Some(9)))]) {
            // One stray 0 among real dates does not make them all offsets.
            let needed = if unit == named_unit { best.1.len() } else { best.1.len() * 2 };
            if needed < column.len() {
                best = Some(reading(order, unit)).filter(|r| r.1.len() > needed).unwrap_or(best);
            }
        }
        Some(best).filter(|(_, stamps)| !stamps.is_empty())
    }

    /// The parser for a column, unless its values can't give a true answer, and whether they are
    /// written to less than a second.
    pub fn new(column: &SampleColumn, order: Option<DateOrder>) -> Result<(Self, bool), Invalid> {
        const SAVE_IN_FULL: &str = "In a spreadsheet, format the column as \
            yyyy-mm-dd hh:mm:ss.000, or as a number with all its digits, and save it again";
        let example = column.values().find(|text| text.iter().any(u8::is_ascii_digit));
        let example =
            String::from_utf8_lossy(example.or(column.values().next()).unwrap_or_default());
        let fault =
            |problem: &str| Invalid::value(&example, &format!("in “{}” {problem}", column.name));
        let Some((mut parser, stamps)) = Self::best(column, order) else {
            let problem = "is not a time. Times are read as 2025-01-29T10:00:00Z, \
                29/Jan/2025:10:00:00 +0000, or seconds to nanoseconds since 1970. Write a zone as an offset";
            return Err(fault(problem).of("time"));
        };
        let read_as = |order| column.values().map(move |text| stamp::read(text, order, None));
        let (day, month) = (Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst));
        if read_as(None).all(|stamp| stamp != Err(TimestampError::Ambiguous)) {
            parser.order = order.filter(|_| !read_as(day).eq(read_as(month)));
        } else if order.is_none()
            && read_as(day).flatten().count() == read_as(month).flatten().count()
        {
            let problem =
                "may have its day or its month first. Say which: day-first or month-first";
            return Err(fault(problem).of("dates"));
        }
        if stamps.len() > 2 && stamps.iter().all(|stamp| stamp.coarse) {
            return Err(fault(&format!("has lost its seconds. {SAVE_IN_FULL}")).of("time"));
        }
        let unit_is_assumed = parser.unit.is_some() && names::unit(&column.name).is_none();
        let name = names::plain(&column.name);
        if unit_is_assumed
            && ["min", "mins", "minutes", "hours", "days"].iter().any(|unit| name.ends_with(unit))
        {
            return Err(fault("is in a unit longer than seconds. Convert it to seconds").of("time"));
        }
        if parser.unit.is_none()
            && example.len() == 18
            && example.starts_with("63")
            && example.parse::<u64>().is_ok()
        {
            return Err(fault(
                "looks like .NET’s ticks. Write it as a date, or as milliseconds since 1970",
            )
            .of("time"));
        }
        let times = || stamps.iter().map(|stamp| stamp.time.0);
        let has_short_year =
            matches!(example.as_bytes(), [_, _, b'/' | b'-', _, _, b'/' | b'-', _, _, b' ', ..]);
        if has_short_year
            && times().max().unwrap_or(0) - times().min().unwrap_or(0) > 360 * 86_400 * SECOND
        {
            return Err(
                fault("may have its year first. Write the year with four digits").of("time")
            );
        }
        if unit_is_assumed && stamps.iter().all(|s| DAY_NUMBERS.contains(&s.time.0)) {
            return Err(fault(&format!("looks like a count of days. {SAVE_IN_FULL}")).of("time"));
        }
        Ok((parser, stamps.iter().filter(|stamp| stamp.fine).count() * 2 > stamps.len()))
    }

    #[inline(never)]
    pub fn read(&mut self, text: &[u8]) -> Option<Time> {
        self.last.as_ref().and_then(|minute| minute.read(text)).or_else(|| self.read_anew(text))
    }

    #[inline(never)]
    fn read_anew(&mut self, text: &[u8]) -> Option<Time> {
        let ParsedTime { time, seconds, .. } = stamp::read(text, self.order, self.unit).ok()?;
        if let Some((from, to)) = seconds {
            let minute = self.last.get_or_insert_default();
            text[..text.len() - from].clone_into(&mut minute.before);
            text[text.len() - to..].clone_into(&mut minute.after);
            minute.start = time.0 / MINUTE * MINUTE;
            if minute.read(text) != Some(time) {
                self.last = None;
            }
        }
        Some(time)
    }
}

impl Minute {
    #[inline(always)]
    fn read(&self, text: &[u8]) -> Option<Time> {
        let (before, rest) = text.split_at_checked(self.before.len())?;
        let (seconds, after) = rest.split_at_checked(rest.len().checked_sub(self.after.len())?)?;
        let [tens @ b'0'..=b'5', ones @ b'0'..=b'9', fraction @ ..] = seconds else { return None };
        let nanos = match fraction {
            [] => 0,
            [b'.', digits @ ..] if (1..=9).contains(&digits.len()) => {
                let digit = |sum, digit: &u8| {
                    digit.is_ascii_digit().then(|| sum * 10 + u64::from(digit - b'0'))
                };
                digits.iter().try_fold(0, digit)? * 10u64.pow(9 - digits.len() as u32)
            }
            _ => return None,
        };
        let seconds = u64::from((tens - b'0') * 10 + (ones - b'0'));
        (same(before, &self.before) && same(after, &self.after))
            .then_some(Time(self.start + seconds * SECOND + nanos))
    }
}
