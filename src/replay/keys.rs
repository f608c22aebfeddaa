//! What a policy's keys mean in a log.

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::log::{Column, NOBODY, Pairs};
use super::{FieldRole, Log};
use crate::limiter::Invalid;
use crate::policy::{Identity, Key, Policy};

/// The field that each key reads. A log with no client field is all one client's.
const FIELDS: [(Key, FieldRole); 5] = [
    (Key::Ip, FieldRole::Client),
    (Key::Endpoint, FieldRole::Path),
    (Key::User, FieldRole::User),
    (Key::Tenant, FieldRole::Tenant),
    (Key::ApiKey, FieldRole::ApiKey),
];

/// What a log's requests and buckets may take together, in bytes.
const MEMORY: u64 = 450_000_000;
/// With a replay and a frontier under way.
const REQUEST_BYTES: u64 = 36;
/// On both readings, for the algorithm that keeps the most.
const BUCKET_BYTES: u64 = 200;
/// So many buckets fit however long the log is.
const FEW_BUCKETS: u64 = 1 << 19;

impl Log {
    /// Refuses a key that no request has.
    pub(super) fn check_key(&self, key: Key) -> Result<(), Invalid> {
        let lacking =
            FIELDS.iter().find(|(part, role)| key.parts().contains(part) && !self.has(*role));
        lacking.map_or(Ok(()), |&(_, role)| {
            Err(self.lacks(role, &format!("A limit is keyed by {}", key.id()), "use another key"))
        })
    }

    pub(super) fn check_policy(&self, policy: &Policy) -> Result<(), Invalid> {
        policy.limits().iter().try_for_each(|limit| self.check_key(limit.key))?;
        if policy.has_routes() && !self.has(FieldRole::Path) {
            return Err(self.lacks(FieldRole::Path, "The policy has routes", "remove the routes"));
        }
        Ok(())
    }

    fn lacks(&self, role: FieldRole, need: &str, other_way: &str) -> Invalid {
        let role = role.id();
        Invalid::new(format!(
            "{need}, but the log has no {role}. Choose the field that holds it, or {other_way}"
        ))
    }

    /// Whether there is room for a bucket for every client, path or user that `policy` is keyed by.
    pub(super) fn fits_all_buckets(&self, policy: &Policy) -> bool {
        let (limits, requests) = (policy.limits(), self.summary.requests);
        let room =
            (MEMORY.saturating_sub(requests * REQUEST_BYTES) / BUCKET_BYTES).max(FEW_BUCKETS);
        // Each request may be a new pair, and counting them would take the memory already.
        (requests <= room || limits.iter().all(|limit| limit.key != Key::UserEndpoint))
            && limits.iter().map(|limit| self.bucket_count(limit.key) as u64).sum::<u64>() <= room
    }

    pub(super) fn bucket_count(&self, key: Key) -> usize {
        let named = |column: &Column| column.names.len() + self.clients.len();
        let [users, tenants, api_keys, addresses] = &self.identities;
        match key {
            Key::Client => self.clients.len(),
            Key::Ip => named(addresses),
            Key::Endpoint => self.paths.len(),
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
        let [users, tenants, api_keys, addresses] = &self.identities;
        match key {
            Key::Client => entry.client,
            Key::Ip => named(addresses),
            Key::Endpoint => entry.path,
            Key::Global => 0,
            Key::User => named(users),
            Key::Tenant => named(tenants),
            Key::ApiKey => named(api_keys),
            Key::UserEndpoint => self.pairs().numbers[index],
        }
    }

    fn pairs(&self) -> &Pairs {
        self.pairs.get_or_init(|| {
            let mut seen = HashMap::with_hasher(FixedState::default());
            let number = |index: usize| {
                let next = seen.len() as u32;
                *seen
                    .entry((self.bucket(Key::User, index), self.entries[index].path))
                    .or_insert(next)
            };
            Pairs { numbers: (0..self.entries.len()).map(number).collect(), count: seen.len() }
        })
    }

    #[inline]
    pub(super) fn identity(&self, index: usize) -> Identity {
        let of = |key| self.bucket(key, index);
        Identity {
            client: of(Key::Client),
            ip: of(Key::Ip),
            api_key: of(Key::ApiKey),
            user: of(Key::User),
            tenant: of(Key::Tenant),
            endpoint: of(Key::Endpoint),
        }
    }
}
