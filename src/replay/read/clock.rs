//! Which field holds the time.

use std::cmp::Reverse;

use super::columns::{SampleColumn, SampleColumns};
use super::names::{self, ARRIVALS, OTHER_TIMES, SERVER_STAMPS, STAMPS};
use super::stamp::{self, ParsedTime};
use super::time_parser::TimeParser;
use super::{EXPECTED, FieldRole, LogError};
use crate::limiter::Invalid;
use crate::replay::log::SECOND;

/// Earlier times count from the start of a trace. This is in 1973.
const EARLIEST_DATE: u64 = 100_000_000 * SECOND;

/// How sure it is that a field is the log's time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// Small numbers under the name of a time, which may be a latency.
    Offsets,
    /// Dates under an unknown name.
    Dates,
    OtherTime,
    Stamp,
    ServerStamp,
    Arrival,
}

/// The pairs of a column of dates and one of times of day, each of which makes one more field.
pub fn dates_and_clocks(columns: &SampleColumns) -> Vec<[usize; 2]> {
    let completed = |before: &'static [u8], after: &'static [u8]| {
        move |value: &[u8]| {
            stamp::is_time(&[before, value, after].concat()) && !stamp::is_time(value)
        }
    };
    let is_clock = completed(b"2000-01-01 ", b"");
    let clocks =
        columns.those(|column| column.mostly(|value| value.contains(&b':') && is_clock(value)));
    let dates =
        columns.those(|column| !clocks.is_empty() && column.mostly(completed(b"", b" 00:00:00")));
    dates
        .iter()
        .take(3)
        .flat_map(|&date| clocks.iter().take(3).map(move |&clock| [date, clock]))
        .collect()
}

/// Whether numbers mostly rise, or mostly fall, as times do and latencies don't.
fn is_in_order(stamps: &[ParsedTime]) -> bool {
    let rises = stamps.array_windows().filter(|[one, next]| one.time < next.time).count();
    let falls = stamps.array_windows().filter(|[one, next]| one.time > next.time).count();
    rises.min(falls) * 3 <= stamps.len().max(9)
}

/// Whether two fields give the same times, but for their fractions and their zones.
fn keep_step(one: &[u64], other: &[u64]) -> bool {
    let gaps = || one.iter().zip(other).map(|(&one, &other)| i128::from(one) - i128::from(other));
    one.len() != other.len()
        || gaps().max().unwrap_or(0) - gaps().min().unwrap_or(0) <= SECOND.into()
}

/// Whether a start is that of the process or the session, and not of each request.
fn is_fixed_long_before(starts: &[u64], others: &[u64]) -> bool {
    starts.iter().all(|start| *start == starts[0])
        && others.iter().any(|other| *other > starts[0] + 600 * SECOND)
}

/// What speaks for a column, then whether it is finer than seconds, then how usual its name is.
fn merit(
    column: &SampleColumn,
    unnamed: bool,
    has_clock: bool,
) -> Option<(Evidence, bool, Reverse<usize>)> {
    let name = match column.name.split_once(" + ") {
        Some((date, _)) if names::rank("date day", date).is_some() => "datetime",
        Some((_, clock)) => clock,
        None => &column.name,
    };
    let lists = [
        (ARRIVALS, Evidence::Arrival),
        (SERVER_STAMPS, Evidence::ServerStamp),
        (STAMPS, Evidence::Stamp),
        (OTHER_TIMES, Evidence::OtherTime),
    ];
    let named =
        lists.into_iter().find_map(|(list, evidence)| Some((evidence, names::rank(list, name)?)));
    // Whole numbers of the right size could as well be ids.
    let is_date =
        |value: &[u8]| (unnamed || !value.iter().all(u8::is_ascii_digit)) && stamp::is_time(value);
    let (evidence, rank) =
        named.or_else(|| column.mostly(is_date).then_some((Evidence::Dates, 0)))?;
    let (_, stamps) = TimeParser::best(column, None)?;
    let may_be_latency = (has_clock || names::unit(name).is_some()) && !is_in_order(&stamps);
    let evidence = match stamps[stamps.len() / 2].time.0 {
        EARLIEST_DATE.. => evidence,
        _ if evidence >= Evidence::Stamp && !may_be_latency => Evidence::Offsets,
        _ => return None,
    };
    let fine = stamps.iter().filter(|stamp| !stamp.time.0.is_multiple_of(SECOND)).count() * 4
        > stamps.len();
    Some((evidence, fine, Reverse(rank)))
}

/// The field that holds the time, or else a question. `unnamed` says that the file has no header.
pub fn time_field(columns: &SampleColumns, unnamed: bool) -> Result<usize, LogError> {
    let is_clock = |value: &[u8]| {
        value.array_windows().any(|part| matches!(part, [b' ' | b'T', _, _, b':', _, _, b':']))
    };
    let is_dated = |value: &[u8]| {
        is_clock(&[b" ", value].concat())
            || stamp::is_time(value)
            || stamp::is_time(&[value, b" 00:00:00"].concat())
    };
    let has_clock =
        columns.all.iter().any(|column| column.mostly(|value| value.len() > 7 && is_dated(value)));
    let rated = |(field, column)| Some((merit(column, unnamed, has_clock)?, Reverse(field)));
    let mut found = Vec::from_iter(columns.all.iter().enumerate().filter_map(rated));
    // A field that few lines have would have the others skipped.
    let length = |&(_, Reverse(field)): &(_, Reverse<usize>)| columns.all[field].len();
    let longest = found.iter().map(length).max().unwrap_or(0);
    found.retain(|found| length(found) * 2 > longest);
    found.sort_by_key(|&found| Reverse(found));
    let fields = Vec::from_iter(found.iter().map(|(_, Reverse(field))| *field));
    let evidence = Vec::from_iter(found.iter().map(|((evidence, ..), _)| *evidence));
    let is_pair = |field: usize| columns.all[field].name.contains(" + ");
    let times = |place: usize| {
        TimeParser::best(&columns.all[fields[place]], None)
            .map_or_default(|(_, stamps)| Vec::from_iter(stamps.iter().map(|stamp| stamp.time.0)))
    };
    match evidence[..] {
        [] => Err(no_time(columns)),
        [_] | [Evidence::ServerStamp, ..] => Ok(fields[0]),
        [Evidence::Arrival, ..] if !is_fixed_long_before(&times(0), &times(1)) => Ok(fields[0]),
        [Evidence::Stamp, next, ..]
            if next != Evidence::Stamp || keep_step(&times(0), &times(1)) =>
        {
            Ok(fields[0])
        }
        // A lone date with its time of day is the log's time, and the small numbers are a latency.
        [Evidence::Dates, Evidence::Offsets, ..] if is_pair(fields[0]) => Ok(fields[0]),
        _ => Err(LogError::question(
            "time",
            "More than one field could hold the time",
            columns.candidates(&fields),
        )),
    }
}

fn no_time(columns: &SampleColumns) -> LogError {
    let named = columns.all.iter().find(|column| {
        FieldRole::Time.rank(&column.name).or(names::rank("day", &column.name)).is_some()
    });
    if columns.rows == 0 && named.is_some() {
        return LogError::new(format!("The log has a header but no requests. {EXPECTED}"));
    }
    let numbers = columns.those(|column| column.mostly(|value| stamp::count(value, 0).is_some()));
    let fields = Vec::from_iter(columns.all.iter().map(|column| column.name.clone()));
    let doubt = format!(
        "No field is known to hold the time; the fields are {}. {EXPECTED}",
        names::listed(&fields)
    );
    match named.map(|column| TimeParser::new(column, None)) {
        Some(Err(fault)) => fault.into(),
        _ if numbers.is_empty() => Invalid::new(doubt).of("time").into(),
        _ => LogError::question("time", &doubt, columns.candidates(&numbers)),
    }
}
