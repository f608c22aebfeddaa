//! Pieces of a file, perhaps gzipped, as numbered lines.

use std::borrow::Cow;
use std::io::Write;

use encoding_rs::{Decoder, Encoding, UTF_8};
use flate2::write::MultiGzDecoder;

use super::documents::Documents;
use super::lines::{LineHandler, Lines};
use super::{EXPECTED, LogError};

const GZIP_FIRST_BYTE: u8 = 0x1f;
/// What kind of file it is, is told from so many bytes.
const HEAD: usize = 1 << 16;

/// Files that hold others: a place, the bytes there, and what to do.
const ARCHIVES: [(usize, &[u8], &str); 5] = [
    (257, b"ustar", "a tar archive. Unpack it with tar -xf, and choose the logs in it"),
    (0, b"PK\x03\x04", "a zip file or a workbook. Unpack it, or save the sheet as CSV"),
    (0, b"\x28\xb5\x2f\xfd", "packed with Zstandard. Unpack it with unzstd"),
    (0, b"\xfd7zXZ", "packed with xz. Unpack it with unxz"),
    (4, b"1AY&SY", "packed with bzip2. Unpack it with bunzip2"),
];

#[derive(Default)]
pub struct FileInput {
    started: bool,
    gzip: Option<MultiGzDecoder<Vec<u8>>>,
    unpacked: Unpacked,
}

impl FileInput {
    pub fn push(&mut self, mut bytes: &[u8], each: &mut impl LineHandler) -> Result<(), LogError> {
        if !std::mem::replace(&mut self.started, true) && bytes.first() == Some(&GZIP_FIRST_BYTE) {
            self.gzip = Some(MultiGzDecoder::new(Vec::new()));
        }
        let Some(gzip) = &mut self.gzip else { return self.unpacked.push(bytes, false, each) };
        while !bytes.is_empty() {
            // One write unpacks a bounded amount, so a gzip bomb never fills the memory.
            let taken = gzip.write(bytes).ok().filter(|&taken| taken > 0);
            bytes = &bytes[taken.ok_or_else(|| self.unpacked.damaged())?..];
            self.unpacked.push(gzip.get_ref(), false, each)?;
            gzip.get_mut().clear();
        }
        Ok(())
    }

    pub fn finish(mut self, each: &mut impl LineHandler) -> Result<(), LogError> {
        let rest = self.gzip.map(MultiGzDecoder::finish).transpose();
        let rest = rest.map_err(|_| self.unpacked.damaged())?;
        self.unpacked.push(&rest.unwrap_or_default(), true, each)
    }
}

#[derive(Default)]
struct Unpacked {
    /// The first bytes, until there are enough to tell the file's kind.
    head: Vec<u8>,
    past_head: bool,
    /// For a file that says it is UTF-16. Any other is read as bytes.
    decoder: Option<Decoder>,
    documents: Option<Documents>,
    lines: Lines,
}

impl Unpacked {
    fn push(
        &mut self,
        mut bytes: &[u8],
        last: bool,
        each: &mut impl LineHandler,
    ) -> Result<(), LogError> {
        if !self.past_head {
            let wanted;
            (wanted, bytes) = bytes.split_at(bytes.len().min(HEAD - self.head.len()));
            self.head.extend_from_slice(wanted);
            if self.head.len() < HEAD && !last {
                return Ok(());
            }
            self.read_head(each)?;
        }
        let text = self.decode(bytes, last);
        self.cut(&text, each)?;
        match &mut self.documents {
            Some(documents) if last => documents.finish(each),
            None if last => self.lines.push(b"\n", each),
            _ => Ok(()),
        }
    }

    fn read_head(&mut self, each: &mut impl LineHandler) -> Result<(), LogError> {
        let head = std::mem::take(&mut self.head);
        let is = |at: usize, bytes| head.get(at..).is_some_and(|rest| rest.starts_with(bytes));
        if let Some((.., kind)) = ARCHIVES.iter().find(|(at, bytes, _)| is(*at, bytes)) {
            return Err(LogError::new(format!("This is {kind}. {EXPECTED}")));
        }
        let marked = Encoding::for_bom(&head).filter(|(encoding, _)| *encoding != UTF_8);
        self.decoder = marked.map(|(encoding, _)| encoding.new_decoder());
        let text = self.decode(&head, false);
        (self.documents, self.past_head) = (Documents::recognize(&text), true);
        self.cut(&text, each)
    }

    fn decode<'a>(&mut self, bytes: &'a [u8], last: bool) -> Cow<'a, [u8]> {
        let Some(decoder) = &mut self.decoder else { return bytes.into() };
        let mut text =
            String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        let _ = decoder.decode_to_string(bytes, &mut text, last);
        text.into_bytes().into()
    }

    fn cut(&mut self, text: &[u8], each: &mut impl LineHandler) -> Result<(), LogError> {
        match &mut self.documents {
            Some(documents) => documents.push(text, each),
            None => self.lines.push(text, each),
        }
    }

    fn damaged(&self) -> LogError {
        let line = 1 + self.documents.as_ref().map_or(self.lines.ended, |json| json.lines_ended);
        LogError::new(format!(
            "The gzip data is damaged or cut short, at line {line} or later. Copy the file again, \
             or unpack what is left of it with zcat"
        ))
    }
}
