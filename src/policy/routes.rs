//! A policy's limits, and which of them a path meets.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Key, Limit, LimitRole};
use crate::limiter::Algorithm;

/// Limits are numbered as in [`limits`](Self::limits): the layers in order, then the routes, then
/// the default.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    limits: Vec<Limit>,
    layers: usize,
    routes: BTreeMap<String, Route>,
    /// Of the routes' paths, each once, longest first. No other prefix is worth looking up.
    lengths: Vec<usize>,
    default: Route,
}

/// The limits that a path has of its own, beside the layers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Route {
    start: u32,
    end: u32,
}

impl Route {
    /// The numbers of its limits.
    #[inline]
    pub fn limits(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The number of its first limit, under which it is named and drawn.
    #[inline]
    pub fn limit(self) -> Option<usize> {
        self.limits().next()
    }
}

/// The path without its query.
pub(crate) fn endpoint(path: &str) -> &str {
    path.split_once('?').map_or(path, |(endpoint, _)| endpoint)
}

impl Policy {
    /// Layers and routes each keep their order. Neighbouring limits with one path share a route.
    pub fn new(mut limits: Vec<Limit>) -> Self {
        limits.sort_by_key(|limit| limit.role);
        let (mut layers, mut routes, mut default) = (0, BTreeMap::new(), Route::default());
        let mut route = Route::default();
        for same in limits.chunk_by(|a, b| a.role == b.role && a.name == b.name) {
            route = Route { start: route.end, end: route.end + same.len() as u32 };
            match same[0].role {
                LimitRole::Layer => layers += same.len(),
                LimitRole::Route => drop(routes.insert(same[0].name.clone(), route)),
                LimitRole::Default => default = route,
            }
        }
        let lengths: BTreeSet<_> = routes.keys().map(String::len).collect();
        Self { limits, layers, routes, lengths: lengths.into_iter().rev().collect(), default }
    }

    /// Every limit, in the order of their numbers.
    #[inline]
    pub fn limits(&self) -> &[Limit] {
        &self.limits
    }

    /// The limits that every request meets.
    #[inline]
    pub fn layers(&self) -> &[Limit] {
        &self.limits[..self.layers]
    }

    /// Whether a request's path can change which limits it meets.
    pub(crate) fn has_routes(&self) -> bool {
        !self.routes.is_empty()
    }

    /// Whether any of its limits is not enforced.
    pub fn has_dry_run(&self) -> bool {
        self.limits.iter().any(|limit| !limit.enforce)
    }

    /// Whether a request meets at most one limit, and that is enforced.
    pub(crate) fn is_simple(&self) -> bool {
        let routes = self.routes.len() + usize::from(self.default.limit().is_some());
        routes == self.limits.len() && !self.has_dry_run()
    }

    /// The route of a path that matches none.
    pub fn default_route(&self) -> Route {
        self.default
    }

    /// Whether any limit's key reads `field`, which is a key of one field.
    pub fn reads(&self, field: Key) -> bool {
        self.limits.iter().any(|limit| limit.key.parts().contains(&field))
    }

    /// The longest route that is a prefix of `path` and ends at a segment, or else the default.
    pub fn route(&self, path: &str) -> Route {
        let path = endpoint(path);
        let cuts = self.lengths.iter().filter_map(|&length| path.split_at_checked(length));
        cuts.filter(|(head, tail)| tail.is_empty() || tail.starts_with('/') || head.ends_with('/'))
            .find_map(|(head, _)| self.routes.get(head).copied())
            .unwrap_or(self.default)
    }

    /// The numbers of the limits that a request on `route` meets, in order.
    #[inline]
    pub fn chain(&self, route: Route) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.layers).chain(route.limits())
    }

    /// By limit, how many requests met it, given the requests on each route.
    pub(crate) fn requests_by_limit(&self, routes: impl Iterator<Item = (Route, u64)>) -> Vec<u64> {
        let (mut met, mut all) = (vec![0; self.limits.len()], 0);
        for (route, requests) in routes {
            met[route.limits()].iter_mut().for_each(|met| *met += requests);
            all += requests;
        }
        met[..self.layers].fill(all);
        met
    }

    /// The same policy with each limit changed by `change`.
    #[must_use]
    pub fn map(&self, change: impl FnMut(&mut Limit)) -> Self {
        let mut limits = self.limits.clone();
        limits.iter_mut().for_each(change);
        Self::new(limits)
    }

    /// The same quotas, all enforced by `algorithm`. Routes keep their numbers.
    #[must_use]
    pub fn with_algorithm(&self, algorithm: &'static Algorithm) -> Self {
        self.map(|limit| limit.algorithm = algorithm)
    }
}
