use crate::guide::prose::{Block, about_millis, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::{Span, leaky_bucket};

pub const LESSON: Lesson = Lesson {
    slug: "overflow",
    topic: "Reject or queue",
    question: "What happens to the requests that don’t fit?",
    write,
};

const AT_ONCE: u32 = 1_000_000;

fn scenario(pace: u32, queue: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ rate: 10, burst: 50{queue} }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: {pace}, requests: 100, start: 1s }}
duration: 11s
"
    )
}

fn verdict(trial: &Trial) -> String {
    match trial.report.totals.delayed {
        0 => format!("{} pass, {} are rejected", trial.passed(), trial.rejected()),
        delayed => format!("{} pass, {delayed} of them late", trial.passed()),
    }
}

fn write() -> LessonContent {
    let trials = [
        ("All at once", AT_ONCE, ""),
        ("Spread out", 10, ""),
        ("At once, with a queue", AT_ONCE, ", max_wait: 5s"),
    ]
    .map(|(label, pace, queue)| Trial::new(label, scenario(pace, queue)).judged(verdict));
    let [at_once, spread, queued] = &trials;
    let (quota, sent) = (at_once.quota(0), at_once.sent());
    let before = vec![
        say!(
            "A bucket doesn’t ask how many requests you send, but how closely. With a rate of \
             {rate} and a burst of {burst}, send {sent} at once and *{some} get through*. Spread \
             the same {sent} over {over} and *all {all} do*, because tokens come back as fast as \
             they are taken.",
            rate = quota.rate,
            burst = quota.burst,
            some = at_once.passed(),
            over = spread.clients(0).rate.time_for(sent),
            all = spread.passed(),
        ),
        say!(
            "The {over} that don’t fit need not be lost. With `max_wait: {wait}s`, a request whose \
             token will come within that time is _delayed_ until then. The bucket then _owes_ \
             the tokens that it has promised. Nothing is rejected, and the price is \
             delay: the last in line waits *{longest}*.",
            over = at_once.rejected(),
            wait = queued.quota(0).max_wait.0 / Span::SECOND.0,
            longest = about_millis(queued.report.delay_ms.max),
        ),
    ];
    let after = vec![
        say!(
            "Queue work that nobody is watching, and reject where somebody is: a quick refusal can \
             be acted on, while a stall looks like a fault and holds a connection open. A queue \
             only smooths a burst. Under lasting overload it fills, and then you have both the \
             delay and the rejections."
        ),
        say!(
            "A _leaky bucket_ is all queue: it lets requests out one by one, at the rate, and its \
             burst is how many may wait. Below, a diamond is a request that waits, and its arc ends where it \
             goes on: at 9 s, 11 s, 13 s and so on, however they came."
        ),
        Block::OverTime(vec![&leaky_bucket::ALGORITHM]),
        say!(
            "The nginx web server limits in this way. Its option `nodelay` turns the waiting off, \
             and lets a burst through at once, as a token bucket does."
        ),
    ];
    let figure = Figure::new(View::Gate, "Requests so far", Plot::TOTALS, trials);
    LessonContent { before, figure, after }
}
