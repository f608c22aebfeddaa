//! What a client, a path and a cost are, among the things that logs write for them.

use std::net::IpAddr;

use crate::replay::bytes::find_any;

/// An address without its port, or the first of a list of them. Any other text stays as it is.
#[inline(always)]
pub fn client(text: &str) -> &str {
    if find_any(*b":,", text.as_bytes()).is_none() {
        return text;
    }
    let first = text.split(',').next().unwrap_or(text).trim_ascii();
    let address = match first.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next().unwrap_or(first),
        None => first.split_once(':').filter(|(v4, _)| v4.contains('.')).map_or(first, |cut| cut.0),
    };
    if address.len() < text.len() && address.parse::<IpAddr>().is_ok() { address } else { text }
}

/// The path in a request line, a URL or a path, without its query; `-` if there is none.
#[inline(always)]
pub fn path(text: &str) -> &str {
    let method = text.bytes().take_while(u8::is_ascii_uppercase).count();
    let in_request_line = method > 0 && text.as_bytes().get(method) == Some(&b' ');
    let (target, end) = if in_request_line { (&text[method + 1..], b' ') } else { (text, b'?') };
    let target = &target[..find_any([b'?', b'#', end], target.as_bytes()).unwrap_or(target.len())];
    if target.starts_with('/') {
        return target;
    }
    match target.split_once("://") {
        Some((_, address)) => address.find('/').map_or("/", |at| &address[at..]),
        // Bytes that a server could not read as HTTP are logged escaped.
        None if target.is_empty() || target.contains('\\') => "-",
        None => target,
    }
}

/// `path` cut after its first `segments`, with `/*` for the rest.
pub fn folded(path: &str, segments: usize) -> Option<String> {
    let (at, _) = path.match_indices('/').nth(segments)?;
    Some(format!("{}/*", &path[..at]))
}

/// Whether it is like 1.250, which is a fraction in some countries and thousands in others.
pub fn may_be_thousands(text: &str) -> bool {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    text.split_once('.').is_some_and(|(thousands, rest)| {
        let grouped = rest.len() == 3 && (1..=3).contains(&thousands.len());
        grouped && digits(thousands) && digits(rest) && !thousands.starts_with('0')
    })
}
