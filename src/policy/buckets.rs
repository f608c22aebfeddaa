//! One limit's buckets, by key.

use std::ops::Add;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::{Key, Limit};
use crate::limiter::{StateTable, Time, Verdict};

/// The slot that is never charged. It stands for every bucket that isn't kept.
const FRESH: usize = 0;
/// Below this many buckets, looking for idle ones costs more than it saves.
const FEW: usize = 4096;

/// The memory that finds a bucket and knows its owner, beside its state.
pub(crate) const BUCKET_OVERHEAD: u64 = (size_of::<SlotOwner>() + size_of::<(u64, u32)>()) as u64;

/// How many buckets are kept, and the memory that their states and keys take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub buckets: u64,
    pub bytes: u64,
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { buckets: self.buckets + other.buckets, bytes: self.bytes + other.bytes }
    }
}

#[derive(Clone, Copy, Default)]
struct SlotOwner {
    key: u64,
    charged: Time,
}

/// It keeps only the buckets that are in use, unless it is dense.
#[derive(Clone)]
pub(super) struct Buckets {
    pub key: Key,
    /// The place of its unit among the policy's.
    pub unit: Option<usize>,
    pub table: Box<dyn StateTable>,
    /// Whether each key is its own slot, which needs no look-up.
    dense: bool,
    slots: HashMap<u64, u32, FixedState>,
    /// By slot.
    owners: Vec<SlotOwner>,
    /// Twice what the last sweep left, so that sweeping costs each new bucket a constant.
    sweep_at: usize,
    /// Where the last check found its bucket, so that the charge needn't look again.
    checked: usize,
    records_refusals: bool,
    /// The places of other limits' buckets that are charged with these, being of one zone.
    pub mirrors: Vec<usize>,
}

impl Buckets {
    /// With `dense`, it has so many buckets from the start, and every key must be below that.
    pub fn new(limit: &Limit, unit: Option<usize>, dense: Option<usize>) -> Self {
        let mut table = limit.states();
        table.resize(dense.unwrap_or(1));
        let (slots, owners) = (HashMap::default(), vec![SlotOwner::default()]);
        Self {
            key: limit.key,
            unit,
            records_refusals: table.records_refusals(),
            mirrors: Vec::new(),
            table,
            dense: dense.is_some(),
            slots,
            owners,
            sweep_at: FEW,
            checked: 0,
        }
    }

    /// The slot to read for `key`.
    #[inline(always)]
    pub fn find(&self, key: u64) -> usize {
        if self.dense {
            return key as usize;
        }
        self.slots.get(&key).map_or(FRESH, |&slot| slot as usize)
    }

    #[inline(always)]
    pub fn check(&mut self, key: u64, now: Time, cost: u64) -> Verdict {
        self.checked = self.find(key);
        self.table.check(self.checked, now, cost)
    }

    /// Charges the bucket of `key`, which must be the one that was last checked.
    #[inline(always)]
    pub fn charge(&mut self, key: u64, now: Time, cost: u64) {
        self.keep_checked(key, now);
        self.table.charge(self.checked, now, cost);
    }

    /// Tells the bucket that was last checked of a refusal.
    #[inline(always)]
    pub fn refuse(&mut self, key: u64, now: Time, cost: u64) {
        if self.records_refusals {
            self.keep_checked(key, now);
            self.table.refuse(self.checked, now, cost);
        }
    }

    #[inline(always)]
    fn keep_checked(&mut self, key: u64, now: Time) {
        if !self.dense {
            if self.checked == FRESH {
                self.checked = self.open(key, now);
            }
            self.owners[self.checked].charged = now;
        }
    }

    #[inline(always)]
    pub fn admit(&mut self, key: u64, now: Time, cost: u64) -> Verdict {
        if self.dense {
            return self.table.admit(key as usize, now, cost);
        }
        let slot = self.find(key);
        if slot == FRESH {
            return self.admit_new(key, now, cost);
        }
        let (verdict, charged) =
            (self.table.admit(slot, now, cost), &mut self.owners[slot].charged);
        *charged = std::hint::select_unpredictable(verdict.passes(), now, *charged);
        verdict
    }

    #[inline(never)]
    fn admit_new(&mut self, key: u64, now: Time, cost: u64) -> Verdict {
        let verdict = self.check(key, now, cost);
        if verdict.passes() {
            self.charge(key, now, cost);
        } else {
            self.refuse(key, now, cost);
        }
        verdict
    }

    fn open(&mut self, key: u64, now: Time) -> usize {
        if self.owners.len() >= self.sweep_at {
            self.sweep(now);
        }
        let slot = self.owners.len();
        self.owners.push(SlotOwner { key, charged: now });
        self.table.resize(slot + 1);
        self.slots.insert(key, slot as u32);
        slot
    }

    pub fn last_charged(&self, slot: usize) -> Option<Time> {
        (slot != FRESH).then(|| self.owners[slot].charged)
    }

    /// Drops the buckets that are as good as fresh, which changes no decision.
    pub fn sweep(&mut self, now: Time) {
        for slot in (FRESH + 1..self.owners.len()).rev() {
            if self.table.is_fresh(slot, now) {
                self.table.swap_remove(slot);
                self.slots.remove(&self.owners.swap_remove(slot).key);
                if let Some(moved) = self.owners.get(slot) {
                    self.slots.insert(moved.key, slot as u32);
                }
            }
        }
        self.sweep_at = FEW.max(2 * self.owners.len());
        self.slots.shrink_to(2 * self.sweep_at);
    }

    /// All the memory that it holds.
    pub fn bytes(&self) -> u64 {
        let slots =
            (0..self.owners.len()).map(|slot| self.table.bytes(slot) as u64 + BUCKET_OVERHEAD);
        size_of::<Self>() as u64 + slots.sum::<u64>()
    }

    pub fn count(&self) -> u64 {
        self.slots.len() as u64
    }

    pub fn usage(&self) -> Usage {
        let kept = FRESH + 1..self.owners.len();
        let bytes = kept.clone().map(|slot| (self.table.bytes(slot) + size_of::<u64>()) as u64);
        Usage { buckets: kept.len() as u64, bytes: bytes.sum() }
    }
}
