use crate::guide::prose::say;
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};

pub const LESSON: Lesson = Lesson {
    slug: "real-limiters",
    topic: "Real limiters",
    question: "Why does my library disagree with the textbook?",
    write,
};

fn scenario(rule: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ {rule}, limit: 10, window: 4s }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: 5, start: 3s }}
duration: 14s
"
    )
}

fn write() -> LessonContent {
    let trials = [
        ("Textbook fixed window", "algorithm: fixed-window"),
        ("express-rate-limit", "limiter: express-rate-limit"),
        ("NestJS Throttler", "limiter: nestjs-throttler"),
        ("HAProxy", "limiter: haproxy"),
    ]
    .map(|(label, rule)| {
        Trial::new(label, scenario(rule))
            .judged(|trial| format!("{} of {} pass", trial.passed(), trial.sent()))
    });
    let [textbook, express, nest, haproxy] = trials.each_ref().map(Trial::passed);
    let before = vec![
        say!(
            "In the picture below, the box called _default_ is the limit for every request that has no \
             other. It is set to {limit} in {window}, but that leaves questions open, and each real limiter answers them in its \
             own way. When does a window start? In the textbook, on the clock, and *{textbook}* of \
             this client’s requests pass. In express-rate-limit it starts with the client’s first \
             request, and *{express}* do.",
            limit = trials[0].quota(0).limit,
            window = trials[0].quota(0).window,
        ),
        say!(
            "What follows a refusal? NestJS _blocks_ the client for a whole window, and passes \
             *{nest}*. And does a rejected request count? HAProxy counts it, so a client that keeps \
             trying keeps itself out: *{haproxy}* pass."
        ),
    ];
    let after = vec![say!(
        "None of these is a fault, but the same two numbers are not the same limit. Before you copy \
         a setting from one to another, pick your limiter [at the gate|#/] and watch it, or [replay \
         a log|#/replay] through all of them."
    )];
    let figure = Figure::new(View::Lab, "Requests so far", Plot::TOTALS, trials);
    LessonContent { before, figure, after }
}
