//! GCRA: a deadline that each request pushes ahead, and that may run only so far.

use super::{base_line, heading, upright};
use crate::limiter::{Span, Time};
use crate::playback::gate::{COUNTABLE, Lane};
use crate::scene::words::brief;
use crate::scene::{Anchor, Area, Colour, Picture, Tone, at};

pub(super) fn draw(
    picture: &mut Picture,
    plot: Area,
    ahead: f64,
    tolerance: u64,
    lane: &Lane,
    now: Time,
) -> String {
    let track = Area { top: plot.y(0.4), ..plot };
    let x = |tokens: f64| track.x(tokens.max(0.0) / tolerance as f64);
    picture.still.block(track, 0.0, Colour::Surface);
    base_line(picture, plot);
    upright(&mut picture.still, plot, plot.left, Colour::Muted);
    upright(&mut picture.still, plot, plot.right, Colour::Rejected);
    picture.label(at(plot.left, plot.top - 11.0), Anchor::Start, Tone::Quiet, "now");
    heading(picture, plot, 1.0, &format!("at most {} ahead", lane.quota.rate.time_for(tolerance)));

    // Each request added one block, and time eats them from the left.
    let (size, gap) = if tolerance <= COUNTABLE { (1.0, 2.0) } else { (ahead, 0.0) };
    let mut end = ahead;
    while end > 0.0 {
        let block = Area { left: (x(end - size) + gap).min(x(end)), right: x(end), ..track };
        picture.moving.block(block, 0.0, Colour::Accepted).opacity(0.75);
        end -= size;
    }
    upright(&mut picture.moving, plot, x(ahead), Colour::Text);
    let (pole, flag) = (at(x(ahead), plot.top - 2.0), plot.height().min(80.0) * 0.14);
    let reach = if ahead < tolerance as f64 / 2.0 { 2.4 * flag } else { -2.4 * flag };
    let corners = [pole, at(pole.x + reach, pole.y + flag), at(pole.x, pole.y + 2.0 * flag)];
    picture.moving.polygon(&corners, Colour::Text);
    match lane.limiter.full_after(now) {
        Span::ZERO => "the deadline has passed".into(),
        lead => format!("the deadline is {} ahead", brief(lead)),
    }
}
