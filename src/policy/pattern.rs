//! How a route is written: an optional method, then a path or a regular expression.

use std::str::FromStr;

use super::expression::Expression;
use super::normal_path;
use crate::limiter::Invalid;

/// Stands for a wildcard while a pattern's path is normalised. No route may hold it.
const WILDCARD: &str = "\0";

/// The requests that a route, or a condition's `path`, is for.
#[derive(Clone, Debug, PartialEq)]
pub struct RoutePattern {
    /// In upper case.
    pub(crate) method: Option<String>,
    pub(crate) path: PathPattern,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PathPattern {
    /// These segments, of which `None` is any one, and all below. With `slash`, one must follow them.
    Prefix {
        segments: Vec<Option<String>>,
        slash: bool,
    },
    Expression(Expression),
}

/// Checks a path that a client asks for, or that a route is named by.
pub(crate) fn check_path(path: &str) -> Result<(), Invalid> {
    if !path.starts_with('/') {
        Err(Invalid::value(path, "is not a path; start it with /"))
    } else if path.contains(char::is_control) {
        Err(Invalid::value(path, "holds a line break or a control character; remove it"))
    } else {
        Ok(())
    }
}

/// A method in upper case.
pub(crate) fn read_method(text: &str) -> Result<String, Invalid> {
    if ["ANY", "ALL"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return Err(Invalid::value(
            text,
            "is not a method; leave the method out to cover them all",
        ));
    }
    match !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-') {
        true => Ok(text.to_ascii_uppercase()),
        false => Err(Invalid::value(
            text,
            "is not one method, like POST. For several, write when: { method: [POST, PUT] }",
        )),
    }
}

/// Whether a segment stands for any one. Anything else that a web framework would read as a
/// pattern is refused, as no real path would match it.
fn is_wildcard(segment: &str) -> Result<bool, Invalid> {
    let is_name = |name: &str| {
        !name.is_empty()
            && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
    };
    if segment == "*"
        || segment.strip_circumfix('{', '}').or(segment.strip_prefix(':')).is_some_and(is_name)
    {
        return Ok(true);
    }
    let advice = match segment.as_bytes() {
        b"**" => "is not needed, as a route covers every path below it; remove it",
        [b'<', .., b'>'] | [b'[', .., b']'] => {
            "is not how a pattern is written; use {name}, :name or * for one segment"
        }
        [b':', _, ..] | [b'{', .., b'}'] => {
            "is not a plain {name} or :name; for more than one whole segment, write a regular expression, like ~ ^/users/[0-9]+"
        }
        _ if segment.contains('*') => {
            "has a * beside other text, but * is one whole segment; write a regular expression, like ~ \\.css$"
        }
        _ => return Ok(false),
    };
    Err(Invalid::value(segment, advice))
}

impl FromStr for RoutePattern {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let with_method = text
            .split_once(' ')
            .filter(|(_, path)| !text.starts_with(['/', '~']) && path.contains(['/', '~']));
        let (method, path) =
            with_method.map_or((None, text), |(method, path)| (Some(method), path.trim_start()));
        let method = method.map(read_method).transpose()?;
        if let Some(expression) = Expression::read(path) {
            return Ok(Self { method, path: PathPattern::Expression(expression?) });
        }
        if path.starts_with(['~', '^']) {
            return Err(Invalid::value(
                path,
                "needs ~ and a space before it to be a regular expression, like ~ ^/api",
            ));
        }
        check_path(path)?;
        if path.contains('?') {
            return Err(Invalid::value(
                path,
                "would never match, as routes ignore the query; end it before ?",
            ));
        }
        let marked = |segment| Ok(if is_wildcard(segment)? { WILDCARD } else { segment });
        let marked = path.split('/').map(marked).collect::<Result<Vec<_>, Invalid>>()?;
        Ok(Self { method, ..Self::prefix(&marked.join("/")) })
    }
}

impl RoutePattern {
    /// A path and all below it, for any method.
    pub(super) fn prefix(path: &str) -> Self {
        let path = normal_path(path);
        let segments = path.split('/').filter(|segment| !segment.is_empty());
        let segments =
            segments.map(|segment| (segment != WILDCARD).then(|| segment.into())).collect();
        Self { method: None, path: PathPattern::Prefix { segments, slash: path.ends_with('/') } }
    }

    pub(crate) fn is_expression(&self) -> bool {
        matches!(self.path, PathPattern::Expression(_))
    }

    pub(crate) fn allows(&self, method: &str) -> bool {
        self.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
    }

    /// Whether it covers a normal path.
    pub(super) fn covers(&self, path: &str) -> bool {
        match &self.path {
            PathPattern::Expression(expression) => expression.matches(path),
            PathPattern::Prefix { segments, slash } => path.strip_prefix('/').is_some_and(|path| {
                let mut given = path.split('/');
                let fits = |own: &Option<String>| {
                    given
                        .next()
                        .is_some_and(|it| own.as_ref().map_or(!it.is_empty(), |own| own == it))
                };
                segments.iter().all(fits) && (!slash || given.next().is_some())
            }),
        }
    }

    /// Advice on a path that is valid, but was most likely meant as something else.
    pub(super) fn likely_slip(&self) -> Option<&'static str> {
        let PathPattern::Prefix { segments, .. } = &self.path else { return None };
        segments.iter().flatten().find_map(|segment| match segment.rsplit_once(' ') {
Some((_, "GET" | "POST" | "PUT" | "PATCH" | "DELETE")) => Some("Put its method first"),
_ if segment.ends_with('$') || (segment.contains('{') && segment.contains('}')) => {
Some("For a part of a segment, or the end of the path, write a regular expression, like ~ ^/files/[^/]+\\.json$")
}
_ => None,
})
    }

    /// Where several routes match, the greatest wins, and the first among equals.
    pub(crate) fn precedence(&self) -> impl Ord + use<> {
        match &self.path {
            PathPattern::Expression(_) => (usize::MAX, Vec::new(), false, false),
            PathPattern::Prefix { segments, slash } => (
                segments.len(),
                segments.iter().map(Option::is_some).collect(),
                self.method.is_some(),
                *slash,
            ),
        }
    }

    /// Paths that it covers, as different as it allows.
    pub(super) fn examples(&self) -> impl Iterator<Item = String> {
        const FILLERS: [&str; 3] = ["1", "some-Name_2", "z"];
        const ENDINGS: [&str; 4] = ["", "/", "/x9", "/More/of.it"];
        let example = move |variant: usize| match &self.path {
            PathPattern::Prefix { segments, slash } => {
                let segments = segments
                    .iter()
                    .map(|segment| segment.as_deref().unwrap_or(FILLERS[variant % 3]));
                let path: String = segments.flat_map(|segment| ["/", segment]).collect();
                path + ENDINGS[(variant + usize::from(*slash)) % 4]
            }
            PathPattern::Expression(expression) => {
                let (middle, ending) =
                    (expression.example(variant / 6), ["", "/x9"][variant / 3 % 2]);
                format!("{}{middle}{ending}", ["", "/file", "/"][variant % 3])
            }
        };
        let escaped =
            |path: String| path.replace('%', "%25").replace('?', "%3F").replace('#', "%23");
        (0..if self.is_expression() { 400 } else { 12 })
            .map(example)
            .map(escaped)
            .filter(|path| path.starts_with('/') && self.covers(&normal_path(path)))
    }
}
