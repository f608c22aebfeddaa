//! The values that each field has in a file's first lines.

use super::format::Format;
use super::{FieldCandidate, FieldRole, values};

/// One field's values, without the blank ones.
#[derive(Default)]
pub struct SampleColumn {
    pub name: String,
    bytes: Vec<u8>,
    ends: Vec<u32>,
}

impl SampleColumn {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn values(&self) -> impl Iterator<Item = &[u8]> + Clone {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.bytes[start as usize..end as usize])
    }

    /// Whether most of its first values pass a test.
    pub fn mostly(&self, test: impl Fn(&[u8]) -> bool) -> bool {
        let first = self.values().take(21);
        first.clone().filter(|value| test(value)).count() * 2 > first.count()
    }

    /// Its name and its first distinct values, for a question.
    pub fn candidate(&self) -> FieldCandidate {
        let mut shown = Vec::new();
        for value in
            self.values().map(|value| values::text(value).chars().take(60).collect::<String>())
        {
            if shown.len() < 3 && !shown.contains(&value) {
                shown.push(value);
            }
        }
        FieldCandidate { field: self.name.chars().take(200).collect(), values: shown }
    }
}

pub struct SampleColumns {
    /// By field.
    pub all: Vec<SampleColumn>,
    pub rows: usize,
}

impl SampleColumns {
    /// Where some lines have a client or a path, the others are a server's own messages, and are left out.
    pub fn new(format: &mut Format, sample: &[&[u8]]) -> Self {
        let roles = [FieldRole::Client, FieldRole::Ip, FieldRole::Path];
        let is_mark =
            |field: &usize| roles.iter().any(|role| role.rank(&format.fields[*field]).is_some());
        let marks =
            Vec::from_iter((0..format.fields.len()).filter(|_| format.has_keys()).filter(is_mark));
        let marked = Self::of_rows(format, sample, &marks);
        if marked.rows > 0 || marks.is_empty() {
            marked
        } else {
            Self::of_rows(format, sample, &[])
        }
    }

    fn of_rows(format: &mut Format, sample: &[&[u8]], marks: &[usize]) -> Self {
        let column = |name: &String| SampleColumn { name: name.clone(), ..SampleColumn::default() };
        let (mut all, mut rows) = (Vec::from_iter(format.fields.iter().map(column)), 0);
        format.keep_only((0..all.len()).collect());
        // A row costs as much as the header is wide, however short it is.
        let most_rows = 3_000_000 / all.len().max(1) + 1;
        for line in sample[format.header().map_or(0, |header| header + 1)..].iter().take(most_rows)
        {
            let Ok(row) = format.split(line) else { continue };
            if !marks.is_empty() && marks.iter().all(|&mark| row.get(mark).is_empty()) {
                continue;
            }
            rows += 1;
            for (field, column) in all.iter_mut().enumerate() {
                if !values::is_blank(row.get(field)) {
                    column.bytes.extend_from_slice(row.get(field));
                    column.ends.push(column.bytes.len() as u32);
                }
            }
        }
        Self { all, rows }
    }

    /// The fields whose columns pass a test.
    pub fn those(&self, test: impl Fn(&SampleColumn) -> bool) -> Vec<usize> {
        (0..self.all.len()).filter(|&field| test(&self.all[field])).collect()
    }

    pub fn candidates(&self, fields: &[usize]) -> Vec<FieldCandidate> {
        fields.iter().take(12).map(|&field| self.all[field].candidate()).collect()
    }
}
