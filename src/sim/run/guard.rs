//! Keeps a run within a browser's memory and a person's patience.

use super::{Backend, Deployment, Run};
use crate::limiter::number::grouped;
use crate::limiter::{Invalid, Time};
use crate::policy::Enforcer;
use crate::sim::MAX_REQUESTS;
use crate::sim::clients::Attempt;
use crate::sim::estimate::{least_attempts, least_backlog, least_bytes};

const MAX_MEGABYTES: u64 = 500;
/// A waiting retry, with its place in the slab and in the queue.
const RETRY_BYTES: u64 = size_of::<Attempt>() as u64 + 24;
/// How many limits are consulted between two checks.
const BETWEEN_CHECKS: u64 = 1 << 19;
/// A request that is refused so often at one instant has tried every node.
const HOPELESS: u32 = 2048;

/// So many attempts at one instant are more than all pools together can start with.
const STANDSTILL: u64 = 2_000_000;

pub(super) fn too_long() -> Invalid {
    Invalid::new(
        "the run is not done within the limit of 100 years; lower the requests, or raise the limit",
    )
}

impl Run {
    /// Refuses what the scenario itself shows to be too large.
    pub(super) fn check_scenario(&mut self) {
        let groups = || self.scenario.groups.iter();
        let bytes = groups().map(|group| least_bytes(&self.scenario, group)).fold(0.0, f64::max);
        let attempts: f64 = groups().map(|group| least_attempts(&self.scenario, group)).sum();
        let backlog = (least_backlog(&self.scenario) * Backend::CALL_BYTES as f64) as u64;
        self.check("the run would go", (bytes as u64).max(backlog), backlog, attempts as u64);
    }

    /// Checks the run as it is about to send `attempt`, and plans the next check.
    #[cold]
    pub(super) fn within_limits(&mut self, now: Time, attempt: Attempt) -> bool {
        let mut bytes = self.bytes();
        if bytes > MAX_MEGABYTES * 1_000_000 {
            self.sweep();
            self.pool.copies.iter_mut().for_each(|copies| copies.sweep(self.now));
            bytes = self.bytes();
        }
        // Time stands still between such attempts, so the rest of them will be refused too.
        let stuck = attempt.number > HOPELESS && attempt.wanted == now;
        let rest = if stuck {
            self.pool.group_of(attempt.client).max_attempts - attempt.number
        } else {
            0
        };
        let when = format!("after {}, the run is", self.now.elapsed());
        let backlog = self.backend.as_ref().map_or(0, Backend::bytes);
        self.check(&when, bytes, backlog, self.sent + 1 + u64::from(rest));
        if self.checked.0 != now {
            self.checked = (now, self.sent);
        }
        let group = &self.scenario.groups[self.pool.group(attempt.client)];
        if self.sent - self.checked.1 > STANDSTILL
            && group.in_flight.is_some()
            && group.requests.is_none()
        {
            let problem = format!(
                "starts requests without end at {}, as each ends at once; give it requests, a service, or a retry that waits",
                now.elapsed()
            );
            self.failure = Some(Invalid::value(&group.name, &problem));
        }
        self.next_check = MAX_REQUESTS.min(self.sent + BETWEEN_CHECKS / self.limits_met());
        self.failure.is_none()
    }

    /// All that the run holds that can grow large.
    fn bytes(&self) -> u64 {
        let buckets = match &self.deployment {
            Deployment::Alone(enforcer) => enforcer.bytes(),
            Deployment::Cluster(cluster) => cluster.bytes(),
        };
        let pending = self.pending_requests.iter().map(|(_, request)| request.bytes());
        buckets
            + self.pool.copies.as_ref().map_or(0, Enforcer::bytes)
            + self.retries.len() as u64 * RETRY_BYTES
            + pending.sum::<u64>()
            + self.backend.as_ref().map_or(0, Backend::bytes)
    }

    /// `backlog` is the part of `bytes` that is at the service.
    fn check(&mut self, when: &str, bytes: u64, backlog: u64, attempts: u64) {
        let limit = if bytes > MAX_MEGABYTES * 1_000_000 && backlog > bytes / 2 {
            format!(
                "{MAX_MEGABYTES} MB in the service's queue, which grows faster than it is served; bound \
                 it with queue, add workers or a limit, or lower the traffic"
            )
        } else if bytes > MAX_MEGABYTES * 1_000_000 {
            format!(
                "{MAX_MEGABYTES} MB in buckets, sliding logs and waiting requests; lower the \
                 clients, traffic, layers, latency or duration"
            )
        } else if attempts > MAX_REQUESTS {
            format!(
                "{} requests, retries included; lower max_attempts, the traffic or the duration",
                grouped(MAX_REQUESTS)
            )
        } else {
            return;
        };
        self.failure = Some(Invalid::new(format!("{when} above the limit of {limit}")));
    }
}
