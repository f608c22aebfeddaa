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

/// Its code is a fraction of the standard allocator's.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
