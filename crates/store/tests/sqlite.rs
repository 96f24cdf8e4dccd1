//! The store, on real files.

use firstink_core::{Field, Kind, Record};
use firstink_store::{Error, Store};
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

fn fresh() -> (TempDir, Store) {
    let dir = TempDir::new().unwrap();
    let store = Store::create(&dir.path().join("a.db")).unwrap();
    (dir, store)
}

fn insert(store: &Store, json: Value) -> usize {
    store.insert([&Record::from_json(&json).unwrap()]).unwrap()[0].into()
}

fn all(store: &Store, since_ms: Option<f64>) -> Value {
    let mut records = Vec::new();
    let keep = |record| {
        records.push(record);
        Ok::<_, Error>(())
    };
    store.scan(since_ms, keep).unwrap();
    json!(records)
}

#[test]
fn every_field_comes_back_as_it_was_stored() {
    let sample = |field: Field| match (field, field.kind()) {
        (Field::Vantage, _) => json!("browser"),
        (Field::Outcome, _) => json!("completed"),
        (_, Kind::Count) => json!(1),
        (_, Kind::Text) => json!("'); DROP TABLE records; -- \"字\"\n"),
        (_, Kind::Map) => json!({"a'": "b\""}),
        (_, Kind::Rhythm) => json!([[1.5, 2, 3, 4, 5]]),
        (_, Kind::Spans) => json!([{"name": "a", "start_ms": 0.5, "end_ms": 1.5, "branch": "b"}]),
        _ => json!(0.3),
    };
    let record: Value = Field::ALL.iter().map(|&field| (field.name(), sample(field))).collect();
    let (dir, store) = fresh();
    insert(&store, record.clone());
    drop(store);
    assert_eq!(all(&Store::open(&dir.path().join("a.db")).unwrap(), None), json!([record]));
}

#[test]
fn the_first_record_with_an_id_wins() {
    let (_dir, store) = fresh();
    assert_eq!(insert(&store, json!({"id": "a", "outcome": "completed"})), 1);
    assert_eq!(insert(&store, json!({"id": "a", "outcome": "abandoned"})), 0);
    assert_eq!(insert(&store, json!({"id": "a", "outcome": "error"})), 0);
    assert_eq!(all(&store, None), json!([{"id": "a", "outcome": "completed"}]));
}

#[test]
fn an_abandoned_record_yields_to_its_final_record_only() {
    let (_dir, store) = fresh();
    insert(&store, json!({"id": "a", "outcome": "abandoned", "gap_max_ms": 9}));
    assert_eq!(insert(&store, json!({"id": "a", "outcome": "abandoned"})), 0);
    assert_eq!(insert(&store, json!({"id": "a", "outcome": "completed", "vantage": "server"})), 0);
    assert_eq!(insert(&store, json!({"id": "a", "outcome": "completed"})), 1);
    assert_eq!(all(&store, None), json!([{"id": "a", "outcome": "completed"}]));
}

#[test]
fn a_scan_goes_by_the_start_of_the_request() {
    let (_dir, store) = fresh();
    for (id, time) in [("c", 30), ("a", 10), ("b", 20)] {
        insert(&store, json!({"id": id, "time": time}));
    }
    assert_eq!(all(&store, Some(20.0)), json!([{"id": "b", "time": 20}, {"id": "c", "time": 30}]));
}

#[test]
fn the_database_is_in_wal_mode_and_has_the_columns_of_its_version() {
    let (dir, _store) = fresh();
    let query = "SELECT journal_mode, user_version, (SELECT count(*) FROM pragma_table_info('records'))
                 FROM pragma_journal_mode, pragma_user_version";
    let found = Connection::open(dir.path().join("a.db")).unwrap().query_row(query, [], |row| row.try_into());
    assert_eq!(found, Ok((String::from("wal"), 2, 87)), "a new field needs a new schema version and a migration");
}

#[test]
fn files_that_are_not_ours_to_write_are_refused_untouched() {
    let (dir, store) = fresh();
    drop(store);
    let path = |name: &str| dir.path().join(name);
    Connection::open(path("a.db")).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    Connection::open(path("other.db")).unwrap().execute_batch("CREATE TABLE t (x)").unwrap();
    std::fs::write(path("notes.txt"), "some notes\n".repeat(50)).unwrap();
    for (name, cause) in [("a.db", "newer firstink"), ("other.db", "not a firstink"), ("notes.txt", "not a firstink")] {
        let before = std::fs::read(path(name)).unwrap();
        let message = Store::create(&path(name)).err().unwrap().to_string();
        assert!(message.contains(name) && message.contains(cause), "{message}");
        assert_eq!(std::fs::read(path(name)).unwrap(), before);
    }
    assert!(Store::open(&path("typo.db")).is_err() && !path("typo.db").exists());
}

fn ids(store: &Store) -> Vec<String> {
    all(store, None).as_array().unwrap().iter().map(|record| record["id"].as_str().unwrap().to_owned()).collect()
}

/// Two tenants' requests, each with a record from further in that has no tenant.
fn two_tenants() -> (TempDir, Store) {
    let (dir, store) = fresh();
    for (time, name) in [(10, "acme"), (20, "zeta")] {
        insert(
            &store,
            json!({"id": format!("b-{name}"), "time": time, "tenant": name, "request_id": format!("r-{name}")}),
        );
        let edge = json!({"id": format!("e-{name}"), "time": time, "vantage": "edge", "request_id": format!("r-{name}"), "response_id": format!("c-{name}")});
        insert(&store, edge);
        insert(
            &store,
            json!({"id": format!("s-{name}"), "time": time, "vantage": "server", "response_id": format!("c-{name}")}),
        );
    }
    (dir, store)
}

#[test]
fn a_request_is_found_by_any_of_its_ids() {
    let (_dir, store) = two_tenants();
    for id in ["b-acme", "s-acme", "r-acme", "c-acme"] {
        let request = firstink_analysis::one_request(store.requests_around(id).unwrap(), id).unwrap();
        assert_eq!((request.records().len(), request.label(Field::Tenant)), (3, Some("acme")), "{id}");
    }
}

#[test]
fn a_tenant_is_deleted_with_its_joined_records_and_leaves_no_bytes_behind() {
    let (dir, store) = two_tenants();
    insert(&store, json!({"id": "retry", "vantage": "edge", "request_id": "r-acme", "response_id": "other"}));
    assert_eq!(store.delete_tenant("acme").unwrap(), 4);
    assert_eq!(ids(&store), ["b-zeta", "e-zeta", "s-zeta"]);
    for file in std::fs::read_dir(dir.path()).unwrap() {
        assert!(!String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains("acme"));
    }
    assert_eq!(store.delete_tenant("' OR 1 --").unwrap(), 0);
}

#[test]
fn deleting_by_id_takes_the_whole_request_and_by_age_only_the_old() {
    let (_dir, store) = two_tenants();
    assert_eq!((store.delete_id("s-zeta").unwrap(), store.delete_before(10.0).unwrap()), (3, 0));
    assert_eq!((store.delete_before(11.0).unwrap(), store.is_empty().unwrap()), (3, true));
}

#[test]
fn a_backup_opens_whole_and_replaces_nothing() {
    let (dir, store) = two_tenants();
    let copy = dir.path().join("it's a copy.db");
    store.back_up(&copy).unwrap();
    assert_eq!(all(&Store::create(&copy).unwrap(), None), all(&store, None));
    assert!(store.back_up(&copy).unwrap_err().to_string().contains("there already"));
}
