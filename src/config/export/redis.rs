//! A policy as one atomic Redis script.

use super::{Bucket, Export, described, identifier, label, one_line, preamble, wrapped};
use crate::config::conditions_text;
use crate::policy::{Key, LimitRole, Policy, Scope};

const SCRIPT: &str = include_str!("token_bucket.lua");
/// Lua's numbers are doubles, which hold whole numbers exactly up to here.
const EXACT: i128 = 1 << 53;

/// The script, with the policy's limits in it and its usage above it.
pub fn redis_lua(policy: &Policy) -> Export {
    let mut caveats = Vec::new();
    let is_rate = |limit: &usize| policy.limits()[*limit].concurrency().is_none();
    let (rates, others): (Vec<_>, Vec<_>) = (0..policy.limits().len()).partition(is_rate);
    let table: String = rates.iter().map(|&limit| entry(policy, limit, &mut caveats)).collect();
    caveats.extend(others.iter().map(|&limit| {
        format!(
            "{} is left out: it limits concurrency, and the script only rates.",
            label(&policy.limits()[limit])
        )
    }));
    if policy.shares_state() {
        let caveat =
            "Limits of one zone each get a bucket of their own, so together they allow more.";
        caveats.push(caveat.into());
    }
    if !policy.tests().is_empty() {
        let caveat = "The script knows no conditions. The caller leaves out the key of a limit that passes a \
                      request over, and skips the call for one that is exempt. They are listed with the keys.";
        caveats.push(caveat.into());
    }
    caveats.extend([
        "The script only decides, and counts time in microseconds. The caller picks the route, \
         holds a delayed request, sends the status, headers and body, and chooses what to do when \
         Redis is down."
            .into(),
        "On Redis Cluster, the keys of one call must share a slot: write their prefix as a hash \
         tag, like {ratelab}."
            .into(),
    ]);
    let exempt = (!policy.exempt().is_empty())
        .then(|| format!("No call when {}.", conditions_text(policy.exempt())));
    let off = policy.routes().iter().filter(|route| route.limits.is_empty());
    let notes = exempt
        .into_iter()
        .chain(off.map(|route| format!("Route {:?} has no key of its own.", route.name)));
    let keys: String = rates
        .into_iter()
        .map(|limit| key_usage(policy, limit))
        .chain(notes.map(|note| wrapped("--  ", "--    ", &one_line(&note))))
        .collect();
    let routes = policy
        .routes()
        .iter()
        .map(|route| route.limits.clone())
        .chain([policy.default_route().limits()]);
    let last = routes.rev().find(|limits| !limits.is_empty()).unwrap_or_default();
    let costs =
        policy.units().iter().fold(String::from("1"), |costs, unit| format!("{costs},{unit}=100"));
    let example = (0..policy.layers().len()).chain(last).filter(is_rate).map(|limit| {
        let limit = &policy.limits()[limit];
        let value = if limit.key == Key::Global { "all" } else { "abc123" };
        format!("ratelab:limit={}:{value} ", identifier(limit))
    });
    let otherwise = match (policy.default_route().limit(), policy.layers()) {
        (Some(_), _) => ", or else for the default.",
        (None, []) => ". Any other path has no limit: skip the call.",
        (None, _) => ", if there is one.",
    };
    let text = format!(
        "{}--
-- Usage, with Redis 5 or later. Load it once with SCRIPT LOAD and call it with EVALSHA, or try:
--
--   redis-cli --eval ratelab.lua {}, {costs}
--
-- Redis forgets its scripts on a restart or a failover. On a NOSCRIPT error, load it and call again.
--
-- KEYS: a bucket for every layer, in order, and then those of the request's route{otherwise}
-- A route covers the paths below it. Regular expressions come first, in order; then the route with the
-- most segments; then a literal segment before a pattern; then a route with a method.
{keys}--
-- ARGV[1]: the request's cost; 1 if it is left out. Its cost in each unit follows, as in 1,tokens=1200.
-- ARGV[2]: the time in microseconds, for tests. Leave it out, and all nodes share Redis's clock.
--
-- The reply is a list:
--   1  accepted, delayed or rejected
--   2  how long to hold a delayed request, in milliseconds
--   3  how long until a rejected one would pass, in milliseconds; -1 if it never can.
--      Round it up to whole seconds for Retry-After.
--   4  the name of the limit that answers, whose figures follow
--   5  X-RateLimit-Limit
--   6  X-RateLimit-Remaining
--   7  X-RateLimit-Reset, in seconds
--   8  1 if it passed only because a limit is a dry run, or else 0

-- Levels are counted in drops, so that they stay whole: a token is `token` drops, and each
-- microsecond brings `gain`. A bucket holds `size` tokens and lends up to `credit` drops.
local limits = {{
{table}}}

{SCRIPT}",
        preamble("--", "An atomic token bucket for Redis, exported by Ratelab.", &caveats),
        example.collect::<String>(),
    );
    Export { file_name: "ratelab.lua", caveats, text }
}

fn key_usage(policy: &Policy, number: usize) -> String {
    let (limit, Scope { when, unless }) = (&policy.limits()[number], policy.scope(number));
    let conditions =
        [("Only when", when), ("Unless", unless)].into_iter().filter(|(_, it)| !it.is_empty());
    let conditions: String = conditions
        .map(|(word, it)| {
            wrapped("--    ", "--      ", &one_line(&format!("{word} {}", conditions_text(it))))
        })
        .collect();
    let value = match limit.key {
        Key::Global => "all".into(),
        Key::Client => "<address>".into(),
        key => {
            key.parts().iter().map(|part| format!("<{}>", part.id())).collect::<Vec<_>>().join(":")
        }
    };
    let scope = if limit.role == LimitRole::Default { ", for any other path" } else { "" };
    format!(
        "--   ratelab:limit={}:{value}  {}{scope}\n{conditions}",
        identifier(limit),
        label(limit)
    )
}

fn entry(policy: &Policy, number: usize, caveats: &mut Vec<String>) -> String {
    let limit = &policy.limits()[number];
    let Bucket { rate, size, max_wait, queues } = Bucket::of(limit, caveats);
    // The script's drops are the largest in which a token and a microsecond are both whole.
    let mut divisors = (1..=1000).rev().filter(|scale| 1000 % scale == 0);
    let scale = divisors.find(|scale| rate.drops(1) % scale == 0).unwrap_or(1);
    let (token, gain) = (rate.drops(1) / scale, i128::from(rate.drops_per_nano()) * 1000 / scale);
    let credit = rate.drops_in(max_wait) / scale;
    if (2 * token * i128::from(size) + credit).max(gain) > EXACT {
        caveats.push(format!(
            "{} needs more than the 53 bits that Lua's numbers hold, so its level is rounded in \
             the 16th digit.",
            label(limit),
        ));
    }
    format!(
        "{}  ['{}'] = {{ token = {token}, gain = {gain}, size = {size}, credit = {credit}, \
         capacity = {}{}{}{} }},\n",
        wrapped("  --", "  --", &described(policy, number)),
        identifier(limit),
        limit.capacity(),
        limit.unit.as_ref().map_or_default(|unit| format!(", unit = '{unit}'")),
        if queues { ", queues = true" } else { "" },
        if limit.enforce { "" } else { ", dry_run = true" },
    )
}
