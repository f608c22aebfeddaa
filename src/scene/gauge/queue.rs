//! The leaky bucket: a queue, and the timer that lets its first request go.

use super::{heading, part_of, slot};
use crate::limiter::{Outcome, Span};
use crate::playback::gate::{COUNTABLE, Lane};
use crate::scene::words::brief;
use crate::scene::{Area, Colour, Grid, Picture, at};

pub(super) fn draw(
    picture: &mut Picture,
    plot: Area,
    backlog: f64,
    places: u64,
    lane: &Lane,
) -> String {
    let rate = lane.quota.rate;
    let reach = (plot.height() / 2.0).min(26.0);
    let length = (plot.width() * 0.46 - 8.0).min(reach * 0.5 + 21.0 * places.max(1) as f64);
    let tube = Area::around(at(plot.x(0.5) - 8.0, plot.y(0.4)), length, reach);
    let room = Area::around(tube.centre(), tube.width() / 2.0 - reach * 0.5, reach - 4.0);
    picture.still.block(tube, reach, Colour::Text).stroke(2.0);
    heading(picture, tube, 0.5, &format!("one leaves every {}", rate.time_for(1)));

    // The first of the backlog has already left.
    let waiting = (backlog.ceil() - 1.0).max(0.0) as u64;
    let served = backlog.ceil() - backlog;
    if places <= COUNTABLE {
        let grid = Grid::new(room, places as usize, 1.0, 40.0);
        let cell =
            |place: usize| at(2.0 * room.x(0.5) - grid.centre(place).x, grid.centre(place).y);
        // The line shuffles on during the last third of each interval.
        let shuffle = (served * 3.0 - 2.0).max(0.0);
        for place in 0..grid.count {
            slot(picture, cell(place), grid.pitch * 0.3);
            if (place as u64) < waiting {
                let ahead = place.checked_sub(1).map_or(at(tube.right, tube.y(0.5)), cell);
                let point = cell(place).towards(ahead, shuffle);
                picture.moving.mark(point, grid.pitch * 0.33, Outcome::Delayed);
            }
        }
    } else {
        let left = room.x(1.0 - (waiting as f64 / places as f64).min(1.0));
        picture.moving.block(Area { left, ..room }, 3.0, Colour::Delayed);
    }

    let timer = Area::new(tube.right + 9.0, tube.top, tube.right + 16.0, tube.bottom);
    picture.still.block(timer, 3.0, Colour::Line);
    picture.moving.block(Area { top: timer.y(served), ..timer }, 3.0, Colour::Text);
    let wait = Span(((backlog / rate.hertz() * 1e9) as u64).into());
    let newcomer = match wait {
        Span::ZERO => "goes at once".into(),
        _ if waiting >= places => "is rejected".into(),
        _ => format!("waits {}", brief(wait)),
    };
    format!("{} waiting · the next {newcomer}", part_of(waiting, places))
}
