//! The smallest burst for each rate, on two logarithmic axes. A hit region's id is its point's place.

use crate::limiter::Family;
use crate::limiter::number::grouped;
use crate::replay::FrontierPoint;
use crate::scene::chart::{Chart, compact};
use crate::scene::{Anchor, Area, Colour, Hit, Picture, Tone, at};

const LABEL_WIDTH: f64 = 46.0;

/// `points` run from the fastest rate down.
pub fn draw(
    size: Area,
    points: &[FrontierPoint],
    picked: Option<usize>,
    family: Family,
) -> Picture {
    let sought = if family == Family::Window { "limit" } else { "burst" };
    let mut picture = Picture::default();
    let (Some(fastest), Some(slowest)) = (points.first(), points.last()) else {
        picture.summary = "The frontier has no points".into();
        return picture;
    };
    let across = |point: &FrontierPoint| libm::log10(point.per_second);
    let decades = points.iter().map(|point| point.burst.max(1).ilog10() + 1).max().unwrap_or(1);
    let area = Area::new(44.0, 28.0, size.right - 4.0, size.bottom - 42.0);
    // There is room for points that are still to come, so that the first do not jump about.
    let (from, to) = (across(slowest).min(across(fastest) - 1.0) - 0.15, across(fastest) + 0.15);
    let chart = Chart { area, from, to, top: decades.into() };
    let place = |point: &FrontierPoint| chart.point(across(point), libm::log10(point.burst as f64));
    let line: Vec<_> = points.iter().map(place).collect();

    axes(&mut picture, &chart, decades, sought);
    let mut enough = line.clone();
    let (first, last) = (place(fastest), place(slowest));
    enough.extend([at(last.x, area.top), at(area.right, area.top), at(area.right, first.y)]);
    picture.still.polygon(&enough, Colour::Token).opacity(0.12);
    picture.still.line(&line, 2.0, Colour::Token);
    let corner = at(area.right - 10.0, area.top + 16.0);
    picture.label(corner, Anchor::End, Tone::Token, "meets the goal");

    let (mut labelled, picked_spot) = (f64::MAX, picked.and_then(|index| line.get(index)));
    for (index, (point, &spot)) in points.iter().zip(&line).enumerate() {
        picture.still.disc(spot, 6.5, Colour::Paper);
        picture.still.disc(spot, 4.5, Colour::Token);
        let is_picked = picked == Some(index);
        let clear = |x: f64| (x - spot.x).abs() >= LABEL_WIDTH;
        if is_picked || (clear(labelled) && picked_spot.is_none_or(|picked| clear(picked.x))) {
            labelled = spot.x;
            let tone = if is_picked { Tone::Strong } else { Tone::Quiet };
            picture.label(at(spot.x, area.bottom + 14.0), Anchor::Middle, tone, &point.rate);
        }
        let strip = Area::around(at(spot.x, size.centre().y), size.width(), size.height());
        picture.hits.push(Hit { area: strip, id: index as u64 });
    }
    if let Some(&spot) = picked_spot {
        let guides = [at(area.left, spot.y), spot, at(spot.x, area.bottom)];
        picture.moving.line(&guides, 1.0, Colour::Text).dashed().opacity(0.6);
        picture.moving.disc(spot, 8.0, Colour::Text);
        picture.moving.disc(spot, 3.5, Colour::Paper);
    }
    picture.summary = format!(
        "The smallest {sought} that meets the goal goes from {} at {} to {} at {}",
        grouped(fastest.burst),
        fastest.rate,
        grouped(slowest.burst),
        slowest.rate,
    );
    picture
}

fn axes(picture: &mut Picture, chart: &Chart, decades: u32, sought: &str) {
    let area = chart.area;
    for decade in 0..=decades {
        chart.grid_line(picture, f64::from(decade) / chart.top, &compact(10u64.pow(decade) as f64));
    }
    picture.label(at(0.0, 8.0), Anchor::Start, Tone::Strong, &format!("Smallest {sought}"));
    picture.label(at(area.right, area.bottom + 33.0), Anchor::End, Tone::Strong, "Rate");
}
