//! What is to be simulated: a policy, its clients and where it runs.

use std::borrow::Cow;
use std::rc::Rc;

use super::cluster::Cluster;
use super::traffic::Pattern;
use super::{Costs, Retry, Service};
use crate::limiter::{Rate, Span};
use crate::policy::{Key, Limit, Policy, RequestFacts, Route, normal_path};

/// The most clients in a scenario.
pub const MAX_CLIENTS: u32 = 100_000;
/// The most requests in a run, retries included.
pub const MAX_REQUESTS: u64 = 1_000_000_000;

/// What a scenario file holds.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    pub policy: Rc<Policy>,
    /// Clients are numbered from 0 through the groups in order.
    pub groups: Vec<ClientGroup>,
    /// Whether the file named no clients, so that `groups` were made for it.
    pub clients_are_default: bool,
    /// Without one, a single node decides at once.
    pub cluster: Option<Cluster>,
    /// Without one, a request that passes is answered at once.
    pub service: Option<Service>,
    pub duration: Span,
    /// Whether it ends when every group has ended its `requests`. `duration` is then the longest.
    pub until_done: bool,
    pub seed: u64,
}

impl Scenario {
    /// The requests of the groups that stop.
    pub(super) fn total_requests(&self) -> u64 {
        self.groups.iter().filter_map(ClientGroup::total_requests).sum()
    }

    /// Its duration or, for a run until done, a guess at it.
    pub(crate) fn likely_duration(&self) -> Span {
        let takes = self.service.map_or(Span::ZERO, |service| service.time.mean());
        let length = |group: &ClientGroup| {
            let requests = u64::from(group.requests.unwrap_or(0));
            let served =
                takes.0 * u128::from(requests) / u128::from(group.in_flight.unwrap_or(u32::MAX));
            let paced = group.in_flight.is_none() || group.own_limit(&self.policy).is_some();
            served.max(if paced { group.rate.time_for(requests).0 } else { 0 })
        };
        if self.until_done {
            Span(self.groups.iter().map(length).fold(1, u128::max))
        } else {
            self.duration
        }
    }
}

/// Clients that behave alike. An identity that is set is shared by all of them; one that is left
/// out differs for each, and meets no condition.
#[derive(Clone, Debug, PartialEq)]
pub struct ClientGroup {
    pub name: String,
    pub count: u32,
    pub ip: Option<String>,
    pub api_key: Option<String>,
    pub user: Option<String>,
    pub tenant: Option<String>,
    pub plan: Option<String>,
    pub agent: Option<String>,
    /// `GET` unless it is given.
    pub method: Option<String>,
    pub path: String,
    pub traffic: Pattern,
    /// The mean rate of each member.
    pub rate: Rate,
    pub cost: Costs,
    pub retry: Retry,
    pub max_attempts: u32,
    /// When its traffic begins.
    pub start: Span,
    /// How many requests each member makes before it stops, retries aside.
    pub requests: Option<u32>,
    /// How many requests each member keeps going. Such a group has no `traffic`.
    pub in_flight: Option<u32>,
    /// How long it waits for the answer to an attempt.
    pub timeout: Option<Span>,
}

impl ClientGroup {
    /// One client that sends to `path` at random, half as fast again as its limit allows.
    pub fn new(name: String, path: String, policy: &Policy) -> Self {
        let group = Self::unhurried(name, path);
        Self { rate: group.usual_rate(policy), ..group }
    }

    /// The same at one request a second.
    pub(crate) fn unhurried(name: String, path: String) -> Self {
        Self {
            name,
            count: 1,
            ip: None,
            api_key: None,
            user: None,
            tenant: None,
            plan: None,
            agent: None,
            method: None,
            path,
            traffic: Pattern::Poisson,
            rate: Rate::per_second(1),
            cost: Costs::default(),
            retry: Retry::None,
            max_attempts: 10,
            start: Span::ZERO,
            requests: None,
            in_flight: None,
            timeout: None,
        }
    }

    pub(crate) fn sends(&self) -> bool {
        self.traffic != Pattern::None || self.in_flight.is_some()
    }

    /// How many requests the whole group makes before it stops, if it does.
    pub(crate) fn total_requests(&self) -> Option<u64> {
        let each = if self.sends() { self.requests? } else { 0 };
        Some(u64::from(each) * u64::from(self.count))
    }

    /// Whether its traffic goes on while it holds requests back.
    pub(super) fn holds_back(&self) -> bool {
        self.retry.holds_back() && self.in_flight.is_none()
    }

    /// What conditions and routes see of its requests.
    pub fn facts(&self) -> RequestFacts<'_> {
        let Self { method, path, ip, user, tenant, api_key, plan, agent, .. } = self;
        let values = [
            method.as_ref(),
            Some(path),
            ip.as_ref(),
            user.as_ref(),
            tenant.as_ref(),
            api_key.as_ref(),
            plan.as_ref(),
            agent.as_ref(),
        ];
        RequestFacts::from_fn(|field| values[field as usize].map(String::as_str))
    }

    pub(crate) fn route(&self, policy: &Policy) -> Route {
        policy.resolve(self.facts())
    }

    /// The requests a second that a limit allows it in the long run.
    fn rate_under(&self, limit: &Limit) -> Rate {
        let cost = self.cost.charged_by(limit);
        if limit.unit.is_some() {
            limit.rate().scaled(2, cost.least + cost.most)
        } else {
            limit.rate()
        }
    }

    /// The slowest of its route's own limits or, where it meets none, the slowest layer.
    pub(super) fn own_limit<'a>(&self, policy: &'a Policy) -> Option<&'a Limit> {
        let met = policy
            .chain(self.route(policy))
            .map(|limit| (limit < policy.layers().len(), &policy.limits()[limit]));
        let charging = met.filter(|(_, limit)| self.cost.charged_by(limit).most > 0);
        let slowest = charging.min_by(|a, b| {
            a.0.cmp(&b.0)
                .then(self.rate_under(a.1).hertz().total_cmp(&self.rate_under(b.1).hertz()))
        });
        slowest.map(|(_, limit)| limit)
    }

    /// Half as fast again as its own limit allows.
    pub(crate) fn usual_rate(&self, policy: &Policy) -> Rate {
        let rate = self
            .own_limit(policy)
            .map_or(Rate::per_second(1), |limit| self.rate_under(limit))
            .scaled(3, 2);
        if rate.hertz() > Rate::FASTEST.hertz() { Rate::FASTEST } else { rate }
    }

    /// About how many requests the whole group makes in a run, retries aside.
    pub(crate) fn expected_requests(&self, duration: Span) -> u64 {
        if self.in_flight.is_some() {
            return self.total_requests().unwrap_or(0);
        }
        let active = Span(duration.0.saturating_sub(self.start.0));
        let each = if self.traffic == Pattern::None {
            0.0
        } else {
            self.rate.tokens_in(active).approximate()
        };
        let each = self.requests.map_or(each, |requests| each.min(requests.into()));
        (each * f64::from(self.count)) as u64
    }

    /// The value that all members have for a key of one field, if they share one.
    pub(crate) fn shared(&self, field: Key) -> Option<Cow<'_, str>> {
        let value = match field {
            Key::Ip => &self.ip,
            Key::ApiKey => &self.api_key,
            Key::User => &self.user,
            Key::Tenant => &self.tenant,
            Key::Endpoint => return Some(normal_path(&self.path)),
            Key::Client | Key::UserEndpoint | Key::Global => &None,
        };
        value.as_deref().map(Cow::from)
    }

    /// The name of the member numbered `member` from 0: "class #7".
    pub(crate) fn member_name(&self, member: u32) -> String {
        if self.count == 1 { self.name.clone() } else { format!("{} #{}", self.name, member + 1) }
    }
}
