//! Envoy's local rate limit filters, in a bootstrap file, a route or an Istio `EnvoyFilter`.

use super::output::{ConvertedLimit, ConvertedPart, Notes};
use super::settings::{self, FlatSetting, lookup, plain};
use crate::config::Error;
use crate::policy::real::OptionTexts;
use crate::policy::{Key, RequestField};

/// The starts of names that are read below, or that change no decision.
const KNOWN: [&str; 8] = [
    "@type",
    "statprefix",
    "filterenabled",
    "filterenforced",
    "status",
    "responseheaders",
    "requestheaders",
    "enablexratelimit",
];
const STATUSES: [(&str, u16); 4] = [
    ("TooManyRequests", 429),
    ("ServiceUnavailable", 503),
    ("Forbidden", 403),
    ("BadRequest", 400),
];

pub fn read(text: &str, notes: &mut Notes) -> Result<Vec<ConvertedPart>, Error> {
    let all = settings::of_yaml(text)?;
    for setting in all.iter().filter(|it| it.value == "envoy.filters.http.ratelimit") {
        notes.add(
            setting.line,
            "this filter asks a rate limit service, whose limits are not in this file",
        );
    }
    let end = |setting: &FlatSetting| {
        setting.find("tokenbucket").filter(|_| setting.find("descriptors").is_none())
    };
    settings::parts(&all, end)?
        .into_iter()
        .map(|(first, path)| filter(&all, first.line, path))
        .collect()
}

fn filter(all: &[FlatSetting], line: usize, path: &[String]) -> Result<ConvertedPart, Error> {
    let get = |names: &str| lookup(all, path, names);
    let mut part =
        ConvertedPart::new(get("statprefix").map_or("token_bucket", |name| &name.value), line);
    if let Some(kind) = get("@type")
        .filter(|kind| kind.value.contains(".network.") || kind.value.contains(".listener."))
    {
        part.notes.add(
            kind.line,
            "this filter limits connections, not requests, and is not carried over",
        );
        return Ok(part);
    }
    let (mut options, mut noted) = (OptionTexts::default(), Vec::new());
    for (names, setting) in all.iter().filter_map(|it| Some((it.under(path)?, it))) {
        let is_its = |name: &&str| {
            names.trim_suffix(".seconds").trim_suffix(".value").strip_prefix("tokenbucket.")
                == Some(&plain(name))
        };
        let written = setting.path[path.len()..].iter().take(if names.starts_with("tokenbucket") {
            3
        } else {
            1
        });
        match ["max_tokens", "tokens_per_fill", "fill_interval"].into_iter().find(is_its) {
            Some(name) => options.set(name, Some(setting.value.clone())),
            None if setting.value == "false"
                || KNOWN.iter().any(|known| names.starts_with(known)) => {}
            None => noted.push((Vec::from_iter(written.cloned()).join("."), setting.line)),
        }
    }
    noted.dedup_by(|later, first| later.0 == first.0);
    noted.iter().for_each(|(name, line)| part.notes.quote(*line, name, "is not carried over"));
    let line_of =
        |name: &str| get(&format!("tokenbucket.{}", plain(name))).map_or(line, |it| it.line);
    let mut limit = ConvertedLimit::new("envoy", options, Key::Global, line_of)?;
    // A bucket by itself says nothing of the filter round it.
    for name in ["filter_enabled", "filter_enforced"]
        .into_iter()
        .filter(|_| get("statprefix").or(get("@type")).is_some())
    {
        let share = |part: &str| get(&format!("{}.defaultvalue.{part}", plain(name)));
        let whole = match share("denominator").map(|it| it.value.as_str()) {
            Some("TEN_THOUSAND") => 10_000,
            Some("MILLION") => 1_000_000,
            _ => 100,
        };
        match share("numerator").map_or((Ok(0), line), |it| (it.value.parse::<u64>(), it.line)) {
            (Ok(0), line) => {
                limit.enforce = false;
                part.notes.add(
                    line,
                    format!(
                        "{name} is 0% or missing, so Envoy refuses nothing. It is a dry run here"
                    ),
                );
            }
            (Ok(share), _) if share >= whole => {}
            (_, line) => part
                .notes
                .add(line, format!("{name} is for a share of requests, and here it is for all")),
        }
    }
    if let Some(code) = get("status.code") {
        match STATUSES
            .iter()
            .find(|status| status.0 == code.value)
            .map(|status| status.1)
            .or(code.value.parse().ok())
        {
            Some(status @ 400..600) => limit.status = status,
            _ => part.notes.quote(
                code.line,
                &code.value,
                "is not carried over, so the status is 429",
            ),
        }
    }
    let route =
        &path[..path.iter().position(|name| plain(name) == "typedperfilterconfig").unwrap_or(0)];
    for (names, setting) in
        all.iter().filter_map(|it| Some((it.under(route).filter(|_| !route.is_empty())?, it)))
    {
        let end = match names.as_str() {
            "match.prefix" if setting.value != "/" => "",
            "match.path" => "$",
            other => {
                if other.starts_with("match.") && other != "match.prefix" {
                    part.notes
                        .add(setting.line, "this part of the route’s match is not carried over");
                }
                continue;
            }
        };
        limit.when.push(vec![(
            RequestField::Path,
            vec![format!("~ ^{}{end}", regex_syntax::escape(&setting.value))],
        )]);
    }
    part.default.push(limit);
    Ok(part)
}
