//! One line cut into its fields, without copying those that need no unescaping.

use std::ops::Range;

use super::values::trim;

/// Why a line has no fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoRow {
    /// Not meant as a request: an empty row, or a header repeated where files were joined.
    Filler,
    /// A quoted cell goes on in the next line.
    Open,
    Bad(&'static str),
}

/// Places count through the line, then on through `copies`.
#[derive(Default)]
pub struct Cells {
    places: Vec<(u32, u32)>,
    /// The fields that will be asked for.
    wanted: Vec<usize>,
    copies: Vec<u8>,
}

impl Cells {
    pub fn new(fields: usize, wanted: Vec<usize>) -> Self {
        Self { places: vec![(0, 0); fields], wanted, copies: Vec::new() }
    }

    /// Starts a line, with its fields empty.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.wanted.iter().for_each(|&field| self.places[field] = (0, 0));
        self.copies.clear();
    }

    #[inline(always)]
    pub fn set(&mut self, field: usize, place: Range<usize>) {
        self.places[field] = (place.start as u32, place.end as u32);
    }

    /// Sets a field to a text that is not in `line` as it stands.
    #[inline(never)]
    pub fn set_copy(&mut self, field: usize, line: &[u8], text: &[u8]) {
        let start = line.len() + self.copies.len();
        self.copies.extend_from_slice(text);
        self.set(field, start..start + text.len());
    }

    /// Sets a field to two others, with a space between them.
    #[inline(never)]
    pub fn join(&mut self, field: usize, line: &[u8], parts: [usize; 2]) {
        let start = line.len() + self.copies.len();
        for part in parts {
            let (from, to) = (self.places[part].0 as usize, self.places[part].1 as usize);
            match line.get(from..to) {
                Some(text) => self.copies.extend_from_slice(text),
                None => self.copies.extend_from_within(from - line.len()..to - line.len()),
            }
            self.copies.push(b' ');
        }
        self.set(field, start..line.len() + self.copies.len());
    }
}

/// A line with its cells.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub line: &'a [u8],
    pub cells: &'a Cells,
}

impl<'a> Row<'a> {
    /// A field's value, without spaces around it.
    #[inline(always)]
    pub fn get(self, field: usize) -> &'a [u8] {
        trim(self.untrimmed(field))
    }

    #[inline(always)]
    pub fn untrimmed(self, field: usize) -> &'a [u8] {
        let Self { line, cells } = self;
        let (start, end) = (cells.places[field].0 as usize, cells.places[field].1 as usize);
        line.get(start..end).unwrap_or_else(|| &cells.copies[start - line.len()..end - line.len()])
    }
}
