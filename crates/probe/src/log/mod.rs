//! A user's own conversation: the request bodies that an agent or an app sent, in order.

mod cause;
mod lint;

use std::rc::Rc;

pub use cause::Cause;
use firstink_formats::FileText;
pub use lint::{Break, Step};
use serde_json::{Deserializer, Value, json};

use crate::Invalid;
use crate::api::Api;

/// Where logging tools and batch files keep the body.
const WRAPPERS: [&str; 3] = ["body", "request", "request_body"];

/// The requests of one conversation.
pub struct Log {
    pub(crate) name: String,
    /// Each with its place in the file.
    pub(crate) requests: Vec<(String, Rc<Value>)>,
}

impl Log {
    /// Reads a JSON list of bodies, or bodies one after another. A single body, or a list of messages, is taken apart into
    /// the requests that led to it. No message quotes the file.
    pub fn read(file: &FileText, name: &str) -> Result<Self, Invalid> {
        if let Some(line) = file.first_garbled_line() {
            return Err(format!("line {line} is not UTF-8; save the file as that").into());
        }
        let text = file.text.replace("\r\n", "\n").replace('\r', "\n");
        let (mut values, mut entries) = (
            Deserializer::from_str(&text).into_iter::<Value>(),
            Vec::new(),
        );
        let (mut line, mut counted) = (1, 0);
        loop {
            let start = text.len() - text[values.byte_offset()..].trim_start().len();
            (line, counted) = (line + text[counted..start].matches('\n').count(), start);
            match values
                .next()
                .transpose()
                .map_err(|error| format!("it is not JSON or JSON Lines: {error}"))?
            {
                Some(Value::Array(list)) => entries.extend(
                    (1..)
                        .zip(list)
                        .map(|(number, json)| (format!("entry {number}"), json)),
                ),
                Some(json) => entries.push((format!("line {line}"), json)),
                None => break,
            }
        }
        if entries.iter().all(|(_, json)| json["role"].is_string()) && !entries.is_empty() {
            let messages: Vec<_> = entries.into_iter().map(|(_, json)| json).collect();
            entries = vec![(String::new(), json!({"messages": messages}))];
        }
        entries.retain(|(_, json)| !is_answer(json));
        let unwrap = |(place, json): (String, Value)| match body(json) {
            Some(body) => Ok((place, body)),
            None => Err(format!(
                "{place} is no request body: it needs a list of `messages`, or an `input`"
            )),
        };
        let requests: Vec<_> = entries.into_iter().map(unwrap).collect::<Result<_, _>>()?;
        let requests = match &requests[..] {
            [] => return Err("it holds no request".into()),
            [(_, only)] => (1..)
                .zip(turns(only))
                .map(|(number, body)| (format!("turn {number}"), body))
                .collect(),
            _ => requests,
        };
        Ok(Self {
            name: name.into(),
            requests: requests
                .into_iter()
                .map(|(place, body)| (place, Rc::new(body)))
                .collect(),
        })
    }

    pub(crate) fn api(&self) -> Option<Api> {
        self.requests
            .iter()
            .find_map(|(_, body)| Api::of_body(body))
    }

    pub(crate) fn names_its_model(&self) -> bool {
        self.requests
            .iter()
            .all(|(_, body)| body["model"].is_string())
    }
}

fn body(mut json: Value) -> Option<Value> {
    let are_objects = |list: &Vec<Value>| !list.is_empty() && list.iter().all(Value::is_object);
    if json[history_key(&json)].as_array().is_some_and(are_objects) || json["input"].is_string() {
        return Some(json);
    }
    WRAPPERS
        .iter()
        .find_map(|name| match json.get_mut(name)?.take() {
            Value::String(text) => body(serde_json::from_str(&text).ok()?),
            inner => body(inner),
        })
}

/// Some logs have each answer after its request.
fn is_answer(json: &Value) -> bool {
    json["choices"].is_array() || json["object"] == "response" || json.get("stop_reason").is_some()
}

fn history_key(body: &Value) -> &'static str {
    if body.get("messages").is_some() {
        "messages"
    } else {
        "input"
    }
}

/// The body as it was each time that the model was about to speak.
fn turns(body: &Value) -> Vec<Value> {
    let key = history_key(body);
    let Some(history) = body[key].as_array() else {
        return vec![body.clone()];
    };
    let is_models = |item: &Value| {
        item["role"] == "assistant"
            || item["type"]
                .as_str()
                .is_some_and(|it| it == "reasoning" || it.ends_with("_call"))
    };
    let is_asking =
        |item: &Value| !is_models(item) && item["role"] != "system" && item["role"] != "developer";
    let ends = (1..=history.len())
        .filter(|&end| is_asking(&history[end - 1]) && history.get(end).is_none_or(is_models));
    let until = |end: usize| {
        let mut body = body.clone();
        body[key] = history[..end].into();
        body
    };
    Some(ends.map(until).collect::<Vec<_>>())
        .filter(|turns| !turns.is_empty())
        .unwrap_or_else(|| vec![body.clone()])
}
