//! Long work for the engine module, in short steps. Each kind of job is a type that says what it
//! takes and what it gives, so the page and the engine can't disagree on either.

mod logs;
mod range;
#[cfg(test)]
mod typescript;

use std::cell::RefCell;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::logs::*;
pub use self::range::{RangePoint, TryRange};
use crate::config::{self, read_scenario};
use crate::limiter::Invalid;
use crate::replay::{FieldCandidate, Log, LogError};
use crate::sim::{Run, SimulationReport};

/// The limits that a step of a simulation consults: a few milliseconds' worth.
const STRIDE: u64 = 50_000;

pub trait Job: Into<JobRequest> {
    type Output: Serialize + DeserializeOwned + 'static;

    /// Checks the job, and gives the function that does a step of it. A job that reads files is
    /// given some of their bytes at each step, and then none.
    fn start(self, context: &JobContext) -> Result<Steps<Self::Output>, JobError>;
}

pub type Steps<T> = Box<dyn FnMut(&[u8]) -> Result<Step<T>, JobError>>;

/// The numbers are the share that is done.
pub enum Step<T> {
    Working(f64),
    /// The next items of a result that is a list.
    Found(f64, T),
    Done(T),
}

pub struct JobContext {
    /// The name and the size of each file that the job is to read.
    pub files: Vec<(String, u64)>,
    /// What [`OpenLog`] has read, for the jobs that follow.
    pub log: Rc<RefCell<Option<Rc<Log>>>>,
}

pub enum JobError {
    Value(Invalid),
    Log(LogError),
    Scenario(config::Error),
}

impl From<LogError> for JobError {
    fn from(error: LogError) -> Self {
        Self::Log(error)
    }
}

impl From<Invalid> for JobError {
    fn from(invalid: Invalid) -> Self {
        Self::Value(invalid)
    }
}

impl From<config::Error> for JobError {
    fn from(error: config::Error) -> Self {
        Self::Scenario(error)
    }
}

macro_rules! job_requests {
    ($($job:ident),+) => {
        /// Any job, as it crosses to the engine.
        #[derive(Serialize, Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        pub enum JobRequest {
            $(#[cfg_attr(test, ts(inline))] $job($job),)+
        }

        $(impl From<$job> for JobRequest {
            fn from(job: $job) -> Self {
                Self::$job(job)
            }
        })+

        impl JobRequest {
            /// Starts the job, with its results as JSON.
            pub fn start(self, context: &JobContext) -> Result<Steps<String>, JobError> {
                match self {
                    $(Self::$job(job) => job.start(context).map(as_json),)+
                }
            }
        }
    };
}

job_requests!(
    Simulate,
    TryRange,
    ReplayFiles,
    OpenLog,
    ReplayLog,
    ListClients,
    Compare,
    CompareLimiters,
    Convert,
    TryConvert,
    Recommend,
    RecommendRoutes,
    FindExcerpt
);

fn as_json<T: Serialize + 'static>(mut steps: Steps<T>) -> Steps<String> {
    let json = |value: T| serde_json::to_string(&value).unwrap_or_default();
    Box::new(move |bytes| {
        Ok(match steps(bytes)? {
            Step::Working(share) => Step::Working(share),
            Step::Found(share, items) => Step::Found(share, json(items)),
            Step::Done(result) => Step::Done(json(result)),
        })
    })
}

/// What the worker sends about a job: progress any number of times, then its end. Results are JSON.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum WorkerReply {
    Progress(f64, Option<String>),
    Done(String),
    Failed(JobFailure),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct JobFailure {
    /// The JavaScript error's name.
    pub name: String,
    pub message: String,
    /// The option at fault, where it is known.
    pub setting: Option<String>,
    /// The fields that the option could name.
    pub candidates: Vec<FieldCandidate>,
}

/// Converts another product's configuration.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct Convert {
    pub text: String,
    pub part: Option<usize>,
}

impl Job for Convert {
    type Output = config::Conversion;

    fn start(self, _: &JobContext) -> Result<Steps<Self::Output>, JobError> {
        Ok(Box::new(move |_| Ok(Step::Done(config::convert(&self.text, self.part)?))))
    }
}

/// The same, with a fault as its result, for an editor to mark.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TryConvert(pub Convert);

impl Job for TryConvert {
    type Output = Result<config::Conversion, config::Error>;

    fn start(self, _: &JobContext) -> Result<Steps<Self::Output>, JobError> {
        Ok(Box::new(move |_| Ok(Step::Done(config::convert(&self.0.text, self.0.part)))))
    }
}

/// Runs a scenario to its end.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Simulate {
    pub scenario: String,
}

impl Job for Simulate {
    type Output = SimulationReport;

    fn start(self, _: &JobContext) -> Result<Steps<SimulationReport>, JobError> {
        let mut run = Run::new(read_scenario(&self.scenario)?);
        Ok(Box::new(move |_| {
            Ok(if run.work(STRIDE)? {
                Step::Done(run.report())
            } else {
                Step::Working(run.progress())
            })
        }))
    }
}
