//! A text format as a template of fields and the text between them, and the one matcher for all of them.

use std::ops::Range;

use super::shape::ValueShape;
use crate::limiter::Invalid;
use crate::replay::bytes::{closing_quote, find_any, holds_at};
use crate::replay::read::cells::{Cells, NoRow};
use crate::replay::read::names;

/// A line that ends before one of these is no request.
const NEEDED: [&str; 5] = ["remote_addr", "request", "request_uri", "uri", "line"];

#[derive(Clone)]
pub struct Template {
    /// The text before the first field.
    start: Vec<u8>,
    parts: Vec<Part>,
    /// Whether a space may stand for several, as where columns are lined up.
    padded: bool,
    /// How many fields a line must have.
    needed: usize,
    /// How many are worth cutting out.
    wanted: usize,
}

/// A field, and the text that follows it.
#[derive(Clone)]
struct Part {
    name: String,
    shape: ValueShape,
    quoted: bool,
    end: End,
    after: Vec<u8>,
}

/// How the end of a field is found.
#[derive(Clone, Copy)]
enum End {
    /// At the text that follows.
    Text,
    /// The same, past the spaces that a time has.
    TextPastSpaces(u8),
    /// At a quote that is not escaped.
    Quote,
    /// At the last colon of an address with a port: an IPv6 address has others.
    Port,
    /// At a slash, which belongs to the next field.
    Path,
    Line,
}

/// A variable's name and shape, and the text that follows it.
pub type Variable = (String, ValueShape, String);

impl Template {
    pub fn new(start: &str, variables: Vec<Variable>) -> Self {
        let (count, mut quoted) = (variables.len(), start.matches('"').count() % 2 == 1);
        let part = |(index, (name, shape, after)): (usize, Variable)| {
            let end = match after.bytes().next() {
                None if index + 1 == count => End::Line,
                None => End::Path,
                Some(b'"') if quoted => End::Quote,
                Some(b':') if shape == ValueShape::Peer => End::Port,
                Some(b' ') if name == "request" => End::TextPastSpaces(2),
                Some(b' ') if shape.spaces() > 0 => End::TextPastSpaces(shape.spaces()),
                Some(_) => End::Text,
            };
            let part = Part { name, shape, quoted, end, after: after.into() };
            quoted ^= part.after.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
            part
        };
        let parts = Vec::from_iter(variables.into_iter().enumerate().map(part));
        let needed =
            parts.iter().rposition(|part| NEEDED.contains(&&*part.name)).map_or(1, |last| last + 1);
        Self { start: start.into(), padded: false, needed, wanted: count, parts }
    }

    /// Has a line need at least so many fields.
    pub fn needing(self, fields: usize) -> Self {
        Self { needed: self.needed.max(fields), ..self }
    }

    pub fn padded(self) -> Self {
        Self { padded: true, ..self }
    }

    pub fn has_time(&self) -> bool {
        self.parts.iter().any(|part| {
            matches!(part.shape, ValueShape::Time(_))
                || names::rank(names::STAMPS, &part.name).is_some()
        })
    }

    pub fn len(&self) -> usize {
        self.parts.len()
    }

    pub fn fields(&self) -> Vec<String> {
        self.parts.iter().map(|part| part.name.clone()).collect()
    }

    pub fn keep_only(&mut self, fields: &[usize]) {
        self.wanted = fields
            .iter()
            .map(|field| field + 1)
            .fold(self.needed, usize::max)
            .min(self.parts.len());
    }

    /// Offers each of the first `most` fields to `take`, until that declines one or the line departs
    /// from the template. Gives how many were taken, or `None` if the line ends inside a field.
    #[inline(always)]
    fn cut(
        &self,
        line: &[u8],
        most: usize,
        mut take: impl FnMut(usize, &Part, Range<usize>) -> bool,
    ) -> Option<usize> {
        if !self.start.is_empty() && !holds_at(line, 0, &self.start) {
            return Some(0);
        }
        let mut at = self.start.len();
        for (field, part) in self.parts[..most].iter().enumerate() {
            let (end, goes_on) = part.end(line, at)?;
            if !take(field, part, at..end) {
                return Some(field);
            }
            if !goes_on {
                return Some(field + 1);
            }
            at = end + part.after.len();
            while self.padded && line.get(at) == Some(&b' ') {
                at += 1;
            }
        }
        Some(most)
    }

    #[inline(never)]
    pub fn split(&self, line: &[u8], cells: &mut Cells) -> Result<(), NoRow> {
        let taken = self.cut(line, self.wanted, |field, part, place| {
            cells.set(field, place.clone());
            // A line in a format with one more field at its start would otherwise fit.
            part.shape != ValueShape::Name
                || matches!(line[place.clone()], [b'-'])
                || part.shape.fits(&line[place], false)
        });
        if taken.is_some_and(|taken| taken >= self.needed) {
            Ok(())
        } else {
            Err(NoRow::Bad("It does not fit the format of the other lines"))
        }
    }

    /// Gives each field that has its shape to `each`, and says how many have, unless too few do.
    #[inline]
    pub fn fit_with(&self, line: &[u8], mut each: impl FnMut(&str, Range<usize>)) -> Option<usize> {
        let mut fitting = 0;
        self.cut(line, self.parts.len(), |_, part, place| {
            let fits = part.shape.fits(&line[place.clone()], part.quoted);
            if fits {
                each(&part.name, place);
                fitting += 1;
            }
            fits
        });
        (fitting >= self.needed).then_some(fitting)
    }

    pub fn fit(&self, line: &[u8]) -> Option<usize> {
        self.fit_with(line, |_, _| {})
    }

    /// Says where a line departs from the template.
    pub fn mismatch(&self, line: &[u8], number: u64) -> Invalid {
        let (mut field, mut at) = (0, 0);
        self.fit_with(line, |_, place| (field, at) = (field + 1, place.end));
        let name = self.parts.get(field).map_or("", |part| &part.name);
        let rest = Invalid::value(&String::from_utf8_lossy(&line[at..]), "").message;
        Invalid::new(format!(
            "No line fits the template. Where it has {name}, line {number} goes on {}",
            rest.trim_end()
        ))
    }
}

impl Part {
    /// Where the value that starts at `at` ends, and whether the template's text follows it.
    #[inline(always)]
    fn end(&self, line: &[u8], at: usize) -> Option<(usize, bool)> {
        match self.end {
            End::Text => self.before_text(line, at),
            End::TextPastSpaces(spaces) => {
                let past_space = |at: usize, _| {
                    let space = find_any(*b" ", line, at)?;
                    Some(line.len() - line[space..].trim_ascii_start().len())
                };
                self.before_text(line, (0..spaces).try_fold(at, past_space)?)
            }
            End::Quote => {
                let first = closing_quote(line, at)?;
                // Some servers don't escape the quotes in a value.
                let mut quote = first;
                while !holds_at(line, quote, &self.after) {
                    let Some(next) = closing_quote(line, quote + 1) else {
                        return Some((first, false));
                    };
                    quote = next;
                }
                Some((quote, true))
            }
            End::Port => {
                let word = line[at..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_hexdigit() || b".:[]".contains(byte));
                let colon =
                    at + line[at..at + word.count()].iter().rposition(|&byte| byte == b':')?;
                Some((colon, holds_at(line, colon, &self.after)))
            }
            End::Path => Some((find_any(*b"/", line, at)?, true)),
            End::Line => Some((line.len(), false)),
        }
    }

    #[inline(always)]
    fn before_text(&self, line: &[u8], at: usize) -> Option<(usize, bool)> {
        let (first, mut from) = (self.after[0], at);
        while let Some(found) = find_any([first], line, from) {
            let in_list = first == b' '
                && found > at
                && matches!(
                    self.shape,
                    ValueShape::Peer | ValueShape::Forwarded | ValueShape::List
                )
                && (line[found - 1] == b','
                    || (self.shape == ValueShape::List
                        && (line[found - 1] == b':' || holds_at(line, found, b" : "))));
            if !in_list && (self.after.len() == 1 || holds_at(line, found, &self.after)) {
                return Some((found, true));
            }
            from = found + 1;
        }
        // A line may end early, or go on in another way, where the template has a space.
        first
            .is_ascii_whitespace()
            .then(|| (find_any([first], line, at).unwrap_or(line.len()), false))
    }
}
