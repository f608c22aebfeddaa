//! ingress-nginx's annotations, which it turns into `limit_req` with `nodelay`.

use super::output::{ConvertedLimit, ConvertedPart, Notes};
use super::settings::{self, FlatSetting, lookup};
use crate::config::Error;
use crate::limiter::number::{MAX_COUNT, parse_whole};
use crate::policy::real::OptionTexts;
use crate::policy::{Key, RequestField};

pub const PREFIX: &str = "nginx.ingress.kubernetes.io/";
const RATES: [(&str, &str); 2] = [("limit-rps", "r/s"), ("limit-rpm", "r/m")];
const EXEMPT: [&str; 2] = ["limit-allowlist", "limit-whitelist"];
const MULTIPLIER: &str = "limit-burst-multiplier";

fn annotation(setting: &FlatSetting) -> Option<&str> {
    setting.path.last()?.strip_prefix(PREFIX)
}

pub fn read(text: &str, notes: &mut Notes) -> Result<Vec<ConvertedPart>, Error> {
    let all = settings::of_yaml(text)?;
    for setting in all
        .iter()
        .filter(|setting| setting.path.last().is_some_and(|name| name.starts_with("limit-req-")))
    {
        notes.quote(
            setting.line,
            &setting.path[setting.path.len() - 1],
            "is a setting of the controller, and is not carried over",
        );
    }
    let parts =
        settings::parts(&all, |setting| annotation(setting).map(|_| setting.path.len() - 1))?;
    parts.into_iter().map(|(first, parent)| ingress(&all, first.line, parent)).collect()
}

fn ingress(all: &[FlatSetting], line: usize, parent: &[String]) -> Result<ConvertedPart, Error> {
    let root = &parent[..parent.len().saturating_sub(2).max(1)];
    let mut part = ConvertedPart::new(
        lookup(all, root, "metadata.name").map_or("annotations", |name| &name.value),
        line,
    );
    let own = Vec::from_iter(
        all.iter()
            .filter(|it| it.path.starts_with(parent))
            .filter_map(|it| Some((annotation(it)?, it))),
    );
    let get = |name: &str| own.iter().find(|(own, _)| *own == name).map(|(_, setting)| *setting);
    let number = |name: &str| {
        let read = |it: &FlatSetting| {
            parse_whole(&it.value, 0, MAX_COUNT)
                .map_err(|fault| Error::at_line(it.line, format!("{name}: {fault}")))
        };
        get(name).map_or(Ok(0), read)
    };
    for &(name, setting) in &own {
        let is_read =
            name == MULTIPLIER || EXEMPT.contains(&name) || RATES.iter().any(|rate| rate.0 == name);
        if (name.contains("limit") && !is_read) || setting.value.contains("limit_") {
            part.notes.quote(setting.line, name, "is not carried over");
        }
    }
    let times = Some(number(MULTIPLIER)?).filter(|&times| times > 0).unwrap_or(5);
    let exempt = EXEMPT.into_iter().find_map(get).map(|list| {
        Vec::from_iter(
            list.value.split(',').map(str::trim).filter(|it| !it.is_empty()).map(String::from),
        )
    });
    for (name, unit) in RATES {
        let (Some(setting), count @ 1..) = (get(name), number(name)?) else { continue };
        let options = [
            ("rate", format!("{count}{unit}")),
            ("burst", (count * times).to_string()),
            ("nodelay", "true".into()),
        ];
        let mut limit =
            ConvertedLimit::new("nginx", OptionTexts(options.into()), Key::Ip, |_| setting.line)?;
        limit.unless.extend(
            exempt
                .clone()
                .filter(|list| !list.is_empty())
                .map(|list| vec![(RequestField::Ip, list)]),
        );
        limit.when.extend(
            paths(
                all,
                root,
                get("use-regex").is_some_and(|it| it.value == "true")
                    || get("rewrite-target").is_some(),
            )
            .map(|paths| vec![(RequestField::Path, paths)]),
        );
        part.default.push(limit);
    }
    Ok(part)
}

/// The paths that an Ingress serves, unless it names none or they cover everything.
fn paths(all: &[FlatSetting], root: &[String], are_expressions: bool) -> Option<Vec<String>> {
    let own = all.iter().filter(|it| {
        it.under(root)
            .is_some_and(|names| names.starts_with("spec.rules") && names.ends_with(".path"))
    });
    let pattern = |path: &FlatSetting| {
        let kind = lookup(all, &path.path[..path.path.len() - 1], "pathtype")
            .map_or("", |kind| &kind.value);
        match (kind, regex_syntax::escape(&path.value)) {
            _ if are_expressions => format!("~* ^{}", path.value),
            ("Exact", text) => format!("~ ^{text}$"),
            ("Prefix", text) => format!("~ ^{}(/|$)", text.trim_end_matches('/')),
            (_, text) => format!("~ ^{text}"),
        }
    };
    let patterns = Vec::from_iter(own.take(1001).map(pattern));
    let covers_all = patterns.iter().any(|it| ["~ ^(/|$)", "~ ^/", "~* ^/"].contains(&it.as_str()));
    Some(patterns).filter(|patterns| !patterns.is_empty() && !covers_all)
}
