//! Pieces of a file, perhaps gzipped, as numbered lines of text.

use std::io::Write;

use encoding_rs::{Decoder, UTF_8};
use flate2::write::MultiGzDecoder;
use memchr::memchr2_iter;

use super::EXPECTED;
use crate::limiter::Invalid;

/// The longest line, in bytes.
pub const MAX_LINE: usize = 1 << 20;
const GZIP_FIRST_BYTE: u8 = 0x1f;

pub trait LineHandler: FnMut(u64, &str) -> Result<(), Invalid> {}
impl<F: FnMut(u64, &str) -> Result<(), Invalid>> LineHandler for F {}

#[derive(Default)]
pub struct Lines {
    started: bool,
    gzip: Option<MultiGzDecoder<Vec<u8>>>,
    text: Text,
}

impl Lines {
    pub fn push(&mut self, mut bytes: &[u8], each: &mut impl LineHandler) -> Result<(), Invalid> {
        if !std::mem::replace(&mut self.started, true) && bytes.first() == Some(&GZIP_FIRST_BYTE) {
            self.gzip = Some(MultiGzDecoder::new(Vec::new()));
        }
        let Some(gzip) = &mut self.gzip else { return self.text.push(bytes, false, each) };
        while !bytes.is_empty() {
            // One write unpacks a bounded amount, so a gzip bomb never fills the memory.
            let taken = gzip.write(bytes).ok().filter(|&taken| taken > 0);
            bytes = &bytes[taken.ok_or_else(|| self.text.damaged())?..];
            self.text.push(gzip.get_ref(), false, each)?;
            gzip.get_mut().clear();
        }
        Ok(())
    }

    pub fn finish(mut self, each: &mut impl LineHandler) -> Result<(), Invalid> {
        let rest = self.gzip.map(MultiGzDecoder::finish).transpose();
        let rest = rest.map_err(|_| self.text.damaged())?;
        self.text.push(&rest.unwrap_or_default(), true, each)
    }
}

struct Text {
    decoder: Decoder,
    /// The line that has not ended yet.
    pending: String,
    lines_ended: u64,
    /// Whether the last line ended with a CR, which an LF may still complete.
    after_return: bool,
}

impl Default for Text {
    fn default() -> Self {
        let decoder = UTF_8.new_decoder();
        Self { decoder, pending: String::new(), lines_ended: 0, after_return: false }
    }
}

impl Text {
    fn push(
        &mut self,
        bytes: &[u8],
        last: bool,
        each: &mut impl LineHandler,
    ) -> Result<(), Invalid> {
        let searched = self.pending.len();
        self.pending.reserve(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0) + 1);
        let _ = self.decoder.decode_to_string(bytes, &mut self.pending, last);
        if last {
            self.pending.push('\n');
        }
        let text = self.pending.as_bytes();
        let mut start = 0;
        for found in memchr2_iter(b'\n', b'\r', &text[searched..]) {
            let end = searched + found;
            let completes_crlf = self.after_return && end == start && text[end] == b'\n';
            self.after_return = text[end] == b'\r';
            if !completes_crlf {
                if end - start > MAX_LINE {
                    return Err(self.too_long());
                }
                self.lines_ended += 1;
                each(self.lines_ended, &self.pending[start..end])?;
            }
            start = end + 1;
        }
        self.pending.drain(..start);
        if self.pending.len() > MAX_LINE { Err(self.too_long()) } else { Ok(()) }
    }

    fn too_long(&self) -> Invalid {
        let line = self.lines_ended + 1;
        Invalid::new(format!(
            "line {line} is longer than the limit of 1 MB. {EXPECTED}, with one request a line"
        ))
    }

    fn damaged(&self) -> Invalid {
        let line = self.lines_ended + 1;
        Invalid::new(format!(
            "The gzip data is damaged or cut short, at line {line} or later. Copy the file again, \
             or unpack what is left of it with zcat"
        ))
    }
}
