//! The token bucket: a tap, and the tokens that it has dripped.

use super::{part_of, say, slot};
use crate::limiter::{Span, Time};
use crate::playback::gate::{COUNTABLE, Lane};
use crate::scene::chart::rounded;
use crate::scene::words::brief;
use crate::scene::{Anchor, Area, Colour, Grid, Picture, Point, Tone, at};

/// With room, the sentence stands beside the bucket, and not between it and the gate.
pub fn sits_on_gate(area: Area, capacity: u64) -> bool {
    area.width() > if capacity < 1000 { 600.0 } else { 760.0 }
}

pub(super) fn draw(
    picture: &mut Picture,
    whole: Area,
    tokens: f64,
    capacity: u64,
    lane: &Lane,
    now: Time,
) -> String {
    let beside = sits_on_gate(whole, capacity);
    let bottom = whole.bottom - if beside { 2.0 } else { (whole.height() * 0.14).max(24.0) };
    let area = Area { top: whole.top.max(bottom - 220.0), bottom, ..whole };
    let height = area.height() * 0.62;
    let inside =
        Area::around(at(area.x(0.5), area.bottom - height / 2.0), height * 0.95, height / 2.0);
    let tap = at(area.x(0.5), area.top + area.height() * 0.1 + 4.0);
    let pipe = [at(tap.x - height * 0.55, area.top + 4.0), at(tap.x, area.top + 4.0), tap];
    picture.still.line(&pipe, (height / 16.0).min(6.0), Colour::Muted);

    let mut landing = at(tap.x, inside.y((tokens / capacity as f64).max(0.05)));
    let room = Area::new(inside.left + 5.0, inside.top, inside.right - 5.0, inside.bottom - 4.0);
    let mut rim = inside;
    if capacity <= COUNTABLE {
        let mut grid = Grid::new(room, capacity as usize, 1.0, (height * 0.45).min(38.0));
        let fall = room.bottom - grid.bounds.bottom;
        (grid.bounds.top, grid.bounds.bottom) = (grid.bounds.top + fall, room.bottom);
        // It is made to fit, so that a full one looks full.
        rim = Area::new(
            grid.bounds.left - 5.0,
            grid.bounds.top - 6.0,
            grid.bounds.right + 5.0,
            inside.bottom,
        );
        for cell in 0..grid.count {
            let (centre, radius) = (grid.centre_from_bottom(cell), grid.pitch * 0.42);
            slot(picture, centre, radius);
            if tokens >= cell as f64 + 1.0 {
                picture.moving.disc(centre, radius, Colour::Token);
            }
        }
        landing =
            grid.centre_from_bottom((tokens.max(0.0) as usize).min(grid.count.saturating_sub(1)));
    } else {
        let level = Area { top: room.y((tokens / capacity as f64).max(0.0)), ..room };
        picture.moving.block(level, 3.0, Colour::Token).opacity(0.85);
    }
    walls(picture, rim);

    let (rate, step, to_fill) =
        (lane.quota.rate, lane.quota.switches.refill_every, lane.limiter.full_after(now));
    let (hertz, grown, refill) = match step {
        Span::ZERO => {
            (rate.hertz(), tokens - tokens.floor(), format!("+1 every {}", rate.time_for(1)))
        }
        _ => {
            let grown =
                Span(to_fill.in_steps_of(step.clamped()).0 - to_fill.0).seconds() / step.seconds();
            (1.0 / step.seconds(), grown, format!("+{} every {step}", rate.tokens_in(step)))
        }
    };
    let hertz = hertz * lane.flows[0].pace as f64;
    if tokens < capacity as f64 && hertz > 15.0 {
        picture.moving.line(&[tap, at(tap.x, landing.y)], 3.0, Colour::Token).opacity(0.6);
    } else {
        drip(picture, tap, landing, height * 0.11, grown, hertz);
    }
    picture.label(
        at(tap.x + height * 0.11 + 10.0, tap.y + 2.0),
        Anchor::Start,
        Tone::Token,
        &refill,
    );

    let held = match tokens {
        ..0.0 => format!("owes {}", rounded((-tokens).ceil(), 0)),
        _ => part_of(tokens as u64, capacity) + " " + lane.unit.as_deref().unwrap_or("tokens"),
    };
    let outlook = match to_fill {
        Span::ZERO => "full".into(),
        wait => format!("full in {}", brief(wait)),
    };
    let sentence = format!("{held} · {outlook}");
    if beside {
        picture.label(at(rim.right + 20.0, rim.y(0.5) - 9.0), Anchor::Start, Tone::Large, &held);
        picture.label(
            at(rim.right + 20.0, rim.y(0.5) + 11.0),
            Anchor::Start,
            Tone::Quiet,
            &outlook,
        );
    } else {
        say(picture, whole, &sentence);
    }
    sentence
}

/// Its walls and floor, which has a hole at its middle.
fn walls(picture: &mut Picture, rim: Area) {
    for (wall, inward) in [(rim.left, 1.0), (rim.right, -1.0)] {
        let side = [
            at(wall - inward * rim.height() * 0.08, rim.top),
            at(wall, rim.bottom - 7.0),
            at(wall + inward * 2.0, rim.bottom - 2.0),
            at(wall + inward * 7.0, rim.bottom),
            at(rim.x(0.5) - inward * rim.width().min(100.0) * 0.09, rim.bottom),
        ];
        picture.still.line(&side, 2.0, Colour::Text);
    }
}

/// The next token swells at the tap, and lands as it becomes whole.
fn drip(picture: &mut Picture, tap: Point, landing: Point, radius: f64, grown: f64, hertz: f64) {
    let start = at(tap.x, tap.y + radius + 4.0);
    let fall = (1.0 - (1.0 - grown) / (0.2 * hertz).min(0.6)).max(0.0);
    let point =
        at(start.towards(landing, fall * fall * fall).x, start.towards(landing, fall * fall).y);
    picture.still.disc(start, radius, Colour::Token).stroke(1.0).opacity(0.5);
    picture.moving.disc(point, radius * grown.sqrt(), Colour::Token);
}
