//! The small chart of a whole trial. A figure's trials share one scale, so they can be compared.

use super::{Figure, Trial};
use crate::limiter::number::grouped;
use crate::limiter::{Gauge, Outcome, Rate, Span, Time};
use crate::scene::chart::{Chart, rounded, trace};
use crate::scene::{Anchor, Area, Colour, Picture, Tone, at};

/// The room for the scale, left of a chart. The style sheet starts the playhead there.
const MARGIN: f64 = 38.0;
/// How strong rejections are drawn: less than what reached the service, which matters more.
const PALE: f64 = 0.35;

pub enum Plot {
    /// A bar for each group of clients, split by outcome.
    Groups,
    Time(TimeSeries),
}

/// A count of requests through the run.
pub struct TimeSeries {
    /// How far back it counts, or `None` for the whole run so far.
    pub within: Option<Span>,
    /// Whether rejections are stacked on what passed.
    pub rejections: bool,
    pub bound: Option<Bound>,
}

/// A dashed line to measure the count by.
pub struct Bound {
    pub name: &'static str,
    pub count: u64,
}

impl Plot {
    /// Every outcome, counted from the start.
    pub const TOTALS: Self = Self::Time(TimeSeries { within: None, rejections: true, bound: None });

    /// What passed `within` the time before each moment, against a bound.
    pub fn passed(within: Span, name: &'static str, count: u64) -> Self {
        let bound = Some(Bound { name, count });
        Self::Time(TimeSeries { within: Some(within), rejections: false, bound })
    }

    /// What passed in each second, against a limit's rate.
    pub fn against(rate: Rate) -> Self {
        Self::passed(Span::SECOND, "The rate", rate.tokens_in(Span::SECOND).whole())
    }
}

impl TimeSeries {
    /// The outcomes in each band with those below it, from the top band down.
    fn bands(&self) -> impl Iterator<Item = &'static [Outcome]> {
        let most = if self.rejections { 3 } else { 2 };
        (1..=most).rev().map(|count| &Outcome::ALL[..count])
    }

    /// The count at the start, at the end, and on both sides of each step in it.
    fn steps(&self, trial: &Trial, outcomes: &[Outcome]) -> Vec<(Time, u64)> {
        let (times, end) = (trial.times(outcomes), Time::ZERO + trial.duration());
        let within = self.within.unwrap_or(trial.duration());
        let mut changes: Vec<_> =
            times.iter().flat_map(|&at| [(at + within, -1), (at, 1)]).collect();
        changes.sort_unstable();
        let (mut steps, mut count) = (vec![(Time::ZERO, 0)], 0u64);
        for instant in changes.chunk_by(|a, b| a.0 == b.0).take_while(|same| same[0].0 < end) {
            steps.push((instant[0].0, count));
            count = count.saturating_add_signed(instant.iter().map(|change| change.1).sum());
            steps.push((instant[0].0, count));
        }
        steps.push((end, count));
        steps
    }

    fn top(&self, trials: &[Trial]) -> u64 {
        let tallest = self.bands().next().unwrap_or_default();
        let counts = trials.iter().flat_map(|trial| self.steps(trial, tallest)).map(|step| step.1);
        counts.chain(self.bound.as_ref().map(|bound| bound.count)).fold(1, u64::max)
    }

    fn draw(&self, chart: Chart, trial: &Trial, picture: &mut Picture) {
        mark_events(chart, trial, picture);
        chart.vertical_axis(picture, 1, "");
        for outcomes in self.bands() {
            let outcome = outcomes[outcomes.len() - 1];
            if trial.samples(outcome).next().is_none() {
                continue;
            }
            let mut line = Vec::new();
            for (time, count) in self.steps(trial, outcomes) {
                trace(&mut line, chart.point(time.seconds(), count as f64));
            }
            chart.fill(&mut picture.still, &line, Colour::of(outcome), strength(outcome));
        }
        if let Some(Bound { count, .. }) = self.bound {
            let ends = chart.across(count as f64).map(|end| at(end.x, end.y.floor() + 0.5));
            picture.still.line(&ends, 1.0, Colour::Paper).opacity(0.8);
            picture.still.line(&ends, 1.0, Colour::Text).dashed();
        }
    }
}

impl Figure {
    /// The plot of the trial numbered `index`.
    pub fn draw(&self, size: Area, index: usize) -> Picture {
        let trial = &self.trials[index];
        let mut picture = Picture { summary: trial.report.summary.clone(), ..Picture::default() };
        match &self.plot {
            Plot::Groups => bars(size, trial, &mut picture),
            Plot::Time(series) => {
                let area = Area::new(MARGIN, 8.0, size.right, size.bottom - 8.0);
                series.draw(chart(area, trial, series.top(&self.trials)), trial, &mut picture);
            }
        }
        picture
    }

    /// The times below the last plot.
    pub fn axis(&self, size: Area) -> Picture {
        let trial = &self.trials[0];
        let summary = format!("Time, from 0 to {}", trial.duration());
        let mut picture = Picture { summary, ..Picture::default() };
        chart(Area::new(MARGIN, -4.0, size.right, -4.0), trial, 1)
            .horizontal_axis(&mut picture, &|seconds| rounded(seconds, 1) + " s");
        picture
    }

    /// The outcomes that are drawn in any of its plots.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        let hidden = matches!(self.plot, Plot::Time(TimeSeries { rejections: false, .. }));
        Outcome::ALL.into_iter().filter(move |&outcome| {
            !(hidden && outcome == Outcome::Rejected)
                && self.trials.iter().any(|trial| trial.samples(outcome).next().is_some())
        })
    }
}

fn chart(area: Area, trial: &Trial, top: u64) -> Chart {
    Chart { area, from: 0.0, to: trial.duration().seconds(), top: top as f64 }
}

fn strength(outcome: Outcome) -> f64 {
    if outcome == Outcome::Rejected { PALE } else { 1.0 }
}

/// Names a scenario's faults, and the first edge of a limit that has aligned windows.
fn mark_events(chart: Chart, trial: &Trial, picture: &mut Picture) {
    let still = &mut picture.still;
    let mut marks: Vec<_> =
        trial.run.faults().iter().map(|it| chart.mark_fault(still, it)).collect();
    if matches!(trial.run.gauge(0, 0, 0), Gauge::Windows { .. }) {
        marks.push(("new window", chart.mark_time(still, trial.quota(0).window.seconds())));
    }
    for (name, x) in marks {
        picture.label(at(x - 5.0, chart.area.top + 9.0), Anchor::End, Tone::Quiet, name);
    }
}

fn bars(size: Area, trial: &Trial, picture: &mut Picture) {
    let groups = &trial.report.groups;
    let pitch = (size.height() / groups.len() as f64).min(20.0);
    let mut summary = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let middle = size.y(0.5) + pitch * (index as f64 - (groups.len() - 1) as f64 / 2.0);
        let bar = Area::new(96.0, middle - 5.5, size.right - 42.0, middle + 5.5);
        let (mut counts, mut drawn) = (trial.run.group_counts(index), 0);
        let total = counts.total();
        let x = |count: u64| bar.x(count as f64 / total.max(1) as f64);
        // What passed but got no answer in time is left grey, at the bar's end.
        counts[Outcome::Accepted] -= counts.passed() - group.succeeded;
        picture
            .still
            .block(Area { left: x(counts.total()), ..bar }, 0.0, Colour::Muted)
            .opacity(PALE);
        for outcome in Outcome::ALL {
            let part = Area { left: x(drawn), right: x(drawn + counts[outcome]), ..bar };
            picture.still.block(part, 0.0, Colour::of(outcome)).opacity(strength(outcome));
            drawn += counts[outcome];
        }
        if group.totals.would_reject > 0 {
            let part = Area { left: x(total - group.totals.would_reject), ..bar };
            picture.still.block(part, 0.0, Colour::Paper).opacity(0.75);
            picture.still.block(part, 0.0, Colour::Rejected).stroke(1.5);
        }
        let share = trial.served(index);
        picture.label(at(bar.left - 8.0, middle), Anchor::End, Tone::Quiet, &group.name);
        picture.label(at(size.right, middle), Anchor::End, Tone::Strong, &share);
        summary.push(format!("{}: {share} of {} passed", group.name, grouped(total)));
    }
    picture.summary = summary.join("; ");
}
