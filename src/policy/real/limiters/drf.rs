//! Django REST framework's throttles.

use crate::limiter::{Rate, Span, sliding_log};
use crate::policy::real::headers::RETRY_AFTER;
use crate::policy::real::options::{OptionKind, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

const PERIODS: [Span; 4] = [Span::SECOND, Span::from_seconds(60), Span::from_seconds(3600), Span::from_seconds(86_400)];

pub static LIMITER: RealLimiter = RealLimiter {
    id: "drf",
    title: "Django REST framework",
    version: "3.18.3",
    options: &[option("rate", &[OptionKind::Rate(Rate::text)], "")],
    headers: &[RETRY_AFTER],
    model: |options| {
        let (limit, window) = options.rate("rate")?.whole_count().filter(|(_, window)| PERIODS.contains(window)).ok_or_else(|| {
            options.fault("rate", "must be a whole count a second, minute, hour or day, like 100/min")
        })?;
        let model = LimiterModel::window(&sliding_log::ALGORITHM, limit, window)?;
        Ok(model.departing("It is the textbook’s sliding log, but its window can only be a second, a minute, an hour or a day."))
    },
    nearest: |wanted| {
        // The rate matters more than the window, unless it is off by less than a tenth.
        let distance = |period: &Span| {
            let (time, window) = (wanted.rate().time_for(wanted.count_in(*period)), wanted.quota.window);
            let ratio = |a: Span, b: Span| 100 * a.max(b).0 / a.min(b).0;
            (ratio(time, *period).max(110), ratio(window, *period))
        };
        let period = PERIODS.into_iter().min_by_key(distance).unwrap_or(Span::SECOND);
        OptionTexts::default().and("rate", format!("{}/{}", wanted.count_in(period), period.text()))
    },
    ..USUAL
};

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "throttles.py",
    comment: "#",
    template: r#"from rest_framework.throttling import SimpleRateThrottle


# Name it in DEFAULT_THROTTLE_CLASSES, or in a view's throttle_classes.
class Throttle(SimpleRateThrottle):
    rate = "«rate»"

    def get_cache_key(self, request, view):
        return "throttle_" + («key»)"#,
    keys: ["self.get_ident(request)", r#"request.headers.get("«header»") or self.get_ident(request)"#, r#""everyone""#],
    traps: &["Set NUM_PROXIES, or it takes a client’s X-Forwarded-For on trust.", "Django’s default cache keeps 300 keys. Raise its MAX_ENTRIES above the number of clients, or use Redis."],
};
