//! A policy as configuration for a real server.

mod nginx;
mod nginx_locations;
mod nginx_responses;
mod nginx_variables;
mod redis;
mod snippet;

pub use nginx::{Addresses, nginx};
pub use redis::redis_lua;
pub use snippet::snippet;

use crate::limiter::{Family, Rate, Span, Switches, Time};
use crate::policy::{Limit, LimitRole, Policy};

const LINE_WIDTH: usize = 96;

/// A file for a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub file_name: &'static str,
    /// What the target can't do exactly as the policy says. `text` starts with these too.
    pub caveats: Vec<String>,
    pub text: String,
}

/// A limit as a bucket, which is all that either target has.
struct Bucket {
    rate: Rate,
    /// What it holds when it is full.
    size: u64,
    /// How long a request may wait for tokens that it lacks.
    max_wait: Span,
    /// Whether each request waits for all those ahead of it.
    queues: bool,
}

impl Bucket {
    fn of(limit: &Limit, caveats: &mut Vec<String>) -> Self {
        let (limiter, waits) = (limit.limiter(), limit.algorithm.waits);
        let bucket = Self {
            rate: limit.rate(),
            size: limiter.available(Time::ZERO).whole(),
            max_wait: if waits { limit.quota.max_wait } else { Span::ZERO },
            queues: limiter.delays() && !waits,
        };
        if let Some(real) = &limit.real {
            caveats.push(format!(
                "{} is exported without what is particular to {}.",
                label(limit),
                real.limiter.title
            ));
        } else if limit.quota.switches != Switches::OFF {
            caveats.push(format!(
                "{} is exported without its window_start, count_rejected, refill_every or block.",
                label(limit)
            ));
        }
        if limit.algorithm.family == Family::Window {
            caveats.push(format!(
                "{} is a {}, and is exported as a token bucket of {} with a burst of {}. That can \
                 pass up to twice the limit in one window.",
                label(limit),
                limit.algorithm.id,
                bucket.rate,
                bucket.size,
            ));
        }
        bucket
    }
}

/// A limit's name for a comment: short, quoted, and with any line break escaped.
fn label(limit: &Limit) -> String {
    let name: String = limit.name.chars().take(80).collect();
    let cut = if name.len() < limit.name.len() { "…" } else { "" };
    match limit.role {
        LimitRole::Layer => format!("Layer {name:?}{cut}"),
        LimitRole::Route => format!("Route {name:?}{cut}"),
        LimitRole::Default if name == "default" => "The default limit".into(),
        LimitRole::Default => format!("Limit {name:?}{cut}"),
    }
}

/// What a server keeps a limit's state under: `default`, `route_api_v1`, `layer_global`. It follows
/// from that limit alone, so that no change to another hands it the wrong state.
fn identifier(limit: &Limit) -> String {
    const LONGEST: usize = 40;
    let (role, separator) = match limit.role {
        LimitRole::Layer => ("layer_", ' '),
        LimitRole::Route => ("route", '/'),
        LimitRole::Default if limit.name == "default" => return "default".into(),
        LimitRole::Default => ("", '\n'),
    };
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-.".contains(letter);
    let letters = limit.name.chars().map(|letter| if is_plain(letter) { letter } else { '_' });
    let slug: String = letters.take(LONGEST).collect();
    if slug
        .chars()
        .map(|letter| if letter == '_' { separator } else { letter })
        .eq(limit.name.chars())
    {
        return format!("{role}{slug}");
    }
    // Another name may have the same slug.
    let separator = if limit.role == LimitRole::Route && !slug.starts_with('_') { "_" } else { "" };
    format!("{role}{separator}{slug}_{}", checksum(&limit.name))
}

fn checksum(text: &str) -> String {
    let mut checksum = flate2::Crc::new();
    checksum.update(text.as_bytes());
    format!("{:08x}", checksum.sum())
}

/// A limit with its conditions, for a comment. What a user wrote can't end the line.
fn described(policy: &Policy, limit: usize) -> String {
    format!("{}: {}.", label(&policy.limits()[limit]), one_line(&policy.limit_in_words(limit)))
}

fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// `text` as wrapped lines, of which the first starts with `first` and the others with `rest`.
fn wrapped(first: &str, rest: &str, text: &str) -> String {
    let (mut lines, mut line) = (String::new(), first.to_owned());
    for (index, word) in text.split(' ').enumerate() {
        if index > 0 && line.len() + word.len() >= LINE_WIDTH {
            lines += &std::mem::replace(&mut line, rest.into());
            lines.push('\n');
        }
        line.extend([" ", word]);
    }
    lines + &line + "\n"
}

/// The top of an export. `mark` starts a comment.
fn preamble(mark: &str, title: &str, caveats: &[String]) -> String {
    let (first, rest) = (format!("{mark} *"), format!("{mark}  "));
    let items: String = caveats.iter().map(|caveat| wrapped(&first, &rest, caveat)).collect();
    format!("{mark} {title}\n{mark}\n{mark} Where this differs from the policy:\n{items}")
}
