//! The record as JSON.

use firstink_core::{Field, MAX_TAGS, Record};
use serde_json::json;

#[test]
fn a_record_survives_json_and_unknown_fields_are_passed_over() {
    let known = json!({
        "v": 1, "id": "a", "first_feedback_ms": -12.5, "tags": {"team": "search"}, "rhythm": [[10.5, 0, 4, 1, 0]],
        "spans": [{"name": "retrieval", "start_ms": 0.5, "end_ms": 8.5}],
    });
    let mut sent = known.clone();
    sent["from_the_future"] = json!([1]);
    sent["model"] = json!(null);
    assert_eq!(
        serde_json::to_value(Record::from_json(&sent).unwrap()).unwrap(),
        known
    );
}

#[test]
fn an_error_names_the_field_and_what_it_takes_but_not_the_value() {
    for (json, message) in [
        (json!([]), "a record must be a JSON object"),
        (
            json!({"first_paint_ms": "secret"}),
            "`first_paint_ms` must be a number from 0 to 9e15",
        ),
        (
            json!({"chunks": 1.5}),
            "`chunks` must be a whole number from 0 to 9e15",
        ),
        (
            json!({"sample_rate": 0}),
            "`sample_rate` must be a number from 1e-9 to 1",
        ),
        (
            json!({"time": 1_767_225_600.5}),
            "`time` must be a Unix time in milliseconds, not in seconds (so not from 1e9 to 1e10), and at most 9e15",
        ),
        (
            json!({"model": "m".repeat(257)}),
            "`model` must be a string of at most 256 bytes",
        ),
        (
            json!({"vantage": "moon"}),
            "`vantage` must be one of browser, edge, server, probe",
        ),
        (
            json!({"v": 2}),
            "`v` must be 1, the newest format that this version of firstink reads",
        ),
    ] {
        assert_eq!(Record::from_json(&json).unwrap_err().to_string(), message);
    }
}

#[test]
fn setters_keep_a_record_within_its_limits() {
    let mut record = Record::default();
    record.set_text(Field::Tenant, &"字".repeat(100));
    record.set_number(Field::InputTokens, -1.0);
    record.set_number(Field::TotalMs, f64::NAN);
    (0..40).for_each(|n| record.set_entry(Field::Tags, &n.to_string(), "x"));

    let json = serde_json::to_value(&record).unwrap();
    assert_eq!(json["tenant"], "字".repeat(85));
    assert_eq!(json["tags"].as_object().unwrap().len(), MAX_TAGS);
    assert_eq!(Record::from_json(&json).unwrap().iter().count(), 2);
}
