//! Each ready scenario shows what its comment says, and so does the change that it suggests.

use std::collections::BTreeSet;

use ratelab::config::presets::{PRESETS, find};
use ratelab::config::{read_scenario, remove_field, set_field};
use ratelab::sim::report::ClusterReport;
use ratelab::sim::{Retry, SimulationReport, simulate};

/// An edit is a path with dots, and a value. An empty value removes the field.
fn varied(id: &str, edits: &[(&str, &str)]) -> SimulationReport {
    let edit = |text: String, &(path, value): &(&str, &str)| {
        let path: Vec<_> = path.split('.').collect();
        if value.is_empty() { remove_field(&text, &path) } else { set_field(&text, &path, value) }
            .unwrap()
    };
    let text = edits.iter().fold(find(id).unwrap().text.into(), edit);
    simulate(read_scenario(&text).unwrap()).unwrap()
}

fn run(id: &str) -> SimulationReport {
    varied(id, &[])
}

fn cluster(id: &str, edits: &[(&str, &str)]) -> ClusterReport {
    varied(id, edits).cluster.unwrap()
}

fn is_near_ideal(cluster: &ClusterReport) -> bool {
    cluster.excess + cluster.shortfall <= 2 + cluster.ideal_passed / 100
}

#[test]
fn every_file_is_listed_loads_and_has_a_title() {
    let name =
        |file: std::io::Result<std::fs::DirEntry>| file.unwrap().file_name().into_string().unwrap();
    let files: BTreeSet<_> = std::fs::read_dir("scenarios").unwrap().map(name).collect();
    assert_eq!(files, PRESETS.iter().map(|ready| format!("{}.yaml", ready.id)).collect());
    for ready in PRESETS {
        assert!(!read_scenario(ready.text).unwrap().clients_are_default, "{}", ready.id);
        assert_ne!(ready.title(), ready.id);
        let fits_editor = ready.text.lines().all(|line| line.chars().count() <= 48);
        assert!(fits_editor, "{}", ready.id);
    }
}

#[test]
fn policies() {
    let api = run("api");
    assert_eq!(api.groups[0].totals.rejected, 0);
    assert!(api.groups[1].totals.rejection_rate > 0.5 && api.groups[2].totals.delayed > 0);

    assert!(run("layers").limits.iter().all(|layer| layer.rejected > 20));

    let llm = run("llm-api");
    assert_eq!(
        Vec::from_iter(llm.limits.iter().map(|limit| limit.rejected > 0)),
        [true, true, false, false]
    );
    assert!(llm.groups[2].waiting > 0 && llm.groups[2].succeeded > 100);
    let rejecting =
        |id| Vec::from_iter(run(id).groups.iter().map(|group| group.totals.rejected > 0));
    assert_eq!(rejecting("login-attack"), [false, false, true, false]);
    assert_eq!(run("login-attack").groups[2].succeeded, 5);
    assert_eq!(rejecting("writes"), [false, true, true, false]);

    let dry = run("dry-run").totals;
    let enforced = varied("dry-run", &[("rate_limiter.layers.0.enforce", "true")]).totals;
    assert!(dry.rejected == 0 && dry.would_reject > 100);
    assert_eq!(enforced.rejected, dry.would_reject);

    let crowd = varied("crowd", &[("duration", "5s")]);
    assert_eq!(crowd.groups.iter().map(|group| group.clients).sum::<u32>(), 10_000);
    assert!((1000..5000).contains(&crowd.peak_buckets));
}

#[test]
fn a_burst_is_all_that_can_come_at_once() {
    let importer = run("small-burst").totals;
    assert_eq!((importer.sent, importer.accepted), (154, 149));

    let page = run("page-view").totals;
    assert_eq!((page.sent, page.accepted), (25, 5));
    assert_eq!(varied("page-view", &[("rate_limiter.default.burst", "25")]).totals.rejected, 0);

    let stalled = run("stalled-pages");
    assert!(stalled.totals.rejected == 0 && stalled.delay_ms.max > 13_000.0);
    let nodelay = varied("stalled-pages", &[("rate_limiter.default.algorithm", "token-bucket")]);
    assert_eq!(nodelay.totals.accepted, 15);

    assert_eq!(run("burst-plus-rate").totals.accepted, 5);
    let log = varied("burst-plus-rate", &[("rate_limiter.default.algorithm", "sliding-log")]);
    assert_eq!(log.totals.accepted, 3);
}

#[test]
fn a_shared_key_locks_people_out() {
    let class = run("classroom");
    assert!(class.groups[0].totals.rejection_rate > 0.7 && class.groups[1].totals.rejected == 0);
    assert!(
        varied("classroom", &[("rate_limiter.default.key", "user")]).totals.rejection_rate < 0.01
    );

    let newcomer = run("balancer-address").groups[1].totals;
    assert_eq!((newcomer.sent, newcomer.rejected), (1, 1));
    let trusted = varied("balancer-address", &[("clients.0.ip", ""), ("clients.1.ip", "")]);
    assert_eq!(trusted.totals.rejected, 0);
}

#[test]
fn retries() {
    let attempts = |report: &SimulationReport| report.groups[0].attempts_per_success.unwrap();
    let zero = run("retry-after-zero");
    let one =
        varied("retry-after-zero", &[("rate_limiter.default.response.body.retry_after", "1")]);
    assert!(attempts(&zero) > 3.0 * attempts(&one));

    let (storm, jitter) = (run("retry-storm"), run("jitter"));
    let busy_bins = |report: &SimulationReport| {
        report.timeline.iter().filter(|bin| bin.totals.sent > 0).count()
    };
    assert!(busy_bins(&storm) * 2 < busy_bins(&jitter));
    assert!(storm.groups[0].succeeded <= 60 && jitter.groups[0].succeeded == 100);
    assert!(attempts(&storm) > 2.0 * attempts(&jitter));

    let seven = run("seven-clients");
    assert!(seven.groups.iter().map(|group| &group.retry).eq(Retry::ALL.map(Retry::id)));
    assert!(seven.groups[0].gave_up > 0 && seven.groups[6].totals.rejected == 0);
}

#[test]
fn stores() {
    let counters = cluster("three-counters", &[]);
    assert_eq!((counters.passed, counters.ideal_passed), (180, 60));

    let [local, naive, cas, lua] =
        ["store-local", "store-naive", "store-cas", "store-lua"].map(|id| cluster(id, &[]));
    assert!(local.passed * 10 > local.ideal_passed * 28);
    assert!(naive.incidents.lost_updates > 0 && naive.excess * 2 > naive.ideal_passed);
    assert!(cas.incidents.conflicts > 0 && is_near_ideal(&cas));
    assert!(is_near_ideal(&lua) && lua.latency_ms.p99 * 2.0 < cas.latency_ms.p99);

    let big = varied("big-cluster", &[("duration", "2s")]);
    assert!((19_000..21_000).contains(&big.totals.sent));
    assert_eq!(big.cluster.unwrap().nodes.len(), 64);
}

#[test]
fn faults() {
    let slow = cluster("slow-clock", &[]);
    assert!(slow.excess > slow.ideal_passed);
    assert!(cluster("future-stamp", &[]).shortfall > 30);
    for id in ["slow-clock", "future-stamp"] {
        assert!(is_near_ideal(&cluster(id, &[("cluster.clock", "store")])), "{id}");
    }

    let [open, closed, local] =
        ["open", "closed", "local"].map(|way| cluster("outage", &[("cluster.on_outage", way)]));
    assert!(open.excess > 100 && closed.shortfall > 50 && local.excess + local.shortfall < 25);

    assert!((55..=62).contains(&cluster("restart", &[]).excess));
    assert!(is_near_ideal(&cluster("restart", &[("cluster.store", "lua")])));

    let early = cluster("early-expiry", &[]);
    assert!(early.excess > early.ideal_passed);
    assert!(is_near_ideal(&cluster("early-expiry", &[("cluster.ttl", "")])));
}
