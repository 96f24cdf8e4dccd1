//! People who left: in percentiles, as a rate, and as a curve of patience.

mod common;

use common::dice::Dice;
use common::people::{waiting, with};
use common::{query, rows, table};
use firstink_analysis::{Budget, Minimum, Patience, Standing, estimate, patience, slowest};
use serde_json::{Value, json};

fn left_after(ms: f64) -> Value {
    waiting(f64::INFINITY, ms)
}

/// Waits have a median of 2 s.
fn people(seed: u64, count: usize, patience_ms: f64) -> Vec<Value> {
    let mut dice = Dice(seed);
    let person = |_| waiting(dice.around(2000.0, 0.8), dice.around(patience_ms, 0.6));
    (0..count).map(person).collect()
}

#[test]
fn the_weight_of_someone_who_left_goes_to_the_longer_waits() {
    let answered = |ms| json!({"wait_ms": ms});
    let records = [
        answered(10),
        left_after(15.0),
        left_after(16.0),
        answered(20),
        answered(30),
    ];
    // The result is the same as for the waits 10, 20, 20, 30 and 30.
    let found = rows(&[], records).remove(0).figures;
    assert_eq!((found.n, found.gave_up), (3, 2));
    assert_eq!(
        (found.p5, found.p50, found.p90),
        (Some(12.0), Some(20.0), Some(30.0))
    );
    assert!(found.lower_bounds.is_empty());
}

#[test]
fn where_too_many_left_a_percentile_is_a_lower_bound() {
    let records = [
        vec![json!({"wait_ms": 400, "model": "m"}); 80],
        vec![with(left_after(8000.0), json!({"model": "m"})); 20],
    ]
    .concat();
    let found = rows(&[], records.clone()).remove(0).figures;
    assert_eq!((found.p50, found.p90), (Some(400.0), Some(8000.0)));
    assert_eq!(found.lower_bounds, ["p90", "p95", "p99", "p999", "max"]);

    let found = estimate(&query(&[]), &table(records.clone()))
        .unwrap()
        .estimates
        .remove(0);
    assert_eq!(
        (found.p95, found.lower_bounds),
        (Some(8000.0), vec!["p95".into()])
    );

    let worst = slowest(&query(&[]), &table(records)).unwrap();
    assert!(worst.len() == 20 && worst.iter().all(|it| it.gave_up && it.value == 8000.0));
}

#[test]
fn the_one_person_who_stayed_does_not_speak_for_all_who_left() {
    let usual = [
        vec![json!({"wait_ms": 400}); 80],
        vec![left_after(1000.0); 20],
    ]
    .concat();
    let budget: Budget = "wait_ms:p95<=2000".parse().unwrap();
    for last in [
        json!({"wait_ms": 1500}),
        json!({"wait_ms": 300_000}),
        left_after(300_000.0),
    ] {
        let records = [usual.clone(), vec![last]].concat();
        let found = rows(&[], records.clone()).remove(0).figures;
        assert_eq!(found.p95, Some(1000.0));
        assert!(found.is_lower_bound("p95") && found.max >= Some(1500.0));
        let checked = budget.check(&query(&[]), &table(records), Minimum::default());
        assert_eq!(checked.unwrap().standing, Standing::TooFew);
    }

    let five_stayed = [usual, vec![json!({"wait_ms": 1500}); 5]].concat();
    let found = rows(&[], five_stayed).remove(0).figures;
    assert_eq!((found.p95, found.lower_bounds), (Some(1500.0), vec![]));
}

#[test]
fn a_group_in_which_all_left_is_clearly_slower_by_an_amount_that_is_not_known() {
    let records = (0..40).flat_map(|n| {
        [
            json!({"node": "a", "wait_ms": 400 + n}),
            with(left_after(9000.0), json!({"node": "b"})),
        ]
    });
    let change = rows(&[("against", "node=a")], records)
        .remove(1)
        .change
        .unwrap();
    assert_eq!(
        (change.p50, change.p50_high, change.gave_up_rate),
        (None, None, Some(1.0))
    );
    assert!(change.p50_low > Some(8500.0) && change.is_clear() && change.is_giving_up_clear());
}

#[test]
fn more_patience_changes_the_rate_of_giving_up_and_not_the_wait() {
    let arm = |name, seed, patience_ms| {
        let all = people(seed, 6000, patience_ms).into_iter();
        all.map(move |it| with(it, json!({"variant": name})))
    };
    let records = arm("spinner", 1, 3000.0).chain(arm("skeleton", 2, 6000.0));
    let found = rows(&[("against", "variant=spinner")], records);
    for row in &found {
        assert!((row.figures.p50.unwrap() / 2000.0 - 1.0).abs() < 0.05);
    }
    let change = found[1].change.as_ref().unwrap();
    // The true rates are 34.3% and 13.6%.
    assert!((change.gave_up_rate_low..change.gave_up_rate_high).contains(&Some(-0.207)));
    assert!(change.is_giving_up_clear() && !change.is_clear());
}

#[test]
fn leaving_before_the_first_text_is_counted_apart_from_stopping_and_only_that_is_censored() {
    let stopped = |more| with(json!({"outcome": "aborted", "total_ms": 9000}), more);
    let records = [
        vec![json!({"wait_ms": 500}); 5],
        // One had only seen reasoning, and one text that the page did not show.
        vec![stopped(json!({"first_token_ms": 5, "total_ms": 100}))],
        vec![stopped(
            json!({"first_content_ms": 5, "total_ms": 100, "missing": {"first_paint_ms": "not_shown"}}),
        )],
        vec![
            stopped(json!({"wait_ms": 500})),
            stopped(json!({"first_paint_ms": 400})),
            stopped(json!({"first_content_ms": 400})),
        ],
    ];
    let found = rows(&[], records.concat()).remove(0).figures;
    assert_eq!(
        (found.gave_up_rate, found.stopped_rate),
        (Some(0.2), Some(0.3))
    );
    // This is Wilson's interval for 2 of 10.
    assert_eq!(
        (found.gave_up_rate_low, found.gave_up_rate_high),
        (Some(0.056682), Some(0.509838))
    );
    assert_eq!(found.max, Some(500.0));
}

#[test]
fn nobody_is_taken_to_have_waited_for_a_mark_that_most_answers_lack() {
    let records = [
        vec![json!({"first_tool_ms": 300}); 5],
        vec![json!({}); 90],
        vec![left_after(5000.0); 9],
    ];
    let found = rows(&[("metric", "first_tool_ms")], records.concat())
        .remove(0)
        .figures;
    assert_eq!((found.p50, found.max), (Some(300.0), Some(300.0)));
}

#[test]
fn starvation_is_a_share_of_the_time_from_the_first_text_to_the_end() {
    let records = [
        json!({"first_paint_ms": 1000, "total_ms": 5000, "paint_starved_ms": 2000, "first_content_ms": 900, "reader_starved_ms": 0}),
        json!({"first_content_ms": 1000, "total_ms": 11_000, "reader_starved_ms": 1000}),
        json!({"first_content_ms": 1000, "total_ms": 2000}),
    ];
    assert_eq!(rows(&[], records)[0].beside.starved_share, Some(0.3));
}

fn curve(pairs: &[(&str, &str)], records: Vec<Value>) -> Patience {
    patience(&query(pairs), &table(records)).unwrap().remove(0)
}

#[test]
fn the_curve_recovers_peoples_patience_and_an_error_is_no_give_up() {
    let errors = vec![json!({"outcome": "error", "total_ms": 50}); 2000];
    let found = curve(&[], [people(3, 6000, 3000.0), errors].concat());
    assert!((found.half_gone_ms.unwrap() / 3000.0 - 1.0).abs() < 0.05);
    for (second, truth) in [(0, 1.0), (1, 0.966), (2, 0.750), (3, 0.5), (6, 0.124)] {
        let point = found.curve[second];
        assert_eq!(point.ms, second as f64 * 1000.0);
        assert!(
            point.low < point.high && (point.still_waiting - truth).abs() < 0.03,
            "{point:?}"
        );
    }
}

#[test]
fn what_a_second_is_worth_matches_a_rerun_with_shorter_waits() {
    let mut dice = Dice(9);
    let is_kept = |_: &usize| {
        let margin_ms = dice.around(2000.0, 0.8) - dice.around(3000.0, 0.6);
        (0.0..500.0).contains(&margin_ms)
    };
    let truth = (0..200_000).filter(is_kept).count() as f64 / 200_000.0;
    let worths = (0..40).map(|seed| {
        curve(&[("faster-ms", "500")], people(seed, 1000, 3000.0))
            .worth
            .unwrap()
    });
    let worths: Vec<_> = worths.collect();
    let mean = worths.iter().map(|it| it.more_stay).sum::<f64>() / 40.0;
    assert!((mean / truth - 1.0).abs() < 0.05, "{mean} for {truth}");
    assert!(
        worths
            .iter()
            .filter(|it| (it.low..it.high).contains(&truth))
            .count()
            >= 37
    );
}

#[test]
fn on_scant_data_patience_cannot_tell() {
    let found = curve(&[], people(1, 15, 3000.0));
    assert_eq!((found.n, found.half_gone_ms, found.worth), (15, None, None));
    // No wait was long enough for half of the people to leave.
    let found = curve(&[], people(1, 2000, 40_000.0));
    assert_eq!(found.half_gone_ms, None);

    let refusal = patience(&query(&[("metric", "total_ms")]), &table([])).unwrap_err();
    assert!(refusal.to_string().contains("nobody waits for total_ms"));
}
