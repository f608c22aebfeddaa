//! What is drawn on a card: its frame and words, a crowd, or buckets. Areas are on the screen.

use super::topology::FillLevel;
use super::words::cut;
use crate::limiter::Outcome;
use crate::scene::{Anchor, Area, Colour, Grid, Layer, Picture, Tone, at};

pub(super) const CORNER: f64 = 10.0;
/// About how wide a letter of a label is.
const LETTER: f64 = 6.7;
/// Tokens up to this many are drawn one by one.
const COUNTABLE: u64 = 30;

pub(super) fn frame(picture: &mut Picture, card: Area, dashed: bool) {
    picture.still.block(card, CORNER, Colour::Paper);
    let outline = picture.still.block(card, CORNER, Colour::Muted).stroke(1.0).opacity(0.6);
    outline.dashed = dashed;
}

/// How many letters fit on a line of a card.
pub(super) fn letters(card: Area, tone: Tone) -> usize {
    let letter = if tone == Tone::Strong { LETTER * 1.1 } else { LETTER };
    (((card.width() - 4.0) / letter) as usize).max(2)
}

/// A centred line of text, cut to fit the card.
pub(super) fn write(picture: &mut Picture, card: Area, y: f64, tone: Tone, text: &str) {
    picture.label(at(card.x(0.5), y), Anchor::Middle, tone, &cut(text, letters(card, tone)));
}

/// Writes a card's title and foot, and its note if there is room. Gives the area between them.
pub(super) fn caption(
    picture: &mut Picture,
    card: Area,
    [title, note]: [&str; 2],
    (tone, foot): (Tone, &str),
) -> Area {
    let edge = if card.height() < 80.0 { 12.0 } else { 15.0 };
    let body = body(card);
    write(picture, card, card.top + edge, Tone::Strong, title);
    if body.top > card.top + 36.0 {
        write(picture, card, card.top + edge + 15.0, Tone::Quiet, note);
    }
    write(picture, card, card.bottom - edge, tone, foot);
    body
}

/// For a card that has nothing else on it.
pub(super) fn two_lines(
    picture: &mut Picture,
    card: Area,
    title: &str,
    (tone, foot): (Tone, &str),
) {
    write(picture, card, card.y(0.5) - 8.0, Tone::Strong, title);
    write(picture, card, card.y(0.5) + 8.0, tone, foot);
}

fn body(card: Area) -> Area {
    let (head, foot) = match card.height() {
        ..80.0 => (23.0, 22.0),
        ..94.0 => (27.0, 27.0),
        _ => (43.0, 28.0),
    };
    Area::new(card.left + 10.0, card.top + head, card.right - 10.0, card.bottom - foot)
}

/// The members of a group, on its card.
pub(super) fn crowd(card: Area, members: usize) -> Grid {
    Grid::new(body(card), members, 8.0, 22.0)
}

/// One bucket as its tokens, or several as a level each.
pub(super) fn buckets(picture: &mut Picture, body: Area, levels: &[FillLevel]) {
    if body.height() < 4.0 {
        return;
    }
    if let [level] = *levels {
        let grid = Grid::new(body, level.capacity.min(COUNTABLE) as usize, 7.0, 20.0);
        if grid.count as u64 == level.capacity {
            return tokens(picture, grid, level);
        }
        return bar(
            picture,
            Area::around(body.centre(), body.width() / 2.0, body.height().min(18.0) / 2.0),
            level,
        );
    }
    let levels = &levels[..levels.len().min((body.width() / 5.0) as usize)];
    let pitch = (body.width() / levels.len() as f64).min(24.0).floor();
    let first = (body.x(0.5) - pitch * levels.len() as f64 / 2.0).round();
    for (index, level) in levels.iter().enumerate() {
        let left = first + pitch * index as f64;
        let container = Area { left: left + 1.0, right: left + pitch - 1.0, ..body };
        picture.still.block(container, 2.0, Colour::Line);
        fill(&mut picture.moving, container, *level);
    }
}

/// Fills a container from its bottom.
pub(super) fn fill(layer: &mut Layer, container: Area, level: FillLevel) {
    layer.block(Area { top: container.y(level.share()), ..container }, 2.0, level.colour);
}

/// A level that fills from the left.
pub(super) fn bar(picture: &mut Picture, track: Area, level: FillLevel) {
    picture.still.block(track, 3.0, Colour::Line);
    picture.moving.block(Area { right: track.x(level.share()), ..track }, 3.0, level.colour);
}

fn tokens(picture: &mut Picture, grid: Grid, level: FillLevel) {
    let radius = grid.pitch * 0.4;
    for token in 0..grid.count {
        let centre = grid.centre_from_bottom(token);
        if level.colour == Colour::Delayed {
            picture.still.disc(centre, 1.5, Colour::Muted).opacity(0.5);
            if (token as f64) < level.amount {
                picture.moving.mark(centre, radius * 0.85, Outcome::Delayed);
            }
            continue;
        }
        picture.still.disc(centre, radius, level.colour).stroke(1.0).opacity(0.4);
        let filled = (level.amount - token as f64).min(1.0);
        if filled > 0.0 {
            let opacity = if filled < 1.0 { 0.4 } else { 1.0 };
            picture.moving.disc(centre, radius * filled.sqrt(), level.colour).opacity(opacity);
        }
    }
}
