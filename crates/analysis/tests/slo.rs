//! SLOs, by stored records and as records arrive.

mod common;

use common::{NOW_MS, query, table};
use firstink_analysis::{Diagnosis, SloStanding, Slos, Standing, Verdict, diagnose, slo_standings};
use serde_json::{Value, json};

fn slos() -> Slos {
    serde_json::from_value(
        json!({"chat": {"metric": "first_paint_ms", "threshold_ms": 500, "target": 0.99}}),
    )
    .unwrap()
}

/// `count` requests on the surface, this many minutes ago.
fn some(count: usize, minutes_ago: f64, mut record: Value) -> Vec<Value> {
    let ms = NOW_MS - minutes_ago * 60_000.0;
    record["surface"] = "chat".into();
    record["time"] = ms.into();
    record["received"] = ms.into();
    vec![record; count]
}

fn standing(records: &[Vec<Value>]) -> SloStanding {
    slo_standings(&query(&[]).with_slos(&slos()), &table(records.concat()))
        .unwrap()
        .remove(0)
}

#[test]
fn errors_and_late_give_ups_spend_the_budget_at_their_weight() {
    let found = standing(&[
        some(
            99,
            600.0,
            json!({"first_paint_ms": 500, "sample_rate": 0.1}),
        ),
        some(6, 600.0, json!({"first_paint_ms": 20})),
        some(1, 600.0, json!({"first_paint_ms": 501})),
        some(1, 600.0, json!({"outcome": "error"})),
        some(
            1,
            600.0,
            json!({"outcome": "abandoned", "total_ms": 900, "sample_rate": 0.5}),
        ),
        // These do not count: an early give-up, one still in its grace period, and an error from
        // before the window.
        some(1, 600.0, json!({"outcome": "aborted", "total_ms": 400})),
        some(1, 4.0, json!({"outcome": "abandoned", "total_ms": 900})),
        some(1, 50_000.0, json!({"outcome": "error"})),
    ]);
    assert_eq!(
        (found.n, found.breaches, found.met, found.budget_left),
        (108, 3, Some(0.996), Some(0.6))
    );
    assert_eq!(
        found
            .burn_rates
            .iter()
            .map(|it| it.rate)
            .collect::<Vec<_>>(),
        [None, None, Some(0.4)]
    );
    assert_eq!((found.standing, found.alert), (Standing::Holds, None));
}

#[test]
fn an_alert_needs_both_of_its_windows_and_enough_requests() {
    let good = json!({"first_paint_ms": 5});
    let bad = json!({"outcome": "error"});
    let alert = |bad_ago, count| {
        standing(&[
            some(count, bad_ago, bad.clone()),
            some(5, 1.0, good.clone()),
        ])
        .alert
    };
    assert_eq!(
        [alert(2.0, 20), alert(45.0, 20), alert(2.0, 10)],
        [Some("page".into()), Some("ticket".into()), None]
    );
    assert_eq!(
        standing(&[some(100, 1.0, bad.clone())]).standing,
        Standing::Broken
    );
    assert_eq!(standing(&[some(99, 1.0, bad)]).standing, Standing::TooFew);
}

#[test]
fn an_slo_that_cannot_work_is_refused_with_the_cause() {
    for (slo, cause) in [
        (json!({"threshold_ms": 1, "target": 99}), "such as 0.99"),
        (json!({"threshold_ms": 0}), "above 0"),
        (json!({"threshold_ms": 1, "window": "5m"}), "1h or longer"),
        (
            json!({"threshold_ms": 1, "metric": "tokens_per_s"}),
            "is a duration",
        ),
        (
            json!({"threshold_ms": 1, "vantage": "edge"}),
            "only a browser measures wait_ms",
        ),
        (json!({"threshold": 1}), "expected one of"),
    ] {
        let error = serde_json::from_value::<Slos>(json!({"chat": slo}))
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_slo_that_saw_little_does_not_hold_and_says_why() {
    let found = standing(&[
        some(100, 600.0, json!({"first_paint_ms": 5})),
        some(
            300,
            600.0,
            json!({"missing": {"first_paint_ms": "not_shown"}}),
        ),
    ]);
    assert_eq!(found.standing, Standing::TooFew);
    assert_eq!(
        json!(found.missing),
        json!({"missing": 300, "missing_reasons": {"not_shown": 300}, "seen": 0.25})
    );
}

#[test]
fn a_rate_that_was_real_last_week_does_not_let_one_record_page_today() {
    let found = standing(&[
        some(
            200,
            9_000.0,
            json!({"first_paint_ms": 5, "sample_rate": 0.001}),
        ),
        some(200, 1.0, json!({"first_paint_ms": 5})),
        some(1, 1.0, json!({"outcome": "error", "sample_rate": 0.001})),
    ]);
    assert_eq!((found.standing, found.alert), (Standing::Holds, None));
}

fn diagnosis(pairs: &[(&str, &str)], records: &[Vec<Value>]) -> Diagnosis {
    diagnose(&query(pairs).with_slos(&slos()), &table(records.concat())).unwrap()
}

#[test]
fn a_diagnosis_is_not_healthy_while_an_slo_burns() {
    let good = json!({"first_paint_ms": 100, "first_token_ms": 90});
    let error = json!({"outcome": "error", "status": 503});
    // Without an SLO, these errors would be no more than healthy traffic has.
    let overspent = [
        some(985, 600.0, good.clone()),
        some(15, 600.0, error.clone()),
    ];
    // These are too few for an onset, and a tiny share of the month.
    let paging = [
        some(5_000, 9_000.0, good.clone()),
        some(18, 2.0, good),
        some(5, 1.0, error),
    ];
    assert_eq!(standing(&overspent).standing, Standing::Broken);
    assert_eq!(standing(&paging).alert.as_deref(), Some("page"));
    for records in [&overspent[..], &paging] {
        let found = diagnosis(&[], records);
        assert_eq!(found.verdict, Verdict::Failing);
        assert!(found.conclusion.starts_with("The SLO is burning."));
        for own in [("metric", "first_token_ms"), ("budget-ms", "5000")] {
            assert_eq!(diagnosis(&[own], records).verdict, Verdict::Burning);
        }
    }
    assert!(diagnosis(&[], &paging).scope.contains("in the last 1h"));
    let last_week = diagnosis(&[("until", "1d")], &paging);
    assert_eq!(last_week.verdict, Verdict::Healthy);
}

#[test]
fn a_metric_is_judged_only_against_its_own_threshold() {
    let records = [some(
        100,
        600.0,
        json!({"first_paint_ms": 400, "wait_ms": 700, "total_ms": 9_000}),
    )];
    let judged = |pairs| {
        let found = diagnosis(pairs, &records);
        (found.metric.unwrap(), found.budget_ms, found.verdict)
    };
    assert_eq!(
        judged(&[]),
        ("first_paint_ms".into(), Some(500.0), Verdict::Healthy)
    );
    assert_eq!(
        judged(&[("metric", "wait_ms")]),
        ("wait_ms".into(), Some(1000.0), Verdict::Healthy)
    );
    assert_eq!(
        judged(&[("metric", "total_ms")]),
        ("total_ms".into(), None, Verdict::TooFew)
    );
}
