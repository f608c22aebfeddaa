//! A policy's routes as nginx's locations.

use std::collections::BTreeSet;

use super::nginx_variables::{LONGEST_PARAMETER, path_expression, quoted};
use crate::limiter::Invalid;
use crate::policy::{PathPattern, Policy, RouteEntry, RoutePattern};

/// Before 1.23.4, nginx keeps a plain location's length in one byte.
const LONGEST_PATH: usize = 254;

pub struct Location {
    /// What follows `location`.
    pub head: String,
    /// The routes that its requests may take, its own first. `None` is the default. There are
    /// several where its own has a method, as nginx picks a location by the path alone.
    pub routes: Vec<Option<usize>>,
}

/// Plain locations where every route is a plain path, and otherwise regular expressions, which
/// nginx tries in order.
pub fn locations(policy: &Policy, caveats: &mut Vec<String>) -> Vec<Location> {
    let mut fits = |route: &RouteEntry, length: usize, longest: usize| {
        let problem = format!("is left out: its path is over {longest} bytes long.");
        caveats.extend((length > longest).then(|| {
            format!("Route {}", Invalid::value(&route.name.escape_debug().to_string(), &problem))
        }));
        length <= longest
    };
    if let Some(paths) =
        policy.routes().iter().map(|route| plain_path(&route.pattern)).collect::<Option<Vec<_>>>()
    {
        let stems = policy
            .routes()
            .iter()
            .zip(&paths)
            .filter(|(route, path)| fits(route, path.len(), LONGEST_PATH));
        // Without the exact location, nginx would redirect the stem to the prefix.
        let places = stems
            .flat_map(|(_, stem)| [(stem.clone(), "= "), (format!("{stem}/"), "")])
            .chain([("/".into(), "")]);
        let places = BTreeSet::from_iter(places.filter(|(path, _)| !path.is_empty()));
        let location = |(path, modifier): (String, &str)| Location {
            head: format!("{modifier}{}", quoted(&path)),
            routes: vec![policy.covering(&path).next()],
        };
        return places.into_iter().map(location).collect();
    }
    let (order, mut locations) = (policy.routes_by_precedence(), Vec::<Location>::new());
    let mut heads = BTreeSet::new();
    for (place, &route) in order.iter().enumerate() {
        let (modifier, expression) = path_expression(&policy.routes()[route].pattern);
        let head = format!("{modifier} {}", quoted(&expression));
        if fits(&policy.routes()[route], head.len(), LONGEST_PARAMETER)
            && heads.insert(head.clone())
        {
            locations.push(Location { head, routes: possible_routes(policy, &order[place..]) });
        }
    }
    locations.push(Location { head: quoted("/"), routes: vec![None] });
    locations
}

/// A route's path without a closing slash, if it has no method and no wildcard.
fn plain_path(pattern: &RoutePattern) -> Option<String> {
    let RoutePattern { method: None, path: PathPattern::Prefix { segments, .. } } = pattern else {
        return None;
    };
    segments.iter().map(|segment| Some(format!("/{}", segment.as_ref()?))).collect()
}

/// The routes that a path of the first of `order` may take.
fn possible_routes(policy: &Policy, order: &[usize]) -> Vec<Option<usize>> {
    let (own, mut routes) = (&policy.routes()[order[0]].pattern.path, Vec::new());
    for &route in order {
        let RoutePattern { method, path } = &policy.routes()[route].pattern;
        let (overlaps, covers) = match (own, path) {
            (
                PathPattern::Prefix { segments: own, slash: own_slash },
                PathPattern::Prefix { segments, slash },
            ) => {
                let pairs = || own.iter().zip(segments);
                let is_shorter = (segments.len(), slash) <= (own.len(), own_slash);
                (
                    pairs().all(|(a, b)| a.is_none() || b.is_none() || a == b),
                    is_shorter && pairs().all(|(a, b)| b.is_none() || a == b),
                )
            }
            _ => (true, own == path),
        };
        routes.extend(overlaps.then_some(Some(route)));
        if covers && method.is_none() {
            return routes;
        }
    }
    routes.push(None);
    routes
}
