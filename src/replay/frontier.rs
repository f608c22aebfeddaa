//! For each rate, the smallest burst with which a token bucket meets a goal.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Log;
use super::log::SECOND;
use super::spread::SpreadTimes;
use crate::limiter::number::MAX_COUNT;
use crate::limiter::token_bucket::TokenBucket;
use crate::limiter::{Invalid, Quota, Rate, Rule, Span, Time};
use crate::policy::Key;

const FEWEST_POINTS: usize = 5;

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
}

#[derive(Clone, Copy, Default)]
struct Arrival {
    stamped: Time,
    /// What the spread reading adds, in nanoseconds.
    later: u32,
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
        log.check_key(key)?;
        let (Goal::RejectAtMost(share) | Goal::LeaveUntouched(share)) = goal;
        if !(0.0..=1.0).contains(&share) {
            return Err(Invalid::new("must be a share from 0 to 1, like 0.001 for 0.1%").of("goal"));
        }
        let billionths = (share * 1e9).round() as u64;
        let (requests, clients) = (log.summary.requests, log.summary.clients);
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
            rates_left: Vec::new(),
            found: 0,
            horizon: Span(length.0 / 2).min(Span::from_seconds(3600)),
        };
        frontier.gather(log, key);
        frontier.rates_left = round_rates(frontier.busiest_second());
        Ok(frontier)
    }

    /// The share of the points that has been found, if none is left out.
    pub fn progress(&self) -> f64 {
        self.found as f64 / (self.found + self.rates_left.len()).max(1) as f64
    }

    /// A counting sort by bucket.
    fn gather(&mut self, log: &Log, key: Key) {
        let bucket_of = |index| log.bucket(key, index) as usize;
        self.buckets = vec![0..0; log.bucket_count(key)];
        for index in 0..log.entries.len() {
            self.buckets[bucket_of(index)].end += 1;
        }
        let mut start = 0;
        for bucket in &mut self.buckets {
            (*bucket, start) = (start..start, start + bucket.end);
        }
        self.arrivals = vec![Arrival::default(); log.entries.len()];
        self.costs = vec![0; log.costs.len()];
        let mut spread = SpreadTimes::default();
        for (index, entry) in log.entries.iter().enumerate() {
            let end = &mut self.buckets[bucket_of(index)].end;
            let later = (spread.time(log, index).0 - entry.time.0) as u32;
            self.arrivals[*end as usize] =
                Arrival { stamped: entry.time, later, client: entry.client };
            if let Some(&cost) = log.costs.get(index) {
                self.costs[*end as usize] = cost;
            }
            *end += 1;
        }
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
            let time = Time(arrival.stamped.0 + if spread { arrival.later.into() } else { 0 });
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
            let drained = (full - lowest) as u128;
            let one = u128::from(rate.drops_per_token());
            (drained > one).then(|| (drained.div_ceil(one) as u64, place))
        };
        let mut needs: Vec<_> = self.buckets.iter().zip(0..).filter_map(need).collect();
        needs.sort_unstable_by_key(|&(need, _)| Reverse(need));
        needs
    }

    /// What a limit refuses on one reading, unless that is more than the goal allows.
    fn trial(&mut self, rule: &TokenBucket, spread: bool, needs: &[(u64, u32)]) -> Option<Refused> {
        self.trials += 1;
        let mut refused_in = std::mem::take(&mut self.refused_in);
        let mut refused = Refused::default();
        let mut short = needs.iter().take_while(|&&(need, _)| need > rule.capacity());
        let met = short.all(|&(_, place)| {
            let mut record = rule.fresh();
            self.requests(&self.buckets[place as usize], spread).all(|(time, cost, client)| {
                if !rule.admit(&mut record, time, cost).passes() {
                    let last = std::mem::replace(&mut refused_in[client as usize], self.trials);
                    refused.requests += 1;
                    refused.clients += u64::from(last != self.trials);
                }
                refused.requests <= self.allowed.requests && refused.clients <= self.allowed.clients
            })
        });
        self.refused_in = refused_in;
        met.then_some(refused)
    }

    fn point(&mut self, rate: Rate) -> Option<FrontierPoint> {
        let needs: Vec<_> = self.readings.iter().map(|&spread| self.needs(rate, spread)).collect();
        let enough = needs.iter().filter_map(|needs| needs.first()).map(|need| need.0).max();
        let mut trial = |burst: u64| {
            let rule = TokenBucket::new(&Quota::bucket(rate, burst));
            self.readings.iter().zip(&needs).try_fold(
                Refused::default(),
                |worst, (&spread, needs)| {
                    let Refused { requests, clients } = self.trial(&rule, spread, needs)?;
                    Some(Refused {
                        requests: requests.max(worst.requests),
                        clients: clients.max(worst.clients),
                    })
                },
            )
        };
        let (mut too_small, mut burst) = (0, enough.unwrap_or(1).min(MAX_COUNT));
        let mut refused = trial(burst)?;
        while burst - too_small > 1 {
            let middle = u64::midpoint(too_small, burst);
            match trial(middle) {
                Some(found) => (burst, refused) = (middle, found),
                None => too_small = middle,
            }
        }
        let (rejected, clients_rejected) = (refused.requests, refused.clients);
        Some(FrontierPoint {
            rate: rate.text(),
            per_second: rate.hertz(),
            burst,
            rejected,
            clients_rejected,
        })
    }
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
