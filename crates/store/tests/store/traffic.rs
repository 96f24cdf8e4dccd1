//! Records of many kinds, and what an analysis of all of them at once says.

use fastrand::Rng;
use firstink_analysis::dashboard::{Question, Reply, answer};
use firstink_analysis::{Query, report};
use firstink_analysis::{Slos, Table};
use firstink_core::Record;
use firstink_store::Store;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::engines::in_memory;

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
    "view=agent by=model",
    "by=route warm-up=3 vantage=edge",
    "by=tags.first where=week=2026-W04 where=step=1",
];

/// Requests through two edges to a server, which alone knows the model. Any record may be absent.
pub fn traffic(dice: &mut Rng, count: usize) -> Vec<Record> {
    let mut all = Vec::new();
    let mut time = 0.0;
    for number in 0..count {
        // Three requests make a turn.
        time = match number % 3 {
            0 => START_MS + (dice.choice(DAYS).unwrap() + dice.f64()) * 864e5,
            _ => time + 2000.0,
        };
        let id = format!("q{number}");
        let ms = 90.0 / (0.02 + dice.f64());
        let [model, release, tenant, plan] = [3, 2, 9, 2].map(|count| dice.u8(..count));
        let outcome = ["error", "aborted", "abandoned", "truncated"]
            .get(dice.usize(..30))
            .unwrap_or(&"completed");
        let mut tags = json!({"plan": format!("p\"{plan}\n")});
        if dice.bool() {
            tags["first"] = release.to_string().into();
        }
        let has_text = dice.u8(..20) > 0;
        let mut records = [
            json!({"vantage": "browser", "time": dice.u8(..50).ne(&0).then_some(time), "request_id": id, "outcome": outcome,
                "release": format!("r{release}"), "tenant": format!("t{tenant}"), "tags": tags,
                "visit_id": format!("v{}", number / 7), "unit_bucket": number / 21 % 100, "turn_id": format!("turn{}", number / 3), "step": number % 3, "chunks": 9, "variant": dice.choice(["a", "b"]),
                "predicted_ms": dice.choice([200, 900]),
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
        if outcome.starts_with('a') && number % 2 == 0 {
            for mark in [
                "first_content_ms",
                "first_paint_ms",
                "wait_ms",
                "content_chars",
            ] {
                records[0][mark] = Value::Null;
            }
        }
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

/// Asks one of the dashboard's routes. `url` is such as `explore?by=model`.
pub fn ask(url: &str, table: &dyn Table) -> Reply {
    let (route, parameters) = url.split_once('?').unwrap();
    let question = Question::parse(parameters, Timestamp::UNIX_EPOCH, &Slos::new()).unwrap();
    answer(route, &question, table).unwrap()
}

/// Whole numbers and texts must be equal, and other numbers within `tolerance` of each other.
pub fn assert_alike(found: &Value, expected: &Value, tolerance: f64, place: &str) {
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            assert_eq!(found.len(), expected.len(), "{place}");
            for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
                assert_alike(found, expected, tolerance, &format!("{place}/{index}"));
            }
        }
        (Value::Object(found), Value::Object(expected)) => {
            assert!(found.keys().eq(expected.keys()), "{place}");
            // A difference of two rounded medians has a larger error than either.
            let is_compared =
                |name: &str| name != "approximate" && (name != "change" || tolerance < 0.01);
            for (name, expected) in expected.iter().filter(|(name, _)| is_compared(name)) {
                assert_alike(
                    &found[name],
                    expected,
                    tolerance,
                    &format!("{place}/{name}"),
                );
            }
        }
        (Value::Number(a), Value::Number(b)) if b.is_f64() => {
            let [a, b] = [a, b].map(|it| it.as_f64().unwrap());
            assert!(
                (a - b).abs() <= b.abs() * tolerance + 1e-5,
                "{place} is {a}, not {b}"
            );
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

pub fn assert_right(store: &Store, stage: &str) {
    assert_answers(store, stage, QUESTIONS);
}

pub fn assert_answers(store: &Store, stage: &str, questions: &[&str]) {
    let table = store.table().unwrap();
    let all = in_memory(store);
    for question in questions {
        let found = report(&query(question), &*table).unwrap();
        let expected = report(&query(question), &all).unwrap();
        let is_approximate = found.first().expect(question).approximate;
        assert!(!(is_approximate && question.contains("exact")));
        let tolerance = if is_approximate { 0.01 } else { 1e-9 };
        assert_alike(
            &json!(found),
            &json!(expected),
            tolerance,
            &format!("{stage}, {question}"),
        );
    }
}
