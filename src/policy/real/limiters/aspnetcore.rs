//! ASP.NET Core's rate limiting middleware, in which only a shared timer gives permits back.

mod rules;

use self::rules::{TickingBucket, TickingSegments, Timer};
use crate::limiter::{Span, Switches, WindowStart, fixed_window, sliding_log, table_of};
use crate::policy::real::options::{DURATION, MILLI, OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "aspnetcore",
    title: "ASP.NET Core",
    version: "10.0.0",
    options: &[
        option("type", &[Choice(&["FixedWindow", "SlidingWindow", "TokenBucket"])], ""),
        option("PermitLimit", &[Count], ""),
        option("Window", &[DURATION], ""),
        option("SegmentsPerWindow", &[Count], ""),
        option("TokenLimit", &[Count], ""),
        option("TokensPerPeriod", &[Count], ""),
        option("ReplenishmentPeriod", &[DURATION], ""),
        option("QueueLimit", &[Count], "0"),
    ],
    status: 503,
    model: |options| {
        if options.number("QueueLimit")? > 0 {
            return Err(options.fault("QueueLimit", "is not supported above 0, as Ratelab has no rule for its queue"));
        }
        let (timer, kind) = (Timer::default(), options.word("type")?);
        if kind == "TokenBucket" {
            return Ok(LimiterModel::bucket(options.count("TokensPerPeriod")?, options.span("ReplenishmentPeriod")?, options.count("TokenLimit")?)?
                .ruled_by(|quota| table_of(TickingBucket { timer, rate: quota.rate, size: quota.burst }))
                .departing("Tokens come on a 100 ms timer, and time spent full is credited after the next request, so a second burst can follow at once."));
        }
        let (limit, window) = (options.count("PermitLimit")?, options.span("Window")?);
        let (model, segments) = match kind {
            "FixedWindow" => (
                LimiterModel::window(&fixed_window::ALGORITHM, limit, window)?
                    .with(Switches { window_start: WindowStart::FirstRequest, ..Switches::OFF })
                    .departing("Windows follow on from a key’s first request, and end only on a 100 ms timer."),
                1,
            ),
            _ => (
                LimiterModel::window(&sliding_log::ALGORITHM, limit, window)?
                    .departing("It counts in segments, so a permit comes back up to one segment early."),
                options.count("SegmentsPerWindow")?,
            ),
        };
        Ok(model.ruled_by(|_| table_of(TickingSegments { timer, limit, segments, length: Span(window.0 / u128::from(segments)) })))
    },
    nearest: |wanted| {
        let ((limit, window), (tokens, period)) = (wanted.window(MILLI), wanted.refill());
        let kind = |kind: &str| OptionTexts::default().and("type", String::from(kind));
        if !wanted.is_window() {
            kind("TokenBucket").count("TokenLimit", wanted.size()).count("TokensPerPeriod", tokens).span("ReplenishmentPeriod", period)
        } else if *wanted.algorithm == fixed_window::ALGORITHM {
            kind("FixedWindow").count("PermitLimit", limit).span("Window", window)
        } else {
            // A segment that is no whole number of ticks would stretch the window.
            let segments = (1..=10).rfind(|&count| window.0 % u128::from(count * Timer::TICK) == 0);
            kind("SlidingWindow").count("PermitLimit", limit).span("Window", window).count("SegmentsPerWindow", segments.unwrap_or(1))
        }
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "Program.cs",
    comment: "//",
    template: r#"using System.Threading.RateLimiting;

var builder = WebApplication.CreateBuilder(args);
builder.Services.AddRateLimiter(options =>
    options.GlobalLimiter = PartitionedRateLimiter.Create<HttpContext, string>(context =>
        RateLimitPartition.Get«type»Limiter(«key», _ => new()
        {
            PermitLimit = «PermitLimit»,
            Window = TimeSpan.FromMilliseconds(«Window:ms»),
            SegmentsPerWindow = «SegmentsPerWindow»,
            TokenLimit = «TokenLimit»,
            TokensPerPeriod = «TokensPerPeriod»,
            ReplenishmentPeriod = TimeSpan.FromMilliseconds(«ReplenishmentPeriod:ms»),
        })));

var app = builder.Build();
app.UseRateLimiter();"#,
    keys: [r#"$"{context.Connection.RemoteIpAddress}""#, r#"context.Request.Headers["«header»"].FirstOrDefault() ?? $"{context.Connection.RemoteIpAddress}""#, r#""everyone""#],
    traps: &["It refuses with 503 unless RejectionStatusCode is set, and sends no Retry-After.", "AddFixedWindowLimiter and its like give all clients one bucket. Only a partition, as here, counts each apart."],
};
