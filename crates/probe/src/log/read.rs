//! Finds the request bodies in a log file.

use std::rc::Rc;

use firstink_formats::FileText;
use serde_json::{Deserializer, Value, json};

use super::prompt::history_key;
use crate::api::is_instruction;
use crate::error::ProbeError;

/// The members in which logging tools and batch files keep the body.
const WRAPPERS: [&str; 3] = ["body", "request", "request_body"];

pub struct LoggedRequest {
    /// Where the request stands in the file, such as `line 3`.
    pub place: String,
    pub body: Rc<Value>,
}

/// A JSON value of the file, which may or may not be a request.
struct Entry {
    place: String,
    json: Value,
}

pub fn requests(file: &FileText) -> Result<Vec<LoggedRequest>, ProbeError> {
    if let Some(line) = file.first_garbled_line() {
        return Err(format!("line {line} is not UTF-8; save the file as that").into());
    }
    let text = file.text.replace("\r\n", "\n").replace('\r', "\n");
    let entries = wrap_plain_messages(parse_entries(&text)?);

    let mut requests = Vec::new();
    for Entry { place, json } in entries {
        if is_answer(&json) {
            continue;
        }
        let Some(body) = find_body(json) else {
            let message =
                format!("{place} is no request body: it needs a list of `messages`, or an `input`");
            return Err(message.into());
        };
        requests.push(LoggedRequest {
            place,
            body: Rc::new(body),
        });
    }
    match &requests[..] {
        [] => Err("it holds no request".into()),
        [only] => Ok(split_into_turns(&only.body)),
        _ => Ok(requests),
    }
}

/// Each top-level value is an entry, except that a list gives an entry for each of its items.
fn parse_entries(text: &str) -> Result<Vec<Entry>, ProbeError> {
    let mut values = Deserializer::from_str(text).into_iter::<Value>();
    let mut entries = Vec::new();
    let mut line = 1;
    let mut previous_start = 0;
    loop {
        let rest = text[values.byte_offset()..].trim_start();
        let start = text.len() - rest.len();
        line += text[previous_start..start].matches('\n').count();
        previous_start = start;

        let Some(value) = values.next() else {
            return Ok(entries);
        };
        match value.map_err(|error| format!("it is not JSON or JSON Lines: {error}"))? {
            Value::Array(list) => {
                for (index, json) in list.into_iter().enumerate() {
                    let place = format!("entry {}", index + 1);
                    entries.push(Entry { place, json });
                }
            }
            json => {
                let place = format!("line {line}");
                entries.push(Entry { place, json });
            }
        }
    }
}

/// If all entries are messages, they become the history of a single body.
fn wrap_plain_messages(entries: Vec<Entry>) -> Vec<Entry> {
    let are_messages = entries.iter().all(|entry| entry.json["role"].is_string());
    if entries.is_empty() || !are_messages {
        return entries;
    }
    let messages: Vec<_> = entries.into_iter().map(|entry| entry.json).collect();
    vec![Entry {
        place: String::new(),
        json: json!({"messages": messages}),
    }]
}

/// Some logs have each answer after its request.
fn is_answer(json: &Value) -> bool {
    json["choices"].is_array() || json["object"] == "response" || json.get("stop_reason").is_some()
}

/// A wrapper may hold the body as JSON or as a string of JSON, and may hold another wrapper.
fn find_body(mut json: Value) -> Option<Value> {
    if is_body(&json) {
        return Some(json);
    }
    WRAPPERS
        .iter()
        .find_map(|name| match json.get_mut(name)?.take() {
            Value::String(text) => find_body(serde_json::from_str(&text).ok()?),
            inner => find_body(inner),
        })
}

fn is_body(json: &Value) -> bool {
    let has_history = match &json[history_key(json)] {
        Value::Array(list) => !list.is_empty() && list.iter().all(Value::is_object),
        _ => false,
    };
    has_history || json["input"].is_string()
}

/// Gives the body as it was each time that the model was about to speak.
fn split_into_turns(body: &Value) -> Vec<LoggedRequest> {
    let key = history_key(body);
    let mut turns = Vec::new();
    if let Value::Array(history) = &body[key] {
        for (index, item) in history.iter().enumerate() {
            let asks = !is_from_model(item) && !is_instruction(item);
            let model_speaks_next = history.get(index + 1).is_none_or(is_from_model);
            if asks && model_speaks_next {
                let mut turn = body.clone();
                turn[key] = history[..=index].into();
                turns.push(turn);
            }
        }
    }
    if turns.is_empty() {
        turns.push(body.clone());
    }
    turns
        .into_iter()
        .enumerate()
        .map(|(index, turn)| LoggedRequest {
            place: format!("turn {}", index + 1),
            body: Rc::new(turn),
        })
        .collect()
}

fn is_from_model(item: &Value) -> bool {
    let kind = item["type"].as_str().unwrap_or_default();
    item["role"] == "assistant" || kind == "reasoning" || kind.ends_with("_call")
}
