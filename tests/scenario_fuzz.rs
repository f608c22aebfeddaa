//! No text makes the reader panic, and nothing that it accepts makes a run or an export panic.

use std::panic::catch_unwind;

use ratelab::config::export::{Addresses, nginx, redis_lua};
use ratelab::config::{read_scenario, remove_field, set_field};
use ratelab::limiter::{ALGORITHMS, Outcome, Time};
use ratelab::policy::{HeaderForm, Key};
use ratelab::sim::observer::{Sampling, Unserved};
use ratelab::sim::random::Random;
use ratelab::sim::traffic::Pattern;
use ratelab::sim::{Retry, Run};

const SAMPLES: [&str; 3] = [
    include_str!("data/stored/scenario-shop.yaml"),
    include_str!("data/stored/scenario-cluster.json"),
    include_str!("data/stored/scenario-anchors.yaml"),
];
const RATES: &str = "1 10 10 7/3s 1000000 999999.999 0.000000001 1/36500day 999999937/36500day";
const COUNTS: &str = "1 1 2 5 50 1000000000";
const SPANS: &str = "1ns 3ms 1s 1s 7s 1day 36525day";

struct Dice(Random);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound as u64) as usize
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn word<'a>(&mut self, words: &'a str) -> &'a str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    /// About half of `fields`, each with one of its values and a comma.
    fn some(&mut self, fields: &[(&str, &str)]) -> String {
        let field = |(name, values): &(&str, &str)| {
            (self.below(2) == 0).then(|| format!("{name}: {}, ", self.word(values)))
        };
        fields.iter().filter_map(field).collect()
    }

    fn limit(&mut self, shared: bool) -> String {
        let algorithm = if shared { ALGORITHMS[0] } else { self.pick(&ALGORITHMS) };
        let size = match self.below(3) {
            0 => format!("limit: {}, window: {}, ", self.word(COUNTS), self.word(SPANS)),
            _ => format!("rate: {}, {}", self.word(RATES), self.some(&[("burst", COUNTS)])),
        };
        let rest = self.some(&[
            ("max_wait", if algorithm.waits { SPANS } else { "0" }),
            ("enforce", "true false"),
            ("response", r#"{"body":{"retry_after":0}} {"body":{"retry_after":1e9}} {}"#),
        ]);
        format!("{{ algorithm: {}, {size}{rest}key: {} }}", algorithm.id, self.pick(&Key::ALL).id())
    }

    fn group(&mut self) -> String {
        let fields = self.some(&[
            ("count", "1 3 20"),
            ("path", "/a /b"),
            ("ip", "a b"),
            ("traffic_rate", RATES),
            ("cost", COUNTS),
            ("max_attempts", COUNTS),
            ("start", SPANS),
            ("requests", COUNTS),
            ("timeout", SPANS),
        ]);
        let (traffic, retry) = (self.pick(&Pattern::ALL), self.pick(&Retry::ALL));
        format!("{{ {fields}traffic: {}, retry: {} }}", traffic.id(), retry.id())
    }

    fn cluster(&mut self, store: &str) -> String {
        let fields = self.some(&[
            ("balancer", "random sticky"),
            ("latency", "0 1ns 3ms [0,1day]"),
            ("clock", "node"),
            ("skew", "[0,-5s] [365day,-365day] [1ns,0]"),
            ("on_outage", "closed local"),
            ("ttl", SPANS),
        ]);
        let [down, length, restart, expire] = [(); 4].map(|()| self.word(SPANS));
        format!(
            "cluster: {{ nodes: 2, store: {store}, {fields}faults: [{{ at: {down}, outage: {length} }}, \
             {{ at: {restart}, restart: 1 }}, {{ at: {expire}, expire: all }}] }}"
        )
    }

    /// Well formed, with values from the far ends of their ranges.
    fn scenario(&mut self) -> String {
        let store = self.word("none none none local local naive cas lua");
        let [default, route, layer] =
            [(); 3].map(|()| self.limit(!["none", "local"].contains(&store)));
        let groups: Vec<_> = (0..self.below(3)).map(|_| self.group()).collect();
        let default =
            if self.below(4) == 0 { String::new() } else { format!("default: {default},") };
        let layer = if self.below(2) == 0 { "" } else { &layer };
        format!(
            "rate_limiter: {{ {default} routes: {{ /a: {route} }}, layers: [{layer}] }}\n\
             clients: [{}]\nduration: {}\n{}\n{}",
            groups.join(", "),
            self.word(SPANS),
            if store == "none" { String::new() } else { self.cluster(store) },
            match self.below(2) {
                0 => String::new(),
                _ => format!(
                    "service: {{ {}time: {{ mean: {} }} }}",
                    self.some(&[("workers", "1 100000"), ("queue", "0 1000000000")]),
                    self.word(SPANS)
                ),
            },
        )
    }

    fn damaged(&mut self, sample: &str) -> String {
        const PIECES: &str = "\n \r \t : - ? , [ ] { } \" ' # &a *a *strict <<: ! !!str | > --- \\ \
                              \\ud800 \u{feff} \u{85} é 🚀 0 9999999999999999999999 e99 . null %";
        let mut letters: Vec<char> = sample.chars().collect();
        for _ in 0..self.pick(&[1, 1, 1, 3]) {
            let start = self.below(letters.len());
            let end = letters.len().min(start + self.pick(&[0, 0, 1, 3, 30]));
            letters.splice(start..end, self.word(PIECES).chars());
        }
        letters.into_iter().collect()
    }
}

/// Does with `text` all that the Lab would, and says whether it is a scenario.
fn exercise(text: &str) -> bool {
    let scenario = match read_scenario(text) {
        Ok(scenario) => scenario,
        Err(error) => {
            assert!(error.place.line >= 1 && !error.message.is_empty());
            return false;
        }
    };
    let policy = scenario.policy.clone();
    assert!(nginx(&policy, Addresses::default()).text.ends_with("}\n"));
    assert!(redis_lua(&policy).text.ends_with("}\n"));
    let mut run = Run::new(scenario).watched(Sampling { per_second: 5, keep: 5 });
    if let Err(error) = run.advance(Time::NEVER, 300) {
        assert!(error.message.contains("above the limit"), "{error}");
    }
    for sample in Outcome::ALL.iter().flat_map(|&of| run.observer().unwrap().requests(of)) {
        for form in [HeaderForm::XRateLimit, HeaderForm::Ietf] {
            let passed = run.response(sample, form).status == 200;
            assert_eq!(
                passed,
                sample.decision.verdict.passes() && sample.unserved != Some(Unserved::Dropped)
            );
        }
        assert!(run.record(sample).is_none_or(|record| record.tokens.is_finite()));
        run.gauge(0, sample.client, sample.detail.node);
    }
    let report = run.report();
    let sent = report.groups.iter().map(|group| group.totals.sent);
    assert_eq!(sent.sum::<u64>(), report.totals.sent);
    let refusals = policy.limits().iter().any(|limit| limit.enforce);
    assert!(refusals || report.totals.rejected + report.totals.delayed == 0);
    true
}

/// How many of the texts that `make` gives pass `check`.
fn count(cases: u64, make: impl Fn(&mut Dice) -> String, check: fn(&str) -> bool) -> usize {
    let passes = |&seed: &u64| {
        let text = make(&mut Dice(Random::new(seed, 0)));
        catch_unwind(|| check(&text)).unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
    };
    (0..cases).filter(passes).count()
}

fn damaged(dice: &mut Dice) -> String {
    let sample = dice.pick(&SAMPLES);
    dice.damaged(sample)
}

#[test]
fn scenarios_with_extreme_values_run() {
    assert!(count(1500, Dice::scenario, exercise) > 500);
}

#[test]
fn damaged_files_are_refused_or_run() {
    assert!((100..2900).contains(&count(3000, damaged, exercise)));
}

#[test]
fn damaged_files_are_edited_or_left_alone() {
    let edit = |text: &str| {
        let paths: [&[&str]; 3] =
            [&["rate_limiter", "routes", "/b", "rate"], &["clients", "0", "count"], &["seed"]];
        let edits = paths.map(|path| [set_field(text, path, "5"), remove_field(text, path)]);
        edits.iter().flatten().all(Result::is_ok)
    };
    assert!(count(200, damaged, edit) > 20);
}
