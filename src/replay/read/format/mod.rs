//! How a file's lines are cut into fields: any envelopes, and the format inside them.

mod envelope;
mod json;
mod json_pattern;
mod known;
mod logfmt;
mod shape;
mod syntax;
mod table;
mod template;

pub use self::table::new_header;

use self::envelope::{Envelope, whole_lines};
use self::json::JsonFormat;
use self::logfmt::Logfmt;
use self::table::TableFormat;
use self::template::Template;
use super::cells::{Cells, NoRow, Row};
use super::{EXPECTED, FieldMapping, LogError, names};
use crate::limiter::Invalid;

/// As in `grep` over Compose's output of a line from syslog.
const MOST_ENVELOPES: usize = 3;

enum Body {
    Text(Template),
    Json(JsonFormat),
    Logfmt(Logfmt),
    Table(TableFormat),
}

pub struct Format {
    pub fields: Vec<String>,
    title: &'static str,
    body: Body,
    /// Outermost first.
    envelopes: Vec<Envelope>,
    /// The field for an envelope's time, where it is wanted.
    logged_at: Option<usize>,
    /// Fields that are a date and a time of day put together, each with its two parts.
    joined: Vec<(usize, [usize; 2])>,
    cells: Cells,
}

/// A format, and how many lines of the sample have it.
type Fit = (Format, usize);

impl Format {
    fn new(title: &'static str, body: Body, fields: Vec<String>) -> Self {
        Self {
            fields,
            title,
            body,
            envelopes: Vec::new(),
            logged_at: None,
            joined: Vec::new(),
            cells: Cells::default(),
        }
    }

    /// The format that suits the most lines. `first_line` is the number of the first.
    pub fn recognize(
        sample: &[&[u8]],
        first_line: u64,
        choice: &FieldMapping,
    ) -> Result<Self, LogError> {
        let own = choice.format.as_deref().filter(|text| !text.trim().is_empty());
        let own = own.map(syntax::read).transpose().map_err(|error| error.of("format"))?;
        let (mut format, lines) = Self::inside(sample, own.as_deref(), MOST_ENVELOPES);
        let lacks_time = own.as_ref().is_some_and(|own| !own[0].has_time());
        let has_timed_envelope = format.envelopes.iter().any(Envelope::has_time);
        if lacks_time && !has_timed_envelope {
            let problem = "The template has no time. It needs $time_local, $time_iso8601 or $msec, or Apache’s %t";
            return Err(Invalid::new(problem).of("format").into());
        } else if lines == 0
            && let Some(own) = own
        {
            return Err(own[0].mismatch(sample[0], first_line).of("format").into());
        }
        if lines == 0 && !matches!(&format.body, Body::Table(table) if table.has_named_columns()) {
            return Err(ask_for_template(sample, first_line));
        }
        if has_timed_envelope && (format.has_keys() || lacks_time) {
            format.logged_at = Some(format.fields.len());
            format.fields.push("logged_at".into());
        }
        Ok(format)
    }

    fn inside(sample: &[&[u8]], own: Option<&[Template]>, envelopes_left: usize) -> Fit {
        let mut best = Self::bare(sample, own);
        for mut envelope in Envelope::all().take(if envelopes_left > 0 { usize::MAX } else { 0 }) {
            let is_whole_text =
                matches!(best.0.body, Body::Text(_)) && best.1 == whole_lines(sample);
            let Some((opened, all)) =
                envelope.open_all(sample).filter(|_| !is_whole_text || envelope.is_certain())
            else {
                continue;
            };
            let (mut inner, lines) = Self::inside(
                &Vec::from_iter(opened.iter().map(Vec::as_slice)),
                own,
                envelopes_left - 1,
            );
            // What looks like a prefix may be a table's first column.
            if matches!(&inner.body, Body::Table(table) if table.is_cut_by(envelope.separator()))
                && !envelope.is_certain()
            {
                continue;
            }
            let as_good = lines == best.1
                && lines > 0
                && all
                && best.0.envelopes.is_empty()
                && !matches!(best.0.body, Body::Text(_));
            if lines > best.1
                || as_good
                || (envelope.is_certain() && best.0.envelopes.is_empty() && own.is_none())
            {
                inner.envelopes.insert(0, envelope);
                best = (inner, lines);
            }
        }
        best
    }

    fn bare(sample: &[&[u8]], own: Option<&[Template]>) -> Fit {
        let text = |title, template: Template, lines| {
            (Self::new(title, Body::Text(template.clone()), template.fields()), lines)
        };
        let fit = |own: &Template| {
            text(
                "your template",
                own.clone(),
                sample.iter().filter(|line| own.fit(line) == Some(own.len())).count(),
            )
        };
        if let Some(best) =
            own.and_then(|variants| variants.iter().rev().map(fit).max_by_key(|fit| fit.1))
        {
            return best;
        }
        let table = || {
            let (table, fields, lines) = TableFormat::recognize(sample);
            (Self::new(table.title(), Body::Table(table), fields), lines)
        };
        if sample.iter().any(|line| line.starts_with(table::W3C_HEADER)) {
            return table();
        }
        let (json, json_fields, objects) = JsonFormat::recognize(sample);
        let (pairs, keys, lines) = Logfmt::recognize(sample);
        let others = [
            (Self::new("logfmt", Body::Logfmt(pairs), keys), lines),
            (Self::new("JSON", Body::Json(json), json_fields), objects),
        ];
        let known =
            known::recognize(sample).map(|(title, template, lines)| text(title, template, lines));
        // Among equals, the last wins.
        let best = others.into_iter().chain(known).max_by_key(|fit| fit.1).filter(|fit| fit.1 > 0);
        match best {
            Some(fit) if fit.1 * 2 > whole_lines(sample) => fit,
            Some(fit) => std::cmp::max_by_key(table(), fit, |fit| fit.1),
            None => table(),
        }
    }

    /// "JSON, in Docker’s json-file".
    pub fn title(&self) -> String {
        self.envelopes
            .iter()
            .rev()
            .fold(self.title.into(), |title, envelope| format!("{title}, {}", envelope.title))
    }

    /// The header's place in the sample.
    pub fn header(&self) -> Option<usize> {
        if let Body::Table(table) = &self.body { table.header } else { None }
    }

    /// Whether its fields have only numbers for names.
    pub fn is_unnamed(&self) -> bool {
        matches!(&self.body, Body::Table(table) if table.header.is_none())
    }

    /// Whether each line names its own fields, and so may be about anything.
    #[inline(always)]
    pub fn has_keys(&self) -> bool {
        matches!(self.body, Body::Json(_) | Body::Logfmt(_))
    }

    /// The field that a user means by `name`.
    pub fn find(&self, name: &str) -> Option<usize> {
        let usual =
            || matches!(self.body, Body::Text(_)).then(|| names::find_usual(name, &self.fields))?;
        names::find(name, &self.fields).or_else(usual)
    }

    /// Adds a field that the first lines lack, in a format where later lines may have more.
    pub fn expect(&mut self, name: &str) -> Option<usize> {
        match &mut self.body {
            Body::Json(json) => {
                Some(json.add(&Vec::from_iter(name.splitn(16, '.')), &mut self.fields))
            }
            Body::Logfmt(pairs) => Some(pairs.add(name.as_bytes(), &mut self.fields)),
            _ => None,
        }
    }

    pub fn add_joined(&mut self, parts: [usize; 2]) {
        self.joined.push((self.fields.len(), parts));
        self.fields.push(parts.map(|part| self.fields[part].as_str()).join(" + "));
    }

    /// Forgets the parts of a line that has not ended.
    pub fn restart(&mut self) {
        self.envelopes.iter_mut().for_each(Envelope::restart);
    }

    /// Starts on the file again. From now on, only these fields will be asked for.
    pub fn keep_only(&mut self, mut wanted: Vec<usize>) {
        self.logged_at.take_if(|field| !wanted.contains(field));
        self.joined.retain(|(field, _)| wanted.contains(field));
        wanted.extend(self.joined.iter().flat_map(|(_, parts)| *parts));
        self.restart();
        match &mut self.body {
            Body::Text(template) => template.keep_only(&wanted),
            Body::Json(json) => json.keep_only(&wanted),
            Body::Logfmt(pairs) => pairs.keep_only(&wanted),
            Body::Table(_) => {}
        }
        self.cells = Cells::new(self.fields.len(), wanted);
    }

    #[inline(always)]
    pub fn split<'a>(&'a mut self, mut line: &'a [u8]) -> Result<Row<'a>, NoRow> {
        let (cells, mut logged_at) = (&mut self.cells, None);
        for envelope in &mut self.envelopes {
            line = envelope.open(line, &mut logged_at).unwrap_or(Ok(line))?;
        }
        cells.clear();
        match &mut self.body {
            Body::Text(template) => template.split(line, cells),
            Body::Json(json) => json.split(line, cells),
            Body::Logfmt(pairs) => pairs.split(line, cells),
            Body::Table(table) => table.split(line, cells),
        }?;
        if let Some(field) = self.logged_at {
            cells.set_copy(field, line, logged_at.unwrap_or_default());
        }
        for &(field, parts) in &self.joined {
            cells.join(field, line, parts);
        }
        Ok(Row { line, cells })
    }
}

pub fn ask_for_template(sample: &[&[u8]], first_line: u64) -> LogError {
    if sample.iter().any(|line| line.contains(&0)) {
        return LogError::new(format!("This is not a text file. {EXPECTED}"));
    }
    let start: String = String::from_utf8_lossy(sample[0]).trim().chars().take(200).collect();
    let message = format!(
        "This is in no known format: line {first_line} starts “{start}”. {EXPECTED}. If it is one, \
         give its template: nginx’s log_format or Apache’s LogFormat"
    );
    Invalid::new(message).of("format").into()
}
