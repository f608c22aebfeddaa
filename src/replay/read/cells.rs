//! One line cut into its fields, without copying those that need no unescaping.

use std::ops::Range;

/// What a line turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Row,
    /// Not meant as a request: an empty row, or a header repeated where files were joined.
    Filler,
    /// A quoted cell goes on in the next line.
    Open,
    Bad(&'static str),
}

/// Places count through the line, then on through `unescaped`.
#[derive(Default)]
pub struct Cells {
    places: Vec<Range<usize>>,
    unescaped: String,
}

impl Cells {
    /// Starts a line with this many fields, all empty.
    #[inline(always)]
    pub fn reset(&mut self, fields: usize) {
        self.places.clear();
        // Zeros would compile to `memory.fill`, which costs more than a few stores.
        self.places.resize(fields, 1..1);
        self.unescaped.clear();
    }

    /// `part` must be a slice of `line`. This spares the checks of `substr_range`.
    #[inline(always)]
    pub fn set(&mut self, field: usize, line: &str, part: &str) {
        let start = part.as_ptr() as usize - line.as_ptr() as usize;
        self.places[field] = start..start + part.len();
    }

    /// Sets a field to a text that is not in `line` as it stands.
    pub fn set_copy(&mut self, field: usize, line: &str, text: &str) {
        let start = line.len() + self.unescaped.len();
        self.unescaped.push_str(text);
        self.places[field] = start..start + text.len();
    }

    #[inline(always)]
    pub fn get<'a>(&'a self, field: usize, line: &'a str) -> &'a str {
        let Range { start, end } = self.places[field];
        if start == end {
            ""
        } else if start < line.len() {
            &line[start..end]
        } else {
            &self.unescaped[start - line.len()..end - line.len()]
        }
    }
}
