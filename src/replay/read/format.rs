//! Which kind of log a file is, told from its first lines.

use std::borrow::Cow;

use super::access::AccessFormat;
use super::cells::{Cells, Split};
use super::json::JsonFormat;
use super::table::TableFormat;

pub enum Format {
    Access(AccessFormat),
    Json(JsonFormat),
    Table(TableFormat),
}

impl Format {
    pub fn recognize(sample: &[&str]) -> Self {
        let whole: Vec<Cow<str>> = sample.iter().map(|line| unwrapped(line)).collect();
        let whole: Vec<&str> = whole.iter().map(|line| &**line).collect();
        let (json, objects) = JsonFormat::recognize(&whole);
        let (access, requests) = AccessFormat::recognize(&whole);
        if objects > 0 && objects >= requests {
            return Self::Json(json);
        }
        if requests == sample.len() {
            return Self::Access(access);
        }
        let table = TableFormat::recognize(sample);
        if requests > 0 && !table.is_certain() { Self::Access(access) } else { Self::Table(table) }
    }

    pub fn title(&self) -> &'static str {
        match self {
            Self::Access(_) => "access log",
            Self::Json(_) => "JSON Lines",
            Self::Table(table) => table.title(),
        }
    }

    /// An empty name stands for a field that this file does not have.
    pub fn fields(&self) -> &[String] {
        match self {
            Self::Access(access) => &access.fields,
            Self::Json(json) => &json.fields,
            Self::Table(table) => &table.fields,
        }
    }

    /// The header's place in the sample.
    pub fn header(&self) -> Option<usize> {
        if let Self::Table(table) = self { table.header } else { None }
    }

    /// Adds a field that the first lines lack, in a format where later lines may have more.
    pub fn expect(&mut self, name: &str) -> Option<usize> {
        let Self::Json(json) = self else { return None };
        Some(json.add(&name.splitn(16, '.').collect::<Vec<_>>()))
    }

    /// From now on, only these fields will be asked for.
    pub fn keep_only(&mut self, fields: &[usize]) {
        match self {
            Self::Access(access) => access.keep_only(fields),
            Self::Json(json) => json.keep_only(fields),
            Self::Table(_) => {}
        }
    }

    /// The text to [`split`](Self::split), and to read the cells from.
    #[inline(always)]
    pub fn record<'a>(&self, line: &'a str) -> Cow<'a, str> {
        if matches!(self, Self::Table(_)) { Cow::Borrowed(line) } else { unwrapped(line) }
    }

    #[inline(always)]
    pub fn split(&mut self, record: &str, cells: &mut Cells) -> Split {
        match self {
            Self::Access(access) => access.split(record, cells),
            Self::Json(json) => json.split(record, cells),
            Self::Table(table) => table.split(record, cells),
        }
    }
}

/// A log that went through a spreadsheet has each line as one quoted cell.
#[inline(always)]
fn unwrapped(line: &str) -> Cow<'_, str> {
    let line = line.trim_ascii();
    match line.strip_circumfix('"', '"') {
        Some(inside) if inside.contains("\"\"") => Cow::Owned(inside.replace("\"\"", "\"")),
        _ => Cow::Borrowed(line),
    }
}
