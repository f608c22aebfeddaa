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
        ("Write only if unchanged", "cas"),
        ("One Lua script", "lua"),
    ]
    .map(|(label, store)| Trial::new(label, scenario(store)).judged(verdict));
    let [local, naive, watched, script] = &trials;
    let ideal = local.cluster().ideal_passed;
    let races = naive.run.observer().into_iter().flat_map(|observer| observer.races());
    let simplest = races.min_by_key(|race| race.operations.len()).expect("the nodes race");
    let before = vec![
        say!(
            "One limiter would pass {ideal} of this client’s requests. Put {nodes} servers, or _nodes_, behind a \
             load balancer, each with a bucket in its own memory, and the client has {nodes} \
             buckets: *{passed} pass*.",
            nodes = local.cluster().nodes.len(),
            passed = local.passed(),
        ),
        say!(
            "So keep the bucket in a shared _store_: a fast database, such as Redis. There are three \
             ways to use it, and the picture names each. In the _naive_ way, a node reads the bucket, \
             takes a token and writes it back, and still *{passed} pass*. With _cas_, for compare and \
             set, the write goes through only if the bucket is unchanged since the read. With _lua_, \
             the node sends the store a small program in the language Lua, which does it all there.",
            passed = naive.passed(),
        ),
    ];
    let after = vec![
        say!(
            "The naive way’s excess comes from a _race_. Between one node’s read and its write, another reads the same \
             count. Both let their request pass, and the later write wipes out the earlier one. \
             That happened {lost} times in this run. Here is one of them:",
            lost = naive.cluster().incidents.lost_updates,
        ),
        Block::Race(simplest.clone()),
        say!(
            "Compare and set, which Redis offers as the command `WATCH`, turns the second write \
             down, and that node starts again. That is correct, with *{passed}* passed, \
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
