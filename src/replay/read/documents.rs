//! JSON that is not one object a line: an array, pretty-printed objects, or a list inside a wrapper,
//! as in a HAR file. Each object comes out as one line, without the whole being held.

use super::LogError;
use super::lines::{BYTE_ORDER_MARK, LineHandler, MAX_LINE, too_long};
use crate::replay::bytes::find_any;

/// The keys under which exports keep their list of requests.
const LISTS: &str = "entries records hits events logs requests results items rows data value";
/// A longer string is a body, which a HAR file may hold by the megabyte. It is left out.
const LONGEST_STRING: usize = 1 << 16;

#[derive(Default)]
pub struct Documents {
    /// Whether the objects are in a list that is still to be found.
    wrapped: bool,
    /// The open brackets.
    depth: usize,
    /// The depth around the objects.
    base: usize,
    /// Whether the wrapper's list has ended, so that the rest of the wrapper holds no requests.
    past_list: bool,
    /// The object so far, without the spaces between its parts, and the line that it starts on.
    object: Vec<u8>,
    first_line: u64,
    /// Where in the object the open string starts, and its length.
    string: Option<(usize, usize)>,
    escaped: bool,
    pub lines_ended: u64,
}

impl Documents {
    /// A reader for a file that starts with `head`, unless that is no such JSON.
    pub fn recognize(head: &[u8]) -> Option<Self> {
        let mut head = head.trim_prefix(BYTE_ORDER_MARK).trim_ascii_start();
        // What was pasted may start with a comment, or with Markdown's fence.
        if let [b'`' | b'/' | b'#', ..] = head {
            head = head[find_any(*b"\n", head, 0)?..].trim_ascii_start();
        }
        let (first, rest) = head.split_first()?;
        if *first == b'[' {
            let is_array = matches!(rest.trim_ascii_start(), [] | [b'{' | b']', ..]);
            return is_array.then(Self::default);
        }
        let mut later_lines = head.split(|byte| matches!(byte, b'\n' | b'\r')).skip(1);
        let is_indented =
            rest.trim_prefix(b" ").starts_with(b"\n") || rest.trim_prefix(b" ").starts_with(b"\r");
        if *first != b'{'
            || (!is_indented && later_lines.any(|line| line.trim_ascii_start().starts_with(b"{")))
        {
            return None;
        }
        let mut objects = 0;
        let mut count = |_, _: &[u8]| {
            objects += 1;
            Ok(())
        };
        Self::default().push(head, &mut count).ok()?;
        Some(Self { wrapped: objects < 2, ..Self::default() })
    }

    pub fn push(&mut self, bytes: &[u8], each: &mut impl LineHandler) -> Result<(), LogError> {
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            if self.string.is_some() {
                at = self.read_string(bytes, at, each)?;
            } else {
                self.read_byte(byte, each)?;
                at += 1;
            }
            if self.object.len() > MAX_LINE {
                return Err(too_long(self.first_line));
            }
        }
        Ok(())
    }

    /// Hands on an object that was cut off, to be counted as unreadable.
    pub fn finish(&mut self, each: &mut impl LineHandler) -> Result<(), LogError> {
        let handled = if self.object.is_empty() || self.past_list {
            Ok(())
        } else {
            each(self.first_line, &self.object)
        };
        self.object.clear();
        handled
    }

    /// Reads on in the open string, and gives the place to go on from.
    fn read_string(
        &mut self,
        bytes: &[u8],
        at: usize,
        each: &mut impl LineHandler,
    ) -> Result<usize, LogError> {
        let from = at + usize::from(std::mem::take(&mut self.escaped));
        let found = find_any(*b"\"\\\n", bytes, from);
        let end = found.map_or(bytes.len(), |found| found + 1);
        let Some((start, length)) = &mut self.string else { return Ok(end) };
        *length += end - at;
        if *length > LONGEST_STRING {
            self.object.truncate(*start);
            self.object.extend(found.map(|found| bytes[found]).filter(|&byte| byte == b'"'));
        } else {
            self.object.extend_from_slice(&bytes[at..end]);
        }
        match found.map(|found| bytes[found]) {
            Some(b'"') => self.string = None,
            Some(b'\\') => self.escaped = true,
            // No string holds a line break, so this object was cut off.
            Some(_) => {
                (self.string, self.depth) = (None, self.base);
                self.lines_ended += 1;
                self.finish(each)?;
            }
            None => {}
        }
        Ok(end)
    }

    #[inline(always)]
    fn read_byte(&mut self, byte: u8, each: &mut impl LineHandler) -> Result<(), LogError> {
        if byte.is_ascii_whitespace() {
            self.lines_ended += u64::from(byte == b'\n');
            return Ok(());
        }
        if self.wrapped && byte == b'{' && self.depth <= 3 && self.opens_list() {
            (self.wrapped, self.base) = (false, self.depth);
            self.object.clear();
        }
        if self.object.is_empty() {
            // Between objects, only the brackets of an array around them come.
            match byte {
                b'{' | b'"' => self.first_line = self.lines_ended + 1,
                b']' if self.base > 0 => {
                    self.past_list = true;
                    return Ok(());
                }
                _ => return Ok(()),
            }
        }
        self.object.push(byte);
        match byte {
            b'"' => self.string = Some((self.object.len(), 0)),
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if self.depth <= self.base && self.string.is_none() {
            self.depth = self.base;
            self.finish(each)?;
        }
        Ok(())
    }

    fn opens_list(&self) -> bool {
        let key = self
            .object
            .strip_suffix(b"\":[")
            .and_then(|rest| rest.rsplit(|&byte| byte == b'"').next());
        key.is_some_and(|key| {
            LISTS.split(' ').any(|list| key.eq_ignore_ascii_case(list.as_bytes()))
        })
    }
}
