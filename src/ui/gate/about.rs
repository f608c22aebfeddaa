//! What the gate page says about each algorithm.

use leptos::prelude::*;

use crate::playback::gate::PANELS;
use crate::ui::table::table;

pub(super) struct AlgorithmNotes {
    /// Its name on its tab.
    pub tab: &'static str,
    /// The ids and labels of the two settings that it reads.
    pub settings: [(&'static str, &'static str); 2],
    /// Between bars are a mark's class, a colon and its word.
    pub lede: &'static str,
    /// Its mechanism, what it keeps, the most that it passes in one window, its pros and its cons.
    glance: [&'static str; 5],
}

const WINDOW: [(&str, &str); 2] = [("limit", "Limit"), ("window", "Window")];

/// By panel.
pub(super) static NOTES: [AlgorithmNotes; PANELS.len()] = [
    AlgorithmNotes {
        tab: "Token bucket",
        settings: [("burst", "Capacity"), ("rate", "Refill rate")],
        lede: "A request that finds a |token:token| in the bucket takes it and is |accepted:accepted|. One that finds none is |rejected:rejected|.",
        glance: [
            "Tokens drip into a bucket, and each request takes one.",
            "a level and a time",
            "burst + rate × window",
            "Allows bursts, and holds the average.",
            "A whole burst reaches the service at once.",
        ],
    },
    AlgorithmNotes {
        tab: "Leaky bucket",
        settings: [("burst", "Queue size"), ("rate", "Drain rate")],
        lede: "A request that finds the queue empty is |accepted:accepted|. Others are |delayed:delayed| until their turn, or |rejected:rejected| if it is full.",
        glance: [
            "Requests join a queue that drains at a steady rate.",
            "a backlog",
            "rate × window",
            "The service sees a perfectly even flow.",
            "A burst becomes a wait, even while the service is idle.",
        ],
    },
    AlgorithmNotes {
        tab: "Fixed window",
        settings: WINDOW,
        lede: "A request that finds a free slot in this window is |accepted:accepted|. The rest are |rejected:rejected| until the next window begins.",
        glance: [
            "A counter starts again from zero at each window boundary.",
            "a count and a time",
            "2 × limit",
            "The simplest to build and to explain.",
            "Twice the limit can pass around a boundary.",
        ],
    },
    AlgorithmNotes {
        tab: "Sliding log",
        settings: WINDOW,
        lede: "Each |accepted:accepted| request leaves its time in a log. While the last window holds the limit, others are |rejected:rejected|.",
        glance: [
            "Every request's time is kept until it is one window old.",
            "a time for each request",
            "the limit",
            "Exact: no window ever holds more than the limit.",
            "Memory grows with the limit, for every client.",
        ],
    },
    AlgorithmNotes {
        tab: "Sliding counter",
        settings: WINDOW,
        lede: "This window’s count is added to a fading share of the last. A request that fits is |accepted:accepted|, and the rest are |rejected:rejected|.",
        glance: [
            "This window's count, plus a fading share of the last one's.",
            "two counts and a time",
            "about the limit",
            "Smooths the boundary with only two counters.",
            "An estimate: it assumes that the last window was evenly filled.",
        ],
    },
    AlgorithmNotes {
        tab: "GCRA",
        settings: [("burst", "Burst size"), ("rate", "Rate")],
        lede: "Each |accepted:accepted| request pushes a deadline ahead. One that would push it too far from now is |rejected:rejected|.",
        glance: [
            "Each request pushes a deadline ahead, and it may only run so far.",
            "one time",
            "burst + rate × window",
            "Decides as the token bucket does, from one stored value.",
            "Harder to explain, and it bursts just the same.",
        ],
    },
];

#[component]
pub fn AlgorithmTable() -> impl IntoView {
    let rows = PANELS.iter().zip(&NOTES).map(|(panel, notes)| {
        [panel.algorithm.title].into_iter().chain(notes.glance).map(String::from).collect()
    });
    let columns = ["Algorithm", "Mechanism", "Keeps", "Most in a window", "Pros", "Cons"];
    table("stacking", &columns, String::new(), rows.collect())
}
