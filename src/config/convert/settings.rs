//! YAML, JSON and TOML as one flat list of values, each with the names that lead to it.

use toml::de::{DeTable, DeValue};

use crate::config::yaml::{self, Node, Value};
use crate::config::{Error, Position};

pub struct FlatSetting {
    /// As they are written. The first is the number of its document, and an item's is its place.
    pub path: Vec<String>,
    pub value: String,
    pub line: usize,
}

/// A name without its spelling: `max_tokens` and `maxTokens` are one.
pub fn plain(name: &str) -> String {
    name.replace('_', "").to_ascii_lowercase()
}

impl FlatSetting {
    /// The place in its path of the first name with this plain form.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.path.iter().position(|own| plain(own) == name)
    }

    /// The plain names after `parent`, with dots between them, if it is under that.
    pub fn under(&self, parent: &[String]) -> Option<String> {
        self.path.strip_prefix(parent).map(|rest| plain(&rest.join(".")))
    }
}

/// The setting with these plain names after `parent`.
pub fn lookup<'a>(
    all: &'a [FlatSetting],
    parent: &[String],
    names: &str,
) -> Option<&'a FlatSetting> {
    all.iter().find(|setting| setting.under(parent).is_some_and(|own| own == names))
}

/// Each part would be looked for among all the settings.
const MOST_PARTS: usize = 200;

/// The first setting of each part, with the path that `part` gives for it.
pub fn parts(
    all: &[FlatSetting],
    part: impl Fn(&FlatSetting) -> Option<usize>,
) -> Result<Vec<(&FlatSetting, &[String])>, Error> {
    let mut found = Vec::<(&FlatSetting, &[String])>::new();
    for (setting, path) in
        all.iter().filter_map(|setting| Some((setting, &setting.path[..part(setting)?])))
    {
        if found.iter().all(|(_, known)| *known != path) {
            found.push((setting, path));
        }
        if found.len() > MOST_PARTS {
            return Err(Error::at_line(
                setting.line,
                format!("this one is above the limit of {MOST_PARTS} rate limits"),
            ));
        }
    }
    Ok(found)
}

/// Those of every document in the text.
pub fn of_yaml(text: &str) -> Result<Vec<FlatSetting>, Error> {
    fn add(node: &Node, path: &mut Vec<String>, before: usize, all: &mut Vec<FlatSetting>) {
        let mut under = |name: String, node| {
            path.push(name);
            add(node, path, before, all);
            path.pop();
        };
        match &node.value {
            Value::Null => {}
            Value::List(items) => {
                items.iter().enumerate().for_each(|(place, item)| under(place.to_string(), item))
            }
            Value::Map(entries) => entries
                .iter()
                .for_each(|entry| under(entry.name.chars().take(200).collect(), &entry.value)),
            Value::Scalar { text, .. } => all.push(FlatSetting {
                path: path.clone(),
                value: text.trim().into(),
                line: before + node.start.line,
            }),
        }
    }
    let (lines, mut all, mut before) = (Vec::from_iter(text.lines()), Vec::new(), 0);
    for (number, document) in lines.split(|line| line.starts_with("---")).enumerate() {
        let root = yaml::parse(&document.join("\n"));
        let root = root.map_err(|error| {
            Position { line: before + error.place.line, ..error.place }.error(error.message)
        })?;
        add(&root, &mut vec![number.to_string()], before, &mut all);
        before += document.len() + 1;
    }
    Ok(all)
}

pub fn of_toml(text: &str) -> Result<Vec<FlatSetting>, Error> {
    fn add(value: &DeValue, at: usize, path: Vec<String>, all: &mut Vec<FlatSetting>) {
        let under = |name: &str| [&path[..], &[name.into()]].concat();
        let value = match value {
            DeValue::Table(table) => {
                return table.iter().for_each(|(name, item)| {
                    add(item.get_ref(), item.span().start, under(name.get_ref()), all)
                });
            }
            DeValue::Array(items) => {
                return items
                    .iter()
                    .for_each(|item| add(item.get_ref(), item.span().start, under("0"), all));
            }
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Integer(number) => number.to_string(),
            DeValue::Float(number) => number.to_string(),
            other => other.as_bool().unwrap_or_default().to_string(),
        };
        all.push(FlatSetting { path, value, line: at });
    }
    let ends = Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
    let line = |at: usize| 1 + ends.partition_point(|&end| end < at);
    let root = DeTable::parse(text).map_err(|error| {
        Error::at_line(line(error.span().map_or(0, |span| span.start)), error.message())
    })?;
    let mut all = Vec::new();
    add(&DeValue::Table(root.into_inner()), 0, vec!["0".into()], &mut all);
    all.iter_mut().for_each(|setting| setting.line = line(setting.line));
    all.sort_by_key(|setting| setting.line);
    Ok(all)
}
