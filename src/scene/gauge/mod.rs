//! Each kind of limiter state, drawn as its mechanism. Each drawing returns its one sentence.

mod blocked;
mod bucket;
mod deadline;
mod queue;
mod timestamps;
mod windows;

pub(super) use self::bucket::sits_on_gate;
use super::{Anchor, Area, Colour, Layer, Picture, Point, Tone, at};
use crate::limiter::number::grouped;
use crate::limiter::{Gauge, Time};
use crate::playback::gate::Lane;

/// Draws a lane's limiter, in an area whose bottom centre is just above the gate.
pub fn draw(picture: &mut Picture, area: Area, gauge: &Gauge, lane: &Lane, now: Time) -> String {
    let reach = (area.width() / 2.0).min(area.height() * 1.75).min(280.0);
    let (middle, bottom) = (area.x(0.5), area.bottom - (area.height() * 0.19).max(28.0));
    let top = (area.top + 20.0).max(bottom - reach * 0.47);
    let plot = Area::new(middle - reach, top, middle + reach, bottom);
    let sentence = match *gauge {
        Gauge::Level { tokens, capacity } => {
            return bucket::draw(picture, area, tokens, capacity, lane, now);
        }
        Gauge::Blocked { rest, share } => blocked::draw(picture, plot, rest, share),
        Gauge::Queue { backlog, places } => queue::draw(picture, plot, backlog, places, lane),
        Gauge::Windows { previous: None, current, elapsed, .. } => {
            windows::fixed(picture, plot, current, elapsed, lane, now)
        }
        Gauge::Windows { previous: Some(previous), current, elapsed, .. } => {
            windows::weighted(picture, plot, [previous, current], elapsed, lane)
        }
        Gauge::Timestamps { ref ages, used, .. } => {
            timestamps::draw(picture, plot, ages, used, lane, now)
        }
        Gauge::Deadline { ahead, tolerance } => {
            deadline::draw(picture, plot, ahead, tolerance, lane, now)
        }
    };
    say(picture, area, &sentence);
    sentence
}

/// Writes the sentence along the bottom of `area`: smaller if it would not fit, or in two lines.
fn say(picture: &mut Picture, area: Area, sentence: &str) {
    let letter = area.width() / sentence.len() as f64;
    let mut line = |up, tone, text| {
        picture.label(at(area.x(0.5), area.bottom - up), Anchor::Middle, tone, text)
    };
    let mut clauses = sentence.split_inclusive(['·', '=']);
    match (clauses.next(), clauses.next()) {
        _ if letter > 8.8 && area.height() > 150.0 => line(14.0, Tone::Large, sentence),
        (Some(first), Some(second)) if letter < 6.9 => {
            line(17.0, Tone::Strong, first.trim_suffix('·'));
            line(4.0, Tone::Strong, second);
        }
        _ => line(9.0, Tone::Strong, sentence),
    }
}

/// A quiet word above a plot, at a share of its width.
fn heading(picture: &mut Picture, plot: Area, share: f64, text: &str) {
    let anchor = if share > 0.95 { Anchor::End } else { Anchor::Middle };
    picture.label(at(plot.x(share), plot.top - 11.0), anchor, Tone::Quiet, text);
}

/// An upright line through a plot.
fn upright(layer: &mut Layer, plot: Area, x: f64, colour: Colour) {
    layer.block(Area::new(x - 1.0, plot.top - 2.0, x + 1.0, plot.bottom + 3.0), 0.0, colour);
}

fn base_line(picture: &mut Picture, plot: Area) {
    let line = Area { top: plot.bottom, bottom: plot.bottom + 1.0, ..plot };
    picture.still.block(line, 0.0, Colour::Muted).opacity(0.6);
}

/// The place of a token or a request that isn't there.
fn slot(picture: &mut Picture, centre: Point, radius: f64) {
    picture.still.disc(centre, radius - 0.5, Colour::Muted).stroke(1.0).opacity(0.35);
}

/// "7 of 10".
fn part_of(part: u64, whole: u64) -> String {
    format!("{} of {}", grouped(part), grouped(whole))
}
