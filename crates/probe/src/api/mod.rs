//! The kinds of request that the probe can make.

mod anthropic;
mod chat;
mod responses;

use serde_json::{Value, json};

use crate::conversation::Conversation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Anthropic];

    pub fn route(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
            Self::Anthropic => "/messages",
        }
    }

    pub fn models_route(self) -> &'static str {
        match self {
            Self::Chat | Self::Responses => "/models",
            // Anthropic lists only twenty models otherwise.
            Self::Anthropic => "/models?limit=1000",
        }
    }

    pub fn body(self, conversation: &Conversation) -> Value {
        let mut body = match self {
            Self::Chat => chat::body(conversation),
            Self::Responses => responses::body(conversation),
            Self::Anthropic => anthropic::body(conversation),
        };
        if conversation.tools.is_empty()
            && let Some(members) = body.as_object_mut()
        {
            members.shift_remove("tools");
        }
        self.add_salt(&mut body, &conversation.salt);
        if matches!(self, Self::Chat | Self::Responses)
            && let Some(key) = &conversation.cache_key
        {
            body["prompt_cache_key"] = key.as_str().into();
        }
        body
    }

    /// Asks for a stream that ends with its token counts.
    pub fn enable_streaming(self, body: &mut Value) {
        body["stream"] = true.into();
        if self != Self::Chat {
            return;
        }
        if !body["stream_options"].is_object() {
            body["stream_options"] = json!({});
        }
        body["stream_options"]["include_usage"] = true.into();
    }

    /// Finds the API that a body is written for. Returns `None` if the body would suit several.
    pub fn detect(body: &Value) -> Option<Self> {
        if body.get("messages").is_none() {
            return Some(Self::Responses);
        }
        if body.get("system").is_some() || has_tool_with(body, "input_schema") {
            return Some(Self::Anthropic);
        }
        let has_chat_role = items(&body["messages"])
            .any(|message| is_instruction(message) || message["role"] == "tool");
        if has_chat_role || has_tool_with(body, "function") {
            return Some(Self::Chat);
        }
        None
    }

    /// Puts a salt at the very start of the prompt, so that no cache holds a prefix of it.
    pub fn add_salt(self, body: &mut Value, salt: &str) {
        salt_first_tool(body, salt);
        let system_prompt = match self {
            Self::Chat if body["messages"].is_array() => {
                system_message_content(&mut body["messages"])
            }
            Self::Chat | Self::Responses => &mut body["instructions"],
            Self::Anthropic => &mut body["system"],
        };
        if let Value::Array(parts) = system_prompt {
            parts.insert(0, json!({"type": "text", "text": salt}));
        } else {
            let text = system_prompt.as_str().unwrap_or_default();
            *system_prompt = format!("{salt}\n{text}").into();
        }
    }
}

/// True if a message is a system prompt.
pub fn is_instruction(message: &Value) -> bool {
    message["role"] == "system" || message["role"] == "developer"
}

/// True if a body, or a part of one, asks for an answer in JSON.
pub fn asks_for_json(body: &Value) -> bool {
    let format_types = [
        "/response_format/type",
        "/text/format/type",
        "/output_format/type",
        "/output_config/format/type",
    ];
    let has_json_format = format_types
        .iter()
        .filter_map(|path| body.pointer(path)?.as_str())
        .any(|kind| kind.starts_with("json"));
    has_json_format || body["json_schema"].is_object()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn has_tool_with(body: &Value, member: &str) -> bool {
    items(&body["tools"]).any(|tool| tool.get(member).is_some())
}

/// The content of the opening system message, which is added if the list has none.
fn system_message_content(messages: &mut Value) -> &mut Value {
    if let Value::Array(list) = messages
        && !list.first().is_some_and(is_instruction)
    {
        list.insert(0, json!({"role": "system"}));
    }
    &mut messages[0]["content"]
}

/// Some providers put the tools before the system prompt. A provider's built-in tool has no description to salt.
fn salt_first_tool(body: &mut Value, salt: &str) {
    let Some(tool) = body.get_mut("tools").and_then(|tools| tools.get_mut(0)) else {
        return;
    };
    let path = if tool.get("function").is_some() {
        "/function/description"
    } else {
        "/description"
    };
    if let Some(Value::String(description)) = tool.pointer_mut(path) {
        description.insert_str(0, &format!("{salt} "));
    }
}
