//! The log while it grows, and the limits on its size.

use super::cells::Row;
use super::{FieldRole, values};
use crate::limiter::number::grouped;
use crate::limiter::{Invalid, Time};
use crate::policy::normal_path;
use crate::replay::bytes::{ends, from_ends};
use crate::replay::interner::Interner;
use crate::replay::log::{LogEntry, NOBODY, SECOND};
use crate::replay::{FileSummary, Log, LoggedRefusals, MAX_REQUESTS, ParsedRow, SkippedLine};

const SKIPPED_LINES_KEPT: usize = 1000;
/// The distinct paths that are kept whole even when only their start is needed.
const WHOLE_PATHS: usize = 20_000;
/// What the distinct clients, paths and identities may come to: wasm has 4 GB in all.
const MAX_NAME_BYTES: usize = 500_000_000;
/// Clients are looked up so many at a time. In a tight loop the processor waits for several places
/// in a large table at once; between lines it would wait for each.
const BATCH: usize = 512;
const IDENTITIES: usize = FieldRole::IDENTITIES.len();
/// The place of [`FieldRole::Ip`] among the identities.
const ADDRESS: usize = IDENTITIES - 1;
const METHOD: usize = IDENTITIES - 2;

pub struct ParsedRequest<'a> {
    pub time: Time,
    pub client: &'a [u8],
    pub path: &'a [u8],
    /// Empty unless it is taken from a request line.
    pub method: &'a [u8],
    pub cost: u32,
    /// In nanoseconds.
    pub duration: u64,
    /// By the log's units.
    pub unit_costs: &'a [u32],
    pub status: Option<u16>,
    /// The request's address, where its client is something else.
    pub address: Option<&'a [u8]>,
    pub row: Row<'a>,
    /// The field of each other identity, with that identity's place.
    pub identities: &'a [(usize, usize)],
}

/// A short client's name, until it is looked up.
#[derive(Clone, Copy)]
struct ShortName {
    ends: [u64; 2],
    length: usize,
}

#[derive(Default)]
pub struct LogBuilder {
    pub log: Log,
    pub path_depth: Option<usize>,
    clients: Interner,
    paths: Interner,
    identities: [Interner; IDENTITIES],
    /// The clients of the last entries, which have no number yet.
    unnumbered: Vec<ShortName>,
    refused: LoggedRefusals,
    /// The number of the open file's first request.
    file_start: usize,
}

/// The number of a client. An address is one client however it is written, and whatever its port.
#[inline(always)]
fn client_id(clients: &mut Interner, value: &[u8]) -> u32 {
    #[inline(never)]
    fn respelled(clients: &mut Interner, value: &[u8]) -> u32 {
        let (Some(address), host) = (values::address(value), values::host(value)) else {
            return clients.id(&values::text(value));
        };
        match address.is_ipv4() && !host.contains(&b':') {
            true => clients.id(&values::text(host)),
            false => clients.id(&address.to_string()),
        }
    }
    clients.find(value).unwrap_or_else(|| respelled(clients, value))
}

impl LogBuilder {
    #[inline(always)]
    pub fn add(&mut self, request: &ParsedRequest) -> Result<(), Invalid> {
        let (path, mut client) = (self.path_id(request.path), NOBODY);
        if self.unnumbered.len() == BATCH {
            self.number_clients();
        }
        if request.client.len() <= 16 {
            self.unnumbered
                .push(ShortName { ends: ends(request.client), length: request.client.len() });
        } else {
            self.number_clients();
            client = client_id(&mut self.clients, request.client);
        }
        let index = self.log.entries.len();
        if index == MAX_REQUESTS {
            let limit = grouped(MAX_REQUESTS as u64);
            return Err(Invalid::new(format!("The log is above the limit of {limit} requests")));
        }
        self.log.entries.push(LogEntry { time: request.time, client, path });
        if request.cost != 1 {
            self.log.costs.resize(index, 1);
            self.log.costs.push(request.cost);
        }
        if request.duration > 0 {
            self.log.durations.resize(index, 0);
            self.log.durations.push(crate::replay::log::pack_duration(request.duration));
        }
        for ((_, costs), &cost) in self.log.units.iter_mut().zip(request.unit_costs) {
            costs.push(cost);
        }
        if !matches!(request.method, b"" | b"GET") {
            self.add_identity(METHOD, index, request.method);
        }
        self.refused.with_429 += u64::from(request.status == Some(429));
        self.refused.with_503 += u64::from(request.status == Some(503));
        for &(kind, field) in request.identities {
            if !values::is_blank(request.row.untrimmed(field)) {
                self.add_identity(kind, index, request.row.get(field));
            }
        }
        if let Some(address) = request.address {
            self.add_identity(ADDRESS, index, address);
        }
        Ok(())
    }

    #[inline(never)]
    fn number_clients(&mut self) {
        let first = self.log.entries.len() - self.unnumbered.len();
        let entries = &mut self.log.entries[first..];
        for (entry, name) in entries.iter_mut().zip(&self.unnumbered) {
            entry.client = self.clients.find_short(name.ends, name.length).unwrap_or(NOBODY);
        }
        for (entry, name) in
            entries.iter_mut().zip(&self.unnumbered).filter(|(entry, _)| entry.client == NOBODY)
        {
            entry.client =
                client_id(&mut self.clients, &from_ends(name.ends, name.length)[..name.length]);
        }
        self.unnumbered.clear();
    }

    #[inline(never)]
    fn add_identity(&mut self, kind: usize, index: usize, value: &[u8]) {
        if values::is_blank(value) || (kind == METHOD && matches!(value, b"GET")) {
            return;
        }
        let (names, column) = (&mut self.identities[kind], &mut self.log.identities[kind].values);
        column.resize(index, NOBODY);
        column.push(if kind == ADDRESS {
            client_id(names, value)
        } else {
            names.find(value).unwrap_or_else(|| names.id(&values::text(value)))
        });
    }

    #[inline(never)]
    fn path_id(&mut self, path: &[u8]) -> u32 {
        self.paths.find(path).unwrap_or_else(|| self.new_path(&values::text(path)))
    }

    #[inline(never)]
    fn new_path(&mut self, path: &str) -> u32 {
        let depth = self
            .path_depth
            .filter(|_| self.paths.texts.len() >= WHOLE_PATHS && normal_path(path) == path);
        self.paths
            .id(depth.and_then(|depth| values::folded(path, depth)).as_deref().unwrap_or(path))
    }

    /// The request that was last added, as it was understood.
    pub fn last_row(&mut self, line: u64, status: Option<u16>) -> ParsedRow {
        self.number_clients();
        let index = self.log.entries.len() - 1;
        let LogEntry { time, client, path } = self.log.entries[index];
        ParsedRow {
            line,
            time: jiff::Timestamp::from_nanosecond(time.0.into()).unwrap_or_default().to_string(),
            client: self.clients.texts.name(client).into(),
            path: self.paths.texts.name(path).into(),
            method: self.log.identities[METHOD]
                .values
                .get(index)
                .map_or("GET", |&id| self.identities[METHOD].texts.name(id))
                .into(),
            cost: self.log.cost(index) as u32,
            unit_costs: self
                .log
                .units
                .iter()
                .map(|(unit, costs)| (unit.clone(), costs[index]))
                .collect(),
            status,
        }
    }

    pub fn end_file(&mut self, file: FileSummary) {
        let Log { entries, summary, .. } = &mut self.log;
        let own = &entries[std::mem::replace(&mut self.file_start, entries.len())..];
        let sample = own.iter().step_by(own.len() / 10_000 + 1);
        let whole = sample.clone().filter(|entry| entry.time.0.is_multiple_of(SECOND)).count();
        summary.whole_seconds |= whole * 2 > sample.len();
        summary.files.push(file);
    }

    pub fn finish(mut self) -> Log {
        self.number_clients();
        let Self { mut log, clients, paths, mut identities, refused, .. } = self;
        // Where only some files tell a client from its address, the others' clients are addresses.
        let addresses = &mut log.identities[ADDRESS].values;
        if !addresses.is_empty() {
            addresses.resize(log.entries.len(), NOBODY);
            for (address, entry) in
                addresses.iter_mut().zip(&log.entries).filter(|(id, _)| **id == NOBODY)
            {
                *address = identities[ADDRESS].id(clients.texts.name(entry.client));
            }
        }
        (log.clients, log.paths) = (clients.texts, paths.texts);
        log.identities
            .iter_mut()
            .zip(identities)
            .for_each(|(column, names)| column.names = names.texts);
        log.summary.refused = log.summary.has(FieldRole::Status).then_some(refused);
        log
    }

    pub fn skip(&mut self, file: &str, line: u64, text: &[u8], reason: &str) {
        let summary = &mut self.log.summary;
        summary.skipped += 1;
        if summary.skipped_lines.len() < SKIPPED_LINES_KEPT {
            let text = values::text(&text[..text.len().min(800)]).chars().take(200).collect();
            summary.skipped_lines.push(SkippedLine {
                file: file.into(),
                line,
                reason: reason.into(),
                text,
            });
        }
    }

    /// Reserves what the rest of the input is likely to need. Growing by doubling would leave
    /// as much again in holes, and wasm memory never shrinks.
    pub fn make_room(&mut self, bytes_read: u64, bytes_expected: u64) -> Result<(), Invalid> {
        const TOO_BIG: &str = "The log does not fit in memory. Replay a part of it, or set its \
            path to none if the paths are mostly distinct";
        let names = self.identities.iter().chain([&self.clients, &self.paths]);
        if names.map(|names| names.texts.size()).sum::<usize>() > MAX_NAME_BYTES {
            return Err(Invalid::new(TOO_BIG));
        }
        let entries = &mut self.log.entries;
        let count = entries.len() as u64;
        let nearly_full = entries.capacity() - entries.len() < entries.len().min(1 << 16) / 2;
        if nearly_full && count >= 20_000 && bytes_read < bytes_expected {
            let likely = count.saturating_mul(bytes_expected) / bytes_read;
            let room = (likely + likely / 16).min(MAX_REQUESTS as u64) - count;
            entries.try_reserve_exact(room as usize).map_err(|_| Invalid::new(TOO_BIG))?;
        }
        Ok(())
    }
}
