//! Changes to one field of a scenario's text that leave its comments and layout alone.
//!
//! A path names fields from the top, and list items by their number from 0:
//! `["clients", "0", "count"]`. A value is YAML on one line: `5/min`, `[1ms, 5ms]`, or what
//! [`quoted`] gives for a user's text. An edit isn't checked against what a scenario may hold.

use std::ops::Range;

use super::write::quoted;
use super::yaml::{self, Node, Value, quoted_length};
use super::{Error, Position};

/// The text of the single value at `path`, if the file gives one.
pub fn field_text(text: &str, path: &[&str]) -> Option<String> {
    match &node_at(&yaml::parse(text).ok()?, path)?.value {
        Value::Scalar { text, .. } => Some(text.as_ref().into()),
        _ => None,
    }
}

/// Whether the file has a list at `path`.
pub(crate) fn is_list(text: &str, path: &[&str]) -> bool {
    has(text, path, |value| matches!(value, Value::List(_)))
}

/// Whether the file has a mapping at `path`.
pub(crate) fn is_mapping(text: &str, path: &[&str]) -> bool {
    has(text, path, |value| matches!(value, Value::Map(_)))
}

fn has(text: &str, path: &[&str], is_wanted: fn(&Value) -> bool) -> bool {
    yaml::parse(text)
        .is_ok_and(|root| node_at(&root, path).is_some_and(|node| is_wanted(&node.value)))
}

fn node_at<'a>(from: &'a Node, path: &[&str]) -> Option<&'a Node> {
    path.iter().try_fold(from, |node, step| Some(child(node, step)?.value))
}

/// Sets the field at `path`, and adds what is missing on the way. A number past the end of a list
/// adds an item.
pub fn set_field(text: &str, path: &[&str], value: &str) -> Result<String, Error> {
    let (source, root) = (Source::new(text), yaml::parse(text)?);
    let (trail, rest) = follow(&root, path)?;
    let found = trail[trail.len() - 1];
    let node = found.value;
    let (range, new) = match (rest, &node.value) {
        ([step, deeper @ ..], Value::Map(_)) if node.alias => {
            let alias = &text[source.offset(node.start)..source.end(found)];
            let entry = entry(step, &nested(deeper, value));
            source.replacing(found, &format!("{{ <<: {alias}, {entry} }}"))
        }
        ([step, deeper @ ..], Value::Map(_)) => {
            source.adding(node, &entry(step, &nested(deeper, value)))
        }
        ([_, deeper @ ..], Value::List(_)) if !node.alias => {
            source.adding(node, &nested(deeper, value))
        }
        ([_, ..], Value::List(_)) => return Err(by_hand(node.start)),
        ([step, deeper @ ..], _) if trail.len() == 1 => {
            let line = entry(step, &nested(deeper, value));
            (text.len()..text.len(), format!("{0}{line}{0}", source.line_break()))
        }
        _ => source.replacing(found, &nested(rest, value)),
    };
    splice(text, range, &new, node.start)
}

/// Removes the field or item at `path`, if it is there.
pub fn remove_field(text: &str, path: &[&str]) -> Result<String, Error> {
    let (source, root) = (Source::new(text), yaml::parse(text)?);
    let (trail, rest) = follow(&root, path)?;
    let [.., parent, found] = trail[..] else { return Ok(text.into()) };
    if !rest.is_empty() {
        let inherited = node_at(found.value, rest);
        return inherited.map_or(Ok(text.into()), |_| Err(by_hand(found.value.start)));
    }
    let (start, end) = (source.offset(found.start()), source.end(found));
    let siblings = own_children(parent.value);
    let position = siblings.iter().position(|other| other.start() == found.start()).unwrap_or(0);
    let next = siblings.get(position + 1).map(|next| source.offset(next.start()));
    let previous = position.checked_sub(1).map(|previous| source.end(siblings[previous]));
    let line = source.lines[found.start().line - 1];
    let lead = text[line..start].trim();
    let range = if source.bracketed(parent.value) {
        next.map_or(previous.unwrap_or(start)..end, |next| start..next)
    } else if lead.is_empty() || found.key.is_none() {
        line..source.next_line(end)
    } else {
        // The first field of a list item shares its line with the dash.
        start..next.unwrap_or(end)
    };
    splice(text, range, "", found.start())
}

fn splice(text: &str, range: Range<usize>, new: &str, at: Position) -> Result<String, Error> {
    let parts = text.get(..range.start).zip(text.get(range.end..));
    let edited = parts.map(|(before, after)| [before, new, after].concat());
    edited.filter(|edited| yaml::parse(edited).is_ok()).ok_or_else(|| by_hand(at))
}

fn by_hand(at: Position) -> Error {
    at.error("the way this is written keeps a control from changing it; change it in the text")
}

fn entry(name: &str, value: &str) -> String {
    format!("{}: {value}", quoted(name))
}

/// `value` wrapped in the mappings and lists that `path` leads through.
fn nested(path: &[&str], value: &str) -> String {
    path.iter().rfold(value.into(), |inner, step| match step.parse::<usize>() {
        Ok(_) => format!("[{inner}]"),
        Err(_) => format!("{{ {} }}", entry(step, &inner)),
    })
}

/// A field or a list item.
#[derive(Clone, Copy)]
struct Child<'a> {
    key: Option<&'a Node>,
    value: &'a Node,
    merged: bool,
}

impl Child<'_> {
    fn start(self) -> Position {
        self.key.unwrap_or(self.value).start
    }
}

fn children(node: &Node) -> Vec<Child<'_>> {
    match &node.value {
        Value::Map(entries) => {
            let entries = entries.iter();
            entries
                .map(|e| Child { key: Some(&e.key), value: &e.value, merged: e.merged })
                .collect()
        }
        Value::List(items) => {
            items.iter().map(|value| Child { key: None, value, merged: false }).collect()
        }
        _ => Vec::new(),
    }
}

fn own_children(node: &Node) -> Vec<Child<'_>> {
    children(node).into_iter().filter(|child| !child.merged && !node.alias).collect()
}

fn child<'a>(node: &'a Node, step: &str) -> Option<Child<'a>> {
    let index = match &node.value {
        Value::Map(entries) => entries.iter().position(|entry| entry.name.as_ref() == step)?,
        _ => step.parse().ok()?,
    };
    children(node).get(index).copied()
}

/// The root and what `path` leads through, as far as that is written in place, and the steps left.
fn follow<'a, 'p>(
    root: &'a Node,
    mut path: &'p [&'p str],
) -> Result<(Vec<Child<'a>>, &'p [&'p str]), Error> {
    let mut trail = vec![Child { key: None, value: root, merged: false }];
    let mut node = root;
    while let [step, deeper @ ..] = path
        && let Some(next) = child(node, step)
    {
        if node.alias || next.merged {
            // One field can be overridden beside an alias; a part of a field can't.
            return if deeper.is_empty() { Ok((trail, path)) } else { Err(by_hand(node.start)) };
        }
        trail.push(next);
        (node, path) = (next.value, deeper);
    }
    Ok((trail, path))
}

struct Source<'a> {
    text: &'a str,
    /// Where each line starts.
    lines: Vec<usize>,
}

impl<'a> Source<'a> {
    fn new(text: &'a str) -> Self {
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let starts = ends.filter(|&at| !text[at..].starts_with("\r\n")).map(|at| at + 1);
        let first = text.len() - yaml::without_bom(text).len();
        Self { text, lines: [first].into_iter().chain(starts).collect() }
    }

    fn line_break(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn offset(&self, place: Position) -> usize {
        let line = self.lines.get(place.line - 1).copied().unwrap_or(self.text.len());
        let letter = self.text[line..].char_indices().nth(place.column - 1);
        letter.map_or(self.text.len(), |(at, _)| line + at)
    }

    /// Where a node's own text starts, after any anchor or tag.
    fn start(&self, node: &Node) -> usize {
        let mut rest = &self.text[self.offset(node.start)..];
        while rest.starts_with(['&', '!']) {
            rest = rest.trim_start_matches(|letter: char| !letter.is_whitespace()).trim_start();
        }
        self.text.len() - rest.len()
    }

    fn next_line(&self, offset: usize) -> usize {
        self.lines.iter().copied().find(|&line| line > offset).unwrap_or(self.text.len())
    }

    fn bracketed(&self, node: &Node) -> bool {
        self.text[self.start(node)..].starts_with(['{', '['])
    }

    fn after_colon(&self, key: &Node) -> usize {
        let end = self.end(Child { key: None, value: key, merged: false });
        self.text[end..].find(':').map_or(end, |colon| end + colon + 1)
    }

    /// Whether it has a text of its own, as an empty value and an indented block do not.
    fn inline(&self, node: &Node) -> bool {
        match node.value {
            _ if node.alias => true,
            Value::Null => {
                self.text[self.offset(node.start)..].starts_with(['~', 'n', 'N'])
                    && node.start < node.end
            }
            Value::Scalar { .. } => true,
            Value::List(_) | Value::Map(_) => self.bracketed(node),
        }
    }

    /// Just past the last character of a value.
    fn end(&self, child: Child<'_>) -> usize {
        let Child { key, value, .. } = child;
        if self.inline(value) {
            let start = self.start(value);
            let quoted = quoted_length(&self.text[start..]).map(|length| start + length);
            return quoted.unwrap_or_else(|| self.text[..self.offset(value.end)].trim_end().len());
        }
        match (own_children(value).last(), key) {
            (Some(&last), _) => self.end(last),
            (None, Some(key)) => self.after_colon(key),
            (None, None) => self.offset(value.start),
        }
    }

    fn replacing(&self, child: Child<'_>, value: &str) -> (Range<usize>, String) {
        match child.key {
            Some(key) if !self.inline(child.value) => {
                (self.after_colon(key)..self.end(child), format!(" {value}"))
            }
            _ => (self.start(child.value)..self.end(child), value.into()),
        }
    }

    /// Puts `item` last in a collection.
    fn adding(&self, node: &Node, item: &str) -> (Range<usize>, String) {
        let last = own_children(node).last().copied();
        let (at, new) = match last {
            Some(last) if self.bracketed(node) => (self.end(last), format!(", {item}")),
            None if self.bracketed(node) => {
                let comma = if children(node).is_empty() { "" } else { "," };
                (self.start(node) + 1, format!(" {item}{comma} "))
            }
            Some(last) => {
                let lead = &self.text[self.lines[last.start().line - 1]..self.offset(last.start())];
                let lead = if last.key.is_some() { " ".repeat(lead.len()) } else { lead.into() };
                let line_end =
                    self.text[..self.next_line(self.end(last))].trim_end_matches(['\r', '\n']);
                (line_end.len(), format!("{}{lead}{item}", self.line_break()))
            }
            None => {
                let lead = self.text[..self.start(node)].rsplit('\n').next().unwrap_or_default();
                let indent = " ".repeat(lead.len());
                (self.start(node), format!("{item}{}{indent}", self.line_break()))
            }
        };
        (at..at, new)
    }
}
