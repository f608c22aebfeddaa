//! The Lab page, and the parts of it that other pages use.

mod chart;
mod document;
pub mod drafts;
mod editor;
mod exports;
mod figure;
mod files;
mod import;
mod inspector;
pub mod link;
mod page;
mod races;
mod range;
mod results;
mod session;
mod settings;
mod tables;
mod undo;
mod yaml_area;

pub use exports::Exports;
pub use figure::Flow;
pub use import::{ConfigImport, ImportNotes};
pub use page::LabPage;
pub use session::LabSession;
pub use tables::limits_in_words;
pub use undo::UndoButtons;
pub use yaml_area::YamlArea;
