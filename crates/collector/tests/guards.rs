//! The three rights, and the limits.

mod common;

use std::io::Write;

use axum::http::Request;
use common::Collector;
use firstink_collector::{Config, Listening};
use flate2::write::GzEncoder;
use serde_json::{Value, json};

const PUBLIC: &str = include_str!("config-v1.toml");
const READ: (&str, &str) = ("authorization", "Bearer read-0123456789abcdef");
const WRITE: (&str, &str) = ("authorization", "Bearer write-0123456789abcdef");

async fn status(collector: &Collector, route: &str, headers: &[(&str, &str)]) -> u16 {
    let (method, path) = route.split_once(' ').unwrap();
    let request = Request::builder()
        .method(method)
        .uri(path)
        .header("content-type", "application/json");
    let request = headers.iter().fold(request, |request, (name, value)| {
        request.header(*name, *value)
    });
    collector
        .send(request, if path == "/v1/traces" { "{}" } else { "[]" })
        .await
        .0
}

#[tokio::test]
async fn each_right_opens_its_own_routes_and_no_others() {
    let collector = Collector::with(PUBLIC);
    let askers = [
        &[][..],
        &[("origin", "https://app.example")],
        &[WRITE],
        &[READ],
    ];
    for (route, expected) in [
        ("POST /v1/beacon", [401, 200, 200, 401]),
        ("POST /v1/records", [401, 403, 200, 401]),
        ("POST /v1/traces", [401, 403, 200, 401]),
        ("GET /v1/report", [401, 401, 401, 200]),
        ("GET /v1/slowest", [401, 401, 401, 200]),
        ("GET /v1/diagnosis", [401, 401, 401, 200]),
        ("GET /v1/requests/x", [401, 401, 401, 404]),
        ("GET /app/overview", [401, 401, 401, 200]),
        ("GET /app/labels", [401, 401, 401, 200]),
        ("GET /app/arrivals", [401, 401, 401, 200]),
        ("GET /app/request?request=x", [401, 401, 401, 404]),
        ("GET /firstink.js", [200; 4]),
    ] {
        for (headers, expected) in askers.iter().zip(expected) {
            assert_eq!(
                status(&collector, route, headers).await,
                expected,
                "{route} {headers:?}"
            );
        }
    }
}

#[tokio::test]
async fn origins_and_hosts_match_whole_names() {
    let public = Collector::with(PUBLIC);
    let private = Collector::with("");
    for (origin, expected) in [
        ("https://pr-7.preview.example", [200, 403]),
        ("https://notpreview.example", [403, 403]),
        ("http://app.example", [403, 403]),
        ("http://localhost:5173", [403, 200]),
        ("http://[::1]:3000", [403, 200]),
        ("https://127.0.0.1.example.com", [403, 403]),
        ("null", [403, 403]),
    ] {
        let headers = [("origin", origin)];
        assert_eq!(
            [
                status(&public, "POST /v1/beacon", &headers).await,
                status(&private, "POST /v1/beacon", &headers).await
            ],
            expected,
            "{origin}"
        );
    }
    assert_eq!(
        status(
            &private,
            "POST /v1/records",
            &[("origin", "http://localhost")]
        )
        .await,
        403
    );
    for (collector, route, host, expected) in [
        (&private, "GET /", "ink.example", 403),
        (&public, "GET /", "INK.example:443", 200),
        (&public, "GET /", "other.example", 403),
        (&public, "GET /healthz", "10.0.0.1", 200),
    ] {
        assert_eq!(
            status(collector, route, &[("host", host)]).await,
            expected,
            "{host}"
        );
    }
}

#[tokio::test]
async fn a_page_overwrites_nothing_and_adds_nothing_of_a_servers() {
    let collector = Collector::with("");
    collector
        .send(
            Request::post("/v1/records"),
            r#"[{"id":"s","outcome":"abandoned","request_id":"r","server_first_token_ms":5}]"#,
        )
        .await;
    let posing = json!([{"id": "s", "outcome": "completed"},
        {"id": "b", "request_id": "r", "hop": "x", "received": 1, "server_first_token_ms": 90, "first_token_ms": 100, "spans": []}]);
    assert_eq!(
        collector.beacon(posing.to_string()).await.1,
        json!({"stored": 1, "duplicates": 1, "rejected": []})
    );
    let (_, waterfall, _) = collector.send(Request::get("/v1/requests/r"), "").await;
    assert_eq!(
        waterfall["segments"],
        json!([{"name": "transit", "ms": 95.0}, {"name": "server", "ms": 5.0}])
    );
    let page = &waterfall["records"][0];
    assert!(
        page["hop"].is_null() && page["spans"].is_null() && page["received"] != 1,
        "{page}"
    );
}

fn batch(count: usize, label: impl Fn(usize) -> String) -> String {
    (0..count)
        .map(|n| json!({"id": n.to_string(), "model": label(n)}))
        .collect::<Value>()
        .to_string()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn each_limit_has_a_4xx_that_names_it() {
    let collector =
        Collector::with("limits = { beacon_bytes = 1000, beacon_records = 3, label_values = 2 }");
    assert_eq!(
        collector
            .send(
                Request::post("/v1/beacon").header("content-encoding", "gzip"),
                gzip(batch(2, |n| n.to_string()).as_bytes())
            )
            .await
            .0,
        200
    );
    for (body, encoding, status, cause) in [
        (
            vec![b' '; 1001],
            "identity",
            413,
            "limits.beacon_bytes, 1000 bytes;",
        ),
        (
            gzip(&[b' '; 500_000]),
            "gzip",
            413,
            "1000 bytes, once it is unpacked",
        ),
        (b"[]".into(), "gzip", 400, "not gzip"),
        (b"[]".into(), "zstd", 415, "must be gzip"),
        (
            batch(4, |_| "0".into()).into(),
            "identity",
            413,
            "limits.beacon_records is 3",
        ),
        (
            batch(1, |_| "m".repeat(257)).into(),
            "identity",
            400,
            "`model` must be a string of at most 256 bytes",
        ),
    ] {
        let (found, reply, _) = collector
            .send(
                Request::post("/v1/beacon").header("content-encoding", encoding),
                body,
            )
            .await;
        assert!(
            found == status && reply["error"].as_str().unwrap().contains(cause),
            "{found} {reply}"
        );
    }
}

#[tokio::test]
async fn a_label_without_room_is_stored_as_other_and_servers_have_room_of_their_own() {
    let collector = Collector::with("limits.label_values = 1");
    let record = |id: &str| json!([{"id": id, "model": id, "wait_ms": 5}]).to_string();
    for id in ["first", "second"] {
        assert_eq!(collector.beacon(record(id)).await.1["stored"], 1);
    }
    collector
        .send(Request::post("/v1/records"), record("third"))
        .await;
    for (id, model) in [
        ("first", "first"),
        ("second", "(other)"),
        ("third", "third"),
    ] {
        let (_, waterfall, _) = collector
            .send(Request::get(format!("/v1/requests/{id}")), "")
            .await;
        let stored = &waterfall["records"][0];
        assert_eq!(
            (&stored["model"], &stored["wait_ms"]),
            (&json!(model), &json!(5))
        );
    }
}

#[tokio::test]
async fn a_record_that_no_parser_takes_does_not_sink_its_batch() {
    let swarm = format!("[{}0]", r#"{"":0},"#.repeat(6_000));
    let deep = "[".repeat(200) + &"]".repeat(200);
    let collector = Collector::with("");
    for (index, (value, cause)) in [
        (r#""\ud83d""#, "surrogate"),
        ("1e999", "a number over 1e308"),
        (&deep, "128 levels"),
        (&swarm, "at most 10000 JSON values"),
    ]
    .into_iter()
    .enumerate()
    {
        let (status, receipt) = collector
            .beacon(format!(
                r#"[{{"id":"bad","model":{value}}},{{"id":"{index}"}}]"#
            ))
            .await;
        assert_eq!((status, &receipt["stored"]), (200, &json!(1)));
        assert!(
            receipt["rejected"][0]["error"]
                .as_str()
                .unwrap()
                .contains(cause),
            "{receipt}"
        );
    }
}

#[tokio::test]
async fn an_export_of_countless_empty_spans_is_refused_before_it_is_decoded() {
    let spans = b"\x12\x00".repeat(60_000);
    let wrap = |tag: u8, inner: &[u8]| {
        let mut outer = vec![tag];
        prost::encode_length_delimiter(inner.len(), &mut outer).unwrap();
        [&outer, inner].concat()
    };
    let as_json = format!(r#"{{"resourceSpans":[{}0]}}"#, "[],".repeat(600_000));
    for (kind, body, cause) in [
        (
            "application/x-protobuf",
            wrap(0x0a, &wrap(0x12, &spans)),
            "50000 spans",
        ),
        ("application/json", as_json.into(), "1000000 values"),
    ] {
        let request = Request::post("/v1/traces").header("content-type", kind);
        let (status, reply, _) = Collector::with("").send(request, body).await;
        assert!(
            status == 413 && reply["error"].as_str().unwrap().contains(cause),
            "{reply}"
        );
    }
}

#[tokio::test]
async fn the_rate_is_for_each_address_as_the_nearest_proxy_saw_it() {
    let collector = Collector::with("proxies = 1\nlimits.page_rate = 1");
    let from = |addresses| {
        collector.send(
            Request::post("/v1/beacon").header("x-forwarded-for", addresses),
            batch(10, |_| "m".into()),
        )
    };
    for mapped in ["::ffff:198.51.100.1", "::ffff:198.51.100.2"] {
        assert_eq!(from(mapped).await.0, 200);
    }
    assert_eq!(from("192.0.2.1").await.0, 200);
    let (status, reply, headers) = from("192.0.2.9, 192.0.2.1").await;
    assert!(
        status == 429
            && headers.contains_key("retry-after")
            && reply["error"]
                .as_str()
                .unwrap()
                .contains("limits.page_rate")
    );
    assert_eq!(from("192.0.2.2").await.0, 200);
}

#[test]
fn settings_that_would_leave_it_open_are_refused() {
    for (toml, listening, cause) in [
        (
            "read_tokens = ['0123456789abcdef']",
            Listening::OnNetwork,
            "needs a read token and a write token",
        ),
        (
            "hosts = ['ink.example']",
            Listening::OnLoopback,
            "needs a read token and a write token",
        ),
        (
            "read_tokens = ['short']",
            Listening::OnLoopback,
            "at least 16",
        ),
        (
            "read_tokens = ['0123456789abcdef']\nwrite_tokens = ['0123456789abcdef']",
            Listening::OnLoopback,
            "the same",
        ),
        (
            "origins = ['app.example']",
            Listening::OnLoopback,
            "is not an origin",
        ),
    ] {
        assert!(
            toml::from_str::<Config>(toml)
                .unwrap()
                .check(listening)
                .unwrap_err()
                .contains(cause),
            "{toml}"
        );
    }
}

#[tokio::test]
async fn without_tokens_a_proxy_does_not_open_the_records_to_other_machines() {
    let collector = Collector::with("");
    for (name, client, status) in [
        ("x-forwarded-for", "127.0.0.1, ::1", 200),
        ("x-forwarded-for", "127.0.0.1, 192.0.2.1", 403),
        ("x-real-ip", "192.0.2.1", 403),
    ] {
        let request = Request::get("/v1/report").header(name, client);
        assert_eq!(collector.send(request, "").await.0, status, "{client}");
    }
}
