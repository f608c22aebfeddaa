//! A policy's limits, and which of them a request meets.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::condition::{FieldTest, in_words};
use super::real::RealLimiter;
use super::route_table::RouteTable;
use super::{
    Conditions, Key, Limit, LimitRole, RequestFacts, RequestField, RouteEntry, RoutePattern, Scope,
    normal_path,
};
use crate::limiter::{Algorithm, Invalid};

/// Limits are numbered as in [`limits`](Self::limits): the layers in order, then the routes', then
/// the default.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    limits: Vec<Limit>,
    /// By limit.
    scopes: Vec<Scope>,
    layers: usize,
    routes: Arc<RouteTable>,
    default: Range<usize>,
    exempt: Conditions,
    units: Vec<Arc<str>>,
    /// By limit, the first one whose buckets it shares. It is empty if none shares any.
    zones: Vec<usize>,
}

/// What a policy is made from.
#[derive(Default)]
pub(crate) struct PolicyParts {
    pub exempt: Conditions,
    pub layers: Vec<(Limit, Scope)>,
    pub routes: Vec<(String, RoutePattern, Vec<ScopedLimit>)>,
    pub default: Vec<(Limit, Scope)>,
}

pub(crate) type ScopedLimit = (Limit, Scope);

/// The limits that a request meets: its route's own and the layers, less those that pass it over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Route {
    start: u32,
    end: u32,
    entry: Option<u16>,
    exempt: bool,
    /// A bit for each layer, and then for each of its own limits.
    skipped: [u32; 4],
}

impl Route {
    /// So many limits can pass a request over.
    pub(crate) const MOST_LIMITS: usize = 128;

    /// The numbers of its own limits.
    #[inline]
    pub fn limits(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The number of its first limit, under which it is drawn.
    #[inline]
    pub fn limit(self) -> Option<usize> {
        self.limits().next()
    }

    /// Its place in [`Policy::routes`], unless the request matches none or is exempt.
    pub fn entry(self) -> Option<usize> {
        self.entry.map(usize::from)
    }

    /// Whether the policy's `exempt` holds.
    pub fn is_exempt(self) -> bool {
        self.exempt
    }

    /// Whether the request is passed over by the limit at this place on its way.
    #[inline(always)]
    pub(super) fn skips(&self, step: usize) -> bool {
        self.skipped.get(step / 32).is_some_and(|bits| bits >> (step % 32) & 1 == 1)
    }
}

impl Policy {
    /// Layers and routes each keep their order. Neighbouring limits with one name share a route.
    pub fn new(limits: Vec<Limit>) -> Self {
        let mut parts = PolicyParts::default();
        for same in limits.chunk_by(|a, b| a.role == b.role && a.name == b.name) {
            let (name, scoped) =
                (&same[0].name, same.iter().map(|limit| (limit.clone(), Scope::default())));
            let pattern = || name.parse().unwrap_or_else(|_| RoutePattern::prefix(name));
            match same[0].role {
                LimitRole::Layer => parts.layers.extend(scoped),
                LimitRole::Route => parts.routes.push((name.clone(), pattern(), scoped.collect())),
                LimitRole::Default => parts.default.extend(scoped),
            }
        }
        Self::of_parts(parts)
    }

    pub(crate) fn of_parts(
        PolicyParts { exempt, layers: mut all, routes, default }: PolicyParts,
    ) -> Self {
        let layers = all.len();
        let mut add = |own: Vec<ScopedLimit>| {
            let start = all.len();
            all.extend(own);
            start..all.len()
        };
        let entries = routes.into_iter().map(|(name, pattern, own)| RouteEntry {
            name,
            pattern,
            limits: add(own),
        });
        let routes = Arc::new(RouteTable::new(entries.collect()));
        let default = add(default);
        let (limits, scopes): (Vec<Limit>, _) = all.into_iter().unzip();
        let mut units = Vec::new();
        for unit in limits.iter().filter_map(|limit| limit.unit.as_ref()) {
            if !units.contains(unit) {
                units.push(unit.clone());
            }
        }
        let (mut first, mut zones) = (BTreeMap::new(), Vec::new());
        for (number, limit) in limits.iter().enumerate() {
            let zone = limit.zone().map(|zone| (zone.to_owned(), limit.concurrency().is_some()));
            zones.push(zone.map_or(number, |zone| *first.entry(zone).or_insert(number)));
        }
        if zones.iter().enumerate().all(|(number, &first)| number == first) {
            zones.clear();
        }
        Self { limits, scopes, layers, routes, default, exempt, units, zones }
    }

    /// The first of the limits that share their state with this one, as those of an nginx zone do.
    pub fn zone_of(&self, limit: usize) -> usize {
        self.zones.get(limit).copied().unwrap_or(limit)
    }

    /// Whether any two limits share their state.
    pub(crate) fn shares_state(&self) -> bool {
        !self.zones.is_empty()
    }

    /// Every limit, in the order of their numbers.
    #[inline]
    pub fn limits(&self) -> &[Limit] {
        &self.limits
    }

    /// The limits that come before any route's.
    #[inline]
    pub fn layers(&self) -> &[Limit] {
        &self.limits[..self.layers]
    }

    /// The routes, in the order in which they are written.
    pub fn routes(&self) -> &[RouteEntry] {
        &self.routes.entries
    }

    /// The routes' numbers, in the order in which they win.
    pub(crate) fn routes_by_precedence(&self) -> &[usize] {
        &self.routes.order
    }

    /// The routes that cover a normal path, whatever their methods, in that order.
    pub(crate) fn covering(&self, path: &str) -> impl Iterator<Item = usize> {
        self.routes.covering(path)
    }

    /// The requests that meet no limit.
    pub fn exempt(&self) -> &Conditions {
        &self.exempt
    }

    /// A limit's `when` and `unless`.
    pub fn scope(&self, limit: usize) -> &Scope {
        &self.scopes[limit]
    }

    /// The units that its limits count, in the order in which a request gives its costs.
    pub fn units(&self) -> &[Arc<str>] {
        &self.units
    }

    /// The place of a limit's unit in [`units`](Self::units), if it has one.
    pub fn unit_of(&self, limit: usize) -> Option<usize> {
        let own = self.limits[limit].unit.as_ref()?;
        self.units.iter().position(|unit| unit == own)
    }

    /// A limit in words, with its conditions.
    pub fn limit_in_words(&self, limit: usize) -> String {
        let real = self.limits[limit].real.as_ref().map(|real| real.values.given.in_words());
        let options =
            real.filter(|options| !options.is_empty()).map_or_default(|options| options + ". ");
        options + &self.limits[limit].in_words() + &self.scopes[limit].clause()
    }

    /// Its only limit, if that is on the rate of requests and every request meets it.
    pub fn plain_limit(&self) -> Option<&Limit> {
        let [only] = &self.limits[..] else { return None };
        let is_conditional = RequestField::ALL.into_iter().any(|field| self.asks(field));
        (only.unit.is_none() && only.concurrency().is_none() && !is_conditional).then_some(only)
    }

    /// Whether a request's path can change which route it takes.
    pub(crate) fn has_routes(&self) -> bool {
        !self.routes().is_empty()
    }

    /// Whether any of its limits is not enforced.
    pub fn has_dry_run(&self) -> bool {
        self.limits.iter().any(|limit| !limit.enforce)
    }

    /// Its first limit on requests in flight.
    pub fn concurrency_limit(&self) -> Option<&Limit> {
        self.limits.iter().find(|limit| limit.concurrency().is_some())
    }

    /// The route of a path that matches none, before any condition is looked at.
    pub fn default_route(&self) -> Route {
        Route { start: self.default.start as u32, end: self.default.end as u32, ..Route::default() }
    }

    /// Whether any limit's key reads `field`, which is a key of one field.
    pub fn reads(&self, field: Key) -> bool {
        self.limits.iter().any(|limit| limit.key.parts().contains(&field))
    }

    /// The tests of all its conditions. Those that routes inherit come once.
    pub(crate) fn tests(&self) -> Vec<&FieldTest> {
        let mut seen = std::collections::BTreeSet::new();
        let all =
            self.scopes.iter().flat_map(|scope| [&scope.when, &scope.unless]).chain([&self.exempt]);
        all.filter(|conditions| seen.insert(conditions.0.as_ptr()))
            .flat_map(|conditions| conditions.0.iter().flatten())
            .collect()
    }

    /// Whether a field of a request can change which limits it meets.
    pub fn asks(&self, field: RequestField) -> bool {
        let tests = self.tests();
        let mut patterns = self
            .routes()
            .iter()
            .map(|route| &route.pattern)
            .chain(tests.iter().flat_map(|test| &test.patterns));
        tests.iter().any(|test| test.field == field)
            || patterns.any(|pattern| {
                field == RequestField::Path
                    || (field == RequestField::Method && pattern.method.is_some())
            })
    }

    /// A function that gives the same numbers for any two values of `field`, other than the method,
    /// that the policy treats alike.
    pub(crate) fn classifier(&self, field: RequestField) -> impl Fn(&str) -> Vec<usize> {
        let tests = Vec::from_iter(self.tests().into_iter().filter(|test| test.field == field));
        move |value| {
            if field != RequestField::Path {
                return (0..tests.len()).filter(|&test| tests[test].has(value)).collect();
            }
            let (path, patterns) =
                (normal_path(value), tests.iter().flat_map(|test| &test.patterns));
            let covered =
                patterns.zip(self.routes().len()..).filter(|(pattern, _)| pattern.covers(&path));
            self.routes.covering(&path).chain(covered.map(|(_, number)| number)).collect()
        }
    }

    /// The route of a `GET` for `path`, of which nothing else is known.
    pub fn route(&self, path: &str) -> Route {
        self.resolve(RequestFacts::default().with(RequestField::Path, path))
    }

    /// The limits that a request meets. Equal facts give equal routes, so resolve each once.
    pub fn resolve(&self, facts: RequestFacts) -> Route {
        with_normal(facts, |facts| {
            if self.exempt.holding(facts).is_some() {
                return Route { exempt: true, skipped: [u32::MAX; 4], ..Route::default() };
            }
            let [method, path] = [RequestField::Method, RequestField::Path]
                .map(|field| facts.get(field).unwrap_or_default());
            let entry = self
                .routes
                .covering(path)
                .find(|&route| self.routes()[route].pattern.allows(method));
            let Range { start, end } =
                entry.map_or(&self.default, |entry| &self.routes()[entry].limits).clone();
            let route = Route {
                start: start as u32,
                end: end as u32,
                entry: entry.map(|entry| entry as u16),
                ..Route::default()
            };
            self.skipping(route, |limit| !self.scopes[limit].includes(facts))
        })
    }

    /// `route` without the limits that pass a test.
    pub(crate) fn skipping(&self, mut route: Route, test: impl Fn(usize) -> bool) -> Route {
        for (step, limit) in
            (0..self.layers).chain(route.limits()).enumerate().take(Route::MOST_LIMITS)
        {
            route.skipped[step / 32] |= u32::from(test(limit)) << (step % 32);
        }
        route
    }

    /// Sentences on the route that a request takes, and on each condition that bears on it.
    pub(crate) fn explain_route(&self, facts: RequestFacts) -> Vec<String> {
        let route = self.resolve(facts);
        with_normal(facts, |facts| {
            if let Some(tests) = self.exempt.holding(facts) {
                return vec![format!("It is exempt, as {}.", in_words(tests))];
            }
            let taken = route.entry().map(|entry| &self.routes()[entry]);
            let taken = taken.map(|it| {
                format!(
                    "Its route is {}{}.",
                    it.name,
                    if it.limits.is_empty() { ", which is off" } else { "" }
                )
            });
            let condition = |limit: usize| {
                let (Scope { when, unless }, name) =
                    (&self.scopes[limit], &self.limits[limit].name);
                Some(match (when.holding(facts), unless.holding(facts)) {
                    (_, Some(tests)) => format!("“{name}” passes it over, as {}.", in_words(tests)),
                    (Some(tests), _) => format!("“{name}” applies, as {}.", in_words(tests)),
                    _ if when.is_empty() => return None,
                    _ => {
                        format!("“{name}” applies only when {}.", when.in_words())
                    }
                })
            };
            taken
                .into_iter()
                .chain((0..self.layers).chain(route.limits()).filter_map(condition).take(6))
                .collect()
        })
    }

    /// The numbers of the limits that a request on `route` meets, in order.
    #[inline]
    pub fn chain(&self, route: Route) -> impl Iterator<Item = usize> + Clone + use<> {
        let all = (0..self.layers).chain(route.limits()).enumerate();
        all.filter(move |&(step, _)| !route.skips(step)).map(|(_, limit)| limit)
    }

    /// By limit, how many requests met it, given the requests on each route.
    pub(crate) fn requests_by_limit(&self, routes: impl Iterator<Item = (Route, u64)>) -> Vec<u64> {
        let mut met = vec![0; self.limits.len()];
        for (route, requests) in routes {
            self.chain(route).for_each(|limit| met[limit] += requests);
        }
        met
    }

    /// The same policy with each limit changed by `change`, which must leave its role and its unit.
    #[must_use]
    pub fn map(&self, change: impl FnMut(&mut Limit)) -> Self {
        let mut policy = self.clone();
        policy.limits.iter_mut().for_each(change);
        policy
    }

    /// Each limit as near as a real limiter comes to it.
    pub fn in_limiter(&self, limiter: &'static RealLimiter) -> Result<Self, Invalid> {
        let limits = self.limits.iter().map(|limit| limit.in_limiter(limiter));
        Ok(Self { limits: limits.collect::<Result<_, _>>()?, ..self.clone() })
    }

    /// The same quotas, all enforced by `algorithm`. Routes keep their numbers.
    #[must_use]
    pub fn with_algorithm(&self, algorithm: &'static Algorithm) -> Self {
        self.map(|limit| {
            if limit.concurrency().is_none() {
                *limit = Limit { algorithm, ..limit.textbook() }
            }
        })
    }
}

/// Calls `read` with the facts as conditions compare them.
fn with_normal<T>(facts: RequestFacts, read: impl FnOnce(&RequestFacts) -> T) -> T {
    let path = facts.get(RequestField::Path).map(normal_path);
    let method = facts.get(RequestField::Method).map(str::to_ascii_uppercase);
    read(
        &facts
            .with(RequestField::Path, path.as_deref())
            .with(RequestField::Method, method.as_deref()),
    )
}
