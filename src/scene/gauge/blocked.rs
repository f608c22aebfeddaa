//! A key that a refusal has shut: a bar across the way, which runs down.

use super::heading;
use crate::limiter::Span;
use crate::scene::words::brief;
use crate::scene::{Area, Colour, Picture, at};

pub(super) fn draw(picture: &mut Picture, plot: Area, rest: Span, share: f64) -> String {
    let track =
        Area::around(at(plot.x(0.5), plot.y(0.4)), plot.width() * 0.36, plot.height() * 0.14);
    heading(picture, track, 0.5, "nothing passes after a refusal");
    picture.still.block(track, 6.0, Colour::Rejected).opacity(0.12);
    picture.moving.block(Area { right: track.x(share.min(1.0)), ..track }, 6.0, Colour::Rejected);
    format!("blocked · opens in {}", brief(rest))
}
