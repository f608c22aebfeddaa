//! The run behind the gate and the comparison: one stream of requests through every algorithm.

mod dots;
mod lane;
mod panels;
mod playback;
mod run;
mod setup;
mod source;
mod spec;
mod state;

pub use dots::{Dot, DotSampler};
pub use lane::Lane;
pub use panels::{PANELS, Panel};
pub use playback::{GatePlayback, GatePlayer};
pub use run::{GateRun, TimelineSample};
pub use setup::GateSetup;
pub use source::{Arrival, Recording};
pub use spec::{GateSpec, ParsedSpec};
pub use state::{Explanation, GateInput, GateState};
