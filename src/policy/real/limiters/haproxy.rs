//! HAProxy's stick tables, with a rule that denies when `http_req_rate` is above a number.

use crate::limiter::number::product;
use crate::limiter::{Amount, Gauge, Rule, Switches, Time, Verdict, sliding_counter, table_of};
use crate::policy::real::options::{MILLI, OptionKind::*, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

pub static LIMITER: RealLimiter = RealLimiter {
    id: "haproxy",
    title: "HAProxy",
    version: "2.6.12",
    options: &[option("http_req_rate", &[Duration(MILLI)], ""), option("gt", &[Count], "")],
    status: 403,
    model: |options| {
        let (limit, period) = (options.count("gt")?, options.whole("http_req_rate", MILLI, "milliseconds")?);
        Ok(LimiterModel::window(&sliding_counter::ALGORITHM, limit, period)?
            .with(Switches { count_rejected: true, ..Switches::OFF })
            .ruled_by(|_| table_of(FrequencyCounter { limit, period: (period.0 / MILLI.0) as u64 }))
            .departing("Refused requests are counted too, so a client that stays above the rate gets nothing at all."))
    },
    nearest: |wanted| {
        let (limit, period) = wanted.window(MILLI);
        OptionTexts::default().span("http_req_rate", period).count("gt", limit)
    },
    ..USUAL
};

/// Its times are in milliseconds.
#[derive(Clone)]
struct FrequencyCounter {
    limit: u64,
    period: u64,
}

#[derive(Clone, Copy, Default)]
struct Periods {
    start: u64,
    previous: u64,
    current: u64,
}

impl FrequencyCounter {
    /// The counts as a request at `now` finds them, and how much of the period is left.
    #[inline]
    fn current(&self, state: &Periods, now: Time) -> (Periods, u64) {
        let now = now.0 / MILLI.clamped();
        let state = match now.saturating_sub(state.start) {
            age if state.current == 0 || age >= 2 * self.period => Periods { start: now & !1, ..Periods::default() },
            age if age < self.period => *state,
            _ => Periods { start: (state.start + self.period) & !1, previous: state.current, current: 0 },
        };
        (state, (state.start + self.period).saturating_sub(now))
    }

    #[inline]
    fn rate(&self, state: &Periods, now: Time) -> u64 {
        let (Periods { previous, current, .. }, rest) = self.current(state, now);
        current + Amount::fraction(product(previous, rest.into()), self.period.into()).whole()
    }
}

impl Rule for FrequencyCounter {
    type State = Periods;

    fn fresh(&self) -> Periods {
        Periods::default()
    }

    fn capacity(&self) -> u64 {
        self.limit
    }

    fn records_refusals(&self) -> bool {
        true
    }

    #[inline]
    fn check(&self, state: &Periods, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(self.rate(state, now) + cost <= self.limit)
    }

    #[inline]
    fn charge(&self, state: &mut Periods, now: Time, cost: u64) {
        *state = self.current(state, now).0;
        state.current += cost;
    }

    fn refuse(&self, state: &mut Periods, now: Time, cost: u64) {
        self.charge(state, now, cost);
    }

    fn available(&self, state: &Periods, now: Time) -> Amount {
        Amount::left(self.limit, self.rate(state, now))
    }

    fn is_fresh(&self, state: &Periods, now: Time) -> bool {
        matches!(self.current(state, now).0, Periods { previous: 0, current: 0, .. })
    }

    fn gauge(&self, state: &Periods, now: Time) -> Gauge {
        let (Periods { previous, current, .. }, rest) = self.current(state, now);
        Gauge::Windows { previous: Some(previous), current, limit: self.limit, elapsed: 1.0 - rest as f64 / self.period as f64 }
    }
}

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "haproxy.cfg",
    comment: "#",
    template: "# In a frontend:
stick-table type string len 64 size 1m store http_req_rate(«http_req_rate»)
http-request track-sc0 «key»
http-request deny if { sc_http_req_rate(0) gt «gt» }",
    keys: ["src", "req.hdr(«header»)", "str(everyone)"],
    traps: &["It refuses with 403 unless deny_status is set, and doesn’t limit a request that has no key.", "An expire of less than two periods would forget counts that still matter."],
};
