//! A whole log in memory: 16 bytes a request, and each distinct name once.

use std::sync::OnceLock;

use super::interner::StringList;
use super::order::sort_by_time;
use super::{DominantClient, FieldRole, LogSummary};
use crate::limiter::{Span, Time};
use crate::report::top;

/// The most requests in a log.
pub const MAX_REQUESTS: usize = 50_000_000;
pub(super) const SECOND: u64 = Span::SECOND.0 as u64;
/// Stands in a column for a request that has no value there.
pub(super) const NOBODY: u32 = u32::MAX;

/// A duration is kept in microseconds below this, which is 35 minutes. Above it, in seconds past this.
const LONG: u64 = 1 << 31;

/// A duration in nanoseconds, as a column keeps it.
#[inline]
pub(super) fn pack_duration(nanos: u64) -> u32 {
    (if nanos / 1000 < LONG { nanos / 1000 } else { LONG + (nanos / SECOND).min(LONG - 1) }) as u32
}

#[derive(Clone, Copy)]
pub(super) struct LogEntry {
    pub time: Time,
    pub client: u32,
    pub path: u32,
}

/// A value for each request, kept only if some request has one.
#[derive(Default)]
pub(super) struct Column {
    pub values: Vec<u32>,
    pub names: StringList,
}

/// A number for each of some items, which those that count as the same share.
pub(super) struct Numbering {
    pub numbers: Vec<u32>,
    pub count: usize,
}

/// Requests in order of time. Make one with a [`LogReader`](super::LogReader).
#[derive(Default)]
pub struct Log {
    pub(super) entries: Vec<LogEntry>,
    pub(super) clients: StringList,
    pub(super) paths: StringList,
    /// Empty where every request costs 1.
    pub(super) costs: Vec<u32>,
    /// From [`pack_duration`]. Where they end, a request took no time.
    pub(super) durations: Vec<u32>,
    /// In the order of [`FieldRole::IDENTITIES`].
    pub(super) identities: [Column; FieldRole::IDENTITIES.len()],
    /// Each unit, with each request's cost in it.
    pub(super) units: Vec<(String, Vec<u32>)>,
    /// By request, its user and endpoint together. It is made when a key first needs it.
    pub(super) pairs: OnceLock<Numbering>,
    /// By path, its normal form.
    pub(super) endpoints: OnceLock<Numbering>,
    /// How many requests each client sent.
    pub(super) sent: Vec<u32>,
    /// How many requests each path got.
    pub(super) asked: Vec<u32>,
    pub(super) summary: LogSummary,
}

impl Log {
    /// What was found in it.
    pub fn summary(&self) -> &LogSummary {
        &self.summary
    }

    /// Each request's time, client, path and cost.
    pub fn requests(&self) -> impl Iterator<Item = (Time, &str, &str, u64)> {
        self.entries.iter().enumerate().map(|(index, entry)| {
            let (client, path) = (self.clients.name(entry.client), self.paths.name(entry.path));
            (entry.time, client, path, self.cost(index))
        })
    }

    #[inline]
    pub(super) fn cost(&self, index: usize) -> u64 {
        self.costs.get(index).map_or(1, |&cost| cost.into())
    }

    pub(super) fn duration(&self, index: usize) -> Span {
        match self.durations.get(index).map_or(0, |&packed| u64::from(packed)) {
            micros @ ..LONG => Span(u128::from(micros) * 1000),
            seconds => Span::from_seconds(seconds - LONG),
        }
    }

    /// Whether any request says who or what plays this role.
    pub(super) fn has(&self, role: FieldRole) -> bool {
        match FieldRole::IDENTITIES.iter().position(|&identity| identity == role) {
            Some(column) => !self.identities[column].values.is_empty(),
            None => self.summary.has(role),
        }
    }

    /// Sorts the requests and sums them up, once the last is in.
    pub(super) fn close(&mut self) {
        self.sort();
        self.sent = vec![0; self.clients.len()];
        self.asked = vec![0; self.paths.len()];
        for entry in &self.entries {
            self.sent[entry.client as usize] += 1;
            self.asked[entry.path as usize] += 1;
        }
        let millis = |entry: Option<&LogEntry>| entry.map_or(0, |entry| entry.time.0 / 1_000_000);
        self.summary = LogSummary {
            requests: self.entries.len() as u64,
            clients: self.clients.len() as u64,
            first_ms: millis(self.entries.first()),
            last_ms: millis(self.entries.last()),

            dominant_clients: self.dominant_clients(),
            ..std::mem::take(&mut self.summary)
        };
    }

    fn sort(&mut self) {
        let Self { entries, costs, durations, identities, units, .. } = self;
        let costs = units.iter_mut().map(|(_, costs)| costs).chain([costs]).map(|costs| (costs, 1));
        let identities = identities.iter_mut().map(|column| (&mut column.values, NOBODY));
        let mut order: Vec<u32> = Vec::new();
        for (values, absent) in identities.chain(costs).chain([(durations, 0)]) {
            if values.is_empty() {
                continue;
            }
            if order.is_empty() {
                order.extend(0..entries.len() as u32);
                sort_by_time(&mut order, |&index| entries[index as usize].time);
            }
            let value = |&index: &u32| values.get(index as usize).copied().unwrap_or(absent);
            *values = order.iter().map(value).collect();
        }
        drop(order);
        sort_by_time(entries, |entry| entry.time);
    }

    /// Up to five clients that together send more than half of the requests.
    fn dominant_clients(&self) -> Vec<DominantClient> {
        if !self.has(FieldRole::Client) {
            return Vec::new();
        }
        let mut few = Vec::new();
        let mut carried = 0;
        for client in top(self.sent.iter().copied(), 5) {
            let requests = self.sent[client as usize].into();
            few.push(DominantClient { client: self.clients.name(client).into(), requests });
            carried += requests;
            if carried > self.entries.len() as u64 / 2 {
                return few;
            }
        }
        Vec::new()
    }
}
