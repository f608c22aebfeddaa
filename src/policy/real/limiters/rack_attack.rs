//! Rack::Attack's `throttle`.

use crate::limiter::{Span, Switches, fixed_window};
use crate::policy::real::options::{OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "rack-attack",
    title: "Rack::Attack",
    version: "6.8.0",
    options: &[option("limit", &[Count], ""), option("period", &[Seconds], "")],
    model: |options| {
        let period = options.whole("period", Span::SECOND, "seconds")?;
        Ok(LimiterModel::window(&fixed_window::ALGORITHM, options.count("limit")?, period)?
            .with(Switches { count_rejected: true, ..Switches::OFF })
            .departing("It is the textbook’s fixed window, but refused requests are counted too."))
    },
    nearest: |wanted| {
        let (limit, period) = wanted.window(Span::SECOND);
        OptionTexts::default().count("limit", limit).span("period", period)
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "rack_attack.rb",
    comment: "#",
    template: r#"Rack::Attack.throttle("«name»", limit: «limit», period: «period») do |request|
  «key»
end"#,
    keys: ["request.ip", r#"request.get_header("HTTP_«upper»") || request.ip"#, r#""everyone""#],
    traps: &["It counts in Rails.cache, and limits nothing where that is the null store. Outside Rails, set Rack::Attack.cache.store.", "It sends Retry-After only if throttled_response_retry_after_header is set."],
};
