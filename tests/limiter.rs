//! What every algorithm promises, on seeded random limits and traffic.

use ratelab::limiter::{
    ALGORITHMS, Algorithm, Decision, Limiter, Outcome, Quota, Rate, Settings, Span, Time,
};
use ratelab::sim::random::Random;

/// A limit, and the times and costs of requests that press on it.
fn trial(seed: u64) -> (Quota, Vec<(Time, u64)>) {
    let mut random = Random::new(seed, 0);
    let period = Span(u128::from(1_000_000 + random.below(20_000_000_000)));
    let rate = Rate::new(1 + random.below(40), period).unwrap();
    let burst = 1 + random.below(12);
    let max_wait = (random.below(3) == 0).then(|| rate.time_for(1 + random.below(5)));
    let settings =
        Settings { rate: Some(rate), burst: Some(burst), max_wait, ..Settings::default() };
    let interval = rate.time_for(1).clamped();
    // Some start at a real date, as a log does.
    let mut now = random.below(2) * 1_800_000_000_000_000_000;
    let requests = (0..80).map(|_| {
        now += match random.below(8) {
            0..3 => 0,
            3 => interval,
            4 => random.below(interval * burst * 2),
            _ => random.below(interval),
        };
        (Time(now), if random.below(4) == 0 { 1 + random.below(burst + 2) } else { 1 })
    });
    let requests = requests.collect();
    (settings.quota(Algorithm::DEFAULT).unwrap(), requests)
}

fn named(id: &str, quota: &Quota) -> Limiter {
    Limiter::new(Algorithm::named(id).unwrap(), quota)
}

fn decisions(id: &str, quota: &Quota, requests: &[(Time, u64)]) -> Vec<Decision> {
    let mut limiter = named(id, quota);
    requests.iter().map(|&(at, cost)| limiter.decide(at, cost)).collect()
}

fn quota(rate: &str, burst: u64) -> Quota {
    let settings = Settings { rate: rate.parse().ok(), burst: Some(burst), ..Settings::default() };
    settings.quota(Algorithm::named("leaky-bucket").unwrap()).unwrap()
}

fn with_max_wait(quota: Quota, max_wait: Span) -> Quota {
    let (rate, burst) = quota.as_bucket();
    let settings = Settings {
        rate: Some(rate),
        burst: Some(burst),
        max_wait: Some(max_wait),
        ..Settings::default()
    };
    settings.quota(Algorithm::DEFAULT).unwrap()
}

/// Calls `check` with the start, end and total cost of every stretch of what went on to the service.
fn each_interval(id: &str, seed: u64, check: impl Fn(&Quota, Time, Time, u64)) {
    let (quota, requests) = trial(seed);
    let decided = requests.iter().zip(decisions(id, &quota, &requests));
    let served: Vec<(Time, u64)> = decided
        .filter(|(_, decision)| decision.outcome != Outcome::Rejected)
        .map(|(&(at, cost), decision)| (at + decision.delay, cost))
        .collect();
    assert!(!served.is_empty());
    for (first, &(from, _)) in served.iter().enumerate() {
        let mut total = 0;
        for &(to, cost) in &served[first..] {
            total += cost;
            check(&quota, from, to, total);
        }
    }
}

#[test]
fn a_bucket_passes_at_most_its_burst_and_refill_in_any_interval() {
    for seed in 0..150 {
        for (id, extra) in [("token-bucket", 0), ("gcra", 0), ("leaky-bucket", 1)] {
            each_interval(id, seed, |quota, from, to, total| {
                // A delay is rounded up, which can bring two departures a nanosecond closer.
                let refill = quota.as_bucket().0.tokens_in(Span(to.since(from).0 + 1)).whole();
                assert!(total <= quota.as_bucket().1 + extra + refill, "{id}, seed {seed}");
            });
        }
    }
}

#[test]
fn a_window_passes_at_most_its_limit() {
    for seed in 0..150 {
        each_interval("sliding-log", seed, |quota, from, to, total| {
            assert!(
                to.since(from) >= quota.as_window().1 || total <= quota.as_window().0,
                "seed {seed}"
            );
        });
        for id in ["fixed-window", "sliding-counter"] {
            each_interval(id, seed, |quota, from, to, total| {
                let window_of = |time: Time| time.elapsed().0 / quota.as_window().1.0;
                let windows = (window_of(to) - window_of(from) + 1) as u64;
                assert!(total <= windows * quota.as_window().0, "{id}, seed {seed}");
            });
        }
    }
}

#[test]
fn a_retry_fails_just_before_its_stated_time_and_passes_at_it() {
    for algorithm in ALGORITHMS {
        let mut retries = 0;
        for seed in 0..200 {
            let (quota, requests) = trial(seed);
            let mut limiter = Limiter::new(algorithm, &quota);
            for (at, cost) in requests {
                let decision = limiter.decide(at, cost);
                let passes = |wait: u128| limiter.clone().admit(at + Span(wait), cost).passes();
                match (decision.outcome, decision.retry_after) {
                    (Outcome::Rejected, Some(Span(wait))) => {
                        let early = passes(wait - 1) || passes(wait / 2);
                        assert!(!early && passes(wait), "{algorithm:?}, seed {seed}");
                        retries += 1;
                    }
                    (Outcome::Rejected, None) => assert!(!passes(1 << 60), "{algorithm:?}"),
                    (_, retry) => assert_eq!(retry, None),
                }
            }
        }
        assert!(retries > 1000, "{algorithm:?}");
    }
}

#[test]
fn remaining_is_what_can_be_taken_and_all_is_back_at_the_stated_time() {
    for algorithm in ALGORITHMS {
        for seed in 0..100 {
            let (quota, requests) = trial(seed);
            let mut limiter = Limiter::new(algorithm, &with_max_wait(quota, Span::ZERO));
            let full = limiter.available(Time::ZERO);
            for (at, cost) in requests {
                let Decision { remaining, full_after, .. } = limiter.decide(at, cost);
                let passes = |cost| limiter.clone().admit(at, cost).passes();
                assert!(remaining == 0 || passes(remaining), "{algorithm:?}, seed {seed}");
                assert!(!passes(remaining + 1), "{algorithm:?}, seed {seed}");
                assert_eq!(limiter.available(at + full_after), full, "{algorithm:?}, seed {seed}");
            }
        }
    }
}

#[test]
fn a_rejected_request_consumes_nothing() {
    for Algorithm { id, .. } in ALGORITHMS {
        for seed in 0..100 {
            let (quota, requests) = trial(seed);
            let (passing, expected): (Vec<_>, Vec<_>) = requests
                .iter()
                .zip(decisions(id, &quota, &requests))
                .filter(|(_, decision)| decision.outcome != Outcome::Rejected)
                .unzip();
            assert_eq!(decisions(id, &quota, &passing), expected, "{id}, seed {seed}");
        }
    }
}

#[test]
fn admitting_is_checking_and_then_charging() {
    for algorithm in ALGORITHMS {
        for seed in 0..100 {
            let (quota, requests) = trial(seed);
            let mut table = (algorithm.table)(&quota);
            table.resize(2);
            for (at, cost) in requests {
                let verdict = table.check(0, at, cost);
                if verdict.passes() {
                    table.charge(0, at, cost);
                }
                assert_eq!(table.admit(1, at, cost), verdict, "{algorithm:?}, seed {seed}");
                assert_eq!(table.available(1, at), table.available(0, at));
            }
        }
    }
}

#[test]
fn gcra_decides_as_the_token_bucket_does() {
    for seed in 0..200 {
        let (quota, requests) = trial(seed);
        let quota = with_max_wait(quota, Span::ZERO);
        let decided = |id| decisions(id, &quota, &requests);
        assert_eq!(decided("gcra"), decided("token-bucket"), "seed {seed}");
    }
}

#[test]
fn a_token_bucket_that_may_wait_lends_tokens() {
    let quota = with_max_wait(quota("5/s", 2), Span::from_millis(400));
    let decided = decisions("token-bucket", &quota, &[(Time::ZERO, 1); 5]);
    let waits: Vec<_> = decided.iter().map(|decision| decision.delay.0 / 1_000_000).collect();
    assert_eq!(waits, [0, 0, 200, 400, 0]);
    assert_eq!(decided[4].outcome, Outcome::Rejected);
    assert_eq!(decided[4].retry_after, Some(Span::from_millis(200)));
}

#[test]
fn a_leaky_bucket_with_no_queue_passes_one_at_a_time() {
    let requests = [0, 0, 199, 200].map(|millis| (Time::from_millis(millis), 1));
    let outcomes = decisions("leaky-bucket", &quota("5/s", 0), &requests);
    let passed: Vec<_> = outcomes.iter().map(|one| one.outcome == Outcome::Accepted).collect();
    assert_eq!(passed, [true, false, false, true]);
}

#[test]
fn a_smaller_burst_clamps_the_tokens_and_a_larger_one_adds_none() {
    for id in ["token-bucket", "gcra"] {
        let mut limiter = named(id, &quota("5/s", 10));
        limiter.decide(Time::ZERO, 3);
        limiter.retune(&quota("1/min", 100), Time::ZERO);
        assert_eq!(limiter.available(Time::ZERO).whole(), 7, "{id}");
        limiter.retune(&quota("1/min", 4), Time::ZERO);
        assert_eq!(limiter.available(Time::ZERO).whole(), 4, "{id}");
    }
}

#[test]
fn the_extremes_of_every_setting_do_not_overflow() {
    const BILLION: u64 = 1_000_000_000;
    for algorithm in ALGORITHMS {
        for rate in ["1000000/s", "1/36500day", "999999.999999", "999999937/36500day"] {
            for at in [Time::ZERO, Time(u64::MAX / 2), Time(u64::MAX - 1)] {
                let mut limiter = Limiter::new(algorithm, &quota(rate, BILLION));
                assert_eq!(limiter.decide(at, BILLION).outcome, Outcome::Accepted);
                let refused = limiter.decide(at, BILLION);
                assert!(refused.retry_after > Some(Span::ZERO), "{algorithm:?} at {rate}");
            }
        }
    }
}

#[test]
fn edges_are_decided_as_the_textbook_has_them() {
    let cases = [
        ("token-bucket", 1, 60, &[(0, 1, true), (60_000, 1, true)][..]),
        ("fixed-window", 1, 10, &[(9000, 1, true), (10_000, 1, true)]),
        ("fixed-window", 3, 10, &[(0, 2, true), (0, 2, false), (0, 1, true)]),
        ("sliding-log", 1, 1, &[(0, 1, true), (1000, 1, true)]),
        ("sliding-counter", 1, 10, &[(0, 1, true), (10_001, 1, false)]),
    ];
    for (id, limit, window, requests) in cases {
        let settings = Settings {
            limit: Some(limit),
            window: Some(Span::from_seconds(window)),
            ..Settings::default()
        };
        let mut limiter = named(id, &settings.quota(Algorithm::DEFAULT).unwrap());
        for &(at, cost, passes) in requests {
            assert_eq!(limiter.admit(Time::from_millis(at), cost).passes(), passes, "{id} at {at}");
        }
    }
}

#[test]
fn a_limiter_can_be_printed_and_sent_to_another_thread() {
    let mut limiter = named("gcra", &quota("5/s", 10));
    assert_eq!(format!("{limiter:?}"), "Limiter { capacity: 10, .. }");
    assert!(std::thread::spawn(move || limiter.admit(Time::ZERO, 1).passes()).join().unwrap());
}

#[test]
fn no_quota_has_a_window_of_zero() {
    let window = Some(Span::ZERO);
    let by_rate = Settings { rate: "5".parse().ok(), window, ..Settings::default() };
    for settings in [by_rate, Settings { limit: Some(5), window, ..Settings::default() }] {
        assert_eq!(settings.quota(Algorithm::DEFAULT).unwrap_err().setting, Some("window"));
    }
}
