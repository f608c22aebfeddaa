//! Links to the Lab: those that people have stored, and those that are damaged.

use ratelab::config::link::{decode, encode};
use ratelab::config::{MAX_SCENARIO_BYTES, presets, read_scenario};
use serde_json::Value;

fn stored(part: &str) -> Vec<Value> {
    let stored: Value = serde_json::from_str(include_str!("data/stored/lab.json")).unwrap();
    stored[part].as_array().unwrap().clone()
}

#[test]
fn stored_links_still_open() {
    for link in stored("links") {
        let text = decode(link["s"].as_str().unwrap()).unwrap();
        assert_eq!(text, link["text"]);
        read_scenario(&text).unwrap();
    }
    for id in stored("ready") {
        assert!(presets::find(id.as_str().unwrap()).is_some(), "{id}");
    }
}

#[test]
fn any_text_comes_back_from_a_word_that_needs_no_escaping() {
    let largest = "#".repeat(MAX_SCENARIO_BYTES);
    for text in ["", "é\0\r\n&#?", &largest, presets::PRESETS[0].text] {
        let word = encode(text);
        assert!(word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte)));
        assert_eq!(decode(&word).unwrap(), text);
    }
}

#[test]
fn a_link_that_is_cut_short_or_changed_is_refused() {
    let word = encode(presets::PRESETS[0].text);
    for length in 0..word.len() {
        assert!(decode(&word[..length]).unwrap_err().message.contains("cut short"), "{length}");
    }
    let mut changed = word.clone();
    changed.replace_range(60..61, if &word[60..61] == "A" { "B" } else { "A" });
    assert!(decode(&changed).is_err());
}

#[test]
fn a_later_format_and_too_much_text_are_named() {
    assert!(decode("2.abc").unwrap_err().message.contains("newer"));
    let word = encode(&" ".repeat(MAX_SCENARIO_BYTES + 1));
    assert!(decode(&word).unwrap_err().message.contains("limit of 1 MB"));
}
