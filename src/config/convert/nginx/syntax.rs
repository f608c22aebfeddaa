//! nginx configuration as a tree of directives.

use std::iter::Peekable;
use std::str::Chars;

use crate::config::Error;
use crate::limiter::Invalid;

const MAX_DEPTH: usize = 32;

#[derive(Debug, Default)]
pub struct Directive {
    pub line: usize,
    pub name: String,
    pub arguments: Vec<String>,
    pub block: Vec<Directive>,
}

impl Directive {
    /// An argument, or nothing.
    pub fn argument(&self, place: usize) -> &str {
        self.arguments.get(place).map_or("", String::as_str)
    }

    /// The value of an argument such as `zone=one`.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.arguments
            .iter()
            .rev()
            .find_map(|argument| argument.strip_prefix(name)?.strip_prefix('='))
    }

    /// Those in its block with this name.
    pub fn all(&self, name: &str) -> impl DoubleEndedIterator<Item = &Self> {
        self.block.iter().filter(move |inner| inner.name == name)
    }

    /// As it might have been written, without its block.
    pub fn text(&self) -> String {
        format!("{} {}", self.name, self.arguments.join(" "))
    }

    pub fn error(&self, problem: &str) -> Error {
        Error::at_line(self.line, format!("{}: {problem}", self.name))
    }
}

pub fn parse(text: &str) -> Result<Vec<Directive>, Error> {
    Scanner { rest: text.chars().peekable(), line: 1 }.block(None, 0)
}

struct Scanner<'a> {
    rest: Peekable<Chars<'a>>,
    line: usize,
}

impl Scanner<'_> {
    fn next_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        self.rest
            .next_if(|&letter| wanted(letter))
            .inspect(|&letter| self.line += usize::from(letter == '\n'))
    }

    /// The directives up to the end of the block that was `opened` on some line, or of the text.
    fn block(&mut self, opened: Option<usize>, depth: usize) -> Result<Vec<Directive>, Error> {
        let (mut block, mut open) = (Vec::new(), None::<Directive>);
        loop {
            let letter = self.next_if(|_| true);
            match (letter, open.take()) {
                (Some(';'), Some(directive)) => block.push(directive),
                (Some('{'), Some(directive)) if depth == MAX_DEPTH => {
                    return Err(directive.error("is nested too deeply"));
                }
                (Some('{'), Some(directive)) if directive.name.ends_with("_by_lua_block") => {
                    self.skip_code();
                    block.push(directive);
                }
                (Some('{'), Some(directive)) => block.push(Directive {
                    block: self.block(Some(directive.line), depth + 1)?,
                    ..directive
                }),
                (Some('}') | None, Some(directive)) => {
                    return Err(Error::at_line(
                        directive.line,
                        &Invalid::value(&directive.text(), "needs a ; at its end").message,
                    ));
                }
                (Some('}'), None) if opened.is_some() => return Ok(block),
                (None, None) => {
                    return opened.map_or(Ok(block), |line| {
                        Err(Error::at_line(line, "the { here has no }"))
                    });
                }
                (Some(mark @ (';' | '{' | '}')), None) => {
                    return Err(Error::at_line(
                        self.line,
                        format!("this {mark} belongs to nothing"),
                    ));
                }
                (Some(letter), directive) => {
                    open = directive;
                    if letter == '#' {
                        while self.next_if(|letter| letter != '\n').is_some() {}
                    } else if !letter.is_whitespace() {
                        let (line, word) = (self.line, self.word(letter)?);
                        match &mut open {
                            Some(directive) => directive.arguments.push(word),
                            None => {
                                open = Some(Directive { line, name: word, ..Directive::default() })
                            }
                        }
                    }
                }
            }
        }
    }

    fn word(&mut self, first: char) -> Result<String, Error> {
        let (line, quote, mut word) =
            (self.line, Some(first).filter(|first| "\"'".contains(*first)), String::new());
        let mut next = quote.is_none().then_some(first);
        loop {
            // The brace of ${name} is part of a word.
            let goes_on = |letter: char| {
                quote.is_some()
                    || !(letter.is_whitespace()
                        || letter == ';'
                        || (letter == '{' && !word.ends_with('$')))
            };
            match next.take().or_else(|| self.next_if(goes_on)) {
                letter if letter == quote => return Ok(word),
                None => return Err(Error::at_line(line, "the quote here is never closed")),
                Some('\\') => match self.next_if(|_| true) {
                    Some(mark @ ('"' | '\'' | '\\')) => word.push(mark),
                    Some('t') => word.push('\t'),
                    Some('r') => word.push('\r'),
                    Some('n') => word.push('\n'),
                    other => word.extend(['\\'].into_iter().chain(other)),
                },
                Some(letter) => word.push(letter),
            }
        }
    }

    /// Lua has another syntax, but its braces come in pairs.
    fn skip_code(&mut self) {
        let mut depth = 1;
        while depth > 0
            && let Some(letter) = self.next_if(|_| true)
        {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
        }
    }
}
