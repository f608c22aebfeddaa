//! What the pages' controls show and change, apart from the browser.

mod embed;
mod history;
mod limit_text;
pub mod offers;
mod quick_limit;
pub mod range;
pub mod scenario;

pub use embed::{EmbedForm, STARTS};
pub use history::UndoHistory;
pub use limit_text::with_setting;
pub use quick_limit::QuickLimit;

use crate::limiter::Invalid;
use crate::limiter::number::parse_thousandths;
use crate::policy::InputKind;
use crate::policy::real::{LIMITERS, LimiterOption, OptionKind};
use crate::replay::Goal;
use crate::sim::traffic::Pattern;

/// A choice between all the values of a keyword, with a label for each.
fn menu<T, const N: usize>(all: [T; N], id: fn(T) -> &'static str, labels: [&str; N]) -> InputKind {
    InputKind::choice(&Vec::from_iter(all.map(id).into_iter().zip(labels)))
}

pub fn traffic_menu() -> InputKind {
    let labels =
        ["None", "Steady", "Random", "Bursts", "Ramp", "Page loads", "Window edge", "Mixed"];
    menu(Pattern::ALL, Pattern::id, labels)
}

/// The id and the title of each real limiter, after `none`.
pub fn limiter_menu() -> Vec<(String, String)> {
    let real = LIMITERS.iter().map(|limiter| (limiter.id, limiter.title));
    [("none", "Textbook")]
        .into_iter()
        .chain(real)
        .map(|(id, title)| (id.into(), title.into()))
        .collect()
}

/// How a control takes a real limiter's option.
pub fn option_input(option: &LimiterOption) -> InputKind {
    let choice = |words: &[&str]| {
        InputKind::Choice(words.iter().map(|&word| (word.into(), word.into())).collect())
    };
    match option.kinds {
        [OptionKind::Flag] => choice(&["false", "true"]),
        [OptionKind::Choice(words)] => choice(words),
        _ => InputKind::Text,
    }
}

/// A goal of one kind, with a share that was typed as a percentage.
pub fn read_goal(kind: fn(f64) -> Goal, percent: &str) -> Result<Goal, Invalid> {
    let thousandths = parse_thousandths(percent.trim().trim_end_matches('%'), 0, 100_000);
    Ok(kind(thousandths.map_err(|fault| fault.of("share"))? as f64 / 1e5))
}
