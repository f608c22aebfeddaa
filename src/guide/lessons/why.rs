use crate::guide::prose::{about_millis, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::number::grouped;

pub const LESSON: Lesson =
    Lesson { slug: "why", topic: "Why limit", question: "Why turn anyone away?", write };

const VISITORS: usize = 0;
const SCRIPT: usize = 1;
const EACH_CLIENT: &str = "    - { name: each client, key: client, rate: 5, burst: 10 }\n";

fn scenario(limit: &str) -> String {
    format!(
        "rate_limiter:
  layers:
{limit}    # This stands for the service itself: what it can't do at once waits, or times out.
    - {{ name: capacity, key: global, rate: 30, burst: 15, max_wait: 1s }}
clients:
  - {{ name: visitors, count: 10, traffic: poisson, traffic_rate: 1.5 }}
  - {{ name: script, traffic: poisson, traffic_rate: 100 }}
duration: 12s
"
    )
}

fn write() -> LessonContent {
    let trials =
        [("No limit", ""), ("A limit for each client", EACH_CLIENT)].map(|(label, limit)| {
            Trial::new(label, scenario(limit))
                .judged(|trial| format!("{} of visitors’ requests served", trial.served(VISITORS)))
        });
    let [open, limited] = &trials;
    let before = vec![
        say!(
            "A service can do only so much. The one below has the capacity for {capacity} requests \
             a second, which is plenty for its {visitors} visitors, until somebody’s script starts \
             asking for {script}. A queue builds, and it treats everyone alike: only *{served}* \
             of the visitors’ requests are served, typically after a wait of {wait}.",
            capacity = open.quota(0).rate.own_count(),
            visitors = open.clients(VISITORS).count,
            script = open.clients(SCRIPT).rate.own_count(),
            served = open.served(VISITORS),
            wait = about_millis(open.group(VISITORS).time_to_success_ms.p50),
        ),
        say!(
            "So requests will be turned away in any case. A _rate limit_ lets you choose whose. \
             Hold each client to {each} a second, and the visitors are served *{served} times out \
             of {sent}*.",
            each = limited.quota(0).rate.own_count(),
            served = limited.group(VISITORS).succeeded,
            sent = limited.group(VISITORS).requests,
        ),
    ];
    let after = vec![
        say!(
            "That is two of the reasons to limit: to prevent overload, and to share fairly. The \
             other two are abuse, since guessing passwords and scraping pay only at speed, and \
             cost, since every request that is served is one that you pay for."
        ),
        say!(
            "Put the limit at the _edge_, in the proxy or gateway that meets a request first. \
             There, each of the script’s {refused} refusals is a look at a counter. At the origin, \
             each would already have taken a connection and a worker, the very things that you \
             are short of. Leave to the origin only the limits that need what it alone knows.",
            refused = grouped(limited.group(SCRIPT).totals.rejected),
        ),
    ];
    let figure = Figure::new(View::Lab, "Whose requests are served", Plot::Groups, trials);
    LessonContent { before, figure, after }
}
