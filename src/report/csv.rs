//! CSV that is safe to open in a spreadsheet.

use std::borrow::Cow;

/// A table that is written row by row. No cell of it can run as a formula.
pub struct CsvWriter {
    writer: csv::Writer<Vec<u8>>,
    columns: usize,
}

impl CsvWriter {
    pub fn new<'a>(columns: impl IntoIterator<Item = &'a str>) -> Self {
        let columns = Vec::from_iter(columns);
        let mut csv = Self { writer: csv::Writer::from_writer(Vec::new()), columns: columns.len() };
        csv.row(columns);
        csv
    }

    /// Cells past the last column are left out.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        let cells = cells.into_iter().map(|cell| safe_cell(cell.as_ref()).into_owned());
        self.writer.write_record(cells.take(self.columns)).expect("each row fills every column");
    }

    /// A row of labels, of counts, and of counts that may be unknown, which leaves a cell empty.
    pub fn counts(&mut self, labels: &[&str], known: &[u64], optional: &[Option<u64>]) {
        let optional = optional.iter().map(|count| count.map_or_default(|count| count.to_string()));
        let counts = known.iter().map(u64::to_string).chain(optional);
        self.row(labels.iter().map(|&label| label.into()).chain(counts));
    }

    pub fn finish(self) -> String {
        String::from_utf8_lossy_owned(self.writer.into_inner().unwrap_or_default())
    }
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula, also where it follows
/// a semicolon or a tab, at which some spreadsheets split cells.
fn safe_cell(text: &str) -> Cow<'_, str> {
    let formula = |part: &str| {
        let start = part.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '"');
        start.starts_with(['=', '+', '-', '@'])
    };
    let parts = || text.split_inclusive([';', '\t', '\r', '\n']);
    if !parts().any(formula) || text.parse().is_ok_and(f64::is_finite) {
        return text.into();
    }
    let guard = if text.starts_with(['\t', '\r', '\n']) { "'" } else { "" };
    let parts = parts().flat_map(|part| [if formula(part) { "'" } else { "" }, part]);
    [guard].into_iter().chain(parts).collect::<String>().into()
}
