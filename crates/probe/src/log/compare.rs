//! Walks through two prompts up to their first difference.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Map, Value};

use super::cause::{self, Cause};
use super::prompt::{blocks, char_count};

/// An excerpt has this many characters on each side of the difference.
const EXCERPT_CHARS: usize = 24;

/// Servers read a message by its keys, but put a schema or a call's input into the prompt as it is
/// written. So the order of keys matters only in a path that contains one of these.
const VERBATIM_PATHS: [&str; 3] = [".parameters", ".input_schema", "].input"];

/// The first difference between two prompts.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Break {
    /// A path in the body, such as `messages[0].content`.
    pub at: String,
    /// In a text, the first character that differs, counted from 1.
    pub character: Option<usize>,
    /// The likely cause.
    pub cause: Cause,
    /// The text around the difference, before and now, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpts: Option<[String; 2]>,
}

impl Break {
    pub(super) fn new(path: &str, cause: Cause) -> Self {
        Self {
            at: path.into(),
            character: None,
            cause,
            excerpts: None,
        }
    }
}

/// Each method compares two values. It returns their first difference, and counts what they share before that.
#[derive(Default)]
pub struct Comparison {
    pub shared_chars: usize,
}

impl Comparison {
    pub fn section(&mut self, name: &str, before: &Value, now: &Value) -> Option<Break> {
        match name {
            "model" if before != now => Some(Break::new(name, Cause::Model)),
            "tool_choice" | "thinking" if before != now => Some(Break::new(name, Cause::Setting)),
            "tools" => self.tools(blocks(before), blocks(now)),
            "messages" | "input" => self.history(name, blocks(before), blocks(now)),
            _ => self.value(name, before, now),
        }
    }

    fn tools(&mut self, before: &[Value], now: &[Value]) -> Option<Break> {
        (0..before.len().max(now.len())).find_map(|index| {
            let path = format!("tools[{index}]");
            match (before.get(index), now.get(index)) {
                (Some(old), Some(new)) if tool_id(old) == tool_id(new) => {
                    self.value(&path, old, new)
                }
                _ if tool_ids(before) == tool_ids(now) => {
                    Some(Break::new(&path, Cause::ReorderedTools))
                }
                _ => Some(Break::new(&path, Cause::OtherTools)),
            }
        })
    }

    fn history(&mut self, name: &str, before: &[Value], now: &[Value]) -> Option<Break> {
        for (index, old) in before.iter().enumerate() {
            let path = format!("{name}[{index}]");
            let Some(new) = now.get(index) else {
                return Some(Break::new(&path, Cause::DroppedHistory));
            };
            let is_last = index + 1 == before.len();
            if is_last && has_only_grown(old, new) {
                self.shared_chars += char_count(old);
                return None;
            }
            let Some(mut broken) = self.value(&path, old, new) else {
                continue;
            };
            if before[index + 1..].contains(new) {
                return Some(Break::new(&path, Cause::DroppedHistory));
            }
            if now[index + 1..].contains(old) {
                return Some(Break::new(&path, Cause::InsertedMessage));
            }
            if is_last && broken.cause == Cause::Edited {
                broken.cause = Cause::LastMessage;
            }
            return Some(broken);
        }
        None
    }

    fn value(&mut self, path: &str, before: &Value, now: &Value) -> Option<Break> {
        match (before, now) {
            (Value::String(before), Value::String(now)) if before != now => {
                Some(self.different_texts(path, before, now))
            }
            (Value::Array(_), _) | (_, Value::Array(_)) => {
                self.lists(path, blocks(before), blocks(now))
            }
            (Value::Object(before), Value::Object(now)) => self.objects(path, before, now),
            _ if before == now => {
                self.shared_chars += char_count(before);
                None
            }
            _ => Some(Break::new(path, Cause::Edited)),
        }
    }

    fn different_texts(&mut self, path: &str, before: &str, now: &str) -> Break {
        let pairs = before.chars().zip(now.chars());
        let prefix_chars = pairs.take_while(|(old, new)| old == new).count();
        self.shared_chars += prefix_chars;
        let cause = if path.ends_with("id") {
            Cause::Id
        } else {
            cause::of_changed_text(before, now, prefix_chars)
        };
        Break {
            at: path.into(),
            character: Some(prefix_chars + 1),
            cause,
            excerpts: Some([excerpt(before, prefix_chars), excerpt(now, prefix_chars)]),
        }
    }

    fn lists(&mut self, path: &str, before: &[Value], now: &[Value]) -> Option<Break> {
        (0..before.len().max(now.len())).find_map(|index| {
            let path = format!("{path}[{index}]");
            match (before.get(index), now.get(index)) {
                (Some(old), Some(new)) => self.value(&path, old, new),
                (None, Some(Value::String(added))) => {
                    Some(Break::new(&path, cause::of_added_text(added)))
                }
                _ => Some(Break::new(&path, Cause::Edited)),
            }
        })
    }

    fn objects(
        &mut self,
        path: &str,
        before: &Map<String, Value>,
        now: &Map<String, Value>,
    ) -> Option<Break> {
        let is_verbatim = VERBATIM_PATHS.iter().any(|part| path.contains(part));
        if is_verbatim && has_reordered_keys(before, now) {
            return Some(Break::new(path, Cause::ReorderedKeys));
        }
        let added_keys = now.keys().filter(|key| !before.contains_key(*key));
        before.keys().chain(added_keys).find_map(|key| {
            if before.contains_key(key) {
                self.shared_chars += key.len();
            }
            let old = before.get(key).unwrap_or(&Value::Null);
            let new = now.get(key).unwrap_or(&Value::Null);
            self.value(&format!("{path}.{key}"), old, new)
        })
    }
}

/// The APIs name a tool in different places, and a provider's built-in tool may have only a type.
fn tool_id(tool: &Value) -> [String; 3] {
    [&tool["function"]["name"], &tool["name"], &tool["type"]].map(Value::to_string)
}

fn tool_ids(tools: &[Value]) -> BTreeSet<[String; 3]> {
    tools.iter().map(tool_id).collect()
}

/// True if a message has kept its role and its blocks, and at most gained blocks at its end.
fn has_only_grown(old: &Value, new: &Value) -> bool {
    old["role"].is_string()
        && old["role"] == new["role"]
        && !old["content"].is_null()
        && blocks(&new["content"]).starts_with(blocks(&old["content"]))
}

fn has_reordered_keys(before: &Map<String, Value>, now: &Map<String, Value>) -> bool {
    let has_same_keys = before.len() == now.len() && before.keys().all(|key| now.contains_key(key));
    has_same_keys && !before.keys().eq(now.keys())
}

fn excerpt(text: &str, position: usize) -> String {
    text.chars()
        .take(position + EXCERPT_CHARS)
        .skip(position.saturating_sub(EXCERPT_CHARS))
        .collect()
}
