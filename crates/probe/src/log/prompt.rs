//! The parts of a request body that a prompt cache sees.

use serde_json::{Map, Value, json};

/// One member of a body, such as `tools`.
pub struct Section {
    pub name: &'static str,
    pub json: Value,
}

/// The sections stand in the order in which providers put them into the prompt.
pub fn sections(body: &Value) -> [Section; 7] {
    let names = [
        "model",
        "tools",
        "system",
        "instructions",
        "tool_choice",
        "thinking",
        history_key(body),
    ];
    names.map(|name| {
        let json = match &body[name] {
            Value::String(text) if name == "input" => json!([{"role": "user", "content": text}]),
            other => normalize(other),
        };
        Section { name, json }
    })
}

/// The name of the member that holds the conversation so far.
pub fn history_key(body: &Value) -> &'static str {
    if body.get("messages").is_some() {
        "messages"
    } else {
        "input"
    }
}

/// Removes what does not change the prompt. Cache marks move from request to request, `"type": "message"`
/// is optional, and a block of text means the same as its text.
fn normalize(json: &Value) -> Value {
    match json {
        Value::Array(list) => list.iter().map(normalize).collect(),
        Value::Object(_) if is_text_block(json) => json["text"].clone(),
        Value::Object(members) => {
            let mut kept = Map::new();
            for (name, value) in members {
                let is_message_type = name == "type" && value == "message";
                if name != "cache_control" && !is_message_type {
                    kept.insert(name.clone(), normalize(value));
                }
            }
            Value::Object(kept)
        }
        other => other.clone(),
    }
}

fn is_text_block(json: &Value) -> bool {
    let kind = json["type"].as_str().unwrap_or_default();
    kind.ends_with("text") && json["text"].is_string()
}

/// Views a value as a list. A text counts as a list of one block.
pub fn blocks(json: &Value) -> &[Value] {
    match json {
        Value::Array(list) => list,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// About how many characters a value adds to the prompt.
pub fn char_count(json: &Value) -> usize {
    match json {
        Value::Null => 0,
        Value::String(text) => text.chars().count(),
        Value::Array(list) => list.iter().map(char_count).sum(),
        Value::Object(members) => members
            .iter()
            .map(|(name, value)| name.len() + char_count(value))
            .sum(),
        _ => 1,
    }
}
