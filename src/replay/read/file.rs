//! The lines of one file, each ending as a request, as a skipped line, or as part of a header.

use std::mem::take;

use super::builder::{LogBuilder, ParsedRequest};
use super::cells::{Cells, Split};
use super::layout::{FileLayout, LineError};
use super::{EXPECTED, FieldMapping, FieldRole, MAX_LINE};
use crate::limiter::Invalid;
use crate::replay::{FileSummary, ParsedRow};

/// The layout is told from this many lines, or from as many as make a megabyte.
const SAMPLE_LINES: usize = 300;
const ROWS_SHOWN: usize = 5;
/// A quoted cell that runs over more lines than this is taken for a stray quote.
const LINES_IN_A_CELL: usize = 50;

pub struct FileReader {
    choice: FieldMapping,
    source: FileSummary,
    layout: Option<FileLayout>,
    /// Lines that can't be read yet: the sample, and later those of an open quote.
    held: Vec<(u64, String)>,
    held_bytes: usize,
    cells: Cells,
    first_skipped: Option<(u64, String)>,
}

impl FileReader {
    pub fn new(name: &str, choice: FieldMapping) -> Self {
        Self {
            choice,
            source: FileSummary { name: name.into(), ..FileSummary::default() },
            layout: None,
            held: Vec::new(),
            held_bytes: 0,
            cells: Cells::default(),
            first_skipped: None,
        }
    }

    /// `error`, saying which file it is about.
    pub fn named(&self, mut error: Invalid) -> Invalid {
        if !self.source.name.is_empty() {
            error.message = format!("{}: {}", self.source.name, error.message);
        }
        error
    }

    #[inline]
    pub fn line(&mut self, number: u64, line: &str, store: &mut LogBuilder) -> Result<(), Invalid> {
        // Files that were joined end to end keep their byte-order marks.
        let line = line.trim_prefix('\u{feff}');
        if line.trim_ascii_start().is_empty() {
            return Ok(());
        }
        if self.layout.is_some() && self.held.is_empty() {
            return self.read_or_skip(number, line, true, store);
        }
        self.hold(number, line);
        let full = self.held_bytes > MAX_LINE;
        match self.layout {
            None if full || self.held.len() == SAMPLE_LINES => self.settle(store),
            None => Ok(()),
            Some(_) if full || self.held.len() == LINES_IN_A_CELL => self.release(store),
            Some(_) if line.contains('"') => self.try_to_close(store),
            Some(_) => Ok(()),
        }
    }

    pub fn finish(&mut self, store: &mut LogBuilder) -> Result<(), Invalid> {
        if self.layout.is_none() && !self.held.is_empty() {
            self.settle(store)?;
        }
        while !self.held.is_empty() {
            self.release(store)?;
        }
        // Rotation leaves empty files beside the others.
        let Some(layout) = &self.layout else { return Ok(()) };
        layout.check_all_seen()?;
        if self.source.first_rows.is_empty() {
            let (line, reason) = self.first_skipped.take().unwrap_or_default();
            let problem = format!("No line could be read. Line {line}: {reason}. {EXPECTED}");
            return Err(Invalid::new(problem));
        }
        store.log.summary.files.push(self.source.clone());
        Ok(())
    }

    fn hold(&mut self, number: u64, line: &str) {
        self.held.push((number, line.into()));
        self.held_bytes += line.len();
    }

    fn take_held(&mut self) -> Vec<(u64, String)> {
        self.held_bytes = 0;
        take(&mut self.held)
    }

    /// Works out the layout from the lines held so far, then reads them.
    fn settle(&mut self, store: &mut LogBuilder) -> Result<(), Invalid> {
        let held = self.take_held();
        let sample: Vec<&str> = held.iter().map(|(_, line)| line.as_str()).collect();
        let layout = FileLayout::new(&sample, &self.choice)?;
        let (source, format) = (&mut self.source, &layout.format);
        let header = format.header();
        source.format = format.title().into();
        source.header_line = header.map(|at| held[at].0);
        source.fields = format.fields().iter().filter(|name| !name.is_empty()).cloned().collect();
        for role in FieldRole::ALL {
            source.used.set(role, layout.field_name(role).map(String::from));
        }
        self.layout = Some(layout);
        for (number, line) in &held[..header.unwrap_or(0)] {
            if self.is_request(line) {
                self.skip(*number, line, "It is above the header".into(), store);
            }
        }
        let mut rows = held.iter().skip(header.map_or(0, |at| at + 1));
        rows.try_for_each(|(number, line)| self.line(*number, line, store))
    }

    /// Whether a line of a table is a whole request by itself.
    fn is_request(&mut self, line: &str) -> bool {
        self.layout.as_mut().is_some_and(|layout| {
            layout.format.split(line, &mut self.cells) == Split::Row
                && layout.request(line, &self.cells).is_ok()
        })
    }

    /// Reads the held lines as one row, if the last of them closed its quote.
    fn try_to_close(&mut self, store: &mut LogBuilder) -> Result<(), Invalid> {
        // Two stray quotes would make one cell of all the requests between them.
        let bare: Vec<String> = self.held.iter().map(|(_, line)| line.replace('"', "")).collect();
        if bare.iter().filter(|line| self.is_request(line)).nth(1).is_some() {
            return self.release(store);
        }
        let lines: Vec<&str> = self.held.iter().map(|(_, line)| line.as_str()).collect();
        let (number, joined) = (self.held[0].0, lines.join(" "));
        match self.read(number, &joined, store) {
            Ok(Split::Open) => {}
            Ok(_) => drop(self.take_held()),
            Err(LineError::Line(_)) => self.release(store)?,
            Err(LineError::Log(error)) => return Err(error),
        }
        Ok(())
    }

    /// The open quote was a stray one, so each held line is read by itself.
    fn release(&mut self, store: &mut LogBuilder) -> Result<(), Invalid> {
        let held = self.take_held();
        for (index, (number, line)) in held.iter().enumerate() {
            self.read_or_skip(*number, line, index > 0 && index + 1 == held.len(), store)?;
        }
        Ok(())
    }

    #[inline]
    fn read_or_skip(
        &mut self,
        number: u64,
        line: &str,
        may_go_on: bool,
        store: &mut LogBuilder,
    ) -> Result<(), Invalid> {
        match self.read(number, line, store) {
            Ok(Split::Open) if may_go_on => self.hold(number, line),
            Ok(Split::Open) => self.skip(number, line, "A quote is never closed".into(), store),
            Ok(_) => {}
            Err(LineError::Line(reason)) => self.skip(number, line, reason, store),
            Err(LineError::Log(mut error)) => {
                error.message = format!("line {number}: {}", error.message);
                return Err(error);
            }
        }
        Ok(())
    }

    fn skip(&mut self, number: u64, line: &str, reason: String, store: &mut LogBuilder) {
        store.skip(&self.source.name, number, line, &reason);
        self.first_skipped.get_or_insert((number, reason));
    }

    #[inline]
    fn read(
        &mut self,
        number: u64,
        line: &str,
        store: &mut LogBuilder,
    ) -> Result<Split, LineError> {
        let Some(layout) = &mut self.layout else { return Ok(Split::Filler) };
        let record = layout.format.record(line);
        match layout.format.split(&record, &mut self.cells) {
            Split::Row => {}
            Split::Bad(reason) => return Err(LineError::Line(reason.into())),
            other => return Ok(other),
        }
        let request = layout.request(&record, &self.cells)?;
        store.add(&request).map_err(LineError::Log)?;
        if self.source.first_rows.len() < ROWS_SHOWN {
            self.source.first_rows.push(row(number, &request));
        }
        Ok(Split::Row)
    }
}

fn row(line: u64, request: &ParsedRequest) -> ParsedRow {
    let time = jiff::Timestamp::from_nanosecond(request.time.0.into()).unwrap_or_default();
    let ParsedRequest { client, path, cost, .. } = *request;
    ParsedRow { line, time: time.to_string(), client: client.into(), path: path.into(), cost }
}
