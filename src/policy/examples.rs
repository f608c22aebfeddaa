//! Requests that meet a given limit or take a given route. They stand in for clients, and show
//! which routes nothing can reach.

use super::condition::FieldTest;
use super::{LimitRole, Policy, RequestFacts, RequestField, RouteEntry, RoutePattern};
use crate::limiter::Invalid;

/// How many requests are tried for one limit.
const MOST_TRIES: usize = 200;
/// The last stands for all that no policy names.
const METHODS: [&str; 5] = ["GET", "POST", "PUT", "DELETE", "OTHER"];

/// A request's facts, owned.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExampleRequest(pub [Option<String>; RequestField::ALL.len()]);

impl ExampleRequest {
    fn facts(&self) -> RequestFacts<'_> {
        RequestFacts::from_fn(|field| self.0[field as usize].as_deref())
    }

    fn with(mut self, field: RequestField, value: String) -> Self {
        self.0[field as usize] = Some(value);
        self
    }

    /// The same for each example of a pattern, with each method that it allows.
    fn along<'a>(self, pattern: &'a RoutePattern) -> impl Iterator<Item = Self> + 'a {
        let methods = pattern.method.as_deref().map_or(METHODS.into(), |only| vec![only]);
        pattern.examples().flat_map(move |path| {
            let request = self.clone().with(RequestField::Path, path);
            methods
                .clone()
                .into_iter()
                .map(move |method| request.clone().with(RequestField::Method, method.into()))
        })
    }

    /// The same with one of the values that a test wants. A path that it has and that will do is kept.
    fn meeting(self, test: &FieldTest, variant: usize) -> Self {
        let path = self.0[RequestField::Path as usize].as_deref().unwrap_or_default();
        if !test.patterns.is_empty()
            && (variant > 0
                || !test.patterns.iter().any(|it| it.method.is_none() && it.covers(path)))
        {
            let pattern = &test.patterns[variant % test.patterns.len()];
            let request = pattern
                .examples()
                .take(1)
                .fold(self, |request, path| request.with(RequestField::Path, path));
            return pattern.method.iter().fold(request, |request, method| {
                request.with(RequestField::Method, method.clone())
            });
        }
        let ranges = test
            .ranges
            .iter()
            .map(|range| range.hosts().next().unwrap_or(range.addr()).to_string());
        let mut values = test
            .exact
            .iter()
            .cloned()
            .chain(ranges)
            .chain(test.expressions.members().iter().map(|it| it.example(1)));
        let value = values.nth(
            variant
                % (test.exact.len() + test.ranges.len() + test.expressions.members().len()).max(1),
        );
        value.into_iter().fold(self, |request, value| request.with(test.field, value))
    }
}

impl Policy {
    /// A request that meets a limit, if one is found. For a layer, it is like `usual` where it can be.
    pub(crate) fn example(
        &self,
        limit: usize,
        usual: Option<&ExampleRequest>,
    ) -> Option<ExampleRequest> {
        let other_paths = [RoutePattern::prefix("/")];
        let pattern = match self.limits()[limit].role {
            LimitRole::Route => {
                &self.routes()[self.routes().partition_point(|route| route.limits.end <= limit)]
                    .pattern
            }
            _ => &other_paths[0],
        };
        let (bases, when) = (
            usual.cloned().into_iter().chain(ExampleRequest::default().along(pattern)),
            &self.scope(limit).when.0,
        );
        let meeting = |base: ExampleRequest| {
            let variant = move |(tests, variant): (&Vec<FieldTest>, usize)| {
                tests.iter().fold(base.clone(), |request, test| request.meeting(test, variant))
            };
            let no_tests = when.is_empty().then_some((const { &Vec::new() }, 0));
            (0..3)
                .flat_map(|variant| when.iter().map(move |tests| (tests, variant)))
                .chain(no_tests)
                .map(variant)
        };
        bases
            .flat_map(meeting)
            .take(MOST_TRIES)
            .find(|request| self.chain(self.resolve(request.facts())).any(|met| met == limit))
    }

    /// A sentence for each of the first routes that no request reaches, or no likely one. Each is tried with paths
    /// and methods as different as it allows. Then one for each limit that a real limiter only comes near.
    pub fn warnings(&self) -> Vec<String> {
        let warning = |(number, route): (usize, &RouteEntry)| {
            if let Some(advice) = route.pattern.likely_slip() {
                return Some(format!(
                    "The route {}.",
                    Invalid::value(&route.name, &format!("is matched as plain text. {advice}"))
                        .message
                ));
            }
            let mut taken = ExampleRequest::default()
                .along(&route.pattern)
                .map(|request| self.resolve(request.facts()))
                .peekable();
            let first = taken.peek().copied();
            if taken.any(|taken| taken.entry() == Some(number)) {
                return None;
            }
            let cause = match first.map(|taken| taken.entry()) {
                None => "no path matches it. A path starts with /, and has no query and no repeated slashes".into(),
                Some(None) => "its requests are exempt".into(),
                Some(Some(other)) => Invalid::value(&self.routes()[other].name, "takes its requests first").message,
            };
            Some(format!(
                "No request reaches the route {}.",
                Invalid::value(&route.name, "").message.trim_end().to_owned() + ": " + &cause
            ))
        };
        let changed = self.limits().iter().filter_map(|limit| {
            let real = limit.real.as_ref().filter(|real| !real.changes.is_empty())?;
            let name = Invalid::value(&limit.name, "has the nearest options of");
            Some(format!("{name} {}: {}.", real.limiter.title, real.changes))
        });
        self.routes()
            .iter()
            .enumerate()
            .filter_map(warning)
            .take(10)
            .chain(changed.take(10))
            .collect()
    }
}
