//! A finished replay, counted by time, client, path, route and limit.

use super::interner::StringList;
use super::log::LogEntry;
use super::run::PassResults;
use super::{
    GroupCounts, Log, OutcomeSeries, Replay, ReplayReport, ReplayTotals, Timeline, TopClient,
};
use crate::limiter::Outcome;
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
        self.limited(log, log.clients.len(), |entry| entry.client)
    }

    /// What each of `count` clients or paths suffered.
    fn limited(
        &self,
        log: &Log,
        count: usize,
        of: impl Fn(&LogEntry) -> u32,
    ) -> Vec<LimitedCounts> {
        let mut all = vec![LimitedCounts::default(); count];
        for (entry, &outcome) in log.entries.iter().zip(&self.outcomes) {
            let limited = &mut all[of(entry) as usize];
            limited.delayed += u32::from(outcome == Outcome::Delayed);
            limited.rejected += u32::from(outcome == Outcome::Rejected);
        }
        for &index in &self.would_reject {
            all[of(&log.entries[index as usize]) as usize].would_reject += 1;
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
        let by_path = self.stamped.results.limited(log, log.paths.len(), |entry| entry.path);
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
                .map(|limit| {
                    format!("{}: {}. {}", limit.name, limit.algorithm.title, limit.in_words())
                })
                .collect(),
            timeline,
            top_clients: clients.into_iter().zip(own_timelines).map(top_client).collect(),
            top_paths: top(by_path.iter().copied(), ReplayReport::TOP)
                .into_iter()
                .map(top_path)
                .collect(),
            routes: self.routes(&by_path),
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

    /// The routes that had requests, and last the paths that have no limit of their own.
    fn routes(&self, by_path: &[LimitedCounts]) -> Vec<GroupCounts> {
        let names = self.policy.limits().iter().map(|limit| limit.name.as_str());
        let empty = |name: &str| GroupCounts { name: name.into(), ..GroupCounts::default() };
        let mut routes: Vec<GroupCounts> = names.chain(["other paths"]).map(empty).collect();
        let other = routes.len() - 1;
        for (path, (&requests, limited)) in self.log.asked.iter().zip(by_path).enumerate() {
            let route = &mut routes[self.requests.route(path as u32).limit().unwrap_or(other)];
            route.requests += u64::from(requests);
            route.delayed += u64::from(limited.delayed);
            route.rejected += u64::from(limited.rejected);
            route.would_reject += u64::from(limited.would_reject);
        }
        routes.retain(|route| route.requests > 0);
        routes
    }

    fn limits(&self) -> Vec<GroupCounts> {
        let paths = self.log.asked.iter().zip(0..);
        let routes = paths.map(|(&requests, path)| (self.requests.route(path), requests.into()));
        let met = self.policy.requests_by_limit(routes);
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
