//! The verdicts of field experiments, also when they are looked at every day.

mod common;

use common::dice::Dice;
use common::{NOW_MS, ask, page, table};
use firstink_analysis::Rows;
use firstink_analysis::dashboard::{ArmVerdict, Experiment};
use serde_json::{Value, json};

const DAY_MS: f64 = 86_400_000.0;
const DAYS: u32 = 14;

/// How the visitors of one variant behave.
#[derive(Clone, Copy)]
struct Design {
    name: &'static str,
    /// Its share of the visitors.
    share: f64,
    gave_up_rate: f64,
    /// The mean number of answers in a visit, beyond the first.
    more_answers: f64,
}

const fn design(name: &'static str, gave_up_rate: f64) -> Design {
    Design {
        name,
        share: 0.5,
        gave_up_rate,
        more_answers: 1.5,
    }
}

/// Two weeks. One visitor in four gives up three times as often as the average, so the answers of a visit are alike.
fn traffic(designs: [Design; 2], visitors: u32, seed: u64) -> Vec<Value> {
    let mut dice = Dice(seed);
    let mut records = Vec::new();
    for visitor in 0..visitors {
        let design = designs[usize::from(!dice.chance(designs[0].share))];
        let rate = design.gave_up_rate * if dice.chance(0.25) { 3.0 } else { 1.0 / 3.0 };
        let time = NOW_MS - f64::from(DAYS) * DAY_MS * dice.between(0.0, 1.0);
        for _ in 0..=dice.exponential(design.more_answers).round() as u32 {
            let mut record = json!({"variant": design.name, "visit_id": visitor.to_string(), "time": time.floor(), "total_ms": 3000});
            if dice.chance(rate) {
                record["outcome"] = "aborted".into();
            } else {
                record["wait_ms"] = 1000.into();
            }
            records.push(record);
        }
    }
    records
}

fn experiment(parameters: &str, rows: &Rows) -> Experiment {
    page(&format!("experiment?{parameters}"), rows)
}

fn verdict(found: &Experiment) -> ArmVerdict {
    found.arms[1].finding.as_ref().unwrap().verdict
}

#[test]
fn the_base_is_the_largest_arm_unless_one_is_chosen() {
    let spinner = Design {
        share: 0.9,
        ..design("spinner", 0.084)
    };
    let rows = table(traffic([spinner, design("skeleton", 0.03)], 4000, 1));
    let found = experiment("", &rows);
    assert_eq!(
        (&*found.arms[0].variant, verdict(&found)),
        ("spinner", ArmVerdict::Better)
    );
    let found = experiment("base=skeleton", &rows);
    assert_eq!(
        (&*found.arms[0].variant, verdict(&found)),
        ("skeleton", ArmVerdict::Worse)
    );
    let finding = found.arms[1].finding.as_ref().unwrap();
    assert!((finding.low..finding.high).contains(&0.054), "{finding:?}");
}

#[test]
fn uneven_arms_are_told_by_their_visits_and_against_the_plan() {
    let larger = Design {
        share: 0.56,
        ..design("a", 0.05)
    };
    let rows = table(traffic([larger, design("b", 0.05)], 4000, 2));
    assert!(experiment("", &rows).is_uneven);
    assert!(!experiment("shares=a=56,b=44", &rows).is_uneven);
    let error = ask("experiment?shares=a=56", &rows).unwrap_err();
    assert!(error.to_string().contains(r#"no weight above 0 for "b""#));

    let engaging = Design {
        more_answers: 4.0,
        ..design("b", 0.05)
    };
    assert!(!experiment("", &table(traffic([design("a", 0.05), engaging], 2000, 3))).is_uneven);
}

#[test]
fn arms_that_ran_one_after_the_other_are_pointed_out() {
    let mut records = traffic([design("a", 0.05), design("b", 0.05)], 1000, 4);
    assert_eq!(experiment("", &table(records.clone())).overlap, None);
    records.retain(|it| it["variant"] == "a" || it["time"].as_f64() > Some(NOW_MS - 2.0 * DAY_MS));
    let [since_ms, until_ms] = experiment("", &table(records)).overlap.unwrap();
    assert!((1.5..2.0).contains(&((until_ms - since_ms) / DAY_MS)));
}

/// So many visits in each arm, each of one answer, of which these many percent are given up.
fn with_exact_rates(percents: [u32; 2], visits: u32) -> Experiment {
    let record = |(name, percent): (&str, u32), n: u32| match n % 100 < percent {
        true => json!({"variant": name, "outcome": "aborted", "total_ms": 3000}),
        false => json!({"variant": name, "wait_ms": 1000}),
    };
    let arms = ["a", "b"].into_iter().zip(percents);
    experiment(
        "",
        &table(arms.flat_map(|arm| (0..visits).map(move |n| record(arm, n)))),
    )
}

#[test]
fn an_open_verdict_comes_with_as_many_more_answers_as_it_has_said() {
    for (percents, expected) in [([8, 5], ArmVerdict::Better), ([2, 2], ArmVerdict::Alike)] {
        let ArmVerdict::Open { growth } = verdict(&with_exact_rates(percents, 500)) else {
            panic!("{percents:?} is decided too early");
        };
        let visits = |factor: f64| ((500.0 * growth * factor) as u32).next_multiple_of(100);
        assert_eq!(verdict(&with_exact_rates(percents, visits(1.05))), expected);
        assert!(matches!(
            verdict(&with_exact_rates(percents, visits(0.7))),
            ArmVerdict::Open { .. }
        ));
    }
    assert!(matches!(
        verdict(&with_exact_rates([100, 0], 10)),
        ArmVerdict::Open { .. }
    ));
}

/// In how many experiments any daily look names a winner, finds a plain interval clear, and warns of uneven arms.
fn look_daily(designs: [Design; 2], runs: u64) -> [u64; 3] {
    let mut counts = [0; 3];
    for seed in 0..runs {
        let rows = table(traffic(designs, 1400, seed));
        let mut ever = [false; 3];
        for days_ago in 0..DAYS {
            let until = format!("{days_ago}d");
            let found = experiment(&format!("until={until}"), &rows);
            let pairs = [("against", "variant=a"), ("until", &until)];
            let plain = firstink_analysis::report(&common::query(&pairs), &rows).unwrap();
            ever[0] |= matches!(verdict(&found), ArmVerdict::Better | ArmVerdict::Worse);
            ever[1] |= plain[1]
                .change
                .as_ref()
                .is_some_and(|it| it.is_giving_up_clear());
            ever[2] |= found.is_uneven;
        }
        for (count, has_happened) in counts.iter_mut().zip(ever) {
            *count += u64::from(has_happened);
        }
    }
    counts
}

fn check_daily_looks(runs: u64) {
    let [winners, plain, warnings] = look_daily([design("a", 0.06), design("b", 0.06)], runs);
    println!(
        "Of {runs} A/A tests: {winners} false winners, {plain} with a plain interval, {warnings} false warnings"
    );
    assert!(winners * 20 <= runs && plain * 10 > runs && warnings * 100 <= runs);
    let [winners, ..] = look_daily([design("a", 0.084), design("b", 0.03)], runs / 4);
    println!(
        "Of {} tests of 8.4% against 3.0%: {winners} winners",
        runs / 4
    );
    assert!(winners * 10 >= runs / 4 * 9);
}

#[test]
fn looking_every_day_makes_few_false_winners_and_finds_true_ones() {
    check_daily_looks(40);
}

#[test]
#[ignore = "takes minutes; `.ci/full verdicts` runs it"]
fn that_holds_for_a_thousand_experiments() {
    check_daily_looks(1000);
}
