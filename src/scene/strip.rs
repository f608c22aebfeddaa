//! The algorithms' verdicts on the latest requests, lined up so that disagreements stand out.

use super::{Anchor, Area, Colour, Hit, Picture, Tone, at};
use crate::limiter::Outcome;
use crate::limiter::number::{counted, grouped};
use crate::playback::gate::{GatePlayer, PANELS, Panel};

const PITCH: f64 = 15.0;

/// A hit's id is its request's index times the number of algorithms, plus its row.
pub fn draw(size: Area, player: &GatePlayer) -> Picture {
    let (state, picked) = (player.state(), player.picked().map(|picked| picked.index));
    let narrow = size.width() < 520.0;
    let grid = Area::new(if narrow { 104.0 } else { 156.0 }, 24.0, size.right, size.bottom);
    let row_height = grid.height() / PANELS.len() as f64;
    let middle = |row: usize| grid.top + row_height * (row as f64 + 0.5);
    let summary = format!(
        "They disagreed on {} of {}",
        grouped(state.disputed),
        counted(state.sent, "request")
    );

    let mut picture = Picture::default();
    picture.label(at(0.0, 9.0), Anchor::Start, Tone::Strong, &summary);
    if !narrow {
        picture.label(
            at(size.right, 9.0),
            Anchor::End,
            Tone::Quiet,
            "one column for each request, newest on the right; shaded where they differ",
        );
    }
    for (row, Panel { algorithm, .. }) in PANELS.iter().enumerate() {
        picture.label(
            at(0.0, middle(row)),
            Anchor::Start,
            Tone::Quiet,
            if narrow { algorithm.id } else { algorithm.title },
        );
        picture
            .still
            .line(&[at(grid.left, middle(row)), at(grid.right, middle(row))], 1.0, Colour::Line)
            .opacity(0.6);
    }

    let first = state.sent.saturating_sub(((grid.width() / PITCH) as u64).min(100));
    for index in first..state.sent {
        let verdicts = state.verdicts(index).unwrap_or_default();
        let x = grid.left + PITCH * ((index - first) as f64 + 0.5);
        let column = Area::new(
            x - PITCH / 2.0 + 0.5,
            grid.top + 1.0,
            x + PITCH / 2.0 - 0.5,
            grid.bottom - 1.0,
        );
        let disputed = verdicts.contains(&Outcome::Rejected)
            && verdicts.iter().any(|outcome| *outcome != Outcome::Rejected);
        if disputed {
            picture.moving.block(column, 0.0, Colour::Muted).opacity(0.16);
        }
        if picked == Some(index) {
            picture.moving.block(column, 3.0, Colour::Text).stroke(1.5);
        }
        for (row, &outcome) in verdicts.iter().enumerate() {
            picture.moving.mark(at(x, middle(row)), 4.0, outcome).opacity(if disputed {
                1.0
            } else {
                0.5
            });
            let id = index * PANELS.len() as u64 + row as u64;
            picture
                .hits
                .push(Hit { area: Area::around(at(x, middle(row)), PITCH, row_height), id });
        }
    }
    Picture { summary, ..picture }
}
