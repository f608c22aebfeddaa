//! The Guide page.

mod contents;
mod figure;
mod players;
mod prose;

use leptos::prelude::*;

use super::browser::{keep, watch_visibility};
use super::controls::Alert;
use super::lab::link;
use crate::guide::questions::{AnsweredQuestion, CommonQuestion, QUESTIONS};
use crate::guide::{LESSONS, Lesson, LessonContent};
use contents::{Contents, QUESTIONS_SLUG, ReadingPosition, Section, href};
use figure::Trials;
use prose::{blocks, marked};

#[component]
pub fn GuidePage() -> impl IntoView {
    let reader = ReadingPosition::new();
    let lessons = LESSONS.iter().enumerate().map(|(index, lesson)| chapter(reader, index, lesson));
    view! {
        <div class="guide" on:click=move |event| reader.follow_again(&event)>
            <div class="guide-opening">
                {reader.marker(None)}
                <h1>"Rate limiting, by experiment"</h1>
                <p>
                    "A rate limiter stands in front of a service, and makes one small decision over and over: is this request "
                    <b class="accepted">"accepted"</b>", "<b class="delayed">"delayed"</b>" or "
                    <b class="rejected">"rejected"</b>"? These lessons follow that decision from one client to "
                    "many servers on a bad day. Each figure runs, with its settings beneath it, so you can check any number."
                </p>
                <Alert message=reader.fault() />
            </div>
            <Contents reader />
            <div class="guide-lessons">
                {lessons.collect_view()}
                <Section reader index=LESSONS.len() slug=QUESTIONS_SLUG title="Did a limit surprise you?">
                    <ul class="guide-questions">{QUESTIONS.iter().map(answered).collect_view()}</ul>
                </Section>
            </div>
        </div>
    }
}

fn chapter(reader: ReadingPosition, index: usize, lesson: &'static Lesson) -> AnyView {
    let body = move || {
        let LessonContent { before, figure, after } = (lesson.write)();
        view! { {blocks(before)} <Trials figure name=lesson.topic chosen=reader.variant(index) /> {blocks(after)} }
    };
    view! { <Section reader index slug=lesson.slug title=lesson.question>{body()}</Section> }
        .into_any()
}

fn answered(asked: &CommonQuestion) -> AnyView {
    let AnsweredQuestion { question, answer, trial } = asked.answer();
    view! {
        <li>
            <h3>{question}</h3>
            <p>{marked(&answer)}</p>
            <p class="guide-links">
                <a href=link::address(&trial.text).hash()>"Run it in the Lab"</a>
                <a href=href(asked.lesson.slug)>{format!("Lesson: {}", asked.lesson.topic)}</a>
            </p>
        </li>
    }
    .into_any()
}

/// An unseen box that the style sheet places, and that says whether it is in the viewport.
fn sentinel(class: &'static str, changed: Box<dyn Fn(bool)>) -> AnyView {
    let node = NodeRef::<leptos::html::Div>::new();
    node.on_load(move |element| keep(watch_visibility(&element, changed)));
    view! { <div class=class node_ref=node></div> }.into_any()
}

/// A sentinel for its parent, and whether that has yet come near the viewport.
fn approach() -> (AnyView, Memo<bool>) {
    let near = RwSignal::new(false);
    let sentinel = sentinel("guide-reach", Box::new(move |visible| near.set(visible)));
    (sentinel, Memo::new(move |was| was == Some(&true) || near.get()))
}
