//! Where each card of the picture stands.
//!
//! Requests flow from left to right where there is room, and else from top to bottom. Everything is
//! placed as if they flowed to the right, and [`Layout::turn`] then gives its place on the screen.

use super::Topology;
use super::topology::MOST_CARDS;
use crate::scene::{Area, Point, at};

const MOST_LAYERS: usize = 5;
/// More nodes than this share one card.
const FEW_NODES: usize = 4;
const SPACING: f64 = 8.0;
/// The width and the height on the screen of a service that has workers to show.
const SERVICE: [f64; 2] = [124.0, 160.0];
/// Keeps outlines inside the canvas.
const MARGIN: f64 = 2.0;

/// The sizes of cards: along the flow, and then across it.
struct Sizes {
    group: f64,
    balancer: f64,
    node: f64,
    layer: f64,
    route: f64,
    service: f64,
    working_service: f64,
    gap: f64,
    /// The weight of the gap that messages to the store cross.
    message_gap: f64,
    least_across: f64,
    most_across: f64,
    store_across: f64,
}

const RIGHTWARD: Sizes = Sizes {
    group: 96.0,
    balancer: 26.0,
    node: 76.0,
    layer: 82.0,
    route: 108.0,
    service: 58.0,
    working_service: SERVICE[0],
    gap: 26.0,
    message_gap: 3.6,
    least_across: 42.0,
    most_across: 128.0,
    store_across: 60.0,
};

const DOWNWARD: Sizes = Sizes {
    group: 72.0,
    balancer: 26.0,
    node: 64.0,
    layer: 68.0,
    route: 96.0,
    service: 48.0,
    working_service: 128.0,
    gap: 44.0,
    message_gap: 1.8,
    least_across: 68.0,
    most_across: 168.0,
    store_across: 112.0,
};

/// The size that a scenario's picture asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureSize {
    /// With less than this, it flows downward.
    pub width: f64,
    pub height: f64,
    pub downward_height: f64,
}

impl PictureSize {
    pub fn of(topology: &Topology) -> Self {
        let rows = topology.groups.max(topology.routes.len()).min(MOST_CARDS);
        let cards = [176.0, 256.0, 328.0, 360.0][rows.clamp(1, 4) - 1];
        let cluster = match topology.nodes {
            0 => 0.0,
            1..FEW_NODES if !topology.has_store => 232.0,
            _ => 288.0,
        };
        let height = f64::max(cards, cluster);
        let least = |sizes: &Sizes| {
            let stages = stages(topology, sizes);
            stages.iter().map(|(length, gap)| length + gap * sizes.gap).sum::<f64>() + 2.0 * MARGIN
        };
        Self {
            width: least(&RIGHTWARD).max(440.0).ceil(),
            height,
            downward_height: least(&DOWNWARD).max(height).ceil(),
        }
    }
}

/// Each stage's length, and the weight of the gap after it.
fn stages(topology: &Topology, sizes: &Sizes) -> Vec<(f64, f64)> {
    let mut stages = vec![(sizes.group, if topology.nodes > 0 { 0.9 } else { 1.5 })];
    if topology.nodes > 0 {
        let message_gap = if topology.has_store { sizes.message_gap } else { 1.6 };
        let rack = if topology.nodes > FEW_NODES { 32.0 } else { 0.0 };
        stages.extend([(sizes.balancer, 1.1), (sizes.node + rack, message_gap)]);
    }
    stages.extend(topology.layers.iter().take(MOST_LAYERS).map(|_| (sizes.layer, 0.85)));
    stages.extend(topology.routes.first().map(|_| (sizes.route, 1.3)));
    stages.push((if topology.has_service { sizes.working_service } else { sizes.service }, 0.0));
    stages
}

pub(super) struct Layout {
    pub downward: bool,
    pub groups: Vec<Area>,
    pub balancer: Option<Area>,
    /// One for each node, or one for them all.
    pub nodes: Vec<Area>,
    pub store: Option<Area>,
    pub layers: Vec<Area>,
    pub routes: Vec<Area>,
    pub service: Area,
}

impl Layout {
    pub fn new(size: Area, topology: &Topology) -> Self {
        let downward = size.width() < PictureSize::of(topology).width;
        let (sizes, length, breadth) = match downward {
            true => (&DOWNWARD, size.height(), size.width()),
            false => (&RIGHTWARD, size.width(), size.height()),
        };
        let mut bands = bands(&stages(topology, sizes), sizes.gap, length, breadth).into_iter();
        let mut next = || bands.next().unwrap_or_default();
        // The store lies below the main road, which moves up to make room.
        let lift = if topology.has_store && !downward { sizes.store_across / 2.0 } else { 0.0 };
        let cards = |band: Area, count: usize, most: f64| {
            spread(band, breadth / 2.0 - lift, count, sizes.least_across, most)
        };
        let groups = cards(next(), topology.groups, sizes.most_across);
        let (mut balancer, mut nodes) = (None, Vec::new());
        if topology.nodes > 0 {
            balancer = Some(Area::around(at(next().x(0.5), breadth / 2.0 - lift), 13.0, 13.0));
            nodes = match topology.nodes {
                ..=FEW_NODES => cards(next(), topology.nodes, if downward { 96.0 } else { 64.0 }),
                _ => cards(next(), 1, if downward { 300.0 } else { 156.0 }),
            };
        }
        let shown_layers = topology.layers.len().min(MOST_LAYERS);
        let mut limits: Vec<_> =
            (0..shown_layers + topology.routes.len().min(1)).map(|_| next()).collect();
        // The store stands at the end of the first stage after the nodes.
        let store = limits.first_mut().filter(|_| topology.has_store).map(|band| {
            let store = Area { top: band.bottom - sizes.store_across, ..*band };
            band.bottom = store.top - SPACING;
            store
        });
        let (layers, routes) = limits.split_at(shown_layers);
        let most = sizes.most_across;
        Self {
            downward,
            groups,
            balancer,
            nodes,
            store,
            layers: layers.iter().flat_map(|&band| cards(band, 1, most)).collect(),
            routes: routes
                .iter()
                .flat_map(|&band| cards(band, topology.routes.len(), most))
                .collect(),
            service: cards(
                next(),
                1,
                match (topology.has_service, downward) {
                    (true, _) => SERVICE[1],
                    (false, true) => 128.0,
                    (false, false) => 72.0,
                },
            )[0],
        }
    }

    pub fn turn(&self, point: Point) -> Point {
        if self.downward { at(point.y, point.x) } else { point }
    }

    /// Like [`turn`](Self::turn), it is its own inverse.
    pub fn turn_area(&self, area: Area) -> Area {
        if self.downward { Area::new(area.top, area.left, area.bottom, area.right) } else { area }
    }

    /// The cards that a group's requests pass through at a node, in order.
    pub fn way(&self, topology: &Topology, group: usize, node: usize) -> Vec<Area> {
        let mut way = Vec::with_capacity(self.layers.len() + 5);
        way.extend(card(&self.groups, group).into_iter().chain(self.balancer));
        way.extend(card(&self.nodes, node));
        way.extend(&self.layers);
        way.extend(card(&self.routes, topology.route_of[group]));
        way.push(self.service);
        way
    }
}

/// The card of the item numbered `index`. The last stands for all that have none of their own.
pub(super) fn card(cards: &[Area], index: usize) -> Option<Area> {
    cards.get(index).or(cards.last()).copied()
}

/// The point that is `share` of the way along the road from one card to the next.
pub(super) fn on_road(from: Area, to: Area, share: f64) -> Point {
    let (start, end) = (at(from.right, from.y(0.5)), at(to.left, to.y(0.5)));
    let bend = share * share * (3.0 - 2.0 * share);
    at(start.towards(end, share).x, start.towards(end, bend).y)
}

/// The strip of each stage. Spare room goes a little to the cards, and mostly to the gaps.
fn bands(stages: &[(f64, f64)], gap: f64, length: f64, breadth: f64) -> Vec<Area> {
    let (cards, gaps) =
        stages.iter().fold((0.0, 0.0), |sum, stage| (sum.0 + stage.0, sum.1 + stage.1));
    let room = length - 2.0 * MARGIN;
    let plenty = room / (cards + gaps * gap);
    let scale = plenty.min(1.0 + (plenty - 1.0) * 0.3).min(1.35);
    let (gap, mut left) = ((room - cards * scale) / gaps, MARGIN);
    let band = |(length, weight): &(f64, f64)| {
        let band =
            Area::new(left.round(), MARGIN, (left + length * scale).round(), breadth - MARGIN);
        left += length * scale + weight * gap;
        band
    };
    stages.iter().map(band).collect()
}

/// As many of `count` cards as fit in a band, as near to `middle` as they can be.
fn spread(band: Area, middle: f64, count: usize, least: f64, most: f64) -> Vec<Area> {
    let room = band.height() + SPACING;
    let count = count.min(MOST_CARDS).min((room / (least + SPACING)) as usize).max(1);
    let pitch = (room / count as f64).min(most + SPACING).floor();
    let whole = pitch * count as f64 - SPACING;
    let first = (middle - whole / 2.0).max(band.top).min(band.bottom - whole).round();
    let tops = (0..count).map(|index| first + pitch * index as f64);
    tops.map(|top| Area { top, bottom: top + pitch - SPACING, ..band }).collect()
}
