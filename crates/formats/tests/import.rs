//! Files of records, and nginx's log.

use firstink_formats::{LogReader, read_file};
use serde_json::{Value, json};

fn read(text: &str) -> Vec<Value> {
    let entry = |entry: firstink_formats::Entry| {
        entry.record.map_or_else(
            |cause| json!(format!("{}: {cause}", entry.place)),
            |record| json!(record),
        )
    };
    read_file(&text.into(), "f", &[])
        .unwrap()
        .into_iter()
        .map(entry)
        .collect()
}

#[test]
fn a_line_of_nginx_becomes_a_record_without_a_first_token_an_address_or_a_query() {
    let line = r#"{"request_id":"r1","msec":"1000.500","status":"200","request_time":"0.400","request_completion":"OK",
        "upstream_header_time":"-, 0.020","upstream_response_time":"0.100, 0.300","remote_addr":"192.0.2.1",
        "request":"POST /c/12345/chat?key=k HTTP/1.1"}"#;
    let mut record = read(line).remove(0);
    assert_eq!(
        record["id"].take(),
        json!(LogReader::default().read(&line.into()).unwrap())["id"]
    );
    let expected = json!({"v": 1, "id": null, "time": 1_000_100, "vantage": "server", "hop": "nginx", "request_id": "r1",
        "route": "/c/:id/chat", "outcome": "completed", "status": 200, "headers_ms": 120, "total_ms": 400, "retries": 1});
    assert_eq!(record, expected);
}

#[test]
fn nginx_tells_an_abort_from_an_error() {
    for (status, done, outcome) in [
        ("200", "", "aborted"),
        ("499", "", "aborted"),
        ("502", "OK", "error"),
    ] {
        let line = json!({"rid": "r", "end": 5.0, "total": 1.5, "status": status, "done": done, "header": "-"});
        assert_eq!(read(&line.to_string())[0]["outcome"], outcome);
    }
}

#[test]
fn equal_rows_are_distinct_requests_with_the_same_ids_each_time() {
    let text = "{\"wait_ms\":5}\r\n\r\n{\"wait_ms\":5}\r\n";
    assert_ne!(read(text)[0]["id"], read(text)[1]["id"]);
    assert_eq!(read(text), read(text));
}

#[test]
fn equal_lines_of_a_log_are_distinct_and_keep_their_ids_as_it_grows() {
    let line = "{\"msec\":\"1000.5\",\"request_time\":\"0.0\",\"status\":\"502\"}\n";
    let two = read(&line.repeat(2));
    let three = read(&line.repeat(3));
    assert!(two[0]["id"] != two[1]["id"] && two == three[..2]);
}

#[test]
fn a_bad_row_is_named_and_the_others_are_read() {
    let found = read(
        "{\"wait_ms\":-1}\n192.0.2.1 - GET /\n{\"rid\":\"r\",\"status\":200,\"total\":\"soon\"}\n{\"level\":\"info\"}\n{\"wait_ms\":1}",
    );
    for (found, start) in found.iter().zip([
        "line 1: `wait_ms`",
        "line 2: it is not JSON",
        "line 3: `total`",
        "line 4: it has no duration",
    ]) {
        assert!(found.as_str().unwrap().starts_with(start), "{found}");
    }
    assert_eq!(found[4]["wait_ms"], 1);
}

/// Without the id, which comes from the file's bytes.
fn rows(text: &str, mappings: &[&str]) -> Result<Vec<Value>, String> {
    let mappings: Vec<_> = mappings.iter().map(|text| text.parse().unwrap()).collect();
    let entries = read_file(&text.into(), "f", &mappings).map_err(|error| error.to_string())?;
    let mut rows = Vec::new();
    for entry in entries {
        let record = entry
            .record
            .map_err(|cause| format!("{}: {cause}", entry.place))?;
        let mut json = json!(record);
        json.as_object_mut().unwrap().remove("id");
        rows.push(json);
    }
    Ok(rows)
}

#[test]
fn a_sheet_gives_the_same_however_it_was_saved() {
    let clean = rows(
        "model,ttft_ms,e2e_ms,input_tokens,output_tokens,success\nm,1200.5,2200.5,1500,51,true\nm,,30,9,,false",
        &[],
    )
    .unwrap();
    let expected = json!({"v": 1, "vantage": "probe", "model": "m", "tags": {"file": "f"}, "outcome": "completed",
        "first_token_ms": 1200.5, "total_ms": 2200.5, "input_tokens": 1500, "output_tokens": 51, "tokens_per_s": 50});
    assert_eq!(
        (&clean[0], &clean[1]["outcome"]),
        (&expected, &json!("error"))
    );
    let saved = "\u{feff}Latency, week 4\r\n\r\nModel;TTFT (ms);E2E ms;Input Tokens;Output Tokens;Success;Note\r\nm;1.200,5;2.200,5;1.500;51;WAHR;x\r\n;;;\r\nm;n/a;30;9;;FALSCH";
    assert_eq!(rows(saved, &[]), Ok(clean));
}

#[test]
fn the_harness_and_llmperf_are_in_seconds_and_their_error_messages_are_not_kept() {
    let header = "run_id,experiment,variant,phase,model,target_tokens,prompt_tokens,cached_tokens,completion_tokens,hit_rate,\
        ttft_first_chunk_s,ttft_content_s,total_s,turn,concurrency,region,timestamp_utc,served_model,error";
    let found = rows(&format!("{header}\nr,cold_warm,,warm,m,900,1000,800,11,0.8,0.25,0.5,1.25,2,1,eu,2026-01-31 21:00:00,m-1,\nr,,,,m,,,,,,,,0.1,,,,,,HTTP 429: key sk-1"), &[]).unwrap();
    let picked = [
        "first_token_ms",
        "first_content_ms",
        "total_ms",
        "cached_tokens",
        "step",
        "time",
    ]
    .map(|field| &found[0][field]);
    assert_eq!(
        json!(picked),
        json!([250, 500, 1250, 800, 2, 1_769_893_200_000_u64])
    );
    assert!(
        found[1]["status"] == 429
            && found[1]["outcome"] == "error"
            && !found[1].to_string().contains("sk-1")
    );

    let found = rows(
        r#"[{"error_code":null,"ttft_s":0.125,"GEN_TEXT":"words"},{"error_code":-100,"ttft_s":0}]"#,
        &[],
    )
    .unwrap();
    assert_eq!(
        json!([found[0]["first_token_ms"], found[1]["outcome"]]),
        json!([125, "error"])
    );
    assert!(!found[0].to_string().contains("words"));
}

#[test]
fn any_other_sheet_is_read_through_a_map_and_a_fault_names_its_line_and_column() {
    let sheet = "引擎,首字,Done (s)\nm,0.5,2\nm,soon,2";
    assert!(
        rows(sheet, &[])
            .unwrap_err()
            .contains("--map first_token_ms=COLUMN")
    );
    assert!(
        rows(sheet, &["first_token_ms=typo"])
            .unwrap_err()
            .contains("no column \"typo\"")
    );
    let mappings = ["model=引擎", "first_token_ms=首字:s", "total_ms=Done (s)"];
    assert_eq!(
        rows(sheet, &mappings),
        Err("line 3: `首字` is not a number".into())
    );
    let found = &rows(sheet.rsplit_once('\n').unwrap().0, &mappings).unwrap()[0];
    assert_eq!(
        json!([found["model"], found["first_token_ms"], found["total_ms"]]),
        json!(["m", 500, 2000])
    );
}
