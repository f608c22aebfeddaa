//! The gate's settings as text, as the address, the attributes and the controls hold them.

use std::ops::{Index, IndexMut};

use super::{GateSetup, PlacedRequests, PublishedSpec};
use crate::limiter::{Family, Invalid, Rate, choose};
use crate::policy::{LIMIT_FIELDS, LimitSpec};

/// The settings that are not the limit's.
const RUN_FIELDS: [&str; 6] = ["cost", "traffic", "traffic-rate", "at", "seed", "speed"];

/// The text of each setting that was given, indexed by its id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GateSpec {
    pub limit: LimitSpec,
    /// The limits of one plan. If there are any, they stand in place of `limit`.
    pub published: Vec<PublishedSpec>,
    run: [Option<String>; RUN_FIELDS.len()],
}

/// The result of reading a spec. There is always something to run.
#[derive(Clone, Debug, PartialEq)]
pub struct ParsedSpec {
    pub setup: GateSetup,
    /// The fields that `setup` was read from: those given, less the faulty ones.
    pub sound: GateSpec,
    pub faults: Vec<Invalid>,
}

impl GateSpec {
    /// Each setting's name in the address and as an attribute.
    pub fn ids() -> Vec<&'static str> {
        Self::limit_ids().chain(RUN_FIELDS).collect()
    }

    /// Those that are a limit's.
    pub fn limit_ids() -> impl Iterator<Item = &'static str> {
        LIMIT_FIELDS
            .iter()
            .filter(|field| !field.policy_only || field.id == "unit")
            .map(|field| field.id)
    }

    /// The id that `name` is a spelling of.
    pub fn id(name: &str) -> Result<&'static str, Invalid> {
        choose(name, &Self::ids(), |id| id)
    }

    /// The given fields, in order.
    pub fn given(&self) -> impl Iterator<Item = (&'static str, &str)> {
        Self::ids().into_iter().filter_map(|id| Some((id, self[id].as_deref()?)))
    }

    /// Reads the fields. A faulty one is reported, and stands at its value in `before`, or else
    /// at its default.
    pub fn read(&self, before: &Self) -> ParsedSpec {
        let (mut sound, mut faults) = (self.clone(), Vec::<Invalid>::new());
        loop {
            let fault = match GateSetup::read(&sound) {
                Ok(setup) => return ParsedSpec { setup, sound, faults },
                Err(fault) => fault,
            };
            let again = faults.iter().any(|earlier| earlier.setting == fault.setting);
            match fault.setting.filter(|id| sound.given().any(|(given, _)| given == *id)) {
                Some(id) => sound[id] = before[id].clone().filter(|_| !again),
                None if !sound.published.is_empty() => {
                    sound.published = if again { Vec::new() } else { before.published.clone() }
                }
                None if sound.limit.real.is_some() && !again => sound.limit = before.limit.clone(),
                // The fault is in a default that follows from other fields.
                None => sound = Self::default(),
            }
            if !again {
                faults.push(fault);
            }
        }
    }

    /// Makes a `change` to these fields, which `running` was read from. If that is faulty, what is
    /// running stays just as it is.
    pub fn revise(&mut self, running: &ParsedSpec, change: &dyn Fn(&mut Self)) -> ParsedSpec {
        change(self);
        let faults = self.read(&running.sound).faults;
        let mut sound = if faults.is_empty() { self.clone() } else { running.sound.clone() };
        change(&mut sound);
        match GateSetup::read(&sound) {
            Ok(setup) => ParsedSpec { setup, sound, faults },
            Err(_) => ParsedSpec { faults, ..running.clone() },
        }
    }

    /// Sets one field as a control does: whatever the other controls show stays as it is, even if
    /// it was a default that follows from this field.
    pub fn edit(&mut self, id: &str, text: Option<String>, running: &GateSetup) {
        let family = running.limit.algorithm.family;
        let followers: &[&str] = match id {
            "rate" | "burst" => &["traffic-rate", "rate", "burst"],
            "limit" | "window" if family == Family::Window => &["traffic-rate", "limit", "window"],
            "cost" => &["traffic-rate"],
            _ => &[],
        };
        if followers.len() > 1 && self.limit.written_as() != family {
            self.limit.use_pair(family, &running.limit);
            // A window that follows from a rate is seldom round.
            self["window"] = self["window"].take().map(|_| running.shown("window"));
        }
        for &follower in followers {
            self[follower].get_or_insert_with(|| running.shown(follower));
        }
        if id == "algorithm" && running.limit.quota.burst == 0 {
            // Only a queue can have no places.
            self["burst"] = Some("1".into());
        }
        self[id] = text;
        self.split_phrase(id);
    }

    /// Reads a whole limit that was typed into one control, as in "500 a minute, up to 50 at once"
    /// and "100 in each 15 min".
    fn split_phrase(&mut self, id: &str) -> Option<()> {
        let text = self[id].clone()?;
        if id == "rate" {
            let (rate, rest) = text.split_once(", ")?;
            let burst =
                rest.strip_circumfix("up to ", " at once").or(rest.strip_suffix(" may wait"))?;
            (self["rate"], self["burst"]) = (Some(rate.into()), Some(burst.into()));
        } else if id == "limit" && text.contains(['/', 'a', 'i', 'p', 'v']) {
            let rate: Rate = text.trim_prefix("about ").parse().ok()?;
            self["limit"] = Some(rate.tokens_in(rate.period()).to_string());
            self["window"] = Some(rate.period().text());
        }
        Some(())
    }

    /// Plays these requests, and no others.
    pub fn place(&mut self, requests: &PlacedRequests) {
        self["at"] = Some(requests.text()).filter(|text| !text.is_empty());
        self["traffic"] = requests.0.is_empty().then(|| "none".into());
        self["traffic-rate"] = None;
    }
}

fn position(id: &str) -> Option<usize> {
    RUN_FIELDS.iter().position(|known| *known == id)
}

impl Index<&str> for GateSpec {
    type Output = Option<String>;

    fn index(&self, id: &str) -> &Option<String> {
        position(id).map_or_else(|| &self.limit[id], |index| &self.run[index])
    }
}

impl IndexMut<&str> for GateSpec {
    fn index_mut(&mut self, id: &str) -> &mut Option<String> {
        if let Some(index) = position(id) { &mut self.run[index] } else { &mut self.limit[id] }
    }
}
