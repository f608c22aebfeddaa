use crate::guide::prose::{Block, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::{Span, token_bucket};

pub const LESSON: Lesson = Lesson {
    slug: "burst-and-rate",
    topic: "Burst and rate",
    question: "Why does a limit need two numbers?",
    write,
};

fn scenario(burst: u32, cost: u32) -> String {
    format!(
        "rate_limiter:
  default: {{ rate: 10, burst: {burst} }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: 60, cost: {cost}, start: 1s }}
duration: 9s
"
    )
}

fn write() -> LessonContent {
    let choices =
        [("A large bucket", 100, 1), ("A small bucket", 10, 1), ("Costly requests", 100, 5)];
    let trials = choices.map(|(label, burst, cost)| {
        Trial::new(label, scenario(burst, cost))
            .judged(|trial| format!("{} pass in the busiest second", trial.peak(Span::SECOND)))
    });
    let [large, small, costly] = &trials;
    let (rate, burst, cost) =
        (large.quota(0).rate, large.quota(0).burst, costly.clients(0).cost.plain.least);
    let before = vec![
        say!(
            "The usual limiter is a _token bucket_. Each request takes one token from it, and a \
             request that finds no whole token is rejected. Tokens drip back in at the _rate_. The \
             bucket’s size is the _burst_: the most that a quiet client can save up."
        ),
        say!(
            "Below, time runs to the right. The grey dots are requests, and the green line is the \
             tokens left. Under it, a blue dot passed and a cross was rejected. A token drips in every 2 s, so \
             1.75 come from 7 s to 10.5 s. With the 5 that were saved, that pays for six requests, and leaves \
             0.75: too little for the seventh."
        ),
        Block::OverTime(vec![&token_bucket::ALGORITHM]),
        say!(
            "So in any stretch of time, a bucket lets through at most burst + rate × time. Here is a \
             larger one in motion. Its client asks for {asks}, and gets all of that while its savings \
             last. In {active} it can have {burst} + {each} × {seconds} = {most}. The last of those \
             tokens arrives just as the run ends, too late to be used, so *{passed}* pass.",
            asks = large.clients(0).rate,
            active = large.active(),
            each = rate.own_count(),
            seconds = large.active().whole_seconds(),
            most = burst + rate.tokens_in(large.active()).whole(),
            passed = large.passed(),
        ),
    ];
    let after = vec![
        say!(
            "A burst is passed on as fast as it comes. Behind this limit of {rate}, the service \
             saw *{peak} requests in one second*; with a burst of {less}, it saw {calm}. Set the \
             rate by what the service can sustain, and the burst by what it can absorb when \
             several clients spend theirs together.",
            peak = large.peak(Span::SECOND),
            less = small.quota(0).burst,
            calm = small.peak(Span::SECOND),
        ),
        say!(
            "Not all requests are the same work, so a request can have a _cost_. At {cost} tokens \
             each, the large bucket passes {passed} and settles at {settled}. A request that costs \
             more than the burst can never pass, however long it waits.",
            passed = costly.passed(),
            settled = rate.scaled(1, cost),
        ),
    ];
    let plot = Plot::against(rate);
    let figure = Figure::new(View::Gate, "Passed in the last second", plot, trials);
    LessonContent { before, figure, after }
}
