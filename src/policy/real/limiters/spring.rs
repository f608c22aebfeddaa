//! Spring Cloud Gateway's `RequestRateLimiter`, on Redis.

use crate::limiter::number::MAX_COUNT;
use crate::limiter::{Amount, Rule, Span, Switches, Time, Verdict, table_of};
use crate::policy::real::options::{OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "spring-cloud-gateway",
    title: "Spring Cloud Gateway",
    version: "5.0.3",
    options: &[option("replenishRate", &[Count], ""), option("burstCapacity", &[Count], "1"), option("requestedTokens", &[Count], "1")],
    is_shared: true,
    headers: &[
        ("X-RateLimit-Remaining", |status, _, real| Some(status.left.times(real.values.count("requestedTokens").ok()?).whole().to_string())),
        ("X-RateLimit-Replenish-Rate", |_, _, real| Some(real.values.shown("replenishRate"))),
        ("X-RateLimit-Burst-Capacity", |_, _, real| Some(real.values.shown("burstCapacity"))),
        ("X-RateLimit-Requested-Tokens", |_, _, real| Some(real.values.shown("requestedTokens"))),
    ],
    model: |options| {
        let (rate, size, price) = (options.count("replenishRate")?, options.count("burstCapacity")?, options.count("requestedTokens")?);
        if size < price {
            return Err(options.fault("burstCapacity", "is below requestedTokens, so no request could pass"));
        }
        Ok(LimiterModel::bucket(rate, Span::from_seconds(price), size / price)?
            .with(Switches { refill_every: Span::SECOND, ..Switches::OFF })
            .ruled_by(|_| table_of(EachSecond { rate, size, price }))
            .departing("Its clock has whole seconds, so each second’s tokens come all at once."))
    },
    nearest: |wanted| {
        let (rate, period) = wanted.smallest_step(Span::SECOND);
        let price = (period.whole_seconds() as u64).min(MAX_COUNT);
        // It refuses to start with a capacity below its rate.
        let size = (wanted.size() * price).clamp(rate, MAX_COUNT);
        OptionTexts::default().count("replenishRate", rate).count("burstCapacity", size).count("requestedTokens", price)
    },
    ..USUAL
};

#[derive(Clone)]
struct EachSecond {
    rate: u64,
    size: u64,
    price: u64,
}

impl EachSecond {
    #[inline]
    fn current(&self, &(tokens, then): &(u64, u64), now: Time) -> (u64, u64) {
        let second = now.0 / Span::SECOND.clamped();
        (self.size.min(tokens + second.saturating_sub(then) * self.rate), second)
    }
}

impl Rule for EachSecond {
    /// Tokens, and the second in which they were counted.
    type State = (u64, u64);

    fn fresh(&self) -> Self::State {
        (self.size, 0)
    }

    fn capacity(&self) -> u64 {
        self.size / self.price
    }

    #[inline]
    fn check(&self, state: &Self::State, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(cost * self.price <= self.current(state, now).0)
    }

    #[inline]
    fn charge(&self, state: &mut Self::State, now: Time, cost: u64) {
        *state = self.current(state, now);
        state.0 -= cost * self.price;
    }

    fn available(&self, state: &Self::State, now: Time) -> Amount {
        Amount::fraction(self.current(state, now).0.into(), self.price.into())
    }
}

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "application.yaml",
    comment: "#",
    template: r##"# It needs this bean:
#   @Bean KeyResolver limitKey() {
#       return exchange -> Mono.justOrEmpty(«key»);
#   }
spring.cloud.gateway.server.webflux.default-filters:
  - name: RequestRateLimiter
    args:
      key-resolver: "#{@limitKey}"
      redis-rate-limiter.replenishRate: «replenishRate»
      redis-rate-limiter.burstCapacity: «burstCapacity»
      redis-rate-limiter.requestedTokens: «requestedTokens»"##,
    keys: ["exchange.getRequest().getRemoteAddress().getHostString()", r#"exchange.getRequest().getHeaders().getFirst("«header»")"#, r#""everyone""#],
    traps: &["It counts each route apart, and refuses a request that has no key.", "It lets every request pass while Redis fails."],
};
