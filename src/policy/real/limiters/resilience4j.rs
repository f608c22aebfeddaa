//! Resilience4j's `AtomicRateLimiter`. Its cycles are a bucket that fills in one step.

use crate::limiter::Span;
use crate::policy::real::options::{DURATION, MILLI, OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "resilience4j",
    title: "Resilience4j",
    version: "2.4.0",
    options: &[option("limitForPeriod", &[Count], "50"), option("limitRefreshPeriod", &[DURATION], "500ns"), option("timeoutDuration", &[DURATION], "5s")],
    model: |options| {
        let (limit, timeout) = (options.count("limitForPeriod")?, options.wait("timeoutDuration")?);
        Ok(LimiterModel::stepped(limit, options.span("limitRefreshPeriod")?, limit)?.waiting(timeout).departing(match timeout {
            Span::ZERO => "All its permits come back at once, in periods that count from the key’s first request.",
            _ => "All its permits come back at once, and a request books a later period and waits for it, up to timeoutDuration.",
        }))
    },
    nearest: |wanted| {
        let (limit, period) = wanted.window(MILLI);
        OptionTexts::default().count("limitForPeriod", limit).span("limitRefreshPeriod", period).span("timeoutDuration", wanted.wait())
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "Limiter.java",
    comment: "//",
    template: r#"import io.github.resilience4j.ratelimiter.*;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.Objects;

class Limiter {
    private final RateLimiterRegistry registry = RateLimiterRegistry.of(RateLimiterConfig.custom()
        .limitForPeriod(«limitForPeriod»)
        .limitRefreshPeriod(Duration.parse("PT«limitRefreshPeriod:s»S"))
        .timeoutDuration(Duration.parse("PT«timeoutDuration:s»S"))
        .build());

    boolean allows(HttpServletRequest request) {
        return registry.rateLimiter(«key»).acquirePermission();
    }
}"#,
    keys: super::bucket4j::SNIPPET.keys,
    traps: &["timeoutDuration is 5 s unless it is set, and a call that is refused holds its thread for all of it.", "The registry keeps a limiter for each key until it is removed."],
};
