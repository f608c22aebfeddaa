//! The table of a limit's fields, which YAML, addresses, attributes, controls and the limit in words
//! all come from.

use std::sync::Arc;

use super::{Key, Limit};
use crate::limiter::number::{MAX_COUNT, parse_flag, parse_whole};
use crate::limiter::{
    ALGORITHMS, Algorithm, Family, Invalid, Rate, Settings, Span, WindowStart, concurrency,
    fixed_window, token_bucket,
};

/// A zone's name goes into exported configuration as it is.
pub(crate) fn check_zone(name: &str) -> Result<(), Invalid> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
    match (1..=200).contains(&name.len()) && name.bytes().all(is_plain) {
        true => Ok(()),
        false => Err(Invalid::value(
            name,
            "is not a zone's name; use letters, digits, _ and -, like uploads",
        )),
    }
}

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
    pub(super) read: fn(&str, &mut Limit, &mut Settings) -> Result<(), Invalid>,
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
            check_zone(text)?;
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
