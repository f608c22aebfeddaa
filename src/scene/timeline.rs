//! The last minute: tokens above, and offered and passed traffic against the limit below.

use super::chart::{Chart, compact, round_up, rounded, trace};
use super::{Anchor, Area, Colour, Picture, Tone, at};
use crate::limiter::{Span, Time};
use crate::playback::gate::GateRun;

/// The samples that make one second.
const PER_SECOND: usize = (Span::SECOND.0 / GateRun::TICK.0) as usize;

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
    let from = clock(run, (run.head() - GateRun::PAST).max(run.opening()));
    [from, clock(run, run.head()).max(from + 20.0)]
}

pub fn draw(size: Area, run: &GateRun) -> Picture {
    let samples = run.samples();
    // Each rate is over the second before its sample, as the Throughput readout is.
    let rates = |index: usize| {
        let (sample, earlier) = (&samples[index], &samples[index.saturating_sub(PER_SECOND)]);
        [(sample.sent - earlier.sent) as f64, (sample.served - earlier.served) as f64, sample.limit]
    };
    let [from, to] = extent(run);
    // The style sheet lays the rewind slider over these margins.
    let area = Area::new(52.0, 50.0, size.right - 8.0, size.bottom - 22.0);
    let mut traffic = Chart { area, from, to, top: 1.0 };
    let shown = (0..samples.len())
        .filter(|&index| clock(run, samples[index].at) >= traffic.from)
        .collect::<Vec<_>>();
    let peak = shown.iter().flat_map(|&index| rates(index)).fold(1.0, f64::max);
    traffic.top = [1.0, 0.8, 0.6, 0.4]
        .map(|share| share * round_up(peak * 1.1))
        .into_iter()
        .rfind(|top| *top >= peak * 1.1)
        .unwrap_or(peak);
    let level =
        Chart { area: Area { top: 6.0, bottom: 32.0, ..traffic.area }, top: 1.0, ..traffic };

    let [mut offered, mut passed, mut limit, mut tokens] = [const { Vec::new() }; 4];
    for &index in &shown {
        let time = clock(run, samples[index].at);
        for (line, rate) in [&mut offered, &mut passed, &mut limit].into_iter().zip(rates(index)) {
            trace(line, traffic.point(time, rate));
        }
        trace(&mut tokens, level.point(time, samples[index].level));
    }

    let mut picture = Picture::default();
    // Half of an odd number is no help.
    traffic.vertical_axis(&mut picture, if traffic.top == 5.0 { 1 } else { 2 }, "/s");
    traffic.horizontal_axis(&mut picture, &|seconds| rounded(seconds, 0) + " s");
    picture.still.block(level.area, 3.0, Colour::Surface);
    picture.label(
        at(level.area.left - 8.0, level.area.top + 4.0),
        Anchor::End,
        Tone::Quiet,
        "full",
    );
    picture.label(
        at(level.area.left - 8.0, level.area.bottom - 4.0),
        Anchor::End,
        Tone::Quiet,
        "empty",
    );
    let layer = &mut picture.moving;
    level.fill(layer, &tokens, Colour::Token, 0.55);
    traffic.fill(layer, &offered, Colour::Muted, 0.25);
    traffic.fill(layer, &passed, Colour::Accepted, 0.7);
    layer.line(&limit, 1.0, Colour::Text).dashed();

    let now = run.state().now;
    let x = traffic.point(clock(run, now), 0.0).x;
    layer.line(&[at(x, 4.0), at(x, traffic.area.bottom)], 1.5, Colour::Text);
    layer.disc(at(x, 41.0), 6.0, Colour::Text);
    layer.disc(at(x, 41.0), 2.5, Colour::Paper);

    let [offered, passed, limit] =
        rates(samples.partition_point(|sample| sample.at <= now).saturating_sub(1));
    picture.summary = format!(
        "At {} s, {} a second were offered and {} passed, against a limit of {}",
        rounded(clock(run, now), 1),
        compact(offered),
        compact(passed),
        compact(limit),
    );
    picture
}
