//! A lesson's text as HTML.

use leptos::prelude::*;

use super::approach;
use super::figure::still;
use crate::guide::exercise::{EXERCISE, EXERCISE_IN_WORDS, exercise_fields, lane_of};
use crate::guide::prose::{Block, Piece, pieces, unbroken};
use crate::limiter::Algorithm;
use crate::scene::lab::race;
use crate::scene::overview;
use crate::sim::race::Race;
use crate::ui::gate;
use crate::ui::table::table;

pub fn marked(text: &str) -> Vec<AnyView> {
    let piece = |piece| match piece {
        Piece::Plain(text) => unbroken(text).into_any(),
        Piece::Code(text) => view! { <code>{String::from(text)}</code> }.into_any(),
        Piece::Strong(text) => view! { <strong>{unbroken(text)}</strong> }.into_any(),
        Piece::Term(text) => view! { <dfn>{String::from(text)}</dfn> }.into_any(),
        Piece::Link { text, address } => {
            view! { <a href=String::from(address)>{String::from(text)}</a> }.into_any()
        }
    };
    pieces(text).into_iter().map(piece).collect()
}

pub fn blocks(blocks: Vec<Block>) -> Vec<AnyView> {
    let block = |block| match block {
        Block::Paragraph(text) => view! { <p>{marked(&text)}</p> }.into_any(),
        Block::List(items) => {
            let items = items.iter().map(|item| view! { <li>{marked(item)}</li> }).collect_view();
            view! { <ul>{items}</ul> }.into_any()
        }
        Block::Code(text) => view! { <pre>{text}</pre> }.into_any(),
        Block::Table { head, rows } => table("", &head, String::new(), rows),
        Block::Race(race) => diagram(race),
        Block::OverTime(algorithms) => lanes(&algorithms),
    };
    blocks.into_iter().map(block).collect()
}

fn lanes(algorithms: &[&'static Algorithm]) -> AnyView {
    let (sentinel, near) = approach();
    let panels = Vec::from_iter(algorithms.iter().map(|algorithm| lane_of(algorithm)));
    let height = format!("{}px", overview::height(panels.len()) as u32);
    let stage = move || {
        let panels = panels.clone();
        near.get().then(|| {
            still(Box::new(move |size| overview::draw_lanes(size, &EXERCISE, &panels, None)))
        })
    };
    let href = gate::link::address(&exercise_fields()).with("view", Some("over-time")).hash();
    view! {
        <div class="card guide-lanes">
            {sentinel}
            <div style:height=height>{stage}</div>
            <p class="hint">{unbroken(EXERCISE_IN_WORDS)}" "<a href=href>"Move them, and see each reason"</a></p>
        </div>
    }
    .into_any()
}

fn diagram(race: Race) -> AnyView {
    let (sentinel, near) = approach();
    let height = format!("{}px", race::height(&race) as u32);
    let stage = move || {
        let race = race.clone();
        near.get().then(|| still(Box::new(move |size| race::draw(size, &race))))
    };
    view! { <div class="card guide-race" style=("--height", height)>{sentinel}{stage}</div> }
        .into_any()
}
