//! What a scenario shows of its size before it runs. Each figure errs low, so that no run that
//! would fit is refused.

use super::cluster::{PendingRequest, StoreKind};
use super::traffic::Pattern;
use super::{ClientGroup, Retry, Scenario};
use crate::limiter::{Family, Span, TimestampLog, sliding_log};
use crate::policy::{BUCKET_OVERHEAD, Key, Limit};

/// The requests that a group is sure to want. Only even traffic can be told in advance.
fn sure_requests(scenario: &Scenario, group: &ClientGroup) -> f64 {
    let expected = group.expected_requests(scenario.duration) as f64;
    match group.traffic {
        Pattern::Steady => expected * 0.999,
        Pattern::Poisson => (expected - 5.0 * expected.sqrt()).max(0.0),
        _ => 0.0,
    }
}

fn limits<'a>(scenario: &'a Scenario, group: &ClientGroup) -> Vec<&'a Limit> {
    let policy = &scenario.policy;
    let met = policy.chain(group.route(policy)).map(|limit| &policy.limits()[limit]);
    met.filter(|limit| group.cost.charged_by(limit).least > 0 && limit.concurrency().is_none())
        .collect()
}

fn has_shared_store(scenario: &Scenario) -> bool {
    scenario.cluster.as_ref().is_some_and(|cluster| cluster.store != StoreKind::Local)
}

/// The memory that one group's requests come to hold.
pub fn least_bytes(scenario: &Scenario, group: &ClientGroup) -> f64 {
    let (limits, members) = (limits(scenario, group), f64::from(group.count));
    let cost = |limit: &Limit| group.cost.charged_by(limit);
    if limits.is_empty() || limits.iter().any(|limit| limit.never_passes(cost(limit).most)) {
        return 0.0;
    }
    let rate = group.rate.hertz();
    let seconds = sure_requests(scenario, group) / members / rate;
    let is_own = |key: Key| key.parts().iter().any(|&field| group.shared(field).is_none());
    let everyone: f64 = scenario.groups.iter().map(|group| f64::from(group.count)).sum();
    // A member passes at least as often as if it had to wait out its slowest limit after each pass.
    let waits = limits.iter().map(|limit| {
        cost(limit).most as f64 / limit.rate().hertz()
            * if is_own(limit.key) { 1.0 } else { everyone }
    });
    let passes = 1.0 / (1.0 / rate + waits.fold(0.0, f64::max));

    // A cluster has an ideal limiter and an auditor beside its own buckets.
    let enforcers = if scenario.cluster.is_some() { 3.0 } else { 1.0 };
    let copies = f64::from(group.retry == Retry::ClientBucket);
    let buckets = limits.iter().map(|limit| {
        // A window may reset soon after a request.
        let refill = cost(limit).least as f64 / limit.rate().hertz();
        let in_use = if limit.algorithm.family == Family::Window { refill / 2.0 } else { refill };
        let each = (limit.limiter().bytes() as u64 + BUCKET_OVERHEAD) as f64;
        let states = passes * in_use.min(seconds) * each;
        let is_log = *limit.algorithm == sliding_log::ALGORITHM;
        let logged = if is_log { limit.quota.window.seconds().min(seconds) } else { 0.0 };
        let log = passes * logged * TimestampLog::ENTRY_BYTES as f64;
        members
            * (log * (enforcers + copies)
                + states * (f64::from(is_own(limit.key)) * enforcers + copies))
    });

    let waits_for_store = has_shared_store(scenario) && !group.retry.holds_back();
    let cluster = scenario.cluster.as_ref().filter(|_| waits_for_store);
    let pending = cluster.map_or(0.0, |cluster| {
        let latency = cluster.latency[0].seconds();
        // A request holds copies of its records from half way through its round trip.
        let bytes =
            |wait: f64, records| wait.min(seconds) * PendingRequest::bytes_with(records) as f64;
        members * rate * bytes(latency, 0).max(bytes(latency / 2.0, limits.len()))
    });
    pending.max(buckets.sum())
}

/// The requests that are sure to be at the service together, where no limit turns any away.
pub fn least_backlog(scenario: &Scenario) -> f64 {
    let Some(service) = scenario.service.filter(|service| service.queue.is_none()) else {
        return 0.0;
    };
    let is_unlimited = |group: &&ClientGroup| {
        scenario.policy.chain(group.route(&scenario.policy)).next().is_none()
            && !group.retry.holds_back()
    };
    let backlog = |group: &ClientGroup| {
        let requests = sure_requests(scenario, group);
        let seconds = requests / f64::from(group.count) / group.rate.hertz();
        let served = service.workers.map_or(f64::INFINITY, f64::from) * seconds
            / service.time.mean().seconds();
        requests - 1.1 * served
    };
    scenario.groups.iter().filter(is_unlimited).map(backlog).fold(0.0, f64::max)
}

/// The attempts that one group makes. With no latency, an immediate retry is refused to the last.
pub fn least_attempts(scenario: &Scenario, group: &ClientGroup) -> f64 {
    if group.retry != Retry::Immediate || has_shared_store(scenario) {
        return 0.0;
    }
    // A fault can refill a bucket.
    let cluster = scenario.cluster.as_ref();
    let copies = cluster.map_or(1, |cluster| cluster.nodes * (cluster.faults.len() + 1)) as f64;
    let enforced = limits(scenario, group).into_iter().filter(|limit| limit.enforce);
    let most_passed = enforced.map(|limit| {
        let refilled = limit.rate().tokens_in(Span(scenario.duration.0 + limit.quota.max_wait.0));
        let tokens = refilled.approximate() + 2.0 * (limit.capacity() + 1) as f64;
        tokens * f64::from(group.count) * copies / group.cost.charged_by(limit).least as f64
    });
    let refused = sure_requests(scenario, group) - most_passed.fold(f64::INFINITY, f64::min);
    refused.max(0.0) * f64::from(group.max_attempts)
}
