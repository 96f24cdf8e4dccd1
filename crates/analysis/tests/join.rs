//! Which records make one request.

mod common;

use common::requests;
use firstink_analysis::{Query, RequestLookupError, diagnose, one_request};
use firstink_core::Field;
use proptest::prelude::*;
use serde_json::{Value, json};

/// `id` starts with b, e or s for the vantage. An edge's second letter is its hop.
fn record(id: &str, mut json: Value) -> Value {
    let (vantage, hop) = match &id[..1] {
        "b" => ("browser", None),
        "e" => ("edge", Some(&id[1..2])),
        _ => ("server", None),
    };
    json["id"] = id.into();
    json["vantage"] = vantage.into();
    json["hop"] = hop.into();
    json
}

/// Joins the records, and describes the result: `b+s b2` is two requests, of which the first has two records.
fn joined(records: &[Value]) -> String {
    let ids = |request: &firstink_analysis::Request| {
        request
            .records()
            .iter()
            .map(|record| record.text(Field::Id).unwrap())
            .collect::<Vec<_>>()
            .join("+")
    };
    let mut all: Vec<_> = requests(records.to_vec()).iter().map(ids).collect();
    all.sort();
    all.join(" ")
}

#[test]
fn each_kind_of_id_links_and_the_links_chain() {
    let records = [
        record("b", json!({"trace_id": "t"})),
        record(
            "ez",
            json!({"trace_id": "t", "request_id": "r", "first_token_ms": 9}),
        ),
        record(
            "ea",
            json!({"request_id": "q", "upstream_id": "r", "response_id": "c", "first_token_ms": 8}),
        ),
        record("s", json!({"response_id": "c"})),
    ];
    assert_eq!(joined(&records), "b+ez+ea+s");
}

#[test]
fn one_trace_with_several_calls_joins_only_by_the_other_ids() {
    let call = |id: &str, response: Option<&str>| {
        record(id, json!({"trace_id": "t", "response_id": response}))
    };
    assert_eq!(
        joined(&[call("b1", None), call("b2", None), call("s1", None)]),
        "b1 b2 s1"
    );
    assert_eq!(
        joined(&[call("b", None), call("s1", None), call("s2", None)]),
        "b s1 s2"
    );
    assert_eq!(
        joined(&[
            call("b1", Some("c-1")),
            call("b2", None),
            call("s1", Some("c-1")),
            call("s2", None)
        ]),
        "b1+s1 b2 s2"
    );
}

#[test]
fn the_halves_of_two_calls_of_a_trace_do_not_join_while_the_rest_is_on_its_way() {
    let pair = |mut browser: Value, mut server: Value| {
        browser["trace_id"] = "t".into();
        server["trace_id"] = "t".into();
        joined(&[record("b", browser), record("s", server)])
    };
    assert_eq!(
        pair(
            json!({"response_id": "chatcmpl-1"}),
            json!({"response_id": "chatcmpl-22"})
        ),
        "b s"
    );
    assert_eq!(
        pair(json!({"request_id": "aa11"}), json!({"request_id": "bb22"})),
        "b s"
    );
    assert_eq!(
        pair(
            json!({"outcome": "completed", "total_ms": 500}),
            json!({"server_first_token_ms": 2000})
        ),
        "b s"
    );
    assert_eq!(
        pair(
            json!({"response_id": "msg_1"}),
            json!({"response_id": "chatcmpl-1"})
        ),
        "b+s",
        "an app may give its own id"
    );
}

#[test]
fn a_short_response_id_may_have_come_up_twice() {
    let pair = |id: &str, key: &str, [at_browser, at_server]: [Value; 2]| {
        joined(&[
            record("b", json!({"response_id": id, key: at_browser})),
            record("s", json!({"response_id": id, key: at_server})),
        ])
    };
    assert_eq!(
        pair("chatcmpl-417", "request_id", [json!("aa"), json!("bb")]),
        "b s"
    );
    assert_eq!(
        pair("chatcmpl-417", "time", [json!(1e12), json!(2e12)]),
        "b s"
    );
    assert_eq!(
        pair(
            "chatcmpl-dLryZAvQFxuo",
            "request_id",
            [json!("aa"), json!("bb")]
        ),
        "b+s"
    );
}

#[test]
fn a_request_that_causes_two_calls_is_one_up_to_there() {
    let with =
        |id: &str, total_ms: u32| record(id, json!({"request_id": "r", "total_ms": total_ms}));
    let records = [
        with("b", 900),
        with("ea", 890),
        with("eb1", 300),
        with("eb2", 400),
        with("s1", 290),
    ];
    assert_eq!(joined(&records), "b+ea eb1 eb2 s1");
    assert_eq!(
        one_request(requests(records.clone()), "r")
            .unwrap()
            .records()
            .len(),
        2
    );
    assert_eq!(
        one_request(requests(records[2..].to_vec()), "r").unwrap_err(),
        RequestLookupError::Shared(vec!["eb1".into(), "eb2".into()])
    );
}

#[test]
fn the_summary_says_why_the_rest_did_not_join() {
    let records = [
        record("b1", json!({"request_id": "r"})),
        record("s1", json!({"request_id": "r"})),
        record("b2", json!({})),
        record("b3", json!({"missing": {"request_id": "cross_origin"}})),
        record("b4", json!({"trace_id": "t"})),
        record("b5", json!({"trace_id": "t"})),
        record("b6", json!({"trace_id": "00000000"})),
        record("s2", json!({"trace_id": "00000000"})),
    ];
    let expected = json!([
        {"vantage": "browser", "records": 6, "joined": 1, "unjoined": {"no_id": 1, "hidden_id": 1, "shared_id": 2, "no_match": 1}},
        {"vantage": "server", "records": 2, "joined": 1, "unjoined": {"no_match": 1}},
    ]);
    assert_eq!(
        json!(
            diagnose(&Query::default(), &common::table(records))
                .unwrap()
                .joined
        ),
        expected
    );
}

/// A few records from any vantage points, whose ids often collide.
fn any_records() -> impl Strategy<Value = Vec<Value>> {
    let ids = prop::array::uniform3(prop::option::of(1..5_u8));
    let drafts = prop::collection::vec(("b|ea|eb|s", ids, 0..900_u32), 1..12);
    drafts.prop_map(|drafts| {
let mut records = Vec::new();
for (number, (point, ids, total_ms)) in drafts.into_iter().enumerate() {
let [request, response, trace] = ids.map(|id| id.map(|id| id.to_string()));
let fields = json!({"request_id": request, "response_id": response, "trace_id": trace, "total_ms": total_ms});
records.push(record(&format!("{point}{number}"), fields));
}
records
})
}

proptest! {
    #[test]
    fn the_order_of_arrival_makes_no_difference_and_no_point_comes_twice(
        (records, shuffled) in any_records()
            .prop_flat_map(|records| (Just(records.clone()), Just(records).prop_shuffle()))
    ) {
        let found = joined(&records);
        prop_assert_eq!(&found, &joined(&shuffled));
        prop_assert_eq!(found.split([' ', '+']).count(), records.len());
        for request in found.split(' ') {
            let mut points: Vec<_> = request.split('+').map(|id| id.trim_end_matches(char::is_numeric)).collect();
            points.sort_unstable();
            prop_assert!(points.windows(2).all(|pair| pair[0] != pair[1]), "{}", request);
        }
    }
}
