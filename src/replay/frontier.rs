//! For each rate, the smallest burst with which a token bucket meets a goal.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Log;
use super::log::SECOND;
use super::spread::SpreadTimes;
use crate::limiter::number::MAX_COUNT;
use crate::limiter::token_bucket::TokenBucket;
use crate::limiter::{Invalid, Quota, QuotaRule, Rate, Rule, Span, Time};
use crate::policy::Key;

const FEWEST_POINTS: usize = 5;
/// How many requests the search below a point's bisected burst may replay.
const SEARCH_BUDGET: u64 = 10_000_000;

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

/// A token bucket that meets a goal. The counts are those of the less favourable reading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Point"))]
pub struct FrontierPoint {
    /// As a scenario file writes it.
    pub rate: String,
    pub per_second: f64,
    pub burst: u64,
    pub rejected: u64,
    pub clients_rejected: u64,
    /// Whether every smaller burst is known to miss the goal. Where costs differ, a smaller burst
    /// can reject fewer, and on a long log the search for one is cut short.
    pub smallest: bool,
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

/// The points of the frontier, from the fastest rate worth trying downwards.
pub struct Frontier {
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
    dearest: u64,
    /// How many requests the trials have replayed.
    replayed: u64,
    /// Slowest first.
    rates_left: Vec<Rate>,
    found: usize,
    /// A burst that outlasts this at its rate is a quota, and ends the frontier.
    horizon: Span,
}

impl Frontier {
    /// The most points that a frontier has.
    pub const MOST_POINTS: usize = 16;

    /// Fails if the goal is no share, or the log lacks the key.
    pub fn new(log: &Log, goal: Goal, key: Key) -> Result<Self, Invalid> {
        Self::without(log, goal, key, &[])
    }

    /// The frontier for the log without some clients, such as an attacker's.
    pub fn without(log: &Log, goal: Goal, key: Key, left_out: &[String]) -> Result<Self, Invalid> {
        Self::of_part(log, goal, key, left_out, &log.costs, |_| true)
    }

    /// The frontier for the requests, by their numbers, that `includes` accepts, at these costs.
    pub(super) fn of_part(
        log: &Log,
        goal: Goal,
        key: Key,
        left_out: &[String],
        costs: &[u32],
        includes: impl Fn(usize) -> bool,
    ) -> Result<Self, Invalid> {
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
        let dearest = costs.iter().copied().max().unwrap_or(1).max(1).into();
        let allowed = match goal {
            Goal::RejectAtMost(_) => Refused { requests: requests * billionths / SECOND, clients },
            Goal::LeaveUntouched(_) => {
                Refused { requests, clients: clients - (clients * billionths).div_ceil(SECOND) }
            }
        };
        let length = Span::from_millis(log.summary.last_ms - log.summary.first_ms);
        let mut frontier = Self {
            arrivals: Vec::new(),
            costs: Vec::new(),
            buckets: Vec::new(),
            readings: if log.summary.whole_seconds { &[false, true] } else { &[false] },
            allowed,
            refused_in: vec![0; log.clients.len()],
            trials: 0,
            monotonic: match goal {
                Goal::RejectAtMost(_) => dearest == 1,
                Goal::LeaveUntouched(_) => key == Key::Client,
            } || allowed.requests == 0
                || allowed.clients == 0,
            dearest,
            replayed: 0,
            rates_left: Vec::new(),
            found: 0,
            horizon: Span(length.0 / 2).min(Span::from_seconds(3600)),
        };
        frontier.gather(log, key, costs, counts);
        if requests > 0 {
            frontier.rates_left = round_rates(frontier.busiest_second());
        }
        Ok(frontier)
    }

    /// The share of the points that has been found, if none is left out.
    pub fn progress(&self) -> f64 {
        self.found as f64 / (self.found + self.rates_left.len()).max(1) as f64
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

    /// Each bucket's place with the least burst that refuses it nothing, neediest first. That burst
    /// is how far its requests would ever drain a bucket too big to run out.
    fn needs(&self, rate: Rate, spread: bool) -> Vec<(u64, u32)> {
        let rule = TokenBucket::new(&Quota::bucket(rate, MAX_COUNT));
        let full = rule.fresh().drops;
        let need = |(bucket, place)| {
            let (mut record, mut lowest) = (rule.fresh(), full);
            for (time, cost, _) in self.requests(bucket, spread) {
                rule.charge(&mut record, time, cost);
                lowest = lowest.min(record.drops);
            }
            (full - lowest > rate.drops(1)).then(|| (tokens(rate, full - lowest), place))
        };
        let mut needs: Vec<_> = self.buckets.iter().zip(0..).filter_map(need).collect();
        needs.sort_unstable_by_key(|&(need, _)| Reverse(need));
        needs
    }

    /// What a burst refuses on one reading, unless that is more than the goal allows. With it comes
    /// the least burst for which the same holds, because the same requests pass.
    fn trial(
        &mut self,
        rate: Rate,
        burst: u64,
        spread: bool,
        needs: &[(u64, u32)],
    ) -> (Option<Refused>, u64) {
        let rule = TokenBucket::new(&Quota::bucket(rate, burst));
        let short = needs.partition_point(|&(need, _)| need > burst);
        let (mut refused_in, mut replayed) = (std::mem::take(&mut self.refused_in), 0);
        let (mut refused, mut lowest) = (Refused::default(), rule.fresh().drops);
        self.trials += 1;
        let met = needs[..short].iter().all(|&(_, place)| {
            let mut record = rule.fresh();
            self.requests(&self.buckets[place as usize], spread).all(|(time, cost, client)| {
                if !rule.admit(&mut record, time, cost).passes() {
                    let last = std::mem::replace(&mut refused_in[client as usize], self.trials);
                    refused.requests += 1;
                    refused.clients += u64::from(last != self.trials);
                }
                (lowest, replayed) = (lowest.min(record.drops), replayed + 1);
                refused.requests <= self.allowed.requests && refused.clients <= self.allowed.clients
            })
        });
        (self.refused_in, self.replayed) = (refused_in, self.replayed + replayed + 1);
        let used = tokens(rate, rule.fresh().drops - lowest);
        let untouched = needs.get(short).filter(|_| met).map_or(0, |need| need.0);
        (met.then_some(refused), used.max(untouched).max(1))
    }

    /// The same on both readings, with the counts of the less favourable.
    fn trials(
        &mut self,
        rate: Rate,
        burst: u64,
        needs: &[Vec<(u64, u32)>],
    ) -> (Option<Refused>, u64) {
        let (mut worst, mut same_from) = (Refused::default(), 1);
        for (&spread, needs) in self.readings.iter().zip(needs) {
            let (refused, least) = self.trial(rate, burst, spread, needs);
            let Some(Refused { requests, clients }) = refused else { return (None, least) };
            worst = Refused {
                requests: requests.max(worst.requests),
                clients: clients.max(worst.clients),
            };
            same_from = same_from.max(least);
        }
        (Some(worst), same_from)
    }

    /// Whether this burst, and so each smaller one, must refuse too many: a bucket has to refuse
    /// what it needs beyond its burst, and no request takes more of that than the dearest.
    fn is_hopeless(&self, burst: u64, needs: &[(u64, u32)]) -> bool {
        let excess = needs.iter().map_while(|(need, _)| need.checked_sub(burst));
        excess.map(|excess| excess.div_ceil(self.dearest)).sum::<u64>() > self.allowed.requests
    }

    fn point(&mut self, rate: Rate) -> Option<FrontierPoint> {
        let needs: Vec<_> = self.readings.iter().map(|&spread| self.needs(rate, spread)).collect();
        let enough = needs.iter().filter_map(|needs| needs.first()).map(|need| need.0).max();
        let (mut too_small, mut burst) = (0, enough.unwrap_or(1).min(MAX_COUNT));
        let mut refused = self.trials(rate, burst, &needs).0?;
        while burst - too_small > 1 {
            let middle = u64::midpoint(too_small, burst);
            match self.trials(rate, middle, &needs).0 {
                Some(found) => (burst, refused) = (middle, found),
                None => too_small = middle,
            }
        }
        // A smaller burst may refuse one dear request in place of several cheap ones.
        let (mut next, until) =
            (if self.monotonic { 0 } else { too_small }, self.replayed + SEARCH_BUDGET);
        while next > 0 && self.replayed < until {
            if needs.iter().any(|needs| self.is_hopeless(next, needs)) {
                next = 0;
                break;
            }
            let (found, least) = self.trials(rate, next, &needs);
            if let Some(found) = found {
                (burst, refused) = (least, found);
            }
            next = least - 1;
        }
        let Refused { requests: rejected, clients: clients_rejected } = refused;
        Some(FrontierPoint {
            rate: rate.text(),
            per_second: rate.hertz(),
            burst,
            rejected,
            clients_rejected,
            smallest: next == 0,
        })
    }
}

/// The whole tokens that hold so many of a rate's drops.
fn tokens(rate: Rate, drops: i128) -> u64 {
    (drops as u128).div_ceil(rate.drops_per_token().into()) as u64
}

impl Iterator for Frontier {
    type Item = FrontierPoint;

    fn next(&mut self) -> Option<FrontierPoint> {
        let rate = self.rates_left.pop()?;
        let point = self.point(rate);
        self.found += 1;
        let is_quota = |point: &FrontierPoint| rate.time_for(point.burst) > self.horizon;
        if point.as_ref().is_none_or(|point| self.found >= FEWEST_POINTS && is_quota(point)) {
            self.rates_left.clear();
        }
        point
    }
}

/// Rates that people would write, slowest first, up to the first that gives `peak` in a second.
fn round_rates(peak: u64) -> Vec<Rate> {
    let slow = [3600, 60].into_iter().flat_map(|period| [1, 2, 5, 10, 20, 30].map(|n| (n, period)));
    let fast = (0..=6).flat_map(|power| [1, 2, 3, 5].map(|n| (n * 10u64.pow(power), 1)));
    let mut rates = Vec::new();
    for (count, period) in slow.chain(fast) {
        rates.extend(Rate::new(count, Span::from_seconds(period)));
        if period == 1 && count >= peak {
            break;
        }
    }
    rates.split_off(rates.len().saturating_sub(Frontier::MOST_POINTS))
}
