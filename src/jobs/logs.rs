//! Reading a log, and the jobs that work on one that is open.

use std::collections::VecDeque;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Job, JobContext, JobError, Step, Steps};
use crate::config::read_policy;
use crate::limiter::{ALGORITHMS, Invalid, Span, Time};
use crate::policy::real::LIMITERS;
use crate::policy::{Key, Policy};
use crate::replay::{
    AlgorithmTotals, FieldMapping, Frontier, FrontierPoint, Goal, Log, LogError, LogReader, Replay,
    ReplayReport,
};
use crate::replay::{
    LimiterTotals, LogExcerpt, LogSummary, ReplayTotals, RouteAdvice, RouteAdvisor,
};

/// About how much of a whole replay's time goes on reading.
const READING_SHARE: f64 = 0.8;

/// Defines a job with its fields, its output, and how it starts.
macro_rules! job {
    ($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),+ } -> $output:ty, |$context:ident| $start:block) => {
        $(#[$doc])*
        #[derive(Serialize, Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
        pub struct $name {
            $(pub $field: $type,)+
        }

        impl Job for $name {
            type Output = $output;

            fn start(self, $context: &JobContext) -> Result<Steps<$output>, JobError> {
                let Self { $($field),+ } = self;
                Ok(Box::new($start))
            }
        }
    };
}

job! {
    /// Reads files, and replays them once.
    ReplayFiles { scenario: String, options: FieldMapping } -> ReplayReport, |context| {
        let policy = read_policy(&scenario)?;
        let (mut read, mut running) = (read_files(context, options, Some(&policy)), None);
        move |bytes| {
            let replay = match &mut running {
                Some(replay) => replay,
                None => match read(bytes)? {
                    (share, None) => return Ok(Step::Working(READING_SHARE * share)),
                    (_, Some(log)) => running.insert(Replay::new(log, policy.clone())?),
                },
            };
            Ok(replay_step(replay, READING_SHARE, Replay::report))
        }
    }
}

job! {
    /// Reads files, and keeps the log for the jobs below.
    OpenLog { options: FieldMapping } -> LogSummary, |context| {
        let (mut read, slot) = (read_files(context, options, None), context.log.clone());
        move |bytes| match read(bytes)? {
            (share, None) => Ok(Step::Working(share)),
            (_, Some(log)) => Ok(Step::Done(slot.borrow_mut().insert(log.into()).summary().clone())),
        }
    }
}

job! {
    ReplayLog { scenario: String } -> ReplayReport, |context| {
        let mut replay = Replay::new(open_log(context)?, read_policy(&scenario)?)?;
        move |_| Ok(replay_step(&mut replay, 0.0, Replay::report))
    }
}

job! {
    /// Gives CSV with a row for every client.
    ListClients { scenario: String } -> String, |context| {
        let mut replay = Replay::new(open_log(context)?, read_policy(&scenario)?)?;
        move |_| Ok(replay_step(&mut replay, 0.0, Replay::clients_csv))
    }
}

job! {
    /// Replays a policy under each algorithm.
    Compare { scenario: String } -> Vec<AlgorithmTotals>, |context| {
        let (log, policy) = (open_log(context)?, read_policy(&scenario)?);
        let policies = ALGORITHMS.map(|algorithm| policy.with_algorithm(algorithm));
        replay_each(log, policies.into(), |place, _, totals| AlgorithmTotals { algorithm: ALGORITHMS[place].id.into(), totals })
    }
}

job! {
    /// Replays a policy as near as each real limiter comes to it.
    CompareLimiters { scenario: String } -> Vec<LimiterTotals>, |context| {
        let (log, policy) = (open_log(context)?, read_policy(&scenario)?);
        let policies = LIMITERS.iter().map(|limiter| policy.in_limiter(limiter)).collect::<Result<_, _>>()?;
        replay_each(log, policies, |place, policy, totals| LimiterTotals::new(LIMITERS[place], policy, totals))
    }
}

job! {
    /// Finds the frontier of a scenario's one limit, or else of a token bucket.
    Recommend { goal: Goal, key: Option<Key>, scenario: Option<String>, without: Option<Vec<String>> } -> Vec<FrontierPoint>, |context| {
        let mut limit = match scenario.as_deref().map(read_policy).transpose()? {
            Some(policy) => policy.plain_limit().cloned().ok_or_else(|| {
                Invalid::new("must have one limit on a rate, for every request; for any other policy, use recommendRoutes").of("scenario")
            })?,
            None => Frontier::token_bucket(Key::Client),
        };
        limit.key = key.unwrap_or(limit.key);
        let mut frontier = Frontier::of_limit(&*open_log(context)?, goal, &limit, &without.unwrap_or_default())?;
        let mut points = Vec::new();
        move |_| match frontier.next() {
            Some(point) => Ok(Step::Found(frontier.progress(), vec![points.push_mut(point).clone()])),
            None => Ok(Step::Done(points.clone())),
        }
    }
}

job! {
    /// Finds a limit for each route.
    RecommendRoutes { scenario: String, goal: Goal, without: Option<Vec<String>> } -> Vec<RouteAdvice>, |context| {
        let mut replay = Some(Replay::new(open_log(context)?, read_policy(&scenario)?)?);
        let (mut advisor, mut rows) = (None, Vec::new());
        move |_| {
            if let Some(replay) = replay.take_if(|replay| replay.step() == 1.0) {
                advisor = Some(RouteAdvisor::new(replay, goal, without.clone().unwrap_or_default()));
            }
            let Some(advisor) = &mut advisor else { return Ok(Step::Working(0.0)) };
            Ok(match (advisor.step()?, advisor.progress()) {
                (Some(row), share) => Step::Found(share, vec![rows.push_mut(row).clone()]),
                (None, share @ ..1.0) => Step::Working(share),
                (None, _) => Step::Done(rows.clone()),
            })
        }
    }
}

job! {
    FindExcerpt { scenario: String, from_ms: Option<f64>, to_ms: Option<f64>, client: Option<String> } -> LogExcerpt, |context| {
        let replay = Replay::new(open_log(context)?, read_policy(&scenario)?)?;
        let time = |millis: f64| Time::ZERO + Span::from_millis(millis as u64);
        let during = from_ms.map_or(Time::ZERO, time)..to_ms.map_or(Time::NEVER, time);
        move |_| Ok(Step::Done(replay.excerpt(during.clone(), client.as_deref())?))
    }
}

fn open_log(context: &JobContext) -> Result<Rc<Log>, Invalid> {
    context.log.borrow().clone().ok_or_else(|| Invalid::new("The log is closed"))
}

/// Replays a log under policies that differ only in their rules, and gives a row as each ends.
fn replay_each<T: Clone>(
    log: Rc<Log>,
    policies: Vec<Policy>,
    row: fn(usize, &Policy, ReplayTotals) -> T,
) -> impl FnMut(&[u8]) -> Result<Step<Vec<T>>, JobError> {
    let (mut rows, mut all_totals, mut running) = (Vec::new(), Vec::<ReplayTotals>::new(), None);
    move |_| {
        let Some(policy) = policies.get(rows.len()) else { return Ok(Step::Done(rows.clone())) };
        let progress = |share: f64, done: usize| (done as f64 + share) / policies.len() as f64;
        let is_alike = |other: &Policy| {
            other.limits().iter().zip(policy.limits()).all(|(a, b)| a.has_rule_of(b))
        };
        let totals = match policies[..rows.len()].iter().position(is_alike) {
            Some(earlier) => all_totals[earlier],
            None => {
                let mut replay =
                    running.take().map_or_else(|| Replay::new(log.clone(), policy.clone()), Ok)?;
                if let share @ ..1.0 = replay.step() {
                    running = Some(replay);
                    return Ok(Step::Working(progress(share, rows.len())));
                }
                replay.totals()
            }
        };
        let found = row(rows.len(), policy, *all_totals.push_mut(totals));
        Ok(Step::Found(progress(1.0, rows.len()), vec![rows.push_mut(found).clone()]))
    }
}

/// A step of a replay that starts when the share `done` of its job is done.
fn replay_step<T>(replay: &mut Replay, done: f64, result: fn(&mut Replay) -> T) -> Step<T> {
    match replay.step() {
        share @ ..1.0 => Step::Working(done + (1.0 - done) * share),
        _ => Step::Done(result(replay)),
    }
}

/// A function that takes the files' bytes in order, and gives the share that is read. Given no
/// bytes, it gives the log too. With the one policy that the log is for, it may keep less.
fn read_files(
    context: &JobContext,
    fields: FieldMapping,
    only_for: Option<&Policy>,
) -> impl FnMut(&[u8]) -> Result<(f64, Option<Log>), LogError> + use<> {
    let (mut starts, mut size, mut read) = (VecDeque::new(), 0, 0);
    for (name, bytes) in &context.files {
        starts.push_back((name.clone(), size));
        size += bytes;
    }
    let mut reader = LogReader::new(fields, size);
    only_for.inspect(|policy| reader.only_for(policy));
    move |bytes| {
        if bytes.is_empty() {
            return Ok((1.0, Some(std::mem::take(&mut reader).finish()?)));
        }
        while let Some((name, _)) = starts.pop_front_if(|(_, start)| *start <= read) {
            reader.open(&name)?;
        }
        read += bytes.len() as u64;
        reader.push(bytes).map(|()| (read as f64 / size as f64, None))
    }
}
