//! A policy as nginx `limit_req` and `limit_conn` configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, SocketAddr};

use super::nginx_locations::{Location, locations};
use super::nginx_responses::{RefusalPage, token_time};
use super::nginx_variables::{LONGEST_PARAMETER, Variables, header_variable};
use super::{Bucket, Export, checksum, described, identifier, label, preamble, wrapped};
use crate::limiter::Span;
use crate::limiter::number::{decimal, grouped};
use crate::policy::HEADERS;
use crate::policy::real::{nginx, whole_rate};
use crate::policy::{Key, Limit, Policy, RequestField, ResponseSettings};

const MOST_CONNECTIONS: u64 = 65_535;
/// Unfit for `limit_req_status`: with these nginx skips the error page, or sends it for faults of
/// its own too, such as a service that is down.
const OWN_STATUSES: [u16; 7] = [408, 413, 444, 499, 500, 502, 504];

/// Where nginx listens, and the service that it passes requests to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addresses {
    pub listen: SocketAddr,
    pub service: SocketAddr,
}

impl Default for Addresses {
    fn default() -> Self {
        let local = |port| (Ipv4Addr::LOCALHOST, port).into();
        Self { listen: local(8080), service: local(3000) }
    }
}

/// A file for nginx's `http` block, with a zone for each limit and a server that uses them.
pub fn nginx(policy: &Policy, addresses: Addresses) -> Export {
    let mut caveats = Vec::new();
    let locations = locations(policy, &mut caveats);
    let mut writer = Writer {
        policy,
        caveats,
        uses: Vec::new(),
        pages: Vec::new(),
        variables: Variables::default(),
        zones: BTreeMap::new(),
    };
    let routes = writer.route_checks(&locations);
    let zones: String =
        routes.into_iter().enumerate().map(|(limit, route)| writer.zone(limit, route)).collect();
    let maps = writer.maps() + &writer.variables.text;
    let locations: String = locations.iter().map(|location| writer.location(location)).collect();
    let Writer { mut caveats, pages, .. } = writer;
    let mut said = BTreeSet::new();
    caveats.retain(|caveat| said.insert(caveat.clone()));
    caveats.extend([
        "nginx sends no X-RateLimit headers and doesn't know the true wait. Unless the policy sets \
         one, Retry-After is the time that one token takes in nginx."
            .into(),
        "nginx gives every request a cost of 1, counts time in milliseconds, and shares no state \
         between servers."
            .into(),
    ]);
    let Addresses { listen, service } = addresses;
    let text = format!(
        "{}#
# Include this file in the http block of nginx 1.18 or later, as conf.d/ratelab.conf, and set the
# listen and upstream addresses. nginx's burst counts the requests after the first. A location
# with a limit_req of its own inherits none, and one that answers with return isn't limited.
{maps}{zones}
upstream ratelab_service {{
    server {service};
}}

server {{
    listen {listen};
    proxy_set_header Host $host;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
{locations}{}}}
",
        preamble("#", "A rate-limiting policy for nginx, exported by Ratelab.", &caveats),
        pages.iter().zip(1..).map(|(page, number)| page.location(number)).collect::<String>(),
    );
    Export { file_name: "ratelab.conf", caveats, text }
}

struct Writer<'a> {
    policy: &'a Policy,
    caveats: Vec<String>,
    /// By limit: the directive that applies it, unless it is left out.
    uses: Vec<Option<String>>,
    variables: Variables,
    /// By a zone's first limit, the variables that guard its key, and their values.
    zones: BTreeMap<usize, Vec<(String, String)>>,
    pages: Vec<RefusalPage>,
}

impl Writer<'_> {
    fn limits_of(&self, route: Option<usize>) -> std::ops::Range<usize> {
        route.map_or(self.policy.default_route().limits(), |route| {
            self.policy.routes()[route].limits.clone()
        })
    }

    /// By limit, where its route shares a location: the variable that tells the route, and its value.
    fn route_checks(&mut self, locations: &[Location]) -> Vec<Option<(String, String)>> {
        let sharing = locations.iter().filter(|location| location.routes.len() > 1);
        let shared = BTreeSet::from_iter(sharing.flat_map(|location| location.routes.clone()));
        let mut checks = vec![None; self.policy.limits().len()];
        if !shared.is_empty() {
            let order = self
                .policy
                .routes_by_precedence()
                .iter()
                .copied()
                .filter(|route| shared.contains(&Some(*route)));
            let variable = self.variables.route(self.policy, &Vec::from_iter(order));
            for route in shared {
                checks[self.limits_of(route)].fill(Some((
                    variable.clone(),
                    route.map_or("default".into(), |route| route.to_string()),
                )));
            }
            let caveat = "nginx picks a location by the path alone. Where a route has a method, each method \
                          is limited as the policy says, but all get that route's response.";
            self.caveats.push(caveat.into());
        }
        checks
    }

    /// `route` is the check that a request is on the limit's route, where its location doesn't tell.
    fn zone(&mut self, number: usize, route: Option<(String, String)>) -> String {
        let (limit, scope) = (&self.policy.limits()[number], self.policy.scope(number));
        if let Some(unit) = &limit.unit {
            self.caveats.push(format!(
                "{} is left out: it counts {unit}, and nginx counts only requests.",
                label(limit)
            ));
            self.uses.push(None);
            return String::new();
        }
        let conditions = [(self.policy.exempt(), "0"), (&scope.when, "1"), (&scope.unless, "0")];
        let conditions = conditions.into_iter().filter(|(conditions, _)| !conditions.is_empty());
        let needs = Vec::from_iter(
            conditions
                .map(|(it, value)| (self.variables.conditions(it), value.into()))
                .chain(route),
        );
        // nginx refuses to reload a zone under another key.
        let by = limit.key.id().replace('+', "_") + if needs.is_empty() { "" } else { "_if" };
        let first = self.policy.zone_of(number);
        let is_shared = *self.zones.entry(first).or_insert_with(|| needs.clone()) == needs;
        if !is_shared {
            self.caveats.push(format!(
                "{} gets a zone of its own, as its conditions differ from the rest of its zone's.",
                label(limit)
            ));
        }
        let name = format!(
            "ratelab_{}_by_{by}",
            identifier(&self.policy.limits()[if is_shared { first } else { number }])
        );
        let (directive, rate) = if let Some(places) = limit.concurrency() {
            if places > MOST_CONNECTIONS {
                self.caveats.push(format!(
                    "{} is exported as {MOST_CONNECTIONS}, the most that limit_conn takes.",
                    label(limit)
                ));
            }
            self.uses
                .push(Some(format!("limit_conn {name}_conn {};", places.min(MOST_CONNECTIONS))));
            ("limit_conn_zone", None)
        } else {
            let Some(real) = limit.in_limiter(&nginx::LIMITER).ok().and_then(|limit| limit.real)
            else {
                self.caveats
                    .push(format!("{} is left out: nginx has no rate near it.", label(limit)));
                self.uses.push(None);
                return String::new();
            };
            if limit.real.as_ref() != Some(&real) {
                self.note_differences(limit);
            }
            self.uses.push(real.code(limit.key, &name).lines().last().map(String::from));
            ("limit_req_zone", Some(real.values.shown("rate")))
        };
        if is_shared && first != number {
            return String::new();
        }
        let mut key: String = match limit.key {
            Key::Client | Key::Ip => "$binary_remote_addr".into(),
            Key::Endpoint => "$uri".into(),
            Key::UserEndpoint => "\"$ratelab_user $uri\"".into(),
            Key::Global => "everyone".into(),
            Key::ApiKey | Key::User | Key::Tenant => format!("$ratelab_{}", limit.key.id()),
        };
        if !needs.is_empty() {
            let guarded = format!("$ratelab_key_{}", checksum(&name));
            self.variables.guarded(&guarded, &key, &needs);
            key = guarded;
        }
        let size = if limit.key == Key::Global { "1m" } else { "10m" };
        format!(
            "\n{}{directive} {key} zone={name}{};\n",
            wrapped("#", "#", &described(self.policy, number)),
            // nginx refuses to reload a zone for another module, so the two kinds differ in name.
            rate.map_or(format!("_conn:{size}"), |rate| format!(":{size} rate={rate}")),
        )
    }

    /// Says where nginx's nearest options differ from a limit.
    fn note_differences(&mut self, limit: &Limit) {
        let bucket = Bucket::of(limit, &mut self.caveats);
        let (rate, credit) = (bucket.rate, bucket.rate.tokens_in(bucket.max_wait).whole());
        if rate.drops_in(bucket.max_wait) != rate.drops(credit) {
            self.caveats.push(format!(
                "{} may wait {}, but nginx queues whole requests: here {credit}, which take {}.",
                label(limit),
                bucket.max_wait,
                rate.time_for(credit),
            ));
        }
        if rate.drops_in(Span::from_millis(1)) > rate.drops(bucket.size + credit) {
            self.caveats.push(format!(
                "{} is {rate}, but nginx refills once a millisecond, so with this burst it passes at \
                 most {} a second. Raise the burst.",
                label(limit),
                grouped((bucket.size + credit) * 1000),
            ));
        }
        let (count, period) = whole_rate(&limit.wanted());
        if period == Span::SECOND {
            return;
        }
        let (exported, minute) = (rate.drops(count), rate.drops_in(Span::from_seconds(60)));
        let interval = token_time(limit);
        if exported != minute {
            self.caveats.push(format!(
                "{} is {rate}, but nginx takes only whole r/s or r/m. It is exported as {count}r/m, \
                 which allows {} times as many.",
                label(limit),
                decimal(exported as u128, minute as u128, if exported > 2 * minute { 1 } else { 4 }),
            ));
        } else if count * 1000 % 60 != 0 {
            self.caveats.push(format!(
                "{} is {count}r/m, which nginx cuts to thousandths of a request a second. It is a \
                 little slower: about one every {interval}.",
                label(limit),
            ));
        }
    }

    /// nginx doesn't limit an empty key, so a request without the header counts by its address.
    fn maps(&mut self) -> String {
        if self.policy.reads(Key::Client)
            || self.policy.reads(Key::Ip)
            || self.policy.asks(RequestField::Ip)
        {
            self.caveats.push(
                "A client is its address. Behind a proxy or a load balancer, set set_real_ip_from \
                 and real_ip_header, or everyone shares one bucket."
                    .into(),
            );
        }
        let mut maps = String::new();
        for (field, header) in HEADERS {
            let (id, variable) = (field.id(), header_variable(header));
            if self.policy.asks(field) {
                self.caveats.push(format!(
                    "Conditions read the {id} from the {header} header. A client can send any value, \
                     and so pick its own limit: have it set or checked before it gets here."
                ));
            }
            if !id.parse().is_ok_and(|key| self.policy.reads(key)) {
                continue;
            }
            self.caveats.push(format!(
                "The key {id} is read from the {header} header, or is the address where that is \
                 missing. A client can send any value, so have it checked before it gets here."
            ));
            maps += &format!(
                "\nmap {variable} $ratelab_{id} {{\n    \"\"      \"address $remote_addr\";\n    \
                 default \"header {variable}\";\n}}\n"
            );
        }
        if self.variables.left_out {
            self.caveats.push(format!(
                "A condition's value of over {LONGEST_PARAMETER} bytes is left out."
            ));
        }
        maps
    }

    fn location(&mut self, Location { head, routes }: &Location) -> String {
        // Its own route's limits go last, so that it sends their response.
        let own = Vec::from_iter(routes.iter().rev().flat_map(|&route| self.limits_of(route)));
        let met =
            (0..self.policy.layers().len()).chain(own).filter(|&limit| self.uses[limit].is_some());
        let lines: String = self
            .directives(met.collect())
            .into_iter()
            .map(|line| format!("        {line}\n"))
            .collect();
        format!("\n    location {head} {{\n{lines}    }}\n")
    }

    fn directives(&mut self, met: Vec<usize>) -> Vec<String> {
        let limits = self.policy.limits();
        let (enforced, dry): (Vec<_>, Vec<_>) =
            met.into_iter().partition(|&limit| limits[limit].enforce);
        let applied = if enforced.is_empty() { &dry } else { &enforced };
        let mut lines: Vec<_> =
            applied.iter().filter_map(|&limit| self.uses[limit].clone()).collect();
        let module = |&limit: &usize| {
            if limits[limit].concurrency().is_some() { "limit_conn" } else { "limit_req" }
        };
        let modules = BTreeSet::from_iter(applied.iter().map(module));
        if modules.len() > 1 {
            let caveat = "nginx checks limit_req before limit_conn, so a request that limit_conn refuses has \
                          still been charged to the rate, and one that is delayed holds no place until it goes on.";
            self.caveats.push(caveat.into());
        }
        if let Some(&last) = enforced.last() {
            self.caveats.extend(dry.iter().map(|&limit| {
                let problem = "is a dry run, and is left out wherever an enforced limit applies: \
                               nginx can only dry-run all the limits of a location.";
                format!("{} {problem}", label(&limits[limit]))
            }));
            let refusal = |limit: usize| (limits[limit].reply.status, &limits[limit].reply.body);
            let overruled = enforced.iter().filter(|&&limit| refusal(limit) != refusal(last));
            self.caveats.extend(overruled.map(|&limit| {
                let problem = "doesn't always send its own status and body: nginx has one response \
                               for each location, here that of its last limit.";
                format!("{} {problem}", label(&limits[limit]))
            }));
            let wait = enforced.iter().map(|&limit| token_time(&limits[limit])).max();
            let page = RefusalPage::new(&limits[last], wait.unwrap_or_default(), &mut self.caveats);
            let status = Some(page.status).filter(|status| !OWN_STATUSES.contains(status));
            let status = status.unwrap_or(ResponseSettings::default().status);
            let number = self.pages.iter().position(|known| *known == page).unwrap_or_else(|| {
                self.pages.push(page);
                self.pages.len() - 1
            });
            lines.extend(modules.iter().map(|module| format!("{module}_status {status};")));
            lines.push(format!("error_page {status} = @ratelab_refused_{};", number + 1));
        } else if !dry.is_empty() {
            lines.extend(modules.iter().map(|module| format!("{module}_dry_run on;")));
            if dry.len() > 1 {
                let caveat = "Dry runs in one location affect each other: what one would refuse, \
                              nginx charges to none.";
                self.caveats.push(caveat.into());
            }
        }
        lines.push("proxy_pass http://ratelab_service;".into());
        lines
    }
}
