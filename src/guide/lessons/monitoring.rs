use crate::guide::prose::{Block, about_millis, percent, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::{ALGORITHMS, Algorithm, Span};

pub const LESSON: Lesson = Lesson {
    slug: "monitoring",
    topic: "Monitoring and choosing",
    question: "How do you know that you chose well?",
    write,
};

const BROWSERS: usize = 0;

fn scenario(limit: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ rate: 5, {limit} }}
clients:
  - {{ name: browsers, count: 4, traffic: page-load, traffic_rate: 2 }}
  - {{ name: scraper, traffic: poisson, traffic_rate: 60 }}
duration: 12s
"
    )
}

fn verdict(trial: &Trial) -> String {
    match trial.report.totals.would_reject {
        0 => format!("{} rejected overall", percent(trial.rejected(), trial.sent())),
        would => format!("{} would be rejected", percent(would, trial.sent())),
    }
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
    let trials = [
        ("A small burst", "burst: 10"),
        ("Room for a page", "burst: 40"),
        ("Small, as a dry run", "burst: 10, enforce: false"),
    ]
    .map(|(label, limit)| Trial::new(label, scenario(limit)).judged(verdict));
    let [tight, roomy, dry] = &trials;
    let overall = |trial: &Trial| percent(trial.rejected(), trial.sent());
    let before = vec![
        say!(
            "Watch who is rejected, and not only how much. With a burst of {small}, this limit \
             rejects {most} of all requests; with {large}, it rejects {fewer}. On a dashboard \
             they look alike, as the scraper swamps both. But a page load is a clump of requests, \
             and the first limit passes only *{broken}* of the browsers’, where the second passes \
             *{spared}*.",
            small = tight.quota(0).burst,
            most = overall(tight),
            large = roomy.quota(0).burst,
            fewer = overall(roomy),
            broken = tight.served(BROWSERS),
            spared = roomy.served(BROWSERS),
        ),
        say!(
            "You can learn that before it hurts. A _dry run_ keeps the accounts and rejects \
             nothing, and here it reports the {would} browser requests that would have failed. Or \
             [replay a real log|#/replay] against the limit.",
            would = dry.group(BROWSERS).totals.would_reject,
        ),
    ];
    let mut after = vec![say!(
        "In production, chart rejections by route, by layer and by client; the delay that \
         limiting adds, at the median and at the slow end; the store’s errors; and the number of \
         live buckets, which is your memory. A few clients rejected often is a limit at work. \
         Many clients rejected now and then is a limit set too tight."
    )];
    after.extend(comparison());
    after.push(Block::List(ADVICE.map(String::from).into()));
    let figure = Figure::new(View::Lab, "Whose requests pass", Plot::Groups, trials);
    LessonContent { before, figure, after }
}
