//! Methods, patterns and conditions, in a policy, a simulation and a replay.

mod scenarios;

use std::rc::Rc;

use ratelab::config::{read_policy, read_scenario, write_policy};
use ratelab::limiter::{Outcome, Time};
use ratelab::policy::{Key, Policy, RequestFacts, RequestField, normal_path};
use ratelab::replay::{Goal, Log, LogReader, Replay, RouteAdvisor};
use ratelab::scene::lab::words::describe_request;
use ratelab::sim::observer::Sampling;
use ratelab::sim::random::Random;
use ratelab::sim::{Run, SimulationReport};
use scenarios::{policy, run};
use serde_json::json;

const SERVICE: &str = r"rate_limiter:
  exempt: [{ ip: 10.0.0.0/8 }, { path: /health }]
  default: { rate: 10, burst: 50 }
  routes:
    POST /login: { limit: 5, window: 15min, key: ip }
    /users/{id}/avatar: { rate: 1 }
    '~ \.(css|js|png)$': off
    /v1/chat:
      - { rate: 500/min, key: api_key }
      - { rate: 200000/min, key: api_key, unit: tokens }
  layers:
    - { name: writes, when: { method: [POST, PUT, DELETE] }, rate: 80/min }
    - { name: free, when: { plan: free }, unless: { user: admin }, limit: 1000, window: 1day }
";

/// The names of the limits that a request such as `method=POST path=/a` meets.
fn met(policy: &Policy, request: &str) -> String {
    let value = |field: RequestField| {
        request.split(' ').find_map(|pair| pair.strip_prefix(field.id())?.strip_prefix('='))
    };
    let limits = policy.chain(policy.resolve(RequestFacts::from_fn(value)));
    Vec::from_iter(limits.map(|limit| policy.limits()[limit].name.as_str())).join(", ")
}

#[test]
fn a_request_meets_the_limits_whose_conditions_it_fits() {
    let written = read_policy(SERVICE).unwrap();
    for policy in [&written, &read_policy(&write_policy(&written)).unwrap()] {
        for (request, limits) in [
            ("path=/login", "default"),
            ("method=post path=//login/?next=/", "writes, POST /login"),
            ("method=POST path=/login ip=::ffff:10.1.2.3", ""),
            ("path=/static/../health/live", ""),
            ("path=/healthy ip=11.0.0.0", "default"),
            ("path=/users/7/avatar/large plan=free", "free, /users/{id}/avatar"),
            ("path=/users/7/avatar/a.png plan=free", "free"),
            ("path=/users//avatar plan=free user=admin", "default"),
            ("method=PUT path=/v1/%63hat", "writes, /v1/chat (requests), /v1/chat (tokens)"),
        ] {
            assert_eq!(met(policy, request), limits, "{request}");
        }
    }
}

#[test]
fn a_condition_takes_ranges_and_regular_expressions() {
    let when = r"[{ ip: [192.0.2.9/24, '2001:db8::/32', '::ffff:198.51.100.0/120'] }, { agent: '~* bot\b', path: ['GET /a/*', '~ ^/b$'] }]";
    let policy = policy(&format!("layers: [{{ name: x, rate: 1, when: {when} }}]"));
    for request in [
        "ip=192.0.2.255",
        "ip=2001:DB8::5",
        "ip=198.51.100.1",
        "agent=A-Bot/2 path=/a/1/2",
        "agent=bot method=PUT path=/b",
    ] {
        assert_eq!(met(&policy, request), "x", "{request}");
    }
    for request in [
        "ip=192.0.3.0",
        "ip=lb",
        "path=/b",
        "agent=bots path=/b",
        "agent=bot path=/a/",
        "agent=bot method=PUT path=/a/1",
    ] {
        assert_eq!(met(&policy, request), "", "{request}");
    }
}

#[test]
fn routes_win_in_their_stated_order_however_the_file_lists_them() {
    let order =
        ["~ c$", "/a/*/c", "POST /a/b", "/a/b", "POST /a/:x", "/a/{x}", "/*/b", "/a/", "/a", "/"];
    for first in 0..order.len() {
        let routes = order[first..].iter().rev().map(|route| format!("'{route}': {{ rate: 1 }}, "));
        assert_eq!(
            met(
                &policy(&format!("routes: {{ {} }}", routes.collect::<String>())),
                "method=POST path=/a/b/c"
            ),
            order[first]
        );
    }
    assert_eq!(
        met(&policy("routes: { '~ b': { rate: 1 }, 'GET ~ ^/a/b': { rate: 1 } }"), "path=/a/b"),
        "~ b"
    );
}

#[test]
fn the_first_of_many_expressions_wins() {
    let routes: String =
        (0..120).rev().map(|number| format!("'~* ^/r{number}': {{ rate: 1 }}, ")).collect();
    let policy = policy(&format!("routes: {{ {routes} }}"));
    for (path, route) in [("/R119", "119"), ("/r70x", "70"), ("/r690", "69"), ("/r0", "0")] {
        assert_eq!(met(&policy, &format!("path={path}")), format!("~* ^/r{route}"));
    }
    assert_eq!(met(&policy, "path=/s1"), "");
}

#[test]
fn a_log_without_methods_or_addresses_says_so() {
    let log = Rc::new(Log::read(b"time,client,path\n1.5,a,/login\n", Default::default()).unwrap());
    let replay = |limits| Replay::new(log.clone(), policy(limits));
    assert!(
        replay("routes: { POST /login: { rate: 1 } }").unwrap().report().warnings[0]
            .contains("counts as a GET")
    );
    let refusal = replay("default: { rate: 1 }, exempt: { ip: 10.0.0.0/8 }").err().unwrap();
    assert!(refusal.to_string().contains("the log has no ip"));
}

#[test]
fn paths_are_normalised_as_nginx_does_it() {
    for (given, normal) in [
        ("//a///b?c//d", "/a/b"),
        ("/a/./b/../c", "/a/c"),
        ("/a/b/..", "/a/"),
        ("/a%2F%2e%2E/b#c", "/b"),
        ("/%2541%3F", "/%41?"),
        ("/.a/..b/%zz", "/.a/..b/%zz"),
        ("/../a", "/a"),
        ("*", "*"),
    ] {
        assert_eq!(normal_path(given), normal);
    }
}

#[test]
fn a_bad_pattern_range_or_unit_is_an_error_at_its_line_with_its_remedy() {
    let units: String = (0..17).map(|unit| format!("{{ rate: 1, unit: u{unit} }}, ")).collect();
    let expressions = Vec::from_iter((0..1001).map(|number| format!("'~ a{number}'"))).join(", ");
    for (line, words) in [
        ("routes: { '~ (a': off }", "unclosed group. Put \\ before"),
        ("routes: { '~ ^/(?!api)': off }", "use unless, exempt"),
        ("routes: { '~ (a{999}){999}': off }", "too large"),
        ("routes: { '~ ^/caf[ée]': off }", "write (é|e)"),
        ("routes: { ANY /a: off }", "leave the method out"),
        ("exempt: { agent: '~*bot' }", "needs a space"),
        ("layers: [{ rate: 1, when: [] }]", "is an empty list"),
        ("routes: { '~^/a': off }", "needs ~ and a space"),
        ("routes: { '/*.css': off }", "one whole segment"),
        ("routes: { 'GET|POST /a': off }", "when: { method: [POST, PUT] }"),
        ("routes: { /a: none }", "a list of them, or off"),
        ("routes: { /a: [{ burst: 2 }] }", "rate is missing"),
        ("exempt: { ip: 10.0.0.0/33 }", "like 192.0.2.1, 10.0.0.0/8"),
        ("exempt: [/health]", "like { path: /health }"),
        ("exempt: [{}]", "is empty"),
        ("exempt: { methods: GET }", "did you mean “method”"),
        ("layers: [{ rate: 1, unit: input tokens }]", "one word"),
        ("layers: [{ rate: 2000000 }]", "1,000,000/s"),
        ("layers: [{ rate: 2000000000, burst: 1, unit: bytes }]", "1,000,000,000/s"),
        (&format!("layers: [{units}]"), "16 units"),
        (&format!("exempt: {{ agent: [{expressions}] }}"), "1,000 regular expressions"),
    ] {
        let error =
            read_policy(&format!("rate_limiter:\n  default: {{ rate: 1 }}\n  {line}")).unwrap_err();
        assert!(error.place.line == 3 && error.message.contains(words), "{error}");
    }
    for (cost, words) in [
        ("5", "nothing in tokens"),
        ("{ tokens: [9, 1] }", "write [1, 9]"),
        ("{ tokens: 1-9 }", "[least, most]"),
    ] {
        let error =
            read_scenario(&format!("{SERVICE}clients:\n  - {{ path: /v1/chat, cost: {cost} }}"))
                .unwrap_err();
        assert!(error.place.line == 15 && error.message.contains(words), "{error}");
    }
}

#[test]
fn a_store_that_is_atomic_decides_as_one_node_does() {
    let text = format!("{SERVICE}clients:
  - {{ method: POST, path: /v1/chat, plan: free, api_key: a, count: 3, traffic_rate: 2, cost: {{ tokens: [200, 4000] }} }}
  - {{ path: /v1/chat, api_key: a, traffic_rate: 5, cost: {{ tokens: [0, 1] }} }}
  - {{ ip: 10.0.0.1, traffic_rate: 50 }}\n  - {{ count: 2, traffic_rate: 50 }}\n");
    let counts = |report: SimulationReport| {
        Vec::from_iter(report.groups.iter().map(|group| group.totals.rejected))
    };
    let alone = counts(run(&text));
    assert!(alone[0] > 0 && alone[2] == 0 && alone[3] > 0, "{alone:?}");
    assert_eq!(counts(run(&format!("{text}cluster: {{ nodes: 3, latency: 0s }}"))), alone);
}

#[test]
fn stand_ins_overload_each_limit_whatever_its_pattern_conditions_and_unit() {
    let report = run(&SERVICE.replace("off", "{ rate: 3 }").replace("1000,", "100,"));
    assert!(report.limits.iter().all(|limit| limit.rejected > 0), "{:#?}", report.limits);
}

#[test]
fn a_picked_request_names_its_route_its_conditions_and_the_unit_that_ran_out() {
    let text = format!(
        "{SERVICE}clients: [{{ method: POST, path: /v1/chat, traffic: steady, traffic_rate: 1, requests: 2, cost: {{ tokens: 150000 }} }}]"
    );
    let mut run = Run::new(read_scenario(&text).unwrap()).watched(Sampling::default());
    run.advance_to(Time::NEVER).unwrap();
    assert_eq!(
        describe_request(&run, &run.observer().unwrap().requests(Outcome::Rejected)[0]),
        "Request 2 at 1 s, from group 1 to POST /v1/chat: rejected by the /v1/chat (tokens) route. It costs 150,000 tokens. \
         That limit ran out of tokens, with 53,333 left. Its route is /v1/chat. “writes” applies, as the method is POST, PUT or DELETE. \
         “free” applies only when the plan is free."
    );
}

#[test]
fn only_a_route_that_nothing_can_reach_is_warned_of() {
    assert_eq!(read_policy(SERVICE).unwrap().warnings(), [""; 0]);
    let warnings = |routes: &[&str]| {
        let routes: String = routes.iter().map(|route| format!("'{route}': off, ")).collect();
        policy(&format!(
            "exempt: {{ path: /health }}, default: {{ rate: 1 }}, routes: {{ {routes} }}"
        ))
        .warnings()
        .join(" ")
    };
    let reachable = [
        r"~ ^/api/v\d+/(a|b)$",
        r"~* \.PHP$",
        "~ ^/api/v1/(a|b|c)$",
        "~ ^/x/[^/]+$",
        "/x",
        "/api",
        r"~ \badmin\b",
        "GET /a/*",
        "POST /a/*",
        "PUT /a/*",
        "DELETE /a/*",
        "/a/*",
        "/a/1",
        "/100%25",
        "/",
    ];
    assert_eq!(warnings(&reachable), "");
    assert_eq!(
        warnings(&["~ ^/api", "/api/users"]),
        "No request reaches the route “/api/users”: “~ ^/api” takes its requests first."
    );
    assert!(warnings(&["/login POST"]).contains("Put its method first"));
    assert!(warnings(&["/files/{id}.json"]).contains("write a regular expression"));
    assert!(warnings(&["/a/{id}", "/a/:name"]).contains("“/a/:name”: “/a/{id}” takes"));
    assert!(
        warnings(&["/health/db"]).contains("exempt")
            && warnings(&["~ ^api"]).contains("no path matches it")
    );
}

fn random_log(lines: usize) -> String {
    let mut random = Random::new(3, 0);
    let mut text = String::from("time,ip,method,path,user,plan,api_key,in,out\n");
    for line in 0..lines {
        let mut pick = |options: &str| {
            options
                .split(' ')
                .nth(random.below(options.split(' ').count() as u64) as usize)
                .unwrap()
                .to_owned()
        };
        let cells = [
            "10.0.0.1 192.0.2.1 192.0.2.2",
            "GET POST put",
            "/login //login /users/1/avatar /a.js /v1/chat /health /",
            "- admin bo",
            "free pro -",
            "a b",
            "0 9000 30000",
            "0 500",
        ];
        text += &format!("{},{}\n", line * 7, cells.map(&mut pick).join(","));
    }
    text.replace("time", "time_ms")
}

fn log(text: &str) -> Rc<Log> {
    Log::read(
        text.as_bytes(),
        serde_json::from_value(json!({ "cost": { "Tokens": ["in", "out"] } })).unwrap(),
    )
    .unwrap()
    .into()
}

#[test]
fn a_replay_decides_as_if_each_request_were_resolved_by_itself() {
    let text = random_log(5000);
    let routes_only = SERVICE.split("    /v1/chat").next().unwrap().to_owned()
        + "    /v1: { rate: 9000, burst: 40000, unit: tokens }\n    /x: {}\n";
    for scenario in [SERVICE, &routes_only] {
        let policy = read_policy(scenario).unwrap();
        let mut limiters = std::collections::BTreeMap::new();
        let mut rejected = vec![0; policy.limits().len()];
        for line in text.lines().skip(1) {
            let [time, ip, method, path, user, plan, key, input, output] =
                Vec::from_iter(line.split(',')).try_into().unwrap();
            let facts = RequestFacts::from_fn(|field| {
                [method, path, ip, user, "-", key, plan, "-"]
                    .get(field as usize)
                    .copied()
                    .filter(|value| *value != "-")
            });
            let (now, tokens) = (
                Time::from_millis(time.parse().unwrap()),
                input.parse::<u64>().unwrap() + output.parse::<u64>().unwrap(),
            );
            let mut charged = Vec::new();
            let refuser = policy.chain(policy.resolve(facts)).find(|&number| {
                let limit = &policy.limits()[number];
                let (bucket, cost) = (
                    (number, if limit.key == Key::ApiKey { key } else { ip }),
                    if limit.unit.is_some() { tokens } else { 1 },
                );
                let mut limiter = limiters.get(&bucket).cloned().unwrap_or_else(|| limit.limiter());
                let passes = cost == 0 || limiter.admit(now, cost).passes();
                charged.push((bucket, limiter));
                !passes
            });
            match refuser {
                Some(limit) => rejected[limit] += 1,
                None => limiters.extend(charged),
            }
        }
        let report = Replay::new(log(&text), policy).unwrap().report();
        assert_eq!(Vec::from_iter(report.limits.iter().map(|limit| limit.rejected)), rejected);
        assert_eq!(report.routes.iter().map(|route| route.requests).sum::<u64>(), 5000);
        assert_eq!(
            report.routes.iter().map(|route| route.rejected).sum::<u64>(),
            report.totals.rejected
        );
        assert!(report.totals.rejected > 500 && report.routes.last().unwrap().name == "exempt");
    }
}

#[test]
fn a_log_gives_its_methods_agents_and_endpoints_and_names_what_it_lacks() {
    let line = |request: &str, agent: &str| {
        format!(
            "192.0.2.1 - - [29/Jan/2025:10:00:13 +0000] \"{request} HTTP/1.1\" 200 5 \"-\" \"{agent}\"\n"
        )
    };
    let text = [
        line("POST //xmlrpc.php", "bot"),
        line("POST /xmlrpc.php", "bot"),
        line("GET /xmlrpc.php", "curl"),
    ]
    .concat();
    let rejected = |limits: &str| {
        let mut reader = LogReader::new(Default::default(), 0);
        reader.only_for(&policy(limits));
        reader.push(text.as_bytes()).unwrap();
        Replay::new(reader.finish().unwrap(), policy(limits))
            .map(|mut replay| replay.totals().rejected)
            .map_err(|error| error.to_string())
    };
    assert_eq!(rejected("routes: { POST /xmlrpc.php: { rate: 1 } }"), Ok(1));
    assert_eq!(rejected("default: { rate: 1, key: endpoint }"), Ok(2));
    assert_eq!(rejected("default: { rate: 1, unless: { agent: '~ ^cu' } }"), Ok(1));
    assert!(
        rejected("default: { rate: 1, when: { plan: free } }")
            .unwrap_err()
            .contains("the log has no plan")
    );
    assert!(
        rejected("default: { rate: 1, unit: tokens }").unwrap_err().contains("no cost in tokens")
    );
}

#[test]
fn each_routes_advice_meets_the_goal_on_that_route() {
    let (log, mut rows) = (log(&random_log(5000)), Vec::new());
    let mut advisor = RouteAdvisor::new(
        Replay::new(log.clone(), read_policy(SERVICE).unwrap()).unwrap(),
        Goal::RejectAtMost(0.01),
        Vec::new(),
    );
    while advisor.progress() < 1.0 {
        rows.extend(advisor.step().unwrap());
    }
    let names = Vec::from_iter(rows.iter().map(|row| row.counts.name.as_str()));
    assert_eq!(
        names,
        [
            "writes",
            "free",
            "POST /login",
            "/users/{id}/avatar",
            r"~ \.(css|js|png)$",
            "/v1/chat (requests)",
            "/v1/chat (tokens)",
            "default"
        ]
    );
    for (row, route) in [(&rows[2], "POST /login"), (&rows[6], "/v1/chat")] {
        let (point, unit) =
            (row.recommended.as_ref().unwrap(), row.unit.as_deref().unwrap_or("requests"));
        let limit = format!(
            "{{ rate: {}, burst: {}, key: {}, unit: {unit} }}",
            point.rate,
            point.burst,
            row.key.id()
        );
        let alone =
            policy(&format!("exempt: {{ ip: 10.0.0.0/8 }}, routes: {{ {route}: {limit} }}"));
        let rejected = Replay::new(log.clone(), alone).unwrap().totals().rejected;
        assert!(rejected == point.rejected && rejected * 100 <= row.counts.requests, "{row:?}");
    }
}
