//! Short texts, searched, compared and hashed many bytes at a time. In wasm, `==` goes byte by
//! byte, and so does the `memchr` crate in texts as short as a log's fields.

use wide::u8x16;

/// The first and the last word of a text. They overlap, and cover it, if it has up to 16 bytes.
#[inline(always)]
pub fn ends(text: &[u8]) -> [u64; 2] {
    if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        [u64::from_le_bytes(*first), u64::from_le_bytes(*last)]
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        [u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into()]
    } else {
        [text.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
    }
}

/// The text of up to 16 bytes that has these [`ends`], at the start of an array.
pub fn from_ends([first, last]: [u64; 2], length: usize) -> [u8; 16] {
    let word = if length >= 8 { 8 } else { length.min(4) };
    (u128::from(first) | u128::from(last) << (8 * (length - word))).to_le_bytes()
}

/// The words that [`ends`] leaves out.
#[inline(always)]
fn middle(text: &[u8]) -> impl Iterator<Item = u64> {
    let inner = if text.len() > 16 { &text[8..text.len() - 1] } else { &[] };
    inner.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word))
}

#[inline(always)]
pub fn same(one: &[u8], other: &[u8]) -> bool {
    let ([first, last], [other_first, other_last]) = (ends(one), ends(other));
    one.len() == other.len()
        && (first ^ other_first) | (last ^ other_last) == 0
        && middle(one).zip(middle(other)).all(|(word, other)| word == other)
}

/// Needs no 128-bit product, which wasm lacks.
#[inline(always)]
fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ product >> 32
}

/// The [`hash`] of a text of up to 16 bytes.
#[inline(always)]
pub fn hash_of_ends([first, last]: [u64; 2], length: usize) -> u64 {
    mix(mix(mix(length as u64, first), last), 0)
}

#[inline(always)]
pub fn hash(text: &[u8]) -> u64 {
    middle(text).fold(hash_of_ends(ends(text), text.len()), mix)
}

/// Whether `part` is in `text` at this place.
#[inline(always)]
pub fn holds_at(text: &[u8], at: usize, part: &[u8]) -> bool {
    text.get(at..at + part.len()).is_some_and(|found| same(found, part))
}

/// A bit for each byte of `block` that is one of `needles`.
#[inline(always)]
fn matches<const N: usize>(needles: [u8; N], block: [u8; 16]) -> u32 {
    let found = needles.map(|needle| u8x16::from_array(block).simd_eq(u8x16::splat(needle)));
    found.into_iter().fold(u8x16::splat(0), |any, found| any | found).to_bitmask()
}

/// A bit for each of the 16 bytes from `from` on that is one of `needles`. `from` must be in `text`.
#[inline(always)]
pub fn matches_from<const N: usize>(needles: [u8; N], text: &[u8], from: usize) -> u32 {
    if let Some(&block) = text[from..].first_chunk() {
        matches(needles, block)
    } else if let Some(&last) = text.last_chunk() {
        matches(needles, last) >> (from + 16 - text.len())
    } else {
        let [first, last] = ends(text);
        let found = matches(needles, (u128::from(last) << 64 | u128::from(first)).to_le_bytes());
        let word = if text.len() >= 8 { 8 } else { text.len().min(4) };
        (found & 0xff | found >> 8 << (text.len() - word)) >> from
    }
}

/// The first place from `from` on of any of `needles`, none of which may be 0.
#[inline(always)]
pub fn find_any<const N: usize>(needles: [u8; N], text: &[u8], mut from: usize) -> Option<usize> {
    while from < text.len() {
        match matches_from(needles, text, from) {
            0 => from += 16,
            found => return Some(from + found.trailing_zeros() as usize),
        }
    }
    None
}

/// The place of the quote that ends a text in which a backslash escapes.
#[inline(always)]
pub fn closing_quote(text: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let found = find_any(*b"\"\\", text, from)?;
        if text[found] == b'"' {
            return Some(found);
        }
        from = found + 2;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_a_text_of_any_length_counts() {
        for length in 0..50 {
            let text = vec![b'a'; length];
            assert_eq!(find_any(*b"b", &text, 0), None);
            let counting = Vec::from_iter(1..=length.min(16) as u8);
            assert!(from_ends(ends(&counting), counting.len()).starts_with(&counting));
            assert!(same(&text, &text.clone()) && !same(&text, &vec![b'a'; length + 1]));
            for place in 0..length {
                let mut other = text.clone();
                other[place] = b'b';
                assert!(!same(&text, &other) && hash(&text) != hash(&other), "{place} of {length}");
                for from in 0..=length {
                    assert_eq!(find_any(*b"bc", &other, from), (from <= place).then_some(place));
                }
            }
        }
    }
}
