//! Everything that a file's first lines settle: its format, its fields and its clock.

use super::builder::ParsedRequest;
use super::cells::{Cells, Split};
use super::fields::{self, FieldMapping, FieldRole};
use super::format::Format;
use super::time_parser::TimeParser;
use super::{EXPECTED, values};
use crate::limiter::Invalid;
use crate::limiter::number::{MAX_COUNT, grouped, parse_whole};

/// Why a line gives no request.
pub enum LineError {
    /// The line is skipped, for this reason.
    Line(String),
    /// The whole log is refused.
    Log(Invalid),
}

pub struct FileLayout {
    pub format: Format,
    clock: TimeParser,
    /// The field for each role.
    roles: [Option<usize>; FieldRole::ALL.len()],
    /// Roles whose chosen field no line has had yet.
    unseen: Vec<FieldRole>,
}

impl FileLayout {
    pub fn new(sample: &[&str], choice: &FieldMapping) -> Result<Self, Invalid> {
        let mut format = Format::recognize(sample);
        let mut roles = [None; FieldRole::ALL.len()];
        let mut unseen = Vec::new();
        let columns = columns(&mut format, sample);
        let guessed_time = TimeParser::guess_field(format.fields(), &columns);
        if guessed_time.is_none() && choice.time.is_none() {
            return Err(no_time(&format, sample, &columns));
        }
        for role in FieldRole::ALL {
            let names = format.fields();
            let guess = if role == FieldRole::Time { guessed_time } else { role.guess(names) };
            roles[role as usize] = match choice.field(role) {
                None => guess.or_else(|| guess_by_values(role, &format, &columns)),
                Some("") if role != FieldRole::Time => None,
                Some(name) => Some(match fields::find(name, names) {
                    Some(field) => field,
                    None => match alias(name, &format) {
                        Some(field) => field,
                        None => {
                            let error = no_such_field(role, name, names);
                            unseen.push(role);
                            format.expect(name).filter(|_| role != FieldRole::Time).ok_or(error)?
                        }
                    },
                }),
            };
        }
        let time = roles[FieldRole::Time as usize].unwrap_or_default();
        let clock = TimeParser::new(&format.fields()[time], &columns[time], choice.dates)?;
        format.keep_only(&roles.into_iter().flatten().collect::<Vec<_>>());
        Ok(Self { format, clock, roles, unseen })
    }

    pub fn field_name(&self, role: FieldRole) -> Option<&str> {
        self.roles[role as usize].map(|field| self.format.fields()[field].as_str())
    }

    /// The error for a chosen field that turned out to be in no line.
    pub fn check_all_seen(&self) -> Result<(), Invalid> {
        let Some(&role) = self.unseen.first() else { return Ok(()) };
        let name = self.field_name(role).unwrap_or_default();
        let others: Vec<_> = self.format.fields().iter().filter(|f| *f != name).cloned().collect();
        Err(no_such_field(role, name, &others))
    }

    #[inline(always)]
    pub fn request<'a>(
        &mut self,
        line: &'a str,
        cells: &'a Cells,
    ) -> Result<ParsedRequest<'a>, LineError> {
        let mut texts = [None; FieldRole::ALL.len()];
        for (text, field) in texts.iter_mut().zip(&self.roles) {
            if let &Some(field) = field {
                *text = Some(cells.get(field, line));
            }
        }
        let cell = |role: FieldRole| texts[role as usize];
        if !self.unseen.is_empty() {
            self.unseen.retain(|&role| cell(role) == Some(""));
        }
        let lacks = |role: FieldRole| LineError::Line(format!("It has no {}", role.id()));
        let stamp = cell(FieldRole::Time).unwrap_or_default();
        let time = self.clock.read(stamp).ok_or_else(|| match stamp {
            "" => lacks(FieldRole::Time),
            _ => LineError::Line(Invalid::value(stamp, "is not a time").message),
        })?;
        let client = match cell(FieldRole::Client) {
            Some("") => return Err(lacks(FieldRole::Client)),
            client => client.map_or("-", values::client),
        };
        let cost = match cell(FieldRole::Cost) {
            None => 1,
            Some("") => return Err(lacks(FieldRole::Cost)),
            Some(text) => cost(text)?,
        };
        let path = cell(FieldRole::Path).map_or("-", values::path);
        let identities = FieldRole::IDENTITIES.map(|role| cell(role).unwrap_or_default());
        Ok(ParsedRequest { time, client, path, cost, identities })
    }
}

/// A whole number. The dash that Apache writes for no bytes is 0.
#[inline]
fn cost(text: &str) -> Result<u32, LineError> {
    let refuse = |problem: &str| Err(LineError::Log(Invalid::value(text, problem).of("cost")));
    let cost = match text.parse() {
        Ok(cost) => cost,
        Err(_) if text == "-" => 0,
        // Skipping such lines would leave out just the dearest requests.
        Err(_) if values::may_be_thousands(text) => {
            return refuse("may be thousands or a fraction; write it with digits only");
        }
        Err(_) => parse_whole(text, 0, u64::MAX)
            .map_err(|error| LineError::Line(format!("The cost {error}")))?,
    };
    if cost > MAX_COUNT {
        return refuse(&format!("is above the limit of {}", grouped(MAX_COUNT)));
    }
    Ok(cost as u32)
}

/// The values of each field in the sample's rows.
fn columns(format: &mut Format, sample: &[&str]) -> Vec<Vec<String>> {
    let mut columns = vec![Vec::new(); format.fields().len()];
    let mut cells = Cells::default();
    for line in &sample[format.header().map_or(0, |header| header + 1)..] {
        let record = format.record(line);
        if format.split(&record, &mut cells) == Split::Row {
            for (field, column) in columns.iter_mut().enumerate() {
                column.push(cells.get(field, &record).into());
            }
        }
    }
    columns
}

/// Where names say nothing, a column of addresses is the client and one of paths is the path.
fn guess_by_values(role: FieldRole, format: &Format, columns: &[Vec<String>]) -> Option<usize> {
    let fits = |text: &&String| match role {
        FieldRole::Client => values::client(text).parse::<std::net::IpAddr>().is_ok(),
        FieldRole::Path => text.starts_with('/'),
        _ => false,
    };
    let mostly_fits = |column: &[String]| column.iter().filter(fits).count() * 2 > column.len();
    let is_ours = |name: &str| ["server", "upstream", "host"].iter().any(|own| name.contains(own));
    let mut named = format.fields().iter().zip(columns);
    named.position(|(name, column)| mostly_fits(column) && !is_ours(&fields::plain(name)))
}

/// An access log does not name its fields, so any usual name for one of them will do.
fn alias(name: &str, format: &Format) -> Option<usize> {
    let Format::Access(access) = format else { return None };
    let ending = fields::plain(name).replace("size", "bytes").replace("vhost", "host");
    let by_part = || {
        let has_part = |field: &String| fields::plain(field).contains(&ending);
        access.fields.iter().position(has_part).filter(|_| ending.len() > 3)
    };
    let by_role =
        || FieldRole::ALL.iter().find(|role| role.rank(name).is_some())?.guess(&access.fields);
    if ending.contains("forwarded") || ending == "xff" {
        by_part()
    } else {
        by_part().or_else(by_role)
    }
}

fn listed(names: &[String]) -> String {
    let mut shown: Vec<String> =
        names.iter().filter(|n| !n.is_empty()).map(|n| n.chars().take(40).collect()).collect();
    if shown.len() > 30 {
        shown.truncate(30);
        shown.push("…".into());
    }
    shown.join(", ")
}

fn no_such_field(role: FieldRole, name: &str, names: &[String]) -> Invalid {
    let problem = format!("is not a field of this log, which has {}", listed(names));
    Invalid::value(name, &problem).of(role.id())
}

fn no_time(format: &Format, sample: &[&str], columns: &[Vec<String>]) -> Invalid {
    let names = format.fields();
    let first = sample.first().copied().unwrap_or_default().trim();
    let is_binary = sample.iter().any(|line| line.contains('\0'));
    let is_json = first == "{" || first == "[" || first.starts_with("[{");
    let has_fields = matches!(format, Format::Json(_)) || format.header().is_some();
    let problem = match FieldRole::Time.guess(names) {
        _ if first.starts_with("PK\u{3}\u{4}") => {
            "This is a zip file or a workbook. Unpack it, or save the sheet as CSV".into()
        }
        _ if is_binary => "This is not a text file".into(),
        _ if is_json => {
            "This is one JSON document. Put each request on a line of its own, as jq -c '.[]' does"
                .into()
        }
        Some(time) if columns[time].is_empty() => "The log has a header but no requests".into(),
        Some(time) => match TimeParser::new(&names[time], &columns[time], None) {
            Err(error) => return error,
            Ok(_) => "No field holds the time".into(),
        },
        None if has_fields && names.len() > 1 => {
            let problem = format!("No field holds the time; the fields are {}", listed(names));
            return Invalid::new(format!("{problem}. {EXPECTED}")).of(FieldRole::Time.id());
        }
        None => {
            format!("This is not a log: it starts {}", Invalid::value(first, "").message.trim())
        }
    };
    Invalid::new(format!("{problem}. {EXPECTED}"))
}
