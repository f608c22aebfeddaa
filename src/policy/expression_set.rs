//! Many regular expressions, tried against a text in a few passes.

use std::sync::OnceLock;

use regex::bytes::{RegexSet, RegexSetBuilder};

use super::Expression;

/// So many share a pass. With more, the states of one automaton outgrow their cache.
const TOGETHER: usize = 50;

#[derive(Clone, Debug, Default)]
pub(crate) struct ExpressionSet {
    members: Vec<Expression>,
    /// Made at first use. Members that are too large to share one are tried in turn.
    sets: OnceLock<Vec<Option<RegexSet>>>,
}

impl PartialEq for ExpressionSet {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
    }
}

impl ExpressionSet {
    pub fn push(&mut self, expression: Expression) {
        self.members.push(expression);
        self.sets.take();
    }

    pub fn members(&self) -> &[Expression] {
        &self.members
    }

    /// The places of those that match, in order.
    pub fn matching(&self, text: &str) -> impl Iterator<Item = usize> {
        let sets = self.sets.get_or_init(|| self.members.chunks(TOGETHER).map(joined).collect());
        let may_match = move |set: &RegexSet| set.is_match(text.as_bytes());
        let likely =
            sets.iter().enumerate().filter(move |(_, set)| set.as_ref().is_none_or(may_match));
        likely
            .flat_map(|(set, _)| set * TOGETHER..self.members.len().min((set + 1) * TOGETHER))
            .filter(move |&place| self.members[place].matches(text))
    }
}

fn joined(members: &[Expression]) -> Option<RegexSet> {
    let sources = members
        .iter()
        .map(|it| format!("{}{}", if it.ignores_case { "(?i)" } else { "" }, it.source()));
    RegexSetBuilder::new(sources).unicode(false).size_limit(1 << 20).build().ok()
}
