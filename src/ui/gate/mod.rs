//! The gate and the comparison, as the page and the element both show them.

mod comparison;
mod console;
mod inspector;
pub mod link;
mod panels;
mod session;
mod settings;
mod widget;

pub use comparison::{AlgorithmTable, Comparison};
pub use console::Console;
pub use inspector::{Inspector, Timeline};
pub use panels::Panels;
pub use session::GateSession;
pub use settings::Setting;
pub use widget::{Gate, Toolbar, Widget};
