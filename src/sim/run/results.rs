//! A run's counts, made into its report.

use super::{Deployment, Run};
use crate::limiter::number::grouped;
use crate::limiter::{Invalid, Outcome, Span};
use crate::policy::Limit;
use crate::report::{Tally, top};
use crate::sim::cluster::ClusterState;
use crate::sim::metrics::Bin;
use crate::sim::report::{
    BinReport, ClientReport, ClusterReport, GroupReport, LimitReport, NodeReport, RunTotals,
    ServiceBin, ServiceCounts, ServiceReport, SimulationReport, share,
};
use crate::sim::{CostRange, Retry, summary};

const MOST_REJECTED: usize = 10;

impl Run {
    /// The results so far. Buckets are counted as each bin of the timeline closes.
    pub fn report(&self) -> SimulationReport {
        let (metrics, Bin { tally: total, service, .. }) = (&self.metrics, self.metrics.total());
        let is_open_ended = self.scenario.until_done && !self.finished;
        let usages = || metrics.closed.iter().map(|bin| bin.usage);
        let usage = usages().next_back().unwrap_or_default();
        let mut report = SimulationReport {
            totals: totals(&total),
            summary: String::new(),
            warnings: self.warnings.get_or_init(|| self.scenario.policy.warnings()).clone(),
            duration_s: if is_open_ended { metrics.room() } else { self.end.elapsed() }.seconds(),
            elapsed_s: self.now.seconds(),
            delay_ms: metrics.delay.percentiles(total.counts.passed()),
            live_buckets: usage.buckets,
            bucket_bytes: usage.bytes,
            peak_buckets: usages().map(|usage| usage.buckets).max().unwrap_or(0),
            peak_bucket_bytes: usages().map(|usage| usage.bytes).max().unwrap_or(0),
            cluster: match &self.deployment {
                Deployment::Alone(_) => None,
                Deployment::Cluster(cluster) => Some(self.cluster_report(cluster, &total)),
            },
            service: self.service_report(service),
            groups: self.group_reports(),
            limits: self.limit_reports(),
            most_rejected: self.most_rejected(),
            bin_s: metrics.bin_width.seconds(),
            timeline: metrics
                .closed
                .iter()
                .zip(0..)
                .map(|(bin, at)| self.bin_report(bin, at))
                .collect(),
        };
        report.summary =
            summary::in_words(&report, &self.scenario) + &self.oversized_cost().unwrap_or_default();
        report
    }

    /// A limit that a group's cost can never fit.
    pub(super) fn too_small_for(&self, group: usize) -> Option<&Limit> {
        let (policy, plan) = (&self.scenario.policy, &self.pool.groups[group]);
        let mut met = policy.chain(plan.route).map(|limit| &policy.limits()[limit]);
        let least = |limit: &Limit| self.scenario.groups[group].cost.charged_by(limit).least;
        met.find(|limit| least(limit) > 1 && limit.never_passes(least(limit)))
    }

    /// A sentence on the first group that has such a limit.
    fn oversized_cost(&self) -> Option<String> {
        self.scenario.groups.iter().enumerate().find_map(|(index, group)| {
            let limit = self.too_small_for(index)?;
            let unit = limit.unit.as_ref().map_or_default(|unit| format!(" {unit}"));
            let CostRange { least, most } = group.cost.charged_by(limit);
            let cost =
                format!("{}{}{unit}", if least < most { "at least " } else { "" }, grouped(least));
            Some(format!(
                " {}, but {}, so none of its requests can pass.",
                Invalid::value(&group.name, &format!("has a cost of {cost}")),
                Invalid::value(
                    &limit.name,
                    &format!("holds at most {}", grouped(limit.capacity()))
                ),
            ))
        })
    }

    fn bin_report(&self, bin: &Bin, number: u128) -> BinReport {
        BinReport {
            at_s: Span(self.metrics.bin_width.0 * number).seconds(),
            totals: totals(&bin.tally),
            ideal_passed: self.scenario.cluster.as_ref().map(|_| bin.ideal_passed),
            service: self
                .scenario
                .service
                .map(|_| ServiceBin { counts: bin.service, p99_latency_ms: bin.p99_latency }),
            live_buckets: bin.usage.buckets,
            bucket_bytes: bin.usage.bytes,
        }
    }

    fn service_report(&self, counts: ServiceCounts) -> Option<ServiceReport> {
        let workers = self.scenario.service?.workers;
        let [busy, mean_in_service] = self.backend.as_ref()?.workers.means(self.now);
        Some(ServiceReport {
            counts,
            utilization: workers.map(|workers| busy / f64::from(workers)),
            latency_ms: self.metrics.response_time.percentiles(counts.served),
            mean_latency_ms: self.metrics.response_nanos as f64 / 1e6 / counts.served.max(1) as f64,
            mean_in_service,
        })
    }

    fn group_reports(&self) -> Vec<GroupReport> {
        let groups = self.scenario.groups.iter().zip(&self.metrics.groups);
        let reports = groups.enumerate().map(|(index, (group, metrics))| {
            let Tally { counts, retries, .. } = metrics.tally;
            let holders = self.members(index).filter(|_| group.holds_back());
            let held: u64 = holders.map(|client| self.pool.held_back(client, self.now)).sum();
            // Its own bucket tells such a client that no wait will do.
            let hopeless =
                group.retry == Retry::ClientBucket && self.too_small_for(index).is_some();
            let gave_up = metrics.gave_up + metrics.never_sent + if hopeless { held } else { 0 };
            let (requests, succeeded) =
                (counts.total() - retries + held + metrics.never_sent, metrics.succeeded);
            // A pool has all its work from the start.
            let requests = group.in_flight.and(group.total_requests()).unwrap_or(requests);
            let is_finished = group.total_requests() == Some(succeeded + gave_up);
            GroupReport {
                name: group.name.clone(),
                clients: group.count,
                path: group.path.clone(),
                retry: group.retry.id().into(),
                totals: totals(&metrics.tally),
                requests,
                succeeded,
                gave_up,
                waiting: requests - succeeded - gave_up,
                finished_s: is_finished.then(|| metrics.last_ended.seconds()),
                success_rate: share(succeeded, requests),
                attempts_per_success: share(counts.total(), succeeded),
                time_to_success_ms: metrics.time_to_success.percentiles(succeeded),
            }
        });
        reports.collect()
    }

    fn limit_reports(&self) -> Vec<LimitReport> {
        let (policy, metrics) = (&self.scenario.policy, &self.metrics);
        let groups = self.pool.groups.iter().zip(&metrics.groups);
        let met = policy
            .requests_by_limit(groups.map(|(plan, of)| (plan.route, of.tally.counts.total())));
        let reports = policy.limits().iter().enumerate().map(|(index, limit)| LimitReport {
            name: limit.name.clone(),
            role: limit.role,
            in_words: policy.limit_in_words(index),
            sent: met[index],
            delayed: metrics.limits[index].counts[Outcome::Delayed],
            rejected: metrics.limits[index].counts[Outcome::Rejected],
            would_reject: metrics.limits[index].would_reject,
            live_buckets: metrics.usage[index].buckets,
            bucket_bytes: metrics.usage[index].bytes,
        });
        reports.collect()
    }

    fn most_rejected(&self) -> Vec<ClientReport> {
        let clients = &self.pool.clients;
        let report = |client: u32| ClientReport {
            name: self.client_name(client),
            sent: clients[client as usize].sent.into(),
            rejected: clients[client as usize].rejected.into(),
            would_reject: clients[client as usize].would_reject.into(),
        };
        top(clients.iter().map(|client| client.rejected + client.would_reject), MOST_REJECTED)
            .into_iter()
            .map(report)
            .collect()
    }

    fn cluster_report(&self, cluster: &ClusterState, total: &Tally) -> ClusterReport {
        let bins = self.metrics.closed.iter().chain([&self.metrics.open]);
        let (passed, ideal_passed) =
            (total.counts.passed(), bins.map(|bin| bin.ideal_passed).sum());
        let nodes = cluster.nodes().zip(1..).map(|(node, number)| NodeReport {
            name: format!("node {number}"),
            sent: node.counts.total(),
            accepted: node.counts[Outcome::Accepted],
            delayed: node.counts[Outcome::Delayed],
            rejected: node.counts[Outcome::Rejected],
        });
        let excess = self.metrics.over_limit.max(passed.saturating_sub(ideal_passed));
        ClusterReport {
            passed,
            ideal_passed,
            excess,
            shortfall: ideal_passed - (passed - excess),
            latency_ms: self.metrics.latency.percentiles(total.counts.total()),
            incidents: cluster.incidents(),
            nodes: nodes.collect(),
        }
    }
}

fn totals(tally: &Tally) -> RunTotals {
    let Tally { counts, would_reject, retries } = *tally;
    RunTotals {
        sent: counts.total(),
        accepted: counts[Outcome::Accepted],
        delayed: counts[Outcome::Delayed],
        rejected: counts[Outcome::Rejected],
        would_reject,
        retries,
        rejection_rate: share(counts[Outcome::Rejected], counts.total()).unwrap_or(0.0),
    }
}
