//! Each distinct address, path or user once, so that a request is a few small numbers.

use foldhash::fast::FixedState;
use hashbrown::{HashMap, HashTable};

use super::bytes::{ends, hash, hash_of_ends, same};

/// Numbers anything from 0, in order of first appearance.
#[inline]
pub fn number<K: std::hash::Hash + Eq>(numbers: &mut HashMap<K, u32, FixedState>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

/// Numbered texts in one allocation.
#[derive(Default)]
pub struct StringList {
    joined: String,
    ends: Vec<u32>,
}

impl StringList {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length of all the texts together.
    pub fn size(&self) -> usize {
        self.joined.len()
    }

    pub fn name(&self, id: u32) -> &str {
        &self.joined[self.bounds(id)]
    }

    /// Unlike a `str`, they are cut out without a look at the text.
    #[inline(always)]
    fn bytes(&self, id: u32) -> &[u8] {
        &self.joined.as_bytes()[self.bounds(id)]
    }

    #[inline(always)]
    fn bounds(&self, id: u32) -> std::ops::Range<usize> {
        let start = id.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..self.ends[id as usize] as usize
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| self.name(id))
    }

    pub fn position(&self, name: &str) -> Option<u32> {
        self.iter().position(|own| own == name).map(|id| id as u32)
    }
}

/// It holds all of a short text, so that finding one reads no other memory.
struct Entry {
    ends: [u64; 2],
    length: u32,
    id: u32,
}

/// Numbers texts from 0, in order of first appearance.
#[derive(Default)]
pub struct Interner {
    pub texts: StringList,
    index: HashTable<Entry>,
}

impl Interner {
    #[inline(always)]
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        if name.len() <= 16 {
            return self.find_short(ends(name), name.len());
        }
        let is_it = |entry: &Entry| same(self.texts.bytes(entry.id), name);
        self.index.find(hash(name), is_it).map(|entry| entry.id)
    }

    /// Finds a text of up to 16 bytes by its [`ends`].
    #[inline(always)]
    pub fn find_short(&self, [first, last]: [u64; 2], length: usize) -> Option<u32> {
        let mut alike = self.index.iter_hash(hash_of_ends([first, last], length));
        loop {
            let entry = alike.next()?;
            if (entry.ends[0] ^ first)
                | (entry.ends[1] ^ last)
                | u64::from(entry.length ^ length as u32)
                == 0
            {
                return Some(entry.id);
            }
        }
    }

    /// The number of `name`, which is added if it is new.
    pub fn id(&mut self, name: &str) -> u32 {
        let bytes = name.as_bytes();
        self.find(bytes).unwrap_or_else(|| {
            let Self { texts, index } = self;
            let entry =
                Entry { ends: ends(bytes), length: name.len() as u32, id: texts.len() as u32 };
            texts.joined.push_str(name);
            texts.ends.push(texts.joined.len() as u32);
            index.insert_unique(hash(bytes), entry, |entry| hash(texts.bytes(entry.id))).get().id
        })
    }
}
