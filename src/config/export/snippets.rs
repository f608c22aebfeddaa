//! A policy's limits in a real limiter's own syntax.

use super::{Export, described, label, one_line, preamble, wrapped};
use crate::limiter::Invalid;
use crate::policy::real::RealLimiter;
use crate::policy::{Key, Policy};

/// A snippet for each limit, with the nearest options that `limiter` has.
pub fn snippets(policy: &Policy, limiter: &'static RealLimiter) -> Result<Export, Invalid> {
    let (near, snippet) = (policy.in_limiter(limiter)?, limiter.snippet());
    let (mut caveats, mut code) = (Vec::new(), String::new());
    for (number, (limit, wanted)) in near.limits().iter().zip(policy.limits()).enumerate() {
        let Some(real) = &limit.real else {
            caveats.push(format!(
                "{} is left out: it limits concurrency, and these snippets only rates.",
                label(limit)
            ));
            continue;
        };
        let problems = [
            (!real.changes.is_empty())
                .then(|| format!("has the nearest options: {}.", real.changes)),
            limit
                .unit
                .as_ref()
                .map(|unit| format!("counts {unit}, but its snippet charges 1 for each request.")),
            (!limit.enforce).then(|| "is a dry run, but its snippet enforces it.".into()),
            limit
                .key
                .parts()
                .contains(&Key::Endpoint)
                .then(|| "needs the path added to its key.".into()),
            (wanted.reply.status != wanted.usual_status() && wanted.reply.status != limiter.status)
                .then(|| {
                    format!(
                        "refuses with {}, but its snippet with {}.",
                        wanted.reply.status, limiter.status
                    )
                }),
        ];
        caveats.extend(
            problems.into_iter().flatten().map(|problem| format!("{} {problem}", label(limit))),
        );
        caveats.push(real.departure.into());
        caveats.extend(limit.key.header().map(|header| {
            format!("A client can send any {header}, so have it checked before it gets here.")
        }));
        code += &format!(
            "\n{}{}",
            wrapped(snippet.comment, snippet.comment, &described(policy, number)),
            real.code(limit.key)
        );
    }
    if policy.limits().len() > 1 || !policy.tests().is_empty() || policy.has_routes() {
        caveats.push(
            "Each snippet limits every request. Put it where its route or its conditions apply."
                .into(),
        );
    }
    caveats.extend((!limiter.is_shared).then(|| {
        "Each instance counts by itself, so several together allow that many times the limit."
            .into()
    }));
    caveats.extend(snippet.traps.iter().map(|&trap| trap.into()));
    let mut said = std::collections::BTreeSet::new();
    caveats.retain(|caveat| said.insert(caveat.clone()));
    let title = one_line(&format!("A rate limit for {}, exported by Ratelab.", limiter.title));
    Ok(Export {
        file_name: snippet.file_name,
        text: preamble(snippet.comment, &title, &caveats) + &code,
        caveats,
    })
}
