//! One of a policy's limits in a real limiter's own syntax.

use super::{Export, described, label, one_line, preamble, wrapped};
use crate::limiter::Invalid;
use crate::policy::real::RealLimiter;
use crate::policy::{Key, Policy};

/// A file for the limit with this number, with the nearest options that `limiter` has.
pub fn snippet(
    policy: &Policy,
    number: usize,
    limiter: &'static RealLimiter,
) -> Result<Export, Invalid> {
    let wanted =
        policy.limits().get(number).ok_or_else(|| Invalid::new("The policy has no such limit."))?;
    let (limit, snippet) = (wanted.in_limiter(limiter)?, limiter.snippet());
    let refuse = |problem: &str| Err(Invalid::new(format!("{} {problem}", label(wanted))));
    let real = match (&limit.real, &limit.unit) {
        (None, _) => {
            return refuse(
                "limits concurrency, and these snippets only rates. The export for nginx has it.",
            );
        }
        (_, Some(unit)) => {
            return refuse(&format!(
                "counts {unit}, and these snippets only requests. The script for Redis takes a cost."
            ));
        }
        (Some(real), None) => real,
    };
    let status = wanted.reply.status;
    let problems = [
        (!real.changes.is_empty()).then(|| format!("has the nearest options: {}.", real.changes)),
        (!limit.enforce).then(|| "is a dry run, but its snippet enforces it.".into()),
        limit
            .key
            .parts()
            .contains(&Key::Endpoint)
            .then(|| "needs the path added to its key.".into()),
        (status != wanted.usual_status() && status != limiter.status)
            .then(|| format!("refuses with {status}, but its snippet with {}.", limiter.status)),
    ];
    let mut caveats = Vec::from_iter(
        problems.into_iter().flatten().map(|problem| format!("{} {problem}", label(wanted))),
    );
    caveats.push(real.departure.into());
    caveats.extend(limit.key.header().map(|header| {
        format!("A client can send any {header}, so have it checked before it gets here.")
    }));
    let general = [
        (
            policy.limits().len() > 1,
            "It is one of the policy’s limits. Export each of the others too.",
        ),
        (
            !policy.tests().is_empty() || policy.has_routes(),
            "It limits every request. Put it where its route or its conditions apply.",
        ),
        (
            !limiter.is_shared,
            "Each instance counts by itself, so several together allow that many times the limit.",
        ),
    ];
    caveats.extend(general.into_iter().filter(|caveat| caveat.0).map(|caveat| caveat.1.into()));
    caveats.extend(snippet.traps.iter().map(|&trap| trap.into()));
    let title = one_line(&format!("A rate limit for {}, exported by Ratelab.", limiter.title));
    let name = match &real.zone {
        Some(zone) => zone.clone(),
        None if policy.limits().len() > 1 => format!("requests_{}", number + 1),
        None => "requests".into(),
    };
    let text = format!(
        "{}\n{}{}",
        preamble(snippet.comment, &title, &caveats),
        wrapped(snippet.comment, snippet.comment, &described(policy, number)),
        real.code(limit.key, &name)
    );
    Ok(Export { file_name: snippet.file_name, text, caveats })
}
