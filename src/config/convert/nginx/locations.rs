//! A server's locations as routes.
//!
//! nginx takes an exact location, or else finds the longest prefix and then tries regular
//! expressions, from the innermost block outwards. Routes have one order, so most become expressions.

use std::collections::BTreeMap;

use super::keys::condition;
use crate::config::convert::output::{ConvertedLimit, ConvertedPart, ConvertedRoute, Notes};
use crate::policy::RequestField;

#[derive(Clone, Copy, PartialEq)]
pub enum LocationKind {
    Exact,
    Prefix,
    /// A prefix with `^~`.
    FinalPrefix,
    Expression,
}

/// A location, or the server itself, with the limits that apply in it.
pub struct LocationBlock {
    pub kind: LocationKind,
    /// A path, or an expression as a route has it.
    pub pattern: String,
    pub line: usize,
    pub comment: String,
    pub limits: Vec<ConvertedLimit>,
    pub inner: Vec<LocationBlock>,
}

/// The paths that start with a prefix and with no longer one.
struct Region<'a> {
    owner: &'a LocationBlock,
    /// In the order in which they are tried.
    expressions: Vec<&'a LocationBlock>,
}

impl LocationBlock {
    fn expressions(&self) -> impl Iterator<Item = &Self> {
        self.inner.iter().filter(|inner| inner.kind == LocationKind::Expression)
    }

    /// Every exact location and prefix, at any depth.
    fn paths<'a>(&'a self, all: &mut Vec<&'a Self>) {
        for inner in self.inner.iter().filter(|inner| inner.kind != LocationKind::Expression) {
            all.push(inner);
            inner.paths(all);
        }
    }

    /// Where nginx's search for a prefix ends, or with `exactly`, for that very path.
    fn region(&self, path: &str, exactly: bool) -> Region<'_> {
        let is_exact =
            |inner: &&Self| exactly && inner.kind == LocationKind::Exact && inner.pattern == path;
        if let Some(owner) = self.inner.iter().find(is_exact) {
            return Region { owner, expressions: Vec::new() };
        }
        let is_prefix = |inner: &&Self| {
            matches!(inner.kind, LocationKind::Prefix | LocationKind::FinalPrefix)
                && path.starts_with(&inner.pattern)
        };
        let longest = self.inner.iter().filter(is_prefix).max_by_key(|inner| inner.pattern.len());
        let mut region = longest.map_or(Region { owner: self, expressions: Vec::new() }, |inner| {
            inner.region(path, exactly)
        });
        if region.owner.kind != LocationKind::Exact
            && longest.is_none_or(|inner| inner.kind == LocationKind::Prefix)
        {
            region.expressions.extend(self.expressions());
        }
        region
    }

    fn route(&self, pattern: String, limits: Vec<ConvertedLimit>) -> ConvertedRoute {
        ConvertedRoute { pattern, comment: self.comment.clone(), limits }
    }
}

impl Region<'_> {
    /// Those of each expression, only where it is the first to match, and else the owner's.
    fn limits(&self, notes: &mut Notes) -> Vec<ConvertedLimit> {
        let (mut limits, mut earlier) = (Vec::new(), Vec::new());
        for (block, is_expression) in
            self.expressions.iter().map(|block| (*block, true)).chain([(self.owner, false)])
        {
            let test = (RequestField::Path, vec![block.pattern.clone()]);
            if let Some(inner) = block.expressions().next().filter(|_| is_expression) {
                notes.add(inner.line, "a location that is nested so deeply is not carried over");
            }
            for mut limit in block.limits.iter().cloned() {
                if is_expression {
                    let own = if limit.when.is_empty() { vec![Vec::new()] } else { limit.when };
                    let Some(when) =
                        own.iter().map(|tests| condition(tests.iter().chain([&test]))).collect()
                    else {
                        notes.add(block.line, "a limit of this nested location is left out, as its key depends on the path too");
                        continue;
                    };
                    limit.when = when;
                }
                limit.unless.extend(
                    (!earlier.is_empty()).then(|| vec![(RequestField::Path, earlier.clone())]),
                );
                limits.push(limit);
            }
            earlier.push(block.pattern.clone());
        }
        limits
    }
}

/// Whether a route with this path would cover just the paths that start with it.
fn is_plain_folder(path: &str) -> bool {
    path.strip_circumfix('/', '/').is_some_and(|inner| {
        inner.split('/').all(|name| {
            !name.starts_with('.')
                && !name.is_empty()
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        })
    })
}

/// Fills in the default and the routes.
pub fn convert(server: &LocationBlock, part: &mut ConvertedPart) {
    let (mut paths, notes) = (Vec::new(), &mut part.notes);
    server.paths(&mut paths);
    let (exact, prefixes): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|block| block.kind == LocationKind::Exact);
    let exact = exact
        .into_iter()
        .filter(|block| std::ptr::eq(server.region(&block.pattern, true).owner, *block));
    let mut exact = BTreeMap::from_iter(exact.map(|block| (block.pattern.as_str(), block)));
    let outermost = Vec::from_iter(server.expressions().map(|block| block.line));

    // In this order, a prefix comes after all those that it starts with.
    let prefixes = BTreeMap::from_iter(
        prefixes.iter().map(|block| (block.pattern.as_str(), server.region(&block.pattern, false))),
    );
    let (mut before, mut after, mut plain) =
        (Vec::<(&str, _)>::new(), Vec::<(&str, _)>::new(), Vec::new());
    part.default.clone_from(&server.limits);
    for (path, region) in prefixes {
        let is_under = |routes: &[(&str, ConvertedRoute)]| {
            routes.iter().any(|(outer, _)| path.starts_with(outer))
        };
        let (owner, expression) = (region.owner, format!("~ ^{}", regex_syntax::escape(path)));
        if is_under(&before)
            || !region.expressions.iter().map(|block| block.line).eq(outermost.iter().copied())
        {
            before.push((path, owner.route(expression, region.limits(notes))));
        } else if path == "/" {
            part.default.clone_from(&owner.limits);
        } else if is_under(&after) || !is_plain_folder(path) {
            after.push((path, owner.route(expression, owner.limits.clone())));
        } else {
            // A path and the folder of that name are one route.
            let stem = path.trim_suffix('/');
            let is_pair = outermost.is_empty()
                && exact.get(stem).is_some_and(|block| block.limits == owner.limits);
            plain.push(owner.route(
                if is_pair && exact.remove(stem).is_some() { stem } else { path }.into(),
                owner.limits.clone(),
            ));
        }
    }
    let exact = exact.into_iter().map(|(path, block)| {
        block.route(format!("~ ^{}$", regex_syntax::escape(path)), block.limits.clone())
    });
    let expressions = server.expressions().map(|owner| {
        owner.route(
            owner.pattern.clone(),
            Region { owner, expressions: owner.expressions().collect() }.limits(notes),
        )
    });
    let longest_first = |routes: Vec<(&str, ConvertedRoute)>| {
        Vec::from_iter(routes.into_iter().rev().map(|(_, route)| route))
    };
    let mut seen = std::collections::BTreeSet::new();
    let routes = exact
        .chain(longest_first(before))
        .chain(expressions)
        .chain(longest_first(after))
        .chain(plain);
    part.routes = routes.filter(|route| seen.insert(route.pattern.clone())).collect();
}
