//! Lines of `key=value` pairs, as Heroku's router and many Go programs write them.

use std::ops::Range;

use crate::replay::bytes::{closing_quote, find_any, same};
use crate::replay::read::cells::{Cells, NoRow};

const MOST_FIELDS: usize = 400;

#[derive(Default)]
pub struct Logfmt {
    /// Each key, with its field.
    keys: Vec<(Vec<u8>, usize)>,
}

impl Logfmt {
    /// The format of these lines, their fields, and how many of them have it.
    pub fn recognize(sample: &[&[u8]]) -> (Self, Vec<String>, usize) {
        let (mut format, mut fields, mut lines) = (Self::default(), Vec::new(), 0);
        let is_key = |key: &&[u8]| {
            !key.is_empty()
                && key.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.-@/#".contains(byte))
        };
        for line in sample
            .iter()
            .filter(|line| line.split(|&byte| byte == b'=').next().as_ref().is_some_and(is_key))
        {
            let mut keys = Vec::new();
            if pairs(line, |key, _| keys.push(key)).is_ok()
                && keys.len() > 1
                && keys.iter().all(is_key)
            {
                lines += 1;
                for key in keys {
                    if fields.len() < MOST_FIELDS {
                        format.add(key, &mut fields);
                    }
                }
            }
        }
        (format, fields, lines)
    }

    /// The number of a key's field, which is added if it is new.
    pub fn add(&mut self, key: &[u8], fields: &mut Vec<String>) -> usize {
        self.field(key).unwrap_or_else(|| {
            fields.push(String::from_utf8_lossy(key).into());
            self.keys.push_mut((key.into(), fields.len() - 1)).1
        })
    }

    #[inline(always)]
    fn field(&self, key: &[u8]) -> Option<usize> {
        self.keys
            .iter()
            .find(|(own, _)| own.len() == key.len() && same(own, key))
            .map(|found| found.1)
    }

    pub fn keep_only(&mut self, fields: &[usize]) {
        self.keys.retain(|(_, field)| fields.contains(field));
    }

    pub fn split(&self, line: &[u8], cells: &mut Cells) -> Result<(), NoRow> {
        pairs(line, |key, place| {
            self.field(key).into_iter().for_each(|field| cells.set(field, place.clone()))
        })
    }
}

/// Gives each key, and the place of its value without quotes. Words that are no pair are passed over.
#[inline(always)]
fn pairs<'a>(line: &'a [u8], mut each: impl FnMut(&'a [u8], Range<usize>)) -> Result<(), NoRow> {
    let mut at = 0;
    while let Some(mark) = find_any(*b"= ", line, at) {
        let key = &line[at..mark];
        at = mark + 1;
        if line[mark] == b'=' {
            let quoted = line.get(at) == Some(&b'"');
            let end = if quoted {
                closing_quote(line, at + 1)
            } else {
                find_any(*b" ", line, at).or(Some(line.len()))
            };
            let end = end.ok_or(NoRow::Bad("It ends inside a quoted value"))?;
            each(key, at + usize::from(quoted)..end);
            at = end + 1;
        }
    }
    Ok(())
}
