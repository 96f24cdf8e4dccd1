//! A/A tests: two arms that differ in nothing, with give-ups and with visitors who come back.

mod common;

use common::dice::Dice;
use common::people::{waiting, with};
use serde_json::{Value, json};

const RUNS: u64 = 1000;

#[derive(Clone, Copy, Debug)]
struct Experiment {
    visitors: usize,
    /// Whether each answer draws its arm anew, so that a visitor is in both.
    is_by_answer: bool,
    /// Whether half of the visitors are sampled at a fifth.
    is_sampled: bool,
}

/// Each visitor has their own speed and patience, and asks from once to about twenty times.
fn traffic(experiment: Experiment, seed: u64) -> Vec<Value> {
    let mut dice = Dice(seed);
    let mut records = Vec::new();
    for visitor in 0..experiment.visitors {
        let usual_wait_ms = dice.around(2000.0, 0.6);
        let usual_patience_ms = dice.around(4000.0, 0.6);
        let rate = if experiment.is_sampled && dice.chance(0.5) {
            0.2
        } else {
            1.0
        };
        let mut is_b = dice.chance(0.5);
        for _ in 0..=dice.exponential(3.0) as usize {
            if experiment.is_by_answer {
                is_b = dice.chance(0.5);
            }
            let record = waiting(
                dice.around(usual_wait_ms, 0.4),
                dice.around(usual_patience_ms, 0.3),
            );
            let labels = json!({"visit_id": visitor.to_string(), "variant": if is_b { "b" } else { "a" }, "sample_rate": rate});
            records.push(with(record, labels));
        }
    }
    records
}

fn assert_calibrated(experiment: Experiment) {
    let mut medians = 0;
    let mut rates = 0;
    for seed in 0..RUNS {
        let found = common::rows(&[("against", "variant=a")], traffic(experiment, seed)).remove(1);
        let change = found.change.unwrap();
        medians += u32::from(change.is_clear());
        rates += u32::from(change.is_giving_up_clear());
    }
    println!(
        "{experiment:?}: of {RUNS}, {medians} medians and {rates} rates of giving up are called different"
    );
    assert!((30..=70).contains(&medians) && (30..=70).contains(&rates));
}

#[test]
fn about_one_in_twenty_is_called_different() {
    assert_calibrated(Experiment {
        visitors: 200,
        is_by_answer: false,
        is_sampled: false,
    });
}

#[test]
#[ignore = "it takes minutes; `.ci/full verdicts` runs it"]
fn so_it_is_with_more_visitors_mixed_rates_and_visitors_in_both_arms() {
    assert_calibrated(Experiment {
        visitors: 1000,
        is_by_answer: false,
        is_sampled: false,
    });
    assert_calibrated(Experiment {
        visitors: 500,
        is_by_answer: true,
        is_sampled: false,
    });
    assert_calibrated(Experiment {
        visitors: 500,
        is_by_answer: false,
        is_sampled: true,
    });
}
