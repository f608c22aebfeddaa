//! Leptos components, the painter and the frame loop.

mod address;
pub mod app;
pub mod browser;
mod controls;
mod download;
pub mod element;
mod embed;
mod frames;
mod gate;
mod guide;
mod lab;
mod limiter_fields;
pub mod pages;
mod painter;
mod player;
mod replay;
mod sharing;
mod stage;
mod table;
mod upload;
mod worker;

use frames::{FrameStatus, Frames};
use stage::Stage;
