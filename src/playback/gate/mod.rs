//! The run behind the gate and the comparison: one stream of requests through every algorithm.

mod fields;
mod flow;
mod lane;
mod moment;
mod panels;
mod player;
mod run;
mod setup;
mod source;

pub use fields::{GateSpec, Reading};
pub use flow::{Dot, Flow};
pub use lane::Lane;
pub use moment::{Explanation, Input, Moment};
pub use panels::{PANELS, Panel};
pub use player::{GatePlayback, GatePlayer};
pub use run::{Run, Sample};
pub use setup::Setup;
pub use source::{Arrival, Recording};
