//! Rates, durations and the gate's settings, as people write them and as nobody should.

mod query;

use query::fields;
use ratelab::limiter::{Rate, Span, Time};
use ratelab::playback::Player;
use ratelab::playback::gate::{GatePlayback, GateSetup, GateSpec};
use ratelab::scene::{self, Area};
use ratelab::sim::random::Random;

#[test]
fn rates_are_read_in_every_usual_spelling() {
    let spellings = [
        ("10/s", "10|10/s|10r/s|10 R/S|10 per second| 10 / sec |10rps|10 req/s|1e1|10.0|10 qps"),
        ("5/min", "5/min|5/60|5r/m|5 per minute|5/MIN|5 / 1 min|5 rpm|5 requests per minute"),
        ("1,000/h", "1000/h|1,000/hour|1 000 / hr|1_000/3600s"),
        ("500/day", "500/day|500/d|500/24h"),
        ("100/15min", "100/15min|100 per 15 minutes|100/900|100 every 0.25h"),
        ("0.0833/s", "0.0833|.0833"),
    ];
    for (said, spellings) in spellings {
        for spelling in spellings.split('|') {
            assert_eq!(spelling.parse::<Rate>().unwrap().to_string(), said, "{spelling}");
        }
    }
}

#[test]
fn durations_are_read_in_every_usual_spelling() {
    let spellings = [
        (60_000, "60|60s|1min|1 Minute|1m|60 seconds|60000ms|a minute"),
        (250, "250ms|250 MS|0.25|0.25 sec|250000us"),
        (86_400_000, "1day|1d|24h|24 hours|1440min"),
    ];
    for (millis, spellings) in spellings {
        for spelling in spellings.split('|') {
            assert_eq!(spelling.parse(), Ok(Span::from_millis(millis)), "{spelling}");
        }
    }
}

#[test]
fn a_bad_setting_is_named_with_its_cause() {
    let cases = [
        ("rate=fast", "rate: “fast” is not a rate"),
        ("rate=0", "rate: “0” must be above 0"),
        ("rate=-5", "rate: “-5” must be above 0"),
        ("rate=1,5", "rate: “1,5” is not a rate"),
        ("rate=5 10", "rate: “5 10” is not a rate"),
        ("rate=5/0", "rate: “5/0” needs a period above 0"),
        ("rate=1000001", "rate: “1000001” is above the limit of 1,000,000/s"),
        ("traffic-rate=1e30", "traffic-rate: “1e30” is above the limit of 1,000,000/s"),
        ("burst=2.5", "burst: “2.5” is not a whole number"),
        ("burst=0", "burst: must be at least 1"),
        ("burst=1000000001", "burst: “1000000001” is above the limit of 1,000,000,000"),
        ("cost=0", "cost: “0” must be at least 1"),
        ("limit=5", "limit: needs a window"),
        ("limit=5&window=1&rate=5", "limit: can't stand beside rate or burst"),
        ("rate=1/min&window=1s", "window: 1 s at 1/min holds less than one request"),
        ("window=soon", "window: “soon” is not a duration"),
        ("algorithm=sieve", "algorithm: “sieve” is not one of token-bucket, leaky-bucket"),
    ];
    for (query, message) in cases {
        let faults = fields(query).read(&GateSpec::default()).faults;
        assert!(faults[0].to_string().starts_with(message), "{query}: {faults:?}");
    }
}

#[test]
fn a_faulty_field_keeps_its_last_good_value_and_the_others_apply() {
    let reading = fields("rate=oops&burst=30").read(&fields("rate=7&burst=20"));
    assert_eq!(reading.sound, fields("rate=7&burst=30"));
}

#[test]
fn a_limit_is_said_back_in_words() {
    let cases = [
        ("rate=5&burst=25&window=60", "5/s: one every 200 ms, 300 in 60 s, plus a burst of 25"),
        ("rate=100/min", "100/min: one every 600 ms, 100 in 60 s, plus a burst of 100"),
        ("limit=3&window=60", "3/min: one every 20 s, 3 in 60 s, plus a burst of 3"),
        ("algorithm=sliding-log", "At most 10 requests in any 2 s"),
    ];
    for (query, words) in cases {
        let setup = GateSetup::read(&fields(query)).unwrap();
        assert_eq!(setup.limit.describe(false), words);
    }
}

/// Text made of pieces that the parsers know, and of some that they don't.
fn babble(random: &mut Random) -> String {
    const NUMBERS: &str = "0 1 3 7 60 0.001 999983 1e6 1e9 1000000000 36500 0.000000001 \
        999999999999999999999999 18446744073709551615 1e-30 1e999";
    const REST: &str = "/ / / . , _ - e r per s ms ns min h day week µs é \u{a0} \0 NaN";
    let mut pick = |words: &'static str| {
        let words: Vec<_> = words.split(' ').collect();
        words[random.below(words.len() as u64) as usize]
    };
    let pieces = pick("N N N NR NRN NRR NRNR RN NRNRN");
    pieces.chars().map(|kind| pick(if kind == 'N' { NUMBERS } else { REST })).collect()
}

#[test]
fn any_text_is_a_rate_that_reads_back_or_is_an_error() {
    let (mut random, mut read) = (Random::new(1, 0), 0);
    for _ in 0..30_000 {
        let text = babble(&mut random);
        _ = text.parse::<Span>();
        if let Ok(rate) = text.parse::<Rate>() {
            let again: Rate = rate.to_string().parse().unwrap_or_else(|e| panic!("{text}: {e}"));
            assert_eq!(again.tokens_in(Span::SECOND), rate.tokens_in(Span::SECOND), "{text}");
            read += 1;
        }
    }
    assert!(read > 3000);
}

#[test]
fn any_address_gives_a_run_that_plays_and_draws() {
    let mut random = Random::new(2, 0);
    for _ in 0..1500 {
        let mut fields = GateSpec::default();
        for field in GateSpec::ids() {
            fields[field] = match field {
                "algorithm" => {
                    Some(ratelab::limiter::ALGORITHMS[random.below(6) as usize].id.into())
                }
                "traffic" => {
                    Some(ratelab::sim::traffic::Pattern::ALL[random.below(7) as usize].id().into())
                }
                _ => (random.below(5) < 2).then(|| babble(&mut random)),
            };
        }
        let setup = fields.read(&GateSpec::default()).setup;
        let mut player = Player::new(GatePlayback::new(setup), false);
        player.send_now(3).unwrap();
        player.step();
        player.step();
        assert!(player.state().now > Time::ZERO, "{fields:?}");
        let size = Area::new(0.0, 0.0, 600.0, 240.0);
        for lane in 0..player.state().lanes.len() {
            assert!(scene::gate::draw(size, &player, lane).summary.contains("rejected"));
        }
        assert!(scene::timeline::draw(size, player.run()).summary.contains("offered"));
    }
}
