//! Which field holds the time, and how this file writes it.

use std::cmp::Reverse;

use super::fields::{FieldRole, plain};
use super::stamp::{self, DateOrder, ParsedTime, TimestampError};
use crate::limiter::{Invalid, Time};
use crate::replay::bytes::same;
use crate::replay::log::SECOND;

/// Seconds that a spreadsheet's day numbers for the years 2000 to 2050 would be taken for.
const DAY_NUMBERS: std::ops::Range<u64> = 36_526 * SECOND..54_789 * SECOND;

/// Reads the times of one file.
#[derive(Clone, Default)]
pub struct TimeParser {
    order: Option<DateOrder>,
    /// For times that count from the start of a trace: their unit, as a power of ten nanoseconds.
    unit: Option<u32>,
    /// Neighbouring lines mostly have the same stamp.
    last: (String, Option<Time>),
}

impl TimeParser {
    /// The field most likely to be the time: one of dates, with a telling name, and the finest.
    pub fn guess_field(fields: &[String], columns: &[Vec<String>]) -> Option<usize> {
        let candidates =
            fields.iter().zip(columns).enumerate().filter_map(|(at, (name, texts))| {
                let rank = FieldRole::Time.rank(name);
                let (clock, stamps) = Self::best(name, texts, None)?;
                let absolute = clock.unit.is_none();
                let usual = stamps.len() * 2 > texts.len();
                let fine = stamps.iter().any(|stamp| !stamp.time.0.is_multiple_of(SECOND));
                let merit = (absolute, usual, rank.is_some(), fine, Reverse(rank), Reverse(name));
                (rank.is_some() || (absolute && usual)).then_some((merit, at))
            });
        candidates.max().map(|(_, at)| at)
    }

    /// The way of reading that suits the most of `texts`, and what it makes of them.
    fn best(
        name: &str,
        texts: &[String],
        order: Option<DateOrder>,
    ) -> Option<(Self, Vec<ParsedTime>)> {
        let name = plain(name);
        let suffixes = [("ms", 6), ("us", 3), ("ns", 0)];
        let unit = suffixes.iter().find(|(end, _)| name.ends_with(end)).map_or(9, |unit| unit.1);
        let reading = |order, unit| {
            let stamps = texts.iter().filter_map(|text| stamp::read(text, order, unit).ok());
            (Self { order, unit, ..Self::default() }, stamps.collect::<Vec<_>>())
        };
        let mut best = reading(order, None);
        let orders = DateOrder::ALL.map(|order| (Some(order), None));
        let orders = orders.into_iter().filter(|_| order.is_none());
        for (order, unit) in orders.chain([(order, Some(unit))]) {
            // One stray 0 among real dates does not make them all offsets.
            let needed = if unit.is_some() { best.1.len() * 2 } else { best.1.len() };
            if needed < texts.len() {
                best = Some(reading(order, unit)).filter(|r| r.1.len() > needed).unwrap_or(best);
            }
        }
        Some(best).filter(|(_, stamps)| !stamps.is_empty())
    }

    /// The clock for a field whose first values are `texts`, unless they can't give a true answer.
    pub fn new(name: &str, texts: &[String], order: Option<DateOrder>) -> Result<Self, Invalid> {
        const SAVE_IN_FULL: &str = "In a spreadsheet, format the column as \
            yyyy-mm-dd hh:mm:ss.000, or as a number with all its digits, and save it again";
        let example = texts.iter().find(|text| text.bytes().any(|byte| byte.is_ascii_digit()));
        let example = example.or(texts.first()).map_or("", String::as_str);
        let fault = |problem: &str| Invalid::value(example, &format!("in “{name}” {problem}"));
        let Some((clock, stamps)) = Self::best(name, texts, order) else {
            let problem = "is not a time. Times are read as 2025-01-29T10:00:00Z, \
                29/Jan/2025:10:00:00 +0000, or seconds to nanoseconds since 1970";
            return Err(fault(problem).of("time"));
        };
        let read_as = |order| texts.iter().map(move |text| stamp::read(text, order, None));
        let (day, month) = (Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst));
        if order.is_none()
            && read_as(None).any(|stamp| stamp == Err(TimestampError::Ambiguous))
            && read_as(day).flatten().count() == read_as(month).flatten().count()
        {
            let problem =
                "may have its day or its month first. Say which: day-first or month-first";
            return Err(fault(problem).of("dates"));
        }
        if stamps.len() > 2 && stamps.iter().all(|stamp| stamp.coarse) {
            return Err(fault(&format!("has lost its seconds. {SAVE_IN_FULL}")).of("time"));
        }
        if clock.unit == Some(9) && stamps.iter().all(|s| DAY_NUMBERS.contains(&s.time.0)) {
            return Err(fault(&format!("looks like a count of days. {SAVE_IN_FULL}")).of("time"));
        }
        Ok(clock)
    }

    #[inline(always)]
    pub fn read(&mut self, text: &str) -> Option<Time> {
        if !same(self.last.0.as_bytes(), text.as_bytes()) {
            text.clone_into(&mut self.last.0);
            self.last.1 = stamp::read(text, self.order, self.unit).ok().map(|stamp| stamp.time);
        }
        self.last.1
    }
}
