//! Counts in adjoining windows: the fixed window, and the sliding counter's weighted two.

use super::{base_line, heading, part_of, slot};
use crate::limiter::number::grouped;
use crate::limiter::{Span, Time, WindowStart};
use crate::playback::gate::{COUNTABLE, Lane};
use crate::scene::chart::rounded;
use crate::scene::words::brief;
use crate::scene::{Anchor, Area, Colour, Grid, Picture, Tone, at};

/// The window before, this one and the next, each with a slot for every request that it may pass.
pub(super) fn fixed(
    picture: &mut Picture,
    plot: Area,
    count: u64,
    elapsed: f64,
    lane: &Lane,
    now: Time,
) -> String {
    let (limit, window) = lane.quota.as_window();
    let windows = [("before", lane.history.previous(now)), ("this window", count), ("next", 0)];
    for (place, (name, used)) in windows.into_iter().enumerate() {
        let (share, is_current) = ((place as f64 + 0.5) / 3.0, place == 1);
        let reach = plot.width() / 6.0 - 2.0;
        let frame =
            Area::around(at(plot.x(share), plot.y(0.5) - 4.0), reach, plot.height() / 2.0 - 4.0);
        heading(picture, plot, share, name);
        if is_current {
            picture.still.block(frame, 6.0, Colour::Accepted).opacity(0.1);
            picture.still.block(frame, 6.0, Colour::Accepted).stroke(1.25);
            let track = Area { top: plot.bottom - 4.0, bottom: plot.bottom, ..frame };
            picture.still.block(track, 0.0, Colour::Line);
            picture.moving.block(Area { right: track.x(elapsed), ..track }, 0.0, Colour::Text);
        } else {
            picture.still.block(frame, 6.0, Colour::Surface);
        }
        let opacity = if is_current { 1.0 } else { 0.35 };
        let room = Area::around(frame.centre(), reach - 5.0, frame.height() / 2.0 - 5.0);
        if limit > COUNTABLE {
            let level = Area { top: room.y((used as f64 / limit as f64).min(1.0)), ..room };
            picture.moving.block(level, 2.0, Colour::Accepted).opacity(opacity);
            continue;
        }
        let grid = Grid::new(room, limit as usize, 1.0, 40.0);
        for cell in 0..grid.count {
            slot(picture, grid.centre(cell), grid.pitch * 0.4);
            if (cell as u64) < used {
                picture
                    .moving
                    .disc(grid.centre(cell), grid.pitch * 0.4, Colour::Accepted)
                    .opacity(opacity);
            }
        }
    }
    let rest = match lane.quota.switches.window_start {
        _ if count > 0 => lane.limiter.full_after(now),
        WindowStart::Clock => Span(window.0 - u128::from(now.0 % window.clamped())),
        WindowStart::FirstRequest if elapsed > 0.0 => return part_of(count, limit) + " used",
        WindowStart::FirstRequest => {
            return part_of(count, limit) + " used · a request starts the window";
        }
    };
    format!("{} used · resets in {}", part_of(count, limit), brief(rest))
}

/// Two counts that slide under a frame of one window's length. What is in the frame is summed.
pub(super) fn weighted(
    picture: &mut Picture,
    plot: Area,
    [previous, current]: [u64; 2],
    elapsed: f64,
    lane: &Lane,
) -> String {
    let (limit, window) = lane.quota.as_window();
    let x = |windows: f64| plot.x((windows + 1.0) / 3.0);
    let frame = Area { left: x(0.0), right: x(1.0), ..plot };
    let parts = [
        (previous, -elapsed, 0.0, 0.15),
        (previous, 0.0, 1.0 - elapsed, 0.5),
        (current, 1.0 - elapsed, 1.0, 1.0),
        (current, 1.0, 2.0 - elapsed, 0.15),
    ];
    for (count, from, to, opacity) in parts {
        let top = plot.y((count as f64 / limit as f64).min(1.0) * 0.94);
        let bar = Area::new(x(from), top, x(to), plot.bottom);
        picture.moving.block(bar, 0.0, Colour::Accepted).opacity(opacity);
    }
    for edge in [0.0, 1.0, 2.0].map(|windows| x(windows - elapsed)) {
        let tick = Area::new(edge - 0.5, plot.bottom - 5.0, edge + 0.5, plot.bottom + 5.0);
        picture.moving.block(tick, 0.0, Colour::Muted);
    }
    base_line(picture, plot);
    picture.still.block(frame, 3.0, Colour::Text).stroke(1.25).dashed();
    heading(picture, plot, 0.5, &format!("the last {window}"));
    for (x, anchor, name) in
        [(plot.left, Anchor::Start, "window before"), (plot.right, Anchor::End, "this window")]
    {
        if plot.width() > 300.0 {
            picture.label(at(x, plot.top - 11.0), anchor, Tone::Quiet, name);
        }
    }
    // The sum is of the figures as they are shown, so that it can be checked by hand.
    let percent = (100.0 * (1.0 - elapsed) + 0.5).floor();
    let sum = rounded(previous as f64 * percent / 100.0 + current as f64, u32::from(limit < 1000));
    let [previous, current, limit] = [previous, current, limit].map(grouped);
    let percent = rounded(percent, 0);
    format!("{previous} before × {percent}% + {current} now = {sum} of {limit}")
}
