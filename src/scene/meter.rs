//! A plan's limits as meters above the road: bars, or a ring for a lone one.

use std::f64::consts::TAU;

use super::gate::road;
use super::words::{self, brief};
use super::{Anchor, Area, Colour, Picture, Tone, at};
use crate::limiter::number::grouped;
use crate::limiter::shortened;
use crate::limiter::{Gauge, Outcome, Span, Time};
use crate::playback::gate::{GatePlayer, Lane, MeteredLimit};

/// What a meter shows.
struct Reading {
    left: String,
    share: f64,
    /// Whether too little is left for a usual request.
    is_low: bool,
    outlook: String,
}

impl Reading {
    fn of(lane: &Lane, place: usize, metered: &MeteredLimit, now: Time) -> Self {
        let (limiter, (left, capacity)) = (lane.limiter_at(place), lane.level(place, now));
        let outlook = match (limiter.gauge(now), limiter.full_after(now)) {
            (_, Span::ZERO) => "full".into(),
            (Gauge::Blocked { .. }, wait) => format!("blocked for {}", brief(wait)),
            (Gauge::Windows { previous: None, .. }, wait) => format!("resets in {}", brief(wait)),
            (_, wait) => format!("full again in {}", brief(wait)),
        };
        let is_low = left < metered.mean_cost();
        Self { left: grouped(left), share: left as f64 / capacity.max(1) as f64, is_low, outlook }
    }
}

/// `text`, cut to about this width.
fn fitted(text: &str, width: f64) -> String {
    shortened(text, (width / 7.6) as usize)
}

pub fn draw(size: Area, player: &GatePlayer) -> Picture {
    let (state, mut picture) = (player.state(), Picture::default());
    let (lane, plan) = (state.gate(), &state.setup.plan);
    let room = Area { bottom: road(&mut picture, size, player) - 4.0, ..size };
    let columns = if plan.len() > 4 && size.width() > 560.0 { 2 } else { 1 };
    let rows = plan.len().div_ceil(columns) as f64;
    let (pitch, width) = ((room.height() / rows).min(72.0), (size.width() + 28.0) / columns as f64);
    for (place, metered) in plan.iter().enumerate() {
        let (reading, words) = (Reading::of(lane, place, metered, state.now), metered.in_words());
        let (title, detail) =
            if metered.label.is_empty() { (&words, "") } else { (&metered.label, &*words) };
        picture.summary += &format!("{title}: {} left, {}. ", reading.left, reading.outlook);
        let (left, top) = (
            width * (place % columns) as f64,
            pitch * (place / columns) as f64 + (room.height() - pitch * rows) / 2.0,
        );
        if plan.len() == 1 && room.height() > 170.0 {
            ring(&mut picture, room, &reading, [title, detail]);
        } else {
            bar(
                &mut picture,
                Area::new(left, top, left + width - 28.0, top + pitch),
                &reading,
                [title, detail],
            );
        }
    }
    let [accepted, rejected] = [lane.counts.passed(), lane.counts[Outcome::Rejected]].map(grouped);
    picture.summary += &format!("{accepted} passed, {rejected} rejected. {}", words::pace(player));
    picture
}

fn bar(picture: &mut Picture, area: Area, reading: &Reading, [title, detail]: [&str; 2]) {
    let (is_roomy, left) = (area.height() > 50.0, format!("{} left", reading.left));
    let (top, thickness) = if is_roomy {
        (area.top + 24.0, 14.0)
    } else {
        (area.top + area.height() * 0.66, area.height() * 0.2)
    };
    let (track, line) =
        (Area { top, bottom: top + thickness, ..area }, top - thickness * 0.3 - 8.0);
    picture.label(
        at(area.left, line),
        Anchor::Start,
        Tone::Strong,
        &fitted(title, area.width() - 7.6 * (left.len() + 2) as f64),
    );
    picture.label(
        at(area.right, line),
        Anchor::End,
        if reading.is_low { Tone::Rejected } else { Tone::Strong },
        &left,
    );
    picture.still.block(track, 7.0, Colour::Surface);
    picture.moving.block(Area { right: track.x(reading.share), ..track }, 7.0, Colour::Token);
    if is_roomy {
        picture.label(
            at(area.left, top + 26.0),
            Anchor::Start,
            Tone::Quiet,
            &fitted(detail, area.width() - 140.0),
        );
        picture.label(at(area.right, top + 26.0), Anchor::End, Tone::Quiet, &reading.outlook);
    }
}

fn ring(picture: &mut Picture, area: Area, reading: &Reading, [title, detail]: [&str; 2]) {
    let (x, top) = (area.x(0.5), if detail.is_empty() { 30.0 } else { 46.0 });
    let radius = ((area.height() - top - 40.0) / 2.0).min(100.0);
    let centre = at(x, top + 7.0 + radius);
    picture.still.disc(centre, radius, Colour::Surface).stroke(14.0);
    // Each point is the last one turned a little, as a sine would add to the download.
    let (turn, mut arm, mut arc) = (reading.share * TAU / 96.0, at(0.0, -radius), Vec::new());
    let (sine, cosine) = (turn - turn * turn * turn / 6.0, 1.0 - turn * turn / 2.0);
    while arc.len() <= 96 && reading.share > 0.0 {
        arc.push(at(x + arm.x, centre.y + arm.y));
        arm = at(arm.x * cosine - arm.y * sine, arm.x * sine + arm.y * cosine);
    }
    picture.moving.line(&arc, 14.0, Colour::Token);
    let lines = [
        (10.0, Tone::Strong, fitted(title, area.width())),
        (28.0, Tone::Quiet, fitted(detail, area.width())),
        (
            centre.y - 7.0,
            if radius > 8.5 * reading.left.len() as f64 + 8.0 {
                Tone::Figure
            } else {
                Tone::Strong
            },
            reading.left.clone(),
        ),
        (centre.y + 17.0, if reading.is_low { Tone::Rejected } else { Tone::Quiet }, "left".into()),
        (centre.y + radius + 22.0, Tone::Strong, reading.outlook.clone()),
    ];
    for (y, tone, text) in &lines {
        picture.label(at(x, *y), Anchor::Middle, *tone, text);
    }
}
