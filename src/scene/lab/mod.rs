//! The Lab's pictures: a scenario as it plays, its charts, and a race between two nodes.

mod cards;
mod cast;
pub mod charts;
mod cluster;
mod context;
mod flow;
mod layout;
pub mod race;
mod requests;
pub mod words;

pub use cast::Cast;
pub use context::Target;
pub use flow::draw;
pub use layout::Room;
