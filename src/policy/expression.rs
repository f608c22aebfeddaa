//! A regular expression, written as nginx marks one: `~ ` before it, or `~* ` to ignore case.

use std::sync::Arc;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::matcher::Matcher;

use crate::limiter::Invalid;

/// What one may take when it is compiled, so that a thousand fit in a browser.
const MOST_BYTES: usize = 128 << 10;

/// It matches in linear time, and by bytes, as nginx's do.
#[derive(Clone, Debug)]
pub struct Expression {
    pub ignores_case: bool,
    source: Arc<str>,
    pub(super) parsed: Arc<Hir>,
    matcher: Matcher,
}

impl PartialEq for Expression {
    fn eq(&self, other: &Self) -> bool {
        (self.ignores_case, self.source()) == (other.ignores_case, other.source())
    }
}

/// What is wrong with an expression, and how to mend it.
fn advice(error: &regex_syntax::Error) -> String {
    let cause = match error {
        regex_syntax::Error::Parse(error) => error.kind().to_string(),
        regex_syntax::Error::Translate(error) => error.kind().to_string(),
        _ => "it can't be read".into(),
    };
    let remedy = match () {
        _ if cause.contains("not supported") => {
            "To leave something out, use unless, exempt or a route that is off"
        }
        _ if cause.contains("Unicode") => "It matches bytes, so write (é|e) in place of [ée]",
        _ => "Put \\ before a mark that stands for itself",
    };
    format!("{cause}. {remedy}")
}

impl Expression {
    /// The expression in a value, if that is marked as one.
    pub fn read(text: &str) -> Option<Result<Self, Invalid>> {
        let source = text.strip_prefix("~ ").or(text.strip_prefix("~* "))?.trim_start();
        let ignores_case = text.starts_with("~*");
        let fault = |advice: &str| {
            Invalid::value(source, &format!("is not a usable regular expression: {advice}"))
        };
        let parsed = ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .case_insensitive(ignores_case)
            .build()
            .parse(source);
        Some(parsed.map_err(|error| fault(&advice(&error))).and_then(|parsed| {
            let matcher = Matcher::new(&[&parsed], MOST_BYTES)
                .ok_or_else(|| fault("it is too large. Repeat less, or split it in two"))?;
            Ok(Self { ignores_case, source: source.into(), parsed: parsed.into(), matcher })
        }))
    }

    /// Whether a value is marked as one.
    pub fn is_marked(text: &str) -> bool {
        text.starts_with("~ ") || text.starts_with("~* ")
    }

    /// As [`read`](Self::read) takes it.
    pub fn marked(&self) -> String {
        format!("~{} {}", if self.ignores_case { "*" } else { "" }, self.source())
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn matches(&self, text: &str) -> bool {
        self.matcher.matches(text)
    }

    /// A short text that it most likely matches. Each `variant` takes other alternatives.
    pub(super) fn example(&self, variant: usize) -> String {
        fn write(hir: &Hir, choose: &mut impl FnMut(usize) -> usize, text: &mut Vec<u8>) {
            match hir.kind() {
                HirKind::Literal(literal) => text.extend(&literal.0),
                HirKind::Class(class) => {
                    let holds = |byte: &u8| match class {
                        Class::Bytes(class) => {
                            class.iter().any(|it| (it.start()..=it.end()).contains(byte))
                        }
                        Class::Unicode(class) => class
                            .iter()
                            .any(|it| (it.start()..=it.end()).contains(&char::from(*byte))),
                    };
                    let mut usual = Vec::from_iter((b'a'..=b'z').chain(b'0'..=b'9').filter(holds));
                    if usual.is_empty() {
                        usual.extend((b'!'..=b'~').filter(holds));
                    }
                    text.extend(usual.get(choose(usual.len().max(1))));
                }
                HirKind::Repetition(repeated) => {
                    let times =
                        (repeated.min + choose(2) as u32).min(repeated.max.unwrap_or(u32::MAX));
                    (0..times).for_each(|_| write(&repeated.sub, choose, text));
                }
                HirKind::Capture(group) => write(&group.sub, choose, text),
                HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, choose, text)),
                HirKind::Alternation(options) => {
                    write(&options[choose(options.len())], choose, text)
                }
                HirKind::Empty | HirKind::Look(_) => {}
            }
        }
        // Choices are independent of each other, so that the variants mix them. Variant 0 takes each first.
        let mut state = variant as u64;
        let mut choose = |count: usize| {
            state = state.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (state >> 40) as usize % count
        };
        let mut text = Vec::new();
        write(&self.parsed, &mut choose, &mut text);
        String::from_utf8_lossy_owned(text)
    }
}
