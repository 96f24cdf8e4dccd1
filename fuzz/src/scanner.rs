//! The JSON scanner against `serde_json`.

use serde_json::Value;

use crate::json::{Index, Json};

/// Each line is an event. They share one index, which keeps a part of the event before.
pub fn json(input: &[u8]) {
    let mut index = Index::default();
    for event in input.split(|&byte| byte == b'\n') {
        let (mut fresh, result) = (Index::default(), index.scan(event));
        assert_eq!(result, fresh.scan(event));
        let (document, expected) = (index.document(event), fresh.document(event));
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
            let (found, expected) = (json.number().unwrap(), number.as_f64().unwrap());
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
            json.children()
                .zip(items)
                .for_each(|(child, item)| assert_same(child, item));
        }
        // Names are compared as they are written, and of two equal ones `serde_json` keeps the other.
        Value::Object(members) if json.children().all(|child| !child.key().contains(&b'\\')) => {
            assert!(json.children().count() >= members.len());
            for (name, member) in members {
                assert_same(
                    json.children()
                        .filter(|child| child.key() == name.as_bytes())
                        .last()
                        .unwrap(),
                    member,
                );
            }
        }
        Value::Object(_) => assert!(json.is_container()),
    }
}
