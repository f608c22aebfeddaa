//! Whole scenarios on one node: clients, retries, metrics and what a picture is given.

use ratelab::config::read_scenario;
use ratelab::limiter::{Gauge, Outcome, Span, Time};
use ratelab::policy::HeaderForm;
use ratelab::sim::observer::Sampling;
use ratelab::sim::random::Random;
use ratelab::sim::{Retry, Run, SimulationReport, simulate};

const AT_ONCE: &str = "traffic: steady, traffic_rate: 1000000";

fn text(limit: &str, clients: &str, rest: &str) -> String {
    format!("rate_limiter: {{ default: {{ {limit} }} }}\nclients: [{{ {clients} }}]\n{rest}")
}

fn run(text: &str) -> SimulationReport {
    simulate(read_scenario(text).unwrap()).unwrap()
}

fn played(text: &str) -> Run {
    let mut run = Run::new(read_scenario(text).unwrap()).watched(Sampling::default());
    run.advance_to(Time::NEVER).unwrap();
    run
}

fn outcomes(report: &SimulationReport) -> [u64; 3] {
    [report.totals.accepted, report.totals.delayed, report.totals.rejected]
}

#[test]
fn a_burst_is_rejected_or_queued_and_the_same_spread_out_passes() {
    let hundred = format!("{AT_ONCE}, requests: 100");
    assert_eq!(outcomes(&run(&text("rate: 10, burst: 50", &hundred, ""))), [50, 0, 50]);
    let spread = text("rate: 10, burst: 50", "traffic: steady, traffic_rate: 10", "duration: 10");
    assert_eq!(outcomes(&run(&spread)), [100, 0, 0]);
    let queued = run(&text("rate: 10, burst: 50, max_wait: 5s", &hundred, ""));
    assert_eq!(outcomes(&queued), [50, 50, 0]);
    assert_eq!((queued.delay_ms.p50, queued.delay_ms.p99), (0.0, 4900.0));
}

#[test]
fn an_identity_that_is_set_is_shared_even_between_groups() {
    let class = "count: 15, traffic: steady, traffic_rate: 1";
    let passed =
        |clients: &str| run(&text("rate: 1, key: ip", clients, "duration: 10")).totals.passed();
    assert_eq!(passed(class), 150);
    assert!((9..=10).contains(&passed(&format!("{class}, ip: a"))));
    assert!((9..=10).contains(&passed(&format!("{class}, ip: a }}, {{ {class}, ip: a"))));
    assert!((18..=20).contains(&passed(&format!("{class}, ip: a }}, {{ {class}, ip: b"))));
}

#[test]
fn a_dry_run_counts_what_enforcing_would_reject() {
    let enforced = run(&text("rate: 5", "count: 3", ""));
    let dry = run(&text("rate: 5, enforce: false", "count: 3", ""));
    assert!(enforced.totals.rejected > 100);
    assert_eq!((dry.totals.rejected, dry.totals.would_reject), (0, enforced.totals.rejected));
}

#[test]
fn default_clients_make_every_route_and_layer_refuse() {
    let layered = "rate_limiter:
  default: { rate: 10, burst: 50 }
  routes: { /login: { rate: 5/min, burst: 5 }, /report: { limit: 1000, window: 1h } }
  layers:
    - { name: global, key: global, rate: 1000, burst: 2000 }
    - { name: tenant, key: tenant, rate: 100, burst: 200 }
    - { name: user, key: user, rate: 20, burst: 60 }";
    let only_layers = "rate_limiter: { layers: [{ key: global, rate: 50 }, { key: ip, rate: 5 }] }";
    let shipped =
        [include_str!("data/policies/default.yaml"), include_str!("data/policies/routes.yaml")];
    for text in [layered, only_layers].into_iter().chain(shipped) {
        for limit in run(text).limits {
            assert!(limit.rejected > 0 && limit.rejected < limit.sent, "{limit:?}");
        }
    }
}

/// When each attempt of one request was sent, in milliseconds, at a limit that stays empty.
fn attempt_times(retry: &str) -> Vec<u64> {
    let limit = "rate: 1/day, response: { body: { retry_after: 2 } }";
    let clients = format!("{AT_ONCE}, requests: 2, max_attempts: 4, retry: {retry}");
    let run = played(&text(limit, &clients, ""));
    let refused = run.observer().unwrap().requests(Outcome::Rejected);
    refused.iter().map(|sample| sample.sent.0 / 1_000_000).collect()
}

#[test]
fn each_retry_waits_as_it_says() {
    assert_eq!(attempt_times("none"), [0]);
    assert_eq!(attempt_times("immediate"), [0, 0, 0, 0]);
    assert_eq!(attempt_times("retry-after"), [0, 2000, 4000, 6000]);
    assert_eq!(attempt_times("backoff"), [0, 2000, 6000, 14_000]);
    let jittered = attempt_times("backoff-jitter");
    assert_eq!(jittered.len(), 4);
    for (pair, longest) in jittered.windows(2).zip([4000, 8000, 16_000]) {
        assert!((2001..=longest).contains(&(pair[1] - pair[0])), "{jittered:?}");
    }
}

#[test]
fn jitter_calms_a_storm() {
    let storm = |retry| {
        let clients = format!("{AT_ONCE}, count: 100, requests: 1, retry: {retry}");
        run(&text("rate: 20, burst: 5, key: global", &clients, "")).groups.remove(0)
    };
    let (together, jittered) = (storm("backoff"), storm("backoff-jitter"));
    assert!(together.succeeded < 50 && jittered.succeeded == 100);
    assert!(jittered.attempts_per_success.unwrap() < together.attempts_per_success.unwrap() / 3.0);
}

#[test]
fn clients_that_pace_themselves_are_never_refused_and_pay_in_time() {
    for retry in ["paced", "client-bucket"] {
        for limit in ["rate: 10, burst: 20", "algorithm: fixed-window, limit: 20, window: 2s"] {
            let report =
                run(&text(limit, &format!("count: 2, traffic_rate: 30, retry: {retry}"), ""));
            assert_eq!(report.totals.rejected, 0, "{retry} under {limit}");
            assert!((800..=1240).contains(&report.totals.accepted), "{retry}: {:?}", report.totals);
            assert!(report.groups[0].time_to_success_ms.p50 > 10_000.0);
        }
    }
}

#[test]
fn a_cost_that_never_fits_is_not_waited_for() {
    for retry in Retry::ALL {
        let clients = format!("{AT_ONCE}, requests: 1, cost: 6, retry: {}", retry.id());
        let sent = match retry {
            Retry::Immediate => 10,
            Retry::ClientBucket => 0,
            _ => 1,
        };
        assert_eq!(outcomes(&run(&text("rate: 5", &clients, ""))), [0, 0, sent], "{retry:?}");
    }
}

#[test]
fn slicing_and_watching_change_nothing_and_the_parts_add_up() {
    let groups = Retry::ALL.map(|retry| format!("count: 3, ip: a, retry: {}", retry.id()));
    for cluster in ["", "cluster: { nodes: 3, store: cas, faults: [{ at: 2s, outage: 1s }] }"] {
        let limit = "rate: 20, max_wait: 100ms, key: ip";
        let text = text(limit, &groups.join(" }, { "), &format!("duration: 5.01s\n{cluster}"));
        let whole = run(&text);
        let mut sliced = Run::new(read_scenario(&text).unwrap()).watched(Sampling::default());
        let mut random = Random::new(7, 0);
        while !sliced.is_finished() {
            let until = sliced.now() + Span::from_millis(random.below(40));
            sliced.advance(until, random.below(200)).unwrap();
        }
        assert_eq!(sliced.report(), whole);
        assert_eq!(serde_json::from_str::<SimulationReport>(&whole.json()).unwrap(), whole);
        assert_eq!(
            whole.timeline.iter().map(|bin| bin.totals.sent).sum::<u64>(),
            whole.totals.sent
        );
        assert_eq!(
            whole.groups.iter().map(|group| group.totals.sent).sum::<u64>(),
            whole.totals.sent
        );
        assert!(whole.most_rejected.is_sorted_by(|a, b| a.rejected >= b.rejected));
        assert_ne!(run(&format!("{text}\nseed: 2")).totals, whole.totals);
    }
}

#[test]
fn a_watched_request_has_its_response_and_record() {
    let clients = "name: class, count: 2, ip: 203.0.113.7, traffic: steady, traffic_rate: 2";
    let scenario = read_scenario(&text("rate: 1, burst: 2, key: ip", clients, "")).unwrap();
    let mut run = Run::new(scenario).watched(Sampling { per_second: 10, keep: 50 });
    run.advance_to(Time::from_millis(750)).unwrap();
    let refused = run.observer().unwrap().requests(Outcome::Rejected)[0];
    assert_eq!(
        (run.client_name(refused.client).as_str(), refused.decision.by),
        ("class #1", Some(0))
    );
    assert_eq!(run.response(&refused, HeaderForm::XRateLimit).header("Retry-After"), Some("1"));
    let record = run.record(&refused).unwrap();
    assert_eq!((record.client_id.as_str(), record.tokens), ("203.0.113.7", 0.25));
    assert_eq!(record.last_updated, "2026-01-01T00:00:00.250Z");
    assert_eq!(run.gauge(0, 1, 0), Gauge::Level { tokens: 0.75, capacity: 2 });
    run.advance_to(Time::NEVER).unwrap();
    assert_eq!(run.observer().unwrap().requests(Outcome::Rejected).len(), 50);
}

#[test]
fn live_buckets_follow_the_active_clients() {
    let report =
        run(&text("rate: 1, burst: 5", &format!("{AT_ONCE}, count: 500, requests: 3"), ""));
    assert_eq!((report.peak_buckets, report.live_buckets), (500, 0));
    assert!(report.peak_bucket_bytes >= 500 * 16);
}

#[test]
fn downloads_hold_the_results_and_no_formula() {
    let report = run(&text("rate: 1", "name: '=cmd();@x,\"y\"'", ""));
    let json: serde_json::Value = serde_json::from_str(&report.json()).unwrap();
    assert_eq!(json["rejected"], report.totals.rejected);
    let csv = report.csv();
    let rows: Vec<_> =
        csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
    assert!(csv.starts_with("section,name,at_s,sent,accepted,delayed,rejected,"));
    assert_eq!((&rows[0][0], &rows[0][3]), ("run", report.totals.sent.to_string().as_str()));
    assert_eq!((&rows[1][0], &rows[1][1]), ("groups", "'=cmd();'@x,\"y\""));
    assert_eq!(rows.iter().filter(|row| &row[0] == "timeline").count(), 120);
}

/// When each request that passed was sent, in milliseconds.
fn passing_times(limit: &str, clients: &str) -> Vec<u64> {
    let run = played(&text(limit, clients, ""));
    let passed = run.observer().unwrap().requests(Outcome::Accepted);
    passed.iter().map(|sample| sample.sent.0 / 1_000_000).collect()
}

#[test]
fn a_paced_client_spaces_requests_by_limit_over_remaining() {
    let clients = format!("{AT_ONCE}, requests: 7, retry: paced");
    // With 3 of 8 left it rests for 8/3 token intervals, and then has 4 left: half, so no rest.
    assert_eq!(passing_times("rate: 10, burst: 8", &clients), [0, 0, 0, 0, 0, 266, 266]);
    assert_eq!(passing_times("rate: 10, burst: 1", &clients), [0, 100, 200, 300, 400, 500, 600]);
}

#[test]
fn a_client_bucket_sends_at_the_first_moment_that_passes() {
    let clients = format!("{AT_ONCE}, requests: 5, cost: 2, retry: client-bucket");
    assert_eq!(passing_times("rate: 10, burst: 5", &clients), [0, 0, 100, 300, 500]);
}

#[test]
fn a_client_bucket_holds_its_retries_too() {
    // The two share one token a second. Each is refused now and then, and still sends once a second.
    let clients = "count: 2, traffic: steady, traffic_rate: 10, retry: client-bucket";
    let totals = run(&text("rate: 1, key: global", clients, "")).totals;
    assert_eq!((totals.sent, totals.accepted), (120, 60));
    assert!(totals.retries > 0);
}

#[test]
fn a_default_that_no_path_reaches_gets_no_client() {
    let report = run("rate_limiter: { default: { rate: 1 }, routes: { /: { rate: 2 } } }");
    assert_eq!(report.groups.iter().map(|group| &group.name).collect::<Vec<_>>(), ["/ client"]);
}

#[test]
fn members_of_a_group_are_staggered_evenly() {
    let clients = "count: 4, traffic: steady, traffic_rate: 1, requests: 2, start: 1s";
    let times = passing_times("rate: 10", clients);
    assert_eq!(times, [1000, 1250, 1500, 1750, 2000, 2250, 2500, 2750]);
}

#[test]
fn a_steady_group_at_exactly_its_shared_limit_is_neither_refused_nor_delayed() {
    for (count, each) in [(3, 1), (3, 7), (7, 10), (60, 1)] {
        for algorithm in ["token-bucket", "leaky-bucket"] {
            let rate = count * each;
            let limit = format!("algorithm: {algorithm}, rate: {rate}, burst: 1, key: global");
            let clients = format!("count: {count}, traffic: steady, traffic_rate: {each}");
            assert_eq!(outcomes(&run(&text(&limit, &clients, ""))), [60 * rate, 0, 0], "{limit}");
        }
    }
}

#[test]
fn a_ramp_keeps_its_mean_rate_however_few_requests_each_member_makes() {
    for (rate, wanted) in [("10/min", 10_000), ("2.5/min", 2500), ("6/h", 100)] {
        let clients = format!("count: 1000, traffic: ramp, traffic_rate: {rate}");
        let report = run(&text("rate: 10", &clients, ""));
        let first_half = report.timeline[..60].iter().map(|bin| bin.totals.sent).sum::<u64>();
        assert!(report.totals.sent.abs_diff(wanted) <= 1, "{rate}: {}", report.totals.sent);
        assert!(first_half.abs_diff(wanted / 4) <= 1, "{rate}: {first_half}");
    }
}

#[test]
fn a_group_reports_its_success_and_what_that_took() {
    // One passes at once, and one each second after that, until three attempts are used up.
    let clients = format!("{AT_ONCE}, requests: 4, retry: retry-after, max_attempts: 3");
    let report = run(&text("rate: 1", &clients, ""));
    let group = &report.groups[0];
    assert_eq!((report.totals.sent, report.totals.retries), (9, 5));
    assert_eq!((group.requests, group.succeeded, group.gave_up), (4, 3, 1));
    assert_eq!((group.success_rate, group.attempts_per_success), (Some(0.75), Some(3.0)));
    assert_eq!((group.time_to_success_ms.p50, group.time_to_success_ms.max), (1000.0, 2000.0));
}

#[test]
fn each_key_shares_buckets_as_it_says() {
    let group = |fields| format!("count: 2, {AT_ONCE}, requests: 1, {fields}");
    let clients = [
        group("ip: a, api_key: a, user: a, tenant: a, path: '/x?page=1'"),
        group("ip: a, api_key: b, user: a, tenant: a, path: '/x?page=2'"),
        group("ip: b, api_key: c, user: a, path: /y"),
        group("ip: b, api_key: d, user: b, path: /y"),
    ];
    for (key, buckets) in [
        ("client", 8),
        ("ip", 2),
        ("api_key", 4),
        ("user", 2),
        ("tenant", 5),
        ("user+endpoint", 3),
        ("endpoint", 2),
        ("global", 1),
    ] {
        let report = run(&text(&format!("rate: 1/h, key: {key}"), &clients.join(" }, { "), ""));
        assert_eq!((report.totals.accepted, report.live_buckets), (buckets, buckets), "{key}");
    }
}

#[test]
fn what_is_left_out_has_its_default() {
    let spelt_out = text(
        "algorithm: token-bucket, rate: 100/min, burst: 100, key: client, enforce: true",
        "count: 1, cost: 1, path: /, retry: none, max_attempts: 10, traffic: poisson, \
         traffic_rate: 150/min",
        "duration: 60s\nseed: 1",
    );
    assert_eq!(read_scenario(&text("rate: 100/min", "", "")), read_scenario(&spelt_out));
}

#[test]
fn a_run_stops_short_of_its_duration() {
    let sent = |duration: &str| {
        run(&text("rate: 1", "traffic: steady, traffic_rate: 1", duration)).totals.sent
    };
    assert_eq!((sent("duration: 10s"), sent("duration: 10.000000001s")), (10, 11));
}

#[test]
fn every_retry_rule_is_measured_against_all_that_the_client_wanted() {
    let with = |retry: Retry, traffic: &str| {
        let clients = format!("traffic: {traffic}, traffic_rate: 20, retry: {}", retry.id());
        run(&text("rate: 5, burst: 10", &clients, ""))
    };
    for traffic in ["steady", "poisson", "bursts", "ramp", "page-load", "window-edge"] {
        let wanted = with(Retry::None, traffic).totals.sent;
        for retry in Retry::ALL {
            let group = &with(retry, traffic).groups[0];
            assert_eq!(group.requests, wanted, "{traffic} {retry:?}");
            assert_eq!(group.succeeded + group.gave_up + group.waiting, wanted);
        }
    }
    let summary = with(Retry::Paced, "steady").summary;
    assert!(
        summary.ends_with("1,200: 305 (25.4%) succeeded, 0 gave up and 895 are still waiting.")
    );

    let told = "rate: 5, burst: 10, response: { body: { retry_after: 60 } }";
    let report = run(&text(told, "traffic: steady, traffic_rate: 20, retry: retry-after", ""));
    assert_eq!((report.totals.retries, report.groups[0].waiting), (0, 891));
    assert!(report.summary.contains("891 are still waiting"));
}

#[test]
fn steady_traffic_is_never_refused_by_a_limit_of_its_own_rate() {
    for (rate, count, seconds) in
        [(700, 1, 3600), (4500, 1, 60), (7, 1000, 60), (999_001, 1, 1), (3, 7001, 20)]
    {
        let limit = format!("rate: {}, burst: 1, key: global", rate * count);
        let clients = format!("traffic: steady, traffic_rate: {rate}, count: {count}");
        let totals = run(&text(&limit, &clients, &format!("duration: {seconds}"))).totals;
        let wanted = rate * count * seconds;
        assert_eq!(totals.rejected, 0, "{clients}");
        assert!((wanted - wanted / 1000..=wanted).contains(&totals.sent), "{clients}");
    }
}

#[test]
fn a_dry_run_names_the_clients_that_enforcing_would_reject() {
    let with = |enforce| run(&text(&format!("rate: 5, enforce: {enforce}"), "count: 20", ""));
    let (dry, enforced) = (with(false), with(true));
    let dry = dry.most_rejected.into_iter().map(|client| (client.name, client.would_reject));
    let enforced = enforced.most_rejected.into_iter().map(|client| (client.name, client.rejected));
    assert_eq!((dry.len(), Vec::from_iter(dry)), (10, Vec::from_iter(enforced)));
}

#[test]
fn stand_ins_overload_every_limit_with_a_bounded_number_of_requests() {
    let routes = |count| (0..count).map(|route| format!("/{route}: {{}}, ")).collect::<String>();
    for (limit, count) in [
        ("rate: 10000", 1000),
        ("rate: 10000", 10_000),
        ("rate: 10000, burst: 1", 1000),
        ("rate: 1000000", 0),
        ("limit: 1000000, window: 1day", 0),
    ] {
        let routes = routes(count);
        let scenario =
            format!("rate_limiter: {{ default: {{ {limit} }}, routes: {{ {routes} }} }}");
        let report = run(&scenario);
        assert!(report.limits.iter().all(|limit| limit.rejected > 0), "{limit} {count}");
        assert!(report.totals.sent < 10_100_000);
    }
}

#[test]
fn a_client_whose_cost_never_fits_its_own_bucket_gives_up_and_is_told_why() {
    let clients = "traffic: steady, traffic_rate: 1, cost: 20, retry: client-bucket";
    let report = run(&text("rate: 10", clients, ""));
    assert_eq!((report.groups[0].gave_up, report.groups[0].waiting), (60, 0));
    assert_eq!(
        report.summary,
        "Clients wanted to send 60 requests, and sent none. “group 1” has a cost of 20, but \
         “default” holds at most 10, so none of its requests can pass."
    );
}
