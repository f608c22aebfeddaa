//! Every format, time spelling and saved form gives the requests that it holds.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use ratelab::replay::{DateOrder, FieldMapping, Log, LogReader, MAX_LINE, sample};
use ratelab::sim::random::Random;

/// 2025-01-29T10:00:13Z.
const T: u64 = 1_738_144_813_000_000_000;
const SECOND: u64 = 1_000_000_000;
const COMBINED: &str =
    r#"192.0.2.1 - - [29/Jan/2025:10:00:13 +0000] "GET /a?b=1 HTTP/1.1" 200 5 "-" "curl, 8""#;
const CSV: &str = "time,ip,path\n2025-01-29 10:00:13,192.0.2.1,/a\n2025-01-29 10:00:14,::1,/b\n";

type Requests = Vec<(u64, String, String, u64)>;

fn requests(log: &Log) -> Requests {
    log.requests()
        .map(|(time, client, path, cost)| (time.0, client.into(), path.into(), cost))
        .collect()
}

fn choice(json: &str) -> FieldMapping {
    serde_json::from_str(json).unwrap()
}

#[track_caller]
fn read_with(text: impl AsRef<[u8]>, options: &str) -> Log {
    let text = text.as_ref();
    Log::read(text, choice(options))
        .unwrap_or_else(|error| panic!("{error}\n{}", String::from_utf8_lossy(text)))
}

/// The requests of a log in which every line can be read.
#[track_caller]
fn read(text: impl AsRef<[u8]>) -> Requests {
    let log = read_with(text, "{}");
    assert_eq!(log.summary().skipped_lines, []);
    requests(&log)
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, options: &str, words: &str) {
    let error = Log::read(text.as_ref(), choice(options)).err().expect("an error").to_string();
    assert!(error.contains(words), "“{error}” lacks “{words}”");
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn each_servers_line_gives_the_same_request() {
    let rest = r#"[29/Jan/2025:11:00:13 +0100] "GET /a?b=1 HTTP/1.1" 200 5"#;
    let heads = [
        "192.0.2.1 - -",
        "192.0.2.1 - build bot",
        "192.0.2.1 ident bot",
        "example.com:443 192.0.2.1 - -",
        "192.0.2.1, 10.0.0.1, 10.0.0.2 - -",
        "192.0.2.1,10.0.0.1 - -",
        "192.0.2.1, 10.0.0.1 10.0.0.2 - -",
        "- 192.0.2.1 - -",
        "example.com 192.0.2.1, 10.0.0.1 - bot",
        "192.0.2.1 - [192.0.2.1] - -",
        "127.0.1.1:80 192.0.2.1 - -",
        "web-1  | 192.0.2.1 - -",
    ];
    let others = [
        COMBINED,
        r#"192.0.2.1 - - [29/Jan/2025:10:00:13 +0000] "GET /a HTTP/2.0" 200 5 "-" "-" 7 "web@docker" "http://10.0.0.3:80" 2ms"#,
        r#"192.0.2.1 - - [2025-01-29T10:00:13+00:00] "GET http://example.com/a?q=\"x\" HTTP/1.1" 200 -"#,
        r#"{"time":"29/Jan/2025:10:00:13 +0000","remote_addr":"192.0.2.1","request":"GET \/a HTTP/1.1","request_time":"0.250"}"#,
        r#"{"ts":1738144813.0,"request":{"remote_ip":"10.0.0.1","client_ip":"192.0.2.1","uri":"/a?b","headers":{"Accept":["*/*"]}}}"#,
        r#"{"ClientAddr":"192.0.2.1:5110","RequestPath":"/a","StartUTC":"2025-01-29T10:00:13Z","time":"2025-01-29T10:00:15Z"}"#,
        r#"{"seen":"2025-01-29T10:00:13Z","from":"192.0.2.1","to":"/a"}"#,
        "#Version: 1.0\n#Fields: date time s-ip cs-uri-stem c-ip\n2025-01-29 10:00:13 10.0.0.1 /a 192.0.2.1",
        "Date;Time;Client IP;URL\n29.01.2025;10:00:13;192.0.2.1;https://example.com/a",
        "2025-01-29T10:00:13Z,192.0.2.1,/a",
    ];
    for line in
        heads.map(|head| format!("{head} {rest}")).into_iter().chain(others.map(String::from))
    {
        assert_eq!(read(&line), [(T, "192.0.2.1".into(), "/a".into(), 1)], "{line}");
    }
}

#[test]
fn each_spelling_of_a_time_gives_the_same_instant() {
    let whole = [
        "2025-01-29T10:00:13Z",
        "2025-01-29t15:30:13+05:30",
        "2025-01-29 05:00:13-0500",
        "2025-01-29 11:00:13+01",
        "2025-01-29 10:00:13 UTC",
        "2025-01-29 11:00:13 +0100 CET",
        "2025-01-29T11:00:13+01:00[Europe/Paris]",
        "20250129T100013Z",
        "2025/01/29 10:00:13",
        "[29/Jan/2025:02:00:13 -0800]",
        "29 January 2025 10:00:13",
        "29-JAN-25 10:00:13",
        "Wed, 29 Jan 2025 05:00:13 EST",
        "Wed Jan 29 10:00:13 2025",
        "Jan 29, 2025 @ 10:00:13",
        "29/01/2025 10:00:13",
        "1/29/2025 10:00:13 AM",
        "1/29/25 1:00:13\u{202f}PM +03:00",
        "29.01.2025 10:00:13",
        "1738144813",
        "1738144813000",
        "1738144813000000",
        "1738144813000000000",
        "1.738144813E+09",
    ];
    let fine = [
        ("2025-01-29 10:00:13.1234567", 123_456_700),
        ("2025-01-29T10:00:13,5Z", 500_000_000),
        ("2025-01-29T10:00:13.123456789999Z", 123_456_789),
        ("1738144813.109", 109_000_000),
        ("1738144813,25", 250_000_000),
        ("1738144813123.5", 123_500_000),
        ("1738144813123456789", 123_456_789),
    ];
    for (text, nanos) in whole.map(|text| (text, 0)).into_iter().chain(fine) {
        assert_eq!(read(format!("time\tip\n{text}\t::1"))[0].0, T + nanos, "{text}");
    }
    assert_eq!(read("time\n0\n0.25\n")[1].0, SECOND / 4);
    assert_eq!(read("at_ms\n0\n250\n")[1].0, SECOND / 4);
}

#[test]
fn of_two_stamps_the_finer_is_used_unless_another_is_chosen() {
    let line = r#"{"time":"2025-01-29T10:00:13+00:00","msec":"1738144813.109"}"#;
    assert_eq!(read(line)[0].0, T + 109_000_000);
    assert!(read_with(line, r#"{"time":"TIME"}"#).summary().whole_seconds);
    assert_eq!(read(r#"{"time":0.25,"timestamp":1738144813}"#)[0].0, T);
}

#[test]
fn times_that_would_be_misread_are_refused() {
    let either = "time\n01/02/2025 10:00:13\n";
    assert_refused(either, "{}", "day-first or month-first");
    let first = |dates| {
        let log = Log::read(
            either.as_bytes(),
            FieldMapping { dates: Some(dates), ..FieldMapping::default() },
        );
        log.unwrap().summary().files[0].first_rows[0].time.clone()
    };
    assert_eq!(first(DateOrder::DayFirst), "2025-02-01T10:00:13Z");
    assert_eq!(first(DateOrder::MonthFirst), "2025-01-02T10:00:13Z");
    assert_refused("Day,Clock\n45686,10:00:13\n", "{}", "looks like a count of days");
    for (time, words) in [
        ("1/29/2025 10:00", "lost its seconds"),
        ("1.74E+12", "lost its seconds"),
        ("45686.41", "days"),
    ] {
        assert_refused(format!("time\n{time}\n{time}\n{time}\n"), "{}", words);
    }
}

#[test]
fn saved_forms_read_as_the_clean_file_does() {
    let json = "{\"ts\":1738144813,\"ip\":\"é\"}\n{\"ts\":1738144814,\"ip\":\"b\"}\n";
    for clean in [CSV, json, &format!("{COMBINED}\n{COMBINED}\n")] {
        let (first, rest) = clean.as_bytes().split_at(30);
        let forms = [
            clean.replace('\n', "\r\n").into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            clean.replace('\n', " \n  \n").into_bytes(),
            format!("\u{feff}{}", clean.trim_end()).into_bytes(),
            utf16(&clean.replace('\n', "\r\n"), u16::to_le_bytes),
            gzip(&utf16(clean, u16::to_be_bytes)),
            [gzip(first), gzip(b""), gzip(rest)].concat(),
        ];
        for form in forms {
            assert_eq!(read(&form), read(clean));
            let mut reader = LogReader::new(FieldMapping::default(), 0);
            form.chunks(1).for_each(|byte| reader.push(byte).unwrap());
            assert_eq!(reader.finish().unwrap().summary(), read_with(&form, "{}").summary());
        }
    }
    let in_one_cell = |line: &str| format!("\"{}\"\n", line.replace('"', "\"\""));
    for clean in [json, COMBINED] {
        assert_eq!(read(clean.lines().map(in_one_cell).collect::<String>()), read(clean));
    }
}

#[test]
fn tables_read_the_same_however_a_spreadsheet_laid_them_out() {
    let quoted: String =
        CSV.lines().map(|row| format!("\"{}\"\n", row.replace(',', "\",\""))).collect();
    let forms = [
        CSV.replace(',', ";"),
        CSV.replace(',', "\t"),
        CSV.replace(',', ", "),
        CSV.replace('\n', ",\n"),
        CSV.replace("time,ip,path", " Time (UTC) ,IP Address,PATH"),
        quoted.replace(',', ", "),
        quoted,
        format!("sep=;\n{}", CSV.replace(',', ";")),
        format!("Requests, January,,\nExported,2025-02-01 08:00:00,\n,,\n{CSV},,\n"),
        format!("#TYPE System.Management.Automation.PSCustomObject\n{CSV}"),
        CSV.replace("path\n", "path,note\n").replace("/a", "/a,\"two\n\nlines, \"\"quoted\"\"\""),
    ];
    for form in forms {
        assert_eq!(read(&form), read(CSV), "{form}");
    }
    assert_eq!(read(format!("{CSV}\u{feff}{CSV}")).len(), 4);
}

#[test]
fn fields_can_be_chosen_and_a_cost_is_never_guessed() {
    let table = "time,cost,account\n1738144814,\"1,200\",b\n1738144813,7.0,a\n";
    assert_eq!(read(table)[0], (T, "-".into(), "-".into(), 1));
    let chosen = requests(&read_with(table, r#"{"cost":"Cost","client":"account"}"#));
    assert_eq!(
        chosen,
        [(T, "a".into(), "-".into(), 7), (T + SECOND, "b".into(), "-".into(), 1200)]
    );
    assert_refused(
        table,
        r#"{"cost":"tokens"}"#,
        "“tokens” is not a field of this log, which has time, cost",
    );
    assert_refused(
        "time,n\n1738144813,1000000001",
        r#"{"cost":"n"}"#,
        "line 2: “1000000001” is above",
    );

    let dotted = "time;n\n1738144813;950\n1738144813;1.250";
    assert_refused(dotted, r#"{"cost":"n"}"#, "line 3: “1.250” may be thousands or a fraction");

    let proxied = format!("{COMBINED} \"203.0.113.9, 10.0.0.1\"\n{COMBINED} \"-\"\n");
    let found = requests(&read_with(&proxied, r#"{"client":"x-forwarded-for","cost":"bytes"}"#));
    assert_eq!([&found[0].1, &found[1].1], ["203.0.113.9", "192.0.2.1"]);
    assert_eq!(found[0].3, 5);
    assert_eq!(requests(&read_with(COMBINED, r#"{"client":"user_agent"}"#))[0].1, "curl, 8");
    assert_eq!(requests(&read_with(COMBINED, r#"{"client":"ip","path":""}"#))[0].2, "-");

    let late = "{\"ts\":1738144813}\n".repeat(400) + r#"{"ts":1738144813,"a":{"b":["x"]}}"#;
    assert_eq!(requests(&read_with(&late, r#"{"path":"a.b"}"#))[400].2, "x");
    assert_refused(&late, r#"{"path":"a.c"}"#, "“a.c” is not a field");
}

#[test]
fn unreadable_lines_are_counted_with_their_numbers() {
    let skipped = |text: &str| -> (u64, Vec<u64>) {
        let log = read_with(text, "{}");
        (log.summary().requests, log.summary().skipped_lines.iter().map(|s| s.line).collect())
    };
    let (cut, impossible) = (&COMBINED[..52], COMBINED.replace("29/Jan", "30/Feb"));
    assert_eq!(
        skipped(&format!("oops\r\n{COMBINED}\r\n\r\n{cut}\r\n{impossible}")),
        (1, vec![1, 4, 5])
    );
    assert_eq!(
        skipped("{\"ts\":1738144813}\n{\"ts\":17\n{}\n{\"ts\":0}\n{\"ts\":1738144813}"),
        (2, vec![2, 3, 4])
    );
    assert_eq!(skipped("Title\n1738144813,a\ntime,ip\n1738144814,a\n"), (1, vec![2]));
    let unknown = "time,ip\n1738144813,\"a\n1738144813,b\n1738144813,\"c\n";
    assert_eq!(skipped(unknown), (1, vec![2, 4]));
    let rows = "1738144813,a\n".repeat(60);
    assert_eq!(skipped(&format!("time,ip\n1738144813,\"a\n{rows}Total,60\n")), (60, vec![2, 63]));
    assert_eq!(
        skipped("time,ip\n\"17381\n\"1738144813\",\"a\"\n1738144813,a,b\n"),
        (1, vec![2, 4])
    );

    let log =
        read_with(format!("{}{}", format!("{COMBINED}\n").repeat(9), "x\n".repeat(1500)), "{}");
    assert_eq!((log.summary().skipped, log.summary().skipped_lines.len()), (1500, 1000));
}

#[test]
fn what_is_no_log_is_told_what_was_expected() {
    let cases: [(&[u8], &str); 8] = [
        (b"", "empty"),
        (b"Dear diary\nnothing happened", "line 1 starts “Dear diary”"),
        (b"name,age\nada,36\n", "the fields are name, age"),
        (b"time,ip\n", "no requests"),
        (&gzip(&[&[0; 257][..], b"ustar\0"].concat()), "a tar archive"),
        (b"PK\x03\x04\0\0", "save the sheet as CSV"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        (&[b'x'; MAX_LINE + 1], "line 1 is longer than the limit of 1 MB"),
    ];
    for (bytes, words) in cases {
        assert_refused(bytes, "{}", words);
        assert_refused(bytes, "{}", "Expected an access log");
    }
    let packed = gzip(CSV.as_bytes());
    assert_refused(&packed[..packed.len() - 12], "{}", "cut short");
}

#[test]
fn several_files_are_sorted_together_and_errors_name_theirs() {
    let mut reader = LogReader::new(FieldMapping::default(), 0);
    for (name, bytes) in
        [("new.csv", CSV.as_bytes()), ("empty", b""), ("old.gz", &gzip(COMBINED.as_bytes()))]
    {
        reader.open(name).unwrap();
        reader.push(bytes).unwrap();
    }
    let log = reader.finish().unwrap();
    assert_eq!(
        requests(&log).iter().map(|request| request.0).collect::<Vec<_>>(),
        [T, T, T + SECOND]
    );
    assert_eq!((log.summary().clients, log.summary().files.len()), (2, 2));

    let mut reader = LogReader::new(FieldMapping::default(), 0);
    reader.open("notes.txt").unwrap();
    reader.push(b"hello").unwrap();
    assert!(reader.finish().err().unwrap().message.starts_with("notes.txt: "));
}

#[test]
fn a_client_column_that_starts_empty_is_still_the_clients() {
    assert_refused("time,ip\n1,\n", "{}", "Line 2: It has no client");
    let log = read_with(format!("time,ip\n{}1,a\n1,b", "1,\n".repeat(400)), "{}");
    assert_eq!((log.summary().clients, log.summary().skipped), (2, 400));
}

#[test]
fn the_sample_reads_whole() {
    let log = read_with(sample::generate(), "{}");
    let summary = log.summary();
    assert!(summary.requests > 5000 && summary.clients > 400 && summary.whole_seconds);
    assert_eq!((summary.skipped, summary.dominant_clients.len()), (0, 0));
}

#[test]
fn damaged_files_never_panic_and_never_depend_on_where_they_are_cut() {
    let json = r#"{"ts":1738144813.5,"request":{"client_ip":"[::1]:80","uri":"/é"},"n":[1]}"#;
    let table = "date;time;ip;n\n1/29/2025;10:00:13 PM;\"a;b\";3";
    let w3c = "#Fields: date time c-ip n\n2025-01-29 10:00:13 192.0.2.1 2";
    let array = "[{\n\"ts\":1738144813,\"ip\":\"a\\\"\"\n},{\"ts\":1738144814,\"ip\":\"b\"}]";
    let docker = serde_json::json!({ "log": COMBINED, "time": "2025-01-29T10:00:13Z" }).to_string();
    let heroku =
        "2025-01-29T10:00:13.5Z heroku[router]: path=\"/a\" fwd=\"::1\" dyno=a service=5ms";
    let haproxy =
        r#"Jan 29 10:00:13 a b: ::1:5 [29/Jan/2025:10:00:13.2] a b c 200 6 - - - 1 0 "GET /a""#;
    let texts = [COMBINED, json, CSV, table, w3c, array, &docker, heroku, haproxy]
        .map(|seed| format!("{seed}\n").repeat(3));
    let mut seeds = Vec::from(texts.clone().map(String::into_bytes));
    seeds.extend([gzip(texts[0].as_bytes()), utf16(&texts[2], u16::to_le_bytes)]);
    let splinters: Vec<&str> = "\" \\ [ ] { } , ; : / - . e é \u{feff} \n \r \t 0 99999999999"
        .split(' ')
        .chain([" "])
        .collect();
    let mut random = Random::new(1, 0);
    let mut below = |bound: usize| random.below(bound as u64) as usize;
    let mut readable = 0;
    for round in 0..4400 {
        let mut bytes = seeds[round % seeds.len()].clone();
        for _ in 0..=below(8) {
            let at = below(bytes.len());
            let end = bytes.len().min(at + below(4));
            match below(8) {
                0 => bytes[at] = below(256) as u8,
                _ => drop(bytes.splice(at..end, splinters[below(splinters.len())].bytes())),
            }
        }
        let options =
            choice(["{}", r#"{"cost":"n"}"#, r#"{"client":"agent"}"#][below(6).saturating_sub(3)]);
        let whole = Log::read(&bytes, options.clone());
        let mut reader = LogReader::new(options, 0);
        let pushed = bytes.chunks(1 + below(40)).try_for_each(|piece| reader.push(piece));
        let found = |log: Log| (requests(&log), log.summary().clone());
        readable += usize::from(whole.is_ok());
        let (whole, cut) = (whole.map(found), pushed.and_then(|()| reader.finish()).map(found));
        // How far damaged gzip data unpacks does depend on the pieces, and so may the message.
        if bytes[0] == 0x1f {
            assert_eq!(whole.ok(), cut.ok());
        } else {
            assert_eq!(whole, cut);
        }
    }
    assert!(readable > 800, "{readable}");
}
