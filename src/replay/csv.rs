//! Results as CSV.

use super::{FrontierPoint, GroupCounts, Replay, ReplayReport, utc};
use crate::report::{CsvWriter, top};

/// A table whose last column is `would_reject`, which it has only where a dry run `would_reject` any.
fn table(columns: &str, would_reject: bool) -> CsvWriter {
    CsvWriter::new(columns.split(' ').chain(would_reject.then_some("would_reject")))
}

impl Replay {
    /// Runs to the end, and gives a row for every client, the most rejected first.
    pub fn clients_csv(&mut self) -> String {
        self.finish();
        let log = &*self.log;
        let stamped = self.stamped.results.by_client(log);
        let spread = self.spread.as_ref().map(|(pass, _)| pass.results.by_client(log));
        let columns = "client requests accepted delayed rejected rejected_if_spread";
        let mut csv = table(columns, !self.stamped.results.would_reject.is_empty());
        for client in top(stamped.iter().copied().zip(log.sent.iter().copied()), usize::MAX) {
            let (limited, sent) = (stamped[client as usize], log.sent[client as usize]);
            let counts = [
                sent,
                sent - limited.delayed - limited.rejected,
                limited.delayed,
                limited.rejected,
            ];
            let if_spread = spread.as_ref().map(|all| all[client as usize].rejected.into());
            csv.counts(
                &[log.clients.name(client)],
                &counts.map(u64::from),
                &[if_spread, Some(limited.would_reject.into())],
            );
        }
        csv.finish()
    }
}

impl ReplayReport {
    /// One table. Its first column says which part of the report a row is of.
    pub fn csv(&self) -> String {
        let mut csv = table(
            "section name requests delayed rejected rejected_if_spread",
            self.totals.would_reject > 0,
        );
        let all = [self.log.requests, self.totals.delayed, self.totals.rejected];
        csv.counts(
            &["log", "all"],
            &all,
            &[self.totals.rejected_if_spread, Some(self.totals.would_reject)],
        );
        for limit in &self.policy {
            csv.counts(&["policy", limit], &[], &[None; 5]);
        }
        for (status, count) in
            self.log.refused.iter().flat_map(|it| [("429", it.with_429), ("503", it.with_503)])
        {
            csv.counts(&["logged status", status], &[count], &[None; 4]);
        }
        let clients = self.top_clients.iter().map(|top| top.group.clone()).collect();
        let sections = [&self.routes, &self.limits, &self.top_paths, &clients];
        for (section, groups) in ["route", "limit", "path", "client"].into_iter().zip(sections) {
            for GroupCounts { name, requests, delayed, rejected, would_reject } in groups {
                csv.counts(
                    &[section, name],
                    &[*requests, *delayed, *rejected],
                    &[None, Some(*would_reject)],
                );
            }
        }
        for (step, counts) in self.timeline.series.steps().enumerate() {
            let [accepted, delayed, rejected] = counts.map(u64::from);
            let time = utc(self.timeline.during(step).start).to_string();
            csv.counts(
                &["time", &time],
                &[accepted + delayed + rejected, delayed, rejected],
                &[None, Some(self.timeline.series.would_reject[step].into())],
            );
        }
        csv.finish()
    }
}

/// A row for each point of a frontier.
pub fn frontier_csv(points: &[FrontierPoint]) -> String {
    let mut csv = CsvWriter::new(["rate", "burst", "rejected", "clients_rejected"]);
    for point in points {
        csv.counts(&[&point.rate], &[point.burst, point.rejected, point.clients_rejected], &[]);
    }
    csv.finish()
}
