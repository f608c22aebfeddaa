//! Pieces of text as numbered lines, with any line ending.

use super::{EXPECTED, LogError};
use crate::replay::bytes::find_any;

/// The longest line, in bytes.
pub const MAX_LINE: usize = 1 << 20;

/// Files that were joined end to end keep theirs.
pub const BYTE_ORDER_MARK: &[u8; 3] = b"\xef\xbb\xbf";

pub trait LineHandler: FnMut(u64, &[u8]) -> Result<(), LogError> {}
impl<F: FnMut(u64, &[u8]) -> Result<(), LogError>> LineHandler for F {}

#[derive(Default)]
pub struct Lines {
    /// The line that has not ended yet.
    pending: Vec<u8>,
    pub ended: u64,
    /// Whether the last line ended with a CR, which an LF may still complete.
    after_return: bool,
}

impl Lines {
    pub fn push(&mut self, bytes: &[u8], each: &mut impl LineHandler) -> Result<(), LogError> {
        let mut start = 0;
        while let Some(end) = find_any(*b"\n\r", bytes, start) {
            let mut line = &bytes[start..end];
            if !self.pending.is_empty() {
                self.pending.extend_from_slice(line);
                line = &self.pending;
            }
            if line.len() > MAX_LINE {
                return Err(too_long(self.ended + 1));
            }
            if !(self.after_return && line.is_empty() && bytes[end] == b'\n') {
                self.ended += 1;
                each(self.ended, line)?;
            }
            self.pending.clear();
            (self.after_return, start) = (bytes[end] == b'\r', end + 1);
        }
        self.pending.extend_from_slice(&bytes[start..]);
        if self.pending.len() > MAX_LINE { Err(too_long(self.ended + 1)) } else { Ok(()) }
    }
}

pub fn too_long(line: u64) -> LogError {
    LogError::new(format!("line {line} is longer than the limit of 1 MB. {EXPECTED}"))
}
