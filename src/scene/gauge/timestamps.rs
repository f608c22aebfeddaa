//! The sliding log: a time for each request, which slides out of the window.

use super::{base_line, heading, part_of, upright};
use crate::limiter::Time;
use crate::playback::gate::{COUNTABLE, Lane};
use crate::scene::words::brief;
use crate::scene::{Area, Colour, Picture, at};

/// The share of the plot that shows what has left the window.
const GONE: f64 = 0.22;

pub(super) fn draw(
    picture: &mut Picture,
    plot: Area,
    ages: &[f64],
    used: u64,
    lane: &Lane,
    now: Time,
) -> String {
    let (limit, length) = lane.quota.as_window();
    let window = Area { left: plot.x(GONE), ..plot };
    picture.still.block(window, 4.0, Colour::Accepted).opacity(0.1);
    base_line(picture, plot);
    upright(&mut picture.still, plot, plot.right, Colour::Text);
    heading(picture, plot, GONE, &format!("{length} ago"));
    heading(picture, plot, 1.0, "now");

    let fade = |age: f64| if age < 1.0 { 1.0 } else { (0.3 * (1.26 - age) / 0.1).min(0.3) };
    let age_of = |time: &Time| now.since(*time).seconds() / length.seconds();
    let times = Vec::from_iter(lane.history.times.iter().copied());
    let kept = times.iter().filter(|time| age_of(time) < 1.0).count();
    if limit <= COUNTABLE && kept as u64 == used {
        let radius = (plot.width() / if limit > 15 { 80.0 } else { 52.0 }).min(plot.height() / 7.0);
        // Times that would overlap stand on each other.
        let column = |time: &Time| {
            (time.seconds() / length.seconds() * window.width() / (2.0 * radius)) as u64
        };
        for pile in times.chunk_by(|a, b| column(a) == column(b)) {
            let rise =
                (2.0 * radius + 1.0).min((plot.height() - 2.0 * radius - 4.0) / pile.len() as f64);
            for (row, time) in pile.iter().enumerate().filter(|(_, time)| fade(age_of(time)) > 0.0)
            {
                let centre = at(
                    window.x(1.0 - age_of(time)),
                    plot.bottom - radius - 2.0 - rise * row as f64,
                );
                picture.moving.disc(centre, radius, Colour::Accepted).opacity(fade(age_of(time)));
            }
        }
    } else {
        for &age in ages.iter().filter(|&&age| fade(age) > 0.0) {
            let tick =
                Area::around(at(window.x(1.0 - age), plot.y(0.35)), 1.25, plot.height() * 0.35);
            picture.moving.block(tick, 0.0, Colour::Accepted).opacity(fade(age));
        }
    }
    let held = part_of(used, limit);
    match lane.limiter.retry_after(now, limit.saturating_sub(used) + 1) {
        Some(wait) if used <= limit => format!("{held} · the oldest leaves in {}", brief(wait)),
        _ => held + " in the window",
    }
}
