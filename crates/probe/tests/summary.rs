//! What the summary reads from records with known times.

use firstink_core::Record;
use firstink_probe::Summary;
use serde_json::{Value, json};

/// Seven calls of each kind, with up to 3% of noise in the first token.
fn summary(experiment: &str, kinds: impl IntoIterator<Item = Value>) -> Summary {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut records = Vec::new();
    for mut json in kinds.into_iter().flat_map(|kind| vec![kind; 7]) {
        json["first_token_ms"] =
            (json["first_token_ms"].as_f64().unwrap() * (0.97 + 0.06 * rng.f64())).into();
        json["experiment"] = experiment.into();
        json["vantage"] = "probe".into();
        records.push(Record::from_json(&json).unwrap());
    }
    Summary::of(&records)
}

fn sweep(ms: impl Fn(f64) -> f64) -> Summary {
    let sizes = [1e3, 2e3, 4e3, 8e3, 12e3, 16e3];
    summary(
        "length",
        sizes.map(|it| json!({"target_tokens": it, "input_tokens": it, "first_token_ms": ms(it)})),
    )
}

#[test]
fn a_jump_is_found_and_does_not_tilt_the_rate() {
    let fit = sweep(|tokens| 200.0 + tokens / 10.0 + if tokens > 5e3 { 900.0 } else { 0.0 })
        .fits
        .remove(0);
    assert!((fit.prefill_tokens_per_s.unwrap() / 1e4 - 1.0).abs() < 0.06);
    assert!((fit.fixed_ms - 200.0).abs() < 20.0);
    let [jump] = &fit.jumps[..] else {
        panic!("{} jumps", fit.jumps.len())
    };
    assert_eq!(jump.from_tokens, 4e3);
    assert_eq!(jump.to_tokens, 8e3);
    assert!((jump.extra_ms - 900.0).abs() < 60.0);
}

#[test]
fn a_curve_has_no_jump_and_a_flat_wait_no_rate() {
    assert!(
        sweep(|tokens| tokens / 10.0 + tokens * tokens / 1e5).fits[0]
            .jumps
            .is_empty()
    );
    let flat = sweep(|_| 800.0);
    assert!(flat.fits[0].prefill_tokens_per_s.is_none());
    assert!(flat.findings[0].contains("not prefill"));
}

#[test]
fn the_ladder_tells_a_queue_from_slower_prefill() {
    let ladder = |prefill: [f64; 4], queue: [f64; 4]| {
        let rung = |at: usize| json!({"concurrency": 1 << at, "prefill_ms": prefill[at], "first_token_ms": prefill[at] + queue[at]});
        summary("concurrency", (0..4).map(rung)).findings.join(" ")
    };
    assert!(
        ladder([200.0; 4], [10.0, 20.0, 900.0, 2500.0])
            .starts_with("Requests queue from concurrency 4:")
    );
    assert!(
        ladder([200.0, 250.0, 300.0, 900.0], [10.0; 4])
            .starts_with("Requests compete for compute from concurrency 8:")
    );
    assert_eq!(
        ladder([200.0; 4], [10.0; 4]),
        "No queueing shows up to concurrency 8."
    );
}

#[test]
fn channels_are_held_against_each_other_and_priming_is_left_out() {
    let kind =
        |channel, phase, ms| json!({"channel": channel, "phase": phase, "first_token_ms": ms});
    let all = [
        kind("a", "prime", 9000),
        kind("a", "cold", 900),
        kind("a", "warm", 300),
        kind("b", "cold", 900),
        kind("b", "warm", 600),
    ];
    let Summary {
        cells,
        differences,
        left_out,
        ..
    } = summary("cold_warm", all);
    assert_eq!(cells.len(), 4);
    assert_eq!(left_out, 7);
    assert_eq!(cells[1].cold_warm_ratio.map(f64::round), Some(3.0));
    let first_tokens = differences
        .iter()
        .map(|it| (&*it.labels.phase, &*it.against, it.clear));
    assert_eq!(
        first_tokens.collect::<Vec<_>>(),
        [("cold", "a", false), ("warm", "a", true)]
    );
}

#[test]
fn a_rung_that_is_refused_is_no_sign_of_room() {
    let rung =
        |width, outcome| json!({"concurrency": width, "outcome": outcome, "first_token_ms": 200});
    let found = summary(
        "concurrency",
        [
            rung(1, "completed"),
            rung(2, "completed"),
            rung(8, "completed"),
            rung(8, "error"),
        ],
    );
    assert_eq!(found.findings[0], "No queueing shows up to concurrency 2.");
    assert!(found.findings[1].starts_with("Requests fail from concurrency 8: 7 of 14"));
}

#[test]
fn a_median_that_an_interruption_has_left_unknown_is_compared_with_nothing() {
    let call = |variant: &str, fields: Value| {
        let mut json = fields;
        json["experiment"] = "ab".into();
        json["vantage"] = "probe".into();
        json["variant"] = variant.into();
        Record::from_json(&json).unwrap()
    };
    let answered = json!({"first_token_ms": 500});
    let records = [
        vec![call("a", answered.clone()); 8],
        vec![call("b", answered); 2],
        vec![call("b", json!({"outcome": "aborted", "total_ms": 900})); 6],
    ];
    let summary = Summary::of(&records.concat());
    let medians: Vec<_> = summary.cells.iter().map(|it| it.median_ms()).collect();
    assert_eq!(medians, [Some(500.0), None]);
    assert_eq!(summary.differences.len(), 0);
}
