//! @upstash/ratelimit, with the cache of refusals that it has by default.

use crate::limiter::sliding_counter::{self, SlidingCounter};
use crate::limiter::{Amount, BlockRule, Quota, Span, StateTable, Switches, Time, fixed_window, table_of};
use crate::policy::real::expiring::ExpiringBucket;
use crate::policy::real::options::{DURATION, MILLI, OptionKind::*, option, with_unit};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "upstash",
    title: "@upstash/ratelimit",
    version: "2.2.3",
    options: &[
        option("fixedWindow", &[Count, DURATION], ""),
        option("slidingWindow", &[Count, DURATION], ""),
        option("tokenBucket", &[Count, DURATION, Count], ""),
    ],
    is_shared: true,
    model: |options| {
        let period = |name| options.whole(name, MILLI, "milliseconds");
        let held = |length, end, table| BlockRule { length, end, renews: false, clears: false }.over(table);
        Ok(if options.has("tokenBucket") {
            let (tokens, interval) = (options.count("tokenBucket.0")?, period("tokenBucket.1")?);
            LimiterModel::stepped(tokens, interval, options.count("tokenBucket.2")?)?
                .ruled_by(|quota| held(interval, next_refill, ExpiringBucket::table(quota, expiry)))
                .departing("Tokens come in steps, and a refusal shuts the key until just after the next.")
        } else if options.has("slidingWindow") {
            LimiterModel::window(&sliding_counter::ALGORITHM, options.count("slidingWindow.0")?, period("slidingWindow.1")?)?
                .ruled_by(|quota| held(quota.window, next_window, table_of(SlidingCounter::rounding_down(quota))))
                .departing("One refusal shuts the key for the rest of the window, though the count would have faded sooner.")
        } else {
            LimiterModel::window(&fixed_window::ALGORITHM, options.count("fixedWindow.0")?, period("fixedWindow.1")?)?
                .with(Switches { count_rejected: true, ..Switches::OFF })
                .ruled_by(|quota| held(quota.window, next_window, fixed_window::ALGORITHM.states(quota)))
                .departing("One refusal shuts the key until just after the next window has begun.")
        })
    },
    nearest: |wanted| {
        let ((limit, window), (tokens, interval)) = (wanted.window(MILLI), wanted.step());
        let (name, text) = match wanted.is_window() {
            false => ("tokenBucket", format!("{tokens}, {}, {}", with_unit(interval), wanted.size())),
            true if *wanted.algorithm == fixed_window::ALGORITHM => ("fixedWindow", format!("{limit}, {}", with_unit(window))),
            true => ("slidingWindow", format!("{limit}, {}", with_unit(window))),
        };
        OptionTexts::default().and(name, text)
    },
    ..USUAL
};

/// Its cache holds a refusal until the reset, that millisecond included.
fn next_window(window: Span, _: &dyn StateTable, _: usize, now: Time) -> Time {
    Time(now.0 - now.0 % window.clamped()) + window + MILLI
}

fn next_refill(interval: Span, bucket: &dyn StateTable, slot: usize, now: Time) -> Time {
    let wait = bucket.retry_after(slot, now, bucket.available(slot, now).whole() + 1);
    now + wait.unwrap_or(interval) + MILLI
}

/// A pass keeps the key for as many intervals as would fill it, from then on.
fn expiry(quota: &Quota, left: Amount, now: Time, passed: bool) -> Option<Time> {
    let to_fill = || quota.rate.time_for(quota.burst - left.whole());
    passed.then(|| now + to_fill().in_steps_of(quota.switches.refill_every.clamped()) + MILLI)
}

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "limiter.js",
    comment: "//",
    template: r#"import { Ratelimit } from "@upstash/ratelimit";
import { Redis } from "@upstash/redis";

const limiter = new Ratelimit({
  redis: Redis.fromEnv(),
  limiter: Ratelimit.fixedWindow(«fixedWindow.0», "«fixedWindow.1»"),
  limiter: Ratelimit.slidingWindow(«slidingWindow.0», "«slidingWindow.1»"),
  limiter: Ratelimit.tokenBucket(«tokenBucket.0», "«tokenBucket.1»", «tokenBucket.2»),
});

app.use(async (req, res, next) => {
  const { success } = await limiter.limit(«key»);
  if (success) next();
  else res.sendStatus(429);
});"#,
    keys: ["req.ip", r#"req.get("«header»") ?? req.ip"#, r#""everyone""#],
    traps: &["Each process remembers a refusal until the next reset. ephemeralCache: false turns that off.", "It lets a request pass when Redis has not answered in five seconds."],
};
