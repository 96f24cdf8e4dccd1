//! What only SQLite has: a file, rollups and backups.

use fastrand::Rng;
use firstink_analysis::{join, report};
use firstink_core::{Field, Record};
use firstink_store::Store;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::engines::{Db, scan};
use crate::records::two_tenants;
use crate::traffic::{assert_alike, assert_right, query, traffic};

fn fresh() -> (TempDir, Store) {
    let db = Db::sqlite();
    let store = db.store();
    (db.dir, store)
}

#[test]
fn the_database_is_in_wal_mode_and_has_the_columns_of_its_version() {
    let (dir, _store) = fresh();
    let query =
        "SELECT journal_mode, user_version, (SELECT count(*) FROM pragma_table_info('records'))
                 FROM pragma_journal_mode, pragma_user_version";
    let found = Connection::open(dir.path().join("a.db"))
        .unwrap()
        .query_row(query, [], |row| row.try_into());
    assert_eq!(
        found,
        Ok((String::from("wal"), 3, 93)),
        "a new field needs a new schema version and a migration"
    );
}

#[test]
fn files_that_are_not_ours_to_write_are_refused_untouched() {
    let (dir, store) = fresh();
    drop(store);
    let path = |name: &str| dir.path().join(name);
    Connection::open(path("a.db"))
        .unwrap()
        .execute_batch("PRAGMA user_version = 99")
        .unwrap();
    Connection::open(path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE t (x)")
        .unwrap();
    std::fs::write(path("notes.txt"), "some notes\n".repeat(50)).unwrap();
    for (name, cause) in [
        ("a.db", "newer firstink"),
        ("other.db", "not a firstink"),
        ("notes.txt", "not a firstink"),
    ] {
        let before = std::fs::read(path(name)).unwrap();
        let message = Store::create(path(name)).err().unwrap().to_string();
        assert!(
            message.contains(name) && message.contains(cause),
            "{message}"
        );
        assert_eq!(std::fs::read(path(name)).unwrap(), before);
    }
    assert!(Store::open(path("typo.db")).is_err() && !path("typo.db").exists());
}

#[test]
fn a_key_that_becomes_crowded_and_then_thin_again_leaves_the_counts_right() {
    let (dir, store) = fresh();
    let record = |id: usize, vantage| json!({"id": id.to_string(), "vantage": vantage, "request_id": "same", "time": 1, "total_ms": 900 - id});
    let add = |records: Vec<Value>| {
        store
            .insert(
                &records
                    .iter()
                    .map(|json| Record::from_json(json).unwrap())
                    .collect::<Vec<_>>(),
            )
            .unwrap();
        store.roll_up().unwrap();
    };
    add((500..700)
        .map(|id| json!({"id": id.to_string(), "time": 1, "total_ms": 5}))
        .collect());
    add(vec![
        record(0, "browser"),
        json!({"id": "e", "vantage": "edge", "request_id": "same", "model": "m"}),
    ]);
    let joined = || {
        store
            .report(&query("metric=total_ms where=model=m vantage=browser"))
            .unwrap()
            .len()
    };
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
        &report(
            &query("by=model metric=total_ms"),
            &join(scan(&store, None)),
        ),
        "",
    );
}

#[test]
fn nothing_is_left_of_requests_that_have_all_been_deleted() {
    let (dir, store) = fresh();
    store
        .insert(
            traffic(&mut Rng::with_seed(3), 300)
                .iter()
                .filter(|record| record.get(Field::Time).is_some()),
        )
        .unwrap();
    store.roll_up().unwrap();
    store.delete_before(1e15).unwrap();
    let sql = "SELECT (SELECT count(*) FROM kinds) + (SELECT count(*) FROM retired) + (SELECT count(*) FROM rollups)";
    assert_eq!(
        Connection::open(dir.path().join("a.db"))
            .unwrap()
            .query_row(sql, [], |row| row.get::<_, i64>(0))
            .unwrap(),
        0
    );
}

#[test]
fn a_deleted_tenant_leaves_no_bytes_behind() {
    let db = Db::sqlite();
    let store = two_tenants(&db);
    assert_eq!(store.delete_tenant("acme").unwrap(), 3);
    for file in std::fs::read_dir(db.dir.path()).unwrap() {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap())
                .contains("acme")
        );
    }
}

#[test]
fn a_backup_opens_whole_with_its_rollups_and_replaces_nothing() {
    let ((dir, store), records) = (fresh(), traffic(&mut Rng::with_seed(2), 1_500));
    let path = dir.path().join("it's a copy.db");
    store.insert(&records[..3_000]).unwrap();
    store.roll_up().unwrap();
    store.back_up(&path).unwrap();
    assert!(
        store
            .back_up(&path)
            .unwrap_err()
            .to_string()
            .contains("there already")
    );
    let copy = Store::open(&path).unwrap().with_few(100);
    assert_eq!(scan(&copy, None), scan(&store, None));
    copy.insert(&records).unwrap();
    assert_right(&copy, "copied");
}
