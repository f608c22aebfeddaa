//! All six algorithms on one axis of time: what each has left, and what it did with each request.

use super::chart::{Chart, round_up, trace};
use super::{Anchor, Area, Colour, Layer, Picture, Point, Tone, at, words};
use crate::limiter::number::grouped;
use crate::limiter::{Counts, Gauge, Outcome, Span, Time, WindowStart, fixed_window};
use crate::playback::gate::{Explanation, Overview, PANELS};

/// The size for which it is made.
pub const NATURAL: Area = Area::new(0.0, 0.0, 1000.0, 396.0);
/// The height of the times and the row of requests.
const HEAD: f64 = 60.0;

pub const ALL_LANES: [usize; PANELS.len()] = [0, 1, 2, 3, 4, 5];

/// How far a row of marks is above the bottom of its lane.
const ROW: f64 = 13.0;

/// By panel: what its line shows.
const LEVELS: [&str; PANELS.len()] = [
    "tokens left",
    "places free",
    "left in this window",
    "left in the last window",
    "left, by its estimate",
    "room before its limit",
];

/// Where things are in the picture, for drawing and for pointing.
#[derive(Clone, Copy)]
pub struct OverviewLayout {
    size: Area,
    chart: Chart,
    /// Whether names and figures stand beside the lanes, and not above them.
    wide: bool,
    /// By panel, the row of its lane, and how many rows there are.
    rows: [usize; PANELS.len()],
    row_count: usize,
}

impl OverviewLayout {
    pub fn new(size: Area, overview: &Overview) -> Self {
        let wide = size.width() > 720.0;
        let [left, right] = if wide { [178.0, 164.0] } else { [8.0, 8.0] };
        let area = Area::new(left, 22.0, size.right - right, size.bottom);
        Self {
            size,
            wide,
            rows: ALL_LANES,
            row_count: PANELS.len(),
            chart: Chart { area, from: 0.0, to: overview.end.seconds(), top: 1.0 },
        }
    }

    pub fn x(&self, time: Time) -> f64 {
        self.chart.point(time.seconds().min(self.chart.to), 0.0).x
    }

    /// Whether a place across the picture is on the axis.
    pub fn spans(&self, x: f64) -> bool {
        (self.chart.area.left - 8.0..=self.chart.area.right + 8.0).contains(&x)
    }

    /// The round length of time by which a request is moved.
    pub fn step(&self) -> Span {
        Span(((round_up(self.chart.to / 200.0) * 1e9 + 0.5) as u64).max(1).into())
    }

    /// The nearest such time to a place, before the axis ends.
    pub fn time(&self, x: f64) -> Time {
        let (area, step) = (self.chart.area, self.step());
        let steps = self.chart.to / step.seconds();
        let nearest = ((x - area.left) / area.width() * steps + 0.5).min(steps - 0.5);
        Time::ZERO + Span(u128::from(nearest as u64) * step.0)
    }

    /// The panel whose lane is at a height, or `None` in the row of requests.
    pub fn lane_at(&self, y: f64) -> Option<usize> {
        (y >= HEAD).then(|| (((y - HEAD) / self.lane(0).height()) as usize).min(PANELS.len() - 1))
    }

    fn lane(&self, place: usize) -> Area {
        let edge = |place: usize| {
            (HEAD + (self.size.bottom - HEAD) * place as f64 / self.row_count as f64).floor()
        };
        Area { top: edge(self.rows[place]), bottom: edge(self.rows[place] + 1), ..self.chart.area }
    }

    /// Where each request's mark is, with its height from its row. Those of one instant stand on
    /// each other.
    pub fn places(&self, overview: &Overview) -> Vec<Point> {
        let mut places = Vec::new();
        for pile in overview.requests.chunk_by(|a, b| a[0].arrival.at == b[0].arrival.at) {
            let rise = (2.0 * self.radius(overview)).min(36.0 / (pile.len() - 1).max(1) as f64);
            let x = self.x(pile[0][0].arrival.at);
            places.extend((0..pile.len()).map(|place| at(x, -rise * place as f64)));
        }
        places
    }

    /// The number of the request that is nearest to a point, and how far across it is from it.
    pub fn nearest(&self, overview: &Overview, point: Point) -> Option<(usize, f64)> {
        let row = self.lane_at(point.y).map_or(HEAD, |lane| self.lane(lane).bottom) - ROW;
        let distance =
            |place: &Point| (place.x - point.x).abs() + (row + place.y - point.y).abs() / 1e3;
        let distances = self.places(overview).into_iter().map(|place| distance(&place));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn radius(&self, overview: &Overview) -> f64 {
        (self.chart.area.width() / overview.requests.len().max(1) as f64 / 3.0).clamp(2.2, 4.4)
    }
}

/// `chosen` is the number of the request that is pointed at.
pub fn draw(size: Area, overview: &Overview, chosen: Option<usize>) -> Picture {
    let mut picture = draw_lanes(size, overview, &ALL_LANES, chosen);
    if OverviewLayout::new(size, overview).wide {
        picture.label(
            at(0.0, HEAD - 17.0),
            Anchor::Start,
            Tone::Quiet,
            "click to add, drag to move",
        );
    }
    picture
}

/// The height that so many lanes ask for.
pub fn height(lanes: usize) -> f64 {
    HEAD + 80.0 * lanes as f64
}

/// The lanes of some `panels` alone.
pub fn draw_lanes(
    size: Area,
    overview: &Overview,
    panels: &[usize],
    chosen: Option<usize>,
) -> Picture {
    let mut layout =
        OverviewLayout { row_count: panels.len(), ..OverviewLayout::new(size, overview) };
    panels.iter().enumerate().for_each(|(row, &panel)| layout.rows[panel] = row);
    let places = layout.places(overview);
    let mut picture = Picture { summary: words::difference(&overview.state), ..Picture::default() };
    axis(&mut picture, &layout, overview);
    if let Some(&Point { x, y }) = chosen.and_then(|chosen| places.get(chosen)) {
        picture
            .still
            .block(Area::new(x - 7.0, HEAD - 24.0, x + 7.0, size.bottom), 7.0, Colour::Text)
            .opacity(0.09);
        picture.still.disc(at(x, HEAD - ROW + y * 0.7), 8.0, Colour::Text).stroke(1.5);
    }
    for &Point { x, y } in &places {
        picture
            .still
            .disc(at(x, HEAD - ROW + y * 0.7), layout.radius(overview) + 0.6, Colour::Muted)
            .opacity(0.8);
    }
    if places.is_empty() {
        let row = Area { top: HEAD - ROW - 6.0, bottom: HEAD - ROW + 6.0, ..layout.chart.area };
        bands(&mut picture.still, row, &overview.lanes[0].counts, |_| Colour::Muted);
    }
    for &place in panels {
        captions(&mut picture, &layout, overview, place);
        level(&mut picture.still, &layout, overview, place);
        outcomes(&mut picture.still, &layout, overview, place, &places);
    }
    picture
}

/// The boundaries of the windows, or of every few of them.
fn boundaries(layout: &OverviewLayout, overview: &Overview, apart: f64) -> Vec<Time> {
    let window = overview.state.setup.limit.quota.window;
    let least = layout.chart.to * apart / layout.chart.area.width();
    let every = Span(window.0 * u128::from(round_up((least / window.seconds()).max(1.0)) as u64));
    let times = (0..64).map(|count| Time::ZERO + Span(every.0 * count));
    times.take_while(|time| *time <= overview.end).collect()
}

fn axis(picture: &mut Picture, layout: &OverviewLayout, overview: &Overview) {
    let area = layout.chart.area;
    let mut times = boundaries(layout, overview, 60.0);
    times.extend((times.len() == 1).then_some(overview.end));
    // Whole seconds between them let a request's time be read off.
    let apart = times[1].elapsed().0;
    let fits = |parts: &u128| {
        (apart / parts).is_multiple_of(Span::SECOND.0)
            && apart.is_multiple_of(*parts)
            && layout.x(Time::ZERO + Span(apart / parts)) - area.left >= 44.0
    };
    if let Some(parts) = [10, 8, 6, 5, 4, 3, 2].into_iter().find(fits) {
        let finer = (0..).map(|count| Time::ZERO + Span(apart / parts * count));
        times = finer.take_while(|time| *time <= overview.end).take(64).collect();
    }
    for time in times {
        let x = layout.x(time);
        picture
            .still
            .block(Area { left: x - 0.5, right: x + 0.5, ..area }, 0.0, Colour::Line)
            .opacity(0.7);
        let anchor = match x {
            ..30.0 => Anchor::Start,
            _ if x > area.right - 20.0 => Anchor::End,
            _ => Anchor::Middle,
        };
        picture.label(at(x, 12.0), anchor, Tone::Quiet, &time.elapsed().to_string());
    }
    picture.still.block(
        Area { top: HEAD - ROW - 0.5, bottom: HEAD - ROW + 0.5, ..area },
        0.0,
        Colour::Line,
    );
    if layout.wide {
        let most = words::peak_label(&overview.state);
        picture.label(at(0.0, HEAD - 34.0), Anchor::Start, Tone::Strong, "Requests");
        picture.label(at(area.right + 42.0, HEAD - 17.0), Anchor::Middle, Tone::Quiet, "Passed");
        picture.label(at(layout.size.right, HEAD - 17.0), Anchor::End, Tone::Quiet, &most);
    }
}

fn captions(picture: &mut Picture, layout: &OverviewLayout, overview: &Overview, place: usize) {
    let (area, lane) = (layout.lane(place), &overview.state.lanes[place + 1]);
    picture.still.block(
        Area { top: area.top, bottom: area.top + 1.0, ..layout.size },
        0.0,
        Colour::Line,
    );
    let [passed, peak] = [lane.counts.passed(), lane.peak].map(grouped);
    if layout.wide {
        let (y, tone) = (area.y(0.5), if lane.peak < 100_000 { Tone::Large } else { Tone::Strong });
        picture.label(at(0.0, y - 8.0), Anchor::Start, Tone::Strong, lane.algorithm.title);
        picture.label(at(0.0, y + 9.0), Anchor::Start, Tone::Quiet, LEVELS[place]);
        picture.label(at(area.right + 42.0, y), Anchor::Middle, tone, &passed);
        picture.label(at(area.right + 122.0, y), Anchor::Middle, tone, &peak);
    } else {
        let figures = format!("{passed} pass, peak {peak}");
        picture.label(
            at(area.left, area.top + 12.0),
            Anchor::Start,
            Tone::Strong,
            lane.algorithm.title,
        );
        picture.label(at(area.right, area.top + 12.0), Anchor::End, Tone::Quiet, &figures);
    }
}

fn level(layer: &mut Layer, layout: &OverviewLayout, overview: &Overview, place: usize) {
    let lane = layout.lane(place);
    let top = lane.top + if layout.wide { 7.0 } else { 25.0 };
    let chart = Chart { area: Area { top, bottom: lane.bottom - 23.0, ..lane }, ..layout.chart };
    let mut line = Vec::new();
    for (time, share) in &overview.lanes[place].levels {
        let point = chart.point(time.seconds(), *share);
        // A point that repeats the last has no direction, so the next would be taken as straight on.
        if line
            .last()
            .is_none_or(|last: &Point| (last.x - point.x).abs() + (last.y - point.y).abs() > 0.3)
        {
            trace(&mut line, point);
        }
    }
    chart.fill(layer, &line, Colour::Token, 0.14);
    layer.line(&line, 1.5, Colour::Token);
    let own = &overview.state.lanes[place + 1];
    let follows_clock = own.quota.switches.window_start == WindowStart::Clock
        || *own.algorithm != fixed_window::ALGORITHM;
    if follows_clock && matches!(own.limiter.gauge(Time::NEVER), Gauge::Windows { .. }) {
        for x in boundaries(layout, overview, 20.0).into_iter().skip(1).map(|time| layout.x(time)) {
            layer
                .line(&[at(x, top - 4.0), at(x, lane.bottom - 3.0)], 1.0, Colour::Text)
                .dashed()
                .opacity(0.7);
        }
    }
}

fn outcomes(
    layer: &mut Layer,
    layout: &OverviewLayout,
    overview: &Overview,
    place: usize,
    places: &[Point],
) {
    let (area, lane) = (layout.lane(place), &overview.state.lanes[place + 1]);
    let y = area.bottom - ROW;
    if places.is_empty() {
        let row = Area { top: y - 8.0, bottom: y + 8.0, ..area };
        return bands(layer, row, &overview.lanes[place].counts, Colour::of);
    }
    let radius = layout.radius(overview);
    let mut peak: Option<Area> = None;
    for (reasons, &Point { x, y: lift }) in overview.requests.iter().zip(places) {
        let Explanation { arrival, decision, .. } = &reasons[place];
        let left_at = arrival.at + decision.delay;
        if decision.outcome == Outcome::Delayed {
            // An arc leads to when it is let go.
            let end = at(layout.x(left_at).max(x), y);
            let arc = (0..=8).map(|step| f64::from(step) / 8.0);
            let arc = arc
                .map(|share| at(at(x, y).towards(end, share).x, y + 38.0 * share * (1.0 - share)));
            layer.line(&Vec::from_iter(arc), 1.0, Colour::Delayed).opacity(0.55);
            layer.disc(end, 1.8, Colour::Delayed);
        }
        if lift < 0.0 {
            // It stands in front of the level's line.
            layer.disc(at(x, y + lift), radius + 0.5, Colour::Paper);
        }
        layer.mark(at(x, y + lift), radius, decision.outcome);
        let in_peak = left_at <= lane.peak_at && lane.peak_at.since(left_at) < lane.quota.window;
        if in_peak && decision.outcome == Outcome::Accepted {
            let around = Area::around(at(x, y + lift), radius + 4.0, radius + 4.5);
            let so_far = peak.unwrap_or(around);
            peak = Some(Area { right: around.right, top: around.top.min(so_far.top), ..so_far });
        }
    }
    // The ring is round what the picture's sentence is about.
    let most = overview.state.lanes[1..].iter().rev().max_by_key(|lane| lane.peak);
    if let Some(ring) = peak.filter(|_| {
        most.is_some_and(|most| std::ptr::eq(most, lane)) && lane.peak > lane.quota.limit
    }) {
        layer.block(ring, 9.0, Colour::Text).stroke(1.25);
    }
}

/// Requests that are too many to draw, as the share of each outcome in each moment.
fn bands(layer: &mut Layer, row: Area, totals: &[Counts], colour: fn(Outcome) -> Colour) {
    let moments = Vec::from_iter(totals.iter().step_by(3));
    let x = |moment: usize| row.x(moment as f64 / (moments.len() - 1) as f64).floor();
    for (moment, [before, after]) in moments.array_windows().enumerate() {
        let (sent, mut share) = ((after.total() - before.total()) as f64, 0.0);
        for outcome in Outcome::ALL.into_iter().filter(|&outcome| after[outcome] > before[outcome])
        {
            let bottom = row.y(share);
            share += (after[outcome] - before[outcome]) as f64 / sent;
            layer.block(
                Area::new(x(moment), row.y(share), x(moment + 1), bottom),
                0.0,
                colour(outcome),
            );
        }
    }
}
