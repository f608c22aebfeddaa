//! Clients for a policy that came without any.

use super::{ClientGroup, CostRange, Costs, MAX_CLIENTS};
use crate::limiter::{Rate, Span};
use crate::policy::{ExampleRequest, Key, Limit, Policy};

/// No group goes faster than this merely to use up a large burst: its requests cost more instead.
const BRISK: Rate = Rate::per_second(2000);
/// A limit with a unit is overloaded by so few requests, which a limit on requests lets through.
const DEAR_REQUESTS: u64 = 20;
const LARGEST_CROWD: u64 = 2000;
/// How many limits all the groups may consult: about a second's work.
const BUDGET: u64 = 10_000_000;
const FEWEST_REQUESTS: u64 = 50;

/// One client for each route that goes over its limit, and a crowd for each layer that does the
/// same in its own stretch of the run, so that each limit is seen to refuse.
pub fn default_clients(policy: &Policy, duration: Span) -> Vec<ClientGroup> {
    // Some limits meet no request: beside a route for `/`, the default only lends its fields.
    let layers = policy.layers();
    let example = |limit: usize| Some((&policy.limits()[limit], policy.example(limit, None)?));
    let (routes, examples): (Vec<_>, Vec<_>) =
        (layers.len()..policy.limits().len()).filter_map(example).unzip();
    let stretch = Span((duration.0 / (layers.len() + routes.len().min(1)).max(1) as u128).max(1));
    let loads = routes.iter().map(|limit| Overload::of(limit, duration));
    let loads: Vec<_> =
        loads.chain(layers.iter().map(|limit| Overload::of(limit, stretch))).collect();
    let most_requests = fair_share(&loads, BUDGET / (layers.len() as u64 + 1));
    // The most that a request can cost in a limit's unit, and still pass these others.
    let largest_cost = |limit: &Limit, own: Option<&Limit>| {
        layers
            .iter()
            .chain(own)
            .filter(|other| other.unit == limit.unit)
            .map(Limit::capacity)
            .min()
            .unwrap_or(u64::MAX)
    };

    let route_group = |((&limit, example), load): ((&&Limit, &ExampleRequest), &Overload)| {
        let (cost, wanted) = load.split(most_requests, largest_cost(limit, Some(limit)));
        let group = stand_in(format!("{} client", limit.name), example, policy, limit, cost);
        let usual = ClientGroup { rate: group.usual_rate(policy), ..group };
        let keeps_rate = wanted == usual.expected_requests(duration);
        ClientGroup {
            rate: if keeps_rate { usual.rate } else { rate(wanted, duration) },
            requests: (wanted > most_requests).then_some(most_requests as u32),
            ..usual
        }
    };
    let mut groups: Vec<_> = routes.iter().zip(&examples).zip(&loads).map(route_group).collect();

    // A crowd goes where its route holds it back least.
    let unlimited = policy.route("/").limit().is_none();
    let plain = routes
        .iter()
        .copied()
        .zip(&examples)
        .filter(|(limit, _)| !unlimited && limit.unit.is_none());
    let (widest, usual) = plain.max_by_key(|(limit, _)| allowed(limit, duration)).unzip();
    let spare_clients = (MAX_CLIENTS as usize).saturating_sub(routes.len()) / layers.len().max(1);
    // Members must stay under the tightest limit of each key that they don't share.
    let tightest = Key::ALL.map(|key| {
        let met = layers
            .iter()
            .chain(widest)
            .filter(|limit| limit.key == key && limit.enforce && limit.unit.is_none());
        met.map(|limit| limit.rate().tokens_in(stretch).whole().max(limit.capacity())).min()
    });
    let turns = layers.iter().zip(&loads[routes.len()..]).zip(routes.len().min(1) as u128..);
    for (number, ((layer, load), turn)) in turns.enumerate() {
        let Some(example) = policy.example(number, usual) else { continue };
        let parts = layer.key.parts();
        let differs = |part: &Key| !parts.contains(part) && *part != Key::Endpoint;
        let apart = Key::ALL.into_iter().filter(|key| key.parts().iter().any(differs));
        let each = apart.filter_map(|key| tightest[key as usize]).min().unwrap_or(u64::MAX);
        let (cost, wanted) = load.split(most_requests, largest_cost(layer, widest));
        let plain_cost = if layer.unit.is_some() { wanted } else { load.tokens };
        let count = if layer.key == Key::Client { 1 } else { plain_cost.div_ceil(each.max(1)) };
        let count = count.min(LARGEST_CROWD).min(spare_clients as u64).max(1);
        let group = stand_in(format!("{} surge", layer.name), &example, policy, layer, cost);
        let shared = |field, value: &str| {
            group.shared(field).or(parts.contains(&field).then_some(value.into())).map(String::from)
        };
        groups.push(ClientGroup {
            count: count as u32,
            ip: shared(Key::Ip, "203.0.113.7"),
            api_key: shared(Key::ApiKey, "busy-key"),
            user: shared(Key::User, "busy-user"),
            tenant: shared(Key::Tenant, "busy-tenant"),
            rate: rate(wanted.div_ceil(count), stretch),
            start: Span(stretch.0 * turn),
            requests: Some(wanted.min(most_requests).div_ceil(count).max(1) as u32),
            ..group.clone()
        });
    }
    if groups.is_empty() {
        groups.push(ClientGroup::new("client".into(), "/".into(), policy));
    }
    groups
}

/// A client that sends `example`. It costs `cost` in the unit of `limit`, and 1 in any other.
fn stand_in(
    name: String,
    example: &ExampleRequest,
    policy: &Policy,
    limit: &Limit,
    cost: u64,
) -> ClientGroup {
    let [method, path, ip, user, tenant, api_key, plan, agent] = example.0.clone();
    let cost_in = |unit| CostRange::fixed(if unit == limit.unit.as_ref() { cost } else { 1 });
    let cost = Costs {
        plain: cost_in(None),
        units: policy.units().iter().map(|unit| (unit.clone(), cost_in(Some(unit)))).collect(),
    };
    let method = method.filter(|method| method != "GET");
    ClientGroup {
        method,
        ip,
        user,
        tenant,
        api_key,
        plan,
        agent,
        cost,
        ..ClientGroup::unhurried(name, path.unwrap_or_default())
    }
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
            requests: if limit.unit.is_some() {
                DEAR_REQUESTS
            } else {
                past_rate.max(past_burst.min(brisk))
            },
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
