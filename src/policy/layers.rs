//! How the limits that one request meets decide together, wherever their state is kept.

use super::{HeaderForm, LimitStatus, Policy, Response, Route};
use crate::limiter::{Amount, Span, Time, Verdict};

/// The buckets that one request meets at one moment, each found by its limit's number. The
/// methods are those of [`Rule`](crate::limiter::Rule).
pub trait LimitStates {
    /// What the request costs under a limit.
    fn cost(&self, limit: usize) -> u64;
    fn check(&mut self, limit: usize) -> Verdict;
    /// Only called after [`check`](Self::check) let the request pass.
    fn charge(&mut self, limit: usize);
    /// Only called after [`check`](Self::check) refused it.
    fn refuse(&mut self, _limit: usize) {}
    fn now(&self) -> Time;
    fn capacity(&self, limit: usize) -> u64;
    fn available(&self, limit: usize) -> Amount;
    fn retry_after(&self, limit: usize, cost: u64) -> Option<Span>;
    fn full_after(&self, limit: usize) -> Span;

    /// Checks, and charges if the request passes.
    #[inline]
    fn admit(&mut self, limit: usize) -> Verdict {
        let verdict = self.check(limit);
        if verdict.passes() {
            self.charge(limit);
        } else {
            self.refuse(limit);
        }
        verdict
    }
}

/// What a whole policy says about a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PolicyDecision {
    pub verdict: Verdict,
    /// The first limit to refuse it, or the one that delays it longest.
    pub by: Option<usize>,
    /// For a request that passed, the first dry-run limit that would have refused it.
    pub would_reject: Option<usize>,
}

impl PolicyDecision {
    /// Accepted, with no limit having a say.
    pub const ACCEPTED: Self = Self { verdict: Verdict::Accepted, by: None, would_reject: None };
}

/// The figures in a response, and the limit that they are of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LimitResponse {
    pub limit: usize,
    pub status: LimitStatus,
    /// The time until more than what remains can be spent; zero if the allowance is whole.
    pub more_after: Span,
    /// When it was decided, by the clock that decided it.
    pub at: Time,
}

fn response(
    limit: usize,
    refused: bool,
    retry_after: Option<Span>,
    states: &impl LimitStates,
) -> LimitResponse {
    let (capacity, left) = (states.capacity(limit), states.available(limit));
    let remaining = left.whole();
    let status = LimitStatus {
        refused,
        capacity,
        remaining,
        left,
        full_after: states.full_after(limit),
        retry_after,
    };
    let more_after = retry_after.or_else(|| states.retry_after(limit, remaining + 1));
    LimitResponse { limit, status, more_after: more_after.unwrap_or_default(), at: states.now() }
}

impl Policy {
    /// All or nothing: every limit is charged, or none is if an enforced one refuses. Only that
    /// one hears of the refusal.
    #[inline(always)]
    pub(crate) fn decide(&self, route: &Route, states: &mut impl LimitStates) -> PolicyDecision {
        if let (0, 1, Some(limit)) = (self.layers().len(), route.limits().len(), route.limit())
            && self.limits()[limit].enforce
            && !route.skips(0)
        {
            // With one limit, nothing need branch on a verdict that can't be foreseen.
            let verdict = states.admit(limit);
            return PolicyDecision {
                verdict,
                by: (verdict != Verdict::Accepted).then_some(limit),
                would_reject: None,
            };
        }
        let mut decision = PolicyDecision::ACCEPTED;
        let mut passes = |limit: usize, verdict: Verdict| {
            if !verdict.passes() || verdict.delay() > decision.verdict.delay() {
                (decision.verdict, decision.by) = (verdict, Some(limit));
            }
            verdict.passes()
        };
        let enforced = |limit: usize| self.limits()[limit].enforce;
        // No limit is left to refuse after the route's last, so that one is charged at once.
        let mut own = route.limits();
        let last = own.next_back().filter(|_| !route.skips(self.layers().len() + own.len()));
        // A chain of the two ranges would be tested at each step, which is markedly slower.
        let (layers, count) = (self.layers().len(), self.layers().len() + own.len());
        let earlier = |step: usize| if step < layers { step } else { own.start + step - layers };
        for limit in (0..count).filter(|&step| !route.skips(step)).map(earlier) {
            if enforced(limit) && !passes(limit, states.check(limit)) {
                states.refuse(limit);
                return decision;
            }
        }
        let dry_run = match last {
            Some(limit) if enforced(limit) && !passes(limit, states.admit(limit)) => {
                return decision;
            }
            last => last.filter(|&limit| !enforced(limit)),
        };
        for limit in (0..count).filter(|&step| !route.skips(step)).map(earlier) {
            if enforced(limit) {
                states.charge(limit);
            } else if !states.admit(limit).passes() {
                decision.would_reject.get_or_insert(limit);
            }
        }
        if dry_run.is_some_and(|limit| !states.admit(limit).passes()) {
            decision.would_reject = decision.would_reject.or(dry_run);
        }
        decision
    }

    /// The answer to a request that was just settled, unless it met no limit. A dry-run limit
    /// answers only where no other does.
    pub(crate) fn explain(
        &self,
        route: Route,
        decision: &PolicyDecision,
        states: &impl LimitStates,
    ) -> Option<LimitResponse> {
        if !decision.verdict.passes() {
            return Some(response(decision.by?, true, self.longest_wait(route, states), states));
        }
        // What remains is compared in requests like this one, since units differ.
        let left = |limit| {
            (u128::from(states.available(limit).whole()) << 32) / u128::from(states.cost(limit))
        };
        let limit =
            self.chain(route).min_by_key(|&limit| (!self.limits()[limit].enforce, left(limit)))?;
        Some(response(limit, false, None, states))
    }

    /// The figures of each enforced limit that a request met.
    pub(crate) fn explain_all(
        &self,
        route: Route,
        states: &impl LimitStates,
    ) -> Vec<LimitResponse> {
        let enforced = self.chain(route).filter(|&limit| self.limits()[limit].enforce);
        enforced.map(|limit| response(limit, false, None, states)).collect()
    }

    /// The least wait after which every enforced limit lets the request pass, unless one never will.
    pub(crate) fn longest_wait(&self, route: Route, states: &impl LimitStates) -> Option<Span> {
        let mut enforced = self.chain(route).filter(|&limit| self.limits()[limit].enforce);
        enforced.try_fold(Span::ZERO, |longest, limit| {
            Some(longest.max(states.retry_after(limit, states.cost(limit))?))
        })
    }

    /// The whole HTTP response that carries `answer`.
    pub fn response(&self, answer: Option<&LimitResponse>, form: HeaderForm) -> Response {
        answer.map_or(Response::bare(200), |answer| {
            self.limits()[answer.limit].response(&answer.status, answer.at, form, answer.more_after)
        })
    }
}
