//! Runs played against real time.

pub mod gate;
pub mod scenario;

use std::ops::{Deref, DerefMut};

use crate::limiter::Span;

/// A run that can be played: the gate's, or a scenario's.
pub trait Playable {
    /// Moves on by `elapsed` of real time, or as far as it gets while `has_time`. Says whether
    /// work is left for another frame.
    fn advance(&mut self, elapsed: Span, has_time: &mut dyn FnMut() -> bool) -> bool;
    /// Whether it can go no further.
    fn is_over(&self) -> bool;
    /// Goes back to time zero.
    fn reset(&mut self);
}

/// Plays and pauses a run.
pub struct Player<P> {
    playback: P,
    playing: bool,
}

impl<P: Playable> Player<P> {
    pub fn new(playback: P, playing: bool) -> Self {
        Self { playback, playing }
    }

    pub fn is_playing(&self) -> bool {
        self.playing
    }

    /// Playing a run that is over starts it again.
    pub fn set_playing(&mut self, playing: bool) {
        if playing && self.is_over() {
            self.reset();
        }
        self.playing = playing;
    }

    pub fn toggle(&mut self) {
        self.set_playing(!self.playing);
    }

    /// Starts again from zero. A paused run stays paused, unless it had played to its end.
    pub fn restart(&mut self) {
        self.playing |= self.is_over();
        self.reset();
    }

    /// Does a frame's work, and says whether another frame is needed.
    pub fn frame(&mut self, elapsed: Span, has_time: &mut dyn FnMut() -> bool) -> bool {
        let elapsed = if self.playing { elapsed } else { Span::ZERO };
        let busy = self.advance(elapsed, has_time);
        self.playing &= !self.is_over();
        self.playing || busy
    }
}

impl<P> Deref for Player<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.playback
    }
}

impl<P> DerefMut for Player<P> {
    fn deref_mut(&mut self) -> &mut P {
        &mut self.playback
    }
}
