//! A recommended setting is in the user's own limiter, and does what it promises when it is put in.

use std::fmt::Write;
use std::rc::Rc;

use ratelab::config::export::snippet;
use ratelab::config::{convert, read_policy};
use ratelab::forms::{QuickLimit, with_setting};
use ratelab::limiter::ALGORITHMS;
use ratelab::policy::real::{LIMITERS, RealLimiter};
use ratelab::replay::{FieldMapping, Frontier, Goal, Log, Replay, RouteAdvice, RouteAdvisor};
use ratelab::scene::replay::words::CountRange;
use ratelab::sim::random::Random;

const GOAL: Goal = Goal::RejectAtMost(0.02);
const REQUESTS: u64 = 500;

/// In whole seconds, so that it has two readings.
fn log() -> Rc<Log> {
    let (mut random, mut text) = (Random::new(1, 0), String::from("time,ip,path\n"));
    for line in 0..REQUESTS {
        let busiest = 1 + random.below(12);
        let path = ["/", "/cart/1", "/login"][random.below(3) as usize];
        writeln!(text, "{},192.0.2.{},{path}", 1_700_000_000 + line / 5, random.below(busiest))
            .unwrap();
    }
    Rc::new(Log::read(text.as_bytes(), FieldMapping::default()).unwrap())
}

fn rejected(log: &Rc<Log>, scenario: &str) -> u64 {
    CountRange::rejected(
        &Replay::new(log.clone(), read_policy(scenario).unwrap()).unwrap().totals(),
    )
    .most
}

fn advice(log: &Rc<Log>, scenario: &str) -> Vec<RouteAdvice> {
    let replay = Replay::new(log.clone(), read_policy(scenario).unwrap()).unwrap();
    let (mut advisor, mut rows) = (RouteAdvisor::new(replay, GOAL, Vec::new()), Vec::new());
    while advisor.progress() < 1.0 {
        rows.extend(advisor.step().unwrap());
    }
    rows
}

#[test]
fn every_point_of_every_limiter_rejects_what_it_promises() {
    let log = log();
    for limiter in LIMITERS.iter().map(|limiter| limiter.id).chain(["none"]) {
        for algorithm in ALGORITHMS.map(|algorithm| algorithm.id) {
            let text = format!(
                "rate_limiter:\n  default: {{ limiter: {limiter}, algorithm: {algorithm}, limit: 4, window: 2s }} # mine\n"
            );
            let policy = read_policy(&text).unwrap();
            let limit = policy.plain_limit().unwrap();
            let points = Vec::from_iter(Frontier::of_limit(&log, GOAL, limit, &[]).unwrap());
            assert!(points.len() >= 3, "{text}");
            for point in points {
                let edited = with_setting(&text, &policy, 0, &point).unwrap();
                let quick = QuickLimit::of(&point.applied_to(limit).unwrap()).scenario().unwrap();
                assert!(edited.ends_with("# mine\n") && point.rejected * 50 <= REQUESTS);
                for scenario in [edited, quick] {
                    let now = read_policy(&scenario).unwrap().limits()[0].clone();
                    assert_eq!(
                        (now.title(), now.setting()),
                        (limit.title(), point.setting.clone())
                    );
                    assert_eq!(rejected(&log, &scenario), point.rejected, "{scenario}");
                }
            }
        }
    }
}

#[test]
fn a_windows_limit_is_the_least_that_meets_the_goal() {
    let (log, express) = (log(), |limit| {
        format!(
            "rate_limiter: {{ default: {{ limiter: express-rate-limit, options: {{ windowMs: 15 * 1000, limit: {limit} }} }} }}"
        )
    });
    let point = advice(&log, &express(1)).remove(0).recommended.unwrap();
    assert_eq!(point.setting, format!("windowMs: 15000, limit: {}", point.burst));
    assert!((1..point.burst).all(|limit| rejected(&log, &express(limit)) * 50 > REQUESTS));
}

#[test]
fn an_nginx_zone_gets_one_setting_and_the_rest_of_the_policy_stays() {
    let config = "limit_req_zone $binary_remote_addr zone=general:10m rate=6r/m;
        limit_req_zone $binary_remote_addr zone=login:10m rate=1r/m;
        server {
            limit_req_status 429;
            location / { limit_req zone=general burst=6 nodelay; }
            location /cart/ { limit_req zone=general burst=2 nodelay; }
            location /login { limit_req zone=login burst=3; }
        }";
    let (log, text) = (log(), convert(config, None).unwrap().scenario);
    let (policy, rows) = (read_policy(&text).unwrap(), advice(&log, &text));
    assert_eq!(rows.len(), 2);
    let general = rows.iter().find(|row| row.counts.name == "/cart/, default").unwrap();
    let (limit, point) = (general.limit.unwrap(), general.recommended.as_ref().unwrap());
    assert!(point.setting.ends_with("nodelay: true, zone: general"), "{point:?}");

    let edited = with_setting(&text, &policy, limit, point).unwrap();
    let login = rows.iter().find(|row| row.limit != general.limit).unwrap();
    let (after, untouched) = (read_policy(&edited).unwrap(), login.limit.unwrap());
    assert_eq!(after.limits()[untouched], policy.limits()[untouched]);
    assert!(after.limits().iter().all(|limit| limit.reply.status == 429));
    let now = advice(&log, &edited).into_iter().find(|row| row.limit == general.limit).unwrap();
    assert!(now.counts.rejected <= point.rejected && general.counts.rejected > 100);
    let code = snippet(&after, limit, RealLimiter::named("nginx").unwrap()).unwrap().text;
    assert!(code.contains(&format!("limit_req zone=general burst={} nodelay;", point.burst - 1)));
}

#[test]
fn a_route_that_inherits_from_the_default_stays_as_it_was() {
    let log = log();
    for default in [
        "rate: 10, burst: 100",
        "algorithm: fixed-window, limit: 90, window: 1min",
        "limiter: nginx, rate: 9",
        "limiter: drf, options: { rate: 99/min }",
    ] {
        let text = format!(
            "rate_limiter:\n  default: {{ {default} }}\n  routes:\n    /login:\n      header: X-A\n    /cart: {{ key: global }}\n"
        );
        let (policy, row) = (read_policy(&text).unwrap(), advice(&log, &text).pop().unwrap());
        let edited =
            with_setting(&text, &policy, row.limit.unwrap(), &row.recommended.unwrap()).unwrap();
        let settings = |text: &str| {
            Vec::from_iter(read_policy(text).unwrap().limits().iter().map(|it| it.setting()))
        };
        let (before, after) = (settings(&text), settings(&edited));
        assert!(before[..2] == after[..2] && before[2] != after[2], "{edited}");
    }
}

#[test]
fn the_busiest_route_gets_advice_however_many_are_tied_before_it() {
    let routes =
        Vec::from_iter((0..60).map(|route| format!("/r{route}: {{ rate: 1 }}"))).join(", ");
    let lines = (0..200).map(|line| format!("{},a,/r{line}\n", 1_700_000_000 + line));
    let log = Log::read(
        format!("time,ip,path\n{}", String::from_iter(lines)).as_bytes(),
        FieldMapping::default(),
    );
    let rows = advice(
        &log.unwrap().into(),
        &format!("rate_limiter: {{ default: {{ rate: 1 }}, routes: {{ {routes} }} }}"),
    );
    assert_eq!((rows.len(), rows[49].counts.name.as_str()), (50, "default"));
}

#[test]
fn a_limit_on_tokens_is_not_exported_as_one_on_requests() {
    let policy =
        read_policy("rate_limiter: { default: [{ rate: 5 }, { rate: 900, unit: tokens }] }")
            .unwrap();
    assert_eq!(snippet(&policy, 0, LIMITERS[0]).unwrap().text.matches("import").count(), 1);
    assert!(snippet(&policy, 1, LIMITERS[0]).unwrap_err().message.contains("counts tokens"));
}
