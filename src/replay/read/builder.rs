//! The log while it grows, and the limits on its size.

use super::values;
use crate::limiter::number::grouped;
use crate::limiter::{Invalid, Time};
use crate::replay::interner::StringList;
use crate::replay::log::{LogEntry, NOBODY};
use crate::replay::{Log, MAX_REQUESTS, SkippedLine};

const SKIPPED_LINES_KEPT: usize = 1000;
/// The distinct paths that are kept whole even when only their start is needed.
const WHOLE_PATHS: usize = 20_000;
/// What the distinct clients, paths and identities may come to: wasm has 4 GB in all.
const MAX_NAME_BYTES: usize = 500_000_000;

/// Clients are looked up when their names come to so many bytes. In a tight loop the processor
/// waits for several places in a large table at once; between lines it would wait for each.
const BATCH_BYTES: usize = 1 << 20;

pub struct ParsedRequest<'a> {
    pub time: Time,
    pub client: &'a str,
    pub path: &'a str,
    pub cost: u32,
    /// Empty where the line has none.
    pub identities: [&'a str; 3],
}

#[derive(Default)]
pub struct LogBuilder {
    pub log: Log,
    pub path_depth: Option<usize>,
    /// The clients of the last entries, which have no number yet.
    unnumbered: StringList,
}

impl LogBuilder {
    #[inline(always)]
    pub fn add(&mut self, request: &ParsedRequest) -> Result<(), Invalid> {
        let path = self.path_id(request.path);
        let log = &mut self.log;
        let index = log.entries.len();
        if index == MAX_REQUESTS {
            let limit = grouped(MAX_REQUESTS as u64);
            return Err(Invalid::new(format!("The log is above the limit of {limit} requests")));
        }
        log.entries.push(LogEntry { time: request.time, client: NOBODY, path });
        self.unnumbered.push(request.client);
        if request.cost != 1 {
            log.costs.resize(index, 1);
            log.costs.push(request.cost);
        }
        for (column, name) in log.identities.iter_mut().zip(request.identities) {
            if !matches!(name, "" | "-") {
                column.values.resize(index, NOBODY);
                column.values.push(column.names.id(name));
            }
        }
        if self.unnumbered.size() >= BATCH_BYTES {
            self.number_clients();
        }
        Ok(())
    }

    fn number_clients(&mut self) {
        let Log { entries, clients, .. } = &mut self.log;
        let first = entries.len() - self.unnumbered.len();
        for (entry, name) in entries[first..].iter_mut().zip(self.unnumbered.iter()) {
            entry.client = clients.id(name);
        }
        self.unnumbered.clear();
    }

    pub fn finish(mut self) -> Log {
        self.number_clients();
        self.log
    }

    #[inline(always)]
    fn path_id(&mut self, path: &str) -> u32 {
        let paths = &mut self.log.paths;
        paths.find(path).unwrap_or_else(|| {
            let depth = self.path_depth.filter(|_| paths.len() >= WHOLE_PATHS);
            paths.id(depth.and_then(|depth| values::folded(path, depth)).as_deref().unwrap_or(path))
        })
    }

    pub fn skip(&mut self, file: &str, line: u64, text: &str, reason: impl ToString) {
        let summary = &mut self.log.summary;
        summary.skipped += 1;
        if summary.skipped_lines.len() < SKIPPED_LINES_KEPT {
            let (file, reason) = (file.into(), reason.to_string());
            let text = text.chars().take(200).collect();
            summary.skipped_lines.push(SkippedLine { file, line, reason, text });
        }
    }

    /// Reserves what the rest of the input is likely to need. Growing by doubling would leave
    /// as much again in holes, and wasm memory never shrinks.
    pub fn make_room(&mut self, bytes_read: u64, bytes_expected: u64) -> Result<(), Invalid> {
        const TOO_BIG: &str = "The log does not fit in memory. Replay a part of it, or set its \
            path to none if the paths are mostly distinct";
        let Log { entries, clients, paths, identities, .. } = &mut self.log;
        let identity_bytes: usize = identities.iter().map(|column| column.names.size()).sum();
        if clients.size() + paths.size() + identity_bytes > MAX_NAME_BYTES {
            return Err(Invalid::new(TOO_BIG));
        }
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
