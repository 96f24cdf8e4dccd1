//! The collector's routes, on a real store.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request, request};
use firstink_store::Store;
use serde_json::{Value, json};
use tempfile::TempDir;
use tower::ServiceExt;

struct Collector(Router, #[expect(dead_code, reason = "removes the database on drop")] TempDir);

impl Collector {
    fn new() -> Self {
        let dir = TempDir::new().unwrap();
        Self(firstink_collector::router(Store::create(&dir.path().join("a.db")).unwrap(), Router::new()), dir)
    }

    async fn send(&self, request: request::Builder, body: impl Into<Body>) -> (u16, Value, HeaderMap) {
        let (head, body) = self.0.clone().oneshot(request.body(body.into()).unwrap()).await.unwrap().into_parts();
        let json = serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap()).unwrap_or_default();
        (head.status.as_u16(), json, head.headers)
    }

    async fn beacon(&self, body: impl Into<Body>) -> (u16, Value) {
        let (status, json, _) = self.send(Request::post("/v1/beacon"), body).await;
        (status, json)
    }
}

#[tokio::test]
async fn a_beacon_is_stored_once_and_reported() {
    let collector = Collector::new();
    let body = r#"[{"id":"a","model":"m","wait_ms":120},{"id":"a","wait_ms":9}]"#;
    assert_eq!(collector.beacon(body).await, (200, json!({"stored": 1, "duplicates": 1, "rejected": []})));
    let (_, rows, _) = collector.send(Request::get("/v1/report?by=model&since=1h"), "").await;
    assert_eq!((&rows[0]["group"], &rows[0]["n"], &rows[0]["p50"]), (&json!({"model": "m"}), &json!(1), &json!(120.0)));
}

#[tokio::test]
async fn a_malformed_beacon_gets_a_400_that_names_the_cause_and_the_next_one_is_stored() {
    let collector = Collector::new();
    for (body, cause) in [
        (&b""[..], "not JSON: EOF"),
        (b"[{\"id\":\"a\",\n}]", "line 2 column 1"),
        (b"[\"\xff\"]", "not JSON"),
        (b"\xff\xfe[\0]\0", "UTF-16"),
        (&[b'['; 5000], "recursion limit"),
        (br#"{"id":"a"}"#, "must be a JSON array"),
        (b"[7]", "record 0: a record must be a JSON object"),
        (b"[{}]", "record 0: `id` is missing"),
        (br#"[{"id":"a","wait_ms":"soon"}]"#, "record 0: `wait_ms` must be a number"),
        (br#"[{"id":"a","vantage":"server"}]"#, "`vantage` must be browser"),
    ] {
        let (status, reply) = collector.beacon(body.to_vec()).await;
        assert!(status == 400 && reply["error"].as_str().unwrap().contains(cause), "{cause}: {status} {reply}");
    }
    assert_eq!(collector.beacon("\u{feff}[{\"id\":\"a\"}]").await.1["stored"], 1);
}

#[tokio::test]
async fn one_bad_record_does_not_sink_its_batch() {
    let (status, reply) = Collector::new().beacon(r#"[{"id":"a"},{"id":"b","chunks":-1}]"#).await;
    let rejected = json!([{"index": 1, "error": "`chunks` must be a whole number, 0 or more"}]);
    assert_eq!((status, reply), (200, json!({"stored": 1, "duplicates": 0, "rejected": rejected})));
}

#[tokio::test]
async fn an_oversized_beacon_is_told_the_limit() {
    let (status, reply) = Collector::new().beacon(vec![b' '; 2 << 20]).await;
    assert_eq!((status, reply["error"].as_str().unwrap().contains("1048576")), (413, true));
}

#[tokio::test]
async fn only_pages_on_loopback_may_write() {
    let collector = Collector::new();
    for (origin, expected) in [
        ("http://localhost:5173", 200),
        ("http://[::1]:3000", 200),
        ("https://127.0.0.1.example.com", 403),
        ("null", 403),
    ] {
        let (status, _, headers) = collector.send(Request::post("/v1/beacon").header("origin", origin), "[]").await;
        assert_eq!(
            (status, headers.contains_key("access-control-allow-origin")),
            (expected, expected == 200),
            "{origin}"
        );
    }
    let rebound = Request::get("/v1/report").header("host", "example.com:4747");
    assert_eq!(collector.send(rebound, "").await.0, 403);
}

#[tokio::test]
async fn a_bad_query_names_its_parameter() {
    for (query, cause) in [("metric=speed", "\"speed\" is not a metric"), ("group=model", "unknown field `group`")] {
        let (status, reply, _) = Collector::new().send(Request::get(format!("/v1/report?{query}")), "").await;
        assert!(status == 400 && reply["error"].as_str().unwrap().contains(cause), "{reply}");
    }
}

#[tokio::test]
async fn the_kit_is_compressed_on_request_and_revalidated() {
    let collector = Collector::new();
    let get = |name: &str, value: &str| collector.send(Request::get("/firstink.js").header(name, value), "");
    let (_, _, headers) = get("accept-encoding", "gzip, br").await;
    assert_eq!(headers["content-encoding"], "br");
    assert!(!get("accept-encoding", "br;q=0").await.2.contains_key("content-encoding"));
    assert_eq!(get("if-none-match", headers["etag"].to_str().unwrap()).await.0, 304);
}
