//! The ways for many records, on a few thousand: each must say what an analysis of all at once says.

use fastrand::Rng;
use firstink_analysis::{Budget, Slos, Slow, diagnose, estimate, join, report, slo_standings};
use firstink_core::Field;
use serde_json::json;

use crate::engines::{Db, scan};
use crate::traffic::{
    QUESTIONS, START_MS, assert_alike, assert_answers, assert_right, query, traffic,
};

crate::on_each_engine!(
    late_repeated_replaced_and_deleted_records_come_out_right,
    several_processes_may_write_delete_and_roll_up_at_once,
    few_matches_are_exact_and_turns_are_whole,
    budgets_and_slos_count_every_request_on_its_side_of_the_limit,
    a_sample_says_so_and_a_diagnosis_still_has_the_very_slowest,
);

fn late_repeated_replaced_and_deleted_records_come_out_right(db: &Db) {
    let (store, mut dice) = (db.store(), Rng::with_seed(1));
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
    let (finals, (early, late)) = (finals.collect::<Vec<_>>(), records.split_at(11_000));
    for (stage, records) in [
        ("early", early),
        ("late", late),
        ("repeated", &early[..500]),
        ("final", &finals),
    ] {
        store.insert(records).unwrap();
        // Another process has to work out what this one has yet to do, for each question anew. On a server that takes long.
        assert_answers(
            &db.store(),
            stage,
            if db.servers.is_empty() {
                QUESTIONS
            } else {
                &QUESTIONS[1..2]
            },
        );
        store.roll_up().unwrap();
        assert_right(&store, &format!("{stage}, rolled up"));
    }
    assert!(store.delete_tenant("t3").unwrap() > 500 && store.delete_id("q8").unwrap() > 0);
    assert!(store.delete_before(START_MS + 19.5 * 864e5).unwrap() > 500);
    assert_right(&store, "deleted");
}

fn several_processes_may_write_delete_and_roll_up_at_once(db: &Db) {
    let (store, mut records) = (db.store(), traffic(&mut Rng::with_seed(2), 1_000));
    Rng::with_seed(2).shuffle(&mut records);
    std::thread::scope(|scope| {
        for half in 0..2 {
            let (own, records) = (db.store(), &records);
            scope.spawn(move || {
                for (number, part) in records.chunks(901).enumerate().skip(half).step_by(2) {
                    // Both send these, as a page does that tries a second collector.
                    own.insert(part.iter().chain(&records[number / 2 * 50..][..50]))
                        .unwrap();
                    own.roll_up().unwrap();
                    own.delete_id(&format!("q{}", number * 40)).unwrap();
                }
            });
        }
    });
    assert!((records.len() - 24..=records.len()).contains(&scan(&store, None).len()));
    assert_right(&store, "shared");
}

fn few_matches_are_exact_and_turns_are_whole(db: &Db) {
    let (store, records) = (db.store(), traffic(&mut Rng::with_seed(5), 150));
    store.insert(&records).unwrap();
    let requests = join(records);
    for question in [
        "where=tenant=t1 metric=lead_ms by=model",
        "view=agent",
        "by=model warm-up=3",
    ] {
        let (found, expected) = (
            store.report(&query(question)).unwrap(),
            report(&query(question), &requests),
        );
        assert!(
            !found.is_empty() && found.iter().all(|row| !row.approximate),
            "{question}"
        );
        assert_alike(&found, &expected, question);
    }
}

fn budgets_and_slos_count_every_request_on_its_side_of_the_limit(db: &Db) {
    let store = db.store();
    store
        .insert(&traffic(&mut Rng::with_seed(6), 3_000))
        .unwrap();
    let requests = join(scan(&store, None));
    let median = report(&query("metric=first_token_ms"), &requests)[0]
        .figures
        .p50
        .unwrap();
    let mut texts = vec![
        "wait_ms:p90<=800".into(),
        "tail_ms:p50<900".into(),
        "tokens_per_s:p20>=9".into(),
    ];
    // Closer to the true value than rounding is.
    texts.extend(
        (0..40)
            .step_by(4)
            .map(|step| format!("first_token_ms:p50<={}", median + f64::from(step) * 0.37)),
    );
    let budgets: Vec<Budget> = texts.iter().map(|text| text.parse().unwrap()).collect();
    for (question, budgets) in [
        ("", &budgets[..]),
        (
            "vantage=edge where=model=m1 since=2026-01-09",
            &budgets[1..3],
        ),
    ] {
        for (budget, found) in budgets
            .iter()
            .zip(store.check(&query(question), budgets, None).unwrap())
        {
            let expected = budget.check(&query(question), &requests, None);
            let counts = |it: &firstink_analysis::Checked| {
                (
                    it.standing,
                    it.point.clone(),
                    it.n,
                    it.failures,
                    it.value.is_some(),
                )
            };
            assert_eq!(
                (counts(&found), found.approximate),
                (counts(&expected), true),
                "{budget}"
            );
            assert!(
                found
                    .value
                    .zip(expected.value)
                    .is_none_or(|(a, b)| (a / b - 1.0).abs() < 0.01),
                "{budget}"
            );
        }
    }

    let slos: Slos =
        serde_json::from_value(json!({"chat": {"threshold_ms": 601}, "none": {"threshold_ms": 5}}))
            .unwrap();
    let question = query("until=2026-02-03T20:00Z").with_slos(&slos);
    let timed: Vec<_> = requests
        .into_iter()
        .filter(|request| request.start_ms().is_some())
        .collect();
    let found = store.slos(&question).unwrap();
    assert_eq!(found, slo_standings(&question, &timed));
    assert!(found[0].breaches > 100 && found[0].burn_rates.iter().all(|it| it.rate.is_some()));
}

fn a_sample_says_so_and_a_diagnosis_still_has_the_very_slowest(db: &Db) {
    let store = db.store();
    store
        .insert(&traffic(&mut Rng::with_seed(4), 6_000))
        .unwrap();
    let (requests, store) = (join(scan(&store, None)), store.with_few(1_200));
    for question in [
        "",
        "where=model=m1 vantage=server",
        "hop=inner since=2026-01-20",
    ] {
        let (found, expected) = (
            store.diagnose(&query(question)).unwrap(),
            diagnose(&query(question), &requests),
        );
        let values = |slowest: &[Slow]| slowest.iter().map(|it| it.value).collect::<Vec<_>>();
        assert_eq!(
            (&found.dominant, values(&found.slowest)),
            (&expected.dominant, values(&expected.slowest))
        );
        let share = found.sampled.unwrap();
        assert!(
            found.scope.contains("sample")
                && (found.n as f64 / share / expected.n as f64 - 1.0).abs() < 0.15
        );
    }
    let (found, expected) = (
        store.estimate(&query("")).unwrap().unwrap(),
        estimate(&query(""), &requests).unwrap(),
    );
    let [n, all] =
        [&found, &expected].map(|it| it.estimates.iter().map(|it| it.n as f64).sum::<f64>());
    assert!(
        (n / found.sampled.unwrap() / all - 1.0).abs() < 0.15 && found.metric == expected.metric
    );
}
