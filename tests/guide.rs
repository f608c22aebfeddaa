//! Each lesson's claim, held against the runs that it is written from.

use std::collections::BTreeSet;

use ratelab::config::presets;
use ratelab::guide::exercise::decisions;
use ratelab::guide::prose::{Block, Piece, pieces, unbroken};
use ratelab::guide::questions::QUESTIONS;
use ratelab::guide::{LESSONS, LessonContent, Trial, View};
use ratelab::limiter::{
    Algorithm, Outcome, Span, Time, fixed_window, gcra, leaky_bucket, sliding_counter, sliding_log,
    token_bucket,
};
use ratelab::playback::gate::{GateRun, GateSetup};
use ratelab::scene::{Area, Geometry};
use ratelab::sim::race::{RaceOutcome, StoreAction};

struct Read<const N: usize> {
    trials: [Trial; N],
    blocks: Vec<Block>,
}

fn read<const N: usize>(slug: &str) -> Read<N> {
    let lesson = LESSONS.iter().find(|lesson| lesson.slug == slug).unwrap();
    let LessonContent { mut before, figure, after } = (lesson.write)();
    before.extend(after);
    Read { trials: figure.trials.try_into().ok().unwrap(), blocks: before }
}

fn texts(block: &Block) -> &[String] {
    match block {
        Block::Paragraph(text) | Block::Code(text) => std::slice::from_ref(text),
        Block::List(items) => items,
        Block::Table { .. } | Block::Race(_) | Block::OverTime(_) => &[],
    }
}

impl<const N: usize> Read<N> {
    #[track_caller]
    fn says(&self, phrases: &[&str]) {
        for phrase in phrases {
            let said = self.blocks.iter().flat_map(texts).any(|text| text.contains(phrase));
            assert!(said, "the lesson does not say {phrase:?}");
        }
    }

    fn each<T>(&self, measure: impl Fn(&Trial) -> T) -> [T; N] {
        self.trials.each_ref().map(measure)
    }

    /// The share of a group's attempts that was rejected in each trial.
    fn losses(&self, group: usize) -> [f64; N] {
        self.each(|trial| trial.group(group).totals.rejection_rate)
    }
}

#[test]
fn a_limit_for_each_client_saves_the_visitors() {
    let lesson = read("why");
    assert_eq!(lesson.trials[0].capacity(), 4 * 10);
    assert!(matches!(lesson.each(|trial| trial.group(0).succeeded), [40..=60, 200]));
    let wasted = |trial: &Trial| trial.report.service.as_ref().unwrap().counts.wasted;
    assert!(matches!(lesson.each(wasted), [300..1000, 0]));
}

/// The seconds at which an algorithm lets the exercise's requests go on.
fn passes(algorithm: &Algorithm) -> Vec<f64> {
    let passed =
        decisions(algorithm).into_iter().filter(|it| it.decision.outcome != Outcome::Rejected);
    passed.map(|it| (it.arrival.at + it.decision.delay).seconds()).collect()
}

#[test]
fn the_exercise_comes_out_as_the_lessons_work_it_by_hand() {
    let bucket = passes(&token_bucket::ALGORITHM);
    assert_eq!(bucket[..7], [7.0, 7.5, 8.0, 8.5, 9.0, 10.0, 11.0]);
    assert_eq!(decisions(&token_bucket::ALGORITHM)[6].decision.had.approximate(), 0.75);
    assert_eq!(passes(&gcra::ALGORITHM), bucket);
    assert_eq!(passes(&leaky_bucket::ALGORITHM)[..4], [7.0, 9.0, 11.0, 13.0]);
    assert_eq!(passes(&fixed_window::ALGORITHM)[5..], [10.0, 10.5, 11.0, 11.5, 12.0, 33.0]);
    assert_eq!(passes(&sliding_log::ALGORITHM)[4..6], [9.0, 18.0]);
    assert_eq!(passes(&sliding_counter::ALGORITHM)[4..6], [9.0, 12.0]);
}

#[test]
fn gcra_and_the_bucket_pass_the_same_requests() {
    let [gcra, bucket] = read("gcra").each(|trial| trial.times(&[Outcome::Accepted]));
    assert!(gcra == bucket && gcra.len() == 8 + 18 - 1);
}

#[test]
fn real_limiters_with_the_same_numbers_pass_less_and_less() {
    let [textbook, express, nest, haproxy] = read("real-limiters").each(Trial::passed);
    assert!(
        textbook > express && express > nest && nest > haproxy,
        "{textbook} {express} {nest} {haproxy}"
    );
}

#[test]
fn the_size_of_a_request_decides_which_limit_runs_out() {
    let by_limit = |trial: &Trial| [0, 1].map(|limit| trial.report.limits[limit].rejected);
    assert!(matches!(read("requests-and-tokens").each(by_limit), [[1..80, 0], [0, 1..80]]));
}

#[test]
fn a_bucket_passes_its_burst_and_then_its_rate() {
    let lesson = read("burst-and-rate");
    // The token that is due at the very end comes too late.
    assert_eq!(lesson.each(Trial::passed), [100 + 80 - 1, 10 + 80 - 1, (100 + 80) / 5 - 1]);
    assert_eq!(lesson.each(|trial| trial.peak(Span::SECOND)), [60, 19, 21]);
}

#[test]
fn overflow_is_rejected_or_paid_for_in_delay() {
    let lesson = read("overflow");
    assert_eq!(lesson.each(|it| it.run.counts().0), [[50, 0, 50], [100, 0, 0], [50, 50, 0]]);
}

#[test]
fn a_bare_rate_is_for_each_second_whatever_the_window() {
    let lesson = read("rate-and-window");
    assert_eq!(lesson.each(Trial::passed), [300, 9, 1]);
}

#[test]
fn only_the_log_holds_a_limit_across_the_edge_and_it_pays_in_memory() {
    let lesson = read("window-edge");
    assert_eq!(lesson.each(|trial| trial.peak(trial.quota(0).as_window().1)), [20, 10, 18]);
    assert_eq!(lesson.each(|trial| trial.peak(Span::SECOND)), [20, 10, 11]);
}

#[test]
fn the_key_decides_who_suffers() {
    let lesson = read::<3>("keys");
    let [class, home, scraper] = [0, 1, 2].map(|group| lesson.losses(group));
    assert!(home[0] > 0.9 && home[1..] == [0.0, 0.0]);
    assert!(class[1] > 0.75 && class[2] == 0.0);
    assert!(scraper.iter().all(|&lost| lost > 0.9));
}

#[test]
fn each_layer_spares_another_bystander() {
    let lesson = read::<3>("layers");
    let [staff, others] = [2, 3].map(|group| lesson.losses(group));
    assert!(others[0] > 0.5 && others[1..] == [0.0, 0.0]);
    assert!(staff[1] > 0.5 && staff[2] == 0.0);
    let all = &lesson.trials[2];
    let by_user_limit = all.samples(Outcome::Rejected).filter(|it| it.decision.by == Some(2));
    assert_eq!(by_user_limit.map(|it| it.group).collect::<BTreeSet<_>>(), [1].into());
}

#[test]
fn a_wait_of_zero_causes_hammering_and_pacing_avoids_rejection() {
    let lesson = read("reading-a-429");
    assert_eq!(lesson.each(|it| (it.passed(), it.rejected())), [(40, 25), (29, 110), (40, 0)]);
    let told = |trial: &Trial| {
        let response = trial.latest_response(Outcome::Rejected, Time::NEVER)?;
        response.header("Retry-After").map(String::from)
    };
    assert_eq!(lesson.each(told), [Some("1".into()), Some("0".into()), None]);
}

#[test]
fn only_jitter_breaks_up_the_waves() {
    let lesson = read("retry-storms");
    assert_eq!(lesson.each(Trial::passed), [50, 20, 60, 5]);
    let [same, backoff, jitter, eager] = lesson.each(Trial::sent);
    assert!(jitter < backoff && backoff < same && same < eager);
    let instants = |trial: &Trial| {
        let millis = trial.times(&Outcome::ALL).into_iter().map(|time| time.0 / 1_000_000);
        millis.collect::<BTreeSet<_>>().len()
    };
    assert!(matches!(lesson.each(instants), [10, 4, spread, 1] if spread > 60));
}

#[test]
fn only_an_atomic_store_keeps_one_limit() {
    let lesson = read("several-nodes");
    let [local, naive, watched, script] = lesson.each(Trial::passed);
    let ideal = lesson.trials[0].cluster().ideal_passed;
    assert_eq!([local, watched, script], [3 * ideal, ideal, ideal]);
    assert!(naive > ideal * 13 / 10);
    let [_, _, watched, script] = lesson.each(|trial| trial.cluster().latency_ms.max);
    assert!(watched > 4.0 * script);
    assert_eq!(lesson.trials[3].cluster().incidents.round_trips, lesson.trials[3].sent());

    let Some(Block::Race(race)) = lesson.blocks.iter().find(|it| matches!(it, Block::Race(_)))
    else {
        panic!("the lesson shows no race");
    };
    let actions: Vec<_> = race.operations.iter().map(|operation| operation.action).collect();
    assert_eq!(
        actions,
        [StoreAction::Read, StoreAction::Read, StoreAction::Write, StoreAction::Write]
    );
    assert_eq!(race.outcome, RaceOutcome::LostUpdate);
    assert_ne!(race.operations[0].node, race.operations[1].node);
    assert_eq!(race.operations[0].tokens.whole(), race.operations[1].tokens.whole());
}

#[test]
fn a_slow_clock_and_a_restart_mint_tokens_unless_the_store_has_both_time_and_state() {
    let lesson = read("clocks-and-restarts");
    assert!(matches!(lesson.each(|trial| trial.cluster().excess), [100..=200, 0, 29..=30, 0]));
    assert_eq!(lesson.trials[0].rejected(), 0);
    assert_eq!(lesson.each(|trial| trial.cluster().shortfall), [0; 4]);

    let linked = |id| {
        lesson.says(&[&format!("|#/lab?ready={id}]")]);
        Trial::aside(presets::find(id).unwrap().text.into())
    };
    assert!(linked("future-stamp").cluster().shortfall > 0);
    assert!(linked("early-expiry").cluster().excess > 0);
}

#[test]
fn an_outage_floods_the_service_or_shuts_it_unless_nodes_limit_locally() {
    let lesson = read("store-outage");
    assert_eq!(lesson.each(|trial| trial.group(0).totals.rejected), [0, 40, 0]);
    let [open, _, local] = lesson.each(|trial| trial.peak(Span::SECOND));
    assert!(open >= 70 && local < 30);
}

#[test]
fn the_overall_rate_hides_whom_a_limit_hurts_and_a_dry_run_shows_it() {
    let lesson = read("monitoring");
    let [tight, roomy, dry, queued] = &lesson.trials;
    assert!(tight.report.totals.rejection_rate - roomy.report.totals.rejection_rate < 0.15);
    assert!(lesson.losses(0)[0] > 0.5 && lesson.losses(0)[1..3] == [0.0, 0.0]);
    assert_eq!(dry.group(0).totals.would_reject, tight.group(0).totals.rejected);
    assert!(dry.verdict.contains(&dry.group(0).totals.would_reject.to_string()));
    let waits = queued.group(0).time_to_success_ms;
    assert!(
        queued.rejected() < tight.rejected() && waits.p99 > 1000.0 && waits.p99 > 2.0 * waits.p50
    );
}

#[test]
fn the_best_limit_is_a_little_under_capacity() {
    let lesson = read("choosing");
    let [low, right, high] = lesson.each(|trial| trial.group(0).succeeded);
    assert!(right > low && right > 2 * high);

    let Some(Block::Table { rows, .. }) =
        lesson.blocks.iter().find(|block| matches!(block, Block::Table { .. }))
    else {
        panic!("the lesson has no table");
    };
    let row = |title: &str| &rows.iter().find(|row| row[0] == title).unwrap()[1..];
    assert_eq!(row("Token Bucket"), row("GCRA"));
    assert_eq!(row("Fixed Window"), ["40", "40", "0 s"]);
    assert_eq!(row("Sliding Window Log"), ["20", "20", "0 s"]);
    assert_eq!(row("Leaky Bucket"), ["4", "20", "10 s"]);
}

#[test]
fn each_common_question_is_answered_with_its_own_numbers() {
    let expected: [&[u64]; QUESTIONS.len()] = [
        &[6000, 154, 10, 100, 500, 5],
        &[60, 20, 14],
        &[25, 5, 20],
        &[15, 1],
        &[],
        &[60, 180, 3],
        &[3, 60, 5, 50],
        &[200, 0],
        &[100],
        &[],
    ];
    for (asked, expected) in QUESTIONS.iter().zip(expected) {
        let answered = asked.answer();
        let text = format!("{} {}", answered.question, answered.answer).replace(',', "");
        let numbers = Vec::from_iter(
            text.split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse::<u64>),
        );
        assert!(expected.iter().all(|number| numbers.contains(number)), "{text}");
        assert!(LESSONS.iter().any(|lesson| lesson.slug == asked.lesson.slug));

        let (trial, totals) = (&answered.trial, answered.trial.report.totals);
        let shows_it = match asked.ready {
            "classroom" => trial.group(0).totals.rejection_rate > 0.7,
            "balancer-address" => (trial.group(1).requests, trial.group(1).succeeded) == (1, 0),
            "retry-after-zero" => totals.retries > 2 * trial.group(0).requests,
            "retry-storm" => trial.passed() < trial.group(0).requests,
            "dry-run" => totals.would_reject > 0,
            _ => totals.accepted < totals.sent,
        };
        assert!(shows_it, "{}: {totals:?}", asked.ready);
    }
}

#[test]
fn the_gate_plays_a_trial_as_it_was_counted() {
    let figures = LESSONS.map(|lesson| (lesson.write)().figure);
    for trial in figures.iter().filter(|it| it.view != View::Lab).flat_map(|it| &it.trials) {
        let mut setup = GateSetup::read(&trial.gate_fields()).unwrap();
        setup.recording = Some(trial.recording());
        let mut run = GateRun::new(setup);
        assert!(run.seek(Time::ZERO + trial.duration(), u64::MAX));
        assert_eq!(run.state().gate().counts, trial.run.counts(), "{}", trial.label);
    }
}

#[test]
fn every_lesson_is_whole() {
    assert_eq!(BTreeSet::from(LESSONS.map(|lesson| lesson.slug)).len(), LESSONS.len());
    for lesson in LESSONS {
        let LessonContent { before, figure, after } = (lesson.write)();
        assert!(lesson.question.ends_with('?') && figure.trials.len() >= 2, "{}", lesson.slug);
        for piece in before.iter().chain(&after).flat_map(texts).flat_map(|text| pieces(text)) {
            let stray = matches!(piece, Piece::Plain(text) if text.contains(['`', '*', '_', '[']));
            assert!(!stray, "{piece:?}");
        }
        for (index, trial) in figure.trials.iter().enumerate() {
            // The plots share one time axis, and count every attempt.
            assert_eq!(trial.duration(), figure.trials[0].duration());
            assert_eq!(trial.times(&Outcome::ALL).len() as u64, trial.sent());
            let size = Area::new(0.0, 0.0, 300.0, 72.0);
            let plot = figure.draw(size, index);
            assert!(!trial.verdict.is_empty() && !plot.summary.is_empty());
            for shape in &plot.still.0 {
                if let Geometry::Path(points) = &shape.form {
                    assert!(points.iter().all(|&point| size.contains(point)), "{}", trial.label);
                }
            }
        }
    }
}

#[test]
fn marks_split_text_and_an_unclosed_one_stays() {
    let link = Piece::Link { text: "b", address: "#/c" };
    assert_eq!(
        pieces("`max_wait`, [b|#/c] 2 * 3"),
        [
            Piece::Plain(""),
            Piece::Code("max_wait"),
            Piece::Plain(", "),
            link,
            Piece::Plain(" 2 * 3")
        ]
    );
}

#[test]
fn a_line_does_not_break_after_a_number_that_has_a_unit() {
    assert_eq!(unbroken("5 ms, 2 s. 3 seconds 4 min"), "5\u{a0}ms, 2\u{a0}s. 3 seconds 4\u{a0}min");
}
