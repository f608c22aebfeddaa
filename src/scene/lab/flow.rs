//! A scenario at one moment: its clients, the limits that they pass, and the service.

use std::ops::Range;

use super::context::DrawContext;
use super::layout::{Layout, card};
use super::topology::LimitCard;
use super::words::short;
use super::{Topology, cards, cluster, requests, service, words};
use crate::limiter::Family;
use crate::limiter::number::{counted, percent};
use crate::playback::scenario::ScenarioPlayback;
use crate::policy::Limit;
use crate::scene::{Area, Colour, Picture, Tone};
use crate::sim::report::GroupReport;
use crate::sim::{Retry, SimulationReport};

pub fn draw(
    size: Area,
    playback: &ScenarioPlayback,
    report: &SimulationReport,
    topology: &Topology,
) -> Picture {
    let scene = DrawContext {
        playback,
        report,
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
    service::draw(&scene, &mut picture);
    requests::draw(&scene, &mut picture);
    picture
}

/// Between the buckets of a route's limits.
const GAP: f64 = 6.0;

/// A limit in a few letters: "5/s", "100 in 60 s", "200k tokens/min".
fn allowance(limit: &Limit, with_unit: bool) -> String {
    let unit = limit.unit.as_ref().filter(|_| with_unit);
    let (rate, unit) = (limit.rate(), unit.map_or_default(|unit| format!(" {unit}")));
    match (limit.algorithm.family, rate.to_string().split_once('/')) {
        _ if let Some(places) = limit.concurrency() => format!("{} at once", short(places)),
        (Family::Window, _) => {
            format!("{}{unit} in {}", short(limit.quota.limit), limit.quota.window)
        }
        (_, Some((_, period))) if limit.unit.is_some() => {
            format!("{}{unit}/{period}", short(rate.own_count()))
        }
        _ => rate.to_string(),
    }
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
            let sum = |figure: fn(&GroupReport) -> u64| -> u64 {
                self.report.groups[items.clone()].iter().map(figure).sum()
            };
            let more = format!("{} more", items.len());
            let title = if items.len() == 1 { &groups[items.start].name } else { &more };
            let (wanted, waiting) = (sum(|group| group.requests), sum(|group| group.waiting));
            let (succeeded, gave_up) = (sum(|group| group.succeeded), sum(|group| group.gave_up));
            let would_reject = sum(|group| group.totals.would_reject);
            let foot = match wanted {
                0 => String::new(),
                _ if would_reject > 0 => {
                    percent(succeeded - would_reject, wanted, 0) + " would pass"
                }
                _ => percent(succeeded, wanted, 0) + " succeed",
            };
            let fits = foot.len() <= cards::letters(card, Tone::Quiet) || would_reject > 0;
            let foot = if fits { foot } else { percent(succeeded, wanted, 0) };
            let retries = groups[items.clone()].iter().any(|group| group.retry != Retry::None);
            let note = match (waiting, gave_up) {
                _ if !retries || wanted == 0 => counted(members, "client"),
                (0, 1..) => format!("{} gave up", short(gave_up)),
                _ => format!("{} waiting", short(waiting)),
            };
            picture.still.block(card, cards::CORNER, Colour::Surface);
            cards::caption(picture, card, [title, &note], (Tone::Quiet, &foot));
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
            let limits = limit_cards
                .iter()
                .flat_map(LimitCard::members)
                .filter_map(|limit_card| limit_card.limit);
            let reports = limits.map(|limit| &self.report.limits[limit]);
            let (rejected, would_reject) = reports
                .fold((0, 0), |sum, limit| (sum.0 + limit.rejected, sum.1 + limit.would_reject));
            let foot = match (rejected, would_reject) {
                (0, 1..) => format!("{} over", short(would_reject)),
                _ => format!("{} rejected", short(rejected)),
            };
            let tone = if rejected + would_reject > 0 { Tone::Rejected } else { Tone::Quiet };
            let foot = (tone, foot.as_str());
            match limit_cards {
                [limit_card @ LimitCard { limit: Some(limit), .. }] => {
                    self.limit(picture, card, limit_card, *limit, foot)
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
        number: usize,
        foot: (Tone, &str),
    ) {
        let policy = &self.run.scenario().policy;
        let limit = &policy.limits()[number];
        let each =
            if limit_card.buckets * self.topology.copies() as u64 > 1 { " each" } else { "" };
        let allowances = |(with_units, each)| {
            let members = limit_card.members().filter_map(|member| member.limit);
            let members = members.map(|member| allowance(&policy.limits()[member], with_units));
            Vec::from_iter(members).join(", ") + if limit_card.more.is_empty() { each } else { "" }
        };
        let fits = |text: &String| text.len() <= cards::letters(card, Tone::Quiet);
        let fuller = [(true, each), (false, each)].into_iter().map(allowances).find(fits);
        let allowances = fuller.unwrap_or_else(|| allowances((false, "")));
        // A list's members have a word of their own after their route's name.
        let title = limit
            .name
            .rsplit_once(" (")
            .filter(|_| !limit_card.more.is_empty())
            .map_or(&*limit.name, |name| name.0);
        let foot =
            if limit.enforce || foot.0 == Tone::Rejected { foot } else { (Tone::Quiet, "dry run") };
        cards::frame(picture, card, !limit.enforce);
        let body = cards::caption(picture, card, [title, &allowances], foot);
        let width = (body.width() + GAP) / limit_card.members().count() as f64;
        for (member, place) in limit_card.members().zip(0..) {
            let left = body.left + width * f64::from(place);
            let levels = (0..self.topology.copies()).flat_map(|node| member.levels(self.run, node));
            let levels = Vec::from_iter(levels.take(32));
            if width > 2.0 * GAP && !levels.is_empty() {
                cards::buckets(picture, Area { left, right: left + width - GAP, ..body }, &levels);
            }
        }
    }
}
