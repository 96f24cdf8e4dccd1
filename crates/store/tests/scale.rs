//! The ways for many records, on a few thousand: each must say what an analysis of all at once says.

use fastrand::Rng;
use firstink_analysis::{Query, Row, diagnose, join, report};
use firstink_core::{Field, Record};
use firstink_store::{Error, Store};
use jiff::Timestamp;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

/// 2026-01-01. The traffic lasts 80 days.
const START_MS: f64 = 1_767_225_600_000.0;

const QUESTIONS: &[&str] = &[
    "",
    "by=model,route",
    "by=model metric=total_ms vantage=edge",
    "by=release,input_bucket,cache metric=first_token_ms hop=inner",
    "by=outcome,node vantage=server",
    "view=chat trend=week where=model=m1",
    "view=long-text by=surface where=region=",
    "metric=hit_rate by=day since=2026-01-20T10:17Z until=2026-03-02T03:41Z",
    "by=hour since=2026-02-01T00:30Z until=2026-02-09",
    "split=2026-02-03T11:11Z by=model",
    "against=release=r0 where=phase=warmup",
    "by=tenant metric=lead_ms",
    "by=model where=tags.plan=p\"1\n since=2026-01-09",
    "by=model,route exact=true",
];

/// Requests through two edges to a server, which alone knows the model. Any record may be absent.
fn traffic(dice: &mut Rng, count: usize) -> Vec<Record> {
    let mut all = Vec::new();
    for number in 0..count {
        let (id, time, ms) = (format!("q{number}"), START_MS + dice.f64() * 80.0 * 864e5, 90.0 / dice.f64().max(1e-3));
        let [model, release, tenant, plan] = [3, 2, 9, 2].map(|count| dice.u8(..count));
        let outcome = ["error", "aborted", "abandoned", "truncated"].get(dice.usize(..30)).unwrap_or(&"completed");
        let has_text = dice.u8(..20) > 0;
        let records = [
            json!({"vantage": "browser", "time": dice.u8(..50).ne(&0).then_some(time), "request_id": id, "outcome": outcome,
                "release": format!("r{release}"), "tenant": format!("t{tenant}"), "tags": {"plan": format!("p\"{plan}\n")},
                "sample_rate": dice.choice([1.0, 1.0, 0.25]), "phase": dice.u8(..40).eq(&0).then_some("warmup"), "surface": "chat",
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
        for (place, mut json) in records.into_iter().enumerate().filter(|_| dice.u8(..10) > 0) {
            json["id"] = format!("{id}-{place}").into();
            all.push(Record::from_json(&json).unwrap());
        }
    }
    all
}

fn query(text: &str) -> Query {
    Query::parse(text.split(' ').filter_map(|pair| pair.split_once('=')), Timestamp::UNIX_EPOCH).unwrap()
}

fn everything(store: &Store) -> Vec<firstink_analysis::Request> {
    let mut records = Vec::new();
    let keep = |record| {
        records.push(record);
        Ok::<_, Error>(())
    };
    store.scan(None, keep).unwrap();
    join(records)
}

fn assert_alike(found: &[Row], expected: &[Row], question: &str) {
    assert_eq!(found.len(), expected.len(), "{question}");
    for (found, expected) in found.iter().zip(expected) {
        let (Value::Object(a), Value::Object(b)) = (json!(found), json!(expected)) else { panic!() };
        for (name, expected) in b.iter().filter(|(name, _)| !["approximate", "change"].contains(&name.as_str())) {
            let tolerance = if found.approximate && expected.is_f64() { 0.01 } else { 1e-9 };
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
        assert_eq!(found.change.as_ref().map(|it| &it.against), expected.change.as_ref().map(|it| &it.against));
    }
}

fn assert_right(store: &Store, stage: &str) {
    let requests = everything(store);
    for question in QUESTIONS {
        let (found, expected) = (store.report(&query(question)).unwrap(), report(&query(question), &requests));
        assert!(
            !found.is_empty() && found.iter().all(|row| row.approximate != question.contains("exact")),
            "{question}"
        );
        assert_alike(&found, &expected, &format!("{stage}, {question}"));
    }
}

fn fresh() -> (TempDir, Store) {
    let dir = TempDir::new().unwrap();
    let store = Store::create(&dir.path().join("a.db")).unwrap().with_few(100);
    (dir, store)
}

#[test]
fn late_repeated_replaced_and_deleted_records_come_out_right_before_and_after_they_are_rolled_up() {
    let ((_dir, store), mut dice) = (fresh(), Rng::with_seed(1));
    let mut records = traffic(&mut dice, 4_000);
    dice.shuffle(&mut records);
    let finals: Vec<_> =
        records.iter().filter(|record| record.text(Field::Outcome) == Some("abandoned")).cloned().collect();
    let finals = finals.into_iter().map(|mut record| (record.set_text(Field::Outcome, "completed"), record).1);
    let (finals, (early, late)) = (finals.collect::<Vec<_>>(), records.split_at(11_000));
    for (stage, records) in [("early", early), ("late", late), ("repeated", &early[..500]), ("final", &finals)] {
        store.insert(records).unwrap();
        assert_right(&store, stage);
        store.roll_up().unwrap();
        assert_right(&store, &format!("{stage}, rolled up"));
    }
    assert!(store.delete_tenant("t3").unwrap() > 500 && store.delete_id("q7").unwrap() > 0);
    assert!(store.delete_before(START_MS + 9.5 * 864e5).unwrap() > 500);
    assert_right(&store, "deleted");
}

#[test]
fn a_key_that_becomes_crowded_and_then_thin_again_leaves_the_counts_right() {
    let (dir, store) = fresh();
    let record = |id: usize, vantage| json!({"id": id.to_string(), "vantage": vantage, "request_id": "same", "time": 1, "total_ms": 900 - id});
    let add = |records: Vec<Value>| {
        store.insert(&records.iter().map(|json| Record::from_json(json).unwrap()).collect::<Vec<_>>()).unwrap();
        store.roll_up().unwrap();
    };
    add((500..700).map(|id| json!({"id": id.to_string(), "time": 1, "total_ms": 5})).collect());
    add(vec![record(0, "browser"), json!({"id": "e", "vantage": "edge", "request_id": "same", "model": "m"})]);
    let joined = || store.report(&query("metric=total_ms where=model=m vantage=browser")).unwrap().len();
    for (ids, expected) in [(1..60, 1), (60..70, 0), (70..200, 0)] {
        add(ids.map(|id| record(id, "server")).collect());
        assert_eq!(joined(), expected);
    }
    Connection::open(dir.path().join("a.db"))
        .unwrap()
        .execute("DELETE FROM records WHERE vantage = 'server'", [])
        .unwrap();
    assert_eq!(joined(), 1);
    store.roll_up().unwrap();
    assert_alike(
        &store.report(&query("by=model metric=total_ms")).unwrap(),
        &report(&query("by=model metric=total_ms"), &everything(&store)),
        "",
    );
}

#[test]
fn several_processes_may_write_and_roll_up_at_once_and_a_backup_keeps_its_rollups() {
    let ((dir, store), records) = (fresh(), traffic(&mut Rng::with_seed(2), 1_500));
    std::thread::scope(|scope| {
        for half in 0..2 {
            let (own, records) = (Store::open(&dir.path().join("a.db")).unwrap(), &records);
            scope.spawn(move || {
                for (number, part) in records.chunks(301).enumerate().skip(half).step_by(2) {
                    own.insert(part).unwrap();
                    own.roll_up().unwrap();
                    own.delete_id(&format!("q{}", number * 40)).unwrap();
                }
            });
        }
    });
    store.back_up(&dir.path().join("b.db")).unwrap();
    let copy = Store::open(&dir.path().join("b.db")).unwrap().with_few(100);
    copy.insert(&records).unwrap();
    assert_right(&store, "shared");
    assert_right(&copy, "copied");
}

#[test]
fn nothing_is_left_of_requests_that_have_all_been_deleted() {
    let (dir, store) = fresh();
    store
        .insert(traffic(&mut Rng::with_seed(3), 300).iter().filter(|record| record.get(Field::Time).is_some()))
        .unwrap();
    store.roll_up().unwrap();
    store.delete_before(1e15).unwrap();
    let sql = "SELECT (SELECT count(*) FROM kinds) + (SELECT count(*) FROM retired) + (SELECT count(*) FROM rollups)";
    assert_eq!(
        Connection::open(dir.path().join("a.db")).unwrap().query_row(sql, [], |row| row.get::<_, i64>(0)).unwrap(),
        0
    );
}

#[test]
fn a_diagnosis_of_a_sample_says_so_and_still_has_the_very_slowest() {
    let (_dir, store) = fresh();
    store.insert(&traffic(&mut Rng::with_seed(4), 6_000)).unwrap();
    let (requests, store) = (everything(&store), store.with_few(1_200));
    for question in ["", "where=model=m1 vantage=server", "hop=inner since=2026-01-20"] {
        let (found, expected) = (store.diagnose(&query(question)).unwrap(), diagnose(&query(question), &requests));
        let values = |slowest: &[firstink_analysis::Slow]| slowest.iter().map(|it| it.value).collect::<Vec<_>>();
        assert_eq!((&found.dominant, values(&found.slowest)), (&expected.dominant, values(&expected.slowest)));
        let share = found.sampled.unwrap();
        assert!(found.scope.contains("sample") && (found.n as f64 / share / expected.n as f64 - 1.0).abs() < 0.15);
    }
}
