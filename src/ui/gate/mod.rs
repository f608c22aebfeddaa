//! The gate and the comparison, as the page and the element both show them.

mod about;
mod comparison;
mod console;
mod inspector;
mod keys;
pub mod link;
mod over_time;
mod panels;
mod placing;
mod session;
mod settings;
mod share;
mod widget;

pub use about::AlgorithmTable;
pub use comparison::Comparison;
pub use console::Console;
pub use inspector::{Inspector, Timeline};
pub use keys::listen_for_keys;
pub use panels::Panels;
pub use session::GateSession;
pub use settings::Speed;
pub use widget::{Gate, Widget, WidgetLook};
