//! Reports on records given as JSON.

mod common;

use common::rows;
use firstink_analysis::{Change, Dimension, Figures, Metric, parse_moment, start_ms};
use firstink_core::Record;
use serde_json::{Value, json};

fn figures(metric: &str, records: impl IntoIterator<Item = Value>) -> Figures {
    rows(&[("metric", metric)], records).remove(0).figures
}

#[test]
fn percentiles_interpolate_linearly() {
    let row = figures("wait_ms", [40, 10, 30, 20].map(|ms| json!({"wait_ms": ms})));
    assert_eq!(
        (row.n, row.p50, row.p90, row.p999, row.max),
        (4, Some(25.0), Some(37.0), Some(39.97), Some(40.0))
    );
    assert_eq!((row.p50_low, row.tail_ok), (None, false));
}

#[test]
fn the_interval_of_the_median_matches_the_binomial_table() {
    for (n, low, high) in [
        (6, 1.0, 6.0),
        (10, 2.0, 9.0),
        (20, 6.0, 15.0),
        (100, 40.0, 61.0),
    ] {
        let row = figures("wait_ms", (1..=n).map(|ms| json!({"wait_ms": ms})));
        assert_eq!(
            (row.p50_low, row.p50_high, row.tail_ok),
            (Some(low), Some(high), n == 100)
        );
    }
}

#[test]
fn which_outcomes_count_depends_on_the_metric() {
    let with = |outcome: &str| json!({"outcome": outcome, "first_token_ms": 1, "gap_max_ms": 1, "total_ms": 1});
    let records = [
        with("completed"),
        with("error"),
        with("aborted"),
        json!({"outcome": "abandoned"}),
        json!({"outcome": "completed"}),
    ];
    for (metric, counts) in [
        ("first_token_ms", (2, 1, 1, 1)),
        ("gap_max_ms", (3, 1, 1, 1)),
        ("total_ms", (1, 1, 2, 1)),
    ] {
        let row = figures(metric, records.clone());
        assert_eq!(
            (row.n, row.errors, row.gave_up, row.missing),
            counts,
            "{metric}"
        );
    }
}

#[test]
fn groups_come_from_labels_tags_and_derived_classes() {
    let record = json!({"model": "m", "tags": {"plan": "pro"}, "status": 200, "input_tokens": 2000,
        "cached_tokens": 1000, "retries": 1, "time": 1_767_229_200_000u64});
    let rows = rows(
        &[(
            "by",
            "model,tags.plan,status,tenant,input_bucket,cache,retried,hour,day,week",
        )],
        [record],
    );
    assert_eq!(
        json!(rows[0])["group"],
        json!({"model": "m", "tags.plan": "pro", "status": "200", "tenant": null, "input_bucket": "2-10k",
            "cache": "hit", "retried": "true", "hour": "2026-01-01T01:00Z", "day": "2026-01-01", "week": "2026-W01"})
    );
}

/// One request through two edges, whose names sort against their order.
fn chain() -> [Value; 4] {
    [
        json!({"vantage": "edge", "hop": "app", "request_id": "r", "first_token_ms": 120, "route": "/inner"}),
        json!({"vantage": "edge", "hop": "cdn", "request_id": "r", "first_token_ms": 150, "route": "/outer", "time": 5}),
        json!({"vantage": "server", "hop": "nginx", "request_id": "r", "headers_ms": 1}),
        json!({"vantage": "server", "request_id": "r", "server_first_token_ms": 100, "node": "n1", "input_tokens": 10, "cached_tokens": 9}),
    ]
}

#[test]
fn a_request_counts_once_at_the_outermost_point_or_the_one_that_is_named() {
    for (pairs, expected) in [
        (&[][..], ("edge cdn", 150.0)),
        (&[("hop", "app")], ("edge app", 120.0)),
        (&[("vantage", "server")], ("the server", 100.0)),
        (
            &[("hop", "nginx"), ("metric", "headers_ms")],
            ("nginx", 1.0),
        ),
    ] {
        let [row] = &rows(pairs, chain())[..] else {
            panic!("{pairs:?}")
        };
        assert_eq!(
            (
                &row.point.to_string()[..],
                row.figures.p50.unwrap(),
                row.figures.n
            ),
            (expected.0, expected.1, 1)
        );
    }
}

#[test]
fn each_label_comes_from_the_outermost_record_that_has_it() {
    let found = rows(
        &[
            ("by", "route,node,cache"),
            ("vantage", "server"),
            ("where", "route=/outer"),
            ("where", "tenant="),
        ],
        chain(),
    );
    assert_eq!(
        json!(found[0])["group"],
        json!({"route": "/outer", "node": "n1", "cache": "hit"})
    );
    for pair in [
        ("where", "route=/inner"),
        ("since", "1970-01-01T00:00:01Z"),
        ("until", "1970-01-01T00:00:00Z"),
    ] {
        assert_eq!(rows(&[pair], chain()), []);
    }
}

#[test]
fn the_interval_of_a_difference_covers_the_truth_about_as_often_as_it_says() {
    let mut state = 1_u64;
    let mut group = |shift: f64| {
        let mut draw = |_| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            json!({"wait_ms": shift - 300.0 * (((state >> 40) as f64 + 1.0) / f64::from(1 << 24)).ln()})
        };
        figures("wait_ms", (0..60).map(&mut draw))
    };
    let covered = (0..400)
        .filter_map(|_| Change::of_independent(&group(50.0), &group(0.0)))
        .filter(|change| (change.p50_low..=change.p50_high).contains(&Some(50.0)))
        .count();
    assert!((372..=398).contains(&covered), "{covered} of 400");
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    assert!(
        "model"
            .parse::<Metric>()
            .unwrap_err()
            .to_string()
            .contains("first_paint_ms")
    );
    assert!(
        Dimension::parse_list("model,wait_ms")
            .unwrap_err()
            .to_string()
            .starts_with("\"wait_ms\" is not a label")
    );
}

#[test]
fn arrival_stands_in_for_a_clock_that_is_off() {
    let start = |time: u32, total_ms: u32| {
        let json = json!({"vantage": "browser", "time": time, "total_ms": total_ms, "received": 5_000_000});
        start_ms(&Record::from_json(&json).unwrap())
    };
    assert_eq!(start(4_990_000, 0), Some(4_990_000.0));
    assert_eq!(start(1_000_000, 0), Some(5_000_000.0));
    assert_eq!(start(1_000_000, 3_999_000), Some(1_000_000.0));
}

#[test]
fn since_takes_a_duration_a_date_or_a_moment() {
    let now = "1970-01-09T00:00Z".parse().unwrap();
    for text in ["7d", "1w", "168h", "1970-01-02", "1970-01-02T01:00+01:00"] {
        assert_eq!(parse_moment(text, now), Ok(86_400_000.0), "{text}");
    }
    for text in ["yesterday", "01/02/1970", "1970-01-02T01:00"] {
        assert!(parse_moment(text, now).is_err(), "{text}");
    }
}
