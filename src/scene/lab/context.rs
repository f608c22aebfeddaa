//! What every part of a scenario's picture is drawn from, and what a press on it can land on.

use super::Topology;
use super::layout::{Layout, on_road};
use crate::playback::scenario::ScenarioPlayback;
use crate::scene::{Area, Point};
use crate::sim::{Run, SimulationReport};

pub(super) struct DrawContext<'a> {
    pub playback: &'a ScenarioPlayback,
    pub run: &'a Run,
    /// Of the run so far. It may be a few frames old.
    pub report: &'a SimulationReport,
    pub topology: &'a Topology,
    pub layout: Layout,
}

impl DrawContext<'_> {
    /// The line of the road between two cards, on the screen.
    pub fn road(&self, from: Area, to: Area) -> Vec<Point> {
        let point = |step| self.layout.turn(on_road(from, to, f64::from(step) / 16.0));
        (0..=16).map(point).collect()
    }
}

/// What a press on the picture can land on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PressTarget {
    Request(u64),
    Node(usize),
    Store,
}

impl PressTarget {
    pub fn id(self) -> u64 {
        match self {
            Self::Store => 0,
            Self::Node(node) => 2 * node as u64 + 1,
            Self::Request(request) => 2 * request,
        }
    }

    /// Requests are numbered from 1, which leaves 0 to the store.
    pub fn of(id: u64) -> Self {
        match (id / 2, id % 2) {
            (0, 0) => Self::Store,
            (request, 0) => Self::Request(request),
            (node, _) => Self::Node(node as usize),
        }
    }
}
