use crate::guide::prose::say;
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::number::grouped;

pub const LESSON: Lesson = Lesson {
    slug: "requests-and-tokens",
    topic: "Requests and tokens",
    question: "Why am I rejected with requests to spare?",
    write,
};

fn scenario(tokens: u32) -> String {
    format!(
        "rate_limiter:
  layers:
    - {{ name: requests, rate: 5, burst: 5 }}
    - {{ name: tokens, rate: 2000, burst: 4000, unit: tokens }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: 8, cost: {{ tokens: {tokens} }} }}
duration: 10s
"
    )
}

fn verdict(trial: &Trial) -> String {
    let tightest = trial.report.limits.iter().max_by_key(|limit| limit.rejected);
    format!("{} pass; {} run out", trial.passed(), tightest.map_or("", |limit| &limit.name))
}

fn write() -> LessonContent {
    let trials = [("Short chats", 100), ("Long documents", 1000)]
        .map(|(label, tokens)| Trial::new(label, scenario(tokens)).judged(verdict));
    let [short, long] = &trials;
    let size = |trial: &Trial| trial.clients(0).cost.units[0].1.least;
    let (requests, tokens) = (short.quota(0).rate, short.quota(1).rate);
    let before = vec![
        say!(
            "A language model’s work depends on the length of the text, which is counted in pieces of \
             words. These are called _tokens_ too, though they have nothing to do with a bucket’s. So \
             such an API has two limits, each with its own _unit_: here {requests} in requests, and \
             {tokens} in tokens. A request must pass both."
        ),
        say!(
            "Chats of {small} tokens run out of requests first, and *{many}* pass. Documents of \
             {large} run out of tokens, at {tokens} ÷ {large} = {slow}. Only *{few}* pass, while the \
             first box stays nearly full.",
            small = size(short),
            many = short.passed(),
            large = grouped(size(long)),
            slow = tokens.scaled(1, size(long)),
            few = long.passed(),
        ),
    ];
    let after = vec![say!(
        "To know which limit is yours, divide one by the other: here {even} tokens a request. Above \
         that, sending fewer and larger requests gains nothing. For a whole job, [see how long a \
         batch takes|#/lab?ready=batch].",
        even = tokens.own_count() / requests.own_count(),
    )];
    let figure = Figure::new(View::Lab, "Requests so far", Plot::TOTALS, trials);
    LessonContent { before, figure, after }
}
