use proptest::prelude::*;
use serde_json::Value;

use super::{Index, Json, ScanError, parse_number};

fn with<T>(source: &str, read: impl FnOnce(Json) -> T) -> T {
    let mut index = Index::default();
    index.scan(source.as_bytes()).unwrap();
    read(index.document(source.as_bytes()).root())
}

fn text(json: Json) -> String {
    let mut text = String::new();
    json.append_to(&mut text);
    text
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        any::<String>().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 40, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::btree_map("[a-z_]{0,6}", inner, 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn rebuild(json: Json) -> Value {
    match json.source()[0] {
        b'{' => json
            .children()
            .map(|child| (str::from_utf8(child.key()).unwrap(), rebuild(child)))
            .collect(),
        b'[' => json.children().map(rebuild).collect(),
        b'"' => text(json).into(),
        b't' | b'f' => json.is_filled().into(),
        _ => json.number().map(|number| number as i32).into(),
    }
}

proptest! {
    #[test]
    fn it_reads_what_serde_json_writes(value in any_json()) {
        prop_assert_eq!(&with(&value.to_string(), rebuild), &value);
        prop_assert_eq!(&with(&format!("{value:#}"), rebuild), &value);
    }

    #[test]
    fn what_an_earlier_event_left_in_the_index_does_not_show(events in prop::collection::vec((0..12, any_json()), 1..6)) {
        let mut index = Index::default();
        for (number, value) in events {
            let event = serde_json::json!({"a": "same", "b": number % 2 * 10 + 1, "c": value, "d": [number]});
            let source = event.to_string().into_bytes();
            prop_assert_eq!(index.scan(&source[..source.len() - usize::from(number == 0)]).is_ok(), number != 0);
            index.scan(&source).unwrap();
            prop_assert_eq!(rebuild(index.document(&source).root()), event);
        }
    }

    #[test]
    fn a_cut_object_is_never_whole(value in any_json(), cut: prop::sample::Index) {
        let source = format!("{{\"a\":{value}}}").into_bytes();
        prop_assert_eq!(Index::default().scan(&source[..cut.index(source.len())]), Err(ScanError::NotJson));
    }

    #[test]
    fn numbers_agree_with_the_standard_parser(source in "-?[0-9]{1,9}(\\.[0-9]{1,6})?([eE][-+]?[0-9])?") {
        prop_assert_eq!(parse_number(source.as_bytes()), source.parse().ok());
    }
}

#[test]
fn a_path_takes_the_first_alternative_that_is_not_null() {
    let found = with(r#"{"a":null,"b":[{"c":1},{"c":2}]}"#, |json| {
        json.at("a|x.y|b.1.c").number()
    });
    assert_eq!(found, Some(2.0));
}

#[test]
fn a_surrogate_pair_is_one_character_even_across_events() {
    assert_eq!(with(r#""\ud83d\ude00\u00e9\n""#, text), "😀é\n");
    assert_eq!(
        (with(r#""\ud83d""#, text) + &with(r#""\ude00""#, text))
            .chars()
            .count(),
        1
    );
}

#[test]
fn prose_is_not_json() {
    for source in ["", "hello", "not now", "[DONE]", "{} {}", "{]"] {
        assert_eq!(
            Index::default().scan(source.as_bytes()),
            Err(ScanError::NotJson),
            "{source}"
        );
    }
}
