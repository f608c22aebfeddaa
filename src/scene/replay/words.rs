//! What a replay found, in plain words.

use crate::limiter::number::{counted, grouped, percent};
use crate::limiter::{Family, Outcome, Span};
use crate::policy::{Key, Limit, LimitRole, Policy};
use crate::replay::{
    FieldMapping, FieldRole, GroupCounts, LogSummary, LoggedRefusals, ReplayReport, ReplayTotals,
    RouteAdvice, StampedAt, Timeline, utc,
};

/// A count on both readings of a log. They are the same for one that has only one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountRange {
    pub least: u64,
    pub most: u64,
}

/// A table's heading, and its count.
pub type ResultColumn = (&'static str, fn(&ReplayTotals) -> CountRange);

/// What results are compared by.
pub fn columns(has_dry_run: bool) -> &'static [ResultColumn] {
    const ALL: [ResultColumn; 4] = [
        ("Rejected", CountRange::rejected),
        ("Clients rejected", CountRange::clients),
        ("Delayed", CountRange::delayed),
        ("Would be rejected", |totals| CountRange::new(totals.would_reject, None)),
    ];
    &ALL[..if has_dry_run { 4 } else { 3 }]
}

impl CountRange {
    fn new(stamped: u64, if_spread: Option<u64>) -> Self {
        let other = if_spread.unwrap_or(stamped);
        Self { least: stamped.min(other), most: stamped.max(other) }
    }

    pub fn rejected(totals: &ReplayTotals) -> Self {
        Self::new(totals.rejected, totals.rejected_if_spread)
    }

    pub fn delayed(totals: &ReplayTotals) -> Self {
        Self::new(totals.delayed, totals.delayed_if_spread)
    }

    pub fn clients(totals: &ReplayTotals) -> Self {
        Self::new(totals.clients_rejected, totals.clients_rejected_if_spread)
    }

    /// "591–820", or "820".
    pub fn text(self) -> String {
        span_of([self.least, self.most].map(grouped))
    }

    /// "12.4–17.2%".
    pub fn share_of(self, whole: u64) -> String {
        span_of([self.least, self.most].map(|part| percent(part, whole, 1).replace('%', ""))) + "%"
    }
}

fn span_of([least, most]: [String; 2]) -> String {
    if least == most { most } else { format!("{least}–{most}") }
}

/// The answer as one sentence, in pieces. Those that count an outcome say which.
pub fn answer(report: &ReplayReport) -> Vec<(Option<Outcome>, String)> {
    let ReplayReport { log, totals, .. } = report;
    let (rejected, delayed) = (CountRange::rejected(totals), CountRange::delayed(totals));
    let all = counted(log.requests, "request");
    let plain = |text: String| (None, text);
    let mut pieces = match rejected.most {
        0 => vec![plain(format!("None of {all} would be rejected"))],
        _ => vec![
            (Some(Outcome::Rejected), rejected.text()),
            plain(format!(" of {all} ({}) would be rejected", rejected.share_of(log.requests))),
        ],
    };
    if rejected.most > 0 && log.has(FieldRole::Client) {
        let (hit, clients) = (CountRange::clients(totals).text(), counted(log.clients, "client"));
        pieces.push(plain(format!(", from {hit} of {clients}")));
    }
    if delayed.most > 0 {
        pieces.push(plain(if rejected.most > 0 { ", and " } else { ", but " }.into()));
        pieces.push((Some(Outcome::Delayed), delayed.text()));
        pieces.push(plain(" would be delayed".into()));
    }
    pieces.push(plain(".".into()));
    pieces
}

/// What the sentence leaves out: the waits, the dry runs and the two readings.
pub fn footnote(report: &ReplayReport) -> String {
    let ReplayReport { log, totals, .. } = report;
    let mut notes = Vec::new();
    if totals.delayed > 0 {
        let longest = Span((totals.longest_delay_ms * 1e6).round() as u128);
        let whom = match log.has(FieldRole::Client) {
            true => format!("Delays reach {}, and the", counted(totals.clients_delayed, "client")),
            false => "The".into(),
        };
        notes.push(format!("{whom} longest wait is {longest}."));
    }
    if totals.would_reject > 0 {
        let more = if totals.rejected > 0 { " more" } else { "" };
        let count = grouped(totals.would_reject);
        notes.push(format!("Enforcing the dry run would reject {count}{more}."));
    }
    if totals.rejected_if_spread == Some(totals.rejected) {
        notes.push(
            "The log is in whole seconds. As many are rejected as stamped as with each \
             second’s requests spread evenly."
                .into(),
        );
    } else if let Some(if_spread) = totals.rejected_if_spread {
        notes.push(format!(
            "The log is in whole seconds, so it has two readings: {} rejected as stamped, and {} \
             with each second’s requests spread evenly. Timelines and tables are as stamped.",
            grouped(totals.rejected),
            grouped(if_spread),
        ));
    }
    notes.join(" ")
}

/// What the server did beside what the policy would; empty if the log has no statuses.
pub fn beside_the_server(report: &ReplayReport) -> String {
    let Some(LoggedRefusals { with_429, with_503 }) = report.log.refused else {
        return String::new();
    };
    let statuses = match (with_429, with_503) {
        (0, 0) => "none with 429 or 503".into(),
        (_, 0) => format!("{} with 429", grouped(with_429)),
        (0, _) => format!("{} with 503, which may be a limit or an outage", grouped(with_503)),
        _ => format!(
            "{} ({} with 429, {} with 503)",
            grouped(with_429 + with_503),
            grouped(with_429),
            grouped(with_503)
        ),
    };
    let whose = if report.policy.len() == 1 { "limit" } else { "policy" };
    format!(
        "Your server refused {statuses}; this {whose} refuses {}.",
        CountRange::rejected(&report.totals).text()
    )
}

/// "Time from msec less request_time, client from remote_addr, path from request_uri."
pub fn fields_used(log: &LogSummary) -> String {
    let of_file = |used: &FieldMapping| {
        let mut time = used.time.clone().unwrap_or_default();
        let taken_off = used.duration.iter().filter(|_| used.stamp == Some(StampedAt::End));
        time.extend(taken_off.map(|duration| format!(" less {duration}")));
        time.extend(used.dates.map(|order| format!(" ({})", order.id().replace('-', " "))));
        let client = match (&used.client, &used.ip, &used.forwarded) {
            (None, ..) => "all one client".into(),
            (client, Some(peer), Some(list)) if *client == used.forwarded => {
                format!("client from {list}, or else {peer}")
            }
            (Some(client), ..) => format!("client from {client}"),
        };
        let others =
            [("method", &used.method), ("path", &used.path), ("cost", &used.cost)].into_iter();
        let others =
            others.filter_map(|(role, field)| Some(format!(", {role} from {}", field.as_ref()?)));
        let units =
            used.costs.iter().map(|(unit, fields)| format!(", {unit} from {}", fields.join(" + ")));
        format!("Time from {time}, {client}{}.", others.chain(units).collect::<String>())
    };
    let mut ways: Vec<(String, &str)> = Vec::new();
    for (way, file) in log.files.iter().map(|file| (of_file(&file.used), file)) {
        if ways.iter().all(|(known, _)| *known != way) {
            ways.push((way, &file.name));
        }
    }
    match &ways[..] {
        [(only, _)] => only.clone(),
        _ => Vec::from_iter(ways.iter().map(|(way, file)| format!("{file}: {way}"))).join(" "),
    }
}

/// "3 lines that are not requests", or "2 unreadable lines".
pub fn skipped(log: &LogSummary) -> String {
    match (log.not_requests, log.skipped - log.not_requests) {
        (0, unreadable) => counted(unreadable, "unreadable line"),
        (_, 0) => format!("{} set aside", counted(log.skipped, "line")),
        (others, unreadable) => {
            format!("{}, {} set aside", counted(unreadable, "unreadable line"), grouped(others))
        }
    }
}

/// A file's name from its kind and what it is about, as in `replay-token-bucket-2-per-s-burst-12.csv`.
pub fn csv_name(kind: &str, about: &str) -> String {
    let about = about.replace(',', "").replace('%', " percent").to_lowercase();
    let words = about
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.')
        .filter(|word| !word.is_empty());
    let name: String = words.flat_map(|word| ["-", word]).collect();
    format!("{kind}{}.csv", &name[..name.len().min(120)])
}

/// A policy in few words, for a file's name.
pub fn policy_in_brief(policy: &Policy) -> String {
    let limit = |limit: &Limit| {
        let ((rate, burst), (count, window)) = (limit.quota.as_bucket(), limit.quota.as_window());
        let size = match limit.algorithm.family {
            _ if limit.concurrency().is_some() => count.to_string(),
            Family::Bucket => format!("{} burst {burst}", rate.text().replace('/', " per ")),
            Family::Window => format!("{count} in {}", window.text()),
        };
        let name = if policy.limits().len() > 1 {
            &limit.name
        } else {
            limit.real.as_ref().map_or(limit.algorithm.id, |real| real.limiter.id)
        };
        format!("{name} {size} {} ", if limit.key == Key::Client { "" } else { limit.key.id() })
    };
    policy.limits().iter().take(8).map(limit).collect()
}

/// Empty unless a few clients send most of the requests, or the log names none.
pub fn proxy_note(log: &LogSummary) -> String {
    if !log.has(FieldRole::Client) {
        return "No field is read as the client, so every request counts as the same client’s."
            .into();
    }
    let few = &log.dominant_clients;
    let share = percent(few.iter().map(|busy| busy.requests).sum(), log.requests, 1);
    let names: Vec<&str> = few.iter().map(|busy| busy.client.as_str()).collect();
    let (senders, suspicion) = match names.as_slice() {
        [] => return String::new(),
        [one] => (format!("{one} sends"), "it is a proxy, everyone behind it"),
        [others @ .., last] => (
            format!("{} and {last} send", others.join(", ")),
            "they are proxies, everyone behind each",
        ),
    };
    format!(
        "{senders} {share} of the requests. If {suspicion} counts as one client: choose the \
         field with the real address, such as X-Forwarded-For."
    )
}

/// "4,775 requests from 881 clients, 29 Jan 2025, 00:00:13 to 16:51:53 UTC".
pub fn contents(log: &LogSummary) -> String {
    let clients = format!(" from {}", counted(log.clients, "client"));
    let clients = if log.has(FieldRole::Client) { &clients } else { "" };
    format!("{}{clients}, {}", counted(log.requests, "request"), period(log.first_ms, log.last_ms))
}

pub fn moment(millis: u64) -> String {
    format!("{} UTC", on_day(millis))
}

fn on_day(millis: u64) -> String {
    format!("{}, {}", day(millis, true), time_of_day(millis))
}

fn period(from_ms: u64, to_ms: u64) -> String {
    let same_day = day(from_ms, true) == day(to_ms, true);
    let end = if same_day { time_of_day(to_ms) } else { on_day(to_ms) };
    format!("{} to {end} UTC", on_day(from_ms))
}

pub(super) fn day(millis: u64, with_year: bool) -> String {
    utc(millis).strftime(if with_year { "%-d %b %Y" } else { "%-d %b" }).to_string()
}

/// "09:30:00", with milliseconds if it has any.
pub(super) fn time_of_day(millis: u64) -> String {
    utc(millis).strftime(if millis.is_multiple_of(1000) { "%T" } else { "%T%.3f" }).to_string()
}

/// What happened in one step of the timeline.
pub fn step(timeline: &Timeline, step: usize) -> String {
    let [accepted, delayed, rejected] =
        timeline.series.steps().nth(step).unwrap_or_default().map(u64::from);
    let during = timeline.during(step);
    let delays =
        if delayed > 0 { format!(", {} delayed", grouped(delayed)) } else { String::new() };
    format!(
        "{}: {}{delays}, {} rejected{}",
        period(during.start, during.end),
        counted(accepted + delayed + rejected, "request"),
        grouped(rejected),
        dry_run(timeline.series.would_reject.get(step).map_or(0, |&count| count.into())),
    )
}

fn dry_run(would_reject: u64) -> String {
    match would_reject {
        0 => String::new(),
        count => format!(", {} would be rejected", grouped(count)),
    }
}

/// "120 of 900 rejected", with the delays if there are any.
pub fn limited(group: &GroupCounts) -> String {
    let [rejected, delayed, all] = [group.rejected, group.delayed, group.requests].map(grouped);
    let enforced = match (group.rejected, group.delayed) {
        _ if group.requests == 0 => "no request meets it".into(),
        (0, 0) if group.would_reject > 0 => {
            return format!("{} of {all} would be rejected", grouped(group.would_reject));
        }
        (_, 0) => format!("{rejected} of {all} rejected"),
        (0, _) => format!("{delayed} of {all} delayed"),
        _ => format!("{rejected} of {all} rejected, {delayed} delayed"),
    };
    enforced + &dry_run(group.would_reject)
}

/// What had to change for a real limiter, and how it departs from the textbook.
pub fn limiter_note(row: &crate::replay::LimiterTotals) -> String {
    if row.changes.is_empty() {
        row.departure.clone()
    } else {
        format!("{} Here {}.", row.departure, row.changes)
    }
}

/// A lone limit said back, or else how many there are.
pub fn policy(policy: &Policy) -> String {
    match policy.limits() {
        [only] if only.role == LimitRole::Route => {
            format!("{}: {}. {}", only.name, only.title(), policy.limit_in_words(0))
        }
        [only] => format!("{}. {}", only.title(), policy.limit_in_words(0)),
        limits => {
            let names: Vec<&str> = limits.iter().take(6).map(|limit| limit.name.as_str()).collect();
            let more = if limits.len() > names.len() { ", …" } else { "" };
            format!("{}: {}{more}", counted(limits.len() as u64, "limit"), names.join(", "))
        }
    }
}

/// A policy's limits said back, a line each, as far as there is room.
pub fn limits(report: &ReplayReport) -> String {
    const SHOWN: usize = 6;
    let mut lines = Vec::from_iter(
        report.policy.iter().take(SHOWN).map(|limit| limit.trim_prefix("default: ").to_owned()),
    );
    let more = report.policy.len() - lines.len();
    lines.extend((more > 0).then(|| format!("and {} more", grouped(more as u64))));
    lines.join("\n")
}

/// "30/min with a burst of 7, for each address".
pub fn advice(RouteAdvice { key, unit, recommended, .. }: &RouteAdvice) -> String {
    let unit = unit.as_ref().map_or_default(|unit| format!(", in {unit}"));
    let limit = |point: &crate::replay::FrontierPoint| {
        format!("{}{unit}, {}", point.setting, key.in_words())
    };
    recommended.as_ref().map_or("No limit is needed, or none will do".into(), limit)
}

/// What is searched for, to meet a goal.
pub fn search(policy: &Policy, log: &LogSummary) -> String {
    let reading = if log.whole_seconds { " on both readings" } else { "" };
    let Some(limit) = policy.plain_limit() else {
        return format!(
            "For each limit, a setting of its own kind that meets your goal{reading}. Each is found as if it were the only one, so limits that share requests may together reject more."
        );
    };
    let sought = match limit.algorithm.family {
        Family::Bucket => "For each rate, the smallest burst",
        Family::Window => "For each window, the smallest limit",
    };
    let (title, whose) = (limit.title(), limit.key.in_words());
    format!("{title}, {whose}. {sought} that meets your goal{reading}.")
}

/// How the rejections changed from a pinned result, reading by reading.
pub fn change(pinned: &ReplayTotals, now: &ReplayTotals) -> String {
    let readings = |totals: &ReplayTotals| {
        [totals.rejected, totals.rejected_if_spread.unwrap_or(totals.rejected)]
    };
    let excess = |one: &ReplayTotals, other: &ReplayTotals| {
        let [stamped, spread] =
            [0, 1].map(|at| readings(one)[at].saturating_sub(readings(other)[at]));
        CountRange::new(stamped, Some(spread))
    };
    let (more, fewer) = (excess(now, pinned), excess(pinned, now));
    let difference = match (fewer.most, more.most) {
        (0, 0) => return "As many are rejected as with the pinned policy.".into(),
        (_, 0) => format!("{} fewer", fewer.text()),
        (0, _) => format!("{} more", more.text()),
        (fewer, more) => format!("From {} fewer to {} more", grouped(fewer), grouped(more)),
    };
    format!("{difference} rejected than with the pinned policy.")
}
