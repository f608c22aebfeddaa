//! The lines of one file, each ending as a request, as a skipped line, or as part of a header.

use std::mem::take;

use super::builder::LogBuilder;
use super::cells::NoRow;
use super::format::new_header;
use super::layout::{FileLayout, LineError};
use super::lines::{BYTE_ORDER_MARK, LineHandler};
use super::{EXPECTED, FieldMapping, LogError, MAX_LINE};
use crate::replay::FileSummary;

/// The layout is told from this many lines, or from as many as make a megabyte.
const SAMPLE_LINES: usize = 300;
/// So many are waited for where the first leave a doubt.
const LARGER_SAMPLE: usize = 10_000;
const ROWS_SHOWN: usize = 5;
/// A quoted cell that runs over more lines than this is taken for a stray quote.
const LINES_IN_A_CELL: usize = 50;

#[derive(Default)]
pub struct FileReader {
    choice: FieldMapping,
    source: FileSummary,
    layout: Option<FileLayout>,
    /// The last W3C header, which says the columns from there on.
    header: Vec<u8>,
    /// Lines that can't be read yet: the sample, and later those of an open quote.
    held: Vec<(u64, Vec<u8>)>,
    held_bytes: usize,
    first_skipped: Option<(u64, String)>,
}

impl FileReader {
    pub fn new(name: &str, choice: FieldMapping) -> Self {
        let source = FileSummary { name: name.into(), ..FileSummary::default() };
        Self { choice, source, ..Self::default() }
    }

    /// `error`, saying which file it is about.
    pub fn named(&self, mut error: LogError) -> LogError {
        if !self.source.name.is_empty() {
            error.message = format!("{}: {}", self.source.name, error.message);
        }
        error
    }

    /// What takes the file's lines.
    pub fn handler(&mut self, store: &mut LogBuilder) -> impl LineHandler {
        #[inline(always)]
        move |number: u64, line: &[u8]| self.line(number, line.trim_prefix(BYTE_ORDER_MARK), store)
    }

    #[inline(always)]
    fn line(&mut self, number: u64, line: &[u8], store: &mut LogBuilder) -> Result<(), LogError> {
        if line.trim_ascii_start().is_empty() {
            Ok(())
        } else if self.layout.is_some() && self.held.is_empty() {
            self.read_or_skip(number, line, true, store)
        } else {
            self.hold(number, line, store)
        }
    }

    #[inline(never)]
    fn hold(&mut self, number: u64, line: &[u8], store: &mut LogBuilder) -> Result<(), LogError> {
        if let Some(header) = new_header(line, &self.header) {
            let header = header.to_vec();
            if !self.header.is_empty() {
                // A header with no rows under it says nothing.
                if self.holds_only_header() {
                    self.take_held();
                }
                self.read_held(store)?;
            }
            (self.layout, self.header) = (None, header);
        }
        self.held.push((number, line.into()));
        self.held_bytes += line.len();
        let full = self.held_bytes > MAX_LINE;
        match self.layout {
            None if full || self.held.len() == LARGER_SAMPLE => {
                self.settle(self.recognize()?, store)
            }
            None if self.held.len() == SAMPLE_LINES => match self.recognize() {
                Ok(layout) if !layout.may_lack_requests() => self.settle(layout, store),
                _ => Ok(()),
            },
            None => Ok(()),
            Some(_) if full || self.held.len() == LINES_IN_A_CELL => self.release(store),
            Some(_) if self.held.len() > 1 && line.contains(&b'"') => self.try_to_close(store),
            Some(_) => Ok(()),
        }
    }

    pub fn finish(&mut self, store: &mut LogBuilder) -> Result<(), LogError> {
        if !self.holds_only_header() {
            self.read_held(store)?;
        }
        self.layout.as_ref().map_or(Ok(()), FileLayout::check_all_seen)?;
        match self.first_skipped.take() {
            _ if !self.source.first_rows.is_empty() => store.end_file(take(&mut self.source)),
            Some((line, reason)) => {
                return Err(LogError::new(format!(
                    "No line could be read. Line {line}: {reason}. {EXPECTED}"
                )));
            }
            // Rotation leaves empty files beside the others.
            None => {}
        }
        Ok(())
    }

    fn holds_only_header(&self) -> bool {
        !self.header.is_empty() && self.held.iter().all(|(_, line)| line.starts_with(b"#"))
    }

    fn read_held(&mut self, store: &mut LogBuilder) -> Result<(), LogError> {
        while !self.held.is_empty() {
            match self.layout {
                None => self.settle(self.recognize()?, store)?,
                Some(_) => self.release(store)?,
            }
        }
        Ok(())
    }

    fn take_held(&mut self) -> Vec<(u64, Vec<u8>)> {
        self.held_bytes = 0;
        take(&mut self.held)
    }

    fn recognize(&self) -> Result<FileLayout, LogError> {
        let sample = Vec::from_iter(self.held.iter().map(|(_, line)| line.as_slice()));
        FileLayout::new(&sample, self.held[0].0, &self.choice)
    }

    /// Reads the lines held so far, and those to come, by this layout.
    fn settle(&mut self, layout: FileLayout, store: &mut LogBuilder) -> Result<(), LogError> {
        let (held, header) = (self.take_held(), layout.format.header());
        if self.source.first_rows.is_empty() {
            layout.describe(&mut self.source);
            self.source.header_line = header.map(|at| held[at].0);
        }
        self.layout = Some(layout);
        for (number, line) in &held[..header.unwrap_or(0)] {
            if self.is_request(line) {
                self.skip(*number, line, "It is above the header", store);
            }
        }
        let mut rows = held.iter().skip(header.map_or(0, |at| at + 1));
        rows.try_for_each(|(number, line)| self.line(*number, line, store))
    }

    /// Whether a line of a table is a whole request by itself.
    fn is_request(&mut self, line: &[u8]) -> bool {
        let Some(layout) = &mut self.layout else { return false };
        let is_request = layout.request(line).is_ok();
        layout.format.restart();
        is_request
    }

    /// Reads the held lines as one row, if the last of them closed its quote.
    fn try_to_close(&mut self, store: &mut LogBuilder) -> Result<(), LogError> {
        // Two stray quotes would make one cell of all the requests between them.
        let unquoted =
            |line: &[u8]| Vec::from_iter(line.iter().copied().filter(|&byte| byte != b'"'));
        let bare = Vec::from_iter(self.held.iter().map(|(_, line)| unquoted(line)));
        if bare.iter().filter(|line| self.is_request(line)).nth(1).is_some() {
            return self.release(store);
        }
        let lines = Vec::from_iter(self.held.iter().map(|(_, line)| line.as_slice()));
        match self.read(self.held[0].0, &lines.join(&b' '), store) {
            Ok(()) | Err(LineError::Cut(NoRow::Filler)) => drop(self.take_held()),
            Err(LineError::Cut(NoRow::Open)) => {}
            Err(LineError::Log(error)) => return Err(error.into()),
            Err(_) => self.release(store)?,
        }
        Ok(())
    }

    /// The open quote was a stray one, so each held line is read by itself.
    fn release(&mut self, store: &mut LogBuilder) -> Result<(), LogError> {
        let held = self.take_held();
        for (index, (number, line)) in held.iter().enumerate() {
            if self.layout.is_none() {
                self.hold(*number, line, store)?;
                continue;
            }
            self.read_or_skip(*number, line, index > 0 && index + 1 == held.len(), store)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn read_or_skip(
        &mut self,
        number: u64,
        line: &[u8],
        may_go_on: bool,
        store: &mut LogBuilder,
    ) -> Result<(), LogError> {
        self.read(number, line, store)
            .or_else(|error| self.set_aside(number, line, error, may_go_on, store))
    }

    #[cold]
    fn set_aside(
        &mut self,
        number: u64,
        line: &[u8],
        error: LineError,
        may_go_on: bool,
        store: &mut LogBuilder,
    ) -> Result<(), LogError> {
        let reason = match &error {
            LineError::Cut(NoRow::Filler) if new_header(line, &self.header).is_none() => {
                return Ok(());
            }
            LineError::Cut(NoRow::Filler) => return self.hold(number, line, store),
            LineError::Cut(NoRow::Open) if may_go_on => return self.hold(number, line, store),
            LineError::Cut(NoRow::Open) => "A quote is never closed",
            LineError::Cut(NoRow::Bad(reason)) => reason,
            LineError::NewHeader => {
                self.layout = None;
                return self.hold(number, line, store);
            }
            LineError::NotRequest => {
                store.log.summary.not_requests += 1;
                "It is not a request"
            }
            LineError::Line(reason) => reason.as_str(),
            LineError::Log(error) => {
                let message = format!("line {number}: {}", error.message);
                return Err(LogError { message, ..error.clone().into() });
            }
        };
        self.skip(number, line, reason, store);
        Ok(())
    }

    fn skip(&mut self, number: u64, line: &[u8], reason: &str, store: &mut LogBuilder) {
        store.skip(&self.source.name, number, line, reason);
        self.first_skipped.get_or_insert_with(|| (number, reason.into()));
    }

    fn read(&mut self, number: u64, line: &[u8], store: &mut LogBuilder) -> Result<(), LineError> {
        let request = self.layout.as_mut().ok_or(NoRow::Filler)?.request(line)?;
        store.add(&request).map_err(LineError::Log)?;
        if self.source.first_rows.len() < ROWS_SHOWN {
            self.source.first_rows.push(store.last_row(number, request.status));
        }
        Ok(())
    }
}
