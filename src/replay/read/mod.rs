//! Bytes in, a [`Log`] out. Nothing here waits or seeks: the caller pushes each file in pieces.
//!
//! `input` cuts a file into lines. From its first ones, `format` tells how to cut a line into
//! fields, and `roles` and `clock` tell which field is what. `layout` then makes a request of each.

mod builder;
mod cells;
mod clock;
mod columns;
mod costs;
mod documents;
mod duration;
mod error;
mod file;
mod format;
mod input;
mod layout;
mod lines;
mod names;
mod options;
mod roles;
mod stamp;
mod time_parser;
mod values;

pub use error::{FieldCandidate, LogError};
pub use lines::MAX_LINE;
pub use options::{FieldMapping, FieldRole, StampedAt};
pub use stamp::DateOrder;

use self::builder::LogBuilder;
use self::file::FileReader;
use self::input::FileInput;
use super::Log;
use crate::policy::{Key, PLAIN_UNIT, PathPattern, Policy, RequestField, RoutePattern};

const EXPECTED: &str = "Expected an access log, as text, JSON, logfmt, or CSV or TSV with a time \
    column, plain or gzipped";

/// Reads any number of files into one log.
///
/// ```
/// use ratelab::replay::{FieldMapping, LogReader};
///
/// let mut reader = LogReader::new(FieldMapping::default(), 0);
/// reader.open("day.csv")?;
/// reader.push(b"time,ip\n2025-01-29T10:00:00Z,192.0.2.1\n2025-01-")?;
/// reader.push(b"29T10:00:01Z,192.0.2.7\n")?;
/// assert_eq!(reader.finish()?.summary().clients, 2);
/// # Ok::<(), ratelab::limiter::Invalid>(())
/// ```
#[derive(Default)]
pub struct LogReader {
    choice: FieldMapping,
    store: LogBuilder,
    current: Option<(FileInput, FileReader)>,
    bytes_read: u64,
    bytes_expected: u64,
}

impl LogReader {
    /// `bytes_expected` is the size of all the files, or 0. Knowing it saves memory.
    pub fn new(choice: FieldMapping, bytes_expected: u64) -> Self {
        let mut store = LogBuilder::default();
        let units =
            choice.costs.iter().filter(|(unit, fields)| *unit != PLAIN_UNIT && !fields.is_empty());
        store.log.units = units.map(|(unit, _)| (unit.clone(), Vec::new())).collect();
        Self { choice, store, bytes_expected, ..Self::default() }
    }

    /// Promises that the log will meet no other policy. A log with an id in every path then need
    /// not keep more of each than the routes look at, and no log need keep agents that nothing asks for.
    pub fn only_for(&mut self, policy: &Policy) {
        let depth = |pattern: &RoutePattern| match &pattern.path {
            PathPattern::Prefix { segments, .. } => Some(segments.len()),
            PathPattern::Expression(_) => None,
        };
        let tests = policy.tests();
        let mut patterns = policy
            .routes()
            .iter()
            .map(|route| &route.pattern)
            .chain(tests.iter().flat_map(|test| &test.patterns));
        let deepest = patterns.try_fold(1, |deepest, pattern| Some(depth(pattern)?.max(deepest)));
        self.store.path_depth = deepest.filter(|_| !policy.reads(Key::Endpoint));
        for (field, role) in
            [(RequestField::Agent, FieldRole::Agent), (RequestField::Plan, FieldRole::Plan)]
        {
            if !policy.asks(field) && self.choice.field(role).is_none() {
                self.choice.set(role, Some(String::new()));
            }
        }
    }

    /// Ends the file before, and starts another. Its name, which may be empty, is for messages.
    pub fn open(&mut self, name: &str) -> Result<(), LogError> {
        self.close()?;
        self.current = Some((FileInput::default(), FileReader::new(name, self.choice.clone())));
        Ok(())
    }

    /// Reads the next bytes of the open file. Where the pieces are cut makes no difference.
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), LogError> {
        let Self { current, store, choice, .. } = self;
        let (input, file) = current
            .get_or_insert_with(|| (FileInput::default(), FileReader::new("", choice.clone())));
        for piece in bytes.chunks(1 << 16) {
            let pushed = input.push(piece, &mut file.handler(store));
            pushed.map_err(|error| file.named(error))?;
            self.bytes_read += piece.len() as u64;
            store.make_room(self.bytes_read, self.bytes_expected)?;
        }
        Ok(())
    }

    fn close(&mut self) -> Result<(), LogError> {
        let Some((input, mut file)) = self.current.take() else { return Ok(()) };
        let ended = input.finish(&mut file.handler(&mut self.store));
        ended.and_then(|()| file.finish(&mut self.store)).map_err(|error| file.named(error))
    }

    /// Ends the last file, and sorts the requests. Fails if there are none.
    pub fn finish(mut self) -> Result<Log, LogError> {
        self.close()?;
        let mut log = self.store.finish();
        if log.entries.is_empty() {
            return Err(LogError::new(format!("The log is empty. {EXPECTED}")));
        }
        log.close();
        Ok(log)
    }
}

impl Log {
    /// Reads one file that is already in memory.
    pub fn read(bytes: &[u8], choice: FieldMapping) -> Result<Self, LogError> {
        let mut reader = LogReader::new(choice, bytes.len() as u64);
        reader.push(bytes)?;
        reader.finish()
    }
}
