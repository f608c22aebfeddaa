//! @fastify/rate-limit, with its local store.

use crate::limiter::{BlockRule, Span, fixed_window};
use crate::policy::real::headers::{LIMIT, REMAINING, RESET, RETRY_AFTER};
use crate::policy::real::options::{MILLI, OptionKind::*, option};
use crate::policy::real::recent_keys::RecentKeys;
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "fastify-rate-limit",
    title: "@fastify/rate-limit",
    version: "11.3.0",
    options: &[
        option("max", &[Count], "1000"),
        option("timeWindow", &[Millis], "60000"),
        option("continueExceeding", &[Flag], "false"),
        option("cache", &[Count], "5000"),
    ],
    headers: &[LIMIT, REMAINING, RESET, RETRY_AFTER],
    model: |options| {
        let (window, keys) = (options.span("timeWindow")?, options.count("cache")? as usize);
        let mut model = LimiterModel::counter(options.count("max")?, window)?;
        let mut table = (fixed_window::ALGORITHM.table)(&model.quota);
        if options.flag("continueExceeding")? {
            table = BlockRule { renews: true, ..BlockRule::lasting(window) }.over(table);
            model = model.blocking(window).departing("A key’s first request starts its window, and each refusal blocks it for a whole window more, so a client that keeps trying never gets back in.");
        }
        Ok(model.ruled_by(|_| RecentKeys::over(table, keys)))
    },
    nearest: |wanted| {
        let ((max, window), blocks) = (wanted.window(MILLI), wanted.quota.switches.block > Span::ZERO);
        OptionTexts::default().count("max", max).span("timeWindow", window).and("continueExceeding", blocks.then(|| "true".into()))
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "limiter.js",
    comment: "//",
    template: r#"import rateLimit from "@fastify/rate-limit";

await fastify.register(rateLimit, {
  max: «max»,
  timeWindow: «timeWindow»,‹ continueExceeding: «continueExceeding»,›
  cache: «cache»,
  keyGenerator: (request) => «key»,
});"#,
    keys: ["request.ip", r#"request.headers["«lower»"] ?? request.ip"#, r#""everyone""#],
    traps: &["It remembers only as many keys as cache says. With more clients than that, the one seen longest ago starts afresh.", "Register it before the routes, or it limits none of them."],
};
