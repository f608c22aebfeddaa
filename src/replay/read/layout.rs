//! Everything that a file's first lines settle, and the request that it makes of a line.

use super::builder::ParsedRequest;
use super::cells::{NoRow, Row};
use super::columns::{SampleColumn, SampleColumns};
use super::costs::{CostError, CostFields};
use super::format::{Format, ask_for_template};
use super::roles::{RoleFields, by_name, no_such_field};
use super::time_parser::TimeParser;
use super::{FieldMapping, FieldRole, LogError, StampedAt, clock, duration, names, values};
use crate::limiter::Invalid;
use crate::replay::FileSummary;

/// Formats that also log other things about a request: a field that marks one, and the field that
/// tells the request's own line, with how its value starts there.
const ACCESS_LINES: [(&str, &str, &[u8]); 2] = [
    // Caddy logs a failed request twice.
    ("request.uri", "logger", b"http.log.access"),
    // pino-http adds the request to each message that is logged during it.
    ("req.url", "responseTime", b""),
];
/// So many fields are offered by name. The others can still be chosen.
const FIELDS_LISTED: usize = 1000;

/// Why a line gives no request.
pub enum LineError {
    Cut(NoRow),
    /// It is whole, and about something else.
    NotRequest,
    /// It names a table's columns in another order, as where files were joined.
    NewHeader,
    /// The line is skipped, for this reason.
    Line(String),
    /// The whole log is refused.
    Log(Invalid),
}

impl From<NoRow> for LineError {
    fn from(reason: NoRow) -> Self {
        Self::Cut(reason)
    }
}

impl From<CostError> for LineError {
    fn from(error: CostError) -> Self {
        match error {
            CostError::Line(reason) => Self::Line(reason),
            CostError::Log(error) => Self::Log(error),
        }
    }
}

pub struct FileLayout {
    costs: CostFields,
    /// The first names in a table's header.
    header: Vec<String>,
    pub format: Format,
    roles: RoleFields,
    clock: TimeParser,
    /// Of bare durations, as a power of ten nanoseconds.
    duration_unit: Option<u32>,
    /// Whether a request arrived its duration before its time.
    stamps_end: bool,
    hop: Option<i8>,
    /// The field that tells a request's own line, from [`ACCESS_LINES`].
    logger: Option<(usize, &'static [u8])>,
    /// The field of each identity but the address, with that identity's place.
    identities: Vec<(usize, usize)>,
    /// The field that gives most lines their client.
    usual_client: Option<usize>,
}

impl FileLayout {
    pub fn new(sample: &[&[u8]], first_line: u64, choice: &FieldMapping) -> Result<Self, LogError> {
        let mut format = Format::recognize(sample, first_line, choice)?;
        let mut columns = SampleColumns::new(&mut format, sample);
        let pairs = clock::dates_and_clocks(&columns);
        if !pairs.is_empty() {
            pairs.into_iter().for_each(|pair| format.add_joined(pair));
            columns = SampleColumns::new(&mut format, sample);
        }
        let roles = RoleFields::new(&mut format, &columns, choice)?;
        let time = &columns.all[roles[FieldRole::Time].unwrap_or_default()];
        let (clock, fine) = TimeParser::new(time, choice.dates)?;
        let is_meridiem = |column: &SampleColumn| {
            column.mostly(|value| {
                value.eq_ignore_ascii_case(b"am") || value.eq_ignore_ascii_case(b"pm")
            })
        };
        if let Some(field) = columns
            .those(is_meridiem)
            .pop()
            .filter(|_| time.name.contains(" + ") && choice.time.is_none())
        {
            let problem = "holds AM or PM apart from the time of day. Put them in one column";
            return Err(Invalid::value(&format.fields[field], problem).into());
        }
        let logger = ACCESS_LINES
            .iter()
            .filter(|(mark, ..)| format.fields.iter().any(|field| field == mark))
            .find_map(|&(_, name, start)| {
                Some((
                    columns
                        .those(|column| {
                            column.name == name
                                && column.values().any(|value| value.starts_with(start))
                        })
                        .pop()?,
                    start,
                ))
            });
        let named = FieldRole::IDENTITIES
            .into_iter()
            .enumerate()
            .filter(|&(_, role)| role != FieldRole::Ip);
        let identities = named.filter_map(|(kind, role)| Some((kind, roles[role]?))).collect();
        let costs = CostFields::new(&format, roles[FieldRole::Cost], choice)?;
        let header =
            format.header().map_or_default(|_| format.fields.iter().take(100).cloned().collect());
        let mut layout = Self {
            costs,
            header,
            format,
            identities,
            roles,
            clock,
            duration_unit: None,
            stamps_end: false,
            hop: choice.hop,
            logger,
            usual_client: None,
        };
        layout.find_duration(&columns, choice, fine)?;
        layout.usual_client = layout.find_usual_client(&columns);
        if layout.usual_client.is_none() && choice.client.is_none() && choice.format.is_none() {
            // Reading on would pool clients whose addresses are there to be read.
            let hides_address = |value: &[u8]| {
                let mut words = value.split(|byte| b" \t\"()={},:".contains(byte));
                values::address(value).is_none()
                    && words.any(|word| values::address(word).is_some())
            };
            if !columns
                .those(|column| {
                    column.mostly(hides_address) && !names::is_server_side(&column.name)
                })
                .is_empty()
            {
                return Err(ask_for_template(sample, first_line));
            }
        }
        layout.format.keep_only(
            layout
                .roles
                .all()
                .chain(logger.map(|(field, _)| field))
                .chain(layout.costs.fields())
                .collect(),
        );
        Ok(layout)
    }

    /// Fills the role of the duration, and settles whether it is to be taken from the time.
    fn find_duration(
        &mut self,
        columns: &SampleColumns,
        choice: &FieldMapping,
        fine: bool,
    ) -> Result<(), Invalid> {
        let fields = &self.format.fields;
        let is_arrival = self.roles[FieldRole::Time]
            .is_some_and(|time| names::rank(names::ARRIVALS, &fields[time]).is_some());
        let known =
            duration::of_end_stamped(fields).filter(|_| choice.duration.as_deref() != Some(""));
        let chosen = self.roles[FieldRole::Duration].take();
        let field = chosen.or(known.map(|(field, _)| field));
        let must_end = choice.stamp == Some(StampedAt::End);
        let may_guess = must_end || choice.duration.as_deref() != Some("");
        let Some(field) =
            field.or_else(|| by_name(FieldRole::Duration, columns).filter(|_| may_guess))
        else {
            let problem =
                "The time is the request’s end, so name the field that holds its duration";
            return if must_end { Err(Invalid::new(problem).of("duration")) } else { Ok(()) };
        };
        let is_end = must_end || (choice.stamp.is_none() && known.is_some() && fine && !is_arrival);
        let unit = names::unit(&fields[field])
            .or(known.filter(|known| known.0 == field).map(|known| known.1));
        let readable = columns
            .all
            .get(field)
            .is_none_or(|column| column.mostly(|value| duration::read(value, unit).is_some()));
        if !readable && (must_end || chosen.is_some()) {
            let problem = "holds no durations with a unit. Give it in the name, as in duration_ms, or in each value, as in 80ms";
            return Err(Invalid::value(&fields[field], problem).of("duration"));
        }
        (self.roles[FieldRole::Duration], self.duration_unit) = (readable.then_some(field), unit);
        self.stamps_end = readable && is_end;
        Ok(())
    }

    fn find_usual_client(&self, columns: &SampleColumns) -> Option<usize> {
        let [client, peer, forwarded] =
            [FieldRole::Client, FieldRole::Ip, FieldRole::Forwarded].map(|role| self.roles[role]);
        let column = |field: Option<usize>| columns.all.get(field?);
        let behind_proxy = column(peer).is_none_or(|peers| !peers.mostly(is_public))
            && column(forwarded).is_some_and(|lists| lists.len() * 2 > columns.rows);
        client
            .or(forwarded.filter(|_| behind_proxy || self.roles.always_forwarded))
            .or(peer)
            .or(forwarded)
    }

    /// Whether the lines so far may all be a server's own messages, with its requests still to come.
    pub fn may_lack_requests(&self) -> bool {
        self.format.has_keys() && self.usual_client.is_none()
    }

    pub fn describe(&self, file: &mut FileSummary) {
        let fields = &self.format.fields;
        let is_listed = |(field, _): &(usize, _)| {
            *field < FIELDS_LISTED || self.roles.all().any(|used| used == *field)
        };
        file.format = self.format.title();
        file.fields =
            fields.iter().enumerate().filter(is_listed).map(|(_, name)| name.clone()).collect();
        let stamp = self.stamps_end.then_some(StampedAt::End);
        file.used = FieldMapping {
            dates: self.clock.order,
            stamp,
            hop: self.hop,
            ..FieldMapping::default()
        };
        for role in FieldRole::ALL {
            let field =
                if role == FieldRole::Client { self.usual_client } else { self.roles[role] };
            file.used.set(role, field.map(|field| fields[field].clone()));
        }
        self.costs.describe(fields, &mut file.used);
    }

    /// The error for a chosen field that turned out to be in no line.
    pub fn check_all_seen(&self) -> Result<(), Invalid> {
        let Some((role, field)) =
            self.roles.unseen.iter().find_map(|&role| Some((role, self.roles[role]?)))
        else {
            return Ok(());
        };
        let mut others = self.format.fields.clone();
        Err(no_such_field(role, &others.remove(field), &others))
    }

    #[inline(always)]
    pub fn request<'a>(&'a mut self, line: &'a [u8]) -> Result<ParsedRequest<'a>, LineError> {
        let has_keys = self.format.has_keys();
        let row = self.format.split(line)?;
        if !self.roles.unseen.is_empty() {
            let mut unseen = std::mem::take(&mut self.roles.unseen);
            unseen.retain(|&role| self.roles[role].is_some_and(|field| row.get(field).is_empty()));
            self.roles.unseen = unseen;
        }
        let roles = &self.roles;
        let cell = |role: FieldRole| value(row, roles[role]);
        let address = address(row, roles, self.hop);
        let (client, target) = (cell(FieldRole::Client).or(address), cell(FieldRole::Path));
        let status = cell(FieldRole::Status).and_then(values::status);
        let is_message = has_keys
            && match client {
                Some(client) => client.is_empty() && target.is_none_or(<[u8]>::is_empty),
                None => {
                    target == Some(b"") && status.is_none() && roles[FieldRole::Status].is_some()
                }
            };
        // Proxies log a connection that is not HTTP with three dashes for its request.
        if is_message
            || matches!(target, Some(b"- - -"))
            || self.logger.is_some_and(|(field, start)| {
                row.get(field).is_empty() || !row.get(field).starts_with(start)
            })
        {
            return Err(LineError::NotRequest);
        }
        let stamp = cell(FieldRole::Time).unwrap_or_default();
        let mut time = self.clock.read(stamp).ok_or_else(|| not_a_time(stamp, &self.header))?;
        let duration = cell(FieldRole::Duration)
            .and_then(|taken| duration::read(taken, self.duration_unit))
            .unwrap_or(0);
        if self.stamps_end {
            time.0 = time.0.saturating_sub(duration);
        }
        if client.is_some_and(<[u8]>::is_empty) {
            return Err(lacks(FieldRole::Client));
        }
        let address = roles[FieldRole::Client].and(address);
        let cost = self.costs.read(row)?;
        let (method, path) = target.map_or((&b""[..], &b"-"[..]), values::method_and_path);
        let (method, unit_costs) =
            (if roles[FieldRole::Method].is_some() { b"" } else { method }, &self.costs.unit_costs);
        Ok(ParsedRequest {
            time,
            duration,
            client: client.unwrap_or(b"-"),
            path,
            method,
            cost,
            unit_costs,
            status,
            address,
            row,
            identities: &self.identities,
        })
    }
}

#[inline(always)]
fn value(row: Row<'_>, field: Option<usize>) -> Option<&[u8]> {
    Some(row.get(field?))
}

fn is_public(value: &[u8]) -> bool {
    values::address(value).is_some_and(values::is_public)
}

/// The address that a request came from, if the log has a field for it. Anyone can send a list of
/// forwarded addresses, so it is believed only from a private peer, unless the user chose it.
#[inline(always)]
fn address<'a>(row: Row<'a>, roles: &RoleFields, hop: Option<i8>) -> Option<&'a [u8]> {
    let peer = value(row, roles[FieldRole::Ip]);
    let Some(list) = value(row, roles[FieldRole::Forwarded]) else { return peer };
    let peer = peer.unwrap_or(if roles.pools_unknown { b"-" } else { b"" });
    let believed = !values::is_blank(list) && (roles.always_forwarded || !is_public(peer));
    Some(believed.then(|| values::hop(list, hop.unwrap_or(1))).flatten().unwrap_or(peer))
}

#[cold]
fn lacks(role: FieldRole) -> LineError {
    LineError::Line(format!("It has no {}", role.id()))
}

#[cold]
fn not_a_time(stamp: &[u8], header: &[String]) -> LineError {
    match stamp {
        [] => lacks(FieldRole::Time),
        _ if header.iter().any(|name| name.as_bytes() == stamp) => LineError::NewHeader,
        _ => LineError::Line(Invalid::value(&values::text(stamp), "is not a time").message),
    }
}
