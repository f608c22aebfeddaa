use crate::guide::prose::say;
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};

pub const LESSON: Lesson = Lesson {
    slug: "rate-and-window",
    topic: "Rate is not per window",
    question: "Is that five a second, or five a minute?",
    write,
};

fn scenario(limit: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ {limit} }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: 5 }}
duration: 60s
"
    )
}

fn write() -> LessonContent {
    let trials = ["rate: 5, window: 60", "rate: 5/min", "rate: 1/2min"].map(|limit| {
        Trial::new(limit, scenario(limit))
            .judged(|trial| format!("{} of {} pass in a minute", trial.passed(), trial.sent()))
    });
    let [bare, minute, slow] = &trials;
    let strict = Trial::aside(scenario("rate: 5/min, burst: 1"));
    let before = vec![
        say!(
            "A limit is usually written as a few settings in a file. `{written}` looks like five a minute. It isn’t. A bare rate is per second. A _window_ \
             is a stretch of time to count in, and a bucket has no use for one: here it only sets \
             the period that traffic is reported over. This limit passes *{passed} requests a minute*.",
            written = bare.label,
            passed = bare.passed(),
        ),
        say!(
            "Write the unit into the rate. Five a minute is `{five}`, a token every {gap}. One in \
             two minutes is `{one}`.",
            five = minute.quota(0).rate,
            gap = minute.quota(0).rate.time_for(1),
            one = slow.quota(0).rate,
        ),
    ];
    let after = vec![say!(
        "Even `{rate}` passed *{passed}* in its first minute: the {burst} tokens that the bucket \
         started with, and {refilled} that dripped in. A rate is a long-run average, not a promise \
         about each minute. With `burst: {least}`, {even} pass, but they must come evenly. To \
         allow a clump and still cap every minute, count in a window.",
        rate = minute.quota(0).rate,
        passed = minute.passed(),
        burst = minute.quota(0).burst,
        refilled = minute.passed() - minute.quota(0).burst,
        least = strict.quota(0).burst,
        even = strict.passed(),
    )];
    let figure = Figure::new(View::Gate, "Requests so far", Plot::TOTALS, trials);
    LessonContent { before, figure: Figure { speed: 4, ..figure }, after }
}
