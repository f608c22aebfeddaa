//! A finished replay, counted by time, client, path, route and limit.

use std::collections::BTreeMap;

use super::interner::StringList;
use super::log::LogEntry;
use super::run::PassResults;
use super::{
    GroupCounts, Log, OutcomeSeries, Replay, ReplayReport, ReplayTotals, Timeline, TopClient,
};
use crate::limiter::Outcome;
use crate::policy::Route;
use crate::report::{Tally, top};

const MOST_STEPS: u64 = 120;
/// Lengths for a timeline's step, in seconds.
const ROUND_STEPS: [u64; 16] =
    [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200];
const DAY_MS: u64 = 86_400_000;

/// Ordered as a ranking wants it: by rejections first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LimitedCounts {
    pub rejected: u32,
    pub would_reject: u32,
    pub delayed: u32,
}

impl PassResults {
    pub(super) fn by_client(&self, log: &Log) -> Vec<LimitedCounts> {
        self.limited(log, log.clients.len(), |entry, _| entry.client)
    }

    /// What each of `count` clients, paths or routes suffered.
    fn limited(
        &self,
        log: &Log,
        count: usize,
        of: impl Fn(&LogEntry, usize) -> u32,
    ) -> Vec<LimitedCounts> {
        let mut all = vec![LimitedCounts::default(); count];
        for (index, (entry, &outcome)) in log.entries.iter().zip(&self.outcomes).enumerate() {
            let limited = &mut all[of(entry, index) as usize];
            limited.delayed += u32::from(outcome == Outcome::Delayed);
            limited.rejected += u32::from(outcome == Outcome::Rejected);
        }
        for &index in &self.would_reject {
            all[of(&log.entries[index as usize], index as usize) as usize].would_reject += 1;
        }
        all
    }

    fn total(&self) -> Tally {
        self.by_limit.iter().fold(Tally::default(), |sum, &tally| sum + tally)
    }
}

fn group(id: u32, names: &StringList, requests: &[u32], limited: &[LimitedCounts]) -> GroupCounts {
    let LimitedCounts { rejected, would_reject, delayed } = limited[id as usize];
    let [requests, delayed, rejected, would_reject] =
        [requests[id as usize], delayed, rejected, would_reject].map(u64::from);
    GroupCounts { name: names.name(id).into(), requests, delayed, rejected, would_reject }
}

impl Replay {
    pub(super) fn count(&self, by_client: &[LimitedCounts]) -> ReplayTotals {
        let ever_rejected =
            |all: &[LimitedCounts]| all.iter().filter(|h| h.rejected > 0).count() as u64;
        let stamped = &self.stamped.results;
        let spread = self.spread.as_ref().map(|(pass, _)| &pass.results);
        let [_, delayed, rejected] = stamped.total().counts.0;
        ReplayTotals {
            accepted: self.log.summary.requests - delayed - rejected,
            delayed,
            rejected,
            would_reject: stamped.total().would_reject,
            clients_delayed: by_client.iter().filter(|limited| limited.delayed > 0).count() as u64,
            clients_rejected: ever_rejected(by_client),
            longest_delay_ms: stamped.longest_delay.0 as f64 / 1e6,
            delayed_if_spread: spread.map(|results| results.total().counts[Outcome::Delayed]),
            rejected_if_spread: spread.map(|results| results.total().counts[Outcome::Rejected]),
            clients_rejected_if_spread: spread
                .map(|results| ever_rejected(&results.by_client(&self.log))),
        }
    }

    pub(super) fn break_down(&self) -> ReplayReport {
        let log = &*self.log;
        let by_client = self.stamped.results.by_client(log);
        let by_path = self.stamped.results.limited(log, log.paths.len(), |entry, _| entry.path);
        let clients = top(by_client.iter().copied(), ReplayReport::TOP);
        let (timeline, own_timelines) = self.timelines(&clients);
        let top_client = |(id, timeline)| TopClient {
            group: group(id, &log.clients, &log.sent, &by_client),
            timeline,
        };
        let top_path = |id| group(id, &log.paths, &log.asked, &by_path);
        ReplayReport {
            log: log.summary.clone(),
            totals: self.count(&by_client),
            policy: self
                .policy
                .limits()
                .iter()
                .enumerate()
                .map(|(number, limit)| {
                    format!(
                        "{}: {}. {}",
                        limit.name,
                        limit.title(),
                        self.policy.limit_in_words(number)
                    )
                })
                .collect(),
            timeline,
            top_clients: clients.into_iter().zip(own_timelines).map(top_client).collect(),
            top_paths: top(by_path.iter().copied(), ReplayReport::TOP)
                .into_iter()
                .map(top_path)
                .collect(),
            routes: self.routes().into_iter().map(|(_, counts)| counts).collect(),
            warnings: self.log.warnings(&self.policy),
            limits: self.limits(),
        }
    }

    /// The whole log's timeline, and one for each of a few clients.
    fn timelines(&self, clients: &[u32]) -> (Timeline, Vec<OutcomeSeries>) {
        let log = &*self.log;
        let (first, last) = (log.summary.first_ms, log.summary.last_ms);
        let finest = if log.summary.whole_seconds { 1000 } else { 1 };
        let step_ms = round_step(((last - first) / MOST_STEPS + 1).max(finest));
        let mut rank = vec![clients.len() as u8; log.clients.len()];
        for (place, &client) in clients.iter().enumerate() {
            rank[client as usize] = place as u8;
        }
        let mut whole = OutcomeSeries::default();
        let mut own = vec![OutcomeSeries::default(); clients.len()];
        let (mut start, mut would_reject) =
            (0, self.stamped.results.would_reject.iter().peekable());
        for step in first / step_ms..=last / step_ms {
            let end_ns = (step + 1) * step_ms * 1_000_000;
            let end = log.entries.partition_point(|entry| entry.time.0 < end_ns);
            // The last row is for everyone else.
            let mut counts = vec![[0; 4]; clients.len() + 1];
            for (entry, &outcome) in
                log.entries[start..end].iter().zip(&self.stamped.results.outcomes[start..])
            {
                counts[usize::from(rank[entry.client as usize])][outcome as usize] += 1;
            }
            while let Some(&index) = would_reject.next_if(|&&index| (index as usize) < end) {
                counts[usize::from(rank[log.entries[index as usize].client as usize])][3] += 1;
            }
            whole.push(std::array::from_fn(|kind| counts.iter().map(|row| row[kind]).sum()));
            own.iter_mut().zip(counts).for_each(|(series, counts)| series.push(counts));
            start = end;
        }
        (Timeline { start_ms: first / step_ms * step_ms, step_ms, series: whole }, own)
    }

    /// The routes that had requests, then the default's or the other paths, then the exempt. With
    /// each comes one of the ways that its requests took.
    pub(super) fn routes(&self) -> Vec<(Route, GroupCounts)> {
        let (taken, results) = (&self.requests.routes, &self.stamped.results);
        let limited = match taken.len() {
            1 => {
                let Tally { counts, would_reject, .. } = results.total();
                let [_, delayed, rejected] = counts.0.map(|count| count as u32);
                vec![LimitedCounts { rejected, would_reject: would_reject as u32, delayed }]
            }
            count => {
                results.limited(&self.log, count, |_, index| self.requests.place(index) as u32)
            }
        };
        let mut routes = BTreeMap::new();
        for (&(route, requests), limited) in taken.iter().zip(limited) {
            let name = match route.entry() {
                Some(entry) => &self.policy.routes()[entry].name,
                None if route.is_exempt() => "exempt",
                None => route.limit().map_or("other paths", |_| "default"),
            };
            let new = || (route, GroupCounts { name: name.into(), ..GroupCounts::default() });
            let (_, counts) = routes
                .entry((route.is_exempt(), route.entry().unwrap_or(usize::MAX)))
                .or_insert_with(new);
            counts.requests += requests;
            counts.delayed += u64::from(limited.delayed);
            counts.rejected += u64::from(limited.rejected);
            counts.would_reject += u64::from(limited.would_reject);
        }
        routes.into_values().collect()
    }

    pub(super) fn limits(&self) -> Vec<GroupCounts> {
        let met = self.policy.requests_by_limit(self.requests.routes.iter().copied());
        let limits = self.policy.limits().iter().zip(met).zip(&self.stamped.results.by_limit);
        let rows = limits.map(|((limit, requests), tally)| {
            let [_, delayed, rejected] = tally.counts.0;
            let would_reject = tally.would_reject;
            GroupCounts { name: limit.name.clone(), requests, delayed, rejected, would_reject }
        });
        rows.collect()
    }
}

/// The shortest round length of time that is at least `least`, in milliseconds.
pub fn round_step(least: u64) -> u64 {
    let fractions = [1, 10, 50, 100, 250, 500].into_iter();
    let mut steps = fractions.chain(ROUND_STEPS.map(|seconds| seconds * 1000));
    steps.find(|&step| step >= least).unwrap_or(least.next_multiple_of(DAY_MS))
}
