//! How a log was understood: its first rows, the field for each role, and the lines left out.

use std::rc::Rc;

use leptos::prelude::*;

use super::{ReplayResults, ReplayState, when};
use crate::limiter::number::grouped;
use crate::policy::Key;
use crate::replay::{FieldRole, FileSummary, LogSummary, ParsedRow, SkippedLine};
use crate::ui::controls::{Select, live};

const LABELS: [&str; FieldRole::ALL.len()] =
    ["Time", "Client", "Path", "Cost", "User", "Tenant", "API key"];

/// The roles that are offered only while the policy has a limit with this key.
const ON_DEMAND: [(FieldRole, Key); 3] = [
    (FieldRole::User, Key::User),
    (FieldRole::Tenant, Key::Tenant),
    (FieldRole::ApiKey, Key::ApiKey),
];

/// Every field of any file, once.
fn field_names(log: &LogSummary) -> Vec<String> {
    let mut seen = std::collections::BTreeSet::new();
    let all = log.files.iter().flat_map(|file| &file.fields);
    all.filter(|name| seen.insert(*name)).cloned().collect()
}

#[component]
pub fn FirstRows(results: ReplayResults) -> impl IntoView {
    let state = results.state;
    let names = Memo::new(move |_| {
        state.log.read().as_ref().map_or_default(|log| field_names(&log.summary))
    });
    let chooser = move |role: FieldRole| {
        (move || view! { <FieldChooser state role names=names.get() /> }).into_any()
    };
    let on_demand = move |(role, key)| {
        let keyed = move || results.plan.read().as_ref().is_some_and(|plan| plan.policy.reads(key));
        when(keyed, move || chooser(role))
    };
    let files = move || {
        let log = state.log.get()?;
        let shown = if log.summary.files.len() > 1 { 2 } else { usize::MAX };
        Some(log.summary.files.iter().map(|file| file_rows(file, shown)).collect_view())
    };
    view! {
        <div class="rows">
            <div class="fields">
                {Vec::from([FieldRole::Time, FieldRole::Client, FieldRole::Path, FieldRole::Cost].map(chooser))}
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
fn FieldChooser(state: ReplayState, role: FieldRole, names: Vec<String>) -> impl IntoView {
    let none = match role {
        FieldRole::Time => None,
        FieldRole::Cost => Some("1 each"),
        _ => Some("None"),
    };
    let none = none.map(|title| (String::new(), title.into()));
    let options = none.into_iter().chain(names.into_iter().map(|name| (name.clone(), name)));
    let value = live(move || {
        let chosen =
            state.open_input().and_then(|input| input.choice.field(role).map(String::from));
        let found = || {
            let log = state.log.get()?;
            log.summary.files.iter().find_map(|file| file.used.field(role)).map(String::from)
        };
        chosen.or_else(found).unwrap_or_default()
    });
    let on_change =
        Rc::new(move |name: String| state.reread(&|choice| choice.set(role, Some(name.clone()))));
    view! { <Select label=LABELS[role as usize] options=options.collect() value on_change /> }
}

fn file_rows(file: &FileSummary, most: usize) -> AnyView {
    let row = |ParsedRow { line, time, client, path, cost }: ParsedRow| {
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
pub fn SkippedLines(state: ReplayState) -> impl IntoView {
    let rows = move || {
        let log = state.log.get()?;
        let row = |SkippedLine { file, line, reason, text }: SkippedLine| {
            let file =
                if log.summary.files.len() > 1 { format!("{file}: ") } else { String::new() };
            cells(vec![format!("{file}{line}"), reason, text])
        };
        Some(log.summary.skipped_lines.iter().cloned().map(row).collect_view())
    };
    let note = state.text(|log| {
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
