//! Published limits: plans, units, the automatic speed, and the Embed form.

use ratelab::forms::{EmbedForm, STARTS};
use ratelab::limiter::{Outcome, Span};
use ratelab::playback::Player;
use ratelab::playback::gate::{
    GatePlayback, GatePlayer, GateSetup, GateSpec, PublishedSpec, choose_plan,
};
use ratelab::scene::{Area, meter, words};

/// `limits` are each as `name=value&…`, and so is `run`.
fn setup(limits: &[&str], run: &str) -> Result<GateSetup, String> {
    let value = |text: &str, name: &str| {
        text.split('&')
            .find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
    };
    let (mut spec, mut faults) = (GateSpec::default(), Vec::new());
    GateSpec::ids().into_iter().for_each(|id| spec[id] = value(run, id));
    let children =
        Vec::from_iter(limits.iter().map(|text| PublishedSpec::from_fn(&|name| value(text, name))));
    spec.published = choose_plan(&children, value(run, "plan").as_deref(), &mut faults).1;
    faults.pop().map_or_else(|| GateSetup::read(&spec), Err).map_err(|fault| fault.to_string())
}

fn player(limits: &[&str], run: &str) -> GatePlayer {
    Player::new(GatePlayback::new(setup(limits, run).unwrap()), true)
}

fn levels(player: &GatePlayer) -> Vec<u64> {
    (0..player.setup().plan.len())
        .map(|place| player.state().gate().level(place, player.state().now).0)
        .collect()
}

const HOURLY: &str = "algorithm=fixed-window&limit=5000&window=1h&window-start=first-request";
const TOKENS: &str = "rate=40000/min&unit=tokens&cost=500-4000";

#[test]
fn the_opening_traffic_holds_runs_out_and_recovers_within_half_a_minute() {
    let cases = [
        (&[HOURLY][..], "1 s here is 4 min"),
        (&["rate=2&burst=40"], ""),
        (&["rate=20/min", TOKENS], "1 s here is 5 s"),
        (&["algorithm=sliding-log&limit=1000&window=1day"], "1 s here is 2 h"),
        (&["algorithm=sliding-counter&rate=3/min"], "1 s here is 10 s"),
        (&["rate=100000/month"], "1 s here is 7 days"),
        (&["rate=5&burst=10&block=1min"], "1 s here is 5 s"),
    ];
    for (limits, pace) in cases {
        let mut player = player(limits, "");
        assert_eq!(words::pace(&player), pace);
        // What had passed when the first refusal came, and whether any passed after that.
        let (mut held, mut recovered) = (None, false);
        for _ in 0..600 {
            player.frame(Span::from_millis(50), &mut || true);
            let gate = player.state().gate();
            if gate.counts[Outcome::Rejected] > 0 {
                recovered |= gate.counts.passed() > *held.get_or_insert(gate.counts.passed());
                assert!(gate.told.is_some());
            }
        }
        assert!(held >= Some(3) && recovered, "{limits:?}: {held:?}");
    }
}

#[test]
fn the_speed_changes_nothing_that_happens() {
    let counts = [("auto", 100), ("60", 400)].map(|(speed, frames)| {
        let mut player = player(
            &["rate=500/h", "rate=900000/h&unit=tokens&cost=500-4000"],
            &format!("speed={speed}"),
        );
        (0..frames).for_each(|_| _ = player.frame(Span::from_millis(200), &mut || true));
        (
            player.state().now,
            player.state().gate().counts,
            levels(&player),
            words::throughput(player.state()),
        )
    });
    assert_eq!(counts[0], counts[1]);
    assert!(counts[0].3.ends_with("/h"));
}

#[test]
fn a_request_is_charged_to_all_of_its_plans_limits_or_to_none() {
    let limits = [
        "plan=Free&rate=20/min",
        "rate=1000/min&unit=tokens&cost=300",
        "plan=Pro&rate=2/min",
        "rate=5000/day&unit=tokens",
    ];
    let mut free = player(&limits, "traffic=none");
    free.send_now(5).unwrap();
    assert_eq!((levels(&free), free.state().gate().counts.0), (vec![17, 100, 4100], [3, 0, 2]));
    let picture = meter::draw(Area::new(0.0, 0.0, 700.0, 320.0), &free);
    let labels = Vec::from_iter(picture.labels.iter().map(|label| label.text.as_str()));
    for label in [
        "429 · needs 300 tokens · retry in 12 s",
        "20 requests a minute",
        "17 left",
        "full again in 9 s",
        "5,000 tokens a day",
    ] {
        assert!(labels.contains(&label), "{label} in {labels:?}");
    }
    let mut pro = player(&limits, "traffic=none&plan=pro");
    pro.send_now(5).unwrap();
    assert_eq!(levels(&pro), [400, 0, 4400]);
}

#[test]
fn all_that_is_sent_is_decided_at_once() {
    for (limits, count) in [
        (&["rate=5"][..], 1_000_000_000),
        (&["rate=20/min", TOKENS], 400_000),
        (&["rate=5&block=1s"], 400_000),
    ] {
        let mut player = player(limits, "traffic=none");
        player.send_now(count).unwrap();
        assert!(player.state().lanes.iter().all(|lane| lane.counts.total() == count));
    }
}

#[test]
fn a_faulty_child_is_named() {
    let plans = Vec::from_iter((1..=9).map(|number| format!("rate=1&plan=P{number}")));
    let cases = [
        (setup(&["rate=1", "unit=tokens"], ""), "rate-limit: number 2: rate: is missing"),
        (setup(&["rate=1&cost=9-3"], ""), "rate-limit: number 1: cost: “3” must be at least 9"),
        (
            setup(&["limit=1&window=1&window-start=first-request"], ""),
            "rate-limit: number 1: window-start: has no effect on token-bucket",
        ),
        (setup(&["rate=1"; 9], ""), "rate-limit: number 9: is above the limit of 8"),
        (
            setup(&Vec::from_iter(plans.iter().map(String::as_str)), ""),
            "plan: “P9” is above the limit of 8 plans",
        ),
        (setup(&["rate=1&plan=Free"], "plan=Gold"), "plan: “Gold” is not the plan"),
    ];
    for (result, message) in cases {
        assert!(
            result.as_ref().is_err_and(|fault| fault.starts_with(message)),
            "{:?}",
            result.err()
        );
    }
}

#[test]
fn the_embed_form_writes_a_tag_that_states_its_limits_and_keeps_text_as_text() {
    let said = STARTS.map(|(_, query)| EmbedForm::starting(query).in_words().unwrap());
    assert_eq!(said[..2], ["5,000 requests an hour.", "2 requests a second, up to 40 at once."]);
    let mut form = EmbedForm::starting("rate=5/min&traffic=steady");
    assert_eq!(
        form.tag("/a?b&c"),
        "<rate-lab rate=\"5/min\" burst=\"5\" traffic=\"steady\">\n  5 requests a minute.\n  <a href=\"/a?b&amp;c\">See it live</a>.\n</rate-lab>"
    );
    form.add_plan();
    form.edit(1, "algorithm", "fixed-window");
    form.edit(1, "label", "\"><b>{x}");
    form.set_view("compare");
    let child = "<rate-limit plan=\"Pro\" label=\"&#34;&#62;&#60;b&#62;&#123;x&#125;\" algorithm=\"fixed-window\" limit=\"5\" window=\"1min\">";
    assert!(form.tag("").contains(child) && !form.tag("").contains("<b>"), "{}", form.tag(""));
    assert_eq!(EmbedForm::from_query(&form.query()), form);
    form.edit(1, "window", "soon");
    assert_eq!(
        form.in_words().map_err(|(place, fault)| (place, fault.setting)),
        Err((Some(1), Some("window")))
    );
}
