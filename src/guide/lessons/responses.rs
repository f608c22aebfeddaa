use crate::guide::prose::{Block, about, say};
use crate::guide::{Figure, Lesson, LessonContent, Plot, Trial, View};
use crate::limiter::Outcome;
use crate::policy::HeaderForm;

pub const LESSON: Lesson = Lesson {
    slug: "reading-a-429",
    topic: "Reading a 429",
    question: "What does a 429 tell a client?",
    write,
};

const ROUNDED_DOWN: &str = ", response: { body: { retry_after: 0 } }";

fn scenario(retry: &str, response: &str) -> String {
    format!(
        "rate_limiter:
  default: {{ rate: 5, burst: 10{response} }}
clients:
  - {{ name: client, traffic: steady, traffic_rate: 10, requests: 40, retry: {retry}, start: 1s }}
duration: 11s
"
    )
}

fn verdict(trial: &Trial) -> String {
    let wanted = trial.group(0).requests;
    format!("{} of {wanted} done, {} rejections", trial.passed(), trial.rejected())
}

fn write() -> LessonContent {
    let trials = [
        ("Wait as told", "retry-after", ""),
        ("Told to wait 0 s", "retry-after", ROUNDED_DOWN),
        ("Pace on the headers", "paced", ""),
    ]
    .map(|(label, retry, response)| Trial::new(label, scenario(retry, response)).judged(verdict));
    let [obedient, misled, paced] = &trials;
    let refusal = obedient.samples(Outcome::Rejected).next().expect("the client is too fast");
    let [usual, draft] =
        [HeaderForm::XRateLimit, HeaderForm::Ietf].map(|form| obedient.run.response(refusal, form));
    let status = refusal.detail.answer.expect("a limit refused it").status;
    let before = vec![
        say!(
            "A web server rejects a request with the status `{status} Too Many Requests`, which means \
             “not yet”. A _header_, a labelled line of the response, can say how long to wait: \
             `Retry-After`. This client has {wanted} requests to make, at {pace}, against a limit of {rate}. By waiting as it \
             is told, it gets *{done}* done, at the cost of {rejected} rejections.",
            status = usual.status,
            pace = obedient.clients(0).rate,
            rate = obedient.quota(0).rate,
            wanted = obedient.group(0).requests,
            done = obedient.passed(),
            rejected = obedient.rejected(),
        ),
        say!(
            "The header holds a date or whole seconds, so a server must round up. The first true \
             wait here is {wait}. Round that down to zero, and the same obedient client comes \
             straight back, is rejected *{rejected} times*, and gives up on {lost} requests.",
            wait = status.retry_after.unwrap_or_default(),
            rejected = misled.rejected(),
            lost = misled.group(0).gave_up,
        ),
    ];
    let draft = draft.headers.iter().filter(|(name, _)| name.starts_with("RateLimit"));
    let after = vec![
        say!(
            "Better still is not to be rejected. Every response here has `X-RateLimit-Limit`, the \
             size of the bucket, `X-RateLimit-Remaining`, what is left in it, and \
             `X-RateLimit-Reset`, the seconds until it is full. A client that slows down as \
             Remaining falls does all {done} in {took} with *{rejected} rejections*.",
            done = paced.passed(),
            took = about(paced.serving_time()),
            rejected = paced.rejected(),
        ),
        say!(
            "Those three are a custom, not a standard: some servers send Reset as a Unix time. A \
             draft for a standard proposes two fields in their place, with the quota `q` for a window `w`, \
             and the `r` that remain for the next `t` seconds. Where `Retry-After` is sent too, it \
             takes precedence."
        ),
        Block::Code(draft.map(|(name, value)| format!("{name}: {value}\n")).collect()),
        say!(
            "Don’t count on any of it from a server that you don’t know. `Retry-After` is \
             optional. nginx sends none, and its status is 503 unless you set `limit_req_status`."
        ),
    ];
    let figure = Figure::new(View::Responses, "Attempts so far", Plot::TOTALS, trials);
    LessonContent { before, figure, after }
}
