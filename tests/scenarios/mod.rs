//! Policies and runs from text.

use ratelab::config::{read_policy, read_scenario};
use ratelab::policy::Policy;
use ratelab::sim::{SimulationReport, simulate};

pub fn policy(limits: &str) -> Policy {
    read_policy(&format!("rate_limiter: {{ {limits} }}")).unwrap()
}

pub fn run(text: &str) -> SimulationReport {
    simulate(read_scenario(text).unwrap()).unwrap()
}
