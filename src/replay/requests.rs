//! A log's requests as a policy sees them. Routes and conditions are resolved once for each kind of
//! request, and not for each request.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;

use super::Log;
use super::interner::number;
use crate::limiter::Invalid;
use crate::policy::{Policy, RequestFacts, RequestField, Route};

/// So many kinds of request are numbered without a look-up.
const FEW_KINDS: usize = 1 << 20;

pub(super) struct Requests {
    log: Rc<Log>,
    policy: Rc<Policy>,
    /// Each route that some request takes, and how many do.
    pub routes: Vec<(Route, u64)>,
    /// By request, its place in `routes`. Empty where the policy treats all alike.
    places: Vec<u32>,
    /// By the policy's units, the place of that unit's costs in the log.
    units: Vec<usize>,
    /// Whether the policy has a concurrency limit.
    pub limits_concurrency: bool,
}

/// Each request's kind, such that the policy treats those of one kind alike, and a bound on the kinds.
fn kinds(log: &Log, policy: &Policy) -> (Vec<u32>, usize) {
    let (mut kinds, mut count) = (Vec::new(), 1);
    for field in RequestField::ALL.into_iter().filter(|&field| policy.asks(field)) {
        let (classify, mut known) = (policy.classifier(field), HashMap::default());
        let class = |(name, id)| {
            number(
                &mut known,
                if field == RequestField::Method { vec![id] } else { classify(name) },
            )
        };
        // The last class is that of a request without the field.
        let mut classes = Vec::from_iter(log.names(field).iter().zip(0..).map(class));
        let (size, values) = (known.len() + 1, log.values(field));
        classes.push(known.len() as u32);
        kinds.resize(log.entries.len(), 0);
        let classed = kinds
            .iter_mut()
            .enumerate()
            .map(|(index, kind)| (kind, classes[(values(index) as usize).min(classes.len() - 1)]));
        if size <= FEW_KINDS / count {
            classed.for_each(|(kind, class)| *kind = *kind * size as u32 + class);
            count *= size;
        } else {
            let mut pairs = HashMap::default();
            classed.for_each(|(kind, class)| *kind = number(&mut pairs, (*kind, class)));
            count = pairs.len();
        }
    }
    (kinds, count)
}

impl Requests {
    /// Fails if the policy needs a field that the log lacks.
    pub fn new(log: Rc<Log>, policy: Rc<Policy>) -> Result<Self, Invalid> {
        log.check_policy(&policy)?;
        let (mut places, count) = kinds(&log, &policy);
        let (mut routes, mut numbers, mut by_kind) =
            (Vec::new(), BTreeMap::new(), vec![None; count]);
        for (index, place) in places.iter_mut().enumerate() {
            *place = *by_kind[*place as usize].get_or_insert_with(|| {
                let route = policy.resolve(RequestFacts::from_fn(|field| log.value(field, index)));
                *numbers.entry(route).or_insert_with(|| {
                    routes.push((route, 0));
                    routes.len() as u32 - 1
                })
            });
            routes[*place as usize].1 += 1;
        }
        if places.is_empty() {
            routes.push((policy.default_route(), log.summary.requests));
        }
        let met = policy.requests_by_limit(routes.iter().copied());
        let place_of = |unit: &std::sync::Arc<str>| {
            let counting = || {
                policy
                    .limits()
                    .iter()
                    .zip(&met)
                    .find(|(limit, met)| limit.unit.as_ref() == Some(unit) && **met > 0)
            };
            match (log.units.iter().position(|(own, _)| **own == **unit), counting()) {
                (None, Some((limit, _))) => Err(Invalid::value(
                    &limit.name,
                    &format!(
                        "counts {unit}, but the log has no cost in {unit}. Choose the fields that hold it"
                    ),
                )),
                (place, _) => Ok(place.unwrap_or(usize::MAX)),
            }
        };
        let units = policy.units().iter().map(place_of).collect::<Result<_, _>>()?;
        Ok(Self {
            limits_concurrency: policy.concurrency_limit().is_some(),
            log,
            policy,
            routes,
            places,
            units,
        })
    }

    /// A request's place in [`routes`](Self::routes).
    #[inline(always)]
    pub fn place(&self, index: usize) -> usize {
        self.places.get(index).map_or(0, |&place| place as usize)
    }

    /// Each request's cost in a unit of the policy, or its plain cost. Where they end, it is 1.
    #[inline(always)]
    pub fn costs(&self, unit: Option<usize>) -> &[u32] {
        unit.map_or(&self.log.costs, |unit| {
            self.log.units.get(self.units[unit]).map_or(&[], |(_, costs)| costs)
        })
    }

    #[inline(always)]
    pub fn cost(&self, unit: Option<usize>, index: usize) -> u64 {
        self.costs(unit).get(index).map_or(1, |&cost| cost.into())
    }

    /// A cost of 0, as for a response of no bytes, takes nothing and so needs nothing.
    #[inline(always)]
    pub fn route(&self, index: usize) -> Route {
        let route = self.routes[self.place(index)].0;
        if self.cost(None, index) > 0
            && (0..self.units.len()).all(|unit| self.cost(Some(unit), index) > 0)
        {
            return route;
        }
        self.policy.skipping(route, |limit| self.cost(self.policy.unit_of(limit), index) == 0)
    }
}
