use firstink_analysis::{Dimension, Slos};
use firstink_core::Record;
use serde_json::{Value, json};

use super::{Meters, Weigher};

const NOW_MS: f64 = 1.8e12;

fn slos() -> Slos {
    serde_json::from_value(
        json!({"chat": {"metric": "first_paint_ms", "threshold_ms": 500, "target": 0.99}}),
    )
    .unwrap()
}

/// `count` requests on the surface, this many minutes ago.
fn requests(count: usize, minutes_ago: f64, mut record: Value) -> Vec<Value> {
    let ms = NOW_MS - minutes_ago * 60_000.0;
    record["surface"] = "chat".into();
    record["time"] = ms.into();
    record["received"] = ms.into();
    vec![record; count]
}

fn count(meters: &mut Meters, records: impl IntoIterator<Item = Value>, now_ms: f64) -> String {
    for json in records {
        meters.count(Record::from_json(&json).unwrap(), now_ms);
    }
    meters.to_string()
}

#[test]
fn meters_weigh_samples_and_leave_out_history_and_points_that_lack_the_metric() {
    let records = [
        requests(
            5,
            1.0,
            json!({"first_paint_ms": 160_000, "sample_rate": 0.25}),
        ),
        requests(1, 1.0, json!({"first_paint_ms": 100})),
        requests(1, 90.0, json!({"first_paint_ms": 100})),
        requests(
            1,
            1.0,
            json!({"vantage": "edge", "hop": "a", "outcome": "error"}),
        ),
    ];
    let text = count(&mut Meters::new(&[], 9, &slos()), records.concat(), NOW_MS);
    for line in [
        r#"first_paint_seconds_bucket{vantage="browser",le="0.1"} 1"#,
        r#"first_paint_seconds_bucket{vantage="browser",le="150"} 1"#,
        r#"first_paint_seconds_bucket{vantage="browser",le="300"} 21"#,
        r#"requests_total{vantage="edge",hop="a",outcome="error"} 1"#,
        r#"slo_requests_total{vantage="browser",surface="chat"} 21"#,
        r#"slo_breaches_total{vantage="browser",surface="chat"} 20"#,
    ] {
        assert!(
            text.contains(&format!("firstink_{line}\n")),
            "{line} in {text}"
        );
    }
    assert!(!text.contains("slo_breaches_total{vantage=\"edge"));
}

#[test]
fn labels_are_bounded_and_idle_ones_make_room() {
    let mut meters = Meters::new(&Dimension::parse_list("route").unwrap(), 2, &Slos::new());
    let routes = |names: &'static str| names.chars().map(|name| json!({"route": name}));
    let text = count(&mut meters, routes("abcda"), 0.0);
    assert!(
        text.contains("route=\"a\",outcome=\"completed\"} 2")
            && text.contains("route=\"(other)\",outcome=\"completed\"} 2")
    );
    assert!(!text.contains("route=\"c\""));
    assert!(count(&mut meters, routes("c"), 4e6).contains("route=\"c\""));
}

#[test]
fn no_one_record_decides_a_counter_whatever_its_rate_or_its_values() {
    let wild = json!({"first_paint_ms": 9e15, "first_token_ms": 9e15, "predicted_ms": 1, "input_tokens": 9e15, "sample_rate": 1e-9});
    let usual = json!({"first_paint_ms": 100, "sample_rate": 0.1});
    let records = [requests(1, 1.0, wild), requests(9, 1.0, usual)];
    let text = count(&mut Meters::new(&[], 9, &slos()), records.concat(), NOW_MS);
    for line in [
        r#"slo_requests_total{vantage="browser",surface="chat"} 100"#,
        r#"slo_breaches_total{vantage="browser",surface="chat"} 10"#,
        r#"slo_records_total{vantage="browser",surface="chat"} 10"#,
        r#"first_paint_seconds_count{vantage="browser"} 100"#,
        r#"first_token_seconds_sum{vantage="browser"} 36000"#,
        r#"prediction_ratio_sum{vantage="browser"} 100"#,
    ] {
        assert!(
            text.contains(&format!("firstink_{line}\n")),
            "{line} in {text}"
        );
    }
}

#[test]
fn lone_rates_that_lie_far_apart_do_not_vouch_for_each_other() {
    let mut weigher = Weigher::default();
    let mut total = 0.0;
    for number in 0..100_000 {
        let claimed = if number % 6_000 == 0 { 1e6 } else { 1.0 };
        weigher.weigh(&(), claimed, |(), weight| total += weight);
    }
    assert_eq!(total, 100_000.0);
}
