//! Pictures with their titles and figures, to stand alone in a file.

use super::{Anchor, Area, Colour, Picture, Point, Tone, at, gate, overview, words};
use crate::limiter::Outcome;
use crate::limiter::number::{counted, grouped};
use crate::playback::gate::{GatePlayer, Overview, PANELS};

/// Its size, and each of its pictures with the place of its top left corner.
pub struct Slide(pub Area, pub Vec<(Point, Picture)>);

const MARGIN: f64 = 20.0;
const TITLE: f64 = 44.0;

fn sized(width: f64, height: f64) -> Area {
    Area::new(0.0, 0.0, width, height)
}

/// `picture` under a title and a note, and over a caption.
fn titled(
    corner: Point,
    size: Area,
    picture: Picture,
    [title, note, caption]: [&str; 3],
) -> [(Point, Picture); 2] {
    let mut words = Picture::default();
    words.label(at(0.0, 10.0), Anchor::Start, Tone::Large, title);
    words.label(at(0.0, 29.0), Anchor::Start, Tone::Quiet, note);
    let foot = TITLE + size.bottom + 4.0;
    words.still.block(Area::new(0.0, foot, size.right, foot + 1.0), 0.0, Colour::Line);
    words.label(at(0.0, foot + 17.0), Anchor::Start, Tone::Strong, caption);
    [(corner, words), (at(corner.x, corner.y + TITLE), picture)]
}

fn framed(size: Area) -> Area {
    sized(size.right + 2.0 * MARGIN, size.bottom + TITLE + 3.0 * MARGIN)
}

fn lane(corner: Point, size: Area, player: &GatePlayer, number: usize) -> [(Point, Picture); 2] {
    let lane = &player.state().lanes[number];
    let counts =
        Outcome::ALL.map(|outcome| format!("{} {}", grouped(lane.counts[outcome]), outcome.id()));
    let picture = gate::draw(size, player, number);
    titled(
        corner,
        size,
        picture,
        [lane.algorithm.title, &words::headline(lane), &counts.join(" · ")],
    )
}

impl Slide {
    pub fn of_gate(player: &GatePlayer) -> Self {
        let size = sized(760.0, 330.0);
        Self(framed(size), lane(at(MARGIN, MARGIN), size, player, 0).into())
    }

    pub fn of_panels(player: &GatePlayer) -> Self {
        let (size, cell) = (sized(380.0, 200.0), framed(sized(380.0, 200.0)));
        let panel = |place: usize| {
            let corner = at(
                MARGIN + cell.right * (place % 3) as f64,
                MARGIN + cell.bottom * (place / 3) as f64,
            );
            lane(corner, size, player, place + 1)
        };
        let rows = PANELS.len().div_ceil(3) as f64;
        Self(
            sized(3.0 * cell.right, rows * cell.bottom),
            (0..PANELS.len()).flat_map(panel).collect(),
        )
    }

    pub fn of_overview(overview: &Overview) -> Self {
        let overview = &overview.fitted();
        let (size, state) = (sized(1080.0, 520.0), &overview.state);
        let title = format!("The same {}, six answers", counted(state.sent, "request"));
        let words = [&*title, &words::headline(state.gate()), &words::difference(state)];
        let lanes = overview::draw_lanes(size, overview, &overview::ALL_LANES, None);
        let mut parts = titled(at(MARGIN, MARGIN), size, lanes, words);
        for (outcome, place) in Outcome::ALL.into_iter().zip([3.0, 2.0, 1.0]) {
            let (heading, x) = (&mut parts[0].1, size.right - 90.0 * place + 20.0);
            heading.still.mark(at(x, 10.0), 4.4, outcome);
            heading.label(at(x + 10.0, 10.0), Anchor::Start, Tone::Quiet, words::title(outcome));
        }
        Self(framed(size), parts.into())
    }
}
