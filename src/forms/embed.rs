//! The limits that a docs author is putting together, and the tag that shows them.

use crate::limiter::{Algorithm, Family, Invalid};
use crate::playback::gate::{
    GateSetup, GateSpec, MOST_IN_PLAN, PublishedSpec, choose_plan, plan_names,
};
use crate::policy::{Limit, LimitField, LimitSpec, RealSpec};

/// Attributes in the order in which they are written.
type Attributes = Vec<(&'static str, String)>;

/// The kinds of limit to start from: a name, and an address's query.
pub const STARTS: [(&str, &str); 3] = [
    (
        "An hourly quota",
        "1.algorithm=fixed-window&1.limit=5000&1.window=1h&1.window-start=first-request",
    ),
    ("A bucket that refills", "1.rate=2/s&1.burst=40"),
    (
        "Requests and tokens, by plan",
        "1.plan=Free&1.rate=20/min&2.plan=Free&2.rate=40000/min&2.unit=tokens&2.cost=500-4000\
         &3.plan=Pro&3.rate=500/min&4.plan=Pro&4.rate=200000/min&4.unit=tokens&4.cost=500-4000",
    ),
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EmbedForm {
    /// Each limit's attributes. There is at least one.
    pub limits: Vec<Attributes>,
    /// Those of the whole element.
    pub shared: Attributes,
    /// The real limiter that the first limit only comes near.
    pub stands_for: Option<&'static str>,
}

fn limit_ids() -> impl Iterator<Item = &'static str> {
    ["plan", "label"].into_iter().chain(GateSpec::limit_ids()).chain(["cost"])
}

fn get<'a>(attributes: &'a Attributes, id: &str) -> Option<&'a str> {
    attributes.iter().find(|(own, _)| *own == id).map(|(_, text)| text.as_str())
}

fn set(attributes: &mut Attributes, id: &'static str, text: &str) {
    attributes.retain(|(own, _)| *own != id);
    attributes.extend((!text.trim().is_empty()).then(|| (id, text.into())));
    attributes.sort_by_key(|(id, _)| limit_ids().position(|known| known == *id));
}

/// Text that stays text in HTML, and in Markdown that reads braces as code.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' => "&amp;".into(),
        _ if "<>\"{}".contains(letter) || letter.is_control() => format!("&#{};", letter as u32),
        _ => String::from(letter),
    };
    text.chars().map(escape).collect()
}

fn written(attributes: &Attributes) -> String {
    attributes.iter().map(|(id, text)| format!(" {id}=\"{}\"", escaped(text))).collect()
}

impl EmbedForm {
    /// From the gate's address, or from one in which each limit's names start with its number.
    pub fn from_query(query: &[(String, String)]) -> Self {
        let (mut form, mut gate) = (Self::default(), GateSpec::default());
        for (name, text) in query {
            let numbered = name.split_once('.').and_then(|(number, id)| {
                Some((number.parse::<usize>().ok()?, limit_ids().find(|known| *known == id)?))
            });
            match (numbered, GateSpec::id(name)) {
                (Some((number @ 1..=64, id)), _) => {
                    form.limits.resize(form.limits.len().max(number), Vec::new());
                    set(&mut form.limits[number - 1], id, text);
                }
                (_, Ok(id)) if limit_ids().any(|known| known == id) => {
                    gate[id] = Some(text.clone())
                }
                (_, Ok(id)) => set(&mut form.shared, id, text),
                _ if name == "show" => set(&mut form.shared, "view", text),
                _ => {}
            }
        }
        if form.limits.is_empty() {
            gate.limit.real = RealSpec::from_query(query).ok().flatten();
            let GateSetup { limit, .. } = gate.read(&GateSpec::default()).setup;
            // The element has no real limiters, but it has the switches that come nearest.
            form.stands_for = limit
                .real
                .as_ref()
                .filter(|real| real.rule.is_some())
                .map(|real| real.limiter.title);
            let spec = LimitSpec::of(&Limit { real: None, ..limit }, &LimitSpec::default());
            form.limits.push(
                spec.given()
                    .map(|(field, text)| (field.id, text.into()))
                    .chain(gate["cost"].take().map(|cost| ("cost", cost)))
                    .collect(),
            );
        }
        form
    }

    /// One of the [`STARTS`].
    pub fn starting(query: &str) -> Self {
        Self::from_query(&Vec::from_iter(
            query
                .split('&')
                .filter_map(|pair| pair.split_once('='))
                .map(|(name, text)| (name.into(), text.into())),
        ))
    }

    pub fn query(&self) -> Vec<(String, String)> {
        let numbered = self.limits.iter().zip(1..).flat_map(|(limit, number)| {
            limit.iter().map(move |(id, text)| (format!("{number}.{id}"), text.clone()))
        });
        // `view` says how a page is shown.
        numbered
            .chain(self.shared.iter().map(|(id, text)| (id.replace("view", "show"), text.clone())))
            .collect()
    }

    /// The gate's own query for the same, if it is one limit that needs no child.
    pub fn gate_query(&self) -> Option<Vec<(String, String)>> {
        Some(
            self.lone_limit()?
                .iter()
                .chain(&self.shared)
                .map(|(id, text)| (String::from(*id), text.clone()))
                .collect(),
        )
    }

    fn lone_limit(&self) -> Option<&Attributes> {
        if let [only] = &self.limits[..] {
            get(only, "plan").or(get(only, "label")).is_none().then_some(only)
        } else {
            None
        }
    }

    pub fn view(&self) -> &str {
        get(&self.shared, "view").unwrap_or(if self.lone_limit().is_some() {
            "gate"
        } else {
            "meter"
        })
    }

    pub fn set_view(&mut self, view: &str) {
        set(&mut self.shared, "view", "");
        let own = if self.view() == view { "" } else { view };
        set(&mut self.shared, "view", own);
    }

    /// What was typed for an attribute of a limit.
    pub fn text(&self, place: usize, id: &str) -> String {
        self.limits.get(place).and_then(|limit| get(limit, id)).unwrap_or_default().into()
    }

    fn published(&self) -> Vec<PublishedSpec> {
        self.limits
            .iter()
            .map(|limit| PublishedSpec::from_fn(&|id| get(limit, id).map(String::from)))
            .collect()
    }

    /// The attributes that have a control: its pair of settings, and the switches that its algorithm reads.
    pub fn controls(&self, place: usize) -> Vec<&'static str> {
        let algorithm =
            Algorithm::named(&self.text(place, "algorithm")).unwrap_or(Algorithm::DEFAULT);
        let is_typed = |id| !self.text(place, id).is_empty();
        let by_limit =
            is_typed("limit") || (algorithm.family == Family::Window && !is_typed("rate"));
        let suits = |field: &LimitField| {
            field.pair.is_none_or(|pair| (pair == Family::Window) == by_limit)
                && (field.applies)(algorithm)
        };
        limit_ids().filter(|id| is_typed(id) || LimitField::named(id).is_none_or(suits)).collect()
    }

    /// Sets one attribute of a limit. Another algorithm takes the limit over in its own pair of settings.
    pub fn edit(&mut self, place: usize, id: &'static str, text: &str) {
        let before = self.published().get(place).map(|spec| spec.limit.limit());
        let Some(own) = self.limits.get_mut(place) else { return };
        match (before, Algorithm::named(text)) {
            (Some(Ok(limit)), Ok(algorithm)) if id == "algorithm" => {
                let spec = LimitSpec::of(&Limit { algorithm, ..limit }, &LimitSpec::default());
                GateSpec::limit_ids()
                    .for_each(|id| set(own, id, spec[id].as_deref().unwrap_or_default()));
            }
            _ if LimitField::named(id).is_some_and(|field| {
                field.pair.is_none() && (field.show)(&LimitSpec::unset()) == text
            }) =>
            {
                set(own, id, "")
            }
            // A rate reads past this word, which would leave the limit counting requests.
            _ if id == "rate"
                && text.to_ascii_lowercase().contains("token")
                && get(own, "unit").is_none() =>
            {
                set(own, "unit", "tokens");
                set(own, id, text);
            }
            _ => set(own, id, text),
        }
        self.stands_for = None;
    }

    pub fn has_room(&self) -> bool {
        self.limits.len() < MOST_IN_PLAN * MOST_IN_PLAN
    }

    /// Adds a daily limit to the last plan.
    pub fn add_limit(&mut self) {
        let mut limit = vec![("rate", "1000/day".into())];
        set(&mut limit, "plan", &self.text(self.limits.len() - 1, "plan"));
        self.limits.push(limit);
    }

    /// Adds a plan with the limits of the last. If there was none, the limits become the first.
    pub fn add_plan(&mut self) {
        if plan_names(&self.published()).is_empty() {
            self.limits.iter_mut().for_each(|limit| set(limit, "plan", "Free"));
        }
        let published = self.published();
        let names = plan_names(&published);
        let name = ["Pro", "Team"]
            .map(String::from)
            .into_iter()
            .chain((3..).map(|number| format!("Plan {number}")))
            .find(|name| !names.contains(&name.as_str()));
        for mut limit in self
            .limits
            .clone()
            .into_iter()
            .filter(|limit| get(limit, "plan") == names.last().copied())
        {
            set(&mut limit, "plan", name.as_deref().unwrap_or_default());
            self.limits.push(limit);
        }
    }

    /// Each plan's limits in words, or the first fault, with the place of its limit if it has one.
    pub fn in_words(&self) -> Result<String, (Option<usize>, Invalid)> {
        let (all, mut sentences) = (self.published(), Vec::new());
        let read = |published: Vec<PublishedSpec>| {
            let mut spec = GateSpec::default();
            self.shared
                .iter()
                .filter(|(id, _)| *id != "view")
                .for_each(|(id, text)| spec[id] = Some(text.clone()));
            spec.published = published;
            GateSetup::read(&spec)
        };
        for (place, spec) in all.iter().enumerate() {
            spec.read(None).map_err(|fault| (Some(place), fault))?;
        }
        let names = plan_names(&all);
        for name in names.iter().copied().map(Some).chain(names.is_empty().then_some(None)) {
            let mut faults = Vec::new();
            let (_, limits) = choose_plan(&all, name, &mut faults);
            let setup =
                faults.pop().map_or_else(|| read(limits), Err).map_err(|fault| (None, fault))?;
            let said = setup.plan.iter().map(|limit| {
                format!(
                    "{}{}{}",
                    limit.label,
                    if limit.label.is_empty() { "" } else { ": " },
                    limit.in_words()
                )
            });
            sentences.push(format!(
                "{}{}.",
                name.map_or_default(|name| format!("{name}: ")),
                Vec::from_iter(said).join("; ")
            ));
        }
        Ok(sentences.join(" "))
    }

    /// The element. Until it loads, or if it can't, it states the limits and links to the `live` page.
    pub fn tag(&self, live: &str) -> String {
        let fallback = format!(
            "{}\n  <a href=\"{}\">See it live</a>.",
            escaped(&self.in_words().unwrap_or_default()),
            escaped(live)
        );
        let (own, children) = match self.lone_limit() {
            Some(only) => (written(only), String::new()),
            None => (
                String::new(),
                self.limits
                    .iter()
                    .map(|limit| format!("  <rate-limit{}></rate-limit>\n", written(limit)))
                    .collect(),
            ),
        };
        format!("<rate-lab{own}{}>\n{children}  {fallback}\n</rate-lab>", written(&self.shared))
    }
}
