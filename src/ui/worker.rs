//! Jobs for the engine module in a worker: `web/ratelab-worker.js` is the other end.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::Array;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WorkerOptions, WorkerType};

use super::browser::{Subscription, listen};
use super::controls::live;
use crate::jobs::{Job, JobFailure, WorkerReply};

const SCRIPT: &str = "./ratelab-worker.js";
const NOT_STARTED: &str = "The engine could not be loaded. Check the connection, and try again";

type Listener = Rc<dyn Fn(WorkerReply)>;

/// Its thread starts with the first job, and ends, freeing its memory, when nothing holds it.
#[derive(Default)]
pub struct Worker {
    thread: RefCell<Option<(web_sys::Worker, [Subscription; 2])>>,
    /// Whether the thread failed, so that the next job must start another.
    broken: Cell<bool>,
    listeners: RefCell<BTreeMap<u32, Listener>>,
    jobs_started: Cell<u32>,
}

impl Worker {
    /// One that loads the engine before it is given a job.
    pub fn started() -> Rc<Self> {
        let worker = Rc::<Self>::default();
        worker.start_thread();
        worker
    }

    fn start_thread(self: &Rc<Self>) {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let Ok(thread) = web_sys::Worker::new_with_options(SCRIPT, &options) else { return };
        let handler = |name, handle: fn(&Self, MessageEvent)| {
            let this = Rc::downgrade(self);
            listen(&thread, name, move |event| {
                _ = this.upgrade().map(|it| handle(&it, event.unchecked_into()))
            })
        };
        let handlers =
            [handler("message", Self::receive), handler("error", |this, _| this.fail_all())];
        self.thread.replace(Some((thread, handlers))).inspect(|(old, _)| old.terminate());
    }

    fn post(&self, message: &Array) -> bool {
        self.thread
            .borrow()
            .as_ref()
            .is_some_and(|(thread, _)| thread.post_message(message).is_ok())
    }

    fn receive(&self, event: MessageEvent) {
        let message: Array = event.data().unchecked_into();
        let id = message.get(0).unchecked_into_f64() as u32;
        // No borrow is held while a listener runs, as it may start or cancel jobs.
        let listener = self.listeners.borrow().get(&id).cloned();
        listener
            .inspect(|listener| listener(parsed(&message.get(1).as_string().unwrap_or_default())));
    }

    fn fail_all(&self) {
        self.broken.set(true);
        for listener in self.listeners.take().into_values() {
            listener(WorkerReply::Failed(JobFailure {
                message: NOT_STARTED.into(),
                ..JobFailure::default()
            }));
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.thread.take().inspect(|(thread, _)| thread.terminate());
    }
}

fn parsed<T: serde::de::DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).expect_throw("both ends have the same types")
}

/// A job that is under way. Dropping it cancels the job.
struct Call(Rc<Worker>, u32);

impl Drop for Call {
    fn drop(&mut self) {
        let _listener = self.0.listeners.borrow_mut().remove(&self.1);
        self.0.post(&Array::of1(&self.1.into()));
    }
}

pub enum JobUpdate<T> {
    /// The next items of a list.
    Found(T),
    Done(T),
    Failed,
}

/// One job at a time, with its progress. Starting another, or leaving its owner, cancels it.
#[derive(Clone, Copy, Default)]
pub struct Task {
    call: StoredValue<Option<Call>, LocalStorage>,
    /// The share that is done, while a job is under way.
    pub progress: RwSignal<Option<f64>>,
    pub failure: RwSignal<Option<JobFailure>>,
}

impl Task {
    pub fn start<J: Job>(
        self,
        worker: &Rc<Worker>,
        job: J,
        files: &Array,
        update: impl Fn(JobUpdate<J::Output>) + 'static,
    ) {
        let listener = move |reply| match reply {
            WorkerReply::Progress(share, items) => {
                self.progress.set(Some(share));
                items.inspect(|items| update(JobUpdate::Found(parsed(items))));
            }
            WorkerReply::Done(result) => {
                self.cancel();
                update(JobUpdate::Done(parsed(&result)));
            }
            WorkerReply::Failed(failure) => {
                self.cancel();
                self.failure.set(Some(explained(failure)));
                update(JobUpdate::Failed);
            }
        };
        let id = worker.jobs_started.replace(worker.jobs_started.get() + 1);
        worker.listeners.borrow_mut().insert(id, Rc::new(listener));
        self.call.set_value(Some(Call(worker.clone(), id)));
        self.progress.set(Some(0.0));
        self.failure.set(None);
        if worker.broken.replace(false) || worker.thread.borrow().is_none() {
            worker.start_thread();
        }
        let request = serde_json::to_string(&job.into()).unwrap_throw();
        if !worker.post(&Array::of3(&id.into(), &request.into(), files)) {
            worker.fail_all();
        }
    }

    pub fn cancel(self) {
        self.call.set_value(None);
        self.progress.set(None);
        self.failure.set(None);
    }

    pub fn is_busy(self) -> bool {
        self.progress.read().is_some()
    }

    /// For `aria-busy`.
    pub fn busy_text(self) -> Signal<String> {
        live(move || self.is_busy().to_string())
    }

    /// Why the last job failed; empty if it didn't.
    pub fn fault(self) -> Signal<String> {
        live(move || self.failure.get().map_or_default(|failure| failure.message))
    }
}

/// Puts the errors that the browser raises in plain words.
fn explained(failure: JobFailure) -> JobFailure {
    // The engine checks its input, so a trap most often means that it was given no more memory.
    if failure.name != "RuntimeError" {
        return failure;
    }
    let message = format!("The engine stopped, perhaps for lack of memory ({})", failure.message);
    JobFailure { message, ..failure }
}
