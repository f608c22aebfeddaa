//! Each server's log gives its requests with no option set, in any envelope, and no other is guessed at.

mod logs;

use std::collections::BTreeMap;
use std::fs;

use logs::{COMBINED, read, refusal, try_read};
use ratelab::config::read_policy;
use ratelab::replay::{FieldMapping, Log, LogReader, Replay};
use serde_json::{Value, json};

/// `tests/data/logs/` has the same 40 made-up requests in each format, and their answers under this.
const POLICY: &str = "rate_limiter: { default: { rate: 1, burst: 3 }, routes: { /login: { rate: 1/10s, burst: 1 } } }";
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
