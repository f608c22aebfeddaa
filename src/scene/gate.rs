//! One lane as a road: requests come from the left, meet the gate, and go on or are turned away.

use super::chart::trace;
use super::{
    Anchor, Area, Colour, Geometry, Hit, Layer, Picture, Point, Tone, at, gauge, scatter, words,
};
use crate::limiter::number::grouped;
use crate::limiter::{Gauge, Outcome, Span, Time};
use crate::playback::gate::{Dot, DotSampler, GateInput, GatePlayer, Lane, MeteredLimit};

/// How long a refused request takes to fall away, in seconds.
const FALL: f64 = 1.1;

/// The sizes for which the gate's own picture and a panel's are made.
pub const LARGE: Area = Area::new(0.0, 0.0, 680.0, 320.0);
pub const SMALL: Area = Area::new(0.0, 0.0, 340.0, 190.0);
/// The id of the hit region that sends a request.
pub const CLIENT: u64 = u64::MAX;

struct Road {
    gate: Point,
    /// From the gate to either end.
    length: f64,
    half_width: f64,
    /// How far below the road's middle a refused request falls.
    drop: f64,
    /// A request's radius.
    radius: f64,
    /// Seconds from an end to the gate.
    flight: f64,
    large: bool,
    now: Time,
    /// The run's seconds that are drawn as one.
    pace: f64,
    /// The limit whose costs give requests their sizes, and the seed of those costs.
    sized_by: Option<(MeteredLimit, u64)>,
}

/// The picture of `lane` at any size. A hit's id is its request's index, or [`CLIENT`].
pub fn draw(size: Area, player: &GatePlayer, lane: usize) -> Picture {
    let picked = player.picked().map(|picked| picked.index).filter(|_| lane == 0);
    let (state, large) = (player.state(), lane == 0 && size.height() > 200.0);
    let lane = &state.lanes[lane];
    let ends = if large && size.width() > 520.0 { 76.0 } else { 0.0 };
    let drop = if large { size.height() * 0.24 } else { 36.0 };
    let road = Road::new(size, player, ends, drop, large);
    let (radius, mut picture) = (road.radius, Picture::default());
    picture.label(
        at(size.right, 8.0),
        Anchor::End,
        Tone::Quiet,
        &if large { words::pace(player) } else { String::new() },
    );
    road.draw_static(&mut picture, ends > 0.0);

    let gauge = lane.limiter.gauge(state.now);
    let above = Area::new(6.0, 4.0, size.right - 6.0, road.gate.y - road.half_width - radius * 2.4);
    let sentence = gauge::draw(&mut picture, above, &gauge, lane, state.now);
    picture.summary = words::lane_summary(lane, &sentence);
    let sits =
        matches!(gauge, Gauge::Level { capacity, .. } if gauge::sits_on_gate(above, capacity));
    road.traffic(
        &mut picture,
        player,
        lane,
        sits.then_some(above.bottom - 8.0),
        !matches!(gauge, Gauge::Queue { .. }),
        picked,
    );
    picture
}

/// Draws the gate's own road along the bottom, with nothing above it. Gives the height of its top.
pub(super) fn road(picture: &mut Picture, size: Area, player: &GatePlayer) -> f64 {
    let road = Road::new(size, player, 0.0, 44.0, true);
    road.draw_static(picture, false);
    road.traffic(picture, player, player.state().gate(), None, true, None);
    road.gate.y - road.half_width - road.radius * 2.0
}

impl Road {
    /// `ends` is the room at each side for the client and the service.
    fn new(size: Area, player: &GatePlayer, ends: f64, drop: f64, large: bool) -> Self {
        let (setup, radius) = (
            &player.state().setup,
            if ends > 0.0 { 7.0 } else { 4.4 + f64::from(u8::from(large)) },
        );
        let varying = setup.plan.iter().find(|metered| metered.cost.least < metered.cost.most);
        Self {
            gate: at((size.width() / 2.0).floor(), (size.bottom - drop - 2.0).floor()),
            length: size.width() / 2.0 - ends,
            half_width: (radius * 2.7).floor(),
            drop,
            radius,
            flight: DotSampler::FLIGHT.seconds() * if ends > 0.0 { 1.0 } else { 0.65 },
            large,
            now: player.state().now,
            pace: setup.pace as f64,
            sized_by: varying.map(|metered| (metered.clone(), setup.seed)),
        }
    }

    /// The seconds since a dot was at the gate, as they are drawn.
    fn age(&self, dot: &Dot) -> f64 {
        self.now.since(dot.at).seconds() / self.pace
    }

    /// All that moves. With `lines_up`, requests that wait are drawn beside the road.
    fn traffic(
        &self,
        picture: &mut Picture,
        player: &GatePlayer,
        lane: &Lane,
        chute: Option<f64>,
        lines_up: bool,
        picked: Option<u64>,
    ) {
        picture.dense = player.approaching().dots().nth_back(1).is_some_and(|dot| dot.weight > 4);
        self.approaching(&mut picture.moving, player);
        self.doors(&mut picture.moving, lane, chute);
        if lines_up {
            self.waiting(picture, lane, picked);
        }
        for outcome in Outcome::ALL {
            self.leaving(picture, &lane.flows[outcome as usize], outcome, picked);
        }
        self.refusal(picture, player, lane);
    }
    fn draw_static(&self, picture: &mut Picture, with_ends: bool) {
        let road = Area::around(self.gate, self.length, self.half_width);
        picture.still.block(road, if with_ends { 0.0 } else { self.half_width }, Colour::Surface);
        for side in [-1.0, 1.0] {
            let post = at(self.gate.x, self.gate.y + side * (self.half_width + self.radius * 0.7));
            let post = Area::around(post, self.radius * 0.45, self.radius * 1.1);
            picture.still.block(post, self.radius, Colour::Text);
        }
        let ends = [
            (road.left - 34.0, "Client", Colour::Muted),
            (road.right + 34.0, "Service", Colour::Accepted),
        ];
        for (x, name, colour) in ends.into_iter().filter(|_| with_ends) {
            let card = Area::around(at(x, self.gate.y), 34.0, 28.0);
            picture.still.block(card, 10.0, colour).opacity(0.09);
            picture.still.block(card, 10.0, colour).stroke(1.5);
            picture.label(card.centre(), Anchor::Middle, Tone::Strong, name);
            picture.hits.extend((x < self.gate.x).then_some(Hit { area: card, id: CLIENT }));
        }
    }

    /// What the last request to be refused was told, while it is still falling.
    fn refusal(&self, picture: &mut Picture, player: &GatePlayer, lane: &Lane) {
        let last = lane.flows[Outcome::Rejected as usize].dots().next_back();
        if last.is_some_and(|dot| self.age(dot) < FALL * if self.large { 2.5 } else { 1.0 }) {
            let (place, cost) = lane.told_by;
            let unit = player
                .state()
                .setup
                .plan
                .get(place)
                .and_then(|metered| metered.limit.unit.as_ref())
                .filter(|_| self.large);
            let needs = unit.map_or_default(|unit| format!(" · needs {} {unit}", grouped(cost)));
            let told = lane
                .told
                .map_or("can never fit".into(), |wait| format!("retry in {}", words::brief(wait)));
            let text = format!("{}{needs} · {told}", lane.status());
            // Where it would not fit beside the gate, it ends at the picture's edge.
            let x =
                (self.gate.x + 2.0 * self.radius).min(2.0 * self.gate.x - 6.4 * text.len() as f64);
            picture.label(
                at(
                    if needs.is_empty() { self.gate.x + 2.0 * self.radius } else { x.max(0.0) },
                    self.gate.y + self.drop * 0.72,
                ),
                Anchor::Start,
                Tone::Rejected,
                &text,
            );
        }
    }

    /// Where a dot is when it is `distance` past the gate, or before it if that is negative.
    fn place(&self, dot: &Dot, distance: f64) -> Point {
        let room = self.half_width - self.radius - 2.0;
        if dot.pile > 0 {
            // Requests of one instant march three abreast, so that they can be counted.
            let rank = f64::from(dot.pile / 3) * (2.0 * self.radius + 3.0);
            let file = [0.0, -1.0, 1.0][dot.pile as usize % 3];
            return at(
                self.gate.x + distance + rank.copysign(distance),
                self.gate.y + file * (2.0 * self.radius + 0.5),
            );
        }
        let narrowing = (distance.abs() / (8.0 * self.radius)).min(1.0);
        at(self.gate.x + distance, self.gate.y + scatter(dot.crowd) * room * narrowing)
    }

    /// How far from the gate's middle a dot is, `span` before or after it is there.
    fn distance(&self, span: Span) -> f64 {
        1.8 * self.radius
            + span.seconds() / self.pace / self.flight * (self.length - 3.0 * self.radius)
    }

    /// Fades a dot in or out at the ends of the road.
    fn opacity(&self, point: Point) -> f64 {
        (self.length - self.radius - (point.x - self.gate.x).abs()) / (3.0 * self.radius)
    }

    /// Draws dots that each stand for many requests as a stream, thicker for more.
    fn stream(&self, layer: &mut Layer, dots: &[(f64, u32)], colour: Colour) {
        for run in dots.split(|&(x, weight)| {
            weight == 1 || (x - self.gate.x).abs() > self.length - self.half_width / 2.0
        }) {
            let edge = |&(x, weight): &(f64, u32), side: f64| {
                at(
                    x,
                    self.gate.y
                        + side
                            * self.half_width
                            * (0.25 + f64::from(weight.ilog2()) * 0.05).min(0.9),
                )
            };
            if run.len() > 1 {
                let mut outline: Vec<Point> = Vec::new();
                for step in 0..2 * run.len() {
                    let back = step >= run.len();
                    trace(
                        &mut outline,
                        if back {
                            edge(&run[2 * run.len() - 1 - step], 1.0)
                        } else {
                            edge(&run[step], -1.0)
                        },
                    );
                }
                layer.add(Geometry::Path(outline), colour).opacity(0.22);
            }
        }
    }

    /// Dots within a stream are drawn smaller, and on a small road only every third one is.
    fn size_of(&self, dot: &Dot) -> Option<f64> {
        match dot.weight {
            1 => Some(
                self.radius
                    * self.sized_by.as_ref().map_or(1.0, |(metered, seed)| {
                        1.8 * (metered.cost_of(dot.index, *seed) as f64 / metered.cost.most as f64)
                            .sqrt()
                            .max(0.3)
                    }),
            ),
            _ => (self.large || dot.crowd.is_multiple_of(3)).then_some(self.radius * 0.62),
        }
    }

    fn approaching(&self, layer: &mut Layer, player: &GatePlayer) {
        let mut course = Vec::new();
        for dot in player.approaching().dots().filter(|dot| dot.at >= self.now) {
            let point = self.place(dot, -self.distance(dot.at.since(self.now)));
            course.push((point.x, dot.weight));
            if let Some(radius) = self.size_of(dot).filter(|_| self.opacity(point) > 0.0) {
                layer.disc(point, radius, Colour::Muted).opacity(self.opacity(point));
            }
        }
        self.stream(layer, &course, Colour::Muted);

        for (arrives, input) in player.run().pending() {
            if let GateInput::Send { count, launched } = *input
                && launched <= self.now
            {
                let ahead =
                    arrives.since(self.now).seconds() / arrives.since(launched).seconds().max(1e-9);
                for pile in 0..count.min(30) as u32 {
                    let dot = Dot { index: 0, at: *arrives, weight: 1, crowd: 0, pile };
                    let point =
                        self.place(&dot, -self.distance(Span::ZERO) - ahead * self.length * 0.8);
                    layer.disc(point, self.radius, Colour::Muted).opacity(self.opacity(point));
                }
            }
        }
    }

    /// `chute` is the height from which a spent token drops to the gate, if there are tokens.
    fn doors(&self, layer: &mut Layer, lane: &Lane, chute: Option<f64>) {
        let since = |outcome: Outcome| {
            lane.flows[outcome as usize].dots().next_back().map_or(f64::MAX, |dot| self.age(dot))
        };
        let passed = since(Outcome::Accepted).min(since(Outcome::Delayed));
        let refused = since(Outcome::Rejected);
        // It slams on a refusal, however lately it opened.
        let slammed = refused < 0.2 && refused <= passed && passed > 0.04;
        let open = if slammed { 0.0 } else { ((0.3 - passed) / 0.14).clamp(0.0, 1.0) };
        for side in [-1.0, 1.0] {
            let reach = self.half_width * (1.0 - open * 0.88) / 2.0;
            let door = Area::around(
                at(self.gate.x, self.gate.y + side * (self.half_width - reach)),
                self.radius * 0.45,
                reach,
            );
            layer.block(door, 0.0, if slammed { Colour::Rejected } else { Colour::Text });
        }
        if let Some(top) = chute.filter(|_| passed < 0.16) {
            let point = at(self.gate.x, top).towards(self.gate, passed / 0.16);
            layer.disc(point, self.radius * 0.85, Colour::Token);
        }
    }

    /// Requests that were promised a token line up beside the road.
    fn waiting(&self, picture: &mut Picture, lane: &Lane, picked: Option<u64>) {
        for (place, index) in lane.waiting().take(18).enumerate() {
            let point = at(
                self.gate.x - self.radius * (3.4 + 2.6 * place as f64),
                self.gate.y - self.half_width - self.radius,
            );
            picture.moving.mark(point, self.radius * 0.85, Outcome::Delayed);
            self.offer_pick(picture, point, index, picked);
        }
    }

    fn leaving(
        &self,
        picture: &mut Picture,
        flow: &DotSampler,
        outcome: Outcome,
        picked: Option<u64>,
    ) {
        let mut course = Vec::new();
        let mut flood = 0;
        for dot in flow.dots() {
            let age = self.now.since(dot.at);
            let (point, opacity) = if outcome == Outcome::Rejected {
                let fallen = self.age(dot) / FALL;
                flood += u32::from(dot.weight > 1 && fallen < 0.5);
                (self.fall(dot, fallen), (1.0 - fallen) * 3.0)
            } else {
                let point = self.place(dot, self.distance(age));
                course.push((point.x, dot.weight));
                (point, self.opacity(point))
            };
            if let Some(radius) = self.size_of(dot).filter(|_| opacity > 0.0) {
                picture.moving.mark(point, radius, outcome).opacity(opacity);
                self.offer_pick(picture, point, dot.index, picked);
            }
        }
        self.stream(&mut picture.moving, &course, Colour::of(outcome));
        if flood > 0 {
            let (x, floor) = (self.gate.x - self.radius, self.gate.y + self.drop - 2.0);
            let fan = [
                at(x, self.gate.y),
                at(x - self.radius * 3.0, floor),
                at(x - self.radius * 24.0, floor),
                at(x - self.radius * 7.0, self.gate.y + self.half_width * 0.6),
            ];
            picture.moving.polygon(&fan, Colour::Rejected).opacity(f64::from(flood.min(14)) * 0.01);
        }
    }

    /// A refused request bounces back off the gate and drops. `fallen` goes from 0 to 1.
    fn fall(&self, dot: &Dot, fallen: f64) -> Point {
        let start = self.place(dot, -self.distance(Span::ZERO));
        let eased = 1.0 - (1.0 - fallen) * (1.0 - fallen);
        let throw = self.radius * (12.0 + 9.0 * scatter(dot.crowd));
        let floor = start.y + (self.drop - self.radius - (start.y - self.gate.y).max(0.0));
        at(start.x - throw * fallen, start.y + (floor - start.y) * eased)
    }

    fn offer_pick(&self, picture: &mut Picture, point: Point, index: u64, picked: Option<u64>) {
        picture.hits.push(Hit { area: Area::around(point, 22.0, 22.0), id: index });
        if picked == Some(index) {
            picture.moving.disc(point, self.radius + 5.0, Colour::Text).stroke(1.5);
        }
    }
}
