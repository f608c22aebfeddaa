//! How the limits that one request meets decide together, wherever their state is kept.

use super::{HeaderForm, Policy, Response, Route, Standing};
use crate::limiter::{Amount, Span, Verdict};

/// The buckets that one request meets at one moment, each found by its limit's number. The
/// methods are those of [`Rule`](crate::limiter::Rule).
pub trait Accounts {
    fn check(&mut self, limit: usize) -> Verdict;
    /// Only called after [`check`](Self::check) let the request pass.
    fn charge(&mut self, limit: usize);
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
        }
        verdict
    }
}

/// What a whole policy says about a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ruling {
    pub verdict: Verdict,
    /// The first limit to refuse it, or the one that delays it longest.
    pub by: Option<usize>,
    /// For a request that passed, the first dry-run limit that would have refused it.
    pub would_reject: Option<usize>,
}

impl Ruling {
    pub const ACCEPTED: Self = Self { verdict: Verdict::Accepted, by: None, would_reject: None };
}

/// The figures in a response, and the limit that they are of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub limit: usize,
    pub standing: Standing,
    /// The time until more than what remains can be spent; zero if the allowance is whole.
    pub more_after: Span,
}

impl Policy {
    /// All or nothing: every limit is charged, or none is if an enforced one refuses.
    #[inline(always)]
    pub(crate) fn settle(&self, route: Route, accounts: &mut impl Accounts) -> Ruling {
        let mut ruling = Ruling::ACCEPTED;
        let mut passes = |limit: usize, verdict: Verdict| {
            if !verdict.passes() || verdict.delay() > ruling.verdict.delay() {
                (ruling.verdict, ruling.by) = (verdict, Some(limit));
            }
            verdict.passes()
        };
        let enforced = |limit: usize| self.limits()[limit].enforce;
        // No limit is left to refuse after the route's last, so that one is charged at once.
        let mut own = route.limits();
        let last = own.next_back();
        let earlier = (0..self.layers().len()).chain(own);
        let mut checks = earlier.clone().filter(|&limit| enforced(limit));
        if !checks.all(|limit| passes(limit, accounts.check(limit)))
            || last.is_some_and(|limit| enforced(limit) && !passes(limit, accounts.admit(limit)))
        {
            return ruling;
        }
        earlier.chain(last.filter(|&limit| !enforced(limit))).for_each(|limit| {
            if enforced(limit) {
                accounts.charge(limit);
            } else if !accounts.admit(limit).passes() {
                ruling.would_reject.get_or_insert(limit);
            }
        });
        ruling
    }

    /// The answer to a request that was just settled, unless it met no limit. A dry-run limit
    /// answers only where no other does.
    pub(crate) fn explain(
        &self,
        route: Route,
        cost: u64,
        ruling: &Ruling,
        accounts: &impl Accounts,
    ) -> Option<Answer> {
        let enforced = |limit: usize| self.limits()[limit].enforce;
        let refused = !ruling.verdict.passes();
        let (remaining, limit) = if refused {
            ruling.by.map(|limit| (accounts.available(limit).whole(), limit))?
        } else {
            let rank = |limit| (!enforced(limit), (accounts.available(limit).whole(), limit));
            self.chain(route).map(rank).min()?.1
        };
        let retry_after = if refused { self.longest_wait(route, cost, accounts) } else { None };
        let standing = Standing {
            refused,
            capacity: accounts.capacity(limit),
            remaining,
            full_after: accounts.full_after(limit),
            retry_after,
        };
        let more_after = retry_after.or_else(|| accounts.retry_after(limit, remaining + 1));
        Some(Answer { limit, standing, more_after: more_after.unwrap_or_default() })
    }

    /// The least wait after which every enforced limit lets `cost` pass, unless one never will.
    pub(crate) fn longest_wait(
        &self,
        route: Route,
        cost: u64,
        accounts: &impl Accounts,
    ) -> Option<Span> {
        let mut enforced = self.chain(route).filter(|&limit| self.limits()[limit].enforce);
        enforced.try_fold(Span::ZERO, |longest, limit| {
            Some(longest.max(accounts.retry_after(limit, cost)?))
        })
    }

    /// The whole HTTP response that carries `answer`.
    pub fn response(&self, answer: Option<&Answer>, form: HeaderForm) -> Response {
        let Some(Answer { limit, standing, more_after }) = answer else {
            return Response::bare(200);
        };
        let limit = &self.limits()[*limit];
        let headers = match form {
            HeaderForm::XRateLimit => standing.headers(limit.reply.header.as_deref()),
            HeaderForm::Ietf => standing.ietf_headers(&limit.name, limit.period(), *more_after),
        };
        limit.reply.response(standing, headers)
    }
}
