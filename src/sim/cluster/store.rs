//! A shared store of token buckets, and the copies that are read from it.

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use crate::limiter::token_bucket::{BucketRecord, TokenBucket};
use crate::limiter::{Amount, Gauge, QuotaRule, Rule, Span, Time, Verdict};
use crate::policy::{LimitStates, Policy, Usage};
use crate::sim::clients::CostedRequest;

/// A limit's number, and a bucket's under it.
pub type StoreKey = (usize, u64);

#[derive(Clone, Copy)]
struct Entry {
    record: BucketRecord,
    /// Different after every write.
    version: u64,
    expires: Time,
}

#[derive(Clone)]
pub struct SharedStore {
    /// By limit.
    rules: Vec<TokenBucket>,
    entries: HashMap<StoreKey, Entry, FixedState>,
    writes: u64,
    ttl: Option<Span>,
    pub down_until: Time,
}

/// One record as it was read, and as the reader has changed it since.
#[derive(Clone)]
pub struct RecordCopy {
    pub key: StoreKey,
    pub charged: bool,
    /// What the request that read it costs here.
    pub cost: u64,
    rule: TokenBucket,
    record: BucketRecord,
    version: Option<u64>,
}

/// The records that one request meets, in its limits' order. They go stale as others write.
#[derive(Clone, Default)]
pub struct Snapshot {
    pub held: Vec<RecordCopy>,
    /// The time by which the reader decides.
    clock: Time,
}

impl SharedStore {
    pub fn new(policy: &Policy, ttl: Option<Span>) -> Self {
        let rules = policy.limits().iter().map(|limit| TokenBucket::new(&limit.quota)).collect();
        Self { rules, entries: HashMap::default(), writes: 0, ttl, down_until: Time::ZERO }
    }

    fn entry(&self, key: StoreKey, now: Time) -> Option<&Entry> {
        self.entries.get(&key).filter(|entry| now < entry.expires)
    }

    pub fn hold(&self, key: StoreKey, now: Time) -> RecordCopy {
        let (rule, entry) = (self.rules[key.0].clone(), self.entry(key, now));
        let record = entry.map_or_else(|| rule.fresh(), |entry| entry.record);
        RecordCopy {
            key,
            charged: false,
            cost: 0,
            rule,
            record,
            version: entry.map(|entry| entry.version),
        }
    }

    pub fn read(
        &self,
        policy: &Policy,
        costed: &CostedRequest,
        now: Time,
        clock: Time,
    ) -> Snapshot {
        let key = |limit: usize| (limit, policy.limits()[limit].key.bucket(&costed.request.who));
        let copy =
            |limit| RecordCopy { cost: costed.cost(policy, limit), ..self.hold(key(limit), now) };
        Snapshot { held: policy.chain(costed.request.route).map(copy).collect(), clock }
    }

    /// Whether someone else has written the record since it was read.
    pub fn changed(&self, held: &RecordCopy, now: Time) -> bool {
        self.entry(held.key, now).is_some_and(|entry| Some(entry.version) != held.version)
    }

    pub fn write(&mut self, held: &RecordCopy, now: Time) {
        self.writes += 1;
        let expires = self.ttl.map_or(Time::NEVER, |ttl| now + ttl);
        self.entries.insert(held.key, Entry { record: held.record, version: self.writes, expires });
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    pub fn bytes(&self) -> u64 {
        (self.entries.len() * size_of::<(StoreKey, Entry)>()) as u64
    }

    pub fn keys(&self) -> usize {
        self.entries.len()
    }

    /// Drops what has expired or is full by the `slowest` clock, and adds the rest to `usage`.
    pub fn sweep(&mut self, now: Time, slowest: Time, usage: &mut [Usage]) {
        const ONE: Usage = Usage { buckets: 1, bytes: size_of::<(u64, BucketRecord)>() as u64 };
        self.entries.retain(|&(limit, _), entry| {
            let full = self.rules[limit].full_after(&entry.record, slowest) == Span::ZERO;
            let kept = now < entry.expires && !full;
            if kept {
                usage[limit] = usage[limit] + ONE;
            }
            kept
        });
    }
}

impl RecordCopy {
    /// Charges it if the cost passes, and says whether it did.
    pub fn admit(&mut self, clock: Time) -> bool {
        self.charged = self.rule.admit(&mut self.record, clock, self.cost).passes();
        self.charged
    }

    pub fn available(&self, clock: Time) -> Amount {
        self.rule.available(&self.record, clock)
    }

    pub fn gauge(&self, clock: Time) -> Gauge {
        self.rule.gauge(&self.record, clock)
    }

    /// Its tokens and stamp, unless it has never been charged.
    pub fn stored(&self) -> Option<(Amount, Time)> {
        let updated = self.record.updated;
        (self.charged || self.version.is_some()).then(|| (self.available(updated), updated))
    }
}

impl Snapshot {
    fn place(&self, limit: usize) -> usize {
        self.held.partition_point(|held| held.key.0 < limit)
    }

    pub fn of(&self, limit: usize) -> &RecordCopy {
        &self.held[self.place(limit)]
    }

    pub fn clock(&self) -> Time {
        self.clock
    }
}

impl LimitStates for Snapshot {
    fn cost(&self, limit: usize) -> u64 {
        self.of(limit).cost
    }

    fn check(&mut self, limit: usize) -> Verdict {
        let RecordCopy { rule, record, cost, .. } = self.of(limit);
        rule.check(record, self.clock, *cost)
    }

    fn charge(&mut self, limit: usize) {
        let place = self.place(limit);
        let RecordCopy { rule, record, charged, cost, .. } = &mut self.held[place];
        rule.charge(record, self.clock, *cost);
        *charged = true;
    }

    fn now(&self) -> Time {
        self.clock
    }

    fn capacity(&self, limit: usize) -> u64 {
        self.of(limit).rule.capacity()
    }

    fn available(&self, limit: usize) -> Amount {
        self.of(limit).available(self.clock)
    }

    fn retry_after(&self, limit: usize, cost: u64) -> Option<Span> {
        let RecordCopy { rule, record, .. } = self.of(limit);
        rule.retry_after(record, self.clock, cost)
    }

    fn full_after(&self, limit: usize) -> Span {
        let RecordCopy { rule, record, .. } = self.of(limit);
        rule.full_after(record, self.clock)
    }
}
