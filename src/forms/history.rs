//! Undo and redo for a text that both keys and controls change.

use std::collections::VecDeque;

/// Older steps are forgotten past either of these.
const MOST_STEPS: usize = 500;
const MOST_BYTES: usize = 20_000_000;

/// The texts before and after the one that is shown.
#[derive(Default)]
pub struct UndoHistory {
    earlier: VecDeque<String>,
    later: Vec<String>,
    /// Who made the last step, while more of their changes still join it.
    author: Option<&'static str>,
}

impl UndoHistory {
    /// Notes that `author` changes the text from `before`.
    pub fn record(&mut self, author: &'static str, before: &str) {
        self.later.clear();
        if self.author.replace(author) != Some(author) {
            self.earlier.push_back(before.into());
        }
        while self.earlier.len() > MOST_STEPS
            || self.earlier.iter().skip(1).map(String::len).sum::<usize>() > MOST_BYTES
        {
            self.earlier.pop_front();
        }
    }

    /// Whether a change by `author` would join the last step.
    pub fn continues(&self, author: &str) -> bool {
        self.author == Some(author)
    }

    /// Makes the next change a step of its own.
    pub fn end_step(&mut self) {
        self.author = None;
    }

    /// The text to show in place of `shown`: the one before it, or else the one after.
    pub fn step(&mut self, back: bool, shown: &str) -> Option<String> {
        self.end_step();
        if back {
            self.earlier.pop_back().inspect(|_| self.later.push(shown.into()))
        } else {
            self.later.pop().inspect(|_| self.earlier.push_back(shown.into()))
        }
    }

    pub fn can_step(&self, back: bool) -> bool {
        if back { !self.earlier.is_empty() } else { !self.later.is_empty() }
    }
}
