//! The exported configuration on a real nginx.

mod servers;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, thread};

use ratelab::config::export::{Addresses, nginx};
use ratelab::config::{quoted, read_policy, read_scenario};
use ratelab::limiter::Outcome;
use ratelab::sim::random::Random;
use ratelab::sim::simulate;
use serde_json::{Value, json};
use servers::{Server, program};

/// A service that answers every request with 200, and with its headers as the body.
static SERVICE: LazyLock<SocketAddr> = LazyLock::new(|| {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            // nginx may have been stopped meanwhile.
            let _ = write!(stream, "HTTP/1.0 200 OK\r\n\r\n{}", head.join("\n"));
        }
    });
    address
});

fn start(policy: &str) -> Server {
    start_with(policy, "off")
}

/// Checks the export with `nginx -t`, and serves it.
fn start_with(policy: &str, master_process: &str) -> Server {
    let policy = read_policy(policy).unwrap();
    Server::start("using the", |folder, listen| {
        let export = nginx(&policy, Addresses { listen, service: *SERVICE });
        fs::write(folder.join(export.file_name), export.text).unwrap();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = temporary.map(|module| format!("{module}_temp_path {module};")).concat();
        let main = format!(
            "daemon off; master_process {master_process}; pid pid; error_log stderr notice; events {{}}
             http {{
                 access_log off; {temporary}
                 include ratelab.conf;
             }}"
        );
        fs::write(folder.join("nginx.conf"), main).unwrap();
        let command = || {
            let mut command = program("nginx");
            command.arg("-p").arg(folder).args(["-c", "nginx.conf", "-e", "stderr"]);
            command
        };
        let check = command().arg("-t").output().unwrap();
        let said = String::from_utf8_lossy(&check.stderr);
        assert!(check.status.success() || said.contains("already in use"), "{said}");
        command()
    })
}

fn send(server: &Server, path: &str, tenant: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let request =
        format!("GET {path} HTTP/1.0\r\nHost: localhost\r\nX-Tenant-Id: {tenant}\r\n\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

/// The status, the head and the body.
fn receive(mut stream: TcpStream) -> (u16, String, String) {
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), head.into(), body.into())
}

fn status(server: &Server, path: &str, tenant: &str) -> u16 {
    receive(send(server, path, tenant)).0
}

/// Sends each burst of (path, tenant, requests) in turn, to nginx and to the simulation.
fn passes_as_simulated(policy: &str, bursts: &[(&str, &str, u64)]) -> Vec<u64> {
    let clients = bursts.iter().zip(0..).map(|((path, tenant, requests), turn)| {
        format!(
            "\n- {{ path: {}, tenant: {tenant}, ip: loopback, requests: {requests}, start: {turn}ms, \
             traffic: steady, traffic_rate: 1000000 }}",
            quoted(path)
        )
    });
    let scenario = format!("{policy}\nclients:{}", clients.collect::<String>());
    let report = simulate(read_scenario(&scenario).unwrap()).unwrap();
    let server = start(policy);
    let burst = |&(path, tenant, requests): &(&str, &str, u64)| {
        let statuses: Vec<_> = (0..requests).map(|_| status(&server, path, tenant)).collect();
        assert!(statuses.iter().all(|status| [200, 429].contains(status)), "{path}: {statuses:?}");
        statuses.iter().filter(|&&status| status == 200).count() as u64
    };
    let passed: Vec<_> = bursts.iter().map(burst).collect();
    assert_eq!(passed, report.groups.iter().map(|group| group.totals.passed()).collect::<Vec<_>>());
    passed
}

// The rates are one a minute, so that no token arrives during a burst even on a slow machine.

#[test]
fn routes_admit_what_the_simulation_predicts() {
    let policy = "rate_limiter:
  default: { rate: 1/min, burst: 4, key: ip }
  routes:
    /api: { burst: 6 }
    /api/users: { burst: 1 }
    /files/: { burst: 3, key: endpoint }
    /trial: { burst: 1, enforce: false }";
    let bursts = [
        ("/api/users?page=2", "a", 3),
        ("/api/users/7", "a", 3),
        ("/api/usersettings", "a", 4),
        ("/api", "a", 4),
        ("/files/a", "a", 5),
        ("/files/b", "a", 5),
        ("/files", "a", 2),
        ("/apiary", "a", 5),
        ("/trial", "a", 5),
    ];
    assert_eq!(passes_as_simulated(policy, &bursts), [1, 0, 4, 2, 3, 3, 2, 2, 5]);
}

#[test]
fn methods_patterns_and_conditions_admit_what_the_simulation_predicts() {
    const ROUTES: [&str; 12] = [
        "POST /login",
        "/login/reset",
        "/users/{id}/avatar",
        "PUT /users/*",
        "/users",
        "/*/7",
        "/a b/",
        r"~* \.(css|js)$",
        "DELETE ~ ^/users/[0-9]+$",
        "/files",
        "GET /login",
        "/é$;",
    ];
    const CONDITIONS: [&str; 8] = [
        "{ method: [POST, PUT] }",
        "{ path: ['/users/*', 'GET /login', '~ js$'] }",
        "{ plan: free }",
        "{ plan: Free, method: GET }",
        r#"[{ agent: '~* ^BOT' }, { user: 'a"b$c' }]"#,
        "{ ip: 127.0.0.0/8, user: '~ .*' }",
        "{ ip: [10.0.0.0/8, '::1'] }",
        "{ agent: default }",
    ];
    const PATHS: [&str; 12] = [
        "/login",
        "//login/",
        "/login/reset",
        "/users/7",
        "/users/7/avatar",
        "/users/x/../8/avatar?a",
        "/a%20b/c",
        "/app.JS",
        "/files/7",
        "/",
        "/%C3%A9$;",
        "/users",
    ];
    let (mut refused, mut passed) = (0, 0);
    for seed in 0..12 {
        let mut random = Random::new(seed, 0);
        let mut pick =
            |options: &[&'static str]| options[random.below(options.len() as u64) as usize];
        let mut limit = |burst: u64| {
            let (scope, condition) = (pick(&["when", "unless", "", ""]), pick(&CONDITIONS));
            let scope =
                if scope.is_empty() { String::new() } else { format!(", {scope}: {condition}") };
            format!("{{ rate: 1/min, burst: {burst}, key: ip{scope} }}")
        };
        let mut route = |(place, route): (usize, &&str)| match (place as u64 + seed) % 6 {
            0 => String::new(),
            1 => format!("\n    '{route}': off"),
            2 => format!("\n    '{route}': [{}, {}]", limit(3), limit(2)),
            _ => format!("\n    '{route}': {}", limit(2)),
        };
        let routes: String = ROUTES.iter().enumerate().map(&mut route).collect();
        let exempt = CONDITIONS[seed as usize % 8];
        let policy = format!(
            "rate_limiter:\n  exempt: {exempt}\n  default: {{ rate: 1/min, burst: 4, key: ip }}\n  layers: [{}]\n  routes:{routes}",
            limit(25)
        );
        let options: [&[&str]; 5] = [
            &["GET", "POST", "PUT", "DELETE"],
            &PATHS,
            &["", "free", "Free"],
            &["", "a\"b$c", "bo"],
            &["", "bot/1", "default"],
        ];
        let requests = Vec::from_iter((0..80).map(|_| options.map(&mut pick)));
        let client = |(&[method, path, plan, user, agent], turn): (&[&str; 5], u32)| {
            let given = [("plan", plan), ("user", user), ("agent", agent)]
                .into_iter()
                .filter(|(_, value)| !value.is_empty());
            let given: String =
                given.map(|(field, value)| format!(", {field}: {}", quoted(value))).collect();
            format!(
                "\n- {{ method: {method}, path: {}, ip: 127.0.0.1, requests: 1, traffic: steady, start: {turn}ms{given} }}",
                quoted(path)
            )
        };
        let report = simulate(
            read_scenario(&format!(
                "{policy}\nclients:{}",
                requests.iter().zip(0..).map(client).collect::<String>()
            ))
            .unwrap(),
        )
        .unwrap();
        let server = start(&policy);
        for ([method, path, plan, user, agent], group) in requests.iter().zip(&report.groups) {
            let mut stream = TcpStream::connect(server.address).unwrap();
            let request = format!(
                "{method} {path} HTTP/1.0\r\nX-Plan: {plan}\r\nX-User-Id: {user}\r\nUser-Agent: {agent}\r\n\r\n"
            );
            stream.write_all(request.as_bytes()).unwrap();
            assert_eq!(
                receive(stream).0,
                [200, 429][group.totals.rejected as usize],
                "{request}{policy}"
            );
        }
        (refused, passed) = (refused + report.totals.rejected, passed + report.totals.accepted);
    }
    assert!(refused > 200 && passed > 200, "{refused} {passed}");
}

#[test]
fn layers_apply_on_every_route_and_a_rejection_takes_nothing() {
    let policy = "rate_limiter:
  routes: { /search: { rate: 1/min, burst: 2, key: ip } }
  layers:
    - { name: global, key: global, rate: 1/min, burst: 12 }
    - { name: tenant, key: tenant, rate: 1/min, burst: 5 }";
    let bursts = [("/search", "a", 10), ("/", "a", 10), ("/", "b", 10), ("/", "c", 10)];
    assert_eq!(passes_as_simulated(policy, &bursts), [2, 3, 5, 2]);
}

#[test]
fn queues_hold_what_the_simulation_delays() {
    for (limit, counts) in [
        ("algorithm: leaky-bucket, rate: 1/min, burst: 3", [1, 3, 4]),
        ("algorithm: leaky-bucket, rate: 1/min, burst: 0", [1, 0, 7]),
        ("rate: 1/min, burst: 3, max_wait: 2min", [3, 2, 3]),
    ] {
        let policy = format!("rate_limiter: {{ default: {{ {limit} }} }}");
        let clients = "clients: [{ requests: 8, traffic: steady, traffic_rate: 1000000 }]";
        let totals =
            simulate(read_scenario(&format!("{policy}\n{clients}")).unwrap()).unwrap().totals;
        assert_eq!([totals.accepted, totals.delayed, totals.rejected], counts);

        // nginx logs each request that it holds, so the test needn't wait for them.
        let mut server = start(&policy);
        let mut held = Vec::new();
        for (outcome, count) in Outcome::ALL.into_iter().zip(counts) {
            for _ in 0..count {
                match outcome {
                    Outcome::Accepted => assert_eq!(status(&server, "/", "a"), 200, "{limit}"),
                    Outcome::Rejected => assert_eq!(status(&server, "/", "a"), 429, "{limit}"),
                    Outcome::Delayed => {
                        held.push(send(&server, "/", "a"));
                        assert!(server.logs("delaying request", held.len()), "{limit}");
                    }
                }
            }
        }
    }
}

#[test]
fn paths_names_and_bodies_stay_text() {
    let (path, message) = (r#"/a";{'\$host}"#, "it's \"$host\" \\n\n<b>${x}</b>; é");
    let policy = json!({ "rate_limiter": {
        "layers": [{ "name": "x\n} return 200; #", "key": "user+endpoint", "rate": 1000 }],
        "routes": { path: {
            "rate": "1/min",
            "response": { "status": 444, "body": { "message": message, "retry_after": 7 } },
        } },
    } });
    let server = start(&policy.to_string());
    let page = format!("{path}/index.html");
    assert_eq!(status(&server, &page, "a"), 200);
    let (status, head, body) = receive(send(&server, &page, "a"));
    assert_eq!(status, 444);
    assert!(head.contains("Retry-After: 7") && head.contains("application/json"), "{head}");
    assert_eq!(serde_json::from_str::<Value>(&body).unwrap()["message"], message);
}

#[test]
fn a_request_without_the_keys_header_is_still_limited() {
    let server = start("rate_limiter: { default: { rate: 1/min, key: api_key } }");
    assert_eq!([(); 2].map(|()| status(&server, "/", "a")), [200, 429]);
}

#[test]
fn what_nginx_can_not_do_exactly_is_said_at_the_top_and_still_loads() {
    let long = "x".repeat(5000);
    for (limits, caveat) in [
        ("default: { rate: 10/day }".into(), "exported as 1r/m, which allows 144 times as many"),
        ("default: { rate: 200/h }".into(), "exported as 3r/m, which allows 0.9 times as many"),
        ("default: { rate: 5/min }".into(), "one every 12.04 s"),
        ("default: { algorithm: fixed-window, limit: 60, window: 60 }".into(), "is a fixed-window"),
        ("default: { rate: 5000, burst: 2 }".into(), "at most 2,000 a second"),
        ("default: { rate: 2, max_wait: 700ms }".into(), "here 1, which take 500 ms"),
        (
            "default: { rate: 1 }, layers: [{ rate: 1, enforce: false }]".into(),
            "is left out wherever",
        ),
        (
            "default: { rate: 1 }, layers: [{ rate: 1, response: { status: 503 } }]".into(),
            "own status",
        ),
        ("default: { rate: 1, unit: tokens }".into(), "is left out: it counts tokens"),
        ("default: { rate: 1, when: { plan: free } }".into(), "from the X-Plan header"),
        ("routes: { POST /a: { rate: 1 } }".into(), "by the path alone"),
        (format!("default: {{ rate: 1, unless: {{ agent: {long} }} }}"), "is left out"),
        (format!("routes: {{ ? /{long} : {{ rate: 1 }} }}"), "is left out: its path"),
        (format!("default: {{ rate: 1, response: {{ body: {long} }} }}"), "too long"),
    ] {
        let policy = format!("rate_limiter: {{ {limits} }}");
        let export = nginx(&read_policy(&policy).unwrap(), Addresses::default());
        let top = export.text.lines().map_while(|line| line.strip_prefix('#')).map(str::trim);
        assert!(top.collect::<Vec<_>>().join(" ").contains(caveat), "{:?}", export.caveats);
        assert_eq!(status(&start(&policy), "/", "a"), 200);
    }
    for policy in
        [include_str!("data/policies/default.yaml"), include_str!("data/policies/routes.yaml")]
    {
        assert_eq!(nginx(&read_policy(policy).unwrap(), Addresses::default()).caveats.len(), 3);
        assert_eq!(status(&start(policy), "/api/v1/search", "a"), 200);
    }
}

#[test]
fn a_refusal_has_its_own_status_and_body_whatever_the_status() {
    let route = |status| {
        let limit = json!({ "rate": "1/min", "key": "global", "response": { "status": status } });
        (format!("/{status}"), limit)
    };
    let routes: Value = (400..=599).map(route).collect();
    let server = start(&json!({ "rate_limiter": { "routes": routes } }).to_string());
    for wanted in 400..=599 {
        let path = format!("/{wanted}");
        assert_eq!(status(&server, &path, "a"), 200);
        let (status, head, body) = receive(send(&server, &path, "a"));
        assert_eq!(status, wanted);
        assert!(head.contains("Retry-After: 63") && body.contains("RateLimitExceeded"), "{head}");
    }
}

#[test]
fn the_service_is_told_the_clients_address() {
    let server = start("rate_limiter: { default: { rate: 10 } }");
    assert!(receive(send(&server, "/", "a")).2.contains("X-Forwarded-For: 127.0.0.1"));
}

#[test]
fn a_reload_takes_a_new_key_and_leaves_other_limits_their_state() {
    let policy = |routes: &str, key: &str| {
        format!(
            "rate_limiter: {{ default: {{ rate: 1/min, key: {key} }}, routes: {{ {routes} }} }}"
        )
    };
    let mut server = start_with(&policy("/b: { key: ip }", "ip"), "on");
    let signal = |server: &Server, name: &str| {
        let mut nginx = program("nginx");
        nginx.arg("-p").arg(&server.folder).args(["-c", "nginx.conf", "-e", "stderr", "-s", name]);
        nginx.output().unwrap();
    };
    let before = ["/", "/b", "/"].map(|path| status(&server, path, "a"));
    let next = read_policy(&policy("/a: { key: ip }, /b: { key: ip }", "tenant")).unwrap();
    let export = nginx(&next, Addresses { listen: server.address, service: *SERVICE });
    fs::write(server.folder.join(export.file_name), export.text).unwrap();
    signal(&server, "reload");
    let reloaded = server.logs("exited with code 0", 1);
    let after = [("/", "a"), ("/", "b"), ("/a", "a"), ("/b", "a")];
    let after = after.map(|(path, tenant)| status(&server, path, tenant));
    // Killing the master would leave its worker running.
    signal(&server, "stop");
    server.logs("exited with code 0", 2);
    assert_eq!((before, reloaded, after), ([200, 200, 429], true, [200, 200, 200, 429]));
}

#[test]
fn a_concurrency_limit_holds_a_place_until_the_request_ends() {
    let server = start(
        "rate_limiter: { default: [{ concurrency: 1, key: tenant }, { rate: 1/min, burst: 9 }] }",
    );
    // nginx asks for the body once the limits have passed the request, and then waits for it.
    let mut upload = TcpStream::connect(server.address).unwrap();
    let head = "POST / HTTP/1.1\r\nHost: localhost\r\nX-Tenant-Id: a\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\n";
    upload.write_all(head.as_bytes()).unwrap();
    let mut line = String::new();
    BufReader::new(&upload).read_line(&mut line).unwrap();
    assert!(line.contains("100 Continue"), "{line}");
    let (refused, head, _) = receive(send(&server, "/", "a"));
    assert!(refused == 429 && head.contains("Retry-After"), "{head}");
    assert_eq!([status(&server, "/", "b"), status(&server, "/", "b")], [200, 200]);
}
