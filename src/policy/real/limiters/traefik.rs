//! Traefik's `rateLimit` middleware, in memory.

use crate::limiter::number::MAX_COUNT;
use crate::limiter::{Amount, Quota, Span, Time};
use crate::policy::real::expiring::ExpiringBucket;
use crate::policy::real::headers::seconds;
use crate::policy::real::options::{DURATION, MILLI, OptionKind::*, in_units, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimit, RealLimiter, USUAL};
use crate::policy::LimitStatus;

pub static LIMITER: RealLimiter = RealLimiter {
    id: "traefik",
    title: "Traefik",
    version: "3.7.1",
    options: &[option("average", &[Count], "0"), option("period", &[DURATION], "1s"), option("burst", &[Count], "1")],
    headers: &[
        ("Retry-After", |status, _, real| token_wait(status, real).map(seconds)),
        ("X-Retry-In", |status, _, real| token_wait(status, real).map(as_go_writes)),
    ],
    model: |options| {
        let (average, period, burst) = (options.number("average")?, options.span("period")?, options.number("burst")?.max(1));
        if average == 0 {
            let model = LimiterModel::bucket(1000, MILLI, MAX_COUNT)?;
            return Ok(model.departing("With an average of 0, which is its default, it limits nothing."));
        }
        Ok(LimiterModel::bucket(average, period, burst)?
            .waiting(longest_wait(average, period))
            .ruled_by(|quota| ExpiringBucket::table(quota, expiry))
            .departing("A request may wait briefly for its token, and a key that is idle for a moment is forgotten, so its whole burst is back long before it has refilled."))
    },
    nearest: |wanted| {
        let (average, period) = wanted.refill();
        OptionTexts::default().count("average", average).span("period", period).count("burst", wanted.size())
    },
    ..USUAL
};

fn longest_wait(average: u64, period: Span) -> Span {
    Span(Span::SECOND.0 / 2 / (u128::from(average) * Span::SECOND.0 / period.0).max(1))
}

/// Any request keeps the key, for whole seconds of the clock.
fn expiry(quota: &Quota, _: Amount, now: Time, _: bool) -> Option<Time> {
    let second = Span::SECOND.clamped();
    let seconds = 1 + (quota.rate.drops_per_token() / second / quota.rate.drops_per_nano()).max(1);
    Some(Time(now.0 - now.0 % second) + Span::from_seconds(seconds))
}

/// It tells a client when its token would come, though a retry may wait for that.
fn token_wait(status: &LimitStatus, real: &RealLimit) -> Option<Span> {
    let (average, period) = (real.values.count("average").ok()?, real.values.span("period").ok()?);
    status.refused.then(|| status.left.time_to_one(average, period))
}

fn as_go_writes(span: Span) -> String {
    let (minutes, rest) = ((span.0 / 60_000_000_000) as u64, in_units(Span(span.0 % 60_000_000_000), Span::SECOND));
    match minutes {
        _ if span < Span::SECOND => in_units(span, MILLI) + "ms",
        0 => rest + "s",
        1..60 => format!("{minutes}m{rest}s"),
        _ => format!("{}h{}m{rest}s", minutes / 60, minutes % 60),
    }
}

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "dynamic.yaml",
    comment: "#",
    template: "# Name it among a router's middlewares.
http:
  middlewares:
    limit:
      rateLimit:
        average: «average»
        period: «period»
        burst: «burst»
        sourceCriterion: «key»",
    keys: ["{ ipStrategy: { depth: 0 } }", "{ requestHeaderName: «header» }", "{ requestHost: true }"],
    traps: &["Each router that names the middleware counts apart.", "Behind a proxy, set ipStrategy’s depth, or all clients share its address."],
};
