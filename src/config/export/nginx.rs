//! A policy as nginx `limit_req` configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{Ipv4Addr, SocketAddr};

use super::{Bucket, Export, identifier, label, preamble, wrapped};
use crate::limiter::Span;
use crate::limiter::number::{decimal, grouped};
use crate::policy::{Key, Limit, LimitRole, LimitStatus, Policy, ResponseSettings, Route};

/// Before 1.23.4, nginx keeps a location's length in one byte.
const LONGEST_PATH: usize = 254;
/// nginx reads its configuration through a buffer of 4,096 bytes.
const LONGEST_BODY: usize = 4000;
/// Unfit for `limit_req_status`: with these nginx skips the error page, or sends it for faults of
/// its own too, such as a service that is down.
const OWN_STATUSES: [u16; 7] = [408, 413, 444, 499, 500, 502, 504];

/// The request header that stands for each key that nginx can't know by itself.
const HEADERS: [(Key, &str); 3] =
    [(Key::ApiKey, "X-API-Key"), (Key::User, "X-User-Id"), (Key::Tenant, "X-Tenant-Id")];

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
    let mut writer = Writer { policy, caveats: Vec::new(), uses: Vec::new(), pages: Vec::new() };
    let zones: String = (0..policy.limits().len()).map(|limit| writer.zone(limit)).collect();
    let maps = writer.maps();
    let locations = writer.locations();
    let Writer { mut caveats, pages, .. } = writer;
    let mut said = BTreeSet::new();
    caveats.retain(|caveat| said.insert(caveat.clone()));
    caveats.extend([
        "nginx sends no X-RateLimit headers and doesn't know the true wait. Unless the policy sets \
         one, Retry-After is the time that one token takes in nginx."
            .into(),
        "nginx gives every request a cost of 1, counts time in milliseconds, and shares no state \
         between servers. It decodes a path and merges its slashes before it matches a route."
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
    /// By limit: the directive that applies it.
    uses: Vec<String>,
    pages: Vec<Page>,
}

/// What a refused request is sent.
#[derive(PartialEq)]
struct Page {
    status: u16,
    retry_after: u64,
    /// Quoted for nginx.
    body: String,
}

impl Writer<'_> {
    fn zone(&mut self, number: usize) -> String {
        let limit = &self.policy.limits()[number];
        let bucket = Bucket::of(limit, &mut self.caveats);
        // nginx refuses to reload a zone under another key.
        let name = format!("ratelab_{}_by_{}", identifier(limit), limit.key.id().replace('+', "_"));

        let credit = bucket.rate.tokens_in(bucket.max_wait).whole();
        if bucket.rate.drops_in(bucket.max_wait) != bucket.rate.drops(credit) {
            self.caveats.push(format!(
                "{} may wait {}, but nginx queues whole requests: here {credit}, which take {}.",
                label(limit),
                bucket.max_wait,
                bucket.rate.time_for(credit),
            ));
        }
        let burst = bucket.size + credit - 1;
        if bucket.rate.drops_in(Span::from_millis(1)) > bucket.rate.drops(burst + 1) {
            self.caveats.push(format!(
                "{} is {}, but nginx refills once a millisecond, so with this burst it passes at \
                 most {} a second. Raise the burst.",
                label(limit),
                bucket.rate,
                grouped((burst + 1) * 1000),
            ));
        }
        let undelayed = if bucket.queues { 0 } else { bucket.size - 1 };
        self.uses.push(match (burst, undelayed) {
            (0, _) => format!("limit_req zone={name};"),
            (_, 0) => format!("limit_req zone={name} burst={burst};"),
            _ if undelayed == burst => format!("limit_req zone={name} burst={burst} nodelay;"),
            _ => format!("limit_req zone={name} burst={burst} delay={undelayed};"),
        });

        let key = match limit.key {
            Key::Client | Key::Ip => "$binary_remote_addr".into(),
            Key::Endpoint => "$uri".into(),
            Key::UserEndpoint => "\"$ratelab_user $uri\"".into(),
            Key::Global => "everyone".into(),
            Key::ApiKey | Key::User | Key::Tenant => format!("$ratelab_{}", limit.key.id()),
        };
        let size = if limit.key == Key::Global { "1m" } else { "10m" };
        format!(
            "\n{}limit_req_zone {key} zone={name}:{size} rate={};\n",
            wrapped("#", "#", &format!("{}: {}.", label(limit), limit.in_words())),
            self.rate(limit),
        )
    }

    fn rate(&mut self, limit: &Limit) -> String {
        let rate = limit.rate();
        let (count, seconds) = whole_rate(limit);
        if seconds == 1 {
            return format!("{count}r/s");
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
        format!("{count}r/m")
    }

    /// nginx doesn't limit an empty key, so a request without the header counts by its address.
    fn maps(&mut self) -> String {
        if self.policy.reads(Key::Client) || self.policy.reads(Key::Ip) {
            self.caveats.push(
                "A client is its address. Behind a proxy or a load balancer, set set_real_ip_from \
                 and real_ip_header, or everyone shares one bucket."
                    .into(),
            );
        }
        let mut maps = String::new();
        for (key, header) in HEADERS.into_iter().filter(|(key, _)| self.policy.reads(*key)) {
            let (id, variable) = (key.id(), header.to_ascii_lowercase().replace('-', "_"));
            self.caveats.push(format!(
                "The key {id} is read from the {header} header, or is the address where that is \
                 missing. A client can send any value, so have it checked before it gets here."
            ));
            maps += &format!(
                "\nmap $http_{variable} $ratelab_{id} {{\n    \"\"      \"address $remote_addr\";\n    \
                 default \"header $http_{variable}\";\n}}\n"
            );
        }
        maps
    }

    /// A route is an exact location and a prefix that ends in a slash, so that it ends at a segment.
    fn locations(&mut self) -> String {
        let policy = self.policy;
        let mut places = BTreeMap::from([(("/".to_owned(), ""), policy.route("/"))]);
        for limit in policy.limits().iter().filter(|limit| limit.role == LimitRole::Route) {
            let path = &limit.name;
            if path.len() > LONGEST_PATH {
                let problem = format!("is left out: its path is over {LONGEST_PATH} bytes long.");
                self.caveats.push(format!("{} {problem}", label(limit)));
                continue;
            }
            if ["%", "#", "//", "/./", "/../"].iter().any(|part| path.contains(part)) {
                let problem =
                    "is compared with the decoded, tidied path, so check that it can match.";
                self.caveats.push(format!("{} {problem}", label(limit)));
            }
            let stem = path.trim_suffix('/');
            // Without the exact location, nginx would redirect the stem to the prefix.
            for (path, modifier) in [(stem.to_owned(), "= "), (format!("{stem}/"), "")] {
                let route = policy.route(&path);
                places.extend((!path.is_empty()).then_some(((path, modifier), route)));
            }
        }
        let blocks = places.into_iter().map(|((path, modifier), route)| {
            let lines = self.directives(route).into_iter();
            let lines: String = lines.map(|line| format!("        {line}\n")).collect();
            format!("\n    location {modifier}{} {{\n{lines}    }}\n", quoted(&path))
        });
        blocks.collect()
    }

    fn directives(&mut self, route: Route) -> Vec<String> {
        let limits = self.policy.limits();
        let (enforced, dry): (Vec<_>, Vec<_>) =
            self.policy.chain(route).partition(|&limit| limits[limit].enforce);
        let applied = if enforced.is_empty() { &dry } else { &enforced };
        let mut lines: Vec<_> = applied.iter().map(|&limit| self.uses[limit].clone()).collect();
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
            let page = self.page(&limits[last], wait.unwrap_or_default());
            let status = Some(page.status).filter(|status| !OWN_STATUSES.contains(status));
            let status = status.unwrap_or(ResponseSettings::default().status);
            let number = self.pages.iter().position(|known| *known == page).unwrap_or_else(|| {
                self.pages.push(page);
                self.pages.len() - 1
            });
            lines.push(format!("limit_req_status {status};"));
            lines.push(format!("error_page {status} = @ratelab_refused_{};", number + 1));
        } else if !dry.is_empty() {
            lines.push("limit_req_dry_run on;".into());
            if dry.len() > 1 {
                let caveat = "Dry runs in one location affect each other: what one would refuse, \
                              nginx charges to none.";
                self.caveats.push(caveat.into());
            }
        }
        lines.push("proxy_pass http://ratelab_service;".into());
        lines
    }

    fn page(&mut self, limit: &Limit, wait: Span) -> Page {
        let status = LimitStatus {
            refused: true,
            capacity: 0,
            remaining: 0,
            full_after: wait,
            retry_after: Some(wait),
        };
        let reply = &limit.reply;
        let mut body = reply.body.as_deref().map(inline);
        if body.take_if(|body| body.len() > LONGEST_BODY).is_some() {
            let problem =
                "has a body that is too long for nginx's return, and sends the usual one.";
            self.caveats.push(format!("{} {problem}", label(limit)));
        }
        let usual =
            || ResponseSettings { body: None, ..reply.clone() }.response(&status, Vec::new());
        Page {
            status: reply.status,
            retry_after: reply.retry_after_seconds(Some(wait)).unwrap_or_default(),
            body: body.unwrap_or_else(|| inline(&usual().body)),
        }
    }
}

/// The nearest rate that nginx can take: whole requests, in 1 or in 60 seconds.
fn whole_rate(limit: &Limit) -> (u64, u64) {
    let (rate, token) = (limit.rate(), limit.rate().drops(1));
    let [second, minute] = [1, 60].map(|seconds| rate.drops_in(Span::from_seconds(seconds)));
    match second % token {
        0 => ((second / token) as u64, 1),
        _ => (((minute + token / 2) / token).max(1) as u64, 60),
    }
}

/// How long a token takes in nginx, which cuts its rate to thousandths of a request a second.
fn token_time(limit: &Limit) -> Span {
    let (count, seconds) = whole_rate(limit);
    Span::from_millis(1_000_000u64.div_ceil(count * 1000 / seconds))
}

/// JSON as one parameter. Of a body that is too long, only enough is read to show that.
fn inline(json: &str) -> String {
    let letters = json.lines().flat_map(|line| line.trim_start().chars());
    // A dollar sign would start a variable. In JSON it is always inside a string.
    quoted(&letters.take(LONGEST_BODY).collect::<String>().replace('$', "\\u0024"))
}

impl Page {
    fn location(&self, number: usize) -> String {
        let Self { status, retry_after, body } = self;
        format!(
            "
    location @ratelab_refused_{number} {{
        types {{ }}
        default_type application/json;
        add_header Retry-After {retry_after} always;
        return {status} {body};
    }}
"
        )
    }
}

/// One parameter, whatever `text` holds. Single quotes leave JSON readable.
fn quoted(text: &str) -> String {
    let quote = if text.contains('"') { "'" } else { "\"" };
    format!("{quote}{}{quote}", text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")))
}
