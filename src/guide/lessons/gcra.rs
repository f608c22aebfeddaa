use crate::guide::prose::{Block, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::{gcra, token_bucket};

pub const LESSON: Lesson =
    Lesson { slug: "gcra", topic: "GCRA", question: "Can one number do a bucket’s job?", write };

fn scenario(algorithm: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ algorithm: {algorithm}, rate: 2, burst: 8 }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: 5, start: 1s }}
duration: 10s
"
    )
}

fn write() -> LessonContent {
    let trials = [("GCRA", gcra::ALGORITHM.id), ("Token bucket", token_bucket::ALGORITHM.id)].map(
        |(label, algorithm)| {
            Trial::new(label, scenario(algorithm))
                .judged(|trial| format!("{} of {} pass", trial.passed(), trial.sent()))
        },
    );
    let before = vec![
        say!(
            "A bucket is two numbers: its tokens, and when they were counted. _GCRA_, the generic \
             cell rate algorithm, keeps only one: the time at which the bucket would be full again. \
             Call that the _deadline_."
        ),
        say!(
            "With one token every 2 s, each request that passes pushes the deadline 2 s later, \
             starting from now if it has gone by. A burst of 5 means that it may be at most 10 s \
             ahead. The five requests from 7 s on push it to 17 s, and the one at 10 s to 19 s. The \
             next, at 10.5 s, would push it to 21 s. That is 10.5 s ahead, so it is rejected."
        ),
        Block::OverTime(vec![&gcra::ALGORITHM, &token_bucket::ALGORITHM]),
        say!(
            "The two lanes are the same, mark for mark. That holds for any traffic: below, each \
             passes *{passed} of {sent}*.",
            passed = trials[0].passed(),
            sent = trials[0].sent(),
        ),
    ];
    let after = vec![say!(
        "So the choice between them changes nothing for a client. One number is just easier to store \
         and to update in one step, which will matter once several servers share a limit."
    )];
    let figure = Figure::new(View::Gate, "Requests so far", Plot::TOTALS, trials);
    LessonContent { before, figure, after }
}
