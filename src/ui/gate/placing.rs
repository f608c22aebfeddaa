//! The requests of the view over time: which one is chosen, and how they are placed and moved.

use std::rc::Rc;

use leptos::prelude::*;

use super::GateSession;
use crate::limiter::{Outcome, Time};
use crate::playback::gate::{Explanation, GateSetup, Overview, Panel, PlacedRequests};
use crate::sim::traffic::Pattern;
use crate::ui::Frames;

#[derive(Clone, Copy)]
pub(super) struct RequestEditor {
    pub session: GateSession,
    /// Woken whenever the picture or the choice has changed.
    pub frames: Frames,
    state: StoredValue<EditorState, LocalStorage>,
}

#[derive(Default)]
struct EditorState {
    overview: Option<Rc<Overview>>,
    request: Option<usize>,
    lane: Option<usize>,
    /// While a request is dragged, where the axis ends, which must not change under it.
    held_end: Option<Time>,
}

impl RequestEditor {
    pub fn new(session: GateSession) -> Self {
        Self {
            session,
            frames: Frames::resting(),
            state: StoredValue::new_local(EditorState::default()),
        }
    }

    /// The picture's data, worked out again if the settings have changed.
    pub fn overview(self) -> Rc<Overview> {
        let reading = &self.session.settings.read_untracked().reading;
        let mut spec = reading.sound.clone();
        // Among other traffic, what was sent minutes into a run would only stretch the axis.
        if reading.setup.pattern == Pattern::None {
            spec = self.session.peek(|player| player.with_sent(spec));
        }
        let state = &mut *self.state.write_value();
        if let Some(known) = state.overview.as_ref().filter(|known| *known.state.setup.spec == spec)
        {
            return known.clone();
        }
        let setup = GateSetup::read(&spec).unwrap_or_else(|_| reading.setup.clone());
        let overview = Rc::new(Overview::new(&setup, state.held_end.unwrap_or_default()));
        state.request = None;
        self.frames.wake();
        state.overview.insert(overview).clone()
    }

    /// The number of the chosen request, and the panel whose pseudocode is shown. Until one is
    /// chosen, they are the first request that some algorithms reject and others don't, and the gate's algorithm.
    pub fn chosen(self) -> Option<(usize, usize)> {
        let requests = &self.overview().requests;
        let disputed = |reasons: &Vec<Explanation>| {
            let refused = reasons.iter().filter(|it| it.decision.outcome == Outcome::Rejected);
            !refused.count().is_multiple_of(reasons.len())
        };
        let EditorState { request, lane, .. } = *self.state.read_value();
        let request = request.or_else(|| requests.iter().position(disputed)).unwrap_or(0);
        let lane =
            lane.unwrap_or_else(|| Panel::place(self.overview().state.setup.limit.algorithm));
        Some((request.min(requests.len().checked_sub(1)?), lane))
    }

    pub fn chosen_time(self) -> Option<Time> {
        self.chosen().map(|(request, _)| self.overview().requests[request][0].arrival.at)
    }

    pub fn choose(self, request: usize, lane: Option<usize>) {
        let state = &mut *self.state.write_value();
        let choice = (Some(request), lane.or(state.lane));
        if choice != (state.request, state.lane) {
            (state.request, state.lane) = choice;
            self.frames.wake();
        }
    }

    pub fn set_dragging(self, dragging: bool) {
        let end = self.overview().end;
        self.state.write_value().held_end = dragging.then_some(end);
    }

    pub fn is_dragging(self) -> bool {
        self.state.read_value().held_end.is_some()
    }

    /// Takes a request away from one time, and puts one at another. Traffic from a pattern
    /// becomes a list, so that it can be changed.
    pub fn edit(self, from: Option<Time>, to: Option<Time>) {
        let (overview, chosen) = (self.overview(), self.chosen());
        let mut requests = PlacedRequests::clone(&overview.state.setup.placed);
        if overview.state.setup.pattern != Pattern::None && !overview.requests.is_empty() {
            requests.0.clear();
            overview.requests.iter().for_each(|reasons| requests.add(reasons[0].arrival.at, 1));
        }
        from.inspect(|&from| requests.remove(from));
        to.inspect(|&to| requests.add(to, 1));
        let mut fields = self.session.settings.read_untracked().reading.sound.clone();
        fields.place(&requests);
        self.session.start(fields, None);
        let placed = self.overview().requests.iter().rposition(|it| Some(it[0].arrival.at) == to);
        self.choose(placed.or(chosen.map(|(request, _)| request)).unwrap_or(0), None);
    }
}
