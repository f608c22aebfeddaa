//! Templates as nginx's `log_format` and Apache's `LogFormat` write them.

use super::shape::ValueShape;
use super::template::{Template, Variable};
use crate::limiter::Invalid;

const LONGEST: usize = 10_000;

/// Apache's directives, by the names that nginx has for the same.
const DIRECTIVES: [(&str, &str); 17] = [
    ("ah", "remote_addr"),
    ("A", "server_addr"),
    ("l", "remote_ident"),
    ("u", "remote_user"),
    ("r", "request"),
    ("s", "status"),
    ("bB", "body_bytes_sent"),
    ("O", "bytes_sent"),
    ("I", "bytes_received"),
    ("D", "request_time_us"),
    ("T", "request_time"),
    ("m", "request_method"),
    ("U", "uri"),
    ("q", "args"),
    ("H", "server_protocol"),
    ("vV", "server_name"),
    ("p", "server_port"),
];

/// A template that is being put together.
#[derive(Default)]
struct Draft {
    start: String,
    variables: Vec<Variable>,
}

impl Draft {
    fn text(&mut self, text: &str) {
        self.variables.last_mut().map_or(&mut self.start, |last| &mut last.2).push_str(text);
    }

    /// Nothing tells where one of two touching variables ends, unless the second is a path. So they are one field.
    fn variable(&mut self, name: &str, shape: ValueShape) {
        match self.variables.last_mut().filter(|last| last.2.is_empty() && !name.ends_with("uri")) {
            Some(last) => last.1 = ValueShape::Any,
            None => self.variables.push((name.into(), shape, String::new())),
        }
    }

    /// Apache's `%{format}t`. Neighbouring ones are the parts of one time.
    fn time(&mut self, format: &str) {
        let (side, format) = format
            .strip_prefix("end:")
            .map_or(("start", format.trim_prefix("begin:")), |format| ("end", format));
        let spaces = |text: &str| text.matches(' ').count() as u8;
        let is_part = format.ends_with("_frac") || ["%z", "%T", "%H:%M:%S"].contains(&format);
        match self.variables.last_mut() {
            Some((_, ValueShape::Time(held), between)) if is_part && between.len() <= 1 => {
                *held = held.saturating_add(spaces(&std::mem::take(between)));
            }
            _ => {
                let unit = if ["sec", "msec", "usec"].contains(&format) {
                    format!("_{format}")
                } else {
                    String::new()
                };
                self.variable(&format!("{side}_time{unit}"), ValueShape::Time(spaces(format)));
            }
        }
    }

    fn nginx(text: &str) -> Self {
        let (mut draft, mut pieces) = (Self::default(), text.split('$'));
        draft.text(pieces.next().unwrap_or_default());
        for piece in pieces {
            let length =
                piece.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let braced = piece.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            match braced.unwrap_or(piece.split_at(length.unwrap_or(piece.len()))) {
                ("", rest) => draft.text(&format!("${rest}")),
                (name, rest) => {
                    draft.variable(name, ValueShape::of(name));
                    draft.text(rest);
                }
            }
        }
        draft
    }

    fn apache(mut text: &str) -> Result<Self, Invalid> {
        let mut draft = Self::default();
        while let Some((before, directive)) = text.split_once('%') {
            draft.text(before);
            // Conditions on the status, and which of redirected requests is meant.
            let modifiers = |letter: char| letter.is_ascii_digit() || "<>!,".contains(letter);
            let rest = directive.trim_start_matches(modifiers);
            let (argument, rest) =
                rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).unwrap_or(("", rest));
            let mut letters = rest.trim_start_matches(modifiers).chars();
            let letter =
                letters.next().filter(|letter| letter.is_ascii_alphabetic() || *letter == '%');
            let letter = letter.ok_or_else(|| {
                Invalid::value(&format!("%{directive}"), "is no directive of Apache’s LogFormat")
            })?;
            text = letters.as_str();
            let own = argument.to_lowercase().replace('-', "_");
            let known =
                DIRECTIVES.iter().find(|(letters, _)| letters.contains(letter)).map(|row| row.1);
            let name = match (letter, argument) {
                ('%', _) => {
                    draft.text("%");
                    continue;
                }
                ('t', "") => {
                    draft.text("[");
                    draft.variable("time_local", ValueShape::of("time_local"));
                    draft.text("]");
                    continue;
                }
                ('t', _) => {
                    draft.time(argument);
                    continue;
                }
                ('i', _) => format!("http_{own}"),
                ('o', _) => format!("sent_http_{own}"),
                ('T', "ms" | "us") => format!("request_time_{own}"),
                (_, _) if let Some(name) = known => name.into(),
                (_, "") => format!("%{letter}"),
                _ => own,
            };
            draft.variable(&name, ValueShape::of(&name));
        }
        draft.text(text);
        Ok(draft)
    }
}

/// One of Ratelab's own templates.
pub fn known(text: &str) -> Template {
    let Draft { start, variables } = Draft::nginx(text);
    Template::new(&start, variables)
}

/// A user's template, which may be the whole directive. The ways to read it follow, likeliest first:
/// with columns lined up, and with a time of two or three words.
pub fn read(text: &str) -> Result<Vec<Template>, Invalid> {
    if text.len() > LONGEST {
        return Err(Invalid::new("The template is longer than the limit of 10,000 characters"));
    }
    let format = unquoted(&text.trim().replace("&quot;", "\\\""))?;
    let is_nginx = format
        .split('$')
        .skip(1)
        .any(|rest| rest.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '{'));
    let Draft { start, mut variables } =
        if is_nginx { Draft::nginx(&format) } else { Draft::apache(&format)? };
    let has_date = variables.iter().any(|(name, ..)| name == "date");
    // The user vouches for it, so only the fields that would show a slip are checked.
    for (name, shape, _) in &mut variables {
        if (has_date && name == "time")
            || matches!(
                shape,
                ValueShape::Word
                    | ValueShape::Name
                    | ValueShape::Number
                    | ValueShape::OneOf(_)
                    | ValueShape::FileName
            )
        {
            *shape = ValueShape::Any;
        }
    }
    let with_spaces = |more: u8| {
        let widened = |(name, shape, after): Variable| {
            (
                name,
                if let ValueShape::Time(spaces) = shape {
                    ValueShape::Time(spaces.saturating_add(more))
                } else {
                    shape
                },
                after,
            )
        };
        Template::new(&start, variables.iter().cloned().map(widened).collect())
    };
    Ok(vec![with_spaces(0), with_spaces(0).padded(), with_spaces(1), with_spaces(2)])
}

/// The format in a directive: its quoted parts put together.
fn unquoted(text: &str) -> Result<String, Invalid> {
    let first = text.split_whitespace().next().unwrap_or_default().to_lowercase();
    let is_directive = ["log_format", "logformat", "customlog"].contains(&&*first);
    let is_quoted = text.starts_with('\'') || (text.starts_with("\"%") && text.contains("\\\""));
    let unescaped = |text: &str| {
        text.replace("\\\"", "\"").replace("\\'", "'").replace("\\t", "\t").replace("\\n", "")
    };
    if !is_directive && !is_quoted {
        // Quotes round the whole are no part of it, unlike those of a first and a last field.
        let inside = text
            .trim_suffix(';')
            .strip_circumfix('"', '"')
            .filter(|inside| !inside.replace("\\\"", "").contains('"'));
        return Ok(unescaped(inside.unwrap_or(text)));
    }
    let (mut format, mut rest) = (String::new(), text);
    while let Some(open) = rest.find(['\'', '"', ';', '#']) {
        let (mark, inside) = (char::from(rest.as_bytes()[open]), &rest[open + 1..]);
        let close = inside
            .match_indices(mark)
            .map(|found| found.0)
            .find(|&at| !inside[..at].ends_with('\\'));
        rest = match (mark, close) {
            (';', _) => "",
            ('#', _) => inside.split_once('\n').map_or("", |lines| lines.1),
            (_, Some(close)) => {
                // CustomLog names its file first.
                if first == "customlog" {
                    format.clear();
                }
                format.push_str(&unescaped(&inside[..close]));
                &inside[close + 1..]
            }
            (_, None) => {
                return Err(Invalid::value(&rest[open..], "opens a quote that is never closed"));
            }
        };
    }
    Ok(format)
}
