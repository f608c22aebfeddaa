use crate::guide::prose::say;
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::number::grouped;

pub const LESSON: Lesson =
    Lesson { slug: "why", topic: "Why limit", question: "Why turn anyone away?", write };

const VISITORS: usize = 0;
const SCRIPT: usize = 1;
const EACH_CLIENT: &str = "{ layers: [{ name: the limit, key: client, rate: 5, burst: 5 }] }";

fn scenario(limit: &str) -> String {
    format!(
        "rate_limiter: {limit}
service: {{ workers: 4, time: 100ms }}
clients:
  - {{ name: visitors, count: 10, traffic: steady, traffic_rate: 2, requests: 20, timeout: 1s }}
  - {{ name: script, traffic: steady, traffic_rate: 100, requests: 800, start: 2s, timeout: 1s }}
duration: 12s
"
    )
}

fn write() -> LessonContent {
    let trials =
        [("No limit", "{}"), ("A limit for each client", EACH_CLIENT)].map(|(label, limit)| {
            Trial::new(label, scenario(limit))
                .judged(|trial| format!("Visitors get {}", trial.served(VISITORS)))
        });
    let [open, limited] = &trials;
    let before = vec![
        say!(
            "A _client_ is any program that sends requests, such as a browser. A _service_ answers \
             them, and can do only so much. The one below has {workers} _workers_, drawn as squares, \
             and each needs {time} for a request. That makes *{capacity} requests a second*: plenty \
             for {visitors} visitors who send {each} each.",
            workers = open.workers(),
            time = open.service_time(),
            capacity = open.capacity(),
            visitors = open.clients(VISITORS).count,
            each = open.clients(VISITORS).rate,
        ),
        say!(
            "Then somebody’s script starts sending {script}. What the workers can’t take waits in a \
             _queue_. Soon the wait is longer than the second that a client will stay for, and the \
             squares turn pale: the workers are as busy as ever, on answers that nobody is waiting \
             for. Only *{served} of the visitors’ {sent}* requests are answered in time.",
            script = open.clients(SCRIPT).rate,
            served = open.group(VISITORS).succeeded,
            sent = open.group(VISITORS).requests,
        ),
    ];
    let after = vec![
        say!(
            "So requests fail in any case. A _rate limit_ lets you choose whose. The second run puts \
             a box in the way that allows each client {each}, and _rejects_ the rest at once. Each \
             green bar in it is what one client has left of its allowance. The script’s is empty, \
             {refused} of its requests are rejected, and the visitors are served *{served} times out \
             of {sent}*.",
            each = limited.quota(0).rate,
            refused = grouped(limited.group(SCRIPT).totals.rejected),
            served = limited.group(VISITORS).succeeded,
            sent = limited.group(VISITORS).requests,
        ),
        say!(
            "That works because a refusal is cheap: a look at a counter, with no worker taken. So put \
             the limit in the first program that a request meets, such as your proxy. The same limit \
             also slows whoever guesses passwords, and caps what you pay for requests."
        ),
    ];
    let figure = Figure::new(View::Lab, "Whose requests are served", Plot::Groups, trials);
    LessonContent { before, figure, after }
}
