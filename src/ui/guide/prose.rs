//! A lesson's text as HTML.

use leptos::prelude::*;

use super::approach;
use super::figure::still;
use crate::guide::prose::{Block, Piece, pieces, unbroken};
use crate::scene::lab::race;
use crate::sim::race::Race;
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
    };
    blocks.into_iter().map(block).collect()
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
