//! Things that people ask when a limit surprises them, each answered by running a ready scenario.

use super::lessons::{burst_and_rate, keys, monitoring, nodes, overflow};
use super::lessons::{rate_and_window, responses, retries};
use super::prose::{about, about_millis};
use super::{Lesson, Trial};
use crate::config::presets;
use crate::limiter::number::grouped;

pub struct CommonQuestion {
    /// The id of the ready scenario that shows it.
    pub ready: &'static str,
    /// The lesson that explains it.
    pub lesson: &'static Lesson,
    /// Gives the question and its answer.
    write: fn(&Trial) -> [String; 2],
}

pub struct AnsweredQuestion {
    pub question: String,
    pub answer: String,
    pub trial: Trial,
}

impl CommonQuestion {
    pub fn answer(&self) -> AnsweredQuestion {
        let trial = run(self.ready);
        let [question, answer] = (self.write)(&trial);
        AnsweredQuestion { question, answer, trial }
    }
}

fn run(id: &str) -> Trial {
    Trial::aside(presets::find(id).expect("it names a ready scenario").text.into())
}

pub const QUESTIONS: [CommonQuestion; 10] = [
    CommonQuestion { ready: "small-burst", lesson: &overflow::LESSON, write: small_burst },
    CommonQuestion { ready: "stalled-pages", lesson: &overflow::LESSON, write: stalled_pages },
    CommonQuestion { ready: "page-view", lesson: &burst_and_rate::LESSON, write: page_view },
    CommonQuestion { ready: "classroom", lesson: &keys::LESSON, write: classroom },
    CommonQuestion { ready: "balancer-address", lesson: &keys::LESSON, write: first_request },
    CommonQuestion { ready: "three-counters", lesson: &nodes::LESSON, write: three_counters },
    CommonQuestion {
        ready: "burst-plus-rate",
        lesson: &rate_and_window::LESSON,
        write: burst_plus_rate,
    },
    CommonQuestion { ready: "retry-after-zero", lesson: &responses::LESSON, write: hammering },
    CommonQuestion { ready: "retry-storm", lesson: &retries::LESSON, write: lockstep },
    CommonQuestion { ready: "dry-run", lesson: &monitoring::LESSON, write: guesswork },
];

fn small_burst(trial: &Trial) -> [String; 2] {
    let (quota, sent) = (trial.quota(0), trial.sent());
    [
        format!("We allow {}. How can {sent} requests be too many?", quota.rate),
        format!(
            "That is a token every {}, and only the burst of {} can be saved up. Sent within {}, \
             {} of them fail.",
            quota.rate.time_for(1),
            quota.burst,
            about(trial.clients(0).rate.time_for(sent)),
            trial.rejected(),
        ),
    ]
}

fn stalled_pages(trial: &Trial) -> [String; 2] {
    let quota = trial.quota(0);
    [
        format!("At {} with a burst of {}, why do pages hang?", quota.rate, quota.burst),
        format!(
            "Without `nodelay`, nginx queues a burst. The last of a page’s {} requests waits {}.",
            trial.sent(),
            about_millis(trial.report.delay_ms.max),
        ),
    ]
}

fn page_view(trial: &Trial) -> [String; 2] {
    [
        "How can a single page view hit the limit?".into(),
        format!(
            "The page is {} requests, and the burst is {}, so {} are rejected.",
            trial.sent(),
            trial.quota(0).burst,
            trial.rejected(),
        ),
    ]
}

fn classroom(trial: &Trial) -> [String; 2] {
    let class = trial.group(0);
    [
        "Why is everyone in one room locked out?".into(),
        format!(
            "All {} have one address, and so share {}. They lose {} of their requests.",
            class.clients,
            trial.quota(0).rate,
            trial.lost(0),
        ),
    ]
}

fn first_request(trial: &Trial) -> [String; 2] {
    [
        "Why is a newcomer’s first request rejected?".into(),
        format!(
            "The limiter sees only the load balancer’s address, and {} other clients have already \
             used its {} requests.",
            trial.group(0).clients,
            trial.passed(),
        ),
    ]
}

fn three_counters(trial: &Trial) -> [String; 2] {
    let quota = trial.quota(0);
    [
        format!("We allow {} in {}. Why do {} pass?", quota.limit, quota.window, trial.passed()),
        format!("Each of the {} nodes counts for itself.", trial.cluster().nodes.len()),
    ]
}

fn burst_plus_rate(trial: &Trial) -> [String; 2] {
    let quota = trial.quota(0);
    [
        format!(
            "We allow {} in {}. Why did {} pass in {}?",
            quota.limit,
            quota.window,
            trial.passed(),
            trial.duration(),
        ),
        format!(
            "A bucket passes the {} tokens that it starts with, and one more every {}.",
            quota.burst,
            quota.rate.time_for(1),
        ),
    ]
}

fn hammering(trial: &Trial) -> [String; 2] {
    [
        "Why do rejected clients come straight back?".into(),
        format!(
            "They were told to: a wait of up to {} was rounded down to `Retry-After: 0`. That \
             turns {} requests into {} attempts.",
            trial.quota(0).rate.time_for(1),
            trial.group(0).requests,
            grouped(trial.sent()),
        ),
    ]
}

fn lockstep(trial: &Trial) -> [String; 2] {
    [
        "Why do our workers keep failing at the same moment?".into(),
        format!(
            "They all wait equally long. After {}, {} of {} are done; with jitter, {} are.",
            trial.duration(),
            trial.passed(),
            trial.group(0).clients,
            run("jitter").passed(),
        ),
    ]
}

fn guesswork(trial: &Trial) -> [String; 2] {
    [
        "Who chose these numbers, and are they right?".into(),
        format!(
            "Nobody knows until they have met real traffic. [Replay a log|#/replay], or begin with \
             a dry run: this one would reject {} of {} requests.",
            grouped(trial.report.totals.would_reject),
            grouped(trial.sent()),
        ),
    ]
}
