//! Reading a log with options as the engine takes them.

use ratelab::replay::{Log, LogError};
use serde_json::Value;

pub const COMBINED: &str =
    r#"192.0.2.1 - - [29/Jan/2025:10:00:13 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "curl""#;

pub fn try_read(text: impl AsRef<[u8]>, options: Value) -> Result<Log, LogError> {
    Log::read(text.as_ref(), serde_json::from_value(options).unwrap())
}

/// Each request as "milliseconds after 10:00:13, client, path".
#[track_caller]
pub fn read(text: impl AsRef<[u8]>, options: Value) -> Vec<String> {
    let log = try_read(text, options).unwrap();
    assert_eq!(
        log.summary().skipped,
        log.summary().not_requests,
        "{:?}",
        log.summary().skipped_lines
    );
    let millis = |nanos: u64| (nanos / 1_000_000) as i64 - 1_738_144_813_000;
    log.requests()
        .map(|(time, client, path, _)| format!("{} {client} {path}", millis(time.0)))
        .collect()
}

#[track_caller]
pub fn refusal(text: impl AsRef<[u8]>, options: Value) -> LogError {
    try_read(text, options).map(|log| log.summary().clone()).unwrap_err()
}
