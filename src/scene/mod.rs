//! A moment of a run as shapes, hit regions and a text summary.

pub mod chart;
pub mod gate;
pub mod gauge;
mod grid;
pub mod lab;
pub mod meter;
pub mod overview;
mod picture;
pub mod pseudocode;
pub mod replay;
pub mod slides;
pub mod svg;
pub mod timeline;
pub mod words;

use grid::Grid;
pub use picture::{
    Anchor, Area, Colour, Geometry, Hit, Label, Layer, Picture, Point, Shape, Tone, at, scatter,
};
