//! The gate page without a browser: its settings, its sentences, and the view over time.

mod query;

use query::fields;
use ratelab::limiter::{Counts, Outcome, Rate, Span, Time};
use ratelab::playback::Player;
use ratelab::playback::gate::{
    EXERCISES, GatePlayback, GatePlayer, GateSetup, GateSpec, Overview, PANELS, PlacedRequests,
};
use ratelab::scene::slides::Slide;
use ratelab::scene::{Area, Colour, gate, overview, pseudocode, svg, words};

fn setup(query: &str) -> GateSetup {
    GateSetup::read(&fields(query)).unwrap()
}

fn play(player: &mut GatePlayer, millis: u64) {
    for _ in 0..millis / 50 {
        player.frame(Span::from_millis(50), &mut || true);
    }
}

fn played(query: &str, millis: u64) -> GatePlayer {
    let mut player = Player::new(GatePlayback::new(setup(query)), true);
    play(&mut player, millis);
    player
}

fn labels(player: &GatePlayer, lane: usize) -> String {
    let labels = gate::draw(gate::SMALL, player, lane).labels;
    Vec::from_iter(labels.into_iter().map(|label| label.text)).join("|")
}

#[test]
fn the_opening_traffic_is_never_idle_and_tells_the_windows_apart_in_ten_seconds() {
    let mut player = played("", 0);
    for _ in 0..200 {
        play(&mut player, 50);
        assert!(player.state().throughput() > 0, "{:?}", player.state().now);
    }
    let results = player.state().lanes[1..6].iter().map(|lane| (lane.counts.passed(), lane.peak));
    assert_eq!(std::collections::BTreeSet::from_iter(results).len(), 5);
}

#[test]
fn each_mechanism_has_its_sentence_and_a_refusal_its_retry_time() {
    let player = played("limit=10&window=10&at=5x10,13x3", 14_000);
    for (lane, sentence) in [
        (1, "6 of 10 tokens · full in 4 s"),
        (2, "3 of 10 waiting · the next waits 4 s"),
        (3, "3 of 10 used · resets in 6 s"),
        (4, "10 of 10 · the oldest leaves in 1 s|429 · retry in 2 s"),
        (5, "10 before × 60% + 3 now = 9 of 10"),
        (6, "the deadline is 4 s ahead"),
    ] {
        assert!(labels(&player, lane).contains(sentence), "{}", labels(&player, lane));
    }
    assert_eq!(player.state().lanes[3].history.previous(player.state().now), 10);
}

#[test]
fn a_limit_is_said_as_its_owner_would_and_is_read_back() {
    for (query, said, id) in [
        ("rate=500/min", "500 a minute, up to 500 at once", "rate"),
        ("rate=7/15min&burst=2000", "7 every 15 min, up to 2,000 at once", "rate"),
        ("algorithm=leaky-bucket&rate=1/h&burst=3", "1 an hour, 3 may wait", "rate"),
        ("algorithm=fixed-window&limit=100&window=15min", "100 in each 15 min", "limit"),
        ("algorithm=sliding-counter&limit=5000&window=1day", "about 5,000 in any 24 h", "limit"),
    ] {
        assert_eq!(words::headline(played(query, 0).state().gate()), said);
        let mut spec = GateSpec::default();
        spec["algorithm"] = fields(query)["algorithm"].take();
        let running = GateSetup::read(&spec).unwrap();
        spec.edit(id, Some(said.into()), &running);
        assert_eq!(GateSetup::read(&spec).unwrap().limit, setup(query).limit);
    }
    for text in ["200 a minute", "200 requests each minute", "12000 an hour", "400 in 2 min"] {
        assert_eq!(text.parse::<Rate>().unwrap().time_for(1), Span::from_millis(300));
    }
}

#[test]
fn a_bad_value_leaves_the_running_limit_as_it_is() {
    for query in ["", "rate=100/min", "limit=8&window=3", "algorithm=sliding-log&rate=2&window=9"] {
        for id in ["rate", "burst", "limit", "window", "cost", "traffic-rate", "at"] {
            for text in ["", "x", "-1"].into_iter().filter(|text| id != "at" || !text.is_empty()) {
                let mut spec = fields(query);
                let running = spec.read(&spec);
                let after =
                    spec.revise(&running, &|spec| spec.edit(id, Some(text.into()), &running.setup));
                assert_eq!((after.setup, spec[id].as_deref()), (running.setup.clone(), Some(text)));
                assert!(!after.faults.is_empty(), "{query} {id} {text}");
            }
        }
    }
}

#[test]
fn a_peak_counts_only_what_passed_under_the_present_limit() {
    let mut player = played("traffic=steady&traffic-rate=20", 3000);
    player.change(setup("rate=100/min&burst=20&traffic=steady&traffic-rate=20"));
    play(&mut player, 30_000);
    assert_eq!([2, 4].map(|lane| player.state().lanes[lane].peak), [20, 20]);
}

#[test]
fn the_caption_claims_only_what_the_run_shows() {
    let caption = |query| words::difference(played(query, 9000).state());
    assert_eq!(caption("traffic=none"), "No request has come yet.");
    assert!(caption("traffic=window-edge").contains("fixed window passed 20: twice the limit"));
    assert!(
        caption("rate=100&burst=100&traffic=window-edge&traffic-rate=5")
            .starts_with("All six passed as many")
    );
}

#[test]
fn placed_requests_are_read_written_and_played() {
    let placed = PlacedRequests::read("10sX5; 1, 2500ms,9 x 4,9,").unwrap();
    assert_eq!(placed.text(), "1,2.5,9x5,10x5");
    assert_eq!(played("at=1,2.5,9x5,10sx5", 60_000).state().sent, 12);
    assert_eq!(played("at=0.5x3&traffic=steady&traffic-rate=2", 1000).state().sent, 5);
    for (text, cause) in [
        ("1,soon", "not a duration"),
        ("1 2 3", "commas"),
        ("1x0", "at least 1"),
        ("-1", "negative"),
    ] {
        assert!(PlacedRequests::read(text).unwrap_err().message.contains(cause));
    }
    let many = Vec::from_iter((0..10_001).map(|second| second.to_string())).join(",");
    assert!(PlacedRequests::read(&many).unwrap_err().message.contains("10,000"));
}

#[test]
fn a_link_plays_what_was_sent_by_hand() {
    let mut player = played("", 1250);
    player.burst().unwrap();
    play(&mut player, 2000);
    player.send_now(2).unwrap();
    play(&mut player, 3000);
    let spec = player.with_sent(GateSpec::default());
    assert_eq!(spec["at"].as_deref(), Some("1.43x15,3.25x2"));
    let mut linked = Player::new(GatePlayback::new(GateSetup::read(&spec).unwrap()), true);
    play(&mut linked, 6250);
    let counts =
        |player: &GatePlayer| Vec::from_iter(player.state().lanes.iter().map(|it| it.counts));
    assert_eq!(counts(&linked), counts(&player));
}

#[test]
fn a_rewind_brings_back_the_limit_of_that_time() {
    let mut player = played("traffic=none", 2000);
    player.change(setup("traffic=none&burst=40&rate=5"));
    play(&mut player, 2000);
    player.rewind(Time::from_millis(1000));
    assert_eq!((player.setup().shown("burst"), player.restorations()), ("10".into(), 1));
    player.burst().unwrap();
    assert_eq!(player.state().gate().counts, Counts([10, 0, 5]));

    let mut player = played("at=1", 2000);
    player.pick(0);
    player.rewind(Time::from_millis(500));
    assert_eq!(player.picked(), None);
    player.pick(0);
    assert_eq!(player.picked(), None);
}

#[test]
fn the_view_over_time_agrees_with_the_run() {
    for query in
        ["", "at=1,1.9x12,2x12,7.99", "cost=3&traffic=poisson", "traffic=steady&traffic-rate=3000"]
    {
        let (overview, player) = (Overview::new(&setup(query), Time::ZERO), played(query, 8000));
        assert_eq!(overview.end, player.state().now);
        for place in 0..PANELS.len() {
            let mut counts = Counts::default();
            overview
                .requests
                .iter()
                .for_each(|reasons| counts[reasons[place].decision.outcome] += 1);
            let expected = player.state().lanes[place + 1].counts;
            assert_eq!(overview.lanes[place].counts.last(), Some(&expected), "{query}");
            assert!(counts == expected || (counts.total() == 0 && expected.total() > 400));
        }
    }
    assert!(!Overview::new(&setup("at=1x1000000000"), Time::ZERO).is_whole());
}

#[test]
fn the_window_edge_is_sized_to_any_limit() {
    for query in
        ["", "limit=1&window=1", "rate=3&burst=7", "limit=5000&window=1h", "burst=12&rate=6&cost=3"]
    {
        let mut spec = fields(query);
        spec.place(&EXERCISES[0].requests(&setup(query)));
        let state = Overview::new(&GateSetup::read(&spec).unwrap(), Time::ZERO).state;
        let limit = setup(query).limit.quota.as_window().0;
        assert_eq!([state.lanes[3].peak, state.lanes[4].peak], [2 * limit, limit], "{query}");
    }
}

#[test]
fn pseudocode_lights_the_line_that_decided_with_its_values() {
    let overview =
        Overview::new(&setup("limit=5&window=10&max-wait=1s&at=9x5,10x3,11.5"), Time::ZERO);
    for reasons in overview.requests.iter().flatten() {
        let lines = pseudocode::lines(reasons);
        assert!(lines.len() <= pseudocode::MOST_LINES);
        let lit = Vec::from_iter(lines.iter().filter_map(|line| line.decided));
        assert_eq!(lit, [reasons.decision.outcome]);
    }
    let tests = overview.requests[5].iter().map(|it| pseudocode::lines(it).remove(1).values);
    let expected =
        ["1 > 0.5", "4.5 + 1 ≤ 5 + 1", "0 + 1 ≤ 5", "5 + 1 > 5", "5 + 1 > 5", "11 s > 10 s"];
    assert_eq!(Vec::from_iter(tests), expected);
    assert_eq!(words::reason(&overview.requests[0][1]), "the queue was empty, so it went at once");
    assert_eq!(overview.requests[6][1].decision.outcome, Outcome::Rejected);
}

#[test]
fn a_saved_picture_has_every_shape_and_label() {
    let colours = Colour::ALL.map(|colour| colour.id().to_owned());
    let player = played("", 2500);
    let overview = Overview::new(player.setup(), Time::ZERO);
    for slide in [Slide::of_gate(&player), Slide::of_panels(&player), Slide::of_overview(&overview)]
    {
        let text = svg::write(&slide, &colours);
        let count = |part: fn(&ratelab::scene::Picture) -> usize| {
            slide.1.iter().map(|it| part(&it.1)).sum::<usize>()
        };
        assert_eq!(
            text.matches(" opacity=").count(),
            count(|it| it.still.0.len() + it.moving.0.len())
        );
        assert_eq!(text.matches("<text ").count(), count(|it| it.labels.len()));
        assert!(text.contains("5 a second, up to 10 at once"));
    }
}

#[test]
fn extreme_settings_draw_in_every_view() {
    for limit in [
        "rate=1000000&burst=1",
        "rate=1/36500day&burst=1e9",
        "limit=1&window=1us",
        "algorithm=leaky-bucket&burst=0",
        "limit=42&window=36500day&cost=50",
    ] {
        for traffic in ["", "traffic=window-edge", "at=0,36500day", "at=0x1e9", "traffic=none"] {
            let query = format!("{limit}&{traffic}");
            let (setup, player) = (setup(&query), played(&query, 50));
            let view = Overview::new(&setup, Time::ZERO);
            for size in [gate::SMALL, overview::NATURAL, Area::new(0.0, 0.0, 30.0, 20.0)] {
                assert!(!overview::draw(size, &view, Some(0)).summary.is_empty());
                assert!(
                    (0..=PANELS.len())
                        .all(|lane| !gate::draw(size, &player, lane).labels.is_empty())
                );
            }
            for exercise in &EXERCISES {
                let requests = exercise.requests(&setup);
                assert_eq!(PlacedRequests::read(&requests.text()), Ok(requests), "{query}");
            }
        }
    }
}

#[test]
fn requests_of_one_instant_are_drawn_at_it_and_each_can_be_seen() {
    let view = Overview::new(&setup("limit=5&window=10&at=9x5,10x5"), Time::ZERO);
    let layout = overview::OverviewLayout::new(overview::NATURAL, &view);
    let places = layout.places(&view);
    assert!(places[..5].iter().all(|place| place.x == layout.x(Time::from_millis(9000))));
    assert!(places[..5].array_windows().all(|[lower, higher]| lower.y - higher.y > 6.0));
}

#[test]
fn an_empty_queue_does_not_block_another_algorithm_and_a_cost_is_named() {
    let (mut spec, running) =
        (fields("algorithm=leaky-bucket&burst=0"), setup("algorithm=leaky-bucket&burst=0"));
    spec.edit("algorithm", Some("fixed-window".into()), &running);
    assert_eq!(GateSetup::read(&spec).unwrap().limit.capacity(), 1);
    let player = played("burst=12&rate=6&cost=3&traffic=window-edge", 5000);
    assert!(words::difference(player.state()).contains("passed a cost of 24"));
    assert_eq!(words::peak_label(player.state()), "Cost in 2 s");
}

#[test]
fn an_exercises_reasons_add_up_and_its_slide_fits_it_and_has_a_key() {
    let view = Overview::new(&setup("rate=1/2s&burst=4&at=0,0,0,1,1,4,5,5,9"), Time::ZERO);
    assert_eq!(words::reason(&view.requests[3][0]), "needed 1, had 1.5; 0.5 left");
    let slide = Slide::of_overview(&view);
    let labels = Vec::from_iter(slide.1.iter().flat_map(|it| &it.1.labels).map(|it| &*it.text));
    assert!(
        ["1 s", "9 s", "16 s", "Rejected"].iter().all(|label| labels.contains(label)),
        "{labels:?}"
    );
    assert!(!labels.iter().any(|label| label.contains("click") || *label == "32 s"));
}
