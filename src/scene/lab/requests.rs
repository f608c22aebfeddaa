//! Requests on their way. Each is counted as it reaches the card that decides it.

use super::cards;
use super::context::{DrawContext, PressTarget};
use super::layout::{card, on_road};
use crate::limiter::Outcome;
use crate::playback::scenario::TRANSIT;
use crate::scene::{Area, Colour, Hit, Picture, Point, at, scatter};
use crate::sim::observer::{Observer, RequestSample};

/// With more of one outcome in view, only some are drawn.
const MOST_DOTS: usize = 150;
/// A rare outcome is not thinned to fewer than this.
const FEWEST_DOTS: usize = 4;
const RADIUS: f64 = 4.5;
/// The seconds for which a refused request stays in view.
const REBOUND: f64 = 1.0;
/// The seconds for which a card or a client shows what has just happened there.
const GLOW: f64 = 0.45;
/// How much of the last road a delayed request creeps along while it waits.
const QUEUE: f64 = 0.85;

pub(super) fn draw(scene: &DrawContext, picture: &mut Picture) {
    let Some(observer) = scene.playback.ahead().observer() else { return };
    let transit = TRANSIT.seconds();
    let mut refusals = Vec::new();
    let weights = Outcome::ALL.map(|outcome| weight(scene, observer, outcome));
    let heaviest = weights.into_iter().fold(1.0, f64::max);
    for (outcome, weight) in Outcome::ALL.into_iter().zip(weights) {
        let in_view = |sample: &&RequestSample| {
            let left = sample.at + sample.decision.verdict.delay();
            scene.playback.age(sample.at) > -transit && scene.playback.age(left) < transit
        };
        let samples: Vec<_> = observer.requests(outcome).iter().filter(in_view).collect();
        // By powers of two, so that the same ones are drawn from frame to frame.
        let crowding = samples.len().div_ceil(MOST_DOTS).next_power_of_two();
        // Each outcome is sampled by itself, which would make a rare one look as usual as any.
        let rarity = (heaviest / weight) as usize;
        let rarity = 1 << rarity.min(samples.len() / FEWEST_DOTS).max(1).ilog2();
        let share = 1.0 / (crowding * rarity) as f64;
        for &sample in &samples {
            if scatter((sample.id as u32).reverse_bits() ^ sample.id as u32).abs() <= share {
                let spread = spread(scene, &samples, sample);
                request(scene, picture, sample, spread, &mut refusals);
            }
        }
    }
    for (card, strength) in refusals {
        let card = scene.layout.turn_area(card);
        picture.moving.block(card, cards::CORNER, Colour::Rejected).stroke(2.0).opacity(strength);
    }
}

/// How many of the requests that are about to have an outcome each of its samples stands for.
fn weight(scene: &DrawContext, observer: &Observer, outcome: Outcome) -> f64 {
    let coming =
        scene.playback.ahead().counts()[outcome].saturating_sub(scene.run.counts()[outcome]);
    let samples = observer.requests(outcome).iter().rev();
    let sampled = samples.take_while(|sample| sample.at >= scene.run.now()).count();
    (coming as f64 / sampled.max(1) as f64).max(1.0)
}

/// How many times wider than usual a request may stray, so that a wave is a cloud and not a blot.
fn spread(scene: &DrawContext, samples: &[&RequestSample], sample: &RequestSample) -> f64 {
    let age = |sample: &RequestSample| scene.playback.age(sample.at);
    let older = |margin: f64| samples.partition_point(|other| age(other) > age(sample) + margin);
    ((older(-0.02) - older(0.02)) as f64 / 2.0).sqrt().max(1.0)
}

/// `refusals` holds each card that has just refused a request, and how fresh that is.
fn request(
    scene: &DrawContext,
    picture: &mut Picture,
    sample: &RequestSample,
    spread: f64,
    refusals: &mut Vec<(Area, f64)>,
) {
    let (age, outcome) = (scene.playback.age(sample.at), sample.decision.verdict.outcome());
    let way = scene.layout.way(scene.topology, sample.group, sample.detail.node);
    let deciding_card = deciding_card(scene, sample, &way);
    if (0.0..GLOW).contains(&age) {
        let strength = 1.0 - age / GLOW;
        client(scene, picture, sample, strength);
        if outcome == Outcome::Rejected {
            refusals.retain(|(card, _)| *card != deciding_card);
            refusals.push((deciding_card, strength));
        }
    }
    let Some((point, opacity)) = place(scene, sample, spread, &way, deciding_card) else { return };
    let point = scene.layout.turn(point);
    let layer = &mut picture.moving;
    match (age < 0.0, sample.attempt) {
        (true, 1) => _ = layer.disc(point, RADIUS - 0.5, Colour::Muted),
        (true, _) => _ = layer.disc(point, RADIUS - 1.0, Colour::Text).stroke(1.5),
        (false, _) => _ = layer.mark(point, RADIUS, outcome).opacity(opacity),
    }
    if age >= 0.0 && sample.decision.would_reject.is_some() {
        layer.disc(point, RADIUS + 2.0, Colour::Rejected).stroke(1.5);
    }
    if scene.playback.picked().is_some_and(|picked| picked.id == sample.id) {
        layer.disc(point, RADIUS + 6.0, Colour::Text).stroke(2.0);
    }
    let id = PressTarget::Request(sample.id).id();
    picture.hits.push(Hit { area: Area::around(point, 14.0, 14.0), id });
}

/// The card that refuses a request, or else the last that it passes.
fn deciding_card(scene: &DrawContext, sample: &RequestSample, way: &[Area]) -> Area {
    let refuser = match sample.decision.by {
        _ if sample.decision.verdict.passes() => None,
        Some(limit) if limit < scene.topology.layers.len() => card(&scene.layout.layers, limit),
        Some(_) => None,
        None => card(&scene.layout.nodes, sample.detail.node),
    };
    refuser.unwrap_or(way[way.len() - 2])
}

/// Where a request is and how plain to see, unless it is inside a card or gone.
fn place(
    scene: &DrawContext,
    sample: &RequestSample,
    spread: f64,
    way: &[Area],
    deciding_card: Area,
) -> Option<(Point, f64)> {
    let age = scene.playback.age(sample.at);

    let id = sample.id as u32;
    let (sway, drift) = (scatter(id), scatter(id.wrapping_mul(id)));
    let stray = sway * (6.0 * spread).min(deciding_card.height() * 0.4);
    if age >= 0.0 && !sample.decision.verdict.passes() {
        let left = Some(1.0 - age / REBOUND).filter(|left| *left > 0.0)?;
        let flown = 1.0 - left * left * left;
        let before = way.iter().rfind(|card| card.right < deciding_card.left)?;
        let back = (deciding_card.left - before.right - 12.0).min(60.0) * (0.65 + 0.35 * drift);
        let aside = (14.0 + sway.abs() * 40.0 / spread).copysign(sway);
        let point = at(
            deciding_card.left - 5.0 - back * flown,
            deciding_card.y(0.5) + stray + aside * flown,
        );
        return Some((point, left * 2.5));
    }
    let (last, service) = (way[way.len() - 2], scene.layout.service);
    let pace = (service.left - way[0].right) / TRANSIT.seconds();
    let mut along = deciding_card.left + pace * age * (1.0 + 0.12 * spread * drift.abs());
    let overdue = scene.playback.age(sample.at + sample.decision.verdict.delay());
    if overdue < age && age > 0.0 {
        let waited = (age / (age - overdue)).min(1.0);
        let queued = last.right + 6.0 + (service.left - last.right - 6.0) * QUEUE * waited;
        along = along.min(queued + pace * overdue.max(0.0));
    }
    let leg = way.windows(2).find(|leg| leg[0].right <= along && along < leg[1].left)?;
    let point = on_road(leg[0], leg[1], (along - leg[0].right) / (leg[1].left - leg[0].right));
    Some((at(point.x, point.y + stray), 1.0))
}

/// Colours the client by the answer that it has just had.
fn client(scene: &DrawContext, picture: &mut Picture, sample: &RequestSample, strength: f64) {
    let (groups, members) = (&scene.layout.groups, scene.run.members(sample.group));
    // A card that stands for several groups shows none of them by itself.
    if sample.group + 1 >= groups.len() && scene.topology.groups > groups.len() {
        return;
    }
    let crowd = cards::crowd(scene.layout.turn_area(groups[sample.group]), members.len());
    if let Some(member) = ((sample.client - members.start) as usize).checked_rem(crowd.count) {
        let colour = Colour::of(sample.decision.verdict.outcome());
        picture
            .moving
            .disc(crowd.centre(member), crowd.pitch * 0.36, colour)
            .opacity(strength * 1.5);
    }
}
