//! Each engine must answer every kind of question as rows in memory do. This is what holds its SQL to the Rust.

use fastrand::Rng;
use firstink_analysis::dashboard::ROUTES;
use firstink_analysis::table::Limits;
use firstink_analysis::{
    Budget, BudgetResult, Minimum, QueryError, Slos, Table, diagnose, estimate, patience, report,
    slo_standings,
};
use firstink_core::{Field, Record};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::engines::{Db, Reporting, in_memory, insert, scan};
use crate::traffic::{
    QUESTIONS, START_MS, ask, assert_alike, assert_answers, assert_right, query, traffic,
};

crate::on_each_engine!(
    late_repeated_replaced_and_deleted_records_come_out_right,
    several_processes_may_write_delete_and_join_at_once,
    few_matches_are_exact_and_so_is_the_whole_dashboard,
    the_dashboard_covers_many_records_within_one_percent,
    a_turn_is_whole_however_its_steps_come_and_go,
    a_key_that_becomes_crowded_and_then_thin_again_leaves_the_rows_right,
    a_query_stops_when_it_is_cancelled_or_has_too_many_groups,
    budgets_and_slos_count_every_request_on_its_side_of_the_limit,
    a_sample_says_so_and_a_diagnosis_still_has_the_very_slowest,
    patience_and_each_surfaces_diagnosis_are_those_of_rows_in_memory,
);

fn late_repeated_replaced_and_deleted_records_come_out_right(db: &Db) {
    let store = db.store();
    let mut dice = Rng::with_seed(1);
    let mut records = traffic(&mut dice, 4_000);
    dice.shuffle(&mut records);
    let finals: Vec<_> = records
        .iter()
        .filter(|record| record.text(Field::Outcome) == Some("abandoned"))
        .cloned()
        .collect();
    let finals = finals
        .into_iter()
        .map(|mut record| (record.set_text(Field::Outcome, "completed"), record).1);
    let finals = finals.collect::<Vec<_>>();
    let (early, late) = records.split_at(11_000);
    for (stage, records) in [
        ("early", early),
        ("late", late),
        ("repeated", &early[..500]),
        ("final", &finals),
    ] {
        store.insert(records).unwrap();
        // Another process has to work out what this one has yet to do.
        assert_right(&db.store(), stage);
        store.join_new().unwrap();
        assert_answers(&store, &format!("{stage}, joined"), &QUESTIONS[..3]);
    }
    assert!(store.delete_tenant("t3").unwrap() > 500 && store.delete_id("q8").unwrap() > 0);
    assert!(store.delete_before(START_MS + 19.5 * 864e5).unwrap() > 500);
    assert_right(&store, "deleted");
}

fn several_processes_may_write_delete_and_join_at_once(db: &Db) {
    let store = db.store();
    let mut records = traffic(&mut Rng::with_seed(2), 1_000);
    Rng::with_seed(2).shuffle(&mut records);
    std::thread::scope(|scope| {
        for half in 0..2 {
            let own = db.store();
            let records = &records;
            scope.spawn(move || {
                for (number, part) in records.chunks(901).enumerate().skip(half).step_by(2) {
                    // Both send these, as a page does that tries a second collector.
                    own.insert(part.iter().chain(&records[number / 2 * 50..][..50]))
                        .unwrap();
                    own.join_new().unwrap();
                    own.delete_id(&format!("q{}", number * 40)).unwrap();
                }
            });
        }
    });
    assert!((records.len() - 24..=records.len()).contains(&scan(&store, None).len()));
    assert_right(&store, "shared");
}

fn few_matches_are_exact_and_so_is_the_whole_dashboard(db: &Db) {
    let store = db.store_exact_up_to(400);
    store.insert(&traffic(&mut Rng::with_seed(5), 900)).unwrap();
    let table = store.table().unwrap();
    let rows = in_memory(&store);
    for parameters in [
        "where=tenant=t1&by=model,tags.plan&area=0_2e12_200_inf&search=M",
        "where=release=r1&where=variant=a&view=agent&candidates=m0,m1&budget-ms=400&sort=-time",
        "hop=inner&since=2026-02-01&until=2026-02-09&by=day&show=errors&search=it's%25_%5C",
    ] {
        assert_eq!(
            page(&format!("explore?{parameters}"), &*table)["approximate"],
            false
        );
        for route in ROUTES {
            let url = format!("{route}?{parameters}");
            assert_alike(&page(&url, &*table), &page(&url, &rows), 1e-9, &url);
        }
    }
}

/// A page's figures, without what the engine's own numbering decides: which of two equal requests comes first.
fn page(url: &str, table: &dyn Table) -> Value {
    let mut figures = json!(ask(url, table).figures);
    let forget_replays = |group: &mut Value| {
        for replay in group["replays"].as_array_mut().unwrap() {
            *replay = replay.is_string().into();
        }
    };
    if url.starts_with("explore") {
        figures["groups"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(forget_replays);
        forget_replays(&mut figures["all"]);
    }
    figures
}

fn the_dashboard_covers_many_records_within_one_percent(db: &Db) {
    let store = db.store();
    store
        .insert(&traffic(&mut Rng::with_seed(8), 6_000))
        .unwrap();
    let oldest =
        json!({"id": "rolled back", "time": START_MS, "release": "Gone ÉTÉ", "wait_ms": 99_000});
    insert(&store, [oldest]);
    store.join_new().unwrap();
    let table = store.table().unwrap();
    assert_eq!(page("explore?", &*table)["approximate"], true);
    assert_eq!(
        page("requests?", &*table)["requests"][0]["id"],
        "rolled back"
    );
    assert_eq!(
        page("labels?search=été", &*table)[0]["values"][0]["value"],
        "Gone ÉTÉ"
    );
    let rows = in_memory(&store);
    for (url, parts) in [
        (
            "explore?by=tenant",
            "labels all/figures all/series groups/0/series groups/8/figures beside layers caches steps",
        ),
        (
            "overview?",
            "figures series diagnosis/slowest diagnosis/joined",
        ),
        (
            "experiment?",
            "arms/0/figures arms/1/figures arms/1/finding",
        ),
        ("routing?", "estimates calibration"),
    ] {
        let pages = [page(url, &*table), page(url, &rows)];
        for part in parts.split(' ') {
            let [found, expected] = pages
                .each_ref()
                .map(|it| it.pointer(&format!("/{part}")).unwrap());
            assert_alike(found, expected, 0.01, part);
        }
    }
}

fn a_turn_is_whole_however_its_steps_come_and_go(db: &Db) {
    let store = db.store();
    let step = |number: u32| json!({"id": number.to_string(), "turn_id": "t", "time": START_MS + f64::from(number) * 1000.0, "total_ms": 500});
    let turn_ms = || {
        store.join_new().unwrap();
        let figures = store
            .report(&query("metric=turn_ms"))
            .unwrap()
            .remove(0)
            .figures;
        (figures.n, figures.p50.unwrap())
    };
    for (number, ms) in [(2, 500.0), (4, 2500.0), (1, 3500.0)] {
        insert(&store, [step(number)]);
        assert_eq!(turn_ms(), (1, ms));
    }
    store.delete_id("1").unwrap();
    assert_eq!(turn_ms(), (1, 2500.0));
}

fn a_key_that_becomes_crowded_and_then_thin_again_leaves_the_rows_right(db: &Db) {
    let store = db.store();
    let page = json!({"id": "page", "request_id": "same", "time": 1, "total_ms": 900});
    insert(
        &store,
        [
            page,
            json!({"id": "edge", "vantage": "edge", "request_id": "same", "model": "m"}),
        ],
    );
    let is_joined = || {
        store.join_new().unwrap();
        !store
            .report(&query("where=model=m vantage=browser"))
            .unwrap()
            .is_empty()
    };
    let call = |id: u32| {
        let json = json!({"id": id.to_string(), "vantage": "server", "request_id": "same", "time": 1, "total_ms": 5});
        Record::from_json(&json).unwrap()
    };
    for (ids, expected) in [(0..498, true), (498..499, false), (499..600, false)] {
        store.insert(&Vec::from_iter(ids.map(call))).unwrap();
        assert_eq!(is_joined(), expected);
    }
    let ids: Vec<_> = (100..600).map(|id| id.to_string()).collect();
    store
        .delete_records(&Vec::from_iter(ids.iter().map(String::as_str)))
        .unwrap();
    assert!(is_joined());
}

fn a_query_stops_when_it_is_cancelled_or_has_too_many_groups(db: &Db) {
    let store = db.store();
    let record = |id: u32| {
        Record::from_json(&json!({"id": id.to_string(), "time": id, "wait_ms": 1})).unwrap()
    };
    store
        .insert(&Vec::from_iter((0..20_001).map(record)))
        .unwrap();
    let cancel = CancellationToken::new();
    let table = store.table_until(cancel.clone()).unwrap();
    assert!(
        report(&query("by=id"), &*table)
            .unwrap_err()
            .to_string()
            .contains("too many groups")
    );
    cancel.cancel();
    assert_eq!(report(&query(""), &*table), Err(QueryError::Cancelled));
}

fn budgets_and_slos_count_every_request_on_its_side_of_the_limit(db: &Db) {
    let store = db.store();
    store
        .insert(&traffic(&mut Rng::with_seed(6), 3_000))
        .unwrap();
    let table = store.table().unwrap();
    let all = in_memory(&store);
    let median = report(&query("metric=first_token_ms"), &all).unwrap()[0]
        .figures
        .p50
        .unwrap();
    let mut texts = vec![
        "wait_ms:p90<=800".into(),
        "tail_ms:p50<900".into(),
        "tokens_per_s:p20>=9".into(),
        "turn_ms:p50<4500".into(),
    ];
    // Closer to the true value than rounding is.
    let limits = (0..40)
        .step_by(4)
        .map(|step| median + f64::from(step) * 0.37);
    texts.extend(limits.map(|ms| format!("first_token_ms:p50<={ms}")));
    let budgets: Vec<Budget> = texts.iter().map(|text| text.parse().unwrap()).collect();
    for (question, budgets) in [
        ("", &budgets[..]),
        (
            "vantage=edge where=model=m1 since=2026-01-09",
            &budgets[1..3],
        ),
    ] {
        for budget in budgets {
            let found: BudgetResult = budget
                .check(&query(question), &*table, Minimum::default())
                .unwrap();
            let expected = budget
                .check(&query(question), &all, Minimum::default())
                .unwrap();
            assert!(found.approximate);
            assert_alike(&json!(found), &json!(expected), 0.01, &budget.to_string());
        }
    }

    let slos: Slos =
        serde_json::from_value(json!({"chat": {"threshold_ms": 601}, "none": {"threshold_ms": 5}}))
            .unwrap();
    let question = query("until=2026-02-03T20:00Z").with_slos(&slos);
    let found = slo_standings(&question, &*table).unwrap();
    assert_eq!(found, slo_standings(&question, &all).unwrap());
    assert!(found[0].breaches > 100 && found[0].burn_rates.iter().all(|it| it.rate.is_some()));
}

fn a_sample_says_so_and_a_diagnosis_still_has_the_very_slowest(db: &Db) {
    let store = db.store_with(Limits {
        exact_rows: 1_200,
        sampled_rows: 1_200,
        ..Limits::default()
    });
    store
        .insert(&traffic(&mut Rng::with_seed(4), 6_000))
        .unwrap();
    let table = store.table().unwrap();
    let all = in_memory(&store);
    for question in [
        "",
        "where=model=m1 vantage=server",
        "hop=inner since=2026-01-20",
    ] {
        let found = diagnose(&query(question), &*table).unwrap();
        let expected = diagnose(&query(question), &all).unwrap();
        assert_eq!(
            (&found.dominant, &found.slowest),
            (&expected.dominant, &expected.slowest)
        );
        let estimated_n = found.n as f64 / found.sampled.unwrap();
        assert!(
            found.scope.contains("sample") && (estimated_n / expected.n as f64 - 1.0).abs() < 0.15
        );
    }
    let found = estimate(&query(""), &*table).unwrap();
    assert!(found.approximate && !found.calibration.is_empty());
    assert_alike(
        &json!(found),
        &json!(estimate(&query(""), &all).unwrap()),
        0.01,
        "estimates",
    );
}

fn patience_and_each_surfaces_diagnosis_are_those_of_rows_in_memory(db: &Db) {
    let store = db.store_exact_up_to(10_000);
    let mut records = traffic(&mut Rng::with_seed(7), 3_000);
    for record in records.iter_mut().step_by(3) {
        record.set_text(Field::Surface, "other");
    }
    store.insert(&records).unwrap();
    let table = store.table().unwrap();
    let all = in_memory(&store);
    let question = query("by=variant");
    let found = patience(&question, &*table).unwrap();
    assert!(found[0].gave_up >= 10 && found[0].curve.len() > 2);
    assert_alike(
        &json!(found),
        &json!(patience(&question, &all).unwrap()),
        1e-9,
        "patience",
    );

    let slos =
        serde_json::from_value(json!({"chat": {"metric": "first_token_ms", "threshold_ms": 4000}}))
            .unwrap();
    let question = query("").with_slos(&slos);
    let found = diagnose(&question, &*table).unwrap();
    assert!(found.scope.contains("the worst of 2"));
    assert_alike(
        &json!(found),
        &json!(diagnose(&question, &all).unwrap()),
        1e-9,
        "diagnosis",
    );
}
