//! Limits that count a unit, and lists of limits.

mod scenarios;

use ratelab::config::read_scenario;
use ratelab::limiter::{Outcome, Time};
use ratelab::policy::{Enforcer, Identity, Request, UnitRequest};
use ratelab::sim::Run;
use ratelab::sim::observer::Sampling;
use scenarios::{policy, run};

#[test]
fn a_month_is_thirty_days_and_a_unit_may_be_fast() {
    let words = |limit: &str| policy(&format!("default: {{ {limit} }}")).limit_in_words(0);
    let monthly = words("algorithm: fixed-window, limit: 9, window: 1 month, unit: Tokens");
    assert!(
        monthly.starts_with("At most 9 tokens in each") && monthly.contains(" 30 days"),
        "{monthly}"
    );
    assert!(
        words("rate: 30/month").contains("30 in 30 days")
            && words("rate: 7 a week").contains("7 in 7 days")
    );
    let report = run("rate_limiter: { default: { rate: 1000000000, unit: bytes } }
clients: [{ traffic: steady, traffic_rate: 100, cost: { bytes: 20000000 } }]\nduration: 10s");
    assert_eq!(report.totals.accepted, 549);
}

#[test]
fn a_list_is_charged_whole_or_not_at_all_and_the_tightest_unit_answers() {
    let policy = policy(
        "routes: { /: [{ rate: 1/day, burst: 3 }, { rate: 1/day, burst: 100, unit: tokens }] }",
    );
    let request = Request { route: policy.route("/"), who: Identity::default(), cost: 1 };
    for mut enforcer in [Enforcer::new(policy.clone()), Enforcer::dense(policy.clone(), |_| 1)] {
        let answers = [60, 60, 1, 1, 1].map(|tokens| {
            let request = UnitRequest { request: &request, units: &[tokens] };
            let decision = enforcer.admit(Time::ZERO, request);
            (
                decision.verdict.passes(),
                enforcer.explain(Time::ZERO, request, &decision).unwrap().limit,
            )
        });
        assert_eq!(answers, [(true, 1), (false, 1), (true, 0), (true, 0), (false, 0)]);
    }
}

#[test]
fn costs_are_drawn_evenly_and_a_retry_keeps_its_own() {
    let text = "rate_limiter: { default: { rate: 50, burst: 9, unit: tokens } }
clients: [{ traffic_rate: 12, retry: retry-after, cost: { tokens: [0, 9] } }]";
    let mut run =
        Run::new(read_scenario(text).unwrap()).watched(Sampling { per_second: 1000, keep: 9000 });
    run.advance_to(Time::NEVER).unwrap();
    let samples = Vec::from_iter(
        Outcome::ALL.iter().flat_map(|&outcome| run.observer().unwrap().requests(outcome)),
    );
    let mut drawn = [0; 10];
    samples
        .iter()
        .filter(|sample| sample.attempt == 1)
        .for_each(|sample| drawn[run.cost(sample, 0) as usize] += 1);
    assert!(drawn.iter().all(|count| (45..100).contains(count)), "{drawn:?}");
    let retried = samples.iter().filter_map(|first| {
        Some((first, samples.iter().find(|next| Some(next.sent) == first.retry_at)?))
    });
    assert!(
        retried.map(|(first, next)| assert_eq!(run.cost(first, 0), run.cost(next, 0))).count()
            > 100
    );
}

#[test]
fn careful_clients_respect_every_unit_alone_and_in_a_cluster() {
    for (retry, tokens) in ["paced", "client-bucket"]
        .into_iter()
        .flat_map(|retry| [(retry, "[1, 20]"), (retry, "[200, 4000]")])
    {
        for cluster in ["", "cluster: { nodes: 3, latency: 0s }", "cluster: { store: local }"] {
            let report = run(&format!("rate_limiter: {{ routes: {{ /: [{{ rate: 2, burst: 5 }}, {{ rate: 1000, burst: 5000, unit: tokens }}] }} }}
clients: [{{ traffic_rate: 9, retry: {retry}, cost: {{ tokens: {tokens} }} }}]\n{cluster}"));
            assert!(
                report.totals.rejected == 0 && report.totals.accepted > 20,
                "{retry} {tokens} {cluster}: {:?}",
                report.totals
            );
        }
    }
    let report = run("rate_limiter: { default: { rate: 1000, burst: 10 } }
clients: [{ traffic: steady, traffic_rate: 10, retry: client-bucket, cost: [1, 20] }]");
    let group = &report.groups[0];
    assert!(
        group.requests == 600 && group.waiting == 0 && (250..350).contains(&group.gave_up),
        "{group:?}"
    );
}
