//! Reading and replaying a log natively.

mod support;

use std::hint::black_box;
use std::rc::Rc;

use ratelab::config::read_policy;
use ratelab::limiter::number::grouped;
use ratelab::replay::{FieldMapping, Frontier, Goal, Log, Replay, sample};
use support::{best_of, row};

const POLICIES: [(&str, &str); 6] = [
    ("a token bucket", "default: { rate: 1, burst: 5 }"),
    ("express-rate-limit", "default: { limiter: express-rate-limit, limit: 100, window: 15min }"),
    ("nginx", "default: { limiter: nginx, rate: 1, burst: 5 }"),
    ("a sliding log", "default: { algorithm: sliding-log, limit: 100, window: 15min }"),
    ("a layer", "default: { rate: 1, burst: 5 }, layers: [{ key: global, rate: 20 }]"),
    (
        "routes",
        r"default: { rate: 1 }, routes: { POST /login: { rate: 1/min }, '~ \.(css|js)$': off }",
    ),
];

fn main() {
    // The sample's hour again and again, through a week, with other visitors each day.
    let hour = sample::generate();
    let text: String = (0..24 * 7)
        .map(|n| {
            hour.replace("03/Mar/2025:09", &format!("{:02}/Mar/2025:{:02}", 1 + n / 24, n % 24))
                .replace("192.0.2.", &format!("10.0.{}.", n / 24))
        })
        .collect();
    let read = || Log::read(text.as_bytes(), FieldMapping::default()).expect("the sample is a log");
    let log = Rc::new(read());
    let requests = log.summary().requests;
    let report = |work: &str, seconds: f64| {
        let speed =
            format!("{:.0} ms, {:.1} M lines/s", seconds * 1e3, requests as f64 / seconds / 1e6);
        row("replay", &format!("{} lines {work}", grouped(requests)), &speed, "", None);
    };
    report("read and sorted", best_of(3, || drop(black_box(read()))));
    for (name, limits) in POLICIES {
        let policy = read_policy(&format!("rate_limiter: {{ {limits} }}")).expect("a policy");
        let replay = || Replay::new(log.clone(), policy.clone()).expect("it has clients").report();
        report(&format!("replayed under {name}"), best_of(3, || drop(black_box(replay()))));
        if let Some(limit) = policy.plain_limit() {
            let search = || {
                Frontier::of_limit(&log, Goal::RejectAtMost(0.001), limit, &[])
                    .expect("a goal")
                    .count()
            };
            report(
                &format!("searched for the frontier of {name}"),
                best_of(3, || _ = black_box(search())),
            );
        }
    }
}
