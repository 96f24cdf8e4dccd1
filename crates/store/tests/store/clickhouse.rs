//! What only ClickHouse has: shards, no transactions, and retention by the day.

use fastrand::Rng;
use firstink_core::Field;
use firstink_store::Store;
use serde_json::json;

use crate::engines::{Db, Reporting, address, insert, scan};
use crate::traffic::{START_MS, assert_right, query, traffic};

fn refusal(name: &str) -> String {
    Store::create(name)
        .err()
        .expect("it must be refused")
        .to_string()
}

#[test]
fn a_database_that_is_absent_foreign_or_newer_is_refused_untouched() {
    let db = Db::clickhouse(1);
    let server = &db.servers[0];
    let tables = "SELECT name FROM system.tables WHERE database = 'ink'";
    assert!(
        Store::open(&db.name)
            .err()
            .unwrap()
            .to_string()
            .contains("no such database")
    );
    assert_eq!(
        server
            .sql("SHOW DATABASES")
            .lines()
            .find(|name| *name == "ink"),
        None
    );

    server.sql("CREATE DATABASE ink");
    server.sql("CREATE TABLE ink.records (x UInt8) ENGINE = Log");
    assert!(refusal(&db.name).contains("not a firstink"));
    assert_eq!(server.sql(tables), "records");

    server.sql("DROP TABLE ink.records");
    let store = db.store();
    assert!(
        store
            .back_up(&db.dir.path().join("copy"))
            .unwrap_err()
            .to_string()
            .contains("firstink export")
    );
    server.sql("INSERT INTO ink.firstink VALUES (99, 0, 1)");
    server.sql("DROP TABLE ink.keys");
    assert!(refusal(&db.name).contains("a newer firstink wrote this database (schema 99"));
    assert!(!server.sql(tables).contains("keys"));
}

#[test]
fn a_shard_can_be_added_but_not_left_out_moved_repeated_or_emptied() {
    let db = Db::clickhouse(3);
    let records = traffic(&mut Rng::with_seed(7), 600);
    let of = |places: &[usize]| address(places.iter().map(|&place| &db.servers[place]));
    assert!(refusal(&of(&[0, 0])).contains("named twice"));
    let (early, late): (Vec<_>, Vec<_>) = records
        .iter()
        .partition(|record| record.text(Field::Vantage) != Some("server"));
    let old = Store::create(of(&[0, 1])).unwrap();
    old.insert(early).and(old.join_new()).unwrap();
    assert!(refusal(&of(&[0])).contains("has 2 shards, and the address names 1"));
    assert!(refusal(&of(&[1, 0])).contains("is shard 2, and stands in place 1"));
    assert!(refusal(&of(&[0, 2])).contains("should hold shard 2 and is empty"));

    let store = db.store();
    assert!(
        old.insert(&records)
            .unwrap_err()
            .to_string()
            .contains("has 3 shards")
    );
    assert_eq!(
        store
            .insert(&records)
            .unwrap()
            .into_iter()
            .filter(|&is_new| is_new)
            .count(),
        late.len()
    );
    assert!(
        db.servers
            .iter()
            .all(|server| server.sql("SELECT count() > 100 FROM ink.records") == "1")
    );
    assert_eq!(scan(&store, None).len(), records.len());
    assert_right(&store, "three shards");
}

#[test]
fn what_a_dead_process_left_unjoined_is_taken_over() {
    let db = Db::clickhouse(1);
    let server = &db.servers[0];
    let open = "SELECT sum(sign) FROM ink.batches";
    insert(
        &db.store(),
        [
            json!({"id": "a", "request_id": "r", "time": 1}),
            json!({"id": "b", "vantage": "edge", "request_id": "r", "model": "m"}),
        ],
    );
    db.store().join_new().unwrap();
    assert_eq!(
        (
            server.sql(open),
            server.sql("SELECT count() FROM ink.joined")
        ),
        ("1".into(), "0".into()),
        "it may be alive"
    );

    server.sql(
        "CREATE TABLE ink.old ENGINE = Log AS SELECT batch, sign, id_hashes, made - 600 AS earlier FROM ink.batches",
    );
    server.sql("TRUNCATE TABLE ink.batches");
    server.sql("INSERT INTO ink.batches SELECT * FROM ink.old");
    // Nor is its work done while a deletion of its own is still running.
    server.sql("SYSTEM STOP MERGES");
    server.sql("ALTER TABLE ink.records DELETE WHERE id = 'c'");
    db.store().join_new().unwrap();
    assert_eq!(server.sql(open), "1");
    server.sql("SYSTEM START MERGES");
    // An insert wakes the merges up.
    let other = db.store();
    insert(&other, [json!({"id": "c"})]);
    other.join_new().and(other.delete_id("c")).unwrap();
    db.store().join_new().unwrap();
    assert_eq!(
        (
            server.sql(open),
            server.sql("SELECT count() FROM ink.joined WHERE model = 'm'")
        ),
        ("0".into(), "2".into())
    );
}

#[test]
fn retention_drops_whole_days_and_rewrites_nothing() {
    let db = Db::clickhouse(1);
    let store = db.store();
    insert(
        &store,
        [0.5, 1.2, 1.8].map(
            |day| json!({"id": day.to_string(), "time": START_MS + day * 864e5, "total_ms": 1}),
        ),
    );
    assert_eq!(store.expire(START_MS + 1.5 * 864e5).unwrap(), 1);
    assert_eq!(
        (
            scan(&store, None).len(),
            store.report(&query("metric=total_ms")).unwrap()[0]
                .figures
                .n
        ),
        (2, 2)
    );
    assert_eq!(
        db.servers[0].sql("SELECT count() FROM system.mutations"),
        "0"
    );
}

#[test]
fn more_records_than_a_window_holds_all_come_once_with_or_without_a_time() {
    let db = Db::clickhouse(1);
    let store = db.store();
    let mut record = firstink_core::Record::default();
    let mut next = |number: u32| {
        record.set_text(Field::Id, &number.to_string());
        record.measure(
            Field::Time,
            (number >= 51_000).then(|| START_MS + f64::from(number)),
        );
        record.clone()
    };
    let records: Vec<_> = (0..102_000).map(&mut next).collect();
    store.insert(&records).unwrap();
    let mut found = scan(&store, None);
    found[..51_000].sort_by_key(|record| record.text(Field::Id).unwrap().parse::<u32>().unwrap());
    assert!(found == records);
}
