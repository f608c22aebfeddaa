//! The Guide: lessons that run their own scenarios, and are written from what happened.

pub mod exercise;
mod lessons;
mod plot;
pub mod prose;
pub mod questions;
mod settings;
mod trial;

pub use lessons::LESSONS;
pub use plot::{Bound, Plot, TimeSeries};
use prose::Block;
pub use trial::Trial;

pub struct Lesson {
    /// Its address is `#/guide/SLUG`.
    pub slug: &'static str,
    /// Its name in the table of contents.
    pub topic: &'static str,
    pub question: &'static str,
    pub write: fn() -> LessonContent,
}

pub struct LessonContent {
    pub before: Vec<Block>,
    pub figure: Figure,
    pub after: Vec<Block>,
}

/// A few runs to choose from. The chosen one plays, and all are plotted on one scale.
pub struct Figure {
    pub view: View,
    /// Seconds of the run in each real second.
    pub speed: u32,
    /// What the plots show.
    pub caption: String,
    pub plot: Plot,
    pub trials: Vec<Trial>,
}

/// How a trial is shown while it plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Its one bucket, as the gate page draws it.
    Gate,
    /// The same, beside the latest response of each kind.
    Responses,
    /// Its clients, limits and nodes, as the Lab draws them.
    Lab,
}

impl Figure {
    pub fn new<const N: usize>(view: View, caption: &str, plot: Plot, trials: [Trial; N]) -> Self {
        Self { view, speed: 1, caption: caption.into(), plot, trials: trials.into() }
    }
}
