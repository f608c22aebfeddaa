//! What is drawn on a card: its frame and words, a crowd, or buckets. Areas are on the screen.

use super::topology::FillLevel;
use super::words::cut;
use crate::limiter::Outcome;
use crate::scene::{Anchor, Area, Colour, Layer, Picture, Point, Tone, at};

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

/// A centred line of text, cut to fit the card.
pub(super) fn write(picture: &mut Picture, card: Area, y: f64, tone: Tone, text: &str) {
    let letter = if tone == Tone::Strong { LETTER * 1.1 } else { LETTER };
    let fits = (((card.width() - 4.0) / letter) as usize).max(2);
    picture.label(at(card.x(0.5), y), Anchor::Middle, tone, &cut(text, fits));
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

/// Equal square cells in the middle of an area, in rows from the top.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    pub count: usize,
    pub pitch: f64,
    columns: usize,
    first: Point,
}

impl Grid {
    /// It holds as many of `count` as fit at a pitch from `least` to `most`.
    pub fn new(area: Area, count: usize, least: f64, most: f64) -> Self {
        let fit = |length: f64| (length / least) as usize;
        let count = count.min(fit(area.width()) * fit(area.height()));
        let pitch = |columns: usize| {
            let rows = count.div_ceil(columns).max(1);
            (area.width() / columns as f64).min(area.height() / rows as f64).min(most)
        };
        // A full rectangle is worth slightly smaller cells.
        let rank = |columns| pitch(columns) * if count.is_multiple_of(columns) { 1.2 } else { 1.0 };
        let columns = (1..=count)
            .fold(1, |best, columns| if rank(columns) >= rank(best) { columns } else { best });
        let pitch = pitch(columns);
        let reach = |cells: usize| (cells as f64 - 1.0) * pitch / 2.0;
        let first = at(area.x(0.5) - reach(columns), area.y(0.5) - reach(count.div_ceil(columns)));
        Self { count, pitch, columns, first }
    }

    pub fn centre(&self, cell: usize) -> Point {
        let (row, column) = (cell / self.columns, cell % self.columns);
        at(self.first.x + column as f64 * self.pitch, self.first.y + row as f64 * self.pitch)
    }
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
        // A bucket fills from its bottom.
        let centre = grid.centre(token / grid.columns * grid.columns);
        let centre =
            at(grid.centre(token).x, grid.centre(grid.count - 1).y - centre.y + grid.first.y);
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
