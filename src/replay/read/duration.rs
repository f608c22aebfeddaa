//! The formats that stamp a request's end, and how long a request took.

use super::{names, stamp};

/// Formats that stamp the end: how a field that marks one starts, the field with its durations, and their
/// unit as a power of ten nanoseconds.
const END_STAMPED: [(&str, &str, u32); 6] = [
    // nginx
    ("request_time", "request_time", 9),
    ("rt", "rt", 9),
    // Apache, where a template asks for the end
    ("end_time", "request_time_us", 3),
    // Caddy
    ("request.uri", "duration", 9),
    // Heroku's router
    ("dyno", "service", 6),
    // pino-http
    ("req.url", "responseTime", 6),
];

/// The field that holds the duration and its unit, if these are the fields of such a format.
pub fn of_end_stamped(fields: &[String]) -> Option<(usize, u32)> {
    let place = |name: &str| fields.iter().position(|field| field == name);
    END_STAMPED.iter().find_map(|&(mark, duration, unit)| {
        fields.iter().any(|field| field.starts_with(mark)).then_some((place(duration)?, unit))
    })
}

/// The nanoseconds in `80ms`, `1m2.5s` or a bare number, whose unit must then be known.
pub fn read(mut text: &[u8], unit: Option<u32>) -> Option<u64> {
    if text.last()?.is_ascii_digit() {
        return stamp::count(text, unit?);
    }
    let mut nanos = 0u64;
    while !text.is_empty() {
        let (number, rest) =
            text.split_at(text.iter().position(|byte| !matches!(byte, b'0'..=b'9' | b'.'))?);
        let word;
        (word, text) =
            rest.split_at(rest.iter().position(u8::is_ascii_digit).unwrap_or(rest.len()));
        let (unit, times) = match word.trim_ascii() {
            b"h" => (9, 3600),
            b"m" => (9, 60),
            word => (names::unit(&format!("t_{}", str::from_utf8(word).ok()?))?, 1),
        };
        nanos = nanos.checked_add(stamp::count(number, unit)?.checked_mul(times)?)?;
    }
    Some(nanos)
}
