//! ASP.NET Core's limiters, with the effect of any number of ticks worked out at once.

use crate::limiter::{Amount, Gauge, Rate, Rule, Span, Time, TimestampLog, Verdict};

/// It ticks from the first request for any key.
#[derive(Clone, Copy, Default)]
pub(super) struct Timer(Option<u64>);

impl Timer {
    pub const TICK: u64 = 100_000_000;
    /// A tick drops the keys that have been full for longer than this.
    const IDLE: Span = Span::from_seconds(10);

    fn start(&mut self, now: Time) {
        self.0.get_or_insert(now.0 % Self::TICK);
    }

    /// The first tick at `time` or later.
    fn next(self, time: Time) -> Time {
        time + Span(((self.0.unwrap_or(0) + Self::TICK - time.0 % Self::TICK) % Self::TICK).into())
    }

    /// When a key is dropped that has been full since the tick `full`.
    fn drops(self, full: Time) -> Time {
        full + Self::IDLE + Span(Self::TICK.into())
    }
}

/// A window of segments. The fixed window has one.
#[derive(Clone)]
pub(super) struct TickingSegments {
    pub timer: Timer,
    pub limit: u64,
    pub segments: u64,
    pub length: Span,
}

#[derive(Clone, Default)]
pub(super) struct SegmentCounts {
    /// When the first segment ends.
    turn: Time,
    dropped: Time,
    /// Its times are the numbers of segments.
    taken: TimestampLog,
}

impl TickingSegments {
    /// The length of each segment after the first.
    fn pitch(&self) -> u64 {
        self.length.clamped().max(1).next_multiple_of(Timer::TICK)
    }

    fn segment(&self, state: &SegmentCounts, now: Time) -> Time {
        Time(now.0.checked_sub(state.turn.0).map_or(0, |since| since / self.pitch() + 1))
    }

    /// When the permits of a segment come back.
    fn back_at(&self, state: &SegmentCounts, segment: Time) -> Time {
        state.turn + Span((segment.0 + self.segments - 1).saturating_mul(self.pitch()).into())
    }

    fn used(&self, state: &SegmentCounts, now: Time) -> u64 {
        state.taken.within(self.segment(state, now), Span(self.segments.into()))
    }
}

impl Rule for TickingSegments {
    type State = SegmentCounts;

    fn fresh(&self) -> SegmentCounts {
        SegmentCounts::default()
    }

    fn capacity(&self) -> u64 {
        self.limit
    }

    fn start(&mut self, now: Time) {
        self.timer.start(now);
    }

    /// A refusal starts the timer too.
    fn records_refusals(&self) -> bool {
        true
    }

    fn check(&self, state: &SegmentCounts, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(state.taken.held() + cost <= self.limit || self.used(state, now) + cost <= self.limit)
    }

    fn charge(&self, state: &mut SegmentCounts, now: Time, cost: u64) {
        if now >= state.dropped {
            state.taken.forget_beyond(0, Time::NEVER, Span::ZERO);
            state.turn = self.timer.next(now + self.length.max(Span(1)));
        }
        let segment = self.segment(state, now);
        state.taken.forget_beyond(self.limit - cost, segment, Span(self.segments.into()));
        state.taken.push(segment, cost);
        state.dropped = self.timer.drops(self.back_at(state, segment));
    }

    fn available(&self, state: &SegmentCounts, now: Time) -> Amount {
        Amount::left(self.limit, self.used(state, now))
    }

    fn is_fresh(&self, state: &SegmentCounts, now: Time) -> bool {
        now >= state.dropped
    }

    fn gauge(&self, state: &SegmentCounts, now: Time) -> Gauge {
        let (used, limit) = (self.used(state, now), self.limit);
        let window = self.segments as f64 * self.pitch() as f64 / 1e9;
        let age = |segment| (1.0 - (self.back_at(state, segment).seconds() - now.seconds()) / window).max(0.0);
        if self.segments > 1 {
            return Gauge::Timestamps { ages: state.taken.sample(&age), used, limit };
        }
        let elapsed = if now < state.dropped { age(self.segment(state, now)) } else { 0.0 };
        Gauge::Windows { previous: None, current: used, limit, elapsed }
    }

    fn bytes(state: &SegmentCounts) -> usize {
        size_of::<SegmentCounts>() + state.taken.stamps() * TimestampLog::ENTRY_BYTES
    }
}

#[derive(Clone)]
pub(super) struct TickingBucket {
    pub timer: Timer,
    pub rate: Rate,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub(super) struct TickedLevel {
    drops: i128,
    /// The last tick that added any. One that finds the bucket full doesn't count.
    refilled: Time,
    /// The first tick after the last request.
    next: Time,
}

impl TickingBucket {
    /// The state after every tick up to `now`, unless one of them has dropped it.
    #[inline]
    fn live(&self, state: &TickedLevel, now: Time) -> Option<TickedLevel> {
        if now < state.next {
            return Some(*state);
        }
        let (full, last) = (self.rate.drops(self.size), Time(now.0 - (now.0 - state.next.0) % Timer::TICK));
        let (drops, next) = (state.drops + self.rate.drops_in(last.since(state.refilled)), last + Span(Timer::TICK.into()));
        if drops < full {
            return Some(TickedLevel { drops, refilled: last, next });
        }
        let filled = self.timer.next(state.refilled + self.rate.time_for_drops(full - state.drops)).max(state.next);
        (state.drops < full && now < self.timer.drops(filled)).then_some(TickedLevel { drops: full, refilled: filled, next })
    }

    #[inline]
    fn level(&self, state: &TickedLevel, now: Time) -> i128 {
        self.live(state, now).map_or(self.rate.drops(self.size), |state| state.drops)
    }
}

impl Rule for TickingBucket {
    type State = TickedLevel;

    fn fresh(&self) -> TickedLevel {
        TickedLevel { drops: self.rate.drops(self.size), refilled: Time::ZERO, next: Time::ZERO }
    }

    fn capacity(&self) -> u64 {
        self.size
    }

    fn start(&mut self, now: Time) {
        self.timer.start(now);
    }

    /// A refusal starts the timer too.
    fn records_refusals(&self) -> bool {
        true
    }

    #[inline]
    fn check(&self, state: &TickedLevel, now: Time, cost: u64) -> Verdict {
        Verdict::pass_if(self.rate.drops(cost) <= self.level(state, now))
    }

    #[inline]
    fn charge(&self, state: &mut TickedLevel, now: Time, cost: u64) {
        let new = || TickedLevel { refilled: now, next: self.timer.next(now + Span(1)), ..self.fresh() };
        *state = self.live(state, now).unwrap_or_else(new);
        state.drops -= self.rate.drops(cost);
    }

    fn available(&self, state: &TickedLevel, now: Time) -> Amount {
        self.rate.amount(self.level(state, now))
    }

    fn is_fresh(&self, state: &TickedLevel, now: Time) -> bool {
        self.live(state, now).is_none()
    }
}
