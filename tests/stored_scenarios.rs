//! People keep scenario files, so these must go on giving the results that are written here.

use ratelab::config::{field_text, read_scenario, set_field};
use ratelab::sim::{SimulationReport, simulate};

const SHOP: &str = include_str!("data/stored/scenario-shop.yaml");
const CLUSTER: &str = include_str!("data/stored/scenario-cluster.json");
const ANCHORS: &str = include_str!("data/stored/scenario-anchors.yaml");

fn run(text: &str) -> SimulationReport {
    simulate(read_scenario(text).unwrap()).unwrap()
}

/// Each group's accepted, delayed, rejected and would-be rejected requests.
fn outcomes(text: &str) -> Vec<[u64; 4]> {
    let totals = run(text).groups.into_iter().map(|group| group.totals);
    totals.map(|of| [of.accepted, of.delayed, of.rejected, of.would_reject]).collect()
}

#[test]
fn stored_files_give_the_same_results() {
    assert_eq!(
        outcomes(SHOP),
        [
            [5, 0, 580, 0],
            [54, 99, 301, 0],
            [3, 35, 516, 0],
            [45, 0, 0, 15],
            [175, 0, 25, 0],
            [491, 0, 474, 0]
        ]
    );
    assert_eq!(outcomes(CLUSTER), [[1609, 0, 528, 0]]);
    assert_eq!(outcomes(ANCHORS), [[29, 0, 17, 0], [29, 0, 23, 0], [1029, 0, 2029, 0]]);
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    for text in [SHOP, CLUSTER, ANCHORS] {
        for saved in [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.replace('\n', "  \n\n"),
            text.trim_end().into(),
            text.lines().map(|line| format!("    {}\n", line.replace("---", ""))).collect(),
            text.replace("false", "False").replace("min", " MIN").replace("backoff", "Backoff"),
        ] {
            assert_eq!(read_scenario(&saved), read_scenario(text), "{saved}");
        }
    }
}

#[test]
fn json_may_escape_a_character_as_a_surrogate_pair() {
    assert_eq!(read_scenario(CLUSTER).unwrap().groups[0].name, "launch 🚀");
    let count = ["clients", "0", "count"];
    let edited = set_field(CLUSTER, &count, "25").unwrap();
    assert_eq!(edited, CLUSTER.replace("\"count\": 10", "\"count\": 25"));
    assert_eq!(field_text(&edited, &count).as_deref(), Some("25"));
}
