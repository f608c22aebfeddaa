//! How a log was understood: its first rows, the field for each role, and the lines left out.

use std::rc::Rc;

use leptos::prelude::*;

use super::unit_costs::UnitCosts;
use super::{ReplayResults, ReplayState, when};
use crate::limiter::number::grouped;
use crate::policy::Policy;
use crate::replay::{FieldMapping, FieldRole, FileSummary, LogSummary, ParsedRow, SkippedLine};
use crate::ui::controls::{DrawerButton, Select, fixed, live};

const LABELS: [&str; FieldRole::ALL.len()] = [
    "Time",
    "Client",
    "Path",
    "Cost",
    "User",
    "Tenant",
    "API key",
    "Address",
    "Forwarded addresses",
    "Status",
    "Duration",
    "Method",
    "Plan",
    "Agent",
];

/// A choice about how to read, other than of a field.
struct Setting {
    label: &'static str,
    /// Each value with its title. The empty one leaves it to the reader.
    options: &'static [(&'static str, &'static str)],
    get: fn(&FieldMapping) -> Option<String>,
    set: fn(&mut FieldMapping, &str),
}

const DATES: Setting = Setting {
    label: "Dates",
    options: &[("day-first", "Day first"), ("month-first", "Month first")],
    get: |mapping| mapping.dates.map(|order| order.id().into()),
    set: |mapping, order| mapping.dates = order.parse().ok(),
};
const HOP: Setting = Setting {
    label: "Forwarded address",
    options: &[
        ("", "First, via a private peer"),
        ("1", "First, via any peer"),
        ("2", "Second"),
        ("-1", "Last"),
        ("-2", "Last but one"),
        ("-3", "Last but two"),
        ("0", "None: the peer"),
    ],
    get: |mapping| mapping.hop.map(|hop| hop.to_string()),
    set: |mapping, hop| (mapping.hop, mapping.client) = (hop.parse().ok(), None),
};
const STAMP: Setting = Setting {
    label: "The time is",
    options: &[("start", "The arrival"), ("end", "The end")],
    get: |mapping| mapping.stamp.map(|stamp| stamp.id().into()),
    set: |mapping, stamp| mapping.stamp = stamp.parse().ok(),
};

/// What the user chose for the open log, or else what its first file that has one was read with.
fn chosen_or_used(
    state: ReplayState,
    get: &dyn Fn(&FieldMapping) -> Option<String>,
) -> Option<String> {
    let used = || state.log.get()?.summary.files.iter().find_map(|file| get(&file.used));
    state.open_input().and_then(|input| get(&input.choice)).or_else(used)
}

/// The roles that are offered only while a key or a condition of the policy reads them.
const ON_DEMAND: [FieldRole; 7] = FieldRole::IDENTITIES;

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
    let on_demand = move |role: FieldRole| {
        let reads = move |policy: &Policy| {
            role.id().parse().is_ok_and(|key| policy.reads(key))
                || role.id().parse().is_ok_and(|field| policy.asks(field))
        };
        when(
            move || results.chosen.read().as_ref().is_some_and(|chosen| reads(&chosen.policy)),
            move || chooser(role),
        )
    };
    let has = move |get: fn(&FieldMapping) -> Option<String>| chosen_or_used(state, &get).is_some();
    let setting =
        move |setting: &'static Setting| view! { <SettingChooser state setting /> }.into_any();
    let more = RwSignal::new(None);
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
                <UnitCosts results names />
                {when(move || has(DATES.get), move || setting(&DATES))}
                {when(move || has(|used| used.forwarded.clone()) || names.read().iter().any(|name| name.to_lowercase().contains("forwarded")), move || setting(&HOP))}
                {when(move || more.get().is_some(), move || chooser(FieldRole::Status))}
                {when(move || more.get().is_some(), move || setting(&STAMP))}
                {when(move || more.get().is_some(), move || chooser(FieldRole::Duration))}
                <div class="buttons">
                    <DrawerButton label=fixed("More") open=more />
                    <button type="button" class="quiet" aria-expanded=live(move || state.edits_template.get().to_string()) on:click=move |_| state.edits_template.update(|open| *open = !*open)>
                        "Your own template"
                    </button>
                </div>
            </div>
            <div class="scroller" tabindex="0" role="group" aria-label="The first rows, as understood">
                <table>
                    <thead>
                        <tr>
                            {["Line", "Time (UTC)", "Client", "Path", "Status", "Cost"].map(|name| view! { <th scope="col">{name}</th> })}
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
        FieldRole::Method => Some("The request’s, or GET"),
        _ => Some("None"),
    };
    let none = none.map(|title| (String::new(), title.into()));
    let options = none.into_iter().chain(names.into_iter().map(|name| (name.clone(), name)));
    let value = live(move || {
        chosen_or_used(state, &|mapping| mapping.field(role).map(String::from)).unwrap_or_default()
    });
    let on_change = Rc::new(move |name: String| {
        state.reread(&|choice| {
            choice.set(role, Some(name.clone()));
            // A hop would overrule the client's field.
            choice.hop.take_if(|_| role == FieldRole::Client);
        });
    });
    view! { <Select label=LABELS[role as usize] options=options.collect() value on_change /> }
}

#[component]
fn SettingChooser(state: ReplayState, setting: &'static Setting) -> impl IntoView {
    let options = setting.options.iter().map(|&(value, title)| (value.into(), title.into()));
    let value =
        live(move || chosen_or_used(state, &setting.get).unwrap_or(setting.options[0].0.into()));
    let on_change =
        Rc::new(move |value: String| state.reread(&|choice| (setting.set)(choice, &value)));
    view! { <Select label=setting.label options=options.collect() value on_change /> }
}

fn file_rows(file: &FileSummary, most: usize) -> AnyView {
    let row =
        |ParsedRow { line, time, client, method, path, cost, unit_costs, status }: ParsedRow| {
            let path = if method == "GET" { path } else { format!("{method} {path}") };
            let cost = unit_costs.iter().fold(grouped(cost.into()), |all, (unit, &cost)| {
                format!("{all}, {} {unit}", grouped(cost.into()))
            });
            let time = time.replace('T', " ").replace('Z', "");
            cells(
                [
                    grouped(line),
                    time,
                    client,
                    path,
                    status.map_or_default(|status| status.to_string()),
                    cost,
                ]
                .into(),
            )
        };
    let header = file.header_line.map(|line| format!(", with its header on line {line}"));
    let caption = format!("{}: {}{}", file.name, file.format, header.unwrap_or_default());
    view! {
        <tbody>
            <tr><th scope="rowgroup" colspan="6">{caption}</th></tr>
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
            <div class="scroller" tabindex="0" role="group" aria-label="Lines that were left out">
                <table>
                    <thead><tr>{["Line", "Why", "How it starts"].map(|name| view! { <th scope="col">{name}</th> })}</tr></thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
        </div>
    }
}
