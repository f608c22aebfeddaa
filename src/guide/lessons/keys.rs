use crate::guide::prose::say;
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};

pub const LESSON: Lesson =
    Lesson { slug: "keys", topic: "Choosing a key", question: "Who shares a bucket?", write };

const CLASS: usize = 0;
const HOME: usize = 1;
const SCRAPER: usize = 2;

fn scenario(key: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ key: {key}, rate: 1, burst: 5 }}
clients:
  - {{ name: classroom, count: 15, ip: 203.0.113.7, traffic: poisson, traffic_rate: 0.5 }}
  - {{ name: at home, count: 6, traffic: poisson, traffic_rate: 0.5 }}
  - {{ name: scraper, traffic: poisson, traffic_rate: 15 }}
duration: 12s
"
    )
}

fn verdict(trial: &Trial) -> String {
    let innocent = trial.rejected() - trial.group(SCRAPER).totals.rejected;
    format!("{innocent} innocent requests rejected")
}

fn write() -> LessonContent {
    let trials = [
        ("One bucket for all", "global"),
        ("One for each address", "ip"),
        ("One for each user", "user"),
    ]
    .map(|(label, key)| Trial::new(label, scenario(key)).judged(verdict));
    let [global, address, user] = &trials;
    let before = vec![
        say!(
            "With many clients, a limiter needs to know whose bucket to use. It looks at one thing \
             about a request, its _key_, such as the network address that it came from. All who have \
             the same value share a bucket, drawn as one green bar, or as its tokens where it is the only one."
        ),
        say!(
            "Here every bucket gains {rate} and holds {burst}. With one bucket for everybody, tokens go to whoever asks most often: the \
             scraper takes {taken} of the {passed} that there are, and *{home}* of \
             the requests from people at home are rejected.",
            rate = global.quota(0).rate,
            burst = global.quota(0).burst,
            taken = global.group(SCRAPER).succeeded,
            passed = global.passed(),
            home = global.lost(HOME),
        ),
        say!(
            "Key by address, and they get {home} through. But {pupils} pupils behind one school \
             router have one address, and so share {rate}: they get *{class}*. Key by user, and the \
             classroom gets *{freed}*, while the scraper is still held to {scraper}.",
            home = address.served(HOME),
            pupils = address.clients(CLASS).count,
            rate = address.quota(0).rate,
            class = address.served(CLASS),
            freed = user.served(CLASS),
            scraper = user.served(SCRAPER),
        ),
    ];
    let after = vec![
        say!(
            "A good key names one party, and is costly to change. Use the account or the API key \
             once it is verified. Before that you have only the address, so leave room for a crowd \
             behind it."
        ),
        say!(
            "Check which address you see. Behind a _load balancer_, which spreads requests over your servers, every connection comes from the \
             balancer, and a limit for each address is quietly one bucket for all. Take the \
             client’s address from the header that your own proxy sets, and trust no part of it \
             that the client could have written."
        ),
    ];
    let figure = Figure::new(View::Lab, "Whose requests pass", Plot::Groups, trials);
    LessonContent { before, figure, after }
}
