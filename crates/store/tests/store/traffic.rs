//! Records of many kinds, and what an analysis of all of them at once says.

use fastrand::Rng;
use firstink_analysis::{Query, Row, join, report};
use firstink_core::Record;
use firstink_store::Store;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::engines::scan;

/// 2026-01-01.
pub const START_MS: f64 = 1_767_225_600_000.0;

/// The days on which there is traffic. The questions cut through some of them.
const DAYS: [f64; 4] = [0.0, 19.0, 33.0, 60.0];

pub const QUESTIONS: &[&str] = &[
    "",
    "by=model,route",
    "by=model metric=total_ms vantage=edge",
    "by=release,input_bucket,cache metric=first_token_ms hop=inner",
    "by=outcome,node vantage=server",
    "view=chat trend=week where=model=m1",
    "view=long-text by=surface where=region=",
    "metric=hit_rate by=day since=2026-01-20T10:17Z until=2026-03-02T03:41Z",
    "by=hour since=2026-02-03T00:30Z until=2026-02-09",
    "split=2026-02-03T11:11Z by=model",
    "against=release=r0 where=phase=warmup",
    "by=tenant,retried metric=lead_ms",
    "by=tags.plan,tags.none,step",
    "by=model where=tags.plan=p\"1\n since=2026-01-09",
    "by=model,route exact=true",
];

/// Requests through two edges to a server, which alone knows the model. Any record may be absent.
pub fn traffic(dice: &mut Rng, count: usize) -> Vec<Record> {
    let mut all = Vec::new();
    for number in 0..count {
        let time = START_MS + (dice.choice(DAYS).unwrap() + dice.f64()) * 864e5;
        let (id, ms) = (format!("q{number}"), 90.0 / (0.02 + dice.f64()));
        let [model, release, tenant, plan] = [3, 2, 9, 2].map(|count| dice.u8(..count));
        let outcome = ["error", "aborted", "abandoned", "truncated"]
            .get(dice.usize(..30))
            .unwrap_or(&"completed");
        let has_text = dice.u8(..20) > 0;
        let records = [
            json!({"vantage": "browser", "time": dice.u8(..50).ne(&0).then_some(time), "request_id": id, "outcome": outcome,
                "release": format!("r{release}"), "tenant": format!("t{tenant}"), "tags": {"plan": format!("p\"{plan}\n")},
                "sample_rate": dice.choice([1.0, 1.0, 0.25]), "phase": dice.u8(..10).eq(&0).then_some("warmup"), "surface": "chat",
                "missing": (!has_text && dice.bool()).then(|| json!({"first_paint_ms": "hidden"})), "first_content_ms": ms + 40.0,
                "lead_ms": dice.f64() * 40.0, "first_token_ms": ms + 30.0, "content_chars": u8::from(has_text), "gap_max_ms": dice.f64() * 900.0,
                "first_paint_ms": has_text.then_some(ms + 50.0), "wait_ms": has_text.then_some(ms + 70.0), "total_ms": ms + 900.0}),
            json!({"vantage": "edge", "hop": "outer", "time": time + 5.0, "request_id": id, "upstream_id": format!("u{id}"),
                "route": format!("/{}", number % 2), "first_token_ms": ms + 20.0, "total_ms": ms + 800.0, "tokens_per_s": dice.f64() * 80.0}),
            json!({"vantage": "edge", "hop": "inner", "time": time + 9.0, "request_id": format!("u{id}"), "trace_id": "one for all",
                "response_id": format!("chatcmpl-{number:09}"), "first_token_ms": ms + 9.0, "region": dice.bool().then_some("eu")}),
            json!({"vantage": "server", "time": time + 12.0, "response_id": format!("chatcmpl-{number:09}"), "model": format!("m{model}"),
                "node": format!("n{}", number % 3), "server_first_token_ms": ms, "queue_ms": ms - 80.0,
                "input_tokens": dice.choice([900, 5000, 60_000]), "cached_tokens": dice.choice([0, 300, 880])}),
        ];
        for (place, mut json) in records
            .into_iter()
            .enumerate()
            .filter(|_| dice.u8(..10) > 0)
        {
            json["id"] = format!("{id}-{place}").into();
            all.push(Record::from_json(&json).unwrap());
        }
    }
    all
}

pub fn query(text: &str) -> Query {
    Query::parse(
        text.split(' ').filter_map(|pair| pair.split_once('=')),
        Timestamp::UNIX_EPOCH,
    )
    .unwrap()
}

pub fn assert_alike(found: &[Row], expected: &[Row], question: &str) {
    assert_eq!(found.len(), expected.len(), "{question}");
    for (found, expected) in found.iter().zip(expected) {
        let (Value::Object(a), Value::Object(b)) = (json!(found), json!(expected)) else {
            panic!()
        };
        for (name, expected) in b
            .iter()
            .filter(|(name, _)| !["approximate", "change"].contains(&name.as_str()))
        {
            let tolerance = if found.approximate && expected.is_f64() {
                0.01
            } else {
                1e-9
            };
            let is_near = a[name]
                .as_f64()
                .zip(expected.as_f64())
                .is_some_and(|(a, b)| (a - b).abs() <= b.abs() * tolerance + 1e-5);
            assert!(
                is_near || a[name] == *expected,
                "{question}: {name} of {:?} is {}, not {expected}",
                found.group,
                a[name]
            );
        }
        assert_eq!(
            found.change.as_ref().map(|it| &it.against),
            expected.change.as_ref().map(|it| &it.against)
        );
    }
}

pub fn assert_right(store: &Store, stage: &str) {
    assert_answers(store, stage, QUESTIONS);
}

pub fn assert_answers(store: &Store, stage: &str, questions: &[&str]) {
    let requests = join(scan(store, None));
    for question in questions {
        let (found, expected) = (
            store.report(&query(question)).unwrap(),
            report(&query(question), &requests),
        );
        assert!(
            !found.is_empty()
                && found
                    .iter()
                    .all(|row| row.approximate != question.contains("exact")),
            "{question}"
        );
        assert_alike(&found, &expected, &format!("{stage}, {question}"));
    }
}
