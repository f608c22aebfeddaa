//! Whether any of some regular expressions matches a text. It is the `regex` crate's lazy DFA
//! alone, since that crate's other engines would add a twentieth to a page's download.

use std::sync::{Arc, Mutex, PoisonError};

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{Compiler, Config, WhichCaptures};
use regex_syntax::hir::Hir;

/// Its clones share the states that have been worked out.
#[derive(Clone, Debug)]
pub(super) struct Matcher(Arc<(DFA, Mutex<Cache>)>);

impl Matcher {
    /// `None` if they would take more than `most_bytes`, which bounds its cache too.
    pub fn new(expressions: &[&Hir], most_bytes: usize) -> Option<Self> {
        let config = Config::new()
            .utf8(false)
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(most_bytes));
        let nfa = Compiler::new().configure(config).build_many_from_hir(expressions).ok()?;
        let config = DFA::config().cache_capacity(most_bytes).skip_cache_capacity_check(true);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let cache = Mutex::new(dfa.create_cache());
        Some(Self(Arc::new((dfa, cache))))
    }

    pub fn matches(&self, text: &str) -> bool {
        let (dfa, cache) = &*self.0;
        let mut cache = cache.lock().unwrap_or_else(PoisonError::into_inner);
        // It is set neither to give up nor to stop at any byte, so it can't fail.
        matches!(dfa.try_search_fwd(&mut cache, &Input::new(text).earliest(true)), Ok(Some(_)))
    }
}
