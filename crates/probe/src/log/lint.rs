//! Where each request of a log stops sharing its prefix with the one before.

use serde::Serialize;
use serde_json::{Value, json};

use super::cause::{Cause, of_added, of_texts};
use super::{Log, history_key};

/// The characters on each side of a difference that an excerpt has.
const AROUND: usize = 24;

/// One request against the one before.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Step {
    /// From 1.
    pub request: usize,
    /// Where it stands in the file.
    pub place: String,
    /// The share of the earlier prompt that this one starts with, by characters.
    pub shared: f64,
    /// `None` if it only appends.
    #[serde(flatten)]
    pub broken: Option<Break>,
}

/// The first difference.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Break {
    /// A path in the body, such as `messages[0].content`.
    pub at: String,
    /// In a text, the first character that differs, from 1.
    pub character: Option<usize>,
    /// The likely one.
    pub cause: Cause,
    /// The text around it, before and now, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpts: Option<[String; 2]>,
}

impl Log {
    /// One step for each request but the first.
    pub fn lint(&self, shows_text: bool) -> Vec<Step> {
        let prompts: Vec<_> = self.requests.iter().map(|(_, body)| prompt(body)).collect();
        let step = |index: usize| {
            let (before, now, mut walk) =
                (&prompts[index - 1], &prompts[index], Walk { shared: 0 });
            // Then the server has the history, and the input only adds to it.
            let is_chained = ["previous_response_id", "conversation"]
                .iter()
                .any(|it| !self.requests[index].1[it].is_null());
            let mut parts = before.iter().zip(now);
            let broken = parts.find_map(|((name, a), (_, b))| {
                walk.part(name, a, if is_chained && *name == "input" { a } else { b })
            });
            let key = |index: usize| &self.requests[index].1["prompt_cache_key"];
            let broken =
                broken
                    .or((key(index - 1) != key(index))
                        .then(|| at("prompt_cache_key", Cause::CacheKey)));
            let whole: usize = before.iter().map(|(_, part)| weight(part)).sum();
            Step {
                request: index + 1,
                place: self.requests[index].0.clone(),
                shared: (walk.shared as f64 / whole.max(1) as f64 * 1e3).floor() / 1e3,
                broken: broken.map(|it| Break {
                    excerpts: it.excerpts.filter(|_| shows_text),
                    ..it
                }),
            }
        };
        (1..prompts.len()).map(step).collect()
    }
}

/// The parts that a cache sees, in the order in which providers put them.
fn prompt(body: &Value) -> [(&'static str, Value); 7] {
    [
        "model",
        "tools",
        "system",
        "instructions",
        "tool_choice",
        "thinking",
        history_key(body),
    ]
    .map(|name| match &body[name] {
        Value::String(text) if name == "input" => {
            (name, json!([{"role": "user", "content": text}]))
        }
        part => (name, plain(part)),
    })
}

/// Without cache marks, which move from request to request, and with a block of text as that text.
fn plain(json: &Value) -> Value {
    match json {
        Value::Array(list) => list.iter().map(plain).collect(),
        Value::Object(_)
            if json["text"].is_string()
                && json["type"].as_str().is_some_and(|it| it.ends_with("text")) =>
        {
            json["text"].clone()
        }
        Value::Object(members) => {
            let matters = |(name, value): &(&String, &Value)| {
                *name != "cache_control" && (*name != "type" || *value != "message")
            };
            members
                .iter()
                .filter(matters)
                .map(|(name, value)| (name, plain(value)))
                .collect()
        }
        other => other.clone(),
    }
}

/// A text is a list of one block.
fn blocks(json: &Value) -> &[Value] {
    match json {
        Value::Array(list) => list,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

fn weight(json: &Value) -> usize {
    match json {
        Value::Null => 0,
        Value::String(text) => text.chars().count(),
        Value::Array(list) => list.iter().map(weight).sum(),
        Value::Object(members) => members
            .iter()
            .map(|(name, value)| name.len() + weight(value))
            .sum(),
        _ => 1,
    }
}

fn has_only_grown(was: &Value, is: &Value) -> bool {
    was["role"].is_string()
        && was["role"] == is["role"]
        && !was["content"].is_null()
        && blocks(&is["content"]).starts_with(blocks(&was["content"]))
}

fn at(path: &str, cause: Cause) -> Break {
    Break {
        at: path.into(),
        character: None,
        cause,
        excerpts: None,
    }
}

/// Counts what two bodies share, up to their first difference.
struct Walk {
    shared: usize,
}

impl Walk {
    fn part(&mut self, name: &str, before: &Value, now: &Value) -> Option<Break> {
        match name {
            "model" if before != now => Some(at(name, Cause::Model)),
            "tool_choice" | "thinking" if before != now => Some(at(name, Cause::Setting)),
            "tools" => self.tools(blocks(before), blocks(now)),
            "messages" | "input" => self.history(name, blocks(before), blocks(now)),
            _ => self.value(name, before, now),
        }
    }

    fn tools(&mut self, before: &[Value], now: &[Value]) -> Option<Break> {
        let name = |tool: &Value| {
            [&tool["function"]["name"], &tool["name"], &tool["type"]].map(Value::to_string)
        };
        let names = |tools: &[Value]| {
            tools
                .iter()
                .map(name)
                .collect::<std::collections::BTreeSet<_>>()
        };
        (0..before.len().max(now.len())).find_map(|index| {
            let path = format!("tools[{index}]");
            match (before.get(index), now.get(index)) {
                (Some(a), Some(b)) if name(a) == name(b) => self.value(&path, a, b),
                _ if names(before) == names(now) => Some(at(&path, Cause::ReorderedTools)),
                _ => Some(at(&path, Cause::OtherTools)),
            }
        })
    }

    fn history(&mut self, name: &str, before: &[Value], now: &[Value]) -> Option<Break> {
        before.iter().enumerate().find_map(|(index, was)| {
            let path = format!("{name}[{index}]");
            let Some(is) = now.get(index) else {
                return Some(at(&path, Cause::DroppedHistory));
            };
            if index + 1 == before.len() && has_only_grown(was, is) {
                return self.value(&path, was, was);
            }
            let mut broken = self.value(&path, was, is)?;
            if before[index + 1..].contains(is) {
                return Some(at(&path, Cause::DroppedHistory));
            }
            if now[index + 1..].contains(was) {
                return Some(at(&path, Cause::InsertedMessage));
            }
            if broken.cause == Cause::Edited && index + 1 == before.len() {
                broken.cause = Cause::LastMessage;
            }
            Some(broken)
        })
    }

    fn value(&mut self, path: &str, before: &Value, now: &Value) -> Option<Break> {
        match (before, now) {
            (Value::String(a), Value::String(b)) if a != b => {
                let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
                let excerpt = |text: &String| {
                    text.chars()
                        .take(same + AROUND)
                        .skip(same.saturating_sub(AROUND))
                        .collect()
                };
                self.shared += same;
                let cause = if path.ends_with("id") {
                    Cause::Id
                } else {
                    of_texts(a, b, same)
                };
                Some(Break {
                    character: Some(same + 1),
                    excerpts: Some([a, b].map(excerpt)),
                    ..at(path, cause)
                })
            }
            (Value::Array(_), _) | (_, Value::Array(_)) => {
                let (a, b) = (blocks(before), blocks(now));
                (0..a.len().max(b.len())).find_map(|index| {
                    match (a.get(index), b.get(index), format!("{path}[{index}]")) {
                        (Some(was), Some(is), path) => self.value(&path, was, is),
                        (_, added, path) => Some(at(
                            &path,
                            added
                                .and_then(Value::as_str)
                                .map_or(Cause::Edited, of_added),
                        )),
                    }
                })
            }
            // Servers read a message by its keys, but put a schema or a call's input into the prompt as it stands.
            (Value::Object(a), Value::Object(b)) => {
                let is_verbatim = [".parameters", ".input_schema", "].input"]
                    .iter()
                    .any(|part| path.contains(part));
                if is_verbatim
                    && a.len() == b.len()
                    && a.keys().all(|key| b.contains_key(key))
                    && !a.keys().eq(b.keys())
                {
                    return Some(at(path, Cause::ReorderedKeys));
                }
                a.keys()
                    .chain(b.keys().filter(|key| !a.contains_key(*key)))
                    .find_map(|key| {
                        self.shared += if a.contains_key(key) { key.len() } else { 0 };
                        self.value(&format!("{path}.{key}"), &before[key], &now[key])
                    })
            }
            _ if before == now => {
                self.shared += weight(before);
                None
            }
            _ => Some(at(path, Cause::Edited)),
        }
    }
}
