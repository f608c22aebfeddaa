//! YAML text as a tree whose nodes know their places.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError};
use serde::de::IgnoredAny;

use super::{Error, Position};
use crate::limiter::Invalid;

/// The most that a scenario may be, with its aliases expanded.
pub const MAX_SCENARIO_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 32;
const MERGE: &str = "<<";

#[derive(Clone, Debug)]
pub struct Node {
    pub start: Position,
    /// Just past its last character, for plain scalars, aliases and bracketed collections.
    pub end: Position,
    pub value: Value,
    /// Whether it was written as `*name`. Its children then have the places of the anchor's.
    pub alias: bool,
    /// About the bytes that it takes with its aliases expanded.
    weight: usize,
    height: usize,
}

/// Collections are shared, so that an alias costs nothing until it is read.
#[derive(Clone, Debug)]
pub enum Value {
    Null,
    /// `plain` if it was written without quotes, so that it may be a number or a boolean.
    Scalar {
        text: Rc<str>,
        plain: bool,
    },
    List(Rc<[Node]>),
    Map(Rc<[YamlEntry]>),
}

#[derive(Clone, Debug)]
pub struct YamlEntry {
    pub name: Rc<str>,
    pub key: Node,
    pub value: Node,
    /// Whether a `<<` brought it in.
    pub merged: bool,
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

pub fn parse(text: &str) -> Result<Node, Error> {
    if text.len() > MAX_SCENARIO_BYTES {
        return Err(Position::START.error("the scenario is above the limit of 1 MB"));
    }
    let text = without_bom(text);
    if let Some((_, line)) = text.lines().zip(1..).find(|(line, _)| line.contains('\0')) {
        let problem = "this holds a NUL character, as UTF-16 and binary files do; save it as UTF-8";
        return Err(Error::at_line(line, problem));
    }
    let mut tree = Tree { bytes: text.len(), ..Tree::default() };
    let joined = join_surrogates(text);
    let text = joined.as_deref().unwrap_or(text);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| syntax_error(text, &error))?;
        tree.take(event, place(span.start), place(span.end))?;
    }
    Ok(tree.root.unwrap_or(Node::leaf(Value::Null, Position::START, Position::START)))
}

/// JSON may write one character as two `\u` escapes, and YAML may not. This gives such a text with
/// the characters themselves, padded so that everything keeps its line and column.
fn join_surrogates(mut rest: &str) -> Option<String> {
    let escaped = |text: &str| text.contains("\\ud") || text.contains("\\uD");
    if !escaped(rest) || serde_json::from_str::<IgnoredAny>(rest).is_err() {
        return None;
    }
    let mut joined = String::new();
    while let Some(start) = rest.find('"') {
        let (string, after) = rest[start..].split_at(quoted_length(&rest[start..])?);
        let plain = serde_json::from_str::<serde_json::Value>(string).ok()?.to_string();
        let padding = " ".repeat(string.chars().count().saturating_sub(plain.chars().count()));
        joined.extend([&rest[..start], &plain, &padding]);
        rest = after;
    }
    Some(joined + rest)
}

/// The length of the quoted scalar that `text` starts with. The parser's own span for it runs on
/// over any comment that follows.
pub fn quoted_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first().filter(|first| b"\"'".contains(first))?;
    let mut at = 1;
    loop {
        match (quote, bytes.get(at..)?) {
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (_, [byte, ..]) if *byte == quote => return Some(at + 1),
            _ => at += 1,
        }
    }
}

fn place(marker: Marker) -> Position {
    Position { line: marker.line(), column: marker.col() + 1 }
}

fn syntax_error(text: &str, error: &ScanError) -> Error {
    let (at, info) = (place(*error.marker()), error.info());
    let tabbed = |line: &str| line.trim_start_matches(' ').starts_with('\t');
    // The parser may blame the value that comes before the tab.
    let reach = if info.contains("tab") { usize::MAX } else { 1 };
    let mut lines = text.lines().zip(1..).skip(at.line.saturating_sub(1)).take(reach);
    let mut content = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let bracketed =
        content.find(|line| !line.starts_with('#')).is_some_and(|line| line.starts_with('{'));
    if let Some((_, line)) = lines.find(|(line, _)| tabbed(line) && !bracketed) {
        return Error::at_line(line, "YAML can't be indented with tabs; use spaces");
    }
    // Text that was copied from a web page. The parser notices either only further on.
    for (mark, problem) in [
        ("```", "this is a Markdown fence; remove the lines with ```"),
        (":\u{a0}", "this colon is followed by a no-break space; use an ordinary one"),
    ] {
        let mut lines = text.lines().zip(1..=at.line);
        if let Some((_, line)) = lines.find(|(line, _)| line.contains(mark)) {
            return Error::at_line(line, problem);
        }
    }
    if info.contains("recursion") || info.contains("depth") {
        return too_deep(at);
    }
    let advice = if info.contains("anchor") {
        "define it with &name before using *name, or put the text in quotes"
    } else if info.contains("Unicode") {
        "write the character itself in place of its \\u escapes"
    } else if info.contains("quoted") {
        "check the quotes"
    } else if info.contains("flow") {
        "check the commas and the closing brackets"
    } else {
        "check the indentation, the space after each colon, and that text with a colon is quoted"
    };
    at.error(format!("this is not valid YAML ({info}); {advice}"))
}

fn too_deep(at: Position) -> Error {
    at.error(format!("this is nested deeper than the limit of {MAX_DEPTH} levels"))
}

impl Node {
    fn leaf(value: Value, start: Position, end: Position) -> Self {
        let length = if let Value::Scalar { text, .. } = &value { text.len() } else { 0 };
        Self { start, end, value, alias: false, weight: length + 2, height: 0 }
    }
}

#[derive(Default)]
struct Tree {
    root: Option<Node>,
    open: Vec<Open>,
    anchors: BTreeMap<usize, Node>,
    bytes: usize,
}

/// A collection whose end is yet to come.
struct Open {
    start: Position,
    anchor: usize,
    children: Vec<Node>,
}

impl Tree {
    fn take(&mut self, event: Event<'_>, start: Position, end: Position) -> Result<(), Error> {
        match event {
            Event::Scalar(text, style, anchor, tag) => {
                let plain =
                    style == ScalarStyle::Plain && tag.is_none_or(|tag| tag.suffix != "str");
                let null = plain && ["", "~", "null", "Null", "NULL"].contains(&text.as_ref());
                let value =
                    if null { Value::Null } else { Value::Scalar { text: text.into(), plain } };
                self.add(Node::leaf(value, start, end), anchor)
            }
            Event::Alias(anchor) => {
                let node = self.anchors.get(&anchor);
                let node =
                    node.ok_or_else(|| start.error("an alias can't be inside its own anchor"))?;
                self.bytes += node.weight;
                if self.bytes > MAX_SCENARIO_BYTES {
                    return Err(start.error(
                        "with its aliases expanded, the scenario is above the limit of 1 MB",
                    ));
                }
                self.add(Node { start, end, alias: true, ..node.clone() }, 0)
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                self.open.push(Open { start, anchor, children: Vec::new() });
                if self.open.len() > MAX_DEPTH { Err(too_deep(start)) } else { Ok(()) }
            }
            Event::SequenceEnd => self.close(start, |items| Ok(Value::List(items.into()))),
            Event::MappingEnd => {
                self.close(start, |children| Ok(Value::Map(pair_up(&children)?.into())))
            }
            _ => Ok(()),
        }
    }

    fn close(
        &mut self,
        bracket: Position,
        collect: fn(Vec<Node>) -> Result<Value, Error>,
    ) -> Result<(), Error> {
        let Some(Open { start, anchor, children }) = self.open.pop() else { return Ok(()) };
        let end = Position { column: bracket.column + 1, ..bracket };
        let weight = children.iter().map(|child| child.weight).sum::<usize>() + 2;
        let height = children.iter().map(|child| child.height).max().unwrap_or(0) + 1;
        if height > MAX_DEPTH {
            return Err(too_deep(start));
        }
        self.add(
            Node { start, end, value: collect(children)?, alias: false, weight, height },
            anchor,
        )
    }

    fn add(&mut self, node: Node, anchor: usize) -> Result<(), Error> {
        if anchor != 0 {
            self.anchors.insert(anchor, node.clone());
        }
        match (self.open.last_mut(), &node.value) {
            (Some(parent), _) => parent.children.push(node),
            (None, Value::Null) => {}
            (None, _) if self.root.is_none() => self.root = Some(node),
            (None, _) => {
                return Err(node.start.error("a scenario is one document; remove the --- above"));
            }
        }
        Ok(())
    }
}

/// The entries of a mapping from its keys and values in turn, with those that `<<` brings in.
fn pair_up(children: &[Node]) -> Result<Vec<YamlEntry>, Error> {
    let mut lines = BTreeMap::new();
    let (mut entries, mut sources) = (Vec::new(), &[][..]);
    for [key, value] in children.as_chunks().0 {
        let Value::Scalar { text: name, plain } = &key.value else {
            return Err(key.start.error("a field's name must be text"));
        };
        if let Some(first) = lines.insert(name, key.start.line) {
            let advice = match value.value {
                Value::Scalar { .. } => "keep only one",
                _ => "merge the two, by moving what is under this one to that",
            };
            let problem = format!("is a duplicate of the key on line {first}; {advice}");
            return Err(key.start.error(Invalid::value(name, &problem).message));
        }
        if *plain && name.as_ref() == MERGE {
            sources = match &value.value {
                Value::List(items) => items,
                _ => std::slice::from_ref(value),
            };
        } else {
            let (name, key, value) = (name.clone(), key.clone(), value.clone());
            entries.push(YamlEntry { name, key, value, merged: false });
        }
    }
    let mut taken: BTreeSet<_> = lines.into_keys().collect();
    for source in sources {
        let Value::Map(more) = &source.value else {
            return Err(source.start.error("<< takes a mapping, like <<: *name"));
        };
        let new = more.iter().filter(|entry| taken.insert(&entry.name));
        entries.extend(new.map(|entry| YamlEntry { merged: true, ..entry.clone() }));
    }
    Ok(entries)
}
