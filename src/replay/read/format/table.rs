//! CSV and TSV, with whatever separator and title a spreadsheet gave them.

use std::cmp::Reverse;
use std::ops::Range;

use crate::replay::bytes::{matches_from, same};
use crate::replay::read::cells::{Cells, NoRow};
use crate::replay::read::{FieldRole, names, stamp, values};
use csv_core::{ReadRecordResult, ReaderBuilder};

/// Among equally good separators the last wins: commas also turn up inside numbers.
const SEPARATORS: [u8; 4] = *b",|;\t";
/// How IIS and CloudFront start their header.
pub const W3C_HEADER: &[u8] = b"#Fields:";
const LONGEST_TITLE: usize = 50;

/// A row's cells, as the sample keeps them.
type SampleRow = Vec<Box<[u8]>>;

pub struct TableFormat {
    /// The header's place in the sample.
    pub header: Option<usize>,
    header_text: Vec<u8>,
    is_w3c: bool,
    columns: usize,
    cutter: CellSplitter,
}

/// The W3C header in a line, unless it is the `current` one.
pub fn new_header<'a>(line: &'a [u8], current: &[u8]) -> Option<&'a [u8]> {
    let header = line[memchr::memmem::find(line, W3C_HEADER)?..]
        .split(|byte| b"\\\"".contains(byte))
        .next()?;
    Some(header.trim_ascii()).filter(|header| *header != current)
}

impl TableFormat {
    /// The table that these lines would be, its fields, and how many of them have it.
    pub fn recognize(sample: &[&[u8]]) -> (Self, Vec<String>, usize) {
        let w3c = sample.iter().position(|line| line.starts_with(W3C_HEADER));
        let separator = match w3c {
            Some(_) if sample.iter().any(|line| line.contains(&b'\t')) => b'\t',
            Some(_) => b' ',
            None => find_separator(sample),
        };
        let mut cutter = CellSplitter::new(separator);
        let rows = cutter.rows(sample);
        let (width, header) =
            (usual_width(rows.iter().map(Vec::len)).0, w3c.or_else(|| find_header(&rows)));
        let mut fields: Vec<String> = match (w3c, header) {
            (Some(at), _) => values::text(&sample[at][W3C_HEADER.len()..])
                .split_whitespace()
                .map(String::from)
                .collect(),
            (None, Some(at)) => rows[at].iter().map(|name| values::text(name).into()).collect(),
            (None, None) => vec![String::new(); width],
        };
        let names_time = fields.iter().any(|name| {
            [names::STAMPS, names::ARRIVALS].iter().any(|list| names::rank(list, name).is_some())
        });
        for (index, name) in fields.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
            *name = format!("column {}", index + 1);
        }
        let is_row = |row: &&SampleRow| {
            (row.len() == width && names_time) || (row.len() > 1 || width == 1) && has_time(row)
        };
        let lines = if w3c.is_some() { sample.len() } else { rows.iter().filter(is_row).count() };
        let header_text = header.map_or_default(|at| sample[at].to_vec());
        (
            Self { header, header_text, is_w3c: w3c.is_some(), columns: fields.len(), cutter },
            fields,
            lines,
        )
    }

    pub fn title(&self) -> &'static str {
        match self.cutter.separator {
            _ if self.is_w3c => "W3C extended log",
            b'\t' => "TSV",
            _ => "CSV",
        }
    }

    /// Whether its header is a list of names, and not a line of other text that has separators.
    pub fn has_named_columns(&self) -> bool {
        let is_name = |name: &[u8]| {
            name.len() < 60 && !name.contains(&b':') && name.split(|&byte| byte == b' ').count() < 6
        };
        self.header.is_some()
            && self.columns > 1
            && self.header_text.split(|&byte| byte == self.cutter.separator).all(is_name)
    }

    /// Whether this is its separator, or it has too few columns to tell.
    pub fn is_cut_by(&self, separator: Option<u8>) -> bool {
        separator.is_some_and(|separator| separator == self.cutter.separator || self.columns == 1)
    }

    #[inline(never)]
    pub fn split(&mut self, line: &[u8], cells: &mut Cells) -> Result<(), NoRow> {
        if (self.is_w3c && line.starts_with(b"#"))
            || (line.len() == self.header_text.len() && same(line, &self.header_text))
        {
            return Err(NoRow::Filler);
        }
        let (columns, mut column, mut filled) = (self.columns, 0, 0);
        // A W3C log's quotes are part of its values.
        let plain = self.cutter.cut_plain(line, !self.is_w3c, |place| {
            if column < columns {
                cells.set(column, place.clone());
            }
            column += 1;
            if place.len() > 2 || !values::trim(&line[place]).is_empty() {
                filled = column;
            }
        });
        if !plain {
            (column, filled) = (0, 0);
            self.cutter.cut_quoted(line, |cell| {
                if column < columns {
                    cells.set_copy(column, line, cell);
                }
                column += 1;
                if !cell.is_empty() {
                    filled = column;
                }
            })?;
        }
        match filled {
            0 => Err(NoRow::Filler),
            _ if filled > columns => Err(NoRow::Bad("It has more cells than there are columns")),
            _ => Ok(()),
        }
    }
}

/// Whether a cell, or two neighbours together, make a time.
fn has_time(row: &SampleRow) -> bool {
    let is_pair = |[date, clock]: &[Box<[u8]>; 2]| {
        clock.contains(&b':') && stamp::is_time(&[date, &b" "[..], clock].concat())
    };
    row.iter().any(|cell| stamp::is_time(cell)) || row.array_windows().any(is_pair)
}

/// The separator that cuts the most lines into the same number of cells.
fn find_separator(sample: &[&[u8]]) -> u8 {
    let used = |separator: &u8| sample.iter().any(|line| line.contains(separator));
    let fits = SEPARATORS.into_iter().filter(used).filter_map(|separator| {
        let rows = CellSplitter::new(separator).rows(sample);
        let (width, agreeing) = usual_width(rows.iter().map(Vec::len));
        (width > 1 && agreeing * 3 > sample.len()).then_some((agreeing, separator))
    });
    fits.max_by_key(|&(agreeing, _)| agreeing).map_or(b',', |(_, separator)| separator)
}

/// The commonest number of cells in a row, and how many rows have it.
fn usual_width(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut widths = Vec::from_iter(widths);
    widths.sort_unstable();
    let commonest = widths.chunk_by(|a, b| a == b).max_by_key(|same| same.len());
    commonest.map_or((0, 0), |same| (same[0], same.len()))
}

/// The row of words that names the most roles, or else the fullest one above the data.
fn find_header(rows: &[SampleRow]) -> Option<usize> {
    let is_named =
        |cell: &[u8]| FieldRole::ALL.iter().any(|role| role.rank(&values::text(cell)).is_some());
    let (width, _) = usual_width(rows.iter().map(Vec::len));
    let first_data = rows.iter().position(|row| row.len() == width && has_time(row));
    let candidates =
        rows.iter().enumerate().take(LONGEST_TITLE).filter(|(_, row)| !has_time(row)).filter_map(
            |(at, row)| {
                let named = row.iter().filter(|cell| is_named(cell)).count();
                let filled = row.iter().filter(|cell| !cell.is_empty()).count();
                let above_data = first_data.is_none_or(|data| at < data);
                let fits = named > 0 || (above_data && row.len() == width);
                fits.then_some((named, filled, Reverse(at)))
            },
        );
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

    /// Gives the place of each cell. With `quotes`, it stops at the first quote, and says false.
    #[inline(always)]
    fn cut_plain(&self, line: &[u8], quotes: bool, mut each: impl FnMut(Range<usize>)) -> bool {
        let mut start = 0;
        for block in (0..line.len()).step_by(16) {
            if quotes && matches_from(*b"\"", line, block) != 0 {
                return false;
            }
            let mut found = matches_from([self.separator], line, block);
            while found != 0 {
                let end = block + found.trailing_zeros() as usize;
                each(start..end);
                (start, found) = (end + 1, found & (found - 1));
            }
        }
        each(start..line.len());
        true
    }

    /// Gives each cell, unless a quote is still open at the line's end.
    #[inline(never)]
    fn cut_quoted(&mut self, bytes: &[u8], mut each: impl FnMut(&[u8])) -> Result<(), NoRow> {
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
            return Err(NoRow::Open);
        }
        let mut start = 0;
        for &end in &ends[..ended + last] {
            let cell = values::trim(&text[start..end]);
            // After a separator and a space, the parser leaves a cell its quotes.
            each(cell.strip_circumfix(b"\"", b"\"").unwrap_or(cell));
            start = end;
        }
        Ok(())
    }

    fn rows(&mut self, lines: &[&[u8]]) -> Vec<SampleRow> {
        let row = |line: &&[u8]| {
            let mut row = SampleRow::new();
            _ = self.cut_quoted(line, |cell| row.push(cell.into()));
            row
        };
        lines.iter().map(row).collect()
    }
}
