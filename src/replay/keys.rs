//! A log's values and buckets, as a policy's conditions and keys read them.

use hashbrown::HashMap;

use super::interner::StringList;
use super::interner::number;
use super::log::{Column, NOBODY, Numbering};
use super::{FieldRole, Log};
use crate::policy::{Identity, Key, Policy, RequestField, normal_path};

/// The role that gives each of [`RequestField::ALL`].
pub(super) const ROLES: [FieldRole; RequestField::ALL.len()] = {
    use FieldRole::*;
    [Method, Path, Ip, User, Tenant, ApiKey, Plan, Agent]
};

/// What a log's requests and buckets may take together, in bytes.
const MEMORY: u64 = 450_000_000;
/// With a replay and a frontier under way.
const REQUEST_BYTES: u64 = 36;
/// On both readings, for the algorithm that keeps the most.
const BUCKET_BYTES: u64 = 200;
/// So many buckets fit however long the log is.
const FEW_BUCKETS: u64 = 1 << 19;

impl Log {
    /// The column that holds a field, unless that is the path, or an address that is the client.
    fn column(&self, field: RequestField) -> Option<&Column> {
        let column = &self.identities
            [FieldRole::IDENTITIES.iter().position(|&role| role == ROLES[field as usize])?];
        (field != RequestField::Ip || !column.values.is_empty()).then_some(column)
    }

    /// The distinct values of a field.
    pub(super) fn names(&self, field: RequestField) -> &StringList {
        self.column(field).map_or(
            if field == RequestField::Path { &self.paths } else { &self.clients },
            |column| &column.names,
        )
    }

    /// Gives the place of a request's value among those, or [`NOBODY`].
    pub(super) fn values(&self, field: RequestField) -> impl Fn(usize) -> u32 {
        let column = self.column(field);
        move |index| match column {
            Some(column) => column.values.get(index).copied().unwrap_or(NOBODY),
            None if field == RequestField::Path => self.entries[index].path,
            None => self.entries[index].client,
        }
    }

    pub(super) fn value(&self, field: RequestField, index: usize) -> Option<&str> {
        Some(self.values(field)(index))
            .filter(|&id| id != NOBODY)
            .map(|id| self.names(field).name(id))
    }

    /// How many buckets there is room for.
    fn room(&self) -> u64 {
        (MEMORY.saturating_sub(self.summary.requests * REQUEST_BYTES) / BUCKET_BYTES)
            .max(FEW_BUCKETS)
    }

    pub(super) fn fits_a_bucket_each(&self) -> bool {
        self.summary.requests <= self.room()
    }

    /// Whether there is room for a bucket for every client, path or user that `policy` is keyed by.
    pub(super) fn fits_all_buckets(&self, policy: &Policy) -> bool {
        let (limits, room) = (policy.limits(), self.room());
        // Each request may be a new pair, and counting them would take the memory already.
        (self.fits_a_bucket_each() || limits.iter().all(|limit| limit.key != Key::UserEndpoint))
            && limits.iter().map(|limit| self.bucket_count(limit.key) as u64).sum::<u64>() <= room
    }

    pub(super) fn bucket_count(&self, key: Key) -> usize {
        let named = |column: &Column| column.names.len() + self.clients.len();
        let [users, tenants, api_keys, .., addresses] = &self.identities;
        match key {
            Key::Client => self.clients.len(),
            Key::Ip => named(addresses),
            Key::Endpoint => self.endpoints().count,
            Key::Global => 1,
            Key::User => named(users),
            Key::Tenant => named(tenants),
            Key::ApiKey => named(api_keys),
            Key::UserEndpoint => self.pairs().count,
        }
    }

    /// The number of a request's bucket, below [`bucket_count`](Self::bucket_count). A request
    /// that names no user, tenant, API key or address counts as its client's own.
    #[inline(always)]
    pub(super) fn bucket(&self, key: Key, index: usize) -> u32 {
        let entry = &self.entries[index];
        let named = |column: &Column| match column.values.get(index) {
            None | Some(&NOBODY) => column.names.len() as u32 + entry.client,
            Some(&id) => id,
        };
        let [users, tenants, api_keys, .., addresses] = &self.identities;
        match key {
            Key::Client => entry.client,
            Key::Ip => named(addresses),
            Key::Endpoint => self.endpoints().numbers[entry.path as usize],
            Key::Global => 0,
            Key::User => named(users),
            Key::Tenant => named(tenants),
            Key::ApiKey => named(api_keys),
            Key::UserEndpoint => self.pairs().numbers[index],
        }
    }

    /// A number that two requests share exactly when they share a bucket. It takes no memory to find.
    #[inline(always)]
    pub(super) fn sparse_bucket(&self, key: Key, index: usize) -> u64 {
        let of = |key| self.bucket(key, index);
        match key {
            Key::UserEndpoint => key.bucket(&Identity {
                user: of(Key::User),
                endpoint: of(Key::Endpoint),
                ..Identity::default()
            }),
            _ => of(key).into(),
        }
    }

    #[inline(never)]
    fn pairs(&self) -> &Numbering {
        self.pairs.get_or_init(|| {
            let mut seen = HashMap::default();
            let numbers = (0..self.entries.len())
                .map(|index| number(&mut seen, self.sparse_bucket(Key::UserEndpoint, index)));
            Numbering { numbers: numbers.collect(), count: seen.len() }
        })
    }

    #[inline(never)]
    fn endpoints(&self) -> &Numbering {
        self.endpoints.get_or_init(|| {
            let mut seen = HashMap::default();
            Numbering {
                numbers: self
                    .paths
                    .iter()
                    .map(|path| number(&mut seen, normal_path(path)))
                    .collect(),
                count: seen.len(),
            }
        })
    }
}
