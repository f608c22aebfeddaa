//! Typed values out of the tree, with errors that name the field.

use std::str::FromStr;

use super::yaml::{Node, Value, YamlEntry};
use super::{Error, Position};
use crate::limiter::Invalid;
use crate::limiter::number::parse_whole;

pub const EXAMPLE: &str = "rate_limiter: { default: { rate: 10, burst: 50 } }";

/// A value and the name that it stands under.
#[derive(Clone, Copy)]
pub struct YamlField<'a> {
    pub name: &'a str,
    /// Where its name is, which is also where a value that is missing belongs.
    pub key: Position,
    pub node: &'a Node,
}

/// A mapping whose names are all known.
#[derive(Clone, Copy)]
pub struct YamlMapping<'a> {
    pub owner: YamlField<'a>,
    entries: &'a [YamlEntry],
}

impl<'a> YamlField<'a> {
    pub fn root(name: &'a str, node: &'a Node) -> Self {
        Self { name, key: node.start, node }
    }

    fn of(entry: &'a YamlEntry) -> Self {
        Self { name: &entry.name, key: entry.key.start, node: &entry.value }
    }

    pub fn is_null(self) -> bool {
        matches!(self.node.value, Value::Null)
    }

    pub fn error(self, problem: &str) -> Error {
        let scalar = matches!(self.node.value, Value::Scalar { .. });
        let name: String = self.name.chars().take(60).collect();
        if scalar { self.node.start } else { self.key }.error(format!("{name}: {problem}"))
    }

    fn expected(self, wanted: &str) -> Error {
        self.error(&match &self.node.value {
            Value::Null => format!("is empty; give it {wanted}"),
            Value::Scalar { text, .. } => Invalid::value(text, &format!("is not {wanted}")).message,
            Value::List(_) => format!("needs {wanted}, not a list"),
            Value::Map(_) => format!("needs {wanted}, not a mapping"),
        })
    }

    pub fn text(self) -> Result<&'a str, Error> {
        match &self.node.value {
            Value::Scalar { text, .. } => Ok(text),
            _ => Err(self.expected("a single value")),
        }
    }

    pub fn read<T>(self, parse: impl FnOnce(&str) -> Result<T, Invalid>) -> Result<T, Error> {
        parse(self.text()?).map_err(|invalid| self.error(&invalid.message))
    }

    pub fn parse<T: FromStr<Err = Invalid>>(self) -> Result<T, Error> {
        self.read(str::parse)
    }

    pub fn whole(self, least: u64, most: u64) -> Result<u64, Error> {
        self.read(|text| parse_whole(text, least, most))
    }

    /// The items of a list, each under the list's name.
    pub fn items(self) -> Result<impl ExactSizeIterator<Item = Self>, Error> {
        let items: &[Node] = match &self.node.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => return Err(self.expected("a list, with a dash before each item")),
        };
        Ok(items.iter().map(move |node| Self::root(self.name, node)))
    }

    pub fn is_list(self) -> bool {
        matches!(self.node.value, Value::List(_))
    }

    pub fn is_mapping(self) -> bool {
        matches!(self.node.value, Value::Map(_))
    }

    /// The items of a list, or else the value itself.
    pub fn one_or_more(self) -> Vec<Self> {
        self.items().ok().filter(|_| self.is_list()).map_or_else(|| vec![self], Iterator::collect)
    }

    fn mapping(self) -> Result<&'a [YamlEntry], Error> {
        match &self.node.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            Value::Scalar { text, plain: true } if text.contains(':') => {
                Err(self.error(&Invalid::value(text, "needs a space after the colon").message))
            }
            _ => Err(self.expected("a mapping of fields, each written as name: value")),
        }
    }

    /// The entries of a mapping whose names the user chooses.
    pub fn entries(self) -> Result<impl Iterator<Item = Self>, Error> {
        Ok(self.mapping()?.iter().map(Self::of))
    }

    /// Checks that a mapping has none of `names`, which belong further in, under `home`.
    pub fn without(self, names: &[impl AsRef<str>], home: &str) -> Result<(), Error> {
        match self.entries()?.find(|field| names.iter().any(|name| name.as_ref() == field.name)) {
            Some(Self { name, key, .. }) => {
                Err(key.error(format!("“{name}” belongs under {home}, like {EXAMPLE}")))
            }
            None => Ok(()),
        }
    }

    pub fn fields(self, known: &[impl AsRef<str>]) -> Result<YamlMapping<'a>, Error> {
        let (entries, known) = (self.mapping()?, Vec::from_iter(known.iter().map(AsRef::as_ref)));
        match entries.iter().find(|entry| !known.contains(&entry.name.as_ref())) {
            Some(stranger) => Err(stranger.key.start.error(unknown(&stranger.name, &known))),
            None => Ok(YamlMapping { owner: self, entries }),
        }
    }
}

impl<'a> YamlMapping<'a> {
    pub fn get(&self, name: &str) -> Option<YamlField<'a>> {
        self.entries.iter().find(|entry| entry.name.as_ref() == name).map(YamlField::of)
    }

    /// What `read` makes of a field, if it is there.
    pub fn optional<T>(
        &self,
        name: &str,
        read: impl FnOnce(YamlField<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.get(name).map(read).transpose()
    }

    pub fn parse<T: FromStr<Err = Invalid>>(&self, name: &str) -> Result<Option<T>, Error> {
        self.optional(name, YamlField::parse)
    }

    pub fn whole(&self, name: &str, least: u64, most: u64) -> Result<Option<u64>, Error> {
        self.optional(name, |field| field.whole(least, most))
    }

    /// An error at the field `name`, or at the mapping if that field isn't written in it.
    pub fn error(&self, name: &str, problem: &str) -> Error {
        match self.get(name) {
            Some(field) => field.error(problem),
            None => self.owner.error(&format!("{name} {problem}")),
        }
    }
}

fn unknown(name: &str, known: &[&str]) -> String {
    let typed: String = name.trim().chars().take(40).collect::<String>().to_ascii_lowercase();
    let distance = |field: &str| strsim::osa_distance(&typed, field);
    let near = |field: &&str| {
        distance(field) <= (field.len() / 3).max(2).min(field.len() - 1)
            || typed.contains(field)
            || (typed.len() > 2 && field.contains(&typed))
    };
    let advice = if name.starts_with('\u{a0}') {
        "indent it with ordinary spaces, not no-break spaces".into()
    } else if name.contains(':') {
        "put a space after the colon".into()
    } else if name.bytes().all(|byte| byte.is_ascii_digit()) {
        "inside { }, write numbers without commas".into()
    } else if let Some(nearest) = known.iter().copied().filter(near).min_by_key(|f| distance(f)) {
        format!("did you mean “{nearest}”?")
    } else {
        format!("check its indentation, or use one of {}", known.join(", "))
    };
    format!("unknown field {}", Invalid::value(name, &format!("here; {advice}")))
}
