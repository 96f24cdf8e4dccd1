//! Budgets as a gate.

mod common;

use firstink_analysis::Standing::{Broken, Holds, TooFew};
use firstink_analysis::{Budget, Query, Standing};
use serde_json::{Value, json};

/// Of 20 requests, 18 paint at 500 ms.
fn standing(budget: &str, two_more: Value) -> Standing {
    let records = [
        vec![json!({"first_paint_ms": 500, "tokens_per_s": 30}); 18],
        vec![two_more; 2],
    ]
    .concat();
    budget
        .parse::<Budget>()
        .unwrap()
        .check(&Query::default(), &common::table(records), None)
        .unwrap()
        .standing
}

#[test]
fn errors_and_late_give_ups_are_breaches_and_a_hidden_tab_is_judged_by_its_content() {
    let hidden = |ms: u32| json!({"first_content_ms": ms, "missing": {"first_paint_ms": "hidden"}});
    for (more, expected) in [
        (json!({"first_paint_ms": 800}), Holds),
        (json!({"first_paint_ms": 801}), Broken),
        (json!({"first_paint_ms": 5, "outcome": "error"}), Broken),
        (json!({"outcome": "abandoned", "total_ms": 900}), Broken),
        (json!({"outcome": "aborted", "total_ms": 700}), TooFew),
        (hidden(900), Broken),
        (hidden(700), Holds),
    ] {
        assert_eq!(
            standing("first_paint_ms:p95<=800", more.clone()),
            expected,
            "{more}"
        );
    }
}

#[test]
fn a_limit_can_be_a_lower_one_and_a_far_tail_needs_more_requests() {
    let budgets = [
        "tokens_per_s:p5 >= 20",
        "tokens_per_s:p50>=20",
        "first_paint_ms:p99<=800",
        "first_paint_ms:max<500",
    ];
    assert_eq!(
        budgets.map(|budget| standing(budget, json!({"tokens_per_s": 5}))),
        [Broken, Holds, TooFew, Broken]
    );
    for text in [
        "first_paint_ms",
        "first_paint_ms:p101<=5",
        "first_paint_ms:p95<=soon",
        "speed:p95<=5",
    ] {
        assert!(text.parse::<Budget>().is_err(), "{text}");
    }
}
