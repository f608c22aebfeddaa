//! A scenario at one moment: its clients, the limits that they pass, and the service.

use std::ops::Range;

use super::context::DrawContext;
use super::layout::{Layout, card};
use super::topology::LimitCard;
use super::words::short;
use super::{Topology, cards, cluster, requests, words};
use crate::limiter::number::{counted, percent};
use crate::limiter::{Family, Outcome};
use crate::playback::scenario::ScenarioPlayback;
use crate::policy::Limit;
use crate::scene::{Area, Colour, Picture, Tone};

pub fn draw(size: Area, playback: &ScenarioPlayback, topology: &Topology) -> Picture {
    let scene = DrawContext {
        playback,
        run: playback.run(),
        topology,
        layout: Layout::new(size, topology),
    };
    let mut picture = Picture { summary: words::flow(scene.run, topology), ..Picture::default() };
    scene.roads(&mut picture);
    scene.groups(&mut picture);
    cluster::draw(&scene, &mut picture);
    scene.limits(&mut picture, &scene.layout.layers, &topology.layers, "layer");
    scene.limits(&mut picture, &scene.layout.routes, &topology.routes, "route");
    scene.service(&mut picture);
    requests::draw(&scene, &mut picture);
    picture
}

impl DrawContext<'_> {
    /// Each card on the screen, with the numbers of those of `count` items that it stands for.
    fn cards(&self, cards: &[Area], count: usize) -> Vec<(Area, Range<usize>)> {
        let items = |index| index..if index + 1 == cards.len() { count } else { index + 1 };
        let placed = cards.iter().enumerate();
        placed.map(|(index, &card)| (self.layout.turn_area(card), items(index))).collect()
    }

    fn roads(&self, picture: &mut Picture) {
        let Layout { groups, nodes, routes, .. } = &self.layout;
        let (mut kinds, mut legs) = (Vec::new(), Vec::new());
        for (group, &route) in self.topology.route_of.iter().enumerate() {
            let kind = (card(groups, group), card(routes, route));
            if kinds.contains(&kind) {
                continue;
            }
            kinds.push(kind);
            for node in 0..nodes.len().max(1) {
                for leg in self.layout.way(self.topology, group, node).windows(2) {
                    if !legs.contains(&(leg[0], leg[1])) {
                        legs.push((leg[0], leg[1]));
                    }
                }
            }
        }
        for (from, to) in legs {
            picture.still.line(&self.road(from, to), 22.0, Colour::Surface);
        }
    }

    fn groups(&self, picture: &mut Picture) {
        let groups = &self.run.scenario().groups;
        for (card, items) in self.cards(&self.layout.groups, groups.len()) {
            let members: u64 =
                groups[items.clone()].iter().map(|group| u64::from(group.count)).sum();
            let counts = items.clone().map(|group| self.run.group_counts(group));
            let (passed, sent) = counts
                .fold((0, 0), |sum, counts| (sum.0 + counts.passed(), sum.1 + counts.total()));
            let more = format!("{} more", items.len());
            let title = if items.len() == 1 { &groups[items.start].name } else { &more };
            let foot = match sent {
                0 => String::new(),
                _ => percent(passed, sent, 0) + " pass",
            };
            picture.still.block(card, cards::CORNER, Colour::Surface);
            cards::caption(
                picture,
                card,
                [title, &counted(members, "client")],
                (Tone::Quiet, &foot),
            );
            let crowd = cards::crowd(card, members as usize);
            for member in 0..crowd.count {
                picture
                    .still
                    .disc(crowd.centre(member), crowd.pitch * 0.34, Colour::Muted)
                    .opacity(0.45);
            }
        }
    }

    fn limits(&self, picture: &mut Picture, cards: &[Area], limit_cards: &[LimitCard], noun: &str) {
        for (card, items) in self.cards(cards, limit_cards.len()) {
            let limit_cards = &limit_cards[items];
            let limits = limit_cards.iter().filter_map(|limit_card| limit_card.limit);
            let rejected =
                limits.map(|limit| self.run.limit_counts(limit)[Outcome::Rejected]).sum();
            let foot = format!("{} rejected", short(rejected));
            let foot = (if rejected > 0 { Tone::Rejected } else { Tone::Quiet }, foot.as_str());
            match limit_cards {
                [limit_card @ LimitCard { limit: Some(limit), .. }] => {
                    let limit = &self.run.scenario().policy.limits()[*limit];
                    self.limit(picture, card, limit_card, limit, foot);
                }
                [_] => {
                    cards::frame(picture, card, true);
                    cards::write(picture, card, card.y(0.5), Tone::Quiet, "no limit");
                }
                _ => {
                    cards::frame(picture, card, false);
                    let title = format!("{} more", limit_cards.len());
                    cards::caption(picture, card, [&title, &format!("{noun}s")], foot);
                }
            }
        }
    }

    fn limit(
        &self,
        picture: &mut Picture,
        card: Area,
        limit_card: &LimitCard,
        limit: &Limit,
        foot: (Tone, &str),
    ) {
        let mut allowance = match limit.algorithm.family {
            Family::Bucket => limit.rate().to_string(),
            Family::Window => format!("{} in {}", short(limit.quota.limit), limit.quota.window),
        };
        if limit_card.buckets * self.topology.copies() as u64 > 1 {
            allowance += " each";
        }
        let foot = if limit.enforce { foot } else { (Tone::Quiet, "dry run") };
        cards::frame(picture, card, !limit.enforce);
        let body = cards::caption(picture, card, [&limit.name, &allowance], foot);
        let levels = (0..self.topology.copies()).flat_map(|node| limit_card.levels(self.run, node));
        cards::buckets(picture, body, &levels.take(32).collect::<Vec<_>>());
    }

    fn service(&self, picture: &mut Picture) {
        let card = self.layout.turn_area(self.layout.service);
        picture.still.block(card, cards::CORNER, Colour::Accepted).opacity(0.14);
        cards::write(picture, card, card.y(0.5), Tone::Strong, "service");
    }
}
