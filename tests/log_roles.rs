//! Which field of a log plays which role, and when Ratelab asks.

mod logs;

use logs::{COMBINED, read, refusal, try_read};
use serde_json::json;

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
