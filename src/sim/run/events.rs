//! What can happen in a run, and how a request can end.

/// At one instant, events go in this order: what is under way goes before a new request.
#[derive(Clone, Copy)]
pub(super) enum EventKind {
    /// The service finishes the call with this number.
    WorkDone,
    /// It would finish one that only a cluster's ideal limiter passed.
    IdealWorkDone,
    /// The call with this number reaches the service, after a limit has delayed it.
    Arrival,
    /// Its client gives up on it before then.
    Timeout,
    /// Its client gives up on it after that.
    TimeoutInService,
    /// A message of the pending request with this number arrives.
    Message,
    /// The retry with this number is due.
    Retry,
    /// This client's own bucket may let a retry go.
    Release,
    /// This client wants to send.
    Send,
    /// This member of a pool starts its next request.
    Start,
    /// What this client has wanted to send is counted.
    Count,
}

/// How a request ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Succeeded,
    GaveUp,
    /// Its client's own copy of the bucket can never pass it.
    NeverSent,
}

impl EventKind {
    pub const ALL: [Self; 11] = [
        Self::WorkDone,
        Self::IdealWorkDone,
        Self::Arrival,
        Self::Timeout,
        Self::TimeoutInService,
        Self::Message,
        Self::Retry,
        Self::Release,
        Self::Send,
        Self::Start,
        Self::Count,
    ];
    /// An event is its kind above a number of so many bits, which leaves room for 64 kinds.
    pub const NUMBER_BITS: u32 = 26;

    #[inline]
    pub fn of(self, number: usize) -> u32 {
        (self as u32) << Self::NUMBER_BITS | number as u32
    }
}
