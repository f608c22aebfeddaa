//! When requests are sent.

use super::random::Random;
use crate::limiter::{Rate, Span, Time, keywords};

keywords! {
    /// How a client spaces its requests.
    Pattern {
        None = "none",
        /// Evenly spaced, the first at once.
        Steady = "steady",
        Poisson = "poisson",
        /// Four seconds' worth, and at least five requests, in the first quarter of each period.
        Bursts = "bursts",
        /// From nothing up to twice the mean rate.
        Ramp = "ramp",
        /// Clumps of 20 to 30.
        PageLoad = "page-load",
        /// A burst on each side of a window boundary.
        WindowEdge = "window-edge",
        /// An even trickle, with a burst of twice as many requests in each period.
        Mixed = "mixed",
    }
}

/// How long a ramp takes in a run that has no end.
const RAMP: Span = Span::from_seconds(20);
/// A ramp counts requests in this many parts, so that a sender can start between two.
const RAMP_PARTS: u64 = 1 << 20;
const PAGE_ASSETS: u64 = 25;

/// A pattern at a mean rate. Any number of clients can follow one, each with its own [`Sender`].
#[derive(Clone, Debug, PartialEq)]
pub struct Traffic(Shape);

/// Lengths are in nanoseconds.
#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Silent,
    Even {
        gap: u64,
    },
    Poisson {
        mean_gap: f64,
    },
    /// `size` requests `gap` apart in every `period`. With `edge`, they straddle a multiple of it.
    Clumps {
        size: u64,
        gap: u64,
        period: u64,
        edge: Option<u64>,
    },
    /// Every `period`: `lead` requests `calm` apart, `size` that are `gap` apart, and more calm ones, up to `total`.
    Mixed {
        total: u64,
        lead: u64,
        size: u64,
        calm: u64,
        gap: u64,
        period: u64,
    },
    Ramp {
        per_ramp: f64,
        length: f64,
    },
    Pages {
        mean_gap: u64,
    },
}

/// One client's place in its traffic.
#[derive(Clone, Debug)]
pub struct Sender {
    /// When its next request is sent: [`Time::NEVER`] if there is none.
    pub next: Time,
    /// The start of the current clump or ramp.
    base: Time,
    /// Progress since `base`, in the shape's own unit.
    step: u64,
    random: Random,
}

impl Traffic {
    /// `window` places the edge for [`Pattern::WindowEdge`]; `duration` is the run's, if it ends.
    pub fn new(pattern: Pattern, rate: Rate, window: Span, duration: Option<Span>) -> Self {
        let (nanos, tokens) = (rate.drops_per_token(), rate.drops_per_nano());
        Self(match pattern {
            Pattern::None => Shape::Silent,
            // A gap that is a nanosecond short is refused by a limit of the very same rate.
            Pattern::Steady => Shape::Even { gap: nanos.div_ceil(tokens) },
            Pattern::Poisson => Shape::Poisson { mean_gap: nanos as f64 / tokens as f64 },
            Pattern::Bursts => {
                return Self::bursts(rate, rate.tokens_in(Span::from_seconds(4)).whole().max(5));
            }
            Pattern::Mixed => {
                return Self::mixed(rate, rate.tokens_in(Span::from_millis(3334)).whole().max(6));
            }
            Pattern::Ramp => {
                let length = duration.unwrap_or(RAMP).clamped() as f64;
                Shape::Ramp { per_ramp: length * tokens as f64 / nanos as f64, length }
            }
            Pattern::PageLoad => Shape::Pages { mean_gap: nanos / tokens },
            Pattern::WindowEdge => {
                let side = rate.tokens_in(window).whole().max(1);
                let windows = ((rate.time_for(2 * side).0 + window.0 / 2) / window.0).max(2);
                let gap = burst_gap(side, window.clamped() / 8);
                let period = Span(windows * window.0).clamped();
                Shape::Clumps { size: 2 * side, gap, period, edge: Some(window.clamped()) }
            }
        })
    }

    /// Bursts of `size` requests, spaced to make a mean of `rate`.
    pub(crate) fn bursts(rate: Rate, size: u64) -> Self {
        let period = rate.time_for(size).clamped();
        Self(Shape::Clumps { size, gap: burst_gap(size, period / 4), period, edge: None })
    }

    /// Bursts of `size` requests with half as many between them, spaced to make a mean of `rate`.
    pub(crate) fn mixed(rate: Rate, size: u64) -> Self {
        /// The first burst comes by then, and so straddles the end of a window of 2 s.
        const OPENING: u64 = 1_600_000_000;
        let period = rate.time_for(size + size / 2).clamped();
        let gap = burst_gap(size, period / 5);
        let calm = (period - size * gap) / (size / 2);
        Self(Shape::Mixed {
            total: size + size / 2,
            lead: (OPENING / calm).min(size / 5).max(1),
            size,
            calm,
            gap,
            period,
        })
    }

    /// The same for a slow limit of half that size, which is to be seen to drain and then to fill: the
    /// burst takes a quarter of each period, and few requests come between.
    pub(crate) fn drain_and_rest(rate: Rate, size: u64) -> Self {
        let total = size + size.div_ceil(8);
        let period = rate.time_for(total).clamped();
        let gap = period / 4 / size;
        Self(Shape::Mixed {
            total,
            lead: size / 160,
            size,
            calm: (period - size * gap) / (total - size),
            gap,
            period,
        })
    }

    /// The same for each of `members` senders, who leave equal gaps between them too.
    #[must_use]
    pub(crate) fn among(mut self, members: u64) -> Self {
        // No limit is as fast as senders who are closer than this, and rounding would slow them.
        if let Shape::Even { gap } = &mut self.0
            && *gap / members >= Rate::FASTEST.time_for(1).clamped()
        {
            *gap = gap.div_ceil(members).saturating_mul(members);
        }
        self
    }

    /// The sender numbered `member`, of `members` who are staggered evenly.
    pub(crate) fn member(&self, start: Time, member: u64, members: u64, random: Random) -> Sender {
        let share = |cycle: u64| u128::from(cycle) * u128::from(member) / u128::from(members);
        let cycle = match self.0 {
            Shape::Even { gap } | Shape::Clumps { gap, edge: Some(_), .. } => gap,
            Shape::Clumps { period, .. } | Shape::Mixed { period, .. } => period,
            Shape::Pages { mean_gap } => mean_gap.saturating_mul(PAGE_ASSETS),
            Shape::Silent | Shape::Poisson { .. } | Shape::Ramp { .. } => 0,
        };
        let mut sender = self.sender(start, Span(share(cycle)), random);
        // A ramp that started late would lose its busiest part to the run's end.
        if let Shape::Ramp { per_ramp, length } = self.0 {
            sender.climb(share(RAMP_PARTS) as u64, per_ramp, length);
        }
        sender
    }

    /// A sender that starts at `start`, later by `lead`.
    pub fn sender(&self, start: Time, lead: Span, random: Random) -> Sender {
        let mut first = start;
        if let Shape::Clumps { size, gap, edge: Some(window), .. } = self.0 {
            let before = size / 2 * gap;
            let boundary =
                start.0.saturating_add(before).div_ceil(window).max(1).saturating_mul(window);
            first = Time(boundary - before);
        }
        first = first + lead;
        let mut sender = Sender { next: first, base: first, step: 0, random };
        match self.0 {
            Shape::Silent => sender.next = Time::NEVER,
            Shape::Poisson { .. } => self.advance(&mut sender),
            Shape::Pages { mean_gap } => sender.open_page(mean_gap),
            _ => {}
        }
        sender
    }

    /// Moves `sender` on to its next request.
    #[inline]
    pub fn advance(&self, sender: &mut Sender) {
        let later = |time: Time, nanos: u64| Time(time.0.saturating_add(nanos));
        match self.0 {
            Shape::Silent => {}
            Shape::Even { gap } => sender.next = later(sender.next, gap),
            Shape::Poisson { mean_gap } => {
                sender.next =
                    later(sender.next, (sender.random.exponential() * mean_gap + 0.5) as u64);
            }
            Shape::Clumps { size, gap, period, .. } => {
                sender.step += 1;
                if sender.step == size {
                    (sender.base, sender.step) = (later(sender.base, period), 0);
                }
                sender.next = later(sender.base, sender.step * gap);
            }
            Shape::Mixed { total, lead, size, calm, gap, period } => {
                sender.step += 1;
                if sender.step == total {
                    (sender.base, sender.step) = (later(sender.base, period), 0);
                }
                let in_burst = sender.step.saturating_sub(lead).min(size);
                sender.next = later(sender.base, (sender.step - in_burst) * calm + in_burst * gap);
            }
            Shape::Ramp { per_ramp, length } => sender.climb(RAMP_PARTS, per_ramp, length),
            Shape::Pages { mean_gap } => {
                sender.step -= 1;
                if sender.step == 0 {
                    sender.open_page(mean_gap);
                } else {
                    sender.next = later(sender.next, (mean_gap / 4).min(12_000_000));
                }
            }
        }
    }
}

/// The gap that fits `size` requests into `room`. A burst is over in three seconds, unless that
/// would take more than a thousand requests a second.
fn burst_gap(size: u64, room: u64) -> u64 {
    (room / size).min((3_000_000_000 / size).max(1_000_000))
}

impl Sender {
    /// Moves up a ramp by so many [`RAMP_PARTS`] of a request.
    fn climb(&mut self, parts: u64, per_ramp: f64, length: f64) {
        self.step += parts;
        let ramps = self.step as f64 / RAMP_PARTS as f64 / per_ramp;
        let whole = ramps.floor();
        let since = ((whole + (ramps - whole).sqrt()) * length) as u64;
        self.next = Time(self.base.0.saturating_add(since));
    }

    /// Starts the page that is due, and draws when the one after it is.
    fn open_page(&mut self, mean_gap: u64) {
        self.next = self.base;
        self.step = PAGE_ASSETS - 5 + self.random.below(11);
        let mean_pause = mean_gap.saturating_mul(self.step);
        self.base = self.base
            + Span(u128::from(mean_pause / 2) + u128::from(self.random.below(mean_pause)));
    }
}
