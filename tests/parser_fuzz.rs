//! Seeded noise for the parsers of log templates, routes and `at`. `FUZZ_CASES` makes a run longer.

use std::panic::catch_unwind;

use ratelab::config::export::{Addresses, nginx};
use ratelab::config::{convert, quoted, read_policy, read_scenario, write_policy};
use ratelab::playback::gate::PlacedRequests;
use ratelab::replay::{FieldMapping, Log};
use ratelab::sim::random::Random;

const NOISE: &str = "é|🚀|\u{0}|\t|\"|'|\\|$|%|{|}|(|)|[|]|-|.|,|99999999999999999999| ";

/// Gives `check` texts that are made of `pieces`, and now and then of noise. Some must be accepted.
fn fuzz(start: &str, pieces: &str, check: fn(&str) -> bool) {
    let cases = std::env::var("FUZZ_CASES").map_or(2000, |cases| cases.parse().unwrap());
    let [pieces, noise] = [pieces, NOISE].map(|all| Vec::from_iter(all.split('|')));
    let is_accepted = |&seed: &u64| {
        let (mut random, mut text) = (Random::new(seed, 0), String::from(start));
        for _ in 0..=random.below(7) {
            let from = if random.below(6) == 0 { &noise } else { &pieces };
            text += from[random.below(from.len() as u64) as usize];
        }
        catch_unwind(|| check(&text)).unwrap_or_else(|_| panic!("seed {seed}: {text:?}"))
    };
    let accepted = (0..cases).filter(is_accepted).count() as u64;
    assert!((cases / 50..cases).contains(&accepted), "{accepted} of {cases} were accepted");
}

#[test]
fn a_list_of_times_is_refused_or_reads_back() {
    fuzz("", "1|2.5|0|9x5|10s|250ms|x|x0|x10000|1h|99year|,|, |1e3|×", |text| {
        let Ok(placed) = PlacedRequests::read(text) else { return false };
        assert_eq!(PlacedRequests::read(&placed.text()).unwrap().0, placed.0);
        true
    });
}

#[test]
fn a_route_is_refused_or_matches_alike_when_written_back() {
    fuzz("", "/|/|/a|/b|/*|/**|/{id}|/:id|GET |POST |= |~ |~* |^|.*|+|?|%2F|/..|//|#", |route| {
        let text = format!(
            "rate_limiter: {{ default: {{ rate: 1 }}, routes: {{ {}: {{ rate: 2 }} }} }}",
            quoted(route)
        );
        let Ok(policy) = read_policy(&text) else { return false };
        let again = read_policy(&write_policy(&policy)).unwrap();
        for path in ["/", "/a", "/a/b", "/b/7/a", "//a/../b", "/é", route] {
            assert_eq!(policy.route(path), again.route(path));
        }
        // Stand-in clients and warnings make example paths from it.
        assert!(read_scenario(&text).unwrap().policy.warnings().len() <= 2);
        assert!(convert(&nginx(&policy, Addresses::default()).text, None).is_ok());
        true
    });
}

#[test]
fn a_log_template_is_refused_or_reads_no_more_than_the_lines() {
    const LOG: &str = "1738144813.250 192.0.2.1 \"GET /a HTTP/1.1\" 200 0.120\n1738144814.000 192.0.2.2 \"POST /é HTTP/1.1\" 429 -\n";
    let pieces = "$remote_addr | \"$request\"| $status| $request_time|$x|${y}|${|%h |%t|\"%r\"|%>s|%{X}i|%{|%%|%D|;|log_format a ";
    fuzz("$msec ", pieces, |template| {
        match Log::read(
            LOG.as_bytes(),
            FieldMapping { format: Some(template.into()), ..FieldMapping::default() },
        ) {
            Ok(log) => assert!((1..=2).contains(&log.summary().requests)),
            Err(error) => {
                assert!(!error.to_string().is_empty());
                return false;
            }
        }
        true
    });
}
