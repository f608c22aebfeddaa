//! The exported script on a real Redis.

mod servers;

use std::sync::Barrier;
use std::{fs, thread};

use ratelab::config::export::redis_lua;
use ratelab::config::{read_limit, read_policy, read_scenario};
use ratelab::limiter::{Family, Span, Time};
use ratelab::policy::{
    Enforcer, Identity, Policy, Request, RequestFacts, RequestField, UnitRequest,
};
use ratelab::sim::random::Random;
use ratelab::sim::simulate;
use redis::{Connection, RedisResult, cmd};
use serde_json::Value;
use servers::{Server, program};

/// A time of today's size, whose microseconds need all 16 digits.
const TODAY_MICROS: u64 = 1_790_000_000_123_457;

type Reply = (String, u64, i64, String, u64, u64, u64, u8);

fn start() -> Server {
    Server::start("Ready to accept connections", |folder, address| {
        let mut command = program("redis-server");
        command.args(["--bind", "127.0.0.1", "--port", &address.port().to_string(), "--save", ""]);
        command.arg("--dir").arg(folder);
        command
    })
}

fn connect(server: &Server) -> Connection {
    redis::Client::open(format!("redis://{}", server.address)).unwrap().get_connection().unwrap()
}

fn load(redis: &mut Connection, policy: &Policy) -> String {
    cmd("SCRIPT").arg("LOAD").arg(redis_lua(policy).text).query(redis).unwrap()
}

fn call(redis: &mut Connection, script: &str, keys: &[String], args: &[u64]) -> RedisResult<Reply> {
    cmd("EVALSHA").arg(script).arg(keys.len()).arg(keys).arg(args).query(redis)
}

fn millis(span: Span) -> u64 {
    span.0.div_ceil(1_000_000) as u64
}

#[test]
fn the_script_gives_the_recorded_answers_of_every_bucket() {
    let server = start();
    let (mut redis, mut cases) = (connect(&server), 0);
    for line in include_str!("data/decisions.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let limit = read_limit(&case["limit"].to_string()).unwrap();
        if limit.algorithm.family == Family::Window {
            continue;
        }
        cases += 1;
        let script = load(&mut redis, &Policy::new(vec![limit]));
        let keys = [format!("ratelab:limit=default:{cases}")];
        let passed = case["at_ms"].as_array().unwrap().iter().enumerate().map(|(index, at)| {
            let cost = case["cost"][index].as_u64().unwrap_or(1);
            let now = TODAY_MICROS + at.as_u64().unwrap() * 1000;
            let (outcome, ..) = call(&mut redis, &script, &keys, &[cost, now]).unwrap();
            if outcome == "rejected" { '0' } else { '1' }
        });
        assert_eq!(
            passed.collect::<String>(),
            case["accepted"].as_str().unwrap(),
            "{}",
            case["name"]
        );
    }
    assert!(cases >= 30, "{cases}");
}

#[test]
fn the_script_answers_as_the_policy_does_through_routes_and_layers() {
    let policy = read_policy(
        r#"rate_limiter:
  default: { rate: 7/3s, burst: 4, max_wait: 700ms }
  routes:
    /queue: { algorithm: leaky-bucket, rate: 3, burst: 5 }
    "/trial]]--": { rate: 1, burst: 2, enforce: false }
  layers:
    - { name: "all\nreturn 1 --[[", key: global, rate: 23, burst: 9 }
    - { key: client, rate: 4, enforce: false }"#,
    )
    .unwrap();
    let server = start();
    let mut redis = connect(&server);
    let script = load(&mut redis, &policy);
    let usage = redis_lua(&policy).text;
    let names = usage.lines().filter_map(|line| line.strip_prefix("--   ratelab:limit="));
    let names: Vec<_> = names.map(|rest| rest.split(':').next().unwrap()).collect();
    let mut enforcer = Enforcer::new(policy.clone());
    let (mut random, mut micros) = (Random::new(1, 0), TODAY_MICROS);
    for _ in 0..3000 {
        micros += random.below(150_000);
        let now = Time(micros * 1000);
        let route = policy.route(["/", "/queue", "/trial]]--"][random.below(3) as usize]);
        let who = Identity { client: random.below(2) as u32, ..Identity::default() };
        let cost = [1, 1, 1, 2, 3, 5][random.below(6) as usize];
        let request = Request { route, who, cost };
        let decision = enforcer.admit(now, &request);
        let answer = enforcer.explain(now, &request, &decision).unwrap();
        let status = answer.status;
        let expected: Reply = (
            decision.verdict.outcome().id().into(),
            millis(decision.verdict.delay()),
            status.retry_after.map_or(-i64::from(status.refused), |wait| millis(wait) as i64),
            names[answer.limit].into(),
            status.capacity,
            status.remaining,
            status.full_after.whole_seconds() as u64,
            decision.would_reject.is_some().into(),
        );
        let key = |limit: usize| {
            format!(
                "shop:prod:7:limit={}:{}",
                names[limit],
                policy.limits()[limit].key.bucket(&who)
            )
        };
        let keys: Vec<_> = policy.chain(route).map(key).collect();
        assert_eq!(call(&mut redis, &script, &keys, &[cost, micros]).unwrap(), expected);
    }
}

#[test]
fn the_script_charges_each_limit_in_its_own_unit() {
    let limits = "[{ rate: 3, burst: 4 }, { rate: 90000/min, burst: 5000, unit: tokens }, { rate: 500000000, unit: bytes }]";
    let policy = read_policy(&format!("rate_limiter: {{ routes: {{ POST /chat: {limits} }}, exempt: {{ user: \"a\\nerror()\" }} }}")).unwrap();
    let server = start();
    let mut redis = connect(&server);
    let (script, usage) = (load(&mut redis, &policy), redis_lua(&policy).text);
    let keys = Vec::from_iter(
        usage
            .lines()
            .filter_map(|line| line.strip_prefix("--   ratelab:limit=")?.split(':').next()),
    );
    let mut call = |costs: &str, micros: u64| -> RedisResult<Reply> {
        cmd("EVALSHA")
            .arg(&script)
            .arg(3)
            .arg(Vec::from_iter(keys.iter().map(|name| format!("a:limit={name}:b"))))
            .arg(costs)
            .arg(micros)
            .query(&mut redis)
    };
    let route = policy.resolve(
        RequestFacts::default()
            .with(RequestField::Method, "POST")
            .with(RequestField::Path, "/chat"),
    );
    let (mut enforcer, mut random, mut micros) =
        (Enforcer::new(policy.clone()), Random::new(1, 0), TODAY_MICROS);
    let mut refusers = std::collections::BTreeSet::new();
    for _ in 0..2000 {
        micros += random.below(400_000);
        let units = [1 + random.below(1800) as u32, 1 + random.below(400_000_000) as u32];
        let request = UnitRequest {
            request: &Request { route, who: Identity::default(), cost: 1 },
            units: &units,
        };
        let decision = enforcer.admit(Time(micros * 1000), request);
        let answer = enforcer.explain(Time(micros * 1000), request, &decision).unwrap();
        let (outcome, _, _, name, _, remaining, ..) =
            call(&format!("1,tokens={},bytes={}", units[0], units[1]), micros).unwrap();
        assert_eq!(
            (&*outcome, &*name, remaining),
            (decision.verdict.outcome().id(), keys[answer.limit], answer.status.remaining)
        );
        refusers.extend(decision.by);
    }
    assert_eq!(refusers.len(), 3);
    assert!(call("1,tokens=5", micros).unwrap_err().to_string().contains("no cost in bytes"));
    assert_eq!(call("tokens=0,bytes=0", micros + 9_000_000).unwrap().5, 3);
}

const WORKERS: usize = 8;
const ROUNDS: usize = 40;
/// It gains no token while a test runs, however slow the machine is.
const SLOW_BUCKET: &str = "rate_limiter: { default: { rate: 1/day, burst: 20, key: global } }";

/// How many requests pass when each of several connections asks over and over.
fn race(server: &Server, passes: impl Fn(&mut Connection) -> bool + Sync) -> usize {
    thread::scope(|scope| {
        let work = || {
            let mut redis = connect(server);
            (0..ROUNDS).filter(|_| passes(&mut redis)).count()
        };
        let workers: Vec<_> = (0..WORKERS).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().unwrap()).sum()
    })
}

fn simulated(store: &str) -> usize {
    let text = format!(
        "{SLOW_BUCKET}
clients: [{{ count: {WORKERS}, traffic: steady, traffic_rate: 1000000, requests: 1 }}]
cluster: {{ nodes: {WORKERS}, store: {store}, latency: 1ms }}"
    );
    let mut scenario = read_scenario(&text).unwrap();
    // All the workers ask at once, round after round.
    let round = scenario.groups.remove(0);
    scenario.groups = vec![round; ROUNDS];
    for (group, number) in scenario.groups.iter_mut().zip(0..) {
        group.start = Span::from_millis(10 * number);
    }
    simulate(scenario).unwrap().totals.passed() as usize
}

#[test]
fn under_concurrent_connections_the_script_admits_only_the_bound() {
    let server = start();
    let script = load(&mut connect(&server), &read_policy(SLOW_BUCKET).unwrap());
    let keys = ["ratelab:limit=default:all".to_owned()];
    let passed = race(&server, |redis| call(redis, &script, &keys, &[]).unwrap().0 == "accepted");
    assert_eq!((passed, simulated("lua")), (20, 20));
    let seconds: u64 = cmd("TTL").arg(&keys[0]).query(&mut connect(&server)).unwrap();
    assert!((19 * 86_400..21 * 86_400).contains(&seconds), "the key lasts until it is full");
}

#[test]
fn reading_and_then_writing_admits_more_as_the_simulation_says() {
    let server = start();
    // Stands for the network: every read is answered before any write of its round arrives.
    let round_trip = Barrier::new(WORKERS);
    let passed = race(&server, |redis| {
        let tokens = cmd("GET").arg("tokens").query::<Option<u64>>(redis).unwrap().unwrap_or(20);
        round_trip.wait();
        if tokens >= 1 {
            cmd("SET").arg("tokens").arg(tokens - 1).exec(redis).unwrap();
        }
        round_trip.wait();
        tokens >= 1
    });
    assert_eq!((passed, simulated("naive")), (20 * WORKERS, 20 * WORKERS));
}

#[test]
fn a_bad_call_is_an_error_and_a_changed_rate_keeps_the_tokens() {
    let server = start();
    let mut redis = connect(&server);
    let script = load(&mut redis, &read_policy(SLOW_BUCKET).unwrap());
    let good = ["ratelab:limit=default:all".to_owned()];
    for (keys, cost, cause) in
        [(&good[..], 0, "cost"), (&["x".into()], 1, "prefix"), (&[], 1, "key")]
    {
        assert!(call(&mut redis, &script, keys, &[cost]).unwrap_err().to_string().contains(cause));
    }
    assert_eq!(call(&mut redis, &script, &good, &[12, 0]).unwrap().5, 8);
    let faster = load(&mut redis, &read_policy(&SLOW_BUCKET.replace("1/day", "7")).unwrap());
    assert_eq!(call(&mut redis, &faster, &good, &[1, 0]).unwrap().5, 7);
}

#[test]
fn what_the_script_can_not_do_exactly_is_said_at_its_top() {
    for (limit, caveat) in [
        ("algorithm: sliding-log, limit: 5, window: 60", "is a sliding-log"),
        ("rate: 1/day, burst: 1000000000", "53 bits"),
    ] {
        let export = redis_lua(&Policy::new(vec![read_limit(&format!("{{ {limit} }}")).unwrap()]));
        assert!(export.caveats[0].contains(caveat));
        assert!(export.text.lines().nth(3).unwrap().contains(caveat));
    }
}

#[test]
fn the_usage_says_what_to_do_for_a_path_without_a_route() {
    for (others, advice) in [
        ("default: { rate: 1 }", "or else for the default."),
        ("layers: [{ rate: 1 }]", "if there is one."),
        ("", "skip the call."),
    ] {
        let policy = format!("rate_limiter: {{ routes: {{ /a: {{ rate: 1 }} }}, {others} }}");
        assert!(redis_lua(&read_policy(&policy).unwrap()).text.contains(advice), "{policy}");
    }
}

#[test]
fn the_usage_at_the_top_of_the_script_works() {
    let server = start();
    let policy = "rate_limiter: { default: { rate: 5 }, layers: [{ key: global, rate: 9 }] }";
    let export = redis_lua(&read_policy(policy).unwrap());
    fs::write(server.folder.join(export.file_name), &export.text).unwrap();
    let usage = export.text.lines().find_map(|line| line.strip_prefix("--   redis-cli ")).unwrap();
    let mut client = program("redis-cli");
    client.args(["-h", "127.0.0.1", "-p", &server.address.port().to_string()]);
    let output = client.args(usage.split(' ')).current_dir(&server.folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "accepted\n0\n0\ndefault\n5\n4\n1\n0\n");
}

#[test]
fn a_limit_keeps_its_own_state_when_others_are_added() {
    let server = start();
    let mut redis = connect(&server);
    let mut remaining = |routes: &str, name: &str| {
        let text = format!(
            "rate_limiter: {{ default: {{ rate: 1/day, burst: 9 }}, routes: {{ {routes} }} }}"
        );
        let script = load(&mut redis, &read_policy(&text).unwrap());
        // A client's own text can't name another limit.
        let key = format!("{{app}}:rl:limit={name}:a:limit=default:b");
        let reply = call(&mut redis, &script, &[key], &[]).unwrap();
        assert_eq!(reply.3, name);
        reply.5
    };
    assert_eq!(remaining("/b/c: {}", "route_b_c"), 8);
    assert_eq!(remaining("/a: {}, /b_c: {}, /b/c: {}", "route_b_c"), 7);
    assert_eq!(remaining("/a: {}, /b_c: {}, /b/c: {}", "route_a"), 8);
}
