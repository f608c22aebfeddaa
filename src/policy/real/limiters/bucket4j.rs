//! Bucket4j, with one bandwidth and `tryConsume`.

use crate::limiter::Span;
use crate::policy::real::options::{DURATION, OptionKind::*, option, with_unit};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "bucket4j",
    title: "Bucket4j",
    version: "8.19.0",
    options: &[option("capacity", &[Count], ""), option("refillGreedy", &[Count, DURATION], ""), option("refillIntervally", &[Count, DURATION], "")],
    model: |options| {
        let capacity = options.count("capacity")?;
        Ok(if options.has("refillIntervally") {
            LimiterModel::stepped(options.count("refillIntervally.0")?, options.span("refillIntervally.1")?, capacity)?
                .departing("A period’s tokens come all at once, counted from the key’s first request.")
        } else {
            LimiterModel::bucket(options.count("refillGreedy.0")?, options.span("refillGreedy.1")?, capacity)?
                .departing("With refillGreedy, it is the textbook’s token bucket.")
        })
    },
    nearest: |wanted| {
        let (name, (tokens, period)) = match wanted.quota.switches.refill_every {
            Span::ZERO => ("refillGreedy", wanted.refill()),
            _ => ("refillIntervally", wanted.step()),
        };
        OptionTexts::default().count("capacity", wanted.size()).and(name, format!("{tokens}, {}", with_unit(period)))
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "Limiter.java",
    comment: "//",
    template: r#"import io.github.bucket4j.Bucket;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

class Limiter {
    private final Map<String, Bucket> buckets = new ConcurrentHashMap<>();

    boolean allows(HttpServletRequest request) {
        return buckets.computeIfAbsent(«key», key -> Bucket.builder()
            .addLimit(limit -> limit.capacity(«capacity»).refillGreedy(«refillGreedy.0», Duration.parse("PT«refillGreedy.1:s»S")))
            .addLimit(limit -> limit.capacity(«capacity»).refillIntervally(«refillIntervally.0», Duration.parse("PT«refillIntervally.1:s»S")))
            .build()).tryConsume(1);
    }
}"#,
    keys: ["request.getRemoteAddr()", r#"Objects.requireNonNullElse(request.getHeader("«header»"), request.getRemoteAddr())"#, r#""everyone""#],
    traps: &["The library knows no keys, and this map only grows. Use a cache that drops idle buckets."],
};
