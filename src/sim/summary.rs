//! What happened in a run, in a few sentences.

use super::Scenario;
use super::report::{ClusterReport, RunTotals, ServiceCounts, ServiceReport, SimulationReport};
use crate::limiter::Span;
use crate::limiter::number::{counted, grouped, percent};

pub fn in_words(report: &SimulationReport, scenario: &Scenario) -> String {
    let RunTotals { sent, delayed, rejected, would_reject, retries, .. } = report.totals;
    let wanted = report.of_all_groups(|group| group.requests);
    if sent == 0 {
        return match wanted {
            0 => "No requests were sent.".into(),
            _ => {
                format!("Clients wanted to send {}, and sent none.", counted(wanted, "request"))
            }
        };
    }
    let mut words =
        format!("Of {}, {} passed", counted(sent, "request"), grouped(report.totals.passed()));
    if delayed > 0 {
        words += &format!(" ({} after a wait)", grouped(delayed));
    }
    words += &match rejected {
        0 => " and none was rejected.".into(),
        1 => " and 1 was rejected.".into(),
        _ => format!(" and {} ({}) were rejected.", grouped(rejected), percent(rejected, sent, 1)),
    };
    words += &report.service.as_ref().map_or_default(of_service);
    let waiting = report.of_all_groups(|group| group.waiting);
    let succeeded = report.of_all_groups(|group| group.succeeded);
    let is_told = report.service.is_some() || (waiting == 0 && succeeded == report.totals.passed());
    let is_done = report.groups.iter().all(|group| group.finished_s.is_some());
    if scenario.until_done && is_done {
        let took = Span((report.elapsed_s * 1e9) as u128);
        words += &format!(
            " The work was done in {}: {} of {} succeeded.",
            roughly(took),
            grouped(succeeded),
            counted(wanted, "request")
        );
    } else if !is_told || retries > 0 || wanted != sent {
        words += &format!(
            " Clients wanted to send {}: {} ({}) succeeded, {} gave up and {} {} still waiting.",
            grouped(wanted),
            grouped(succeeded),
            percent(succeeded, wanted, 1),
            grouped(wanted - succeeded - waiting),
            grouped(waiting),
            if waiting == 1 { "is" } else { "are" },
        );
    }
    if would_reject > 0 {
        words += &format!(
            " Enforcing the dry run would reject {} of those that passed.",
            grouped(would_reject)
        );
    }
    if let Some(ClusterReport { excess, shortfall, .. }) = report.cluster {
        words += &match (excess, shortfall) {
            (0, 0) => " One ideal limiter would have passed as many.".into(),
            (0, _) => {
                format!(" One ideal limiter would have passed {} more.", grouped(shortfall))
            }
            (_, 0) => {
                format!(" One ideal limiter would have passed {} fewer.", grouped(excess))
            }
            _ => format!(
                " Beside one ideal limiter, it passed {} too many at some times and {} too few at others.",
                grouped(excess),
                grouped(shortfall)
            ),
        };
    }
    words
}

fn of_service(service: &ServiceReport) -> String {
    let ServiceCounts { served, dropped, timed_out, wasted } = service.counts;
    let mut words = format!(" The service answered {} in time", grouped(served));
    if served > 0 {
        words += &format!(
            ", 99% of them within {}",
            roughly(Span((service.latency_ms.p99 * 1e6) as u128))
        );
    }
    if dropped > 0 {
        words += &format!("; it dropped {}", grouped(dropped));
    }
    if timed_out > 0 {
        words += &format!(
            "; {} timed out, and it did the work for {} of those anyway",
            grouped(timed_out),
            grouped(wasted)
        );
    }
    words + "."
}

/// A measured time: to three digits, or from two minutes on, in its two largest units.
pub fn roughly(span: Span) -> String {
    let seconds = (span.0 + Span::SECOND.0 / 2) / Span::SECOND.0;
    let (large, small, names) = match seconds {
        ..120 => return span.to_digits(3).to_string(),
        120..3600 => (60, 1, ["min", "s"]),
        3600..172_800 => (3600, 60, ["h", "min"]),
        _ => (86_400, 3600, ["days", "h"]),
    };
    let seconds = (seconds + small / 2) / small * small;
    let whole = format!("{} {}", grouped((seconds / large) as u64), names[0]);
    match seconds % large / small {
        0 => whole,
        rest => format!("{whole} {rest} {}", names[1]),
    }
}
