//! The `Server-Timing` header, in the spellings that its specification allows.

mod common;

use common::assert_fields;
use firstink_core::{Record, read_server_timing};
use serde_json::json;

#[test]
fn every_spelling_gives_the_same_stage() {
    for header in [
        "queue;dur=12.5",
        " queue ;\tdur = 12.5 ,",
        "Queue;DUR=12.5",
        r#"queue;dur="12.5""#,
        "queue;dur=12.5;dur=99",
        "queue;dur=12.5 junk, queue;dur=99",
        r#"queue;desc="a \" , queue;dur=99";dur=12.5"#,
        r#"db;desc="ends in \\", queue;flag;dur=12.5"#,
    ] {
        let mut record = Record::default();
        read_server_timing(header, &mut record);
        assert_fields(&record, json!({"queue_ms": 12.5}));
    }
}

#[test]
fn a_request_id_is_unescaped_and_a_bad_duration_is_none() {
    let mut record = Record::default();
    read_server_timing(
        r#"RID; Desc = "r\-1";desc=r-2, queue;dur=soon;dur=9"#,
        &mut record,
    );
    assert_fields(&record, json!({"request_id": "r-1", "queue_ms": null}));
}
