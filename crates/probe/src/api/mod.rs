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
        ["/chat/completions", "/responses", "/messages"][self as usize]
    }

    pub fn body(self, conversation: &Conversation) -> Value {
        let mut body = [chat::body, responses::body, anthropic::body][self as usize](conversation);
        if conversation.tools.is_empty() {
            body.as_object_mut().map(|body| body.shift_remove("tools"));
        }
        self.salt(&mut body, &conversation.salt);
        if let (Some(key), Self::Chat | Self::Responses) = (&conversation.cache_key, self) {
            body["prompt_cache_key"] = key.as_str().into();
        }
        body
    }

    /// Asks for a stream that ends with its token counts.
    pub fn stream(self, body: &mut Value) {
        body["stream"] = true.into();
        if self != Self::Chat {
            return;
        }
        if !body["stream_options"].is_object() {
            body["stream_options"] = json!({});
        }
        body["stream_options"]["include_usage"] = true.into();
    }

    /// The one that a body is for, unless it would suit several.
    pub fn of_body(body: &Value) -> Option<Self> {
        let each = |name: &str| body[name].as_array().into_iter().flatten();
        let has_role = |role: &str| each("messages").any(|message| message["role"] == role);
        let has_tool_with = |key: &str| each("tools").any(|tool| tool.get(key).is_some());
        if body.get("messages").is_none() {
            Some(Self::Responses)
        } else if body.get("system").is_some() || has_tool_with("input_schema") {
            Some(Self::Anthropic)
        } else {
            (["system", "developer", "tool"].into_iter().any(has_role) || has_tool_with("function"))
                .then_some(Self::Chat)
        }
    }

    /// Puts a salt before all else that the body says.
    pub fn salt(self, body: &mut Value, salt: &str) {
        salt_tool(
            body.get_mut("tools").and_then(|tools| tools.get_mut(0)),
            salt,
        );
        let is_instruction =
            |message: &Value| message["role"] == "system" || message["role"] == "developer";
        let opening = match (self, body.get_mut("messages").and_then(Value::as_array_mut)) {
            (Self::Chat, Some(messages)) => {
                if !messages.first().is_some_and(is_instruction) {
                    messages.insert(0, json!({"role": "system"}));
                }
                &mut messages[0]["content"]
            }
            _ => {
                &mut body[if self == Self::Anthropic {
                    "system"
                } else {
                    "instructions"
                }]
            }
        };
        match opening {
            Value::Array(parts) => parts.insert(0, json!({"type": "text", "text": salt})),
            text => *text = format!("{salt}\n{}", text.as_str().unwrap_or_default()).into(),
        }
    }
}

/// Some providers put the tools before the system prompt. One of their own tools has no description.
fn salt_tool(tool: Option<&mut Value>, salt: &str) {
    let path = if tool.as_ref().is_some_and(|it| it.get("function").is_some()) {
        "/function/description"
    } else {
        "/description"
    };
    if let Some(Value::String(description)) = tool.and_then(|tool| tool.pointer_mut(path)) {
        description.insert_str(0, &format!("{salt} "));
    }
}

/// Whether a body, or a part of one, asks for an answer in JSON.
pub fn asks_for_json(body: &Value) -> bool {
    let formats = [
        "/response_format",
        "/text/format",
        "/output_format",
        "/output_config/format",
    ];
    let is_json = |format: &Value| {
        format["type"]
            .as_str()
            .is_some_and(|kind| kind.starts_with("json"))
    };
    formats
        .iter()
        .filter_map(|path| body.pointer(path))
        .any(is_json)
        || body["json_schema"].is_object()
}
