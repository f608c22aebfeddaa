//! A run's timeline, as charts.

use super::Topology;
use super::words::{bytes, millis};
use crate::limiter::number::{counted, grouped, percent};
use crate::scene::chart::{Chart, compact, round_up};
use crate::scene::{Anchor, Area, Colour, Picture, Tone, at};
use crate::sim::report::{BinReport, RunTotals, ServiceBin};
use crate::sim::{Run, Scenario, SimulationReport};

/// More faults than this would hide the chart.
const MOST_FAULTS: usize = 100;
/// Rejections are paler than delays, so that they differ without colour vision.
const PALE: f64 = 0.4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChartKind {
    /// Requests a second, by outcome.
    #[default]
    Traffic,
    /// The share of requests that were rejected.
    Rejections,
    /// Buckets that aren't full.
    Buckets,
    /// The service's responses that came in time, each second.
    Goodput,
    /// The 99th percentile of how long those took.
    Latency,
}

/// Where one line can stand for a policy: the requests a second that it allows, and its name.
fn limit_line(run: &Run, topology: &Topology) -> Option<(f64, String)> {
    let Scenario { policy, groups, cluster: None, .. } = run.scenario() else { return None };
    let [limit] = policy.limits() else { return None };
    let cost = groups
        .first()?
        .cost
        .of(limit)
        .filter(|cost| cost.most > 0 && limit.concurrency().is_none())?;
    let is_unlike = |(number, group): (usize, &crate::sim::ClientGroup)| {
        group.cost.of(limit) != Some(cost) || policy.chain(run.route(number)).next().is_none()
    };
    let unlimited = topology.limit_cards().any(|limit_card| limit_card.limit.is_none());
    let buckets: u64 = topology.limit_cards().map(|limit_card| limit_card.buckets).sum();
    let name = match buckets {
        _ if unlimited || groups.iter().enumerate().any(is_unlike) => return None,
        1 => "the limit".into(),
        _ => format!("the limit of all {} buckets", grouped(buckets)),
    };
    Some((
        limit.rate().hertz() * buckets as f64 / f64::midpoint(cost.least as f64, cost.most as f64),
        name,
    ))
}

/// `report` is of `run` so far, or of the whole of it.
pub fn draw(
    size: Area,
    kind: ChartKind,
    report: &SimulationReport,
    run: &Run,
    topology: &Topology,
) -> Picture {
    let mut plot = Plot::new(size, report);
    match kind {
        ChartKind::Traffic => plot.traffic(limit_line(run, topology)),
        ChartKind::Rejections => plot.rejections(),
        ChartKind::Buckets => plot.buckets(),
        ChartKind::Goodput => plot.goodput(),
        ChartKind::Latency => plot.latency(),
    }
    plot.time(run, kind == ChartKind::Traffic);
    plot.picture
}

struct Plot<'a> {
    picture: Picture,
    chart: Chart,
    report: &'a SimulationReport,
}

impl<'a> Plot<'a> {
    fn new(size: Area, report: &'a SimulationReport) -> Self {
        let area = Area::new(50.0, 16.0, size.right - 2.0, size.bottom - 22.0);
        let chart = Chart { area, from: 0.0, to: report.duration_s.max(1e-3), top: 1.0 };
        Self { picture: Picture::default(), chart, report }
    }

    fn scale(&mut self, most: f64, unit: &str) {
        let step = round_up(most.max(1e-6) / 4.0);
        let parts = (most / step).ceil().max(1.0);
        self.chart.top = step * parts;
        self.chart.vertical_axis(&mut self.picture, parts as u32, unit);
    }

    /// Fills under a line of steps, each of which is a start, an end and a value.
    fn area(&mut self, colour: Colour, steps: impl Iterator<Item = [f64; 3]>) {
        let step = |[from, to, value]: [f64; 3]| {
            [from, to.min(self.report.elapsed_s)].map(|time| self.chart.point(time, value))
        };
        let line: Vec<_> = steps.flat_map(step).collect();
        self.chart.fill(&mut self.picture.moving, &line, colour, 0.18);
        self.picture.moving.line(&line, 1.5, colour);
    }

    /// They are a few pixels wide, and where the run is long enough they are whole seconds.
    fn bars(&self) -> Vec<Bar> {
        let SimulationReport { bin_s, duration_s, .. } = self.report;
        let least = (duration_s * 4.0 / self.chart.area.width().max(100.0))
            .max((duration_s / 24.0).min(1.0));
        bars(self.report, (round_up(least) / bin_s - 1e-9).ceil().max(1.0) as usize)
    }

    fn traffic(&mut self, limit: Option<(f64, String)>) {
        let bars = self.bars();
        let peak = bars.iter().map(|bar| bar.rates.iter().sum()).fold(0.0, f64::max);
        // A limit that is far above the traffic would flatten the bars.
        let limit = limit.filter(|(rate, _)| peak == 0.0 || *rate < 4.0 * peak);
        let most = limit.as_ref().map_or(peak, |(rate, _)| rate.max(peak));
        self.scale(if most > 0.0 { most } else { 1.0 }, "/s");
        let (chart, layer) = (self.chart, &mut self.picture.moving);
        for bar in &bars {
            let band = chart.band(bar.from, bar.to);
            let column = Area { left: band.left.round(), right: band.right.round() - 1.0, ..band };
            chart.stack(layer, column, bar.rates, [1.0, 1.0, PALE], 0.0);
            let would_reject = bar.would_reject as f64 / (bar.to - bar.from);
            chart.mark_dry_run(layer, column, bar.rates[0] + bar.rates[1], would_reject);
        }
        for bar in bars.iter().filter(|bar| bar.retries > 0.0) {
            layer
                .disc(chart.point(bar.from.midpoint(bar.to), bar.retries), 2.5, Colour::Text)
                .stroke(1.25);
        }
        let ends = |bar: &Bar| {
            bar.ideal.map(|rate| [bar.from, bar.to].map(|time| chart.point(time, rate)))
        };
        let ideal: Vec<_> = bars.iter().filter_map(ends).flatten().collect();
        if !ideal.is_empty() {
            layer.line(&ideal, 3.5, Colour::Paper);
            layer.line(&ideal, 1.5, Colour::Text);
        } else if let Some((rate, name)) = limit {
            let line = chart.across(rate);
            layer.line(&line, 1.0, Colour::Text).dashed();
            self.picture.label(at(line[1].x, line[1].y - 9.0), Anchor::End, Tone::Strong, &name);
        }
        self.picture.summary = format!(
            "Requests over time, at most {} a second. {}",
            compact(peak),
            self.report.summary
        );
    }

    fn rejections(&mut self) {
        self.scale(100.0, "%");
        let bars = self.bars();
        let share = |bar: &Bar| bar.rejected as f64 / bar.sent.max(1) as f64;
        self.area(Colour::Rejected, bars.iter().map(|bar| [bar.from, bar.to, share(bar) * 100.0]));
        if self.report.totals.would_reject > 0 {
            let enforced = |bar: &Bar| {
                let share = (bar.rejected + bar.would_reject) as f64 / bar.sent.max(1) as f64;
                [bar.from, bar.to].map(|time| self.chart.point(time, share * 100.0))
            };
            let line: Vec<_> = bars.iter().flat_map(enforced).collect();
            self.picture.moving.line(&line, 1.5, Colour::Rejected).dashed();
        }
        let worst = bars.iter().max_by(|a, b| share(a).total_cmp(&share(b)));
        self.picture.summary = format!(
            "The rejection rate over time: {} in all, and {} at its highest.",
            percent(self.report.totals.rejected, self.report.totals.sent, 1),
            worst.map_or("0%".into(), |bar| percent(bar.rejected, bar.sent, 1)),
        );
    }

    fn buckets(&mut self) {
        let SimulationReport { live_buckets, peak_buckets, peak_bucket_bytes, .. } = *self.report;
        self.scale(peak_buckets.max(4) as f64, "");
        let SimulationReport { timeline, bin_s, .. } = self.report;
        let step = |bin: &BinReport| [bin.at_s, bin.at_s + bin_s, bin.live_buckets as f64];
        self.area(Colour::Token, timeline.iter().map(step));
        self.picture.summary = format!(
            "Live buckets over time: {} now, and at most {} in {}.",
            grouped(live_buckets),
            counted(peak_buckets, "bucket"),
            bytes(peak_bucket_bytes),
        );
    }

    /// The start, the end and the service's figures of each bin that has a length.
    fn service_bins(&self) -> impl Iterator<Item = (f64, f64, ServiceBin)> + use<'a> {
        let SimulationReport { timeline, bin_s, duration_s, .. } = self.report;
        let bins = timeline.iter().filter_map(move |bin| {
            Some((bin.at_s, duration_s.min(bin.at_s + bin_s), bin.service?))
        });
        bins.filter(|(from, to, _)| from < to)
    }

    fn goodput(&mut self) {
        let step = |(from, to, bin): (f64, f64, ServiceBin)| {
            [from, to, bin.counts.served as f64 / (to - from)]
        };
        let steps = Vec::from_iter(self.service_bins().map(step));
        let peak = steps.iter().map(|step| step[2]).fold(0.0, f64::max);
        self.scale(if peak > 0.0 { peak } else { 1.0 }, "/s");
        self.picture.summary = format!(
            "Goodput over time: at most {} a second, and {} at the end.",
            compact(peak),
            compact(steps.last().map_or(0.0, |step| step[2]))
        );
        self.area(Colour::Accepted, steps.into_iter());
    }

    /// Where nothing was served there is no latency, so the line has a gap.
    fn latency(&mut self) {
        let bins = Vec::from_iter(self.service_bins());
        let peak = bins.iter().map(|bin| bin.2.p99_latency_ms).fold(0.0, f64::max);
        let (unit, name) = if peak > 750.0 { (1000.0, " s") } else { (1.0, " ms") };
        self.scale((peak / unit).max(1.0), name);
        for served in bins.split(|bin| bin.2.counts.served == 0).filter(|served| !served.is_empty())
        {
            self.area(
                Colour::Delayed,
                served.iter().map(|&(from, to, bin)| [from, to, bin.p99_latency_ms / unit]),
            );
        }
        self.picture.summary =
            format!("The p99 latency over time: {} at its highest.", millis(peak));
    }

    /// The axis, the faults, and the present moment.
    fn time(&mut self, run: &Run, named: bool) {
        let (chart, picture) = (self.chart, &mut self.picture);
        let (unit, name) = match chart.to {
            ..1.0 => (1e-3, "ms"),
            ..600.0 => (1.0, "s"),
            ..18_000.0 => (60.0, "min"),
            ..432_000.0 => (3600.0, "h"),
            _ => (86_400.0, "days"),
        };
        let axis = Chart { to: chart.to / unit, ..chart };
        axis.horizontal_axis(picture, &|time| format!("{} {name}", compact(time)));
        let mut free = 0.0;
        for fault in run.faults().iter().filter(|it| it.at.seconds() < chart.to).take(MOST_FAULTS) {
            let (name, x) = chart.mark_fault(&mut picture.still, fault);
            if named && x >= free {
                picture.label(
                    at(x.min(chart.area.right - 46.0), 7.0),
                    Anchor::Start,
                    Tone::Quiet,
                    name,
                );
                free = x + 52.0;
            }
        }
        if !run.is_finished() {
            chart.mark_time(&mut picture.moving, run.now().seconds());
        }
    }
}

/// A few bins together, in requests a second.
struct Bar {
    from: f64,
    to: f64,
    /// By outcome.
    rates: [f64; 3],
    retries: f64,
    ideal: Option<f64>,
    sent: u64,
    rejected: u64,
    would_reject: u64,
}

/// A bar for each `merged` bins. The last fills up as the run goes through it.
fn bars(report: &SimulationReport, merged: usize) -> Vec<Bar> {
    let counts = |totals: &RunTotals, ideal: Option<u64>| {
        let RunTotals { accepted, delayed, rejected, retries, would_reject, .. } = *totals;
        [accepted, delayed, rejected, retries, ideal.unwrap_or(0), would_reject]
    };
    let bar = |index: usize, counts: [u64; 6]| {
        let [from, to] = [index, index + 1].map(|edge| (edge * merged) as f64 * report.bin_s);
        let to = to.min(report.duration_s);
        let [accepted, delayed, rejected, retries, ideal, _] =
            counts.map(|count| count as f64 / (to - from));
        let ideal = report.cluster.is_some().then_some(ideal);
        let (rates, sent) = ([accepted, delayed, rejected], counts[..3].iter().sum());
        Bar { from, to, rates, retries, ideal, sent, rejected: counts[2], would_reject: counts[5] }
    };
    // The totals hold what the timeline doesn't yet.
    let mut rest = counts(&report.totals, report.cluster.as_ref().map(|it| it.ideal_passed));
    let mut bars = Vec::new();
    for bins in report.timeline.chunks_exact(merged) {
        let mut sum = [0; 6];
        for bin in bins {
            for (place, count) in counts(&bin.totals, bin.ideal_passed).into_iter().enumerate() {
                sum[place] += count;
                rest[place] -= count;
            }
        }
        bars.push(bar(bars.len(), sum));
    }
    let last = bar(bars.len(), rest);
    bars.extend((rest != [0; 6] && last.from < last.to).then_some(last));
    bars
}
