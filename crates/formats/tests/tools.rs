//! Other tools' results and exports, which are read with no map.

use firstink_formats::{FileText, read_file};
use serde_json::{Value, json};

fn read_text(file: &FileText, mappings: &[&str]) -> Result<Vec<Value>, String> {
    let mappings: Vec<_> = mappings.iter().map(|text| text.parse().unwrap()).collect();
    let entries = read_file(file, "f", &mappings).map_err(|error| error.to_string())?;
    let as_json = |entry: firstink_formats::Entry| match entry.record {
        Ok(record) => Ok(json!(record)),
        Err(cause) => Err(format!("{}: {cause}", entry.place)),
    };
    entries.into_iter().map(as_json).collect()
}

/// The named fields of each record.
fn read(text: &str, mappings: &[&str], fields: &str) -> Value {
    let records = read_text(&text.into(), mappings).unwrap();
    let pick = |record: &Value| Value::from_iter(fields.split(' ').map(|it| record[it].clone()));
    records.iter().map(pick).collect()
}

fn fault(text: &str, mappings: &[&str]) -> String {
    read_text(&text.into(), mappings).unwrap_err()
}

#[test]
fn a_serving_benchmark_has_a_request_for_each_entry_of_its_lists() {
    let run = r#"{"model_id":"m","date":"20260131-210000","request_rate":Infinity,"note":"a \"NaN\"","std":NaN,
        "ttfts":[0.25,0.0,0.0,0.1],"itls":[[0.01,0.03,0.2],[],[],[]],"input_lens":[9,9,9,9],
        "output_lens":[4,0,0,0],"errors":["","HTTP 503: my prompt","","cut"]}"#;
    let fields = "outcome first_token_ms total_ms gap_p50_ms gap_max_ms status variant";
    let note = "a \"NaN\"";
    let expected = json!([
        ["completed", 250, 490, 30, 200, null, note],
        ["error", null, null, null, null, 503, note],
        ["error", null, null, null, null, null, note],
        ["error", 100, 100, null, null, null, note],
    ]);
    assert_eq!(read(run, &["variant=note"], fields), expected);
    assert_eq!(
        read(run, &[], "model time")[0],
        json!(["m", 1_769_893_200_000_u64])
    );

    // SGLang appends a line for each run.
    let ids = read(&(run.replace('\n', "") + "\n").repeat(2), &[], "id");
    let ids: std::collections::HashSet<_> = ids.as_array().unwrap().iter().collect();
    assert_eq!(ids.len(), 8);
}

#[test]
fn a_benchmark_without_details_or_with_uneven_lists_says_so() {
    assert!(fault(r#"{"mean_ttft_ms":5,"completed":7}"#, &[]).contains("--save-detailed"));
    assert_eq!(
        fault(r#"{"ttfts":[1,2],"errors":[""]}"#, &[]),
        "line 1: `errors` and `ttfts` differ in length"
    );
}

#[test]
fn aiperf_states_its_units_and_marks_warm_ups_errors_and_cancellations() {
    let start_ns = 1_769_893_200_000_000_000_u64;
    let metrics = json!({"time_to_first_token": {"value": 0.5, "unit": "sec"},
        "time_to_first_output_token": {"value": 700, "unit": "ms"}, "output_sequence_length": {"value": 3}});
    let lines = [
        json!({"metadata": {"request_start_ns": start_ns, "benchmark_phase": "warmup"}, "metrics": metrics, "error": null}),
        json!({"metadata": {"request_start_ns": start_ns}, "metrics": {}, "error": {"message": "m", "type": "T", "code": 429}}),
        json!({"metadata": {"request_start_ns": start_ns, "was_cancelled": true}, "error": {"code": 499}}),
    ];
    let text = lines.map(|line| line.to_string()).join("\n");
    let fields = "outcome first_token_ms first_content_ms output_tokens phase status";
    let expected = json!([
        ["completed", 500, 700, 3, "warmup", null],
        ["error", null, null, null, null, 429],
        ["aborted", null, null, null, null, 499],
    ]);
    assert_eq!(read(&text, &[], fields), expected);
    assert_eq!(read(&text, &[], "time")[0][0], start_ns / 1_000_000);
}

#[test]
fn guidellm_lists_its_requests_by_their_outcome() {
    let request = json!({"time_to_first_token_ms": 20.5, "request_latency": 0.4});
    let benchmark = json!({"config": {"backend": {"model": "m"}},
        "requests": {"successful": [request], "errored": [request], "incomplete": [request], "total": null}});
    let text = format!("{:#}", json!({"benchmarks": [benchmark, benchmark]}));
    let found = read(&text, &[], "outcome first_token_ms total_ms model");
    let expected = ["completed", "error", "aborted"].map(|it| json!([it, 20.5, 400, "m"]));
    assert_eq!(found, json!([expected.clone(), expected].concat()));
    assert_eq!(read(&text, &[], "tags")[3][0]["benchmark"], "2");
}

const LITELLM: &str =
    "request_id,call_type,model,startTime,completionStartTime,endTime,status,metadata
a,acompletion,m,2026-01-31 21:00:00,2026-01-31 21:00:00.35,2026-01-31 21:00:01.2,success,{}
b,acompletion,m,2026-01-31 21:00:00.1,2026-01-31 21:00:02.1,2026-01-31 21:00:02.1,success,{}
c,aembedding,e,2026-01-31 21:00:00.1,2026-01-31 21:00:00.11,2026-01-31 21:00:00.12,success,{}
d,,m,2026-01-31 21:00:00,2026-01-31 21:00:00,2026-01-31 21:00:00,failure,\"{
\"\"error_information\"\":
{\"\"error_code\"\":\"\"429\"\"}}\"
";

#[test]
fn litellm_gives_no_first_token_for_an_unstreamed_call_and_no_record_for_an_embedding() {
    let expected = json!([
        ["litellm-a", "completed", 350, 1200, null],
        ["litellm-b", "completed", null, 2000, null],
        ["litellm-d", "error", null, null, 429],
    ]);
    let fields = "id outcome first_token_ms total_ms status";
    assert_eq!(read(LITELLM, &[], fields), expected);
}

#[test]
fn a_page_of_litellms_api_is_not_taken_for_a_line_of_nginx() {
    let call = json!({"startTime": 1_769_893_200.0, "completionStartTime": 1_769_893_200.25,
        "endTime": 1_769_893_201.0, "status": "success"});
    let page = json!({"data": [call], "total": 1}).to_string();
    assert_eq!(read(&page, &[], "hop first_token_ms"), json!([[null, 250]]));
}

#[test]
fn timestamps_that_a_spreadsheet_has_rounded_are_refused() {
    let text = "startTime,completionStartTime,endTime\n2026-01-31 21:00:00,2026-01-31 21:00:01,2026-01-31 21:00:02";
    assert!(fault(text, &[]).starts_with("line 2: its times have no milliseconds"));
}

#[test]
fn langfuse_is_read_in_either_spelling_and_only_generations_count() {
    let generation = json!({"id": "g", "type": "GENERATION", "level": "DEFAULT", "tags": ["beta"],
        "start_time": "2026-01-31T21:00:00.000Z", "completion_start_time": "2026-01-31T21:00:00.400Z",
        "end_time": "2026-01-31T21:00:01.000Z", "time_to_first_token": 400, "provided_model_name": "m",
        "usage_details": {"input": 10, "input_cached_tokens": 90, "output": 7}});
    let mut failed = generation.clone();
    failed["level"] = "ERROR".into();
    let span = json!({"id": "s", "type": "SPAN", "start_time": "2026-01-31T21:00:00.000Z"});
    let snake = json!([span, generation, failed]).to_string();
    let camel = snake
        .replace("_start", "Start")
        .replace("_time", "Time")
        .replace("_details", "Details");
    for text in [snake, camel] {
        assert_eq!(
            read(
                &text,
                &[],
                "outcome first_token_ms total_ms model input_tokens cached_tokens"
            ),
            json!([
                ["completed", 400, 1000, "m", 100, 90],
                ["error", 400, 1000, "m", 100, 90]
            ])
        );
    }
}

#[test]
fn openrouter_tells_cancelled_and_failed_generations() {
    let text = "generation_id,model_permaslug,cancelled,finish_reason_normalized,generation_time_ms,time_to_first_token_ms
a,m,false,stop,900,300\nb,m,true,,900,300\nc,m,false,error,9,5\nd,m,false,stop,0,150\ne,m,false,stop,800,0";
    let expected = json!([
        ["completed", 300, 900],
        ["aborted", 300, 900],
        ["error", 5, 9],
        ["completed", 150, null],
        ["completed", null, 800],
    ]);
    assert_eq!(read(text, &[], "outcome first_token_ms total_ms"), expected);
}

#[test]
fn no_kind_of_failure_is_a_fast_answer() {
    for text in [
        "ttft_ms,output_tokens\n0,0",
        "first_token_ms,output_tokens\n0,0",
        "ttft_ms,status\n3,429",
        "ttft_ms,status\n3,failed",
        r#"{"first_token_ms":3,"error":"refused"}"#,
        r#"{"ttft_s":0.003,"success":false}"#,
        "{\"error\":{\"message\":\"m\"}}\n{\"ttft_s\":1}",
    ] {
        assert_eq!(read(text, &[], "outcome")[0][0], "error", "{text}");
    }
    assert_eq!(
        read("ttft_ms\n0", &[], "first_token_ms missing"),
        json!([[null, {"first_token_ms": "zero"}]])
    );
}

#[test]
fn a_file_that_fits_no_format_says_so_with_no_advice_about_nginx() {
    for text in [
        r#"{"data":[{"price":3}],"total":5}"#,
        r#"{"total":5,"status":"paid"}"#,
        "{\"level\":\"error\",\"error\":\"boom\"}\n{\"request_time\":\"noon\"}",
        "{\n  \"name\": \"x\"\n}",
        "[1,2]",
        "a,b\n1,2",
        "some words",
    ] {
        let cause = fault(text, &[]);
        assert!(cause.starts_with("it fits no format"), "{text}: {cause}");
        assert!(!cause.contains("nginx"));
    }
    assert!(!fault("{\"wait_ms\":1}\n{oops", &[]).contains("nginx"));
}

#[test]
fn a_map_reaches_nested_keys_and_a_mistyped_one_is_named() {
    let mappings = ["first_token_ms=timing.first:s", "model=calls.0.name"];
    let json = r#"{"results":[{"timing":{"first":0.5},"calls":[{"name":"m"}]}]}"#;
    let flattened = "timing.first,calls.0.name\n0.5,m";
    let in_cells = "timing;calls\n{\"first\":0.5};[{\"name\":\"m\"}]";
    for text in [json, flattened, in_cells] {
        assert_eq!(
            read(text, &mappings, "first_token_ms model"),
            json!([[500, "m"]]),
            "{text}"
        );
    }
    assert!(fault(json, &[mappings[0], "model=calls.name"]).contains("no key \"calls.name\""));
}

#[test]
fn an_unrelated_column_named_tags_does_no_harm() {
    for text in [
        "ttft_ms,tags\n5,\"a, b\"",
        "first_token_ms,tags\n5,[]",
        r#"{"ttft_ms":5,"tags":{"nested":{"a":1}}}"#,
        r#"{"first_token_ms":5,"tags":["a"]}"#,
    ] {
        assert_eq!(read(text, &[], "first_token_ms"), json!([[5]]), "{text}");
    }
}

#[test]
fn labels_that_look_the_same_are_the_same() {
    assert_eq!(
        read("model,ttft_ms\ne\u{301},5", &[], "model"),
        json!([["\u{e9}"]])
    );
    for text in [
        "model,ttft_ms\nbig\u{a0}one\u{200b},5",
        "{\"model\":\"big\u{202f}one\u{a0}\",\"wait_ms\":5}",
    ] {
        assert_eq!(read(text, &[], "model"), json!([["big one"]]), "{text}");
    }
}

#[test]
fn a_bad_byte_matters_only_in_a_cell_that_is_used() {
    let with_bad_bytes = |text: &str| {
        let file = FileText {
            text: text.into(),
            has_bad_bytes: true,
        };
        read_text(&file, &[])
    };
    let records = with_bad_bytes("model,ttft_ms,n\u{fffd}te\né,5,caf\u{fffd}").unwrap();
    assert_eq!(records[0]["model"], "é");
    for (text, start) in [
        (
            "model,ttft_ms\nm,5\ncaf\u{fffd},5",
            "line 3: `model` is garbled",
        ),
        ("ttft_ms,error\n5,\u{fffd}", "line 2: `error` is garbled"),
        // Without its µ, this name would be that of a column in seconds.
        ("TTFT (\u{fffd}s)\n5", "its header cannot be read. Line 1"),
    ] {
        let cause = with_bad_bytes(text).unwrap_err();
        assert!(
            cause.starts_with(start) && cause.contains("--encoding"),
            "{cause}"
        );
    }
    assert_eq!(
        read("model,ttft_ms\n\u{fffd},5", &[], "model")[0][0],
        "\u{fffd}"
    );
}

#[test]
fn a_stray_line_in_an_export_is_named_and_is_no_request() {
    assert!(fault(&format!("{LITELLM}```"), &[]).starts_with("line 8: it has no duration"));
}

#[test]
fn a_decimal_comma_in_any_column_shows_that_a_point_groups_thousands() {
    let text = "cost;ttft_ms\n0,0004;412\n0,0004;1.733";
    assert_eq!(read(text, &[], "first_token_ms"), json!([[412], [1733]]));
}
