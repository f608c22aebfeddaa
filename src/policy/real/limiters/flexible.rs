//! rate-limiter-flexible's `RateLimiterMemory`.

use crate::limiter::Span;
use crate::policy::real::nearest::rounded;
use crate::policy::real::options::{OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "rate-limiter-flexible",
    title: "rate-limiter-flexible",
    version: "11.9.0",
    options: &[option("points", &[Count], ""), option("duration", &[Seconds], ""), option("blockDuration", &[Seconds], "0")],
    model: |options| {
        let model = LimiterModel::counter(options.count("points")?, options.span("duration")?)?;
        Ok(match options.wait("blockDuration")? {
            Span::ZERO => model,
            block => model.blocking(block).departing("A key’s first request starts its window, and a refusal replaces the window’s end with a block, so a short block opens the key early."),
        })
    },
    nearest: |wanted| {
        let ((points, duration), block) = (wanted.window(Span::SECOND), wanted.quota.switches.block);
        let options = OptionTexts::default().count("points", points).span("duration", duration);
        if block == Span::ZERO { options } else { options.span("blockDuration", rounded(block, Span::SECOND)) }
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "limiter.js",
    comment: "//",
    template: r#"import { RateLimiterMemory } from "rate-limiter-flexible";

const limiter = new RateLimiterMemory({ points: «points», duration: «duration»‹, blockDuration: «blockDuration»› });

app.use((req, res, next) => {
  limiter.consume(«key»).then(() => next(), () => res.sendStatus(429));
});"#,
    keys: ["req.ip", r#"req.get("«header»") ?? req.ip"#, r#""everyone""#],
    traps: &["Its durations are in seconds, not milliseconds.", "It sends no headers. A refusal’s msBeforeNext is the wait for a Retry-After."],
};
