//! What is to be simulated: a policy, its clients and where it runs.

use std::rc::Rc;

use super::Retry;
use super::cluster::Cluster;
use super::traffic::Pattern;
use crate::limiter::{Rate, Span};
use crate::policy::{Key, Limit, Policy, endpoint};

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
    pub duration: Span,
    pub seed: u64,
}

/// Clients that behave alike. An identity that is set is shared by all of them; one that is left
/// out differs for each.
#[derive(Clone, Debug, PartialEq)]
pub struct ClientGroup {
    pub name: String,
    pub count: u32,
    pub ip: Option<String>,
    pub api_key: Option<String>,
    pub user: Option<String>,
    pub tenant: Option<String>,
    pub path: String,
    pub traffic: Pattern,
    /// The mean rate of each member.
    pub rate: Rate,
    pub cost: u64,
    pub retry: Retry,
    pub max_attempts: u32,
    /// When its traffic begins.
    pub start: Span,
    /// How many requests each member makes before it stops, retries aside.
    pub requests: Option<u32>,
}

impl ClientGroup {
    /// One client that sends to `path` at random, half as fast again as its limit allows.
    pub fn new(name: String, path: String, policy: &Policy) -> Self {
        let rate = own_limit(policy, &path).map_or(Rate::per_second(1), Limit::rate);
        Self {
            name,
            count: 1,
            ip: None,
            api_key: None,
            user: None,
            tenant: None,
            path,
            traffic: Pattern::Poisson,
            rate: rate.scaled(3, 2),
            cost: 1,
            retry: Retry::None,
            max_attempts: 10,
            start: Span::ZERO,
            requests: None,
        }
    }

    /// About how many requests the whole group makes in a run, retries aside.
    pub(crate) fn expected_requests(&self, duration: Span) -> u64 {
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
    pub(crate) fn shared(&self, field: Key) -> Option<&str> {
        match field {
            Key::Ip => self.ip.as_deref(),
            Key::ApiKey => self.api_key.as_deref(),
            Key::User => self.user.as_deref(),
            Key::Tenant => self.tenant.as_deref(),
            Key::Endpoint => Some(endpoint(&self.path)),
            Key::Client | Key::UserEndpoint | Key::Global => None,
        }
    }

    /// The name of the member numbered `member` from 0: "class #7".
    pub(crate) fn member_name(&self, member: u32) -> String {
        if self.count == 1 { self.name.clone() } else { format!("{} #{}", self.name, member + 1) }
    }
}

/// The limit of a path's route or, where it has none, the slowest layer.
pub(super) fn own_limit<'a>(policy: &'a Policy, path: &str) -> Option<&'a Limit> {
    match policy.route(path).limit() {
        Some(limit) => Some(&policy.limits()[limit]),
        None => policy.layers().iter().min_by(|a, b| a.rate().hertz().total_cmp(&b.rate().hertz())),
    }
}
