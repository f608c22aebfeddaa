//! What a line may be wrapped in on its way from the server. A line without its envelope is read as it is.

use super::json::JsonFormat;
use super::syntax;
use super::template::Template;
use crate::replay::read::cells::{Cells, NoRow, Row};
use crate::replay::read::{FieldRole, MAX_LINE, stamp};

/// Each prefix's title and template. `$line` is what it holds.
const PREFIXES: [(&str, &str); 17] = [
    ("in a container’s log", "$logged_at $stream $part $line"),
    ("through syslog", "$syslog_time $hostname $program: $line"),
    ("through syslog", "<$priority>$syslog_time $hostname $program: $line"),
    ("through syslog", "<$priority>$syslog_time $program: $line"),
    ("through syslog", "$logged_at $hostname $program: $line"),
    ("through syslog", "$logged_at $program: $line"),
    ("through syslog", "<$priority>1 $logged_at $hostname $program $process $message_id - $line"),
    (
        "through syslog",
        "<$priority>1 $logged_at $hostname $program $process $message_id [$structured_data] $line",
    ),
    // A Heroku drain counts its bytes, and has no structured data.
    ("through syslog", "$number <$priority>1 $logged_at $hostname $program $process - $line"),
    ("after a timestamp", "$logged_at $line"),
    ("from Compose", "$service | $line"),
    ("from Compose", "\x1b[$service | \x1b[0m$line"),
    ("from Compose", "\x1b[$service |\x1b[0m $line"),
    ("from Ruby’s logger", "$initial, [$logged_at #$process] $level -- $program: $line"),
    ("from kubectl", "[pod/$pod] $line"),
    ("from grep", "$file:$line"),
    ("from grep", "$number:$line"),
];
/// Each title, and the key under which a JSON object holds the line.
const JSON_KEYS: [(&str, &str); 5] = [
    ("in Docker’s json-file", "log"),
    ("in journald’s JSON", "MESSAGE"),
    ("in a JSON message", "message"),
    ("in a JSON message", "textPayload"),
    ("in a JSON message", "line"),
];
/// Docker cuts a line into parts of this length.
const DOCKER_PART: usize = 16 << 10;

/// How many lines a sample has. An opened one has blanks for the first parts of a line.
pub fn whole_lines(sample: &[&[u8]]) -> usize {
    sample.iter().filter(|line| !line.is_empty()).count()
}

enum Kind {
    Prefix(Template),
    Json(&'static str, JsonFormat, Cells),
    /// A log that went through a spreadsheet has each line as one quoted cell.
    Cell,
}

pub struct Envelope {
    pub title: &'static str,
    kind: Kind,
    /// The line so far, where it is not in the file as it stands.
    line: Vec<u8>,
    /// Whether that is still to be completed.
    partial: bool,
    certain: bool,
}

impl Envelope {
    pub fn all() -> impl Iterator<Item = Self> {
        let json = JSON_KEYS.into_iter().map(|(title, key)| {
            let (mut json, mut fields) = (JsonFormat::default(), Vec::new());
            let wanted =
                [key, "time", "timestamp", "@timestamp"].map(|key| json.add(&[key], &mut fields));
            (title, Kind::Json(key, json, Cells::new(fields.len(), wanted.into())))
        });
        let prefixes =
            PREFIXES.into_iter().map(|(title, text)| (title, Kind::Prefix(syntax::known(text))));
        let kinds = json.chain(prefixes).chain([("as a spreadsheet’s cells", Kind::Cell)]);
        kinds.map(|(title, kind)| Self {
            title,
            kind,
            line: Vec::new(),
            partial: false,
            certain: false,
        })
    }

    /// What the lines hold, and whether all have this envelope, unless none has.
    pub fn open_all(&mut self, sample: &[&[u8]]) -> Option<(Vec<Vec<u8>>, bool)> {
        let mut open =
            |line: &&[u8]| self.open(line, &mut None).map(|held| held.unwrap_or_default().to_vec());
        // Most envelopes are ruled out by a few lines.
        let step = sample.len() / 20 + 1;
        sample.iter().filter(|line| !line.is_empty()).step_by(step).filter_map(&mut open).next()?;
        self.restart();
        let opened =
            Vec::from_iter(sample.iter().map(|line| {
                self.open(line, &mut None).map(|held| held.unwrap_or_default().to_vec())
            }));
        let count = opened.iter().flatten().count();
        if let Kind::Json(key, ..) = self.kind {
            // An object that names the client or the path is itself the request.
            let (_, fields, _) = JsonFormat::recognize(sample);
            let roles = [FieldRole::Client, FieldRole::Ip, FieldRole::Path];
            if fields.iter().any(|field| roles.iter().any(|role| role.rank(field).is_some())) {
                return None;
            }
            self.certain = key == "log" && count * 2 > whole_lines(sample);
        }
        if matches!(&self.kind, Kind::Prefix(template) if template.fields() == ["number", "line"]) {
            // With its number before it, an IPv6 address would still be one. Those in use start at 2001.
            let number = |line: &&[u8]| {
                str::from_utf8(line.split(|&byte| byte == b':').next()?).ok()?.parse::<u64>().ok()
            };
            let numbers = sample.iter().map(number).collect::<Option<Vec<_>>>().unwrap_or_default();
            self.certain = numbers.len() > 1
                && numbers[0] < 2000
                && numbers.is_sorted_by(|a, b| a < b)
                && !stamp::is_time(
                    &[b"2000-01-01 ", &sample[0][..sample[0].len().min(8)]].concat(),
                );
        }
        let lines = opened
            .into_iter()
            .zip(sample)
            .map(|(held, line)| held.unwrap_or_else(|| line.to_vec()));
        Some((lines.collect(), count == whole_lines(sample)))
    }

    /// Whether the lines can't be meant to be read with it.
    pub fn is_certain(&self) -> bool {
        self.certain
    }

    pub fn has_time(&self) -> bool {
        match &self.kind {
            Kind::Prefix(template) => template.fields().iter().any(|name| name == "logged_at"),
            Kind::Json(..) => true,
            Kind::Cell => false,
        }
    }

    /// The separator of a table that it could take for its own.
    pub fn separator(&self) -> Option<u8> {
        matches!(&self.kind, Kind::Prefix(template) if template.fields()[0] == "service")
            .then_some(b'|')
    }

    pub fn restart(&mut self) {
        self.partial = false;
    }

    /// What a line holds, unless it lacks this envelope. `logged_at` gets the envelope's time.
    #[inline(never)]
    pub fn open<'a>(
        &'a mut self,
        line: &'a [u8],
        logged_at: &mut Option<&'a [u8]>,
    ) -> Option<Result<&'a [u8], NoRow>> {
        let unquoted;
        let (held, is_part) = match &mut self.kind {
            Kind::Prefix(template) => {
                let (mut held, mut is_part, mut time) = (line, false, *logged_at);
                template.fit_with(line, |name, place| match name {
                    "line" => held = &line[place],
                    "part" => is_part = line[place] == *b"P",
                    "logged_at" => time = Some(&line[place]),
                    _ => {}
                })?;
                *logged_at = time;
                if !is_part && !self.partial {
                    return Some(Ok(held));
                }
                (held, is_part)
            }
            Kind::Json(_, json, cells) => {
                cells.clear();
                json.split(line, cells).ok()?;
                let row = Row { line, cells };
                let held = Some(row.untrimmed(0)).filter(|held| !held.is_empty())?;
                *logged_at =
                    (1..4).map(|field| row.get(field)).find(|time| !time.is_empty()).or(*logged_at);
                let is_part = held.len() == DOCKER_PART && !held.ends_with(b"\n");
                (if is_part { held } else { held.trim_ascii_end() }, is_part)
            }
            Kind::Cell => {
                let inside = line.trim_ascii().strip_circumfix(b"\"", b"\"")?;
                let pieces = Vec::from_iter(inside.split(|&byte| byte == b'"'));
                let doubled = pieces.len() > 1
                    && pieces.len() % 2 == 1
                    && pieces.iter().skip(1).step_by(2).all(|gap| gap.is_empty());
                unquoted =
                    doubled.then(|| Vec::from_iter(pieces.into_iter().step_by(2)).join(&b'"'))?;
                (unquoted.as_slice(), false)
            }
        };
        if !std::mem::replace(&mut self.partial, is_part) || self.line.len() > MAX_LINE {
            self.line.clear();
        }
        self.line.extend_from_slice(held);
        Some(if is_part || self.line.is_empty() { Err(NoRow::Filler) } else { Ok(&self.line) })
    }
}
