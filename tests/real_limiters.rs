//! Real limiters and the four switches: what was recorded, and what holds for any settings.

use ratelab::config::{read_limit, read_policy, read_scenario};
use ratelab::limiter::{ALGORITHMS, Outcome, Span, Time};
use ratelab::policy::real::LIMITERS;
use ratelab::policy::{Enforcer, HeaderForm, Identity, Limit, Policy, Request};
use ratelab::sim::random::Random;
use ratelab::sim::simulate;
use serde_json::Value;

fn limit(text: &str) -> Limit {
    read_limit(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// A digit for each request at these milliseconds: 1 if it passed.
fn passed(text: &str, millis: &[u64]) -> String {
    let mut limiter = limit(text).limiter();
    millis
        .iter()
        .map(|&at| if limiter.admit(Time::from_millis(at), 1).passes() { '1' } else { '0' })
        .collect()
}

fn from(client: u32, policy: &Policy, path: &str) -> Request {
    Request { route: policy.route(path), who: Identity { client, ..Identity::default() }, cost: 1 }
}

#[test]
fn every_recorded_trace_gets_the_same_answers() {
    let cases = Vec::from_iter(
        include_str!("data/limiters.jsonl")
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    assert_eq!(cases.len(), 545);
    for case in cases {
        let (name, mut limiter, mut passed) =
            (&case["name"], limit(&case["limit"].to_string()).limiter(), String::new());
        for (index, at) in case["at_ms"].as_array().unwrap().iter().enumerate() {
            let decision = limiter.decide(
                Time::from_millis(at.as_u64().unwrap()),
                case["cost"][index].as_u64().unwrap_or(1),
            );
            passed.push(if decision.outcome == Outcome::Rejected { '0' } else { '1' });
            if let Some(delay) = case["delay_ms"][index].as_u64() {
                assert_eq!(decision.delay.0 / 1_000_000, delay.into(), "{name}, request {index}");
            }
        }
        assert_eq!(passed, case["accepted"].as_str().unwrap(), "{name}");
    }
}

/// An algorithm with some of its switches on, by itself and then in each real limiter.
fn limits(random: &mut Random) -> Vec<Limit> {
    let algorithm = ALGORITHMS[random.below(6) as usize];
    let mut text = format!(
        "algorithm: {}\nrate: {}/{}s\nburst: {}\n",
        algorithm.id,
        1 + random.below(20),
        1 + random.below(9),
        1 + random.below(9)
    );
    let switches = [
        ("fixed", "window_start: first-request"),
        ("fixed", "count_rejected: true"),
        ("sliding", "count_rejected: true"),
        ("token", "refill_every: 1300ms"),
        ("token", "max_wait: 900ms"),
        ("", "block: 2500ms"),
    ];
    text.extend(
        switches
            .iter()
            .filter(|(own, _)| algorithm.id.starts_with(own) && random.below(2) == 0)
            .map(|(_, line)| format!("{line}\n")),
    );
    let own = limit(&text);
    LIMITERS
        .iter()
        .map(|limiter| own.in_limiter(limiter).unwrap())
        .chain([own.clone(), own.clone(), own.clone()])
        .collect()
}

fn traffic(random: &mut Random, count: usize) -> Vec<(Time, u64)> {
    let mut now = random.below(2) * 1_800_000_000_000_000_000;
    let request = |_| {
        now += [
            0,
            0,
            100_000_000,
            random.below(400_000_000),
            random.below(3_000_000_000),
            random.below(30) * 1_000_000_000,
        ][random.below(6) as usize];
        (Time(now), if random.below(5) == 0 { 1 + random.below(11) } else { 1 })
    };
    (0..count).map(request).collect()
}

#[test]
fn retry_times_and_what_remains_are_true() {
    let mut retries = 0;
    for seed in 0..120 {
        let mut random = Random::new(seed, 0);
        for limit in limits(&mut random) {
            let (mut limiter, about) = (limit.limiter(), format!("seed {seed}, {limit:?}"));
            let full = limiter.available(Time::ZERO).whole();
            for (at, cost) in traffic(&mut random, 50) {
                let decision = limiter.decide(at, cost);
                let passes =
                    |wait: u128, cost| limiter.clone().admit(at + Span(wait), cost).passes();
                match (decision.outcome, decision.retry_after) {
                    (Outcome::Rejected, Some(Span(wait))) => {
                        assert!(
                            passes(wait, cost)
                                && passes(2 * wait, cost)
                                && !passes(wait - 1, cost)
                                && !passes(wait / 2, cost),
                            "{about}"
                        );
                        retries += 1;
                    }
                    (Outcome::Rejected, None) => assert!(!passes(1 << 58, cost), "{about}"),
                    (_, retry) => assert_eq!(retry, None),
                }
                assert!(decision.remaining == 0 || passes(0, decision.remaining), "{about}");
                assert!(limiter.delays() || !passes(0, decision.remaining + 1), "{about}");
                assert_eq!(limiter.available(at + decision.full_after).whole(), full, "{about}");
            }
        }
    }
    assert!(retries > 10_000);
}

#[test]
fn sweeping_and_layering_change_no_decision() {
    for seed in 0..60 {
        let mut random = Random::new(seed, 1);
        for limit in limits(&mut random) {
            let policy = Policy::new(vec![limit.clone()]);
            // Before a limit that refuses nothing, it is checked and then charged, and not admitted at once.
            let roomy = self::limit("{ rate: 1000000, burst: 1000000000 }");
            let layered =
                Policy::new(vec![Limit { role: "layer".parse().unwrap(), ..limit.clone() }, roomy]);
            let mut enforcers = [
                Enforcer::dense(policy.clone(), |_| 3),
                Enforcer::new(policy),
                Enforcer::new(layered),
            ];
            for (at, cost) in traffic(&mut random, 120) {
                let client = random.below(3) as u32;
                let verdicts = enforcers.each_mut().map(|enforcer| {
                    enforcer.sweep(at);
                    enforcer
                        .admit(at, &Request { cost, ..from(client, enforcer.policy(), "/") })
                        .verdict
                });
                assert_eq!(verdicts, [verdicts[0]; 3], "seed {seed}, {limit:?}");
            }
        }
    }
}

#[test]
fn each_switch_does_what_it_says() {
    let window = "algorithm: fixed-window, limit: 1, window: 10s";
    assert_eq!(passed(&format!("{{ {window} }}"), &[9000, 10_000, 19_000]), "110");
    assert_eq!(
        passed(&format!("{{ {window}, window_start: first-request }}"), &[9000, 10_000, 19_000]),
        "101"
    );
    assert_eq!(
        passed(&format!("{{ {window}, block: 3s }}"), &[0, 1000, 3999, 4000, 5000]),
        "10010"
    );
    let log = "algorithm: sliding-log, limit: 1, window: 10s";
    assert_eq!(passed(&format!("{{ {log} }}"), &[0, 6000, 12_000, 22_000]), "1011");
    assert_eq!(
        passed(&format!("{{ {log}, count_rejected: true }}"), &[0, 6000, 12_000, 22_000]),
        "1001"
    );
    let times = [500, 500, 1500, 2499, 2500, 2500, 61_000, 61_000, 62_499, 62_500];
    assert_eq!(passed("{ rate: 1, burst: 2, refill_every: 2s }", &times), "1100111101");
}

/// The response to the second of two requests, at 1 s and 2 s.
fn second_response(limit: &str) -> String {
    let mut enforcer =
        Enforcer::new(read_policy(&format!("rate_limiter: {{ default: {{ {limit} }} }}")).unwrap());
    let (request, at) = (from(0, enforcer.policy(), "/"), Time::from_millis(2000));
    enforcer.admit(Time::from_millis(1000), &request);
    let decision = enforcer.admit(at, &request);
    let answer = enforcer.explain(at, &request, &decision);
    enforcer
        .policy()
        .response(answer.as_ref(), HeaderForm::XRateLimit)
        .to_string()
        .replace('\n', "; ")
}

#[test]
fn each_sends_its_own_status_and_headers() {
    let cases = [
        (
            "express-rate-limit",
            "429 Too Many Requests; X-RateLimit-Limit: 1; X-RateLimit-Remaining: 0; X-RateLimit-Reset: 61; Retry-After: 59",
        ),
        ("nestjs-throttler", "429 Too Many Requests; Retry-After: 60"),
        (
            "fastify-rate-limit",
            "429 Too Many Requests; X-RateLimit-Limit: 1; X-RateLimit-Remaining: 0; X-RateLimit-Reset: 59; Retry-After: 59",
        ),
        (
            "spring-cloud-gateway",
            "429 Too Many Requests; X-RateLimit-Remaining: 1; X-RateLimit-Replenish-Rate: 1; X-RateLimit-Burst-Capacity: 60; X-RateLimit-Requested-Tokens: 60",
        ),
        ("traefik", "429 Too Many Requests; Retry-After: 59; X-Retry-In: 59s"),
        ("haproxy", "403 Forbidden"),
        ("nginx", "503 Service Unavailable"),
        ("nginx, response: { status: 429 }", "429 Too Many Requests"),
    ];
    for (limiter, response) in cases {
        assert_eq!(
            second_response(&format!("limit: 1, window: 1min, limiter: {limiter}")),
            format!("HTTP/1.1 {response}")
        );
    }
}

#[test]
fn fastify_forgets_the_key_that_was_seen_longest_ago() {
    let policy = read_policy(
        "rate_limiter: { default: { limiter: fastify-rate-limit, options: { max: 1, cache: 2 } } }",
    )
    .unwrap();
    let mut enforcer = Enforcer::new(policy.clone());
    let passes = [0, 1, 0, 2, 0, 1].map(|client| {
        enforcer.sweep(Time::ZERO);
        enforcer.admit(Time::ZERO, &from(client, &policy, "/")).verdict.passes()
    });
    assert_eq!(passes, [true, true, false, true, false, true]);
}

#[test]
fn limits_of_one_zone_share_a_level_whatever_their_bursts() {
    let zone = |burst, rate| {
        format!(
            "{{ limiter: nginx, options: {{ zone: one, rate: {rate}r/m, burst: {burst}, nodelay: true }} }}"
        )
    };
    let text = |rate| {
        format!(
            "rate_limiter: {{ routes: {{ /a: {}, /b: {}, /c: {} }} }}",
            zone(3, 1),
            zone(1, 1),
            zone(3, rate)
        )
    };
    let policy = read_policy(&text(1)).unwrap();
    let mut enforcer = Enforcer::new(policy.clone());
    let passes = ["/b", "/a", "/b", "/c", "/a", "/c"]
        .map(|path| enforcer.admit(Time::ZERO, &from(0, &policy, path)).verdict.passes());
    assert_eq!(passes, [true, true, false, true, true, false]);
    assert!(read_policy(&text(2)).unwrap_err().message.contains("the same rate"));
}

#[test]
fn a_cluster_multiplies_a_limiter_that_keeps_its_state_in_each_process() {
    let passed = |limiter: &str, cluster: &str| {
        let text = format!(
            "{{ rate_limiter: {{ default: {{ limiter: {limiter}, limit: 10, window: 1min }} }}, duration: 30s, cluster: {{ nodes: 3{cluster} }}, clients: [{{ traffic: steady, traffic_rate: 10 }}] }}"
        );
        read_scenario(&text).map(|scenario| simulate(scenario).unwrap().totals.passed())
    };
    assert_eq!(passed("express-rate-limit", ""), Ok(30));
    assert_eq!(passed("express-rate-limit", ", store: lua"), Ok(10));
    assert_eq!(passed("upstash", ""), Ok(10));
    assert!(
        passed("upstash", ", store: naive")
            .unwrap_err()
            .message
            .contains("only plain token buckets")
    );
}
