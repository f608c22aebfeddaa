//! Other products' configuration, converted.

use std::fs;

use ratelab::config::export::{Addresses, nginx};
use ratelab::config::{Conversion, convert, read_policy, recognise};
use ratelab::limiter::{Time, Verdict};
use ratelab::policy::{Enforcer, Identity, Request, RequestFacts, RequestField};
use ratelab::sim::random::Random;

/// Decides requests, each as its address, method, path and API key.
struct Gateway(Enforcer, Vec<String>);

impl Gateway {
    fn new(scenario: &str) -> Self {
        Self(Enforcer::new(read_policy(scenario).unwrap()), Vec::new())
    }

    fn send(&mut self, millis: u64, [ip, method, path, api_key]: [&str; 4]) -> (Verdict, u16) {
        let api_key = Some(api_key).filter(|key| !key.is_empty());
        let facts = RequestFacts::default()
            .with(RequestField::Ip, ip)
            .with(RequestField::Method, method)
            .with(RequestField::Path, path)
            .with(RequestField::ApiKey, api_key);
        let [client, api_key] = [ip, api_key.unwrap_or(ip)].map(|text| {
            self.1.extend((!self.1.iter().any(|known| known == text)).then(|| text.into()));
            self.1.iter().position(|known| known == text).unwrap() as u32
        });
        let request = Request {
            route: self.0.policy().resolve(facts),
            who: Identity { client, ip: client, api_key, ..Identity::default() },
            cost: 1,
        };
        let decision = self.0.admit(Time::from_millis(millis), &request);
        let refuser = decision.by.filter(|_| !decision.verdict.passes());
        (
            decision.verdict,
            refuser.map_or(200, |limit| self.0.policy().limits()[limit].reply.status),
        )
    }
}

fn converted(text: &str) -> Conversion {
    convert(text, None).unwrap_or_else(|error| panic!("{error}"))
}

const SAMPLES: [&str; 5] = ["api-snippet", "blog-locations", "forms-post", "office-crlf", "shop"];

fn sample(name: &str, ending: &str) -> String {
    fs::read_to_string(format!("tests/data/nginx/{name}.{ending}")).unwrap()
}

#[test]
fn each_configuration_answers_as_nginx_did_and_so_does_its_export() {
    for name in SAMPLES {
        let Conversion { scenario, notes, .. } = converted(&sample(name, "conf"));
        assert_eq!(notes, [""; 0], "{name}");
        assert_eq!(read_policy(&scenario).unwrap().warnings(), [""; 0], "{scenario}");
        let again =
            converted(&nginx(&read_policy(&scenario).unwrap(), Addresses::default()).text).scenario;
        for scenario in [scenario, again] {
            let (mut gateway, answers) = (Gateway::new(&scenario), sample(name, "csv"));
            assert_eq!(answers.lines().count(), 61);
            for row in answers.lines().skip(1) {
                let [time, ip, method, path, status] = Vec::from_iter(row.split(','))[..] else {
                    panic!("{row}")
                };
                let millis = time.parse::<jiff::Timestamp>().unwrap().as_millisecond() as u64;
                assert_eq!(
                    gateway.send(millis, [ip, method, path, ""]).1.to_string(),
                    status,
                    "{row}\n{scenario}"
                );
            }
        }
    }
}

#[test]
fn a_policy_decides_alike_after_a_trip_through_nginx() {
    let policies = [
        "default: { rate: 2, burst: 5 }\n  routes: { /api: { rate: 1, burst: 2, key: api_key }, /api/open/: off, /login: { algorithm: leaky-bucket, rate: 30/min, burst: 3, response: { status: 500 } } }",
        "exempt: [{ ip: 10.0.0.0/8 }, { path: /health, method: GET }]\n  default: { rate: 2, burst: 3, max_wait: 1s }\n  layers: [{ name: writes, when: { method: [POST, PUT] }, unless: { api_key: gold }, rate: 1, burst: 2 }, { key: global, rate: 8, burst: 9 }]",
        "default: { rate: 4, burst: 2 }\n  routes: { POST /login: { rate: 1, burst: 1 }, '/api/{id}/x': { rate: 1, burst: 3 }, '~* \\.PNG$': off, PUT /api: [{ rate: 1, burst: 2 }, { rate: 2, burst: 1, when: { api_key: [gold, tin] } }] }",
    ];
    let paths = [
        "/",
        "/api",
        "/apiary",
        "/api/7/x",
        "/api/open",
        "/api/open/a",
        "/login",
        "/login/x",
        "/health",
        "/a.png",
    ];
    for policy in policies.map(|policy| format!("rate_limiter:\n  {policy}")) {
        let Conversion { scenario, notes, .. } =
            converted(&nginx(&read_policy(&policy).unwrap(), Addresses::default()).text);
        assert_eq!(notes, [""; 0], "{scenario}");
        let (mut both, mut random, mut now, mut refused) =
            ([&policy, &scenario].map(|text| Gateway::new(text)), Random::new(1, 0), 0, 0);
        for _ in 0..5000 {
            now += 10 * random.below(8);
            let request = [
                &["10.0.0.1", "192.0.2.1", "192.0.2.2"][..],
                &["GET", "POST", "PUT"],
                &paths,
                &["", "gold", "tin"],
            ]
            .map(|all| all[random.below(all.len() as u64) as usize]);
            let [before, after] = both.each_mut().map(|gateway| gateway.send(now, request));
            assert_eq!(before, after, "{request:?}\n{scenario}");
            refused += u32::from(!before.0.passes());
        }
        assert!(refused > 200, "{policy}");
    }
}

/// The zones that a request meets.
fn zones(scenario: &str, ip: &str, path: &str) -> String {
    let policy = read_policy(scenario).unwrap();
    let route = policy
        .resolve(RequestFacts::default().with(RequestField::Ip, ip).with(RequestField::Path, path));
    Vec::from_iter(
        policy
            .chain(route)
            .map(|limit| policy.limits()[limit].real.as_ref().unwrap().zone.clone().unwrap()),
    )
    .join(" ")
}

#[test]
fn locations_are_picked_as_nginx_picks_them() {
    let declared: String = "abcdefgh"
        .chars()
        .map(|zone| format!("limit_req_zone $binary_remote_addr zone={zone}:1m rate=1r/s;\n"))
        .collect();
    let Conversion { scenario, .. } = converted(&format!(
        r#"{declared} server {{ limit_req zone=a;
        location ^~ /static/ {{ limit_req zone=b; }}
        location /static/live/ {{ limit_req zone=c; }}
        location ~ \.php$ {{ limit_req zone=d; location ~ admin {{ limit_req zone=h; }} }}
        location /app {{ limit_req zone=e; location ~ "/v[0-9]{{1}}/" {{ limit_req zone=f; }} location =/app/x.php {{ limit_req zone=g; }} }}
        location /api/ {{ proxy_pass http://api; }}
        location /old {{ return 301 /; }} }}"#
    ));
    let cases = [
        ("/", "a"),
        ("/static/a.php", "b"),
        ("/static/live/a", "c"),
        ("/static/live/a.php", "d"),
        ("/admin.php", "h"),
        ("/apple", "e"),
        ("/app/v1/a.php", "f"),
        ("/app/a.php", "d"),
        ("/app/x.php", "g"),
        ("/v1/", "a"),
        ("/api", ""),
        ("/api/a", "a"),
        ("/older", ""),
    ];
    for (path, zone) in cases {
        assert_eq!(zones(&scenario, "192.0.2.1", path), zone, "{path}\n{scenario}");
    }
}

#[test]
fn the_narrowest_network_of_a_geo_wins() {
    let Conversion { scenario, notes, .. } = converted(
        "geo $on { default 1; 10.0.0.0/8 0; 10.1.0.0/16 1; 10.1.1.1 0; }
        map $on $key { 0 ''; 1 $binary_remote_addr; }
        limit_req_zone $key zone=z:1m rate=1r/s; limit_req zone=z burst=5 delay=2;",
    );
    assert_eq!(notes, [""; 0]);
    assert_eq!(
        ["9.0.0.1", "10.2.0.1", "10.1.0.1", "10.1.1.1"].map(|ip| zones(&scenario, ip, "/")),
        ["z", "", "z", ""],
        "{scenario}"
    );
    assert!(scenario.contains("burst: 5, delay: 2"));
}

#[test]
fn what_is_not_carried_over_is_noted_with_its_line() {
    let text = "limit_req_zone $cookie_id zone=a:1m rate=1r/s;
include conf.d/*.conf;
server { server_name one; listen 80; return 301 https://one; }
server {
  server_name two;
  limit_rate 50k;
  location ~ ^/(?!x) { limit_req zone=a; }
  location / { limit_req zone=a; limit_req zone=elsewhere; }
}
server { server_name three; limit_req zone=a burst=3; }";
    let conversion = converted(text);
    let expected = [
        (1, "$cookie_id"),
        (2, "may hide limits"),
        (6, "limit_rate"),
        (7, "looks ahead"),
        (8, "elsewhere"),
        (10, "three"),
    ];
    assert_eq!(conversion.notes.len(), expected.len(), "{:?}", conversion.notes);
    for (note, (line, words)) in conversion.notes.iter().zip(expected) {
        assert!(
            note.starts_with(&format!("Line {line}: "))
                && note.contains(words)
                && conversion.scenario.contains(note),
            "{note}"
        );
    }
    assert_eq!(
        (conversion.parts.join(", "), conversion.part),
        ("one (line 3), two (line 4), three (line 10)".into(), 1)
    );
    assert!(convert(text, Some(2)).unwrap().scenario.contains("burst: 3"));
    assert!(convert(text, Some(0)).unwrap().scenario.ends_with("rate_limiter: {}\n"));
}

#[test]
fn a_fault_is_named_at_its_line_and_a_configuration_is_not_taken_for_a_scenario() {
    let cases = [
        ("limit_req_zone $uri zone=a:1m rate=5r/h;\nlimit_req zone=a;", 1, "rate: must be whole"),
        ("server {\n limit_req zone=a burst=1\n}", 2, "needs a ;"),
        ("limit_req zone=a\nproxy_pass x;", 1, "A ; may be missing"),
        ("server {\nlocation / {\n}", 1, "has no }"),
    ];
    for (text, line, words) in cases {
        assert!(read_policy(text).unwrap_err().message.contains("this is nginx configuration"));
        let error = convert(text, None).unwrap_err();
        assert!(error.place.line == line && error.message.contains(words), "{error}");
    }
    assert_eq!(
        recognise("# limit_req zone=a;\nrate_limiter: { default: { limiter: envoy } }"),
        None
    );
    assert_eq!(recognise(r#"{"time": 1, "max_tokens": 300}"#), None);
}

/// A conversion's one policy on one line, and the lines of its notes.
fn in_brief(text: &str) -> (String, Vec<String>) {
    let Conversion { scenario, notes, .. } = converted(text);
    let policy = Vec::from_iter(
        scenario.lines().filter(|line| !line.starts_with('#')).skip(2).map(str::trim),
    )
    .join("; ");
    (policy, notes.iter().map(|note| note.split(':').next().unwrap().into()).collect())
}

#[test]
fn an_ingress_has_five_times_its_rate_as_its_burst() {
    let text = "kind: Service\n---\nkind: Ingress\nmetadata:\n  name: shop\n  annotations:\n    nginx.ingress.kubernetes.io/limit-rps: \"10\"\n    nginx.ingress.kubernetes.io/limit-allowlist: 10.0.0.0/8, 192.0.2.1\n    nginx.ingress.kubernetes.io/limit-rate: \"5\"\nspec:\n  rules: [{ http: { paths: [{ path: /api, pathType: Prefix }] } }]";
    let policy = "limiter: nginx; options: { rate: 10r/s, burst: 50, nodelay: true }; key: ip; when: { path: '~ ^/api(/|$)' }; unless: { ip: [10.0.0.0/8, 192.0.2.1] }";
    assert_eq!(in_brief(text), (policy.into(), vec!["Line 9".into()]));
    let bare = in_brief(
        "  nginx.ingress.kubernetes.io/limit-rpm: 6\r\n  nginx.ingress.kubernetes.io/limit-burst-multiplier: 2\r\n",
    );
    assert!(bare.0.contains("rate: 6r/m, burst: 12"));
}

#[test]
fn traefik_reads_the_same_in_each_of_its_forms() {
    let forms = [
        "http:\n  middlewares:\n    ratelimit:\n      rateLimit: { average: 6, period: 1m, burst: 3 }",
        "apiVersion: traefik.io/v1alpha1\nkind: Middleware\nmetadata: { name: a }\nspec:\n  rateLimit: { average: 6, period: 1m, burst: 3 }",
        "[http.middlewares]\n  [http.middlewares.a.rateLimit]\n    average = 6\n    period = \"1m\"\n    burst = 3",
        "labels:\n - \"traefik.http.middlewares.a.ratelimit.average=6\"\n - traefik.http.middlewares.a.ratelimit.period=60s\n - traefik.http.middlewares.a.ratelimit.burst=3 # why",
    ];
    for form in forms {
        assert_eq!(
            in_brief(form),
            (
                "limiter: traefik; options: { average: 6, period: 1m, burst: 3 }; key: ip".into(),
                Vec::new()
            ),
            "{form}"
        );
    }
    assert_eq!(in_brief("rateLimit:\n  average: 1\n  redis: { db: 2 }").1, ["Line 3"]);
}

#[test]
fn envoy_has_one_bucket_and_refuses_nothing_until_it_is_enforced() {
    let bucket = "token_bucket: { max_tokens: 9, tokens_per_fill: 3, fill_interval: 60s }";
    let policy = "limiter: envoy; options: { max_tokens: 9, tokens_per_fill: 3, fill_interval: 1m }; key: global";
    assert_eq!(in_brief(bucket), (policy.into(), Vec::new()));
    let filter = format!(
        "stat_prefix: a\n{bucket}\nfilter_enabled: {{ default_value: {{ numerator: 100 }} }}\ndescriptors: [{{ {bucket} }}]\nstatus: {{ code: Forbidden }}"
    );
    assert_eq!(
        in_brief(&filter),
        (
            format!("{policy}; enforce: false; response: {{ status: 403 }}"),
            vec!["Line 2".into(), "Line 4".into()]
        )
    );
}

#[test]
fn damaged_configuration_gives_a_scenario_or_an_error_within_the_text() {
    let pieces = [
        "{",
        "}",
        ";",
        "\"",
        "'",
        "\\",
        "$",
        "${",
        "#",
        "\n",
        "~",
        "é",
        "location ",
        "map $a $a { a $a; }",
        "=",
        " ",
        "limit_req",
        "0",
        "99999999999999999999",
    ];
    let (mut random, mut results) = (Random::new(7, 0), [0, 0]);
    for name in SAMPLES.iter().cycle().take(1500) {
        let mut text = sample(name, "conf");
        for _ in 0..=random.below(3) {
            let start = text.floor_char_boundary(random.below(text.len() as u64) as usize);
            let end = text.floor_char_boundary(start + random.below(12) as usize);
            text.replace_range(start..end, pieces[random.below(pieces.len() as u64) as usize]);
        }
        let result = convert(&text, None);
        results[usize::from(result.is_ok())] += 1;
        match result {
            Ok(conversion) => drop(read_policy(&conversion.scenario).unwrap()),
            Err(error) => assert!(error.place.line <= text.lines().count() + 1, "{error}"),
        }
    }
    assert!(results.iter().all(|&count| count > 200), "{results:?}");
}
