//! Reports on records given as JSON.

use firstink_analysis::{Dimension, Metric, Query, Report, Row, parse_since, start_ms};
use firstink_core::Record;
use serde_json::{Value, json};

fn report(metric: &str, by: &str, records: impl IntoIterator<Item = Value>) -> Vec<Row> {
    let mut report =
        Report::new(Query::new(metric.parse().unwrap(), Dimension::parse_list(by).unwrap(), None).unwrap());
    records.into_iter().for_each(|json| report.add(&Record::from_json(&json).unwrap()));
    report.rows()
}

#[test]
fn percentiles_interpolate_linearly() {
    let row = &report("wait_ms", "", [40, 10, 30, 20].map(|ms| json!({"wait_ms": ms})))[0];
    assert_eq!((row.n, row.p50, row.p90, row.p999, row.max), (4, Some(25.0), Some(37.0), Some(39.97), Some(40.0)));
    assert_eq!((row.p50_low, row.tail_ok), (None, false));
}

#[test]
fn the_interval_of_the_median_matches_the_binomial_table() {
    for (n, low, high) in [(6, 1.0, 6.0), (10, 2.0, 9.0), (20, 6.0, 15.0), (100, 40.0, 61.0)] {
        let row = &report("wait_ms", "", (1..=n).map(|ms| json!({"wait_ms": ms})))[0];
        assert_eq!((row.p50_low, row.p50_high, row.tail_ok), (Some(low), Some(high), n == 100));
    }
}

#[test]
fn a_sampled_record_weighs_more_but_n_stays_raw() {
    let sampled = |ms: u32, rate: f64| json!({"wait_ms": ms, "sample_rate": rate});
    let mixed = &report("wait_ms", "", [sampled(10, 1.0), sampled(20, 1.0), sampled(90, 0.25)])[0];
    assert_eq!((mixed.n, mixed.p50), (3, Some(90.0)));
    assert_eq!(report("wait_ms", "", [sampled(10, 0.1), sampled(20, 0.1)])[0].p90, Some(19.0));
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
    for (metric, counts) in [("first_token_ms", (2, 1, 1, 1)), ("gap_max_ms", (3, 1, 1, 1)), ("total_ms", (1, 1, 2, 1))]
    {
        let row = &report(metric, "", records.clone())[0];
        assert_eq!((row.n, row.errors, row.gave_up, row.missing), counts, "{metric}");
    }
}

#[test]
fn groups_come_from_labels_tags_and_derived_classes() {
    let record = json!({"model": "m", "tags": {"plan": "pro"}, "status": 200, "input_tokens": 2000,
        "cached_tokens": 1000, "retries": 1, "time": 1_767_229_200_000u64});
    let rows = report("wait_ms", "model,tags.plan,status,tenant,input_bucket,cache,retried,hour,day,week", [record]);
    assert_eq!(
        json!(rows[0])["group"],
        json!({"model": "m", "tags.plan": "pro", "status": "200", "tenant": null, "input_bucket": "2-10k",
            "cache": "hit", "retried": "true", "hour": "2026-01-01T01:00Z", "day": "2026-01-01", "week": "2026-W01"})
    );
}

#[test]
fn only_the_outermost_vantage_point_is_read() {
    let rows = report("total_ms", "", ["server", "edge"].map(|vantage| json!({"vantage": vantage, "total_ms": 5})));
    assert_eq!((rows.len(), rows[0].vantage, rows[0].n), (1, "edge", 1));
}

#[test]
fn an_unknown_name_lists_the_known_ones() {
    assert!("model".parse::<Metric>().unwrap_err().to_string().contains("first_paint_ms"));
    assert!(Dimension::parse_list("model,wait_ms").unwrap_err().to_string().starts_with("\"wait_ms\" is not a label"));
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
        assert_eq!(parse_since(text, now), Ok(86_400_000.0), "{text}");
    }
    for text in ["yesterday", "01/02/1970", "1970-01-02T01:00"] {
        assert!(parse_since(text, now).is_err(), "{text}");
    }
}
