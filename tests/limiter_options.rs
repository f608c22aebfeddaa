//! Real limiters' options: how they are read, come near a limit, and are written.

use ratelab::config::export::snippet;
use ratelab::config::{read_limit, read_policy, write_policy};
use ratelab::limiter::{ALGORITHMS, Outcome, Time};
use ratelab::policy::real::LIMITERS;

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
        let real = read_limit(&format!("{{ {text} }}")).unwrap().real.unwrap();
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
