//! A log's requests over time, as a bar for each step. A hit region's id is its step.

use super::words;
use crate::limiter::Span;
use crate::limiter::number::grouped;
use crate::replay::{OutcomeSeries, Timeline, round_step};
use crate::scene::chart::{Chart, round_up};
use crate::scene::{Anchor, Area, Colour, Hit, Picture, Tone, at};

const DAY_MS: u64 = 86_400_000;
/// One rejection among thousands must still be seen.
const THINNEST: f64 = 2.0;

/// What is drawn over the bars.
#[derive(Clone, Copy, Default)]
pub struct Overlay<'a> {
    pub selected: Option<usize>,
    /// What the limit's rate grants in one step.
    pub allowance: Option<f64>,
    /// Another policy's outcomes in the same steps.
    pub pinned: Option<&'a OutcomeSeries>,
}

/// The whole log, with axes. The style sheet lays a slider over the same margins.
pub fn whole(size: Area, timeline: &Timeline, overlay: Overlay) -> Picture {
    let area = Area::new(44.0, 10.0, size.right - 4.0, size.bottom - 22.0);
    let mut chart = fit(area, &timeline.series);
    let round = round_up(chart.top.max(2.0));
    let tops = [0.6, 0.8].map(|share| share * round).into_iter();
    chart.top = tops.filter(|top| top % 2.0 == 0.0).find(|&top| top >= chart.top).unwrap_or(round);
    chart.top += chart.top % 2.0;

    let mut picture = Picture::default();
    chart.vertical_axis(&mut picture, 2, "");
    time_axis(&mut picture, &chart, timeline);
    bars(&mut picture, &chart, &timeline.series, overlay);
    picture.summary = summary(timeline, &timeline.series);
    picture
}

/// One client's requests, to its own scale.
pub fn spark(size: Area, timeline: &Timeline, own: &OutcomeSeries, overlay: Overlay) -> Picture {
    let chart = fit(Area { top: 2.0 * THINNEST, bottom: size.bottom - 1.0, ..size }, own);
    let mut picture = Picture::default();
    let base = size.bottom - 0.5;
    picture.still.line(&[at(0.0, base), at(size.right, base)], 1.0, Colour::Line);
    bars(&mut picture, &chart, own, overlay);
    picture.summary = summary(timeline, own);
    picture
}

/// The times that go under a stack of [`spark`]s.
pub fn ruler(size: Area, timeline: &Timeline) -> Picture {
    let mut picture = Picture::default();
    time_axis(&mut picture, &fit(Area { bottom: -4.0, ..size }, &timeline.series), timeline);
    picture.summary = "Each timeline covers the whole log".into();
    picture
}

fn fit(area: Area, series: &OutcomeSeries) -> Chart {
    let peak = series.steps().map(|counts| counts.iter().sum::<u32>()).max().unwrap_or(0);
    Chart { area, from: 0.0, to: series.steps().len().max(1) as f64, top: peak.max(1).into() }
}

fn summary(timeline: &Timeline, series: &OutcomeSeries) -> String {
    let worst = series.worst_step();
    let [accepted, delayed, rejected] =
        series.steps().nth(worst).unwrap_or_default().map(|count| grouped(count.into()));
    format!(
        "Requests in each {}. At the worst, from {}: {accepted} accepted, {delayed} delayed, \
         {rejected} rejected.",
        Span::from_millis(timeline.step_ms),
        words::moment(timeline.during(worst).start),
    )
}

/// Rejections lie on top, as what the limit cuts off.
fn bars(picture: &mut Picture, chart: &Chart, series: &OutcomeSeries, overlay: Overlay) {
    let width = chart.area.width() / chart.to;
    let gap = if width < 4.0 { 0.0 } else { (width * 0.1).min(3.0) };
    let column = |step: usize| chart.band(step as f64, step as f64 + 1.0);
    for (step, counts) in series.steps().enumerate() {
        let bar = Area::around(column(step).centre(), width / 2.0 - gap, 0.0);
        chart.stack(&mut picture.still, bar, counts.map(f64::from), [0.5, 1.0, 1.0], THINNEST);
        let (passed, would_reject) = (counts[0] + counts[1], series.would_reject[step]);
        chart.mark_dry_run(&mut picture.still, bar, passed.into(), would_reject.into());
        picture.hits.push(Hit { area: column(step), id: step as u64 });
    }
    if let Some(allowance) = overlay.allowance.filter(|&allowance| allowance <= chart.top) {
        picture.still.line(&chart.across(allowance), 1.0, Colour::Text).dashed().opacity(0.7);
    }
    let pinned = overlay.pinned.iter().flat_map(|pinned| pinned.steps().enumerate());
    for (step, [accepted, delayed, _]) in pinned.filter(|(_, [.., rejected])| *rejected > 0) {
        let ends =
            [step, step + 1].map(|edge| chart.point(edge as f64, (accepted + delayed).into()));
        picture.still.line(&ends, 2.0, Colour::Text);
    }
    if let Some(step) = overlay.selected {
        let band = column(step);
        picture.moving.block(band, 0.0, Colour::Text).opacity(0.09);
        let x = band.centre().x;
        picture.moving.polygon(&[at(x - 5.0, 1.0), at(x + 5.0, 1.0), at(x, 9.0)], Colour::Text);
    }
}

fn time_axis(picture: &mut Picture, chart: &Chart, timeline: &Timeline) {
    let (start, length) = (timeline.start_ms, timeline.step_ms * chart.to as u64);
    let spaced = |pixels: f64| {
        let room = (chart.area.width() / pixels).max(2.0) as u64;
        round_step((length / room).max(timeline.step_ms))
    };
    // Labels with seconds are longer.
    let every = if spaced(72.0) < 60_000 { spaced(124.0) } else { spaced(72.0) };
    for millis in (start.div_ceil(every)..=(start + length) / every).map(|tick| tick * every) {
        let x = chart.point((millis - start) as f64 / timeline.step_ms as f64, 0.0).x;
        let clock = words::time_of_day(millis);
        let text = match every {
            60_000.. if millis.is_multiple_of(DAY_MS) => words::day(millis, every > 45 * DAY_MS),
            60_000.. => clock[..5].into(),
            _ => clock,
        };
        let anchor = match x {
            ..28.0 => Anchor::Start,
            _ if x > chart.area.right - 28.0 => Anchor::End,
            _ => Anchor::Middle,
        };
        picture.label(at(x, chart.area.bottom + 13.0), anchor, Tone::Quiet, &text);
    }
}
