use crate::guide::prose::{Block, about_millis, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::{ALGORITHMS, Algorithm, Span};

pub const LESSON: Lesson = Lesson {
    slug: "choosing",
    topic: "Choosing a limit",
    question: "So what should the limit be?",
    write,
};

fn scenario(rate: u32) -> String {
    format!(
        "rate_limiter:
  default: {{ key: global, rate: {rate}, burst: 5 }}
service: {{ workers: 4, time: [50ms, 150ms] }}
clients:
  - {{ name: users, count: 20, traffic: poisson, traffic_rate: 3, timeout: 1s }}
duration: 15s
"
    )
}

fn p99(trial: &Trial) -> Span {
    about_millis(trial.report.service.as_ref().map_or(0.0, |service| service.latency_ms.p99))
}

/// What an algorithm makes of a client that goes too fast from just before a window's edge.
fn measured(algorithm: &Algorithm) -> Trial {
    Trial::aside(format!(
        "rate_limiter:
  default: {{ algorithm: {}, limit: 20, window: 10s }}
clients:
  - {{ traffic: steady, traffic_rate: 20, start: 9s, requests: 200 }}
duration: 20s
",
        algorithm.id
    ))
}

fn comparison() -> [Block; 2] {
    let trials = ALGORITHMS.map(measured);
    let quota = trials[0].quota(0);
    let row = |(algorithm, trial): (&&Algorithm, &Trial)| {
        vec![
            algorithm.title.into(),
            trial.peak(Span::from_seconds(2)).to_string(),
            trial.peak(quota.window).to_string(),
            about_millis(trial.report.delay_ms.max).to_string(),
        ]
    };
    let head = vec![
        "Algorithm".into(),
        format!("Most in {}", Span::from_seconds(2)),
        format!("Most in {}", quota.window),
        "Longest wait".into(),
    ];
    [
        say!(
            "The algorithm matters less than the key and the burst, but each keeps a different \
             promise. Here all are set to {limit} in {window}, and meet a client that sends \
             {pace} from just before a window’s edge:",
            limit = quota.limit,
            window = quota.window,
            pace = trials[0].clients(0).rate,
        ),
        Block::Table { head, rows: ALGORITHMS.iter().zip(&trials).map(row).collect() },
    ]
}

const ADVICE: [&str; 5] = [
    "Start with the *token bucket*, or with *GCRA*, which decides the same from one timestamp.",
    "Take the *leaky bucket* if what is behind it can’t absorb a burst, and callers can wait.",
    "Take the *sliding log* if a small limit must hold exactly, as for login attempts.",
    "Take the *sliding counter* if a large limit for each window need only hold roughly.",
    "Take the *fixed window* if the allowance really does follow the clock, as a daily quota does.",
];

fn write() -> LessonContent {
    let trials =
        [("Too low", 20), ("Just under capacity", 36), ("Too high", 55)].map(|(label, rate)| {
            Trial::new(label, scenario(rate))
                .judged(|trial| format!("{} served, p99 {}", trial.group(0).succeeded, p99(trial)))
        });
    let [low, right, high] = &trials;
    let served = |trial: &Trial| trial.group(0).succeeded;
    let before = vec![
        say!(
            "Start from what you protect. {workers} workers that need {time} a request can do \
             {capacity} a second, and here more than that is asked of them. What counts is \
             _goodput_: the answers that arrive while their client still waits.",
            workers = right.workers(),
            time = right.service_time(),
            capacity = right.capacity(),
        ),
        say!(
            "A limit of {} leaves workers idle, and serves {}. One of {} lets the queue grow until \
             clients give up, and serves {}. The best is a little under capacity: {} serves *{}*, with \
             a p99 of {}.",
            low.quota(0).rate,
            served(low),
            high.quota(0).rate,
            served(high),
            right.quota(0).rate,
            served(right),
            p99(right),
        ),
    ];
    let mut after = vec![say!(
        "To find yours, open this in the Lab, put in your own numbers, and use “Try a range”. Then set \
         the burst by your clients: [replay a log|#/replay] to find the least that spares the honest \
         ones. If the time that a request takes can change, also [limit the requests in \
         flight|#/lab?ready=slow-dependency]."
    )];
    after.extend(comparison());
    after.push(Block::List(ADVICE.map(String::from).into()));
    let figure = Figure::new(View::Lab, "Whose requests are served", Plot::Groups, trials);
    LessonContent { before, figure, after }
}
