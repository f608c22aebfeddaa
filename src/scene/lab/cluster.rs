//! The balancer, the nodes, their store and the messages between them.

use std::collections::BTreeMap;

use super::cards::{self, CORNER};
use super::context::{DrawContext, PressTarget};
use super::layout::on_road;
use super::topology::FillLevel;
use super::words::{short, skew};
use crate::limiter::Span;
use crate::limiter::number::counted;
use crate::scene::Grid;
use crate::scene::{Anchor, Area, Colour, Hit, Picture, Tone, at};
use crate::sim::cluster::{Cluster, NodeState, StoreState};
use crate::sim::observer::MessageKind;

/// A real round trip is too quick to see, so a message takes at least this many seconds.
const MESSAGE: f64 = 0.3;
/// The messages of one request are shown within so many seconds of being sent.
const EXCHANGE: f64 = 6.0;
const MOST_MESSAGES: usize = 120;
/// The seconds for which a node shows that it has restarted.
const RESTART: f64 = 2.0;

pub(super) fn draw(scene: &DrawContext, picture: &mut Picture) {
    let (Some(cluster), Some(balancer)) = (&scene.run.scenario().cluster, scene.layout.balancer)
    else {
        return;
    };
    draw_balancer(scene, picture, balancer);
    let states = scene.run.nodes();
    let racked = scene.layout.nodes.len() < states.len();
    let places = if racked { rack_places(scene) } else { scene.layout.nodes.clone() };
    if let (Some(card), Some(state)) = (scene.layout.store, scene.run.store()) {
        for &node in &scene.layout.nodes {
            picture.still.line(&scene.road(node, card), 1.0, Colour::Muted).dashed().opacity(0.7);
        }
        store(scene, picture, card, cluster, state);
    }
    if racked {
        let card = scene.layout.turn_area(scene.layout.nodes[0]);
        cards::frame(picture, card, false);
        let title = counted(states.len() as u64, "node");
        cards::write(picture, card, card.top + 14.0, Tone::Strong, &title);
    }
    for (index, (&place, state)) in places.iter().zip(&states).enumerate() {
        let area = scene.layout.turn_area(place);
        let since = state.restarted.map_or(RESTART, |at| scene.playback.age(at).max(0.0));
        if racked {
            picture.still.block(area, 2.0, Colour::Line);
            own_level(scene, index).inspect(|level| cards::fill(&mut picture.moving, area, *level));
        } else {
            node(scene, picture, area, index, state, since < RESTART);
        }
        if since < RESTART {
            let corner = if racked { 2.0 } else { CORNER };
            picture
                .moving
                .block(area, corner, Colour::Text)
                .stroke(3.0)
                .opacity(1.0 - since / RESTART);
        }
        picture.hits.push(Hit { area, id: PressTarget::Node(index).id() });
    }
    scene.layout.store.inspect(|&store| messages(scene, picture, &places, store));
}

fn draw_balancer(scene: &DrawContext, picture: &mut Picture, card: Area) {
    let centre = card.centre();
    let point = |along, across| scene.layout.turn(at(centre.x + along, centre.y + across));
    picture.still.disc(point(0.0, 0.0), 14.0, Colour::Paper);
    picture.still.disc(point(0.0, 0.0), 14.0, Colour::Muted).stroke(1.0).opacity(0.6);
    for across in [-6.0, 0.0, 6.0] {
        let branch = [point(-8.0, 0.0), point(-2.0, 0.0), point(7.0, across)];
        picture.still.line(&branch, 1.5, Colour::Muted);
    }
    let (place, anchor) = match scene.layout.downward {
        true => (point(-4.0, 22.0), Anchor::Start),
        false => (point(-6.0, 28.0), Anchor::Middle),
    };
    picture.label(place, anchor, Tone::Quiet, "balancer");
}

/// A square for each node, on the card that they share.
fn rack_places(scene: &DrawContext) -> Vec<Area> {
    let card = scene.layout.turn_area(scene.layout.nodes[0]);
    let inside = Area::new(card.left + 6.0, card.top + 26.0, card.right - 6.0, card.bottom - 6.0);
    let grid = Grid::new(inside, scene.topology.nodes, 2.0, 32.0);
    let reach = grid.pitch * 0.42;
    let place = |node| scene.layout.turn_area(Area::around(grid.centre(node), reach, reach));
    (0..grid.count).map(place).collect()
}

/// The emptiest of the drawn buckets that a node keeps by itself.
fn own_level(scene: &DrawContext, node: usize) -> Option<FillLevel> {
    let limit_card = scene.topology.limit_cards().next().filter(|_| !scene.topology.has_store)?;
    let spent = |level: &FillLevel| {
        if level.colour == Colour::Token { -level.share() } else { level.share() }
    };
    limit_card.levels(scene.run, node).max_by(|a, b| spent(a).total_cmp(&spent(b)))
}

fn node(
    scene: &DrawContext,
    picture: &mut Picture,
    card: Area,
    index: usize,
    state: &NodeState,
    restarted: bool,
) {
    let passed = format!("{} passed", short(state.counts.passed()));
    let foot = if restarted { (Tone::Token, "restarted") } else { (Tone::Quiet, passed.as_str()) };
    cards::frame(picture, card, false);
    let (title, level) = (format!("node {}", index + 1), own_level(scene, index));
    if state.skew.0 == 0 && level.is_none() {
        return cards::two_lines(picture, card, &title, foot);
    }
    let body = cards::caption(picture, card, [&title, ""], foot);
    match level.filter(|_| state.skew.0 == 0) {
        Some(level) => {
            cards::bar(picture, Area::around(body.centre(), body.width() / 2.0, 4.0), level)
        }
        None => cards::write(picture, card, card.y(0.5), Tone::Rejected, &skew(state.skew)),
    }
}

fn store(
    scene: &DrawContext,
    picture: &mut Picture,
    card: Area,
    cluster: &Cluster,
    state: StoreState,
) {
    let card = scene.layout.turn_area(card);
    let (lost, conflicts) = (state.incidents.lost_updates, state.incidents.conflicts);
    let (tone, foot) = match state.down_until {
        Some(until) => {
            let left = Span::from_seconds(until.since(scene.run.now()).whole_seconds() as u64);
            (Tone::Rejected, format!("down for {left}"))
        }
        None if lost > 0 => (Tone::Rejected, format!("{} lost writes", short(lost))),
        None if conflicts > 0 => (Tone::Rejected, format!("{} conflicts", short(conflicts))),
        None => (Tone::Quiet, counted(state.keys, "key")),
    };
    let colour = if state.down_until.is_some() { Colour::Rejected } else { Colour::Token };
    picture.still.block(card, CORNER, Colour::Paper);
    picture.still.block(card, CORNER, colour).opacity(0.13);
    let title = format!("{} store", cluster.store.id());
    cards::two_lines(picture, card, &title, (tone, &foot));
    picture.hits.push(Hit { area: card, id: PressTarget::Store.id() });
}

/// Each request's messages in their order, starting as its dot reaches the node.
fn messages(scene: &DrawContext, picture: &mut Picture, nodes: &[Area], store: Area) {
    let Some(observer) = scene.playback.ahead().observer() else { return };
    let age = |time| scene.playback.age(time) + 2.0 * MESSAGE;
    let recent = observer.messages().iter().skip_while(|message| age(message.sent) > EXCHANGE);
    // By request, how long ago its last message was shown to arrive.
    let (mut arrived, mut shown) = (BTreeMap::new(), 0);
    for message in recent.take_while(|message| age(message.sent) >= 0.0) {
        let before = arrived.entry(message.request).or_insert(f64::MAX);
        let since = age(message.sent).min(*before);
        let length = (age(message.sent) - age(message.arrives)).max(MESSAGE);
        *before = since - length;
        let in_view = (0.0..length).contains(&since) && shown < MOST_MESSAGES;
        let Some(&node) = nodes.get(message.node).filter(|_| in_view) else { continue };
        shown += 1;
        let share = if message.kind.to_store() { since / length } else { 1.0 - since / length };
        let colour = match message.kind {
            MessageKind::Conflict | MessageKind::Failure => Colour::Rejected,
            MessageKind::Reply => Colour::Token,
            MessageKind::Script | MessageKind::Read | MessageKind::Write => Colour::Muted,
        };
        let point = scene.layout.turn(on_road(node, store, share));
        let rack = scene.layout.nodes.first().filter(|_| nodes.len() > scene.layout.nodes.len());
        if rack.is_none_or(|&rack| !scene.layout.turn_area(rack).contains(point)) {
            picture.moving.block(Area::around(point, 2.0, 2.0), 0.0, colour);
        }
        if rack.is_some() {
            let busy = scene.layout.turn_area(node);
            picture.moving.block(busy, 2.0, Colour::Accepted).opacity(1.0 - share);
        }
    }
}
