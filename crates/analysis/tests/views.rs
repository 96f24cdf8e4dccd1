//! What a report has beside its percentiles: derived metrics, comparisons and views.

mod common;

use common::{NOW_MS, query, table};
use firstink_analysis::{Row, report};
use serde_json::{Value, json};

fn rows(pairs: &[(&str, &str)], records: impl IntoIterator<Item = Value>) -> Vec<Row> {
    report(&query(pairs), &table(records)).unwrap()
}

#[test]
fn warm_ups_are_left_out_and_counted_unless_they_are_asked_for() {
    let records = [
        ("Warm-up", 900, 1),
        ("main", 700, 2),
        ("main", 100, 4),
        ("main", 200, 3),
    ]
    .map(|(phase, ms, time)| json!({"phase": phase, "wait_ms": ms, "time": time}));
    let seen = |pairs| {
        rows(pairs, records.clone())
            .first()
            .map(|row| (row.figures.max.unwrap(), row.beside.warm_up))
    };
    assert_eq!(seen(&[]), Some((700.0, 1)));
    assert_eq!(seen(&[("warm-up", "2")]), Some((100.0, 3)));
    assert_eq!(seen(&[("where", "phase=Warm-up")]), Some((900.0, 0)));
}

#[test]
fn the_cache_the_successes_and_the_empty_answers_stand_beside_the_figures() {
    let with = |cached: u32, ms: u32| json!({"first_token_ms": ms, "input_tokens": 100, "cached_tokens": cached});
    let others = [
        json!({"outcome": "error"}),
        json!({"outcome": "aborted"}),
        json!({"content_chars": 0}),
    ];
    let row = &rows(
        &[],
        [with(0, 900), with(90, 300), with(100, 300)]
            .into_iter()
            .chain(others),
    )[0];
    assert_eq!(
        (
            row.beside.hit_rate,
            row.beside.cold_warm_ratio,
            row.beside.success_rate
        ),
        (Some(0.9), Some(3.0), Some(0.8))
    );
    assert_eq!((row.figures.n, row.figures.no_content), (3, 1));

    let meant = [("cold", 600), ("prime", 9000), ("warm", 500)]
        .map(|(phase, ms)| json!({"phase": phase, "wait_ms": ms}));
    assert_eq!(rows(&[], meant)[0].beside.cold_warm_ratio, Some(1.2));
}

#[test]
fn a_trend_holds_each_day_against_the_last_and_a_split_after_against_before() {
    let day = |(ago, ms): (f64, u32)| {
        (0..20).map(move |n| json!({"time": NOW_MS - ago * 86_400_000.0, "wait_ms": ms + n}))
    };
    let records: Vec<_> = [(3.0, 500), (2.0, 501), (1.0, 800)]
        .into_iter()
        .flat_map(day)
        .collect();
    let changes = |pair| -> Vec<_> {
        rows(&[pair], records.clone())
            .iter()
            .map(|row| {
                row.change
                    .as_ref()
                    .map(|it| (it.p50.unwrap(), it.is_clear()))
            })
            .collect()
    };
    assert_eq!(
        changes(("trend", "day")),
        [None, Some((1.0, false)), Some((299.0, true))]
    );
    assert_eq!(changes(("split", "36h")), [None, Some((299.5, true))]);
}

#[test]
fn a_base_stands_first_in_each_group_and_numbers_sort_as_numbers() {
    let records = ["a", "b"].into_iter().flat_map(|model| {
        [16, 2, 4].map(|n| json!({"model": model, "concurrency": n, "wait_ms": n}))
    });
    let found = rows(&[("by", "model"), ("against", "concurrency=4")], records);
    let seen: Vec<_> = found
        .iter()
        .map(|row| {
            (
                row.group.0[1].1.as_deref().unwrap(),
                row.change.as_ref().and_then(|it| it.p50),
            )
        })
        .collect();
    assert_eq!(
        seen,
        [("4", None), ("2", Some(-2.0)), ("16", Some(12.0))].repeat(2)
    );
}

#[test]
fn each_view_leads_with_its_own_metric() {
    let record = json!({"wait_ms": 9, "first_paint_ms": 8, "first_token_ms": 5, "total_ms": 25, "tokens_per_s": 3});
    let seen = |view| {
        rows(&[("view", view)], [record.clone()])
            .iter()
            .map(|it| format!("{} {}", it.metric, it.figures.p50.unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(seen("chat"), ["first_paint_ms 8", "tokens_per_s 3"]);
    assert_eq!(
        seen("long-text"),
        ["tokens_per_s 3", "tail_ms 20", "total_ms 25"]
    );
    assert_eq!(seen("batch"), ["total_ms 25"]);
    assert_eq!(
        seen("agent"),
        [
            "turn_ms 25",
            "turn_steps 1",
            "first_token_ms 5",
            "tokens_per_s 3"
        ]
    );
}

#[test]
fn a_turn_runs_from_its_first_request_to_the_end_of_its_last() {
    let step = |turn: &str, time: u32, model: &str, outcome: &str| json!({"turn_id": turn, "time": time, "total_ms": 100, "model": model, "outcome": outcome});
    let steps = [
        step("a", 1900, "small", "completed"),
        step("a", 1000, "big", "error"),
        step("b", 5000, "big", "completed"),
        step("b", 5200, "big", "error"),
    ];
    let [row] = &rows(&[("metric", "turn_ms"), ("where", "model=big")], steps)[..] else {
        panic!()
    };
    assert_eq!(
        (row.figures.n, row.figures.errors, row.figures.p50),
        (1, 1, Some(1000.0))
    );
}
