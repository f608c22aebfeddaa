//! The Lab without a browser: playing against real time, the pictures, and the controls.

use std::rc::Rc;

use ratelab::config::presets::{PRESETS, find};
use ratelab::config::read_scenario;
use ratelab::forms::UndoHistory;
use ratelab::forms::offers::{OFFERS, add_fault};
use ratelab::forms::scenario::Part;
use ratelab::limiter::number::percent;
use ratelab::limiter::{Outcome, Span};
use ratelab::playback::scenario::{ScenarioPlayback, ScenarioPlayer};
use ratelab::playback::{Playable, Player};
use ratelab::policy::InputKind;
use ratelab::scene::lab::charts::{self, ChartKind};
use ratelab::scene::lab::{PictureSize, PressTarget, Topology, draw, race, words};
use ratelab::scene::{Area, Colour, Geometry, Picture, Point};
use ratelab::sim::cluster::FaultKind;
use ratelab::sim::race::StoreAction;
use ratelab::sim::simulate;

const FRAME: Span = Span::from_millis(20);
const WIDE: Area = Area::new(0.0, 0.0, 670.0, 330.0);

fn ready(id: &str) -> &'static str {
    find(id).unwrap().text
}

fn played(text: &str, millis: u64) -> ScenarioPlayer {
    let mut playback =
        Player::new(ScenarioPlayback::new(Rc::new(read_scenario(text).unwrap())), true);
    playback.frame(Span::from_millis(millis), &mut || true);
    playback
}

fn picture(playback: &ScenarioPlayer) -> Picture {
    draw(WIDE, playback, &playback.run().report(), &Topology::of(playback.run()))
}

fn place(picture: &Picture, text: &str) -> Point {
    picture.labels.iter().find(|label| label.text == text).expect(text).point
}

fn crosses(picture: &Picture) -> Vec<Point> {
    let cross =
        |form: &Geometry| if let Geometry::Cross(point, _) = form { Some(*point) } else { None };
    picture.moving.0.iter().filter_map(|shape| cross(&shape.form)).collect()
}

/// The sizes of a phone and of a desktop.
fn sizes(topology: &Topology) -> [Area; 2] {
    let room = PictureSize::of(topology);
    let height = |width| if width < room.width { room.downward_height } else { room.height };
    [310.0, 670.0].map(|width| Area::new(0.0, 0.0, width, height(width)))
}

fn assert_fits(picture: &Picture, size: Area, what: &str) {
    for (index, label) in picture.labels.iter().enumerate() {
        assert!(size.contains(label.point), "{what}: {label:?}");
        let apart = |other: &Point| {
            (other.x - label.point.x).abs() > 30.0 || (other.y - label.point.y).abs() > 11.0
        };
        assert!(
            picture.labels[..index].iter().all(|other| apart(&other.point)),
            "{what}: {label:?}"
        );
    }
    for shape in picture.still.0.iter().chain(&picture.moving.0) {
        assert!(!format!("{shape:?}").contains("NaN"), "{what}: {shape:?}");
    }
}

#[test]
fn speed_frame_rate_and_a_slow_machine_change_no_result() {
    let scenario = read_scenario(ready("store-cas")).unwrap();
    for (speed, millis, has_time) in [(100, 17, true), (1000, 250, true), (100_000, 250, false)] {
        let mut playback = Player::new(ScenarioPlayback::new(Rc::new(scenario.clone())), true);
        playback.set_speed(speed);
        while playback.frame(Span::from_millis(millis), &mut || has_time) {}
        assert!(playback.is_over());
        assert_eq!(playback.run().report(), simulate(scenario.clone()).unwrap());
    }
}

#[test]
fn a_frame_out_of_time_does_little_and_says_so() {
    let flood = "rate_limiter: { default: { rate: 5 } }\nclients: [{ traffic_rate: 1000000 }]";
    let mut playback = played(flood, 0);
    assert!(playback.frame(Span::from_seconds(5), &mut || false));
    assert!(playback.is_lagging() && playback.run().counts().total() < 5000);
}

#[test]
fn a_fired_fault_is_the_same_as_a_scheduled_one() {
    let mut playback = played(ready("store-lua"), 5900);
    playback.fire(FaultKind::Outage(Span::from_seconds(5)));
    playback.frame(Span::from_seconds(60), &mut || true);
    let scheduled =
        ready("store-lua").replace("  nodes:", "  faults: [{ at: 5s, outage: 5s }]\n  nodes:");
    assert_eq!(playback.run().report(), simulate(read_scenario(&scheduled).unwrap()).unwrap());
}

#[test]
fn every_picture_fits_a_phone_and_a_desktop() {
    let many = |item: &dyn Fn(u32) -> String| (0..30).map(item).collect::<Vec<_>>().join(", ");
    let crowded = format!(
        "rate_limiter: {{ layers: [{}], routes: {{ {} }} }}\ncluster: {{ nodes: 5 }}",
        many(&|_| "{ rate: 3 }".into()),
        many(&|route| format!("/a/very/long/path/{route}: {{ rate: 1 }}")),
    );
    let unlimited = "rate_limiter: { routes: { /a: { rate: 1 } } }\nclients: [{}, { path: /a }]";
    let brief =
        "rate_limiter: { default: { algorithm: leaky-bucket, rate: 1, burst: 0 } }\nduration: 1ns";
    let endless = "rate_limiter: { default: { rate: 1/day, burst: 1e9 } }
clients: [{ traffic: none }]
duration: 36500day";
    for text in PRESETS.iter().map(|ready| ready.text).chain([&crowded, unlimited, brief, endless])
    {
        let playback = played(text, 2000);
        let (run, topology) = (playback.run(), Topology::of(playback.run()));
        for size in sizes(&topology) {
            assert_fits(&draw(size, &playback, &run.report(), &topology), size, text);
            for kind in [ChartKind::Traffic, ChartKind::Rejections, ChartKind::Buckets] {
                assert_fits(&charts::draw(size, kind, &run.report(), run, &topology), size, text);
            }
        }
    }
}

#[test]
fn a_request_is_counted_as_it_reaches_the_limit_that_refuses_it() {
    let text = "rate_limiter:
  layers: [{ name: wide, rate: 100 }, { name: narrow, rate: 1/min }]
  default: { rate: 100 }
clients: [{ traffic: steady, traffic_rate: 1, requests: 2 }]";
    let mut playback = played(text, 1890);
    let before = picture(&playback);
    let dot =
        before.hits.iter().find(|hit| PressTarget::of(hit.id) == PressTarget::Request(2)).unwrap();
    assert!(crosses(&before).is_empty() && playback.run().counts()[Outcome::Rejected] == 0);

    playback.frame(FRAME, &mut || true);
    let after = picture(&playback);
    let [cross] = crosses(&after)[..] else { panic!("not one cross") };
    assert!((cross.x - dot.area.centre().x).abs() < 10.0);
    assert!(place(&after, "wide").x < cross.x && cross.x < place(&after, "narrow").x);
    assert_eq!(place(&after, "1 rejected").x, place(&after, "narrow").x);

    playback.pick(2);
    assert!(!playback.is_playing());
    assert_eq!(
        words::describe_request(playback.run(), playback.inspected().unwrap()),
        "Request 2 at 1 s, from group 1 to /: rejected by the narrow layer."
    );
    playback.pick_neighbour(false);
    assert_eq!(playback.inspected().unwrap().id, 1);
}

#[test]
fn a_big_cluster_is_drawn_whole_with_a_bounded_number_of_shapes() {
    let mut playback = played(ready("big-cluster"), 3000);
    let shown = picture(&playback);
    let targets: Vec<_> = shown.hits.iter().map(|hit| PressTarget::of(hit.id)).collect();
    assert!((0..64).all(|node| targets.contains(&PressTarget::Node(node))));
    assert!((100..1000).contains(&shown.moving.0.len()));

    assert_eq!(
        shown.hit(place(&shown, "lua store")).map(PressTarget::of),
        Some(PressTarget::Store)
    );
    playback.fire(FaultKind::Outage(Span::from_seconds(5)));
    assert!(picture(&playback).labels.iter().any(|label| label.text == "down for 5 s"));
}

#[test]
fn a_rare_outcome_looks_rare() {
    let flood = |rate: u32| {
        let text = format!(
            "rate_limiter: {{ default: {{ rate: {rate}, burst: 5 }} }}
clients: [{{ traffic: steady, traffic_rate: 2000 }}]"
        );
        crosses(&picture(&played(&text, 4000))).len()
    };
    let (rare, usual) = (flood(1900), flood(100));
    assert!(rare > 0 && rare * 4 < usual, "{rare} and {usual}");
}

#[test]
fn what_stands_still_is_not_repainted() {
    let mut playback = played(ready("api"), 4000);
    let before = picture(&playback);
    playback.frame(FRAME, &mut || true);
    let after = picture(&playback);
    assert!(before.still == after.still && before.moving != after.moving);
}

#[test]
fn the_traffic_chart_has_a_bar_for_each_second_and_the_limit_as_a_line() {
    let text = "rate_limiter: { default: { rate: 4, burst: 1 } }
clients: [{ count: 2, traffic: steady, traffic_rate: 8 }]";
    let playback = played(text, 10_899);
    let (run, topology) = (playback.run(), Topology::of(playback.run()));

    let chart = charts::draw(WIDE, ChartKind::Traffic, &run.report(), run, &topology);
    assert!(chart.labels.iter().any(|label| label.text == "the limit of all 2 buckets"));
    let line = chart.moving.0.iter().find(|shape| shape.dashed).unwrap();
    let Geometry::Path(line) = &line.form else { panic!("not a line") };
    let bars: Vec<_> =
        chart.moving.0.iter().filter(|shape| shape.colour == Colour::Accepted).collect();
    assert_eq!(bars.len(), 10);
    assert!(
        bars.iter()
            .all(|bar| matches!(bar.form, Geometry::Block(area, _) if area.top == line[0].y))
    );
}

#[test]
fn the_traffic_chart_holds_every_request_that_is_counted() {
    let text = "rate_limiter: { default: { rate: 100 } }
clients: [{ traffic: steady, traffic_rate: 20 }]";
    let playback = played(text, 2370);
    let (run, topology) = (playback.run(), Topology::of(playback.run()));
    assert_eq!(run.counts()[Outcome::Accepted], 30);

    let chart = charts::draw(WIDE, ChartKind::Traffic, &run.report(), run, &topology);
    let height = |form: &Geometry| {
        if let Geometry::Block(bar, _) = form { Some(bar.height()) } else { None }
    };
    let heights: Vec<_> = chart.moving.0.iter().filter_map(|shape| height(&shape.form)).collect();
    assert!(
        matches!(heights[..], [whole, half] if (whole - 2.0 * half).abs() < 1e-6),
        "{heights:?}"
    );
}

#[test]
fn every_race_of_a_ready_scenario_is_kept_and_a_sample_is_owned_up_to() {
    let racing = |text: &&str| text.contains("store: naive") || text.contains("store: cas");
    for text in PRESETS.iter().map(|ready| ready.text).filter(racing) {
        let playback = played(text, 600_000);
        assert!(playback.is_over());
        assert_eq!(race::sample_note(playback.run()), "");
    }
    let busy = played(&ready("store-cas").replace("traffic_rate: 40", "traffic_rate: 400"), 3000);
    assert!(race::sample_note(busy.run()).contains("are a sample of"));
}

#[test]
fn a_race_is_drawn_from_its_own_operations() {
    for id in ["store-naive", "store-cas"] {
        let playback = played(ready(id), 4000);
        let races = playback.run().observer().unwrap().races();
        let incidents = playback.run().store().unwrap().incidents;
        assert_eq!(races.len() as u64, incidents.lost_updates + incidents.conflicts);
        assert!(races.len() > 10);
        for race in races {
            let size = Area::new(0.0, 0.0, 310.0, race::height(race));
            let diagram = race::draw(size, race);
            assert_fits(&diagram, size, id);
            let deeds = diagram.labels.iter().filter_map(|label| label.text.strip_prefix("reads "));
            let reads =
                race.operations.iter().filter(|operation| operation.action == StoreAction::Read);
            assert!(deeds.eq(reads.map(|read| read.tokens.to_string())));
        }
    }
}

#[test]
fn a_long_name_keeps_its_start_and_a_long_path_its_end() {
    let names = ["/api/v1/users", "/api/v1/orders", "/größe/1", "night shift"];
    assert_eq!(
        names.map(|name| words::cut(name, 8)),
        ["…1/users", "…/orders", "/größe/1", "night s…"]
    );
}

#[test]
fn a_share_is_never_rounded_to_all_or_none() {
    let shares = [0, 1, 5000, 9999, 10_000].map(|part| percent(part, 10_000, 1));
    assert_eq!(shares, ["0%", "0.01%", "50%", "99.99%", "100%"]);
    assert_eq!([percent(287, 1000, 0), percent(10, 15, 1)], ["29%", "66.7%"]);
    assert_eq!([percent(4, 1000, 0), percent(996, 1000, 0)], ["0.4%", "99.6%"]);
}

#[test]
fn each_control_shows_what_is_in_force_and_changes_it() {
    let inherited =
        "rate_limiter: { default: { limit: 5, window: 1 }, routes: { /a b: { key: ip } } }";
    for text in ["api", "layers", "slow-clock", "three-counters", "seven-clients"]
        .map(ready)
        .into_iter()
        .chain([inherited])
    {
        let scenario = read_scenario(text).unwrap();
        for part in Part::ALL {
            let item = part.names(&scenario).len().saturating_sub(2);
            for (index, control) in part.controls(text, &scenario, item).iter().enumerate() {
                let same = control.set(text, &scenario, &control.value).unwrap();
                assert_eq!(read_scenario(&same).unwrap().policy, scenario.policy, "{same}");
                let value = match &control.input {
                    InputKind::Choice(options) => &options[0].0,
                    InputKind::List => &control.value,
                    // Another unit would need a cost from each client.
                    InputKind::Text if control.label == "Unit" => &control.value,
                    // A node's own clock is modelled only for plain buckets.
                    InputKind::Text
                        if scenario.cluster.is_some()
                            && ["Refill every", "Block for"].contains(&control.label) =>
                    {
                        &control.value
                    }
                    InputKind::Text if control.label == "Method" => "PUT",
                    InputKind::Text if control.label == "Path" => "/seven",
                    InputKind::Text if ["Only when", "Unless"].contains(&control.label) => {
                        "{ user: a }"
                    }
                    InputKind::Text | InputKind::Number(_) => "7",
                };
                let changed = control.set(text, &scenario, value).unwrap();
                let shown = part.controls(&changed, &read_scenario(&changed).unwrap(), item);
                assert!(shown[index].value.starts_with(value), "{control:?}");
                assert_eq!(changed.matches('#').count(), text.matches('#').count());
            }
        }
    }
}

#[test]
fn controls_pick_a_real_limiter_and_set_its_options() {
    let mut text = String::from(
        "rate_limiter:\n  default:\n    limit: 100 # ours\n    window: 15min\n    key: ip\n",
    );
    let steps = [
        ("Limiter", "upstash", "fixedWindow: [100, 15m]"),
        ("tokenBucket", "1, 2s, 3", "tokenBucket: [1, 2s, 3]"),
        (
            "Limiter",
            "aspnetcore",
            "type: TokenBucket, TokenLimit: 3, TokensPerPeriod: 1, ReplenishmentPeriod: 2s",
        ),
        ("type", "FixedWindow", "type: FixedWindow, PermitLimit: 3, Window: 6s"),
        ("Limiter", "none", ""),
    ];
    for (label, value, options) in steps {
        let scenario = read_scenario(&text).unwrap();
        let control = Part::Limits
            .controls(&text, &scenario, 0)
            .into_iter()
            .find(|control| control.label == label);
        text = control.unwrap().set(&text, &scenario, value).unwrap();
        let limit = read_scenario(&text).unwrap().policy.limits()[0].clone();
        assert_eq!(
            (limit.real.map_or_default(|real| real.values.given.in_words()), limit.key.id()),
            (options.into(), "ip"),
            "{text}"
        );
    }
}

fn accept(label: &str, text: &str) -> String {
    let (offer, scenario) =
        (OFFERS.iter().find(|it| it.label == label), read_scenario(text).unwrap());
    assert!((offer.unwrap().applies)(&scenario), "{label}");
    (offer.unwrap().accept)(text, &scenario).unwrap()
}

#[test]
fn offers_write_out_the_clients_and_add_or_remove_a_cluster() {
    let json =
        r#"{"rate_limiter": {"layers": [{"key": "tenant", "rate": 9}], "default": {"rate": 2}}}"#;
    for text in [
        include_str!("data/policies/routes.yaml"),
        json,
        "rate_limiter: { default: { rate: 1000000 } }",
    ] {
        let written = read_scenario(&accept("Write out the stand-in clients", text)).unwrap();
        assert!(!written.clients_are_default);
        assert_eq!(written.groups, read_scenario(text).unwrap().groups);
    }
    let clustered = accept("Add a cluster", ready("api"));
    assert_eq!(read_scenario(&clustered).unwrap().cluster.unwrap().nodes, 3);
    assert_eq!(accept("Remove the cluster", &clustered), ready("api"));
}

#[test]
fn offers_lead_from_a_new_cluster_to_an_outage_and_a_race() {
    for rate in ["5/min", "10", "5000"] {
        let clustered = accept(
            "Add a cluster",
            &format!("rate_limiter: {{ default: {{ rate: {rate} }} }}\nduration: 5min"),
        );
        let after = |label| simulate(read_scenario(&accept(label, &clustered)).unwrap()).unwrap();
        assert!(after("Add an outage").cluster.unwrap().incidents.met_outage > 0);
        assert!(after("Let the nodes race").cluster.unwrap().incidents.lost_updates > 0);
    }
}

#[test]
fn a_fired_fault_joins_those_in_the_text_and_none_fires_after_the_end() {
    let block = "  faults:\n    # Mine\n    - at: 9s\n      restart: 1\n  nodes:";
    for faults in ["  nodes:", "  faults:\n  nodes:", "  faults: []\n  nodes:", block] {
        let text = ready("store-lua").replace("  nodes:", faults);
        let mut playback = played(&text, 0);
        playback.frame(Span(3_900_000_001), &mut || true);
        assert!(playback.fire(FaultKind::Expire));
        let written = add_fault(&text, &playback.run().faults()[0]).unwrap();
        assert!(written.contains("{ at: 3001ms, expire: all }"), "{written}");
        assert_eq!(written.matches('#').count(), text.matches('#').count());
        playback.frame(Span::from_seconds(90), &mut || true);
        assert_eq!(playback.run().report(), simulate(read_scenario(&written).unwrap()).unwrap());
        assert!(!playback.fire(FaultKind::Expire));
    }
}

#[test]
fn the_picture_says_who_waits_and_whom_a_dry_run_would_reject() {
    let ended = |limit: &str, retry: &str| {
        let text = format!(
            "rate_limiter: {{ default: {{ rate: 5, burst: 10, {limit} }} }}
clients: [{{ traffic: steady, traffic_rate: 20, retry: {retry} }}]"
        );
        let labels = picture(&played(&text, 70_000)).labels;
        labels.into_iter().map(|label| label.text).collect::<Vec<_>>().join("|")
    };
    assert!(ended("", "paced").contains("895 waiting|25% succeed"));
    let dry = ended("enforce: false", "none");
    assert!(dry.contains("26% would pass") && dry.contains("891 over"), "{dry}");
}

#[test]
fn changes_by_one_author_are_one_step_of_the_history_until_it_ends() {
    let mut history = UndoHistory::default();
    for (author, before) in [("keys", "a"), ("keys", "ab"), ("slider", "abc"), ("slider", "1")] {
        history.record(author, before);
    }
    history.end_step();
    history.record("slider", "2");
    let mut shown = "3".to_owned();
    let mut step = |back| {
        shown = history.step(back, &shown)?;
        Some(shown.clone())
    };
    let steps = [true, true, true, true, false, false].map(|back| step(back).unwrap_or_default());
    assert_eq!(steps, ["2", "abc", "a", "", "abc", "2"]);
    history.record("keys", "2");
    assert!(!history.can_step(false));
}
