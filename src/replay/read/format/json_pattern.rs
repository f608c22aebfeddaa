//! The text that JSON lines from one program have in common. Matching it is several times as fast
//! as parsing, and proves as much: a line that fits is one whole object with the same keys.

use std::ops::Range;

use crate::replay::bytes::{closing_quote, find_any, holds_at};

pub struct JsonPattern {
    /// For each value, the text before it and its field, if that is wanted.
    values: Vec<(Vec<u8>, Option<usize>)>,
    end: Vec<u8>,
}

/// Where the string, number or keyword that starts at `at` ends.
#[inline(always)]
fn value_end(line: &[u8], at: usize) -> Option<usize> {
    match line.get(at)? {
        b'"' => Some(closing_quote(line, at + 1)? + 1),
        b'0'..=b'9' | b'-' | b't' | b'f' | b'n' => find_any(*b",}]\"{ ", line, at),
        _ => None,
    }
}

impl JsonPattern {
    /// The pattern of a line of sound JSON, given the place at which each wanted field's value starts.
    pub fn of(line: &[u8], starts: &[(usize, usize)]) -> Self {
        let (mut values, mut text_start, mut at) = (Vec::new(), 0, 0);
        while at < line.len() {
            let end = value_end(line, at);
            if let Some(end) = end.filter(|&end| !line[end..].trim_ascii_start().starts_with(b":"))
            {
                let field = starts.iter().find(|(start, _)| *start == at).map(|found| found.1);
                values.push((line[text_start..at].to_vec(), field));
                text_start = end;
            }
            at = end.unwrap_or(at + 1);
        }
        Self { values, end: line[text_start..].to_vec() }
    }

    /// Gives the place of each wanted value, quotes included, and says whether the whole line fits.
    #[inline(always)]
    pub fn fits(&self, line: &[u8], mut each: impl FnMut(usize, Range<usize>)) -> bool {
        let mut at = 0;
        for (before, field) in &self.values {
            let start = at + before.len();
            let Some(end) = holds_at(line, at, before).then(|| value_end(line, start)).flatten()
            else {
                return false;
            };
            if let Some(field) = *field {
                each(field, start..end);
            }
            at = end;
        }
        line.len() == at + self.end.len() && holds_at(line, at, &self.end)
    }
}
