//! The scenarios that come with Ratelab. A new one is a file in `scenarios/` and its name here.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    /// Its file's name. Links hold it, so it never changes.
    pub id: &'static str,
    pub topic: &'static str,
    pub text: &'static str,
}

macro_rules! presets {
    ($($topic:literal: $($id:literal),+;)+) => {
        &[$($(Preset {
            id: $id,
            topic: $topic,
            text: include_str!(concat!("../../scenarios/", $id, ".yaml")),
        },)+)+]
    };
}

/// By topic. The Lab opens with the first.
pub const PRESETS: &[Preset] = presets! {
    "Policies": "api", "layers", "dry-run", "crowd", "llm-api", "login-attack", "writes";
    "Surprises": "small-burst", "stalled-pages", "page-view", "classroom", "balancer-address",
        "burst-plus-rate", "three-counters";
    "Retries": "retry-after-zero", "retry-storm", "jitter", "seven-clients";
    "The service": "spike", "spike-limited", "slow-dependency", "batch";
    "Stores": "store-local", "store-naive", "store-cas", "store-lua", "big-cluster";
    "Faults": "slow-clock", "future-stamp", "outage", "restart", "early-expiry";
};

impl Preset {
    pub fn title(&self) -> &'static str {
        title(self.text).unwrap_or(self.id)
    }
}

pub fn find(id: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|ready| ready.id == id)
}

/// The comment on a scenario's first line.
pub fn title(text: &str) -> Option<&str> {
    Some(text.lines().next()?.strip_prefix('#')?.trim()).filter(|title| !title.is_empty())
}
