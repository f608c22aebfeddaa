//! A keyed decision, hashing included, beside governor's.
//!
//! Both sides get the same keys in the same order, on one thread, and are told the time rather
//! than reading a clock. governor gets our hasher and the faster of its two stores, and is also shown
//! with its default store and hasher. It is a GCRA that threads can share; ours is for one thread.

mod support;

use std::cell::Cell;
use std::hash::Hash;
use std::hint::black_box;
use std::num::NonZeroU32;

use foldhash::fast::RandomState;
use governor::RateLimiter;
use governor::clock::Clock;
use governor::middleware::NoOpMiddleware;
use governor::nanos::Nanos;
use governor::state::keyed::KeyedStateStore;
use ratelab::config::read_limit;
use ratelab::limiter::number::counted;
use ratelab::limiter::{ALGORITHMS, Quota, QuotaRule, Time, gcra::Gcra, token_bucket::TokenBucket};
use ratelab::policy::{Enforcer, Identity, KeyedLimiter, Limit, Policy, Request};
use ratelab::sim::random::Random;
use support::{best_of, row};

const REQUESTS: usize = 1_000_000;
const RUNS: u32 = 5;
const RATE: u32 = 10;
const BURST: u32 = 20;

/// Requests from keys drawn at random, each of which sends half as fast again as it may.
struct Load<K> {
    keys: Vec<K>,
    gap: u64,
    rounds_to_drain: u64,
}

impl<K> Load<K> {
    fn new(keys: u64, key: impl Fn(u64) -> K) -> Self {
        let mut random = Random::new(1, 0);
        let gap = 2_000_000_000 / (3 * u64::from(RATE) * keys);
        // Each request takes a third of a token more than has come back.
        let rounds_to_drain = (3 * u64::from(BURST) * keys).div_ceil(REQUESTS as u64);
        Self {
            keys: (0..REQUESTS).map(|_| key(random.below(keys))).collect(),
            gap,
            rounds_to_drain,
        }
    }

    /// Nanoseconds for each decision once the buckets have run down, and how many passed in all.
    fn time(&self, mut passes: impl FnMut(&K, Time) -> bool) -> (f64, u64) {
        let (mut now, mut passed) = (0, 0);
        let mut round = || {
            for key in &self.keys {
                now += self.gap;
                passed += u64::from(passes(black_box(key), Time(now)));
            }
        };
        (0..self.rounds_to_drain).for_each(|_| round());
        (best_of(RUNS, round) * 1e9 / REQUESTS as f64, passed)
    }
}

struct Told<'a>(&'a Cell<u64>);

impl Clock for Told<'_> {
    type Instant = Nanos;

    fn now(&self) -> Nanos {
        Nanos::new(self.0.get())
    }
}

/// At its fastest, and as it comes.
fn governor<K: Hash + Eq + Clone>(load: &Load<K>) -> [(f64, u64); 2] {
    type Governor<'a, K, S> = RateLimiter<K, S, Told<'a>, NoOpMiddleware<Nanos>>;
    fn time<K: Hash, S: KeyedStateStore<K>>(
        load: &Load<K>,
        limiter: Governor<'_, K, S>,
    ) -> (f64, u64) {
        let told = limiter.clock().0;
        let result = load.time(|key, now| {
            told.set(now.0);
            limiter.check_key(key).is_ok()
        });
        told.set(0);
        result
    }
    let [rate, burst] = [RATE, BURST].map(|count| NonZeroU32::new(count).unwrap());
    let (quota, now) = (governor::Quota::per_second(rate).allow_burst(burst), Cell::new(0));
    let hasher = RandomState::default;
    let results = [
        time(load, RateLimiter::hashmap_with_clock_and_hasher(quota, Told(&now), hasher())),
        time(load, RateLimiter::dashmap_with_clock_and_hasher(quota, Told(&now), hasher())),
    ];
    let fastest = results.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    [fastest, time(load, RateLimiter::dashmap_with_clock(quota, Told(&now)))]
}

fn ours<K: Hash + Eq + Clone, R: QuotaRule>(load: &Load<K>, quota: &Quota) -> (f64, u64) {
    let mut limiter = KeyedLimiter::<K, R>::new(quota);
    load.time(|key, now| limiter.admit(key, now, 1).passes())
}

fn compare<K: Hash + Eq + Clone>(input: &str, load: &Load<K>, quota: &Quota, has_target: bool) {
    let [(theirs, their_passes), (untuned, _)] = governor(load);
    let results = [
        ("GCRA", ours::<K, Gcra>(load, quota)),
        ("token bucket", ours::<K, TokenBucket>(load, quota)),
    ];
    for (name, (nanos, passes)) in results {
        assert_eq!(passes, their_passes, "both sides must do the same work");
        row(
            &format!("keyed decision, {name}"),
            input,
            &format!("{nanos:.1} ns"),
            &format!("governor: {theirs:.1} ns tuned, {untuned:.1} ns by default"),
            has_target.then_some(("≤ half of tuned governor", nanos <= theirs / 2.0)),
        );
    }
}

fn main() {
    let limit = read_limit(&format!("{{ rate: {RATE}, burst: {BURST} }}")).unwrap();
    for keys in [1, 1000, 100_000, 500_000] {
        let load = Load::new(keys, |key| key);
        compare(&counted(keys, "integer key"), &load, &limit.quota, keys == 100_000);
    }
    let load = Load::new(100_000, |key| format!("203.{}.{}.7", key / 256, key % 256));
    compare("100,000 text keys", &load, &limit.quota, false);

    let load = Load::new(100_000, |client| client as u32);
    let [(theirs, _), _] = governor(&load);
    for algorithm in ALGORITHMS {
        let policy = Policy::new(vec![Limit::new(algorithm, limit.quota)]);
        let enforcers = [Enforcer::dense(policy.clone(), |_| 100_000), Enforcer::new(policy)];
        let [dense, sparse] = enforcers.map(|mut enforcer| {
            let route = enforcer.policy().default_route();
            let passes = |&client: &u32, now| {
                let who = Identity { client, ..Identity::default() };
                enforcer.admit(now, &Request { route, who, cost: 1 }).verdict.passes()
            };
            load.time(passes).0
        });
        let has_target = ["gcra", "token-bucket"].contains(&algorithm.id);
        row(
            &format!("policy decision, {}", algorithm.id),
            "100,000 clients",
            &format!("{dense:.1} ns dense, {sparse:.1} ns with look-up"),
            &format!("governor: {theirs:.1} ns tuned"),
            has_target.then_some(("dense ≤ half of tuned governor", dense <= theirs / 2.0)),
        );
    }
}
