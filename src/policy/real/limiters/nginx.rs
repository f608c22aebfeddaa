//! nginx's `limit_req`, which counts in thousandths of a request and in milliseconds.

use crate::limiter::number::MAX_COUNT;
use crate::limiter::{Amount, Gauge, Quota, Rule, Span, Time, Verdict, leaky_bucket, table_of, token_bucket};
use crate::policy::real::options::{MILLI, OptionKind, OptionKind::{Count, Flag, Name}, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL, WantedLimit};

const MINUTE: Span = Span::from_seconds(60);

pub static LIMITER: RealLimiter = RealLimiter {
    id: "nginx",
    title: "nginx",
    version: "1.22.1",
    options: &[
        option("rate", &[OptionKind::Rate(|rate| format!("{}r/{}", rate.own_count(), if rate.period() == MINUTE { 'm' } else { 's' }))], ""),
        option("burst", &[Count], "0"),
        option("nodelay", &[Flag], "false"),
        option("delay", &[Count], "0"),
        option("zone", &[Name], ""),
    ],
    status: 503,
    model: |options| {
        let (rate, burst) = (options.rate("rate")?, options.number("burst")?);
        let (count, period) = rate.whole_count().filter(|(_, period)| [Span::SECOND, MINUTE].contains(period)).ok_or_else(|| {
            options.fault("rate", "must be whole requests a second or a minute, like 10r/s or 30r/m")
        })?;
        let delay = if options.flag("nodelay")? { burst } else { options.number("delay")?.min(burst) };
        let rule = LimitReq { rate: count * 1000 / period.whole_seconds() as u64, burst, delay };
        let model = match rule.queues() {
            true => LimiterModel::new(&leaky_bucket::ALGORITHM, Quota::bucket(rate, burst)),
            false => LimiterModel::new(&token_bucket::ALGORITHM, Quota::bucket(rate, delay + 1)).waiting(rate.time_for(burst - delay)),
        };
        Ok(LimiterModel { zone: options.word("zone").ok().map(String::from), ..model }.ruled_by(|_| table_of(rule)).departing(
            "Its burst counts the requests after the first, and the rate is cut to thousandths of a request a second, so most r/m rates run a little slow.",
        ))
    },
    nearest: |wanted| {
        let ((count, period), queues) = (whole_rate(wanted), *wanted.algorithm == leaky_bucket::ALGORITHM);
        let (at_once, waiting) = if queues { (0, wanted.quota.burst) } else { (wanted.size() - 1, wanted.rate().tokens_in(wanted.wait()).whole()) };
        let some = |count: u64| (count > 0).then(|| count.min(MAX_COUNT).to_string());
        let options = OptionTexts::default().and("rate", format!("{count}/{}", period.text())).and("burst", some(at_once + waiting));
        if waiting == 0 { options.and("nodelay", some(at_once).map(|_| "true".into())) } else { options.and("delay", some(at_once)) }
    },
    ..USUAL
};

/// The nearest rate that nginx can take: whole requests, in a second or in a minute.
pub(crate) fn whole_rate(wanted: &WantedLimit) -> (u64, Span) {
    let (each_second, token) = (wanted.rate().drops_in(Span::SECOND), wanted.rate().drops(1));
    let period = if each_second % token == 0 || wanted.count_in(MINUTE) == MAX_COUNT { Span::SECOND } else { MINUTE };
    (wanted.count_in(period), period)
}

#[derive(Clone, Copy)]
struct LimitReq {
    /// Thousandths of a request in a second.
    rate: u64,
    burst: u64,
    delay: u64,
}

impl LimitReq {
    fn queues(&self) -> bool {
        self.delay == 0 && self.burst > 0
    }

    /// The level that a request at `now` would make, and that millisecond.
    #[inline]
    fn current(&self, &(level, then): &(u64, u64), now: Time) -> (u64, u64) {
        let millis = now.0 / MILLI.clamped();
        (level.saturating_sub(self.rate.saturating_mul(millis.saturating_sub(then)) / 1000), millis)
    }
}

impl Rule for LimitReq {
    /// The level with the last request that passed, and that one's millisecond. Neither depends on `burst`.
    type State = (u64, u64);

    fn fresh(&self) -> Self::State {
        (0, 0)
    }

    fn capacity(&self) -> u64 {
        if self.queues() { self.burst } else { self.delay + 1 }
    }

    fn delays(&self) -> bool {
        self.delay < self.burst
    }

    #[inline]
    fn check(&self, state: &Self::State, now: Time, cost: u64) -> Verdict {
        let level = self.current(state, now).0 + 1000 * (cost - 1);
        match level.saturating_sub(1000 * self.delay) * 1000 {
            _ if level > 1000 * self.burst => Verdict::Rejected,
            over if over < self.rate => Verdict::Accepted,
            over => Verdict::Delayed(Span::from_millis(over / self.rate)),
        }
    }

    #[inline]
    fn charge(&self, state: &mut Self::State, now: Time, cost: u64) {
        *state = self.current(state, now);
        state.0 += 1000 * cost;
    }

    fn available(&self, state: &Self::State, now: Time) -> Amount {
        let size = 1 + if self.queues() { self.burst } else { self.delay };
        Amount::fraction(i128::from(1000 * size) - i128::from(self.current(state, now).0), 1000)
    }

    fn gauge(&self, state: &Self::State, now: Time) -> Gauge {
        match self.queues() {
            true => Gauge::Queue { backlog: self.current(state, now).0 as f64 / 1000.0, places: self.burst },
            false => Gauge::Level { tokens: self.available(state, now).approximate(), capacity: self.capacity() },
        }
    }
}

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "limit.conf",
    comment: "#",
    template: "# In the http block:
limit_req_zone «key» zone=«name»:10m rate=«rate»;

# In the http block, a server or a location:
limit_req zone=«name»‹ burst=«burst»›‹ «nodelay:name»›‹ delay=«delay»›;",
    keys: ["$binary_remote_addr", "$http_«variable»", "everyone"],
    traps: &["It refuses with 503 unless limit_req_status is set, and doesn’t limit a request whose key is empty.", "A block with a limit_req of its own inherits none."],
};
