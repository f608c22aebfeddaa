use crate::guide::prose::{about_millis, percent, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};

pub const LESSON: Lesson = Lesson {
    slug: "monitoring",
    topic: "Monitoring",
    question: "How do you know whom a limit hurts?",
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
    let browsers = trial.group(BROWSERS);
    match browsers.totals.would_reject {
        0 if browsers.totals.delayed > 0 => {
            format!("Browsers’ p99 is {}", about_millis(browsers.time_to_success_ms.p99))
        }
        0 => format!("{} rejected overall", percent(trial.rejected(), trial.sent())),
        would => format!("Browsers would lose {would} of {}", browsers.totals.sent),
    }
}

fn write() -> LessonContent {
    let trials = [
        ("A small burst", "burst: 10"),
        ("Room for a page", "burst: 40"),
        ("Small, as a dry run", "burst: 10, enforce: false"),
        ("Small, with a queue", "burst: 10, max_wait: 5s"),
    ]
    .map(|(label, limit)| Trial::new(label, scenario(limit)).judged(verdict));
    let [tight, roomy, dry, queued] = &trials;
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
    let after = vec![
        say!(
            "Watch time as well as counts. _Latency_ is how long a client waits for its answer. Sort all the \
         latencies: the middle one is the _median_, or p50, and the one that only 1 in 100 exceeds is the \
         _p99_. Give the small bucket a queue, and its rejections look better. But the browsers’ p99 goes \
         from nothing to *{p99}*, where their median is {p50}, and a page is only as fast as its slowest request.",
            p99 = about_millis(queued.group(BROWSERS).time_to_success_ms.p99),
            p50 = about_millis(queued.group(BROWSERS).time_to_success_ms.p50),
        ),
        say!(
            "In production, chart rejections by route, by layer and by client; latency at \
         p50 and p99; the store’s errors; and the number of \
         live buckets, which is your memory. A few clients rejected often is a limit at work. \
         Many clients rejected now and then is a limit set too tight."
        ),
    ];
    let figure = Figure::new(View::Lab, "Whose requests pass", Plot::Groups, trials);
    LessonContent { before, figure, after }
}
