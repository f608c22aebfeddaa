//! A limit on requests that have passed and not ended. Each takes one place, whatever it costs.

use super::{Algorithm, Amount, Family, Quota, Rate, Rule, Span, Time, Verdict, table_of};

/// It is not among the six, as it needs to be told when a request ends.
pub const ALGORITHM: Algorithm = Algorithm {
    id: "concurrency",
    title: "Concurrency",
    family: Family::Window,
    least_burst: 1,
    waits: false,
    allowance: "in flight",
    table: |quota| table_of(Concurrency { places: quota.limit }),
};

/// Nobody knows when a place will be free, so this is the wait that a client is told.
const TOLD_WAIT: Span = Span::SECOND;

/// Its quota. The rate is what it allows where each request `takes` so long.
pub(crate) fn quota(places: u64, takes: Span) -> Quota {
    Quota::bucket(Rate::new(places, takes).unwrap_or(Rate::FASTEST), places)
}

#[derive(Clone)]
struct Concurrency {
    places: u64,
}

impl Rule for Concurrency {
    /// The places that are taken.
    type State = u64;

    fn fresh(&self) -> u64 {
        0
    }

    fn capacity(&self) -> u64 {
        self.places
    }

    fn check(&self, taken: &u64, _: Time, _: u64) -> Verdict {
        if *taken < self.places { Verdict::Accepted } else { Verdict::Rejected }
    }

    fn charge(&self, taken: &mut u64, _: Time, _: u64) {
        *taken += 1;
    }

    fn release(&self, taken: &mut u64) {
        *taken -= 1;
    }

    fn available(&self, taken: &u64, _: Time) -> Amount {
        Amount::left(self.places, *taken)
    }

    fn retry_after(&self, taken: &u64, _: Time, _: u64) -> Option<Span> {
        Some(if *taken < self.places { Span::ZERO } else { TOLD_WAIT })
    }

    fn full_after(&self, taken: &u64, _: Time) -> Span {
        if *taken == 0 { Span::ZERO } else { TOLD_WAIT }
    }
}
