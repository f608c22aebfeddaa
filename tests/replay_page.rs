//! What the Replay page says and draws, and the examples in its manual.

use std::rc::Rc;

use ratelab::config::read_policy;
use ratelab::forms::{QuickLimit, read_goal};
use ratelab::limiter::Family;
use ratelab::limiter::number::percent;
use ratelab::limiter::{ALGORITHMS, Outcome, Time};
use ratelab::playback::gate::{GateRun, GateSetup, Recording};
use ratelab::policy::{Key, LimitField, Policy};
use ratelab::replay::{
    FieldMapping, Frontier, Goal, Log, Replay, ReplayReport, ReplayTotals, sample,
};
use ratelab::scene::replay::traffic::{self, Overlay};
use ratelab::scene::replay::{frontier, words};
use ratelab::scene::{Area, Colour, Geometry, at};

const MANUAL: &str = include_str!("../docs/replay.md");
const SIZE: Area = Area::new(0.0, 0.0, 800.0, 240.0);
/// 2025-01-29T10:00:13Z.
const T: Time = Time(1_738_144_813_000_000_000);

fn log(text: &str) -> Rc<Log> {
    Rc::new(Log::read(text.as_bytes(), FieldMapping::default()).unwrap())
}

fn quick(query: &str) -> QuickLimit {
    let get =
        |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    QuickLimit::from_query(get, None).unwrap()
}

fn policy(quick: &QuickLimit) -> Policy {
    read_policy(&quick.scenario().unwrap()).unwrap()
}

fn report(log: &Rc<Log>, query: &str) -> ReplayReport {
    Replay::new(log.clone(), policy(&quick(query))).unwrap().report()
}

fn sentence(report: &ReplayReport) -> String {
    words::answer(report).into_iter().map(|(_, text)| text).collect()
}

fn examples(language: &str) -> Vec<&'static str> {
    MANUAL
        .split("```")
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

#[test]
fn the_manuals_formats_and_times_hold_the_same_request() {
    assert_eq!(examples("log").len(), 4);
    for example in examples("log") {
        assert_eq!(log(example).requests().collect::<Vec<_>>(), [(T, "192.0.2.1", "/a", 1)]);
    }
    let table = MANUAL.split("## Times").nth(1).unwrap().split("\n\n").nth(1).unwrap();
    let times: Vec<&str> = table.split('`').skip(1).step_by(2).collect();
    assert_eq!(times.len(), 9);
    for time in times {
        assert_eq!(
            log(&format!("time\tip\n{time}\t::1")).requests().next().unwrap().0,
            T,
            "{time}"
        );
    }
}

#[test]
fn the_manuals_addresses_give_its_answers() {
    let log = log(examples("csv")[0]);
    let rows =
        MANUAL.lines().filter_map(|line| line.strip_prefix("| `#/replay?")?.split_once("` | "));
    let checked =
        rows.map(|(query, answer)| assert_eq!(sentence(&report(&log, query)) + " |", answer));
    assert_eq!(checked.count(), 3);
}

#[test]
fn a_log_without_clients_is_not_said_to_have_one() {
    let report = report(&log("time\n0.1\n0.2\n0.3\n"), "algorithm=leaky-bucket&rate=1&burst=1");
    assert_eq!(
        sentence(&report),
        "1 of 3 requests (33.3%) would be rejected, and 1 would be delayed."
    );
    assert_eq!(words::footnote(&report), "The longest wait is 900 ms.");
}

#[test]
fn a_share_is_never_rounded_to_none_or_to_all() {
    let cases = [
        (0, 7, "0"),
        (7, 7, "100"),
        (2, 3, "66.7"),
        (1, 50_000_000, "0.000002"),
        (99_999, 100_000, "99.999"),
    ];
    for (part, whole, text) in cases {
        assert_eq!(percent(part, whole, 1), format!("{text}%"));
    }
}

#[test]
fn a_change_from_the_pinned_policy_is_told_on_both_readings() {
    let totals = |rejected, spread| ReplayTotals {
        rejected,
        rejected_if_spread: spread,
        ..ReplayTotals::default()
    };
    let pinned = totals(100, Some(80));
    assert!(words::change(&pinned, &totals(10, Some(5))).starts_with("75–90 fewer"));
    assert!(words::change(&pinned, &totals(97, Some(85))).starts_with("From 3 fewer to 5 more"));
    assert!(words::change(&totals(1, None), &totals(3, None)).starts_with("2 more"));
    assert!(words::change(&pinned, &pinned).starts_with("As many"));
}

#[test]
fn a_quick_limit_keeps_its_meaning_under_another_algorithm_until_it_is_edited() {
    let mut limit = quick("rate=3&burst=10&key=ip");
    let exact = policy(&limit).limits()[0].quota;
    let field = |id| LimitField::named(id).unwrap();
    limit.edit(field("algorithm"), "fixed-window".into());
    assert_eq!(["limit", "window"].map(|id| limit.shown(field(id))), ["10", "3.33 s"]);
    assert_eq!(policy(&limit).limits()[0].quota, exact);

    limit.edit(field("window"), "1min".into());
    assert_eq!(limit, quick("algorithm=fixed-window&limit=10&window=1min&key=ip"));
    let query: Vec<String> =
        limit.query().iter().map(|(name, text)| format!("{name}={text}")).collect();
    assert_eq!(quick(&query.join("&")), limit);
}

#[test]
fn a_fault_in_a_quick_limit_names_its_setting_and_nothing_typed_becomes_yaml() {
    let cases = [
        ("rate=0", "rate"),
        ("rate=1, enforce: false", "rate"),
        ("rate=1&burst=0", "burst"),
        ("limit=5", "window"),
        ("limit=2000000000&window=1day", "limit"),
    ];
    for (query, setting) in cases {
        assert_eq!(quick(query).scenario().unwrap_err().setting, Some(setting), "{query}");
    }
    assert_eq!(policy(&quick("rate=100/min")).limits()[0].quota.as_bucket().1, 100);
}

#[test]
fn the_gate_decides_a_stretch_as_the_replay_did() {
    let log = log(&sample::generate());
    for algorithm in ALGORITHMS {
        let policy = policy(&quick(&format!("algorithm={}&rate=3&burst=10", algorithm.id)));
        let mut replay = Replay::new(log.clone(), policy.clone()).unwrap();
        let report = replay.report();
        let top = &report.top_clients[0].group;
        let stretch = replay.excerpt(Time::ZERO..Time::NEVER, Some(&top.name)).unwrap();
        let (fields, recording) = Recording::of_excerpt(&stretch, &policy.limits()[stretch.limit]);
        let mut setup = GateSetup::read(&fields).unwrap();
        let end = Time(recording.arrivals.last().unwrap().at.0 + 1);
        setup.recording = Some(recording);
        let mut run = GateRun::new(setup);
        assert!(run.seek(end, u64::MAX));
        let counts = run.state().gate().counts;
        let shown = (counts[Outcome::Rejected], counts[Outcome::Delayed]);
        assert_eq!(shown, (top.rejected, top.delayed), "{}", algorithm.id);
    }
}

#[test]
fn the_gate_agrees_with_the_replay_however_many_requests_come_before() {
    let rows: String =
        (0..70_000u64).map(|index| format!("{}\n", index * 13 + index * index % 11)).collect();
    let log = log(&format!("time_ms\n{rows}"));
    let from = Time::from_millis(69_000 * 13);
    for (algorithm, limit) in
        ALGORITHMS.iter().flat_map(|it| [(it, "rate=7&burst=30"), (it, "rate=30&burst=33000")])
    {
        let policy = policy(&quick(&format!("algorithm={}&{limit}", algorithm.id)));
        let stretch = Replay::new(log.clone(), policy.clone())
            .unwrap()
            .excerpt(from..Time::NEVER, None)
            .unwrap();
        let (fields, recording) = Recording::of_excerpt(&stretch, &policy.limits()[0]);
        let (start, mut limiter) = (recording.start, policy.limits()[0].limiter());
        let mut setup = GateSetup::read(&fields).unwrap();
        setup.recording = Some(recording);
        let mut run = GateRun::new(setup);
        let mut expected = [0; 3];
        for (time, ..) in log.requests() {
            let outcome = limiter.admit(time, 1).outcome();
            if time >= start {
                expected[outcome as usize] += 1;
                assert!(run.seek(Time(time.0 + 1), u64::MAX));
                assert_eq!(run.state().gate().counts.0, expected, "{} {limit}", algorithm.id);
            }
        }
    }
}

#[test]
fn one_rejection_among_thousands_is_drawn_and_can_be_picked() {
    let busy = (0..5000).map(|client| format!("1738144813,{client}\n")).collect::<String>();
    let report =
        report(&log(&format!("time,ip\n{busy}1738144822,a\n1738144822,a\n")), "rate=1&burst=1");
    let picture = traffic::whole(SIZE, &report.timeline, Overlay::default());
    let rejected: Vec<_> =
        picture.still.0.iter().filter(|shape| shape.colour == Colour::Rejected).collect();
    let [shape] = rejected[..] else { panic!("{rejected:?}") };
    let Geometry::Block(bar, _) = shape.form else { panic!("{shape:?}") };
    assert!(bar.height() >= 2.0);
    assert_eq!(picture.hit(bar.centre()), Some(9));
    assert_eq!(
        words::step(&report.timeline, report.timeline.series.worst_step()),
        "29 Jan 2025, 10:00:22 to 10:00:23 UTC: 2 requests, 1 rejected"
    );
}

#[test]
fn a_timeline_of_any_length_has_a_few_labelled_times() {
    for last in ["0", "0.003", "1", "59", "4000", "200000", "9000000", "99000000"] {
        let report = report(&log(&format!("time\n0\n{last}\n")), "rate=1");
        let picture = traffic::whole(SIZE, &report.timeline, Overlay::default());
        let times = picture.labels.iter().filter(|label| label.point.y > SIZE.bottom - 20.0);
        assert!((1..=11).contains(&times.count()), "{last}: {:?}", picture.labels);
    }
}

#[test]
fn a_press_on_the_frontier_picks_the_nearest_rate_and_that_limit_meets_the_goal() {
    let log = log(&sample::generate());
    let goal = read_goal(Goal::LeaveUntouched, " 99% ").unwrap();
    let points: Vec<_> = Frontier::new(&log, goal, Key::Client).unwrap().collect();
    let picture = frontier::draw(SIZE, &points, None, Family::Bucket);
    assert_eq!(picture.hit(at(SIZE.right, 0.0)), Some(0));
    assert_eq!(picture.hit(at(0.0, SIZE.bottom)), Some(points.len() as u64 - 1));
    let picked = policy(&QuickLimit::of(
        &points[3].applied_to(&Frontier::token_bucket(Key::Client)).unwrap(),
    ));
    let clients = words::CountRange::clients(&Replay::new(log.clone(), picked).unwrap().totals());
    assert!(
        clients.most * 100 <= log.summary().clients && clients.most == points[3].clients_rejected
    );
    assert_eq!(read_goal(Goal::LeaveUntouched, "101").unwrap_err().setting, Some("share"));
}
