//! A race as a sequence diagram: what the store did with one record, in its own order.

use super::words::millis;
use crate::limiter::number::{counted, grouped};
use crate::scene::{Anchor, Area, Colour, Picture, Tone, at};
use crate::sim::Run;
use crate::sim::race::{Race, RaceOutcome, StoreAction, StoreOperation};

const HEAD: f64 = 40.0;
const ROW: f64 = 40.0;
/// The room for times, on the left.
const GUTTER: f64 = 56.0;

pub fn height(race: &Race) -> f64 {
    HEAD + ROW * race.operations.len() as f64 + 8.0
}

/// The request that acted on a stale read is on the left of the store, and its rivals on the right.
pub fn draw(size: Area, race: &Race) -> Picture {
    let mut picture = Picture { summary: steps(race), ..Picture::default() };
    let mut actors = vec![race.last()];
    for operation in &race.operations {
        if actors.iter().all(|actor| actor.request != operation.request) {
            actors.push(operation);
        }
    }
    let area = Area::new(GUTTER + 22.0, HEAD - 6.0, size.right - 24.0, size.bottom);
    let rivals = actors.len() - 1;
    let crowding =
        (rivals.saturating_sub(1) as f64 * (area.width() / 6.0).max(30.0)).min(area.width() / 3.0);
    let store = (area.left + area.right - crowding) / 2.0;
    let lane = |actor: usize| match actor {
        0 => area.left,
        _ => area.right - crowding * (rivals - actor) as f64 / (rivals - 1).max(1) as f64,
    };
    picture
        .still
        .block(Area::new(store - 4.0, area.top, store + 4.0, area.bottom), 4.0, Colour::Token)
        .opacity(0.3);
    picture.label(at(store, 22.0), Anchor::Middle, Tone::Token, "store");
    for (index, actor) in actors.iter().enumerate() {
        let x = lane(index);
        picture.still.line(&[at(x, area.top), at(x, area.bottom)], 2.0, Colour::Line);
        // Names take turns at two heights, for when their lanes are close.
        let y = if rivals > 1 && index == 2 { 7.0 } else { 22.0 };
        picture.label(at(x, y), Anchor::Middle, Tone::Strong, &format!("node {}", actor.node + 1));
    }
    for (row, operation) in race.operations.iter().enumerate() {
        let y = HEAD + ROW * (row as f64 + 0.6);
        let actor = actors.iter().position(|actor| actor.request == operation.request).unwrap_or(0);
        let side = if actor == 0 { -1.0 } else { 1.0 };
        let last = row + 1 == race.operations.len();
        let (colour, tone) = match operation.action {
            _ if last => (Colour::Rejected, Tone::Rejected),
            StoreAction::Read => (Colour::Muted, Tone::Quiet),
            _ => (Colour::Text, Tone::Strong),
        };
        let ends = [lane(actor), store + side * 5.0];
        let [from, to] =
            if operation.action == StoreAction::Read { [ends[1], ends[0]] } else { ends };
        let barb = to - 8.0_f64.copysign(to - from);
        picture.still.line(&[at(from, y), at(barb, y)], 1.5, colour);
        picture.still.polygon(&[at(to, y), at(barb, y - 4.5), at(barb, y + 4.5)], colour);
        let anchor = if actor == 0 { Anchor::End } else { Anchor::Start };
        picture.label(at(store + side * 12.0, y - 12.0), anchor, tone, &action_label(operation));
        picture.label(at(GUTTER, y), Anchor::End, Tone::Quiet, &offset(race, operation));
    }
    picture
}

fn action_label(operation: &StoreOperation) -> String {
    match operation.action {
        StoreAction::Read => format!("reads {}", operation.tokens),
        StoreAction::Write => format!("writes {}", operation.tokens),
        StoreAction::Conflict => "turned down".into(),
    }
}

fn offset(race: &Race, operation: &StoreOperation) -> String {
    millis(operation.at.since(race.operations[0].at).seconds() * 1e3)
}

fn steps(race: &Race) -> String {
    let step = |operation: &StoreOperation| {
        format!(
            "At {}, node {}: {}.",
            offset(race, operation),
            operation.node + 1,
            action_label(operation)
        )
    };
    race.operations.iter().map(step).collect::<Vec<_>>().join(" ")
}

/// What came of it.
pub fn conclusion(race: &Race) -> String {
    let (last, rivals) = (race.last(), race.rivals as u64);
    let between = format!(
        "At {}, {} came between node {}’s read and its write.",
        last.at.elapsed(),
        counted(rivals, "other write"),
        last.node + 1,
    );
    match race.outcome {
        RaceOutcome::LostUpdate => format!(
            "{between} It wrote over {}, so {} passed on the charge of one.",
            if rivals == 1 { "that" } else { "them" },
            counted(rivals + 1, "request"),
        ),
        RaceOutcome::Conflict => {
            format!("{between} The store turned its write down, so no charge was lost.")
        }
    }
}

/// Says so where a run has had more races than it keeps.
pub fn sample_note(run: &Run) -> String {
    let kept = run.observer().map_or(0, |observer| observer.races().len() as u64);
    match run.store().map(|store| store.incidents.lost_updates + store.incidents.conflicts) {
        Some(all) if all > kept => format!(
            "These {} are a sample of {} races. With less traffic or a shorter run, all are kept.",
            grouped(kept),
            grouped(all)
        ),
        _ => String::new(),
    }
}
