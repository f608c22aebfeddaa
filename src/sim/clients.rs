//! The clients of a run: who they are, and when each sends.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;
use std::rc::Rc;

use super::random::Random;

use super::traffic::{Sender, Traffic};
use super::{ClientGroup, CostRange, Retry, Scenario};
use crate::limiter::{Span, Time};
use crate::policy::{Enforcer, Identity, Key, Limit, Policy, Request, Route, UnitRequest};

/// Costs are drawn from streams of another seed than the traffic's.
const COST_SEED: u64 = 0x9E37_79B9_7F4A_7C15;

/// One try at one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt {
    pub client: u32,
    /// From 1.
    pub number: u32,
    /// Tells the request from its client's others. Its costs follow from this, so a retry keeps them.
    pub serial: u32,
    /// When the client first wanted to send the request.
    pub wanted: Time,
}

/// A request with its costs drawn.
#[derive(Clone)]
pub struct CostedRequest {
    pub request: Request,
    /// By the policy's units.
    pub units: Vec<u32>,
}

impl<'a> From<&'a CostedRequest> for UnitRequest<'a> {
    #[inline(always)]
    fn from(CostedRequest { request, units }: &'a CostedRequest) -> Self {
        Self { request, units }
    }
}

impl CostedRequest {
    pub fn cost(&self, policy: &Policy, limit: usize) -> u64 {
        UnitRequest::from(self).cost(policy.unit_of(limit))
    }
}

/// A group with its text resolved.
#[derive(Clone)]
pub struct ResolvedGroup {
    pub first_client: u32,
    pub route: Route,
    cost: CostRange,
    /// By the policy's units.
    unit_costs: Vec<CostRange>,
    pub retry: Retry,
    pub max_attempts: u32,
    pub timeout: Option<Span>,
    /// Whether its members start a request as another ends, and have no traffic.
    pub is_pool: bool,
    /// The numbers of what its members share, by key.
    shared: [Option<u32>; Key::ALL.len()],
    traffic: Traffic,
}

#[derive(Clone)]
pub struct Client {
    pub group: u32,
    pub sent: u32,
    pub rejected: u32,
    pub would_reject: u32,
    unsent: Demand,
}

/// The requests that a client wants to make, from some point on.
#[derive(Clone)]
struct Demand {
    sender: Sender,
    left: u32,
}

impl Demand {
    #[inline]
    fn next(&self) -> Time {
        if self.left == 0 { Time::NEVER } else { self.sender.next }
    }

    #[inline]
    fn advance(&mut self, traffic: &Traffic) {
        traffic.advance(&mut self.sender);
        self.left -= 1;
    }

    fn skip_to(&mut self, now: Time, traffic: &Traffic) {
        while self.next() < now {
            self.advance(traffic);
        }
    }
}

#[derive(Clone)]
pub struct ClientPool {
    pub groups: Vec<ResolvedGroup>,
    pub clients: Vec<Client>,
    /// By client, if any holds requests back: those that had not come due when last counted.
    uncounted: Vec<Demand>,
    /// The buckets that `client-bucket` clients keep, each for itself.
    pub copies: Option<Enforcer>,
    policy: Rc<Policy>,
    seed: u64,
}

impl ClientPool {
    pub fn new(scenario: &Scenario) -> Self {
        let Scenario { policy, duration, seed, .. } = scenario;
        let (mut groups, mut clients) = (Vec::new(), Vec::new());
        // A shared value takes the number of the first client to have it, and any other value its
        // own client's, so no two meet by chance.
        let mut numbers = BTreeMap::new();
        for (group, index) in scenario.groups.iter().zip(0..) {
            let first_client = clients.len() as u32;
            let window = group.own_limit(policy).map_or(Span::SECOND, |limit| limit.quota.window);
            let active = Span(duration.0.saturating_sub(group.start.0).max(1));
            let (start, members) = (Time::ZERO + group.start, group.count.into());
            let traffic = Traffic::new(
                group.traffic,
                group.rate,
                window,
                (!scenario.until_done).then_some(active),
            )
            .among(members);
            clients.extend((0..group.count).map(|member| {
                let random = Random::new(*seed, (first_client + member).into());
                let sender = traffic.member(start, member.into(), members, random);
                let unsent = Demand { sender, left: group.requests.unwrap_or(u32::MAX) };
                Client { group: index, sent: 0, rejected: 0, would_reject: 0, unsent }
            }));
            let shared = Key::ALL.map(|field| {
                Some(*numbers.entry((field, group.shared(field)?)).or_insert(first_client))
            });
            let ClientGroup { retry, max_attempts, timeout, .. } = *group;
            let (route, cost) = (group.route(policy), group.cost.plain);
            let unit_costs = policy
                .units()
                .iter()
                .map(|unit| group.cost.in_unit(unit).unwrap_or(CostRange::fixed(0)))
                .collect();
            groups.push(ResolvedGroup {
                first_client,
                route,
                cost,
                unit_costs,
                retry,
                max_attempts,
                timeout,
                is_pool: group.in_flight.is_some(),
                shared,
                traffic,
            });
        }
        let copied = groups.iter().any(|group| group.retry == Retry::ClientBucket);
        // A client copies only rates.
        let copy = |limit: &mut Limit| {
            (limit.key, limit.enforce) =
                (Key::Client, limit.enforce && limit.concurrency().is_none())
        };
        let copies = copied.then(|| Enforcer::new(policy.map(copy)));
        let holds = scenario.groups.iter().any(ClientGroup::holds_back);
        let uncounted = clients.iter().filter(|_| holds).map(|client| client.unsent.clone());
        Self {
            uncounted: uncounted.collect(),
            groups,
            clients,
            copies,
            policy: policy.clone(),
            seed: *seed,
        }
    }

    #[inline]
    pub fn group(&self, client: u32) -> usize {
        self.clients[client as usize].group as usize
    }

    #[inline]
    pub fn group_of(&self, client: u32) -> &ResolvedGroup {
        &self.groups[self.group(client)]
    }

    #[inline]
    pub fn identity(&self, client: u32) -> Identity {
        let group = self.group_of(client);
        let of = |field: Key| group.shared[field as usize].unwrap_or(client);
        Identity {
            client,
            ip: of(Key::Ip),
            api_key: of(Key::ApiKey),
            user: of(Key::User),
            tenant: of(Key::Tenant),
            endpoint: of(Key::Endpoint),
        }
    }

    /// A client's request with this serial number.
    #[inline]
    pub fn request(&self, client: u32, serial: u32) -> CostedRequest {
        let group = self.group_of(client);
        let request =
            Request { route: group.route, who: self.identity(client), cost: group.cost.least };
        let mut costed = CostedRequest { request, units: Vec::new() };
        if group.cost.least < group.cost.most || !group.unit_costs.is_empty() {
            self.draw_costs(&mut costed, client, serial);
        }
        costed
    }

    #[inline(never)]
    fn draw_costs(&self, costed: &mut CostedRequest, client: u32, serial: u32) {
        let (group, stream) = (self.group_of(client), u64::from(client) << 32 | u64::from(serial));
        let mut random = Random::new(self.seed ^ COST_SEED, stream);
        costed.request.cost = group.cost.draw(&mut random);
        costed.units.extend(group.unit_costs.iter().map(|range| range.draw(&mut random) as u32));
        if costed.units.contains(&0) {
            costed.request.route =
                self.policy.skipping(group.route, |limit| costed.cost(&self.policy, limit) == 0);
        }
    }

    /// The serial number of a client's next request.
    #[inline]
    pub fn next_serial(&self, client: u32) -> u32 {
        self.clients[client as usize].unsent.left
    }

    /// When a client next wants to send. That is in the past while it holds requests back.
    #[inline]
    pub fn next_wanted(&self, client: u32) -> Time {
        self.clients[client as usize].unsent.next()
    }

    /// Takes a client's next request.
    #[inline]
    pub fn take(&mut self, client: u32) -> Attempt {
        let state = &mut self.clients[client as usize];
        let (wanted, serial) = (state.unsent.next(), state.unsent.left);
        state.unsent.advance(&self.groups[state.group as usize].traffic);
        Attempt { client, number: 1, serial, wanted }
    }

    /// Takes the next request of a member of a pool, if it has one left.
    #[inline]
    pub fn start(&mut self, client: u32, now: Time) -> Option<Attempt> {
        let left = &mut self.clients[client as usize].unsent.left;
        let serial = std::mem::replace(left, left.checked_sub(1)?);
        Some(Attempt { client, number: 1, serial, wanted: now })
    }

    /// Counts the requests that a client has wanted before `now`, and says when the next is due.
    pub fn count_wanted(&mut self, client: u32, now: Time) -> Time {
        let traffic = &self.groups[self.group(client)].traffic;
        let uncounted = &mut self.uncounted[client as usize];
        uncounted.skip_to(now, traffic);
        uncounted.next()
    }

    /// How many requests a client wanted to send before `now`, and still holds back.
    pub fn held_back(&self, client: u32, now: Time) -> u64 {
        let mut later = self.uncounted[client as usize].clone();
        later.skip_to(now, &self.group_of(client).traffic);
        self.clients[client as usize].unsent.left.saturating_sub(later.left).into()
    }

    /// When a client's own copy lets a request go. If that is `now`, the copy is charged.
    pub fn cleared_at(&mut self, client: u32, serial: u32, now: Time) -> Time {
        let request = self.request(client, serial);
        let Some(copies) = &mut self.copies else { return now };
        if copies.admit(now, &request).verdict.passes() {
            return now;
        }
        copies.wait(now, &request).map_or(Time::NEVER, |wait| now + wait)
    }

    pub fn name(&self, scenario: &Scenario, client: u32) -> String {
        scenario.groups[self.group(client)].member_name(client - self.group_of(client).first_client)
    }

    /// The value that `key` has for a client.
    pub fn key_value(&self, scenario: &Scenario, client: u32, key: Key) -> String {
        let group = &scenario.groups[self.group(client)];
        let value = |&field: &Key| match group.shared(field) {
            Some(shared) => shared.into_owned(),
            // The range that is kept for benchmarks, which no policy is likely to name.
            None if field == Key::Ip => {
                Ipv4Addr::from_bits(Ipv4Addr::new(198, 18, 0, 1).to_bits() + client).to_string()
            }
            None => self.name(scenario, client),
        };
        match key.parts() {
            [] => key.id().into(),
            parts => parts.iter().map(value).collect::<Vec<String>>().join(":"),
        }
    }
}
