//! NestJS's throttler, with its memory storage.

use crate::limiter::{Span, sliding_log};
use crate::policy::real::headers::{LIMIT, REMAINING, RESET, RETRY_AFTER};
use crate::policy::real::nearest::rounded;
use crate::policy::real::options::{MILLI, OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "nestjs-throttler",
    title: "NestJS Throttler",
    version: "6.8.0",
    options: &[option("ttl", &[Millis], ""), option("limit", &[Count], ""), option("blockDuration", &[Millis], "")],
    headers: &[
        (LIMIT.0, |status, now, real| LIMIT.1(status, now, real).filter(|_| !status.refused)),
        (REMAINING.0, |status, now, real| REMAINING.1(status, now, real).filter(|_| !status.refused)),
        (RESET.0, |status, now, real| RESET.1(status, now, real).filter(|_| !status.refused)),
        RETRY_AFTER,
    ],
    model: |options| {
        let ttl = options.span("ttl")?;
        let block = options.wait("blockDuration").unwrap_or(ttl);
        let model = LimiterModel::window(&sliding_log::ALGORITHM, options.count("limit")?, ttl)?;
        Ok(model.blocking(block).departing(match block {
            Span::ZERO => "With blockDuration 0, it is the textbook’s sliding log.",
            _ => "One refusal blocks the key, for a whole ttl unless blockDuration says otherwise, and then its log is empty.",
        }))
    },
    nearest: |wanted| {
        let ((limit, ttl), block) = (wanted.window(MILLI), wanted.quota.switches.block);
        let options = OptionTexts::default().span("ttl", ttl).count("limit", limit);
        if block == Span::ZERO { options } else { options.span("blockDuration", rounded(block, MILLI)) }
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "app.module.ts",
    comment: "//",
    template: r#"import { Module } from "@nestjs/common";
import { APP_GUARD } from "@nestjs/core";
import { ThrottlerGuard, ThrottlerModule } from "@nestjs/throttler";

@Module({
  imports: [ThrottlerModule.forRoot([{
    ttl: «ttl»,
    limit: «limit»,
    blockDuration: «blockDuration»,
    getTracker: (req) => «key»,
  }])],
  providers: [{ provide: APP_GUARD, useClass: ThrottlerGuard }],
})
export class AppModule {}"#,
    keys: ["req.ip", r#"req.headers["«lower»"] ?? req.ip"#, r#""everyone""#],
    traps: &["It counts each route handler apart, so a client gets the limit on each.", "ttl is in milliseconds; before version 5 it was in seconds."],
};
