//! Logs as people keep them, and the causes of a broken prefix.

use firstink_probe::{Cause, Excerpts, Log, Step};
use serde_json::{Value, json};

fn lint(bodies: &[Value]) -> Vec<Step> {
    Log::read(&json!(bodies).to_string().as_str().into(), "log")
        .unwrap()
        .lint(Excerpts::Hidden)
}

fn cause(before: Value, now: Value) -> Option<(String, Cause)> {
    lint(&[before, now])
        .remove(0)
        .broken
        .map(|it| (it.at, it.cause))
}

fn chat(texts: &[&str]) -> Value {
    json!({"model": "m", "messages": texts.iter().map(|text| json!({"role": "user", "content": text})).collect::<Value>()})
}

fn with(name: &str, value: Value) -> Value {
    let mut body = chat(&["a"]);
    body[name] = value;
    body
}

#[test]
fn what_changes_in_a_text_is_named() {
    use Cause::{Edited, Id, Number, Timestamp, WhiteSpace};
    for (before, now, expected) in [
        (
            "2026-03-01T09:00:59.120Z",
            "2026-03-01T09:00:59.873Z",
            Timestamp,
        ),
        ("Today is 2026-03-01", "Today is 2026-03-02", Timestamp),
        ("It is Sunday, March 1", "It is Monday, March 2", Timestamp),
        ("at 9:59 AM", "at 10:00 AM", Timestamp),
        ("now=1772355659120", "now=1772355661001", Timestamp),
        ("今天是2026年3月1日", "今天是2026年3月2日", Timestamp),
        (
            "123e4567-e89b-12d3-a456-426614174000",
            "9f1c2d3e-0000-4000-8000-426614174000",
            Id,
        ),
        ("req_8fK2mQx", "req_Zp41aLw", Id),
        ("session: brave-otter", "session: calm-heron", Id),
        ("you have 12 steps left", "you have 11 steps left", Number),
        ("one  two", "one two", WhiteSpace),
        ("At 09:00 be brief", "At 09:00 be thorough", Edited),
    ] {
        let [before, now] =
            [before, now].map(|text| chat(&[&format!("Ünïcode first. {text}. Then more."), "b"]));
        assert_eq!(
            cause(before.clone(), now),
            Some(("messages[0].content".into(), expected)),
            "{before}"
        );
    }
}

#[test]
fn what_changes_in_the_structure_is_named() {
    let tools = |names: &[&str]| {
        with(
            "tools",
            names
                .iter()
                .map(|name| json!({"function": {"name": name}}))
                .collect(),
        )
    };
    let schema = |schema: Value| with("tools", json!([{"name": "t", "input_schema": schema}]));
    for (before, now, at, expected) in [
        (
            tools(&["a", "b", "c"]),
            tools(&["a", "c", "b"]),
            "tools[1]",
            Cause::ReorderedTools,
        ),
        (
            tools(&["a"]),
            tools(&["a", "b"]),
            "tools[1]",
            Cause::OtherTools,
        ),
        (
            schema(json!({"a": 1, "b": 2})),
            schema(json!({"b": 2, "a": 1})),
            "tools[0].input_schema",
            Cause::ReorderedKeys,
        ),
        (
            chat(&["s", "a", "b", "c"]),
            chat(&["s", "c", "d"]),
            "messages[1]",
            Cause::DroppedHistory,
        ),
        (
            chat(&["s", "a"]),
            chat(&["s", "x", "a"]),
            "messages[1]",
            Cause::InsertedMessage,
        ),
        (
            chat(&["s", "why"]),
            chat(&["s", "how"]),
            "messages[1].content",
            Cause::LastMessage,
        ),
        (
            chat(&["a"]),
            with("model", json!("n")),
            "model",
            Cause::Model,
        ),
        (
            chat(&["a"]),
            with("prompt_cache_key", json!("k")),
            "prompt_cache_key",
            Cause::CacheKey,
        ),
    ] {
        assert_eq!(cause(before, now), Some((at.into(), expected)));
    }
}

#[test]
fn a_moving_cache_mark_the_order_of_a_messages_keys_and_other_settings_break_nothing() {
    let marked = json!([{"type": "text", "text": "a", "cache_control": {"type": "ephemeral"}}]);
    let before =
        json!({"model": "m", "temperature": 1, "messages": [{"content": marked, "role": "user"}]});
    assert_eq!(cause(before, chat(&["a", "b"])), None);
}

#[test]
fn the_share_is_of_the_earlier_prompt_and_text_shows_only_when_asked_for() {
    let bodies = ["b", "c"].map(|letter| chat(&[&("a".repeat(2_500) + &letter.repeat(7_500))]));
    let Step {
        shared,
        broken: Some(broken),
        ..
    } = lint(&bodies).remove(0)
    else {
        panic!()
    };
    assert!(
        (shared - 0.25).abs() < 0.01
            && broken.character == Some(2_501)
            && broken.excerpts.is_none()
    );
    let shown = Log::read(&json!(bodies).to_string().as_str().into(), "log")
        .unwrap()
        .lint(Excerpts::Shown)
        .remove(0);
    assert_eq!(
        shown.broken.unwrap().excerpts.unwrap()[1],
        "a".repeat(24) + &"c".repeat(24)
    );
}

#[test]
fn a_log_may_be_wrapped_or_indented() {
    let a = chat(&["a"]);
    let b = chat(&["a", "b"]);
    let lines = format!(
        "{}\r\n\r\n{}\r\n",
        json!({"body": a}),
        json!({"request": {"body": b.to_string()}})
    );
    for (text, place) in [(lines, "line 3"), (format!("{a:#}\n{b:#}"), "line 10")] {
        let steps = Log::read(&text.as_str().into(), "log")
            .unwrap()
            .lint(Excerpts::Hidden);
        assert_eq!(
            steps
                .iter()
                .map(|it| (&*it.place, it.shared))
                .collect::<Vec<_>>(),
            [(place, 1.0)]
        );
    }
}

#[test]
fn a_single_body_is_taken_apart_into_its_turns() {
    let roles = [
        "system",
        "user",
        "assistant",
        "tool",
        "tool",
        "assistant",
        "user",
        "assistant",
    ];
    let steps =
        lint(&[json!({"messages": roles.map(|role| json!({"role": role, "content": "x"}))})]);
    assert_eq!(
        steps.iter().map(|it| &*it.place).collect::<Vec<_>>(),
        ["turn 2", "turn 3"]
    );
}

#[test]
fn a_bad_log_names_the_place_and_quotes_nothing() {
    let good = chat(&["a"]);
    for (text, cause) in [
        (String::new(), "no request"),
        (
            format!("{good}\n{{\"private\": 1}}"),
            "line 2 is no request body",
        ),
        (format!("{good}\n{{\"private\": "), "at line 2"),
        (
            format!("[{good}, \"private\"]"),
            "entry 2 is no request body",
        ),
    ] {
        let message = Log::read(&text[..].into(), "log")
            .err()
            .unwrap()
            .to_string();
        assert!(
            message.contains(cause) && !message.contains("private"),
            "{message}"
        );
    }
}

#[test]
fn the_same_prompt_in_other_words_of_the_api_only_appends() {
    let block = json!({"type": "input_text", "text": "a"});
    let more = json!({"role": "user", "content": "b"});
    for now in [
        json!({"input": [{"type": "message", "role": "user", "content": [block]}, more]}),
        json!({"input": [{"role": "user", "content": [block, block]}]}),
        json!({"input": "b", "previous_response_id": "resp_1"}),
    ] {
        let step = lint(&[json!({"input": "a"}), now]).remove(0);
        assert!(step.broken.is_none() && step.shared == 1.0);
    }
    let system = |texts: &[&str]| {
        with(
            "system",
            texts
                .iter()
                .map(|text| json!({"type": "text", "text": text}))
                .collect(),
        )
    };
    let long = "a".repeat(5_000);
    let Step { shared, broken, .. } =
        lint(&[system(&[&long]), system(&[&long, "Now: 09:00"])]).remove(0);
    assert!(
        shared > 0.99
            && broken.is_some_and(|it| (&*it.at, it.cause) == ("system[1]", Cause::Timestamp))
    );
    assert_eq!(
        cause(chat(&["a"]), with("tool_choice", json!("any"))),
        Some(("tool_choice".into(), Cause::Setting))
    );
}

#[test]
fn a_log_may_be_plain_messages_or_have_the_answers_between() {
    let messages = ["user", "assistant", "user"].map(|role| json!({"role": role, "content": "x"}));
    assert_eq!(lint(&messages)[0].place, "turn 2");
    assert_eq!(
        lint(&[chat(&["a"]), json!({"choices": []}), chat(&["a", "b"])])[0].place,
        "entry 3"
    );
}
