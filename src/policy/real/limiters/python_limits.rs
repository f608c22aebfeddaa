//! Python's limits, which Flask-Limiter and slowapi are built on, with its memory storage.

use crate::limiter::sliding_counter::{self, SlidingCounter};
use crate::limiter::{Quota, Rate, Span, sliding_log, table_of};
use crate::policy::real::options::{OptionKind, in_units, option};
use crate::policy::real::{LimiterModel, LimiterSnippet, OptionTexts, RealLimiter, USUAL};

const STRATEGIES: [&str; 3] = ["fixed-window", "moving-window", "sliding-window-counter"];

pub static LIMITER: RealLimiter = RealLimiter {
    id: "limits",
    title: "limits (Flask-Limiter, slowapi)",
    version: "5.8.0",
    options: &[option("limit", &[OptionKind::Rate(written)], ""), option("strategy", &[OptionKind::Choice(&STRATEGIES)], STRATEGIES[0])],
    model: |options| {
        let (limit, window) = options.rate("limit")?.whole_count().filter(|(_, window)| window.0 % Span::SECOND.0 == 0).ok_or_else(|| {
            options.fault("limit", "must be a whole count in whole seconds, like 100 per 15 minutes")
        })?;
        Ok(match options.word("strategy")? {
            "fixed-window" => LimiterModel::counter(limit, window)?,
            "moving-window" => LimiterModel::window(&sliding_log::ALGORITHM, limit, window)?
                .ruled_by(|quota| sliding_log::ALGORITHM.states(&Quota { window: Span(window.0 + 1), ..*quota }))
                .departing("A request that is exactly one window old still counts."),
            _ => LimiterModel::window(&sliding_counter::ALGORITHM, limit, window)?
                .ruled_by(|quota| table_of(SlidingCounter::rounding_down(quota)))
                .departing("The last window’s share is rounded down, so a request can pass a little sooner."),
        })
    },
    nearest: |wanted| {
        let (limit, window) = wanted.window(Span::SECOND);
        let sliding = [&sliding_log::ALGORITHM, &sliding_counter::ALGORITHM].iter().position(|it| *it == wanted.algorithm);
        OptionTexts::default()
            .and("limit", format!("{limit}/{}", window.text()))
            .and("strategy", sliding.map(|place| STRATEGIES[place + 1].into()))
    },
    ..USUAL
};

fn written(rate: Rate) -> String {
    let (units, period) = ([(86_400, "day"), (3600, "hour"), (60, "minute")], rate.period());
    let unit = units.into_iter().map(|(seconds, name)| (Span::from_seconds(seconds), name));
    let (unit, name) = { unit }.find(|(unit, _)| period.0 % unit.0 == 0).unwrap_or((Span::SECOND, "second"));
    let times = if period == unit { name.into() } else { format!("{} {name}s", in_units(period, unit)) };
    format!("{} per {times}", rate.own_count())
}

pub static SNIPPET: LimiterSnippet = LimiterSnippet {
    file_name: "limiter.py",
    comment: "#",
    template: r#"from flask import request
from flask_limiter import Limiter

limiter = Limiter(
    lambda: «key»,
    app=app,
    application_limits=["«limit»"],
    strategy="«strategy»",
    storage_uri="memory://",
)"#,
    keys: ["request.remote_addr", r#"request.headers.get("«header»", request.remote_addr)"#, r#""everyone""#],
    traps: &["application_limits are shared by all routes; default_limits would count each route apart.", "It sends no headers unless headers_enabled is set."],
};
