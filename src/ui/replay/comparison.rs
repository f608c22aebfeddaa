//! The same policy under each of the six algorithms, and in each real limiter.

use leptos::prelude::*;

use super::{ReplayResults, bar_length, chapter};
use crate::jobs::{Compare, CompareLimiters};
use crate::limiter::ALGORITHMS;
use crate::policy::Limit;
use crate::policy::real::LIMITERS;
use crate::replay::{AlgorithmTotals, LimiterTotals, ReplayTotals};
use crate::scene::replay::words::{self, CountRange, ResultColumn};
use crate::ui::controls::{Alert, fixed, live};
use crate::ui::worker::Task;

/// A table of totals, which come one row at a time.
struct TotalsTable {
    class: &'static str,
    /// The title of the first column, and each row's.
    subject: &'static str,
    titles: Vec<&'static str>,
    /// Whether the row at a place is what enforces a limit.
    enforces: fn(usize, &Limit) -> bool,
    totals: Signal<Vec<ReplayTotals>>,
    /// Each row's options and why it differs, which take the room of the delays.
    notes: Option<Signal<Vec<[String; 2]>>>,
}

#[component]
pub fn Algorithms(results: ReplayResults) -> impl IntoView {
    let (comparing, rows) = (Task::default(), RwSignal::new(Vec::<AlgorithmTotals>::new()));
    Effect::new(move || {
        results.state.collect(comparing, Compare { scenario: results.scenario() }, rows)
    });
    let table = TotalsTable {
        class: "card six",
        subject: "Algorithm",
        titles: ALGORITHMS.map(|algorithm| algorithm.title).into(),
        enforces: |place, limit| limit.algorithm == ALGORITHMS[place] && limit.real.is_none(),
        totals: Signal::derive(move || rows.read().iter().map(|row| row.totals).collect()),
        notes: None,
    };
    let lede = results.text(|answer| {
        let pale = " The pale part of a bar lies between the log’s two readings.";
        let pale = if answer.report.log.whole_seconds { pale } else { "" };
        format!("Each enforces the same limit on the same log.{pale}")
    });
    chapter("Six algorithms", lede, table.view(results, comparing))
}

#[component]
pub fn Limiters(results: ReplayResults) -> impl IntoView {
    let (comparing, rows) = (Task::default(), RwSignal::new(Vec::<LimiterTotals>::new()));
    Effect::new(move || {
        results.state.collect(comparing, CompareLimiters { scenario: results.scenario() }, rows)
    });
    let notes = |row: &LimiterTotals| [row.options.clone(), words::limiter_note(row)];
    let table = TotalsTable {
        class: "card six limiters",
        subject: "Limiter",
        titles: LIMITERS.map(|limiter| limiter.title).into(),
        enforces: |place, limit| {
            limit.real.as_ref().is_some_and(|real| real.limiter == LIMITERS[place])
        },
        totals: Signal::derive(move || rows.read().iter().map(|row| row.totals).collect()),
        notes: Some(Signal::derive(move || rows.read().iter().map(notes).collect())),
    };
    let lede = "Nobody runs a textbook limiter. Each of these is set as near to the limit as its options allow.";
    chapter("This limit in each limiter", fixed(lede), table.view(results, comparing))
}

impl TotalsTable {
    fn view(self, results: ReplayResults, comparing: Task) -> AnyView {
        let Self { class, subject, titles, enforces, totals, notes } = self;
        let dry_run = Memo::new(move |_| results.with(|answer| answer.chosen.policy.has_dry_run()));
        let columns = move || {
            let all = words::columns(dry_run.get()).iter().copied();
            all.filter(move |(title, _)| notes.is_none() || *title != "Delayed")
        };
        let row = move |(place, title): (usize, &'static str)| {
            let in_use = move || {
                results.with(|answer| {
                    answer.chosen.policy.limits().iter().all(|limit| enforces(place, limit))
                })
            };
            let note = move |part: usize| {
                notes.map(|all| {
                    live(move || all.read().get(place).map_or_default(|own| own[part].clone()))
                })
            };
            view! {
                <tr class:in-use=in_use>
                    <th scope="row">{title}{note(0).map(|options| view! { <code>{options}</code> })}</th>
                    {move || columns().map(|column| count_cell(totals, place, column)).collect_view()}
                    {note(1).map(|why| view! { <td class="why">{why}</td> })}
                </tr>
            }
        };
        let heading = |title: &'static str| view! { <th scope="col">{title}</th> };
        view! {
            <div class=class aria-busy=comparing.busy_text()>
                <Alert message=comparing.fault() />
                <table class="stacking tiled">
                    <thead>
                        <tr>
                            {heading(subject)}
                            {move || columns().map(|(title, _)| heading(title)).collect_view()}
                            {notes.map(|_| heading("Why it differs"))}
                        </tr>
                    </thead>
                    <tbody>{titles.into_iter().enumerate().map(row).collect_view()}</tbody>
                </table>
            </div>
        }
        .into_any()
    }
}

/// One count of the row at `place`, with a bar that compares it with the other rows'.
fn count_cell(
    rows: Signal<Vec<ReplayTotals>>,
    place: usize,
    (title, count): ResultColumn,
) -> impl IntoView {
    let own = move || rows.read().get(place).map(count);
    let length = move |end: fn(CountRange) -> u64| {
        live(move || {
            let longest = rows.read().iter().map(|row| count(row).most).max();
            bar_length(own().map_or(0, end), longest.unwrap_or(0))
        })
    };
    view! {
        <td data-label=title>
            <span>{live(move || own().map_or("…".into(), CountRange::text))}</span>
            <div class="range">
                <i style:width=length(|count| count.most)></i>
                <i style:width=length(|count| count.least)></i>
            </div>
        </td>
    }
}
