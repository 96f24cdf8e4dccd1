//! The dashboard's figures.

mod common;

use common::{query, table};
use firstink_analysis::overview::{Overview, overview};
use firstink_analysis::{QueryError, report};
use serde_json::{Value, json};

/// Waits of 100, 200 and so on up to 4,000 ms, a minute apart, of which the server takes half.
fn traffic() -> Vec<Value> {
    let request = |number: u32| {
        let ms = 100 * (number + 1);
        let tags = match number % 3 {
            0 => json!({"a": "1", "plan": "team"}),
            1 => json!({"plan": "free"}),
            _ => json!({}),
        };
        let model = if number < 30 { "big" } else { "small" };
        [
            json!({"id": format!("b{number}"), "request_id": format!("r{number}"), "time": 1.8e12 + f64::from(number) * 6e4,
                "first_token_ms": ms, "chunks": 5, "model": model, "tags": tags}),
            json!({"vantage": "server", "request_id": format!("r{number}"), "server_first_token_ms": ms / 2}),
        ]
    };
    (0..40).flat_map(request).collect()
}

fn of(pairs: &[(&str, &str)]) -> Overview {
    overview(&query(pairs), &table(traffic())).unwrap().unwrap()
}

#[test]
fn the_charts_and_the_groups_add_up_to_all_requests() {
    let found = of(&[("by", "model")]);
    let groups: Vec<_> = found
        .groups
        .iter()
        .map(|it| (it.key[0].as_deref(), it.figures.n))
        .collect();
    assert_eq!(groups, [(Some("big"), 30), (Some("small"), 10)]);
    for group in found.groups.iter().chain([&found.all]) {
        assert_eq!(
            group.series.iter().map(|step| step.n).sum::<usize>(),
            group.figures.n
        );
        assert!((group.shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
    assert_eq!(json!(found.groups[1].replays), json!(["b34", "b39"]));
}

#[test]
fn the_breakdown_is_of_the_middle_half_and_of_the_slowest_twentieth_without_its_outlier() {
    let found = of(&[]);
    let halves = |ms| json!([{"name": "transit", "ms": ms}, {"name": "server", "ms": ms}]);
    assert_eq!(
        [json!(found.typical), json!(found.slow)],
        [halves(1025.0), halves(1950.0)]
    );
    let medians: Vec<_> = found
        .layers
        .iter()
        .map(|(point, it)| (point.to_string(), it.p50))
        .collect();
    assert_eq!(
        json!(medians),
        json!([["the browser", 2050.0], ["the server", 1025.0]])
    );
}

#[test]
fn a_layer_counts_its_own_errors() {
    let mut records = traffic();
    records[0]["outcome"] = "error".into();
    let layers = overview(&query(&[]), &table(records))
        .unwrap()
        .unwrap()
        .layers;
    let counts: Vec<_> = layers.iter().map(|(_, it)| (it.n, it.errors)).collect();
    assert_eq!(counts, [(39, 1), (40, 0)]);
}

#[test]
fn a_tag_is_found_wherever_it_stands_among_the_others() {
    let labels = of(&[]).labels;
    let (_, plans) = labels.iter().find(|(name, _)| name == "tags.plan").unwrap();
    assert_eq!(plans, &["team", "free"]);
    assert_eq!(of(&[("where", "tags.plan=team")]).all.figures.n, 14);
    assert_eq!(of(&[("where", "tags.plan=")]).all.figures.n, 13);
}

#[test]
fn too_many_groups_are_refused() {
    let rows = table((0..20_001).map(|id| json!({"id": id.to_string(), "wait_ms": 1})));
    let by_id = query(&[("by", "id")]);
    for error in [report(&by_id, &rows).err(), overview(&by_id, &rows).err()] {
        assert!(
            matches!(error, Some(QueryError::Invalid(it)) if it.to_string().contains("at most 20000"))
        );
    }
}
