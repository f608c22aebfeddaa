//! Envoy's local rate limit filter.

use crate::limiter::Span;
use crate::limiter::number::MAX_COUNT;
use crate::policy::real::options::{DURATION, OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

const SHORTEST: Span = Span::from_millis(50);

pub static LIMITER: RealLimiter = RealLimiter {
    id: "envoy",
    title: "Envoy",
    version: "its source, not run",
    options: &[option("max_tokens", &[Count], ""), option("tokens_per_fill", &[Count], "1"), option("fill_interval", &[DURATION], "")],
    model: |options| {
        let interval = options.span("fill_interval")?;
        if interval < SHORTEST {
            return Err(options.fault("fill_interval", "must be at least 50ms"));
        }
        let model = LimiterModel::bucket(options.count("tokens_per_fill")?, interval, options.count("max_tokens")?)?;
        Ok(model.departing("It is the textbook’s token bucket, but without descriptors all clients share one."))
    },
    nearest: |wanted| {
        let (tokens, interval) = wanted.refill();
        let times = SHORTEST.0.div_ceil(interval.0);
        let tokens = (tokens * times as u64).min(MAX_COUNT);
        OptionTexts::default().count("max_tokens", wanted.size()).count("tokens_per_fill", tokens).span("fill_interval", Span(interval.0 * times))
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "envoy.yaml",
    comment: "#",
    template: r#"# Among the http_filters, before the router.«key»
- name: envoy.filters.http.local_ratelimit
  typed_config:
    "@type": type.googleapis.com/envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit
    stat_prefix: limit
    token_bucket:
      max_tokens: «max_tokens»
      tokens_per_fill: «tokens_per_fill»
      fill_interval: «fill_interval:s»s
    filter_enabled: { default_value: { numerator: 100 }, runtime_key: limit_enabled }
    filter_enforced: { default_value: { numerator: 100 }, runtime_key: limit_enforced }"#,
    keys: [
        "\n# As it stands, all clients share this bucket. One for each needs a descriptor on remote_address.",
        "\n# As it stands, all clients share this bucket. One for each needs a descriptor on «header».",
        "",
    ],
    traps: &["Without filter_enabled and filter_enforced, it limits nothing."],
};
