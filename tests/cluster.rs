//! A limiter on several nodes, beside one ideal limiter.

use ratelab::config::{fault_text, read_scenario};
use ratelab::limiter::{Outcome, Span, Time};
use ratelab::policy::HeaderForm;
use ratelab::sim::cluster::FaultKind;
use ratelab::sim::observer::Sampling;
use ratelab::sim::race::{RaceOutcome, StoreAction};
use ratelab::sim::report::ClusterReport;
use ratelab::sim::{Run, simulate};

const BUCKET: &str = "rate: 10, burst: 20";
const STEADY: &str = "traffic: steady, traffic_rate: 100";
const RUSH: &str = "traffic_rate: 2000";

fn start(limit: &str, clients: &str, cluster: &str) -> Run {
    let text = format!(
        "rate_limiter: {{ default: {{ {limit} }} }}\nclients: [{{ {clients} }}]\n\
         cluster: {{ nodes: 3, {cluster} }}\nduration: 10s"
    );
    Run::new(read_scenario(&text).unwrap()).watched(Sampling::default())
}

fn finish(limit: &str, clients: &str, cluster: &str) -> Run {
    let mut run = start(limit, clients, cluster);
    run.advance_to(Time::NEVER).unwrap();
    run
}

fn results(limit: &str, clients: &str, cluster: &str) -> ClusterReport {
    finish(limit, clients, cluster).report().cluster.unwrap()
}

#[test]
fn local_state_multiplies_the_limit_by_the_nodes_that_a_client_reaches() {
    let window = "algorithm: fixed-window, limit: 60, window: 60";
    for (balancer, passed) in [("round-robin", 180), ("random", 180), ("sticky", 60)] {
        let report = results(window, STEADY, &format!("store: local, balancer: {balancer}"));
        assert_eq!((report.passed, report.ideal_passed, report.excess), (passed, 60, passed - 60));
        assert_eq!(report.latency_ms.max, 0.0);
    }
}

#[test]
fn a_skewed_node_has_its_own_window_boundaries() {
    let window = "algorithm: fixed-window, limit: 10, window: 60";
    assert_eq!(results(window, STEADY, "store: local, skew: [0, -5s, 0]").passed, 40);
}

#[test]
fn without_latency_every_shared_store_is_the_ideal_limiter() {
    for store in ["naive", "cas", "lua"] {
        let report = results(BUCKET, RUSH, &format!("store: {store}, latency: 0"));
        assert_eq!((report.passed, report.ideal_passed), (119, 119), "{store}");
    }
}

#[test]
fn naive_loses_updates_cas_retries_and_lua_takes_one_trip() {
    let [naive, cas, lua] =
        ["naive", "cas", "lua"].map(|store| results(BUCKET, RUSH, &format!("store: {store}")));
    assert!(naive.excess > 300 && naive.incidents.lost_updates > 300, "{naive:?}");
    assert!(cas.passed <= 120 && cas.shortfall <= 1 && cas.incidents.conflicts > 300, "{cas:?}");
    assert!(cas.incidents.rejected_by_conflicts > 0 && cas.latency_ms.p99 > 10.0);
    assert!(lua.passed <= 120 && lua.shortfall <= 1, "{lua:?}");
    assert_eq!(lua.incidents.round_trips, lua.nodes.iter().map(|node| node.sent).sum::<u64>());
    assert!((4.9..=5.0).contains(&lua.latency_ms.p99));
}

#[test]
fn a_race_is_the_real_reads_and_writes() {
    let pair = "traffic: steady, traffic_rate: 1000, requests: 2";
    for (store, outcome, last) in [
        ("naive", RaceOutcome::LostUpdate, StoreAction::Write),
        ("cas", RaceOutcome::Conflict, StoreAction::Conflict),
    ] {
        let run = finish("rate: 1/h, burst: 5", pair, &format!("store: {store}, latency: 4ms"));
        let race = &run.observer().unwrap().races()[0];
        let steps = race.operations.iter();
        let steps: Vec<_> = steps
            .map(|step| (step.at.0 / 1_000_000, step.node, step.action, step.tokens.whole()))
            .collect();
        assert_eq!((race.outcome, race.rivals), (outcome, 1));
        assert_eq!(
            steps,
            [
                (2, 0, StoreAction::Read, 5),
                (3, 1, StoreAction::Read, 5),
                (6, 0, StoreAction::Write, 4),
                (7, 1, last, 4)
            ]
        );
    }
}

#[test]
fn a_slow_clock_grants_extra_unless_time_comes_from_the_store() {
    let skew = "skew: [0s, -5s, 0s]";
    assert!(results(BUCKET, STEADY, &format!("{skew}, clock: node")).excess > 500);
    assert!(results(BUCKET, STEADY, &format!("{skew}, clock: store")).excess <= 1);
}

#[test]
fn a_stamp_from_the_future_grants_too_few() {
    let clients = format!("cost: 20, traffic: steady, requests: 1 }}, {{ {STEADY}, start: 1s");
    let cluster = "balancer: sticky, clock: node, skew: [5s, 0s, 0s]";
    assert!(
        (49..=51)
            .contains(&results("rate: 10, burst: 20, key: global", &clients, cluster).shortfall)
    );
}

#[test]
fn an_outage_is_met_open_closed_or_with_a_share_of_the_limit() {
    let during = |mode| {
        let cluster = format!("on_outage: {mode}, faults: [{{ at: 2s, outage: 5s }}]");
        let report = finish("rate: 30, burst: 3", STEADY, &cluster).report();
        let bins = report.timeline.iter().filter(|bin| (2.5..6.5).contains(&bin.at_s));
        bins.map(|bin| bin.totals.passed()).sum::<u64>()
    };
    assert_eq!((during("open"), during("closed")), (400, 0));
    assert!((95..=121).contains(&during("local")));
    let run = finish(BUCKET, STEADY, "on_outage: closed, faults: [{ at: 0, outage: 1h }]");
    let refused = &run.observer().unwrap().requests(Outcome::Rejected)[0];
    assert_eq!(run.response(refused, HeaderForm::XRateLimit).status, 503);
    let dry = results(
        "rate: 1, enforce: false",
        STEADY,
        "on_outage: closed, faults: [{ at: 0, outage: 1h }]",
    );
    assert_eq!(dry.passed, 1000);
}

#[test]
fn a_cost_above_a_nodes_share_is_told_to_come_back_after_the_outage() {
    let outage = "on_outage: local, faults: [{ at: 0, outage: 2500ms }]";
    let client = |cost| format!("{STEADY}, requests: 1, cost: {cost}, retry: retry-after");
    for (cost, status, wait, attempts, passed) in [(7, 503, Some("1"), 4, 1), (21, 429, None, 1, 0)]
    {
        let run = finish(BUCKET, &client(cost), outage);
        let refused = &run.observer().unwrap().requests(Outcome::Rejected)[0];
        let response = run.response(refused, HeaderForm::XRateLimit);
        assert_eq!((response.status, response.header("Retry-After")), (status, wait));
        assert_eq!((run.counts().total(), run.counts().passed()), (attempts, passed));
    }
}

#[test]
fn a_restart_hands_out_a_full_bucket_unless_state_is_in_the_store() {
    let passed = |store, faults| {
        results("rate: 1/h, burst: 20", STEADY, &format!("store: {store}, faults: [{faults}]"))
            .passed
    };
    assert_eq!((passed("local", ""), passed("local", "{ at: 5s, restart: 2 }")), (60, 80));
    assert_eq!(passed("lua", "{ at: 5s, restart: 2 }"), 20);
    assert_eq!(passed("lua", "{ at: 5s, expire: all }"), 40);
}

#[test]
fn a_key_that_expires_before_its_bucket_refills_grants_extra() {
    assert_eq!(results("rate: 1/h, burst: 20", STEADY, "ttl: 2s").passed, 100);
    assert!(results(BUCKET, STEADY, "ttl: 2s").excess <= 1);
}

#[test]
fn a_fired_fault_is_the_same_as_a_scheduled_one() {
    for kind in [FaultKind::Outage(Span::SECOND), FaultKind::Restart(0), FaultKind::Expire] {
        for store in ["local", "naive"] {
            let mut clicked = start(BUCKET, STEADY, &format!("store: {store}"));
            clicked.advance_to(Time(3_210_000_001)).unwrap();
            clicked.fire(kind);
            clicked.advance_to(Time::NEVER).unwrap();
            let cluster = format!("store: {store}, faults: [{}]", fault_text(&clicked.faults()[0]));
            assert_eq!(clicked.report(), finish(BUCKET, STEADY, &cluster).report());
        }
    }
}

#[test]
fn layers_in_a_store_are_all_or_nothing_as_on_one_node() {
    let text = "rate_limiter:
  default: { rate: 5, max_wait: 300ms }
  routes: { /a: { rate: 2, enforce: false } }
  layers: [{ key: global, rate: 30 }]
clients: [{ count: 5, retry: backoff }, { count: 5, path: /a }]";
    let [alone, shared] = ["", "cluster: { nodes: 4, latency: 0 }"]
        .map(|cluster| simulate(read_scenario(&format!("{text}\n{cluster}")).unwrap()).unwrap());
    assert_eq!(alone.groups, shared.groups);
}

#[test]
fn the_balancer_spreads_requests_as_it_says() {
    let sent = |balancer| {
        let clients = format!("count: 2, {STEADY}, requests: 300");
        let nodes = results(BUCKET, &clients, &format!("balancer: {balancer}")).nodes;
        nodes.iter().map(|node| node.sent).collect::<Vec<_>>()
    };
    assert_eq!((sent("round-robin"), sent("sticky")), (vec![200; 3], vec![300, 300, 0]));
    let random = sent("random");
    assert!(random != [200; 3] && random.iter().all(|sent| (160..240).contains(sent)));
}

#[test]
fn cas_refuses_a_request_after_exactly_five_conflicts() {
    // Of requests that all read at once, one wins each round.
    let clients = "count: 8, traffic: steady, traffic_rate: 1000000, requests: 1";
    let report = results("rate: 100, key: global", clients, "store: cas, latency: 2ms");
    let incidents = report.incidents;
    assert_eq!((report.passed, report.shortfall, incidents.rejected_by_conflicts), (5, 3, 3));
    assert_eq!((incidents.conflicts, report.latency_ms.max), (7 + 6 + 5 + 4 + 3, 20.0));
}

#[test]
fn a_dry_run_causes_no_conflict_and_still_keeps_true_accounts() {
    let text = "rate_limiter:
  default: { rate: 10 }
  layers: [{ key: global, rate: 1/h, burst: 20, enforce: false }]
clients: [{ count: 50, traffic: steady, traffic_rate: 1000000, requests: 1 }]
cluster: { nodes: 3, store: cas }";
    let report = simulate(read_scenario(text).unwrap()).unwrap();
    assert_eq!((report.totals.accepted, report.totals.would_reject), (50, 30));
    let incidents = report.cluster.unwrap().incidents;
    assert_eq!((incidents.conflicts, incidents.lost_updates), (0, 0));
}

#[test]
fn the_ideal_limiter_is_the_same_run_without_a_cluster() {
    let text = "rate_limiter: { default: { rate: 10, key: global } }\nclients: [{ count: 9 }]";
    let [alone, troubled] = [
        "",
        "cluster: { nodes: 64, store: naive, on_outage: closed, faults: [{ at: 9s, outage: 30s }] }",
    ]
    .map(|cluster| simulate(read_scenario(&format!("{text}\n{cluster}")).unwrap()).unwrap());
    let ideal = troubled.timeline.iter().map(|bin| bin.ideal_passed);
    assert_eq!(ideal.sum::<Option<u64>>(), Some(alone.totals.passed()));
    let cluster = troubled.cluster.unwrap();
    assert_eq!(cluster.shortfall - cluster.excess, alone.totals.passed() - cluster.passed);
}

#[test]
fn too_many_and_too_few_do_not_cancel() {
    let closed = "latency: 15ms, on_outage: closed, faults: [{ at: 3s, outage: 5s }]";
    let atomic = results(BUCKET, STEADY, &format!("store: lua, {closed}"));
    assert_eq!((atomic.excess, atomic.shortfall), (0, 31));
    let report = finish(BUCKET, STEADY, &format!("store: naive, {closed}")).report();
    let ClusterReport { excess, shortfall, passed, ideal_passed, .. } = report.cluster.unwrap();
    assert!(
        excess > 50
            && (29..=31).contains(&shortfall)
            && passed + shortfall == ideal_passed + excess
    );
    assert!(
        report
            .summary
            .contains(&format!("{excess} too many at some times and {shortfall} too few"))
    );
}

#[test]
fn the_defaults_are_a_script_on_the_stores_clock_that_fails_open() {
    let spelt_out = "balancer: round-robin, store: lua, latency: [1ms, 5ms], clock: store, \
                     on_outage: open";
    assert_eq!(start(BUCKET, RUSH, "").scenario(), start(BUCKET, RUSH, spelt_out).scenario());
}

#[test]
fn requests_that_are_still_with_the_store_are_no_shortfall() {
    let mut run = start("rate: 5000", RUSH, "latency: 20ms");
    run.advance_to(Time::from_millis(50)).unwrap();
    let report = run.report().cluster.unwrap();
    assert!(report.passed > 0 && report.incidents.round_trips > report.passed);
    assert_eq!(report.ideal_passed, report.passed);
}
