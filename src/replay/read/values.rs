//! What an address, a path and a cost are, among the things that logs write for them.

use std::borrow::Cow;
use std::fmt::Write;
use std::net::IpAddr;

use crate::replay::bytes::find_any;

/// Bytes as text. One that is not UTF-8 is written as nginx writes it, so names that differ still do.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::new();
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\x{byte:02X}"));
        }
        text.into()
    })
}

/// A value without the spaces around it, no-break ones too.
#[inline(always)]
pub fn trim(value: &[u8]) -> &[u8] {
    #[cold]
    fn trim_any(value: &[u8]) -> &[u8] {
        match str::from_utf8(value) {
            Ok(text) => text.trim().as_bytes(),
            // A no-break space in the encodings of one byte.
            Err(_) => value.trim_ascii().trim_prefix(b"\xa0").trim_suffix(b"\xa0").trim_ascii(),
        }
    }
    let is_plain = |byte: Option<&u8>| byte.is_none_or(|byte| (b'!'..=b'~').contains(byte));
    if is_plain(value.first()) && is_plain(value.last()) { value } else { trim_any(value) }
}

/// Whether a value stands for none.
#[inline(always)]
pub fn is_blank(value: &[u8]) -> bool {
    matches!(value, [] | [b'-'])
}

/// The address in a value that may have a port, or be the first of a list. IPv4 in IPv6 is IPv4.
pub fn address(value: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(host(value)).ok()?;
    // A port of five digits can't be part of an IPv6 address, even without brackets.
    let before_port =
        || text.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok())?.0.parse().ok();
    text.parse().ok().or_else(before_port).map(|address: IpAddr| address.to_canonical())
}

/// What would be the address, if a value holds one.
#[inline(always)]
pub fn host(value: &[u8]) -> &[u8] {
    let first = value[..find_any(*b",", value, 0).unwrap_or(value.len())].trim_ascii();
    if let Some(inside) = first.strip_prefix(b"[") {
        return &inside[..find_any(*b"]", inside, 0).unwrap_or(inside.len())];
    }
    let first = first.strip_prefix(b"::ffff:").filter(|rest| rest.contains(&b'.')).unwrap_or(first);
    let port = find_any(*b":", first, 0).filter(|&colon| first[..colon].contains(&b'.'));
    &first[..port.unwrap_or(first.len())]
}

/// Whether an address can be that of a client on the internet, and not of a proxy beside the server.
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            let shared = matches!(v4.octets(), [100, 64..=127, ..]);
            !(v4.is_private()
                || v4.is_loopback()
                || v4.is_link_local()
                || v4.is_unspecified()
                || shared)
        }
        IpAddr::V6(v6) => !(v6.is_unique_local() || v6.is_loopback() || v6.is_unicast_link_local()),
    }
}

/// One of a list of forwarded addresses: 1 is the first, and -1 the last. A list that is too short
/// gives its far end.
pub fn hop(list: &[u8], hop: i8) -> Option<&[u8]> {
    // Proxies write "unknown", and clients can write anything.
    let could_be_address = |item: &&[u8]| item.iter().any(|byte| matches!(byte, b'.' | b':'));
    let items = list.split(|byte| matches!(byte, b',' | b' ' | b'+'));
    // CloudFront escapes the space after a comma.
    let items =
        items.map(|item| item.trim_prefix(b"%20").trim_prefix(b"\\x20")).filter(could_be_address);
    let steps = usize::from(hop.unsigned_abs());
    if hop < 0 { items.rev().take(steps).last() } else { items.take(steps).last() }
}

/// The method of a request line, and the path in that, a URL or a path, without its query. Where
/// there is none, the method is empty and the path is `-`.
#[inline(never)]
pub fn method_and_path(value: &[u8]) -> (&[u8], &[u8]) {
    // Werkzeug colours its request lines.
    let value = if let [0x1b, ..] = value {
        &value[value.iter().position(u8::is_ascii_uppercase).unwrap_or(0)..]
    } else {
        value
    };
    let method = value.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    let in_request_line = method > 0 && value.get(method) == Some(&b' ');
    let (start, stop) = if in_request_line { (method + 1, b' ') } else { (0, b'?') };
    let target = &value[start..find_any([b'?', b'#', stop], value, start).unwrap_or(value.len())];
    (
        &value[..start.saturating_sub(1)],
        if target.first() == Some(&b'/') { target } else { path_in(target) },
    )
}

fn path_in(target: &[u8]) -> &[u8] {
    match find_any(*b"/", target, 0) {
        Some(slash) if target[slash - 1..].starts_with(b"://") => {
            find_any(*b"/", target, slash + 2).map_or(b"/", |at| &target[at..])
        }
        // Bytes that a server could not read as HTTP are logged escaped.
        _ if target.is_empty() || target.contains(&b'\\') => b"-",
        _ => target,
    }
}

pub fn is_path(value: &[u8]) -> bool {
    method_and_path(value).1.starts_with(b"/")
}

/// `path` cut after its first `segments`, with `/*` for the rest.
pub fn folded(path: &str, segments: usize) -> Option<String> {
    let (at, _) = path.match_indices('/').nth(segments)?;
    Some(format!("{}/*", &path[..at]))
}

#[inline(always)]
pub fn status(value: &[u8]) -> Option<u16> {
    let &[hundreds @ b'1'..=b'5', tens @ b'0'..=b'9', ones @ b'0'..=b'9', ref rest @ ..] = value
    else {
        return None;
    };
    let number =
        [hundreds, tens, ones].iter().fold(0, |sum, digit| sum * 10 + u16::from(digit - b'0'));
    // A table of floats writes 200.0, and some logs add the reason.
    matches!(rest, [] | [b'.' | b',', b'0', ..] | [b' ', ..]).then_some(number)
}

/// Whether it is like 1.250, which is a fraction in some countries and thousands in others.
pub fn may_be_thousands(text: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once('.').is_some_and(|(thousands, rest)| {
        let grouped = rest.len() == 3 && (1..=3).contains(&thousands.len());
        grouped && digits(thousands) && digits(rest) && !thousands.starts_with('0')
    })
}
