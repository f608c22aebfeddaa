//! Clients for a policy that came without any.

use super::{ClientGroup, MAX_CLIENTS, MAX_REQUESTS};
use crate::limiter::{Rate, Span};
use crate::policy::{Key, Limit, LimitRole, Policy};

/// No group goes faster than this merely to use up a large burst.
const BRISK: Rate = Rate::per_second(2000);
/// It matches no route but `/`, which leaves no path to the default.
const OTHER_PATH: &str = "/";
const LARGEST_CROWD: u64 = 2000;

/// One client for each route that goes over its limit, and a crowd for each layer that does the
/// same in its own stretch of the run, so that each limit is seen to refuse.
pub fn default_clients(policy: &Policy, duration: Span) -> Vec<ClientGroup> {
    let path_of = |limit: &Limit| {
        if limit.role == LimitRole::Route { limit.name.clone() } else { OTHER_PATH.into() }
    };
    let (layers, routes) = policy.limits().split_at(policy.layers().len());
    // Beside a route for `/`, the default only lends its fields.
    let reached = policy.route(OTHER_PATH) == policy.default_route();
    let routes: Vec<_> =
        routes.iter().filter(|limit| reached || limit.role == LimitRole::Route).collect();
    let most_requests = MAX_REQUESTS / 2 / policy.limits().len().max(1) as u64;
    let mut groups: Vec<_> = routes
        .iter()
        .map(|limit| {
            let usual = ClientGroup::new(format!("{} client", limit.name), path_of(limit), policy);
            let requests = overload(limit, duration).min(most_requests);
            let keeps_rate = requests == usual.expected_requests(duration);
            ClientGroup {
                rate: if keeps_rate { usual.rate } else { rate(requests, duration) },
                ..usual
            }
        })
        .collect();

    // A crowd goes where its route holds it back least.
    let unlimited = policy.route(OTHER_PATH).limit().is_none();
    let widest =
        routes.iter().copied().max_by_key(|limit| allowed(limit, duration)).filter(|_| !unlimited);
    let path = widest.map_or(OTHER_PATH.into(), path_of);
    let stretch = Span((duration.0 / (layers.len() + routes.len().min(1)).max(1) as u128).max(1));
    let spare_clients = (MAX_CLIENTS as usize).saturating_sub(routes.len()) / layers.len().max(1);
    // Members must stay under the tightest limit of each key that they don't share.
    let tightest = Key::ALL.map(|key| {
        let met = layers.iter().chain(widest).filter(|limit| limit.key == key && limit.enforce);
        met.map(|limit| limit.rate().tokens_in(stretch).whole().max(limit.capacity())).min()
    });
    for (layer, turn) in layers.iter().zip(routes.len().min(1) as u128..) {
        let parts = layer.key.parts();
        let differs = |part: &Key| !parts.contains(part) && *part != Key::Endpoint;
        let apart = Key::ALL.into_iter().filter(|key| key.parts().iter().any(differs));
        let each = apart.filter_map(|key| tightest[key as usize]).min().unwrap_or(u64::MAX);
        let requests = overload(layer, stretch).min(most_requests);
        let count = if layer.key == Key::Client { 1 } else { requests.div_ceil(each.max(1)) };
        let count = count.min(LARGEST_CROWD).min(spare_clients as u64).max(1);
        let shared = |field, value: &str| parts.contains(&field).then(|| value.to_owned());
        groups.push(ClientGroup {
            count: count as u32,
            ip: shared(Key::Ip, "203.0.113.7"),
            api_key: shared(Key::ApiKey, "busy-key"),
            user: shared(Key::User, "busy-user"),
            tenant: shared(Key::Tenant, "busy-tenant"),
            rate: rate(requests.div_ceil(count), stretch),
            start: Span(stretch.0 * turn),
            requests: Some(requests.div_ceil(count).max(1) as u32),
            ..ClientGroup::new(format!("{} surge", layer.name), path.clone(), policy)
        });
    }
    groups
}

fn allowed(limit: &Limit, span: Span) -> u64 {
    limit.rate().tokens_in(span).whole()
}

/// How many requests in `span` are clearly more than a limit lets through.
fn overload(limit: &Limit, span: Span) -> u64 {
    let past_burst = allowed(limit, span).saturating_add(3 * limit.capacity() + 5);
    let past_rate = limit.rate().scaled(3, 2).tokens_in(span).whole();
    past_rate.max(past_burst.min(BRISK.tokens_in(span).whole()))
}

fn rate(requests: u64, span: Span) -> Rate {
    Rate::new(requests.max(1), span).unwrap_or(Rate::FASTEST)
}
