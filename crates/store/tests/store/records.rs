//! Keeping, finding and deleting single records.

use firstink_analysis::{Query, one_request};
use firstink_core::{Field, Kind};
use firstink_store::Store;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::engines::{Db, Reporting, insert, scan};
use crate::traffic::{ask, query};

crate::on_each_engine!(
    a_store_gets_the_column_of_a_field_that_is_newer_than_it,
    every_field_comes_back_as_it_was_stored,
    labels_with_quotes_backslashes_and_newlines_stay_text,
    the_first_record_with_an_id_wins_unless_it_is_abandoned,
    a_record_that_is_not_final_yields_to_one_that_followed_the_answer_for_longer,
    records_come_by_the_start_of_their_request,
    a_request_is_found_by_any_of_its_ids,
    a_tenant_is_deleted_with_its_joined_records,
    deleting_by_id_takes_the_whole_request_and_by_age_only_the_old,
    a_request_has_the_labels_and_the_time_of_the_records_that_are_there,
    a_trial_write_changes_nothing_and_the_status_follows_the_join,
    a_vote_is_kept_once_and_as_it_was_given,
);

fn a_trial_write_changes_nothing_and_the_status_follows_the_join(db: &Db) {
    let store = db.store();
    store.check_writable().unwrap();
    assert!(!has_records(&store));
    insert(&store, [json!({"id": "a"}), json!({"id": "b"})]);
    assert_eq!(store.status().unwrap().unjoined, 2);
    store.join_new().unwrap();
    let status = store.status().unwrap();
    assert!(status.unjoined == 0 && status.bytes > 0, "{status:?}");
}

fn a_vote_is_kept_once_and_as_it_was_given(db: &Db) {
    let store = db.store();
    let text = "'); DROP TABLE votes; -- \\ \"字\"";
    assert!(store.add_vote("it's", text).unwrap());
    assert!(store.add_vote("it's", "another answer").unwrap());
    assert_eq!(store.votes().unwrap(), [text]);
}

fn every_field_comes_back_as_it_was_stored(db: &Db) {
    let sample = |field: Field| match (field, field.kind()) {
        (Field::Vantage, _) => json!("browser"),
        (Field::Outcome, _) => json!("completed"),
        (_, Kind::Count) => json!(1),
        (_, Kind::Text) => json!("'); DROP TABLE records; -- \"字\"\n"),
        (_, Kind::Map) => json!({"a'": "b\""}),
        (_, Kind::Rhythm) => json!([[1.5, 2, 3, 4, 5]]),
        (_, Kind::Spans) => json!([{"name": "a", "start_ms": 0.5, "end_ms": 1.5, "branch": "b"}]),
        _ => json!(0.1 + 0.2),
    };
    let record: Value = Field::ALL
        .iter()
        .map(|&field| (field.name(), sample(field)))
        .collect();
    assert!(!has_records(&db.store()));
    insert(&db.store(), [record.clone()]);
    let store = Store::open(&db.name).unwrap();
    assert_eq!(json!(scan(&store, None)), json!([record]));
    assert_eq!(
        json!(
            store
                .get(&[record["id"].as_str().unwrap().into(), "other".into()])
                .unwrap()
        ),
        json!([record])
    );
    assert!(has_records(&store));
}

fn labels_with_quotes_backslashes_and_newlines_stay_text(db: &Db) {
    let texts = [
        "it's",
        "a\\",
        "\\'",
        "\"`",
        "a\nb\tc\r",
        "\\N",
        "NULL",
        "') OR 1 --",
        "%_\0字",
        " FORMAT CSV",
    ];
    let store = db.store();
    insert(
        &store,
        texts.map(|it| json!({"id": it, "time": 5, "tenant": it, "model": it, "tags": {it: it}, "total_ms": 7})),
    );
    for text in texts {
        let tag = format!("tags.{text}");
        for (filter, by) in [
            ("model", "tenant"),
            ("tenant", tag.as_str()),
            (&tag, "model"),
        ] {
            let pairs = [
                ("where", format!("{filter}={text}")),
                ("by", by.into()),
                ("metric", "total_ms".into()),
            ];
            let rows = store
                .report(&Query::parse(pairs, Timestamp::UNIX_EPOCH).unwrap())
                .unwrap();
            // A list of labels is trimmed, so it cannot name a tag that ends in white space.
            let expected = Some(text).filter(|_| by == by.trim());
            assert_eq!(
                rows.iter()
                    .map(|row| (row.group.0[0].1.as_deref(), row.figures.n))
                    .collect::<Vec<_>>(),
                [(expected, 1)]
            );
        }
        assert_eq!(
            store.requests_around(text).unwrap()[0].label(Field::Tenant),
            Some(text)
        );
    }
    assert_eq!(
        (
            store.delete_tenant(texts[7]).unwrap(),
            store.delete_id(texts[2]).unwrap()
        ),
        (1, 1)
    );
    assert_eq!(scan(&store, None).len(), texts.len() - 2);
}

fn a_record_that_is_not_final_yields_to_one_that_followed_the_answer_for_longer(db: &Db) {
    let store = db.store();
    let left = |total_ms| json!({"id": "a", "outcome": "abandoned", "total_ms": total_ms});
    let found = |total_ms| json!({"id": "b", "outcome": "completed", "found_by": "screen", "total_ms": total_ms});
    assert_eq!(insert(&store, [left(1000), found(1000)]), [true; 2]);
    assert_eq!(insert(&store, [left(9000), found(9000)]), [true; 2]);
    assert_eq!(insert(&store, [left(9000), found(5000)]), [false; 2]);

    let kept = scan(&store, None);
    let totals: Vec<_> = kept.iter().map(|it| it.number(Field::TotalMs)).collect();
    assert_eq!(totals, [Some(9000.0); 2]);
}

fn the_first_record_with_an_id_wins_unless_it_is_abandoned(db: &Db) {
    let store = db.store();
    let day = 864e5;
    let record =
        |id, outcome, time: f64| json!({"id": id, "outcome": outcome, "time": time, "total_ms": 1});
    let first = [
        record("a", "completed", day),
        record("a", "error", day),
        record("b", "abandoned", 2.0 * day),
    ];
    assert_eq!(insert(&store, first), [true, false, true]);
    store.join_new().unwrap();
    let of_a_server = json!({"id": "b", "outcome": "completed", "vantage": "server"});
    let second = [
        record("a", "abandoned", day),
        record("a", "error", 190.0 * day),
        record("b", "abandoned", day),
        of_a_server,
    ];
    assert_eq!(insert(&store, second), [false; 4]);
    let last = [
        record("b", "completed", 3.0 * day),
        record("c", "abandoned", 4.0 * day),
        record("c", "error", 4.0 * day),
    ];
    assert_eq!(insert(&store, last), [true; 3]);

    let kept = scan(&store, None);
    let outcomes: Vec<_> = kept
        .iter()
        .map(|it| {
            (
                it.text(Field::Outcome).unwrap(),
                it.number(Field::Time).unwrap(),
            )
        })
        .collect();
    assert_eq!(
        outcomes,
        [
            ("completed", day),
            ("completed", 3.0 * day),
            ("error", 4.0 * day)
        ]
    );
    let figures = store
        .report(&crate::traffic::query("metric=total_ms"))
        .unwrap()
        .remove(0)
        .figures;
    assert_eq!((figures.n, figures.errors, figures.gave_up), (2, 1, 0));
}

fn ids(store: &Store, since_ms: Option<f64>) -> Vec<String> {
    scan(store, since_ms)
        .iter()
        .map(|record| record.text(Field::Id).unwrap().to_owned())
        .collect()
}

fn records_come_by_the_start_of_their_request(db: &Db) {
    let store = db.store();
    let times = [
        ("e", Some(9e15)),
        ("c", Some(20.0)),
        ("a", None),
        ("b", Some(10.0)),
        ("d", Some(1.8e12)),
    ];
    insert(
        &store,
        times.map(|(id, time)| json!({"id": id, "time": time})),
    );
    assert_eq!(ids(&store, None), ["a", "b", "c", "d", "e"]);
    assert_eq!(ids(&store, Some(20.0)), ["c", "d", "e"]);
}

/// Two tenants' requests, each with records from further in that have no tenant.
pub fn two_tenants(db: &Db) -> Store {
    let store = db.store();
    for (time, name) in [(10, "acme"), (20, "zeta")] {
        let [browser, edge, server, request, response] =
            ["b", "e", "s", "r", "c"].map(|kind| format!("{kind}-{name}"));
        let records = [
            json!({"id": browser, "time": time, "tenant": name, "request_id": request}),
            json!({"id": edge, "time": time, "vantage": "edge", "request_id": request, "response_id": response}),
            json!({"id": server, "time": time, "vantage": "server", "response_id": response}),
        ];
        insert(&store, records);
    }
    store
}

fn a_request_is_found_by_any_of_its_ids(db: &Db) {
    let store = two_tenants(db);
    for id in ["b-acme", "s-acme", "r-acme", "c-acme"] {
        let request = one_request(store.requests_around(id).unwrap(), id).unwrap();
        assert_eq!(
            (request.records().len(), request.label(Field::Tenant)),
            (3, Some("acme")),
            "{id}"
        );
    }
}

fn a_tenant_is_deleted_with_its_joined_records(db: &Db) {
    let store = two_tenants(db);
    insert(
        &store,
        [json!({"id": "retry", "vantage": "edge", "request_id": "r-acme", "response_id": "other"})],
    );
    store.join_new().unwrap();
    assert_eq!(store.delete_tenant("acme").unwrap(), 4);
    assert_eq!(ids(&store, None), ["b-zeta", "e-zeta", "s-zeta"]);
    let rows = store
        .report(&crate::traffic::query("by=tenant vantage=edge"))
        .unwrap();
    assert_eq!(
        rows.iter()
            .map(|row| row.group.0[0].1.as_deref())
            .collect::<Vec<_>>(),
        [Some("zeta")]
    );
    for server in &db.servers {
        assert!(!["records", "joined"].iter().any(|table| {
            server
                .sql(&format!("SELECT * FROM ink.{table}"))
                .contains("acme")
        }));
    }
}

fn deleting_by_id_takes_the_whole_request_and_by_age_only_the_old(db: &Db) {
    let store = two_tenants(db);
    assert_eq!(
        (
            store.delete_id("s-zeta").unwrap(),
            store.delete_before(10.0).unwrap()
        ),
        (3, 0)
    );
    assert_eq!(
        (store.delete_before(11.0).unwrap(), has_records(&store)),
        (3, false)
    );
    assert_eq!(
        scan(&two_tenants(db), None).len(),
        6,
        "they can be stored again"
    );
}

fn a_request_has_the_labels_and_the_time_of_the_records_that_are_there(db: &Db) {
    let store = db.store();
    let midnight = crate::traffic::START_MS;
    let server = |id, time: f64| json!({"id": id, "vantage": "server", "request_id": id, "time": time, "model": id, "outcome": "error"});
    let browser = |id, time: Option<f64>| json!({"id": format!("b{id}"), "request_id": id, "time": time, "total_ms": 5});
    insert(
        &store,
        [
            server("x", midnight - 1e3),
            browser("x", Some(midnight + 1e3)),
            server("y", midnight + 5e3),
            browser("y", None),
        ],
    );
    let models = |question| {
        let rows = store
            .report(&crate::traffic::query(&format!(
                "by=model since=2025-12-01 {question}"
            )))
            .unwrap();
        Vec::from_iter(rows.into_iter().map(|row| {
            format!(
                "{} at {}",
                row.group.0[0].1.as_deref().unwrap_or("none"),
                row.point
            )
        }))
    };
    assert_eq!(models(""), ["x at the browser", "y at the browser"]);
    assert_eq!(
        models("where=outcome=error"),
        ["x at the server", "y at the server"]
    );
    assert_eq!(store.expire(midnight).unwrap(), 1);
    assert_eq!(models(""), ["none at the browser", "y at the browser"]);
}

/// As the dashboard is told it, although nothing matches.
fn has_records(store: &Store) -> bool {
    ask("overview?where=model=none", &*store.table().unwrap()).has_records
}

fn a_store_gets_the_column_of_a_field_that_is_newer_than_it(db: &Db) {
    insert(
        &db.store(),
        [json!({"id": "old", "time": 2e12, "wait_ms": 1})],
    );
    let drop_column = |table| format!("ALTER TABLE {table} DROP COLUMN channel");
    if db.servers.is_empty() {
        let connection = rusqlite::Connection::open(&db.name).unwrap();
        connection.execute_batch(&drop_column("records")).unwrap();
    }
    // Replicas pass the change on among themselves.
    let is_replicated = db.name.contains('|');
    for server in db
        .servers
        .iter()
        .take(if is_replicated { 1 } else { usize::MAX })
    {
        server.sql(&drop_column("ink.records"));
        server.sql(&drop_column("ink.joined"));
    }

    let store = Store::open(&db.name).unwrap();
    insert(
        &store,
        [json!({"id": "new", "time": 2e12, "wait_ms": 2, "channel": "app"})],
    );
    let rows = store.report(&query("metric=wait_ms by=channel")).unwrap();
    let groups: Vec<_> = rows
        .iter()
        .map(|row| json!(row)["group"]["channel"].clone())
        .collect();
    assert_eq!(groups.len(), 2);
    assert!(
        groups.contains(&json!("app")) && groups.contains(&json!(null)),
        "{groups:?}"
    );
}
