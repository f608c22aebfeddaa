//! Replays and frontiers, against answers worked out by hand and by brute force.

use std::fmt::Write;
use std::rc::Rc;

use ratelab::config::read_policy;
use ratelab::limiter::{ALGORITHMS, Limiter, Time};
use ratelab::policy::Key;
use ratelab::replay::{
    FieldMapping, Frontier, Goal, GroupCounts, Log, LogReader, Replay, ReplayReport, sample,
};
use ratelab::sim::random::Random;

fn log(text: &str, cost: Option<&str>) -> Rc<Log> {
    let choice = FieldMapping { cost: cost.map(String::from), ..FieldMapping::default() };
    Rc::new(Log::read(text.as_bytes(), choice).unwrap())
}

fn start(log: &Rc<Log>, limits: &str) -> Result<Replay, String> {
    let policy = read_policy(&format!("rate_limiter: {{ {limits} }}")).unwrap();
    Replay::new(log.clone(), policy).map_err(|error| error.to_string())
}

fn replay(log: &Rc<Log>, limits: &str) -> ReplayReport {
    start(log, limits).unwrap().report()
}

fn counts(groups: &[GroupCounts]) -> Vec<(&str, u64, u64)> {
    groups.iter().map(|group| (group.name.as_str(), group.requests, group.rejected)).collect()
}

/// Requests from a few clients, some out of order, with a fraction of a second or without.
fn random_log(seed: u64, fractions: bool) -> String {
    let mut random = Random::new(seed, 0);
    let mut text = String::from("time,ip,n\n");
    for line in 0..600 {
        let second = 1_700_000_000 + line / 6 - random.below(3);
        let millis = if fractions { random.below(1000) } else { 0 };
        let busiest = 1 + random.below(20);
        writeln!(text, "{second}.{millis:03},c{},{}", random.below(busiest), 1 + random.below(3))
            .unwrap();
    }
    text
}

#[test]
fn a_second_is_spread_over_all_its_lines_in_file_order() {
    // In second 5, a arrives at 0, 1/4 and 3/4; the line of second 4 comes first though written last.
    let text = "time,ip\n5,a\n5,a\n5,b\n5,a\n4,a\n";
    let totals = replay(&log(text, None), "default: { rate: 2, burst: 1 }").totals;
    assert_eq!((totals.accepted, totals.rejected, totals.rejected_if_spread), (3, 2, Some(1)));
    assert_eq!((totals.clients_rejected, totals.clients_rejected_if_spread), (1, Some(1)));
    let with = |finer: &str| {
        replay(&log(&format!("{text}{finer}"), None), "default: { rate: 2, burst: 1 }").totals
    };
    assert_eq!((with("9.5,c").rejected, with("9.5,c").rejected_if_spread), (2, Some(1)));
    // Finer times are believed where a second has mostly those.
    assert_eq!(with("9.1,c\n9.2,c").rejected_if_spread, Some(2));
    assert_eq!(with(&"9.5,c\n".repeat(5)).rejected_if_spread, None);
}

#[test]
fn a_client_and_its_address_are_different_keys() {
    let log = log(
        "time,client,ip\n1,a,192.0.2.1\n1,b,192.0.2.1\n1,c,192.0.2.1:80\n1,a,192.0.2.2\n",
        None,
    );
    let rejected =
        |key| replay(&log, &format!("default: {{ rate: 1, key: {key} }}")).totals.rejected;
    assert_eq!(["client", "ip"].map(rejected), [1, 2]);
}

#[test]
fn every_algorithm_agrees_with_a_limiter_for_each_client() {
    let log = log(&random_log(1, true), Some("n"));
    for algorithm in ALGORITHMS {
        let limits = format!("default: {{ algorithm: {}, rate: 1, burst: 4 }}", algorithm.id);
        let quota =
            read_policy(&format!("rate_limiter: {{ {limits} }}")).unwrap().limits()[0].quota;
        let mut limiters = std::collections::BTreeMap::new();
        let mut expected = [0; 3];
        for (time, client, _, cost) in log.requests() {
            let limiter = limiters.entry(client).or_insert_with(|| Limiter::new(algorithm, &quota));
            expected[limiter.admit(time, cost).outcome() as usize] += 1;
        }
        let ReplayReport { totals, timeline, top_clients, .. } = replay(&log, &limits);
        assert_eq!([totals.accepted, totals.delayed, totals.rejected], expected, "{algorithm:?}");
        assert_eq!(timeline.series.rejected.iter().sum::<u32>(), expected[2] as u32);
        assert_eq!(timeline.series.steps().flatten().sum::<u32>(), 600);
        assert!(top_clients.is_sorted_by(|a, b| a.group.rejected >= b.group.rejected));
        for top in top_clients {
            assert_eq!(u64::from(top.timeline.steps().flatten().sum::<u32>()), top.group.requests);
        }
    }
}

#[test]
fn a_layer_that_refuses_nothing_changes_nothing() {
    let log = log(&ratelab::replay::sample::generate().replace(" - - ", " - bot "), None);
    for (algorithm, key) in ALGORITHMS.iter().zip(["client", "endpoint", "global"].iter().cycle()) {
        let limit = format!("{{ algorithm: {}, key: {key}, rate: 1, burst: 4 }}", algorithm.id);
        let routes = format!("routes: {{ /static: {limit}, /api: {limit} }}");
        let alone = replay(&log, &routes);
        for layer_key in ["client", "user+endpoint"] {
            let layered = replay(
                &log,
                &format!("{routes}, layers: [{{ name: all, key: {layer_key}, rate: 1000000 }}]"),
            );
            assert!(alone.totals.rejected > 0);
            assert_eq!((alone.totals, &alone.timeline), (layered.totals, &layered.timeline));
        }
    }
}

#[test]
fn routes_layers_and_dry_runs_are_told_apart() {
    let text = "time,ip,path\n0,a,/api/x?q\n0,a,/api/y\n0,a,/apiary\n0,b,/\n0,b,/\n";
    let limits = "routes: { /api: { rate: 1 } }, layers: [{ name: all, key: global, rate: 3 }, \
        { name: trial, rate: 1, enforce: false }]";
    let report = replay(&log(text, None), limits);
    assert_eq!(counts(&report.routes), [("/api", 2, 1), ("other paths", 3, 1)]);
    assert_eq!(counts(&report.limits), [("all", 5, 1), ("trial", 5, 0), ("/api", 2, 1)]);
    assert_eq!(counts(&report.top_paths), [("/api/y", 1, 1), ("/", 2, 1), ("/apiary", 1, 0)]);
    assert_eq!(report.totals.would_reject, 1);
}

#[test]
fn a_key_that_the_log_lacks_is_named() {
    let bare = log("time\n1\n1\n", None);
    assert_eq!(replay(&bare, "default: { rate: 1 }").totals.rejected, 1);
    for key in ["ip", "user", "tenant", "api_key", "endpoint", "user+endpoint"] {
        let error = start(&bare, &format!("default: {{ rate: 1, key: {key} }}")).err().unwrap();
        assert!(error.contains(&format!("keyed by {key},")), "{error}");
    }
    assert!(start(&bare, "routes: { /a: { rate: 1 } }").err().unwrap().contains("has no path"));
    let anonymous = log(&sample::generate(), None);
    assert!(start(&anonymous, "default: { rate: 1, key: user }").is_err());
}

#[test]
fn users_keep_their_requests_through_sorting_and_the_anonymous_count_by_client() {
    let text = "time,ip,user\n2,a,-\n1,a,bot\n1,b,bot\n2,b,\n2,b,\n";
    assert_eq!(replay(&log(text, None), "default: { rate: 1, key: user }").totals.rejected, 2);
}

#[test]
fn a_cost_of_nothing_always_passes() {
    let totals =
        replay(&log("time,n\n1,5\n1,0\n1,-\n1,1\n", Some("n")), "default: { rate: 5 }").totals;
    assert_eq!((totals.accepted, totals.rejected), (3, 1));
}

#[test]
fn reading_for_one_policy_changes_no_decision() {
    let rows: String = (0..25_000).map(|id| format!("{},/a/{}/{id}\n", id / 50, id % 3)).collect();
    let text = format!("time,path\n{rows}");
    let policy =
        read_policy("rate_limiter: { routes: { /a: { rate: 20 }, /a/1: { rate: 3 } } }").unwrap();
    let mut reader = LogReader::new(FieldMapping::default(), text.len() as u64);
    reader.only_for(&policy);
    reader.push(text.as_bytes()).unwrap();
    let folded = Replay::new(reader.finish().unwrap(), policy.clone()).unwrap().report();
    let whole = Replay::new(log(&text, None), policy).unwrap().report();
    assert_eq!((folded.totals, folded.routes), (whole.totals, whole.routes));
    assert_eq!(folded.top_paths[0].name, "/a/1/*");
}

#[test]
fn a_proxy_is_pointed_out() {
    let report = replay(&log("time,ip\n1,lb\n1,lb\n1,a\n2,lb\n", None), "default: { rate: 9 }");
    let [proxy] = &report.log.dominant_clients[..] else { panic!("{:?}", report.log) };
    assert_eq!((proxy.client.as_str(), proxy.requests), ("lb", 3));
}

#[test]
fn each_point_meets_the_goal_and_one_less_of_burst_does_not() {
    let goals = [Goal::RejectAtMost(0.0), Goal::RejectAtMost(0.05), Goal::LeaveUntouched(0.8)];
    for (seed, goal) in (0..12).zip(goals.into_iter().cycle()) {
        let log = log(&random_log(seed, seed % 2 == 0), (seed % 4 == 0).then_some("n"));
        let key = if seed < 9 { Key::Client } else { Key::Global };
        let worst = |rate: &str, burst: u64| {
            let limits = format!("default: {{ rate: {rate}, burst: {burst}, key: {} }}", key.id());
            let totals = start(&log, &limits).unwrap().totals();
            let rejected = totals.rejected.max(totals.rejected_if_spread.unwrap_or(0));
            (rejected, totals.clients_rejected.max(totals.clients_rejected_if_spread.unwrap_or(0)))
        };
        let meets = |(rejected, clients): (u64, u64)| match goal {
            Goal::RejectAtMost(share) => rejected as f64 <= share * 600.0,
            Goal::LeaveUntouched(_) => clients * 5 <= log.summary().clients,
        };
        let points: Vec<_> = Frontier::new(&log, goal, key).unwrap().collect();
        assert!(points.len() >= 5);
        for point in points {
            let found = worst(&point.rate, point.burst);
            assert_eq!(found, (point.rejected, point.clients_rejected), "{seed}: {point:?}");
            assert!(meets(found), "{seed}: {point:?}");
            assert!(
                point.burst == 1 || !meets(worst(&point.rate, point.burst - 1)),
                "{seed}: {point:?}"
            );
        }
    }
}

#[test]
fn each_burst_is_the_smallest_of_all_also_where_a_larger_one_does_worse() {
    let mut texts = vec![String::from("time,ip,n\n1.5,b,8\n1.5,c,1\n2.5,c,1\n2.5,d,6\n")];
    for seed in 0..60 {
        let mut random = Random::new(seed, 0);
        let mut row = |_| {
            let millis = if seed % 2 == 0 { random.below(1000) } else { 0 };
            format!(
                "{}.{millis:03},c{},{}\n",
                random.below(4),
                random.below(4),
                1 + random.below(1 + seed % 9)
            )
        };
        texts.push(format!("time,ip,n\n{}", (0..12).map(&mut row).collect::<String>()));
    }
    for (text, key) in texts.iter().flat_map(|text| [(text, Key::Global), (text, Key::Client)]) {
        let log = log(text, Some("n"));
        for goal in [Goal::RejectAtMost(0.25), Goal::LeaveUntouched(0.5)] {
            for point in Frontier::new(&log, goal, key).unwrap().take(4) {
                let meets = |burst: &u64| {
                    let limits = format!(
                        "default: {{ rate: {}, burst: {burst}, key: {} }}",
                        point.rate,
                        key.id()
                    );
                    let totals = start(&log, &limits).unwrap().totals();
                    match goal {
                        Goal::RejectAtMost(_) => {
                            totals.rejected_if_spread.unwrap_or(0).max(totals.rejected) * 4
                                <= log.summary().requests
                        }
                        _ => {
                            totals
                                .clients_rejected_if_spread
                                .unwrap_or(0)
                                .max(totals.clients_rejected)
                                * 2
                                <= log.summary().clients
                        }
                    }
                };
                assert_eq!(
                    ((1..).find(meets), true),
                    (Some(point.burst), point.smallest),
                    "{goal:?} {key:?} {point:?}\n{text}"
                );
            }
        }
    }
}

#[test]
fn a_client_that_is_left_out_has_no_say_in_the_frontier() {
    let honest = random_log(1, true);
    let attacked = log(&(honest.clone() + &"1700000050.5,bot,1\n".repeat(500)), None);
    for key in [Key::Client, Key::Global] {
        let without = |name: &str| {
            Frontier::of_limit(
                &attacked,
                Goal::RejectAtMost(0.01),
                &Frontier::token_bucket(key),
                &[name.into()],
            )
        };
        let expected = Frontier::new(&log(&honest, None), Goal::RejectAtMost(0.01), key).unwrap();
        assert_eq!(Vec::from_iter(without("bot").unwrap()), Vec::from_iter(expected));
        assert_eq!(
            without("nobody").err().unwrap().to_string(),
            "without: “nobody” is not a client of this log"
        );
    }
}

#[test]
fn a_stretch_is_the_bucket_of_the_first_request_refused() {
    let log = log("time,ip\n1,a\n2,b\n3.5,b\n3.75,a\n3.75,b\n9,b\n", None);
    let replay = start(&log, "default: { rate: 1 }").unwrap();
    let stretch = replay.excerpt(Time::ZERO..Time::NEVER, None).unwrap();
    assert_eq!((stretch.client.as_str(), stretch.focus), ("b", 2));
    assert_eq!(stretch.arrivals, [(2, 0, 1), (3, 500_000_000, 1), (3, 750_000_000, 1), (9, 0, 1)]);
    let calm = replay.excerpt(Time::from_millis(2000)..Time::NEVER, Some("a")).unwrap();
    assert_eq!((calm.focus, calm.arrivals.len()), (1, 2));
    assert!(replay.excerpt(Time::ZERO..Time::NEVER, Some("nobody")).is_err());
}

#[test]
fn downloads_are_safe_to_open() {
    let log = log("time,ip,path\n1,calm,/\n1,=1+1,@x\n1,=1+1,@x\n", None);
    let mut replay = start(&log, "default: { rate: 1 }").unwrap();
    assert_eq!(
        replay.clients_csv(),
        "client,requests,accepted,delayed,rejected,rejected_if_spread\n'=1+1,2,1,0,1,1\ncalm,1,1,0,0,0\n"
    );
    let csv = replay.report().csv();
    assert!(
        csv.contains("\npath,'@x,2,0,1,\n") && csv.contains("\ntime,1970-01-01T00:00:01Z,3,0,1,\n"),
        "{csv}"
    );
}

#[test]
fn a_dry_run_says_whom_and_when_enforcing_would_reject() {
    let log = log(&random_log(1, true), None);
    let [mut dry, mut enforced] = [false, true].map(|enforce| {
        start(&log, &format!("default: {{ rate: 1/3s, burst: 2, enforce: {enforce} }}")).unwrap()
    });
    assert!(dry.clients_csv().lines().next().unwrap().ends_with(",would_reject"));
    let (dry, enforced) = (dry.report(), enforced.report());
    assert_eq!(dry.timeline.series.would_reject, enforced.timeline.series.rejected);
    assert_eq!(dry.top_clients.len(), ReplayReport::TOP);
    for (dry, enforced) in dry.top_clients.iter().zip(&enforced.top_clients) {
        assert_eq!(
            (&dry.group.name, dry.group.would_reject),
            (&enforced.group.name, enforced.group.rejected)
        );
        assert_eq!(dry.timeline.would_reject, enforced.timeline.rejected);
    }
    for (dry, enforced) in [(&dry.routes, &enforced.routes), (&dry.limits, &enforced.limits)] {
        assert_eq!(dry[0].would_reject, enforced[0].rejected);
    }
    assert!(dry.csv().contains(&format!("log,all,600,0,0,,{}\n", enforced.totals.rejected)));
}

#[test]
fn an_excerpt_is_about_a_real_rejection_before_a_would_be_one() {
    let log = log("time,ip\n1.0,a\n1.1,a\n2.0,b\n2.1,b\n2.2,b\n", None);
    let limits = "default: { rate: 1, burst: 2 }, layers: [{ rate: 1, enforce: false }]";
    let about = |until| {
        let excerpt = start(&log, limits)
            .unwrap()
            .excerpt(Time::ZERO..Time::from_millis(until), None)
            .unwrap();
        (excerpt.client, excerpt.limit)
    };
    assert_eq!([about(3000), about(1500)], [("b".into(), 1), ("a".into(), 0)]);
}
