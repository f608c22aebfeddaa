//! Which route a request takes, found without trying them all.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::RoutePattern;
use super::expression_set::ExpressionSet;
use super::pattern::PathPattern;

/// One of a policy's routes.
#[derive(Clone, Debug, PartialEq)]
pub struct RouteEntry {
    /// As it was written.
    pub name: String,
    pub pattern: RoutePattern,
    /// The numbers of its limits. A route that is `off` has none.
    pub limits: Range<usize>,
}

/// The routes whose segments lead here, and the nodes one segment further.
#[derive(Clone, Debug, Default, PartialEq)]
struct Node {
    routes: Vec<usize>,
    literals: BTreeMap<String, usize>,
    any: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct RouteTable {
    pub entries: Vec<RouteEntry>,
    /// The routes' numbers, in the order in which they win.
    pub order: Vec<usize>,
    /// By route, its place in `order`.
    places: Vec<usize>,
    /// Those of the first routes in `order`.
    expressions: ExpressionSet,
    /// The first is the root.
    nodes: Vec<Node>,
}

impl RouteTable {
    pub fn new(entries: Vec<RouteEntry>) -> Self {
        let mut order = Vec::from_iter(0..entries.len());
        order.sort_by_cached_key(|&route| Reverse(entries[route].pattern.precedence()));
        let (mut places, mut expressions, mut nodes) =
            (vec![0; entries.len()], ExpressionSet::default(), vec![Node::default()]);
        for (place, &route) in order.iter().enumerate() {
            places[route] = place;
            let segments = match &entries[route].pattern.path {
                PathPattern::Prefix { segments, .. } => segments,
                PathPattern::Expression(expression) => {
                    expressions.push(expression.clone());
                    continue;
                }
            };
            let mut node = 0;
            for segment in segments {
                let unused = nodes.len();
                node = match segment {
                    Some(literal) => *nodes[node].literals.entry(literal.clone()).or_insert(unused),
                    None => *nodes[node].any.get_or_insert(unused),
                };
                nodes.resize_with(unused.max(node + 1), Node::default);
            }
            nodes[node].routes.push(route);
        }
        Self { entries, order, places, expressions, nodes }
    }

    /// Adds the routes of a node, and of those that these further segments lead to.
    fn gather(
        &self,
        mut node: usize,
        mut segments: std::str::Split<char>,
        routes: &mut Vec<usize>,
    ) {
        loop {
            let Node { routes: own, literals, any } = &self.nodes[node];
            routes.extend(own);
            let Some(segment) = segments.next() else { return };
            node = match (literals.get(segment), any) {
                (Some(&literal), Some(any)) => {
                    self.gather(*any, segments.clone(), routes);
                    literal
                }
                (Some(&next), None) | (None, &Some(next)) => next,
                (None, None) => return,
            };
        }
    }

    /// The routes that cover a normal path, in the order in which they win.
    pub fn covering(&self, path: &str) -> impl Iterator<Item = usize> {
        let mut prefixes = Vec::new();
        self.gather(0, path.trim_prefix('/').split('/'), &mut prefixes);
        prefixes.sort_unstable_by_key(|&route| self.places[route]);
        prefixes.retain(|&route| self.entries[route].pattern.covers(path));
        self.expressions.matching(path).map(|place| self.order[place]).chain(prefixes)
    }
}
