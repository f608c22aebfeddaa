//! A real limiter's options, as they are written and as they are read.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::limiter::number::{MAX_COUNT, decimal, parse_flag, parse_whole};
use crate::limiter::{Invalid, Rate, Span, choose};
use crate::policy::check_zone;

/// One option, under its product's own name.
pub struct LimiterOption {
    pub name: &'static str,
    /// Several, for a list.
    pub kinds: &'static [OptionKind],
    /// The text of its default, or empty if it has none.
    pub default: &'static str,
}

pub(super) const fn option(
    name: &'static str,
    kinds: &'static [OptionKind],
    default: &'static str,
) -> LimiterOption {
    LimiterOption { name, kinds, default }
}

impl LimiterOption {
    /// Whether its value is one of a few words.
    pub fn is_choice(&self) -> bool {
        matches!(self.kinds, [OptionKind::Flag | OptionKind::Choice(_)])
    }

    /// How a list is typed.
    pub fn example(&self) -> &'static str {
        if self.kinds.len() > 2 { "like 5, 10s, 20" } else { "like 100, 15m" }
    }
}

/// What a value may be. A length of time may always have a unit.
#[derive(Clone, Copy)]
pub enum OptionKind {
    Count,
    Millis,
    Seconds,
    /// It is written with its unit. Without one, it is in these.
    Duration(Span),
    /// With the function that writes it as the product does.
    Rate(fn(Rate) -> String),
    Flag,
    Choice(&'static [&'static str]),
    Name,
}

pub(super) const MILLI: Span = Span::from_millis(1);
pub(super) const DURATION: OptionKind = OptionKind::Duration(Span::SECOND);

#[derive(Clone)]
enum Value {
    /// Nanoseconds, for a length of time.
    Number(u64),
    Rate(Rate),
    Word(String),
}

impl OptionKind {
    /// The value, and its text as the product writes it.
    fn read(self, text: &str) -> Result<(Value, String), Invalid> {
        let number = |number: u64, text: String| Ok((Value::Number(number), text));
        let span = |unit: Span| {
            let is_bare = unit == MILLI && text.ends_with(|last: char| last.is_ascii_digit());
            if is_bare { format!("{text}ms").parse() } else { text.parse::<Span>() }
        };
        match self {
            Self::Count => {
                parse_whole(text, 0, MAX_COUNT).and_then(|count| number(count, count.to_string()))
            }
            Self::Millis | Self::Seconds => {
                let unit = if matches!(self, Self::Millis) { MILLI } else { Span::SECOND };
                match product(text, unit).unwrap_or_else(|| span(unit))? {
                    span if span.0 % MILLI.0 == 0 => number(span.clamped(), in_units(span, unit)),
                    _ => Err(Invalid::value(text, "is finer than a millisecond")),
                }
            }
            Self::Duration(unit) => {
                span(unit).and_then(|span| number(span.clamped(), with_unit(span)))
            }
            Self::Rate(write) => {
                Rate::read(text, true).map(|rate| (Value::Rate(rate), write(rate)))
            }
            Self::Flag => parse_flag(text).and_then(|flag| number(flag.into(), flag.to_string())),
            Self::Choice(words) => {
                choose(text, words, |word| word).map(|word| (Value::Word(word.into()), word.into()))
            }
            Self::Name => check_zone(text).map(|()| (Value::Word(text.into()), text.into())),
        }
    }
}

/// A length of time that is written as code writes it: `15 * 60 * 1000`.
fn product(text: &str, unit: Span) -> Option<Result<Span, Invalid>> {
    let times =
        |so_far: Span, factor| match so_far.0 * u128::from(parse_whole(factor, 0, MAX_COUNT)?) {
            nanos if nanos <= Span::LONGEST.0 => Ok(Span(nanos)),
            _ => Err(Invalid::value(text, "is too long a time")),
        };
    text.contains('*').then(|| text.split('*').try_fold(unit, times))
}

/// A bare number.
pub(super) fn in_units(span: Span, unit: Span) -> String {
    decimal(span.0, unit.0, 9).replace(',', "")
}

/// In the units that Go, HAProxy, Spring and Upstash have in common.
pub(super) fn with_unit(span: Span) -> String {
    let units =
        [(3_600_000_000_000, "h"), (60_000_000_000, "m"), (Span::SECOND.0, "s"), (MILLI.0, "ms")];
    let suits = |&(unit, _): &(u128, &str)| {
        span.0.is_multiple_of(unit) && (span.0 > 0 || unit == Span::SECOND.0)
    };
    let (unit, name) = units.into_iter().find(suits).unwrap_or((1, "ns"));
    in_units(span, Span(unit)) + name
}

/// The text of each option that is given. A list has commas and spaces between its items.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OptionTexts(pub Vec<(&'static str, String)>);

impl OptionTexts {
    /// An option's text.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| *own == name).map(|(_, text)| text.as_str())
    }

    /// Gives an option, or leaves it out.
    pub fn set(&mut self, name: &'static str, text: Option<String>) {
        let place = self.0.iter().position(|(own, _)| *own == name).unwrap_or(self.0.len());
        self.0.retain(|(own, _)| *own != name);
        if let Some(text) = text {
            self.0.insert(place, (name, text));
        }
    }

    pub(super) fn and(mut self, name: &'static str, text: impl Into<Option<String>>) -> Self {
        self.set(name, text.into());
        self
    }

    pub(super) fn count(self, name: &'static str, count: u64) -> Self {
        self.and(name, count.to_string())
    }

    pub(super) fn span(self, name: &'static str, span: Span) -> Self {
        self.and(name, with_unit(span))
    }

    /// "windowMs: 900000, limit: 100".
    pub fn in_words(&self) -> String {
        let said = |(name, text): &(&str, String)| match text.contains(", ") {
            true => format!("{name}: [{text}]"),
            false => format!("{name}: {text}"),
        };
        Vec::from_iter(self.0.iter().map(said)).join(", ")
    }
}

/// A limiter's options, read. A getter's name may have a dot and an item's place after it.
pub struct OptionValues {
    /// Those that were given, as the product writes them.
    pub given: OptionTexts,
    options: &'static [LimiterOption],
    /// By option, each item's value and text. It is empty for one with no value and no default.
    items: Vec<Vec<(Value, String)>>,
    /// A bit for each option that the rule has asked for.
    asked: AtomicU32,
}

impl Clone for OptionValues {
    fn clone(&self) -> Self {
        let asked = self.asked.load(Relaxed).into();
        Self { given: self.given.clone(), options: self.options, items: self.items.clone(), asked }
    }
}

impl OptionValues {
    pub(super) fn read(
        options: &'static [LimiterOption],
        texts: &OptionTexts,
    ) -> Result<Self, Invalid> {
        let (mut given, mut all) = (OptionTexts::default(), Vec::new());
        for option in options {
            let written = texts.get(option.name);
            let mut items = Vec::new();
            if let Some(text) = written.or(Some(option.default).filter(|text| !text.is_empty())) {
                let parts = match option.kinds.len() {
                    1 => vec![text],
                    _ => text.trim_matches(['[', ']', ' ']).split(',').collect(),
                };
                if parts.len() != option.kinds.len() {
                    let problem = format!("is not a list of {} values", option.kinds.len());
                    return Err(Invalid::value(text, &problem).of(option.name));
                }
                for (kind, part) in option.kinds.iter().zip(parts) {
                    let part = part.trim_matches([' ', '"', '\'']);
                    items.push(kind.read(part).map_err(|fault| fault.of(option.name))?);
                }
            }
            given.set(option.name, written.map(|_| joined(&items)));
            all.push(items);
        }
        Ok(Self { given, options, items: all, asked: 0.into() })
    }

    /// The place of an option, and that of its item.
    fn places(&self, name: &str) -> (usize, usize) {
        let (name, item) = name
            .split_once('.')
            .map_or((name, 0), |(name, item)| (name, item.as_bytes()[0] - b'0'));
        (
            self.options.iter().position(|option| option.name == name).unwrap_or(usize::MAX),
            item.into(),
        )
    }

    fn value(&self, name: &str) -> Result<&Value, Invalid> {
        let (option, item) = self.places(name);
        self.asked.fetch_or(1 << option, Relaxed);
        self.items[option]
            .get(item)
            .map(|item| &item.0)
            .ok_or_else(|| self.fault(name, "is missing"))
    }

    pub(super) fn fault(&self, name: &str, problem: &str) -> Invalid {
        Invalid::new(problem).of(self.options[self.places(name).0].name)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.given.get(name).is_some()
    }

    /// A count that may be zero.
    pub(super) fn number(&self, name: &str) -> Result<u64, Invalid> {
        Ok(if let Value::Number(number) = *self.value(name)? { number } else { 0 })
    }

    pub(super) fn count(&self, name: &str) -> Result<u64, Invalid> {
        Some(self.number(name)?)
            .filter(|&count| count > 0)
            .ok_or_else(|| self.fault(name, "must be above 0"))
    }

    /// A length of time that may be zero.
    pub(super) fn wait(&self, name: &str) -> Result<Span, Invalid> {
        self.number(name).map(|nanos| Span(nanos.into()))
    }

    pub(super) fn span(&self, name: &str) -> Result<Span, Invalid> {
        self.count(name).map(|nanos| Span(nanos.into()))
    }

    /// A length of time that must be a whole number of a unit, which has this name.
    pub(super) fn whole(&self, name: &str, unit: Span, units: &str) -> Result<Span, Invalid> {
        Some(self.span(name)?)
            .filter(|span| span.0 % unit.0 == 0)
            .ok_or_else(|| self.fault(name, &format!("must be whole {units}")))
    }

    pub(super) fn flag(&self, name: &str) -> Result<bool, Invalid> {
        Ok(self.number(name)? > 0)
    }

    pub(super) fn rate(&self, name: &str) -> Result<Rate, Invalid> {
        Ok(if let Value::Rate(rate) = *self.value(name)? { rate } else { Rate::FASTEST })
    }

    pub(super) fn word(&self, name: &str) -> Result<&str, Invalid> {
        Ok(if let Value::Word(word) = self.value(name)? { word } else { "" })
    }

    /// Whether the option bears on the rule, as the others are set.
    pub fn is_used(&self, name: &str) -> bool {
        self.asked.load(Relaxed) >> self.places(name).0 & 1 == 1
    }

    /// The text of the value that is in force, or none.
    pub fn shown(&self, name: &str) -> String {
        let (option, item) = self.places(name);
        let items = &self.items[option];
        joined(if name.contains('.') { items.get(item..=item).unwrap_or_default() } else { items })
    }
}

fn joined(items: &[(Value, String)]) -> String {
    Vec::from_iter(items.iter().map(|item| item.1.as_str())).join(", ")
}
