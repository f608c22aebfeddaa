//! The smallest burst of a textbook token bucket, which its arithmetic lets a search find exactly.

use std::cell::Cell;
use std::cmp::Reverse;

use super::{Frontier, FrontierPoint, Refused};
use crate::limiter::number::MAX_COUNT;
use crate::limiter::token_bucket::TokenBucket;
use crate::limiter::{Quota, QuotaRule, Rate, Rule};

/// How many requests the search below a point's bisected burst may replay.
const SEARCH_BUDGET: u64 = 10_000_000;

impl Frontier {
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
        let (rule, lowest) = (&rule, &Cell::new(rule.fresh().drops));
        let refused = self.refusals(needs[..short].iter().map(|need| need.1), spread, || {
            let mut record = rule.fresh();
            move |time, cost| {
                let passes = rule.admit(&mut record, time, cost).passes();
                lowest.set(lowest.get().min(record.drops));
                passes
            }
        });
        let used = tokens(rate, rule.fresh().drops - lowest.get());
        let untouched = needs.get(short).filter(|_| refused.is_some()).map_or(0, |need| need.0);
        (refused, used.max(untouched).max(1))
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
            let Some(refused) = refused else { return (None, least) };
            (worst, same_from) = (worst.or_worse(refused), same_from.max(least));
        }
        (Some(worst), same_from)
    }

    /// Whether this burst, and so each smaller one, must refuse too many: a bucket has to refuse
    /// what it needs beyond its burst, and no request takes more of that than the costliest.
    fn is_hopeless(&self, burst: u64, needs: &[(u64, u32)]) -> bool {
        let excess = needs.iter().map_while(|(need, _)| need.checked_sub(burst));
        excess.map(|excess| excess.div_ceil(self.max_cost)).sum::<u64>() > self.allowed.requests
    }

    pub(super) fn token_bucket_point(&mut self, rate: Rate) -> Option<FrontierPoint> {
        let needs: Vec<_> = self.readings.iter().map(|&spread| self.needs(rate, spread)).collect();
        let enough = needs.iter().filter_map(|needs| needs.first()).map(|need| need.0).max();
        let enough = enough.unwrap_or(1).min(MAX_COUNT);
        let refused = self.trials(rate, enough, &needs).0?;
        let (mut burst, mut refused) = self
            .bisect((0, enough), refused, |frontier, burst| frontier.trials(rate, burst, &needs).0);
        // A smaller burst may refuse one costly request in place of several cheap ones.
        let (mut next, until) =
            (if self.monotonic { 0 } else { burst - 1 }, self.replayed + SEARCH_BUDGET);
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
        self.point(rate, burst, refused, next == 0)
    }
}

/// The whole tokens that hold so many of a rate's drops.
fn tokens(rate: Rate, drops: i128) -> u64 {
    (drops as u128).div_ceil(rate.drops_per_token().into()) as u64
}
