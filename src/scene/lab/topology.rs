//! The groups, nodes and limits in a scenario's picture. It is worked out once for each scenario.

use std::collections::{BTreeMap, BTreeSet};

use crate::limiter::Gauge;
use crate::policy::Key;
use crate::scene::Colour;
use crate::sim::Run;
use crate::sim::cluster::StoreKind;

/// The most cards in one stage of the picture. The last then stands for all the rest.
pub(super) const MOST_CARDS: usize = 7;
const MOST_BUCKETS: usize = 16;

pub struct Topology {
    pub(super) groups: usize,
    /// Zero without a cluster.
    pub(super) nodes: usize,
    pub(super) has_store: bool,
    pub(super) has_service: bool,
    pub(super) layers: Vec<LimitCard>,
    /// Those that clients use come first. There are none where the policy has only layers.
    pub(super) routes: Vec<LimitCard>,
    /// By group, its place in `routes`.
    pub(super) route_of: Vec<usize>,
}

/// A limit on the requests' way.
pub(super) struct LimitCard {
    /// A route that is off has none, nor have the exempt, nor other paths where there is no default.
    pub limit: Option<usize>,
    /// The further limits of a route with a list of them.
    pub more: Vec<LimitCard>,
    /// A client for each of the buckets that are drawn.
    pub clients: Vec<u32>,
    /// How many buckets the clients have under it, in one place.
    pub buckets: u64,
}

impl Topology {
    pub fn of(run: &Run) -> Self {
        let scenario = run.scenario();
        let (groups, layers) = (scenario.groups.len(), scenario.policy.layers().len());
        let limits = scenario.policy.limits().len();
        let (mut order, mut places) = (Vec::new(), BTreeMap::new());
        let mut place = |limit: Option<usize>| {
            *places.entry(limit).or_insert_with(|| {
                order.push(limit);
                order.len() - 1
            })
        };
        let route_of = (0..groups).map(|group| place(run.route(group).limit())).collect();
        let own = scenario
            .policy
            .routes()
            .iter()
            .map(|route| route.limits.clone())
            .chain([scenario.policy.default_route().limits()]);
        let lists =
            BTreeMap::from_iter(own.filter(|own| !own.is_empty()).map(|own| (own.start, own.end)));
        lists.keys().for_each(|&limit| _ = place(Some(limit)));
        order.retain(|_| limits > layers);
        let limit_cards = |limits: Vec<Option<usize>>| {
            let limit_card = |(place, limit): (usize, Option<usize>)| {
                let card = |limit: Option<usize>| match limit {
                    Some(limit) if place < MOST_CARDS => LimitCard::of(run, limit),
                    _ => LimitCard { limit, more: Vec::new(), clients: Vec::new(), buckets: 0 },
                };
                let more = limit
                    .and_then(|first| Some(first + 1..*lists.get(&first)?))
                    .unwrap_or_default();
                LimitCard { more: more.map(Some).map(card).collect(), ..card(limit) }
            };
            limits.into_iter().enumerate().map(limit_card).collect()
        };
        let cluster = scenario.cluster.as_ref();
        Self {
            groups,
            nodes: cluster.map_or(0, |cluster| cluster.nodes),
            has_store: cluster.is_some_and(|cluster| cluster.store != StoreKind::Local),
            has_service: scenario.service.is_some(),
            layers: limit_cards((0..layers).map(Some).collect()),
            routes: limit_cards(order),
            route_of,
        }
    }

    pub(super) fn limit_cards(&self) -> impl Iterator<Item = &LimitCard> {
        self.layers.iter().chain(&self.routes).flat_map(LimitCard::members)
    }

    /// In how many places each bucket is kept.
    pub(super) fn copies(&self) -> usize {
        if self.has_store { 1 } else { self.nodes.max(1) }
    }
}

impl LimitCard {
    fn of(run: &Run, limit: usize) -> Self {
        let scenario = run.scenario();
        let key = scenario.policy.limits()[limit].key;
        let meets =
            |group: &usize| scenario.policy.chain(run.route(*group)).any(|met| met == limit);
        let groups: Vec<_> = (0..scenario.groups.len()).filter(meets).collect();
        let each = (MOST_BUCKETS / groups.len().max(1)).max(1);
        let (mut clients, mut buckets, mut shared) = (Vec::new(), 0, BTreeSet::new());
        for index in groups {
            let (group, members) = (&scenario.groups[index], run.members(index));
            let has = |part: &Key| group.shared(*part).is_some();
            let own = if key.parts().iter().all(has) {
                shared.insert(run.key_value(members.start, key)).into()
            } else {
                members.len()
            };
            buckets += own as u64;
            clients.extend(members.take(own.min(each).min(MOST_BUCKETS - clients.len())));
        }
        Self { limit: Some(limit), more: Vec::new(), clients, buckets }
    }

    /// Itself, and the rest of its route's list.
    pub fn members(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.more)
    }

    /// The drawn buckets, as `node` finds them.
    pub fn levels<'a>(&'a self, run: &'a Run, node: usize) -> impl Iterator<Item = FillLevel> + 'a {
        let level = move |&client: &u32| Some(FillLevel::of(&run.gauge(self.limit?, client, node)));
        self.clients.iter().filter_map(level)
    }
}

/// Any limiter's state as so much of a whole: what is left to give, or what waits in its queue.
#[derive(Clone, Copy)]
pub(super) struct FillLevel {
    pub amount: f64,
    pub capacity: u64,
    pub colour: Colour,
}

impl FillLevel {
    fn of(gauge: &Gauge) -> Self {
        let left = |capacity: u64, used: f64| (capacity as f64 - used, capacity, Colour::Token);
        let (amount, capacity, colour) = match *gauge {
            Gauge::Level { tokens, capacity } => (tokens, capacity, Colour::Token),
            // The first of the backlog has already left.
            Gauge::Queue { backlog, places } => (backlog.ceil() - 1.0, places, Colour::Delayed),
            Gauge::Windows { previous, current, limit, elapsed } => {
                left(limit, previous.unwrap_or(0) as f64 * (1.0 - elapsed) + current as f64)
            }
            Gauge::Timestamps { used, limit, .. } => left(limit, used as f64),
            Gauge::Deadline { ahead, tolerance } => left(tolerance, ahead),
            Gauge::Blocked { .. } => (0.0, 1, Colour::Rejected),
        };
        Self { amount: amount.max(0.0), capacity: capacity.max(1), colour }
    }

    pub fn share(self) -> f64 {
        (self.amount / self.capacity as f64).min(1.0)
    }
}
