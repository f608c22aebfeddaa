use crate::guide::prose::{Block, about_millis, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};

pub const LESSON: Lesson = Lesson {
    slug: "several-nodes",
    topic: "Several nodes",
    question: "Why do three servers let too much through?",
    write,
};

fn scenario(store: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ rate: 20, burst: 10 }}
clients:
  - {{ name: client, traffic: poisson, traffic_rate: 150 }}
cluster: {{ nodes: 3, store: {store} }}
duration: 8s
"
    )
}

fn verdict(trial: &Trial) -> String {
    let wait = about_millis(trial.cluster().latency_ms.max);
    format!("{} pass, longest wait {wait}", trial.passed())
}

fn write() -> LessonContent {
    let trials = [
        ("A bucket on each node", "local"),
        ("Shared: read, then write", "naive"),
        ("WATCH, MULTI, EXEC", "cas"),
        ("One Lua script", "lua"),
    ]
    .map(|(label, store)| Trial::new(label, scenario(store)).judged(verdict));
    let [local, naive, watched, script] = &trials;
    let ideal = local.cluster().ideal_passed;
    let races = naive.run.observer().into_iter().flat_map(|observer| observer.races());
    let simplest = races.min_by_key(|race| race.operations.len()).expect("the nodes race");
    let before = vec![
        say!(
            "One limiter would pass {ideal} of this client’s requests. Put {nodes} nodes behind a \
             load balancer, each with a bucket in its own memory, and the client has {nodes} \
             buckets: *{passed} pass*.",
            nodes = local.cluster().nodes.len(),
            passed = local.passed(),
        ),
        say!(
            "So keep the bucket in a shared store, such as Redis. Each node reads it, takes a \
             token and writes it back, and still *{passed} pass*.",
            passed = naive.passed(),
        ),
    ];
    let after = vec![
        say!(
            "That excess is a _race_. Between one node’s read and its write, another reads the same \
             count. Both let their request pass, and the later write wipes out the earlier one. \
             That happened {lost} times in this run. Here is one of them:",
            lost = naive.cluster().incidents.lost_updates,
        ),
        Block::Race(simplest.clone()),
        say!(
            "With `WATCH`, Redis aborts the `MULTI`…`EXEC` that holds the write if the key has \
             changed since, and the node starts again. That is correct, with *{passed}* passed, \
             but it is slowest just when a key is busiest: {conflicts} writes were turned down, \
             and one request waited {wait}.",
            passed = watched.passed(),
            conflicts = watched.cluster().incidents.conflicts,
            wait = about_millis(watched.cluster().latency_ms.max),
        ),
        say!(
            "A Lua script moves the whole decision into Redis, which runs nothing else meanwhile. \
             There is no gap to race in: *{passed}* pass, and each request takes one round trip, \
             of {wait} at most.",
            passed = script.passed(),
            wait = about_millis(script.cluster().latency_ms.max),
        ),
    ];
    let plot = Plot::against(local.quota(0).rate);
    let figure = Figure::new(View::Lab, "Passed in the last second", plot, trials);
    LessonContent { before, figure, after }
}
