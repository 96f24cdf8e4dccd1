//! What only SQLite has: a file, blocks and backups.

use std::fs;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use firstink_core::{Field, Record};
use firstink_store::Store;
use rusqlite::Connection;
use serde_json::json;
use tempfile::TempDir;

use crate::engines::{Db, Reporting, insert, scan};
use crate::records::two_tenants;
use crate::traffic::{QUESTIONS, assert_answers, assert_right, query, traffic};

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
        Ok((String::from("wal"), 3, Field::ALL.len() as i64 + 2)),
        "each field has a column, beside seq and start_ms"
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
    fs::write(path("notes.txt"), "some notes\n".repeat(50)).unwrap();
    for (name, cause) in [
        ("a.db", "newer firstink"),
        ("other.db", "not a firstink"),
        ("notes.txt", "not a firstink"),
    ] {
        let before = fs::read(path(name)).unwrap();
        let message = Store::create(path(name)).err().unwrap().to_string();
        assert!(
            message.contains(name) && message.contains(cause),
            "{message}"
        );
        assert_eq!(fs::read(path(name)).unwrap(), before);
    }
    assert!(Store::open(path("typo.db")).is_err() && !path("typo.db").exists());
}

#[test]
fn records_in_any_order_join_across_blocks_and_may_be_deleted_by_hand() {
    let (dir, store) = fresh();
    let mut dice = Rng::with_seed(9);
    let mut records = traffic(&mut dice, 20_000);
    dice.shuffle(&mut records);
    let questions = [QUESTIONS[1], "view=agent", "by=node,tenant vantage=edge"];
    for part in records.chunks(66_000) {
        store.insert(part).unwrap();
        assert_answers(&store, "inserted", &questions);
    }
    let by_hand = "DELETE FROM records WHERE seq % 50 = 0";
    Connection::open(dir.path().join("a.db"))
        .unwrap()
        .execute(by_hand, [])
        .unwrap();
    assert_answers(&store, "deleted", &questions);
    store.join_new().unwrap();
    assert_answers(&store, "joined", &questions);
}

#[test]
fn an_endless_chain_of_ids_is_joined_a_piece_at_a_time() {
    let (_dir, store) = fresh();
    let link = |n: u32| {
        let json = json!({"id": n.to_string(), "request_id": format!("r{}", n / 2), "turn_id": format!("t{}", n.div_ceil(2)), "wait_ms": 1});
        Record::from_json(&json).unwrap()
    };
    for numbers in [0..70_000, 70_000..70_001] {
        let count = numbers.end as usize;
        store.insert(&Vec::from_iter(numbers.map(link))).unwrap();
        store.join_new().unwrap();
        assert_eq!(store.report(&query("")).unwrap()[0].figures.n, count);
    }
}

#[test]
fn a_damaged_block_is_an_error_whose_remedy_works() {
    let (dir, store) = fresh();
    insert(&store, [json!({"id": "a", "wait_ms": 5})]);
    store.join_new().unwrap();
    let connection = Connection::open(dir.path().join("a.db")).unwrap();
    connection
        .execute("UPDATE columns SET data = x'ff'", [])
        .unwrap();
    let message = store.report(&query("")).unwrap_err().to_string();
    connection
        .execute_batch(message.split_once("sqlite3: ").unwrap().1)
        .unwrap();
    assert_eq!(store.report(&query("")).unwrap()[0].figures.p50, Some(5.0));
}

#[test]
fn a_file_that_has_been_removed_takes_no_more_records() {
    for name in ["a.db", "a.db-wal"] {
        let (dir, store) = fresh();
        fs::remove_file(dir.path().join(name)).unwrap();
        let error = store
            .insert(&[Record::from_json(&json!({"id": "a"})).unwrap()])
            .unwrap_err();
        assert!(error.to_string().contains("has been removed"), "{error}");
    }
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
    store.join_new().unwrap();
    store.delete_before(1e15).unwrap();
    let sql = "SELECT (SELECT count(*) FROM blocks) + (SELECT count(*) FROM retired) + (SELECT count(*) FROM columns)";
    assert_eq!(
        Connection::open(dir.path().join("a.db"))
            .unwrap()
            .query_row(sql, [], |row| row.get::<_, i64>(0))
            .unwrap(),
        0
    );
}

#[test]
fn a_deletion_waits_for_a_long_read_lets_inserts_pass_and_leaves_no_bytes_behind() {
    let db = Db::sqlite();
    let store = two_tenants(&db);
    store.join_new().unwrap();
    let long_read = store.table().unwrap();
    let (sender, deleted) = mpsc::channel();
    let deleter = db.store();
    thread::spawn(move || sender.send(deleter.delete_tenant("acme").unwrap()));
    while scan(&store, None).len() > 3 {
        thread::sleep(Duration::from_millis(10));
    }
    for id in 0..20 {
        insert(&store, [json!({"id": id.to_string()})]);
        assert!(deleted.recv_timeout(Duration::from_millis(20)).is_err());
    }
    drop(long_read);
    assert_eq!(deleted.recv(), Ok(3));
    for file in fs::read_dir(db.dir.path()).unwrap() {
        assert!(
            !String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).contains("acme")
        );
    }
}

#[test]
fn a_backup_opens_whole_with_its_rows_and_replaces_nothing() {
    let (dir, store) = fresh();
    let records = traffic(&mut Rng::with_seed(2), 1_500);
    let path = dir.path().join("it's a copy.db");
    store.insert(&records[..3_000]).unwrap();
    store.join_new().unwrap();
    store.back_up(&path).unwrap();
    assert!(
        store
            .back_up(&path)
            .unwrap_err()
            .to_string()
            .contains("there already")
    );
    let copy = Store::open(&path).unwrap();
    assert_eq!(scan(&copy, None), scan(&store, None));
    copy.insert(&records).unwrap();
    assert_right(&copy, "copied");
}
