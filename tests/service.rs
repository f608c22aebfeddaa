//! The service behind the gate, held against queueing theory and against cases worked by hand.

use ratelab::config::export::{Addresses, nginx};
use ratelab::config::{
    convert, presets, read_policy, read_scenario, write_policy, written_numbers,
};
use ratelab::forms::range::{RANGE_GOALS, range_values};
use ratelab::jobs::{Job, JobContext, RangePoint, Step, TryRange};
use ratelab::limiter::{Outcome, Span, Time};
use ratelab::policy::HeaderForm;
use ratelab::replay::{FieldMapping, Log, Replay};
use ratelab::sim::observer::{Sampling, Unserved};
use ratelab::sim::random::Random;
use ratelab::sim::report::{ServiceCounts, ServiceReport};
use ratelab::sim::{Run, SimulationReport, simulate};

fn run(text: &str) -> SimulationReport {
    simulate(read_scenario(text).unwrap_or_else(|error| panic!("{error}\n{text}"))).unwrap()
}

fn service(report: &SimulationReport) -> &ServiceReport {
    report.service.as_ref().unwrap()
}

/// About 200,000 Poisson arrivals, `rate` a second.
fn poisson(limiter: &str, service: &str, rate: u32) -> SimulationReport {
    run(&format!(
        "rate_limiter: {limiter}\nservice: {service}\nclients: [{{ traffic_rate: {rate} }}]\nduration: {}s",
        200_000 / rate
    ))
}

#[track_caller]
fn assert_near(measured: f64, expected: f64, tolerance: f64) {
    assert!((measured / expected - 1.0).abs() < tolerance, "{measured}, not {expected}");
}

fn erlang_b(servers: u32, load: f64) -> f64 {
    (1..=servers).fold(1.0, |blocked, n| load * blocked / (f64::from(n) + load * blocked))
}

#[test]
fn drops_and_concurrency_limits_follow_erlang_b_whatever_the_service_time() {
    for time in ["{ mean: 100ms }", "100ms", "[50ms, 150ms]"] {
        let dropping = poisson("{}", &format!("{{ workers: 10, queue: 0, time: {time} }}"), 90);
        assert_near(
            service(&dropping).counts.dropped as f64 / dropping.totals.sent as f64,
            erlang_b(10, 9.0),
            0.03,
        );
        let limited =
            poisson("{ default: { concurrency: 10 } }", &format!("{{ time: {time} }}"), 90);
        assert_eq!(limited.totals.rejected, service(&dropping).counts.dropped);
    }
}

#[test]
fn one_worker_is_an_mm1_queue() {
    // The time in the system is exponential, with a rate of 100 − 70 a second.
    let report = poisson("{}", "{ workers: 1, time: { mean: 10ms } }", 70);
    let ServiceReport { utilization, latency_ms, mean_latency_ms, .. } = *service(&report);
    assert_near(mean_latency_ms, 1000.0 / 30.0, 0.04);
    assert_near(latency_ms.p50, 2f64.ln() * 1000.0 / 30.0, 0.04);
    assert_near(latency_ms.p99, 100f64.ln() * 1000.0 / 30.0, 0.08);
    assert_near(utilization.unwrap(), 0.7, 0.01);
}

#[test]
fn waits_follow_erlang_c_and_littles_law() {
    let report = poisson("{}", "{ workers: 8, time: { mean: 50ms } }", 120);
    let blocked = erlang_b(8, 6.0);
    let waits = blocked / (1.0 - 0.75 * (1.0 - blocked));
    let service = service(&report);
    assert_near(service.mean_latency_ms - 50.0, waits * 1000.0 / (160.0 - 120.0), 0.1);
    let throughput = service.counts.served as f64 / report.duration_s;
    assert_near(service.mean_in_service, throughput * service.mean_latency_ms / 1000.0, 0.001);
}

#[test]
fn a_timeout_wastes_the_work_and_a_full_queue_drops() {
    // Of five at once, two are answered by 2 s, two are finished too late, and one finds no room.
    let report = run("rate_limiter: {}\nservice: { workers: 1, time: 1s, queue: 3 }
clients: [{ in_flight: 5, requests: 5, timeout: 2s }]\nduration: 10s");
    assert_eq!(
        service(&report).counts,
        ServiceCounts { served: 2, dropped: 1, timed_out: 2, wasted: 2 }
    );
    assert_eq!(
        (service(&report).utilization, service(&report).latency_ms.p99),
        (Some(0.4), 2000.0)
    );
    let group = &report.groups[0];
    assert_eq!(
        (group.succeeded, group.gave_up, group.waiting, group.finished_s),
        (2, 3, 0, Some(2.0))
    );
}

#[test]
fn a_sampled_request_shows_what_its_client_saw() {
    let text = "rate_limiter: {}\nservice: { workers: 1, time: 1s, queue: 1 }
clients: [{ in_flight: 3, requests: 3, timeout: 1s }]";
    let mut run = Run::new(read_scenario(text).unwrap()).watched(Sampling::default());
    run.advance_to(Time::NEVER).unwrap();
    let samples = run.observer().unwrap().requests(Outcome::Accepted).iter();
    let seen = samples
        .map(|sample| (sample.unserved, run.response(sample, HeaderForm::XRateLimit).status));
    assert_eq!(
        Vec::from_iter(seen),
        [(None, 200), (Some(Unserved::TimedOut), 200), (Some(Unserved::Dropped), 503)]
    );
}

#[test]
fn a_drop_is_retried_after_a_second() {
    let report = run("rate_limiter: {}\nservice: { workers: 1, time: 100ms, queue: 0 }
clients: [{ in_flight: 2, requests: 2, retry: retry-after }]\nduration: done");
    assert_eq!((report.duration_s, report.totals.retries, report.groups[0].succeeded), (1.1, 1, 2));
}

#[test]
fn a_pool_takes_its_work_divided_by_its_workers() {
    let text = |duration| {
        format!(
            "rate_limiter: {{}}\nservice: {{ time: 2s }}\nclients: [{{ count: 2, in_flight: 4, requests: 1000 }}]\nduration: {duration}"
        )
    };
    let done = run(&text("done"));
    assert_eq!(
        (done.duration_s, done.elapsed_s, done.groups[0].finished_s),
        (500.0, 500.0, Some(500.0))
    );
    assert!(done.summary.contains("done in 8 min 20 s"), "{}", done.summary);
    let cut = &run(&text("101s")).groups[0];
    assert_eq!((cut.requests, cut.succeeded, cut.waiting, cut.finished_s), (2000, 400, 1600, None));
}

#[test]
fn a_dry_run_counts_what_the_limit_would_reject() {
    let limited = |enforce| {
        poisson(
            &format!("{{ default: {{ concurrency: 3, enforce: {enforce} }} }}"),
            "{ time: 30ms }",
            100,
        )
        .totals
    };
    assert_eq!(limited(false).would_reject, limited(true).rejected);
}

#[test]
fn each_node_counts_its_own_places_unless_the_store_does() {
    let passed = |store| {
        let report = run(&format!("rate_limiter: {{ default: {{ concurrency: 2 }} }}\nservice: {{ time: 1s }}
clients: [{{ traffic: steady, traffic_rate: 300 }}]\ncluster: {{ nodes: 3, store: {store}, latency: 0s }}\nduration: 10s"));
        report.cluster.map(|cluster| (cluster.passed, cluster.ideal_passed)).unwrap()
    };
    assert_eq!([passed("local"), passed("lua")], [(60, 20), (20, 20)]);
}

#[test]
fn every_request_is_accounted_for_however_the_run_is_cut() {
    let mut random = Random::new(7, 0);
    let mut pick = |choices: &[&'static str]| choices[random.below(choices.len() as u64) as usize];
    for _ in 0..300 {
        let text = format!(
            "rate_limiter: {{ default: {} }}\nservice: {{ time: {}{} }}\nclients: [{{ count: 3, {}, requests: 40, retry: {}{}, cost: {} }}]\nduration: {}\n{}",
            pick(&[
                "{ concurrency: 4, key: global }",
                "{ rate: 20, burst: 3, max_wait: 400ms }",
                "[{ concurrency: 2 }, { rate: 30, burst: 3 }]",
                "{ limiter: nestjs-throttler, limit: 20, window: 1s }"
            ]),
            pick(&["0s", "80ms", "{ mean: 150ms }"]),
            pick(&["", ", workers: 2", ", workers: 3, queue: 2"]),
            pick(&["in_flight: 4", "traffic_rate: 25", "traffic: ramp, traffic_rate: 9"]),
            pick(&["none", "immediate", "retry-after", "backoff-jitter", "paced", "client-bucket"]),
            pick(&["", ", timeout: 1ms", ", timeout: 200ms"]),
            pick(&["1", "[1, 4]", "5"]),
            pick(&["done", "3s"]),
            pick(&[
                "",
                "cluster: { nodes: 2, store: local, faults: [{ at: 1s, restart: 1 }] }",
                "cluster: { nodes: 2, store: lua, faults: [{ at: 1s, expire: all }] }"
            ]),
        );
        let whole = run(&text);
        let mut cut = Run::new(read_scenario(&text).unwrap());
        for step in 1..40 {
            cut.advance_to(Time::ZERO + Span::from_millis(step * 73)).unwrap();
            let state = cut.service().unwrap();
            assert!(
                state.busy_in_vain <= state.busy && state.waiting_in_vain <= state.waiting,
                "{text}"
            );
        }
        cut.advance_to(Time::NEVER).unwrap();
        assert_eq!(cut.report(), whole, "{text}");
        let (group, counts) = (&whole.groups[0], service(&whole).counts);
        assert_eq!(group.succeeded, counts.served, "{text}");
        assert!(counts.wasted <= counts.timed_out && group.waiting <= group.requests, "{text}");
        let in_bins: u64 =
            whole.timeline.iter().map(|bin| bin.service.unwrap().counts.served).sum();
        assert!(in_bins == counts.served && whole.timeline.len() <= 150, "{text}");
        if text.contains("done") {
            assert_eq!(
                counts.served + counts.dropped + counts.timed_out,
                whole.totals.passed(),
                "{text}"
            );
            assert_eq!(
                (group.requests, group.waiting, group.finished_s),
                (120, 0, Some(whole.duration_s)),
                "{text}"
            );
        }
    }
}

#[test]
fn what_cannot_run_is_refused_with_its_cause() {
    for (text, cause) in [
        ("rate_limiter: { default: { concurrency: 2 } }", "add a line like service:"),
        (
            "rate_limiter: { default: { concurrency: 2, rate: 5 } }",
            "can't stand beside concurrency",
        ),
        ("rate_limiter: {}\nservice: { workers: 2 }", "needs the time"),
        ("rate_limiter: {}\nservice: { workers: 100001, time: 1s }", "100,000"),
        ("rate_limiter: {}\nclients: [{}]\nduration: done", "needs requests"),
        ("rate_limiter: {}\nclients: [{ in_flight: 2, traffic: steady }]", "beside in_flight"),
        ("rate_limiter: {}\nclients: [{ in_flight: 2 }]", "without end"),
        (
            "rate_limiter: {}\nclients: [{ traffic_rate: 1/day, requests: 50000 }]\nduration: done",
            "100 years",
        ),
        (
            "rate_limiter: {}\nservice: { workers: 1, time: 1s }\nclients: [{ traffic_rate: 100000 }]\nduration: 1h",
            "the service's queue",
        ),
    ] {
        let scenario = read_scenario(text).map_err(|error| error.to_string());
        let error = scenario
            .and_then(|scenario| simulate(scenario).map_err(|error| error.to_string()))
            .unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_route_may_limit_concurrency_under_a_default_rate_and_the_reverse() {
    for text in [
        "rate_limiter: { default: { limiter: nginx, rate: 5, burst: 9, key: ip }, routes: { /a: { concurrency: 2 } } }",
        "rate_limiter: { default: { rate: 5, unit: tokens }, routes: { /a: { concurrency: 2, zone: z } } }",
        "rate_limiter: { default: { concurrency: 2, key: ip }, routes: { /a: { rate: 5 } } }",
    ] {
        let policy = read_policy(text).unwrap();
        assert_eq!(
            policy.limits().iter().filter(|limit| limit.concurrency() == Some(2)).count(),
            1
        );
        assert_eq!(
            write_policy(&read_policy(&write_policy(&policy)).unwrap()),
            write_policy(&policy)
        );
    }
}

const DOWNLOADS: &str = "time,ip,path,duration_ms
1700000000.0,a,/files/1,5000\n1700000001.0,a,/,3000\n1700000002.0,a,/files/2,100
1700000003.0,a,/,100\n1700000003.0,b,/files/3,100\n1700000005.0,a,/files/4,100\n";

fn rejected(log: &str, scenario: &str) -> Result<u64, String> {
    let log = Log::read(log.as_bytes(), FieldMapping::default()).unwrap();
    Replay::new(log, read_policy(scenario).unwrap())
        .map(|mut replay| replay.totals().rejected)
        .map_err(|error| error.to_string())
}

#[test]
fn replay_holds_a_place_for_the_logged_duration() {
    let limit = |places| format!("rate_limiter: {{ default: {{ concurrency: {places} }} }}");
    assert_eq!([1, 2, 3].map(|places| rejected(DOWNLOADS, &limit(places)).unwrap()), [3, 2, 0]);
    assert!(
        rejected("time,ip\n1700000000,a\n", &limit(1))
            .unwrap_err()
            .contains("the log has no duration")
    );
}

#[test]
fn limit_conn_is_converted_with_its_zone_and_exported_again() {
    let config = "limit_conn_zone $binary_remote_addr zone=addr:10m;
server { limit_conn addr 2; location / { } location /files/ { limit_conn addr 1; limit_conn_status 429; } }";
    let scenario = convert(config, None).unwrap().scenario;
    // The first download and the page count together, so the page at 3 s is refused too.
    assert_eq!(rejected(DOWNLOADS, &scenario), Ok(2));
    let policy = read_scenario(&scenario).unwrap().policy;
    let statuses = policy.limits().iter().map(|limit| (limit.concurrency(), limit.reply.status));
    assert!(
        statuses.clone().any(|it| it == (Some(1), 429))
            && statuses.clone().any(|it| it == (Some(2), 503))
    );
    let exported = nginx(&policy, Addresses::default()).text;
    assert_eq!(exported.matches("limit_conn_zone").count(), 1, "{exported}");
    assert_eq!(rejected(DOWNLOADS, &convert(&exported, None).unwrap().scenario), Ok(2));
}

fn ready(id: &str) -> &'static str {
    presets::find(id).unwrap().text
}

#[test]
fn retries_keep_the_service_down_after_a_spike_unless_it_has_a_limit() {
    let served_late = |id| {
        let report = run(ready(id));
        let late = report.timeline.iter().filter(|bin| bin.at_s >= 40.0);
        late.map(|bin| bin.service.unwrap().counts.served).sum::<u64>()
    };
    assert_eq!(served_late("spike"), 0);
    assert!(served_late("spike-limited") > 1300);
}

#[test]
fn a_concurrency_limit_catches_the_slow_dependency_that_a_rate_misses() {
    let (caught, missed) = (
        run(ready("slow-dependency")),
        run(&ready("slow-dependency").replace("enforce: true", "enforce: false")),
    );
    assert_eq!(missed.totals.rejected, 0);
    assert!(service(&caught).counts.served > 10 * service(&missed).counts.served);
}

fn try_range(text: &str, name: &str, ends: [&str; 2]) -> Vec<RangePoint> {
    let number =
        written_numbers(text).into_iter().find(|number| number.label.ends_with(name)).unwrap();
    let job = TryRange {
        scenario: text.into(),
        values: range_values(&number, ends).unwrap(),
        path: number.path,
    };
    let mut steps =
        job.start(&JobContext { files: Vec::new(), log: Default::default() }).ok().unwrap();
    loop {
        if let Step::Done(points) = steps(&[]).ok().unwrap() {
            return points;
        }
    }
}

#[test]
fn a_range_finds_the_fewest_workers_that_the_limit_keeps_busy() {
    // 200,000 tokens a minute at 600 each are 5.6 jobs a second, and each takes 3 s: 17 workers.
    let points = try_range(&ready("batch").replace("50000", "5000"), "in_flight", ["2", "32"]);
    let best = RANGE_GOALS[3].best(&points, 0.0).unwrap();
    assert!((17..=25).contains(&best.value.parse().unwrap()), "{points:?}");
    assert_near(best.finished_s.unwrap(), (5000.0 * 600.0 - 200_000.0) / 200_000.0 * 60.0, 0.03);
}

#[test]
fn a_range_finds_the_highest_rate_under_a_latency_and_names_a_value_that_cannot_run() {
    let text =
        "rate_limiter: { default: { rate: 50/s, burst: 2 } }\nservice: { workers: 1, time: 10ms }
clients: [{ traffic: steady, traffic_rate: 1000 }]\nduration: 20s";
    let points = try_range(text, "default › rate", ["0", "220/s"]);
    assert!(points[0].fault.is_some());
    assert_eq!(RANGE_GOALS[1].best(&points, 500.0).unwrap().value, "100/s");
}
