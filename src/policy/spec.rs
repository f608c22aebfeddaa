//! A limit as it is written. YAML, addresses, attributes, controls and the limit in words all come
//! from the one table of its fields.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::{Key, Limit, RealSpec};
use crate::limiter::number::{MAX_COUNT, parse_flag, parse_whole};
use crate::limiter::{
    ALGORITHMS, Algorithm, Family, Invalid, Quota, Rate, Settings, Span, WindowStart, concurrency,
    fixed_window, token_bucket,
};

/// One field of a limit.
pub struct LimitField {
    /// Its name in an address or as an attribute. YAML has `_` for `-`.
    pub id: &'static str,
    pub label: &'static str,
    pub input: fn() -> InputKind,
    /// What leaving it out means, for a field that is off unless it is given.
    pub placeholder: &'static str,
    /// The family whose pair of settings it belongs to. Either pair sets any algorithm.
    pub pair: Option<Family>,
    /// Whether it means something only in a policy, and not to one limiter.
    pub policy_only: bool,
    /// Whether it has an effect on an algorithm.
    pub applies: fn(&Algorithm) -> bool,
    /// The text of the value that is in force.
    pub show: fn(&Limit) -> String,
    read: fn(&str, &mut Limit, &mut Settings) -> Result<(), Invalid>,
    /// What it adds to the limit in words.
    pub(super) clause: fn(&Limit) -> String,
}

/// How a control takes a field's value.
#[derive(Clone, Debug, PartialEq)]
pub enum InputKind {
    Text,
    /// Values with commas between them.
    List,
    /// A number that can also be dragged, up to ten to this power.
    Number(u32),
    /// Each option's value and label.
    Choice(Vec<(String, String)>),
}

impl InputKind {
    /// A choice between values, each with its label.
    pub(crate) fn choice(options: &[(&str, &str)]) -> Self {
        Self::Choice(options.iter().map(|&(id, label)| (id.into(), label.into())).collect())
    }
}

/// What a row of [`LIMIT_FIELDS`] has unless it says otherwise.
const PLAIN: LimitField = LimitField {
    id: "",
    label: "",
    input: || InputKind::Text,
    placeholder: "",
    pair: None,
    policy_only: false,
    applies: |_| true,
    show: |_| String::new(),
    read: |_, _, _| Ok(()),
    clause: |_| String::new(),
};

/// Every field of a limit that is a single value, in the order in which they are written.
pub static LIMIT_FIELDS: [LimitField; 15] = [
    LimitField {
        id: "algorithm",
        label: "Algorithm",
        input: || InputKind::choice(&ALGORITHMS.map(|algorithm| (algorithm.id, algorithm.title))),
        show: |limit| limit.algorithm.id.into(),
        read: |text, limit, _| Algorithm::named(text).map(|named| limit.algorithm = named),
        ..PLAIN
    },
    LimitField {
        id: "rate",
        label: "Rate",
        input: || InputKind::Number(3),
        pair: Some(Family::Bucket),
        show: |limit| limit.quota.rate.text(),
        read: |text, limit, settings| {
            Rate::read(text, limit.unit.is_some()).map(|rate| settings.rate = Some(rate))
        },
        ..PLAIN
    },
    LimitField {
        id: "burst",
        label: "Burst",
        input: || InputKind::Number(4),
        pair: Some(Family::Bucket),
        show: |limit| limit.quota.burst.to_string(),
        read: |text, _, settings| parse_whole(text, 0, MAX_COUNT).map(|n| settings.burst = Some(n)),
        ..PLAIN
    },
    LimitField {
        id: "limit",
        label: "Limit",
        input: || InputKind::Number(3),
        pair: Some(Family::Window),
        show: |limit| limit.quota.limit.to_string(),
        read: |text, _, settings| parse_whole(text, 1, MAX_COUNT).map(|n| settings.limit = Some(n)),
        ..PLAIN
    },
    LimitField {
        id: "window",
        label: "Window",
        placeholder: "burst ÷ rate",
        pair: Some(Family::Window),
        show: |limit| limit.quota.window.text(),
        read: |text, _, settings| text.parse().map(|window| settings.window = Some(window)),
        ..PLAIN
    },
    LimitField {
        id: "max-wait",
        label: "Longest wait",
        placeholder: "no queue",
        applies: |algorithm| algorithm.waits,
        show: |limit| limit.quota.max_wait.text(),
        read: |text, _, settings| text.parse().map(|wait| settings.max_wait = Some(wait)),
        clause: |limit| match limit.quota.max_wait {
            Span::ZERO => String::new(),
            wait => format!("; a request may wait up to {wait}"),
        },
        ..PLAIN
    },
    LimitField {
        id: "window-start",
        label: "A window starts",
        input: || {
            InputKind::choice(&[("clock", "On the clock"), ("first-request", "At a first request")])
        },
        applies: |algorithm| *algorithm == fixed_window::ALGORITHM,
        show: |limit| limit.quota.switches.window_start.id().into(),
        read: |text, limit, _| text.parse().map(|start| limit.quota.switches.window_start = start),
        clause: |limit| match limit.quota.switches.window_start {
            WindowStart::Clock => String::new(),
            WindowStart::FirstRequest => ", which a first request starts".into(),
        },
        ..PLAIN
    },
    LimitField {
        id: "count-rejected",
        label: "Rejected requests",
        input: || InputKind::choice(&[("false", "Are free"), ("true", "Count too")]),
        applies: |algorithm| algorithm.family == Family::Window,
        show: |limit| limit.quota.switches.count_rejected.to_string(),
        read: |text, limit, _| {
            parse_flag(text).map(|flag| limit.quota.switches.count_rejected = flag)
        },
        clause: |limit| {
            if limit.quota.switches.count_rejected { ", counting rejected ones" } else { "" }.into()
        },
        ..PLAIN
    },
    LimitField {
        id: "refill-every",
        label: "Refill every",
        placeholder: "continuously",
        applies: |algorithm| *algorithm == token_bucket::ALGORITHM,
        show: |limit| limit.quota.switches.refill_every.text(),
        read: |text, limit, _| text.parse().map(|step| limit.quota.switches.refill_every = step),
        ..PLAIN
    },
    LimitField {
        id: "block",
        label: "Block for",
        placeholder: "no block",
        show: |limit| limit.quota.switches.block.text(),
        read: |text, limit, _| text.parse().map(|block| limit.quota.switches.block = block),
        clause: |limit| match limit.quota.switches.block {
            Span::ZERO => String::new(),
            block => format!(", blocking for {block} after a refusal"),
        },
        ..PLAIN
    },
    LimitField {
        id: "unit",
        label: "Unit",
        placeholder: PLAIN_UNIT,
        policy_only: true,
        show: |limit| limit.unit.as_deref().unwrap_or(PLAIN_UNIT).into(),
        read: |text, limit, _| read_unit(text).map(|unit| limit.unit = unit),
        ..PLAIN
    },
    LimitField {
        id: "concurrency",
        label: "In flight",
        input: || InputKind::Number(3),
        policy_only: true,
        applies: |algorithm| *algorithm == concurrency::ALGORITHM,
        show: |limit| limit.concurrency().map_or_default(|places| places.to_string()),
        read: |text, limit, _| {
            let quota = concurrency::quota(parse_whole(text, 1, MAX_COUNT)?, Span::SECOND);
            (limit.algorithm, limit.quota) = (&concurrency::ALGORITHM, quota);
            Ok(())
        },
        ..PLAIN
    },
    LimitField {
        id: "zone",
        label: "Zone",
        placeholder: "its own",
        policy_only: true,
        applies: |algorithm| *algorithm == concurrency::ALGORITHM,
        show: |limit| limit.concurrency_zone.as_deref().unwrap_or_default().into(),
        read: |text, limit, _| {
            let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
            if !text.starts_with(char::is_alphanumeric)
                || text.len() > 200
                || !text.bytes().all(is_plain)
            {
                return Err(Invalid::value(text, "is not a zone; use one word, like uploads"));
            }
            limit.concurrency_zone = Some(text.into());
            Ok(())
        },
        ..PLAIN
    },
    LimitField {
        id: "key",
        label: "Key",
        input: || InputKind::choice(&Key::ALL.map(|key| (key.id(), key.in_words()))),
        policy_only: true,
        show: |limit| limit.key.id().into(),
        read: |text, limit, _| text.parse().map(|key| limit.key = key),
        clause: |limit| format!(", {}", limit.key.in_words()),
        ..PLAIN
    },
    LimitField {
        id: "enforce",
        label: "Mode",
        input: || InputKind::choice(&[("true", "Enforce"), ("false", "Dry run")]),
        policy_only: true,
        show: |limit| limit.enforce.to_string(),
        read: |text, limit, _| parse_flag(text).map(|enforce| limit.enforce = enforce),
        clause: |limit| if limit.enforce { "" } else { " (a dry run: it refuses nothing)" }.into(),
        ..PLAIN
    },
];

/// The name of the plain cost.
pub(crate) const PLAIN_UNIT: &str = "requests";
pub(crate) const MAX_UNITS: usize = 16;

/// A unit's name in lower case, unless it is the plain cost's.
pub(crate) fn read_unit(text: &str) -> Result<Option<Arc<str>>, Invalid> {
    let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | 0x80..);
    if !(1..=40).contains(&text.len())
        || !text.bytes().all(is_letter)
        || text.as_bytes()[0].is_ascii_digit()
    {
        return Err(Invalid::value(text, "is not a unit; use one word, like tokens"));
    }
    Ok(Some(text.to_ascii_lowercase()).filter(|unit| unit != PLAIN_UNIT).map(Into::into))
}

impl LimitField {
    /// The field with this id.
    pub fn named(id: &str) -> Option<&'static Self> {
        LIMIT_FIELDS.iter().find(|field| field.id == id)
    }

    /// Its name in a scenario file.
    pub(crate) fn yaml_name(&self) -> String {
        self.id.replace('-', "_")
    }
}

/// The text of each field of a limit that was given, indexed by the field's id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LimitSpec {
    texts: [Option<String>; LIMIT_FIELDS.len()],
    pub real: Option<RealSpec>,
}

impl LimitSpec {
    /// The fields that were given, in order.
    pub fn given(&self) -> impl Iterator<Item = (&'static LimitField, &str)> {
        LIMIT_FIELDS
            .iter()
            .zip(&self.texts)
            .filter_map(|(field, text)| Some((field, text.as_deref()?)))
    }

    /// The limit, or the first fault, which names its field or its real limiter's option.
    pub fn limit(&self) -> Result<Limit, Invalid> {
        self.real.as_ref().map_or_else(|| self.textbook(), |real| (real.read)(real, self))
    }

    /// The limit without its real limiter.
    pub(super) fn textbook(&self) -> Result<Limit, Invalid> {
        let (mut limit, settings) = self.fields()?;
        if limit.concurrency().is_some() {
            return Ok(limit);
        }
        limit.quota = settings
            .quota_within(limit.algorithm, limit.unit.is_some())?
            .with(limit.quota.switches);
        Ok(limit)
    }

    /// Each field's value: those that make a quota in the settings, and the others in the limit.
    pub(super) fn fields(&self) -> Result<(Limit, Settings), Invalid> {
        let (mut limit, mut settings) = (Self::unset(), Settings::default());
        // The bound on the rate follows from it.
        limit.unit = self["unit"].as_deref().and_then(|unit| read_unit(unit).ok()?);
        for (field, text) in self.given() {
            (field.read)(text, &mut limit, &mut settings).map_err(|fault| fault.of(field.id))?;
        }
        Ok((limit, settings))
    }

    /// The first field that is given a value, but has no effect on the algorithm of `limit`, which this was read as.
    pub(crate) fn idle_field(&self, limit: &Limit) -> Option<&'static LimitField> {
        let is_idle = |field: &&LimitField| {
            !(field.applies)(limit.algorithm) && (field.show)(limit) != (field.show)(&Self::unset())
        };
        self.given().map(|(field, _)| field).find(is_idle).filter(|_| limit.real.is_none())
    }

    /// A limit in which every field that has a default is at it.
    pub(crate) fn unset() -> Limit {
        Limit::new(Algorithm::DEFAULT, Quota::bucket(Rate::FASTEST, 1))
    }

    /// The fewest fields that give `limit`, where those left out are inherited from `parent`.
    pub fn of(limit: &Limit, parent: &Self) -> Self {
        let inherited = parent.limit().unwrap_or_else(|_| Self::unset());
        let mut spec = Self::default();
        for field in LIMIT_FIELDS.iter().filter(|field| limit.heeds(field)) {
            let text = (field.show)(limit);
            spec[field.id] = (text != (field.show)(&inherited)).then_some(text);
        }
        if let Some(places) = limit.concurrency() {
            spec["concurrency"] = Some(places.to_string());
            spec["zone"] = limit.zone().map(String::from);
            return spec;
        }
        if let Some(real) = &limit.real {
            LIMIT_FIELDS
                .iter()
                .filter(|field| !field.policy_only)
                .for_each(|field| spec[field.id] = None);
            spec.real = Some(RealSpec::new(real.limiter, Some(real.values.given.clone())));
            return spec;
        }
        let forms = |limit: &Limit| (limit.quota.as_bucket(), limit.quota.as_window());
        for family in [limit.algorithm.family, Family::Window, Family::Bucket] {
            spec.use_pair(family, limit);
            if spec.inherit(parent).limit().is_ok_and(|read| forms(&read) == forms(limit)) {
                return spec;
            }
        }
        spec["window"] = Some(limit.quota.window.text());
        spec
    }

    /// The family whose pair of settings it is written with.
    pub(crate) fn written_as(&self) -> Family {
        if self["limit"].is_some() { Family::Window } else { Family::Bucket }
    }

    /// Writes `limit` with the pair of settings of `family`, and removes the other pair.
    pub(crate) fn use_pair(&mut self, family: Family, limit: &Limit) {
        for field in LIMIT_FIELDS.iter().filter(|field| field.pair.is_some()) {
            self[field.id] = (field.pair == Some(family)).then(|| (field.show)(limit));
        }
    }

    /// Takes the fields that it lacks from `parent`. Its own `limit` sets aside an inherited `rate`
    /// and `burst`, and they an inherited `limit`. Any of them and `concurrency` set each other aside.
    #[must_use]
    pub(crate) fn inherit(&self, parent: &Self) -> Self {
        let by_rate = self["rate"].is_some() || self["burst"].is_some();
        let mut spec = self.clone();
        let has_options = self.real.as_ref().is_some_and(|real| real.options.is_some());
        for (field, text) in parent.given() {
            let set_aside = (has_options && !field.policy_only)
                || field.id == "zone"
                || (field.id == "concurrency"
                    && (by_rate || self["limit"].is_some() || self.real.is_some()))
                || (self["concurrency"].is_some() && (!field.policy_only || field.id == "unit"))
                || (field.id == "limit" && by_rate)
                || (field.pair == Some(Family::Bucket) && self["limit"].is_some());
            if !set_aside {
                spec[field.id].get_or_insert_with(|| text.into());
            }
        }
        spec
    }
}

fn position(id: &str) -> usize {
    LIMIT_FIELDS.iter().position(|field| field.id == id).unwrap_or(usize::MAX)
}

/// Panics if no field has this id.
impl Index<&str> for LimitSpec {
    type Output = Option<String>;

    fn index(&self, id: &str) -> &Option<String> {
        &self.texts[position(id)]
    }
}

impl IndexMut<&str> for LimitSpec {
    fn index_mut(&mut self, id: &str) -> &mut Option<String> {
        &mut self.texts[position(id)]
    }
}
