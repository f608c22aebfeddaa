//! A bucket as a store would hold it.

use jiff::Timestamp;
use serde::Serialize;

use crate::limiter::{Amount, Time};

/// A token bucket's two stored values, under its key.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StoredRecord {
    /// The value of the limit's key.
    pub client_id: String,
    /// What the last charge left, cut to thousandths.
    pub tokens: f64,
    /// In ISO 8601.
    pub last_updated: String,
}

impl StoredRecord {
    /// `updated` counts from the Unix epoch.
    pub fn new(client_id: String, tokens: Amount, updated: Time) -> Self {
        // Every `Time` is within a timestamp's range.
        let updated = Timestamp::from_nanosecond(updated.0.into()).unwrap_or(Timestamp::MAX);
        // The nudge keeps 0.29, which a float holds as 0.28999…, from being cut to 0.289.
        let tokens = (tokens.approximate() * 1e3 + 1e-9).floor() / 1e3;
        Self { client_id, tokens, last_updated: format!("{updated:.3}") }
    }

    /// As indented JSON.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}
