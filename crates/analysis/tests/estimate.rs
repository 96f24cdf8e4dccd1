//! Estimates, routes and calibration.

mod common;

use common::fleet::{self, Fault};
use common::{query, table};
use firstink_analysis::{Decision, Estimates, estimate, report};
use serde_json::{Value, json};

/// `deep` thinks for 20 s with a large budget. `mid` and `twin` are quick on a cached prompt only.
fn traffic() -> Vec<Value> {
    let kinds = [
        ("deep", Some(8000), 900, 20_000),
        ("deep", Some(100), 900, 400),
        ("mid", None, 900, 300),
        ("mid", None, 0, 2000),
        ("twin", None, 900, 200),
        ("twin", None, 0, 2000),
    ];
    let some = |(model, budget, cached, ms): (&'static str, Option<u32>, u32, u32)| {
        (0..40).map(move |n| {
            json!({"model": model, "reasoning_budget": budget, "input_tokens": 1000, "cached_tokens": cached,
                "first_token_ms": 150, "first_content_ms": ms + n})
        })
    };
    let failing = (0..40).map(
        |n| json!({"model": "flaky", "first_content_ms": 5, "outcome": if n < 4 { "error" } else { "completed" }}),
    );
    kinds
        .into_iter()
        .flat_map(some)
        .chain(failing)
        .chain([json!({"model": "new", "first_content_ms": 5})])
        .collect()
}

fn ask(parameters: &str, records: Vec<Value>) -> Result<Estimates, String> {
    let slos = serde_json::from_value(
        json!({"chat": {"metric": "first_content_ms", "threshold_ms": 500}}),
    )
    .unwrap();
    let pairs: Vec<_> = parameters
        .split(' ')
        .filter_map(|pair| pair.split_once('='))
        .collect();
    estimate(&query(&pairs).with_slos(&slos), &table(records)).map_err(|error| error.to_string())
}

#[test]
fn each_kind_of_request_has_its_estimate_or_says_that_it_is_not_known() {
    let all = ask("", traffic()).unwrap().estimates;
    let seen = |index: usize| {
        (
            all[index].model.as_deref().unwrap(),
            all[index].n,
            all[index].known,
            all[index].p95,
        )
    };
    assert_eq!(
        [0, 1, 5].map(seen),
        [
            ("deep", 40, true, Some(437.05)),
            ("deep", 40, true, Some(20_037.05)),
            ("new", 1, false, None)
        ]
    );
    assert_eq!(all[1].predicted_ms, Some(150.0));
    assert_eq!(ask("input-tokens=60000", traffic()).unwrap().estimates, []);
}

#[test]
fn the_wait_decides_and_cost_only_breaks_ties() {
    use Decision::{Background, Fallback, Preferred, Unknown};
    for (question, decision, model) in [
        (
            "candidates=deep,mid reasoning-budget=100 cache=hit",
            Preferred,
            "deep",
        ),
        (
            "candidates=deep,mid reasoning-budget=8000 cache=hit",
            Fallback,
            "mid",
        ),
        (
            "candidates=deep,mid reasoning-budget=8000 cache=hit budget-ms=30000",
            Preferred,
            "deep",
        ),
        ("candidates=mid,twin,new cache=miss", Background, "mid"),
        ("candidates=mid", Background, "mid"),
        ("candidates=flaky", Background, "flaky"),
        ("candidates=new,mid", Unknown, "new"),
        (
            "candidates=mid,twin cache=hit cost=mid=9,twin=1",
            Preferred,
            "mid",
        ),
        (
            "candidates=mid|twin cache=hit cost=mid=9,twin=1",
            Preferred,
            "twin",
        ),
        (
            "candidates=mid|deep cache=hit reasoning-budget=8000 cost=mid=9,deep=1",
            Preferred,
            "mid",
        ),
    ] {
        let route = ask(&format!("surface=chat {question}"), traffic())
            .unwrap()
            .route
            .unwrap();
        assert_eq!(
            (route.decision, &route.model[..]),
            (decision, model),
            "{question}: {}",
            route.reason
        );
    }
    assert_eq!(
        ask("surface=chat candidates=a", Vec::new())
            .unwrap()
            .route
            .unwrap()
            .decision,
        Unknown
    );
    assert!(
        ask("candidates=a", traffic())
            .unwrap_err()
            .contains("give a surface that has an SLO, or budget-ms")
    );
    assert!(
        ask("surface=talk", traffic())
            .unwrap_err()
            .contains("use one of chat")
    );
}

#[test]
fn a_model_has_drifted_when_its_predictions_are_clearly_over_a_fifth_off() {
    let some = |(model, ms, count): (&'static str, u32, u32)| {
        (0..count)
            .map(move |n| json!({"model": model, "predicted_ms": 1000, "first_token_ms": ms + n}))
    };
    let records = [
        ("a", 1100, 21),
        ("b", 1500, 21),
        ("c", 500, 21),
        ("d", 1500, 7),
    ]
    .into_iter()
    .flat_map(some)
    .collect();
    let seen: Vec<_> = ask("", records)
        .unwrap()
        .calibration
        .iter()
        .map(|it| (it.ratio.unwrap(), it.close, it.drift))
        .collect();
    assert_eq!(
        seen,
        [
            (1.11, 1.0, false),
            (1.51, 0.0, true),
            (0.51, 0.0, true),
            (1.503, 0.0, false)
        ]
    );
}

#[test]
fn estimates_from_the_first_half_are_within_a_fifth_of_the_second_halfs_p95() {
    let mut errors = Vec::new();
    for (fault, seed) in (0..25).flat_map(|seed| [(Fault::None, seed), (Fault::CacheMisses, seed)])
    {
        let records = fleet::traffic(fault, seed);
        let (first, second) = records.split_at(records.len() / 6 * 3);
        let actual = report(
            &query(&[("by", "model,input_bucket,cache")]),
            &table(second.to_vec()),
        )
        .unwrap();
        for it in ask("", first.to_vec())
            .unwrap()
            .estimates
            .into_iter()
            .filter(|it| it.tail_ok)
        {
            let key = [it.model, it.input_bucket, it.cache];
            let row = actual
                .iter()
                .find(|row| row.group.0.iter().map(|(_, value)| value).eq(&key))
                .unwrap();
            errors.push((it.p95.unwrap() / row.figures.p95.unwrap() - 1.0).abs());
        }
    }
    errors.sort_by(f64::total_cmp);
    let within = errors.partition_point(|&error| error <= 0.2);
    let count = errors.len();
    println!(
        "{within} of {count} are within 20%; median error {:.1}%, largest {:.1}%",
        errors[count / 2] * 100.0,
        errors[count - 1] * 100.0
    );
    assert!(count > 100 && within * 100 >= count * 95);
}
