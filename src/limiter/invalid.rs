//! The error for a value that a user gave.

use std::fmt;

/// Why a value can't be used, in words for the person who wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    /// The setting at fault, where it is known.
    pub setting: Option<&'static str>,
    pub message: String,
}

impl Invalid {
    /// An error that names no setting.
    pub fn new(message: impl Into<String>) -> Self {
        Self { setting: None, message: message.into() }
    }

    /// An error that quotes `value`, cut short so that a pasted page can't flood the message.
    pub(crate) fn value(value: &str, problem: &str) -> Self {
        Self::new(format!("“{}” {problem}", shortened(value.trim(), 40)))
    }

    #[must_use]
    pub(crate) fn of(self, setting: &'static str) -> Self {
        Self { setting: Some(setting), ..self }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(setting) = self.setting {
            write!(f, "{setting}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Invalid {}

/// So many letters of a user's text, and "…" if there are more.
pub(crate) fn shortened(text: &str, letters: usize) -> String {
    let mut rest = text.chars();
    let shown: String = rest.by_ref().take(letters).collect();
    if rest.next().is_some() { shown + "…" } else { shown }
}
