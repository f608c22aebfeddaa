//! One limit for any number of keys, for a program that wants only that.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;
use hashbrown::HashMap;

use crate::limiter::{Amount, Quota, QuotaRule, Rule, Span, Time, Verdict};

/// The least room that a sweep leaves for new keys.
const FEW: usize = 1024;

/// A limiter for each key, of which only those that aren't full are kept.
///
/// `now` must not go backwards, and costs are from 1 to 10⁹. The default hasher is seeded at
/// random but isn't cryptographic; [`with_hasher`](Self::with_hasher) takes one that is.
///
/// ```
/// use ratelab::limiter::{Algorithm, Settings, Time, gcra::Gcra};
/// use ratelab::policy::KeyedLimiter;
///
/// let settings = Settings { rate: Some("1/s".parse()?), ..Settings::default() };
/// let mut limiter = KeyedLimiter::<String, Gcra>::new(&settings.quota(Algorithm::DEFAULT)?);
///
/// assert!(limiter.admit("192.0.2.1", Time::ZERO, 1).passes());
/// assert!(!limiter.admit("192.0.2.1", Time::ZERO, 1).passes());
/// assert!(limiter.admit("192.0.2.2", Time::ZERO, 1).passes());
/// # Ok::<(), ratelab::limiter::Invalid>(())
/// ```
#[derive(Clone)]
pub struct KeyedLimiter<K, R: Rule, S = RandomState> {
    rule: R,
    states: HashMap<K, R::State, S>,
}

impl<K: Hash + Eq, R: QuotaRule> KeyedLimiter<K, R> {
    /// A limiter that has seen no key. It panics if the quota has a `block`, which needs an
    /// [`Enforcer`](super::Enforcer).
    pub fn new(quota: &Quota) -> Self {
        Self::with_hasher(quota, RandomState::default())
    }
}

impl<K: Hash + Eq, R: QuotaRule, S: BuildHasher> KeyedLimiter<K, R, S> {
    /// The same, with a hasher of the caller's.
    pub fn with_hasher(quota: &Quota, hasher: S) -> Self {
        assert_eq!(quota.switches.block, Span::ZERO, "a KeyedLimiter can't block");
        Self { rule: R::new(quota), states: HashMap::with_hasher(hasher) }
    }

    /// Decides a request, and charges its key if it passes.
    #[inline]
    pub fn admit<Q>(&mut self, key: &Q, now: Time, cost: u64) -> Verdict
    where
        K: Borrow<Q>,
        Q: Hash + Eq + ToOwned<Owned = K> + ?Sized,
    {
        let (rule, state) = match self.states.get_mut(key) {
            Some(state) => (&self.rule, state),
            None => self.open(key.to_owned(), now),
        };
        rule.admit(state, now, cost)
    }

    #[cold]
    fn open(&mut self, key: K, now: Time) -> (&R, &mut R::State) {
        if self.states.len() == self.states.capacity() {
            self.sweep(now);
        }
        (&self.rule, self.states.entry(key).or_insert(self.rule.fresh()))
    }

    /// The tokens or places that a key has at `now`.
    pub fn available<Q: Hash + Eq + ?Sized>(&self, key: &Q, now: Time) -> Amount
    where
        K: Borrow<Q>,
    {
        self.rule.available(self.states.get(key).unwrap_or(&self.rule.fresh()), now)
    }

    /// The least wait after which this cost passes: zero if it does now, `None` if it never can.
    pub fn retry_after<Q: Hash + Eq + ?Sized>(&self, key: &Q, now: Time, cost: u64) -> Option<Span>
    where
        K: Borrow<Q>,
    {
        self.rule.retry_after(self.states.get(key).unwrap_or(&self.rule.fresh()), now, cost)
    }

    /// Drops the keys that are as good as fresh, as otherwise happens whenever the table is full.
    pub fn sweep(&mut self, now: Time) {
        self.states.retain(|_, state| !self.rule.is_fresh(state, now));
        // Room for half as many again makes sweeping cost each new key a constant.
        let room = (self.states.len() / 2).max(FEW);
        self.states.shrink_to(4 * (self.states.len() + room));
        self.states.reserve(room);
    }

    /// How many keys are kept.
    pub fn keys(&self) -> usize {
        self.states.len()
    }
}
