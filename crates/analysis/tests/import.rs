//! Files of records, and nginx's log.

use firstink_analysis::{read_file, read_log_line};
use serde_json::{Value, json};

fn read(text: &str) -> Vec<Value> {
    let entry = |entry: firstink_analysis::Entry| {
        entry.record.map_or_else(|cause| json!(format!("{}: {cause}", entry.place)), |record| json!(record))
    };
    read_file(text.as_bytes()).into_iter().map(entry).collect()
}

#[test]
fn a_line_of_nginx_becomes_a_record_without_a_first_token_an_address_or_a_query() {
    let line = r#"{"request_id":"r1","msec":"1000.500","status":"200","request_time":"0.400","request_completion":"OK",
        "upstream_header_time":"-, 0.020","upstream_response_time":"0.100, 0.300","remote_addr":"192.0.2.1",
        "request":"POST /c/12345/chat?key=k HTTP/1.1"}"#;
    let mut record = read(line).remove(0);
    assert_eq!(record["id"].take(), json!(read_log_line(line.as_bytes()).unwrap())["id"]);
    let expected = json!({"v": 1, "id": null, "time": 1_000_100, "vantage": "server", "hop": "nginx", "request_id": "r1",
        "route": "/c/:id/chat", "outcome": "completed", "status": 200, "headers_ms": 120, "total_ms": 400, "retries": 1});
    assert_eq!(record, expected);
}

#[test]
fn nginx_tells_an_abort_from_an_error() {
    for (status, done, outcome) in [("200", "", "aborted"), ("499", "", "aborted"), ("502", "OK", "error")] {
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
fn a_bad_row_is_named_and_the_others_are_read() {
    let found =
        read("{\"wait_ms\":-1}\n192.0.2.1 - GET /\n{\"total\":\"soon\"}\n{\"level\":\"info\"}\n{\"wait_ms\":1}");
    for (found, start) in
        found.iter().zip(["line 1: `wait_ms`", "line 2: it is not JSON", "line 3: `total`", "line 4: it is neither"])
    {
        assert!(found.as_str().unwrap().starts_with(start), "{found}");
    }
    assert_eq!(found[4]["wait_ms"], 1);
}
