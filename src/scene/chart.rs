//! Axes, lines and areas for any chart.

use super::{Anchor, Area, Colour, Geometry, Layer, Picture, Point, Tone, at};
use crate::limiter::number::decimal;
use crate::limiter::{Outcome, Span};
use crate::sim::cluster::{Fault, FaultKind};

/// Maps values to pixels. The vertical axis starts at zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chart {
    pub area: Area,
    pub from: f64,
    pub to: f64,
    pub top: f64,
}

impl Chart {
    pub fn point(&self, x: f64, y: f64) -> Point {
        at(
            self.area.x((x - self.from) / (self.to - self.from)),
            self.area.y((y / self.top).clamp(0.0, 1.0)),
        )
    }

    /// Grid lines from zero to the top in `parts` steps, labelled on the left with `unit`.
    pub fn vertical_axis(&self, picture: &mut Picture, parts: u32, unit: &str) {
        for part in 0..=parts {
            let share = f64::from(part) / f64::from(parts);
            let text = if part == 0 { "0".into() } else { compact(self.top * share) + unit };
            self.grid_line(picture, share, &text);
        }
    }

    /// A labelled line that is `share` of the way up.
    pub fn grid_line(&self, picture: &mut Picture, share: f64, text: &str) {
        let y = self.area.y(share).floor() + 0.5;
        picture.still.line(&[at(self.area.left, y), at(self.area.right, y)], 1.0, Colour::Line);
        picture.label(at(self.area.left - 8.0, y), Anchor::End, Tone::Quiet, text);
    }

    /// The ends of a line across the chart at a value.
    pub fn across(&self, value: f64) -> [Point; 2] {
        [self.from, self.to].map(|x| self.point(x, value))
    }

    /// The whole height of the chart between two values.
    pub fn band(&self, from: f64, to: f64) -> Area {
        let [left, right] = [from, to].map(|x| self.point(x.min(self.to), 0.0).x);
        Area { left, right, ..self.area }
    }

    /// A bar in `column` with a part for each outcome, from the bottom up. A part that isn't empty
    /// is at least `least` pixels high.
    pub fn stack(
        &self,
        layer: &mut Layer,
        column: Area,
        values: [f64; 3],
        opacity: [f64; 3],
        least: f64,
    ) {
        let mut bottom = self.area.bottom;
        for outcome in Outcome::ALL.into_iter().filter(|&outcome| values[outcome as usize] > 0.0) {
            let top =
                bottom - (self.area.height() * values[outcome as usize] / self.top).max(least);
            layer
                .block(Area { top, bottom, ..column }, 0.0, Colour::of(outcome))
                .opacity(opacity[outcome as usize]);
            bottom = top;
        }
    }

    /// Marks the top of what `passed` in a column, as the part that a dry run would reject.
    pub fn mark_dry_run(&self, layer: &mut Layer, column: Area, passed: f64, would_reject: f64) {
        if would_reject > 0.0 {
            let [top, bottom] =
                [passed, passed - would_reject].map(|value| self.point(0.0, value).y);
            let part = Area { top, bottom: bottom.max(top + 2.0), ..column };
            layer.block(part, 0.0, Colour::Paper);
            layer.block(part, 0.0, Colour::Rejected).opacity(0.15);
            layer.block(Area { bottom: top + 2.0, ..part }, 0.0, Colour::Rejected);
        }
    }

    /// Marks a fault on a chart of seconds, and gives its name and where it starts.
    pub fn mark_fault(&self, layer: &mut Layer, fault: &Fault) -> (&'static str, f64) {
        let (name, length) = match fault.kind {
            FaultKind::Outage(length) => ("outage", length),
            FaultKind::Restart(_) => ("restart", Span::ZERO),
            FaultKind::Expire => ("expiry", Span::ZERO),
        };
        let band = self.band(fault.at.seconds(), (fault.at + length).seconds());
        layer.block(band, 0.0, Colour::Muted).opacity(0.16);
        (name, self.mark_time(layer, fault.at.seconds()))
    }

    /// Draws an upright line at a value, and gives its place.
    pub fn mark_time(&self, layer: &mut Layer, value: f64) -> f64 {
        let x = self.band(value, value).left.round();
        layer.line(&[at(x, self.area.top), at(x, self.area.bottom)], 1.0, Colour::Muted);
        x
    }

    /// Labels below the chart at round values, about 110 pixels apart.
    pub fn horizontal_axis(&self, picture: &mut Picture, name: &dyn Fn(f64) -> String) {
        let step = round_up((self.to - self.from) * 110.0 / self.area.width().max(220.0));
        let first = (self.from / step).ceil();
        for value in (0..40)
            .map(|tick| (first + f64::from(tick)) * step)
            .take_while(|value| *value <= self.to)
        {
            let x = self.point(value, 0.0).x;
            let anchor = if x > self.area.right - 16.0 { Anchor::End } else { Anchor::Middle };
            picture.label(at(x, self.area.bottom + 12.0), anchor, Tone::Quiet, &name(value));
        }
    }

    /// Fills from a line of pixels down to the axis.
    pub fn fill(&self, layer: &mut Layer, line: &[Point], colour: Colour, opacity: f64) {
        if let (Some(first), Some(last)) = (line.first(), line.last()) {
            let mut outline = line.to_vec();
            outline.extend([at(last.x, self.area.bottom), at(first.x, self.area.bottom)]);
            layer.add(Geometry::Path(outline), colour).opacity(opacity);
        }
    }
}

/// Extends a line of pixels, stretching its last stroke where that is straight on.
pub fn trace(line: &mut Vec<Point>, next: Point) {
    if let [.., before, last] = line.as_mut_slice()
        && ((last.x - before.x) * (next.y - last.y) - (last.y - before.y) * (next.x - last.x)).abs()
            < 0.01
    {
        *last = next;
    } else {
        line.push(next);
    }
}

/// The least of 1, 2, 5, 10, 20… (or 0.5, 0.2…) that is at least `value`.
pub fn round_up(value: f64) -> f64 {
    let mut decade = 1.0;
    while decade > value && decade > 1e-9 {
        decade /= 10.0;
    }
    while decade * 10.0 < value && decade < 1e30 {
        decade *= 10.0;
    }
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|step| step * decade)
        .find(|round| *round >= value)
        .unwrap_or(decade * 10.0)
}

/// A size to at most `places` decimals, without the weight of float formatting.
pub fn rounded(value: f64, places: u32) -> String {
    let scale = 10u64.pow(places);
    decimal(((value * scale as f64 + 0.5) as u64).into(), scale.into(), places)
}

/// A short form for an axis: "0.25", "800", "2.5k", "1M".
pub fn compact(value: f64) -> String {
    match value {
        1e6.. => rounded(value / 1e6, 1) + "M",
        1e3.. => rounded(value / 1e3, 1) + "k",
        10.0.. => rounded(value, 1),
        _ => rounded(value, 3),
    }
}
