//! A bad scenario gets an error that names its line and its cause, in little memory.

use std::alloc::System;

use cap::Cap;
use ratelab::config::{MAX_SCENARIO_BYTES, read_scenario};
use ratelab::limiter::Time;
use ratelab::sim::{Run, simulate};

/// Passing this, with all the tests running at once, aborts them.
#[global_allocator]
static MEMORY: Cap<System> = Cap::new(System, 300 << 20);

const POLICY: &str = "rate_limiter: { default: { rate: 10 } }";

#[track_caller]
fn refuses(text: &str, line: usize, cause: &str) {
    let shown: String = text.chars().take(200).collect();
    let error = read_scenario(text).err().unwrap_or_else(|| panic!("accepted: {shown}"));
    assert!(error.place.line == line && error.message.contains(cause), "{error}\nfor {shown}");
    assert!(error.message.len() < 400, "{error}");
}

/// A policy whose fourth line is `field`.
fn limit(field: &str) -> String {
    format!("rate_limiter:\n  default:\n    key: ip\n    {field}\n")
}

/// A scenario whose second line is `section`.
fn beside(section: &str) -> String {
    format!("{POLICY}\n{section}")
}

#[test]
fn a_misspelt_field_is_answered_with_the_nearest() {
    for (typed, meant) in
        [("brust", "burst"), ("Rate", "rate"), ("max-wait", "max_wait"), ("algo", "algorithm")]
    {
        refuses(&limit(&format!("{typed}: 5")), 4, &format!("did you mean “{meant}”?"));
    }
    refuses("ratelimiter: {}", 1, "“rate_limiter”");
    refuses(&limit("response: { stauts: 503 }\n    rate: 5"), 4, "“status”");
    refuses(&beside("clients: [{ traffic-rate: 5 }]"), 2, "“traffic_rate”");
    refuses(&beside("cluster: { node: 5 }"), 2, "“nodes”");
    refuses(&limit("colour: red"), 4, "use one of algorithm, rate");
}

#[test]
fn a_field_at_the_wrong_level_is_told_where_it_belongs() {
    refuses("seed: 1\nrate: 10", 2, "“rate” belongs under rate_limiter, in its default");
    refuses(&beside("routes: {}"), 2, "“routes” belongs under rate_limiter,");
    refuses("rate_limiter:\n  burst: 5", 2, "“burst” belongs under default, a route or a layer");
}

#[test]
fn a_wrong_type_or_value_is_named() {
    for (field, cause) in [
        ("rate: fast", "rate: “fast” is not a rate"),
        ("rate: [5]", "not a list"),
        ("rate: { per: 5 }", "not a mapping"),
        ("rate:", "is empty"),
        ("rate: .nan", "is not a rate"),
        ("rate: 1,5", "is not a rate"),
        ("burst: 2.5", "not a whole number"),
        ("burst: true", "not a whole number"),
        ("window: soon", "is not a duration"),
        ("algorithm: magic", "token-bucket"),
        ("limit: 5", "needs a window"),
        ("limit: 5\n    rate: 5", "can't stand beside rate"),
        ("burst: 0\n    rate: 5", "only the leaky bucket"),
        ("max_wait: 1s\n    algorithm: gcra\n    rate: 5", "has no effect on gcra"),
        ("enforce: maybe\n    rate: 5", "true or false"),
        ("header: \"A\\r\\nB: c\"\n    rate: 5", "is not a header name"),
        ("header: retry-after\n    rate: 5", "already in the response"),
        ("response: { status: 200 }\n    rate: 5", "400 to 599"),
        ("response: { body: { retry_after: soon } }\n    rate: 5", "whole seconds"),
    ] {
        refuses(&limit(field), 4, cause);
    }
    for (section, cause) in [
        ("clients: 5", "a list"),
        ("clients: [5]", "a mapping"),
        ("clients: [{ retry: often }]", "backoff-jitter"),
        ("clients: [{ path: api }]", "start it with /"),
        ("clients: [{ count: 0 }]", "at least 1"),
        ("duration: 0", "above 0"),
        ("seed: -1", "at least 0"),
        ("cluster: { store: etcd }", "local, naive, cas, lua"),
        ("cluster: { store: Redis }", "lua (a script)"),
        ("cluster: { latency: [5ms, 1ms] }", "shortest"),
        ("cluster: { nodes: 3, skew: [1s] }", "1 value for 3 nodes"),
        ("cluster: { nodes: 3, faults: [{ at: 1s, restart: 4 }] }", "from 1 to 3"),
        ("cluster: { faults: [{ outage: 1s }] }", "needs at"),
    ] {
        refuses(&beside(section), 2, cause);
    }
    refuses("rate_limiter: { default: { algorithm: gcra, rate: 1 } }\ncluster: {}", 2, "local");
    refuses("rate_limiter:\n  routes:\n    /api/**: { rate: 1 }", 3, "covers every path below");
    for (pattern, advice) in
        [("<int:id>", "{name}"), ("[id]", "{name}"), ("*.js", "regular expression")]
    {
        let route = format!("rate_limiter:\n  routes:\n    /users/{pattern}/x: {{ rate: 1 }}");
        refuses(&route, 3, advice);
    }
    assert!(read_scenario("rate_limiter: { routes: { /v1/books:search: { rate: 1 } } }").is_ok());
    refuses("rate_limiter:\n  layers:\n  - { name: a, rate: 1 }\n  - { name: a }", 4, "earlier");
}

#[test]
fn broken_yaml_is_named() {
    refuses("", 1, "rate_limiter is missing");
    refuses("rate_limiter:", 1, "needs a default");
    refuses(&limit("key: user"), 4, "duplicate of the key on line 3");
    refuses(&beside(POLICY), 2, "merge the two");
    refuses("{\"seed\": 1,\n\"seed\": 2}", 2, "duplicate");
    refuses("rate_limiter:\n\tdefault:\n\t\trate: 5", 2, "tabs");
    refuses("rate_limiter:\n  default:\n    rate: 5\n\tburst: 5", 4, "tabs");
    refuses("rate_limiter:\n  default:\n    rate:5", 3, "space after the colon");
    refuses(&beside("seed: *one"), 2, "&name");
    refuses(&beside("seed: &one [*one]"), 2, "its own anchor");
    refuses(&beside("---\nseed: 1"), 3, "one document");
    refuses(&beside("s\0e\0e\0d\0"), 2, "save it as UTF-8");
    refuses(&beside("seed: 'one"), 2, "quotes");
    refuses(&format!("```yaml\n{POLICY}\n```"), 1, "Markdown fence");
    refuses(&limit("rate:\u{a0}5\n    burst: 5"), 4, "no-break space");
    refuses("# mine\n{\n\t\"seed\": \"\\ud83d\"\n}", 3, "the character itself");
}

#[test]
fn each_limit_holds_exactly_at_its_bound() {
    for (text, line, most, cause) in [
        (limit("rate: N"), 4, 1_000_000, "1,000,000/s"),
        (limit("burst: N\n    rate: 1"), 4, 1_000_000_000, "1,000,000,000"),
        (limit("limit: N\n    window: 1h"), 4, 1_000_000_000, "1,000,000,000"),
        (beside("clients: [{ traffic_rate: N }]"), 2, 1_000_000, "1,000,000/s"),
        (beside("clients: [{ cost: N }]"), 2, 1_000_000_000, "1,000,000,000"),
        (beside("clients: [{ count: N }]"), 2, 100_000, "100,000"),
        (beside("clients: [{ count: N }, { count: 9 }]"), 2, 99_991, "100,000"),
        (beside("cluster: { nodes: N }"), 2, 64, "limit of 64"),
        (beside("cluster: { latency: N }"), 2, 86_400, "limit of 24 h"),
        (beside("cluster: { skew: [-Nday] }"), 2, 365, "limit of 365 days"),
        (beside("clients: [{ start: Nday }]"), 2, 36_525, "100 years"),
        (beside("clients: [{ traffic_rate: 1000 }]\nduration: N"), 2, 1_000_000, "000 requests"),
    ] {
        let with = |value: u64| text.replace('N', &value.to_string());
        assert!(read_scenario(&with(most)).is_ok(), "{text}");
        refuses(&with(most + 1), line, cause);
    }
    for rate in ["0", "-1", "0/min"] {
        refuses(&limit(&format!("rate: {rate}")), 4, "must be above 0");
    }
    let layers = |count| format!("rate_limiter:\n  layers:\n{}", "  - { rate: 1 }\n".repeat(count));
    assert!(read_scenario(&layers(100)).is_ok());
    refuses(&layers(101), 103, "100 layers");
    let routes = |count| {
        let routes: String = (0..count).map(|route| format!("    /{route}:\n")).collect();
        format!("rate_limiter:\n  default: {{ rate: 1 }}\n  routes:\n{routes}")
    };
    assert!(read_scenario(&routes(10_000)).is_ok());
    refuses(&routes(10_001), 10_004, "10,000 routes");
}

#[test]
fn a_scenario_is_at_most_a_megabyte_with_its_aliases_expanded() {
    let padded = |bytes: usize| beside(&"#".repeat(bytes - POLICY.len() - 1));
    assert!(read_scenario(&padded(MAX_SCENARIO_BYTES)).is_ok());
    refuses(&padded(MAX_SCENARIO_BYTES + 1), 1, "1 MB");

    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9));
    let bomb = format!("a0: &a0 lol\n{}", (1..30).map(level).collect::<String>());
    refuses(&bomb, 7, "aliases expanded");
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(10_000), "*a, ".repeat(10_000));
    refuses(&long, 2, "aliases expanded");
    let merge = |n: usize| format!("a{n}: &a{n} {{ <<: [*a{0}, *a{0}], k{n}: 1 }}\n", n - 1);
    let merges = format!("a0: &a0 {{ k: 1 }}\n{}", (1..60).map(merge).collect::<String>());
    assert!(read_scenario(&merges).unwrap_err().message.contains("aliases expanded"));
}

#[test]
fn deep_nesting_is_refused() {
    for opening in ["[", "{a: ", "- ", "? "] {
        refuses(&opening.repeat(100_000), 1, "nested deeper");
    }
}

#[test]
fn large_files_within_the_limits_are_read_and_run() {
    let routes: String = (0..3000).map(|route| format!("    /r{route}: {{}}\n")).collect();
    let body = "x".repeat(500_000);
    let shared_body = format!(
        "rate_limiter:\n  default: {{ rate: 1, response: {{ body: {body} }} }}\n  routes:\n{routes}\
         duration: 1s"
    );
    let slashes = "/".repeat(200_000);
    let long_paths = format!(
        "rate_limiter: {{ routes: {{ ? {slashes}a : {{ rate: 1 }} }} }}\nclients: [{{ path: {slashes}b }}]"
    );
    let crowd = beside("clients: [{ count: 100000 }]\nduration: 10ms");
    for text in [shared_body, long_paths, crowd] {
        assert!(simulate(read_scenario(&text).unwrap()).unwrap().totals.sent > 0);
    }
}

#[test]
fn a_run_that_is_plainly_too_large_is_refused_before_it_starts() {
    let layered = |rest: &str| {
        format!("rate_limiter: {{ layers: [{}] }}\n{rest}", "{ rate: 1 }, ".repeat(100))
    };
    let log = "rate_limiter: { default: { algorithm: sliding-log, limit: 1000000000, window: 1h } }
clients: [{ traffic: steady, traffic_rate: 1000000 }]
cluster: { store: local, faults: [{ at: 25s, restart: 1 }, { at: 50s, restart: 1 }] }
duration: 70s";
    for (text, limit) in [
        (beside("clients: [{ traffic_rate: 1000000 }]\ncluster: { latency: 1h }"), "500 MB"),
        (log.into(), "500 MB"),
        (layered("clients: [{ count: 100000, retry: client-bucket }]"), "500 MB"),
        (
            layered("clients: [{ traffic_rate: 4000 }]\ncluster: { store: naive, latency: 30s }"),
            "500 MB",
        ),
        (layered("clients: [{ count: 100000 }]\ncluster: { nodes: 64, store: local }"), "500 MB"),
        (
            beside("clients: [{ retry: immediate, max_attempts: 1000000000 }]"),
            "1,000,000,000 requests",
        ),
    ] {
        let error = simulate(read_scenario(&text).unwrap()).unwrap_err();
        assert!(error.message.contains(&format!("would go above the limit of {limit}")), "{error}");
    }
}

#[test]
fn retries_that_can_only_go_on_past_the_limit_are_stopped_early() {
    let text = beside("clients: [{ traffic: bursts, retry: immediate, max_attempts: 1000000000 }]");
    let mut run = Run::new(read_scenario(&text).unwrap());
    let error = run.advance(Time::NEVER, 1_000_000).unwrap_err();
    assert!(error.message.contains("1,000,000,000 requests, retries included"), "{error}");
}
