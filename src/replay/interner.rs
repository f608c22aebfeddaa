//! Each distinct address, path or user once, so that a request is a few small numbers.

use hashbrown::HashTable;

use super::bytes::{hash, same};

/// A list of texts in one allocation.
#[derive(Default)]
pub struct StringList {
    joined: String,
    ends: Vec<u32>,
}

impl StringList {
    #[inline(always)]
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len() as u32);
    }

    pub fn clear(&mut self) {
        self.joined.clear();
        self.ends.clear();
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// The length of all the texts together.
    pub fn size(&self) -> usize {
        self.joined.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len() as u32).map(|id| &self.joined[self.bounds(id)])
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
}

/// Texts numbered from 0 in order of first appearance.
#[derive(Default)]
pub struct Interner {
    texts: StringList,
    index: HashTable<u32>,
}

impl Interner {
    #[inline(always)]
    pub fn find(&self, name: &str) -> Option<u32> {
        let mut alike = self.index.iter_hash(hash(name.as_bytes()));
        loop {
            let id = *alike.next()?;
            if same(self.texts.bytes(id), name.as_bytes()) {
                return Some(id);
            }
        }
    }

    /// The number of `name`, which is added if it is new.
    #[inline(always)]
    pub fn id(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| self.add(name))
    }

    fn add(&mut self, name: &str) -> u32 {
        let Self { texts, index } = self;
        let id = texts.len() as u32;
        texts.push(name);
        index.insert_unique(hash(name.as_bytes()), id, |&id| hash(texts.bytes(id)));
        id
    }

    pub fn name(&self, id: u32) -> &str {
        &self.texts.joined[self.texts.bounds(id)]
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// The length of all the names together.
    pub fn size(&self) -> usize {
        self.texts.size()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.texts.iter()
    }
}
