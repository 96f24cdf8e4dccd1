//! Sampled records weigh the inverse of their rate, and no one record decides.

mod common;

use common::dice::Dice;
use common::{page, query, rows, table};
use firstink_analysis::dashboard::{Distinctions, Exploration, Overview};
use firstink_analysis::{Budget, Minimum, Standing, Verdict, diagnose, estimate, slowest};
use serde_json::{Value, json};

fn some(count: usize, wait_ms: u32, rate: f64) -> Vec<Value> {
    vec![json!({"wait_ms": wait_ms, "sample_rate": rate}); count]
}

#[test]
fn sampled_records_weigh_more_but_n_stays_raw() {
    let found = rows(&[], [some(10, 20, 1.0), some(5, 90, 0.25)].concat())
        .remove(0)
        .figures;
    assert_eq!((found.n, found.p50, found.capped), (15, Some(90.0), 0));
    let found = rows(&[], [some(1, 10, 0.1), some(1, 20, 0.1)].concat())
        .remove(0)
        .figures;
    assert_eq!((found.p90, found.capped), (Some(19.0), 0));
}

#[test]
fn a_lone_rate_changes_nothing_on_the_whole_dashboard() {
    let dashboard = |lone: &Value, rate: f64| {
        let mut dice = Dice(1);
        let usual = (0..500).map(|_| {
            let ms = dice.around(400.0, 0.2);
            json!({"wait_ms": ms, "first_token_ms": ms, "predicted_ms": 400, "input_tokens": 10, "cached_tokens": 9})
        });
        let mut lone = lone.clone();
        lone["sample_rate"] = rate.into();
        let rows = table(usual.chain([lone]));
        let all: Exploration = page("explore", &rows);
        json!([
            all.all.figures.p50,
            all.all.figures.p99,
            all.all.figures.gave_up_rate_high,
            all.beside,
            page::<Value>("routing", &rows),
            page::<Value>("sources", &rows),
            page::<Overview>("overview", &rows).diagnosis.verdict,
            all.all.shares.iter().filter(|&&share| share > 0.5).count(),
            all.typical.len()
        ])
    };
    for lone in [
        json!({"wait_ms": 90_000, "first_token_ms": 90_000, "predicted_ms": 1, "input_tokens": 10, "cached_tokens": 0}),
        json!({"outcome": "aborted", "total_ms": 90_000}),
        json!({"outcome": "error"}),
    ] {
        for rate in [0.4, 0.01, 1e-9] {
            assert_eq!(
                dashboard(&lone, rate),
                dashboard(&lone, 1.0),
                "{lone} at {rate}"
            );
        }
    }
}

#[test]
fn a_rate_is_believed_only_in_the_group_that_has_it_often() {
    let mut records = [
        some(50, 400, 0.01),
        some(50, 400, 1.0),
        some(1, 90_000, 0.01),
    ]
    .concat();
    for (index, record) in records.iter_mut().enumerate() {
        record["tenant"] = if index < 50 { "large" } else { "small" }.into();
    }
    let found = rows(&[("by", "tenant")], records);
    let figures = found
        .iter()
        .map(|row| (row.figures.p95, row.figures.capped));
    assert_eq!(
        Vec::from_iter(figures),
        [(Some(400.0), 0), (Some(400.0), 1)]
    );
}

#[test]
fn neither_one_heavy_record_nor_a_few_hide_a_breach() {
    let budget: Budget = "wait_ms:p95<=1500".parse().unwrap();
    let standing = |heavy| {
        let records = [
            some(900, 300, 1.0),
            some(100, 2300, 1.0),
            some(heavy, 100, 1e-6),
        ];
        let checked = budget.check(&query(&[]), &table(records.concat()), Minimum::default());
        checked.unwrap().standing
    };
    assert_eq!(
        [1, 4, 5, 20].map(standing),
        [
            Standing::Broken,
            Standing::Broken,
            Standing::TooFew,
            Standing::Holds
        ]
    );
}

#[test]
fn a_diagnosis_weighs_as_the_report_does() {
    let rows = table([some(40, 200, 0.01), some(30, 2000, 1.0)].concat());
    assert_eq!(
        diagnose(&query(&[]), &rows).unwrap().verdict,
        Verdict::Healthy
    );
    assert_eq!(
        estimate(&query(&[]), &rows).unwrap().estimates[0].p95,
        Some(200.0)
    );
}

/// `count` records of one region.
fn in_region(region: &str, count: usize, wait_ms: u32, rate: f64) -> Vec<Value> {
    vec![json!({"region": region, "wait_ms": wait_ms, "sample_rate": rate, "time": 1000}); count]
}

/// The values that set the waits of 3 s and more apart, each with its shares inside and outside.
fn distinctions(records: &[Vec<Value>]) -> Vec<(String, f64, f64)> {
    let found: Distinctions = page("area?area=0_2000_3000_inf", &table(records.concat()));
    let labels = found.labels.into_iter();
    labels.map(|it| (it.value, it.inside, it.outside)).collect()
}

#[test]
fn the_shares_of_an_area_are_weighted_and_a_lone_rate_is_capped() {
    let gave_up = json!({"region": "eu", "outcome": "aborted", "total_ms": 4000, "sample_rate": 0.1, "time": 1000});
    // By records, `eu` is 29% of the area and 3% of the rest.
    let found = distinctions(&[
        in_region("eu", 30, 5000, 0.1),
        vec![gave_up; 10],
        in_region("us", 100, 5000, 1.0),
        in_region("eu", 24, 500, 0.1),
        in_region("eu", 1, 500, 1e-6),
        in_region("us", 750, 500, 1.0),
    ]);
    assert_eq!(found, [("eu".into(), 0.8, 0.25)]);
}

#[test]
fn sampling_alone_does_not_set_an_area_apart() {
    // Half of the requests are from `eu`, both inside and outside. Only its fast ones are sampled.
    let found = distinctions(&[
        in_region("eu", 100, 5000, 1.0),
        in_region("us", 100, 5000, 1.0),
        in_region("eu", 100, 500, 0.1),
        in_region("us", 1000, 500, 1.0),
    ]);
    assert_eq!(found, []);
}

#[test]
fn an_interval_knows_how_little_a_few_heavy_records_say() {
    let mut dice = Dice(2);
    let mut interval = |heavy_rate: f64| {
        let rate = |index| if index < 10 { heavy_rate } else { 1.0 };
        let records = (0..400)
            .map(|index| json!({"wait_ms": dice.around(400.0, 0.5), "sample_rate": rate(index)}));
        let found = rows(&[], records).remove(0).figures;
        (
            found.p50_high.unwrap() - found.p50_low.unwrap(),
            found.gave_up_rate_high.unwrap(),
        )
    };
    let even = interval(1.0);
    let uneven = interval(0.001);
    assert!(
        uneven.0 > 3.0 * even.0 && uneven.1 > 10.0 * even.1,
        "{even:?} {uneven:?}"
    );
}

#[test]
fn the_slow_end_of_a_rate_is_the_low_one() {
    let records =
        (1..=100).map(|rate| json!({"id": rate.to_string(), "tokens_per_s": rate, "chunks": 3}));
    let rows = table(records);
    let question = query(&[("metric", "tokens_per_s")]);
    assert_eq!(slowest(&question, &rows).unwrap()[0].value, 1.0);
    let all = page::<Exploration>("explore?metric=tokens_per_s", &rows).all;
    assert_eq!(all.replays[1].as_deref(), Some("6"));
}
