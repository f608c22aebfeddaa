//! The bindings behind `web/ratelab-engine.js`.

mod arguments;
mod decide;

use std::cell::RefCell;
use std::rc::Rc;

use ratelab::jobs::{JobContext, Step, Steps};
use ratelab::replay::Log;
use wasm_bindgen::prelude::*;

use crate::arguments::{Blob, error};

/// Chromium takes milliseconds to start on a piece of a file, and Node copies a piece whole.
const PIECE_BYTES: usize = 30 << 20;

/// Starts jobs, and keeps the log that one of them opens.
#[wasm_bindgen]
#[derive(Default)]
pub struct Engine(Rc<RefCell<Option<Rc<Log>>>>);

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// `request` is a `JobRequest`, and `options` are those of the call that made it.
    pub fn start(
        &self,
        request: JsValue,
        files: &JsValue,
        options: &JsValue,
    ) -> Result<RunningJob, JsValue> {
        arguments::check_options(options)?;
        let (request, files) = (arguments::request(request)?, arguments::blobs(files)?);
        let sizes = files.iter().map(|file| (file.name().unwrap_or_default(), file.size() as u64));
        let context = JobContext { files: sizes.collect(), log: self.0.clone() };
        let pieces = files.iter().flat_map(|file| {
            let starts = (0..file.size() as u64).step_by(PIECE_BYTES).map(|start| start as f64);
            starts.map(|start| file.slice(start, start + PIECE_BYTES as f64))
        });
        let steps = request.start(&context).map_err(error)?;
        Ok(RunningJob {
            steps,
            pieces: Vec::from_iter(pieces).into_iter(),
            progress: 0.0,
            done: false,
        })
    }

    /// Frees the log.
    pub fn close(&self) {
        self.0.take();
    }
}

/// Between its steps, the loader reads files, reports progress and looks for a cancellation.
#[wasm_bindgen]
pub struct RunningJob {
    steps: Steps<String>,
    pieces: std::vec::IntoIter<Blob>,
    #[wasm_bindgen(readonly)]
    pub progress: f64,
    #[wasm_bindgen(readonly)]
    pub done: bool,
}

#[wasm_bindgen]
impl RunningJob {
    /// The next part of a file that the job must be fed.
    #[wasm_bindgen(unchecked_return_type = "Blob | undefined")]
    pub fn next_piece(&mut self) -> Option<Blob> {
        self.pieces.next()
    }

    /// Returns JSON: the result if the job is now done, and otherwise any items that were found.
    pub fn step(&mut self, bytes: &[u8]) -> Result<Option<String>, JsValue> {
        let json;
        (self.progress, self.done, json) = match (self.steps)(bytes).map_err(error)? {
            Step::Working(progress) => (progress, false, None),
            Step::Found(progress, items) => (progress, false, Some(items)),
            Step::Done(result) => (1.0, true, Some(result)),
        };
        Ok(json)
    }
}

fn main() {}
