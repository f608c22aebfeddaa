//! The common and combined log formats of Apache, nginx and Traefik.

use std::net::IpAddr;

use memchr::{memchr, memchr2};

use super::cells::{Cells, Split};
use super::values;
use crate::replay::bytes::find_any;

/// The fields of the combined format, named as nginx names them.
const FIELDS: [&str; 9] = [
    "remote_addr",
    "remote_user",
    "time_local",
    "request",
    "host",
    "status",
    "body_bytes_sent",
    "http_referer",
    "http_user_agent",
];
const ADDRESS: usize = 0;
const USER: usize = 1;
const TIME: usize = 2;
const REQUEST: usize = 3;
const HOST: usize = 4;
/// The first of the fields that follow the request.
const STATUS: usize = 5;
const MOST_FIELDS: usize = 64;

pub struct AccessFormat {
    pub fields: Vec<String>,
    /// Whether lines start with a virtual host.
    hosted: bool,
    /// The extra field that holds X-Forwarded-For, as in the stock nginx.conf.
    forwarded: Option<usize>,
    /// How many fields are worth cutting out.
    wanted: usize,
}

impl AccessFormat {
    /// The layout of these lines, and how many of them have it.
    pub fn recognize(sample: &[&str]) -> (Self, usize) {
        let lines: Vec<Parts> = sample.iter().filter_map(|line| Parts::of(line).ok()).collect();
        let is_address = |text| values::client(text).parse::<IpAddr>().is_ok();
        let hosted = lines.iter().any(|parts| {
            let first = senders_and_user(parts.head).0.split_once(' ').map(|(first, _)| first);
            let first = first.and_then(|first| first.split(',').next());
            first.is_some_and(|first| {
                !matches!(first, "-" | "unknown") && first.parse::<IpAddr>().is_err()
            })
        });
        let longest = lines.iter().map(|parts| words(parts.tail).count()).max().unwrap_or(0);
        let count = (STATUS + longest).min(MOST_FIELDS);
        let word = |parts: &Parts<'_>, field: usize| -> Option<String> {
            words(parts.tail).nth(field - STATUS).filter(|&word| word != "-").map(String::from)
        };
        let first_extra: Vec<String> =
            lines.iter().filter_map(|parts| word(parts, FIELDS.len())).collect();
        let addresses = first_extra.iter().filter(|word| is_address(word)).count();
        let forwarded = (addresses * 2 > first_extra.len()).then_some(FIELDS.len());
        let name = |field: usize| match FIELDS.get(field) {
            Some(_) if field == HOST && !hosted => String::new(),
            Some(&name) => name.into(),
            None if forwarded == Some(field) => "http_x_forwarded_for".into(),
            None => format!("extra_{}", field + 1 - FIELDS.len()),
        };
        let fields = (0..count).map(name).collect();
        (Self { fields, hosted, forwarded, wanted: count }, lines.len())
    }

    pub fn keep_only(&mut self, fields: &[usize]) {
        self.wanted = fields.iter().map(|field| field + 1).fold(STATUS, usize::max);
    }

    #[inline(always)]
    pub fn split(&self, line: &str, cells: &mut Cells) -> Split {
        let parts = match Parts::of(line) {
            Ok(parts) => parts,
            Err(reason) => return Split::Bad(reason),
        };
        cells.reset(self.wanted);
        let (senders, user) = senders_and_user(parts.head);
        let (host, address) = self.host_and_address(senders);
        cells.set(ADDRESS, line, address);
        cells.set(USER, line, user);
        cells.set(TIME, line, parts.time);
        cells.set(REQUEST, line, parts.request);
        cells.set(HOST, line, host);
        for (field, word) in (STATUS..self.wanted).zip(words(parts.tail)) {
            // A request that came through no proxy was sent by its own address.
            let direct = self.forwarded == Some(field) && word == "-";
            cells.set(field, line, if direct { address } else { word });
        }
        Split::Row
    }

    /// Of a list of forwarded addresses, the first is the client's.
    #[inline(always)]
    fn host_and_address<'a>(&self, senders: &'a str) -> (&'a str, &'a str) {
        let none = &senders[..0];
        if find_any(*b" ,", senders.as_bytes()).is_none() {
            return (none, senders);
        }
        if self.hosted {
            let up_to_list = senders.split(',').next().unwrap_or(senders);
            up_to_list.rsplit_once(' ').unwrap_or((none, up_to_list))
        } else {
            let known = |word: &&str| !matches!(*word, "" | "-" | "unknown");
            (none, senders.split([' ', ',']).find(known).unwrap_or(senders))
        }
    }
}

/// `head [time] "request" tail`
struct Parts<'a> {
    head: &'a str,
    time: &'a str,
    request: &'a str,
    tail: &'a str,
}

impl<'a> Parts<'a> {
    #[inline(always)]
    fn of(line: &'a str) -> Result<Self, &'static str> {
        const NO_TIME: &str = "It has no [time] after an address";
        let bytes = line.as_bytes();
        // Other things come in brackets too, but only a date has its separators here.
        let starts_time = |at: usize| {
            let dated = matches!(
                bytes[at..],
                [_, _, _, b'/', ..] | [_, _, _, _, _, b'-' | b'/', ..] | [_, _, b'/', ..]
            );
            let epoch = || bytes[at + 1..].iter().take_while(|b| b.is_ascii_digit()).count() >= 10;
            at > 1 && bytes[at - 1] == b' ' && (dated || epoch())
        };
        let mut open = memchr(b'[', bytes).ok_or(NO_TIME)?;
        while !starts_time(open) {
            open += 1 + memchr(b'[', &bytes[open + 1..]).ok_or(NO_TIME)?;
        }
        let close = open + memchr(b']', &bytes[open..]).ok_or(NO_TIME)?;
        let quote = match bytes[close..] {
            [_, b' ', b'"', ..] => close + 2,
            _ => close + memchr(b'"', &bytes[close..]).ok_or("It has no quoted request")?,
        };
        let (request, tail) = quoted(&line[quote + 1..]).ok_or("It ends inside its request")?;
        Ok(Self { head: &line[..open - 1], time: &line[open + 1..close], request, tail })
    }
}

/// Cuts `senders ident user`, where `ident` is nearly always a dash and a user may hold spaces.
#[inline(always)]
fn senders_and_user(head: &str) -> (&str, &str) {
    if let Some(senders) = head.strip_suffix(" - -") {
        return (senders, &head[..0]);
    }
    head.split_once(" - ").unwrap_or_else(|| {
        let mut last = head.rsplitn(3, ' ');
        match (last.next(), last.next(), last.next()) {
            (Some(user), _, Some(senders)) => (senders, user),
            _ => (head.strip_suffix(" -").unwrap_or(head), &head[..0]),
        }
    })
}

/// What comes before and after the closing quote. Apache writes a quote inside as `\"`.
#[inline(always)]
fn quoted(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    loop {
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some((&text[..at], &text[at + 1..]));
        }
        at += 2;
    }
}

/// Words apart by spaces, a quoted text counting as one.
fn words(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let end = &rest[rest.len()..];
        let word;
        (word, rest) = match rest.strip_prefix('"') {
            Some(inside) => quoted(inside).unwrap_or((inside, end)),
            None if rest.is_empty() => return None,
            None => rest.split_once(' ').unwrap_or((rest, end)),
        };
        Some(word)
    })
}
