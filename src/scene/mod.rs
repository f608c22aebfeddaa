//! A moment of a run as shapes, hit regions and a text summary.

pub mod chart;
pub mod gate;
pub mod gauge;
pub mod lab;
mod picture;
pub mod replay;
pub mod strip;
pub mod timeline;
pub mod words;

pub use picture::{
    Anchor, Area, Colour, Geometry, Hit, Label, Layer, Picture, Point, Shape, Tone, at, scatter,
};
