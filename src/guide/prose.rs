//! A lesson's text as data, and the ways in which it says numbers.

use crate::limiter::{Algorithm, Span};
use crate::sim::race::Race;

/// Text in a block has the marks that [`pieces`] reads.
pub enum Block {
    Paragraph(String),
    List(Vec<String>),
    Code(String),
    /// Each row's first cell is its heading.
    Table {
        head: Vec<String>,
        rows: Vec<Vec<String>>,
    },
    /// A sequence diagram.
    Race(Race),
    /// These algorithms' lanes of the view over time, on the [exercise](super::exercise).
    OverTime(Vec<&'static Algorithm>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Plain(&'a str),
    Code(&'a str),
    Strong(&'a str),
    /// A term, where it is introduced.
    Term(&'a str),
    Link {
        text: &'a str,
        address: &'a str,
    },
}

/// Splits text at its marks, which don't nest: `` `code` ``, `*strong*`, `_term_` and
/// `[text|address]`.
pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some(start) = text.find(['`', '*', '_', '[']) {
        let (mark, rest) = text[start..].split_at(1);
        let Some((inside, after)) = rest.split_once(if mark == "[" { "]" } else { mark }) else {
            break;
        };
        let marked = match (mark, inside.split_once('|')) {
            ("`", _) => Piece::Code(inside),
            ("*", _) => Piece::Strong(inside),
            ("[", Some((text, address))) => Piece::Link { text, address },
            _ => Piece::Term(inside),
        };
        pieces.extend([Piece::Plain(&text[..start]), marked]);
        text = after;
    }
    pieces.push(Piece::Plain(text));
    pieces
}

/// `text` with no line break between a time and its unit.
pub fn unbroken(text: &str) -> String {
    let mut joined = String::new();
    for (index, word) in text.split(' ').enumerate() {
        let unit = word.trim_end_matches(|letter: char| !letter.is_alphanumeric());
        let measures = ["ms", "s", "min"].contains(&unit)
            && joined.ends_with(|last: char| last.is_ascii_digit());
        joined.extend((index > 0).then_some(if measures { '\u{a0}' } else { ' ' }));
        joined += word;
    }
    joined
}

/// A [`Block::Paragraph`], written as for `format!`.
macro_rules! say {
    ($($text:tt)+) => { $crate::guide::prose::Block::Paragraph(format!($($text)+)) };
}
pub(super) use say;

/// A measured time, to two digits.
pub(super) fn about(span: Span) -> Span {
    span.to_digits(2)
}

/// As [`about`], for a time in a report.
pub(super) fn about_millis(millis: f64) -> Span {
    about(Span((millis * 1e6) as u128))
}

/// `part` of `whole`, as the Lab's picture says it.
pub(super) fn percent(part: u64, whole: u64) -> String {
    crate::limiter::number::percent(part, whole, 0)
}
