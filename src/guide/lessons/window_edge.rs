use crate::guide::prose::{Block, about, percent, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::number::grouped;
use crate::limiter::{Algorithm, Limiter, Quota, Time, fixed_window, sliding_counter, sliding_log};

pub const LESSON: Lesson = Lesson {
    slug: "window-edge",
    topic: "The window’s edge",
    question: "How does twice the limit get through a window?",
    write,
};

fn scenario(algorithm: &Algorithm) -> String {
    format!(
        "rate_limiter:
  default: {{ algorithm: {}, limit: 10, window: 4s }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: 20, start: 3.5s, requests: 80 }}
duration: 9s
",
        algorithm.id
    )
}

fn busiest(trial: &Trial) -> u64 {
    trial.peak(trial.quota(0).window)
}

/// What one client's state takes once it has used all of a `limit`.
fn bytes(algorithm: &Algorithm, quota: Quota, limit: u64) -> String {
    let mut limiter = Limiter::new(algorithm, &Quota { limit, ..quota });
    for request in 0..limit {
        limiter.admit(Time(request), 1);
    }
    grouped(limiter.bytes() as u64)
}

fn write() -> LessonContent {
    let trials = [
        ("Fixed window", &fixed_window::ALGORITHM),
        ("Sliding log", &sliding_log::ALGORITHM),
        ("Sliding counter", &sliding_counter::ALGORITHM),
    ]
    .map(|(label, algorithm)| {
        Trial::new(label, scenario(algorithm))
            .judged(|trial| format!("{} pass within {}", busiest(trial), trial.quota(0).window))
    });
    let [fixed, log, counter] = &trials;
    let quota @ Quota { limit, window, .. } = fixed.quota(0);
    let large = 1000;
    let before = vec![
        say!(
            "The simplest limiter counts requests, and sets the count back to zero on the clock. This \
             _fixed window_ allows 5 in each 10 s. The client spends one window’s allowance just \
             before 10 s, and the next one’s just after: ten requests in 5 s, and no rule was broken."
        ),
        Block::OverTime(vec![&fixed_window::ALGORITHM]),
        say!(
            "A _sliding log_ has no such edge. It keeps the time of every request that passed, and \
             counts those of the last 10 s. The first place comes free at 17 s, when the request \
             from 7 s is 10 s old."
        ),
        Block::OverTime(vec![&sliding_log::ALGORITHM]),
        say!(
            "A _sliding counter_ estimates that from two counts: this window’s, and a fading share of \
             the last one’s. At 12 s, the last 10 s still cover 80% of the first window, so its five \
             requests count as four, and one more fits."
        ),
        Block::OverTime(vec![&sliding_counter::ALGORITHM]),
        say!(
            "Now in motion, at {limit} in {window}. The fixed window passes *{passed} requests within \
             {within}*, and the log never more than *{most}* in any {window}.",
            passed = busiest(fixed),
            within = about(fixed.serving_time()),
            most = busiest(log),
        ),
    ];
    let after = vec![
        say!(
            "The log pays in memory. Under a limit of {limit}, one busy client takes *{log} bytes* \
             here, where two counters take {counters} whatever the limit is.",
            limit = grouped(large),
            log = bytes(&sliding_log::ALGORITHM, quota, large),
            counters = bytes(&sliding_counter::ALGORITHM, quota, large),
        ),
        say!(
            "The counter pays in error. It assumes that the last window was filled evenly. Here it \
             was filled at its very end, so the estimate fades too soon, and *{passed}* pass \
             within {window}, {over} over the limit. The later the clump, the nearer that comes to \
             double, but the excess arrives one by one and not as a spike.",
            passed = busiest(counter),
            over = percent(busiest(counter) - limit, limit),
        ),
    ];
    let plot = Plot::passed(window, "The limit", limit);
    let figure = Figure::new(View::Gate, &format!("Passed in the last {window}"), plot, trials);
    LessonContent { before, figure, after }
}
