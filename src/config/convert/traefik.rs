//! Traefik's `rateLimit` middlewares, from a file, a Kubernetes resource or labels.

use super::output::{ConvertedLimit, ConvertedPart, Notes};
use super::settings::{self, FlatSetting, lookup};
use crate::config::Error;
use crate::policy::Key;
use crate::policy::real::OptionTexts;

const LABEL: &str = "traefik.http.";

pub fn read(text: &str, notes: &mut Notes) -> Result<Vec<ConvertedPart>, Error> {
    let is_toml =
        |line: &str| line.starts_with('[') && line.to_ascii_lowercase().contains("ratelimit]");
    let all = match labels(text) {
        labels if labels.iter().any(|label| label.find("ratelimit").is_some()) => labels,
        _ if text.lines().map(str::trim).any(is_toml) => settings::of_toml(text)?,
        _ => settings::of_yaml(text)?,
    };
    for setting in &all {
        if setting.find("inflightreq").is_some() {
            notes.add(setting.line, "inFlightReq is not carried over");
        } else if matches!(setting.path.last().map(String::as_str), Some("rule" | "match")) {
            notes.quote(
                setting.line,
                &setting.value,
                "is not carried over, so here the limit applies to every request",
            );
        }
    }
    // A middleware may itself be named ratelimit.
    let end = |setting: &FlatSetting| {
        setting
            .path
            .iter()
            .rposition(|name| settings::plain(name) == "ratelimit")
            .filter(|_| setting.find("routers").is_none())
            .map(|place| place + 1)
    };
    settings::parts(&all, end)?
        .into_iter()
        .map(|(first, path)| middleware(&all, first.line, path))
        .collect()
}

/// Labels read the same in a Compose file's list or mapping, a Dockerfile or a command.
fn labels(text: &str) -> Vec<FlatSetting> {
    let label = |(line, number): (&str, usize)| {
        let start = line.find(LABEL).filter(|&start| !line[..start].contains('#'))?;
        let (name, value) = line[start..].split_once(['=', ':'])?;
        let value = value.split(" #").next()?.trim_matches([' ', '"', '\'', ',', '\\']);
        let path = name.trim_matches(['"', '\'', ' ']).split('.').map(String::from).collect();
        Some(FlatSetting { path, value: value.into(), line: number })
    };
    text.lines().zip(1..).filter_map(label).collect()
}

fn middleware(all: &[FlatSetting], line: usize, path: &[String]) -> Result<ConvertedPart, Error> {
    let name = match path {
        [root @ .., spec, _] if spec == "spec" => {
            lookup(all, root, "metadata.name").map(|name| &name.value)
        }
        [_, .., name, _] => Some(name),
        _ => None,
    };
    let (mut part, mut options, mut key) = (
        ConvertedPart::new(name.map_or("rateLimit", String::as_str), line),
        OptionTexts::default(),
        Key::Ip,
    );
    for (names, setting @ FlatSetting { value, line, .. }) in
        all.iter().filter_map(|it| Some((it.under(path)?, it)))
    {
        match names.as_str() {
            _ if let Some(name) =
                ["average", "period", "burst"].into_iter().find(|name| *name == names) =>
            {
                options.set(name, Some(value.clone()))
            }
            "sourcecriterion.requesthost" if value == "true" => {
                key = Key::Global;
                part.notes.add(
                    *line,
                    "each host has a bucket of its own, and here all requests are for one host",
                );
            }
            "sourcecriterion.requestheadername" => {
                let is_its = |key: &Key| {
                    key.header().is_some_and(|header| header.eq_ignore_ascii_case(value))
                };
                key = Key::ALL.into_iter().find(is_its).unwrap_or(Key::Client);
                part.notes.quote(*line, value, &format!("is read as key: {}. Traefik puts all requests that lack it in one bucket, and Ratelab doesn’t", key.id()));
            }
            _ if value == "false" || value == "0" => {}
            _ => part.notes.quote(
                *line,
                &setting.path[path.len()..].join("."),
                "is not carried over",
            ),
        }
    }
    if options.get("average").is_none_or(|average| average == "0") {
        part.notes.add(line, "without an average above 0, Traefik limits nothing");
    } else {
        part.default.push(ConvertedLimit::new("traefik", options, key, |name| {
            lookup(all, path, name).map_or(line, |it| it.line)
        })?);
    }
    Ok(part)
}
