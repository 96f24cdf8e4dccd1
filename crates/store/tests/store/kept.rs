//! What earlier versions wrote must open, whole. The files in `kept` never change: a new version adds its
//! own, made from `records-1.jsonl` with `firstink import`, and then `firstink backup` or a dump of each table.

use std::fs;
use std::path::{Path, PathBuf};

use firstink_analysis::{Query, join, read_file, report};
use firstink_core::{FORMAT_VERSION, Record};
use firstink_store::Store;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::engines::{Db, insert, scan};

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
fn a_store_of_each_schema_has_its_records_and_answers_from_its_rollups() {
    let dir = TempDir::new().unwrap();
    let version_of = |path: &Path| {
        Connection::open(path)
            .unwrap()
            .pragma_query_value(None, "user_version", |row| row.get(0))
    };
    Store::create(dir.path().join("new.db")).unwrap();
    let latest: u32 = version_of(&dir.path().join("new.db")).unwrap();
    for version in 1..=latest {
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
        server.sql("DROP DATABASE ink");
        let dump = kept(&format!("clickhouse-{version}"));
        fs::read_to_string(dump.join("tables.sql"))
            .unwrap()
            .lines()
            .for_each(|sql| drop(server.sql(sql)));
        for table in server.sql("SHOW TABLES FROM ink").lines() {
            let insert = format!("INSERT INTO ink.{table} FORMAT RowBinary\n").into_bytes();
            server.sql(
                [
                    insert,
                    fs::read(dump.join(table).with_extension("bin")).unwrap(),
                ]
                .concat(),
            );
        }
        assert_whole(Store::open(&db.name).unwrap());
    }
}

fn assert_whole(store: Store) {
    let store = store.with_few(0);
    let mut found = scan(&store, None);
    assert_eq!(found, records(1));

    // What is taken out must meet what that version put in.
    assert_eq!(store.delete_id("b0").unwrap(), 2);
    found.drain(1..3);
    for metric in [
        "wait_ms",
        "total_ms",
        "tokens_per_s",
        "gap_max_ms",
        "hit_rate",
        "server_first_token_ms",
    ] {
        let query = Query::parse(
            [("metric", metric), ("by", "model,release,day")],
            jiff::Timestamp::UNIX_EPOCH,
        )
        .unwrap();
        let (rolled, exact) = (
            store.report(&query).unwrap(),
            report(&query, &join(found.clone())),
        );
        assert_eq!(rolled.len(), exact.len());
        for (a, b) in rolled.iter().zip(exact) {
            assert_eq!(
                (&a.group, a.figures.n, a.figures.errors, a.approximate),
                (&b.group, b.figures.n, b.figures.errors, true)
            );
            assert!(
                a.figures
                    .p50
                    .zip(b.figures.p50)
                    .is_none_or(|(a, b)| (a - b).abs() <= b * 0.01),
                "{metric}"
            );
        }
    }

    let newest = json!({"id": "new", "found_by": "screen", "visit_id": "v", "slow_script": "app.js", "slow_script_ms": 80,
        "span_id": "a", "parent_span_id": "b"});
    assert_eq!(insert(&store, [newest.clone()]), [true]);
    assert_eq!(json!(store.get(&["new".into()]).unwrap()), json!([newest]));
    assert_eq!(store.delete_id("new").unwrap(), 1);
}
