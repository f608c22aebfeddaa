//! How a log was understood: its first rows, the field for each role, and the lines left out.

use std::rc::Rc;

use leptos::prelude::*;

use super::{Desk, Results, when};
use crate::limiter::number::grouped;
use crate::policy::Key;
use crate::replay::{Role, Row, SkippedLine, Source, Summary};
use crate::ui::controls::{Select, live};

const LABELS: [&str; Role::ALL.len()] =
    ["Time", "Client", "Path", "Cost", "User", "Tenant", "API key"];

/// The roles that are offered only while the policy has a limit with this key.
const ON_DEMAND: [(Role, Key); 3] =
    [(Role::User, Key::User), (Role::Tenant, Key::Tenant), (Role::ApiKey, Key::ApiKey)];

/// Every field of any file, once.
fn field_names(log: &Summary) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    let all = log.files.iter().flat_map(|file| &file.fields);
    all.filter(|name| seen.insert(*name)).cloned().collect()
}

#[component]
pub fn FirstRows(results: Results) -> impl IntoView {
    let desk = results.desk;
    let names = Memo::new(move |_| {
        desk.log.read().as_ref().map(|log| field_names(&log.summary)).unwrap_or_default()
    });
    let chooser = move |role: Role| {
        (move || view! { <FieldChooser desk role names=names.get() /> }).into_any()
    };
    let on_demand = move |(role, key)| {
        let keyed = move || results.plan.read().as_ref().is_some_and(|plan| plan.policy.reads(key));
        when(keyed, move || chooser(role))
    };
    let files = move || {
        let log = desk.log.get()?;
        let shown = if log.summary.files.len() > 1 { 2 } else { usize::MAX };
        Some(log.summary.files.iter().map(|file| file_rows(file, shown)).collect_view())
    };
    view! {
        <div class="rows">
            <div class="fields">
                {Vec::from([Role::Time, Role::Client, Role::Path, Role::Cost].map(chooser))}
                {Vec::from(ON_DEMAND.map(on_demand))}
            </div>
            <div class="scroller" tabindex="0" role="group" aria-label="The first rows, as understood">
                <table>
                    <thead>
                        <tr>
                            {["Line", "Time (UTC)", "Client", "Path", "Cost"].map(|name| view! { <th scope="col">{name}</th> })}
                        </tr>
                    </thead>
                    {files}
                </table>
            </div>
        </div>
    }
}

#[component]
fn FieldChooser(desk: Desk, role: Role, names: Vec<String>) -> impl IntoView {
    let none = match role {
        Role::Time => None,
        Role::Cost => Some("1 each"),
        _ => Some("None"),
    };
    let none = none.map(|title| (String::new(), title.into()));
    let options = none.into_iter().chain(names.into_iter().map(|name| (name.clone(), name)));
    let value = live(move || {
        let chosen = desk.open_input().and_then(|input| input.choice.field(role).map(String::from));
        let found = || {
            let log = desk.log.get()?;
            log.summary.files.iter().find_map(|file| file.used.field(role)).map(String::from)
        };
        chosen.or_else(found).unwrap_or_default()
    });
    let on_change =
        Rc::new(move |name: String| desk.reread(&|choice| choice.set(role, Some(name.clone()))));
    view! { <Select label=LABELS[role as usize] options=options.collect() value on_change /> }
}

fn file_rows(file: &Source, most: usize) -> AnyView {
    let row = |Row { line, time, client, path, cost }: Row| {
        let time = time.replace('T', " ").replace('Z', "");
        cells([grouped(line), time, client, path, grouped(cost.into())].into())
    };
    let header = file.header_line.map(|line| format!(", with its header on line {line}"));
    let caption = format!("{}: {}{}", file.name, file.format, header.unwrap_or_default());
    view! {
        <tbody>
            <tr><th scope="rowgroup" colspan="5">{caption}</th></tr>
            {file.first_rows.iter().take(most).cloned().map(row).collect_view()}
        </tbody>
    }
    .into_any()
}

fn cells(texts: Vec<String>) -> impl IntoView {
    view! { <tr>{texts.into_iter().map(|text| view! { <td>{text}</td> }).collect_view()}</tr> }
}

#[component]
pub fn SkippedLines(desk: Desk) -> impl IntoView {
    let rows = move || {
        let log = desk.log.get()?;
        let row = |SkippedLine { file, line, reason, text }: SkippedLine| {
            let file =
                if log.summary.files.len() > 1 { format!("{file}: ") } else { String::new() };
            cells(vec![format!("{file}{line}"), reason, text])
        };
        Some(log.summary.skipped_lines.iter().cloned().map(row).collect_view())
    };
    let note = desk.text(|log| {
        let (all, kept) = (log.summary.skipped, log.summary.skipped_lines.len() as u64);
        let listed = format!(" The first {} are listed.", grouped(kept));
        format!("These lines are in none of the counts.{}", if kept < all { &listed } else { "" })
    });
    view! {
        <div class="skipped">
            <p class="hint">{note}</p>
            <div class="scroller" tabindex="0" role="group" aria-label="Unreadable lines">
                <table>
                    <thead><tr>{["Line", "Why", "How it starts"].map(|name| view! { <th scope="col">{name}</th> })}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        </div>
    }
}
