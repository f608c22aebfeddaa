//! What was found in a log, whatever the policy.

use serde::{Deserialize, Serialize};

use super::{FieldMapping, FieldRole};

/// What was read from the files of a log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Summary"))]
pub struct LogSummary {
    pub requests: u64,
    /// Lines that are in none of the counts.
    pub skipped: u64,
    /// Those of them that were read, and are not requests, such as a server's own messages.
    pub not_requests: u64,
    /// The first thousand skipped lines.
    pub skipped_lines: Vec<SkippedLine>,
    pub clients: u64,
    /// The first and the last request, in milliseconds since the Unix epoch.
    pub first_ms: u64,
    pub last_ms: u64,
    /// Whether most times of a file have no fraction, so that there are two readings.
    pub whole_seconds: bool,
    /// What the server itself refused, if the log has statuses.
    pub refused: Option<LoggedRefusals>,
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

/// The requests of a log that were answered with a status that limiters send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoggedRefusals {
    pub with_429: u64,
    /// nginx's default. An outage gives it too.
    pub with_503: u64,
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
    /// The field that plays each role, and how its values are read.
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
    pub method: String,
    pub path: String,
    pub cost: u32,
    pub unit_costs: std::collections::BTreeMap<String, u32>,
    pub status: Option<u16>,
}

/// A line that gave no request.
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
