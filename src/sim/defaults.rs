//! Clients for a policy that came without any.

use super::{ClientGroup, MAX_CLIENTS};
use crate::limiter::{Rate, Span};
use crate::policy::{Key, Limit, LimitRole, Policy};

/// No group goes faster than this merely to use up a large burst: its requests cost more instead.
const BRISK: Rate = Rate::per_second(2000);
/// It matches no route but `/`, which leaves no path to the default.
const OTHER_PATH: &str = "/";
const LARGEST_CROWD: u64 = 2000;
/// How many limits all the groups may consult: about a second's work.
const BUDGET: u64 = 10_000_000;
const FEWEST_REQUESTS: u64 = 50;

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
    let stretch = Span((duration.0 / (layers.len() + routes.len().min(1)).max(1) as u128).max(1));
    let loads = routes.iter().map(|limit| Overload::of(limit, duration));
    let loads: Vec<_> =
        loads.chain(layers.iter().map(|limit| Overload::of(limit, stretch))).collect();
    let most_requests = fair_share(&loads, BUDGET / (layers.len() as u64 + 1));
    let layers_hold = layers.iter().map(Limit::capacity).min().unwrap_or(u64::MAX);

    let route_group = |(&limit, load): (&&Limit, &Overload)| {
        let usual = ClientGroup::new(format!("{} client", limit.name), path_of(limit), policy);
        let (cost, wanted) = load.split(most_requests, limit.capacity().min(layers_hold));
        let keeps_rate = wanted == usual.expected_requests(duration);
        ClientGroup {
            cost,
            rate: if keeps_rate { usual.rate } else { rate(wanted, duration) },
            requests: (wanted > most_requests).then_some(most_requests as u32),
            ..usual
        }
    };
    let mut groups: Vec<_> = routes.iter().zip(&loads).map(route_group).collect();

    // A crowd goes where its route holds it back least.
    let unlimited = policy.route(OTHER_PATH).limit().is_none();
    let widest =
        routes.iter().copied().max_by_key(|limit| allowed(limit, duration)).filter(|_| !unlimited);
    let path = widest.map_or(OTHER_PATH.into(), path_of);
    let largest_cost = widest.map_or(u64::MAX, Limit::capacity).min(layers_hold);
    let spare_clients = (MAX_CLIENTS as usize).saturating_sub(routes.len()) / layers.len().max(1);
    // Members must stay under the tightest limit of each key that they don't share.
    let tightest = Key::ALL.map(|key| {
        let met = layers.iter().chain(widest).filter(|limit| limit.key == key && limit.enforce);
        met.map(|limit| limit.rate().tokens_in(stretch).whole().max(limit.capacity())).min()
    });
    let turns = layers.iter().zip(&loads[routes.len()..]).zip(routes.len().min(1) as u128..);
    for ((layer, load), turn) in turns {
        let parts = layer.key.parts();
        let differs = |part: &Key| !parts.contains(part) && *part != Key::Endpoint;
        let apart = Key::ALL.into_iter().filter(|key| key.parts().iter().any(differs));
        let each = apart.filter_map(|key| tightest[key as usize]).min().unwrap_or(u64::MAX);
        let (cost, wanted) = load.split(most_requests, largest_cost);
        let count = if layer.key == Key::Client { 1 } else { load.tokens.div_ceil(each.max(1)) };
        let count = count.min(LARGEST_CROWD).min(spare_clients as u64).max(1);
        let shared = |field, value: &str| parts.contains(&field).then(|| value.to_owned());
        groups.push(ClientGroup {
            count: count as u32,
            ip: shared(Key::Ip, "203.0.113.7"),
            api_key: shared(Key::ApiKey, "busy-key"),
            user: shared(Key::User, "busy-user"),
            tenant: shared(Key::Tenant, "busy-tenant"),
            cost,
            rate: rate(wanted.div_ceil(count), stretch),
            start: Span(stretch.0 * turn),
            requests: Some(wanted.min(most_requests).div_ceil(count).max(1) as u32),
            ..ClientGroup::new(format!("{} surge", layer.name), path.clone(), policy)
        });
    }
    groups
}

/// Clearly more than a limit lets through in some time.
struct Overload {
    tokens: u64,
    /// The most requests that they should come in.
    requests: u64,
}

impl Overload {
    fn of(limit: &Limit, span: Span) -> Self {
        let allowed = allowed(limit, span);
        let past_burst = allowed.saturating_add(3 * limit.capacity() + 5);
        let past_rate = limit.rate().scaled(3, 2).tokens_in(span).whole();
        let brisk = BRISK.tokens_in(span).whole().max(FEWEST_REQUESTS);
        Self {
            tokens: past_burst.max(past_rate).max(allowed.saturating_add(allowed / 2)),
            requests: past_rate.max(past_burst.min(brisk)),
        }
    }

    /// A cost, and how many requests of it carry the tokens: at most `most`, if the cost may be
    /// large enough.
    fn split(&self, most: u64, largest_cost: u64) -> (u64, u64) {
        let cost = self.tokens.div_ceil(self.requests.min(most)).min(largest_cost).max(1);
        (cost, self.tokens.div_ceil(cost))
    }
}

/// The most requests that any one load may have, where the smaller ones get all that they want.
fn fair_share(loads: &[Overload], mut budget: u64) -> u64 {
    let mut wanted: Vec<_> = loads.iter().map(|load| load.requests).collect();
    wanted.sort_unstable();
    let mut share = budget;
    for (requests, left) in wanted.iter().zip((1..=loads.len() as u64).rev()) {
        share = budget / left;
        budget -= share.min(*requests);
    }
    share.max(FEWEST_REQUESTS)
}

fn allowed(limit: &Limit, span: Span) -> u64 {
    limit.rate().tokens_in(span).whole()
}

fn rate(requests: u64, span: Span) -> Rate {
    Rate::new(requests.max(1), span).unwrap_or(Rate::FASTEST)
}
