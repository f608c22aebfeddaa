//! The settings with which a limit meets a goal: a burst for each rate, or a limit for each window.

mod any_rule;
mod token_bucket;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Log;
use super::log::SECOND;
use super::spread::SpreadTimes;
use crate::limiter::{Algorithm, Family, Invalid, Quota, Rate, Span, Switches, Time, gcra};
use crate::policy::{Key, Limit};

const FEWEST_POINTS: usize = 5;
/// In seconds: the windows that are tried, beside a limit's own.
const ROUND_WINDOWS: [u64; 7] = [1, 10, 60, 300, 900, 3600, 86_400];

/// A share, from 0 to 1, that must hold on both readings.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Goal {
    /// Of the requests.
    RejectAtMost(f64),
    /// Of the clients.
    LeaveUntouched(f64),
}

/// A setting that meets a goal. The counts are those of the less favourable reading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Point"))]
pub struct FrontierPoint {
    /// In words, or as a real limiter's options.
    pub setting: String,
    /// As a scenario file writes it. A window's is its limit over its length.
    pub rate: String,
    pub per_second: f64,
    /// A window's is its limit.
    pub burst: u64,
    pub rejected: u64,
    pub clients_rejected: u64,
    /// Whether every smaller burst is known to miss the goal. Where costs differ, a smaller burst
    /// can reject fewer, and on a long log the search for one is cut short. Of any rule but the
    /// textbook bucket's, only the next smaller is known to.
    pub smallest: bool,
}

impl FrontierPoint {
    /// The limit that the frontier was found for, at this setting.
    pub fn applied_to(&self, limit: &Limit) -> Result<Limit, Invalid> {
        limit.resized(Rate::read(&self.rate, true)?, self.burst)
    }
}

/// What stays fixed while a point's size is searched for.
#[derive(Clone, Copy)]
enum Scale {
    Rate(Rate),
    Window(Span),
}

impl Scale {
    fn rate(self, size: u64) -> Option<Rate> {
        match self {
            Self::Rate(rate) => Some(rate),
            Self::Window(window) => Rate::within(size, window, true).ok(),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Arrival {
    stamped: Time,
    /// What the spread reading adds, in nanoseconds.
    later: i32,
    client: u32,
}

#[derive(Clone, Copy, Default)]
struct Refused {
    requests: u64,
    clients: u64,
}

impl Refused {
    fn or_worse(self, other: Self) -> Self {
        Self {
            requests: self.requests.max(other.requests),
            clients: self.clients.max(other.clients),
        }
    }
}

/// The points of the frontier, from the fastest rate worth trying downwards.
pub struct Frontier {
    /// Each point is this limit with other numbers.
    limit: Limit,
    /// Each bucket's requests lie together, so that it is replayed without a look-up.
    arrivals: Vec<Arrival>,
    /// Empty where every request costs 1.
    costs: Vec<u32>,
    buckets: Vec<Range<u32>>,
    /// For each reading, whether it is the spread one.
    readings: &'static [bool],
    allowed: Refused,
    /// For each client, the last trial that refused it.
    refused_in: Vec<u32>,
    trials: u32,
    /// Whether a larger burst never does worse.
    monotonic: bool,
    max_cost: u64,
    /// How many requests the trials have replayed.
    replayed: u64,
    /// Slowest first.
    scales_left: Vec<Scale>,
    found: usize,
    /// A burst that outlasts this at its rate is a quota, and ends the frontier.
    horizon: Span,
}

impl Frontier {
    /// The most points that a frontier has.
    pub const MOST_POINTS: usize = 16;

    /// That of a token bucket. It fails if the goal is no share, or the log lacks the key.
    pub fn new(log: &Log, goal: Goal, key: Key) -> Result<Self, Invalid> {
        Self::of_limit(log, goal, &Self::token_bucket(key), &[])
    }

    /// That of a limit's own algorithm or real limiter, for the log without some clients, such as an attacker's.
    pub fn of_limit(
        log: &Log,
        goal: Goal,
        limit: &Limit,
        left_out: &[String],
    ) -> Result<Self, Invalid> {
        Self::of_part(log, goal, limit, left_out, &log.costs, |_| true)
    }

    /// What is searched where there is no limit to start from.
    pub fn token_bucket(key: Key) -> Limit {
        Limit { key, ..Limit::new(Algorithm::DEFAULT, Quota::bucket(Rate::FASTEST, 1)) }
    }

    /// The frontier for the requests, by their numbers, that `includes` accepts, at these costs.
    pub(super) fn of_part(
        log: &Log,
        goal: Goal,
        limit: &Limit,
        left_out: &[String],
        costs: &[u32],
        includes: impl Fn(usize) -> bool,
    ) -> Result<Self, Invalid> {
        let key = limit.key;
        log.check_key(key)?;
        let mut is_out = vec![false; log.clients.len()];
        for name in left_out {
            let unknown = || Invalid::value(name, "is not a client of this log").of("without");
            is_out[log.clients.position(name).ok_or_else(unknown)? as usize] = true;
        }
        if !is_out.contains(&false) {
            return Err(Invalid::new("leaves no client").of("without"));
        }
        let counts = |index: usize| {
            includes(index) && (left_out.is_empty() || !is_out[log.entries[index].client as usize])
        };
        let mut sent = vec![0u32; log.clients.len()];
        (0..log.entries.len())
            .filter(|&index| counts(index))
            .for_each(|index| sent[log.entries[index].client as usize] += 1);
        let (Goal::RejectAtMost(share) | Goal::LeaveUntouched(share)) = goal;
        if !(0.0..=1.0).contains(&share) {
            return Err(Invalid::new("must be a share from 0 to 1, like 0.001 for 0.1%").of("goal"));
        }
        let billionths = (share * 1e9).round() as u64;
        let requests = sent.iter().copied().map(u64::from).sum::<u64>();
        let clients = sent.iter().filter(|&&sent| sent > 0).count() as u64;
        let max_cost = costs.iter().copied().max().unwrap_or(1).max(1).into();
        let allowed = match goal {
            Goal::RejectAtMost(_) => Refused { requests: requests * billionths / SECOND, clients },
            Goal::LeaveUntouched(_) => {
                Refused { requests, clients: clients - (clients * billionths).div_ceil(SECOND) }
            }
        };
        let length = Span::from_millis(log.summary.last_ms - log.summary.first_ms);
        let mut frontier = Self {
            limit: limit.clone(),
            arrivals: Vec::new(),
            costs: Vec::new(),
            buckets: Vec::new(),
            readings: if log.summary.whole_seconds { &[false, true] } else { &[false] },
            allowed,
            refused_in: vec![0; log.clients.len()],
            trials: 0,
            monotonic: match goal {
                Goal::RejectAtMost(_) => max_cost == 1,
                Goal::LeaveUntouched(_) => key == Key::Client,
            } || allowed.requests == 0
                || allowed.clients == 0,
            max_cost,
            replayed: 0,
            scales_left: Vec::new(),
            found: 0,
            horizon: Span(length.0 / 2).min(Span::from_seconds(3600)),
        };
        frontier.gather(log, key, costs, counts);
        if requests > 0 {
            frontier.scales_left = match limit.algorithm.family {
                Family::Bucket => round_rates(frontier.busiest_second(), limit.rate().period()),
                Family::Window => round_windows(limit.quota.window, length),
            };
        }
        Ok(frontier)
    }

    /// Tries no window but the limit's own.
    pub(super) fn keep_window(&mut self) {
        let own = self.limit.quota.window;
        self.scales_left.retain(|scale| !matches!(*scale, Scale::Window(other) if other != own));
    }

    fn is_textbook_bucket(&self) -> bool {
        let Limit { algorithm, quota, real, .. } = &self.limit;
        [Algorithm::DEFAULT, &gcra::ALGORITHM].contains(algorithm)
            && (real.is_none(), quota.max_wait, quota.switches) == (true, Span::ZERO, Switches::OFF)
    }

    /// The share of the points that has been found, if none is left out.
    pub fn progress(&self) -> f64 {
        self.found as f64 / (self.found + self.scales_left.len()).max(1) as f64
    }

    /// A counting sort by bucket, of the requests that count.
    fn gather(&mut self, log: &Log, key: Key, costs: &[u32], counts: impl Fn(usize) -> bool) {
        let bucket_of = |index| log.bucket(key, index) as usize;
        self.buckets = vec![0..0; log.bucket_count(key)];
        for index in (0..log.entries.len()).filter(|&index| counts(index)) {
            self.buckets[bucket_of(index)].end += 1;
        }
        let mut start = 0;
        for bucket in &mut self.buckets {
            (*bucket, start) = (start..start, start + bucket.end);
        }
        self.arrivals = vec![Arrival::default(); start as usize];
        self.costs = vec![1; if costs.is_empty() { 0 } else { start as usize }];
        let mut spread = SpreadTimes::default();
        for (index, entry) in log.entries.iter().enumerate() {
            let later = spread.time(log, index).0.wrapping_sub(entry.time.0) as i32;
            if !counts(index) {
                continue;
            }
            let end = &mut self.buckets[bucket_of(index)].end;
            self.arrivals[*end as usize] =
                Arrival { stamped: entry.time, later, client: entry.client };
            if let Some(&cost) = costs.get(index) {
                self.costs[*end as usize] = cost;
            }
            *end += 1;
        }
        self.buckets.retain(|bucket| !bucket.is_empty());
    }

    /// The time, cost and client of each of a bucket's requests that costs anything.
    #[inline]
    fn requests(
        &self,
        bucket: &Range<u32>,
        spread: bool,
    ) -> impl Iterator<Item = (Time, u64, u32)> {
        let (start, end) = (bucket.start as usize, bucket.end as usize);
        let all = self.arrivals[start..end].iter().zip(start..).map(move |(arrival, index)| {
            let time = Time(arrival.stamped.0.wrapping_add_signed(if spread {
                arrival.later.into()
            } else {
                0
            }));
            (time, self.costs.get(index).map_or(1, |&cost| cost.into()), arrival.client)
        });
        all.filter(|&(_, cost, _)| cost > 0)
    }

    /// The most that one bucket is asked for within one second of the clock.
    fn busiest_second(&self) -> u64 {
        let mut most = 0;
        for bucket in &self.buckets {
            let (mut second, mut sum) = (0, 0);
            for (time, cost, _) in self.requests(bucket, false) {
                sum = if time.0 / SECOND == second { sum + cost } else { cost };
                second = time.0 / SECOND;
                most = most.max(sum);
            }
        }
        most
    }

    /// What some buckets refuse on one reading, unless that is more than the goal allows. `fresh`
    /// gives each a function that says whether a request passes.
    #[inline]
    fn refusals<Passes: FnMut(Time, u64) -> bool>(
        &mut self,
        mut places: impl Iterator<Item = u32>,
        spread: bool,
        fresh: impl Fn() -> Passes,
    ) -> Option<Refused> {
        let (mut refused_in, mut replayed) = (std::mem::take(&mut self.refused_in), 0);
        let mut refused = Refused::default();
        self.trials += 1;
        let met = places.all(|place| {
            let mut passes = fresh();
            self.requests(&self.buckets[place as usize], spread).all(|(time, cost, client)| {
                if !passes(time, cost) {
                    let last = std::mem::replace(&mut refused_in[client as usize], self.trials);
                    refused.requests += 1;
                    refused.clients += u64::from(last != self.trials);
                }
                replayed += 1;
                refused.requests <= self.allowed.requests && refused.clients <= self.allowed.clients
            })
        });
        (self.refused_in, self.replayed) = (refused_in, self.replayed + replayed + 1);
        met.then_some(refused)
    }

    /// Narrows the gap between a size that is too small and one that meets the goal to 1.
    fn bisect(
        &mut self,
        (mut too_small, mut size): (u64, u64),
        mut refused: Refused,
        trial: impl Fn(&mut Self, u64) -> Option<Refused>,
    ) -> (u64, Refused) {
        while size - too_small > 1 {
            let middle = u64::midpoint(too_small, size);
            match trial(self, middle) {
                Some(found) => (size, refused) = (middle, found),
                None => too_small = middle,
            }
        }
        (size, refused)
    }

    fn point(
        &self,
        rate: Rate,
        size: u64,
        refused: Refused,
        smallest: bool,
    ) -> Option<FrontierPoint> {
        Some(FrontierPoint {
            setting: self.limit.resized(rate, size).ok()?.setting(),
            rate: rate.text(),
            per_second: rate.hertz(),
            burst: size,
            rejected: refused.requests,
            clients_rejected: refused.clients,
            smallest,
        })
    }
}

impl Iterator for Frontier {
    type Item = FrontierPoint;

    fn next(&mut self) -> Option<FrontierPoint> {
        let scale = self.scales_left.pop()?;
        let point = match scale {
            Scale::Rate(rate) if self.is_textbook_bucket() => self.token_bucket_point(rate),
            _ => self.point_by_replay(scale),
        };
        self.found += 1;
        let is_quota = |point: &FrontierPoint| matches!(scale, Scale::Rate(rate) if rate.time_for(point.burst) > self.horizon);
        if point.as_ref().is_none_or(|point| self.found >= FEWEST_POINTS && is_quota(point)) {
            self.scales_left.clear();
        }
        point
    }
}

/// Rates that people would write, slowest first, up to the first that gives `peak` in a second.
/// They stay by the minute for a limit whose `own` period is that or longer.
fn round_rates(peak: u64, own: Span) -> Vec<Scale> {
    let fast_period = if own >= Span::from_seconds(60) { 60 } else { 1 };
    let slow = [3600, 60].into_iter().filter(|&period| period > fast_period);
    let slow = slow.flat_map(|period| [1, 2, 5, 10, 20, 30].map(|count| (count, period)));
    let fast = (0..=8).flat_map(|power| [1, 2, 3, 5].map(|n| (n * 10u64.pow(power), fast_period)));
    let mut rates = Vec::new();
    for (count, period) in slow.chain(fast) {
        rates.extend(Rate::new(count, Span::from_seconds(period)).map(Scale::Rate));
        if count >= peak * period {
            break;
        }
    }
    rates.split_off(rates.len().saturating_sub(Frontier::MOST_POINTS))
}

/// Longest first. One that is longer than both the log and the limit's `own` would tell nothing.
fn round_windows(own: Span, log: Span) -> Vec<Scale> {
    let mut windows = Vec::from(ROUND_WINDOWS.map(Span::from_seconds));
    windows.retain(|&window| window != own && window <= log.max(own));
    windows.insert(windows.partition_point(|&window| window < own), own);
    windows.into_iter().rev().map(Scale::Window).collect()
}
