//! nginx configuration: a whole file, what `nginx -T` prints, or a snippet.

mod keys;
mod locations;
mod lookups;
mod syntax;
mod variables;

use std::collections::BTreeMap;

use self::keys::ScopedKey;
use self::locations::{LocationBlock, LocationKind};
use self::syntax::Directive;
use super::output::{ConvertedLimit, ConvertedPart, Notes};
use crate::config::Error;
use crate::limiter::Invalid;
use crate::policy::real::OptionTexts;
use crate::policy::{Expression, check_zone};

const MOST_LOCATIONS: usize = 5000;
/// Files that come with nginx or Certbot, and hold no limits.
const HARMLESS: [&str; 7] = [
    "mime.types",
    "_params",
    "fastcgi.conf",
    "fastcgi-php.conf",
    "modules-enabled/",
    "/modules/",
    "options-ssl-nginx.conf",
];
/// The starts of directives that bear on limits, and what is said of each.
const UNREAD: [(&str, &str); 6] = [
    ("limit_rate", "limits bytes, and is not carried over"),
    ("real_ip_header", "changes the client’s address. In Replay, pick the same one"),
    ("merge_slashes off", "is not carried over: repeated slashes are merged here"),
    ("rewrite ", "is not carried over: a request is limited here by the path that it came with"),
    (
        "if ",
        "is not carried over: a request that it answers or rewrites is limited here like any other",
    ),
    ("access_by_lua", "is not carried over, nor any limit in it"),
];

/// Given text in lower case.
pub fn is_configuration(text: &str) -> bool {
    text.split(['\n', ';', '{'])
        .map(str::trim)
        .any(|start| start.starts_with("limit_req") || start.starts_with("limit_conn"))
        || text.lines().map(str::trim).any(|line| {
            line.ends_with('{')
                && ["server", "http", "events", "location"]
                    .contains(&line.split([' ', '\t', '{']).next().unwrap_or(""))
        })
}

pub fn read(text: &str, notes: &mut Notes) -> Result<Vec<ConvertedPart>, Error> {
    // What stands outside `http` in a snippet, or after it in a dump, belongs inside.
    let inside = |outer: Directive| if outer.name == "http" { outer.block } else { vec![outer] };
    let block = syntax::parse(text)?
        .into_iter()
        .filter(|outer| !["stream", "mail"].contains(&outer.name.as_str()))
        .flat_map(inside)
        .collect();
    let http = Directive { line: 1, block, ..Directive::default() };
    let variables = http.block.iter().filter(|it| it.name == "map" || it.name == "geo");
    let variables =
        BTreeMap::from_iter(variables.filter_map(|it| {
            Some((it.arguments.last()?.trim_prefix('$').to_ascii_lowercase(), it))
        }));
    let mut reader = Reader {
        zones: BTreeMap::new(),
        keys: BTreeMap::new(),
        variables,
        notes: Notes::default(),
        locations: 0,
    };
    for zone in http.all("limit_req_zone") {
        let name = zone.parameter("zone").ok_or_else(|| zone.error("needs zone=NAME:SIZE"))?;
        zone.parameter("rate").filter(|_| zone.arguments.len() <= 4).ok_or_else(|| {
            zone.error("needs a key, a zone and a rate like rate=10r/s, and then a ;")
        })?;
        reader.zones.insert(name.split(':').next().unwrap_or(name), zone);
    }
    for zone in http.all("limit_conn_zone") {
        let name = zone.parameter("zone").filter(|_| zone.arguments.len() == 2);
        let name =
            name.ok_or_else(|| zone.error("needs a key and zone=NAME:SIZE, and then a ;"))?;
        reader.zones.insert(name.split(':').next().unwrap_or(name), zone);
    }
    let mut servers =
        Vec::from_iter(http.all("server").filter(|server| server.arguments.is_empty()));
    let outer = if servers.is_empty() {
        Inherited::default()
    } else {
        Inherited::default().within(&http, notes)
    };
    if servers.is_empty() || http.all("location").next().is_some() {
        servers.push(&http);
    }
    let parts = servers
        .into_iter()
        .map(|server| reader.server(server, &outer))
        .collect::<Result<Vec<_>, _>>()?;
    for (name, zone) in reader.zones.iter().filter(|(name, _)| !reader.keys.contains_key(*name)) {
        notes.quote(
            zone.line,
            name,
            &format!("is a zone that no {} here uses", zone.name.trim_suffix("_zone")),
        );
    }
    Ok(parts)
}

/// The directives that a block has from those around it, unless it has its own.
#[derive(Clone, Default)]
struct Inherited<'a> {
    /// In the order of [`MODULES`].
    modules: [ModuleSettings<'a>; 2],
    error_pages: Vec<&'a Directive>,
}

/// The directives that set a limit, in the order in which nginx applies them.
const MODULES: [&str; 2] = ["limit_req", "limit_conn"];

#[derive(Clone, Default)]
struct ModuleSettings<'a> {
    limits: Vec<&'a Directive>,
    status: Option<&'a Directive>,
    dry_run: Option<&'a Directive>,
}

impl<'a> Inherited<'a> {
    fn within(&self, block: &'a Directive, notes: &mut Notes) -> Self {
        for inner in &block.block {
            let text = inner.text();
            if let Some((_, problem)) = UNREAD.iter().find(|(start, _)| text.starts_with(start)) {
                notes.quote(inner.line, &text, problem);
            } else if inner.name == "include" && !HARMLESS.iter().any(|name| text.contains(name)) {
                notes.quote(
                    inner.line,
                    &text,
                    "may hide limits. Paste that file in its place, or all that nginx -T prints",
                );
            } else if let Some(rest) =
                MODULES.iter().find_map(|module| inner.name.strip_prefix(module))
                && !["", "_zone", "_status", "_dry_run", "_log_level"].contains(&rest)
            {
                notes.quote(inner.line, &inner.name, "is not a directive of nginx");
            } else if inner.arguments.iter().any(|argument| argument.starts_with("limit_req"))
                && inner.name != "location"
            {
                notes.quote(
                    inner.line,
                    &text,
                    "runs on into a limit_req, which is not carried over. A ; may be missing",
                );
            }
        }
        let own = |name: &'static str, outer: &Vec<&'a Directive>| {
            Some(Vec::from_iter(block.all(name)))
                .filter(|own| !own.is_empty())
                .unwrap_or_else(|| outer.clone())
        };
        let module = |place: usize| {
            let (name, outer) = (MODULES[place], &self.modules[place]);
            let last =
                |ending| block.block.iter().rfind(|it| it.name.strip_prefix(name) == Some(ending));
            ModuleSettings {
                limits: own(name, &outer.limits),
                status: last("_status").or(outer.status),
                dry_run: last("_dry_run").or(outer.dry_run),
            }
        };
        Self { modules: [0, 1].map(module), error_pages: own("error_page", &self.error_pages) }
    }

    /// The status that a client gets, after any error page of `server`.
    fn status(&self, module: &ModuleSettings, server: &Directive) -> Result<u16, Error> {
        let code = |text: &str| text.parse().ok().filter(|code| (400..600).contains(code));
        let status = module.status.map_or(Ok(503), |it| {
            code(it.argument(0)).ok_or_else(|| it.error("must be from 400 to 599"))
        })?;
        let shown = self
            .error_pages
            .iter()
            .find(|page| page.arguments.contains(&status.to_string()))
            .and_then(|page| {
                let named = || {
                    server
                        .all("location")
                        .find(|it| it.arguments.last() == page.arguments.last())?
                        .all("return")
                        .next()
                };
                code(page.arguments.iter().find_map(|it| it.strip_prefix('=')).and_then(|own| {
                    if own.is_empty() { Some(named()?.argument(0)) } else { Some(own) }
                })?)
            });
        Ok(shown.unwrap_or(status))
    }
}

/// The zone that a `limit_req` or a `limit_conn` names, and the latter's number.
fn zone_and_places(directive: &Directive) -> Result<(&str, Option<u16>), Error> {
    if directive.name == "limit_conn" {
        let places = directive
            .argument(1)
            .parse()
            .ok()
            .filter(|&places| places > 0 && directive.arguments.len() == 2);
        let places = places.ok_or_else(|| {
            directive.error("needs a zone and a number from 1 to 65535, and then a ;")
        })?;
        return Ok((directive.argument(0), Some(places)));
    }
    let is_known = |it: &&String| {
        *it == "nodelay" || ["zone=", "burst=", "delay="].iter().any(|name| it.starts_with(name))
    };
    if let Some(stranger) = directive.arguments.iter().find(|it| !is_known(it)) {
        let problem = "is not one of zone=, burst=, delay= and nodelay. A ; may be missing";
        return Err(directive.error(&Invalid::value(stranger, problem).message));
    }
    Ok((directive.parameter("zone").ok_or_else(|| directive.error("needs zone=NAME"))?, None))
}

struct Reader<'a> {
    zones: BTreeMap<&'a str, &'a Directive>,
    variables: BTreeMap<String, &'a Directive>,
    /// Those of the zones that are used, with their notes.
    keys: BTreeMap<&'a str, (Vec<ScopedKey>, Notes)>,
    notes: Notes,
    locations: usize,
}

impl<'a> Reader<'a> {
    fn server(
        &mut self,
        server: &'a Directive,
        outer: &Inherited<'a>,
    ) -> Result<ConvertedPart, Error> {
        let names = [("server_name", ""), ("listen", "listen ")].into_iter();
        let name = names
            .filter_map(|(name, start)| {
                Some(format!("{start}{}", server.all(name).next()?.argument(0)))
            })
            .find(|name| !["", "_"].contains(&name.as_str()));
        let mut part = ConvertedPart::new(name.as_deref().unwrap_or("server"), server.line);
        let mut block = self.block(server, server, outer)?;
        // A server's return answers before any location is picked.
        if server.all("return").next().is_some() {
            block.inner.clear();
        }
        part.notes = std::mem::take(&mut self.notes);
        locations::convert(&block, &mut part);
        Ok(part)
    }

    fn block(
        &mut self,
        block: &'a Directive,
        server: &'a Directive,
        outer: &Inherited<'a>,
    ) -> Result<LocationBlock, Error> {
        self.locations += 1;
        if self.locations > MOST_LOCATIONS {
            return Err(block.error(&format!(
                "this one is above the limit of {MOST_LOCATIONS} servers and locations"
            )));
        }
        let own = outer.within(block, &mut self.notes);
        let mut limits = Vec::new();
        for module in &own.modules {
            limits.extend(self.limits(&own, module, server)?);
        }
        if let [Some(_), Some(connections)] =
            own.modules.each_ref().map(|module| module.limits.first())
        {
            self.notes.add(connections.line, "in nginx, a request that limit_conn refuses has been charged to limit_req. Here it is charged to neither");
        }
        // These answer in a phase before limit_req's.
        if block.block.iter().any(|it| it.name == "return" || it.name == "internal") {
            limits.clear();
        } else if let Some(files) = block
            .all("try_files")
            .next()
            .filter(|it| limits.is_empty() && !it.arguments.iter().any(|it| it.starts_with('=')))
        {
            self.notes.add(files.line, "try_files may send a request on to a location with a limit, and that is not carried over");
        }
        let mut inner = Vec::new();
        for location in block.all("location") {
            let Some((kind, pattern)) = self.pattern(location)? else { continue };
            let passes_on = location.block.iter().any(|it| it.name.ends_with("_pass"));
            let stem = pattern
                .strip_suffix('/')
                .filter(|stem| passes_on && !stem.is_empty() && kind != LocationKind::Expression);
            if let Some(stem) = stem.filter(|&stem| {
                block.all("location").all(|other| {
                    other.arguments.last().is_none_or(|path| path.trim_prefix('=') != stem)
                })
            }) {
                let comment = format!("nginx redirects this to {pattern}, and doesn't limit it");
                inner.push(LocationBlock {
                    kind: LocationKind::Exact,
                    pattern: stem.into(),
                    line: location.line,
                    comment,
                    limits: Vec::new(),
                    inner: Vec::new(),
                });
            }
            inner.push(LocationBlock { kind, pattern, ..self.block(location, server, &own)? });
        }
        let comment = format!("Line {}: {}", block.line, block.text());
        Ok(LocationBlock {
            kind: LocationKind::Prefix,
            pattern: String::new(),
            line: block.line,
            comment,
            limits,
            inner,
        })
    }

    /// `None` for a location that no path is matched with here.
    fn pattern(&mut self, location: &Directive) -> Result<Option<(LocationKind, String)>, Error> {
        let (modifier, path) = match &location.arguments[..] {
            [modifier, path] => (modifier.as_str(), path.as_str()),
            [path] => ["=", "~*", "~", "^~"]
                .into_iter()
                .find_map(|modifier| Some((modifier, path.strip_prefix(modifier)?)))
                .unwrap_or(("", path)),
            _ => return Err(location.error("needs a path, with at most a modifier before it")),
        };
        let kind = match modifier {
            "" if path.starts_with('@') => {
                let own = location.all("limit_req").chain(location.all("limit_conn")).next();
                own.inspect(|it| {
                    self.notes.quote(
                        it.line,
                        path,
                        "is reached only from another location, so its limit is not carried over",
                    )
                });
                return Ok(None);
            }
            "" => LocationKind::Prefix,
            "=" => LocationKind::Exact,
            "^~" => LocationKind::FinalPrefix,
            "~" | "~*" => {
                let marked = format!("{modifier} {path}");
                let fault = Expression::read(&marked).and_then(Result::err);
                fault.iter().for_each(|_| self.notes.quote(location.line, path, "is an expression that Ratelab can’t use, such as one that looks ahead. Its location is left out"));
                return Ok(fault.is_none().then_some((LocationKind::Expression, marked)));
            }
            _ => {
                return Err(location
                    .error(&Invalid::value(modifier, "is not one of =, ^~, ~ and ~*").message));
            }
        };
        Ok(Some((kind, path.into())))
    }

    fn limits(
        &mut self,
        own: &Inherited<'a>,
        module: &ModuleSettings<'a>,
        server: &Directive,
    ) -> Result<Vec<ConvertedLimit>, Error> {
        let (mut limits, enforce) = (
            Vec::new(),
            module.dry_run.is_none_or(|it| !it.argument(0).eq_ignore_ascii_case("on")),
        );
        if let Some(dry_run) = module.dry_run.filter(|_| !enforce && module.limits.len() > 1) {
            self.notes.add(dry_run.line, "in nginx, what one dry run would refuse is charged to none of them. Here each counts by itself");
        }
        for &directive in module.limits.iter().take(100) {
            let (name, places) = zone_and_places(directive)?;
            let Some((&name, &zone)) = self
                .zones
                .get_key_value(name)
                .filter(|(_, zone)| zone.name.starts_with(&directive.name))
            else {
                let problem = format!(
                    "is a zone whose {}_zone is not here, so its limit is left out",
                    directive.name
                );
                self.notes.quote(directive.line, name, &problem);
                continue;
            };
            let (keys, notes) = self.keys.entry(name).or_insert_with(|| {
                let mut notes = Notes::default();
                (keys::of_zone(zone, &self.variables, &mut notes), notes)
            });
            self.notes.extend(notes);
            // A number may be put after it.
            let is_plain = name.len() < 190 && check_zone(name).is_ok();
            for ScopedKey { key, number, when, unless } in keys.clone() {
                let name = if is_plain { name.into() } else { format!("line-{}", zone.line) };
                let nodelay = directive.arguments.iter().any(|it| it == "nodelay");
                let mut options = OptionTexts(vec![(
                    "zone",
                    if number == 0 { name } else { format!("{name}.{}", number + 1) },
                )]);
                let limit = if let Some(places) = places {
                    options.0.insert(0, ("concurrency", places.to_string()));
                    ConvertedLimit::of_fields(options, key)
                } else {
                    options.set("rate", zone.parameter("rate").map(String::from));
                    options.set("burst", directive.parameter("burst").map(String::from));
                    options.set("nodelay", nodelay.then(|| "true".into()));
                    options.set(
                        "delay",
                        directive.parameter("delay").filter(|_| !nodelay).map(String::from),
                    );
                    ConvertedLimit::new("nginx", options, key, |name| {
                        if name == "rate" { zone.line } else { directive.line }
                    })?
                };
                limits.push(ConvertedLimit {
                    when,
                    unless,
                    enforce,
                    status: own.status(module, server)?,
                    ..limit
                });
            }
        }
        Ok(limits)
    }
}
