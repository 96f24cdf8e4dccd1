//! The collector's routes, on a real store.

mod common;

use axum::http::Request;
use common::Collector;
use serde_json::json;

#[tokio::test]
async fn a_beacon_is_stored_once_and_reported() {
    let collector = Collector::with("");
    let body = r#"[{"id":"a","model":"m","wait_ms":120},{"id":"a","wait_ms":9}]"#;
    assert_eq!(
        collector.beacon(body).await,
        (200, json!({"stored": 1, "duplicates": 1, "rejected": []}))
    );
    let (_, rows, _) = collector
        .send(Request::get("/v1/report?by=model&since=1h"), "")
        .await;
    assert_eq!(
        (&rows[0]["group"], &rows[0]["n"], &rows[0]["p50"]),
        (&json!({"model": "m"}), &json!(1), &json!(120.0))
    );
}

#[tokio::test]
async fn a_malformed_beacon_gets_a_400_that_names_the_cause_and_the_next_one_is_stored() {
    let collector = Collector::with("");
    for (body, cause) in [
        (&b""[..], "not JSON: EOF"),
        (b"[{\"id\":\"a\",\n}]", "line 2 column 1"),
        (b"[\"\xff\"]", "not JSON"),
        (b"\xff\xfe[\0]\0", "UTF-16"),
        (&[b'['; 5000], "not JSON"),
        (br#"{"id":"a"}"#, "must be a JSON array"),
        (b"[7]", "record 0: a record must be a JSON object"),
        (b"[{}]", "record 0: `id` is missing"),
        (
            br#"[{"id":"a","wait_ms":"soon"}]"#,
            "record 0: `wait_ms` must be a number",
        ),
        (
            br#"[{"id":"a","vantage":"server"}]"#,
            "`vantage` must be browser",
        ),
    ] {
        let (status, reply) = collector.beacon(body.to_vec()).await;
        assert!(
            status == 400 && reply["error"].as_str().unwrap().contains(cause),
            "{cause}: {status} {reply}"
        );
    }
    assert_eq!(
        collector.beacon("\u{feff}[{\"id\":\"a\"}]").await.1["stored"],
        1
    );
}

#[tokio::test]
async fn one_bad_record_does_not_sink_its_batch() {
    let (status, reply) = Collector::with("")
        .beacon(r#"[{"id":"a"},{"id":"b","chunks":-1}]"#)
        .await;
    let rejected = json!([{"index": 1, "error": "`chunks` must be a whole number from 0 to 9e15"}]);
    assert_eq!(
        (status, reply),
        (
            200,
            json!({"stored": 1, "duplicates": 0, "rejected": rejected})
        )
    );
}

#[tokio::test]
async fn a_bad_query_names_its_parameter() {
    for (query, cause) in [
        ("metric=speed", "\"speed\" is not a metric"),
        ("group=model", "\"group\" is not a parameter"),
    ] {
        let (status, reply, _) = Collector::with("")
            .send(Request::get(format!("/v1/report?{query}")), "")
            .await;
        assert!(
            status == 400 && reply["error"].as_str().unwrap().contains(cause),
            "{reply}"
        );
    }
}

#[tokio::test]
async fn the_kit_is_compressed_on_request_and_revalidated() {
    let collector = Collector::with("");
    let get = |name: &str, value: &str| {
        collector.send(Request::get("/firstink.js").header(name, value), "")
    };
    let (_, _, headers) = get("accept-encoding", "gzip, br").await;
    assert_eq!(headers["content-encoding"], "br");
    assert!(
        !get("accept-encoding", "br;q=0")
            .await
            .2
            .contains_key("content-encoding")
    );
    assert_eq!(
        get("if-none-match", headers["etag"].to_str().unwrap())
            .await
            .0,
        304
    );
}
