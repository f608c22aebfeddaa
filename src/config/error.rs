//! What is wrong with a scenario file, and where.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A place in a text. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A fault in a scenario's text, with its position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub place: Position,
    /// The cause and how to mend it, without the place.
    pub message: String,
}

impl Position {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    pub(super) fn error(self, message: impl Into<String>) -> Error {
        Error { place: self, message: message.into() }
    }
}

impl Error {
    /// One that is about a whole line.
    pub(super) fn at_line(line: usize, message: impl Into<String>) -> Self {
        Position { line, column: 1 }.error(message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {}", self.place.line, self.place.column, self.message)
    }
}

impl std::error::Error for Error {}
