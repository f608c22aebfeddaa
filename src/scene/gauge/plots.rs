//! Windows and deadlines along a line of time. Each returns its caption.

use super::COUNTABLE;
use crate::limiter::Quota;
use crate::limiter::number::grouped;
use crate::scene::chart::rounded;
use crate::scene::{Anchor, Area, Colour, Picture, Tone, at};

fn upright(picture: &mut Picture, plot: Area, share: f64, colour: Colour) {
    picture.moving.line(
        &[at(plot.x(share), plot.top - 2.0), at(plot.x(share), plot.bottom + 2.0)],
        2.0,
        colour,
    );
}

/// The ground of a plot, with a word under each end.
fn ground(picture: &mut Picture, plot: Area, left: &str, right: &str) {
    picture.still.block(plot, 3.0, Colour::Surface);
    picture.label(at(plot.left, plot.bottom + 10.0), Anchor::Start, Tone::Quiet, left);
    picture.label(at(plot.right, plot.bottom + 10.0), Anchor::End, Tone::Quiet, right);
}

fn boundary(picture: &mut Picture, plot: Area, share: f64) {
    picture.still.line(
        &[at(plot.x(share), plot.top - 3.0), at(plot.x(share), plot.bottom + 3.0)],
        2.0,
        Colour::Muted,
    );
}

/// A bar between two shares of the plot's width, as high as `count` is of `limit`.
fn bar(
    picture: &mut Picture,
    plot: Area,
    [from, to]: [f64; 2],
    count: u64,
    limit: u64,
    opacity: f64,
) {
    let top = plot.y((count as f64 / limit as f64).min(1.0));
    picture
        .moving
        .block(Area::new(plot.x(from), top, plot.x(to), plot.bottom), 0.0, Colour::Accepted)
        .opacity(opacity);
}

fn limit_line(picture: &mut Picture, plot: Area) {
    picture
        .still
        .line(&[at(plot.left, plot.top), at(plot.right, plot.top)], 1.0, Colour::Rejected)
        .dashed();
}

pub(super) fn counter(
    picture: &mut Picture,
    plot: Area,
    count: u64,
    limit: u64,
    elapsed: f64,
) -> String {
    ground(picture, plot, "window opens", "count resets");
    limit_line(picture, plot);
    boundary(picture, plot, 0.0);
    boundary(picture, plot, 1.0);
    bar(picture, plot, [0.0, elapsed], count, limit, 0.8);
    bar(picture, plot, [elapsed, 1.0], count, limit, 0.25);
    upright(picture, plot, elapsed, Colour::Text);
    format!("{} of {} in this window", grouped(count), grouped(limit))
}

pub(super) fn two_counters(
    picture: &mut Picture,
    plot: Area,
    [previous, current]: [u64; 2],
    limit: u64,
    elapsed: f64,
) -> String {
    ground(picture, plot, "last window", "this window");
    limit_line(picture, plot);
    boundary(picture, plot, 0.5);
    let (from, to) = (elapsed / 2.0, 0.5 + elapsed / 2.0);
    bar(picture, plot, [0.0, from], previous, limit, 0.18);
    bar(picture, plot, [from, 0.5], previous, limit, 0.55);
    bar(picture, plot, [0.5, to], current, limit, 0.9);
    picture
        .moving
        .block(
            Area::new(plot.x(from), plot.top - 2.0, plot.x(to), plot.bottom + 2.0),
            3.0,
            Colour::Text,
        )
        .stroke(1.5);
    let sum = previous as f64 * (1.0 - elapsed) + current as f64;
    format!(
        "{} × {}% + {} ≈ {}",
        grouped(previous),
        rounded(100.0 * (1.0 - elapsed), 0),
        grouped(current),
        rounded(sum, 0)
    )
}

pub(super) fn timestamps(
    picture: &mut Picture,
    plot: Area,
    ages: &[f64],
    used: u64,
    limit: u64,
    quota: &Quota,
) -> String {
    let window = Area { left: plot.x(0.15), ..plot };
    ground(picture, window, &format!("{} ago", quota.window), "now");
    picture.still.block(window, 3.0, Colour::Accepted).opacity(0.1);
    boundary(picture, window, 0.0);
    boundary(picture, window, 1.0);
    for &age in ages.iter().filter(|age| **age < 1.17) {
        let x = window.x(1.0 - age);
        let (colour, opacity) =
            if age < 1.0 { (Colour::Accepted, 1.0) } else { (Colour::Muted, (1.17 - age) * 5.0) };
        picture
            .moving
            .block(Area::new(x - 1.25, window.y(0.82), x + 1.25, window.y(0.18)), 0.0, colour)
            .opacity(opacity);
    }
    format!("{} of {} in the window", grouped(used), grouped(limit))
}

pub(super) fn deadline(
    picture: &mut Picture,
    plot: Area,
    ahead: f64,
    tolerance: u64,
    quota: &Quota,
) -> String {
    let track = Area { top: plot.y(0.45), ..plot };
    ground(picture, track, "now", &format!("at most {}", quota.rate.time_for(tolerance)));
    for notch in (1..tolerance).take_while(|_| tolerance <= COUNTABLE) {
        let x = track.x(notch as f64 / tolerance as f64);
        picture.still.line(&[at(x, track.top), at(x, track.bottom)], 1.0, Colour::Line);
    }
    boundary(picture, track, 0.0);
    picture
        .still
        .line(&[at(plot.right, plot.top), at(plot.right, plot.bottom + 3.0)], 1.0, Colour::Rejected)
        .dashed();
    let share = ahead / tolerance as f64;
    bar(picture, track, [0.0, share], 1, 1, 0.55);
    upright(picture, plot, share, Colour::Text);
    let (x, flag) = (plot.x(share), plot.height().min(50.0) * 0.2);
    picture.moving.polygon(
        &[
            at(x, plot.top - 2.0),
            at(x - 2.2 * flag, plot.top - 2.0 + flag),
            at(x, plot.top - 2.0 + 2.0 * flag),
        ],
        Colour::Text,
    );
    let lead = ahead / quota.rate.hertz();
    format!(
        "deadline {} ahead",
        if lead < 0.1 { rounded(lead * 1000.0, 0) + " ms" } else { rounded(lead, 1) + " s" }
    )
}
