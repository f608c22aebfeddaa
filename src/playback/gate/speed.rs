//! The playback speed at which a limit can be seen to run out and recover.

use crate::limiter::Span;

/// Seconds, up to a week.
const ROUND: [u64; 17] =
    [2, 5, 10, 15, 30, 60, 120, 240, 600, 900, 1800, 3600, 7200, 21_600, 43_200, 86_400, 604_800];
/// More requests than this in a second of real time would not be played at that speed.
const MOST_REQUESTS: u64 = 500_000;

/// Times real time, for a limit that takes `recovery` to be whole again and so many `requests` at once.
pub(super) fn auto_speed(recovery: Span, requests: u64) -> u64 {
    let seconds = recovery.clamped() / Span::SECOND.clamped();
    if seconds <= 24 {
        return 1;
    }
    // The opening traffic comes at four times the limit's rate.
    let least = seconds.div_ceil(15).min(seconds * MOST_REQUESTS / 4 / requests.max(1));
    match ROUND.into_iter().find(|&round| round >= least) {
        _ if least <= 1 => 1,
        Some(round) => round,
        None => least.next_multiple_of(604_800),
    }
}
