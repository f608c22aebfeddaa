//! Many regular expressions, tried against a text in a few passes.

use std::sync::OnceLock;

use super::Expression;
use super::matcher::Matcher;

/// So many share a pass. With more, the states of one automaton outgrow their cache.
const TOGETHER: usize = 50;

#[derive(Clone, Debug, Default)]
pub(crate) struct ExpressionSet {
    members: Vec<Expression>,
    /// Made at first use. Members that are too large to share one are tried in turn.
    sets: OnceLock<Vec<Option<Matcher>>>,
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
        let may_match = move |set: &Matcher| set.matches(text);
        let likely =
            sets.iter().enumerate().filter(move |(_, set)| set.as_ref().is_none_or(may_match));
        likely
            .flat_map(|(set, _)| set * TOGETHER..self.members.len().min((set + 1) * TOGETHER))
            .filter(move |&place| self.members[place].matches(text))
    }
}

fn joined(members: &[Expression]) -> Option<Matcher> {
    Matcher::new(&Vec::from_iter(members.iter().map(|member| &*member.parsed)), 2 << 20)
}
