//! The results in words and tables.

use std::cmp::Reverse;

use leptos::prelude::*;

use super::LabSession;
use crate::limiter::number::{counted, grouped, percent};
use crate::policy::Policy;
use crate::scene::chart::rounded;
use crate::scene::lab::words::{LONGEST_NAME, bytes, cut, millis};
use crate::sim::SimulationReport;
use crate::sim::report::{GroupReport, LimitReport};
use crate::ui::table::{Rows, table};

/// A longer list is cut short. The downloads have all of it.
const MOST_ROWS: usize = 40;

/// Each limit, said back in words.
pub fn limits_in_words(policy: &Policy, warnings: Vec<String>) -> AnyView {
    let limits = policy.limits();
    let named = |(number, limit): (usize, &crate::policy::Limit)| {
        (cut(&limit.name, LONGEST_NAME), policy.limit_in_words(number))
    };
    let exempt = (!policy.exempt().is_empty()).then(|| {
        ("exempt".into(), format!("No limit applies when {}", policy.exempt().in_words()))
    });
    let off = policy.routes().iter().filter(|route| route.limits.is_empty()).take(MOST_ROWS);
    let off = off.map(|route| {
        (
            cut(&route.name, LONGEST_NAME),
            if policy.layers().is_empty() { "No limit" } else { "Only the layers apply" }.into(),
        )
    });
    let entries =
        exempt.into_iter().chain(limits.iter().enumerate().take(MOST_ROWS).map(named)).chain(off);
    let warning = |text: String| view! { <p class="note" role="note">{text}</p> };
    let rest = limits.len().saturating_sub(MOST_ROWS) as u64;
    let rest = (rest > 0).then(|| ("and".into(), counted(rest, "more limit")));
    let entry =
        |(name, words): (String, String)| view! { <div><dt>{name}</dt><dd>{words}</dd></div> };
    view! {
        <div class="lab-words" role="group" aria-label="The limits in words" tabindex="0">
            {warnings.into_iter().map(warning).collect_view()}
            <dl class="lab-limits">{entries.chain(rest).map(entry).collect_view()}</dl>
        </div>
    }
    .into_any()
}

#[component]
pub(super) fn Groups(session: LabSession) -> impl IntoView {
    fn row(report: &SimulationReport, group: &GroupReport) -> Vec<String> {
        let or_dash = |text: Option<String>| text.unwrap_or_else(|| "–".into());
        let time = |time: f64| or_dash((group.succeeded > 0).then(|| millis(time)));
        vec![
            group.name.clone(),
            group.retry.to_string(),
            grouped(group.requests),
            grouped(group.succeeded),
            grouped(group.gave_up),
            grouped(group.waiting),
            or_dash((group.requests > 0).then(|| percent(group.succeeded, group.requests, 1))),
            would_reject(report, group.totals.would_reject),
            or_dash(group.attempts_per_success.map(|attempts| rounded(attempts, 2))),
            time(group.time_to_success_ms.p50),
            time(group.time_to_success_ms.p99),
        ]
    }
    let columns = &[
        "Group",
        "Retry",
        "Requests",
        "Succeeded",
        "Gave up",
        "Still waiting",
        "Success rate",
        "Would be rejected",
        "Attempts per success",
        "Time to success, p50",
        "Time to success, p99",
    ];
    live_table(
        session,
        "lab-table stacking tiled",
        columns,
        |report| listed(&report.groups, |group| row(report, group)),
        "",
    )
}

/// Rejections by layer and route.
#[component]
pub(super) fn RejectionsByLimit(session: LabSession) -> impl IntoView {
    fn rows(report: &SimulationReport) -> Rows {
        let mut limits: Vec<_> = report.limits.iter().collect();
        if limits.len() > MOST_ROWS {
            limits.sort_by_key(|limit| Reverse(limit.rejected + limit.would_reject));
        }
        let mut rows = listed(&limits, |limit: &&LimitReport| {
            vec![
                limit.name.clone(),
                grouped(limit.sent),
                grouped(limit.rejected),
                would_reject(report, limit.would_reject),
                grouped(limit.live_buckets),
                bytes(limit.bucket_bytes),
            ]
        });
        // What no limit rejected met an outage, or lost too many races.
        let by_limits: u64 = limits.iter().map(|limit| limit.rejected).sum();
        let by_store = report.totals.rejected.saturating_sub(by_limits);
        if by_store > 0 {
            rows.push(
                ["the store", "–", &grouped(by_store), &would_reject(report, 0), "–", "–"]
                    .map(String::from)
                    .into(),
            );
        }
        rows
    }
    live_table(
        session,
        "lab-table",
        &["Limit", "Requests", "Rejected", "Would be rejected", "Buckets", "Memory"],
        rows,
        "",
    )
}

#[component]
pub(super) fn MostRejected(session: LabSession) -> impl IntoView {
    fn rows(report: &SimulationReport) -> Rows {
        listed(&report.most_rejected, |client| {
            vec![
                client.name.clone(),
                grouped(client.sent),
                grouped(client.rejected),
                would_reject(report, client.would_reject),
            ]
        })
    }
    live_table(
        session,
        "lab-table",
        &["Client", "Sent", "Rejected", "Would be rejected"],
        rows,
        "No client has been rejected.",
    )
}

/// Empty unless a dry run would reject some request.
fn would_reject(report: &SimulationReport, count: u64) -> String {
    if report.totals.would_reject > 0 { grouped(count) } else { String::new() }
}

fn listed<T>(items: &[T], row: impl Fn(&T) -> Vec<String>) -> Rows {
    let rest = items.len().saturating_sub(MOST_ROWS) as u64;
    let rest = (rest > 0).then(|| vec![format!("and {} more", grouped(rest))]);
    items.iter().take(MOST_ROWS).map(row).chain(rest).collect()
}

/// A table that follows the results, or says `none` while it has no rows. A column whose first
/// cell is empty is left out.
fn live_table(
    session: LabSession,
    class: &'static str,
    columns: &'static [&'static str],
    rows: fn(&SimulationReport) -> Rows,
    none: &'static str,
) -> impl IntoView {
    let rows = Memo::new(move |_| rows(&session.results()));
    move || match rows.get() {
        rows if rows.is_empty() => view! { <p class="hint">{none}</p> }.into_any(),
        mut rows => {
            let mut columns = columns.to_vec();
            while let Some(empty) = (1..columns.len()).find(|&column| rows[0][column].is_empty()) {
                columns.remove(empty);
                let full = rows.iter_mut().filter(|cells| cells.len() > empty);
                full.for_each(|cells| drop(cells.remove(empty)));
            }
            rows.iter_mut().for_each(|cells| cells[0] = cut(&cells[0], LONGEST_NAME));
            table(class, &columns, String::new(), rows)
        }
    }
}
