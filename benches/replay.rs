//! Reading and replaying a log natively.

mod support;

use std::hint::black_box;
use std::rc::Rc;

use ratelab::config::read_policy;
use ratelab::limiter::number::grouped;
use ratelab::replay::{FieldMapping, Log, Replay, sample};
use support::{best_of, row};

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
    let policy = read_policy("rate_limiter: { default: { rate: 1, burst: 5 } }").expect("a policy");
    let replay = || Replay::new(log.clone(), policy.clone()).expect("it has clients").report();

    let timings = [
        ("read and sorted", best_of(3, || drop(black_box(read())))),
        ("replayed on both readings", best_of(3, || drop(black_box(replay())))),
    ];
    for (work, seconds) in timings {
        let speed = format!("{:.1} M lines/s", requests as f64 / seconds / 1e6);
        row("replay", &format!("{} lines {work}", grouped(requests)), &speed, "", None);
    }
}
