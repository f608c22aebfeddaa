//! A limit in a real limiter's own syntax.

use super::limiters::{LIMITERS, SNIPPETS};
use super::options::{MILLI, in_units};
use super::{OptionValues, RealLimit, RealLimiter};
use crate::limiter::Span;
use crate::policy::Key;

/// It stands apart from its limiter, so that a download without snippets holds none.
pub struct LimiterSnippet {
    pub file_name: &'static str,
    /// What starts a comment.
    pub comment: &'static str,
    /// `«option»` is an option's value, `«key»` the key and `«name»` what its state is called. After a colon, `ms` or `s` asks for a
    /// duration or a rate's period in that unit, and `n` for a rate's count. A line is left out
    /// if it has an option that isn't used, and a part in `‹›` if it has one that is zero too.
    pub(super) template: &'static str,
    /// The key of an address, of the header `«header»`, and of everyone.
    pub(super) keys: [&'static str; 3],
    pub traps: &'static [&'static str],
}

impl RealLimiter {
    /// How it is set up.
    pub fn snippet(&self) -> &'static LimiterSnippet {
        SNIPPETS[LIMITERS.iter().position(|limiter| *limiter == self).unwrap_or(0)]
    }
}

impl RealLimit {
    /// Its limiter's snippet with its options. A key that is neither `global` nor in a header is the address.
    /// Where the limiter names its state, that is `name`.
    pub fn code(&self, key: Key, name: &str) -> String {
        let (snippet, mut code) = (self.limiter.snippet(), String::new());
        let key = match key.header() {
            Some(header) => snippet.keys[1]
                .replace("«header»", header)
                .replace("«lower»", &header.to_ascii_lowercase())
                .replace("«variable»", &header.to_ascii_lowercase().replace('-', "_"))
                .replace("«upper»", &header.to_ascii_uppercase().replace('-', "_")),
            None => snippet.keys[if key == Key::Global { 2 } else { 0 }].into(),
        };
        for line in snippet.template.replace("«key»", &key).replace("«name»", name).lines() {
            let parts = line.split(['‹', '›']).enumerate().map(|(place, part)| match place % 2 {
                0 => filled(part, &self.values, false),
                _ => Some(filled(part, &self.values, true).unwrap_or_default()),
            });
            code.extend(parts.collect::<Option<String>>().map(|line| line + "\n"));
        }
        code
    }
}

fn filled(text: &str, values: &OptionValues, hides_zero: bool) -> Option<String> {
    let piece = |(place, piece): (usize, &str)| {
        if place % 2 == 0 {
            return Some(piece.into());
        }
        let (name, form) = piece.split_once(':').unwrap_or((piece, ""));
        let shown = values.is_used(name).then(|| values.shown(name))?;
        if hides_zero && ["0", "false"].contains(&shown.as_str()) {
            return None;
        }
        let (rate, number) = (values.rate(name).ok()?, values.wait(name).ok()?);
        let span =
            if number > Span::ZERO || shown.starts_with("0s") { number } else { rate.period() };
        Some(match form {
            "ms" => in_units(span, MILLI),
            "s" => in_units(span, Span::SECOND),
            "ns" => in_units(span, Span(1)),
            "n" => rate.text().split('/').next()?.into(),
            "name" => name.into(),
            _ => shown,
        })
    };
    text.split(['«', '»']).enumerate().map(piece).collect()
}
