//! One scenario, run with one of its numbers at each of several values.

use serde::{Deserialize, Serialize};

use super::{Job, JobContext, JobError, STRIDE, Step, Steps};
use crate::config::{quoted, read_scenario, set_field};
use crate::sim::{Run, SimulationReport};

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TryRange {
    pub scenario: String,
    pub path: Vec<String>,
    pub values: Vec<String>,
}

/// What came of one value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RangePoint {
    pub value: String,
    /// Why it could not be run. It then has no figures.
    pub fault: Option<String>,
    /// Requests that succeeded, for each second of the run.
    pub goodput: f64,
    /// Of the service's responses or, without a service, of the limits' delays.
    pub p99_ms: f64,
    /// The share of attempts that were rejected.
    pub rejected: f64,
    pub gave_up: u64,
    /// When the last request ended, unless any is left.
    pub finished_s: Option<f64>,
}

impl RangePoint {
    fn of(value: &str, report: &SimulationReport) -> Self {
        let mut ends = report.groups.iter().map(|group| group.finished_s);
        Self {
            value: value.into(),
            fault: None,
            goodput: report.of_all_groups(|group| group.succeeded) as f64
                / report.elapsed_s.max(1e-9),
            p99_ms: report
                .service
                .as_ref()
                .map_or(report.delay_ms, |service| service.latency_ms)
                .p99,
            rejected: report.totals.rejection_rate,
            gave_up: report.of_all_groups(|group| group.gave_up),
            finished_s: ends.try_fold(0.0, |last: f64, end| Some(last.max(end?))),
        }
    }
}

impl TryRange {
    fn run(&self, value: &str) -> Result<Run, String> {
        let path = Vec::from_iter(self.path.iter().map(String::as_str));
        let scenario =
            set_field(&self.scenario, &path, &quoted(value)).and_then(|text| read_scenario(&text));
        scenario.map(Run::new).map_err(|error| error.message)
    }
}

impl Job for TryRange {
    type Output = Vec<RangePoint>;

    fn start(self, _: &JobContext) -> Result<Steps<Self::Output>, JobError> {
        let (mut points, mut running) = (Vec::new(), None);
        Ok(Box::new(move |_| {
            let Some(value) = self.values.get(points.len()) else {
                return Ok(Step::Done(points.clone()));
            };
            let share = |done: f64| done / self.values.len() as f64;
            let failed = |fault| RangePoint {
                value: value.clone(),
                fault: Some(fault),
                ..RangePoint::default()
            };
            let point = match running.get_or_insert_with(|| self.run(value)) {
                Err(fault) => failed(fault.clone()),
                Ok(run) => match run.work(STRIDE) {
                    Ok(false) => {
                        return Ok(Step::Working(share(points.len() as f64 + run.progress())));
                    }
                    Ok(true) => RangePoint::of(value, &run.report()),
                    Err(fault) => failed(fault.to_string()),
                },
            };
            running = None;
            points.push(point.clone());
            Ok(Step::Found(share(points.len() as f64), vec![point]))
        }))
    }
}
