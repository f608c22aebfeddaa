//! express-rate-limit, with its memory store.

use crate::policy::real::headers::{LIMIT, REMAINING, RETRY_AFTER, seconds};
use crate::policy::real::options::{MILLI, OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "express-rate-limit",
    title: "express-rate-limit",
    version: "8.7.6",
    options: &[option("windowMs", &[Millis], "60000"), option("limit", &[Count], "5")],
    headers: &[
        LIMIT,
        REMAINING,
        ("X-RateLimit-Reset", |status, now, _| Some(seconds((now + status.full_after).elapsed()))),
        RETRY_AFTER,
    ],
    model: |options| LimiterModel::counter(options.count("limit")?, options.span("windowMs")?),
    nearest: |wanted| {
        let (limit, window) = wanted.window(MILLI);
        OptionTexts::default().span("windowMs", window).count("limit", limit)
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "limiter.js",
    comment: "//",
    template: r#"import { ipKeyGenerator, rateLimit } from "express-rate-limit";

app.use(rateLimit({
  windowMs: «windowMs»,
  limit: «limit»,
  keyGenerator: (req) => «key»,
}));"#,
    keys: ["ipKeyGenerator(req.ip)", r#"req.get("«header»") ?? ipKeyGenerator(req.ip)"#, r#""everyone""#],
    traps: &["Behind a proxy, set Express’s trust proxy, or all clients share its address.", "IPv6 clients share a key for each /56."],
};
