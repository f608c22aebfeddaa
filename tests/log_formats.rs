//! Each server's log gives its requests with no option set, in any envelope, and no other is guessed at.

use std::collections::BTreeMap;
use std::fs;

use ratelab::config::read_policy;
use ratelab::replay::{FieldMapping, Log, LogError, LogReader, Replay};
use serde_json::{Value, json};

/// `tests/data/logs/` has the same 40 made-up requests in each format, and their answers under this.
const POLICY: &str = "rate_limiter: { default: { rate: 1, burst: 3 }, routes: { /login: { rate: 1/10s, burst: 1 } } }";
const COMBINED: &str =
    r#"192.0.2.1 - - [29/Jan/2025:10:00:13 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "curl""#;

fn try_read(text: impl AsRef<[u8]>, options: Value) -> Result<Log, LogError> {
    Log::read(text.as_ref(), serde_json::from_value(options).unwrap())
}

/// Each request as "milliseconds after 10:00:13, client, path".
#[track_caller]
fn read(text: impl AsRef<[u8]>, options: Value) -> Vec<String> {
    let log = try_read(text, options).unwrap();
    assert_eq!(
        log.summary().skipped,
        log.summary().not_requests,
        "{:?}",
        log.summary().skipped_lines
    );
    let millis = |nanos: u64| (nanos / 1_000_000) as i64 - 1_738_144_813_000;
    log.requests()
        .map(|(time, client, path, _)| format!("{} {client} {path}", millis(time.0)))
        .collect()
}

#[track_caller]
fn refusal(text: impl AsRef<[u8]>, options: Value) -> LogError {
    try_read(text, options).map(|log| log.summary().clone()).unwrap_err()
}

fn answer(log: Log) -> Value {
    let report = Replay::new(log, read_policy(POLICY).unwrap()).unwrap().report();
    json!({ "requests": report.log.requests, "clients": report.log.clients, "rejected": report.totals.rejected })
}

fn forms() -> Vec<(String, String, Value)> {
    let text = |name: &str| fs::read_to_string(format!("tests/data/logs/{name}")).unwrap();
    let answers: BTreeMap<String, Value> = serde_json::from_str(&text("answers.json")).unwrap();
    assert_eq!(answers.len(), 24);
    answers.into_iter().map(|(name, answer)| (name.clone(), text(&name), answer)).collect()
}

#[test]
fn every_form_gives_its_answer_wherever_it_is_cut() {
    for (name, text, expected) in forms() {
        let mut reader = LogReader::new(FieldMapping::default(), 0);
        text.as_bytes().chunks(7).for_each(|piece| reader.push(piece).unwrap());
        let log = reader.finish().unwrap_or_else(|error| panic!("{name}: {error}"));
        let set_aside = if name.starts_with("caddy") { 3 } else { 0 };
        assert_eq!(
            (log.summary().skipped, log.summary().not_requests),
            (set_aside, set_aside),
            "{name}"
        );
        assert!(log.summary().refused.is_some(), "{name}");
        assert_eq!(answer(log), expected, "{name}");
    }
}

#[test]
fn a_form_reads_the_same_past_the_sample() {
    for (name, text, _) in forms() {
        let long = match text.strip_circumfix("[", "]\n") {
            Some(items) => format!("[{}]", [items; 30].join(",")),
            None if name == "har.har" => continue,
            None => text.repeat(30),
        };
        let mut expected = vec![read(&text, json!({})); 30].concat();
        let mut found = read(&long, json!({}));
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn any_format_reads_the_same_in_any_envelope() {
    let prefixes = [
        "Mar  1 00:00:00 web1 nginx[7]: ",
        "<134>Feb 28 23:59:48 haproxy[812]: ",
        "2026-03-01T00:00:00.123456+00:00 web1 app: ",
        "<165>1 2026-03-01T00:00:00.003Z web1 app 7 - - ",
        "<165>1 2026-03-01T00:00:00.003Z web1 app 7 ID47 [origin ip=\"10.0.0.1\"] ",
        "2026-03-01T00:00:00.123456789Z stdout F ",
        "2026-03-01T00:00:00.123456789Z ",
        "web-1  | ",
        "[pod/web-7d4/nginx] ",
        "/var/log/access.log.1:",
        "access.log:17:",
        "all.log:web-1  | ",
    ];
    for (name, text, expected) in
        forms().into_iter().filter(|form| !form.0.ends_with(".json") && form.0 != "har.har")
    {
        let wrapped = |wrap: &dyn Fn(&str) -> String| {
            text.lines().map(|line| wrap(line) + "\n").collect::<String>()
        };
        let docker = wrapped(&|line| {
            json!({ "log": format!("{line}\n"), "stream": "stdout", "time": "2026-03-01T00:00:00.5Z" }).to_string()
        });
        let in_parts = wrapped(&|line| {
            format!(
                "2026-03-01T00:00:00Z stdout P {}\n2026-03-01T00:00:00Z stdout F {}",
                &line[..5],
                &line[5..]
            )
        });
        let in_parts = (!text.starts_with('#')).then_some(in_parts);
        for form in prefixes
            .map(|prefix| wrapped(&|line| format!("{prefix}{line}")))
            .into_iter()
            .chain([docker])
            .chain(in_parts)
        {
            let start = &form[..100];
            let log = try_read(&form, json!({}))
                .unwrap_or_else(|error| panic!("{name}: {start}: {error}"));
            assert_eq!(answer(log), expected, "{name}: {start}");
        }
    }
}

#[test]
fn more_formats_give_the_arrival_the_client_and_the_path() {
    let lines = [
        // Istio, from a sidecar and behind a gateway.
        r#"[2025-01-29T10:00:13.250Z] "GET /a?b HTTP/1.1" 418 - via_upstream - "-" 0 135 3 1 "-" "curl/8" "84961386" "httpbin:8000" "127.0.0.1:80" inbound|8000|| 127.0.0.1:41854 10.44.1.27:80 192.0.2.1:37652 outbound_.8000_._.httpbin default"#,
        r#"[2025-01-29T10:00:13.250Z] "GET /a HTTP/2" 200 - via_upstream - "-" 0 135 3 1 "192.0.2.1,10.0.0.2" "curl/8" "8" "shop" "10.4.0.1:80" outbound|80||shop 10.4.0.2:4 10.44.1.27:80 [fd00::1]:37652 - -"#,
        r#"2025-01-29T10:00:13.250000Z shop-lb 192.0.2.1:2817 10.0.0.1:80 0.000073 0.901048 0.000057 200 200 0 29 "GET http://example.com:80/a HTTP/1.1" "curl/8" - -"#,
        r#"2025-01-29T10:00:13.250000Z shop-lb 192.0.2.1:2817 - -1 -1 -1 503 0 0 0 "GET http://example.com:80/a HTTP/1.1""#,
        r#"{"@timestamp":"2025-01-29T10:00:13.250Z","host":{"ip":["10.0.0.1"]},"destination":{"ip":"198.51.100.1"},"log":{"file":{"path":"/var/log/a"}},"source":{"ip":"192.0.2.1"},"url":{"original":"/a?b"},"event":{"duration":9000000,"created":"2025-01-29T10:00:19.123Z"}}"#,
        r#"{"@timestamp":"2025-01-29T10:00:14.001Z","event.start":"2025-01-29T10:00:13.250Z","client.ip":"192.0.2.1","url.path":"/a","message":"GET /a"}"#,
        r#"{"hits":{"total":1,"hits":[{"_id":"1","_source":{"@timestamp":"2025-01-29T10:00:13.250Z","client":{"ip":"192.0.2.1"},"url":{"path":"/a"}}}]}}"#,
        r#"{"level":30,"time":1738144813330,"req":{"url":"/a","remoteAddress":"::ffff:192.0.2.1"},"res":{"statusCode":200},"responseTime":80}"#,
        r#"ts=2025-01-29T10:00:13.25Z level=info caller=main.go:42 msg="a \"request\"" remote_addr=192.0.2.1:80 path=/a"#,
        r#"192.0.2.1:5 [29/Jan/2025:10:00:13.250] web~ app/a 0/0/1/2/3 200 6 - - ---- 1/1/1/1/0 0/0 {shop|curl 8} {} "GET /a HTTP/1.1""#,
        r#"{"@timestamp":"2025-01-29T11:00:00.123Z","time_local":"29/Jan/2025:10:00:13.250 +0000","remote_addr":"192.0.2.1","path":"/var/log/nginx/access.log","request":"/a"}"#,
        r#"{"started_at":1738144813250,"time":0.178,"client_ip":"192.0.2.1","request":{"uri":"/a"}}"#,
        r#"{"timestamp":1738144813250,"message":"{\"ip\":\"192.0.2.1\",\"path\":\"/a\"}"}"#,
        "I, [2025-01-29T10:00:13.250000 #12]  INFO -- : method=GET path=/a status=200 ip=192.0.2.1",
        r#"10.0.0.1:5 [29/Jan/2025:10:00:13.250] web app/a 0/0/1/2/3 200 6 - - ---- 1/1/1/1/0 0/0 {192.0.2.1} "GET /a HTTP/1.1""#,
        r#"10.0.0.1 (192.0.2.1) - - [29/Jan/2025:10:00:13.250 +0000] "GET /a HTTP/1.1" 200 5"#,
        r#"192.0.2.1 198.51.100.1 - - [29/Jan/2025:10:00:13.250 +0000] "GET /a HTTP/1.1" 200 5"#,
        "\x1b[36mweb-1  | \x1b[0m192.0.2.1 - - [29/Jan/2025 10:00:13.250] \"\x1b[33mGET /a HTTP/1.1\x1b[0m\" 404 -",
        r#"[2025-01-29T10:00:13.250Z] "GET /a HTTP/1.1" 200 - "-" "-" 0 135 3 1 "-" "curl" "8" "shop" "10.4.0.1:80" inbound|80|| - 10.44.1.27:80 192.0.2.1:37652 - default"#,
        &format!("{COMBINED} 1738144813.250"),
        &format!("{COMBINED} \"-\" rt=0.750 msec=1738144814.000"),
    ];
    for line in lines {
        assert_eq!(read(line, json!({})), ["250 192.0.2.1 /a"], "{line}");
    }
}

#[test]
fn json_reads_the_same_however_it_is_laid_out() {
    let (_, lines, expected) =
        forms().into_iter().find(|form| form.0.starts_with("caddy")).unwrap();
    let objects =
        Vec::from_iter(lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let with_body =
        json!({ "pages": [{ "id": 1 }], "entries": objects, "text": "\\\"]}".repeat(600_000) });
    let documents = [
        json!(objects).to_string(),
        format!("{:#}", json!(objects)).replace('\n', "\r\n"),
        format!("[\n{}\n]", Vec::from_iter(lines.lines()).join(",\n")),
        objects.iter().map(|object| format!("{object:#}\n")).collect(),
        json!({ "log": with_body }).to_string(),
        format!("```json\n{:#}\n```", json!(objects)),
    ];
    for document in documents {
        let log = try_read(&document, json!({})).unwrap();
        assert_eq!(
            (log.summary().skipped, answer(log)),
            (3, expected.clone()),
            "{}",
            &document[..50]
        );
    }
    let items = Vec::from_iter(objects.iter().cycle().take(43 * 100));
    assert_eq!(read(json!(items).to_string(), json!({})).len(), 4000);
    let entry = json!({ "startedDateTime": "2025-01-29T10:00:13Z", "body": "x".repeat(3 << 20), "request": { "url": "http://h/a" } });
    assert_eq!(read(json!({ "log": { "entries": [entry] } }).to_string(), json!({})), ["0 - /a"]);
}

#[test]
fn a_json_line_that_was_cut_off_never_counts() {
    let line = r#"{"time":1738144813,"ip":"192.0.2.1","path":"/a","tags":["a",{"b":null}],"n":15}"#;
    for length in 1..line.len() {
        for after in [String::new(), line.into()] {
            let text = format!("{line}\n{line}\n{}{after}\n{line}", &line[..length]);
            let log = try_read(&text, json!({})).unwrap();
            assert_eq!((log.summary().requests, log.summary().skipped), (3, 1), "{text}");
        }
    }
    let log = try_read(format!("[{line},\n{line},\n{}", &line[..40]), json!({})).unwrap();
    assert_eq!((log.summary().requests, log.summary().skipped_lines[0].line), (2, 3));
}

#[test]
fn a_servers_own_messages_are_set_aside_however_many_come_first() {
    let message =
        "{\"level\":\"info\",\"ts\":1738144800.5,\"logger\":\"tls\",\"msg\":\"cleaning\"}\n";
    let request = |logger: &str| {
        format!(
            r#"{{"ts":1738144813.5,"logger":"{logger}","request":{{"remote_ip":"192.0.2.1","uri":"/a"}},"duration":5e-1,"status":502}}"#
        ) + "\n"
    };
    let text = message.repeat(700) + &request("http.log.error") + &request("http.log.access.log0");
    assert_eq!(read(&text, json!({})), ["0 192.0.2.1 /a"]);
    assert_eq!(try_read(&text, json!({})).unwrap().summary().not_requests, 701);
}

#[test]
fn a_template_of_ones_own_is_read_in_either_syntax() {
    let line = r#"shop 2025-01-29T10:00:13+00:00 "curl 8" 192.0.2.1 GET https://shop/a?b=1 429"#;
    let error = refusal(line, json!({}));
    assert!(error.setting == Some("format") && error.message.contains("log_format"), "{error}");
    let templates = [
        r#"$host $time_iso8601 "$http_user_agent" $remote_addr $request_method $scheme://$host$request_uri $status"#,
        "log_format own escape=default '$host ${time_iso8601} \"$http_user_agent\" ' # who's there\n  '$remote_addr $request_method https://$host$uri$is_args$args $status';",
        r#"LogFormat "%v %{%Y-%m-%dT%T%z}t \"%{User-Agent}i\" %a %m https://%V%U%q %>s" own"#,
        r#"%v %{%FT%T%z}t "%{User-Agent}i" %h %r"#,
    ];
    for format in templates {
        assert_eq!(read(line, json!({ "format": format })), ["0 192.0.2.1 /a"], "{format}");
        assert_eq!(
            read(format!("web-1  | {line}"), json!({ "format": format })),
            ["0 192.0.2.1 /a"],
            "{format}"
        );
    }
    let timed = [
        ("1738144813.750 0.500 192.0.2.1", "$msec $request_time $remote_addr"),
        ("1738144813.250    120 192.0.2.1 x", "$msec $elapsed $remote_addr $other"),
        ("2025-01-29 10:00:13.250 192.0.2.1", "$time $remote_addr"),
        ("2025-01-29 10:00:13.250 192.0.2.1", "$date $time $remote_addr"),
        ("1738144813.250 \"a b\" 192.0.2.1", "$msec &quot;$other&quot; $remote_addr"),
        (r#"{"log":"INFO: 192.0.2.1:5\n","time":"2025-01-29T10:00:13.25Z"}"#, "INFO: $remote_addr"),
        ("1738144813750 500000 192.0.2.1", "%{end:msec}t %D %h"),
        ("1738144813250 500000 192.0.2.1", "%{msec}t %D %h"),
        ("[29/Jan/2025 11:00:13.250 +0100] 192.0.2.1", "[%{%d/%b/%Y %T}t.%{msec_frac}t %{%z}t] %h"),
        (
            "29/Jan/2025:10:00:13.250 +0000 10.0.0.1:80, 10.0.0.2:80 192.0.2.1",
            "$time_local $upstream_addr $remote_addr",
        ),
    ];
    for (line, format) in timed {
        assert_eq!(read(line, json!({ "format": format })), ["250 192.0.2.1 -"], "{format}");
    }
    for (format, words) in [
        ("$remote_addr $request", "has no time"),
        ("log_format a '$time_local", "never closed"),
        ("%t %{Host", "no directive"),
        ("$host $time_iso8601 $status", "Where it has status, line 1 goes on “\"curl 8\""),
    ] {
        let error = refusal(line, json!({ "format": format }));
        assert!(error.setting == Some("format") && error.message.contains(words), "{error}");
    }
}

#[test]
fn text_in_no_known_format_is_never_guessed_at() {
    let request = r#"[29/Jan/2025:10:00:13 +0000] "GET /a HTTP/1.1" 200 5"#;
    let lines = [
        format!("example.com 192.0.2.1 - {request}"),
        format!("lb-1 eu-west 192.0.2.1 - - {request}"),
        format!("10.0.0.1 - 192.0.2.1 {request}"),
        "2025-01-29 10:00:13,123 INFO 192.0.2.1 GET /a 200".into(),
        "2025-01-29T10:00:13+00:00 shop served a page".into(),
        "time:2025-01-29T10:00:13.1Z\thost:192.0.2.1\treq:GET /a HTTP/1.1".into(),
        "2025-01-29T10:00:13.1Z\tINFO\trequest\t{\"ip\":\"192.0.2.1\"}".into(),
        format!("2025-01-29 10:00:13.100,\"{}\"", COMBINED.replace('"', "\"\"")),
        r#"{"time":"2025-01-29T10:00:13Z","msg":"GET /a from 192.0.2.1"}"#.into(),
        r#"{"log":"GET /a 200\n","stream":"stdout","time":"2025-01-29T10:00:13Z"}"#.into(),
        r#"INFO:     192.0.2.1:5110 - "GET /a HTTP/1.1" 200 OK"#.into(),
    ];
    for line in lines {
        assert_eq!(
            refusal(format!("{line}\n").repeat(3), json!({})).setting,
            Some("format"),
            "{line}"
        );
    }
}

#[test]
fn a_doubt_about_a_role_is_a_question_with_the_candidates() {
    let cases = [
        ("time,a,b\n1738144813,192.0.2.1,192.0.2.2\n", "client", vec!["a", "b"]),
        (
            "seen,born,ip\n2025-01-29T10:00:13Z,2001-01-29T10:00:13Z,a\n",
            "time",
            vec!["seen", "born"],
        ),
        ("time,created_at\n0.5,2025-01-29T10:00:13Z\n", "time", vec!["created_at", "time"]),
        ("id,ip\n1738144813,a\n", "time", vec!["id"]),
        ("time,host\n1738144813,192.0.2.1\n", "client", vec!["host"]),
        (
            "@timestamp,time\n1738144900.1,1738144813\n1738144900.2,1738144873\n",
            "time",
            vec!["@timestamp", "time"],
        ),
        (
            "start_time,timestamp\n1738000000,1738144813\n1738000000,1738144873\n",
            "time",
            vec!["start_time", "timestamp"],
        ),
        (&format!("time_ms\n{}", "80\n670\n".repeat(20)), "time", vec!["time_ms"]),
    ];
    for (text, setting, fields) in cases {
        let error = refusal(text, json!({}));
        let found = Vec::from_iter(error.candidates.iter().map(|candidate| &*candidate.field));
        assert_eq!((error.setting, &found), (Some(setting), &fields), "{text}");
        assert!(
            error.message.contains(&format!("{} ({}", found[0], error.candidates[0].values[0])),
            "{error}"
        );
        assert!(try_read(text, json!({ setting: found[0] })).is_ok(), "{text}");
    }
}

#[test]
fn the_real_time_column_is_found() {
    let tables = [
        "id,time,created_at,ip\n1738144899,2025-01-29T10:00:13Z,2025-01-29T10:00:19.123Z,a",
        "Datum;Uhrzeit;ip;time_ms\n29.01.2025;10:00:13;a;80",
        "log_date,log_time,ip,created_at\n2025-01-29,10:00:13,a,",
        "{\"date\":\"2025-01-29\",\"time\":\"10:00:13\",\"c-ip\":\"a\"}",
    ];
    for text in tables {
        assert_eq!(read(text, json!({})), ["0 a -"], "{text}");
    }
    let units = [
        ("time_ns", 1),
        ("time (milliseconds)", 1_000_000),
        ("Time [µs]", 1000),
        ("timeInMillis", 1_000_000),
        ("t_s", 1_000_000_000),
    ];
    for (name, nanos) in units {
        let log = try_read(
            format!("id,{name},ip\n1738144899,100000000,a\n1738144900,200000000,a"),
            json!({}),
        )
        .unwrap();
        assert_eq!(
            Vec::from_iter(log.requests().map(|request| request.0.0)),
            [100_000_000 * nanos, 200_000_000 * nanos],
            "{name}"
        );
    }
}

#[test]
fn any_log_can_be_said_to_stamp_the_end() {
    let text = "time,ip,latency_ms,took\n2025-01-29T10:01:16Z,a,750,1m2.5s";
    assert_eq!(read(text, json!({})), ["63000 a -"]);
    assert_eq!(read(text, json!({ "stamp": "end" })), ["62250 a -"]);
    assert_eq!(read(text, json!({ "stamp": "end", "duration": "took" })), ["500 a -"]);
    assert_eq!(
        refusal(text.replace("_ms", ""), json!({ "stamp": "end" })).setting,
        Some("duration")
    );
    let nginx = r#"{"msec":"1738144813.750","request_time":"0.500"}"#;
    assert_eq!(read(nginx, json!({ "stamp": "start" })), ["750 - -"]);
}

#[test]
fn a_forwarded_address_is_believed_only_from_a_private_peer() {
    let line =
        |peer: &str, list: &str| format!("{} \"{list}\"\n", COMBINED.replace("192.0.2.1", peer));
    let text = [
        line("10.0.0.1", "unknown, 192.0.2.7, 198.51.100.1"),
        line("10.0.0.2", "-"),
        line("203.0.113.1", "192.0.2.8"),
    ]
    .concat();
    let clients = |options| {
        Vec::from_iter(
            read(&text, options)
                .iter()
                .map(|request| request.split(' ').nth(1).unwrap().to_owned()),
        )
    };
    assert_eq!(clients(json!({})), ["192.0.2.7", "10.0.0.2", "203.0.113.1"]);
    assert_eq!(clients(json!({ "hop": -1 })), ["198.51.100.1", "10.0.0.2", "192.0.2.8"]);
    assert_eq!(clients(json!({ "client": "xff" })), ["192.0.2.7", "10.0.0.2", "192.0.2.8"]);
    for options in [json!({ "hop": 0 }), json!({ "client": "remote_addr" })] {
        assert_eq!(clients(options), ["10.0.0.1", "10.0.0.2", "203.0.113.1"]);
    }
    let table = "time,ip,x_forwarded_for\n1738144813,192.0.2.1,-\n1738144813,192.0.2.2,\n1738144813,10.0.0.1,192.0.2.3";
    for options in [json!({}), json!({ "client": "x_forwarded_for" })] {
        assert_eq!(read(table, options), ["0 192.0.2.1 -", "0 192.0.2.2 -", "0 192.0.2.3 -"]);
    }
}

#[test]
fn identities_are_bytes_but_an_address_is_one_however_it_is_spelled() {
    let clients = |names: &[&[u8]]| {
        let table = names.iter().flat_map(|name| [b"\n1738144813;", *name].concat());
        let json = names
            .iter()
            .flat_map(|name| [b"{\"ts\":1738144813,\"client\":\"", *name, b"\"}\n"].concat());
        let counts =
            [b"time;client".iter().copied().chain(table).collect::<Vec<_>>(), json.collect()];
        counts.map(|text| try_read(text, json!({})).unwrap().summary().clients)
    };
    assert_eq!(clients(&[b"M\xfcller", b"M\xf6ller", b"M\xfcller"]), [2, 2]);
    assert_eq!(
        clients(&[b"a", "a\u{a0}".as_bytes(), "\u{a0}a".as_bytes(), b"a\xa0", b"a "]),
        [1, 1]
    );
    assert_eq!(
        clients(&[b"192.0.2.1", b"::ffff:192.0.2.1", b"192.0.2.1:80", b"[::FFFF:c000:201]:80"]),
        [1, 1]
    );
    assert_eq!(
        clients(&[b"2001:db8::1", b"2001:DB8:0::1", b"[2001:db8::1]:80", b"2001:db8::1:80"]),
        [2, 2]
    );
    let escaped = r#"{"ts":1738144813,"client":"\x22\xC3\xA9\u00e9\ud83d\ude00\\x22"}"#;
    assert_eq!(read(escaped, json!({})), ["0 \"éé😀\\x22 -"]);
}

#[test]
fn a_later_w3c_header_applies_from_there_on() {
    let first = format!(
        "#Fields: date time s-ip\n#Fields: date time c-ip\n{}",
        "2025-01-29 10:00:13 192.0.2.1\n".repeat(400)
    );
    let text = first
        + "#Fields: cs-uri-stem time date s-ip c-ip\n/b 10:00:14 2025-01-29 10.0.0.1 192.0.2.2\n#Fields: date time";
    assert_eq!(read(text, json!({}))[399..], ["0 192.0.2.1 -", "1000 192.0.2.2 /b"]);
}

#[test]
fn a_table_that_was_joined_to_another_follows_its_new_header() {
    let text = "time,ip,path\n1738144813,a,/a\npath,time,ip\n/b,1738144814,b\n";
    assert_eq!(read(text.repeat(200), json!({}))[199..201], ["0 a /a", "1000 b /b"]);
}

#[test]
fn what_only_looks_like_a_request_a_time_or_another_client_is_not_taken_for_one() {
    let pino = |rest: &str| {
        format!(
            "{{\"time\":1738144813080,\"req\":{{\"url\":\"/a\",\"remoteAddress\":\"192.0.2.1\"}},{rest}}}\n"
        )
    };
    assert_eq!(
        read(pino("\"msg\":\"loading\"") + &pino("\"responseTime\":80"), json!({})),
        ["0 192.0.2.1 /a"]
    );

    let latencies = (10..50).map(|second| {
        format!("2025-01-29T10:01:{second}Z stdout F path=/a ip=a time=0.{}\n", second * second % 7)
    });
    assert_eq!(read(latencies.collect::<String>(), json!({}))[..2], ["57000 a /a", "58000 a /a"]);

    let six = COMBINED.replace("192.0.2.1", "2001:db8::1");
    assert_eq!(read(format!("10:{six}\n11:{six}"), json!({})), ["0 2001:db8::1 /a"; 2]);
    assert_eq!(read("time,ip\n1738144813,2001:db8::1:54320", json!({})), ["0 2001:db8::1 -"]);

    for (text, words) in [
        ("time (minutes)\n5\n", "longer than seconds"),
        ("time\n638737416131000000\n", "ticks"),
        ("time\n25/01/29 10:00:13\n25/01/30 10:00:13\n", "year first"),
        ("date,time,half\n2025-01-29,10:00:13,PM\n", "AM or PM"),
    ] {
        assert!(refusal(text, json!({})).message.contains(words), "{text}");
    }
}

#[test]
fn statuses_say_what_the_server_refused() {
    let text = ["200", "429", "429", "503", "-"]
        .map(|status| COMBINED.replace("200", status) + "\n")
        .concat();
    let refused = try_read(text, json!({})).unwrap().summary().refused.unwrap();
    assert_eq!((refused.with_429, refused.with_503), (2, 1));
    assert_eq!(try_read("time,status\n1,active", json!({})).unwrap().summary().refused, None);
}
