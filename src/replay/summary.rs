//! What was found in a log, whatever the policy.

use serde::{Deserialize, Serialize};

use super::{FieldMapping, FieldRole};

/// What was read from the files of a log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Summary"))]
pub struct LogSummary {
    pub requests: u64,
    /// Lines that could not be read.
    pub skipped: u64,
    /// The first thousand of them.
    pub skipped_lines: Vec<SkippedLine>,
    pub clients: u64,
    /// The first and the last request, in milliseconds since the Unix epoch.
    pub first_ms: u64,
    pub last_ms: u64,
    /// Whether no time has a fraction, so that there are two readings.
    pub whole_seconds: bool,
    /// The few clients that send most of the requests, as proxies do; usually none.
    pub dominant_clients: Vec<DominantClient>,
    pub files: Vec<FileSummary>,
}

impl LogSummary {
    /// Whether any file has a field for this role.
    pub fn has(&self, role: FieldRole) -> bool {
        self.files.iter().any(|file| file.used.field(role).is_some())
    }
}

/// How one file was understood.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FileSummary {
    pub name: String,
    pub format: String,
    /// The line that names a table's columns. Lines above it are taken as its title.
    pub header_line: Option<u64>,
    pub fields: Vec<String>,
    /// The field that plays each role.
    pub used: FieldMapping,
    pub first_rows: Vec<ParsedRow>,
}

/// One request as it was understood.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ParsedRow {
    pub line: u64,
    /// ISO 8601, in UTC.
    pub time: String,
    pub client: String,
    pub path: String,
    pub cost: u32,
}

/// A line that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SkippedLine {
    pub file: String,
    pub line: u64,
    pub reason: String,
    /// The start of the line.
    pub text: String,
}

/// One of the few clients that send most of the requests.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DominantClient {
    pub client: String,
    pub requests: u64,
}

/// A log's milliseconds as a moment in the calendar.
pub(crate) fn utc(millis: u64) -> jiff::Timestamp {
    jiff::Timestamp::from_millisecond(millis as i64).unwrap_or_default()
}
