//! The dashboard's figures.

mod common;

use common::people::{waiting, with};
use common::trace::{browser, call, failed, holding, request, root, span};
use common::{NOW_MS, ask, page, query, rows, table};
use firstink_analysis::dashboard::{
    Distinctions, Exploration, LabelValues, Overview, RequestDetail, RequestList, Sources,
};
use firstink_analysis::{QueryError, Rows, report};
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

fn of(parameters: &str) -> Exploration {
    page(&format!("explore?{parameters}"), &table(traffic()))
}

#[test]
fn the_charts_and_the_groups_add_up_to_all_requests() {
    let found = of("by=model");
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
    let found = of("");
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
    let layers = page::<Exploration>("explore", &table(records)).layers;
    let counts: Vec<_> = layers.iter().map(|(_, it)| (it.n, it.errors)).collect();
    assert_eq!(counts, [(39, 1), (40, 0)]);
}

#[test]
fn a_tag_is_found_wherever_it_stands_among_the_others() {
    let labels = of("").labels;
    let plans = labels.iter().find(|it| it.label == "tags.plan").unwrap();
    assert_eq!(
        json!(plans.values),
        json!([{"value": "team", "count": 14}, {"value": "free", "count": 13}])
    );
    assert_eq!(of("where=tags.plan=team").all.figures.n, 14);
    assert_eq!(of("where=tags.plan=").all.figures.n, 13);
}

#[test]
fn too_many_groups_are_refused() {
    let rows = table((0..20_001).map(|id| json!({"id": id.to_string(), "wait_ms": 1})));
    let by_id = query(&[("by", "id")]);
    for error in [
        report(&by_id, &rows).err(),
        ask("explore?by=id", &rows).err(),
    ] {
        assert!(
            matches!(error, Some(QueryError::Invalid(it)) if it.to_string().contains("at most 20000"))
        );
    }
}

#[test]
fn a_comparison_of_many_values_keeps_its_base_and_sorts_versions_by_their_numbers() {
    let rows = table((0..400).map(|n| json!({"release": format!("2.{}", n % 40), "wait_ms": n})));
    let found = page::<Exploration>("explore?against=release=2.3", &rows).comparison;
    let values: Vec<_> = found
        .rows
        .iter()
        .map(|it| it.value.clone().unwrap())
        .collect();
    let expected = [3].into_iter().chain(10..40).map(|n| format!("2.{n}"));
    assert_eq!((values, found.unlisted), (expected.collect(), 9));
    assert!(
        found.rows[1..]
            .iter()
            .all(|it| it.change.as_ref().unwrap().against.as_deref() == Some("2.3"))
    );
}

const HOUR_MS: f64 = 3_600_000.0;

/// One request a minute for three days. In the last day they take 900 ms in place of 400.
fn three_days() -> Vec<Value> {
    let record = |minutes_ago: u32| {
        let ms = if minutes_ago <= 1440 { 900 } else { 400 } + minutes_ago % 7;
        json!({"time": NOW_MS - f64::from(minutes_ago) * 60_000.0, "wait_ms": ms})
    };
    (1..=3 * 1440).map(record).collect()
}

#[test]
fn the_overview_holds_its_period_against_the_one_before_as_a_report_would() {
    let found: Overview = page("overview?since=24h", &table(three_days()));
    let change = found.change.unwrap();
    let reported = |pairs| rows(pairs, three_days()).remove(0).figures;
    assert_eq!(found.figures, reported(&[("since", "24h")]));
    assert_eq!(
        change.before,
        reported(&[("since", "48h"), ("until", "24h")])
    );
    assert_eq!(change.change.unwrap().p50, Some(500.0));
}

#[test]
fn without_a_period_the_last_day_is_held_against_the_day_before() {
    let found: Overview = page("overview", &table(three_days()));
    let change = found.change.unwrap();
    assert_eq!(
        (found.figures.n, change.now.n, change.before.n),
        (4320, 1440, 1440)
    );
    assert_eq!(
        (change.now.p50, change.before.p50),
        (Some(903.0), Some(403.0))
    );
    assert_eq!(
        page::<Overview>("overview?since=5d", &table(three_days())).change,
        None
    );
}

/// In the last six hours, one release in one region waits 5 s, and some of those people leave after 4 s.
fn incident() -> Rows {
    let record = |n: u32| {
        let hours_ago = f64::from(n) / 200.0;
        let region = ["eu", "us", "ap"][n as usize % 3];
        let release = if hours_ago < 6.0 && n.is_multiple_of(2) {
            "new"
        } else {
            "old"
        };
        let wait_ms = if (region, release) == ("eu", "new") {
            5000.0
        } else {
            500.0
        };
        let patience_ms = if n.is_multiple_of(5) {
            4000.0
        } else {
            60_000.0
        };
        let labels = json!({"id": n.to_string(), "time": NOW_MS - 1.0 - hours_ago * HOUR_MS, "region": region, "release": release,
            "tenant": (n % 7).to_string()});
        with(waiting(wait_ms, patience_ms), labels)
    };
    table((0..4800).map(record))
}

#[test]
fn the_heat_map_has_each_request_once_also_those_that_were_given_up() {
    let map = page::<Exploration>("explore", &incident()).heat_map;
    let in_row_of = |ms: f64| {
        let row = map.edges.partition_point(|&edge| edge <= ms);
        map.counts.iter().map(|step| step[row]).sum::<f64>()
    };
    assert_eq!(
        [500.0, 4000.0, 5000.0].map(in_row_of),
        [4600.0, 40.0, 160.0]
    );
    assert_eq!(map.counts.concat().iter().sum::<f64>(), 4800.0);
}

#[test]
fn an_area_is_set_apart_by_its_causes_and_by_no_other_label() {
    let area = format!("area={}_{NOW_MS}_3000_inf", NOW_MS - 24.0 * HOUR_MS);
    let found: Distinctions = page(&format!("area?{area}"), &incident());
    let labels = found
        .labels
        .iter()
        .map(|it| format!("{} {} {}", it.label, it.value, it.inside));
    assert_eq!(Vec::from_iter(labels), ["release new 1", "region eu 1"]);
    assert_eq!((found.inside, found.outside), (200, 4600));
    let listed: RequestList = page(&format!("requests?{area}&sort=value&count=41"), &incident());
    assert_eq!(
        (
            listed.matching,
            listed.requests[39].value,
            listed.requests[40].value
        ),
        (200, Some(4000.0), Some(5000.0))
    );

    let healthy = format!(
        "area?area={}_{}_-inf_inf",
        NOW_MS - 20.0 * HOUR_MS,
        NOW_MS - 19.0 * HOUR_MS
    );
    assert!(
        page::<Distinctions>(&format!("{healthy}&until=7h"), &incident())
            .labels
            .is_empty()
    );
    assert!(ask("area?area=1_2_3", &incident()).is_err());
}

#[test]
fn the_list_of_requests_has_errors_and_give_ups_in_every_order() {
    let rows = table([
        json!({"id": "quick", "time": 1, "wait_ms": 100, "total_ms": 9000}),
        json!({"id": "slow", "time": 2, "wait_ms": 3000, "total_ms": 4000}),
        json!({"id": "left", "time": 3, "outcome": "aborted", "total_ms": 5000}),
        json!({"id": "failed", "time": 4, "outcome": "error", "status": 529, "total_ms": 2000}),
        json!({"id": "unseen", "time": 5, "first_content_ms": 50, "total_ms": 8000}),
    ]);
    let listed =
        |parameters: &str| page::<RequestList>(&format!("requests?{parameters}"), &rows).requests;
    for (parameters, expected) in [
        ("", "left slow failed quick unseen"),
        ("sort=value", "quick failed slow left unseen"),
        ("sort=-time&count=2", "unseen failed"),
        ("sort=-total", "quick unseen left slow failed"),
        ("show=errors", "failed"),
        ("show=gave-up", "left"),
    ] {
        let ids: Vec<_> = listed(parameters).into_iter().map(|it| it.id).collect();
        assert_eq!(ids.join(" "), expected, "{parameters}");
    }
    let values = listed("")
        .into_iter()
        .map(|it| json!([it.value, it.is_lower_bound, it.fate, it.error]));
    assert_eq!(
        json!(Vec::from_iter(values)),
        json!([
            [5000.0, true, "GaveUp", []],
            [3000.0, false, "Answered", []],
            [2000.0, true, "Failed", ["529"]],
            [100.0, false, "Answered", []],
            [null, false, "Answered", []]
        ])
    );
}

#[test]
fn the_search_finds_the_rarest_of_many_values_whatever_its_case() {
    let common = (0..15_000).map(|n| json!({"wait_ms": 1, "tenant": format!("t{}", n % 5000)}));
    let rows = table(
        [json!({"wait_ms": 1, "tenant": "Zürich AG", "region": "zür"})]
            .into_iter()
            .chain(common),
    );
    let found = |search: &str| {
        let labels: Vec<LabelValues> = page(&format!("labels?search={search}"), &rows);
        Vec::from_iter(
            labels
                .iter()
                .map(|it| format!("{} {} {}", it.label, it.values[0].value, it.has_more)),
        )
    };
    assert_eq!(found("ZÜR"), ["tenant Zürich AG false", "region zür false"]);
    assert_eq!(found("region=ZÜR"), ["region zür false"]);
    assert_eq!(found("tenan").len(), 1);
    assert!(found("tenant=t4")[0].ends_with("true") && found("nobody").is_empty());
}

#[test]
fn a_request_lists_its_failed_calls_and_also_a_tool_after_its_first_text() {
    let spans = [
        root(3000.0),
        failed(span("first", "root", Some("call"), "chat", [10.0, 110.0])),
        call("answer", "root", 600.0),
        span("late", "root", Some("tool"), "search", [1500.0, 2500.0]),
    ];
    let detail = RequestDetail::of(&request(vec![browser(800.0), holding(&spans)]));
    let operations = detail
        .operations
        .iter()
        .map(|it| (&*it.name, it.has_failed, it.start_ms, it.ms));
    assert_eq!(
        Vec::from_iter(operations),
        [
            ("chat", true, 10.0, 100.0),
            ("chat", false, 600.0, 800.0),
            ("search", false, 1500.0, 1000.0)
        ]
    );
}

#[test]
fn each_source_says_when_it_last_sent_and_why_figures_are_missing() {
    let mut records = traffic();
    records[0]["missing"] = json!({"first_paint_ms": "hidden", "wait_ms": "hidden"});
    records.pop();
    let found: Sources = page("sources", &table(records));
    let sources = found
        .sources
        .iter()
        .map(|it| json!([it.joined.records, it.joined.joined, it.missing]));
    assert_eq!(
        json!(Vec::from_iter(sources)),
        json!([[40, 39, [["hidden", 1]]], [39, 39, []]])
    );
    assert_eq!(found.sources[0].latest_ms, Some(1.8e12 + 39.0 * 6e4));
}

#[test]
fn a_rate_is_never_held_against_a_budget_in_milliseconds() {
    let rows =
        table((0..50).map(|_| json!({"model": "m", "first_token_ms": 9000, "tokens_per_s": 40})));
    let error = ask(
        "routing?metric=tokens_per_s&candidates=m&budget-ms=500",
        &rows,
    )
    .unwrap_err();
    assert!(error.to_string().starts_with("tokens_per_s is not a time"));
}
