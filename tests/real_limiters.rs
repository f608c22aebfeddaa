//! Real limiters and the four switches: what was recorded, and what holds for any settings.

use ratelab::config::export::snippet;
use ratelab::config::{read_limit, read_policy, read_scenario, write_policy};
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

#[test]
fn the_nearest_options_say_what_had_to_change() {
    let cases = [
        (
            "limiter: express-rate-limit, limit: 100, window: 15min",
            "windowMs: 900000, limit: 100",
            "",
        ),
        (
            "limiter: express-rate-limit, rate: 5, burst: 10",
            "windowMs: 2000, limit: 10",
            "a fixed window stands in for the token bucket",
        ),
        ("limiter: drf, limit: 100, window: 15min", "rate: 400/h", "400 can come at once, not 100"),
        (
            "limiter: limits, algorithm: sliding-log, limit: 100, window: 15min",
            "limit: 100 per 15 minutes, strategy: moving-window",
            "",
        ),
        (
            "limiter: nginx, rate: 100/15min, burst: 10",
            "rate: 7r/m, burst: 9, nodelay: true",
            "the rate is 7/min, not 100/15min",
        ),
        ("limiter: nginx, algorithm: leaky-bucket, rate: 2, burst: 4", "rate: 2r/s, burst: 4", ""),
        (
            "limiter: spring-cloud-gateway, rate: 1/min, burst: 1",
            "replenishRate: 1, burstCapacity: 60, requestedTokens: 60",
            "",
        ),
        ("limiter: upstash, rate: 100/min, burst: 20", "tokenBucket: [1, 600ms, 20]", ""),
        (
            "limiter: rate-limiter-flexible, limit: 5, window: 1min, block: 1h",
            "points: 5, duration: 60, blockDuration: 3600",
            "",
        ),
        (
            "limiter: rack-attack, limit: 5, window: 1min, block: 1h",
            "limit: 5, period: 60",
            "block is left out",
        ),
    ];
    for (text, options, changes) in cases {
        let real = limit(&format!("{{ {text} }}")).real.unwrap();
        assert_eq!((&*real.values.given.in_words(), &*real.changes), (options, changes), "{text}");
    }
    let policy =
        read_policy("rate_limiter: { default: { limiter: drf, limit: 100, window: 15min } }")
            .unwrap();
    assert_eq!(
        policy.warnings(),
        [
            "“default” has the nearest options of Django REST framework: 400 can come at once, not 100."
        ]
    );
}

#[test]
fn every_limiter_comes_near_any_limit_and_is_written_back_as_it_is() {
    let sizes = [
        "rate: 1000000, burst: 1",
        "rate: 1/36500day, burst: 1000000000",
        "limit: 1, window: 1ms",
        "rate: 0.0833, burst: 7",
        "limit: 1000000000, window: 1month",
        "rate: 999999.999999, burst: 3",
    ];
    for (size, algorithm, limiter) in sizes.iter().flat_map(|size| {
        ALGORITHMS.iter().flat_map(move |it| LIMITERS.map(|limiter| (size, it.id, limiter)))
    }) {
        let policy = read_policy(&format!("rate_limiter: {{ default: {{ algorithm: {algorithm}, {size} }}, routes: {{ /a: {{ key: user }} }} }}")).unwrap();
        let near = policy
            .in_limiter(limiter)
            .unwrap_or_else(|fault| panic!("{size}, {algorithm}: {fault}"));
        let mut one = near.limits()[0].limiter();
        for at in [Time(0), Time(1), Time(u64::MAX / 4)] {
            assert!(
                one.decide(at, 1).outcome != Outcome::Rejected || at > Time(0),
                "{size}, {algorithm}, {limiter:?}"
            );
            one.decide(at, 1);
        }
        assert_eq!(read_policy(&write_policy(&near)).unwrap(), near, "{}", write_policy(&near));
        let code = snippet(&policy, 0, limiter).unwrap().text;
        assert!(
            !code.contains(['«', '‹'])
                && code.contains(limiter.snippet().traps[0].split(' ').next().unwrap()),
            "{code}"
        );
    }
}

#[test]
fn an_option_that_is_unknown_unsupported_or_unused_is_named() {
    let cases = [
        (
            "limiter: express-rate-limit, options: { skipFailedRequests: true }",
            "“skipFailedRequests” is not an option that Ratelab has for express-rate-limit; use windowMs, limit",
        ),
        (
            "limiter: aspnetcore, options: { type: FixedWindow, PermitLimit: 1, Window: 1s, QueueLimit: 2 }",
            "QueueLimit: is not supported",
        ),
        (
            "limiter: aspnetcore, options: { type: FixedWindow, PermitLimit: 1, Window: 1s, TokenLimit: 2 }",
            "TokenLimit: has no effect",
        ),
        (
            "limiter: upstash, options: { fixedWindow: [1, 1s], slidingWindow: [1, 1s] }",
            "fixedWindow: has no effect",
        ),
        (
            "limiter: upstash, options: { fixedWindow: [1] }",
            "fixedWindow: “1” is not a list of 2 values",
        ),
        ("limiter: rack-attack, options: { limit: 5 }", "options: period is missing"),
        ("limiter: drf, options: { rate: 5/15min }", "rate: must be a whole count a second"),
        ("limiter: nginx, options: { rate: 0.5r/s }", "rate: must be whole requests"),
        (
            "limiter: envoy, options: { max_tokens: 1, fill_interval: 10ms }",
            "fill_interval: must be at least 50ms",
        ),
        ("limiter: drf, options: { rate: 5/min }, block: 1s", "block: can't stand beside options"),
        ("options: { rate: 5/min }", "options: need a limiter"),
        (
            "limiter: expres, limit: 1, window: 1",
            "limiter: “expres” is not one of express-rate-limit,",
        ),
        ("rate: 1, window_start: first-request", "window_start: has no effect on token-bucket"),
    ];
    for (text, message) in cases {
        let error = read_limit(&format!("{{ {text} }}")).unwrap_err();
        assert!(error.message.starts_with(message), "{error}");
    }
}

#[test]
fn a_route_takes_the_defaults_limiter() {
    let text = "rate_limiter:
  default: { limiter: haproxy, options: { http_req_rate: 10s, gt: 20 } }
  routes: { /a: { limit: 5 }, /b: { key: user }, /c: { limiter: none, limit: 5 }, /d: { limiter: rack-attack } }";
    let policy = read_policy(text).unwrap();
    let said = policy.limits().iter().map(|limit| {
        (
            limit.real.as_ref().map_or_default(|real| real.values.given.in_words()),
            limit.reply.status,
        )
    });
    let expected = [
        ("http_req_rate: 10s, gt: 5", 403),
        ("http_req_rate: 10s, gt: 20", 403),
        ("", 429),
        ("limit: 20, period: 10", 429),
        ("http_req_rate: 10s, gt: 20", 403),
    ];
    assert_eq!(Vec::from_iter(said), expected.map(|(options, status)| (options.into(), status)));
    assert_eq!(read_policy(&write_policy(&policy)).unwrap(), policy);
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

#[test]
fn the_manual_has_each_limiter_with_its_version_and_options() {
    let manual = include_str!("../docs/limiters.md");
    for limiter in LIMITERS {
        let row =
            manual.lines().find(|line| line.starts_with(&format!("| `{}`", limiter.id))).unwrap();
        assert!(
            row.contains(limiter.version)
                && limiter.options.iter().all(|option| row.contains(&format!("`{}`", option.name))),
            "{row}"
        );
    }
}
