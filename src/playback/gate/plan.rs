//! An API's published limits: what each charges, and which of them a plan has.

use super::GateSpec;
use crate::limiter::number::{MAX_COUNT, grouped, parse_whole};
use crate::limiter::{Invalid, Rate, Span, Time};
use crate::policy::{Limit, LimitSpec};
use crate::sim::CostRange;
use crate::sim::random::Random;

/// The most plans, and the most limits in one.
pub const MOST_IN_PLAN: usize = 8;

/// One `<rate-limit>`, as its attributes have it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PublishedSpec {
    pub limit: LimitSpec,
    pub cost: Option<String>,
    /// Without one, it is in every plan.
    pub plan: Option<String>,
    pub label: Option<String>,
}

impl PublishedSpec {
    /// Asks for each attribute's text. One that is blank is left out.
    pub fn from_fn(attribute: &dyn Fn(&str) -> Option<String>) -> Self {
        let given = |id: &str| attribute(id).filter(|text| !text.trim().is_empty());
        let mut limit = LimitSpec::default();
        for id in GateSpec::limit_ids() {
            limit[id] = given(id);
        }
        Self { limit, cost: given("cost"), plan: given("plan"), label: given("label") }
    }

    /// The limit, with the `usual_cost` if it has none of its own.
    pub fn read(&self, usual_cost: Option<&String>) -> Result<MeteredLimit, Invalid> {
        let (limit, cost) =
            (self.limit.limit()?, self.cost.as_ref().or(usual_cost).map_or("1", String::as_str));
        if let Some(field) = self.limit.ineffective_field(&limit) {
            return Err(
                Invalid::new(format!("has no effect on {}", limit.algorithm.id)).of(field.id)
            );
        }
        Ok(MeteredLimit {
            limit,
            cost: read_cost(cost).map_err(|fault| fault.of("cost"))?,
            label: self.label.clone().unwrap_or_default(),
        })
    }
}

/// The plans' names, in the order in which they first come.
pub fn plan_names(all: &[PublishedSpec]) -> Vec<&str> {
    let mut names = Vec::<&str>::new();
    for name in all.iter().filter_map(|spec| spec.plan.as_deref()) {
        if !names.iter().any(|known| known.eq_ignore_ascii_case(name))
            && names.len() <= MOST_IN_PLAN
        {
            names.push(name);
        }
    }
    names
}

/// The place of the plan that is `wanted`, or else of the first, and its limits.
pub fn choose_plan(
    all: &[PublishedSpec],
    wanted: Option<&str>,
    faults: &mut Vec<Invalid>,
) -> (usize, Vec<PublishedSpec>) {
    let names = plan_names(all);
    if names.len() > MOST_IN_PLAN {
        faults
            .push(Invalid::value(names[MOST_IN_PLAN], "is above the limit of 8 plans").of("plan"));
    }
    let place = wanted
        .filter(|_| !all.is_empty())
        .map_or(Some(0), |wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)));
    if place.is_none() {
        faults.push(
            Invalid::value(wanted.unwrap_or_default(), "is not the plan of any rate-limit")
                .of("plan"),
        );
    }
    let (place, mut limits) = (place.unwrap_or(0), Vec::new());
    for spec in all
        .iter()
        .filter(|spec| spec.plan.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(names[place])))
    {
        limits.push(spec.clone());
    }
    (place, limits)
}

/// A limit that requests meet at the gate.
#[derive(Clone, Debug, PartialEq)]
pub struct MeteredLimit {
    pub limit: Limit,
    pub cost: CostRange,
    /// It may be empty.
    pub label: String,
}

/// Reads `3` or `500-4000`.
pub(super) fn read_cost(text: &str) -> Result<CostRange, Invalid> {
    let (least, most) =
        text.split_once(['-', '–']).filter(|(least, _)| !least.is_empty()).unwrap_or((text, text));
    let least = parse_whole(least, 1, MAX_COUNT)?;
    Ok(CostRange { least, most: parse_whole(most, least, MAX_COUNT)? })
}

impl MeteredLimit {
    /// The limits of the spec's plan. One with no cost has that of another in its unit.
    pub(super) fn of_plan(spec: &GateSpec) -> Result<Vec<Self>, Invalid> {
        let mut limits = Vec::new();
        for own in &spec.published {
            let number = limits.len() + 1;
            let numbered =
                |fault: Invalid| Invalid::new(format!("number {number}: {fault}")).of("rate-limit");
            let alike = spec
                .published
                .iter()
                .find(|other| other.cost.is_some() && other.limit["unit"] == own.limit["unit"]);
            let shared = alike
                .and_then(|other| other.cost.as_ref())
                .or(spec["cost"].as_ref().filter(|_| spec["unit"] == own.limit["unit"]));
            if number > MOST_IN_PLAN {
                return Err(numbered(Invalid::new("is above the limit of 8 in a plan")));
            }
            limits.push(own.read(shared).map_err(numbered)?);
        }
        Ok(limits)
    }

    /// What the request with this index costs it. Limits with the same range charge the same.
    #[inline]
    pub fn cost_of(&self, index: u64, seed: u64) -> u64 {
        if self.cost.least == self.cost.most {
            self.cost.least
        } else {
            self.cost.draw(&mut Random::new(seed, index))
        }
    }

    pub fn mean_cost(&self) -> u64 {
        self.cost.least.midpoint(self.cost.most)
    }

    /// How many requests it takes at once.
    pub(super) fn requests(&self) -> u64 {
        self.limit.quota.capacity() / self.mean_cost()
    }

    /// How long it takes to be whole again once it has refused.
    pub(super) fn recovery(&self) -> Span {
        let (mut limiter, capacity) = (self.limit.limiter(), self.limit.capacity().max(1));
        limiter.admit(Time::ZERO, capacity);
        limiter.admit(Time::ZERO, MAX_COUNT + 2);
        limiter.full_after(Time::ZERO)
    }

    /// The rate that it was published with.
    pub fn rate(&self) -> Rate {
        self.limit.rate()
    }

    /// As its owner would say it: "5,000 requests an hour", "2 requests a second, up to 40 at once".
    pub fn in_words(&self) -> String {
        let (rate, capacity) = (self.rate(), self.limit.capacity());
        let words =
            rate.in_words(Some(self.limit.unit.as_deref().unwrap_or(if rate.own_count() == 1 {
                "request"
            } else {
                "requests"
            })));
        match self.limit.algorithm.least_burst {
            0 => format!("{words}, {} may wait", grouped(capacity)),
            _ if capacity == rate.own_count() => words,
            _ => format!("{words}, up to {} at once", grouped(capacity)),
        }
    }
}
