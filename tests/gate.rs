//! The run behind the gate and the comparison.

mod query;

use query::fields;
use ratelab::limiter::{ALGORITHMS, Counts, Limiter, Outcome, Span, Time};
use ratelab::limiter::{Algorithm, Amount, Gauge, Quota, Rule, Verdict, state_table};
use ratelab::playback::Player;
use ratelab::playback::gate::{
    GateInput, GatePlayback, GatePlayer, GateRun, GateSetup, GateSpec, GateState, Lane,
};
use ratelab::scene::words;
use ratelab::sim::random::Random;
use ratelab::sim::traffic::{Pattern, Traffic};

fn setup(query: &str) -> GateSetup {
    GateSetup::read(&fields(query)).unwrap()
}

fn player(query: &str, playing: bool) -> GatePlayer {
    Player::new(GatePlayback::new(setup(query)), playing)
}

fn run_for(query: &str, seconds: u64) -> GateRun {
    let mut run = GateRun::new(setup(query));
    assert!(run.seek(Time::from_millis(seconds * 1000), u64::MAX));
    run
}

fn lane<'a>(run: &'a GateRun, id: &str) -> &'a Lane {
    run.state().lanes[1..].iter().find(|lane| lane.algorithm.id == id).unwrap()
}

/// All that a viewer could tell apart.
fn appearance(state: &GateState) -> String {
    let lanes = state.lanes.iter().map(|lane| {
        let gauge = lane.limiter.gauge(state.now);
        format!("{:?}", (lane.counts, lane.served, lane.peak, lane.told, gauge, &lane.flows))
    });
    format!("{:?}", (state.now, state.throughput(), lanes.collect::<Vec<_>>()))
}

/// A run with a burst and a change of settings ahead of it.
fn eventful(pattern: Pattern) -> GateRun {
    let traffic = format!("traffic={}&traffic-rate=90", pattern.id());
    let mut run = GateRun::new(setup(&format!("{traffic}&rate=20&max-wait=300ms")));
    run.schedule(Time::from_millis(1234), GateInput::Send { count: 40, launched: Time::ZERO });
    let changed = setup(&format!("{traffic}&algorithm=sliding-log&rate=70&burst=15&cost=2"));
    run.schedule(Time::from_millis(5000), GateInput::Change(Box::new(changed)));
    run
}

#[test]
fn the_opening_traffic_is_both_accepted_and_rejected_within_five_seconds() {
    let counts = run_for("", 5).state().gate().counts;
    assert!(counts[Outcome::Accepted] >= 10 && counts[Outcome::Rejected] >= 3, "{counts:?}");
}

#[test]
fn counts_are_exact_at_100_000_a_second() {
    let run = run_for("traffic=steady&traffic-rate=100000", 3);
    // The token that is whole at exactly 3 s is outside the run.
    assert_eq!(run.state().gate().counts, Counts([24, 0, 299_976]));
    assert_eq!(run.state().throughput(), 4);
}

#[test]
fn every_lane_counts_what_its_limiter_decides_alone() {
    for (seed, rate) in [(1, "30"), (2, "900"), (3, "20000")] {
        let query =
            format!("rate=40&burst=9&cost=2&traffic=poisson&traffic-rate={rate}&seed={seed}");
        let run = run_for(&query, 2);
        let GateSetup { limit, traffic_rate, .. } = setup(&query);
        let quota = limit.quota;
        let traffic = Traffic::new(Pattern::Poisson, traffic_rate, quota.as_window().1, None);
        for algorithm in ALGORITHMS {
            let (mut limiter, mut counts) = (Limiter::new(algorithm, &quota), Counts::default());
            let mut sender = traffic.sender(Time::ZERO, Span::ZERO, Random::new(seed, 0));
            while sender.next < run.state().now {
                counts[limiter.admit(sender.next, 2).outcome()] += 1;
                traffic.advance(&mut sender);
            }
            assert_eq!(lane(&run, algorithm.id).counts, counts, "{algorithm:?} at {rate}");
        }
    }
}

#[test]
fn any_slicing_into_frames_gives_the_same_run() {
    let end = Time::from_millis(9000);
    for pattern in Pattern::ALL {
        let mut whole = eventful(pattern);
        whole.seek(end, u64::MAX);
        for seed in 0..6 {
            let (mut sliced, mut random) = (eventful(pattern), Random::new(seed, 0));
            loop {
                let to = sliced.state().now + Span(random.below(400_000_000).into());
                if sliced.seek(to.min(end), random.below(30)) && to >= end {
                    break;
                }
            }
            assert_eq!(appearance(sliced.state()), appearance(whole.state()), "{pattern:?}");
            assert_eq!(sliced.samples(), whole.samples(), "{pattern:?}");
        }
    }
}

#[test]
fn rewinding_shows_what_was_and_plays_on_the_same() {
    let (mut run, mut random) = (eventful(Pattern::Poisson), Random::new(1, 0));
    run.seek(Time::from_millis(20_000), u64::MAX);
    for _ in 0..20 {
        let (mut straight, to) = (eventful(Pattern::Poisson), Time(random.below(20_000_000_000)));
        assert!(run.seek(to, u64::MAX) && straight.seek(to, u64::MAX));
        assert_eq!(appearance(run.state()), appearance(straight.state()));
    }
}

#[test]
fn a_run_keeps_its_last_minute_and_no_more_memory_after_an_hour() {
    let mut run = run_for("traffic=steady&traffic-rate=20", 120);
    let early = run.bytes();
    run.seek(Time::from_millis(3_600_000), u64::MAX);
    assert_eq!(run.bytes(), early);
    assert_eq!(run.tail(), Time::from_millis(3_540_000));
}

#[test]
fn a_change_applies_from_its_instant_and_the_counts_go_on() {
    let mut player = player("traffic=none", false);
    player.send_now(4).unwrap();
    player.change(setup("traffic=none&burst=3"));
    player.send_now(4).unwrap();
    assert_eq!(player.state().gate().counts, Counts([7, 0, 1]));
    // An empty bucket has been refusing; another algorithm starts fresh.
    player.send_now(50).unwrap();
    player.change(setup("traffic=none&burst=3&algorithm=gcra"));
    player.send_now(4).unwrap();
    assert_eq!(player.state().gate().counts, Counts([10, 0, 52]));
}

#[test]
fn a_burst_is_half_again_the_capacity_and_arrives_within_300_ms() {
    let mut player = player("traffic=none", true);
    player.burst().unwrap();
    player.frame(Span::from_millis(250), &mut || true);
    assert_eq!(player.state().gate().counts, Counts([10, 0, 5]));
}

#[test]
fn a_picked_request_says_why_it_was_decided_so() {
    let mut player = player("burst=1&traffic=steady&traffic-rate=12.5", true);
    player.frame(Span::SECOND, &mut || true);
    player.pick(1);
    let reason = words::reason(player.picked().unwrap());
    assert_eq!(reason, "needed 1, had 0.4; a retry passes in 120 ms");
}

#[test]
fn every_explanation_agrees_with_the_verdict_that_was_shown() {
    let mut run = eventful(Pattern::Steady);
    run.seek(Time::from_millis(5600), u64::MAX);
    for (number, lane) in run.state().lanes.iter().enumerate() {
        let mut counts = Counts::default();
        for index in 0..run.state().sent {
            counts[run.explain(index, number).unwrap().decision.outcome] += 1;
        }
        assert_eq!(counts, lane.counts);
    }
}

#[test]
fn at_the_window_edge_the_fixed_window_passes_twice_its_limit_and_the_log_never_does() {
    for (limit, most) in [("", 10), ("limit=100&window=60", 100), ("rate=1000&burst=3", 3)] {
        let run = run_for(&format!("{limit}&traffic=window-edge"), 70);
        assert_eq!(lane(&run, "fixed-window").peak, 2 * most, "{limit}");
        assert_eq!(lane(&run, "sliding-log").peak, most, "{limit}");
    }
}

#[test]
fn every_pattern_sends_at_its_mean_rate() {
    for pattern in Pattern::ALL {
        let run = run_for(&format!("rate=50&traffic={}&traffic-rate=40", pattern.id()), 200);
        let expected = if pattern == Pattern::None { 0 } else { 8000 };
        let sent = run.state().sent;
        assert!(sent.abs_diff(expected) <= expected / 5, "{pattern:?} sent {sent}");
    }
}

#[test]
fn steady_traffic_at_the_limit_itself_all_passes() {
    for rate in ["3", "7/min", "333"] {
        let query = format!("rate={rate}&burst=1&traffic=steady&traffic-rate={rate}");
        assert_eq!(run_for(&query, 60).state().gate().counts[Outcome::Rejected], 0, "{rate}");
    }
}

/// Rejects all but every tenth request, so each rejection changes its state.
#[derive(Clone)]
struct EveryTenth;

impl ratelab::limiter::QuotaRule for EveryTenth {
    fn new(_: &Quota) -> Self {
        Self
    }

    fn adopt(&self, _: &mut u64, _: &Self, _: Time) {}
}

impl Rule for EveryTenth {
    type State = u64;
    fn records_refusals(&self) -> bool {
        true
    }

    fn fresh(&self) -> u64 {
        0
    }
    fn capacity(&self) -> u64 {
        1
    }
    fn check(&self, seen: &u64, _: Time, _: u64) -> Verdict {
        Verdict::pass_if(seen.is_multiple_of(10))
    }
    fn charge(&self, seen: &mut u64, _: Time, _: u64) {
        *seen += 1;
    }
    fn admit(&self, seen: &mut u64, now: Time, cost: u64) -> Verdict {
        let verdict = self.check(seen, now, cost);
        self.charge(seen, now, cost);
        verdict
    }
    fn available(&self, _: &u64, _: Time) -> Amount {
        Amount::left(0, 0)
    }
    fn retry_after(&self, _: &u64, _: Time, _: u64) -> Option<Span> {
        None
    }
    fn full_after(&self, _: &u64, _: Time) -> Span {
        Span::ZERO
    }
    fn gauge(&self, _: &u64, _: Time) -> Gauge {
        Gauge::Level { tokens: 0.0, capacity: 1 }
    }
}

#[test]
fn a_rule_that_charges_rejections_sees_every_request_of_a_flood() {
    static ALGORITHM: Algorithm =
        Algorithm { table: state_table::<EveryTenth>, ..*Algorithm::DEFAULT };
    let mut setup = setup("traffic=steady&traffic-rate=100");
    setup.limit.algorithm = &ALGORITHM;
    let mut run = GateRun::new(setup);
    run.seek(Time::from_millis(1000), u64::MAX);
    assert_eq!(run.state().gate().counts, Counts([10, 0, 90]));
}

#[test]
fn the_element_observes_every_setting() {
    let observed = format!("\"{} view theme paused plan\"", GateSpec::ids().join(" "));
    assert!(include_str!("../web/ratelab.js").contains(&observed), "{observed}");
}

#[test]
fn a_rewind_into_a_slower_pace_leaves_a_timeline_to_draw() {
    let mut player = player("rate=1/day&traffic=none", true);
    for query in ["rate=1/day&traffic=none", "rate=5&traffic=none"] {
        player.change(setup(query));
        player.send_now(1).unwrap();
        (0..2).for_each(|_| _ = player.frame(Span::from_millis(250), &mut || true));
    }
    (0..3).for_each(|_| player.rewind(Time::ZERO));
    player.send_now(1).unwrap();
    assert!(player.run().samples()[0].at <= player.state().now);
}
