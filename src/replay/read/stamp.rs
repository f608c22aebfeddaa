//! One timestamp, in any of the ways that servers and spreadsheets write them.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::limiter::{Time, keywords};

keywords! {
    /// How to read 01/02/2025.
    DateOrder { DayFirst = "day-first", MonthFirst = "month-first", }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParsedTime {
    pub time: Time,
    /// It was written to the minute, or rounded further still.
    pub coarse: bool,
    /// It was written to less than a second.
    pub fine: bool,
    /// Where a calendar time has its seconds and their fraction, counted from the text's end.
    pub seconds: Option<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimestampError {
    Unreadable,
    /// A date such as 01/02/2025, with no order to read it in.
    Ambiguous,
}

const MONTHS: [&[u8; 3]; 12] = [
    b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec",
];
/// Hours east of UTC: the zone names of RFC 2822, and those of central Europe.
const ZONES: [(&str, i32); 8] = [
    ("z ut utc gmt", 0),
    ("edt", -4),
    ("est cdt", -5),
    ("cst mdt", -6),
    ("mst pdt", -7),
    ("pst", -8),
    ("cet", 1),
    ("cest", 2),
];
/// The year 2200, which leaves a clock room for the longest window.
const LATEST: u64 = 7_258_118_400_000_000_000;

/// A bare number counts units of 10^`unit` ns if that is given. If not, it is since the Unix
/// epoch, in the seconds, milliseconds, microseconds or nanoseconds that its size suggests.
pub fn read(
    text: &[u8],
    order: Option<DateOrder>,
    unit: Option<u32>,
) -> Result<ParsedTime, TimestampError> {
    let stamp = match number(Cursor(text), unit) {
        Some(stamp) => stamp,
        None => DateParts::read(Cursor(text)).ok_or(TimestampError::Unreadable)?.stamp(order)?,
    };
    if stamp.time.0 < LATEST { Ok(stamp) } else { Err(TimestampError::Unreadable) }
}

/// A count of units of 10^`unit` ns, in nanoseconds.
pub fn count(text: &[u8], unit: u32) -> Option<u64> {
    number(Cursor(text), Some(unit)).map(|stamp| stamp.time.0)
}

/// Whether it is a time in any order of day and month.
pub fn is_time(text: &[u8]) -> bool {
    DateOrder::ALL.into_iter().any(|order| read(text, Some(order), None).is_ok())
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    fn run(&mut self, test: impl Fn(&u8) -> bool) -> &'a [u8] {
        let length = self.0.iter().take_while(|byte| test(byte)).count();
        let run;
        (run, self.0) = self.0.split_at(length);
        run
    }

    #[inline]
    fn digits(&mut self) -> &'a [u8] {
        self.run(u8::is_ascii_digit)
    }

    /// The digits after one of `marks`, if that comes next.
    #[inline]
    fn digits_after(&mut self, marks: &[u8]) -> Option<&'a [u8]> {
        let [mark, b'0'..=b'9', ..] = self.0 else { return None };
        marks.contains(mark).then(|| {
            self.0 = &self.0[1..];
            self.digits()
        })
    }
}

/// The value of up to nine digits; more give a value that no part of a date can have.
#[inline]
fn value(digits: &[u8]) -> i32 {
    digits.iter().take(9).fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'))
}

fn number(mut text: Cursor, unit: Option<u32>) -> Option<ParsedTime> {
    let whole = Some(text.digits()).filter(|whole| !whole.is_empty() && whole.len() <= 19)?;
    let fraction = text.digits_after(b".,").unwrap_or_default();
    let exponent = match text.0 {
        [] => 0,
        [b'e' | b'E', rest @ ..] => i32::from(str::from_utf8(rest).ok()?.parse::<i8>().ok()?),
        _ => return None,
    };
    let fraction = &fraction[..fraction.len().min(19 - whole.len())];
    let digits = whole.iter().chain(fraction).fold(0, |sum, d| sum * 10 + u64::from(d - b'0'));
    let unit = unit.or(match whole.len() as i32 + exponent {
        ..=8 => None,
        9..=11 => Some(9),
        12..=14 => Some(6),
        15..=17 => Some(3),
        _ => Some(0),
    })?;
    let shift = unit as i32 + exponent - fraction.len() as i32;
    let scale = 10u64.checked_pow(shift.unsigned_abs())?;
    let nanos = if shift < 0 { digits / scale } else { digits.checked_mul(scale)? };
    Some(ParsedTime {
        time: Time(nanos),
        coarse: shift > 9 && nanos > 0,
        fine: shift < 9,
        seconds: None,
    })
}

/// What Go, Java and JavaScript add after an offset: `CET m=+0.1`, `[Europe/Paris]` or `(Central …)`.
fn is_zone_name(text: &[u8]) -> bool {
    let text = text.trim_prefix(b"]").trim_ascii();
    let (name, rest) =
        text.split_at(text.iter().position(|&byte| byte == b' ').unwrap_or(text.len()));
    let is_name = name.len() <= 5
        && name.iter().all(|byte| byte.is_ascii_uppercase() || b"+-0123456789".contains(byte));
    let in_brackets = matches!(text, [b'(', inside @ .., b')'] | [b'[', inside @ .., b']'] if !inside.iter().any(|byte| b")]".contains(byte)));
    in_brackets || (is_name && (rest.is_empty() || rest.starts_with(b" m=")))
}

/// The parts of a calendar time, before it is known which number is which.
#[derive(Default)]
struct DateParts {
    numbers: [i32; 3],
    count: usize,
    year_first: bool,
    month_name: Option<i32>,
    /// Dates with dots always put the day first.
    dotted: bool,
    hour: i32,
    minute: i32,
    second: Option<i32>,
    nanos: Option<i32>,
    /// As in [`ParsedTime::seconds`].
    seconds_at: (usize, usize),
    /// Seconds east of UTC.
    offset: Option<i32>,
}

impl DateParts {
    fn read(mut text: Cursor) -> Option<Self> {
        let mut written = Self::default();
        written.read_date_and_clock(&mut text)?;
        let from_end = text.0.len() + 2;
        written.nanos = text
            .digits_after(b".,:")
            .map(|fraction| value(fraction) * 10i32.pow(9 - fraction.len().min(9) as u32));
        written.seconds_at = (from_end, text.0.len());
        written.read_zone(&mut text)?;
        Some(written)
    }

    fn push(&mut self, digits: &[u8]) -> Option<()> {
        self.year_first |= self.count == 0 && digits.len() == 4;
        *self.numbers.get_mut(self.count)? = value(digits);
        self.count += 1;
        Some(())
    }

    fn read_date_and_clock(&mut self, text: &mut Cursor) -> Option<()> {
        loop {
            match *text.0.first()? {
                b'0'..=b'9' => {
                    let digits = text.digits();
                    match (digits.len(), self.count) {
                        (8, 0) => {
                            for part in [&digits[..4], &digits[4..6], &digits[6..]] {
                                self.push(part)?;
                            }
                        }
                        (6, 3) => {
                            (self.hour, self.minute) = (value(&digits[..2]), value(&digits[2..4]));
                            self.second = Some(value(&digits[4..]));
                            return Some(());
                        }
                        (1 | 2, 1..) if text.0.first() == Some(&b':') => {
                            self.hour = value(digits);
                            self.minute = value(text.digits_after(b":")?);
                            self.second = text.digits_after(b":").map(value);
                            return Some(());
                        }
                        _ => self.push(digits)?,
                    }
                }
                // A month; or a weekday, or the T of ISO 8601, which say nothing.
                b'a'..=b'z' | b'A'..=b'Z' => {
                    let start = text.run(u8::is_ascii_alphabetic).get(..3).unwrap_or_default();
                    let month = MONTHS.iter().position(|name| start.eq_ignore_ascii_case(*name));
                    self.month_name = month.map(|index| index as i32 + 1).or(self.month_name);
                }
                mark @ (b' ' | b'/' | b'-' | b'.' | b',' | b':' | b'[' | b'@' | b'_') => {
                    self.dotted |= mark == b'.';
                    text.0 = &text.0[1..];
                }
                _ => return None,
            }
        }
    }

    /// What may follow the clock: AM or PM, a zone, and in the style of `date` the year.
    fn read_zone(&mut self, text: &mut Cursor) -> Option<()> {
        while let Some(&next) = text.0.first() {
            match next {
                b'+' | b'-' => {
                    let digits = text.digits_after(b"+-")?;
                    let (hours, minutes) = match digits.len() {
                        4 => digits.split_at(2),
                        1 | 2 => (digits, text.digits_after(b":").unwrap_or_default()),
                        _ => return None,
                    };
                    let minutes = Some(value(minutes)).filter(|&minutes| minutes < 60)?;
                    let seconds = value(hours) * 3600 + minutes * 60;
                    self.offset = Some(if next == b'-' { -seconds } else { seconds });
                    return is_zone_name(text.0).then_some(());
                }
                b'0'..=b'9' => self.push(text.digits())?,
                b'a'..=b'z' | b'A'..=b'Z' => self.read_word(text.run(u8::is_ascii_alphabetic))?,
                // Some systems put a narrow no-break space before AM and PM.
                b' ' | b']' | 0x80.. => text.0 = &text.0[1..],
                _ => return None,
            }
        }
        Some(())
    }

    fn read_word(&mut self, word: &[u8]) -> Option<()> {
        let is = |name: &str| word.eq_ignore_ascii_case(name.as_bytes());
        if is("am") || is("pm") {
            let hour = Some(self.hour).filter(|&hour| hour <= 12)?;
            self.hour = hour % 12 + if is("pm") { 12 } else { 0 };
        } else {
            let (_, hours) = ZONES.iter().find(|(names, _)| names.split(' ').any(is))?;
            self.offset = Some(hours * 3600);
        }
        Some(())
    }

    fn stamp(&self, order: Option<DateOrder>) -> Result<ParsedTime, TimestampError> {
        let [first, second, third] = self.numbers;
        let (year, month, day) = match (self.month_name, self.count, order) {
            (Some(month), 2, _) if self.year_first => (first, month, second),
            (Some(month), 2, _) => (second, month, first),
            (None, 3, _) if self.year_first => (first, second, third),
            (None, 3, Some(DateOrder::MonthFirst)) => (third, first, second),
            (None, 3, Some(DateOrder::DayFirst)) => (third, second, first),
            (None, 3, None) if self.dotted => (third, second, first),
            (None, 3, None) => return Err(TimestampError::Ambiguous),
            _ => return Err(TimestampError::Unreadable),
        };
        let year = if year < 100 { year + 2000 } else { year };
        let time = self.instant(year, month, day).ok_or(TimestampError::Unreadable)?;
        Ok(ParsedTime {
            time,
            coarse: self.second.is_none(),
            fine: self.nanos.is_some(),
            seconds: self.second.and(Some(self.seconds_at)),
        })
    }

    fn instant(&self, year: i32, month: i32, day: i32) -> Option<Time> {
        let small = |part: i32| i8::try_from(part).ok();
        // The Unix clock has no leap second: it repeats the one before.
        let second = self.second.map_or(0, |second| if second == 60 { 59 } else { second });
        let (year, month, day) = (i16::try_from(year).ok()?, small(month)?, small(day)?);
        let (hour, minute, second) = (small(self.hour)?, small(self.minute)?, small(second)?);
        let local = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
        let offset = Offset::from_seconds(self.offset.unwrap_or(0)).ok()?;
        let seconds = u64::try_from(offset.to_timestamp(local).ok()?.as_second()).ok()?;
        seconds.checked_mul(1_000_000_000)?.checked_add(self.nanos.unwrap_or(0) as u64).map(Time)
    }
}
