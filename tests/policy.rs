//! Routes, keys, layers and the response, from scenario text.

use ratelab::config::{read_limit, read_policy, write_policy};
use ratelab::limiter::gcra::Gcra;
use ratelab::limiter::{ALGORITHMS, Limiter, Outcome, Settings, Span, Time, Verdict};
use ratelab::policy::{
    Enforcer, HeaderForm, Identity, Key, KeyedLimiter, Limit, LimitRole, Policy, PolicyDecision,
    Request, Response, StoredRecord,
};
use ratelab::sim::random::Random;

const DEFAULT: &str = include_str!("data/policies/default.yaml");
const ROUTES: &str = include_str!("data/policies/routes.yaml");

fn policy(limits: &str) -> Policy {
    read_policy(&format!("rate_limiter: {{ {limits} }}")).unwrap()
}

fn request(enforcer: &Enforcer, client: u32, path: &str, cost: u64) -> Request {
    let who = Identity { client, ..Identity::default() };
    Request { route: enforcer.policy().route(path), who, cost }
}

fn send(enforcer: &mut Enforcer, client: u32, path: &str) -> PolicyDecision {
    enforcer.admit(Time::ZERO, &request(enforcer, client, path, 1))
}

fn respond(enforcer: &mut Enforcer, path: &str, cost: u64, form: HeaderForm) -> Response {
    let request = request(enforcer, 0, path, cost);
    let decision = enforcer.admit(Time::ZERO, &request);
    let answer = enforcer.explain(Time::ZERO, &request, &decision);
    enforcer.policy().response(answer.as_ref(), form)
}

#[test]
fn a_route_is_the_longest_prefix_that_ends_at_a_segment() {
    let policy = policy("default: {rate: 1}, routes: {/api: {}, /api/users: {}, /files/: {}}");
    for (path, name) in [
        ("/api", "/api"),
        ("/api/", "/api"),
        ("/api/users/7?tab=/x", "/api/users"),
        ("/api/users?page=2", "/api/users"),
        ("/api/usersettings", "/api"),
        ("/apiary", "default"),
        ("/files/a", "/files/"),
        ("/files", "default"),
        ("/apé", "default"),
        ("", "default"),
    ] {
        assert_eq!(policy.limits()[policy.route(path).limit().unwrap()].name, name, "{path}");
    }
}

#[test]
fn without_a_default_other_paths_are_not_limited() {
    let mut enforcer = Enforcer::new(read_policy(ROUTES).unwrap());
    assert!((0..500).all(|_| send(&mut enforcer, 0, "/other") == PolicyDecision::ACCEPTED));
    assert_eq!(respond(&mut enforcer, "/other", 1, HeaderForm::XRateLimit), Response::bare(200));
    let users = respond(&mut enforcer, "/api/v1/users", 1, HeaderForm::XRateLimit);
    assert_eq!(users.header("X-RateLimit-Users"), Some("24"));
}

#[test]
fn a_route_takes_unset_fields_from_the_default() {
    let policy = policy(
        "default: {rate: 10, burst: 50, window: 60, key: ip, response: {status: 503, body: {retry_after: 9}}},
         routes: {/a: {rate: 5}, /b: {limit: 6, response: {body: {error: b}}}}",
    );
    let [a, b, _] = policy.limits() else { panic!("three limits") };
    assert_eq!(
        a.in_words(),
        "5/s: one every 200 ms, 300 in 60 s, plus a burst of 50, for each address"
    );
    assert_eq!((b.quota.as_bucket().0.to_string().as_str(), b.quota.as_bucket().1), ("6/min", 6));
    assert_eq!((a.reply.retry_after, b.reply.retry_after, b.reply.status), (Some(9), None, 503));
}

#[test]
fn a_rejection_takes_nothing_from_any_layer() {
    let limits = "default: {rate: 1, burst: 2}, layers: [{key: global, rate: 1, burst: 3}]";
    let mut enforcer = Enforcer::new(policy(limits));
    let refusers = [0, 0, 0, 0, 1, 1].map(|client| send(&mut enforcer, client, "/").by);
    assert_eq!(refusers, [None, None, Some(1), Some(1), None, Some(0)]);
}

#[test]
fn the_longest_delay_and_wait_win_and_the_first_to_refuse_answers() {
    let mut enforcer = Enforcer::new(policy(
        "default: {algorithm: leaky-bucket, rate: 1/10s, burst: 1},
         layers: [{algorithm: leaky-bucket, rate: 1, burst: 1, response: {status: 503}}]",
    ));
    send(&mut enforcer, 0, "/");
    assert_eq!(send(&mut enforcer, 0, "/").verdict, Verdict::Delayed(Span::from_seconds(10)));
    let response = respond(&mut enforcer, "/", 1, HeaderForm::XRateLimit);
    assert_eq!((response.status, response.header("Retry-After")), (503, Some("10")));
}

#[test]
fn a_dry_run_keeps_accounts_and_affects_nothing() {
    let limits = "default: {rate: 1, burst: 3}, layers: [{rate: 1, burst: 1, enforce: false}]";
    let mut enforcer = Enforcer::new(policy(limits));
    let decisions = [0; 4].map(|client| send(&mut enforcer, client, "/"));
    assert_eq!(decisions.map(|decision| decision.would_reject), [None, Some(0), Some(0), None]);
    assert_eq!(decisions.map(|decision| decision.verdict.passes()), [true, true, true, false]);
}

#[test]
fn a_set_retry_after_is_sent_with_the_true_wait_beside_it() {
    let mut enforcer = Enforcer::new(read_policy(DEFAULT).unwrap());
    let ietf = respond(&mut enforcer, "/", 47, HeaderForm::Ietf);
    assert_eq!(ietf.header("RateLimit-Policy"), Some("\"default\";q=50;w=5"));
    assert_eq!(ietf.header("RateLimit"), Some("\"default\";r=3;t=1"));
    let refusal = respond(&mut enforcer, "/", 4, HeaderForm::XRateLimit);
    assert_eq!(
        refusal.to_string(),
        "HTTP/1.1 429 Too Many Requests\nX-RateLimit-Limit: 50\nX-RateLimit-Remaining: 3\n\
         X-RateLimit-Reset: 5\nRetry-After: 60\nContent-Type: application/json\n\n{\n  \
         \"error\": \"RateLimitExceeded\",\n  \"message\": \"You are over your limit\",\n  \
         \"retry_after\": 60\n}"
    );
    assert_eq!(refusal.true_wait.as_deref(), Some("The true wait is 100 ms."));
}

#[test]
fn a_plain_limit_answers_as_a_policy_of_one() {
    let limit = read_limit(r#"{"rate": "5/s", "burst": 2}"#).unwrap();
    let mut limiter = Limiter::new(limit.algorithm, &limit.quota);
    let mut enforcer = Enforcer::new(Policy::new(vec![limit]));
    for (cost, retry_after) in [(2, None), (1, Some("1")), (3, None)] {
        let plain = Response::plain(&limiter.decide(Time::ZERO, cost), 2);
        assert_eq!(plain, respond(&mut enforcer, "/", cost, HeaderForm::XRateLimit));
        assert_eq!(plain.header("Retry-After"), retry_after);
    }
}

#[test]
fn a_name_can_not_break_out_of_a_header() {
    let mut enforcer = Enforcer::new(policy(r#"layers: [{name: "a\"\r\nB: é", rate: 1}]"#));
    let response = respond(&mut enforcer, "/", 1, HeaderForm::Ietf);
    assert_eq!(response.header("RateLimit"), Some(r#""a\"%0D%0AB: %C3%A9";r=0;t=1"#));
}

#[test]
fn the_stored_record_is_what_the_last_charge_left() {
    let mut enforcer = Enforcer::new(policy("default: {rate: 1, burst: 2}"));
    let request = request(&enforcer, 0, "/", 1);
    for millis in [0, 290, 300] {
        enforcer.admit(Time::from_millis(millis), &request);
    }
    let (tokens, updated) = enforcer.stored(0, &request.who).unwrap();
    let record = StoredRecord::new("a".into(), tokens, updated);
    assert_eq!((record.tokens, record.last_updated.as_str()), (0.29, "1970-01-01T00:00:00.290Z"));
}

#[test]
fn dropping_full_buckets_changes_no_decision() {
    for algorithm in ALGORITHMS {
        let policy = policy("default: {rate: 3, burst: 4}").with_algorithm(algorithm);
        let mut limiters = vec![Limiter::new(algorithm, &policy.limits()[0].quota); 20];
        let mut enforcer = Enforcer::new(policy);
        let (mut random, mut now, mut rejected) = (Random::new(1, 0), Time::ZERO, 0);
        for _ in 0..5000 {
            now = now + Span::from_millis(random.below(60));
            let (client, cost) = (random.below(20), 1 + random.below(3));
            let decision = enforcer.admit(now, &request(&enforcer, client as u32, "/", cost));
            assert_eq!(decision.verdict, limiters[client as usize].admit(now, cost));
            rejected += u32::from(decision.verdict.outcome() == Outcome::Rejected);
            enforcer.sweep(now);
        }
        assert!(rejected > 100, "{algorithm:?}");
    }
}

#[test]
fn memory_follows_the_active_clients() {
    let mut enforcer = Enforcer::new(policy("default: {rate: 10, burst: 5}"));
    for client in 0..100_000 {
        enforcer.admit(Time::from_millis(client.into()), &request(&enforcer, client, "/", 1));
    }
    assert!(enforcer.usage().next().unwrap().buckets < 10_000);
    enforcer.sweep(Time::from_millis(99_999));
    assert_eq!(enforcer.usage().next().unwrap().buckets, 100);
}

#[test]
fn a_written_limit_reads_back_the_same() {
    let rate = Some("1500/7min".parse().unwrap());
    let settings = Settings { rate, window: Some(Span(1_500_001_000)), ..Settings::default() };
    for algorithm in ALGORITHMS {
        let limit = Limit::new(algorithm, settings.quota(algorithm).unwrap());
        let text = write_policy(&Policy::new(vec![Limit { key: Key::UserEndpoint, ..limit }]));
        let policy = read_policy(&text).unwrap();
        let limit = &policy.limits()[0];
        assert_eq!((limit.algorithm, limit.key), (algorithm, Key::UserEndpoint));
        assert_eq!(limit.quota, settings.quota(algorithm).unwrap());
    }
}

#[test]
fn a_request_that_passes_is_answered_by_the_limit_with_the_least_remaining() {
    let limits = "default: {rate: 1, burst: 3}, layers: [{key: global, rate: 1/10s, burst: 4}]";
    let mut enforcer = Enforcer::new(policy(limits));
    assert_eq!(
        respond(&mut enforcer, "/", 1, HeaderForm::XRateLimit).to_string(),
        "HTTP/1.1 200 OK\nX-RateLimit-Limit: 3\nX-RateLimit-Remaining: 2\nX-RateLimit-Reset: 1"
    );
    send(&mut enforcer, 1, "/");
    send(&mut enforcer, 1, "/");
    assert_eq!(
        respond(&mut enforcer, "/", 1, HeaderForm::XRateLimit).to_string(),
        "HTTP/1.1 200 OK\nX-RateLimit-Limit: 4\nX-RateLimit-Remaining: 0\nX-RateLimit-Reset: 40"
    );
}

#[test]
fn the_usual_body_is_json_whose_wait_is_rounded_up() {
    let mut enforcer = Enforcer::new(policy("default: {rate: 2/2.1s}"));
    respond(&mut enforcer, "/", 2, HeaderForm::XRateLimit);
    for (cost, wait) in [(1, Some(2)), (2, Some(3)), (3, None)] {
        let response = respond(&mut enforcer, "/", cost, HeaderForm::XRateLimit);
        let body: serde_json::Value = serde_json::from_str(&response.body).unwrap();
        assert_eq!((response.status, body["error"].as_str()), (429, Some("RateLimitExceeded")));
        assert_eq!(body["retry_after"].as_u64(), wait);
        assert_eq!(response.header("Retry-After").map(|wait| wait.parse().unwrap()), wait);
    }
}

#[test]
fn a_rate_on_a_route_sets_aside_an_inherited_limit() {
    let policy = policy("default: {limit: 100, window: 60}, routes: {/a: {rate: 2}}");
    let quota = policy.limits()[0].quota;
    assert_eq!((quota.as_bucket().1, quota.as_window().0), (2, 120));
}

#[test]
fn a_keyed_limiter_decides_as_one_limiter_for_each_key_and_forgets_the_idle() {
    let limit = read_limit("{ rate: 3, burst: 2 }").unwrap();
    let mut keyed = KeyedLimiter::<u64, Gcra>::new(&limit.quota);
    let mut limiters = vec![limit.limiter(); 20_000];
    let mut random = Random::new(1, 0);
    for step in 0..60_000 {
        let (now, key) = (Time::from_millis(step * 5), step / 4 + random.below(30));
        let limiter = &mut limiters[key as usize];
        assert_eq!(keyed.admit(&key, now, 1), limiter.admit(now, 1));
        assert_eq!(keyed.available(&key, now), limiter.available(now));
        assert_eq!(keyed.retry_after(&key, now, 2), limiter.retry_after(now, 2));
        assert!(keyed.keys() < 4000);
    }
}

#[test]
fn a_written_policy_reads_back_the_same() {
    let odd = r#"rate_limiter:
  default: { limit: 100, window: 60, key: ip, max_wait: 1s, header: X-Left }
  routes: { "/a b: #": { rate: 2, key: client, max_wait: 0 }, /c: { response: { body: { a: "\n" } } } }
  layers: [{ name: "null", algorithm: gcra, rate: 1000/h, window: 1min, enforce: no }]"#;
    let presets = ratelab::config::presets::PRESETS.iter().map(|ready| ready.text);
    for text in
        presets.chain([DEFAULT, ROUTES, odd, include_str!("data/stored/scenario-shop.yaml")])
    {
        let policy = read_policy(text).unwrap();
        let written = write_policy(&policy);
        assert_eq!(read_policy(&written), Ok(policy), "{written}");
    }
}

#[test]
fn a_route_may_have_several_limits_which_are_all_charged_or_none() {
    let on_route =
        |text| Limit { name: "/a".into(), role: LimitRole::Route, ..read_limit(text).unwrap() };
    let limits = vec![on_route("{ rate: 3, key: global }"), on_route("{ rate: 2 }")];
    let mut enforcer = Enforcer::new(Policy::new(limits));
    let refusers = [0, 0, 0, 1, 1].map(|client| send(&mut enforcer, client, "/a/b").by);
    assert_eq!(refusers, [None, None, Some(1), None, Some(0)]);
}

#[test]
fn the_ietf_policy_states_the_rate_in_whole_seconds() {
    for (limit, stated) in [
        ("rate: 1000, burst: 100", "q=1000;w=1"),
        ("rate: 10, burst: 25", "q=30;w=3"),
        ("rate: 0.7, burst: 1", "q=7;w=10"),
        ("rate: 100/min", "q=100;w=60"),
        ("algorithm: fixed-window, limit: 5, window: 500ms", "q=10;w=1"),
        ("algorithm: sliding-log, limit: 5000, window: 1h", "q=5000;w=3600"),
    ] {
        let mut enforcer = Enforcer::new(policy(&format!("default: {{ {limit} }}")));
        let response = respond(&mut enforcer, "/", 1, HeaderForm::Ietf);
        assert_eq!(response.header("RateLimit-Policy").unwrap(), format!("\"default\";{stated}"));
    }
}
