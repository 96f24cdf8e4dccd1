//! What earlier versions wrote must open, whole. The files in `kept` never change: a new version adds its
//! own, made from `records-1.jsonl` with `firstink import`, and then `firstink backup` or a dump of each table.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use firstink_analysis::Vantage;
use firstink_core::{FORMAT_VERSION, Record};
use firstink_formats::read_file;
use firstink_store::{Options, Store};
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::engines::{Db, Reporting, Server, address, insert, scan};
use crate::traffic::{assert_answers, query};

fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/kept")
        .join(name)
}

fn records(version: u32) -> Vec<Record> {
    let text = fs::read_to_string(kept(&format!("records-{version}.jsonl"))).unwrap();
    read_file(&text.as_str().into(), "", &[])
        .unwrap()
        .into_iter()
        .map(|entry| entry.record.unwrap())
        .collect()
}

#[test]
fn records_of_each_format_keep_every_field() {
    for version in 1..=FORMAT_VERSION {
        let text = fs::read_to_string(kept(&format!("records-{version}.jsonl"))).unwrap();
        let lines: Vec<Value> = text
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert_eq!(json!(records(version)), json!(lines));
    }
}

#[test]
fn a_store_of_each_schema_has_its_records_and_answers_from_its_rows() {
    let dir = TempDir::new().unwrap();
    let version_of = |path: &Path| {
        Connection::open(path)
            .unwrap()
            .pragma_query_value(None, "user_version", |row| row.get(0))
    };
    Store::create(dir.path().join("new.db")).unwrap();
    let latest: u32 = version_of(&dir.path().join("new.db")).unwrap();
    // No release wrote schema 1.
    for version in 2..=latest {
        let name = format!("schema-{version}.db");
        fs::copy(kept(&name), dir.path().join(&name)).unwrap();
        assert_eq!(version_of(&dir.path().join(&name)), Ok(version));
        assert_whole(Store::open(dir.path().join(&name)).unwrap());
    }
}

#[test]
fn a_clickhouse_store_of_each_schema_does_too() {
    let db = Db::clickhouse(1);
    db.store();
    let server = &db.servers[0];
    for version in 1..=server
        .sql("SELECT max(version) FROM ink.firstink")
        .parse::<u32>()
        .unwrap()
    {
        restore(server, version);
        assert_whole(Store::open(&db.name).unwrap());
    }
}

#[test]
#[ignore = "it needs a large download; run .ci/full chdb"]
fn on_chdb_an_upgrade_also_stops_the_deduplication_of_inserts() {
    let db = Db::chdb();
    let server = &db.servers[0];
    restore(server, 1);
    assert_whole(Store::open(address([server])).unwrap());
    let keys = server.sql("SHOW CREATE TABLE ink.keys");
    assert!(
        keys.contains("replicated_deduplication_window = 0"),
        "{keys}"
    );
}

#[test]
fn a_clickhouse_upgrade_that_is_cut_short_is_finished_with_the_turns_of_old_records() {
    let db = Db::clickhouse(1);
    restore(&db.servers[0], 1);
    db.servers[0].sql("ALTER TABLE ink.records UPDATE turn_id = 'all' WHERE 1");
    while db.servers[0].sql("SELECT count() FROM system.mutations WHERE NOT is_done") != "0" {}
    for last_task in ["upgrading the database", "joining records"] {
        let options = Options {
            progress: Arc::new(move |task, _, _| {
                assert_ne!(task, last_task, "the process ends here")
            }),
            ..Options::default()
        };
        let open = || Store::open_with(&db.name, options).unwrap().join_new();
        assert!(catch_unwind(AssertUnwindSafe(open)).is_err(), "{last_task}");
    }
    let store = Store::open(&db.name).unwrap();
    insert(
        &store,
        [json!({"id": "last step", "turn_id": "all", "time": 2e12, "total_ms": 1})],
    );
    let turns = store.report(&query("metric=turn_steps")).unwrap();
    let steps = scan(&store, None)
        .into_iter()
        .filter(|it| Vantage::of(it) == Vantage::Browser);
    assert_eq!(
        (turns[0].figures.n, turns[0].figures.max),
        (1, Some(steps.count() as f64))
    );
}

fn restore(server: &Server, version: u32) {
    server.sql("DROP DATABASE IF EXISTS ink");
    let dump = kept(&format!("clickhouse-{version}"));
    fs::read_to_string(dump.join("tables.sql"))
        .unwrap()
        .lines()
        .for_each(|sql| drop(server.sql(sql)));
    for table in server.sql("SHOW TABLES FROM ink").lines() {
        let rows = fs::read(dump.join(table).with_extension("bin")).unwrap();
        if !rows.is_empty() {
            server.insert(&format!("ink.{table}"), &rows);
        }
    }
}

fn assert_whole(store: Store) {
    assert_eq!(scan(&store, None), records(1));
    let metrics = [
        "wait_ms",
        "total_ms",
        "tokens_per_s",
        "gap_max_ms",
        "hit_rate",
        "server_first_token_ms",
        "turn_ms",
    ];
    let questions = metrics.map(|metric| format!("metric={metric} by=model,release,day"));
    let questions = questions.each_ref().map(String::as_str);
    assert_answers(&store, "opened", &questions);
    assert_eq!(store.delete_id("b0").unwrap(), 2);
    assert_answers(&store, "after a deletion", &questions);

    let newest = json!({"id": "new", "found_by": "screen", "visit_id": "v", "slow_script": "app.js", "slow_script_ms": 80,
        "span_id": "a", "parent_span_id": "b"});
    assert_eq!(insert(&store, [newest.clone()]), [true]);
    assert_eq!(json!(store.get(&["new".into()]).unwrap()), json!([newest]));
    assert_eq!(store.delete_id("new").unwrap(), 1);
    assert!(store.votes().unwrap().is_empty());
}
