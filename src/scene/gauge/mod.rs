//! Each kind of limiter state, drawn as its mechanism.

mod containers;
mod plots;

use super::{Anchor, Area, Picture, Tone, at};
use crate::limiter::{Gauge, Quota, Time};
use containers::{bucket, queue};
use plots::{counter, deadline, timestamps, two_counters};

/// Tokens and places up to this many are drawn one by one.
const COUNTABLE: u64 = 42;

/// Draws a gauge, with its labels, in an area whose bottom centre is just above the gate.
pub fn draw(picture: &mut Picture, area: Area, gauge: &Gauge, quota: &Quota, now: Time) {
    let reach = (area.width() / 2.0).min(area.height() * 1.7);
    let roomy = area.height() > 100.0;
    let head = if roomy { 52.0 } else { 22.0 };
    let plot =
        Area::new(area.x(0.5) - reach, area.top + head, area.x(0.5) + reach, area.bottom - 17.0);
    let caption = match *gauge {
        Gauge::Level { tokens, capacity } => {
            return bucket(picture, area, tokens, capacity, quota, now);
        }
        Gauge::Queue { backlog, places } => return queue(picture, area, backlog, places, quota),
        Gauge::Windows { previous: None, current, limit, elapsed } => {
            counter(picture, plot, current, limit, elapsed)
        }
        Gauge::Windows { previous: Some(previous), current, limit, elapsed } => {
            two_counters(picture, plot, [previous, current], limit, elapsed)
        }
        Gauge::Timestamps { ref ages, used, limit } => {
            timestamps(picture, plot, ages, used, limit, quota)
        }
        Gauge::Deadline { ahead, tolerance } => deadline(picture, plot, ahead, tolerance, quota),
    };
    picture.label(at(plot.x(0.5), plot.top - 13.0), Anchor::Middle, Tone::Strong, &caption);
}
