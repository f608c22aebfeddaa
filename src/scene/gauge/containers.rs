//! The token bucket and the queue.

use super::COUNTABLE;
use crate::limiter::number::grouped;
use crate::limiter::{Outcome, Quota, Time};
use crate::scene::chart::rounded;
use crate::scene::{Anchor, Area, Colour, Picture, Point, Tone, at};

/// The inside of a bucket or a funnel, and the cells of its tokens or places if they are few.
struct Container {
    inside: Area,
    columns: u64,
    pitch: f64,
}

impl Container {
    /// It stands at the bottom of `area`, with room for a caption on each side.
    fn new(area: Area, count: u64) -> Self {
        let height = area.height() * 0.62;
        let reach = (height * 0.9).min(area.width() / 2.0 - 62.0).max(24.0);
        let size = |columns: u64| {
            ((2.0 * reach - 8.0) / columns as f64)
                .min((height - 10.0) / count.div_ceil(columns) as f64)
        };
        // Full rows are easier to count, which is worth somewhat smaller cells.
        let merit =
            |columns: u64| size(columns) * if count.is_multiple_of(columns) { 1.3 } else { 1.0 };
        let columns = (1..=count.min(COUNTABLE))
            .fold(1, |best, columns| if merit(columns) > merit(best) { columns } else { best });
        let pitch = size(columns).min(height * 0.45);
        let (reach, height) = match count {
            // It is made to fit, so that a full one looks full.
            1..=COUNTABLE => {
                (pitch * columns as f64 / 2.0 + 4.0, pitch * count.div_ceil(columns) as f64 + 10.0)
            }
            _ => (reach.min(height * 0.75), height),
        };
        let floor = area.bottom - 2.0;
        let inside = Area::new(area.x(0.5) - reach, floor - height, area.x(0.5) + reach, floor);
        Self { inside, columns, pitch }
    }

    /// Cells are counted from the bottom row up.
    fn cell(&self, cell: u64) -> Point {
        let across = (cell % self.columns) as f64 - (self.columns - 1) as f64 / 2.0;
        let up = (cell / self.columns) as f64 + 0.5;
        at(self.inside.x(0.5) + across * self.pitch, self.inside.bottom - 4.0 - self.pitch * up)
    }

    fn radius(&self) -> f64 {
        self.pitch * 0.42
    }
}

fn fill_level(picture: &mut Picture, inside: Area, share: f64, colour: Colour) {
    let room =
        Area::new(inside.left + 4.0, inside.top + 2.0, inside.right - 4.0, inside.bottom - 4.0);
    picture
        .moving
        .block(Area { top: room.y(share.clamp(0.0, 1.0)), ..room }, 3.0, colour)
        .opacity(0.85);
}

/// A container's walls and floor, which has a hole at its middle.
fn walls(picture: &mut Picture, inside: Area, spout: f64) {
    picture.still.block(inside, 6.0, Colour::Surface);
    for (wall, inward) in [(inside.left, 1.0), (inside.right, -1.0)] {
        let hole = inside.x(0.5) - inward * 6.0;
        let side = [
            at(wall - inward * 4.0, inside.top - 4.0),
            at(wall, inside.top),
            at(wall, inside.bottom - 5.0),
            at(wall + inward * 5.0, inside.bottom),
            at(hole - inward * spout, inside.bottom),
            at(hole, inside.bottom + spout),
        ];
        picture.still.line(&side, 2.0, Colour::Muted);
    }
}

pub(super) fn bucket(
    picture: &mut Picture,
    area: Area,
    tokens: f64,
    capacity: u64,
    quota: &Quota,
    now: Time,
) {
    let container = Container::new(area, capacity);
    let inside = container.inside;
    walls(picture, inside, 0.0);
    let tap = at(inside.x(0.5), area.top + area.height() * 0.13);
    let pipe = [at(tap.x - area.height() * 0.2, area.top + 6.0), at(tap.x, area.top + 6.0), tap];
    picture.still.line(&pipe, (area.height() / 20.0).min(7.0), Colour::Muted);

    let full = tokens >= capacity as f64;
    let mut drop_size = area.height() / 26.0;
    let mut landing = at(tap.x, inside.y((tokens / capacity as f64).max(0.05)));
    if capacity <= COUNTABLE {
        let radius = container.radius();
        for cell in 0..capacity {
            picture
                .still
                .disc(container.cell(cell), radius, Colour::Token)
                .stroke(1.0)
                .opacity(0.35);
            let filled = (tokens - cell as f64).min(1.0);
            if filled > 0.0 {
                // A token that is not yet whole is pale, because no request can take it.
                picture
                    .moving
                    .disc(container.cell(cell), radius * filled.sqrt(), Colour::Token)
                    .opacity(if filled < 1.0 { 0.4 } else { 1.0 });
            }
        }
        landing = container.cell((tokens.max(0.0) as u64).min(capacity - 1));
        drop_size = drop_size.min(radius);
    } else {
        fill_level(picture, inside, tokens / capacity as f64, Colour::Token);
    }

    let rim = at(inside.right + 7.0, inside.top - 8.0);
    let spill = [tap, at(tap.x, inside.top - 2.0), rim, at(rim.x + 8.0, inside.y(0.25))];
    if quota.rate.hertz() > 15.0 {
        let stream: &[Point] = if full { &spill } else { &[tap, at(tap.x, landing.y)] };
        picture.moving.line(stream, 3.0, Colour::Token).opacity(0.6);
    } else if full {
        // Each drip takes a second to roll over the rim, so several are on their way.
        let (phase, interval) = (now.seconds() * quota.rate.hertz(), 1.0 / quota.rate.hertz());
        let ages = (0..15).map(|drip| (phase - phase.floor() + f64::from(drip)) * interval);
        for age in ages.take_while(|age| *age < 1.0) {
            let leg = (age * 3.0) as usize;
            let point = spill[leg].towards(spill[leg + 1], age * 3.0 - leg as f64);
            picture.moving.disc(point, drop_size * 0.8, Colour::Token).opacity(1.6 * (1.0 - age));
        }
    } else {
        // A drip swells at the tap, and lands as its token becomes whole.
        let grown = tokens - tokens.floor();
        let fall = (1.0 - (1.0 - grown) / (0.3 * quota.rate.hertz()).min(1.0)).max(0.0);
        let point = at(
            tap.x + (landing.x - tap.x) * fall * fall * fall,
            tap.y + 6.0 + (landing.y - tap.y - 6.0) * fall * fall,
        );
        picture.moving.disc(point, drop_size * (0.5 + grown / 2.0), Colour::Token);
    }

    picture.label(
        at(tap.x + 14.0, area.top + 8.0),
        Anchor::Start,
        Tone::Token,
        &format!("refill {}", quota.rate),
    );
    let held = if tokens < 0.0 {
        format!("owes {}", rounded(-tokens, 0))
    } else {
        format!("{} of {}", grouped(tokens as u64), grouped(capacity))
    };
    side_caption(picture, inside, &held, "tokens");
}

fn side_caption(picture: &mut Picture, inside: Area, figure: &str, noun: &str) {
    picture.label(at(inside.left - 12.0, inside.y(0.5) - 8.0), Anchor::End, Tone::Strong, figure);
    picture.label(at(inside.left - 12.0, inside.y(0.5) + 8.0), Anchor::End, Tone::Quiet, noun);
}

pub(super) fn queue(picture: &mut Picture, area: Area, backlog: f64, places: u64, quota: &Quota) {
    let container = Container::new(Area { bottom: area.bottom - 6.0, ..area }, places);
    let inside = container.inside;
    walls(picture, inside, 7.0);
    // The first of the backlog has already left.
    let waiting = (backlog.ceil() - 1.0).max(0.0) as u64;
    if places <= COUNTABLE {
        let outlet = at(inside.x(0.5), inside.bottom + 8.0);
        // The line shuffles on during the last third of each interval.
        let shuffle = ((backlog.ceil() - backlog) * 3.0 - 2.0).max(0.0);
        for place in 0..places {
            picture.still.disc(container.cell(place), 1.5, Colour::Muted).opacity(0.5);
            if place < waiting {
                let ahead = place.checked_sub(1).map_or(outlet, |ahead| container.cell(ahead));
                picture.moving.mark(
                    container.cell(place).towards(ahead, shuffle),
                    container.radius() * 0.8,
                    Outcome::Delayed,
                );
            }
        }
    } else {
        fill_level(picture, inside, waiting as f64 / places as f64, Colour::Delayed);
    }
    side_caption(
        picture,
        inside,
        &format!("{} of {}", grouped(waiting), grouped(places)),
        "queued",
    );
    picture.label(
        at(inside.right + 12.0, inside.y(0.5) - 8.0),
        Anchor::Start,
        Tone::Quiet,
        "drains",
    );
    picture.label(
        at(inside.right + 12.0, inside.y(0.5) + 8.0),
        Anchor::Start,
        Tone::Strong,
        &quota.rate.to_string(),
    );
}
