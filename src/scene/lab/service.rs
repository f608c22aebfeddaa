//! The service's card: its workers, its queue, and the work for clients that have left.

use super::cards;
use super::context::DrawContext;
use super::words::short;
use crate::scene::{Area, Colour, Grid, Picture, Tone};
use crate::sim::ServiceState;

/// Up to so many workers are drawn one by one.
const COUNTABLE: u64 = 64;
/// The height of the queue's bar with its words.
const QUEUE: f64 = 26.0;

pub(super) fn draw(scene: &DrawContext, picture: &mut Picture) {
    let card = scene.layout.turn_area(scene.layout.service);
    let (Some(state), Some(settings), Some(report)) =
        (scene.run.service(), scene.run.scenario().service, &scene.report.service)
    else {
        picture.still.block(card, cards::CORNER, Colour::Accepted).opacity(0.14);
        return cards::write(picture, card, card.y(0.5), Tone::Strong, "service");
    };
    let ServiceState { busy, waiting, busy_in_vain, waiting_in_vain } = state;
    let note = match settings.workers {
        Some(workers) => format!("{} of {} busy", short(busy), short(workers.into())),
        None => format!("{} at work", short(busy)),
    };
    let foot = match (report.counts.wasted, report.counts.dropped) {
        (0, 0) => (Tone::Quiet, format!("{} served", short(report.counts.served))),
        (wasted, dropped) if wasted >= dropped => {
            (Tone::Rejected, format!("{} wasted", short(wasted)))
        }
        (_, dropped) => (Tone::Rejected, format!("{} dropped", short(dropped))),
    };
    cards::frame(picture, card, false);
    let mut body = cards::caption(picture, card, ["service", &note], (foot.0, &foot.1));
    if let Some(workers) = settings.workers {
        // A queue with no bound is drawn against the next power of ten.
        let room =
            settings.queue.unwrap_or_else(|| 10u64.pow(waiting.max(workers.into()).ilog10() + 1));
        let track =
            Area { top: body.bottom - QUEUE + 4.0, bottom: body.bottom - QUEUE + 10.0, ..body };
        bar(picture, track, [waiting, waiting_in_vain], room, Colour::Delayed);
        cards::write(
            picture,
            card,
            body.bottom - 5.0,
            Tone::Quiet,
            &format!("{} queued", short(waiting)),
        );
        body.bottom -= QUEUE;
    }
    let places = settings.workers.map_or(busy.max(16).next_power_of_two(), u64::from);
    let grid = Grid::new(body, places.min(COUNTABLE) as usize, 7.0, 20.0);
    if grid.count as u64 != places {
        let track = Area::around(body.centre(), body.width() / 2.0, body.height().min(18.0) / 2.0);
        return bar(picture, track, [busy, busy_in_vain], places, Colour::Accepted);
    }
    for worker in 0..places {
        let place = Area::around(grid.centre(worker as usize), grid.pitch * 0.4, grid.pitch * 0.4);
        picture.still.block(place, 3.0, Colour::Line);
        if worker < busy {
            // Wasted work is paler too, so that it differs without colour vision.
            let (colour, opacity) = if worker < busy_in_vain {
                (Colour::Rejected, 0.55)
            } else {
                (Colour::Accepted, 1.0)
            };
            picture.moving.block(place, 3.0, colour).opacity(opacity);
        }
    }
}

/// So many of `room`, of which some are for clients that have left.
fn bar(picture: &mut Picture, track: Area, [all, in_vain]: [u64; 2], room: u64, colour: Colour) {
    let x = |count: u64| track.x(count as f64 / room.max(1) as f64);
    picture.still.block(track, 3.0, Colour::Line);
    picture.moving.block(Area { right: x(all - in_vain), ..track }, 3.0, colour);
    picture
        .moving
        .block(Area { left: x(all - in_vain), right: x(all), ..track }, 3.0, Colour::Rejected)
        .opacity(0.55);
}
