//! CSV and TSV, with whatever separator and title a spreadsheet gave them.

use std::cmp::Reverse;

use csv_core::{ReadRecordResult, ReaderBuilder};
use memchr::memchr;

use super::cells::{Cells, Split};
use super::fields::{FieldRole, plain};
use super::stamp::{self, DateOrder};
use crate::replay::bytes::find_any;

/// Among equally good separators the last wins: commas also turn up inside numbers.
const SEPARATORS: [u8; 4] = *b",|;\t";
/// How IIS and CloudFront start their header.
const W3C_HEADER: &str = "#Fields:";
const LONGEST_TITLE: usize = 50;

pub struct TableFormat {
    pub fields: Vec<String>,
    /// The header's place in the sample.
    pub header: Option<usize>,
    header_text: String,
    columns: usize,
    /// Columns of dates and of times of day, which are joined as one more field.
    date_and_time: Option<(usize, usize)>,
    cutter: CellSplitter,
}

impl TableFormat {
    pub fn recognize(sample: &[&str]) -> Self {
        let w3c = sample.iter().take(LONGEST_TITLE).position(|line| line.starts_with(W3C_HEADER));
        let separator = match w3c {
            Some(_) if sample.iter().any(|line| line.contains('\t')) => b'\t',
            Some(_) => b' ',
            None => find_separator(sample),
        };
        let mut cutter = CellSplitter::new(separator);
        let rows = cutter.rows(sample);

        let header = w3c.or_else(|| find_header(&rows));
        let mut fields = match (w3c, header) {
            (Some(at), _) => sample[at].split_whitespace().skip(1).map(String::from).collect(),
            (None, Some(at)) => rows[at].clone(),
            (None, None) => vec![String::new(); usual_width(&rows).0],
        };
        for (index, name) in fields.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("column {}", index + 1);
        }
        let columns = fields.len();
        let column = |names: &[&str]| fields.iter().position(|f| names.contains(&&*plain(f)));
        let date_and_time = column(&["date", "day", "dateutc"]).zip(column(&["time", "timeutc"]));
        if date_and_time.is_some() {
            fields.push("date and time".into());
        }
        let header_text = header.map_or("", |at| sample[at]).into();
        Self { fields, header, header_text, columns, date_and_time, cutter }
    }

    pub fn title(&self) -> &'static str {
        match self.cutter.separator {
            _ if self.header_text.starts_with(W3C_HEADER) => "W3C extended log",
            b'\t' => "TSV",
            _ => "CSV",
        }
    }

    /// Whether there are columns, and a header that names one of them as the time.
    pub fn is_certain(&self) -> bool {
        self.columns > 1 && self.fields.iter().any(|name| FieldRole::Time.rank(name).is_some())
    }

    pub fn split(&mut self, line: &str, cells: &mut Cells) -> Split {
        let directive = line.starts_with('#') && self.header_text.starts_with(W3C_HEADER);
        if directive || line == self.header_text {
            return Split::Filler;
        }
        cells.reset(self.fields.len());
        let (mut column, mut filled) = (0, 0);
        let closed = self.cutter.cut(line, |cell, in_line| {
            match (column < self.columns, in_line) {
                (true, true) => cells.set(column, line, cell),
                (true, false) => cells.set_copy(column, line, cell),
                (false, _) => {}
            }
            column += 1;
            if !cell.is_empty() {
                filled = column;
            }
        });
        if let Some((date, time)) = self.date_and_time {
            let joined = [cells.get(date, line), cells.get(time, line)].join(" ");
            cells.set_copy(self.columns, line, &joined);
        }
        match filled {
            _ if !closed => Split::Open,
            0 => Split::Filler,
            _ if filled > self.columns => Split::Bad("It has more cells than there are columns"),
            _ => Split::Row,
        }
    }
}

/// The separator that cuts the most lines into the same number of cells.
fn find_separator(sample: &[&str]) -> u8 {
    let used = |separator: &u8| sample.iter().any(|line| line.as_bytes().contains(separator));
    let fits = SEPARATORS.into_iter().filter(used).filter_map(|separator| {
        let (width, agreeing) = usual_width(&CellSplitter::new(separator).rows(sample));
        (width > 1 && agreeing * 3 > sample.len()).then_some((agreeing, separator))
    });
    fits.max_by_key(|&(agreeing, _)| agreeing).map_or(b',', |(_, separator)| separator)
}

/// The commonest number of cells in a row, and how many rows have it.
fn usual_width(rows: &[Vec<String>]) -> (usize, usize) {
    let mut widths: Vec<usize> = rows.iter().map(Vec::len).collect();
    widths.sort_unstable();
    let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
    commonest.map_or((0, 0), |same| (same[0], same.len()))
}

/// The row of words that names the most roles, or else the fullest one above the data.
fn find_header(rows: &[Vec<String>]) -> Option<usize> {
    let is_value = |cell: &String| stamp::read(cell, Some(DateOrder::DayFirst), None).is_ok();
    let is_named = |cell: &&String| FieldRole::ALL.iter().any(|role| role.rank(cell).is_some());
    let (width, _) = usual_width(rows);
    let first_data = rows.iter().position(|row| row.len() == width && row.iter().any(is_value));
    let candidates = rows.iter().enumerate().take(LONGEST_TITLE).filter_map(|(at, row)| {
        let named = row.iter().filter(is_named).count();
        let filled = row.iter().filter(|cell| !cell.is_empty()).count();
        let above_data = first_data.is_none_or(|data| at < data);
        let fits = !row.iter().any(is_value) && (named > 0 || (above_data && row.len() == width));
        fits.then_some((named, filled, Reverse(at)))
    });
    candidates.max().map(|(.., Reverse(at))| at)
}

struct CellSplitter {
    separator: u8,
    parser: Box<csv_core::Reader>,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl CellSplitter {
    fn new(separator: u8) -> Self {
        let parser = Box::new(ReaderBuilder::new().delimiter(separator).build());
        Self { separator, parser, text: Vec::new(), ends: Vec::new() }
    }

    /// Gives each cell, and whether it is a slice of `line`. False if a quote is still open.
    #[inline]
    fn cut(&mut self, line: &str, mut each: impl FnMut(&str, bool)) -> bool {
        let bytes = line.as_bytes();
        let mut start = 0;
        if memchr(b'"', bytes).is_none() {
            while start <= bytes.len() {
                let end = find_any([self.separator], &bytes[start..])
                    .map_or(bytes.len(), |at| start + at);
                each(line[start..end].trim_ascii(), true);
                start = end + 1;
            }
            return true;
        }
        if self.text.len() < bytes.len() + 2 {
            self.text.resize(bytes.len() + 2, 0);
            self.ends.resize(bytes.len() + 2, 0);
        }
        let Self { parser, text, ends, .. } = self;
        parser.reset();
        let (_, _, written, ended) = parser.read_record(bytes, text, ends);
        let (result, _, _, last) =
            parser.read_record(b"\n", &mut text[written..], &mut ends[ended..]);
        if result != ReadRecordResult::Record {
            return false;
        }
        let text = std::str::from_utf8(&text[..written]).unwrap_or_default();
        for &end in &ends[..ended + last] {
            let cell = text.get(start..end).unwrap_or_default().trim_ascii();
            // After a separator and a space, the parser leaves a cell its quotes.
            each(cell.strip_circumfix('"', '"').unwrap_or(cell), false);
            start = end;
        }
        true
    }

    fn rows(&mut self, lines: &[&str]) -> Vec<Vec<String>> {
        let row = |line: &&str| {
            let mut row = Vec::new();
            self.cut(line, |cell, _| row.push(cell.into()));
            row
        };
        lines.iter().map(row).collect()
    }
}
