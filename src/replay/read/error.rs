//! Why a log can't be read, and what the user could say to mend that.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limiter::Invalid;

/// Why a log can't be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LogError {
    /// The option that would settle it, or that is at fault.
    pub setting: Option<&'static str>,
    pub message: String,
    /// The fields that the option could name.
    pub candidates: Vec<FieldCandidate>,
}

/// A field that could play a role, with some of its values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Candidate"))]
pub struct FieldCandidate {
    pub field: String,
    pub values: Vec<String>,
}

impl LogError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Invalid::new(message).into()
    }

    /// Asks which of some fields the option `setting` should name.
    pub(super) fn question(
        setting: &'static str,
        doubt: &str,
        candidates: Vec<FieldCandidate>,
    ) -> Self {
        let shown = |it: &FieldCandidate| format!("{} ({})", it.field, it.values.join(", "));
        let listed = Vec::from_iter(candidates.iter().map(shown)).join("; ");
        Self {
            setting: Some(setting),
            message: format!("{doubt}. Choose from: {listed}"),
            candidates,
        }
    }
}

impl From<Invalid> for LogError {
    fn from(Invalid { setting, message }: Invalid) -> Self {
        Self { setting, message, candidates: Vec::new() }
    }
}

impl From<LogError> for Invalid {
    fn from(LogError { setting, message, .. }: LogError) -> Self {
        Self { setting, message }
    }
}

impl fmt::Display for LogError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Invalid::from(self.clone()).fmt(f)
    }
}

impl std::error::Error for LogError {}
