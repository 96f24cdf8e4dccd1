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
        let design = if dice.chance(designs[0].share) {
            designs[0]
        } else {
            designs[1]
        };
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

/// An experiment with this many visits in each arm. Each visit has one answer, and exactly
/// `percents` of them are given up.
fn with_exact_rates(percents: [u32; 2], visits: u32) -> Experiment {
    let mut records = Vec::new();
    for (name, percent) in ["a", "b"].into_iter().zip(percents) {
        for visit in 0..visits {
            records.push(if visit % 100 < percent {
                json!({"variant": name, "outcome": "aborted", "total_ms": 3000})
            } else {
                json!({"variant": name, "wait_ms": 1000})
            });
        }
    }
    experiment("", &table(records))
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

/// Each person comes many times, and one in five gives up far more often than the others.
fn regulars(people: u32, gave_up_rates: [f64; 2], seed: u64) -> Vec<Value> {
    let mut dice = Dice(seed);
    let mut records = Vec::new();
    for person in 0..people {
        let arm = usize::from(dice.chance(0.5));
        let bucket = dice.between(0.0, 100.0).floor();
        let rate = gave_up_rates[arm] * if dice.chance(0.2) { 4.0 } else { 0.25 };
        for visit in 0..=dice.exponential(30.0) as u32 {
            let variant = ["a", "b"][arm];
            let mut record = json!({"variant": variant, "unit_bucket": bucket, "visit_id": format!("{person}/{visit}"), "total_ms": 3000});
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

#[test]
fn people_who_return_make_no_false_winner_and_no_false_warning() {
    let alarms = |has_buckets: bool| {
        let mut winners = 0;
        let mut warnings = 0;
        for seed in 0..20 {
            let mut records = regulars(100, [0.15, 0.15], seed);
            if !has_buckets {
                records
                    .iter_mut()
                    .for_each(|it| it["unit_bucket"] = Value::Null);
            }
            let found = experiment("", &table(records));
            winners += u32::from(matches!(
                verdict(&found),
                ArmVerdict::Better | ArmVerdict::Worse
            ));
            warnings += u32::from(found.is_uneven);
        }
        [winners, warnings]
    };
    assert_eq!(alarms(true), [0, 0]);
    assert!(alarms(false).iter().all(|&count| count >= 3));

    let found = experiment("base=a", &table(regulars(600, [0.2, 0.05], 0)));
    assert_eq!(verdict(&found), ArmVerdict::Better);
    let found = experiment("base=a", &table(regulars(20, [0.25, 0.0], 0)));
    assert!(matches!(verdict(&found), ArmVerdict::Open { .. }));
}

/// In how many experiments each of these happened on at least one day.
#[derive(Default)]
struct DailyLooks {
    /// A winner was named.
    winners: u64,
    /// A report's plain interval left out zero.
    plain: u64,
    /// The arms were called uneven.
    warnings: u64,
}

fn look_daily(designs: [Design; 2], runs: u64) -> DailyLooks {
    let mut looks = DailyLooks::default();
    for seed in 0..runs {
        let rows = table(traffic(designs, 1400, seed));
        let mut had_winner = false;
        let mut was_plainly_clear = false;
        let mut had_warning = false;
        for days_ago in 0..DAYS {
            let until = format!("{days_ago}d");
            let found = experiment(&format!("until={until}"), &rows);
            let pairs = [("against", "variant=a"), ("until", &until)];
            let plain = firstink_analysis::report(&common::query(&pairs), &rows).unwrap();
            had_winner |= matches!(verdict(&found), ArmVerdict::Better | ArmVerdict::Worse);
            was_plainly_clear |= plain[1]
                .change
                .as_ref()
                .is_some_and(|it| it.is_giving_up_clear());
            had_warning |= found.is_uneven;
        }
        looks.winners += u64::from(had_winner);
        looks.plain += u64::from(was_plainly_clear);
        looks.warnings += u64::from(had_warning);
    }
    looks
}

fn check_daily_looks(runs: u64) {
    let DailyLooks {
        winners,
        plain,
        warnings,
    } = look_daily([design("a", 0.06), design("b", 0.06)], runs);
    println!(
        "Of {runs} A/A tests: {winners} false winners, {plain} with a plain interval, {warnings} false warnings"
    );
    assert!(winners * 20 <= runs && plain * 10 > runs && warnings * 100 <= runs);
    let DailyLooks { winners, .. } = look_daily([design("a", 0.084), design("b", 0.03)], runs / 4);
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
