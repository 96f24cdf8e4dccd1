//! The JSON scanner against `serde_json`.

use serde_json::Value;

use crate::json::{Index, Json};

/// Each line is an event. They share one index, which keeps a part of the event before.
pub fn json(input: &[u8]) {
    let mut index = Index::default();
    for event in input.split(|&byte| byte == b'\n') {
        let result = index.scan(event);
        let mut fresh = Index::default();
        assert_eq!(result, fresh.scan(event));
        let document = index.document(event);
        let expected = fresh.document(event);
        assert_eq!(outline(document.root()), outline(expected.root()));
        if let Ok(value) = serde_json::from_slice::<Value>(event) {
            assert_eq!(result, Ok(()));
            assert_same(document.root(), &value);
        }
    }
}

fn outline(json: Json) -> String {
    let mut text = format!("{:?} {:?} ", json.key(), json.number());
    json.append_to(&mut text);
    text + "(" + &json.children().map(outline).collect::<String>() + ")"
}

fn assert_same(json: Json, value: &Value) {
    match value {
        Value::Null => assert!(json.is_null()),
        Value::Bool(is_true) => assert_eq!(json.is_filled(), *is_true),
        Value::Number(number) => {
            let found = json.number().unwrap();
            let expected = number.as_f64().unwrap();
            // No count or duration is written with hundreds of digits, or lies near the ends of the range.
            if json.literal().len() < 100 && (1e-100..1e100).contains(&expected.abs()) {
                assert!(
                    (found / expected - 1.0).abs() < 1e-12,
                    "{found} is not {expected}"
                );
            }
        }
        Value::String(expected) => {
            let mut text = String::new();
            json.append_to(&mut text);
            assert_eq!(text, *expected);
        }
        Value::Array(items) => {
            assert!(json.is_array() && json.children().count() == items.len());
            for (child, item) in json.children().zip(items) {
                assert_same(child, item);
            }
        }
        // The scanner does not decode keys, so an object with an escape in a key is not compared.
        Value::Object(members) if json.children().all(|child| !child.key().contains(&b'\\')) => {
            assert!(json.children().count() >= members.len());
            for (name, member) in members {
                // Of two members with one name, `serde_json` keeps the last.
                let namesakes = json
                    .children()
                    .filter(|child| child.key() == name.as_bytes());
                assert_same(namesakes.last().unwrap(), member);
            }
        }
        Value::Object(_) => assert!(json.is_container()),
    }
}
