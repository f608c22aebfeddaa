//! A JSON object a line. A nested field is named by its path, as Caddy's `request.client_ip` is.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::json_pattern::JsonPattern;
use crate::replay::bytes::{find_any, same};
use crate::replay::read::cells::{Cells, NoRow};

const MOST_FIELDS: usize = 400;
const MOST_PATTERNS: usize = 6;

#[derive(Default)]
pub struct JsonFormat {
    keys: Vec<Key>,
    /// Those of recent lines, the most often met first.
    patterns: Vec<JsonPattern>,
    /// How many lines have fitted no pattern.
    misses: u32,
}

/// A key that holds a field, or an object with more keys, or in different lines both.
struct Key {
    name: String,
    field: Option<usize>,
    inner: Vec<Key>,
}

impl JsonFormat {
    /// The format of these lines, their fields, and how many of them are objects.
    pub fn recognize(sample: &[&[u8]]) -> (Self, Vec<String>, usize) {
        let (mut json, mut fields, mut objects) = (Self::default(), Vec::new(), 0);
        let mut last: Option<JsonPattern> = None;
        for line in sample.iter().map(|line| object(line)).filter(|line| line.starts_with(b"{")) {
            if last.as_ref().is_some_and(|pattern| pattern.fits(line, |_, _| {})) {
                objects += 1;
            } else if let Ok(object) = serde_json::from_str(&standard(line)) {
                json.learn(&object, &mut Vec::new(), &mut fields);
                (last, objects) = (Some(JsonPattern::of(line, &[])), objects + 1);
            }
        }
        (json, fields, objects)
    }

    fn learn<'a>(
        &mut self,
        object: &'a Map<String, Value>,
        path: &mut Vec<&'a str>,
        fields: &mut Vec<String>,
    ) {
        for (name, value) in object {
            path.push(name);
            match value {
                Value::Object(inner) => self.learn(inner, path, fields),
                _ if fields.len() < MOST_FIELDS => drop(self.add(path, fields)),
                _ => {}
            }
            path.pop();
        }
    }

    /// The number of the field at `path`, which is added if it is new. A key with dots in it names
    /// the same field as those keys nested.
    pub fn add(&mut self, path: &[&str], fields: &mut Vec<String>) -> usize {
        let (mut keys, mut field) = (&mut self.keys, &mut None);
        for &name in path {
            let at = keys.iter().position(|key| key.name == name).unwrap_or_else(|| {
                keys.push(Key { name: name.into(), field: None, inner: Vec::new() });
                keys.len() - 1
            });
            let key = &mut keys[at];
            (keys, field) = (&mut key.inner, &mut key.field);
        }
        *field.get_or_insert_with(|| {
            let name = path.join(".");
            fields.iter().position(|field| *field == name).unwrap_or_else(|| {
                fields.push(name);
                fields.len() - 1
            })
        })
    }

    pub fn keep_only(&mut self, fields: &[usize]) {
        fn prune(keys: &mut Vec<Key>, fields: &[usize]) {
            keys.retain_mut(|key| {
                key.field = key.field.filter(|field| fields.contains(field));
                prune(&mut key.inner, fields);
                key.field.is_some() || !key.inner.is_empty()
            });
        }
        prune(&mut self.keys, fields);
        (self.patterns, self.misses) = (Vec::new(), 0);
    }

    #[inline(never)]
    pub fn split(&mut self, line: &[u8], cells: &mut Cells) -> Result<(), NoRow> {
        for place in 0..self.patterns.len() {
            if self.patterns[place].fits(line, |field, value| store(field, line, value, cells)) {
                if place > 0 {
                    self.patterns.swap(place, place - 1);
                }
                return Ok(());
            }
            cells.clear();
        }
        self.parse(line, cells)
    }

    #[inline(never)]
    fn parse(&mut self, line: &[u8], cells: &mut Cells) -> Result<(), NoRow> {
        let text = match object(line) {
            b"[" | b"]" => return Err(NoRow::Filler),
            object => standard(object),
        };
        let (mut parser, mut found) = (serde_json::Deserializer::from_str(&text), Vec::new());
        let read = parser.deserialize_map(FieldVisitor {
            keys: &self.keys,
            text: &text,
            found: &mut found,
        });
        read.and_then(|()| parser.end())
            .map_err(|_| NoRow::Bad("It is not one whole JSON object"))?;
        // Places in the standard text are those in the line, but for the spaces before it.
        let indent = line.len() - line.trim_ascii_start().len();
        for (value, field) in &mut found {
            *value = value.start + indent..value.end + indent;
            store(*field, line, value.clone(), cells);
        }
        self.misses += 1;
        // Where lines seldom agree, learning from each would cost more than it saves.
        if self.misses < 20 || self.misses.is_multiple_of(64) {
            let starts = Vec::from_iter(found.iter().map(|(value, field)| (value.start, *field)));
            self.patterns.truncate(MOST_PATTERNS - 1);
            self.patterns.push(JsonPattern::of(line, &starts));
        }
        Ok(())
    }
}

/// A line without the comma that follows an item of an array.
fn object(line: &[u8]) -> &[u8] {
    line.trim_ascii().trim_suffix(b",")
}

/// A line as a strict parser takes it, with each byte in its place. nginx writes `\x22`, and a log
/// need not be UTF-8, so those are blanked. Values are read from the line itself.
fn standard(line: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(line)
        && !text.contains("\\x")
    {
        return text.into();
    }
    let mut text = String::with_capacity(line.len());
    for chunk in line.utf8_chunks() {
        // Pairs of backslashes go first, so that the second is not taken for the start of an escape.
        text.extend(chunk.valid().split_inclusive("\\\\").map(|part| part.replace("\\x", "??")));
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text.into()
}

/// Sets a field to the string, number or keyword at a place.
#[inline(always)]
fn store(field: usize, line: &[u8], place: Range<usize>, cells: &mut Cells) {
    match &line[place.clone()] {
        [b'"', inside @ .., b'"'] if find_any(*b"\\", inside, 0).is_none() => {
            cells.set(field, place.start + 1..place.end - 1)
        }
        [b'"', inside @ .., b'"'] => cells.set_copy(field, line, &unescaped(inside)),
        b"null" => {}
        _ => cells.set(field, place),
    }
}

/// The bytes that the inside of a string stands for.
#[inline(never)]
fn unescaped(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    while let Some(at) = find_any(*b"\\", text, 0) {
        bytes.extend_from_slice(&text[..at]);
        text = &text[at..];
        let length = match text.get(1..4) {
            Some([b'u', b'd' | b'D', b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B']) => 12,
            Some([b'u', ..]) => 6,
            Some([b'x', ..]) => 4,
            _ => 2,
        };
        let escape;
        (escape, text) = text.split_at(length.min(text.len()));
        match escape {
            [_, byte @ (b'"' | b'\\' | b'/')] => bytes.push(*byte),
            [_, b'x', hex @ ..] => bytes
                .extend(str::from_utf8(hex).ok().and_then(|hex| u8::from_str_radix(hex, 16).ok())),
            _ => match serde_json::from_slice::<String>(&[b"\"", escape, b"\""].concat()) {
                Ok(letter) => bytes.extend(letter.bytes()),
                Err(_) => bytes.extend_from_slice(escape),
            },
        }
    }
    bytes.extend_from_slice(text);
    bytes
}

/// Notes where in `text` the values under `keys` are, and passes over the rest.
struct FieldVisitor<'a> {
    keys: &'a [Key],
    text: &'a str,
    found: &'a mut Vec<(Range<usize>, usize)>,
}

impl FieldVisitor<'_> {
    fn note(&mut self, key: &Key, field: usize, raw: &str) {
        let Self { text, found, .. } = self;
        match raw.as_bytes() {
            // Caddy logs each header as a list of its values.
            [b'[', ..] => {
                let items: Vec<&RawValue> = serde_json::from_str(raw).unwrap_or_default();
                if let Some(first) =
                    items.first().filter(|item| !item.get().starts_with(['[', '{']))
                {
                    self.note(key, field, first.get());
                }
            }
            [b'{', ..] => {
                let inner = FieldVisitor { keys: &key.inner, text, found };
                let _ = inner.deserialize(&mut serde_json::Deserializer::from_str(raw));
            }
            _ => found.extend(text.substr_range(raw).map(|place| (place.into(), field))),
        }
    }
}

impl<'de> DeserializeSeed<'de> for FieldVisitor<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

/// Where other lines have an object, a plain value holds none of its fields.
macro_rules! pass_over {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for FieldVisitor<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key_seed(KeySeed(self.keys))? {
            match key {
                Some(key @ &Key { field: Some(field), .. }) => {
                    self.note(key, field, map.next_value::<&RawValue>()?.get());
                }
                Some(Key { inner, .. }) => {
                    map.next_value_seed(FieldVisitor {
                        keys: inner,
                        text: self.text,
                        found: self.found,
                    })?;
                }
                None => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        IgnoredAny.visit_seq(items).map(drop)
    }

    pass_over!(visit_unit(), visit_bool(bool), visit_str(&str));
    pass_over!(visit_i64(i64), visit_u64(u64), visit_f64(f64));
}

/// Looks a key up without copying it.
struct KeySeed<'a>(&'a [Key]);

impl<'de, 'a> DeserializeSeed<'de> for KeySeed<'a> {
    type Value = Option<&'a Key>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'a> Visitor<'_> for KeySeed<'a> {
    type Value = Option<&'a Key>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        Ok(self.0.iter().find(|key| same(key.name.as_bytes(), name.as_bytes())))
    }
}
