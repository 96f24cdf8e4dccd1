//! What only a collector can tell the dashboard: what it has refused, and where a trace can be seen.

mod common;

use axum::http::Request;
use common::Collector;
use firstink_collector::Config;
use serde_json::{Value, json};

async fn figures(collector: &Collector, path: &str) -> Value {
    collector.send(Request::get(path), "").await.1["figures"].take()
}

async fn beacon_from(collector: &Collector, origin: &str, body: &'static str) {
    collector
        .send(Request::post("/v1/beacon").header("origin", origin), body)
        .await;
}

#[tokio::test]
async fn each_batch_is_counted_by_its_origin_and_by_what_became_of_it() {
    let collector = Collector::with("origins = ['https://app.example']");
    beacon_from(&collector, "https://other.example", "[]").await;
    beacon_from(&collector, "https://other.example", "[]").await;
    beacon_from(
        &collector,
        "https://app.example",
        r#"[{"id": "a"}, {}, {}]"#,
    )
    .await;
    collector
        .send(Request::post("/v1/records"), "nonsense")
        .await;
    let arrivals = figures(&collector, "/app/arrivals").await;
    let found: Vec<_> = arrivals
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["origin"], it["count"], it["reception"]]))
        .collect();
    let no_id = "`id` is missing; each record needs a unique string";
    assert_eq!(
        json!(found[..3]),
        json!([
            ["https://app.example", 1, "Accepted"],
            ["https://app.example", 2, {"Unreadable": no_id}],
            ["https://other.example", 2, "UnlistedOrigin"]
        ])
    );
    assert!(found[3][2]["Refused"].is_string() && found.len() == 4);
}

#[tokio::test]
async fn made_up_origins_cannot_fill_the_memory() {
    let collector = Collector::with("");
    for number in 0..200 {
        beacon_from(
            &collector,
            &format!("https://{number}{}.example", "x".repeat(5000)),
            "[]",
        )
        .await;
    }
    let arrivals = figures(&collector, "/app/arrivals").await;
    assert_eq!(arrivals.as_array().unwrap().len(), 60);
    assert!(arrivals.to_string().len() < 30_000);
}

#[tokio::test]
async fn a_request_links_to_the_trace_viewer_and_its_id_stays_text() {
    let collector = Collector::with(
        "traces.viewer = 'https://viewer.example/t?id={request_id}&from={from_ms}'",
    );
    let records = json!([{"id": "a", "request_id": "x&y={from_ms}#", "time": 1.8e12}, {"id": "b"}]);
    collector
        .send(Request::post("/v1/records"), records.to_string())
        .await;
    assert_eq!(
        figures(&collector, "/app/request?request=a").await["trace_url"],
        "https://viewer.example/t?id=x%26y%3D%7Bfrom%5Fms%7D%23&from=1799999100000"
    );
    assert_eq!(
        figures(&collector, "/app/request?request=b").await["trace_url"],
        Value::Null
    );
    for template in ["javascript:{trace_id}", "https://viewer.example/"] {
        let error = toml::from_str::<Config>(&format!("traces.viewer = '{template}'")).err();
        assert!(
            error
                .unwrap()
                .to_string()
                .contains("has {trace_id} or {request_id}")
        );
    }
}
