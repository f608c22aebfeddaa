use crate::guide::prose::{about, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, TimeSeries, Trial, View};
use crate::limiter::Span;

pub const LESSON: Lesson = Lesson {
    slug: "retry-storms",
    topic: "Retry storms",
    question: "Why do retries fail together?",
    write,
};

const MOMENT: Span = Span::from_millis(250);

fn scenario(retry: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ key: global, rate: 20, burst: 5 }}
clients:
  - name: workers
    count: 60
    traffic: steady
    traffic_rate: 1000000 # all at once
    requests: 1
    start: 1s
    retry: {retry}
duration: 12s
"
    )
}

fn verdict(trial: &Trial) -> String {
    let workers = trial.group(0).requests;
    format!("{} of {workers} done, in {} attempts", trial.passed(), trial.sent())
}

fn write() -> LessonContent {
    let trials = [
        ("All wait the same", "retry-after"),
        ("Back off", "backoff"),
        ("Back off with jitter", "backoff-jitter"),
        ("Retry at once", "immediate"),
    ]
    .map(|(label, retry)| Trial::new(label, scenario(retry)).judged(verdict));
    let [same, backoff, jitter, eager] = &trials;
    let before = vec![
        say!(
            "At the top of the hour, {workers} workers call an API that allows {rate} with a burst \
             of {burst}. Those that are rejected all get the same `Retry-After`, so they all come \
             back at the same instant, to a bucket that still holds only {burst}. Between the \
             waves, tokens spill unused. After *{sent} attempts*, {lost} workers have given up.",
            workers = same.clients(0).count,
            rate = same.quota(0).rate,
            burst = same.quota(0).burst,
            sent = same.sent(),
            lost = same.group(0).gave_up,
        ),
        say!(
            "_Backoff_ doubles the wait each time. The waves come less often, but they are still \
             waves, and only {done} workers are done after {active}. _Jitter_ makes each wait \
             random, which breaks the wave up: *all {all} are done in {took}*, with {sent} \
             attempts.",
            done = backoff.passed(),
            active = backoff.active(),
            all = jitter.passed(),
            took = about(jitter.serving_time()),
            sent = jitter.sent(),
        ),
    ];
    let after = vec![say!(
        "Worst is the last run, to retry at once, which makes {sent} attempts to get {done} through. That is a \
         _retry storm_: the more a service refuses, the more it is sent. So wait at least as long \
         as you were told, add a random part that grows with each failure, and cap the attempts.",
        sent = eager.sent(),
        done = eager.passed(),
    )];
    let plot = Plot::Time(TimeSeries { within: Some(MOMENT), rejections: true, bound: None });
    let figure = Figure::new(View::Gate, &format!("Attempts in the last {MOMENT}"), plot, trials);
    LessonContent { before, figure, after }
}
