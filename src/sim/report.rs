//! The results of a run, as `simulate` returns them and as they download.

use std::ops::Add;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::cluster::Incidents;
pub use super::quantiles::Percentiles;

use crate::policy::LimitRole;
use crate::report::CsvWriter;

/// The result of a simulation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Simulation"))]
pub struct SimulationReport {
    #[serde(flatten)]
    pub totals: RunTotals,
    /// What happened, in a plain sentence or two.
    pub summary: String,
    /// A sentence on each route that no request can reach.
    pub warnings: Vec<String>,
    /// For a run until done: how long it took or, before its end, the time that the timeline has room for.
    pub duration_s: f64,
    pub elapsed_s: f64,
    /// What queues and the store added to the requests that passed.
    pub delay_ms: Percentiles,
    /// Buckets that aren't full, and so are kept.
    pub live_buckets: u64,
    pub bucket_bytes: u64,
    pub peak_buckets: u64,
    pub peak_bucket_bytes: u64,
    pub cluster: Option<ClusterReport>,
    pub service: Option<ServiceReport>,
    pub groups: Vec<GroupReport>,
    /// Numbered as the policy's.
    pub limits: Vec<LimitReport>,
    pub most_rejected: Vec<ClientReport>,
    /// The width of each bin of the timeline; the run's end may cut the last one short.
    pub bin_s: f64,
    pub timeline: Vec<BinReport>,
}

/// `sent` is the sum of the three outcomes, and includes `retries`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "RunTotals"))]
pub struct RunTotals {
    pub sent: u64,
    pub accepted: u64,
    pub delayed: u64,
    pub rejected: u64,
    /// Those that passed only because a limit is a dry run.
    pub would_reject: u64,
    pub retries: u64,
    /// From 0 to 1.
    pub rejection_rate: f64,
}

/// What became of one group of clients.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GroupReport {
    pub name: String,
    pub clients: u32,
    pub path: String,
    pub retry: String,
    #[serde(flatten)]
    pub totals: RunTotals,
    /// All that it wanted to send: the sum of the next three.
    pub requests: u64,
    pub succeeded: u64,
    pub gave_up: u64,
    /// Those that are held back, or wait for a retry or for the service.
    pub waiting: u64,
    /// When the last of its `requests` ended, unless any is left.
    pub finished_s: Option<f64>,
    pub success_rate: Option<f64>,
    pub attempts_per_success: Option<f64>,
    /// From when the client wanted to send, so it includes the time that it held back.
    pub time_to_success_ms: Percentiles,
}

/// What one limit did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LimitReport {
    pub name: String,
    pub role: LimitRole,
    pub in_words: String,
    /// The requests that it applies to.
    pub sent: u64,
    /// Those that it delayed longest.
    pub delayed: u64,
    /// Those that it was the first to refuse.
    pub rejected: u64,
    pub would_reject: u64,
    pub live_buckets: u64,
    pub bucket_bytes: u64,
}

/// One of the clients that are most rejected, or would be if no limit were a dry run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ClientReport {
    pub name: String,
    pub sent: u64,
    pub rejected: u64,
    pub would_reject: u64,
}

/// One step of the timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BinReport {
    /// When it starts.
    pub at_s: f64,
    #[serde(flatten)]
    pub totals: RunTotals,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub ideal_passed: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub service: Option<ServiceBin>,
    pub live_buckets: u64,
    pub bucket_bytes: u64,
}

/// What became of the attempts that passed. Each is at most one of the first three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ServiceCounts {
    /// Responses that came in time.
    pub served: u64,
    /// Those that found the queue full.
    pub dropped: u64,
    pub timed_out: u64,
    /// Those that timed out, and whose work the service then finished.
    pub wasted: u64,
}

impl Add for ServiceCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            served: self.served + other.served,
            dropped: self.dropped + other.dropped,
            timed_out: self.timed_out + other.timed_out,
            wasted: self.wasted + other.wasted,
        }
    }
}

/// How the service did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ServiceReport {
    #[serde(flatten)]
    pub counts: ServiceCounts,
    /// The share of the workers' time in which they were busy, where their number is bounded.
    pub utilization: Option<f64>,
    /// Of those that were served, from sending.
    pub latency_ms: Percentiles,
    pub mean_latency_ms: f64,
    /// The requests that were at work or in the queue, on average.
    pub mean_in_service: f64,
}

/// The service in one step of the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ServiceBin {
    #[serde(flatten)]
    pub counts: ServiceCounts,
    pub p99_latency_ms: f64,
}

/// How a cluster did, beside one ideal limiter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ClusterReport {
    pub passed: u64,
    /// What one limiter with no latency and no faults lets pass of the same requests.
    pub ideal_passed: u64,
    /// Those that passed beyond the limits.
    pub excess: u64,
    /// How many more the ideal limiter passes than were passed within the limits.
    pub shortfall: u64,
    /// The time that each request spent waiting for the store.
    pub latency_ms: Percentiles,
    #[serde(flatten)]
    pub incidents: Incidents,
    pub nodes: Vec<NodeReport>,
}

/// The requests that one node answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NodeReport {
    pub name: String,
    pub sent: u64,
    pub accepted: u64,
    pub delayed: u64,
    pub rejected: u64,
}

pub(super) fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl RunTotals {
    /// Accepted or delayed.
    pub fn passed(&self) -> u64 {
        self.accepted + self.delayed
    }
}

impl SimulationReport {
    /// As indented JSON.
    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    /// One table. Its first column says which part of the report a row is of.
    pub fn csv(&self) -> String {
        let mut rows = Vec::new();
        flatten("run", &serde_json::to_value(self).unwrap_or_default(), &mut rows);
        let mut columns = vec!["section", "name", "at_s"];
        for name in rows.iter().flat_map(Map::keys) {
            if !columns.contains(&name.as_str()) {
                columns.push(name);
            }
        }
        let mut csv = CsvWriter::new(columns.iter().copied());
        for row in &rows {
            csv.row(columns.iter().map(|&column| match row.get(column) {
                None | Some(Value::Null) => String::new(),
                Some(Value::String(text)) => text.clone(),
                Some(number) => number.to_string(),
            }));
        }
        csv.finish()
    }

    /// A figure of the groups, summed over them.
    pub(crate) fn of_all_groups(&self, figure: fn(&GroupReport) -> u64) -> u64 {
        self.groups.iter().map(figure).sum()
    }
}

/// Adds a row for `value`, then rows for the parts in it. Percentiles become columns of its own.
fn flatten(section: &str, value: &Value, rows: &mut Vec<Map<String, Value>>) {
    let own = rows.len();
    rows.push(Map::from_iter([("section".into(), section.into())]));
    for (name, field) in value.as_object().into_iter().flatten() {
        match field {
            Value::Array(items) => items.iter().for_each(|item| flatten(name, item, rows)),
            Value::Object(parts) if name.ends_with("_ms") => {
                let parts =
                    parts.iter().map(|(part, value)| (format!("{name}_{part}"), value.clone()));
                rows[own].extend(parts);
            }
            Value::Object(parts) if section == "timeline" => rows[own].extend(parts.clone()),
            Value::Object(_) => flatten(name, field, rows),
            Value::Null => {}
            _ => drop(rows[own].insert(name.clone(), field.clone())),
        }
    }
}
