//! Whole scenarios, from their text to their report.

mod support;

use ratelab::config::read_scenario;
use ratelab::limiter::Time;
use ratelab::sim::Run;
use ratelab::sim::observer::Sampling;
use support::{best_of, row};

const ONE_LIMIT: &str = "rate_limiter: { default: { rate: 10, burst: 50 } }";
const QUEUE: &str = "rate_limiter: { default: { algorithm: leaky-bucket, rate: 10, burst: 50 } }";
const LAYERS: &str = "rate_limiter:
  default: { rate: 10, burst: 50 }
  layers: [{ key: global, rate: 9000 }, { key: user, rate: 12, burst: 60 }]";

const SERVICE: &str = "rate_limiter: { default: { rate: 10, burst: 50 } }
service: { workers: 500, time: { mean: 50ms }, queue: 1000 }";
const UNITS: &str = "rate_limiter: { default: [{ rate: 10 }, { rate: 400, unit: tokens }] }";

/// The requests in a run, and the seconds that it takes.
fn time(text: &str, watched: bool) -> (f64, f64) {
    let mut sent = 0;
    let seconds = best_of(3, || {
        let run = Run::new(read_scenario(text).unwrap());
        let mut run = if watched { run.watched(Sampling::default()) } else { run };
        run.advance_to(Time::NEVER).unwrap();
        sent = run.report().totals.sent;
    });
    (sent as f64, seconds)
}

fn main() {
    for (input, policy, clients, duration) in [
        ("1 client, 1 h", ONE_LIMIT, "count: 1", 3600),
        ("1,000 clients", ONE_LIMIT, "count: 1000", 60),
        ("1,000 clients, 10 min", ONE_LIMIT, "count: 1000", 600),
        ("10,000 clients", ONE_LIMIT, "count: 10000", 60),
        ("100,000 clients, 6 s", ONE_LIMIT, "count: 100000", 6),
        ("1,000 clients under their limit", ONE_LIMIT, "count: 1000, traffic_rate: 2", 300),
        ("1,000 clients in page loads", ONE_LIMIT, "count: 1000, traffic: page-load", 60),
        ("1,000 clients that back off", ONE_LIMIT, "count: 1000, retry: backoff-jitter", 60),
        ("1,000 paced clients", ONE_LIMIT, "count: 1000, retry: paced", 60),
        ("1,000 queued clients", QUEUE, "count: 1000", 60),
        ("1,000 clients, three limits", LAYERS, "count: 1000", 60),
        ("1,000 clients, a service that queues", SERVICE, "count: 1000, timeout: 2s", 60),
        ("1,000 clients, requests and tokens", UNITS, "count: 1000, cost: { tokens: [5, 90] }", 60),
    ] {
        let text = format!("{policy}\nclients: [{{ {clients} }}]\nduration: {duration}");
        let (sent, seconds) = time(&text, false);
        row("simulate", input, &format!("{:.1} M requests/s", sent / seconds / 1e6), "", None);
    }
    for store in ["local", "naive", "cas", "lua"] {
        let text = format!(
            "{LAYERS}\nclients: [{{ count: 1000, traffic_rate: 10 }}]\n\
             cluster: {{ nodes: 64, store: {store} }}\nduration: 20"
        );
        let result = format!("{:.1} ms for each second played", time(&text, true).1 * 1e3 / 20.0);
        row("watched cluster", &format!("64 nodes, {store}, 10,000 requests/s"), &result, "", None);
    }
}
