//! A table of text.

use leptos::prelude::*;

pub type Rows = Vec<Vec<String>>;

/// Each row's first cell is its heading. With the class `stacking`, a row becomes a list where
/// there is little room.
pub fn table(
    class: &'static str,
    columns: &[impl AsRef<str>],
    caption: String,
    rows: Rows,
) -> AnyView {
    let columns = || columns.iter().map(|column| column.as_ref().to_owned());
    let row = |cells: Vec<String>| {
        let mut cells = cells.into_iter().zip(columns());
        let heading = cells.next().map(|(cell, _)| cell);
        let cells = cells.map(|(cell, column)| view! { <td data-label=column>{cell}</td> });
        view! { <tr><th scope="row">{heading}</th>{cells.collect_view()}</tr> }
    };
    view! {
        <table class=class>
            {(!caption.is_empty()).then(|| view! { <caption>{caption}</caption> })}
            <thead><tr>{columns().map(|column| view! { <th scope="col">{column}</th> }).collect_view()}</tr></thead>
            <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}
