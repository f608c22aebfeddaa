//! Short texts, searched, compared and hashed eight bytes at a time. In wasm, `==` goes byte by byte.

/// The first and the last word of a text. They overlap, and cover it, if it has up to 16 bytes.
#[inline(always)]
fn ends(text: &[u8]) -> [u64; 2] {
    if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        [u64::from_le_bytes(*first), u64::from_le_bytes(*last)]
    } else if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk()) {
        [u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into()]
    } else {
        [text.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0]
    }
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
pub fn hash(text: &[u8]) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        product ^ product >> 32
    };
    let [first, last] = ends(text);
    let body = middle(text).fold(mix(text.len() as u64, first), mix);
    mix(mix(body, last), 0)
}

/// The top bit of each byte of `word` that is one of `needles`, and maybe of some after the first.
#[inline(always)]
fn matches<const N: usize>(needles: [u8; N], word: u64) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let zeros = needles.map(|needle| word ^ (ONES * u64::from(needle)));
    zeros.iter().fold(0, |found, zero| found | zero.wrapping_sub(ONES) & !zero) & ONES << 7
}

/// The first place of any of `needles`. The `memchr` crate goes byte by byte in short texts.
#[inline(always)]
pub fn find_any<const N: usize>(needles: [u8; N], text: &[u8]) -> Option<usize> {
    let Some(last) = text.last_chunk() else {
        return text.iter().position(|byte| needles.iter().any(|needle| needle == byte));
    };
    let first_in = |start: usize, word: &[u8; 8]| {
        let found = matches(needles, u64::from_le_bytes(*word));
        (found != 0).then(|| start + found.trailing_zeros() as usize / 8)
    };
    for (index, word) in text.as_chunks().0.iter().enumerate() {
        if let Some(place) = first_in(8 * index, word) {
            return Some(place);
        }
    }
    first_in(text.len() - 8, last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_a_text_of_any_length_counts() {
        for length in 0..50 {
            let text = vec![b'a'; length];
            assert_eq!(find_any(*b"b", &text), None);
            assert!(same(&text, &text.clone()) && !same(&text, &vec![b'a'; length + 1]));
            for place in 0..length {
                let mut other = text.clone();
                other[place] = b'b';
                assert!(!same(&text, &other) && hash(&text) != hash(&other), "{place} of {length}");
                assert_eq!(find_any(*b"bc", &other), Some(place));
            }
        }
    }
}
