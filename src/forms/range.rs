//! Trying one number of a scenario over a range: the values, and which of them is best.

use crate::config::WrittenNumber;
use crate::jobs::RangePoint;
use crate::limiter::Invalid;

const VALUES: u32 = 12;

/// The range that is offered for a number: from a quarter of it to four times it.
pub fn usual_range(number: &WrittenNumber) -> [String; 2] {
    let high = if number.value > 0.0 { 4.0 * number.value } else { 100.0 };
    [number.value / 4.0, high].map(|end| round(end, number.value.fract() == 0.0).to_string())
}

/// To two digits.
fn round(value: f64, whole: bool) -> f64 {
    let value = format!("{value:.1e}").parse().unwrap_or(value);
    if whole { value.ceil() } else { value }
}

/// About twelve values between two that were typed, in the number's own unit. Over a wide range,
/// each is the same multiple of the last.
pub fn range_values(number: &WrittenNumber, ends: [&str; 2]) -> Result<Vec<String>, Invalid> {
    let [from, to] = ends.map(|end| read_amount(end.trim().trim_suffix(number.suffix.as_str())));
    let (from, to) = (from?, to?);
    let (low, high) = (from.min(to), from.max(to));
    // Only a count must be whole.
    let is_count =
        number.suffix.is_empty() && !number.path.last().is_some_and(|name| name.ends_with("rate"));
    let whole = [low, high].iter().all(|end| end.fract() == 0.0) && (is_count || high - low > 11.0);
    let between = (1..VALUES - 1).map(|step| {
        let share = f64::from(step) / f64::from(VALUES - 1);
        match low > 0.0 && high > 4.0 * low {
            true => round(low * (high / low).powf(share), whole),
            false if whole => (low + (high - low) * share).round(),
            false => format!("{:.2e}", low + (high - low) * share).parse().unwrap_or(low),
        }
    });
    let mut values = Vec::from_iter(
        between.chain([low, high, number.value]).filter(|value| (low..=high).contains(value)),
    );
    values.sort_by(f64::total_cmp);
    values.dedup();
    Ok(values.iter().map(|value| format!("{value}{}", number.suffix)).collect())
}

/// A number that was typed.
pub fn read_amount(text: &str) -> Result<f64, Invalid> {
    let amount = text.trim().parse().ok().filter(|amount| (0.0..=1e12).contains(amount));
    amount.ok_or_else(|| {
        Invalid::value(text, "is not a number from 0 to a trillion, like 250 or 0.5")
    })
}

/// A way to pick the best of a range.
pub struct RangeGoal {
    pub title: &'static str,
    /// The label and the usual value of the bound that it keeps. An empty one is no bound.
    pub bound: (&'static str, &'static str),
    is_within: fn(&RangePoint, f64) -> bool,
    /// Given the points that are within the bound, in order of value.
    pick: fn(&[&RangePoint]) -> Option<usize>,
}

const P99: &str = "With p99 under (ms)";

pub static RANGE_GOALS: [RangeGoal; 4] = [
    RangeGoal {
        title: "The most goodput",
        bound: (P99, ""),
        is_within: |point, most| point.p99_ms < most && point.goodput > 0.0,
        pick: |points| first_near_best(points, |point| point.goodput),
    },
    RangeGoal {
        title: "The highest value",
        bound: (P99, "500"),
        is_within: |point, most| point.p99_ms < most && point.goodput > 0.0,
        pick: |points| points.len().checked_sub(1),
    },
    RangeGoal {
        title: "The lowest value",
        bound: ("Rejected, at most (%)", "1"),
        is_within: |point, most| point.rejected * 100.0 <= most,
        pick: |points| points.first().map(|_| 0),
    },
    RangeGoal {
        title: "The soonest finish",
        bound: ("Given up, at most", "0"),
        is_within: |point, most| point.finished_s.is_some() && point.gave_up as f64 <= most,
        pick: |points| {
            first_near_best(points, |point| 1.0 / point.finished_s.unwrap_or(0.0).max(1e-9))
        },
    },
];

/// The lowest value that comes within 1% of the best, as more would buy nothing.
fn first_near_best(points: &[&RangePoint], merit: fn(&RangePoint) -> f64) -> Option<usize> {
    let best = points.iter().map(|point| merit(point)).fold(0.0, f64::max);
    points.iter().position(|point| merit(point) >= 0.99 * best)
}

impl RangeGoal {
    /// The best of points that are in order of value, if any keeps the bound.
    pub fn best<'a>(&self, points: &'a [RangePoint], bound: f64) -> Option<&'a RangePoint> {
        let within =
            points.iter().filter(|point| point.fault.is_none() && (self.is_within)(point, bound));
        let within = Vec::from_iter(within);
        (self.pick)(&within).map(|place| within[place])
    }
}
