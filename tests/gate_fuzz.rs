//! Seeded use of the gate's controls, with all that a page would show after each. `FUZZ_CASES`
//! makes a run longer.

use std::panic::catch_unwind;

use ratelab::limiter::{ALGORITHMS, Span, Time};
use ratelab::playback::Player;
use ratelab::playback::gate::{GatePlayback, GatePlayer, GateSpec, Overview, PANELS, ParsedSpec};
use ratelab::policy::real::LIMITERS;
use ratelab::scene::{gate, meter, overview, pseudocode, timeline, words};
use ratelab::sim::random::Random;
use ratelab::sim::traffic::Pattern;

const TEXTS: [&str; 13] =
    ["", "0", "1", "3", "40", "60", "5/min", "1/day", "250ms", "1h", "x", "auto", "1,2x3,9"];

struct Page {
    random: Random,
    reading: ParsedSpec,
    player: GatePlayer,
}

impl Page {
    fn new(seed: u64) -> Self {
        let fields = GateSpec::default();
        let reading = fields.read(&fields);
        let player = Player::new(GatePlayback::new(reading.setup.clone()), true);
        Self { random: Random::new(seed, 0), reading, player }
    }

    fn one_of<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.below(options.len() as u64) as usize]
    }

    fn change_a_setting(&mut self) {
        let running = self.reading.setup.clone();
        let (id, text) = match self.random.below(8) {
            0 => ("algorithm", self.one_of(&ALGORITHMS).id),
            1 => ("traffic", self.one_of(&Pattern::ALL).id()),
            2 => ("rate", self.one_of(&["5", "5/min", "1/day"])),
            _ => (self.one_of(&GateSpec::ids()), self.one_of(&TEXTS)),
        };
        let limiter = (self.random.below(4) > 0).then(|| self.one_of(&LIMITERS));
        let option = running.limit.real.as_ref().map(|real| real.limiter.options);
        let option = option.map(|all| &all[self.random.below(all.len() as u64) as usize]);
        let kind = self.random.below(6);
        let mut fields = self.reading.sound.clone();
        let reading = fields.revise(&self.reading, &|fields| match (kind, option) {
            (0, _) => fields.limit.choose_limiter(&running.limit, limiter),
            (1 | 2, Some(it)) => fields.limit.edit_option(&running.limit, it, Some(text.into())),
            _ => fields.edit(id, Some(text.into()), &running),
        });
        // A flood would only make the test slow.
        if reading.setup.traffic_rate.hertz() * reading.setup.speed as f64 <= 1e7 {
            self.player.change(reading.setup.clone());
            self.reading = reading;
        }
    }

    fn act(&mut self) {
        let Self { random, player, .. } = self;
        match random.below(14) {
            0 => player.toggle(),
            1 => _ = player.burst(),
            2 => player.step(),
            3 => {
                let to = Time(random.below(player.run().head().0));
                player.rewind(to);
            }
            4 => player.rewind(Time::ZERO),
            5 => {
                let (index, playing) = (random.below(player.state().sent + 2), player.is_playing());
                player.pick(index);
                player.set_playing(playing);
            }
            6 if random.below(9) == 0 => player.restart(),
            7 | 8 => self.change_a_setting(),
            9 => player.set_playing(true),
            _ => _ = player.frame(Span(random.below(250_000_000).into()), &mut || true),
        }
    }

    fn show(&mut self) {
        let (player, state) = (&self.player, self.player.state());
        for (place, lane) in state.lanes.iter().enumerate() {
            assert_eq!(lane.counts.total(), state.sent);
            assert_eq!(lane.served + lane.waiting().len() as u64, lane.counts.passed());
            assert!(!gate::draw(gate::LARGE, player, place).labels.is_empty());
        }
        let mut said = vec![
            timeline::draw(gate::SMALL, player.run()).summary,
            meter::draw(gate::LARGE, player).summary,
            words::throughput(state),
        ];
        _ = words::difference(state);
        if let Some(picked) = player.picked() {
            said.extend([words::reason(picked), picked.response().to_string()]);
            assert!(pseudocode::lines(picked).len() <= pseudocode::MOST_LINES);
        }
        if self.random.below(60) == 0 {
            let view = Overview::new(player.setup(), Time::ZERO);
            assert_eq!(view.lanes.len(), PANELS.len());
            said.push(overview::draw(overview::NATURAL, &view, None).summary);
        }
        assert!(said.iter().all(|text| !text.is_empty()));
    }
}

#[test]
fn random_use_of_the_controls_keeps_the_lanes_in_step_and_every_view_drawn() {
    let cases = std::env::var("FUZZ_CASES").map_or(100, |cases| cases.parse().unwrap());
    let fails = |&seed: &u64| {
        catch_unwind(|| {
            let mut page = Page::new(seed);
            for _ in 0..120 {
                page.act();
                page.show();
            }
        })
        .is_err()
    };
    assert_eq!(Vec::from_iter((0..cases).filter(fails)), [0; 0], "these seeds failed");
}
