//! Budgets as a gate.

mod common;

use firstink_analysis::Standing::{Broken, Holds, TooFew};
use firstink_analysis::{Budget, BudgetResult, Minimum, Query, Standing};
use serde_json::{Value, json};

/// Of 20 requests, 18 paint at 500 ms.
fn standing(budget: &str, two_more: Value) -> Standing {
    let records = [
        vec![json!({"first_paint_ms": 500, "tokens_per_s": 30}); 18],
        vec![two_more; 2],
    ]
    .concat();
    check(budget, records).standing
}

fn check(budget: &str, records: Vec<Value>) -> BudgetResult {
    let budget: Budget = budget.parse().unwrap();
    let table = common::table(records);
    budget
        .check(&Query::default(), &table, Minimum::default())
        .unwrap()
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

#[test]
fn those_who_left_early_count_like_those_who_waited_on() {
    let records = [
        vec![json!({"wait_ms": 200}); 80],
        vec![json!({"outcome": "aborted", "total_ms": 600}); 15],
        vec![json!({"wait_ms": 2000}); 5],
    ];
    let found = check("wait_ms:p95<=800", records.concat());
    assert_eq!(
        (found.standing, found.value, found.at_least),
        (Broken, Some(2000.0), false)
    );

    let found = check("wait_ms:p95<=800", records[..2].concat());
    assert_eq!(
        (found.standing, found.value, found.at_least),
        (TooFew, Some(600.0), true)
    );
}

#[test]
fn an_error_takes_on_no_weight_from_those_who_left() {
    let records = [
        vec![json!({"outcome": "aborted", "total_ms": 100}); 40],
        vec![json!({"wait_ms": 500}); 56],
        vec![json!({"outcome": "error"}); 4],
    ];
    assert_eq!(check("wait_ms:p95<=800", records.concat()).standing, Holds);
}

#[test]
fn a_budget_that_saw_little_does_not_hold_and_says_why() {
    let seen = vec![json!({"wait_ms": 400}); 30];
    let unseen = [
        vec![
            json!({"first_content_ms": 9, "total_ms": 9, "missing": {"first_paint_ms": "not_shown"}});
            60
        ],
        vec![json!({"content_chars": 0}); 5],
        vec![json!({"outcome": "aborted", "total_ms": 9}); 3],
        vec![json!({}); 2],
    ];
    let found = check("wait_ms:p95<=800", [seen.clone(), unseen.concat()].concat());
    assert_eq!(found.standing, TooFew);
    assert_eq!(
        json!(found.missing),
        json!({"missing": 70, "seen": 0.3,
            "missing_reasons": {"not_shown": 60, "no_content": 5, "gave_up": 3, "not_measured": 2}})
    );
    let found = check("wait_ms:p95<=300", [seen.clone(), unseen.concat()].concat());
    assert_eq!(found.standing, Broken);

    // Nobody waits for the text of an agent's other steps.
    let steps = [
        vec![json!({"first_tool_ms": 9, "content_chars": 0}); 90],
        vec![json!({"first_paint_ms": 9, "missing": {"wait_ms": "turn_answered"}}); 90],
    ];
    let found = check("wait_ms:p95<=800", [seen, steps.concat()].concat());
    assert_eq!(
        (found.standing, found.missing.missing, found.missing.seen),
        (Holds, 180, Some(1.0))
    );
}
