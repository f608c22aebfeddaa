//! JSON Lines. A nested field is named by its path, as Caddy's `request.client_ip` is.

use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::cells::{Cells, Split};
use crate::replay::bytes::{find_any, same};

const MOST_FIELDS: usize = 400;

#[derive(Default)]
pub struct JsonFormat {
    pub fields: Vec<String>,
    keys: Vec<Key>,
}

/// A key that holds a field, or an object with more keys, or in different lines both.
struct Key {
    name: String,
    field: Option<usize>,
    inner: Vec<Key>,
}

impl JsonFormat {
    /// The fields of these lines, and how many of them are objects.
    pub fn recognize(sample: &[&str]) -> (Self, usize) {
        let mut json = Self::default();
        let mut objects = 0;
        for line in sample {
            // An array that was written with one item a line reads as JSON Lines.
            if let Ok(object) = serde_json::from_str(line.trim_suffix(',')) {
                json.learn(&object, &mut Vec::new());
                objects += 1;
            }
        }
        (json, objects)
    }

    fn learn<'a>(&mut self, object: &'a Map<String, Value>, path: &mut Vec<&'a str>) {
        for (name, value) in object {
            path.push(name);
            match value {
                Value::Object(inner) => self.learn(inner, path),
                _ if self.fields.len() < MOST_FIELDS => drop(self.add(path)),
                _ => {}
            }
            path.pop();
        }
    }

    /// The number of the field at `path`, which is added if it is new.
    pub fn add(&mut self, path: &[&str]) -> usize {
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
            self.fields.push(path.join("."));
            self.fields.len() - 1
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
    }

    pub fn split(&self, line: &str, cells: &mut Cells) -> Split {
        if matches!(line, "[" | "]") {
            return Split::Filler;
        }
        cells.reset(self.fields.len());
        let mut parser = serde_json::Deserializer::from_str(line.trim_suffix(','));
        let read = parser.deserialize_map(FieldVisitor { keys: &self.keys, line, cells });
        match read.and_then(|()| parser.end()) {
            Ok(()) => Split::Row,
            Err(_) => Split::Bad("It is not one whole JSON object"),
        }
    }
}

/// Notes the values under `keys`, and passes over the rest.
struct FieldVisitor<'a> {
    keys: &'a [Key],
    line: &'a str,
    cells: &'a mut Cells,
}

impl FieldVisitor<'_> {
    fn note(&mut self, key: &Key, field: usize, raw: &str) {
        let Self { line, cells, .. } = self;
        match raw.as_bytes() {
            [b'"', inside @ .., b'"'] if find_any(*b"\\", inside).is_none() => {
                cells.set(field, line, raw[1..raw.len() - 1].trim_ascii());
            }
            [b'"', ..] => {
                let text: String = serde_json::from_str(raw).unwrap_or_default();
                cells.set_copy(field, line, text.trim_ascii());
            }
            // Caddy logs each header as a list of its values.
            [b'[', ..] => {
                let items: Vec<&RawValue> = serde_json::from_str(raw).unwrap_or_default();
                if let Some(first) = items.first().filter(|item| !item.get().starts_with('[')) {
                    self.note(key, field, first.get());
                }
            }
            [b'{', ..] => {
                let inner = FieldVisitor { keys: &key.inner, line, cells };
                let _ = inner.deserialize(&mut serde_json::Deserializer::from_str(raw));
            }
            b"null" => {}
            _ => cells.set(field, line, raw),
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
                        line: self.line,
                        cells: self.cells,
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
