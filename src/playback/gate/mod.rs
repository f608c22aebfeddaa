//! The run behind the gate and the comparison: one stream of requests through every algorithm.

mod dots;
mod exercises;
mod history;
mod lane;
mod overview;
mod panels;
mod placed;
mod plan;
mod playback;
mod run;
mod setup;
mod source;
mod spec;
mod speed;
mod state;

pub use dots::{Dot, DotSampler};
pub use exercises::{EXERCISES, Exercise};
pub use history::COUNTABLE;
pub use lane::Lane;
pub use overview::{Overview, OverviewLane};
pub use panels::{PANELS, Panel};
pub use placed::PlacedRequests;
pub use plan::{MOST_IN_PLAN, MeteredLimit, PublishedSpec, choose_plan, plan_names};
pub use playback::{GatePlayback, GatePlayer};
pub use run::{GateRun, TimelineSample};
pub use setup::GateSetup;
pub use source::{Arrival, Recording};
pub use spec::{GateSpec, ParsedSpec};
pub use state::{Explanation, GateInput, GateState};
