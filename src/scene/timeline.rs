//! The last minute at the gate, as a bar for each moment's outcomes.

use super::chart::{Chart, rounded};
use super::{Area, Colour, Picture};
use crate::limiter::number::grouped;
use crate::limiter::{Outcome, Span, Time};
use crate::playback::gate::GateRun;

/// Seconds on the run's own clock, which for a recording starts where playing does.
pub fn clock(run: &GateRun, time: Time) -> f64 {
    time.since(zero(run)).seconds()
}

fn zero(run: &GateRun) -> Time {
    if run.state().setup.recording.is_some() { run.opening() } else { Time::ZERO }
}

/// The time that the run's own clock calls `seconds`.
pub fn time_at(run: &GateRun, seconds: f64) -> Time {
    zero(run) + Span(((seconds * 1e9 + 0.5) as u64).into())
}

/// The seconds at its two ends. It shows 20 at first, widens to a minute, and then slides.
pub fn extent(run: &GateRun) -> [f64; 2] {
    let from = clock(run, (run.head() - run.past()).max(run.opening()));
    [from, clock(run, run.head()).max(from + run.past().seconds() / 3.0)]
}

pub fn draw(size: Area, run: &GateRun) -> Picture {
    let [from, to] = extent(run);
    let area = Area::new(1.0, 2.0, size.right - 1.0, size.bottom - 1.0);
    let tick = run.state().setup.paced(GateRun::TICK);
    let ticks = [2, 5, 10]
        .into_iter()
        .find(|&ticks| ticks as f64 * tick.seconds() * area.width() / (to - from) > 5.0);
    let width = tick.0 * ticks.unwrap_or(10);
    let samples = run.samples();
    let mut bars = Vec::new();
    let mut start = &samples[0];
    for (index, sample) in samples.iter().enumerate().skip(1) {
        if sample.at.since(run.opening()).0.is_multiple_of(width) || index + 1 == samples.len() {
            let counts =
                Outcome::ALL.map(|outcome| (sample.counts[outcome] - start.counts[outcome]) as f64);
            bars.extend(Some((clock(run, start.at), counts)).filter(|(time, _)| *time >= from));
            start = sample;
        }
    }
    let top = bars.iter().map(|(_, counts)| counts.iter().sum()).fold(4.0, f64::max);
    let chart = Chart { area, from, to, top };

    let mut picture = Picture::default();
    picture.still.block(Area { top: area.bottom, ..size }, 0.0, Colour::Line);
    let now = clock(run, run.state().now);
    for (time, counts) in bars {
        let band = chart.band(time, time + Span(width).seconds());
        let bar = Area { left: band.left.floor(), right: band.right.floor() - 1.0, ..band };
        // What lies ahead after a rewind is pale.
        chart.stack(&mut picture.moving, bar, counts, [if time < now { 1.0 } else { 0.3 }; 3], 1.0);
    }
    let x = chart.point(now, 0.0).x.floor();
    picture.moving.block(Area { left: x - 1.0, right: x + 1.0, ..size }, 0.0, Colour::Text);
    let sent = grouped(run.state().sent);
    picture.summary = format!("Outcomes over time. By {} s, {sent} were offered", rounded(now, 1));
    picture
}
