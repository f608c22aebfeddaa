//! One file for each real limiter.

use super::{LimiterSnippet, RealLimiter};

macro_rules! limiters {
    ($($name:ident),+) => {
        $(pub(crate) mod $name;)+

        /// Every real limiter, in the order of menus.
        pub static LIMITERS: [&RealLimiter; [$(stringify!($name)),+].len()] = [$(&$name::LIMITER),+];
        pub(super) static SNIPPETS: [&LimiterSnippet; LIMITERS.len()] = [$(&$name::SNIPPET),+];
    };
}

limiters!(
    express,
    flexible,
    nestjs,
    fastify,
    upstash,
    python_limits,
    drf,
    rack_attack,
    go_rate,
    bucket4j,
    resilience4j,
    spring,
    aspnetcore,
    nginx,
    haproxy,
    traefik,
    envoy
);
