//! What a conversion has found, and its scenario text.

use std::collections::BTreeSet;

use crate::config::write::tests_text;
use crate::config::{Error, options_text, quoted};
use crate::limiter::Invalid;
use crate::policy::real::{OptionTexts, RealLimiter};
use crate::policy::{Key, RequestField, ResponseSettings};

const MOST_NOTES: usize = 100;

/// Each note with its line.
#[derive(Clone, Default)]
pub struct Notes(BTreeSet<(usize, String)>);

impl Notes {
    pub fn add(&mut self, line: usize, note: impl Into<String>) {
        self.0.insert((line, note.into().replace(char::is_control, " ")));
    }

    /// A note that starts by quoting what was written.
    pub fn quote(&mut self, line: usize, written: &str, problem: &str) {
        self.add(line, Invalid::value(written, problem).message);
    }

    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    pub fn sentences(&self) -> Vec<String> {
        let more = self.0.iter().nth(MOST_NOTES).map(|(line, _)| {
            format!("Line {line}: there are {} more notes from here on.", self.0.len() - MOST_NOTES)
        });
        self.0
            .iter()
            .take(MOST_NOTES)
            .map(|(line, note)| format!("Line {line}: {note}."))
            .chain(more)
            .collect()
    }
}

/// A field, and the values of which it must have one.
pub type ValueTest = (RequestField, Vec<String>);

#[derive(Clone, PartialEq)]
pub struct ConvertedLimit {
    /// `None` for a limit on concurrency, whose `options` are then its own fields.
    pub limiter: Option<&'static RealLimiter>,
    pub options: OptionTexts,
    pub key: Key,
    pub when: Vec<Vec<ValueTest>>,
    pub unless: Vec<Vec<ValueTest>>,
    pub enforce: bool,
    pub status: u16,
}

impl ConvertedLimit {
    /// `line` gives the line of the option that is at fault.
    pub fn new(
        limiter: &str,
        options: OptionTexts,
        key: Key,
        line: impl Fn(&str) -> usize,
    ) -> Result<Self, Error> {
        let placed = |fault: Invalid| {
            Error::at_line(line(fault.setting.unwrap_or_default()), fault.to_string())
        };
        let limiter = RealLimiter::named(limiter).map_err(placed)?;
        let options = limiter.set(&options).map_err(placed)?.0.values.given;
        Ok(Self { limiter: Some(limiter), status: limiter.status, ..Self::of_fields(options, key) })
    }

    pub fn of_fields(options: OptionTexts, key: Key) -> Self {
        let status = ResponseSettings::default().status;
        Self {
            limiter: None,
            options,
            key,
            when: Vec::new(),
            unless: Vec::new(),
            enforce: true,
            status,
        }
    }

    fn lines(&self) -> Vec<String> {
        let conditions = |name: &str, all: &[Vec<ValueTest>]| {
            (!all.is_empty()).then(|| format!("{name}: {}", tests_text(all, literal)))
        };
        let rule = match self.limiter {
            Some(limiter) => vec![
                format!("limiter: {}", limiter.id),
                format!("options: {}", options_text(limiter, &self.options)),
            ],
            None => self
                .options
                .0
                .iter()
                .map(|(name, text)| format!("{name}: {}", quoted(text)))
                .collect(),
        };
        let lines = [
            Some(format!("key: {}", self.key.id())),
            conditions("when", &self.when),
            conditions("unless", &self.unless),
            (!self.enforce).then(|| "enforce: false".into()),
            (self.status
                != self
                    .limiter
                    .map_or(ResponseSettings::default().status, |limiter| limiter.status))
            .then(|| format!("response: {{ status: {} }}", self.status)),
        ];
        rule.into_iter().chain(lines.into_iter().flatten()).collect()
    }
}

/// In single quotes, a regular expression keeps its backslashes as they are.
fn literal(text: &str) -> String {
    match quoted(text) {
        quoted
            if quoted == text
                || text.contains(|letter: char| !letter.is_ascii() || letter.is_control()) =>
        {
            quoted
        }
        _ => format!("'{}'", text.replace('\'', "''")),
    }
}

pub struct ConvertedRoute {
    pub pattern: String,
    /// What it comes from.
    pub comment: String,
    pub limits: Vec<ConvertedLimit>,
}

/// A server block, a middleware, an Ingress or a filter.
pub struct ConvertedPart {
    pub name: String,
    pub line: usize,
    pub default: Vec<ConvertedLimit>,
    pub routes: Vec<ConvertedRoute>,
    pub notes: Notes,
}

impl ConvertedPart {
    pub fn new(name: &str, line: usize) -> Self {
        Self {
            name: one_line(name),
            line,
            default: Vec::new(),
            routes: Vec::new(),
            notes: Notes::default(),
        }
    }

    pub fn has_limits(&self) -> bool {
        !self.default.is_empty() || self.routes.iter().any(|route| !route.limits.is_empty())
    }

    pub fn scenario(&self, product: &str, notes: &[String]) -> String {
        let mut text = format!("# From {product}: {}\n", self.name);
        text.extend(notes.iter().map(|note| format!("# {note}\n")));
        if !self.has_limits() {
            return text + "rate_limiter: {}\n";
        }
        let mut limits = self.routes.iter().flat_map(|route| &route.limits).chain(&self.default);
        if limits.any(|limit| limit.limiter.is_none()) {
            text += "# A concurrency limit needs to know how long a request takes. Replay reads that from the log.\n";
            text += "service: { time: 100ms }\n";
        }
        text += "rate_limiter:\n";
        // Routes take nothing from a default that is a list.
        text += &limits_text("  ", "default", &self.default, !self.routes.is_empty());
        for (place, route) in self.routes.iter().enumerate() {
            text += &format!(
                "{}    # {}\n",
                if place == 0 { "  routes:\n" } else { "" },
                one_line(&route.comment)
            );
            text += &limits_text("    ", &literal(&route.pattern), &route.limits, false);
        }
        text
    }
}

fn one_line(text: &str) -> String {
    text.chars().take(100).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

fn limits_text(indent: &str, name: &str, limits: &[ConvertedLimit], as_list: bool) -> String {
    let mut text = format!("{indent}{name}:{}\n", if limits.is_empty() { " off" } else { "" });
    for limit in limits {
        let (zone, mut lines) = (limit.options.get("zone"), limit.lines());
        if limits.len() > 1
            && limits.iter().filter(|other| other.options.get("zone") == zone).count() == 1
        {
            lines.splice(..0, zone.map(|zone| format!("name: {}", quoted(zone))));
        }
        for (place, line) in lines.iter().enumerate() {
            let mark = if as_list || limits.len() > 1 { ["- ", "  "][place.min(1)] } else { "" };
            text += &format!("{indent}  {mark}{line}\n");
        }
    }
    text
}
