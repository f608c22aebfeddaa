use crate::guide::prose::say;
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::Span;

pub const LESSON: Lesson = Lesson {
    slug: "clocks-and-restarts",
    topic: "Clocks and restarts",
    question: "Where do tokens from nowhere come from?",
    write,
};

const SKEW: &str = "skew: [0s, -1s, 0s]";
const RESTART: &str = "balancer: sticky\n  faults: [{ at: 5s, restart: 1 }]";

fn scenario(trouble: &str, setting: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ rate: 5, burst: 30 }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: 20 }}
cluster:
  nodes: 3
  {trouble}
  {setting}
duration: 10s
"
    )
}

fn verdict(trial: &Trial) -> String {
    match trial.cluster().excess {
        0 => format!("{} pass, none too many", trial.passed()),
        excess => format!("{} pass, {excess} too many", trial.passed()),
    }
}

fn write() -> LessonContent {
    let trials = [
        ("One node’s clock is slow", SKEW, "clock: node"),
        ("Use the store’s clock", SKEW, "clock: store"),
        ("Restart, state in memory", RESTART, "store: local"),
        ("Restart, state in the store", RESTART, "store: lua"),
    ]
    .map(|(label, trouble, setting)| Trial::new(label, scenario(trouble, setting)).judged(verdict));
    let [drifting, agreed, forgetful, stored] = &trials;
    let ideal = drifting.cluster().ideal_passed;
    let before = vec![
        say!(
            "Nothing really drips. A bucket is stored as two values, its tokens and when they were \
             counted, and whoever reads it adds rate × the time since. So it is only as good as \
             the clock, and as the place where it is kept."
        ),
        say!(
            "Here one node’s clock is {behind} slow. It stamps the bucket with a time in the past, \
             and the next node pays out for time that was already paid for. The bucket never \
             empties, and *all {passed} pass* where {ideal} should. Take the time from the store, \
             as a Redis script can with `TIME`, and there is one clock: *{right} pass*.",
            behind = Span(drifting.run.nodes()[1].skew.0.unsigned_abs().into()),
            passed = drifting.passed(),
            right = agreed.passed(),
        ),
    ];
    let after = vec![
        say!(
            "Drift errs the other way too. A node that reads [a stamp from its own \
             future|#/lab?ready=future-stamp] sees no time pass, and refills nothing until its \
             clock catches up."
        ),
        say!(
            "And a bucket that is missing counts as full. If a node keeps this client’s bucket in \
             memory, a restart hands out *{extra} extra* requests; with the bucket in the store, \
             the total stays at {kept}. A stored key that [expires too \
             soon|#/lab?ready=early-expiry] also starts full, so let it live at least as long as \
             an empty bucket takes to fill: {fill} here.",
            extra = forgetful.cluster().excess,
            kept = stored.passed(),
            fill = stored.quota(0).rate.time_for(stored.quota(0).burst),
        ),
    ];
    let plot = Plot::against(stored.quota(0).rate);
    let figure = Figure::new(View::Lab, "Passed in the last second", plot, trials);
    LessonContent { before, figure, after }
}
