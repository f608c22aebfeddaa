use crate::guide::prose::say;
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::{Outcome, Rate, Span};
use crate::sim::observer::StoreFailure;

pub const LESSON: Lesson = Lesson {
    slug: "store-outage",
    topic: "When the store is down",
    question: "What if the limiter itself goes down?",
    write,
};

const VISITORS: usize = 0;
const SCRIPT: usize = 1;

fn scenario(on_outage: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ rate: 9, burst: 9 }}
clients:
  - {{ name: visitors, count: 10, traffic: steady, traffic_rate: 1 }}
  - {{ name: script, traffic: steady, traffic_rate: 60 }}
cluster:
  nodes: 3
  on_outage: {on_outage}
  faults: [{{ at: 3s, outage: 4s }}]
duration: 10s
"
    )
}

/// How many of a group's requests found the store down, and came to this outcome.
fn during(trial: &Trial, group: usize, outcome: Outcome) -> usize {
    let met = trial.samples(outcome).filter(|it| it.detail.failure == Some(StoreFailure::Outage));
    met.filter(|sample| sample.group == group).count()
}

fn verdict(trial: &Trial) -> String {
    format!(
        "In all, script gets {}, visitors lose {}",
        trial.group(SCRIPT).succeeded,
        trial.group(VISITORS).totals.rejected
    )
}

fn write() -> LessonContent {
    let trials = [("Fail open", "open"), ("Fail closed", "closed"), ("Limit locally", "local")]
        .map(|(label, on_outage)| Trial::new(label, scenario(on_outage)).judged(verdict));
    let [open, closed, local] = &trials;
    let before = vec![
        say!(
            "With a shared store, every request depends on it. When it can’t be reached, a node \
             can _fail open_ and let everything pass. Visitors notice nothing, but a script that \
             was held to {rate} gets all {flood} of its requests through while the outage lasts: \
             *{whole}* in the whole run.",
            whole = open.group(SCRIPT).succeeded,
            rate = open.quota(0).rate,
            flood = during(open, SCRIPT, Outcome::Accepted),
        ),
        say!(
            "It can _fail closed_ and reject everything, which makes the limiter’s outage the \
             service’s: visitors lose *all {lost}* of theirs. Or each of the {nodes} nodes can \
             enforce its share of the limit from memory. Then the script gets *{script}* in the whole run, and \
             visitors lose *{spared}*.",
            lost = during(closed, VISITORS, Outcome::Rejected),
            nodes = local.cluster().nodes.len(),
            script = local.group(SCRIPT).succeeded,
            spared = during(local, VISITORS, Outcome::Rejected),
        ),
    ];
    let after = vec![say!(
        "Choose for each limit, and before it happens. One that guards capacity should fall back \
         to a local share, which is right as long as a client’s requests are spread over the \
         nodes. One that guards logins or money should fail closed, with the status 503, Service Unavailable, since the client \
         did nothing wrong. In every case give the store a short timeout, or a slow store will \
         stall each request before any of this applies."
    )];
    let each_second = |rate: Rate| rate.tokens_in(Span::SECOND).whole();
    let visitors = open.clients(VISITORS);
    let usual =
        each_second(open.quota(0).rate) + u64::from(visitors.count) * each_second(visitors.rate);
    let plot = Plot::passed(Span::SECOND, "The usual load", usual);
    let figure = Figure::new(View::Lab, "Passed in the last second", plot, trials);
    LessonContent { before, figure, after }
}
