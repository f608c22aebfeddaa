//! The Lab's pictures: a scenario as it plays, its charts, and a race between two nodes.

mod cards;
pub mod charts;
mod cluster;
mod context;
mod flow;
mod layout;
pub mod race;
mod requests;
mod service;
mod topology;
pub mod words;

pub use context::PressTarget;
pub use flow::draw;
pub use layout::PictureSize;
pub use topology::Topology;
